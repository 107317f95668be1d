/* SSE4.2: the x86 baseline. */
#include <immintrin.h>

#define SIMD_BYTES 16
#define SIMD_HAS_F16 0
#define SIMD_HAS_FMA 0
#define SIMD_HAS_PARTIAL 0
#define SIMD_HAS_INT64_FLOAT 0
#define SIMD_X86(name) _mm_##name
#include "x86.h"
#include "lane_masks.h"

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

SIMD_WORD vbytes simd_lookup(vbytes table, vbytes picks) {
    __m128i biased = _mm_adds_epu8((__m128i)picks, _mm_set1_epi8(0x70));
    return (vbytes)_mm_shuffle_epi8((__m128i)table, biased);
}

SIMD_WORD vbytes simd_narrow2(vbytes a, vbytes b) {
    return (vbytes)_mm_packus_epi32((__m128i)a, (__m128i)b);
}

SIMD_WORD vbytes simd_narrow4(vbytes a, vbytes b, vbytes c, vbytes d) {
    return (vbytes)_mm_packus_epi16((__m128i)simd_narrow2(a, b), (__m128i)simd_narrow2(c, d));
}

SIMD_WORD vf32 simd_round_f32(vf32 v) { return _mm_round_ps(v, _MM_FROUND_TO_NEAREST_INT); }

SIMD_WORD vf64 simd_widen_low(vf32 v) { return _mm_cvtps_pd(v); }
SIMD_WORD vf64 simd_widen_high(vf32 v) { return _mm_cvtps_pd(_mm_movehl_ps(v, v)); }

SIMD_WORD vf32 simd_narrow_f64(vf64 a, vf64 b) {
    return _mm_movelh_ps(_mm_cvtpd_ps(a), _mm_cvtpd_ps(b));
}
