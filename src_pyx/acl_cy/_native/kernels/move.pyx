"""Moving items of any size without looking inside them. Source and target never overlap."""

include "items.pxi"

VECTOR_BYTES = SIMD_BYTES


cdef void copy_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                     int64_t count, int64_t size, bint streams) noexcept nogil:
    cdef Items items = Items(dst, dst_pitch, src, src_pitch, count, size, streams, 1, 0, 0)
    move_items(items, <const int64_t*>NULL, False, 0, 0)


cdef void copy_bytes(char* dst, const char* src, int64_t size, bint streams) noexcept nogil:
    if size >= PREFETCH_BYTES:
        copy_long(dst, src, size, src + PREFETCH_BYTES, streams)
    else:
        memcpy(dst, src, size)


cdef inline void fill_sized(Items items, int size) noexcept nogil:
    cdef uint64_t value = 0, ones = ~0ULL // (~0ULL >> (64 - 8 * size))
    cdef int64_t length = items.count * size, at, row
    cdef char* dst = items.dst
    cdef vbytes pattern
    cdef bint aligns
    for row in range(items.rows):
        memcpy(&value, items.src + row * items.src_row_pitch, size)
        pattern = simd_splat_u64(value * ones)
        aligns = <uintptr_t>dst % size == 0  # Or else the pattern would be out of step.
        at = -<uintptr_t>dst % SIMD_BYTES if aligns else 0
        if at:
            simd_store(dst, pattern)
        while at + SIMD_BYTES <= length:
            if items.streams and aligns:
                simd_stream(dst + at, pattern)
            else:
                simd_store(dst + at, pattern)
            at += SIMD_BYTES
        if at < length:
            simd_store(dst + length - SIMD_BYTES, pattern)
        dst += items.dst_row_pitch


cdef void fill_rows(const Items* items) noexcept nogil:
    """Repeat one item of 1, 2, 4 or 8 bytes along each packed row of a vector or more."""
    if items.size == 1:
        fill_sized(items[0], 1)
    elif items.size == 2:
        fill_sized(items[0], 2)
    elif items.size == 4:
        fill_sized(items[0], 4)
    else:
        fill_sized(items[0], 8)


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
