"""Moving items of any size without looking inside them. Source and target never overlap."""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from acl_cy.simd cimport *

cdef enum:
    PREFETCH_BYTES = 1536

VECTOR_BYTES = SIMD_BYTES


cdef inline void copy_block(char* dst, const char* src, int64_t size) noexcept nogil:
    """`size` is a constant."""
    cdef int64_t i
    if size < SIMD_BYTES:
        memcpy(dst, src, size)
    else:
        for i in range(size // SIMD_BYTES):
            simd_store(dst + i * SIMD_BYTES, simd_load(src + i * SIMD_BYTES))


cdef inline void copy_item(char* dst, const char* src, int64_t size, int64_t block,
                           const char* ahead) noexcept nogil:
    """Cover an item with blocks of a constant size, the last one overlapping.

    An item of under two lines takes one block, or two. `ahead` is what will be copied later.
    """
    cdef int64_t at = 0
    if block < 2 * LINE:
        if block >= 16:
            simd_prefetch(ahead)
        copy_block(dst, src, block)
    else:
        while at < size - block:
            simd_prefetch(ahead + at)
            simd_prefetch(ahead + at + LINE)
            copy_block(dst + at, src + at, block)
            at += block
    if size != block or block >= 2 * LINE:
        if block >= 16:
            simd_prefetch(ahead + size - 1)
        if block >= LINE:
            simd_prefetch(ahead + size - block)
        copy_block(dst + size - block, src + size - block, block)


cdef inline void move_blocks(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                             const int64_t* indices, bint indexed, int64_t count, int64_t size,
                             int64_t block) noexcept nogil:
    cdef int64_t i = 0, j, lead = LOOKAHEAD if size <= 256 else 2 if size <= 1024 else 1
    cdef const char* item
    cdef const char* ahead
    if block < 16:
        while i + 4 <= count:
            for j in range(4):
                item = src + (indices[i + j] if indexed else i + j) * src_pitch
                copy_item(dst + j * dst_pitch, item, size, block, NULL)
            dst += 4 * dst_pitch
            i += 4
    while i < count:
        item = src + (indices[i] if indexed else i) * src_pitch
        ahead = src + (indices[i + lead] if indexed else i + lead) * src_pitch
        if size > 2 * PREFETCH_BYTES or count == 1 and not indexed:
            ahead = item + PREFETCH_BYTES
        copy_item(dst, item, size, block, ahead)
        dst += dst_pitch
        i += 1


cdef inline void move_sized(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                            const int64_t* indices, bint indexed, int64_t count, int64_t size,
                            int64_t block) noexcept nogil:
    """Items of exactly one block get a loop of their own, and so do packed ones."""
    if size != block or block > 16:
        move_blocks(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, block)
    elif indexed and dst_pitch == src_pitch == block:
        move_blocks(dst, block, src, block, indices, indexed, count, block, block)
    else:
        move_blocks(dst, dst_pitch, src, src_pitch, indices, indexed, count, block, block)


cdef inline void move_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                            const int64_t* indices, bint indexed, int64_t count,
                            int64_t size) noexcept nogil:
    if size >= 128:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 128)
    elif size >= 64:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 64)
    elif size >= 32:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 32)
    elif size >= 16:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 16)
    elif size >= 8:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 8)
    elif size >= 4:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 4)
    elif size >= 2:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, size, 2)
    elif size == 1:
        move_sized(dst, dst_pitch, src, src_pitch, indices, indexed, count, 1, 1)


cdef void copy_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                     int64_t count, int64_t size) noexcept nogil:
    move_items(dst, dst_pitch, src, src_pitch, NULL, False, count, size)


cdef void gather_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                       const int64_t* indices, int64_t count, int64_t size) noexcept nogil:
    move_items(dst, dst_pitch, src, src_pitch, indices, True, count, size)


cdef bint wrap_indices(int64_t* dst, const char* src, int64_t count, int64_t limit) noexcept nogil:
    """Copy int64 indices, counting negative ones from `limit`. False if any is out of range."""
    cdef int64_t i, index = 0
    cdef uint64_t signs = 0
    for i in range(count):
        memcpy(&index, src + 8 * i, 8)
        index += limit if index < 0 else 0
        signs |= <uint64_t>index | <uint64_t>(limit - 1) - <uint64_t>index
        dst[i] = index
    return signs >> 63 == 0


cdef inline void fill_sized(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                            int64_t width, int64_t rows, int size) noexcept nogil:
    cdef uint64_t value = 0, ones = ~0ULL // (~0ULL >> (64 - 8 * size))
    cdef int64_t row, i
    cdef vbytes pattern
    for row in range(rows):
        memcpy(&value, src + row * src_pitch, size)
        pattern = simd_splat_u64(value * ones)
        for i in range(width * size // SIMD_BYTES):
            simd_store(dst + i * SIMD_BYTES, pattern)
        simd_store(dst + width * size - SIMD_BYTES, pattern)
        dst += dst_pitch


cdef void fill_rows(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                    int64_t width, int64_t rows, int64_t size) noexcept nogil:
    """Repeat one item of 1, 2, 4 or 8 bytes along each row, which holds a vector at least."""
    if size == 1:
        fill_sized(dst, dst_pitch, src, src_pitch, width, rows, 1)
    elif size == 2:
        fill_sized(dst, dst_pitch, src, src_pitch, width, rows, 2)
    elif size == 4:
        fill_sized(dst, dst_pitch, src, src_pitch, width, rows, 4)
    else:
        fill_sized(dst, dst_pitch, src, src_pitch, width, rows, 8)


cdef inline void transpose_block(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                                 int size) noexcept nogil:
    """A vector wide and a segment tall. Zipping the halves log2(n) times transposes a square."""
    cdef vbytes lines[16]
    cdef vbytes zipped[16]
    cdef int n = 16 // size, i
    for i in range(n):
        lines[i] = simd_load_segments(src + i * src_pitch, n * src_pitch)
    for _ in range(4 if size == 1 else 3 if size == 2 else 2 if size == 4 else 1):
        for i in range(n // 2):
            zipped[2 * i] = simd_zip_low(lines[i], lines[i + n // 2], size)
            zipped[2 * i + 1] = simd_zip_high(lines[i], lines[i + n // 2], size)
        for i in range(n):
            lines[i] = zipped[i]
    for i in range(n):
        simd_store(dst + i * dst_pitch, lines[i])


cdef inline void transpose_sized(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                                 int64_t width, int64_t rows, int size) noexcept nogil:
    cdef int64_t wide = SIMD_BYTES // size, tall = 16 // size, across, down, x, y
    for across in range((width + wide - 1) // wide):
        x = min(across * wide, width - wide)
        for down in range((rows + tall - 1) // tall):
            y = min(down * tall, rows - tall)
            transpose_block(dst + y * dst_pitch + x * size, dst_pitch,
                            src + x * src_pitch + y * size, src_pitch, size)


cdef void transpose(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                    int64_t width, int64_t rows, int64_t size) noexcept nogil:
    """dst[y][x] = src[x][y], for items of 1, 2, 4 or 8 bytes.

    A row holds a vector at least, and a column 16 bytes.
    """
    if size == 1:
        transpose_sized(dst, dst_pitch, src, src_pitch, width, rows, 1)
    elif size == 2:
        transpose_sized(dst, dst_pitch, src, src_pitch, width, rows, 2)
    elif size == 4:
        transpose_sized(dst, dst_pitch, src, src_pitch, width, rows, 4)
    else:
        transpose_sized(dst, dst_pitch, src, src_pitch, width, rows, 8)


cdef void stream_lines(char* dst, const char* src, int64_t lines) noexcept nogil:
    """Write whole cache lines without first reading them."""
    cdef int64_t line, i, at
    for line in range(lines):
        for i in range(LINE // SIMD_BYTES):
            at = line * LINE + i * SIMD_BYTES
            simd_stream(dst + at, simd_load(src + at))


cdef void finish_streaming() noexcept nogil:
    simd_fence()


cdef void prefetch_bytes(const char* start, int64_t size) noexcept nogil:
    cdef int64_t line
    for line in range(size // LINE + 1):
        simd_prefetch(start + line * LINE)
