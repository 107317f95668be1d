/* The index engine. */

#define BUFFERS \
    Output restrict dst, Input restrict src, Input restrict indices, global Fault *restrict faults

typedef struct {
    LookupTable lookup;
    offset_t rank;
    Walk walk;
} IndexWalk;

kernel void index_walk(const Table table, BUFFERS)
{
    const IndexWalk *t = (const IndexWalk *)table.words;
    Lookup lookup = begin_lookup(indices, &t->lookup);
    run_walk(dst, src, &t->walk, t->rank, &lookup);
    end_lookup(&lookup, &t->lookup, faults);
}

typedef struct {
    LookupTable lookup;
    Columns columns;
    Place origin, column_stride, row_stride, plane_stride;
} IndexColumns;

/* Each row has the same indices, which are therefore read once for many rows. */
kernel void index_columns(const Table table, BUFFERS)
{
    const IndexColumns *t = (const IndexColumns *)table.words;
    Lookup lookup = begin_lookup(indices, &t->lookup);
    Cursor cursors[FEW_LANES];
    if (!place_cursors(cursors, &t->columns))
        return;
    UNROLLED for (int lane = 0; lane < FEW_LANES; lane++) {
        Cursor *cursor = &cursors[lane];
        Place place = advance(t->origin, cursor->column, t->column_stride);
        place = advance(place, cursor->plane, t->plane_stride);
        cursor->src = look_up(&lookup, &place) ? src + place.src : 0;
        cursor->src_row_stride = (stride_t)t->row_stride.src;
    }
    run_columns(dst, cursors, &t->columns);
    end_lookup(&lookup, &t->lookup, faults);
}

typedef struct {
    LookupTable lookup;
    offset_t rank, count;
    Layout layout;
} IndexCheck;

/* For an empty result, whose indices must be in range all the same. */
kernel void index_check(const Table table, BUFFERS)
{
    const IndexCheck *t = (const IndexCheck *)table.words;
    const offset_t i = min((offset_t)get_global_id(0), t->count - 1);
    Lookup lookup = begin_lookup(indices, &t->lookup);
    Place place;
    locate(&place, &i, 1, &t->layout, t->rank);
    look_up(&lookup, &place);
    end_lookup(&lookup, &t->lookup, faults);
}
