from libc.stdint cimport int64_t

cdef enum:
    LINE = 64     # Bytes in a cache line.
    LOOKAHEAD = 8  # `gather_items` reads this many valid indices past its count.

cdef int VECTOR_BYTES

cdef void copy_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                     int64_t count, int64_t size) noexcept nogil
cdef void gather_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                       const int64_t* indices, int64_t count, int64_t size) noexcept nogil
cdef bint wrap_indices(int64_t* dst, const char* src, int64_t count, int64_t limit) noexcept nogil
cdef void fill_rows(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                    int64_t width, int64_t rows, int64_t size) noexcept nogil
cdef void transpose(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                    int64_t width, int64_t rows, int64_t size) noexcept nogil
cdef void stream_lines(char* dst, const char* src, int64_t lines) noexcept nogil
cdef void finish_streaming() noexcept nogil
cdef void prefetch_bytes(const char* start, int64_t size) noexcept nogil
