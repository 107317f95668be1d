/* AVX-512 F, BW, DQ and VL. */
#include <immintrin.h>

#define SIMD_BYTES 64
#define SIMD_HAS_F16 1
#define SIMD_HAS_FMA 1
#define SIMD_HAS_PARTIAL 1
#define SIMD_HAS_INT64_FLOAT 1
#define SIMD_X86(name) _mm512_##name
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

SIMD_WORD vf32 simd_round_f32(vf32 v) { return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEAREST_INT); }

SIMD_WORD vf64 simd_widen_low(vf32 v) { return _mm512_cvtps_pd(_mm512_castps512_ps256(v)); }
SIMD_WORD vf64 simd_widen_high(vf32 v) { return _mm512_cvtps_pd(_mm512_extractf32x8_ps(v, 1)); }

SIMD_WORD vf32 simd_narrow_f64(vf64 a, vf64 b) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(a)), _mm512_cvtpd_ps(b), 1);
}

SIMD_WORD vf32 simd_load_some_f32(const void *from, int count, vf32 rest) {
    return _mm512_mask_loadu_ps(rest, (1u << count) - 1, from);
}

SIMD_WORD void simd_store_some_f32(void *to, int count, vf32 v) {
    _mm512_mask_storeu_ps(to, (1u << count) - 1, v);
}

typedef __mmask16 vmask32;
typedef __mmask8 vmask64;

SIMD_WORD vmask32 simd_equal_f32(vf32 a, vf32 b) { return _mm512_cmpeq_ps_mask(a, b); }
SIMD_WORD vmask32 simd_less_f32(vf32 a, vf32 b) { return _mm512_cmplt_ps_mask(a, b); }
SIMD_WORD vmask32 simd_less_equal_f32(vf32 a, vf32 b) { return _mm512_cmple_ps_mask(a, b); }
SIMD_WORD vmask32 simd_is_nan_f32(vf32 v) { return _mm512_cmpunord_ps_mask(v, v); }

SIMD_WORD vmask64 simd_equal_f64(vf64 a, vf64 b) { return _mm512_cmpeq_pd_mask(a, b); }
SIMD_WORD vmask64 simd_less_f64(vf64 a, vf64 b) { return _mm512_cmplt_pd_mask(a, b); }
SIMD_WORD vmask64 simd_less_equal_f64(vf64 a, vf64 b) { return _mm512_cmple_pd_mask(a, b); }
SIMD_WORD vmask64 simd_is_nan_f64(vf64 v) { return _mm512_cmpunord_pd_mask(v, v); }

SIMD_WORD vmask32 simd_equal_i32(vi32 a, vi32 b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

SIMD_WORD vmask32 simd_less_i32(vi32 a, vi32 b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

SIMD_WORD vf32 simd_select_f32(vmask32 m, vf32 a, vf32 b) { return _mm512_mask_blend_ps(m, b, a); }
SIMD_WORD vf64 simd_select_f64(vmask64 m, vf64 a, vf64 b) { return _mm512_mask_blend_pd(m, b, a); }

SIMD_WORD vi32 simd_select_i32(vmask32 m, vi32 a, vi32 b) {
    return (vi32)_mm512_mask_blend_epi32(m, (__m512i)b, (__m512i)a);
}

SIMD_WORD int simd_any32(vmask32 m) { return m != 0; }
SIMD_WORD int simd_any64(vmask64 m) { return m != 0; }
SIMD_WORD int simd_all32(vmask32 m) { return m == 0xffff; }
SIMD_WORD int simd_all64(vmask64 m) { return m == 0xff; }
