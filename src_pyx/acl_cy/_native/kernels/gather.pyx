"""Moving items from where indices say. Each index is read once and checked before it is used."""

from libc.stdint cimport INT32_MAX

include "items.pxi"


cdef inline void translate_bytes(char* dst, const char* table, const char* src,
                                 int64_t count) noexcept nogil:
    """Look bytes up in a table of 256, a sixteenth of it at a time. There is a vector at least."""
    cdef vbytes parts[16]
    cdef vbytes picks, found, sixteen = simd_splat_u64(0x1010101010101010ULL)
    cdef int64_t i, at
    cdef int part
    for part in range(16):
        parts[part] = simd_load_segments(table + 16 * part, 0)
    for i in range((count + SIMD_BYTES - 1) // SIMD_BYTES):
        at = min(i * SIMD_BYTES, count - SIMD_BYTES)
        simd_prefetch(src + at + PREFETCH_BYTES)
        picks = simd_load(src + at)
        found = simd_lookup(parts[0], picks)
        for part in range(1, 16):
            picks -= sixteen
            found |= simd_lookup(parts[part], picks)
        simd_store(dst + at, found)


cdef bint gather_items(const Items* items, const Indices* indices) noexcept nogil:
    """False, with the work part done, on meeting an index outside [0, limit)."""
    cdef int64_t readable = indices.readable, limit = indices.limit
    if indices.size == 8:
        return move_items(items[0], <const int64_t*>indices.start, True, readable, limit)
    if indices.size == 4:
        return move_items(items[0], <const int32_t*>indices.start, True, readable, limit)
    if (items.dst_pitch == items.src_pitch == items.size == items.rows == 1 and limit >= 256
            and items.count >= SIMD_BYTES):
        translate_bytes(items.dst, items.src, indices.start, items.count)
        return True
    return move_items(items[0], <const uint8_t*>indices.start, True, readable, limit)


cdef inline bint all_below(const Index* indices, int64_t count, Index last) noexcept nogil:
    cdef Index index, outside = 0
    cdef int64_t i
    for i in range(count):
        index = <Index>position(indices, True, i)
        outside |= index > last if Index is uint8_t else (index | last - index) < 0
    return not outside


cdef bint are_in_range(const Indices* indices) noexcept nogil:
    """Whether all are in [0, limit)."""
    cdef int64_t last = indices.limit - 1
    if indices.size == 8:
        return all_below(<const int64_t*>indices.start, indices.count, last)
    if indices.size == 4:
        last = min(last, INT32_MAX)
        return all_below(<const int32_t*>indices.start, indices.count, <int32_t>last)
    return last >= 255 or last >= 0 and all_below(<const uint8_t*>indices.start, indices.count,
                                                  <uint8_t>last)


cdef bint wrap_indices(int64_t* indices, int64_t count, int64_t limit) noexcept nogil:
    """Count negative indices from `limit`, in place. False if any is then out of range."""
    cdef int64_t i
    for i in range(count):
        indices[i] += limit if indices[i] < 0 else 0
    return all_below(indices, count, limit - 1)
