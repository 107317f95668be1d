/* AVX2, with FMA and F16C. */
#include <immintrin.h>

#define SIMD_BYTES 32
#define SIMD_HAS_F16 1
#define SIMD_HAS_INT64_FLOAT 0
#include "x86.h"

SIMD_WORD void simd_stream(void *to, vbytes v) { _mm256_stream_si256((__m256i *)to, (__m256i)v); }

SIMD_WORD vbytes simd_zip_low(vbytes first, vbytes second, int size) {
    __m256i a = (__m256i)first, b = (__m256i)second;
    return (vbytes)(size == 1   ? _mm256_unpacklo_epi8(a, b)
                    : size == 2 ? _mm256_unpacklo_epi16(a, b)
                    : size == 4 ? _mm256_unpacklo_epi32(a, b)
                                : _mm256_unpacklo_epi64(a, b));
}

SIMD_WORD vbytes simd_zip_high(vbytes first, vbytes second, int size) {
    __m256i a = (__m256i)first, b = (__m256i)second;
    return (vbytes)(size == 1   ? _mm256_unpackhi_epi8(a, b)
                    : size == 2 ? _mm256_unpackhi_epi16(a, b)
                    : size == 4 ? _mm256_unpackhi_epi32(a, b)
                                : _mm256_unpackhi_epi64(a, b));
}

SIMD_WORD vbytes simd_load_segments(const char *from, int64_t pitch) {
    return (vbytes)_mm256_set_m128i((__m128i)simd_load16(from + pitch), (__m128i)simd_load16(from));
}

SIMD_WORD vf32 simd_load_f16(const void *from) {
    return _mm256_cvtph_ps((__m128i)simd_load16(from));
}

SIMD_WORD void simd_store_f16(void *to, vf32 v) {
    simd_store16(to, (v16bytes)_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}
