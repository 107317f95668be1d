"""The folds of floats, and the scalings that the normalizations find from them.

A few values at a time are summed in the working type, and those sums go into totals of twice its
precision. The error is then that of the few, however long the axis.
"""

from libc.float cimport DBL_MAX, DBL_MIN, FLT_MAX, FLT_MIN
from libc.math cimport INFINITY

from acl_cy._native.plan.reduce cimport LOG_SOFTMAX, SOFTMAX, STANDARDIZE, UNIT_LENGTH

include "transcendental.pxi"
include "reals.pxi"

cdef enum:
    CHAINS = 4        # Sums that grow side by side,
    CHAIN_LENGTH = 8  # and along a row, the vectors in each.
    BAND = 8          # Rows that are summed before they go to the totals.

TAKES_HALVES = SIMD_HAS_F16


cdef inline void exponentiate(Vector* v, int count) noexcept nogil:
    """Values that are not positive. What would be about subnormal is 0.

    Each step is taken for all the vectors in turn, since one alone mostly waits for itself.
    """
    cdef Vector n[CHAINS]
    cdef Vector r[CHAINS]
    cdef Vector y[CHAINS]
    cdef int i
    for i in range(count):
        r[i] = split_by_log_2(v[i], &n[i])
    for i in range(count):
        y[i] = exp_series(r[i])
    for i in range(2 * count):
        y[i % count] = multiply_add(y[i % count], r[i % count], like(v[0], 1))
    for i in range(count):
        v[i] = if_less(v[i], like(v[0], -exp_reach(v[0])), like(v[0], 0), scaled(y[i], n[i], False))


# Terms

cdef inline double identity(Term term) noexcept nogil:
    return 1 if term == FACTORS else -INFINITY if term == PEAK else 0


cdef inline Vector combine(Term term, Vector a, Vector b) noexcept nogil:
    return a * b if term == FACTORS else larger(a, b) if term == PEAK else a + b


cdef inline double combine_two(Term term, double a, double b) noexcept nogil:
    return a * b if term == FACTORS else max(a, b) if term == PEAK else a + b


cdef inline Vector neutral(Term term, Vector center) noexcept nogil:
    """The value whose term is the identity."""
    if term == DEVIATIONS:
        return center
    return like(center, -INFINITY if term == EXPONENTIALS else identity(term))


cdef inline void make_terms(Term term, Vector* v, int count, Vector center, Vector gain,
                            Vector* drifts) noexcept nogil:
    cdef int i
    for i in range(count):
        if term == DEVIATIONS:
            v[i] -= center
            drifts[i] += v[i]
        if term == SQUARES or term == DEVIATIONS:
            v[i] *= v[i]
        if term == EXPONENTIALS:
            v[i] = (v[i] - center) * gain
    if term == EXPONENTIALS:
        exponentiate(v, count)


cdef inline bint is_centered(Term term) noexcept nogil:
    return term == DEVIATIONS or term == EXPONENTIALS


cdef inline bint is_compensated(Term term) noexcept nogil:
    return term == PLAIN_SUM or term == SQUARES or term == EXPONENTIALS


cdef inline Vector rounding_error(Vector a, Vector b) noexcept nogil:
    """Of a + b, exactly: Knuth's two-sum."""
    cdef Vector total = a + b, from_b = total - a
    return (a - (total - from_b)) + (b - from_b)


cdef inline void add_one(Term term, Totals* totals, int64_t i, double more,
                         bint compensates) noexcept nogil:
    cdef double before = totals.main.reals[i], total = combine_two(term, before, more)
    if compensates and is_compensated(term):
        totals.extra.reals[i] += (before - (total - (total - before))) + (more - (total - before))
    totals.main.reals[i] = total


cdef inline void add_doubles(Term term, double* totals, vf64 more) noexcept nogil:
    simd_store_f64(totals, combine(term, simd_load_f64(totals), more))


cdef inline void add_lanes(Term term, double* totals, Vector more) noexcept nogil:
    if Vector is vf32:
        add_doubles(term, totals, simd_widen_low(more))
        add_doubles(term, totals + SIMD_LANES // 2, simd_widen_high(more))
    else:
        add_doubles(term, totals, more)


cdef inline Vector fold_chains(Term term, Vector* v) noexcept nogil:
    return combine(term, combine(term, v[0], v[1]), combine(term, v[2], v[3]))


cdef inline double fold_lanes(Term term, Vector v) noexcept nogil:
    cdef double lanes[SIMD_LANES]
    cdef int i
    if Vector is vf32:
        if term != FACTORS:
            return simd_max_lanes_f32(v) if term == PEAK else simd_sum_lanes_f32(v)
        simd_store_f64(lanes, simd_widen_low(v) * simd_widen_high(v))
    else:
        simd_store_f64(lanes, v)
    for i in range(1, SIMD_LANES // 2):
        lanes[0] = combine_two(term, lanes[0], lanes[i])
    return lanes[0]


# Sets that are rows

cdef inline Vector ragged_terms(Term term, Vector v, char* kept, int64_t width, Vector center,
                                Vector gain, Vector* drift) noexcept nogil:
    """The terms past a row's whole vectors, given its last vector, which overlaps them.

    Storing part of a vector is slow, so the others' terms are stored again.
    """
    cdef int64_t lanes = lanes_in(v)
    cdef Vector counted = like(v, lanes - width % lanes if width > lanes else 0)
    if term == DEVIATIONS:
        v = if_less(lane_numbers(v), counted, center, v)
    make_terms(term, &v, 1, center, gain, drift)
    if kept:
        store_some(kept, max(width - lanes, 0), min(width, lanes), v)
    return if_less(lane_numbers(v), counted, like(v, identity(term)), v)


cdef inline void fold_row(Term term, const char* row, const Tile* tile, bint halves, Vector center,
                          Vector gain, char* kept, Totals* totals, int64_t y) noexcept nogil:
    cdef int64_t lanes = lanes_in(gain), size = 2 if halves else size_in(gain), x = 0, end, i
    cdef int64_t width = tile.width
    cdef Vector last = load_stored(row, max(width - lanes, 0), min(width, lanes),
                                   neutral(term, center), halves)
    cdef Vector v[CHAINS]
    cdef Vector sums[CHAINS]
    cdef Vector drifts[CHAINS]
    while x < width:
        end = width if term == PEAK else min(width, x + CHAINS * CHAIN_LENGTH * lanes)
        for i in range(CHAINS):
            sums[i], drifts[i] = like(gain, identity(term)), like(gain, 0)
        while x + CHAINS * lanes <= end:
            for i in range((CHAINS * lanes * size + 63) // 64):
                simd_prefetch(row + x * size + tile.ahead + 64 * i)
                if kept:
                    simd_prefetch(kept + x * size + tile.ahead + 64 * i)
            for i in range(CHAINS):
                v[i] = load_stored(row, x + i * lanes, lanes, gain, halves)
            make_terms(term, &v[0], CHAINS, center, gain, &drifts[0])
            for i in range(CHAINS):
                sums[i] = combine(term, sums[i], v[i])
                if kept:
                    store_some(kept, x + i * lanes, lanes, v[i])
            x += CHAINS * lanes
        while x + lanes <= end:
            simd_prefetch(row + x * size + tile.ahead)
            v[0] = load_stored(row, x, lanes, gain, halves)
            make_terms(term, &v[0], 1, center, gain, &drifts[0])
            sums[0] = combine(term, sums[0], v[0])
            if kept:
                store_some(kept, x, lanes, v[0])
            x += lanes
        if x < end:
            sums[1] = combine(term, sums[1],
                              ragged_terms(term, last, kept, width, center, gain, &drifts[1]))
            x = end
        if totals:
            add_one(term, totals, y, fold_lanes(term, fold_chains(term, &sums[0])), Vector is vf64)
        if term == DEVIATIONS:
            totals.extra.reals[y] += fold_lanes(term, fold_chains(term, &drifts[0]))


cdef inline void fold_rows(Term term, Tile tile, bint halves, const char* centers, Vector gain,
                           char* kept, int64_t kept_pitch, Totals* totals) noexcept nogil:
    cdef Vector center = gain
    cdef int64_t y
    for y in range(tile.rows):
        if is_centered(term):
            center = splat_item(centers, y, gain)
        fold_row(term, tile.start + y * tile.pitch, &tile, halves, center, gain,
                 kept + y * kept_pitch if kept else NULL, totals, y)


# Sets that are columns

cdef inline void fold_band(Term term, const Tile* band, int64_t rows, int64_t x, int64_t count,
                           const char* centers, Vector gain, char* kept, int64_t kept_pitch,
                           Totals* totals) noexcept nogil:
    cdef Vector center = load_items(centers, x, gain) if is_centered(term) else gain
    cdef Vector v[CHAINS]
    cdef Vector sums[CHAINS]
    cdef Vector drifts[CHAINS]
    cdef const char* row
    cdef int64_t y = 0, i
    for i in range(CHAINS):
        sums[i], drifts[i] = like(gain, identity(term)), like(gain, 0)
    while y < rows:
        for i in range(CHAINS):
            row = band.start + (y + i) * band.pitch
            v[i] = neutral(term, center)
            if y + i < rows:
                simd_prefetch(row + x * size_in(gain) + band.ahead)
                v[i] = load_some(row, x, count, v[i])
        make_terms(term, &v[0], CHAINS, center, gain, &drifts[0])
        for i in range(CHAINS):
            if y + i < rows:
                sums[i] = combine(term, sums[i], v[i]) if y else v[i]
                if kept:
                    store_some(kept + (y + i) * kept_pitch, x, count, v[i])
        y += CHAINS
    if totals == NULL:
        return
    cdef Vector total = fold_chains(term, &sums[0])
    if Vector is vf64:
        if is_compensated(term):
            add_doubles(term, &totals.extra.reals[x],
                        rounding_error(simd_load_f64(&totals.main.reals[x]), total))
    if term == DEVIATIONS:
        add_lanes(term, &totals.extra.reals[x], fold_chains(term, &drifts[0]))
    add_lanes(term, &totals.main.reals[x], total)


cdef inline int64_t fold_bands(Term term, const Tile* tile, int64_t rows, const char* centers,
                               Vector gain, char* kept, int64_t kept_pitch,
                               Totals* totals) noexcept nogil:
    """The whole vectors of a constant number of rows, which it returns."""
    cdef int64_t lanes = lanes_in(gain), i
    for i in range(tile.width // lanes):
        fold_band(term, tile, rows, i * lanes, lanes, centers, gain, kept, kept_pitch, totals)
    return rows


cdef inline void fold_columns(Term term, Tile tile, const char* centers, Vector gain, char* kept,
                              int64_t kept_pitch, Totals* totals) noexcept nogil:
    cdef int64_t spare = tile.width % lanes_in(gain), rows
    while tile.rows:
        if tile.rows >= BAND:
            rows = fold_bands(term, &tile, BAND, centers, gain, kept, kept_pitch, totals)
        elif Vector is vf32 and tile.rows >= 4:
            rows = fold_bands(term, &tile, 4, centers, gain, kept, kept_pitch, totals)
        elif Vector is vf32 and tile.rows == 3:
            rows = fold_bands(term, &tile, 3, centers, gain, kept, kept_pitch, totals)
        elif tile.rows >= 2:
            rows = fold_bands(term, &tile, 2, centers, gain, kept, kept_pitch, totals)
        else:
            rows = fold_bands(term, &tile, 1, centers, gain, kept, kept_pitch, totals)
        if spare:
            fold_band(term, &tile, rows, tile.width - spare, spare, centers, gain, kept, kept_pitch,
                      totals)
        tile.start += rows * tile.pitch
        tile.rows -= rows
        if kept:
            kept += rows * kept_pitch


cdef inline void fold_as(Term term, const Tile* tile, const Scaling* scaling, const Tile* kept,
                         Totals* totals, Vector sample) noexcept nogil:
    cdef const char* centers = scaling.centers if is_centered(term) else NULL
    cdef Vector gain = like(sample, scaling.gain if term == EXPONENTIALS else 1)
    cdef char* kept_start = kept.start if kept else NULL
    cdef int64_t kept_pitch = kept.pitch if kept else 0
    if Vector is vf32 and SIMD_HAS_F16 and tile.halves:
        fold_rows(term, tile[0], True, centers, gain, kept_start, kept_pitch, totals)
    elif tile.by_rows:
        fold_rows(term, tile[0], False, centers, gain, kept_start, kept_pitch, totals)
    else:
        fold_columns(term, tile[0], centers, gain, kept_start, kept_pitch, totals)


cdef inline void fold_terms(Term term, const Tile* tile, const Scaling* scaling, const Tile* kept,
                            Totals* totals, Vector sample) noexcept nogil:
    if term == PLAIN_SUM:
        fold_as(PLAIN_SUM, tile, scaling, NULL, totals, sample)
    elif term == SQUARES:
        fold_as(SQUARES, tile, scaling, NULL, totals, sample)
    elif term == FACTORS:
        fold_as(FACTORS, tile, scaling, NULL, totals, sample)
    elif term == PEAK:
        fold_as(PEAK, tile, scaling, NULL, totals, sample)
    elif term == DEVIATIONS:
        fold_as(DEVIATIONS, tile, scaling, NULL, totals, sample)
    else:
        fold_as(EXPONENTIALS, tile, scaling, kept, totals, sample)


cdef void fold_reals(Term term, DataType type, const Tile* tile, const Scaling* scaling,
                     const Tile* kept, Totals* totals) noexcept nogil:
    """EXPONENTIALS are also written to `kept`, if given, which may be the tile itself; and for them
    the totals may be NULL.
    """
    if type == F32:
        fold_terms(term, tile, scaling, kept, totals, simd_splat_f32(0))
    else:
        fold_terms(term, tile, scaling, kept, totals, simd_splat_f64(0))


cdef void clear_reals(Term term, Totals* totals, int64_t sets) noexcept nogil:
    cdef vf64 start = simd_splat_f64(identity(term))
    cdef int64_t i
    for i in range((sets + SIMD_LANES - 1) // SIMD_LANES * 2):
        simd_store_f64(&totals.main.reals[i * SIMD_LANES // 2], start)
        simd_store_f64(&totals.extra.reals[i * SIMD_LANES // 2], simd_splat_f64(0))


cdef void merge_reals(Term term, Totals* totals, const Totals* more, int64_t sets) noexcept nogil:
    cdef int64_t i
    for i in range(sets):
        totals.extra.reals[i] += more.extra.reals[i]
    if is_compensated(term):
        for i in range(sets):
            add_one(PLAIN_SUM, totals, i, more.main.reals[i], True)
    else:
        for i in range(sets):
            add_one(term, totals, i, more.main.reals[i], False)


# From totals to results

cdef inline Vector narrowed(const double* totals, double factor, Vector sample) noexcept nogil:
    if Vector is vf32:
        return simd_narrow_f64(simd_load_f64(totals) * factor,
                               simd_load_f64(totals + SIMD_LANES // 2) * factor)
    else:
        return simd_load_f64(totals) * factor


cdef inline vf64 corrected(const Totals* totals, int64_t i) noexcept nogil:
    """An infinite sum's error is NaN. Subtracting keeps the sign of a product that is zero."""
    cdef vf64 total = simd_load_f64(&totals.main.reals[i])
    cdef vf64 error = simd_load_f64(&totals.extra.reals[i])
    return simd_select_f64(simd_is_nan_f64(error), total, total - (simd_splat_f64(0) - error))


cdef void read_reals(void* results, DataType type, const Totals* totals, int64_t sets,
                     double divisor) noexcept nogil:
    """For any terms but DEVIATIONS. It writes whole vectors of float32."""
    cdef int64_t half = SIMD_LANES // 2, block, i
    cdef vf64 low, high
    for block in range((sets + SIMD_LANES - 1) // SIMD_LANES):
        i = block * SIMD_LANES
        low, high = corrected(totals, i), corrected(totals, i + half)
        if divisor != 1:
            low, high = low / like(low, divisor), high / like(high, divisor)
        if type == F32:
            simd_store_f32(<float*>results + i, simd_narrow_f64(low, high))
        else:
            simd_store_f64(<double*>results + i, low)
            simd_store_f64(<double*>results + i + half, high)


cdef inline void settle_as(const Scaling* scaling, Kind kind, const Totals* totals, int64_t sets,
                           int64_t count, Vector given, const char* factors) noexcept nogil:
    cdef int64_t lanes = lanes_in(given), block, i
    cdef Vector one = like(given, 1), gain = like(given, scaling.gain), epsilon = given
    cdef Vector scale, residue, factor
    cdef double share = 1.0 / count
    for block in range((sets + lanes - 1) // lanes):
        i = block * lanes
        if factors:  # Epsilon shrinks as the squares did, but must still guard a variance of 0.
            factor = load_items(factors, i, one)
            epsilon = larger(given * factor * factor,
                             smaller(given, like(one, by_type(one, FLT_MIN, DBL_MIN))))
        if kind == STANDARDIZE:
            if Vector is vf32:
                residue = narrowed(&totals.extra.reals[i], share, one)
            else:  # Equal values must cancel exactly, which a rounded share would spoil.
                residue = simd_load_f64(&totals.extra.reals[i]) / like(one, count)
            scale = narrowed(&totals.main.reals[i], share, one) - residue * residue
            scale = one / square_root(<Vector>(larger(like(one, 0), scale) + epsilon))
            store_some(scaling.residues, i, lanes, residue)
        else:
            scale = load_items(scaling.scales, i, one)
            if kind == LOG_SOFTMAX:
                store_some(scaling.residues, i, lanes, <Vector>(vector_log(scale, True) / gain))
                scale = gain
            elif kind == SOFTMAX:
                scale = one / scale
            else:
                scale = larger(epsilon, scale) if kind == UNIT_LENGTH else scale + epsilon
                scale = one / square_root(scale)
        store_some(scaling.scales, i, lanes, scale)


cdef void settle_scaling(Scaling* scaling, Kind kind, DataType type, const Totals* totals,
                         int64_t sets, int64_t count, double epsilon,
                         const char* factors) noexcept nogil:
    """Find the residues and scales, from the totals of a normalization's last fold.

    `factors` are those that the values were shrunk by, or NULL.
    """
    if kind != STANDARDIZE:
        read_reals(scaling.scales, type, totals, sets,
                   1 if kind in (SOFTMAX, LOG_SOFTMAX, UNIT_LENGTH) else count)
    if type == F32:
        settle_as(scaling, kind, totals, sets, count, simd_splat_f32(<float>epsilon), factors)
    else:
        settle_as(scaling, kind, totals, sets, count, simd_splat_f64(epsilon), factors)


# Sets whose squares overflow

cdef bint choose_factors(char* factors, DataType type, const Totals* totals,
                         int64_t sets) noexcept nogil:
    """Whether any total of squares overflowed; if so, a factor for each set, 1 for the sound ones.

    The others' is a power of two that leaves room for the squares of 2**40 of the largest values.
    """
    cdef double limit = (FLT_MAX if type == F32 else DBL_MAX) / 2
    cdef int64_t half = SIMD_LANES // 2, i
    cdef vf64 sums = simd_splat_f64(0)
    cdef bint found = False, fits
    for i in range((sets + half - 1) // half):
        sums += simd_load_f64(&totals.main.reals[i * half])
    if fold_lanes(PLAIN_SUM, sums) < limit:
        return False
    for i in range((sets + SIMD_LANES - 1) // SIMD_LANES * SIMD_LANES):
        fits = i >= sets or totals.main.reals[i] < limit
        found |= not fits
        if type == F32:
            (<float*>factors)[i] = 1 if fits else 2.0 ** -84
        else:
            (<double*>factors)[i] = 1 if fits else 2.0 ** -532
    return found


cdef inline void shrink_as(const Tile* dst, const Tile* src, const char* factors,
                           Vector sample) noexcept nogil:
    cdef int64_t lanes = lanes_in(sample), y, block, x, count
    cdef Vector v
    for y in range(src.rows):
        for block in range((src.width + lanes - 1) // lanes):
            x = block * lanes
            count = min(src.width - x, lanes)
            v = load_some(src.start + y * src.pitch, x, count, sample)
            v *= splat_item(factors, y, v) if src.by_rows else load_items(factors, x, v)
            store_some(dst.start + y * dst.pitch, x, count, v)


cdef void shrink_tile(const Tile* dst, DataType type, const Tile* src,
                      const char* factors) noexcept nogil:
    """Multiply each value by its set's factor. The destination may be the source."""
    if type == F32:
        shrink_as(dst, src, factors, simd_splat_f32(0))
    else:
        shrink_as(dst, src, factors, simd_splat_f64(0))
