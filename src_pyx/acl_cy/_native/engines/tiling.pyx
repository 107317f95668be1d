"""Cutting a step into tiles, and sharing the tiles among threads."""

from acl_cy._native.core.iteration cimport advance, num_iterations_total, seek, split_dimension
from acl_cy._native.engines.worker cimport STREAM_BYTES
from acl_cy._native.kernels.move cimport LINE, prefetch_bytes
from acl_cy._native.plan.plan cimport Piece
from acl_cy._native.runtime.scheduler cimport parallel_for

cdef enum:
    # Traffic per task: enough to repay claiming it, and little enough that threads end together.
    SMALLEST_TASK = 64 << 10
    LARGEST_TASK = 1 << 20
    TASKS_WANTED = 64


cdef struct Sharing:
    TileFunction function
    void* job
    const Step* step
    const Piece* pieces
    int64_t tiles
    int64_t tasks
    int rank
    bint streams
    Window window


cdef bint can_buffer(const Tiling* tiling, const Step* step) noexcept nogil:
    """Whether each tile is one short run of the destination."""
    cdef int64_t size = step.dst.element_size
    cdef const Dimension* dim
    cdef bint is_cut = False
    cdef int d
    for d in range(tiling.rank):
        dim = &tiling.window.dims[d]
        if dim.step > 1 and (is_cut or step.dst.strides.bytes[d] != size):
            return False
        size *= dim.step
        is_cut |= dim.step < dim.end
    return STREAM_BYTES // 8 <= size <= STREAM_BYTES


cdef void run_task(void* context, int64_t task, int _thread) noexcept nogil:
    cdef const Sharing* sharing = <const Sharing*>context
    # The caller has just written all of these. Asking at once saves waiting for each in turn.
    prefetch_bytes(<const char*>sharing, sizeof(Sharing))
    prefetch_bytes(<const char*>sharing.job, sizeof(Tiling) + LINE)
    prefetch_bytes(<const char*>sharing.step, sizeof(Step))
    prefetch_bytes(<const char*>sharing.pieces, 2 * sizeof(Piece))
    cdef Dimension tiles = split_dimension(Dimension(0, sharing.tiles, 1), task, sharing.tasks)
    cdef Coordinates at
    cdef Worker worker
    start_worker(&worker, sharing.streams)
    seek(&at, &sharing.window, tiles.start)
    for _ in range(tiles.end - tiles.start):
        sharing.function(sharing.job, &at, &worker)
        advance(&at, &sharing.window, sharing.rank)
    finish_worker(&worker)


cdef void share_tiles(TileFunction function, void* job, const Tiling* tiling,
                      int max_threads) noexcept nogil:
    cdef Sharing sharing
    cdef int d
    sharing.function = function
    sharing.job = job
    sharing.step = tiling.step
    sharing.pieces = tiling.step.pieces
    sharing.rank = tiling.rank
    sharing.streams = tiling.writing == STREAMED
    for d in range(MAX_DIMS):
        sharing.window.dims[d] = tiling.window.dims[d] if d < tiling.rank else Dimension(0, 1, 1)
    sharing.tiles = num_iterations_total(&sharing.window)
    cdef int64_t per_task = min(max(tiling.traffic // TASKS_WANTED, SMALLEST_TASK), LARGEST_TASK)
    sharing.tasks = min(tiling.traffic // per_task + 1, sharing.tiles)
    parallel_for(run_task, &sharing, sharing.tasks, tiling.nanoseconds, max_threads)
