/* The SIMD vocabulary: the same few words, of about one instruction each, on every instruction set.
 * The compiler's flags choose the set. acl_cy/simd.pxd says what each word does. */
#ifndef ACL_CY_SIMD_H
#define ACL_CY_SIMD_H

#if defined(ACL_CY_PORTABLE)
#include "simd/portable.h"
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#include "simd/avx512.h"
#elif defined(__AVX2__) && defined(__F16C__)
#include "simd/avx2.h"
#elif defined(__SSE4_2__)
#include "simd/sse4.h"
#elif defined(__aarch64__)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

#endif
