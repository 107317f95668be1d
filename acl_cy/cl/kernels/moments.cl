/* The Total of the normalizations that take squares: the Moments of some values, which are shrunk
 * once their squares overflow. SHRINK, a power of two, leaves room for 2^40 of the largest. */

#if KIND >= STANDARDIZE

#if KIND == STANDARDIZE

/* The mean is center + residue, and `squares` is about that. */
typedef struct {
    Value count, center, residue, squares;
} Moments;

/* Chan, Golub and LeVeque, 1979. */
INLINE Moments add_moments(Moments a, Moments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    const Value count = a.count + b.count, part = b.count / count;
    const Value gap = (b.center - a.center) + (b.residue - a.residue);
    const Value shift = fma(gap, part, a.residue), center = a.center + shift;
    return (Moments){count, center, shift - (center - a.center),
                     a.squares + fma(gap * gap, a.count * part, b.squares)};
}

INLINE Moments moments_of(const Batch *batch, Value factor)
{
    Value terms[2 * BATCH], drift = 0;
    int count = 0;
    EACH_VALUE(i) {
        terms[i] = batch->exists[i] ? batch->values[i] * factor : 0;
        count += batch->exists[i];
    }
    const Value share = 1 / (Value)max(count, 1), center = tree_sum(terms) * share;
    EACH_VALUE(i) {
        const Value deviation = batch->exists[i] ? terms[i] - center : 0;
        drift += deviation;
        terms[i] = deviation * deviation;
    }
    return (Moments){count, center, drift * share, tree_sum(terms) - drift * drift * share};
}

INLINE Moments shrink_moments(Moments m)
{
    return (Moments){m.count, m.center * SHRINK, m.residue * SHRINK, m.squares * SHRINK * SHRINK};
}

INLINE bool fits(Moments m)
{
    return fabs(m.squares) < LARGEST_VALUE / 2;
}

INLINE Scaling scaling_for(const Job *job, Moments m, Value factor, Value epsilon)
{
    const Value variance = m.squares < 0 ? 0 : m.squares / DIVISOR(job);
    return (Scaling){factor, m.center, m.residue, 1 / sqrt(variance + epsilon)};
}

#else

typedef Sum Moments; /* Of the squares. */

INLINE Moments add_moments(Moments a, Moments b)
{
    return add_sums(a, b);
}

INLINE Moments moments_of(const Batch *batch, Value factor)
{
    Value terms[2 * BATCH];
    EACH_VALUE(i) {
        const Value x = batch->exists[i] ? batch->values[i] * factor : 0;
        terms[i] = x * x;
    }
    return (Moments){tree_sum(terms), 0};
}

INLINE Moments shrink_moments(Moments m)
{
    return (Moments){m.sum * SHRINK * SHRINK, m.error * SHRINK * SHRINK};
}

INLINE bool fits(Moments m)
{
    return m.sum < LARGEST_VALUE / 2;
}

INLINE Scaling scaling_for(const Job *job, Moments m, Value factor, Value epsilon)
{
    const Value sum = value_of(m), floored = sum < epsilon ? epsilon : sum;
    return (Scaling){factor, 0, 0, 1 / sqrt(KIND == UNIT_RMS ? sum / DIVISOR(job) + epsilon : floored)};
}

#endif

typedef struct {
    Moments moments;
    int is_shrunk;
} Total;

INLINE Total no_total(void)
{
    return (Total){{0}, false};
}

INLINE Moments shrunk(Total total)
{
    return total.is_shrunk ? total.moments : shrink_moments(total.moments);
}

INLINE Total merge(const Job *job, Total a, Total b)
{
    const Moments plain = add_moments(a.moments, b.moments);
    if (fits(plain) && !(a.is_shrunk | b.is_shrunk))
        return (Total){plain, false};
    return (Total){add_moments(shrunk(a), shrunk(b)), true};
}

INLINE Total total_of(const Job *job, const Batch *batch)
{
    const Moments plain = moments_of(batch, 1);
    if (fits(plain))
        return (Total){plain, false};
    return (Total){moments_of(batch, SHRINK), true};
}

/* Epsilon shrinks as the squares did, but must still guard a variance of 0. */
INLINE Scaling scaling_of(const Job *job, Total total)
{
    const Value factor = total.is_shrunk ? SHRINK : 1, least = fmin(EPSILON(job), LEAST_NORMAL);
    return scaling_for(job, total.moments, factor, fmax(EPSILON(job) * factor * factor, least));
}

#endif
