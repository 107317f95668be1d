/* The words that every x86 set says alike. */
#include "common.h"

SIMD_WORD void simd_fence(void) { _mm_sfence(); }

SIMD_WORD v16bytes simd_shuffle16(v16bytes v, v16bytes picks) {
    return (v16bytes)_mm_shuffle_epi8((__m128i)v, (__m128i)picks);
}
