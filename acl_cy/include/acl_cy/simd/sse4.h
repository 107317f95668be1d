/* SSE4.2: the x86 baseline. */
#include <immintrin.h>

#define SIMD_BYTES 16
#define SIMD_HAS_F16 0
#define SIMD_HAS_INT64_FLOAT 0
#include "x86.h"

SIMD_WORD void simd_stream(void *to, vbytes v) { _mm_stream_si128((__m128i *)to, (__m128i)v); }

SIMD_WORD vbytes simd_zip_low(vbytes first, vbytes second, int size) {
    __m128i a = (__m128i)first, b = (__m128i)second;
    return (vbytes)(size == 1   ? _mm_unpacklo_epi8(a, b)
                    : size == 2 ? _mm_unpacklo_epi16(a, b)
                    : size == 4 ? _mm_unpacklo_epi32(a, b)
                                : _mm_unpacklo_epi64(a, b));
}

SIMD_WORD vbytes simd_zip_high(vbytes first, vbytes second, int size) {
    __m128i a = (__m128i)first, b = (__m128i)second;
    return (vbytes)(size == 1   ? _mm_unpackhi_epi8(a, b)
                    : size == 2 ? _mm_unpackhi_epi16(a, b)
                    : size == 4 ? _mm_unpackhi_epi32(a, b)
                                : _mm_unpackhi_epi64(a, b));
}

SIMD_WORD vbytes simd_load_segments(const char *from, int64_t pitch) { return simd_load(from); }
