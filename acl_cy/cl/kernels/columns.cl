/* The kernel for narrow rows whose columns each come from somewhere else.
 *
 * A work-item finds the sources of a few neighbouring elements once, then follows them down.
 * Rows are taken a band at a time, which is wide enough for whole teams to store side by side. */

typedef struct {
    offset_t items, items_per_plane, items_per_band;
    Divisor by_items_per_plane, by_items_per_band, by_width;
    offset_t width, height, band_height, depth; /* a work-item visits `depth` bands */
    offset_t dst_origin, dst_row_stride, dst_plane_stride;
    offset_t packed; /* the destination's rows are dense and aligned */
} Columns;

typedef struct {
    offset_t column, row, plane;
    Input src; /* null for zeros */
    long src_row_stride;
} Cursor;

/* Fill in the coordinates of this work-item's cursors. False if it has no work. */
INLINE bool place_cursors(Cursor *cursors, const Columns *columns)
{
    const offset_t plane = divide(get_global_id(0), columns->by_items_per_plane);
    const offset_t item = get_global_id(0) - plane * columns->items_per_plane;
    const offset_t block = divide(item, columns->by_items_per_band);
    UNROLLED for (int lane = 0; lane < FEW_LANES; lane++) {
        const offset_t element = (item - block * columns->items_per_band) * FEW_LANES + lane;
        const offset_t row = divide(element, columns->by_width);
        cursors[lane].column = element - row * columns->width;
        cursors[lane].row = block * columns->depth * columns->band_height + row;
        cursors[lane].plane = plane;
    }
    return get_global_id(0) < columns->items;
}

INLINE Pack load_cursors(Cursor *cursors, const Columns *columns, offset_t rows_down, bool checked)
{
    Pack pack = empty_pack();
    UNROLLED for (int lane = 0; lane < FEW_LANES; lane++) {
        Cursor *cursor = &cursors[lane];
        if (!checked || (cursor->src && cursor->row + rows_down < columns->height))
            set_lane(&pack, lane, SRC_SIZE, load_element(cursor->src, SRC_SIZE));
        if (!checked || cursor->src)
            cursor->src += columns->band_height * cursor->src_row_stride;
    }
    return pack;
}

INLINE Output destination(Output dst, const Cursor *cursor, const Columns *columns,
                          offset_t rows_down)
{
    return dst + (columns->dst_origin + cursor->plane * columns->dst_plane_stride +
                  (cursor->row + rows_down) * columns->dst_row_stride + cursor->column * DST_SIZE);
}

INLINE void run_columns(Output dst, Cursor *cursors, const Columns *columns)
{
    const offset_t band = columns->band_height, end = columns->depth * band;
    offset_t down = 0;
    bool regular = columns->packed;
    UNROLLED for (int lane = 0; lane < FEW_LANES; lane++) {
        INDEXED(regular &= cursors[lane].src != 0;)
        if (cursors[lane].src)
            cursors[lane].src += cursors[lane].row * cursors[lane].src_row_stride;
    }

    for (; regular && down < end &&
           cursors[FEW_LANES - 1].row + down + (BANDS - 1) * band < columns->height;
         down += BANDS * band) {
        Pack packs[BANDS];
        UNROLLED for (int b = 0; b < BANDS; b++)
            packs[b] = load_cursors(cursors, columns, 0, false);
        UNROLLED for (int b = 0; b < BANDS; b++)
            store_aligned(destination(dst, cursors, columns, down + b * band), FEW_LANES * DST_SIZE,
                          apply(packs[b], FEW_LANES, 0));
    }

    for (; down < end && cursors[0].row + down < columns->height; down += band) {
        const Pack pack = apply(load_cursors(cursors, columns, down, true), FEW_LANES, 0);
        UNROLLED for (int lane = 0; lane < FEW_LANES; lane++) {
            if (cursors[lane].row + down < columns->height)
                store_element(destination(dst, &cursors[lane], columns, down), DST_SIZE,
                              get_lane(pack, lane, DST_SIZE));
        }
    }
}
