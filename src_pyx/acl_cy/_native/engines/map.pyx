"""The map engine: each piece of the destination is a Program of its source.

A tile takes in every piece that it meets. So narrow pieces are joined while the tile is in the
cache, and the output is written in one pass.
"""

from libc.stdint cimport intptr_t

from acl_cy._native.core.layout cimport clear_strides, element_count, magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.index cimport run_index
from acl_cy._native.engines.planes cimport *
from acl_cy._native.engines.tile cimport Grid, add_columns, suits_weave, transfer_tile
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport Worker, commit_stream, open_stream, start_worker
from acl_cy._native.kernels.move cimport LINE
from acl_cy._native.kernels.weave cimport SEGMENT, Weave, clear_weave, plan_weave, weave_rows
from acl_cy._native.plan.plan cimport INDEX, Piece, View
from acl_cy._native.plan.simplify cimport simplify

cdef enum:
    WIDEST_ITEM = 256
    SHORT_PLANE = 128
    LONGEST_PATTERN = 1024


cdef struct Job:
    Planes planes
    bint weaves  # Whether `weave` makes whole rows from all the pieces.
    Weave weave


cdef void run_map(const Step* step, int max_threads) noexcept nogil:
    """Run a simplified step whose views hold addresses. Start reading here: a step of one tile."""
    if not is_one_tile(step):
        if step.shape.rank < 3 or step.piece_count > 1 or step.pieces.program.length:
            run_in_tiles(step, max_threads)
        else:
            run_permutation(step, max_threads)
        return
    cdef int64_t width = step.shape.sizes[0], rows = step.shape.sizes[1], i
    cdef const Piece* piece
    cdef Grid dst = whole_grid(&step.dst), src
    cdef Worker worker
    start_worker(&worker, False)
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        if step.axis == 0:
            width = piece.end - piece.start
        else:
            rows = piece.end - piece.start
        src = whole_grid(&piece.src)
        dst.start = <char*>step.dst.offset + piece.start * step.dst.strides.bytes[step.axis]
        transfer_tile(&dst, &src, width, rows, &piece.program, &worker)


cdef void run_permutation(const Step* given, int max_threads) noexcept nogil:
    """A copy of three dimensions or more, whose lowest ones may be too short to make a tile."""
    cdef Piece piece = given.pieces[0]
    cdef Step step = given[0]
    cdef int32_t offsets[LONGEST_PATTERN]
    cdef Status unused
    cdef int64_t size = step.dst.element_size
    step.pieces = &piece
    if (piece.src.strides.bytes[0] == step.dst.strides.bytes[0] == size
            and step.shape.sizes[0] * size <= WIDEST_ITEM
            and magnitude(piece.src.strides.bytes[1]) > magnitude(piece.src.strides.bytes[2])):
        # Rows stay whole while the dimensions above them are transposed, so they are the elements.
        step.dst.element_size = piece.src.element_size = step.shape.sizes[0] * size
        step.shape.sizes[0] = 1
        simplify(&step)
    if list_pattern(&step, offsets):
        run_index(NULL, &step, True, max_threads, &unused)
    else:
        run_in_tiles(&step, max_threads)


cdef bint list_pattern(Step* step, int32_t* offsets) noexcept nogil:
    """Turn short lowest dimensions into one, gathered through a list of their source offsets."""
    cdef View* src = &step.pieces.src
    cdef int64_t size = step.dst.element_size, count = 1, lowest = 0, reach = 0, stride, i
    cdef int dims = 0
    if step.shape.rank < 3 or step.shape.sizes[0] * step.shape.sizes[1] > SHORT_PLANE:
        return False
    offsets[0] = 0
    while (dims < step.shape.rank - 1 and step.dst.strides.bytes[dims] == count * size
           and count * step.shape.sizes[dims] <= LONGEST_PATTERN
           and magnitude(src.strides.bytes[dims]) < 1 << 20):
        stride = src.strides.bytes[dims]
        for i in range(count, count * step.shape.sizes[dims]):
            offsets[i] = offsets[i - count] + stride
        count *= step.shape.sizes[dims]
        lowest += min(stride, 0) * (step.shape.sizes[dims] - 1)
        reach += magnitude(stride) * (step.shape.sizes[dims] - 1)
        dims += 1
    if dims < 2 or element_count(&step.shape) < 4 * count:
        return False
    for i in range(count):
        offsets[i] -= lowest
    step.engine = INDEX
    step.lookup.indices = src[0]
    step.lookup.index_count, step.lookup.limit, step.lookup.stride = count, reach + 1, 1
    step.lookup.indices.data_type, step.lookup.indices.element_size = S32, 4
    step.lookup.indices.offset, step.lookup.indices.byte_swapped = <intptr_t>offsets, False
    clear_strides(&step.lookup.indices.strides)
    step.lookup.indices.strides.bytes[0] = 4
    src.offset += lowest
    src.strides.bytes[0] = 0
    step.shape.sizes[0] = count
    for i in range(1, dims):
        step.shape.sizes[i] = 1
    simplify(step)
    return True


cdef void run_in_tiles(const Step* step, int max_threads) noexcept nogil:
    cdef const View* src = &step.pieces[step.piece_count // 2].src
    cdef int64_t count = element_count(&step.shape), size = step.dst.element_size
    cdef bint in_order = src.strides.bytes[0] in (0, src.element_size)
    cdef Job job
    cdef Tiling* tiling = &job.planes.tiling
    tiling.traffic = count * (size + src.element_size)
    tiling.nanoseconds = streaming_time(tiling.traffic)
    if not in_order or step.shape.sizes[0] * size < LINE:
        tiling.nanoseconds += count // 8
    choose_planes(&job.planes, step, in_order)
    job.weaves = (step.piece_count > 1 and step.axis == 0 and job.planes.down != NO_DIMENSION
                  and plan_joint_weave(&job, step))
    run_tiles(map_tile, &job, tiling, max_threads)


cdef inline bint plan_joint_weave(Job* job, const Step* step) noexcept nogil:
    cdef const Piece* piece
    cdef Coordinates origin = Coordinates([0, 0, 0, 0, 0, 0, 0, 0])
    cdef Grid grid = grid_of(&step.dst, &origin, &job.planes)
    cdef int64_t rows = tile_extent(&job.planes.tiling, &origin, job.planes.down), i
    if not suits_weave(&grid, step.shape.sizes[0], rows):
        return False
    clear_weave(&job.weave)
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        if piece.program.length:
            return False
        grid = grid_of(&piece.src, &origin, &job.planes)
        add_columns(&job.weave, i, &grid, 0, piece.end - piece.start)
    plan_weave(&job.weave)
    return True


cdef void map_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef const Tiling* tiling = &job.planes.tiling
    cdef int64_t width = tile_extent(tiling, at, 0), i
    cdef int64_t rows = tile_extent(tiling, at, job.planes.down)
    cdef Grid dst = grid_of(&tiling.step.dst, at, &job.planes)
    cdef const char* sources[SEGMENT]
    if tiling.writing == BUFFERED:
        dst.start = open_stream(&worker.stream, dst.start)
    if job.weaves:
        for i in range(tiling.step.piece_count):
            sources[i] = grid_of(&tiling.step.pieces[i].src, at, &job.planes).start
        weave_rows(&job.weave, dst.start, sources, rows)
    else:
        map_pieces(&job.planes, at, &dst, width, rows, worker)
    if tiling.writing == BUFFERED:
        commit_stream(&worker.stream, width * rows * dst.size)


cdef inline void map_pieces(const Planes* planes, const Coordinates* at, const Grid* dst,
                            int64_t width, int64_t rows, Worker* worker) noexcept nogil:
    cdef const Step* step = planes.tiling.step
    cdef int axis = step.axis
    cdef int64_t start = at.values[axis], position = start, length
    cdef int64_t end = start + tile_extent(&planes.tiling, at, axis)
    cdef const Piece* piece = piece_at(step, start)
    cdef Grid part = dst[0], src
    while position < end:
        length = min(piece.end, end) - position
        width = length if axis == 0 else width
        rows = length if axis == planes.down else rows
        src = grid_of(&piece.src, at, planes)
        src.start += (position - start - piece.start) * piece.src.strides.bytes[axis]
        transfer_tile(&part, &src, width, rows, &piece.program, worker)
        part.start += length * step.dst.strides.bytes[axis]
        position += length
        piece += 1


cdef inline const Piece* piece_at(const Step* step, int64_t position) noexcept nogil:
    cdef int64_t low = 0, high = step.piece_count - 1 if position else 0, middle
    while low < high:
        middle = (low + high) // 2
        if step.pieces[middle].end <= position:
            low = middle + 1
        else:
            high = middle
    return &step.pieces[low]
