/* Top-k: a merge sort that drops whatever falls past place k.
 *
 * An entry is a key above an index, and the least comes first. Each work-item holds a hand of them
 * in registers. `sort_tiles` makes a sorted run of each part of a row, in local memory, and then of
 * those runs in turn. Runs too long for that go through `merge_runs` in pairs. The pass that leaves
 * one run writes the outputs. */

#define HAND 8
#define NO_ENTRY ((Entry)(ULONG_MAX))

#if ENTRY_SIZE == 8
typedef uint Key;
typedef ulong Entry;
INLINE Entry entry_of(Key key, offset_t index) { return upsample(key, (uint)index); }
INLINE offset_t index_of(Entry entry) { return (uint)entry; }
INLINE bool precedes(Entry a, Entry b) { return a < b; }
#else
typedef ulong Key;
typedef ulong2 Entry;
INLINE Entry entry_of(Key key, offset_t index) { return (Entry)(key, index); }
INLINE offset_t index_of(Entry entry) { return entry.y; }
INLINE bool precedes(Entry a, Entry b) { return a.x < b.x || (a.x == b.x && a.y < b.y); }
#endif

typedef struct {
    offset_t length, run; /* of a row that is read, and of its runs: 0 for the source */
    offset_t parts, kept; /* the runs that are left of a row, and their length */
    offset_t depth, team_bits, across;
    offset_t k, rows, rank;
    offset_t fraction_bits, has_sign, descending;
    Place swapped;
    Place step; /* along a row */
    Layout layout;
} Pass;

INLINE ulong load_bits(Input address, bool swapped)
{
    const ulong bits = bits_of(load_element(address, SRC_SIZE));
    return swapped ? swap_bytes(bits, SRC_SIZE) : bits;
}

INLINE void store_bits(Output address, int size, bool swapped, ulong bits)
{
    store_element(address, size, pack_of(swapped ? swap_bytes(bits, size) : bits));
}

INLINE Key key_of(Key bits, const Pass *pass)
{
    const Key sign = (Key)1 << (8 * SRC_SIZE - 1), size = bits & (sign - 1);
    const Key infinity = (sign - 1) >> pass->fraction_bits << pass->fraction_bits;
    Key key = pass->has_sign ? bits ^ sign : bits;
    if (pass->fraction_bits)
        key = size > infinity ? ~(Key)0 : bits & sign ? sign - size : sign + size;
    return pass->descending ? ~key : key;
}

INLINE void insert(Entry *hand, Entry entry)
{
    if (!precedes(entry, hand[HAND - 1]))
        return;
    UNROLLED for (int i = 0; i < HAND; i++) {
        const bool goes_here = precedes(entry, hand[i]);
        const Entry held = hand[i];
        hand[i] = goes_here ? entry : held;
        entry = goes_here ? held : entry;
    }
}

/* A gap after each hand keeps neighbouring items in different banks. */
#define IN_TILE(i) ((i) + (i) / HAND)
#define IN_ROW(i) (i)

/* The hand from place `first` on of the merge of two runs, found by a search along the merge path.
 * The runs are [start, middle) and [other, end). */
#define DEFINE_MERGE(name, space, AT)                                                           \
    INLINE void name(Entry *hand, space const Entry *runs, offset_t start, offset_t middle,     \
                     offset_t other, offset_t end, offset_t first)                              \
    {                                                                                           \
        offset_t low = first - min(first, end - other), high = min(first, middle - start);      \
        while (low < high) {                                                                    \
            const offset_t taken = (low + high) / 2;                                            \
            if (precedes(runs[AT(start + taken)], runs[AT(other + first - 1 - taken)]))         \
                low = taken + 1;                                                                \
            else                                                                                \
                high = taken;                                                                   \
        }                                                                                       \
        offset_t a = start + low, b = other + first - low;                                      \
        Entry left = a < middle ? runs[AT(a)] : NO_ENTRY;                                       \
        Entry right = b < end ? runs[AT(b)] : NO_ENTRY;                                         \
        UNROLLED for (int i = 0; i < HAND; i++) {                                               \
            const bool takes_left = precedes(left, right);                                      \
            const offset_t next = takes_left ? ++a : ++b;                                       \
            const Entry entry = next < (takes_left ? middle : end) ? runs[AT(next)] : NO_ENTRY; \
            hand[i] = takes_left ? left : right;                                                \
            left = takes_left ? entry : left;                                                   \
            right = takes_left ? right : entry;                                                 \
        }                                                                                       \
    }

DEFINE_MERGE(merge_in_tile, local, IN_TILE)
DEFINE_MERGE(merge_in_row, global, IN_ROW)

/* Values come from the source, since keys have lost the signs of zeros and NaNs' payloads. */
INLINE void write_place(const Pass *pass, Output values, Input src, Output indices, Place row,
                        offset_t place, Entry entry)
{
    if (place >= pass->k)
        return;
    const offset_t index = index_of(entry);
    const Place to = advance(row, place, pass->step), from = advance(row, index, pass->step);
    store_bits(values + to.dst, SRC_SIZE, pass->swapped.dst,
               load_bits(src + from.src, pass->swapped.src));
    store_bits(indices + to.index, 8, pass->swapped.index, index);
}

/* A team of items shares each part. Neighbouring items read along a row, or `across` rows. */
kernel void sort_tiles(const Table table, Output values, Input src, Output indices,
                       global const Entry *before, global Entry *after)
{
    local Entry tile[IN_TILE(GROUP * HAND)];
    const Pass *pass = (const Pass *)&table;
    const uint item = get_local_id(0), size = 1 << pass->team_bits;
    const uint teams = get_local_size(0) >> pass->team_bits;
    const uint team = pass->across ? item & (teams - 1) : item >> pass->team_bits;
    const uint member = pass->across ? item / teams : item & (size - 1);
    const offset_t task = get_group_id(0) * teams + team;
    const offset_t part = task / pass->rows, row = task - part * pass->rows;
    const offset_t start = part * pass->depth * size;
    const offset_t end = min(start + pass->depth * size, pass->length);
    Place place;
    locate(&place, &row, 1, &pass->layout, pass->rank);

    Entry hand[HAND];
    UNROLLED for (int i = 0; i < HAND; i++)
        hand[i] = NO_ENTRY;
    for (offset_t first = start + member; first < end; first += HAND * size) {
        Entry drawn[HAND];
        UNROLLED for (int i = 0; i < HAND; i++) {
            const offset_t index = min(first + i * size, end - 1);
            const Input element = src + advance(place, index, pass->step).src;
            drawn[i] = pass->run
                           ? before[row * pass->length + index]
                           : entry_of(key_of(load_bits(element, pass->swapped.src), pass), index);
        }
        UNROLLED for (int i = 0; i < HAND; i++)
            insert(hand, first + i * size < end ? drawn[i] : NO_ENTRY);
    }

    const uint base = team * size * HAND, own = base + member * HAND;
    for (uint span = HAND;; span *= 2) {
        UNROLLED for (int i = 0; i < HAND; i++)
            tile[IN_TILE(own) + i] = hand[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (span == size * HAND)
            break;
        const uint pair = own & -2 * span, run = min(span, (uint)pass->kept);
        if (own - pair < pass->kept)
            merge_in_tile(hand, tile, pair, pair + run, pair + span, pair + span + run, own - pair);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (uint i = member; i < pass->kept && part < pass->parts; i += size) {
        if (pass->parts == 1)
            write_place(pass, values, src, indices, place, i, tile[IN_TILE(base + i)]);
        else
            after[(row * pass->parts + part) * pass->kept + i] = tile[IN_TILE(base + i)];
    }
}

kernel void merge_runs(const Table table, Output values, Input src, Output indices,
                       global const Entry *before, global Entry *after)
{
    const Pass *pass = (const Pass *)&table;
    const offset_t own = get_global_id(0) * HAND, task = own / pass->kept;
    const offset_t row = task / pass->parts, first = own - task * pass->kept;
    const offset_t start = (task - row * pass->parts) * 2 * pass->run, middle = start + pass->run;
    if (row >= pass->rows)
        return;
    Entry hand[HAND];
    Place place;
    locate(&place, &row, 1, &pass->layout, pass->rank);
    merge_in_row(hand, before + row * pass->length, start, middle, middle,
                 min(middle + pass->run, pass->length), first);
    UNROLLED for (int i = 0; i < HAND; i++) {
        if (pass->parts == 1)
            write_place(pass, values, src, indices, place, first + i, hand[i]);
        else
            after[own + i] = hand[i];
    }
}
