/* Masks for sets without mask registers: vectors whose lanes are all ones or all zeros. */
typedef vi32 vmask32;
typedef vu64 vmask64;

SIMD_WORD vmask32 simd_equal_f32(vf32 a, vf32 b) { return (vmask32)(a == b); }
SIMD_WORD vmask32 simd_less_f32(vf32 a, vf32 b) { return (vmask32)(a < b); }
SIMD_WORD vmask32 simd_less_equal_f32(vf32 a, vf32 b) { return (vmask32)(a <= b); }
SIMD_WORD vmask32 simd_is_nan_f32(vf32 v) { return (vmask32)(v != v); }

SIMD_WORD vmask64 simd_equal_f64(vf64 a, vf64 b) { return (vmask64)(a == b); }
SIMD_WORD vmask64 simd_less_f64(vf64 a, vf64 b) { return (vmask64)(a < b); }
SIMD_WORD vmask64 simd_less_equal_f64(vf64 a, vf64 b) { return (vmask64)(a <= b); }
SIMD_WORD vmask64 simd_is_nan_f64(vf64 v) { return (vmask64)(v != v); }

SIMD_WORD vmask32 simd_equal_i32(vi32 a, vi32 b) { return (vmask32)(a == b); }
SIMD_WORD vmask32 simd_less_i32(vi32 a, vi32 b) { return (vmask32)(a < b); }

#ifdef SIMD_X86
SIMD_WORD vf32 simd_select_f32(vmask32 m, vf32 a, vf32 b) {
    return SIMD_X86(blendv_ps)(b, a, (vf32)m);
}

SIMD_WORD vf64 simd_select_f64(vmask64 m, vf64 a, vf64 b) {
    return SIMD_X86(blendv_pd)(b, a, (vf64)m);
}

SIMD_WORD int simd_any32(vmask32 m) {
    return SIMD_X86(movemask_ps)((vf32)m) != 0;
}

SIMD_WORD int simd_all32(vmask32 m) {
    return SIMD_X86(movemask_ps)((vf32)m) == (1 << SIMD_LANES) - 1;
}
#else
SIMD_WORD vf32 simd_select_f32(vmask32 m, vf32 a, vf32 b) {
    return (vf32)((m & (vi32)a) | (~m & (vi32)b));
}

SIMD_WORD vf64 simd_select_f64(vmask64 m, vf64 a, vf64 b) {
    return (vf64)simd_select_f32((vmask32)m, (vf32)a, (vf32)b);
}

SIMD_WORD int simd_any32(vmask32 m) { return (((vu64)m)[0] | ((vu64)m)[1]) != 0; }
SIMD_WORD int simd_all32(vmask32 m) { return (((vu64)m)[0] & ((vu64)m)[1]) == UINT64_MAX; }

SIMD_WORD vf32 simd_min_f32(vf32 a, vf32 b) { return simd_select_f32(simd_less_f32(a, b), a, b); }
SIMD_WORD vf32 simd_max_f32(vf32 a, vf32 b) { return simd_select_f32(simd_less_f32(b, a), a, b); }
SIMD_WORD vf64 simd_min_f64(vf64 a, vf64 b) { return simd_select_f64(simd_less_f64(a, b), a, b); }
SIMD_WORD vf64 simd_max_f64(vf64 a, vf64 b) { return simd_select_f64(simd_less_f64(b, a), a, b); }
#endif

SIMD_WORD int simd_any64(vmask64 m) { return simd_any32((vmask32)m); }
SIMD_WORD int simd_all64(vmask64 m) { return simd_all32((vmask32)m); }

SIMD_WORD vi32 simd_select_i32(vmask32 m, vi32 a, vi32 b) {
    return (vi32)simd_select_f32(m, (vf32)a, (vf32)b);
}
