/* The compute engine: dst = evaluate(operands), in packs of LANES elements.
 *
 * The views are the operands, then the destination. Each one's size and Access are constants, and
 * so is the rank: once the loops are unrolled, only the chosen way to load is left, and views share
 * their divisions. A view of size 0 is of coordinates. If RAGGED, a pack may pass a row's end.
 *
 * EACH_OPERAND repeats a statement for each `view`. A loop would be unrolled too late for the
 * arrays inside it to become registers. */

#define DST OPERANDS
#define VIEWS (OPERANDS + 1)
#define EACH(i, count) UNROLLED for (int i = 0; i < (count); i++)

typedef enum {
    UNIFORM,  /* one value for all */
    DENSE,    /* all its elements side by side, and aligned */
    RUNS,     /* each pack's side by side, and aligned */
    SHIFTED,  /* small elements, side by side in rows no shorter than a pack */
    SPLAT,    /* one value for each row, which is no shorter than a pack */
    STRIDED,  /* anything */
    PERIODIC, /* the same for all of a work-item's packs */
    TURNED,   /* through a tile of local memory */
} Access;

typedef struct {
#if TILE
    offset_t height, height_log2, tiles_across, tiles_down;
    Divisor by_tiles_across, by_tiles_down;
#else
    offset_t count, band;
    Divisor by_band;
#endif
    offset_t width, origins[VIEWS], strides[VIEWS];
#if RANK > 1
    struct {
        Divisor period;
        offset_t jumps[VIEWS];
    } outer[RANK - 1]; /* as in a Layout */
#endif
#if CONSTANTS
    offset_t constants[CONSTANTS];
#endif
} Compute;

INLINE Pack result_of(const ulong *operands, const Compute *t)
{
#if CONSTANTS
    return pack_of(evaluate(operands, t->constants));
#else
    return pack_of(evaluate(operands, 0));
#endif
}

/* A table too large to be an argument comes in a buffer. */
#if SPILLED
#define PARAMETERS const Table table, Output dst, global const Compute *spilled SOURCE_PARAMETERS
#define THE_TABLE (*spilled)
#else
#define PARAMETERS const Compute table, Output dst SOURCE_PARAMETERS
#define THE_TABLE table
#endif

INLINE int size_of(int view)
{
    return SIZE_OF(view);
}

INLINE Access access_of(int view)
{
    return ACCESS_OF(view);
}

INLINE offset_t place_of(const Compute *t, int view, offset_t element)
{
    if (access_of(view) == UNIFORM || access_of(view) == DENSE)
        return t->origins[view] + (access_of(view) == DENSE ? element * size_of(view) : 0);
    offset_t place = t->origins[view] + element * t->strides[view];
#if RANK > 1
    EACH(d, RANK - 1)
        place += divide(element, t->outer[d].period) * t->outer[d].jumps[view];
#endif
    return place;
}

/* How many elements of its row are left, from this one on. */
INLINE offset_t rest_of_row(const Compute *t, offset_t element)
{
#if RAGGED
    return (divide(element, t->outer[0].period) + 1) * t->width - element;
#else
    return LANES;
#endif
}

INLINE ulong load_bits(Input src, int view, offset_t place)
{
    const int size = size_of(view);
    return size ? bits_of(load_element(src + place, size)) : (long)(stride_t)place;
}

/* One operand's part of a pack, in whichever form its Access loads. */
typedef struct {
    Pack pack;
    ulong lanes[LANES];
} Loaded;

INLINE ulong lane_of(const Loaded *loaded, int view, int lane)
{
    const Access access = access_of(view);
    if (access == DENSE || access == RUNS || access == SHIFTED)
        return bits_of(get_lane(loaded->pack, lane, size_of(view)));
    return loaded->lanes[lane];
}

INLINE void load_pack(Loaded *loaded, const Compute *t, Input src, int view, offset_t first)
{
    const Access access = access_of(view);
    const int size = size_of(view);
    const offset_t place = place_of(t, view, first);
    if (access == DENSE || access == RUNS) {
        loaded->pack = LANES > 1 ? load_aligned(src + place, LANES * size)
                                 : load_element(src + place, size);
    } else if (access == SHIFTED && rest_of_row(t, first) >= LANES) {
        loaded->pack = load_shifted(src + place, LANES * size, size);
    } else if (access == SHIFTED) {
        loaded->pack = empty_pack();
        EACH(lane, LANES) {
            const Pack element = load_element(src + place_of(t, view, first + lane), size);
            set_lane(&loaded->pack, lane, size, element);
        }
    } else if (access == UNIFORM || access == SPLAT) {
        const ulong head = load_bits(src, view, place);
        const ulong tail = load_bits(src, view, place_of(t, view, first + RAGGED * (LANES - 1)));
        EACH(lane, LANES)
            loaded->lanes[lane] = lane < rest_of_row(t, first) ? head : tail;
    } else {
        EACH(lane, LANES)
            loaded->lanes[lane] = load_bits(src, view, RAGGED ? place_of(t, view, first + lane)
                                                              : place + lane * t->strides[view]);
    }
}

INLINE void store_pack(Output dst, const Compute *t, const Loaded *loaded, offset_t first)
{
    Pack result = empty_pack();
    EACH(lane, LANES) {
        ulong operands[VIEWS];
        EACH_OPERAND(operands[view] = lane_of(&loaded[view], view, lane);)
        set_lane(&result, lane, size_of(DST), result_of(operands, t));
    }
    if (LANES > 1)
        store_aligned(dst + place_of(t, DST, first), LANES * size_of(DST), result);
    else
        store_element(dst + place_of(t, DST, first), size_of(DST), result);
}

#if TILE == 0

INLINE void compute_element(Output dst, const Input *sources, const Compute *t, offset_t element)
{
    ulong operands[VIEWS];
    EACH_OPERAND(operands[view] = load_bits(sources[view], view, place_of(t, view, element));)
    store_element(dst + place_of(t, DST, element), size_of(DST), result_of(operands, t));
}

/* This is the place to start reading. The elements are cut into packs, and those into bands; a
 * work-item makes the same pack of UNROLL bands in a row. */
kernel void compute(PARAMETERS)
{
    const Compute t = THE_TABLE;
    const Input sources[] = {SOURCES};
    const offset_t item = get_global_id(0), packs = t.count / LANES;
    const offset_t own = item + divide(item, t.by_band) * t.band * (UNROLL - 1);

    if (own < packs) {
        /* All the loads come first, so that they are in flight together. Past the end, the first
         * pack is made again: that costs less than a branch. */
        offset_t firsts[UNROLL];
        Loaded loaded[UNROLL][VIEWS];
        EACH(u, UNROLL) {
            firsts[u] = (own + u * t.band < packs ? own + u * t.band : own) * LANES;
            EACH_OPERAND(load_pack(&loaded[u][view], &t, sources[view], view,
                                   firsts[access_of(view) == PERIODIC ? 0 : u]);)
        }
        EACH(u, UNROLL)
            store_pack(dst, &t, loaded[u], firsts[u]);
    }
    if (item < t.count % LANES)
        compute_element(dst, sources, &t, packs * LANES + item);
}

#else

/* Which of the tiles a TURNED view goes through. */
INLINE int tile_of(int view)
{
    int before = 0;
    EACH(other, OPERANDS)
        before += other < view && access_of(other) == TURNED;
    return before;
}

/* The TURNED operands are contiguous down the columns, and the destination along the rows. A
 * work-group reads TILE elements of each by columns into local memory, and then works by rows. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void compute(PARAMETERS)
{
    local CELL tiles[TILES][TILE + MAX_TILE_HEIGHT];
    const Compute t = THE_TABLE;
    const Input sources[] = {SOURCES};
    const uint tile_height = 1 << t.height_log2, tile_width = TILE >> t.height_log2;
    const uint pitch = tile_width + 1; /* spreads a column over the banks */

    const offset_t strip = divide(get_group_id(0), t.by_tiles_down);
    const offset_t plane = divide(strip, t.by_tiles_across);
    const offset_t top = (get_group_id(0) - strip * t.tiles_down) * tile_height;
    const offset_t left = (strip - plane * t.tiles_across) * tile_width;
    const offset_t corner = (plane * t.height + top) * t.width + left;
    const uint height = min(t.height - top, (offset_t)tile_height);
    const uint width = min(t.width - left, (offset_t)tile_width);

    /* Clamping to the edge, rather than branching, keeps all the loads in flight. */
    const uint item = get_local_id(0), row = item & (tile_height - 1);
    EACH(view, OPERANDS) {
        if (access_of(view) != TURNED)
            continue;
        const offset_t start = place_of(&t, view, corner + min(row, height - 1) * t.width);
        EACH(i, TILE / GROUP) {
            const uint column = (i * GROUP + item) >> t.height_log2;
            tiles[tile_of(view)][row * pitch + column] =
                load_bits(sources[view], view, start + min(column, width - 1) * t.strides[view]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    _Pragma("unroll 1") for (uint done = 0; done < TILE; done += UNROLL * GROUP * LANES) {
        offset_t firsts[UNROLL];
        bool inside[UNROLL];
        Loaded loaded[UNROLL][VIEWS];
        EACH(u, UNROLL) {
            const uint cell = done + (u * GROUP + item) * LANES;
            const uint y = (cell << t.height_log2) / TILE, x = cell & (tile_width - 1);
            inside[u] = y < height && x < width;
            firsts[u] = corner + (inside[u] ? y * t.width + x : 0);
            EACH_OPERAND(if (access_of(view) == TURNED) {
                for (int lane = 0; lane < LANES; lane++)
                    loaded[u][view].lanes[lane] = tiles[tile_of(view)][y * pitch + x + lane];
            } else {
                load_pack(&loaded[u][view], &t, sources[view], view, firsts[u]);
            })
        }
        EACH(u, UNROLL) {
            if (inside[u])
                store_pack(dst, &t, loaded[u], firsts[u]);
        }
    }
}

#endif
