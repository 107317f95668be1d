"""The SIMD vocabulary. The compiler's flags choose the instruction set behind it.

The vector types are declared as scalars, so that Cython passes operators on them straight to C.
A scalar operand must have the lanes' type: `v * <float>0.1`. Comparisons are words, not operators.
Loads and stores need no alignment unless they say so.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t


cdef extern from "acl_cy/simd.h" nogil:
    enum:
        SIMD_BYTES            # In a vector: 16, 32 or 64.
        SIMD_LANES            # float32 values in a vector.
        SIMD_HAS_F16          # Whether the two float16 words may be used.
        SIMD_HAS_FMA          # Whether a multiply-add rounds once.
        SIMD_HAS_INT64_FLOAT  # Whether vectors convert between 64-bit integers and floats.

    ctypedef float vf32
    ctypedef double vf64
    ctypedef int vi32
    ctypedef unsigned long long vu64
    ctypedef int vmask32  # A truth for each 32-bit lane. Masks take only &, |, ^ and ~.
    ctypedef int vmask64
    ctypedef unsigned char vbytes
    ctypedef unsigned char v16bytes  # One segment: 16 bytes, on every instruction set.

    vf32 simd_load_f32(const void* source)
    void simd_store_f32(void* target, vf32 v)
    vf32 simd_splat_f32(float value)
    vf32 simd_load_f16(const void* source)
    vbytes simd_narrow_f16(vf32 a, vf32 b)  # Rounds to nearest even.

    # The first `count` lanes, from 0 to all. No other byte is touched.
    vf32 simd_load_some_f32(const void* source, int count, vf32 rest)
    void simd_store_some_f32(void* target, int count, vf32 v)

    vf64 simd_load_f64(const void* source)
    void simd_store_f64(void* target, vf64 v)
    vf64 simd_splat_f64(double value)

    vi32 simd_load_i32(const void* source)
    void simd_store_i32(void* target, vi32 v)
    vi32 simd_splat_i32(int32_t value)
    vi32 simd_lane_numbers()  # 0, 1, 2...
    # SIMD_LANES narrow integers.
    vi32 simd_load_u8(const void* source)
    vi32 simd_load_i8(const void* source)
    vi32 simd_load_u16(const void* source)
    vi32 simd_load_i16(const void* source)

    vi32 simd_bits_f32(vf32 v)
    vu64 simd_bits_f64(vf64 v)
    vf32 simd_from_bits_f32(vi32 bits)
    vf64 simd_from_bits_f64(vu64 bits)

    vf32 simd_i32_to_f32(vi32 v)
    vi32 simd_f32_to_i32(vf32 v)    # Truncates. The value must fit.
    vi32 simd_round_to_i32(vf32 v)  # Half to even. The value must fit.
    vf64 simd_widen_low(vf32 v)
    vf64 simd_widen_high(vf32 v)
    vf32 simd_narrow_f64(vf64 low, vf64 high)

    vf32 simd_fma_f32(vf32 a, vf32 b, vf32 c)  # a * b + c
    vf64 simd_fma_f64(vf64 a, vf64 b, vf64 c)
    # These four give b if the two are equal or either is NaN.
    vf32 simd_min_f32(vf32 a, vf32 b)
    vf64 simd_min_f64(vf64 a, vf64 b)
    vf32 simd_max_f32(vf32 a, vf32 b)
    vf64 simd_max_f64(vf64 a, vf64 b)
    vf32 simd_abs_f32(vf32 v)
    vf64 simd_abs_f64(vf64 v)
    vf32 simd_sqrt_f32(vf32 v)
    vf64 simd_sqrt_f64(vf64 v)
    vf32 simd_floor_f32(vf32 v)
    vf32 simd_round_f32(vf32 v)  # Half to even.

    vmask32 simd_equal_f32(vf32 a, vf32 b)
    vmask64 simd_equal_f64(vf64 a, vf64 b)
    vmask32 simd_equal_i32(vi32 a, vi32 b)
    vmask32 simd_less_f32(vf32 a, vf32 b)
    vmask64 simd_less_f64(vf64 a, vf64 b)
    vmask32 simd_less_i32(vi32 a, vi32 b)
    vmask32 simd_less_equal_f32(vf32 a, vf32 b)
    vmask64 simd_less_equal_f64(vf64 a, vf64 b)
    vmask32 simd_is_nan_f32(vf32 v)
    vmask64 simd_is_nan_f64(vf64 v)
    vf32 simd_select_f32(vmask32 mask, vf32 if_true, vf32 if_false)
    vf64 simd_select_f64(vmask64 mask, vf64 if_true, vf64 if_false)
    vi32 simd_select_i32(vmask32 mask, vi32 if_true, vi32 if_false)
    bint simd_any32(vmask32 mask)
    bint simd_any64(vmask64 mask)
    bint simd_all32(vmask32 mask)
    bint simd_all64(vmask64 mask)

    vf32 simd_swap_f32(vf32 v, int distance)  # Lane i is lane i ^ distance, a constant.
    float simd_sum_lanes_f32(vf32 v)          # Pairwise.
    float simd_min_lanes_f32(vf32 v)          # These two may lose a NaN.
    float simd_max_lanes_f32(vf32 v)

    vbytes simd_load(const void* source)
    void simd_store(void* target, vbytes v)
    vbytes simd_splat_u64(uint64_t value)

    # Segment i comes from source + i * pitch.
    vbytes simd_load_segments(const char* source, int64_t pitch)
    # Within each segment, alternate the `size`-byte items of the lower or upper halves of a and b.
    vbytes simd_zip_low(vbytes a, vbytes b, int size)
    vbytes simd_zip_high(vbytes a, vbytes b, int size)
    # Byte i is byte picks[i] of the same segment of the table, or zero for a pick above 15.
    vbytes simd_lookup(vbytes table, vbytes picks)
    # 32-bit integers that fit 16 or 8 unsigned bits, in order, at that width.
    vbytes simd_narrow2(vbytes a, vbytes b)
    vbytes simd_narrow4(vbytes a, vbytes b, vbytes c, vbytes d)

    v16bytes simd_load16(const void* source)
    void simd_store16(void* target, v16bytes v)
    # Byte i is v[picks[i]] for a pick below 16, and zero for a pick of 255.
    v16bytes simd_shuffle16(v16bytes v, v16bytes picks)

    void simd_prefetch(const void* address)  # Any address: it never faults.
    void simd_stream(void* aligned_target, vbytes v)  # Past the caches.
    void simd_fence()  # Before another thread may read what was streamed.
