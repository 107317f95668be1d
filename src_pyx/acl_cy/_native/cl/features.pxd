"""What a step needs of a device, beyond what every one can do."""

from acl_cy._native.core.data_type cimport is_float
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport COMPUTE, Step
from acl_cy._native.plan.program cimport *
from acl_cy._native.plan.simplify cimport view_at, view_count

cdef extern from "<float.h>":
    const float FLT_MIN


cdef enum Feature:
    DOUBLE = 1
    SUBNORMALS = 2
    EXACT_DIVISION = 4


cdef inline const char* feature_name(int features) noexcept:
    if features & DOUBLE:
        return "float64 arithmetic (cl_khr_fp64)"
    if features & EXACT_DIVISION:
        return "correctly rounded division (CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)"
    return "float32 subnormals (CL_FP_DENORM)"


cdef inline int program_needs(const Program* program, DataType stored) noexcept:
    cdef const Instruction* instruction
    cdef DataType a, b
    cdef int needs = 0, i
    for i in range(program.length):
        instruction = &program.instructions[i]
        a, b = instruction.operand_type, instruction.result_type
        if F64 in (a, b) and instruction.opcode not in (SWAP_BYTES, LOAD, CONSTANT, SELECT):
            needs |= DOUBLE | (SUBNORMALS if F32 in (a, b) or BFLOAT16 in (a, b) else 0)
        elif instruction.opcode in (DEQUANTIZE, QUANTIZE):
            needs |= EXACT_DIVISION | (SUBNORMALS if instruction.scale < 2 * FLT_MIN else 0)
        elif instruction.opcode == DIVIDE and not is_float(stored):
            needs |= EXACT_DIVISION  # An integer result is the same on every device.
    return needs


cdef inline int step_needs(Step* step) noexcept:
    cdef int needs = program_needs(&step.program, step.dst.data_type)
    cdef int64_t i
    for i in range(step.piece_count):
        needs |= program_needs(&step.pieces[i].program, step.dst.data_type)
    if step.engine > COMPUTE:
        for i in range(view_count(step)):
            needs |= DOUBLE if view_at(step, i).data_type == F64 else 0
    return needs
