from libc.stdint cimport int64_t

cdef enum:
    LINE = 64  # Bytes in a cache line.


cdef struct Items:
    char* dst
    int64_t dst_pitch
    const char* src
    int64_t src_pitch
    int64_t count
    int64_t size
    bint streams
    int64_t rows  # The same items again, each time this much further on:
    int64_t dst_row_pitch
    int64_t src_row_pitch


cdef int VECTOR_BYTES

# Where a kernel is told that it `streams`, it writes long runs past the caches.
cdef void copy_bytes(char* dst, const char* src, int64_t size, bint streams) noexcept nogil
cdef void copy_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                     int64_t count, int64_t size, bint streams) noexcept nogil
cdef void fill_rows(const Items* items) noexcept nogil
cdef void transpose(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                    int64_t width, int64_t rows, int64_t size) noexcept nogil
cdef void stream_lines(char* dst, const char* src, int64_t lines) noexcept nogil
cdef void finish_streaming() noexcept nogil
cdef void prefetch_bytes(const char* start, int64_t size) noexcept nogil
