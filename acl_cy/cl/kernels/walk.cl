/* The general kernel, for any strides.
 *
 * The destination is cut into runs, within which it is contiguous, and runs into aligned packs. A
 * pack may span many rows of the source, so the stores are wide however narrow those are.
 *
 * A team of neighbouring work-items shares TEAM * UNROLL packs, so that each round of its accesses
 * is contiguous. Teams are not work-groups: any work-group size gives the same result. */

typedef struct {
    offset_t first_team, source, packs;
    offset_t run_length, packs_per_run;
    Divisor by_packs_per_run;
    offset_t row_length;
    offset_t constants[CONSTANTS];
    Layout layout;
} Walk;

/* The elements [first, first + count) go to `dst`, which is aligned if they fill a pack. */
typedef struct {
    offset_t dst, first;
    int count;
} Target;

INLINE void find_targets(Target *targets, Output dst, offset_t first_pack, const Walk *walk,
                         uint rank)
{
    offset_t starts[UNROLL], distances[UNROLL];
    Place runs[UNROLL];
    UNROLLED for (int u = 0; u < UNROLL; u++) {
        /* Past the end, the last pack is loaded again: that costs less than a branch. */
        const offset_t pack = min(first_pack + u * TEAM, walk->packs - 1);
        const offset_t run = divide(pack, walk->by_packs_per_run);
        starts[u] = run * walk->run_length;
        distances[u] = (pack - run * walk->packs_per_run) * LANES;
    }
    locate(runs, starts, UNROLL, &walk->layout, rank);
    UNROLLED for (int u = 0; u < UNROLL; u++) {
        const offset_t skew = (size_t)(dst + runs[u].dst) / DST_SIZE % LANES;
        const offset_t begin = max(distances[u], skew) - skew;
        const offset_t end = min(distances[u] + LANES - skew, walk->run_length);
        const bool wanted = first_pack + u * TEAM < walk->packs && begin < end;
        targets[u].dst = runs[u].dst + begin * DST_SIZE;
        targets[u].first = starts[u] + min(begin, walk->run_length - 1);
        targets[u].count = wanted ? end - begin : 0;
    }
}

INLINE offset_t column_of(offset_t element, const Walk *walk, uint rank)
{
    const offset_t row = rank > 1 ? divide(element, walk->layout.outer[0].period) : 0;
    return element - row * walk->row_length;
}

INLINE bool has_contiguous_rows(const Layout *layout)
{
    return layout->stride.src == SRC_SIZE INDEXED(&&layout->stride.index == 0);
}

INLINE bool has_contiguous_source(Target target, const Walk *walk, uint rank)
{
    return target.count == LANES && has_contiguous_rows(&walk->layout) &&
           column_of(target.first, walk, rank) + LANES <= walk->row_length;
}

INLINE Pack load_lanes(Input src, Target target, const Walk *walk,
                       uint rank INDEXED(, Lookup *lookup))
{
    offset_t elements[LANES];
    Place places[LANES];
    Pack pack = empty_pack();
    UNROLLED for (int lane = 0; lane < LANES; lane++)
        elements[lane] = target.first + min(lane, max(target.count - 1, 0));
    locate(places, elements, LANES, &walk->layout, rank);
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        const bool valid = true INDEXED(&&look_up(lookup, &places[lane]));
        set_lane(&pack, lane, SRC_SIZE,
                 valid ? load_element(src + places[lane].src, SRC_SIZE) : empty_pack());
    }
    return pack;
}

/* Most teams lie well inside one row of a contiguous source, and need to find only one place. False
 * if this one does not. */
INLINE bool walk_inside_row(Output dst, Input src, offset_t team_pack, offset_t member,
                            const Walk *walk, uint rank INDEXED(, Lookup *lookup))
{
    const Layout *layout = &walk->layout;
    const offset_t share = TEAM * UNROLL * LANES;
    if (UNALIGNED || !has_contiguous_rows(layout) || walk->row_length < 2 * share ||
        walk->run_length < walk->row_length || team_pack >= walk->packs)
        return false;
    const offset_t run = divide(team_pack, walk->by_packs_per_run);
    const offset_t distance = (team_pack - run * walk->packs_per_run) * LANES;
    const offset_t first = run * walk->run_length + distance;
    const offset_t column = column_of(first, walk, rank);
    if (column < 2 * LANES || column + share + LANES > walk->row_length)
        return false;

    Place place;
    locate(&place, &first, 1, layout, rank);
    const offset_t skew = (size_t)(dst + place.dst) / DST_SIZE % LANES;
    place = advance(place, member * LANES - skew, layout->stride);
    const bool valid = true INDEXED(&&look_up(lookup, &place));
    Window windows[UNROLL];
    UNROLLED for (int u = 0; u < UNROLL; u++)
        windows[u] = load_window(src + place.src + u * TEAM * LANES * SRC_SIZE, valid);
    UNROLLED for (int u = 0; u < UNROLL; u++)
        store_aligned(dst + place.dst + u * TEAM * LANES * DST_SIZE, LANES * DST_SIZE,
                      apply(cut_window(windows[u], src + place.src), LANES, walk->constants));
    return true;
}

/* Each stage finishes for all packs before the next begins, so that their loads are in flight
 * together. */
INLINE void run_walk(Output dst, Input src, const Walk *walk, uint rank INDEXED(, Lookup *lookup))
{
    const offset_t item = get_global_id(0), member = item % TEAM;
    const offset_t team_pack = (item / TEAM - walk->first_team) * UNROLL * TEAM;
    if (walk_inside_row(dst, src, team_pack, member, walk, rank INDEXED(, lookup)))
        return;

    Target targets[UNROLL];
    offset_t firsts[UNROLL];
    Place heads[UNROLL];
    bool valid[UNROLL];
    Pack packs[UNROLL];

    find_targets(targets, dst, team_pack + member, walk, rank);
    UNROLLED for (int u = 0; u < UNROLL; u++)
        firsts[u] = targets[u].first;
    locate(heads, firsts, UNROLL, &walk->layout, rank);
    UNROLLED for (int u = 0; u < UNROLL; u++)
        valid[u] = true INDEXED(&&look_up(lookup, &heads[u]));
    UNROLLED for (int u = 0; u < UNROLL; u++) {
        if (LANES == 1 || has_contiguous_source(targets[u], walk, rank))
            packs[u] = valid[u] ? load_run(src + heads[u].src) : empty_pack();
        else
            packs[u] = load_lanes(src, targets[u], walk, rank INDEXED(, lookup));
    }
    UNROLLED for (int u = 0; u < UNROLL; u++)
        store_lanes(dst + targets[u].dst, targets[u].count,
                    apply(packs[u], LANES, walk->constants));
}
