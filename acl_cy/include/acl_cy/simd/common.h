/* The types, and the words that compilers can say for any width. Needs SIMD_BYTES. */
#include <stdint.h>

#define SIMD_WORD static inline __attribute__((always_inline))
#define SIMD_LANES (SIMD_BYTES / 4)

typedef float vf32 __attribute__((vector_size(SIMD_BYTES)));
typedef uint8_t vbytes __attribute__((vector_size(SIMD_BYTES)));
typedef uint8_t v16bytes __attribute__((vector_size(16)));

typedef uint64_t simd_u64s __attribute__((vector_size(SIMD_BYTES)));
typedef vbytes simd_unaligned __attribute__((aligned(1), may_alias));
typedef v16bytes simd_unaligned16 __attribute__((aligned(1), may_alias));

SIMD_WORD vbytes simd_load(const void *from) { return *(const simd_unaligned *)from; }
SIMD_WORD void simd_store(void *to, vbytes v) { *(simd_unaligned *)to = v; }
SIMD_WORD vbytes simd_splat_u64(uint64_t value) { return (vbytes)(value + (simd_u64s){0}); }

SIMD_WORD v16bytes simd_load16(const void *from) { return *(const simd_unaligned16 *)from; }
SIMD_WORD void simd_store16(void *to, v16bytes v) { *(simd_unaligned16 *)to = v; }

SIMD_WORD vf32 simd_load_f32(const void *from) { return (vf32)simd_load(from); }
SIMD_WORD void simd_store_f32(void *to, vf32 v) { simd_store(to, (vbytes)v); }
SIMD_WORD vf32 simd_splat_f32(float value) { return value - (vf32){0}; }

SIMD_WORD void simd_prefetch(const void *address) { __builtin_prefetch(address); }

#if !SIMD_HAS_F16 /* Callers test the flag, so these are only here to be compiled away. */
SIMD_WORD vf32 simd_load_f16(const void *from) { __builtin_trap(); }
SIMD_WORD vbytes simd_narrow_f16(vf32 a, vf32 b) { __builtin_trap(); }
#endif
