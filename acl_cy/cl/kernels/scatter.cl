/* The scatter engine. A Place's `dst` is in the table and its `src` in the values, whichever way
 * the data goes. A work-item moves WORD bytes at a time: a part of an element, or several. */

#define AHEAD 8 /* updates whose loads are in flight together */

#define BUFFERS                                                               \
    Output restrict elements, Output restrict values, Input restrict indices, \
        global Fault *restrict faults

/* The step's dimensions are in two Layouts, which come after the struct: `across`, which work-items
 * share out, and `along`, which each kernel has its own use for. */
typedef struct {
    LookupTable lookups[DEPTH];
    offset_t pitch;
    offset_t words; /* in an element or a slice */
    Divisor by_words;
    offset_t items; /* the words of all the places across */
    Divisor by_items;
    offset_t first, count; /* the places along */
    offset_t lowest_place, bad_key;
    offset_t across_rank, along_rank, along_at;
    Layout across;
} Scatter;

INLINE Place place_across(const Scatter *t, offset_t item)
{
    const offset_t number = divide(item, t->by_words), bytes = (item - number * t->words) * WORD;
    Place place;
    locate(&place, &number, 1, &t->across, t->across_rank);
    place.dst += bytes;
    place.src += bytes;
    return place;
}

INLINE Place move_along(Place place, const Scatter *t, offset_t number)
{
    Place along;
    locate(&along, &number, 1, (const Layout *)((const offset_t *)t + t->along_at), t->along_rank);
    return advance(place, 1, along);
}

/* Move a place's `dst` on to where its coordinates point. False if one is out of range. */
INLINE bool follow(Place *place, Lookup *lookups, const Scatter *t)
{
    bool valid = true;
    UNROLLED for (int k = 0; k < DEPTH; k++) {
        Place coordinate = {0, 0, place->index + k * t->pitch};
        valid &= look_up(&lookups[k], &coordinate);
        place->dst += coordinate.src;
    }
    return valid;
}

INLINE void begin_lookups(Lookup *lookups, Input indices, const Scatter *t)
{
    UNROLLED for (int k = 0; k < DEPTH; k++)
        lookups[k] = begin_lookup(indices, &t->lookups[k]);
}

INLINE void end_lookups(const Lookup *lookups, const Scatter *t, global Fault *faults)
{
    UNROLLED for (int k = 0; k < DEPTH; k++)
        end_lookup(&lookups[k], &t->lookups[k], faults);
}

/* What a word of the table becomes. */
INLINE Pack updated(Pack old, Pack update)
{
#if COMBINES
    Pack result = empty_pack();
    UNROLLED for (int lane = 0; lane < WORD / SIZE; lane++) {
        const ulong operands[] = {bits_of(get_lane(old, lane, SIZE)),
                                  bits_of(get_lane(update, lane, SIZE))};
        set_lane(&result, lane, SIZE, pack_of(evaluate(operands, 0)));
    }
    return result;
#else
    return update;
#endif
}

/* All the dimensions are across. With a `count` of 0, this only checks the indices. */
kernel void scatter_fetch(const Table table, BUFFERS)
{
    const Scatter *t = (const Scatter *)table.words;
    const offset_t group = get_local_size(0);
    const offset_t first = get_group_id(0) * group * UNROLL + get_local_id(0);
    Lookup lookups[DEPTH];
    Place places[UNROLL];
    bool valid[UNROLL];
    Pack packs[UNROLL];
    begin_lookups(lookups, indices, t);
    UNROLLED for (int u = 0; u < UNROLL; u++)
        places[u] = place_across(t, min(first + u * group, t->items - 1));
    UNROLLED for (int u = 0; u < UNROLL; u++)
        valid[u] = follow(&places[u], lookups, t) && t->count;
    UNROLLED for (int u = 0; u < UNROLL; u++)
        packs[u] = valid[u] ? load_element(elements + places[u].dst, WORD) : empty_pack();
    UNROLLED for (int u = 0; u < UNROLL; u++) {
        if (first + u * group < t->items && t->count)
            store_element(values + places[u].src, WORD, packs[u]);
    }
    end_lookups(lookups, t, faults);
}

/* Across are the dimensions that the table moves along, so a work-item has its elements to itself.
 * It applies their updates one after another. */
kernel void scatter_in_turn(const Table table, BUFFERS)
{
    const Scatter *t = (const Scatter *)table.words;
    if (get_global_id(0) >= t->items)
        return;
    const Place own = place_across(t, get_global_id(0));
    Lookup lookups[DEPTH];
    begin_lookups(lookups, indices, t);
    for (offset_t done = 0; done < t->count; done += UNROLL) {
        Place places[UNROLL];
        bool valid[UNROLL];
        Pack updates[UNROLL];
        UNROLLED for (int u = 0; u < UNROLL; u++)
            places[u] = move_along(own, t, min(done + u, t->count - 1));
        UNROLLED for (int u = 0; u < UNROLL; u++) {
            updates[u] = load_element(values + places[u].src, WORD);
            valid[u] = follow(&places[u], lookups, t) && done + u < t->count;
        }
        UNROLLED for (int u = 0; u < UNROLL; u++) {
            const Output target = elements + places[u].dst;
            if (valid[u])
                store_element(target, WORD, updated(load_element(target, WORD), updates[u]));
        }
    }
    end_lookups(lookups, t, faults);
}

/* Otherwise, along are the entries: the dimensions that name a slice or could repeat one. Each is
 * paired with its slice's offset, and a stable sort by that brings a slice's updates together. */
kernel void scatter_pair(const Table table, BUFFERS, global Pair *pairs)
{
    const Scatter *t = (const Scatter *)table.words;
    const offset_t i = get_global_id(0);
    if (i >= t->count)
        return;
    Lookup lookups[DEPTH];
    Place place = move_along(t->across.origin, t, t->first + i);
    begin_lookups(lookups, indices, t);
    const bool valid = follow(&place, lookups, t);
    const Pair pair = {valid ? place.dst - t->across.origin.dst - t->lowest_place : t->bad_key,
                       t->first + i};
    pairs[i] = pair;
    end_lookups(lookups, t, faults);
}

/* Of the work-items that have one word of a slice, the first applies all the updates; or, if they
 * only replace it, the last applies its own. */
kernel void scatter_sorted(const Table table, BUFFERS, global const Pair *restrict pairs)
{
    const Scatter *t = (const Scatter *)table.words;
    const offset_t item = get_global_id(0), own = divide(item, t->by_items);
    if (own >= t->count)
        return;
    const Pair pair = pairs[own];
    const offset_t rival = COMBINES ? own - 1 : own + 1;
    if (pair.key == t->bad_key || (rival < t->count && pairs[rival].key == pair.key))
        return;

    const Place place = place_across(t, item - own * t->items);
    const Output target = elements + (offset_t)(place.dst + t->lowest_place + pair.key);
    Pack word = updated(load_element(target, WORD),
                        load_element(values + move_along(place, t, pair.entry).src, WORD));
    for (offset_t i = own + 1; COMBINES && i < t->count && pairs[i].key == pair.key; i += AHEAD) {
        bool same[AHEAD];
        Pack updates[AHEAD];
        UNROLLED for (int u = 0; u < AHEAD; u++) {
            const Pair next = pairs[min(i + u, t->count - 1)];
            same[u] = i + u < t->count && next.key == pair.key;
            const Place source = move_along(place, t, same[u] ? next.entry : pair.entry);
            updates[u] = load_element(values + source.src, WORD);
        }
        UNROLLED for (int u = 0; u < AHEAD; u++) {
            if (same[u])
                word = updated(word, updates[u]);
        }
    }
    store_element(target, WORD, word);
}
