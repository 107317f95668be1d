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

SIMD_WORD vbytes simd_narrow_f16(vf32 a, vf32 b) {
    __m256i low = _mm512_maskz_cvtps_ph(0xffff, a, _MM_FROUND_TO_NEAREST_INT);
    __m256i high = _mm512_maskz_cvtps_ph(0xffff, b, _MM_FROUND_TO_NEAREST_INT);
    return (vbytes)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

SIMD_WORD vbytes simd_lookup(vbytes table, vbytes picks) {
    __m512i biased = _mm512_adds_epu8((__m512i)picks, _mm512_set1_epi8(0x70));
    return (vbytes)_mm512_shuffle_epi8((__m512i)table, biased);
}

/* Packing works within segments, so a permutation follows. */
SIMD_WORD vbytes simd_narrow2(vbytes a, vbytes b) {
    __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
    return (vbytes)_mm512_permutexvar_epi64(order, _mm512_packus_epi32((__m512i)a, (__m512i)b));
}

SIMD_WORD vbytes simd_narrow4(vbytes a, vbytes b, vbytes c, vbytes d) {
    __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m512i packed = _mm512_packus_epi16(_mm512_packus_epi32((__m512i)a, (__m512i)b),
                                         _mm512_packus_epi32((__m512i)c, (__m512i)d));
    return (vbytes)_mm512_permutexvar_epi32(order, packed);
}
