"""The scatter engine: turns a tile's coordinates into offsets in the table, and then uses those.

Each thread goes through its share in order, and no two shares write to one element. Where no
dimension tells the elements apart, each share is a part of the table, and skips the other updates.
"""

from acl_cy._native.core.iteration cimport advance, cover_shape, split_dimension
from acl_cy._native.core.layout cimport byte_offset, ceil_div, element_count, magnitude
from acl_cy._native.engines.index cimport report_index, widen_indices
from acl_cy._native.engines.tile cimport Grid, grid_at, is_packed, packed
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport Worker
from acl_cy._native.kernels.gather cimport Indices, are_in_range, gather_items, is_index_type
from acl_cy._native.kernels.move cimport LINE, Items, prefetch_bytes
from acl_cy._native.kernels.scatter cimport *
from acl_cy._native.plan.plan cimport Span, View
from acl_cy._native.plan.scatter cimport *
from acl_cy._native.plan.simplify cimport swap_dimensions
from acl_cy._native.runtime.scheduler cimport thread_budget

cdef enum:
    CHUNK = 512             # Items in a tile.
    STRIP_BYTES = 256       # The narrowest share of the table's rows.
    SHARE_BYTES = 64 << 10  # Of traffic.
    NEAR_BYTES = 1 << 20    # A table of this size stays in the cache.
    ROW_BYTES = 64 << 10    # The longest row of the table that is fetched ahead whole.


cdef struct Job:
    const Step* step
    Tiling tiling  # Its one dimension counts the shares.
    Transfer transfer
    int64_t size   # Of an item: an element, or a slice of them.
    int64_t width, rows  # A whole tile's extents.
    int split      # The dimension that is shared out; with none, the table is.
    Span reach     # The offsets that a tile can have in the table.
    bint picks     # Whether the kernels follow the indices themselves, with no list of offsets.
    bint failed
    int64_t bad_index, bad_limit


cdef struct Tile:
    Coordinates at
    int64_t width, rows
    int64_t places[CHUNK]   # Each item's offset in the table, from `reach.start`, for index 0,
    int64_t sources[CHUNK]  # and in the values.
    int64_t targets[CHUNK]


cdef inline Grid grid_of(const Job* job, const View* view, const Tile* tile) noexcept nogil:
    cdef int64_t start = view.offset + byte_offset(&view.strides, &tile.at, job.step.shape.rank)
    return Grid(<char*>start, view.strides.bytes[0], view.strides.bytes[1], view.element_size)


cdef inline bint is_far(const Job* job) noexcept nogil:
    return job.reach.end - job.reach.start > NEAR_BYTES


cdef inline bint is_one_row(const Grid* grid, const Tile* tile) noexcept nogil:
    return tile.rows == 1 or grid.pitch == tile.width * grid.step


cdef bint find_targets(const Job* job, Tile* tile, Worker* worker) noexcept nogil:
    """False if a coordinate is out of range."""
    cdef const Scatter* scatter = scatter_of(job.step)
    cdef const View* view = indices_of(job.step)
    cdef Grid grid = grid_of(job, view, tile)
    cdef bint direct = (view.data_type in (S32, S64) and not view.byte_swapped
                        and is_one_row(&grid, tile))
    cdef Coordinate coordinate
    cdef int k
    for k in range(scatter.depth):
        coordinate = Coordinate(grid.start, grid.size, grid.step, scatter.limits[k],
                                scatter.strides[k])
        if not direct:
            widen_indices(worker.indices, view, &grid, tile.width, tile.rows, SATURATE, worker)
            coordinate.start, coordinate.size, coordinate.pitch = <char*>worker.indices, 8, 8
        if not add_coordinate(tile.targets, &tile.targets[0] if k else &tile.places[0], &coordinate,
                              tile.width * tile.rows):
            return False
        grid.start += scatter.pitch
    return True


cdef inline Cursor cursor_of(Grid grid, const Tile* tile) noexcept nogil:
    """It leads by a tile."""
    return Cursor(grid.start, grid.step, grid.pitch,
                  tile.rows * grid.pitch if tile.rows > 1 else tile.width * grid.step)


cdef bint pick_tile(const Job* job, const Tile* tile, Worker* worker) noexcept nogil:
    cdef const Scatter* scatter = scatter_of(job.step)
    cdef const View* view = indices_of(job.step)
    cdef Grid indices = grid_of(job, view, tile)
    if view.data_type != S64 or view.byte_swapped or indices.step != 8:
        widen_indices(worker.indices, view, &indices, tile.width, tile.rows, SATURATE, worker)
        indices = packed(<char*>worker.indices, tile.width, 8)
    cdef Picks picks
    picks.table = cursor_of(grid_of(job, table_of(job.step), tile), tile)
    picks.values = cursor_of(grid_of(job, values_of(job.step), tile), tile)
    picks.indices, picks.width, picks.rows = cursor_of(indices, tile), tile.width, tile.rows
    picks.limit, picks.stride = scatter.limits[0], scatter.strides[0]
    if job.transfer == COMBINE:
        return combine_picks(&picks, scatter.opcode, job.step.dst.data_type)
    return move_picks(&picks, job.size, job.transfer == FETCH)


cdef inline bint is_plainly_in_range(const Job* job, const Tile* tile) noexcept nogil:
    """A quick test, which fails for some tiles that are in range."""
    cdef const View* view = indices_of(job.step)
    cdef Grid grid = grid_of(job, view, tile)
    cdef Indices indices = Indices(grid.start, grid.size, tile.width * tile.rows, 0,
                                   scatter_of(job.step).limits[0])
    return (scatter_of(job.step).depth == 1 and is_index_type(view.data_type)
            and not view.byte_swapped and is_packed(&grid, tile.width, tile.rows)
            and are_in_range(&indices))


cdef void find_bad_index(Job* job, const Tile* tile, Worker* worker) noexcept nogil:
    cdef const Scatter* scatter = scatter_of(job.step)
    cdef const View* view = indices_of(job.step)
    cdef Grid grid = grid_of(job, view, tile), one
    cdef int64_t index = 0, i
    cdef int k
    for i in range(tile.width * tile.rows):
        one = grid_at(&grid, i % tile.width, i // tile.width)
        for k in range(scatter.depth):
            widen_indices(&index, view, &one, 1, 1, SATURATE, worker)
            if not -scatter.limits[k] <= index < scatter.limits[k]:
                widen_indices(&job.bad_index, view, &one, 1, 1, WRAP, worker)
                job.bad_limit = scatter.limits[k]
                return
            one.start += scatter.pitch


cdef void fetch_tile(const Job* job, const Tile* tile, Worker* worker) noexcept nogil:
    cdef Grid values = grid_of(job, values_of(job.step), tile)
    cdef int64_t count = tile.width * tile.rows, y
    cdef int64_t run = count if is_one_row(&values, tile) else tile.width
    cdef Items items = Items(NULL, values.step,
                             grid_of(job, table_of(job.step), tile).start + job.reach.start, 1, run,
                             job.size, worker.streams, 1, 0, 0)
    cdef Indices targets = Indices(NULL, 8, run, run, job.reach.end - job.reach.start)
    for y in range(count // run):
        items.dst, targets.start = values.start + y * values.pitch, <char*>&tile.targets[y * run]
        gather_items(&items, &targets)


cdef void update_tile(const Job* job, Tile* tile, Span own, Worker* worker) noexcept nogil:
    """Apply the updates whose targets are in `own`."""
    cdef int64_t reach = job.reach.end - job.reach.start, kept = 0, target, i
    cdef Updates updates = Updates(
        grid_of(job, table_of(job.step), tile).start + job.reach.start, NULL,
        grid_of(job, values_of(job.step), tile).start, NULL, tile.width * tile.rows, job.size,
        is_far(job))
    updates.targets, updates.sources = &tile.targets[0], &tile.sources[0]
    if own.end - own.start < reach:
        for i in range(updates.count):
            target = tile.targets[i]
            tile.targets[kept], worker.indices[kept] = target, tile.sources[i]
            kept += (own.start <= target) & (target < own.end)
        updates.sources, updates.count = &worker.indices[0], kept
    if job.transfer == REPLACE:
        replace_items(&updates)
    else:
        combine_items(&updates, scatter_of(job.step).opcode, job.step.dst.data_type)


cdef void lay_out(Tile* tile, const Job* job, int64_t width, int64_t rows) noexcept nogil:
    """Smaller tiles have fewer rows, or one shorter one, and so use the start of these."""
    cdef const View* table = table_of(job.step)
    cdef const View* values = values_of(job.step)
    cdef int64_t x, y
    for y in range(rows):
        for x in range(width):
            tile.places[y * width + x] = (x * table.strides.bytes[0] + y * table.strides.bytes[1]
                                          - job.reach.start)
            tile.sources[y * width + x] = x * values.strides.bytes[0] + y * values.strides.bytes[1]


cdef inline void prefetch_next_row(const Job* job, const Tile* tile) noexcept nogil:
    """Hardware cannot follow accesses that jump about a row, so fetch a part of the next one."""
    cdef Grid table = grid_of(job, table_of(job.step), tile)
    cdef int64_t reach = job.reach.end - job.reach.start, length = job.step.shape.sizes[0]
    if (tile.rows == 1 < job.step.shape.sizes[1] and table.pitch
            and 4 * LINE < reach <= min(length * LINE, ROW_BYTES)):
        prefetch_bytes(table.start + table.pitch + job.reach.start
                       + reach * tile.at.values[0] // length, reach * tile.width // length + LINE)


cdef inline bint run_tile(const Job* job, Tile* tile, Span own, Worker* worker) noexcept nogil:
    """False if an index is out of range."""
    if job.transfer < FETCH:
        return is_plainly_in_range(job, tile) or find_targets(job, tile, worker)
    if job.tiling.traffic > 4 * NEAR_BYTES:
        prefetch_next_row(job, tile)
    if job.picks:
        return pick_tile(job, tile, worker)
    if not find_targets(job, tile, worker):
        return False
    if job.transfer == FETCH:
        fetch_tile(job, tile, worker)
    else:
        update_tile(job, tile, own, worker)
    return True


cdef void run_share(void* context, const Coordinates* share, Worker* worker) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef int64_t shares = job.tiling.window.dims[0].end
    cdef Dimension own = Dimension(0, job.reach.end - job.reach.start, 1)
    cdef int rank = job.step.shape.rank, d
    cdef Window window
    cdef Tile tile
    cover_shape(&window, &job.step.shape)
    if job.split == NO_DIMENSION:
        own = split_dimension(own, share.values[0], shares)
    else:
        window.dims[job.split].step = grain(job)
        window.dims[job.split] = split_dimension(window.dims[job.split], share.values[0], shares)
    window.dims[0].step = min(job.width, window.dims[0].end - window.dims[0].start)
    window.dims[1].step = min(job.rows, window.dims[1].end - window.dims[1].start)
    for d in range(rank):
        tile.at.values[d] = window.dims[d].start
        window.dims[d].step = window.dims[d].step if d < 2 else 1
    if not job.picks:
        lay_out(&tile, job, window.dims[0].step, window.dims[1].step)
    while not job.failed:
        tile.width = min(window.dims[0].step, window.dims[0].end - tile.at.values[0])
        tile.rows = min(window.dims[1].step, window.dims[1].end - tile.at.values[1])
        if not run_tile(job, &tile, Span(own.start, own.end), worker):
            job.failed = True
            find_bad_index(job, &tile, worker)
        if not advance(&tile.at, &window, rank):
            return


cdef inline int64_t grain(const Job* job) noexcept nogil:
    """Shares are multiples of this, so that few cache lines are written by two."""
    return max(STRIP_BYTES // max(magnitude(job.step.dst.strides.bytes[job.split]), 1), 1)


cdef int64_t choose_shares(Job* job, int threads) noexcept nogil:
    """Sets `split`. A share of a dimension that the table moves along reads only part of that."""
    cdef const Step* step = job.step
    cdef int64_t traffic = job.tiling.traffic, most = 1, shares
    cdef int64_t wanted = min(traffic // SHARE_BYTES, max(16 * threads, traffic // NEAR_BYTES))
    cdef int best = NO_DIMENSION, d
    cdef bint moves
    for moves in (True, False):
        for d in reversed(range(step.shape.rank)):
            job.split = d
            shares = min(step.shape.sizes[d] // grain(job), wanted)
            if ((table_of(step).strides.bytes[d] != 0) == moves and shares > most
                    and most < 4 * threads and (moves or job.transfer <= FETCH)):
                best, most = d, shares
    job.split = best
    if best != NO_DIMENSION or job.transfer <= FETCH:
        return most
    # Every share reads all the indices, which is worth it only if the updates cost more.
    return max(min(threads, wanted, job.size // 32 + (4 if is_far(job) else 0)), 1)


cdef void cut_tiles(Job* job, Step* step, int threads) noexcept nogil:
    cdef int64_t count
    cdef int d
    job.size = step.dst.element_size
    if has_slices(step):
        job.size *= step.shape.sizes[0]
        step.shape.sizes[0] = 1
        for d in range(1, step.shape.rank):
            swap_dimensions(step, d - 1, d)
    step.shape.rank = max(step.shape.rank, 2)
    count = element_count(&step.shape)
    job.tiling.traffic = count * (indices_of(step).element_size * scatter_of(step).depth
                                  + (2 * job.size if job.transfer >= FETCH else 0))
    job.tiling.nanoseconds = streaming_time(job.tiling.traffic) + count // 2
    job.reach = indexed_span(scatter_of(step))
    cdef int64_t shares = choose_shares(job, threads)
    job.tiling.window.dims[0] = Dimension(0, shares, 1)
    # A list of offsets lets a table that is far be prefetched, or shared out.
    job.picks = (job.transfer >= FETCH and scatter_of(step).depth == 1 and job.size in (1, 2, 4, 8)
                 and (job.transfer != COMBINE or job.size == step.dst.element_size)
                 and not (is_far(job) and table_of(step).strides.bytes[0] == 0)
                 and (job.split != NO_DIMENSION or shares == 1))

    job.width = step.shape.sizes[0]
    if job.split == 0:
        job.width = ceil_div(ceil_div(job.width, grain(job)), shares) * grain(job)
    job.rows = min(max(CHUNK // job.width, 1), step.shape.sizes[1])
    job.width = min(job.width, CHUNK)
    stretch(&job.reach, job.width, table_of(step).strides.bytes[0])
    stretch(&job.reach, job.rows, table_of(step).strides.bytes[1])


cdef StatusCode run_scatter(const char* name, Step* step, int max_threads,
                            Status* status) noexcept nogil:
    """Run a step whose views hold addresses."""
    cdef Job job
    job.step = job.tiling.step = step
    job.transfer, job.failed, job.bad_limit = scatter_of(step).transfer, False, -1
    cut_tiles(&job, step, max_threads or thread_budget())
    job.tiling.rank = 1
    job.tiling.writing = CACHED
    if job.transfer == FETCH and choose_writing(&job.tiling, job.size) == STREAMED:
        job.tiling.writing = STREAMED
    run_tiles(run_share, &job, &job.tiling, max_threads)
    if not job.failed:
        return OK

    # Which thread failed first is a matter of chance, so look again in order.
    job.transfer, job.failed, job.bad_limit, job.split = CHECK, False, -1, NO_DIMENSION
    job.tiling.window.dims[0].end, job.rows, job.picks = 1, 1, False
    run_tiles(run_share, &job, &job.tiling, 1)
    return report_index(name, indices_of(step), job.bad_index, job.bad_limit, status)
