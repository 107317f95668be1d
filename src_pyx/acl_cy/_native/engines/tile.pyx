"""One two-dimensional tile, from any strides to any strides."""

from libc.stdint cimport uintptr_t

from acl_cy._native.engines.stages cimport Stages, lower_program
from acl_cy._native.engines.worker cimport SCRATCH_BYTES, WeaveKey
from acl_cy._native.kernels.convert cimport GROUP, Rows, Stage, convert_rows
from acl_cy._native.kernels.move cimport *
from acl_cy._native.kernels.weave cimport clear_weave, plan_weave, weave_rows


cdef inline Grid transposed(const Grid* grid) noexcept nogil:
    return Grid(grid.start, grid.pitch, grid.step, grid.size)


cdef void weave_tile(char* dst, const Grid* src, int64_t width, int64_t rows,
                     Worker* worker) noexcept nogil:
    cdef WeaveKey* key = &worker.woven
    if not (key.size == src.size and key.width == width and key.step == src.step
            and key.pitch == src.pitch):
        key[0] = WeaveKey(src.step, src.pitch, width, src.size)
        clear_weave(&worker.weave)
        add_columns(&worker.weave, 0, src, 0, width)
        plan_weave(&worker.weave)
    weave_rows(&worker.weave, dst, <const char**>&src.start, rows)


cdef void move_rows(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                    Worker* worker) noexcept nogil:
    """A row at a time. Each is a tile one element wide, which may suit a weave."""
    cdef Grid to = transposed(dst), line = transposed(src)
    cdef bint weaves = (dst.step == dst.size <= 8 and width * rows >= 2 * WEAVE_ROWS
                        and width * dst.size >= 3 * SEGMENT)
    for _ in range(rows):
        if weaves:
            weave_tile(to.start, &line, 1, width, worker)
        else:
            copy_items(to.start, dst.step, line.start, src.step, width, dst.size, False)
        to.start += dst.pitch
        line.start += src.pitch


cdef inline bint suits_transpose(const Grid* dst, const Grid* src, int64_t width,
                                 int64_t rows) noexcept nogil:
    return (dst.step == src.pitch == dst.size and dst.size in (1, 2, 4, 8)
            and width * dst.size >= VECTOR_BYTES and rows * dst.size >= SEGMENT)


cdef void transpose_past_cache(const Grid* dst, const Grid* src, int64_t width,
                               int64_t rows) noexcept nogil:
    """Memory is only fast in runs: fetch the source's whole, and write the target's whole."""
    cdef int64_t size = dst.size, run = width * size, x, y = 0, top
    # Lines a power of two apart evict one another, so then take more of each while it is there.
    cdef int64_t tall = min(rows, (2 * SEGMENT if src.step % 1024 == 0 else SEGMENT) // size)
    cdef char memory[STRIP_BYTES + LINE]
    cdef char* strip = memory
    strip += -<uintptr_t>strip % LINE
    for x in range(width):
        prefetch_bytes(src.start + x * src.step, rows * size)
    while y < rows:
        top = min(y, rows - tall)
        for x in range(y, top + tall):  # A row's first and last lines may need plain stores.
            if <uintptr_t>(dst.start + x * dst.pitch) % LINE:
                prefetch_bytes(dst.start + x * dst.pitch, 0)
                prefetch_bytes(dst.start + x * dst.pitch + run, 0)
        transpose(strip, run, src.start + top * size, src.step, width, tall, size)
        copy_items(dst.start + y * dst.pitch, dst.pitch, strip + (y - top) * run, run,
                   top + tall - y, run, True)
        y += tall


cdef void move_tile(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                    Worker* worker) noexcept nogil:
    cdef int64_t size = dst.size
    cdef bint streams = worker.streams and dst.start != worker.scratch[1]
    cdef Items items
    cdef Grid dst_columns = transposed(dst), src_columns = transposed(src)
    if is_packed(dst, width, rows) and is_packed(src, width, rows):
        copy_bytes(dst.start, src.start, width * rows * size, streams)
    elif suits_weave(dst, width, rows):
        weave_tile(dst.start, src, width, rows, worker)
    elif dst.step == src.step == size or width == 1:
        copy_items(dst.start, dst.pitch, src.start, src.pitch, rows, width * size, streams)
    elif (src.step == 0 and dst.step == size and size in (1, 2, 4, 8)
          and width * size >= VECTOR_BYTES):
        items = Items(dst.start, size, src.start, 0, width, size, streams and width * size >= 4096,
                      rows, dst.pitch, src.pitch)
        fill_rows(&items)
    elif suits_transpose(dst, src, width, rows):
        if streams and FAR_COLUMN <= width * size <= far_row(size):
            transpose_past_cache(dst, src, width, rows)
        else:
            transpose(dst.start, dst.pitch, src.start, src.step, width, rows, size)
    elif width < min(rows, 16):
        move_rows(&dst_columns, &src_columns, rows, width, worker)
    else:
        move_rows(dst, src, width, rows, worker)


cdef inline bint suits_kernel(const Grid* grid, int64_t width, int64_t rows) noexcept nogil:
    """Whether a conversion can work on the tile where it is."""
    if width >= GROUP:
        return grid.step == grid.size
    return width * rows >= GROUP and is_packed(grid, width, rows)


cdef inline void run_stage(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                           const Stage* stage, bint streams) noexcept nogil:
    cdef Rows shape = Rows(width, rows, dst.pitch, src.pitch, streams)
    if is_packed(src, width, rows) and is_packed(dst, width, rows):
        shape.width = max(width * rows, GROUP)  # Only scratch can be shorter, and it has room.
        shape.count = 1
    convert_rows(dst.start, src.start, &shape, stage)


cdef void convert_block(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                        const Stages* stages, Worker* worker) noexcept nogil:
    """Pack the source if need be, pass it through the stages, and unpack it if need be."""
    cdef bint ends_in_dst = suits_kernel(dst, width, rows) and dst.start != src.start
    cdef Grid values = src[0], results
    cdef int i
    if not suits_kernel(src, width, rows):
        values = packed(worker.scratch[1], width, src.size)
        move_tile(&values, src, width, rows, worker)
    for i in range(stages.count):
        if i == stages.count - 1 and ends_in_dst:
            results = dst[0]
        else:
            results = packed(worker.scratch[i % 2], width, stages.result_sizes[i])
        run_stage(&results, &values, width, rows, &stages.stages[i],
                  worker.streams and results.start == dst.start)
        values = results
    if not ends_in_dst:
        move_tile(dst, &values, width, rows, worker)


cdef void convert_in_blocks(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                            const Stages* stages, Worker* worker) noexcept nogil:
    cdef int64_t widest = max(src.size, stages.widest)
    if width * rows * widest <= SCRATCH_BYTES:
        convert_block(dst, src, width, rows, stages, worker)
        return
    cdef int64_t capacity = SCRATCH_BYTES // widest, x, y = 0
    # Blocks of a transposed source must be tall enough to transpose.
    cdef int64_t tall = min(rows, SEGMENT) if src.pitch == src.size else 1
    cdef int64_t wide = min(width, capacity // tall)
    cdef Grid to, origin
    tall = capacity // wide
    while y < rows:
        x = 0
        while x < width:
            to = grid_at(dst, x, y)
            origin = grid_at(src, x, y)
            convert_block(&to, &origin, min(wide, width - x), min(tall, rows - y), stages, worker)
            x += wide
        y += tall


cdef void convert_tile(const Grid* dst, const Grid* src, int64_t width, int64_t rows,
                       const Program* program, Worker* worker) noexcept nogil:
    """The destination may be exactly the source."""
    cdef Stages stages
    lower_program(&stages, program)
    if (stages.count == 1 and dst.start != src.start and suits_kernel(src, width, rows)
            and suits_kernel(dst, width, rows)):
        run_stage(dst, src, width, rows, &stages.stages[0], worker.streams)
    else:
        convert_in_blocks(dst, src, width, rows, &stages, worker)
