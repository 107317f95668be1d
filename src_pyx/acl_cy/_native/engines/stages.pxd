"""A Program as a chain of conversion kernels.

Kernels exist between the types that C has. bool and the 16-bit floats reach them by extra stages.
"""

from acl_cy._native.core.data_type cimport is_float, size_of
from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.convert cimport *
from acl_cy._native.plan.program cimport CONVERT, DEQUANTIZE, SWAP_BYTES, Instruction, Program

cdef enum:
    MAX_STAGES = 6


cdef struct Stages:
    int count
    int widest  # The largest of `result_sizes`.
    int result_sizes[MAX_STAGES]
    Stage stages[MAX_STAGES]


cdef inline DataType bits_of(DataType type) noexcept nogil:
    cdef int size = size_of(type)
    return U8 if size == 1 else U16 if size == 2 else U32 if size == 4 else U64


cdef inline DataType add_stage(Stages* stages, Operation operation, DataType source,
                               DataType target, const Instruction* instruction) noexcept nogil:
    cdef int size = size_of(target)
    stages.stages[stages.count] = Stage(operation, source, target, instruction.scale,
                                        instruction.zero_point)
    stages.result_sizes[stages.count] = size
    stages.widest = max(stages.widest, size)
    stages.count += 1
    return target


cdef inline void lower_narrowing(Stages* stages, DataType source,
                                 const Instruction* cast) noexcept nogil:
    """Reach float32 on the way to a 16-bit float, in such a way that only the last step rounds."""
    # An integer too long for float32 overflows float16 anyway.
    if cast.result_type == BFLOAT16 and source in (U32, S32, U64, S64):
        source = add_stage(stages, TO_ODD, source, F64, cast)
    if source != F32:
        add_stage(stages, TO_ODD if source == F64 else PLAIN, source, F32, cast)


cdef inline void lower_cast(Stages* stages, const Instruction* cast) noexcept nogil:
    cdef DataType source = cast.operand_type, target = cast.result_type
    if target == BOOL:
        add_stage(stages, NONZERO_REAL if is_float(source) else NONZERO, bits_of(source), U8, cast)
        return
    if source == BOOL:  # Any byte but 0 is true.
        source = add_stage(stages, NONZERO, U8, F32 if target in (F16, BFLOAT16) else target, cast)
    elif source == F16 or source == BFLOAT16:
        source = add_stage(stages, FROM_F16 if source == F16 else FROM_BF16, U16, F32, cast)

    if source == target:
        return
    if target == F16 or target == BFLOAT16:
        lower_narrowing(stages, source, cast)
        add_stage(stages, TO_F16 if target == F16 else TO_BF16, F32, U16, cast)
    elif is_float(target):
        add_stage(stages, PLAIN, source, target, cast)
    elif is_float(source):
        add_stage(stages, PLAIN if cast.rounding == TO_ZERO else NEAREST, source, target, cast)
    else:
        add_stage(stages, PLAIN if cast.policy == WRAP else CLAMP, source, target, cast)


cdef inline void lower_program(Stages* stages, const Program* program) noexcept nogil:
    cdef const Instruction* instruction
    cdef DataType bits
    cdef int i
    stages.count = 0
    stages.widest = 0
    for i in range(program.length):
        instruction = &program.instructions[i]
        if instruction.opcode == CONVERT:
            lower_cast(stages, instruction)
        elif instruction.opcode == SWAP_BYTES:
            bits = bits_of(instruction.operand_type)
            add_stage(stages, SWAP, bits, bits, instruction)
        else:
            add_stage(stages, FROM_STEPS if instruction.opcode == DEQUANTIZE else TO_STEPS,
                      instruction.operand_type, instruction.result_type, instruction)
