/* One pass of a stable sort of Pairs, by the 8 bits of their keys from `shift` up. A work-group has
 * a block of ROUNDS * GROUP pairs. */

#define DIGITS 256
#define MASK_WORDS ((GROUP + 31) / 32)
#define IN_GROUP kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

typedef struct {
    offset_t count, blocks, shift;
} Pass;

/* Each digit's count in each block, and then in all of them. */
#define COUNT(digit, block) counts[(digit) * pass->blocks + (block)]
#define TOTAL(digit) counts[DIGITS * pass->blocks + (digit)]

INLINE uint digit_of(Pair pair, const Pass *pass)
{
    return pair.key >> pass->shift & (DIGITS - 1);
}

/* The sum of the values of the work-items before this one. */
INLINE uint sum_before(uint value, local uint *sums)
{
    const uint item = get_local_id(0);
    uint sum = value;
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        sums[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += item >= distance ? sums[item - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sum - value;
}

IN_GROUP void radix_count(const Table table, global uint *counts, global const Pair *pairs)
{
    local uint seen[DIGITS];
    const Pass *pass = (const Pass *)table.words;
    const uint item = get_local_id(0), block = get_group_id(0);
    for (uint digit = item; digit < DIGITS; digit += GROUP)
        seen[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint round = 0; round < ROUNDS; round++) {
        const uint i = (block * ROUNDS + round) * GROUP + item;
        if (i < pass->count)
            atomic_inc(&seen[digit_of(pairs[i], pass)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = item; digit < DIGITS; digit += GROUP)
        COUNT(digit, block) = seen[digit];
}

/* A work-group for each digit makes its counts those of all the earlier blocks. */
IN_GROUP void radix_scan(const Table table, global uint *counts)
{
    local uint sums[GROUP];
    const Pass *pass = (const Pass *)table.words;
    const uint item = get_local_id(0), digit = get_group_id(0);
    const uint share = (pass->blocks + GROUP - 1) / GROUP;
    const uint end = min((item + 1) * share, (uint)pass->blocks);
    uint own = 0;
    for (uint block = item * share; block < end; block++)
        own += COUNT(digit, block);
    uint before = sum_before(own, sums);
    for (uint block = item * share; block < end; block++) {
        const uint count = COUNT(digit, block);
        COUNT(digit, block) = before;
        before += count;
    }
    if (item == GROUP - 1)
        TOTAL(digit) = before;
}

/* In each round, a work-item sets its bit in its digit's mask: the bits below it are its rank. */
IN_GROUP void radix_move(const Table table, global const uint *counts, global const Pair *pairs,
                         global Pair *sorted)
{
    local uint sums[GROUP], next[DIGITS], masks[MASK_WORDS][DIGITS];
    const Pass *pass = (const Pass *)table.words;
    const uint item = get_local_id(0), block = get_group_id(0), share = DIGITS / GROUP;
    const uint word = item / 32, bit = 1u << item % 32;
    uint own = 0;
    for (uint digit = item * share; digit < (item + 1) * share; digit++)
        own += TOTAL(digit);
    uint before = sum_before(own, sums);
    for (uint digit = item * share; digit < (item + 1) * share; digit++) {
        next[digit] = before + COUNT(digit, block);
        before += TOTAL(digit);
        UNROLLED for (uint i = 0; i < MASK_WORDS; i++)
            masks[i][digit] = 0;
    }

    for (uint round = 0; round < ROUNDS; round++) {
        const uint i = (block * ROUNDS + round) * GROUP + item;
        const bool inside = i < pass->count;
        const Pair pair = pairs[inside ? i : 0];
        const uint digit = digit_of(pair, pass);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (inside)
            atomic_or(&masks[word][digit], bit);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint rank = 0, count = 0;
        UNROLLED for (uint other = 0; other < MASK_WORDS; other++) {
            const uint mask = masks[other][digit];
            rank += popcount(other < word ? mask : other == word ? mask & (bit - 1) : 0);
            count += popcount(mask);
        }
        if (inside)
            sorted[next[digit] + rank] = pair;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (inside && rank == 0) {
            next[digit] += count;
            UNROLLED for (uint other = 0; other < MASK_WORDS; other++)
                masks[other][digit] = 0;
        }
    }
}
