/* Any little-endian processor. Start here to add an instruction set: these are the words it must define. */
#define SIMD_BYTES 16
#define SIMD_HAS_F16 0
#define SIMD_HAS_INT64_FLOAT 1
#include "common.h"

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
