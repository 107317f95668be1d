from acl_cy._native.core.types cimport *
from acl_cy._native.plan.program cimport Instruction


cdef struct Input:
    const char* start
    bint is_scalar  # One value stands for them all.


# `count` is at least GROUP, and `dst` lies apart from the inputs.
cdef void apply_arithmetic(const Instruction* instruction, char* dst, Input a, Input b,
                           int64_t count, bint streams) noexcept nogil
cdef void apply_select(int size, char* dst, Input a, Input b, Input condition, int64_t count,
                       bint streams) noexcept nogil

cdef void count_up(char* dst, int64_t start, int64_t step, int64_t count) noexcept nogil
