/* The types, and the words that compilers can say for any width. Needs SIMD_BYTES. */
#include <stdint.h>

#define SIMD_WORD static inline __attribute__((always_inline))
#define SIMD_LANES (SIMD_BYTES / 4)

typedef float vf32 __attribute__((vector_size(SIMD_BYTES)));
typedef double vf64 __attribute__((vector_size(SIMD_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(SIMD_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(SIMD_BYTES)));
typedef uint8_t vbytes __attribute__((vector_size(SIMD_BYTES)));
typedef uint8_t v16bytes __attribute__((vector_size(16)));

typedef vbytes simd_unaligned __attribute__((aligned(1), may_alias));
typedef v16bytes simd_unaligned16 __attribute__((aligned(1), may_alias));

SIMD_WORD vbytes simd_load(const void *from) { return *(const simd_unaligned *)from; }
SIMD_WORD void simd_store(void *to, vbytes v) { *(simd_unaligned *)to = v; }
SIMD_WORD vbytes simd_splat_u64(uint64_t value) { return (vbytes)(value + (vu64){0}); }

SIMD_WORD v16bytes simd_load16(const void *from) { return *(const simd_unaligned16 *)from; }
SIMD_WORD void simd_store16(void *to, v16bytes v) { *(simd_unaligned16 *)to = v; }

SIMD_WORD vf32 simd_load_f32(const void *from) { return (vf32)simd_load(from); }
SIMD_WORD void simd_store_f32(void *to, vf32 v) { simd_store(to, (vbytes)v); }
SIMD_WORD vf32 simd_splat_f32(float value) { return value - (vf32){0}; }

SIMD_WORD vf64 simd_load_f64(const void *from) { return (vf64)simd_load(from); }
SIMD_WORD void simd_store_f64(void *to, vf64 v) { simd_store(to, (vbytes)v); }
SIMD_WORD vf64 simd_splat_f64(double value) { return value - (vf64){0}; }

SIMD_WORD vi32 simd_load_i32(const void *from) { return (vi32)simd_load(from); }
SIMD_WORD void simd_store_i32(void *to, vi32 v) { simd_store(to, (vbytes)v); }
SIMD_WORD vi32 simd_splat_i32(int32_t value) { return value + (vi32){0}; }

SIMD_WORD vi32 simd_lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return simd_load_i32(numbers);
}

SIMD_WORD vi32 simd_bits_f32(vf32 v) { return (vi32)v; }
SIMD_WORD vu64 simd_bits_f64(vf64 v) { return (vu64)v; }
SIMD_WORD vf32 simd_from_bits_f32(vi32 bits) { return (vf32)bits; }
SIMD_WORD vf64 simd_from_bits_f64(vu64 bits) { return (vf64)bits; }

SIMD_WORD vf32 simd_i32_to_f32(vi32 v) { return __builtin_convertvector(v, vf32); }
SIMD_WORD vi32 simd_f32_to_i32(vf32 v) { return __builtin_convertvector(v, vi32); }

SIMD_WORD vf32 simd_abs_f32(vf32 v) { return (vf32)((vi32)v & INT32_MAX); }
SIMD_WORD vf64 simd_abs_f64(vf64 v) { return (vf64)((vu64)v & INT64_MAX); }

SIMD_WORD vf32 simd_swap_f32(vf32 v, int distance) {
#ifdef __clang__
    vf32 result = v;
    for (int i = 0; i < SIMD_LANES; i++) result[i] = v[i ^ distance];
    return result;
#else
    return __builtin_shuffle(v, simd_lane_numbers() ^ distance);
#endif
}

SIMD_WORD vf32 simd_min_f32(vf32 a, vf32 b);
SIMD_WORD vf32 simd_max_f32(vf32 a, vf32 b);

SIMD_WORD float simd_sum_lanes_f32(vf32 v) {
    for (int half = SIMD_LANES / 2; half; half /= 2) v += simd_swap_f32(v, half);
    return v[0];
}

SIMD_WORD float simd_min_lanes_f32(vf32 v) {
    for (int half = SIMD_LANES / 2; half; half /= 2) v = simd_min_f32(v, simd_swap_f32(v, half));
    return v[0];
}

SIMD_WORD float simd_max_lanes_f32(vf32 v) {
    for (int half = SIMD_LANES / 2; half; half /= 2) v = simd_max_f32(v, simd_swap_f32(v, half));
    return v[0];
}

SIMD_WORD void simd_prefetch(const void *address) { __builtin_prefetch(address); }

#if !SIMD_HAS_F16 /* Callers test the flag, so these are only here to be compiled away. */
SIMD_WORD vf32 simd_load_f16(const void *from) { __builtin_trap(); }
SIMD_WORD vbytes simd_narrow_f16(vf32 a, vf32 b) { __builtin_trap(); }
#endif

#if !SIMD_HAS_FMA
SIMD_WORD vf32 simd_fma_f32(vf32 a, vf32 b, vf32 c) { return a * b + c; }
SIMD_WORD vf64 simd_fma_f64(vf64 a, vf64 b, vf64 c) { return a * b + c; }
#endif

#if !SIMD_HAS_PARTIAL
SIMD_WORD vf32 simd_load_some_f32(const void *from, int count, vf32 rest) {
    for (int i = 0; i < SIMD_LANES; i++) {
        float value = rest[i];
        if (i < count) __builtin_memcpy(&value, (const char *)from + 4 * i, 4);
        rest[i] = value;
    }
    return rest;
}

SIMD_WORD void simd_store_some_f32(void *to, int count, vf32 v) {
    for (int i = 0; i < SIMD_LANES; i++) {
        float value = v[i];
        if (i < count) __builtin_memcpy((char *)to + 4 * i, &value, 4);
    }
}
#endif
