"""Turning coordinates into offsets, and applying updates there."""

from acl_cy._native.plan.program cimport *
from acl_cy.simd cimport simd_prefetch

include "scalar.pxi"
include "operations.pxi"

ctypedef fused Index:
    int32_t
    int64_t

cdef enum:
    LEAD = 16            # How many updates ahead the table is prefetched,
    LEADING_BYTES = 512  # and how much of a slice.


cdef inline bint add_positions(int64_t* sums, const int64_t* offsets, Coordinate coordinate,
                               int64_t count, Index index) noexcept nogil:
    cdef int64_t last = coordinate.limit - 1, outside = 0, position, i
    for i in range(count):
        memcpy(&index, coordinate.start + i * coordinate.pitch, sizeof(Index))
        position = index + (coordinate.limit if index < 0 else 0)
        outside |= position | <int64_t>(<uint64_t>last - position)
        sums[i] = offsets[i] + <uint64_t>position * coordinate.stride
    return outside >= 0


cdef inline bint add_typed(int64_t* sums, const int64_t* offsets, Coordinate coordinate,
                           int64_t count, Index kind) noexcept nogil:
    if coordinate.pitch != sizeof(Index):
        return add_positions(sums, offsets, coordinate, count, kind)
    coordinate.pitch = sizeof(Index)
    return add_positions(sums, offsets, coordinate, count, kind)


cdef bint add_coordinate(int64_t* sums, const int64_t* offsets, const Coordinate* coordinate,
                         int64_t count) noexcept nogil:
    """Move each offset on to where a coordinate points. False if any is out of range."""
    if coordinate.size == 4:
        return add_typed(sums, offsets, coordinate[0], count, <int32_t>0)
    return add_typed(sums, offsets, coordinate[0], count, <int64_t>0)


cdef inline void prefetch_target(const Updates* updates, int64_t i) noexcept nogil:
    cdef const char* target
    cdef int64_t at
    if updates.is_far:
        target = updates.table + updates.targets[min(i + LEAD, updates.count - 1)]
        for at in range(0, min(updates.size, LEADING_BYTES), 64):
            simd_prefetch(target + at)


cdef inline void replace_in_blocks(Updates updates, int64_t size, int64_t block) noexcept nogil:
    """Cover each item with two blocks of a constant size, or else one of its own."""
    cdef char* target
    cdef const char* source
    cdef int64_t i
    updates.size = size
    for i in range(updates.count):
        prefetch_target(&updates, i)
        target, source = updates.table + updates.targets[i], updates.values + updates.sources[i]
        memcpy(target, source, block)
        if size != block:
            memcpy(target + size - block, source + size - block, block)


cdef inline void replace_sized(const Updates* updates, int64_t block) noexcept nogil:
    if updates.size == block:
        replace_in_blocks(updates[0], block, block)
    else:
        replace_in_blocks(updates[0], updates.size, block)


cdef void replace_items(const Updates* updates) noexcept nogil:
    if updates.size >= 32:
        replace_in_blocks(updates[0], updates.size, updates.size)
    elif updates.size >= 16:
        replace_sized(updates, 16)
    elif updates.size >= 8:
        replace_sized(updates, 8)
    elif updates.size >= 4:
        replace_sized(updates, 4)
    elif updates.size >= 2:
        replace_sized(updates, 2)
    else:
        replace_in_blocks(updates[0], 1, 1)


ctypedef fused Stored:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    float
    double


cdef inline Stored combine(Opcode opcode, DataType type, Stored a, Stored b) noexcept nogil:
    if Stored is float or Stored is double:
        return operate_on_reals(opcode, a, b)
    else:
        if Stored is uint16_t:
            if type == F16:
                return float_to_f16(operate_on_reals(opcode, f16_to_float(a), f16_to_float(b)))
            if type == BFLOAT16:
                return float_to_bf16(operate_on_reals(opcode, bf16_to_float(a), bf16_to_float(b)))
        return operate_on_integers(opcode, False, a, b)


cdef inline void combine_slices(Updates updates, int64_t size, Opcode opcode, DataType type,
                                Stored a) noexcept nogil:
    cdef char* target
    cdef const char* source
    cdef int64_t i, x
    cdef Stored b = 0
    updates.size = size
    for i in range(updates.count):
        prefetch_target(&updates, i)
        target, source = updates.table + updates.targets[i], updates.values + updates.sources[i]
        for x in range(size // <int64_t>sizeof(Stored)):
            memcpy(&a, target + x * sizeof(Stored), sizeof(Stored))
            memcpy(&b, source + x * sizeof(Stored), sizeof(Stored))
            a = combine(opcode, type, a, b)
            memcpy(target + x * sizeof(Stored), &a, sizeof(Stored))


cdef inline void combine_with(const Updates* updates, Opcode opcode, DataType type,
                              Stored kind) noexcept nogil:
    if updates.size == sizeof(Stored):
        combine_slices(updates[0], sizeof(Stored), opcode, type, kind)
    else:
        combine_slices(updates[0], updates.size, opcode, type, kind)


cdef inline void combine_as(const Updates* updates, Opcode opcode, DataType type,
                            Stored kind) noexcept nogil:
    if opcode == ADD:
        combine_with(updates, ADD, type, kind)
    elif opcode == SUBTRACT:
        combine_with(updates, SUBTRACT, type, kind)
    elif opcode == MINIMUM:
        combine_with(updates, MINIMUM, type, kind)
    else:
        combine_with(updates, MAXIMUM, type, kind)


cdef void combine_items(const Updates* updates, Opcode opcode, DataType type) noexcept nogil:
    if type == F32:
        combine_as(updates, opcode, F32, <float>0)
    elif type == F64:
        combine_as(updates, opcode, F64, <double>0)
    elif type == F16:
        combine_as(updates, opcode, F16, <uint16_t>0)
    elif type == BFLOAT16:
        combine_as(updates, opcode, BFLOAT16, <uint16_t>0)
    elif type == U8:
        combine_as(updates, opcode, U8, <uint8_t>0)
    elif type == S8:
        combine_as(updates, opcode, S8, <int8_t>0)
    elif type == U16:
        combine_as(updates, opcode, U16, <uint16_t>0)
    elif type == S16:
        combine_as(updates, opcode, S16, <int16_t>0)
    elif type == U32:
        combine_as(updates, opcode, U32, <uint32_t>0)
    elif type == S32:
        combine_as(updates, opcode, S32, <int32_t>0)
    elif type == U64:
        combine_as(updates, opcode, U64, <uint64_t>0)
    else:
        combine_as(updates, opcode, S64, <int64_t>0)
