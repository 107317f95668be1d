/* NEON on 64-bit Arm. */
#include <arm_neon.h>

#define SIMD_BYTES 16
#define SIMD_HAS_F16 1
#define SIMD_HAS_FMA 1
#define SIMD_HAS_PARTIAL 0
#define SIMD_HAS_INT64_FLOAT 1
#include "common.h"
#include "lane_masks.h"

/* Arm cores see a run of whole-line stores and stream it of their own accord. */
SIMD_WORD void simd_stream(void *to, vbytes v) { simd_store(to, v); }
SIMD_WORD void simd_fence(void) {}

SIMD_WORD v16bytes simd_shuffle16(v16bytes v, v16bytes picks) {
    return (v16bytes)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)picks);
}

SIMD_WORD vbytes simd_zip_low(vbytes a, vbytes b, int size) {
    return size == 1   ? (vbytes)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b)
           : size == 2 ? (vbytes)vzip1q_u16((uint16x8_t)a, (uint16x8_t)b)
           : size == 4 ? (vbytes)vzip1q_u32((uint32x4_t)a, (uint32x4_t)b)
                       : (vbytes)vzip1q_u64((uint64x2_t)a, (uint64x2_t)b);
}

SIMD_WORD vbytes simd_zip_high(vbytes a, vbytes b, int size) {
    return size == 1   ? (vbytes)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b)
           : size == 2 ? (vbytes)vzip2q_u16((uint16x8_t)a, (uint16x8_t)b)
           : size == 4 ? (vbytes)vzip2q_u32((uint32x4_t)a, (uint32x4_t)b)
                       : (vbytes)vzip2q_u64((uint64x2_t)a, (uint64x2_t)b);
}

SIMD_WORD vbytes simd_load_segments(const char *from, int64_t pitch) { return simd_load(from); }

SIMD_WORD vf32 simd_load_f16(const void *from) {
    return (vf32)vcvt_f32_f16((float16x4_t)vld1_u8((const uint8_t *)from));
}

SIMD_WORD vbytes simd_narrow_f16(vf32 a, vf32 b) {
    return (vbytes)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)a), (float32x4_t)b);
}

SIMD_WORD vbytes simd_lookup(vbytes table, vbytes picks) { return simd_shuffle16(table, picks); }

SIMD_WORD vbytes simd_narrow2(vbytes a, vbytes b) {
    return (vbytes)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b);
}

SIMD_WORD vbytes simd_narrow4(vbytes a, vbytes b, vbytes c, vbytes d) {
    return (vbytes)vuzp1q_u8((uint8x16_t)simd_narrow2(a, b), (uint8x16_t)simd_narrow2(c, d));
}

SIMD_WORD vf32 simd_fma_f32(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(c, a, b); }
SIMD_WORD vf64 simd_fma_f64(vf64 a, vf64 b, vf64 c) { return vfmaq_f64(c, a, b); }
SIMD_WORD vf32 simd_sqrt_f32(vf32 v) { return vsqrtq_f32(v); }
SIMD_WORD vf64 simd_sqrt_f64(vf64 v) { return vsqrtq_f64(v); }
SIMD_WORD vf32 simd_floor_f32(vf32 v) { return vrndmq_f32(v); }
SIMD_WORD vf32 simd_round_f32(vf32 v) { return vrndnq_f32(v); }
SIMD_WORD vi32 simd_round_to_i32(vf32 v) { return vcvtnq_s32_f32(v); }

SIMD_WORD vf64 simd_widen_low(vf32 v) { return vcvt_f64_f32(vget_low_f32(v)); }
SIMD_WORD vf64 simd_widen_high(vf32 v) { return vcvt_high_f64_f32(v); }
SIMD_WORD vf32 simd_narrow_f64(vf64 a, vf64 b) { return vcvt_high_f32_f64(vcvt_f32_f64(a), b); }

SIMD_WORD uint8x8_t simd_load_quarter(const void *from) {
    uint32_t bytes;
    __builtin_memcpy(&bytes, from, 4);
    return vcreate_u8(bytes);
}

SIMD_WORD vi32 simd_load_u8(const void *from) {
    return (vi32)vmovl_u16(vget_low_u16(vmovl_u8(simd_load_quarter(from))));
}

SIMD_WORD vi32 simd_load_i8(const void *from) {
    return vmovl_s16(vget_low_s16(vmovl_s8((int8x8_t)simd_load_quarter(from))));
}

SIMD_WORD vi32 simd_load_u16(const void *from) {
    return (vi32)vmovl_u16((uint16x4_t)vld1_u8((const uint8_t *)from));
}

SIMD_WORD vi32 simd_load_i16(const void *from) {
    return vmovl_s16((int16x4_t)vld1_u8((const uint8_t *)from));
}
