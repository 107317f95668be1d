from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.arithmetic cimport Input
from acl_cy._native.plan.program cimport Opcode


# For F32 and F64. `count` is at least GROUP, and `dst` lies apart from the inputs.
cdef void apply_function(Opcode opcode, DataType type, char* dst, const char* src, int64_t count,
                         bint streams) noexcept nogil
cdef void apply_power(DataType type, char* dst, Input base, Input exponent, int64_t count,
                      bint streams) noexcept nogil
