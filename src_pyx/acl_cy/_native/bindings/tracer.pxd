cimport cython

from acl_cy._native.core.types cimport *
from acl_cy._native.operators.formulas cimport MAX_ARITY, Function
from acl_cy._native.operators.promotion cimport Term, Types


cdef struct Mapping:
    # From one array's coordinates to another's: theirs[d] = start[d] + step[d] * ours[dim[d]].
    int64_t start[MAX_DIMS]
    int64_t step[MAX_DIMS]
    int64_t dim[MAX_DIMS]


cdef enum Origin:
    ARRAY
    FUNCTION
    CAST
    VIEW


@cython.final
cdef class Trace:
    cdef dict arrays  # Their tracers, by id. None once the trace is over.
    cdef Tracer tracer_of(self, object array, const char* name, str argument)


@cython.final
cdef class Tracer:
    cdef Trace trace
    cdef Origin origin
    cdef TensorShape sizes
    cdef DataType type
    cdef list operands    # Tracers.
    cdef int depth
    cdef int uses
    cdef bint on_device   # Whether any array under it is.
    cdef bint permuted    # Whether any view under it is.
    cdef object array
    cdef const Function* function
    cdef Term terms[MAX_ARITY]
    cdef Types types
    cdef ConvertPolicy policy
    cdef RoundingPolicy rounding
    cdef Mapping mapping  # From a view to its operand.


cdef int require_live(Tracer tracer) except -1
cdef int refuse_out(const char* name, object out) except -1
cdef Tracer trace_function(const Function* function, tuple operands, object out)
cdef Tracer trace_cast(Tracer x, object dtype, ConvertPolicy policy, RoundingPolicy rounding,
                       object out)


cdef inline void set_mapping(Mapping* mapping, int d, int64_t start, int64_t step,
                             int64_t dim) noexcept nogil:
    mapping.start[d], mapping.step[d], mapping.dim[d] = start, step, dim if step else 0
