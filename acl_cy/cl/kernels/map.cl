/* The map engine, for one source. */

typedef struct {
    offset_t count;
    Place origin;
    offset_t constants[CONSTANTS];
} Dense;

/* Both sides are contiguous and aligned. This is the place to start reading. */
kernel void map_dense(const Table table, Output dst, Input src)
{
    const Dense *dense = (const Dense *)table.words;
    const offset_t whole = dense->count / LANES;
    dst += dense->origin.dst;
    src += dense->origin.src;

    /* All the loads come first, so that they are in flight together. */
    const offset_t group = get_local_size(0);
    const offset_t first = get_group_id(0) * group * DENSE_UNROLL + get_local_id(0);
    Pack packs[DENSE_UNROLL];
    UNROLLED for (int u = 0; u < DENSE_UNROLL; u++) {
        const offset_t pack = first + u * group;
        packs[u] = pack < whole ? load_aligned(src + pack * (LANES * SRC_SIZE), LANES * SRC_SIZE)
                                : empty_pack();
    }
    UNROLLED for (int u = 0; u < DENSE_UNROLL; u++) {
        const offset_t pack = first + u * group;
        const Pack result = apply(packs[u], LANES, dense->constants);
        if (pack < whole)
            store_aligned(dst + pack * (LANES * DST_SIZE), LANES * DST_SIZE, result);
    }

    if (get_global_id(0) < dense->count % LANES) {
        const offset_t i = whole * LANES + get_global_id(0);
        const Pack last = load_element(src + i * SRC_SIZE, SRC_SIZE);
        store_element(dst + i * DST_SIZE, DST_SIZE, apply(last, 1, dense->constants));
    }
}

kernel void map_walk(const Table table, Output dst, Input src)
{
    run_walk(dst, src, (const Walk *)&table.words[1], table.words[0]);
}

typedef struct {
    offset_t rank, width, height, tile_height_log2;
    offset_t tiles_across, tiles_down;
    Divisor by_tiles_across, by_tiles_down;
    Place column_stride, row_stride;
    offset_t constants[CONSTANTS];
    Layout planes;
} Transpose;

#if SRC_SIZE == 16
typedef Pack Cell;
#define to_cell(pack) (pack)
#define from_cell(cell) (cell)
#else
typedef SRC_BITS Cell;
#define to_cell bits_of
#define from_cell pack_of
#endif

/* Spreads a column of the tile over the banks of local memory. */
#define TILE_PADDING (SRC_SIZE < 4 ? 4 / SRC_SIZE : 1)

/* The source is contiguous down the columns and the destination along the rows. A work-group turns
 * one tile around in local memory. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void map_transpose(const Table table, Output dst, Input src)
{
    local Cell tile[TILE + MAX_TILE_HEIGHT * TILE_PADDING];
    const Transpose *t = (const Transpose *)table.words;
    const uint tile_height = 1 << t->tile_height_log2, tile_width = TILE >> t->tile_height_log2;
    const uint pitch = tile_width + TILE_PADDING;

    const offset_t strip = divide(get_group_id(0), t->by_tiles_across);
    const offset_t plane = divide(strip, t->by_tiles_down);
    const offset_t left = (get_group_id(0) - strip * t->tiles_across) * tile_width;
    const offset_t top = (strip - plane * t->tiles_down) * tile_height;
    const uint height = min(t->height - top, (offset_t)tile_height);
    const uint width = min(t->width - left, (offset_t)tile_width);
    Place corner;
    locate(&corner, &plane, 1, &t->planes, t->rank);
    corner = advance(advance(corner, top, t->row_stride), left, t->column_stride);

    /* Clamping to the edge, rather than branching, keeps all the loads in flight. */
    const uint item = get_local_id(0), row = item & (tile_height - 1);
    const Place start = advance(corner, min(row, height - 1), t->row_stride);
    UNROLLED for (uint i = 0; i < TILE; i += GROUP) {
        const uint column = (i + item) >> t->tile_height_log2;
        const Place place = advance(start, min(column, width - 1), t->column_stride);
        tile[row * pitch + column] = to_cell(load_element(src + place.src, SRC_SIZE));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLLED for (uint i = 0; i < TILE; i += GROUP) {
        const uint y = ((i + item) << t->tile_height_log2) / TILE;
        const uint x = (i + item) & (tile_width - 1);
        const Pack result = apply(from_cell(tile[y * pitch + x]), 1, t->constants);
        const offset_t place = corner.dst + y * t->row_stride.dst + x * DST_SIZE;
        if (y < height && x < width)
            store_element(dst + place, DST_SIZE, result);
    }
}
