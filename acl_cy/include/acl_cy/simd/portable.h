/* Any little-endian processor. Start here to add an instruction set: these are the words it must define. */
#define SIMD_BYTES 16
#define SIMD_HAS_F16 0
#define SIMD_HAS_FMA 0
#define SIMD_HAS_PARTIAL 0
#define SIMD_HAS_INT64_FLOAT 1
#include "common.h"
#include "lane_masks.h"

SIMD_WORD void simd_stream(void *to, vbytes v) { simd_store(to, v); }
SIMD_WORD void simd_fence(void) {}

SIMD_WORD v16bytes simd_shuffle16(v16bytes v, v16bytes picks) {
    v16bytes result = {0};
    for (int i = 0; i < 16; i++) result[i] = picks[i] < 16 ? v[picks[i] % 16] : 0;
    return result;
}

SIMD_WORD vbytes simd_zip_from(int first, vbytes a, vbytes b, int size) {
    vbytes result = {0};
    for (int i = 0; i < 16; i++) {
        int from = first + i / (2 * size) * size + i % size;
        result[i] = i / size % 2 ? b[from] : a[from];
    }
    return result;
}

SIMD_WORD vbytes simd_zip_low(vbytes a, vbytes b, int size) { return simd_zip_from(0, a, b, size); }
SIMD_WORD vbytes simd_zip_high(vbytes a, vbytes b, int size) { return simd_zip_from(8, a, b, size); }

SIMD_WORD vbytes simd_load_segments(const char *from, int64_t pitch) { return simd_load(from); }

SIMD_WORD vbytes simd_lookup(vbytes table, vbytes picks) { return simd_shuffle16(table, picks); }

SIMD_WORD vbytes simd_narrow2(vbytes a, vbytes b) {
    vbytes result = {0};
    for (int i = 0; i < 16; i++) result[i] = (i < 8 ? a : b)[i % 8 / 2 * 4 + i % 2];
    return result;
}

SIMD_WORD vbytes simd_narrow4(vbytes a, vbytes b, vbytes c, vbytes d) {
    vbytes result = {0};
    for (int i = 0; i < 16; i++) result[i] = (i < 4 ? a : i < 8 ? b : i < 12 ? c : d)[i % 4 * 4];
    return result;
}

#define SIMD_EACH(f, v) {f(v[0]), f(v[1]), f(v[2]), f(v[3])}
SIMD_WORD vf32 simd_sqrt_f32(vf32 v) { return (vf32)SIMD_EACH(__builtin_sqrtf, v); }
SIMD_WORD vf32 simd_floor_f32(vf32 v) { return (vf32)SIMD_EACH(__builtin_floorf, v); }
SIMD_WORD vf32 simd_round_f32(vf32 v) { return (vf32)SIMD_EACH(__builtin_rintf, v); }
SIMD_WORD vi32 simd_round_to_i32(vf32 v) { return simd_f32_to_i32(simd_round_f32(v)); }
SIMD_WORD vf64 simd_sqrt_f64(vf64 v) { return (vf64){__builtin_sqrt(v[0]), __builtin_sqrt(v[1])}; }

SIMD_WORD vf64 simd_widen_low(vf32 v) { return (vf64){v[0], v[1]}; }
SIMD_WORD vf64 simd_widen_high(vf32 v) { return (vf64){v[2], v[3]}; }

SIMD_WORD vf32 simd_narrow_f64(vf64 a, vf64 b) {
    return (vf32){(float)a[0], (float)a[1], (float)b[0], (float)b[1]};
}

#define SIMD_WIDEN(type, from)                     \
    type items[4];                                 \
    __builtin_memcpy(items, from, sizeof(items));  \
    return (vi32){items[0], items[1], items[2], items[3]}
SIMD_WORD vi32 simd_load_u8(const void *from) { SIMD_WIDEN(uint8_t, from); }
SIMD_WORD vi32 simd_load_i8(const void *from) { SIMD_WIDEN(int8_t, from); }
SIMD_WORD vi32 simd_load_u16(const void *from) { SIMD_WIDEN(uint16_t, from); }
SIMD_WORD vi32 simd_load_i16(const void *from) { SIMD_WIDEN(int16_t, from); }
