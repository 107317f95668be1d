/* The words that every x86 set says alike. SIMD_X86(name) is the set's intrinsic of that name. */
#include "common.h"

SIMD_WORD void simd_fence(void) { _mm_sfence(); }

SIMD_WORD v16bytes simd_shuffle16(v16bytes v, v16bytes picks) {
    return (v16bytes)_mm_shuffle_epi8((__m128i)v, (__m128i)picks);
}

SIMD_WORD vf32 simd_min_f32(vf32 a, vf32 b) { return SIMD_X86(min_ps)(a, b); }
SIMD_WORD vf32 simd_max_f32(vf32 a, vf32 b) { return SIMD_X86(max_ps)(a, b); }
SIMD_WORD vf64 simd_min_f64(vf64 a, vf64 b) { return SIMD_X86(min_pd)(a, b); }
SIMD_WORD vf64 simd_max_f64(vf64 a, vf64 b) { return SIMD_X86(max_pd)(a, b); }

SIMD_WORD vf32 simd_sqrt_f32(vf32 v) { return SIMD_X86(sqrt_ps)(v); }
SIMD_WORD vf64 simd_sqrt_f64(vf64 v) { return SIMD_X86(sqrt_pd)(v); }
SIMD_WORD vf32 simd_floor_f32(vf32 v) { return SIMD_X86(floor_ps)(v); }
SIMD_WORD vi32 simd_round_to_i32(vf32 v) { return (vi32)SIMD_X86(cvtps_epi32)(v); }

#if SIMD_HAS_FMA
SIMD_WORD vf32 simd_fma_f32(vf32 a, vf32 b, vf32 c) { return SIMD_X86(fmadd_ps)(a, b, c); }
SIMD_WORD vf64 simd_fma_f64(vf64 a, vf64 b, vf64 c) { return SIMD_X86(fmadd_pd)(a, b, c); }
#endif

/* The loads that feed a widening instruction: a quarter and a half of a vector. */
#if SIMD_BYTES == 16
typedef int32_t simd_unaligned4 __attribute__((aligned(1), may_alias));
#define SIMD_X86_QUARTER(from) _mm_cvtsi32_si128(*(const simd_unaligned4 *)(from))
#define SIMD_X86_HALF(from) _mm_loadl_epi64((const __m128i *)(from))
#elif SIMD_BYTES == 32
#define SIMD_X86_QUARTER(from) _mm_loadl_epi64((const __m128i *)(from))
#define SIMD_X86_HALF(from) _mm_loadu_si128((const __m128i *)(from))
#else
#define SIMD_X86_QUARTER(from) _mm_loadu_si128((const __m128i *)(from))
#define SIMD_X86_HALF(from) _mm256_loadu_si256((const __m256i *)(from))
#endif

SIMD_WORD vi32 simd_load_u8(const void *from) {
    return (vi32)SIMD_X86(cvtepu8_epi32)(SIMD_X86_QUARTER(from));
}

SIMD_WORD vi32 simd_load_i8(const void *from) {
    return (vi32)SIMD_X86(cvtepi8_epi32)(SIMD_X86_QUARTER(from));
}

SIMD_WORD vi32 simd_load_u16(const void *from) {
    return (vi32)SIMD_X86(cvtepu16_epi32)(SIMD_X86_HALF(from));
}

SIMD_WORD vi32 simd_load_i16(const void *from) {
    return (vi32)SIMD_X86(cvtepi16_epi32)(SIMD_X86_HALF(from));
}
