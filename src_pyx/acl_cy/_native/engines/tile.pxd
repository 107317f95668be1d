"""One two-dimensional tile, from any strides to any strides."""

from acl_cy._native.core.types cimport *
from acl_cy._native.engines.worker cimport Worker
from acl_cy._native.kernels.weave cimport SEGMENT, Weave, add_strand
from acl_cy._native.plan.program cimport Program

cdef enum:
    WEAVE_ROWS = 160  # Fewer do not repay planning a weave.
    FAR_COLUMN = 512  # The shortest run, in bytes, that a transpose past the caches moves.
    STRIP_BYTES = 32 << 10


cdef struct Grid:
    char* start
    int64_t step   # Bytes from an element to the next in its row,
    int64_t pitch  # and to the one below.
    int64_t size   # Bytes in an element.


cdef void move_tile(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                    Worker* worker) noexcept nogil
cdef void convert_tile(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                       const Program* program, Worker* worker) noexcept nogil


cdef inline void transfer_tile(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                               const Program* program, Worker* worker) noexcept nogil:
    if program.length:
        convert_tile(dst, src, width, rows, program, worker)
    else:
        move_tile(dst, src, width, rows, worker)


cdef inline int64_t far_row(int64_t size) noexcept nogil:
    """The longest row, in bytes, of a transpose past the caches."""
    return min(STRIP_BYTES * size // (2 * SEGMENT), 3072)


cdef inline Grid packed(char* start, int64_t width, int64_t size) noexcept nogil:
    return Grid(start, size, width * size, size)


cdef inline Grid grid_at(const Grid* grid, int64_t x, int64_t y) noexcept nogil:
    return Grid(grid.start + x * grid.step + y * grid.pitch, grid.step, grid.pitch, grid.size)


cdef inline bint is_packed(const Grid* grid, int64_t width, int64_t rows) noexcept nogil:
    """Whether the tile is one run of bytes."""
    return ((grid.step == grid.size or width == 1)
            and (grid.pitch == width * grid.size or rows == 1))


cdef inline bint suits_weave(const Grid* dst, int64_t width, int64_t rows) noexcept nogil:
    return rows >= WEAVE_ROWS and width * dst.size <= SEGMENT and is_packed(dst, width, rows)


cdef inline void add_columns(Weave* weave, int source, const Grid* src, int64_t offset,
                             int64_t width) noexcept nogil:
    cdef int64_t x
    if src.step == src.size:
        add_strand(weave, source, src.pitch, offset, width * src.size)
    else:
        for x in range(width):
            add_strand(weave, source, src.pitch, offset + x * src.step, src.size)
