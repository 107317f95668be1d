"""A Program: what happens to each element between its source and its destination."""

from acl_cy._native.core.data_type cimport is_float, size_of, storage_type
from acl_cy._native.core.types cimport *


cdef enum Opcode:
    SWAP_BYTES  # Reverse the value's bytes.
    CONVERT     # Cast, under `policy` and `rounding`.
    DEQUANTIZE  # float32(stored - zero_point) * scale
    QUANTIZE    # clamp(round_half_even(float32 / scale) + zero_point)


cdef struct Instruction:
    Opcode opcode
    DataType operand_type  # Both types are plain: never quantized, SIZET or OPAQUE.
    DataType result_type
    ConvertPolicy policy
    RoundingPolicy rounding
    float scale
    int32_t zero_point


cdef enum:
    MAX_INSTRUCTIONS = 4


cdef struct Program:
    # Each instruction takes the result of the one before. With none, elements are only moved.
    int length
    Instruction instructions[MAX_INSTRUCTIONS]


cdef inline Instruction* emit(Program* program, Opcode opcode, DataType operand_type,
                              DataType result_type) noexcept nogil:
    cdef Instruction* instruction = &program.instructions[program.length]
    program.length += 1
    instruction[0] = Instruction(opcode, storage_type(operand_type), storage_type(result_type),
                                 SATURATE, TO_ZERO, 1, 0)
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


cdef inline void emit_affine(Program* program, Opcode opcode, const TensorInfo* info) noexcept nogil:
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
