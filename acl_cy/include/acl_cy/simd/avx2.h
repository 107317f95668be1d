/* AVX2, with FMA and F16C. */
#include <immintrin.h>

#define SIMD_BYTES 32
#define SIMD_HAS_F16 1
#define SIMD_HAS_FMA 1
#define SIMD_HAS_PARTIAL 1
#define SIMD_HAS_INT64_FLOAT 0
#define SIMD_X86(name) _mm256_##name
#include "x86.h"
#include "lane_masks.h"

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

SIMD_WORD vbytes simd_narrow_f16(vf32 a, vf32 b) {
    return (vbytes)_mm256_set_m128i(_mm256_cvtps_ph(b, _MM_FROUND_TO_NEAREST_INT),
                                    _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT));
}

SIMD_WORD vbytes simd_lookup(vbytes table, vbytes picks) {
    __m256i biased = _mm256_adds_epu8((__m256i)picks, _mm256_set1_epi8(0x70));
    return (vbytes)_mm256_shuffle_epi8((__m256i)table, biased);
}

/* Packing works within segments, so a permutation follows. */
SIMD_WORD vbytes simd_narrow2(vbytes a, vbytes b) {
    return (vbytes)_mm256_permute4x64_epi64(_mm256_packus_epi32((__m256i)a, (__m256i)b), 0xd8);
}

SIMD_WORD vbytes simd_narrow4(vbytes a, vbytes b, vbytes c, vbytes d) {
    __m256i packed = _mm256_packus_epi16(_mm256_packus_epi32((__m256i)a, (__m256i)b),
                                         _mm256_packus_epi32((__m256i)c, (__m256i)d));
    return (vbytes)_mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

SIMD_WORD vf32 simd_round_f32(vf32 v) { return _mm256_round_ps(v, _MM_FROUND_TO_NEAREST_INT); }

SIMD_WORD vf64 simd_widen_low(vf32 v) { return _mm256_cvtps_pd(_mm256_castps256_ps128(v)); }
SIMD_WORD vf64 simd_widen_high(vf32 v) { return _mm256_cvtps_pd(_mm256_extractf128_ps(v, 1)); }

SIMD_WORD vf32 simd_narrow_f64(vf64 a, vf64 b) {
    return _mm256_set_m128(_mm256_cvtpd_ps(b), _mm256_cvtpd_ps(a));
}

SIMD_WORD vf32 simd_load_some_f32(const void *from, int count, vf32 rest) {
    vmask32 some = simd_lane_numbers() < count;
    return simd_select_f32(some, _mm256_maskload_ps((const float *)from, (__m256i)some), rest);
}

SIMD_WORD void simd_store_some_f32(void *to, int count, vf32 v) {
    _mm256_maskstore_ps((float *)to, (__m256i)(simd_lane_numbers() < count), v);
}
