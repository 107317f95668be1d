/* What each kind of reduction keeps of some elements: a Total. Each defines
 *
 *     no_total()             that of no elements;
 *     total_of(job, &batch)  that of the few values that a work-item has in registers;
 *     merge(job, a, b)       that of two totals' elements together;
 *
 * and either a fold's result_of(job, total), or a normalization's scaling_of(job, total).
 * The normalizations that take squares are in moments.cl. */

#define BATCH (UNROLL * DEPTH)
#define EACH_VALUE(i) UNROLLED for (int i = 0; i < BATCH; i++)

typedef struct {
    Value values[BATCH];
    bool exists[BATCH];
    offset_t positions[BATCH];
} Batch;

#if USES_DOUBLE
typedef double Number;
#define AS_NUMBER(words) as_double((ulong)(uint)(words)[1] << 32 | (uint)(words)[0])
#else
typedef float Number;
#define AS_NUMBER(words) as_float((uint)(words)[0])
#endif
#define DIVISOR(job) ((Result)AS_NUMBER((job)->numbers[0]))
#define GAIN(job) ((Value)AS_NUMBER((job)->numbers[1]))
#define EPSILON(job) ((Value)AS_NUMBER((job)->numbers[2]))

/* y = (x * factor - center - residue) * scale */
typedef struct {
    Value factor, center, residue, scale;
} Scaling;

#if KIND >= SMALLEST && KIND <= FIRST_LARGEST

#define SEARCHES (KIND >= FIRST_SMALLEST)

/* Values are bits, and keys are unsigned integers in their order, with the wanted end at the top. */
typedef struct {
    Key key;
#if SEARCHES
    offset_t position;
#endif
} Total;

#define TOP ((Key)1 << (8 * sizeof(Key) - 1))
#define SPARE_BITS (8 * (sizeof(Key) - sizeof(Value)))
#define INFINITE_SIZE ((Key)INFINITY_BITS << SPARE_BITS)
#define WANTS_SMALLEST (KIND == SMALLEST || KIND == FIRST_SMALLEST)

INLINE Key key_of(Value value)
{
    const Key bits = (Key)value << SPARE_BITS, size = bits & ~TOP;
    if (!INFINITY_BITS)
        return bits ^ (IS_SIGNED ? TOP : 0) ^ (WANTS_SMALLEST ? ~(Key)0 : 0);
    const bool is_low = ((bits & TOP) != 0) != WANTS_SMALLEST;
    if (SEARCHES) /* Zeros must tie, and so must NaNs. */
        return size > INFINITE_SIZE ? ~(Key)0 : is_low ? TOP - size : TOP + size;
    /* The low NaNs wrap around, to join the others at the top. */
    return (is_low ? ~size : size) + INFINITE_SIZE + 1;
}

INLINE Total no_total(void)
{
#if SEARCHES
    return (Total){0, ~(offset_t)0};
#else
    return (Total){0};
#endif
}

INLINE Total merge(const Job *job, Total a, Total b)
{
#if SEARCHES
    const bool later = b.key > a.key || (b.key == a.key && b.position < a.position);
    return (Total){max(a.key, b.key), later ? b.position : a.position};
#else
    return (Total){max(a.key, b.key)};
#endif
}

INLINE Total total_of(const Job *job, const Batch *batch)
{
    Total total = no_total();
#if SEARCHES && !NESTED
    /* Positions only grow, so going backward the last of equals is the one to keep. */
    UNROLLED for (int i = BATCH - 1; i >= 0; i--) {
        const Key key = key_of(batch->values[i]);
        if (batch->exists[i] && key >= total.key)
            total = (Total){key, batch->positions[i]};
    }
    return total;
#endif
    EACH_VALUE(i) {
        Total one = no_total();
        if (batch->exists[i]) {
            one.key = key_of(batch->values[i]);
#if SEARCHES
            one.position = batch->positions[i];
#endif
        }
        total = merge(job, total, one);
    }
    return total;
}

INLINE Result result_of(const Job *job, Total total)
{
#if SEARCHES
    return total.position;
#else
    if (!INFINITY_BITS)
        return (total.key ^ key_of(0)) >> SPARE_BITS;
    const Key twisted = total.key - INFINITE_SIZE - 1;
    const bool is_low = twisted >= TOP;
    return ((is_low ? ~twisted : twisted) | (is_low != WANTS_SMALLEST ? TOP : 0)) >> SPARE_BITS;
#endif
}

#elif KIND == PRODUCT || !IS_REAL

/* Products, and integer sums, which wrap. */
typedef Wide Total;

INLINE Total no_total(void)
{
    return KIND == PRODUCT;
}

INLINE Total merge(const Job *job, Total a, Total b)
{
    return KIND == PRODUCT ? a * b : a + b;
}

INLINE Total total_of(const Job *job, const Batch *batch)
{
    Partial total = no_total();
    EACH_VALUE(i) {
        const Partial x = batch->exists[i] ? (Partial)batch->values[i] : (Partial)no_total();
        total = KIND == PRODUCT ? total * x : total + (KIND == SUM_SQUARES ? x * x : x);
    }
    return total;
}

INLINE Result result_of(const Job *job, Total total)
{
    return KIND == MEAN ? (long)total / DIVISOR(job) : (Result)total;
}

#else

/* A sum, and the error of its additions. */
typedef struct {
    Value sum, error;
} Sum;

INLINE Sum add_sums(Sum a, Sum b)
{
    const Value sum = a.sum + b.sum, from_b = sum - a.sum;
    return (Sum){sum, a.error + b.error + ((a.sum - (sum - from_b)) + (b.sum - from_b))};
}

/* An infinite sum's error is NaN. */
INLINE Value value_of(Sum sum)
{
    return isnan(sum.error) ? sum.sum : sum.sum + sum.error;
}

/* The sum of the first BATCH terms, as a tree whose inner nodes go after them. */
INLINE Value tree_sum(Value *terms)
{
    UNROLLED for (int i = 0; i < BATCH - 1; i++)
        terms[BATCH + i] = terms[2 * i] + terms[2 * i + 1];
    return terms[2 * BATCH - 2];
}

#if KIND == SOFTMAX || KIND == LOG_SOFTMAX

/* The sum of exp(gain * (x - peak)). The peak is never -infinity, so a masked block adds 0, not NaN. */
typedef struct {
    Value peak, sum;
} Total;

INLINE Total no_total(void)
{
    return (Total){-LARGEST_VALUE, 0};
}

INLINE Total merge(const Job *job, Total a, Total b)
{
    const Value shrink = exp(-GAIN(job) * fabs(a.peak - b.peak));
    return a.peak >= b.peak ? (Total){a.peak, fma(b.sum, shrink, a.sum)}
                            : (Total){b.peak, fma(a.sum, shrink, b.sum)};
}

INLINE Total total_of(const Job *job, const Batch *batch)
{
    Value peak = -LARGEST_VALUE, terms[2 * BATCH];
    EACH_VALUE(i) {
        terms[i] = batch->exists[i] ? batch->values[i] : -(Value)INFINITY;
        peak = fmax(peak, terms[i]);
    }
    EACH_VALUE(i) terms[i] = exp(GAIN(job) * (terms[i] - peak));
    return (Total){peak, tree_sum(terms)};
}

INLINE Scaling scaling_of(const Job *job, Total total)
{
    if (KIND == SOFTMAX)
        return (Scaling){1, total.peak, 0, 1 / total.sum};
    return (Scaling){1, total.peak, log(total.sum) / GAIN(job), GAIN(job)};
}

#elif KIND <= RUNNING_SUM

typedef Sum Total;

INLINE Total no_total(void)
{
    return (Total){0, 0};
}

INLINE Total merge(const Job *job, Total a, Total b)
{
    return add_sums(a, b);
}

INLINE Total total_of(const Job *job, const Batch *batch)
{
    Value terms[2 * BATCH];
    EACH_VALUE(i) {
        const Value x = batch->exists[i] ? batch->values[i] : 0;
        terms[i] = KIND == SUM_SQUARES ? x * x : x;
    }
    return (Total){tree_sum(terms), 0};
}

INLINE Result result_of(const Job *job, Total total)
{
    return KIND == MEAN ? value_of(total) / DIVISOR(job) : value_of(total);
}

#endif
#endif
