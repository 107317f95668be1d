"""What a fused function sees in place of its arrays: records of how each value would be made."""

from math import prod

from numpy.lib.array_utils import normalize_axis_tuple

cimport cython
cimport numpy as cnp
from cpython.number cimport PyIndex_Check
from cpython.object cimport Py_EQ, Py_GE, Py_GT, Py_LE, Py_LT, Py_NE
from cpython.slice cimport PySlice_GetIndicesEx

from acl_cy._native.bindings.call cimport Call, add_input, begin, end
from acl_cy._native.bindings.scalars cimport read_scalar
from acl_cy._native.core.data_type cimport is_quantized, storage_type
from acl_cy._native.core.dtypes cimport as_dtype, describe_dtype, dtype_of
from acl_cy._native.core.errors cimport clear_status, raise_status
from acl_cy._native.core.layout cimport clear_shape
from acl_cy._native.operators.elementwise cimport broadcast, require_numbers
from acl_cy._native.operators.formulas cimport function_named
from acl_cy._native.operators.promotion cimport promote, set_array_term
from acl_cy._native.plan.compute cimport MAX_PROGRAM

cnp.import_array()


@cython.final
cdef class Trace:
    """One call of a fused function."""

    def __cinit__(self):
        self.arrays = {}

    cdef Tracer tracer_of(self, object array, const char* name, str argument):
        cdef Tracer tracer = self.arrays.get(id(array))
        cdef Call call
        if tracer is not None:
            return tracer
        begin(&call, name, 1)
        try:
            operand = add_input(&call, array, ACL_SRC, argument)
            if require_numbers(name, "an array", call.infos, &call.status):
                raise_status(&call.status)
            if is_quantized(call.infos.data_type):
                raise TypeError(f"fuse: {argument} is a quantized tensor; dequantize it first")
            tracer = Tracer.__new__(Tracer)
            tracer.trace, tracer.origin, tracer.on_device = self, ARRAY, call.device != NULL
            tracer.sizes, tracer.type = call.infos.shape, storage_type(call.infos.data_type)
        finally:
            end(&call)
        tracer.array = operand if isinstance(array, (list, tuple)) else array
        self.arrays[id(tracer.array)] = tracer
        return tracer


cdef int require_live(Tracer tracer) except -1:
    if tracer.trace is None or tracer.trace.arrays is None:
        raise TypeError("fuse: a traced array was used after its function had returned; it holds "
                        "no values, so use only the function's result")
    return 0


cdef Tracer derived(Origin origin, list operands):
    """It starts with the shape and the type of its first operand."""
    cdef Tracer result = Tracer.__new__(Tracer), operand = <Tracer>operands[0]
    result.trace, result.origin, result.operands = operand.trace, origin, operands
    result.sizes, result.type = operand.sizes, operand.type
    for operand in operands:
        require_live(operand)
        operand.uses += 1
        result.depth = max(result.depth, operand.depth + 1)
        result.on_device |= operand.on_device
        result.permuted |= operand.permuted
    if result.depth > MAX_PROGRAM:
        raise ValueError(f"fuse: the function is too long; the limit is {<int>MAX_PROGRAM} steps")
    return result


cdef int refuse_out(const char* name, object out) except -1:
    if out is not None:
        raise TypeError(f"{name.decode()}: out= cannot be traced; give it to the fused function")
    return 0


cdef Tracer trace_function(const Function* function, tuple operands, object out):
    """At least one operand is a Tracer."""
    cdef Term terms[MAX_ARITY]
    cdef Tracer tracer = None
    cdef list tracers = []
    cdef Status status
    cdef int i
    refuse_out(function.name, out)
    for operand in operands:
        if type(operand) is Tracer:
            tracer = <Tracer>operand
            require_live(tracer)
    for i, operand in enumerate(operands):
        if type(operand) is not Tracer:
            if read_scalar(&terms[i], operand, function, i):
                continue
            operand = tracer.trace.tracer_of(operand, function.name, "an operand")
        set_array_term(&terms[i], (<Tracer>operand).type)
        tracers.append(operand)

    cdef Tracer result = derived(FUNCTION, tracers)
    clear_status(&status, True)
    if promote(function, terms, BOOL, &result.types, &status):
        raise_status(&status)
    for tracer in tracers:
        if broadcast(function.name, &result.sizes, &tracer.sizes, &status):
            raise_status(&status)
    result.function, result.type = function, result.types.result
    for i in range(function.arity):
        result.terms[i] = terms[i]
    return result


cdef Tracer trace_cast(Tracer x, object dtype, ConvertPolicy policy, RoundingPolicy rounding,
                       object out):
    cdef TensorInfo info
    cdef Status status
    refuse_out("cast", out)
    describe_dtype(&info, as_dtype(dtype, "cast: dtype"))
    clear_status(&status, True)
    if require_numbers("cast", "the output", &info, &status):
        raise_status(&status)
    cdef Tracer result = derived(CAST, [x])
    result.type, result.policy, result.rounding = info.data_type, policy, rounding
    return result


def trace_permute(Tracer x not None, axes, out=None):
    """`acl_cy.permute` of a tracer."""
    cdef int rank = x.sizes.rank, d, source
    refuse_out("permute", out)
    order = tuple(reversed(range(rank))) if axes is None else axes
    if type(order) is not tuple or not is_permutation(order, rank):
        order = normalize_axis_tuple(order, rank, "permute: axes")
        if len(order) != rank:
            raise ValueError(f"permute: axes is {axes!r}; it must list all {rank} of them")
    cdef Tracer result = derived(VIEW, [x])
    result.permuted = True
    for d in range(rank):
        source = rank - 1 - <int>order[rank - 1 - d]
        result.sizes.sizes[d] = x.sizes.sizes[source]
        set_mapping(&result.mapping, source, 0, 1, d)
    return result


cdef bint is_permutation(tuple axes, int rank) except -1:
    cdef int seen = 0
    for axis in axes:
        if type(axis) is int and 0 <= axis < rank:
            seen |= 1 << <int>axis
    return len(axes) == rank and seen == (1 << rank) - 1


cdef list expand_index(object key, int rank):
    """The parts of an index, with a slice for each axis that it leaves out."""
    cdef list parts = list(key) if isinstance(key, tuple) else [key]
    cdef Py_ssize_t left_out = rank, place = -1, i
    for i, part in enumerate(parts):
        if part is Ellipsis:
            if place >= 0:
                raise IndexError("fuse: an index has more than one '...'")
            place = i
        elif type(part) is slice or isinstance(part, (int, cnp.integer)) and type(part) is not bool:
            left_out -= 1
        elif part is not None:
            raise TypeError(f"fuse: an index that is a {type(part).__name__} cannot be traced; it "
                            "must be an integer, a slice, None or '...'")
    if left_out < 0:
        raise IndexError(f"fuse: there are {rank - left_out} indices for {rank} dimensions")
    place = len(parts) if place < 0 else place
    parts[place:place + 1] = [slice(None)] * left_out
    return parts


cdef Tracer trace_index(Tracer x, object key):
    cdef Tracer result = derived(VIEW, [x])
    cdef TensorShape* shape = &result.sizes
    cdef Py_ssize_t start = 0, stop = 0, step = 0, length = 0, size
    cdef int d = 0
    clear_shape(shape, 0)
    for part in reversed(expand_index(key, x.sizes.rank)):
        if part is None:
            length = 1
        else:
            size = x.sizes.sizes[d]
            d += 1
            if type(part) is not slice:
                if not -size <= int(part) < size:
                    raise IndexError(f"fuse: index {part} is out of range for an axis of {size}")
                set_mapping(&result.mapping, d - 1, int(part) % size, 0, 0)
                continue
            PySlice_GetIndicesEx(part, size, &start, &stop, &step, &length)
            set_mapping(&result.mapping, d - 1, start, step if length > 1 else 0, shape.rank)
        if shape.rank == MAX_DIMS:
            raise ValueError(f"fuse: an index adds too many dimensions; the limit is {MAX_DIMS}")
        shape.sizes[shape.rank] = length
        shape.rank += 1
    return result


cdef Tracer operator(str name, tuple operands):
    return trace_function(function_named(name), operands, None)


cdef dict COMPARISONS = {Py_EQ: "equal", Py_NE: "not_equal", Py_LT: "less", Py_LE: "less_equal",
                         Py_GT: "greater", Py_GE: "greater_equal"}


cdef object refuse_values(str use):
    raise TypeError(f"fuse: {use} cannot be traced, since a traced array has no values yet; only "
                    "acl_cy's elementwise functions, cast, permute, Python's operators and slices "
                    "can. To choose by value, use acl_cy.where")


cdef object refuse_update(str symbol):
    raise TypeError(f"fuse: x {symbol}= y writes to an array, which cannot be traced; write "
                    f"x = x {symbol} y")


@cython.final
@cython.freelist(16)
cdef class Tracer:
    """An array inside a function given to `acl_cy.fuse`. It has a shape and a type, no values."""

    __array_priority__ = 1000  # NumPy's operators then leave it to ours.

    def __init__(self):
        raise TypeError("only acl_cy.fuse makes a Tracer")

    def __repr__(self):
        return f"Tracer(shape={self.shape}, dtype={self.dtype})"

    @property
    def shape(self):
        return tuple([self.sizes.sizes[d] for d in reversed(range(self.sizes.rank))])

    @property
    def ndim(self):
        return self.sizes.rank

    @property
    def size(self):
        return prod(self.shape)

    @property
    def dtype(self):
        return dtype_of(self.type)

    @property
    def T(self):
        return trace_permute(self, None)

    def transpose(self, *axes):
        single = len(axes) == 1 and not PyIndex_Check(axes[0])
        return trace_permute(self, axes[0] if single else axes or None)

    def astype(self, dtype):
        return trace_cast(self, dtype, WRAP, TO_ZERO, None)

    def __len__(self):
        if self.sizes.rank == 0:
            raise TypeError("fuse: a 0-d array has no length")
        return self.sizes.sizes[self.sizes.rank - 1]

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key):
        return trace_index(self, key)

    def __getattr__(self, name):
        raise AttributeError(f"fuse: .{name} of an array cannot be traced")

    def __setitem__(self, key, value):
        refuse_values("assigning to elements")

    def __bool__(self):
        return refuse_values("a branch on an array's values")

    def __float__(self):
        return refuse_values("making a number of an array")

    def __index__(self):
        return refuse_values("making a number of an array")

    def __array__(self, dtype=None, copy=None):
        return refuse_values("a NumPy function, or an operator that is not elementwise,")

    def __richcmp__(self, other, int comparison):
        return operator(COMPARISONS[comparison], (self, other))

    def __neg__(self): return operator("negative", (self,))
    def __pos__(self): return operator("positive", (self,))
    def __abs__(self): return operator("abs", (self,))
    def __invert__(self): return operator("bitwise_not", (self,))

    def __add__(self, other): return operator("add", (self, other))
    def __sub__(self, other): return operator("subtract", (self, other))
    def __mul__(self, other): return operator("multiply", (self, other))
    def __truediv__(self, other): return operator("divide", (self, other))
    def __floordiv__(self, other): return operator("floor_divide", (self, other))
    def __mod__(self, other): return operator("remainder", (self, other))
    def __pow__(self, other): return operator("power", (self, other))
    def __and__(self, other): return operator("bitwise_and", (self, other))
    def __or__(self, other): return operator("bitwise_or", (self, other))
    def __xor__(self, other): return operator("bitwise_xor", (self, other))
    def __lshift__(self, other): return operator("left_shift", (self, other))
    def __rshift__(self, other): return operator("right_shift", (self, other))

    def __radd__(self, other): return operator("add", (other, self))
    def __rsub__(self, other): return operator("subtract", (other, self))
    def __rmul__(self, other): return operator("multiply", (other, self))
    def __rtruediv__(self, other): return operator("divide", (other, self))
    def __rfloordiv__(self, other): return operator("floor_divide", (other, self))
    def __rmod__(self, other): return operator("remainder", (other, self))
    def __rpow__(self, other): return operator("power", (other, self))
    def __rand__(self, other): return operator("bitwise_and", (other, self))
    def __ror__(self, other): return operator("bitwise_or", (other, self))
    def __rxor__(self, other): return operator("bitwise_xor", (other, self))
    def __rlshift__(self, other): return operator("left_shift", (other, self))
    def __rrshift__(self, other): return operator("right_shift", (other, self))

    def __iadd__(self, other): return refuse_update("+")
    def __isub__(self, other): return refuse_update("-")
    def __imul__(self, other): return refuse_update("*")
    def __itruediv__(self, other): return refuse_update("/")
    def __ifloordiv__(self, other): return refuse_update("//")
    def __imod__(self, other): return refuse_update("%")
    def __ipow__(self, other): return refuse_update("**")
    def __iand__(self, other): return refuse_update("&")
    def __ior__(self, other): return refuse_update("|")
    def __ixor__(self, other): return refuse_update("^")
    def __ilshift__(self, other): return refuse_update("<<")
    def __irshift__(self, other): return refuse_update(">>")
