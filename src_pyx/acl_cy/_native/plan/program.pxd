"""A Program: what happens to each element between its source and its destination."""

from libc.stdint cimport uint64_t

from acl_cy._native.core.data_type cimport is_float, size_of, storage_type
from acl_cy._native.core.types cimport *


cdef enum Opcode:
    # A piece's program has only these four.
    SWAP_BYTES  # Reverse the value's bytes.
    CONVERT     # Cast, under `policy` and `rounding`.
    DEQUANTIZE  # float32(stored - zero_point) * scale
    QUANTIZE    # clamp(round_half_even(float32 / scale) + zero_point)

    LOAD        # The step's operand number `bits`.
    CONSTANT    # The low bytes of `bits`.
    SELECT      # a if c else b, for any type; c is 0 or 1.

    # The rest take an integer type, F32 or F64, as `takes` says, and mean what NumPy's functions
    # mean. These give a BOOL:
    EQUAL
    NOT_EQUAL
    LESS
    LESS_EQUAL
    # Any type. Integers wrap, or under SATURATE clamp:
    ADD
    SUBTRACT
    MULTIPLY
    NEGATE
    ABSOLUTE
    # Any type. NaN propagates. Of zeros that compare equal, MINIMUM and MAXIMUM give b. An integer
    # divided by 0 gives 0, and the lowest by -1 itself. An integer's negative power truncates.
    MINIMUM
    MAXIMUM
    FLOOR_DIVIDE
    REMAINDER
    POWER
    # Integers. A shift by the width or more, or by a negative count, shifts everything out.
    AND
    OR
    XOR
    SHIFT_LEFT
    SHIFT_RIGHT
    # Floats, correctly rounded:
    DIVIDE
    SQUARE_ROOT
    FLOOR
    CEIL
    TRUNCATE
    ROUND       # Half to even.
    # Floats, within the errors that the docs state:
    EXP
    EXPM1
    LOG
    LOG1P
    SIN
    COS
    TANH
    ERF
    SIGMOID     # 1 / (1 + exp(-a))
    SOFTPLUS    # log(1 + exp(a))
    GELU        # a * (1 + erf(a / sqrt(2))) / 2
    OPCODE_COUNT


cdef enum:
    NO_VALUE = -1
    MAX_INSTRUCTIONS = 4  # In a piece.


cdef struct Instruction:
    Opcode opcode
    # Both types are plain: never quantized, SIZET or OPAQUE. An operand may have been made under
    # another type of the same size, and is then taken bit for bit.
    DataType operand_type
    DataType result_type
    ConvertPolicy policy
    RoundingPolicy rounding
    int a, b, c  # The earlier instructions that make the operands. A piece's form a chain.
    float scale
    int32_t zero_point
    uint64_t bits


cdef struct Program:
    # The last instruction's result is stored. With none, a piece's elements are only moved.
    int length
    Instruction* instructions


cdef inline bint is_comparison(Opcode opcode) noexcept nogil:
    return EQUAL <= opcode <= LESS_EQUAL


cdef inline bint takes(Opcode opcode, DataType type) noexcept nogil:
    if is_float(type):
        return not AND <= opcode <= SHIFT_RIGHT
    return opcode < DIVIDE and size_of(type) != 0


cdef inline void init_program(Program* program, Instruction* room) noexcept nogil:
    program.length = 0
    program.instructions = room


cdef inline Instruction* emit(Program* program, Opcode opcode, DataType operand_type,
                              DataType result_type) noexcept nogil:
    """Extend a chain."""
    cdef Instruction* instruction = &program.instructions[program.length]
    instruction[0] = Instruction(opcode, storage_type(operand_type), storage_type(result_type),
                                 SATURATE, TO_ZERO, program.length - 1, NO_VALUE, NO_VALUE, 1, 0, 0)
    program.length += 1
    return instruction


cdef inline void emit_byte_order(Program* program, const TensorInfo* info) noexcept nogil:
    """Go between the tensor's byte order and the host's."""
    if info.byte_swapped and size_of(info.data_type) > 1:
        emit(program, SWAP_BYTES, info.data_type, info.data_type)


cdef inline bint keeps_bits(DataType source, DataType target, ConvertPolicy policy) noexcept nogil:
    if source == target:
        return True
    return (policy == WRAP and size_of(source) == size_of(target)
            and not (is_float(source) or is_float(target) or source == BOOL or target == BOOL))


cdef inline void emit_conversion(Program* program, DataType source, DataType target,
                                 ConvertPolicy policy, RoundingPolicy rounding) noexcept nogil:
    cdef Instruction* conversion
    if not keeps_bits(source, target, policy):
        conversion = emit(program, CONVERT, source, target)
        conversion.policy = policy
        conversion.rounding = rounding


cdef inline void compile_cast(Program* program, const TensorInfo* src, const TensorInfo* dst,
                              ConvertPolicy policy, RoundingPolicy rounding) noexcept nogil:
    """Convert stored values, whatever their quantization."""
    cdef DataType source = storage_type(src.data_type), target = storage_type(dst.data_type)
    program.length = 0
    if not keeps_bits(source, target, policy):
        emit_byte_order(program, src)
        emit_conversion(program, source, target, policy, rounding)
        emit_byte_order(program, dst)
    elif src.byte_swapped != dst.byte_swapped:
        emit_byte_order(program, src if src.byte_swapped else dst)


cdef inline void emit_affine(Program* program, Opcode opcode,
                             const TensorInfo* info) noexcept nogil:
    """DEQUANTIZE or QUANTIZE for a tensor that has one scale."""
    cdef Instruction* instruction
    if opcode == DEQUANTIZE:
        instruction = emit(program, opcode, info.data_type, F32)
    else:
        instruction = emit(program, opcode, F32, info.data_type)
    instruction.scale = info.quantization.scales[0]
    instruction.zero_point = info.quantization.offsets[0] if info.quantization.offset_count else 0


cdef inline void compile_requantize(Program* program, const TensorInfo* src,
                                    const TensorInfo* dst) noexcept nogil:
    program.length = 0
    emit_byte_order(program, src)
    emit_affine(program, DEQUANTIZE, src)
    emit_affine(program, QUANTIZE, dst)
    emit_byte_order(program, dst)
