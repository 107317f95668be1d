from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.arithmetic cimport Input
from acl_cy._native.plan.program cimport *

cdef enum:
    MAX_LINKS = 16


cdef struct Link:
    # The first link only starts the running value. Each other combines it with an operand.
    Input operand
    DataType type   # The operand's: F32, F16, or for the first link an integer of up to 16 bits.
    Opcode opcode
    bint reverses   # Whether the operand comes first.


cdef bint CHAINS_F16  # Whether operands and results may be F16.

# `count` is at least GROUP, and `dst`, of F32 or F16, lies apart from the operands.
cdef void apply_chain(char* dst, DataType type, const Link* links, int length, int64_t count,
                      bint streams) noexcept nogil


cdef inline bint is_link(const Instruction* instruction) noexcept nogil:
    return instruction.operand_type == F32 and instruction.opcode in (
        ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM)
