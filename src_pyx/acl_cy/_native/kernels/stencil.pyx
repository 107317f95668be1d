"""Folding rows together. Transposed columns are rows too, so one loop serves both axes."""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from acl_cy._native.plan.stencil cimport BLEND, LARGEST, SQUARES, SUM, Taps, taps_at
from acl_cy.simd cimport *

ctypedef fused Vector:
    vf32
    vf64
    vbytes

ctypedef fused Real:
    float
    double

cdef enum:
    GROUP = 4  # Vectors that are folded together: floats for one vector of bytes.

BAND = SIMD_BYTES


cdef bint can_convert(DataType type) noexcept nogil:
    """Whether a fold in F32 can load and store this type by itself."""
    return type in (U8, S8, U16, S16) or type == F16 and SIMD_HAS_F16


cdef inline int bytes_in(DataType type) noexcept nogil:
    return 8 if type == F64 else 4 if type == F32 else 1 if type == U8 or type == S8 else 2


cdef inline int lanes_in(Vector _kind) noexcept nogil:
    if Vector is vbytes:
        return SIMD_BYTES
    elif Vector is vf32:
        return SIMD_LANES
    else:
        return SIMD_LANES // 2


cdef inline vbytes flip_signs(vbytes v, DataType type) noexcept nogil:
    """Signed bytes are compared as unsigned ones."""
    return v ^ simd_splat_u64(0x8080808080808080ULL if type == S8 else 0)


cdef inline Vector splat(Vector _kind, double value) noexcept nogil:
    if Vector is vf32:
        return simd_splat_f32(<float>value)
    elif Vector is vf64:
        return simd_splat_f64(value)
    else:
        return simd_splat_u64(0)


cdef inline Vector load(Vector _kind, DataType type, const char* src) noexcept nogil:
    if Vector is vbytes:
        return flip_signs(simd_load(src), type)
    elif Vector is vf64:
        return simd_load_f64(src)
    elif type == F32 or type == F16:
        return simd_load_f32(src) if type == F32 else simd_load_f16(src)
    else:
        return simd_i32_to_f32(simd_load_u8(src) if type == U8 else simd_load_i8(src) if type == S8
                               else simd_load_u16(src) if type == U16 else simd_load_i16(src))


cdef inline Vector larger(Vector a, Vector b) noexcept nogil:
    cdef uint8_t ours[SIMD_BYTES]
    cdef uint8_t theirs[SIMD_BYTES]
    cdef int i
    if Vector is vf32:
        return simd_select_f32(simd_is_nan_f32(b), b, simd_max_f32(b, a))
    elif Vector is vf64:
        return simd_select_f64(simd_is_nan_f64(b), b, simd_max_f64(b, a))
    else:
        simd_store(ours, a)
        simd_store(theirs, b)
        for i in range(SIMD_BYTES):
            ours[i] = max(ours[i], theirs[i])
        return simd_load(ours)


cdef inline vbytes to_levels(vf32 v, DataType type) noexcept nogil:
    """Round and clamp to an integer type, and keep just its bits in each lane."""
    cdef int mask = (1 << 8 * bytes_in(type)) - 1
    cdef int lowest = 0 if type == U8 or type == U16 else ~(mask >> 1)
    cdef vi32 levels = simd_round_to_i32(simd_min_f32(simd_max_f32(v, simd_splat_f32(lowest)),
                                                      simd_splat_f32(lowest + mask)))
    return <vbytes>(levels & mask if lowest else levels)


cdef inline void store_narrow(char* dst, DataType type, const vf32* v, int vectors) noexcept nogil:
    """A whole group, or one vector."""
    cdef vbytes packed[2]
    cdef int i, step = vectors // GROUP
    if bytes_in(type) == 1:
        packed[0] = simd_narrow4(to_levels(v[0], type), to_levels(v[step], type),
                                 to_levels(v[2 * step], type), to_levels(v[3 * step], type))
    else:
        for i in range(1 + step):
            packed[i] = (simd_narrow_f16(v[2 * i], v[2 * i + step]) if SIMD_HAS_F16 and type == F16
                         else simd_narrow2(to_levels(v[2 * i], type),
                                           to_levels(v[2 * i + step], type)))
    if vectors == 1:
        memcpy(dst, packed, SIMD_LANES * bytes_in(type))
    else:
        for i in range(bytes_in(type)):
            simd_store(dst + i * SIMD_BYTES, packed[i])


cdef inline void store(char* dst, int64_t at, DataType type, Vector* v, int vectors) noexcept nogil:
    cdef int i
    if Vector is vbytes:
        for i in range(vectors):
            simd_store(dst + at + i * SIMD_BYTES, flip_signs(v[i], type))
    elif Vector is vf64:
        for i in range(vectors):
            simd_store_f64(dst + 8 * at + i * SIMD_BYTES, v[i])
    elif type == F32:
        for i in range(vectors):
            simd_store_f32(dst + 4 * at + i * SIMD_BYTES, v[i])
    else:
        store_narrow(dst + at * bytes_in(type), type, v, vectors)


cdef inline void divide(Vector* v, int vectors, const Folding* folding, int64_t at,
                        float divisor) noexcept nogil:
    cdef int64_t lane = at & SIMD_BYTES - 1
    cdef int i
    for i in range(vectors):
        if Vector is vf32:
            v[i] /= simd_load_f32(folding.divisors + 4 * lane + i * SIMD_BYTES) * divisor
            v[i] = simd_sqrt_f32(v[i]) if folding.roots else v[i]
        elif Vector is vf64:
            v[i] /= simd_load_f64(folding.divisors + 8 * lane + i * SIMD_BYTES) * <double>divisor
            v[i] = simd_sqrt_f64(v[i]) if folding.roots else v[i]


cdef inline void fold_taps(Fold fold, Vector* folded, int vectors, DataType source, const char* src,
                           const Taps* taps, int64_t count, const Folding* folding) noexcept nogil:
    cdef int i, step = lanes_in(folded[0]) * bytes_in(source)
    cdef int64_t tap
    cdef Vector value
    for tap in range(count):
        for i in range((vectors * step + 63) // 64):
            simd_prefetch(src + folding.ahead + 64 * i)
        for i in range(vectors):
            value = load(folded[0], source, src + i * step)
            if Vector is vbytes or fold == LARGEST:
                folded[i] = larger(folded[i], value)
            elif Vector is vf32 and fold == BLEND:
                folded[i] += value * (<const float*>(taps + 1))[tap]
            elif Vector is vf64 and fold == BLEND:
                folded[i] += value * (<const double*>(taps + 1))[tap]
            else:
                folded[i] += value * value if fold == SQUARES else value
        src += folding.tap_pitch


cdef inline void sweep(Fold fold, Vector kind, int vectors, DataType source, DataType target,
                       char* dst, const char* src, const Folding* folding) noexcept nogil:
    """The last group of a row overlaps the one before it."""
    cdef Folding f = folding[0]
    cdef int64_t length = vectors * lanes_in(kind)
    cdef int64_t last = f.width - length, row, at, layer, count
    cdef Vector folded[GROUP]
    cdef Vector start
    cdef const Taps* taps
    cdef const char* first
    cdef const char* column
    cdef int i
    for row in range(f.count):
        taps = taps_at(f.table, f.table_pitch, row)
        first, count, at = src + taps.first * f.src_pitch, taps.count, 0
        start = splat(kind, -INFINITY if fold == LARGEST else taps.bias if fold == BLEND else 0)
        while True:
            for i in range(vectors):
                folded[i] = start
            column = first + at * bytes_in(source)
            if count == 2 and (fold == BLEND or f.layers == 1):
                fold_taps(fold, &folded[0], vectors, source, column, taps, 2, &f)
            elif fold != BLEND and count == 3 and f.layers == 1:
                fold_taps(fold, &folded[0], vectors, source, column, taps, 3, &f)
            else:
                for layer in range(1 if fold == BLEND else f.layers):
                    fold_taps(fold, &folded[0], vectors, source, column + layer * f.layer_pitch,
                              taps, count, &f)
            if fold == SUM and f.divisors:
                divide(&folded[0], vectors, &f, at, taps.divisor)
            store(dst, at, target, &folded[0], vectors)
            if at == last:
                break
            at = min(at + length, last)
        dst += f.dst_pitch


cdef inline void sweep_any(Fold fold, Vector kind, DataType source, DataType target, char* dst,
                           const char* src, const Folding* folding) noexcept nogil:
    if folding.width >= GROUP * lanes_in(kind):
        sweep(fold, kind, GROUP, source, target, dst, src, folding)
    else:
        sweep(fold, kind, 1, source, target, dst, src, folding)


cdef inline void fold_types(Vector kind, DataType source, DataType target, char* dst,
                            const char* src, const Folding* folding) noexcept nogil:
    """Bytes have a LARGEST of their own, and squares are taken only in the first pass."""
    cdef bint has_bytes = bytes_in(source) == 1 or bytes_in(target) == 1
    if Vector is vbytes or folding.fold == LARGEST and not has_bytes:
        sweep_any(LARGEST, kind, source, target, dst, src, folding)
    elif folding.fold == BLEND:
        sweep_any(BLEND, kind, source, target, dst, src, folding)
    elif folding.fold == SUM or bytes_in(target) < 4:
        sweep_any(SUM, kind, source, target, dst, src, folding)
    else:
        sweep(SQUARES, kind, 1, source, target, dst, src, folding)


cdef inline void fold_narrow(DataType type, char* dst, const char* src,
                             const Folding* folding) noexcept nogil:
    if folding.source == type:
        fold_types(simd_splat_f32(0), type, F32, dst, src, folding)
    else:
        fold_types(simd_splat_f32(0), F32, type, dst, src, folding)


cdef void fold_rows(char* dst, const char* src, const Folding* folding) noexcept nogil:
    """Only a SUM divides and takes roots."""
    cdef DataType narrow = folding.target if folding.source == F32 else folding.source
    if folding.working == F64:
        fold_types(simd_splat_f64(0), F64, F64, dst, src, folding)
    elif folding.working == U8:
        fold_types(simd_splat_u64(0), U8, U8, dst, src, folding)
    elif folding.working == S8:
        fold_types(simd_splat_u64(0), S8, S8, dst, src, folding)
    elif narrow == F32:
        fold_types(simd_splat_f32(0), F32, F32, dst, src, folding)
    elif narrow == U8:
        fold_narrow(U8, dst, src, folding)
    elif narrow == S8:
        fold_narrow(S8, dst, src, folding)
    elif narrow == U16:
        fold_narrow(U16, dst, src, folding)
    elif narrow == S16:
        fold_narrow(S16, dst, src, folding)
    elif SIMD_HAS_F16:
        fold_narrow(F16, dst, src, folding)


cdef inline void challenge_pixels(Contest contest, int64_t channels, const Real* row, int32_t place,
                                  bint is_first) noexcept nogil:
    cdef Real* largest = <Real*>contest.largest
    cdef int32_t* places = contest.places
    cdef const Taps* taps
    cdef int64_t pixel, tap, x, c
    cdef Real value, held
    cdef int32_t wins
    for pixel in range(contest.count):
        taps = taps_at(contest.table, sizeof(Taps), pixel)
        x = taps.first
        if is_first:
            for c in range(channels):
                largest[c], places[c] = row[x * channels + c], place + <int32_t>x
        for tap in range(is_first, taps.count):
            x = taps.first + tap * contest.dilation
            for c in range(channels):
                value, held = row[x * channels + c], largest[c]
                wins = -(<int32_t>(held == held) & <int32_t>(not value <= held))
                places[c] ^= (places[c] ^ place + <int32_t>x) & wins
                held = value if value > held else held
                largest[c] = held if value == value else value
        largest += channels
        places += channels


cdef void challenge(const Contest* contest, const char* row, int32_t place,
                    bint is_first) noexcept nogil:
    """Let one row of each window compete. `place` is that of the row's pixel 0."""
    if contest.working == F64:
        challenge_pixels(contest[0], contest.channels, <const double*>row, place, is_first)
    elif contest.channels == 1:
        challenge_pixels(contest[0], 1, <const float*>row, place, is_first)
    else:
        challenge_pixels(contest[0], contest.channels, <const float*>row, place, is_first)


cdef void shuffle_row(char* dst, const char* src, const Shuffle* shuffles,
                      int64_t count, int64_t ahead) noexcept nogil:
    """It prefetches the row that is `ahead` bytes on."""
    cdef int64_t i
    for i in range(count):
        simd_prefetch(src + ahead + shuffles[i].src)
        simd_store16(dst + shuffles[i].dst, simd_shuffle16(simd_load16(src + shuffles[i].src),
                                                           simd_load16(shuffles[i].picks)))


cdef void blend_pairs(char* dst, const Pairs* given) noexcept nogil:
    cdef Pairs pairs = given[0]
    cdef int64_t last = pairs.width - SIMD_BYTES, start = 0, at
    cdef vbytes levels[GROUP]
    cdef vi32 upper, lower
    cdef vf32 left, right
    cdef int i
    while True:
        for i in range(GROUP):
            at = start + i * SIMD_LANES
            upper, lower = simd_load_u16(pairs.upper + 2 * at), simd_load_u16(pairs.lower + 2 * at)
            left = (simd_i32_to_f32(upper & 255) * pairs.top
                    + simd_i32_to_f32(lower & 255) * pairs.bottom)
            right = (simd_i32_to_f32(upper >> 8) * pairs.top
                     + simd_i32_to_f32(lower >> 8) * pairs.bottom)
            levels[i] = <vbytes>simd_round_to_i32(left * simd_load_f32(pairs.left + at)
                                                  + right * simd_load_f32(pairs.right + at))
        simd_store(dst + start, simd_narrow4(levels[0], levels[1], levels[2], levels[3]))
        if start == last:
            break
        start = min(start + SIMD_BYTES, last)
