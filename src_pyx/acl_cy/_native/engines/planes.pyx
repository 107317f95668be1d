"""Two-dimensional tiles for the map and compute engines: dimension 0, and one other."""

from acl_cy._native.core.layout cimport magnitude
from acl_cy._native.engines.tile cimport FAR_COLUMN, far_row
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport STREAM_BYTES
from acl_cy._native.kernels.move cimport LINE
from acl_cy._native.kernels.weave cimport SEGMENT
from acl_cy._native.plan.plan cimport COORDINATES, MAP

cdef enum:
    FEW = 64  # Elements that do not repay starting a tile.


cdef inline int fastest_dimension(const Step* step, const View* src, int unit) noexcept nogil:
    """The dimension that a source lies along. `unit` and broadcast ones do not count."""
    cdef int64_t stride, least = 0
    cdef int fastest = NO_DIMENSION, d
    for d in range(step.shape.rank):
        stride = magnitude(src.strides.bytes[d])
        if stride and d != unit and (fastest == NO_DIMENSION or stride < least):
            fastest, least = d, stride
    return fastest


cdef inline const View* choose_down(Planes* planes, const Step* step) noexcept nogil:
    """Returns a source that lies along `down`, and so must be transposed, or NULL."""
    cdef int64_t width = step.shape.sizes[0], i
    cdef const View* src
    cdef int d
    planes.down = 1 if step.shape.rank > 1 else NO_DIMENSION
    for i in range(step.piece_count + step.operand_count if step.shape.rank > 1 else 0):
        if step.engine == MAP:
            src = &step.pieces[i].src
            d = step.axis if step.pieces[i].end - step.pieces[i].start == 1 else NO_DIMENSION
            d = fastest_dimension(step, src, d)
        else:
            src = &step.operands[i]
            d = 0 if src.slot == COORDINATES else fastest_dimension(step, src, NO_DIMENSION)
        if d > 0 and src.strides.bytes[0] and width * step.shape.sizes[d] >= FEW:
            planes.down = d
            return src
    for d in range(2, step.shape.rank):
        if step.shape.sizes[planes.down] < min(step.shape.sizes[d], FEW // width):
            planes.down = d
    return NULL


cdef inline void cut_tiles(Planes* planes, const Step* step, int64_t min_rows,
                           int64_t budget) noexcept nogil:
    cdef int64_t size = step.dst.element_size
    unit_tiles(&planes.tiling, step)
    widen_tiles(&planes.tiling, 0, size * min_rows, budget)
    widen_tiles(&planes.tiling, planes.down, size * planes.tiling.window.dims[0].step, budget)


cdef void choose_planes(Planes* planes, const Step* step, bint writes_runs) noexcept nogil:
    """The tiling has its traffic. `writes_runs`: kernels that can stream write the rows."""
    cdef const View* transposed = choose_down(planes, step)
    cdef int64_t size = step.dst.element_size, row = step.shape.sizes[0] * size, min_rows = 1
    cdef int64_t height = 1 if planes.down == NO_DIMENSION else step.shape.sizes[planes.down]
    cdef int64_t run = row // step.piece_count if step.piece_count and step.axis == 0 else row
    if transposed:  # Read whole cache lines.
        min_rows = min(height, max(LINE // transposed.element_size, min(1024 // size, 32), 2))
    elif step.piece_count > 1 and run < LINE:  # Stay with a piece long enough to repay its start.
        min_rows = min(height, 32)
    if (not writes_runs or step.dst.strides.bytes[0] != size
            or transposed and (step.engine == MAP or height >= SEGMENT)):
        run = 0

    planes.tiling.writing = choose_writing(&planes.tiling, run)
    if planes.tiling.writing == BUFFERED:
        cut_tiles(planes, step, min_rows, STREAM_BYTES)
        if can_buffer(&planes.tiling, step):
            return
        if (transposed and step.engine == MAP and step.pieces.program.length == 0 and size <= 8
                and row >= FAR_COLUMN and height * size >= SEGMENT):
            planes.tiling.writing = STREAMED
            min_rows = min(height, FAR_COLUMN // size)
            cut_tiles(planes, step, min_rows, min_rows * far_row(size))
            return
        planes.tiling.writing = CACHED
    cut_tiles(planes, step, min_rows, LONG_TILE_BYTES if run >= LONG_RUN else TILE_BYTES)
