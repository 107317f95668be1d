"""One launch's arguments, and the writing of the structs in layout.cl to its table."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from acl_cy._native.cl.driver cimport MAX_ARGUMENT_BYTES, MAX_SOURCES, Kernel
from acl_cy._native.cl.programs cimport Kernels, ProgramCache
from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.program cimport CONSTANT, DEQUANTIZE, QUANTIZE, Instruction, Program

cdef extern from *:
    ctypedef unsigned long long uint128_t "unsigned __int128"
    int leading_zeros "__builtin_clzll"(uint64_t bits)


cdef struct Launch:
    bint wide
    bint repeatable  # Running it twice does no harm.
    int words
    int buffer_count
    void* buffers[MAX_SOURCES + 1]
    uint64_t table[MAX_ARGUMENT_BYTES >> 3]


@cython.final
cdef class Launcher:
    cdef readonly object queue
    cdef void* queue_handle
    cdef readonly ProgramCache programs
    cdef public object tuner
    cdef public int group, unroll  # As in the device's Traits.
    cdef readonly int64_t count
    cdef int submit(self, Kernel kernel, Launch* launch, int64_t items, int64_t group,
                    bint tunable) except -1


cdef struct Operands:
    # The strides of a destination, a source and any indices, from their first elements.
    int count
    int64_t origins[3]
    const Strides* strides[3]


cdef inline void begin_launch(Launch* launch, Kernels kernels, void* dst) noexcept:
    launch.wide = kernels.wide
    launch.words = 0
    launch.buffers[0] = dst
    launch.buffer_count = 1


cdef inline void add_buffer(Launch* launch, void* buffer) noexcept:
    launch.buffers[launch.buffer_count] = buffer
    launch.buffer_count += 1


cdef inline int add_source(Launch* launch, void* buffer, int limit) noexcept:
    """The number of a source, which several pieces may share; or -1 if there is no room for it."""
    cdef int i
    for i in reversed(range(1, launch.buffer_count)):
        if launch.buffers[i] == buffer:
            return i - 1
    if launch.buffer_count > limit:
        return -1
    add_buffer(launch, buffer)
    return launch.buffer_count - 2


cdef inline void put(Launch* launch, uint64_t value) noexcept:
    if launch.wide:
        launch.table[launch.words] = value
    else:
        (<uint32_t*>launch.table)[launch.words] = <uint32_t>value
    launch.words += 1


cdef inline int ceil_log2(uint64_t value) noexcept:
    return 64 - leading_zeros(value - 1) if value > 1 else 0


cdef inline void put_divisor(Launch* launch, uint64_t divisor) noexcept:
    cdef int shift = ceil_log2(divisor)
    if launch.wide:
        put(launch, <uint64_t>(((<uint128_t>1 << (63 + shift)) + divisor - 1) // divisor))
    else:
        put(launch, ((<uint64_t>1 << (31 + shift)) + divisor - 1) // divisor)
    put(launch, shift)


cdef inline void put_origins(Launch* launch, const Operands* operands) noexcept:
    cdef int i
    for i in range(operands.count):
        put(launch, operands.origins[i])


cdef inline void put_strides(Launch* launch, const Operands* operands, int d) noexcept:
    cdef int i
    for i in range(operands.count):
        put(launch, operands.strides[i].bytes[d])


cdef inline void put_layout(Launch* launch, const Operands* operands, const TensorShape* shape,
                            int first=0) noexcept:
    """The Layout of the dimensions from `first` on."""
    cdef int64_t period = 1
    cdef int d, i
    put_origins(launch, operands)
    put_strides(launch, operands, first)
    for d in range(first + 1, shape.rank):
        period *= shape.sizes[d - 1]
        put_divisor(launch, period)
        for i in range(operands.count):
            put(launch, operands.strides[i].bytes[d]
                - shape.sizes[d - 1] * operands.strides[i].bytes[d - 1])


cdef inline void put_program_constants(Launch* launch, const Program* program) noexcept:
    """In words of 32 bits, whatever the table's are."""
    cdef const Instruction* instruction
    cdef uint32_t scale = 0
    cdef int i
    for i in range(program.length):
        instruction = &program.instructions[i]
        if instruction.opcode in (DEQUANTIZE, QUANTIZE):
            memcpy(&scale, &instruction.scale, sizeof(scale))
            put(launch, scale)
            put(launch, instruction.zero_point)
        elif instruction.opcode == CONSTANT:
            put(launch, instruction.bits)
            if size_of(instruction.result_type) == 8:
                put(launch, instruction.bits >> 32)


cdef inline void put_constants(Launch* launch, Kernels kernels, const Program* program) noexcept:
    cdef int end = launch.words + kernels.constants
    put_program_constants(launch, program)
    launch.words = end
