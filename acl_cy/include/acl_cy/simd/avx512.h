/* AVX-512 F, BW, DQ and VL. */
#include <immintrin.h>

#define SIMD_BYTES 64
#define SIMD_HAS_F16 1
#define SIMD_HAS_INT64_FLOAT 1
#include "x86.h"

SIMD_WORD void simd_stream(void *to, vbytes v) { _mm512_stream_si512((__m512i *)to, (__m512i)v); }

SIMD_WORD vbytes simd_zip_low(vbytes first, vbytes second, int size) {
    __m512i a = (__m512i)first, b = (__m512i)second;
    return (vbytes)(size == 1   ? _mm512_unpacklo_epi8(a, b)
                    : size == 2 ? _mm512_unpacklo_epi16(a, b)
                    : size == 4 ? _mm512_unpacklo_epi32(a, b)
                                : _mm512_unpacklo_epi64(a, b));
}

SIMD_WORD vbytes simd_zip_high(vbytes first, vbytes second, int size) {
    __m512i a = (__m512i)first, b = (__m512i)second;
    return (vbytes)(size == 1   ? _mm512_unpackhi_epi8(a, b)
                    : size == 2 ? _mm512_unpackhi_epi16(a, b)
                    : size == 4 ? _mm512_unpackhi_epi32(a, b)
                                : _mm512_unpackhi_epi64(a, b));
}

SIMD_WORD vbytes simd_load_segments(const char *from, int64_t pitch) {
    __m512i v = _mm512_castsi128_si512((__m128i)simd_load16(from));
    v = _mm512_inserti32x4(v, (__m128i)simd_load16(from + pitch), 1);
    v = _mm512_inserti32x4(v, (__m128i)simd_load16(from + 2 * pitch), 2);
    return (vbytes)_mm512_inserti32x4(v, (__m128i)simd_load16(from + 3 * pitch), 3);
}

SIMD_WORD vf32 simd_load_f16(const void *from) {
    return _mm512_maskz_cvtph_ps(0xffff, _mm256_loadu_si256((const __m256i *)from));
}

SIMD_WORD void simd_store_f16(void *to, vf32 v) {
    _mm256_storeu_si256((__m256i *)to, _mm512_maskz_cvtps_ph(0xffff, v, _MM_FROUND_TO_NEAREST_INT));
}
