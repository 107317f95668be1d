"""Conversions between the types that C has: one loop, and one line for each operation."""

from acl_cy.simd cimport *

include "scalar.pxi"

ctypedef fused Source:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    float
    double

ctypedef fused Target:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    float
    double

ctypedef fused Bits:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef void (*Kernel)(void*, const void*, const Rows*, const Stage*) noexcept nogil

cdef extern from *:
    # Elements per iteration: whole vectors of any type, and more than GCC unrolls before it
    # looks for vector code.
    enum:
        LENGTH "(SIMD_BYTES < 32 ? 32 : SIMD_BYTES)"

cdef enum:
    PREFETCH_BYTES = 1536

GROUP = LENGTH
cdef Kernel kernels[DATA_TYPE_COUNT][DATA_TYPE_COUNT]


cdef inline Target apply(Operation operation, Source x, Target kind, float scale,
                         int32_t zero_point) noexcept nogil:
    if Source in Integer and Target in Integer:
        if operation == CLAMP:
            return <Target>clamp_integer(x, lowest(kind), highest(kind))
        if operation == NONZERO:
            return x != 0
        if operation == NONZERO_REAL:
            return <Source>(x << 1) != 0
        return <Target>(swap_bytes(x) if operation == SWAP else x)
    elif Source in Integer and Target is float:
        if operation == FROM_F16:
            return f16_to_float(<uint16_t>x)
        if operation == FROM_BF16:
            return bf16_to_float(<uint16_t>x)
        if operation == FROM_STEPS:
            return <float>(<int32_t>x - zero_point) * scale
        return integer_to_float(x)
    elif Source in Integer:
        return integer_to_odd_double(x) if operation == TO_ODD else integer_to_double(x)
    elif Target in Integer:
        if operation == TO_F16:
            return <Target>float_to_f16(<float>x)
        if operation == TO_BF16:
            return <Target>float_to_bf16(<float>x)
        if operation == TO_STEPS:
            x = round_to_even(<Source>(x / scale)) + <Source>zero_point
        return real_to_integer(round_to_even(x) if operation == NEAREST else x, kind)
    else:
        return double_to_odd_float(x) if operation == TO_ODD else <Target>x


cdef inline void convert_group(Operation operation, Target* dst, const Source* src, float scale,
                               int32_t zero_point) noexcept nogil:
    # Copied out first, the values are known to be aligned and apart from `dst`. They stay in
    # registers.
    cdef Source values[LENGTH]
    cdef Target result
    cdef int64_t i
    if SIMD_HAS_F16 and operation in (FROM_F16, TO_F16):
        for i in range(LENGTH // SIMD_LANES):
            if operation == FROM_F16:
                simd_store_f32(dst + i * SIMD_LANES, simd_load_f16(src + i * SIMD_LANES))
            else:
                simd_store_f16(dst + i * SIMD_LANES, simd_load_f32(src + i * SIMD_LANES))
        return
    for i in range(<int64_t>sizeof(values) // SIMD_BYTES):
        simd_store(<char*>values + i * SIMD_BYTES, simd_load(<const char*>src + i * SIMD_BYTES))
    for i in range(LENGTH):
        result = apply(operation, values[i], <Target>0, scale, zero_point)
        memcpy(<char*>(dst + i), &result, sizeof(Target))


cdef inline void sweep(Operation operation, Target* dst, const Source* src, const Rows* rows,
                       const Stage* stage) noexcept nogil:
    """The last group of a row overlaps the one before, so there is no tail to treat apart."""
    cdef Rows shape = rows[0]
    cdef float scale = stage.scale
    cdef int32_t zero_point = stage.zero_point
    cdef int64_t last = shape.width - LENGTH, at, line, ahead = PREFETCH_BYTES
    if shape.count > 1 and shape.width * <int64_t>sizeof(Source) < 2 * PREFETCH_BYTES:
        ahead = shape.src_pitch * 4
    for _ in range(shape.count):
        at = 0
        while True:
            for line in range((LENGTH * <int>sizeof(Source) + 63) // 64):
                simd_prefetch(<const char*>(src + at) + ahead + line * 64)
            convert_group(operation, dst + at, src + at, scale, zero_point)
            if at == last:
                break
            at = min(at + LENGTH, last)
        dst = <Target*>(<char*>dst + shape.dst_pitch)
        src = <const Source*>(<const char*>src + shape.src_pitch)


cdef void kernel(Target* dst, const Source* src, const Rows* rows,
                 const Stage* stage) noexcept nogil:
    """Each branch is the loop compiled for one operation, for the pairs that it applies to."""
    cdef Operation operation = stage.operation
    if Source in Integer and Target in Integer and operation == CLAMP:
        sweep(CLAMP, dst, src, rows, stage)
    elif Source in Real and Target in Integer and operation == NEAREST:
        sweep(NEAREST, dst, src, rows, stage)
    elif Source in Bits and Target is uint8_t and operation == NONZERO:
        sweep(NONZERO, dst, src, rows, stage)
    elif Source in Bits and Target is uint8_t and operation == NONZERO_REAL:
        sweep(NONZERO_REAL, dst, src, rows, stage)
    elif Source in Bits and sizeof(Source) == sizeof(Target) and operation == SWAP:
        sweep(SWAP, dst, src, rows, stage)
    elif Target in Real and sizeof(Source) == 8 and operation == TO_ODD:
        sweep(TO_ODD, dst, src, rows, stage)
    elif Source is uint16_t and Target is float and operation == FROM_F16:
        sweep(FROM_F16, dst, src, rows, stage)
    elif Source is uint16_t and Target is float and operation == FROM_BF16:
        sweep(FROM_BF16, dst, src, rows, stage)
    elif Source is float and Target is uint16_t and operation == TO_F16:
        sweep(TO_F16, dst, src, rows, stage)
    elif Source is float and Target is uint16_t and operation == TO_BF16:
        sweep(TO_BF16, dst, src, rows, stage)
    elif Target is float and sizeof(Source) <= 2 and operation == FROM_STEPS:
        sweep(FROM_STEPS, dst, src, rows, stage)
    elif Source is float and sizeof(Target) <= 2 and operation == TO_STEPS:
        sweep(TO_STEPS, dst, src, rows, stage)
    else:
        sweep(PLAIN, dst, src, rows, stage)


cdef void enlist_pair(int target, Target* _target, int source, Source* _source) noexcept:
    cdef void (*chosen)(Target*, const Source*, const Rows*, const Stage*) noexcept nogil
    chosen = kernel
    kernels[source][target] = <Kernel>chosen


cdef void enlist(int source, Source* kind) noexcept:
    enlist_pair(U8, <uint8_t*>NULL, source, kind)
    enlist_pair(S8, <int8_t*>NULL, source, kind)
    enlist_pair(U16, <uint16_t*>NULL, source, kind)
    enlist_pair(S16, <int16_t*>NULL, source, kind)
    enlist_pair(U32, <uint32_t*>NULL, source, kind)
    enlist_pair(S32, <int32_t*>NULL, source, kind)
    enlist_pair(U64, <uint64_t*>NULL, source, kind)
    enlist_pair(S64, <int64_t*>NULL, source, kind)
    enlist_pair(F32, <float*>NULL, source, kind)
    enlist_pair(F64, <double*>NULL, source, kind)


enlist(U8, <uint8_t*>NULL)
enlist(S8, <int8_t*>NULL)
enlist(U16, <uint16_t*>NULL)
enlist(S16, <int16_t*>NULL)
enlist(U32, <uint32_t*>NULL)
enlist(S32, <int32_t*>NULL)
enlist(U64, <uint64_t*>NULL)
enlist(S64, <int64_t*>NULL)
enlist(F32, <float*>NULL)
enlist(F64, <double*>NULL)


cdef void convert_rows(char* dst, const char* src, const Rows* rows,
                       const Stage* stage) noexcept nogil:
    kernels[<int>stage.source][<int>stage.target](dst, src, rows, stage)
