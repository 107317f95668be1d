# The loop that moves items of any size, from consecutive places or from where indices say.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from acl_cy.simd cimport *

ctypedef fused Index:
    uint8_t
    int32_t
    int64_t

cdef enum:
    LONG = 128  # Items of this size or more are copied by a loop.
    PREFETCH_BYTES = 2048
    NEAR_BYTES = 4 << 20  # Reads from a table this small are quick enough without prefetching.


cdef inline void copy_block(char* dst, const char* src, int64_t size) noexcept nogil:
    """`size` is a constant."""
    cdef int64_t i
    if size < SIMD_BYTES:
        memcpy(dst, src, size)
    else:
        for i in range(size // SIMD_BYTES):
            simd_store(dst + i * SIMD_BYTES, simd_load(src + i * SIMD_BYTES))


cdef inline void copy_long(char* dst, const char* src, int64_t size, const char* ahead,
                           bint streams) noexcept nogil:
    """Copy the target's whole cache lines, and its two ends. `ahead` will be copied later."""
    cdef int64_t at = -<uintptr_t>dst % 64, i
    if at:
        simd_prefetch(ahead)
        if streams:  # A plain store to a line that is streamed would cost a trip to memory.
            memcpy(dst, src, at)
        else:
            copy_block(dst, src, 64)
    while at + 64 <= size:
        simd_prefetch(ahead + at)
        if streams:
            for i in range(64 // SIMD_BYTES):
                simd_stream(dst + at + i * SIMD_BYTES, simd_load(src + at + i * SIMD_BYTES))
        else:
            copy_block(dst + at, src + at, 64)
        at += 64
    simd_prefetch(ahead + size - 1)
    if at < size and streams:
        memcpy(dst + at, src + at, size - at)
    elif at < size:
        copy_block(dst + size - 64, src + size - 64, 64)


cdef inline int64_t position(const Index* indices, bint indexed, int64_t i) noexcept nogil:
    cdef Index index = 0
    if not indexed:
        return i
    memcpy(&index, indices + i, sizeof(Index))
    return index


cdef inline bint move_row(Items items, const Index* indices, bint indexed, int64_t readable,
                          uint64_t limit, int64_t size, int64_t block) noexcept nogil:
    """Cover each item with one or two blocks of a constant size, or a loop for LONG."""
    cdef int64_t lead = 32 if size <= 64 else 12 if size <= 256 else 4 if size <= 1024 else 1
    cdef int64_t i = 0, j, index
    cdef char* dst = items.dst
    cdef const char* item
    cdef const char* ahead
    cdef bint scattered = indexed and limit * max(items.src_pitch, -items.src_pitch) > NEAR_BYTES
    while (block < 16 or indexed and block < LONG) and not scattered and i + 4 <= items.count:
        for j in range(4):
            index = position(indices, indexed, i + j)
            if indexed and <uint64_t>index >= limit:
                return False
            item = items.src + index * items.src_pitch
            copy_block(dst, item, block)
            if size != block:
                copy_block(dst + size - block, item + size - block, block)
            dst += items.dst_pitch
        i += 4
    while i < items.count:
        index = position(indices, indexed, i)
        if indexed and <uint64_t>index >= limit:
            return False
        item = items.src + index * items.src_pitch
        index = position(indices, indexed, min(i + lead, readable - 1) if indexed else i + lead)
        ahead = items.src + index * items.src_pitch
        if block == LONG:
            copy_long(dst, item, size, ahead if size <= 8192 else item + PREFETCH_BYTES,
                      items.streams)
        else:
            simd_prefetch(ahead)
            if size != block or block > 8:
                simd_prefetch(ahead + size - 1)
            copy_block(dst, item, block)
            if size != block:
                copy_block(dst + size - block, item + size - block, block)
        dst += items.dst_pitch
        i += 1
    return True


cdef inline bint move_blocks(Items items, const Index* indices, bint indexed, int64_t readable,
                             uint64_t limit, int64_t size, int64_t block) noexcept nogil:
    for _ in range(items.rows):
        if not move_row(items, indices, indexed, readable, limit, size, block):
            return False
        items.dst += items.dst_row_pitch
        items.src += items.src_row_pitch
    return True


cdef inline bint move_sized(Items items, const Index* indices, bint indexed, int64_t readable,
                            int64_t limit, int64_t block) noexcept nogil:
    """Small items of exactly one block get a loop of their own, and so do packed ones."""
    if items.size != block or block > 8:
        return move_blocks(items, indices, indexed, readable, limit, items.size, block)
    if indexed and items.dst_pitch == items.src_pitch == block:
        items.dst_pitch = items.src_pitch = block
        return move_blocks(items, indices, indexed, readable, limit, block, block)
    return move_blocks(items, indices, indexed, readable, limit, block, block)


cdef inline bint move_items(Items items, const Index* indices, bint indexed, int64_t readable,
                            int64_t limit) noexcept nogil:
    if items.size >= LONG:
        return move_sized(items, indices, indexed, readable, limit, LONG)
    if items.size >= 64:
        return move_sized(items, indices, indexed, readable, limit, 64)
    if items.size >= 32:
        return move_sized(items, indices, indexed, readable, limit, 32)
    if items.size >= 16:
        return move_sized(items, indices, indexed, readable, limit, 16)
    if items.size >= 8:
        return move_sized(items, indices, indexed, readable, limit, 8)
    if items.size >= 4:
        return move_sized(items, indices, indexed, readable, limit, 4)
    if items.size >= 2:
        return move_sized(items, indices, indexed, readable, limit, 2)
    items.size = 1
    return move_sized(items, indices, indexed, readable, limit, 1)
