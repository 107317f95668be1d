from libc.stdint cimport int64_t


cdef struct Indices:
    const char* start  # Packed: uint8, int32 or int64, by `size`.
    int size
    int64_t count
    int64_t readable  # At least `count`. Those past it are only read to prefetch.
    int64_t limit


cdef bint gather_items(char* dst, int64_t dst_pitch, const char* src, int64_t src_pitch,
                       const Indices* indices, int64_t size, bint streams) noexcept nogil
cdef bint are_in_range(const Indices* indices) noexcept nogil
cdef bint wrap_indices(int64_t* indices, int64_t count, int64_t limit) noexcept nogil
