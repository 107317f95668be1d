/* The map engine, for the pieces of several sources. OpenCL 1.2 cannot keep buffers in a table, so
 * each is an argument of its own. Pieces may share one. */

#define SOURCE_PARAMETER(i) , Input src##i
#define SOURCE_CASE(i) case i: src = src##i; break;

/* The last of `count` records, `pitch` words apart, whose first word is at most `key`. */
INLINE uint find_piece(const offset_t *records, uint pitch, uint count, offset_t key)
{
    uint low = 0;
    while (count > 1) {
        const uint half_count = count / 2;
        low += records[(low + half_count) * pitch] <= key ? half_count : 0;
        count -= half_count;
    }
    return low;
}

typedef struct {
    offset_t count, pitch, rank;
} Walks;

/* Each team works on one piece. */
kernel void join_walk(const Table table, Output dst EACH_SOURCE(SOURCE_PARAMETER))
{
    const Walks *walks = (const Walks *)table.words;
    const offset_t *records = (const offset_t *)(walks + 1);
    const uint piece = find_piece(records, walks->pitch, walks->count, get_global_id(0) / TEAM);
    const Walk *walk = (const Walk *)&records[piece * walks->pitch];
    Input src = 0;
    switch (walk->source) { EACH_SOURCE(SOURCE_CASE) }
    run_walk(dst, src, walk, walks->rank);
}

typedef struct {
    offset_t start, source, origin, column_stride, row_stride, plane_stride;
} ColumnPiece;

/* The pieces lie side by side in each row. */
kernel void join_columns(const Table table, Output dst EACH_SOURCE(SOURCE_PARAMETER))
{
    const Columns *columns = (const Columns *)&table.words[1];
    const ColumnPiece *pieces = (const ColumnPiece *)(columns + 1);
    Cursor cursors[FEW_LANES];
    if (!place_cursors(cursors, columns))
        return;
    UNROLLED for (int lane = 0; lane < FEW_LANES; lane++) {
        Cursor *cursor = &cursors[lane];
        const uint i = find_piece(&pieces->start, sizeof(ColumnPiece) / sizeof(offset_t),
                                  table.words[0], cursor->column);
        Input src = 0;
        switch (pieces[i].source) { EACH_SOURCE(SOURCE_CASE) }
        cursor->src = src + (pieces[i].origin + cursor->plane * pieces[i].plane_stride +
                             (cursor->column - pieces[i].start) * pieces[i].column_stride);
        cursor->src_row_stride = (stride_t)pieces[i].row_stride;
    }
    run_columns(dst, cursors, columns);
}
