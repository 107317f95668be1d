"""The SIMD vocabulary. The compiler's flags choose the instruction set behind it.

The vector types are declared as scalars, so that Cython passes operators on them straight to C.
Loads and stores need no alignment unless they say so.
"""

from libc.stdint cimport int64_t, uint64_t


cdef extern from "acl_cy/simd.h" nogil:
    enum:
        SIMD_BYTES            # In a vector: 16, 32 or 64.
        SIMD_LANES            # float32 values in a vector.
        SIMD_HAS_F16          # Whether the two float16 words may be used.
        SIMD_HAS_INT64_FLOAT  # Whether vectors convert between 64-bit integers and floats.

    ctypedef float vf32
    ctypedef unsigned char vbytes
    ctypedef unsigned char v16bytes  # One segment: 16 bytes, on every instruction set.

    vf32 simd_load_f32(const void* source)
    void simd_store_f32(void* target, vf32 v)
    vf32 simd_splat_f32(float value)
    vf32 simd_load_f16(const void* source)
    vbytes simd_narrow_f16(vf32 a, vf32 b)  # Rounds to nearest even.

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
