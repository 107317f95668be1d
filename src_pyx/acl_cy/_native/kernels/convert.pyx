"""Conversions between the types that C has: one loop, and one line for each operation."""

include "groups.pxi"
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

ctypedef void (*Kernel)(void*, const void*, const Rows*, const Stage*) noexcept nogil

GROUP = LENGTH
cdef Kernel kernels[DATA_TYPE_COUNT][DATA_TYPE_COUNT]


cdef struct Constants:
    Range bounds
    float scale
    int32_t zero_point


cdef inline int64_t to_integer(Operation operation, Source x, Integer kind,
                               Constants constants) noexcept nogil:
    """The result is in the low bits."""
    if Source in Real:
        if operation == TO_F16:
            return float_to_f16(<float>x)
        if operation == TO_BF16:
            return float_to_bf16(<float>x)
        if operation == TO_STEPS:
            x = round_to_even(<Source>(x / constants.scale))
            x = (x if x == x else <Source>constants.bounds.zero) + <Source>constants.zero_point
        return real_to_integer(round_to_even(x) if operation == NEAREST else x, kind,
                               constants.bounds)
    else:
        if operation == CLAMP:
            return clamp_integer(x, lowest(kind), highest(kind))
        if operation == NONZERO:
            return min(x, 1) if Source is uint8_t else x != 0
        if operation == NONZERO_REAL:
            return <Source>(x << 1) != 0
        return swap_bytes(x) if operation == SWAP else x


cdef inline Real to_real(Operation operation, Source x, Real _kind,
                         Constants constants) noexcept nogil:
    if Source is uint8_t and operation == NONZERO:
        return <uint8_t>min(x, 1)
    if Source in Integer and Real is float:
        if operation == FROM_F16:
            return f16_to_float(<uint16_t>x)
        if operation == FROM_BF16:
            return bf16_to_float(<uint16_t>x)
        if operation == FROM_STEPS:
            return <float>(<int32_t>x - constants.zero_point) * constants.scale
        return integer_to_float(x)
    elif Source in Integer:
        return integer_to_odd_double(x) if operation == TO_ODD else integer_to_double(x)
    else:
        return double_to_odd_float(x) if operation == TO_ODD else <Real>x


cdef inline void convert_group(Operation operation, Target* results, const Source* values,
                               Constants constants) noexcept nogil:
    cdef int32_t lanes[LENGTH]
    cdef int64_t i
    if SIMD_HAS_F16 and operation == FROM_F16:
        for i in range(LENGTH // SIMD_LANES):
            simd_store_f32(results + i * SIMD_LANES, simd_load_f16(values + i * SIMD_LANES))
    elif SIMD_HAS_F16 and operation == TO_F16:
        for i in range(LENGTH // SIMD_LANES // 2):
            simd_store(results + 2 * i * SIMD_LANES,
                       simd_narrow_f16(simd_load_f32(values + 2 * i * SIMD_LANES),
                                       simd_load_f32(values + (2 * i + 1) * SIMD_LANES)))
    elif Target in Real:
        for i in range(LENGTH):
            results[i] = to_real(operation, values[i], <Target>0, constants)
    elif sizeof(Target) < 4 <= sizeof(Source):
        for i in range(LENGTH):
            lanes[i] = <int32_t>to_integer(operation, values[i], <Target>0, constants)
            if lowest(<Target>0) < 0 or operation == PLAIN and Source in Integer:
                lanes[i] &= 0xff if sizeof(Target) == 1 else 0xffff
        narrow(results, lanes, sizeof(Target))
    else:
        for i in range(LENGTH):
            results[i] = <Target>to_integer(operation, values[i], <Target>0, constants)


cdef inline void sweep(Operation operation, Target* dst, const Source* src, const Rows* rows,
                       const Stage* stage) noexcept nogil:
    cdef Source values[LENGTH]
    cdef Target results[LENGTH]
    cdef Rows shape = rows[0]
    cdef Constants constants = Constants(Range(0, 0, 0), stage.scale, stage.zero_point)
    cdef volatile double zero = 0
    if Source in Real and Target in Integer:
        constants.bounds = Range(zero + lowest(<Target>0), zero + (
            highest(<Target>0) - unreachable(<Source>0, <Target>0)), zero)

    cdef int64_t ahead = PREFETCH_BYTES
    cdef Sweep at
    if shape.count > 1 and shape.width * <int64_t>sizeof(Source) < 2 * PREFETCH_BYTES:
        ahead = shape.src_pitch * 4
    for _ in range(shape.count):
        at = start_sweep(dst, sizeof(Target), shape.width, shape.streams)
        while True:
            if SIMD_HAS_F16 and operation == FROM_F16:  # It loads half a vector at a time.
                prefetch_group(<const char*>(src + at.at) + ahead, sizeof(values))
                convert_group(operation, &results[0], src + at.at, constants)
            else:
                load_group(values, src + at.at, sizeof(values), ahead)
                convert_group(operation, &results[0], &values[0], constants)
            store_group(&at, dst + at.at, results, sizeof(results))
            if not next_group(&at):
                break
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
    elif (Source is uint8_t or Source in Bits and Target is uint8_t) and operation == NONZERO:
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
