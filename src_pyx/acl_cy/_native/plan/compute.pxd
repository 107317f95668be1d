"""Building a COMPUTE step, one value at a time.

A Builder does not promote: operands of an instruction must have one type. It computes 16-bit floats
in float32, rounding back after each instruction. After any failure it accepts and ignores the rest,
and `finish_compute` reports it.
"""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan, Step, View
from acl_cy._native.plan.program cimport Opcode

cdef enum:
    MAX_OPERANDS = 32
    MAX_PROGRAM = 1024


cdef struct Value:
    int number  # Of the instruction that makes it.
    DataType type  # Plain, like an instruction's.


cdef struct Builder:
    Plan* plan
    Step* step
    int capacity
    int operand_capacity
    StatusCode failure
    bint shares  # Set it, and what was loaded or computed before is used again.


cdef void start_compute(Builder* builder, Plan* plan, const TensorShape* shape, int dst_slot,
                        const TensorInfo* dst, int max_operands) noexcept nogil
cdef Value load_view(Builder* builder, const View* view) noexcept nogil
cdef Value load(Builder* builder, int slot, const TensorInfo* info) noexcept nogil
cdef Value coordinate(Builder* builder, int dim) noexcept nogil
cdef Value real_constant(Builder* builder, double value, DataType type) noexcept nogil
cdef Value integer_constant(Builder* builder, int64_t value, DataType type) noexcept nogil
cdef Value convert(Builder* builder, Value a, DataType type, ConvertPolicy policy,
                   RoundingPolicy rounding) noexcept nogil
cdef Value unary(Builder* builder, Opcode opcode, Value a, ConvertPolicy policy) noexcept nogil
cdef Value binary(Builder* builder, Opcode opcode, Value a, Value b,
                  ConvertPolicy policy) noexcept nogil
cdef Value select(Builder* builder, Value condition, Value a, Value b) noexcept nogil
cdef StatusCode finish_compute(Builder* builder, Value result, Status* status) noexcept nogil
