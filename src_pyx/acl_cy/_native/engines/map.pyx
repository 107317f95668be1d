"""The map engine: each piece of the destination is a Program of its source.

A tile spans dimension 0 and one other, `down`, and takes in every piece that it meets. So narrow
pieces are joined while the tile is in the cache, and the output is written in one pass.
"""

from acl_cy._native.core.layout cimport byte_offset, element_count, magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.tile cimport *
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport *
from acl_cy._native.kernels.move cimport LINE
from acl_cy._native.kernels.weave cimport SEGMENT, Weave, clear_weave, plan_weave, weave_rows
from acl_cy._native.plan.plan cimport Piece, View


cdef enum:
    SMALL_BYTES = 4096
    FEW = 64  # Elements that do not repay starting a tile.


cdef struct Job:
    const Step* step
    Tiling tiling
    int down
    bint weaves  # Whether `weave` makes whole rows from all the pieces.
    Weave weave


cdef inline Grid grid_of(const View* view, const Coordinates* at, const Job* job) noexcept nogil:
    return Grid(<char*>view.offset + byte_offset(&view.strides, at, job.tiling.rank),
                view.strides.bytes[0], stride_along(&view.strides, job.down), view.element_size)


cdef inline const Piece* piece_at(const Step* step, int64_t position) noexcept nogil:
    cdef int64_t low = 0, high = step.piece_count - 1 if position else 0, middle
    while low < high:
        middle = (low + high) // 2
        if step.pieces[middle].end <= position:
            low = middle + 1
        else:
            high = middle
    return &step.pieces[low]


cdef inline void map_pieces(const Job* job, const Coordinates* at, const Grid* dst, int64_t width,
                            int64_t rows, Worker* worker) noexcept nogil:
    cdef int axis = job.step.axis
    cdef int64_t start = at.values[axis], position = start, length
    cdef int64_t end = start + tile_extent(&job.tiling, at, axis)
    cdef const Piece* piece = piece_at(job.step, start)
    cdef Grid part = dst[0], src
    while position < end:
        length = min(piece.end, end) - position
        width = length if axis == 0 else width
        rows = length if axis == job.down else rows
        src = grid_of(&piece.src, at, job)
        src.start += (position - start - piece.start) * piece.src.strides.bytes[axis]
        transfer_tile(&part, &src, width, rows, &piece.program, worker)
        part.start += length * job.step.dst.strides.bytes[axis]
        position += length
        piece += 1


cdef void map_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef int64_t width = tile_extent(&job.tiling, at, 0), i
    cdef int64_t rows = tile_extent(&job.tiling, at, job.down)
    cdef Grid dst = grid_of(&job.step.dst, at, job)
    cdef const char* sources[SEGMENT]
    if job.tiling.writing == BUFFERED:
        dst.start = open_stream(&worker.stream, dst.start)
    if job.weaves:
        for i in range(job.step.piece_count):
            sources[i] = grid_of(&job.step.pieces[i].src, at, job).start
        weave_rows(&job.weave, dst.start, sources, rows)
    else:
        map_pieces(job, at, &dst, width, rows, worker)
    if job.tiling.writing == BUFFERED:
        commit_stream(&worker.stream, width * rows * dst.size)


cdef inline int fastest_dimension(const Step* step, const Piece* piece) noexcept nogil:
    """The dimension along which a source is read in order. Broadcast ones do not count."""
    cdef const int64_t* strides = <const int64_t*>&piece.src.strides.bytes
    cdef int fastest = NO_DIMENSION, d
    for d in range(step.shape.rank):
        if strides[d] and (d != step.axis or piece.end - piece.start > 1) and (
                fastest == NO_DIMENSION or magnitude(strides[d]) < magnitude(strides[fastest])):
            fastest = d
    return fastest


cdef inline bint choose_down(Job* job) noexcept nogil:
    """Choose the tiles' second dimension. True if a source lies along it: a transpose."""
    cdef const Step* step = job.step
    cdef int64_t width = step.shape.sizes[0], i
    cdef int d
    job.down = 1 if step.shape.rank > 1 else NO_DIMENSION
    for i in range(step.piece_count if step.shape.rank > 1 else 0):
        d = fastest_dimension(step, &step.pieces[i])
        if d > 0 and width * step.shape.sizes[d] >= FEW:
            job.down = d
            return True
    for d in range(2, step.shape.rank):
        if step.shape.sizes[job.down] < min(step.shape.sizes[d], FEW // width):
            job.down = d
    return False


cdef inline void cut_tiles(Job* job, int64_t min_rows, int64_t budget) noexcept nogil:
    cdef int64_t size = job.step.dst.element_size
    unit_tiles(&job.tiling, job.step)
    widen_tiles(&job.tiling, 0, size * min_rows, budget)
    widen_tiles(&job.tiling, job.down, size * job.tiling.window.dims[0].step, budget)


cdef inline void choose_tiles(Job* job) noexcept nogil:
    cdef const Step* step = job.step
    cdef const View* src = &step.pieces[0].src
    cdef bint transposes = choose_down(job)
    cdef int64_t size = step.dst.element_size, row = step.shape.sizes[0] * size
    cdef int64_t height = 1 if job.down == NO_DIMENSION else step.shape.sizes[job.down]
    cdef int64_t run = row // step.piece_count if step.axis == 0 else row, min_rows = 1
    if transposes or step.piece_count > 1 and run < LINE:
        # Read whole cache lines, and stay with a narrow piece long enough to repay turning to it.
        min_rows = min(height, max(LINE // src.element_size, 32))
    if transposes or src.strides.bytes[0] != src.element_size or step.dst.strides.bytes[0] != size:
        run = 0

    job.tiling.writing = choose_writing(&job.tiling, run)
    if job.tiling.writing == BUFFERED:
        cut_tiles(job, min_rows, STREAM_BYTES)
        if can_buffer(&job.tiling, step):
            return
        if (transposes and step.pieces[0].program.length == 0 and size <= 8
                and row >= FAR_COLUMN and height * size >= SEGMENT):
            job.tiling.writing = STREAMED
            min_rows = min(height, FAR_COLUMN // size)
            cut_tiles(job, min_rows, min_rows * far_row(size))
            return
        job.tiling.writing = CACHED
    cut_tiles(job, min_rows, LONG_TILE_BYTES if run >= LONG_RUN else TILE_BYTES)


cdef inline bint plan_joint_weave(Job* job) noexcept nogil:
    cdef const Step* step = job.step
    cdef const Piece* piece
    cdef Coordinates origin = Coordinates([0, 0, 0, 0, 0, 0, 0, 0])
    cdef Grid grid = grid_of(&step.dst, &origin, job)
    cdef int64_t i
    if not suits_weave(&grid, step.shape.sizes[0], tile_extent(&job.tiling, &origin, job.down)):
        return False
    clear_weave(&job.weave)
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        if piece.program.length:
            return False
        grid = grid_of(&piece.src, &origin, job)
        add_columns(&job.weave, i, &grid, 0, piece.end - piece.start)
    plan_weave(&job.weave)
    return True


cdef void run_in_tiles(const Step* step, int max_threads) noexcept nogil:
    cdef const View* src = &step.pieces[0].src
    cdef int64_t count = element_count(&step.shape), size = step.dst.element_size
    cdef Job job
    job.step = step
    job.tiling.traffic = count * (size + src.element_size)
    job.tiling.nanoseconds = job.tiling.traffic // 48
    if src.strides.bytes[0] != src.element_size or step.shape.sizes[0] * size < LINE:
        job.tiling.nanoseconds += count // 8

    choose_tiles(&job)
    job.weaves = (step.piece_count > 1 and step.axis == 0 and job.down != NO_DIMENSION
                  and plan_joint_weave(&job))
    run_tiles(map_tile, &job, &job.tiling, max_threads)


cdef inline Grid plane_of(const View* view) noexcept nogil:
    return Grid(<char*>view.offset, view.strides.bytes[0], view.strides.bytes[1], view.element_size)


cdef void run_map(const Step* step, int max_threads) noexcept nogil:
    """Run a simplified step whose views hold addresses. A small one is a tile already."""
    cdef int64_t width = step.shape.sizes[0], rows = step.shape.sizes[1], i
    if step.shape.rank > 2 or width * rows * step.dst.element_size > SMALL_BYTES:
        run_in_tiles(step, max_threads)
        return
    cdef const Piece* piece
    cdef Grid dst = plane_of(&step.dst), src
    cdef Worker worker
    start_worker(&worker, False)
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        if step.axis == 0:
            width = piece.end - piece.start
        else:
            rows = piece.end - piece.start
        src = plane_of(&piece.src)
        dst.start = <char*>step.dst.offset + piece.start * step.dst.strides.bytes[step.axis]
        transfer_tile(&dst, &src, width, rows, &piece.program, &worker)
