# Loads and stores for vectors of either float type. A sample only gives the type.

from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset


cdef inline int64_t size_in(Vector _sample) noexcept nogil:
    return 4 if Vector is vf32 else 8


cdef inline int64_t lanes_in(Vector sample) noexcept nogil:
    return SIMD_BYTES // size_in(sample)


cdef inline Vector lane_numbers(Vector _sample) noexcept nogil:
    if Vector is vf32:
        return simd_i32_to_f32(simd_lane_numbers())
    else:
        return simd_widen_low(simd_i32_to_f32(simd_lane_numbers()))


cdef inline Vector splat_item(const char* items, int64_t i, Vector _sample) noexcept nogil:
    if Vector is vf32:
        return simd_splat_f32((<const float*>items)[i])
    else:
        return simd_splat_f64((<const double*>items)[i])


cdef inline Vector load_items(const char* items, int64_t i, Vector _sample) noexcept nogil:
    if Vector is vf32:
        return simd_load_f32(items + 4 * i)
    else:
        return simd_load_f64(items + 8 * i)


cdef inline Vector load_some(const char* items, int64_t i, int64_t count,
                             Vector rest) noexcept nogil:
    """`count` lanes from item i on, and `rest` in the others."""
    if count == lanes_in(rest):
        return load_items(items, i, rest)
    if Vector is vf32:
        return simd_load_some_f32(items + 4 * i, count, rest)
    else:
        return simd_from_bits_f64(<vu64>simd_bits_f32(simd_load_some_f32(
            items + 8 * i, 2 * count, simd_from_bits_f32(<vi32>simd_bits_f64(rest)))))


cdef inline void store_some(char* items, int64_t i, int64_t count, Vector v) noexcept nogil:
    cdef vf32 words
    memcpy(&words, &v, SIMD_BYTES)
    if count == lanes_in(v):
        simd_store_f32(items + size_in(v) * i, words)
    else:
        simd_store_some_f32(items + size_in(v) * i, count * size_in(v) // 4, words)


cdef inline Vector square_root(Vector v) noexcept nogil:
    if Vector is vf32:
        return simd_sqrt_f32(v)
    else:
        return simd_sqrt_f64(v)


cdef inline Vector load_stored(const char* items, int64_t i, int64_t count, Vector rest,
                               bint halves) noexcept nogil:
    """`load_some`, perhaps of float16."""
    cdef char padded[SIMD_BYTES]
    if Vector is vf32:
        if SIMD_HAS_F16 and halves:
            if count == SIMD_LANES:
                return simd_load_f16(items + 2 * i)
            memcpy(memset(padded, 0, sizeof(padded)), items + 2 * i, 2 * count)
            return simd_select_f32(simd_less_i32(simd_lane_numbers(), simd_splat_i32(count)),
                                   simd_load_f16(padded), rest)
    return load_some(items, i, count, rest)
