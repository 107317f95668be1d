"""Following indices: one at a time for single elements, or else by way of a list of offsets.

Each index is read once and checked before it is used.
"""

from acl_cy._native.plan.program cimport *
from acl_cy._native.plan.scatter cimport COMBINE, FETCH, REPLACE, Transfer
from acl_cy.simd cimport simd_prefetch

include "scalar.pxi"
include "operations.pxi"

ctypedef fused Index:
    int32_t
    int64_t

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

ctypedef fused Work:
    Updates
    Picks

cdef extern from * nogil:
    bint expect "__builtin_expect"(bint condition, bint usual)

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


cdef inline void combine_at(char* target, const char* source, Opcode opcode, DataType type,
                            Stored a) noexcept nogil:
    cdef Stored b = 0
    memcpy(&a, target, sizeof(Stored))
    memcpy(&b, source, sizeof(Stored))
    a = combine(opcode, type, a, b)
    memcpy(target, &a, sizeof(Stored))


cdef inline void combine_slices(Updates updates, int64_t size, Opcode opcode, DataType type,
                                Stored kind) noexcept nogil:
    cdef char* target
    cdef const char* source
    cdef int64_t i, x
    updates.size = size
    for i in range(updates.count):
        prefetch_target(&updates, i)
        target, source = updates.table + updates.targets[i], updates.values + updates.sources[i]
        for x in range(size // <int64_t>sizeof(Stored)):
            combine_at(target + x * sizeof(Stored), source + x * sizeof(Stored), opcode, type, kind)


cdef inline bint pick(const Picks* picks, int64_t x, int64_t step, Transfer transfer, Opcode opcode,
                      DataType type, Stored kind) noexcept nogil:
    cdef char* value = picks.values.start + x * picks.values.step
    cdef int64_t index = 0
    memcpy(&index, picks.indices.start + 8 * x, 8)
    if expect(<uint64_t>index >= <uint64_t>picks.limit, False):
        if not -picks.limit <= index < 0:
            return False
        index += picks.limit
    cdef char* element = picks.table.start + x * step + index * picks.stride
    if transfer == FETCH:
        memcpy(value, element, sizeof(Stored))
    elif transfer == REPLACE:
        memcpy(element, value, sizeof(Stored))
    else:
        combine_at(element, value, opcode, type, kind)
    return True


cdef inline void prefetch_picks(const Picks* picks, int64_t x) noexcept nogil:
    simd_prefetch(picks.indices.start + picks.indices.lead + 8 * x)
    simd_prefetch(picks.values.start + picks.values.lead + x * picks.values.step)


cdef inline bint pick_rows(Picks picks, Transfer transfer, Opcode opcode, DataType type,
                           Stored kind) noexcept nogil:
    """Where all is contiguous along the indexed axis, addresses need no arithmetic."""
    cdef int64_t size = sizeof(Stored)
    cdef bint is_packed = picks.table.step == 0 and picks.stride == picks.values.step == size
    cdef Picks packed
    cdef int64_t x, i
    for _ in range(picks.rows):
        x = 0
        if is_packed:
            packed = picks
            packed.stride = packed.values.step = size
            while x + 4 <= picks.width:
                prefetch_picks(&packed, x)
                for i in range(4):
                    if not pick(&packed, x + i, 0, transfer, opcode, type, kind):
                        return False
                x += 4
        for x in range(x, picks.width):
            prefetch_picks(&picks, x)
            if not pick(&picks, x, picks.table.step, transfer, opcode, type, kind):
                return False
        picks.table.start += picks.table.pitch
        picks.values.start += picks.values.pitch
        picks.indices.start += picks.indices.pitch
    return True


cdef inline bint move_as(const Picks* picks, bint fetches, Stored kind) noexcept nogil:
    if fetches:
        return pick_rows(picks[0], FETCH, ADD, UNKNOWN, kind)
    return pick_rows(picks[0], REPLACE, ADD, UNKNOWN, kind)


cdef bint move_picks(const Picks* picks, int size, bint fetches) noexcept nogil:
    if size == 1:
        return move_as(picks, fetches, <uint8_t>0)
    if size == 2:
        return move_as(picks, fetches, <uint16_t>0)
    if size == 4:
        return move_as(picks, fetches, <uint32_t>0)
    return move_as(picks, fetches, <uint64_t>0)


cdef inline bint combine_with(const Work* work, Opcode opcode, DataType type,
                              Stored kind) noexcept nogil:
    if Work is Picks:
        return pick_rows(work[0], COMBINE, opcode, type, kind)
    else:
        if work.size == sizeof(Stored):
            combine_slices(work[0], sizeof(Stored), opcode, type, kind)
        else:
            combine_slices(work[0], work.size, opcode, type, kind)
        return True


cdef inline bint combine_as(const Work* work, Opcode opcode, DataType type,
                            Stored kind) noexcept nogil:
    if opcode == ADD:
        return combine_with(work, ADD, type, kind)
    if opcode == SUBTRACT:
        return combine_with(work, SUBTRACT, type, kind)
    if opcode == MINIMUM:
        return combine_with(work, MINIMUM, type, kind)
    return combine_with(work, MAXIMUM, type, kind)


cdef inline bint combine_any(const Work* work, Opcode opcode, DataType type) noexcept nogil:
    if type == F32:
        return combine_as(work, opcode, F32, <float>0)
    if type == F64:
        return combine_as(work, opcode, F64, <double>0)
    if type == F16:
        return combine_as(work, opcode, F16, <uint16_t>0)
    if type == BFLOAT16:
        return combine_as(work, opcode, BFLOAT16, <uint16_t>0)
    if type == U8:
        return combine_as(work, opcode, U8, <uint8_t>0)
    if type == S8:
        return combine_as(work, opcode, S8, <int8_t>0)
    if type == U16:
        return combine_as(work, opcode, U16, <uint16_t>0)
    if type == S16:
        return combine_as(work, opcode, S16, <int16_t>0)
    if type == U32:
        return combine_as(work, opcode, U32, <uint32_t>0)
    if type == S32:
        return combine_as(work, opcode, S32, <int32_t>0)
    if type == U64:
        return combine_as(work, opcode, U64, <uint64_t>0)
    return combine_as(work, opcode, S64, <int64_t>0)


cdef void combine_items(const Updates* updates, Opcode opcode, DataType type) noexcept nogil:
    combine_any(updates, opcode, type)


cdef bint combine_picks(const Picks* picks, Opcode opcode, DataType type) noexcept nogil:
    return combine_any(picks, opcode, type)
