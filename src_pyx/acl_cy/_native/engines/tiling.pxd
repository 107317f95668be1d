"""Cutting a step into tiles, and sharing the tiles among threads."""

from acl_cy._native.core.types cimport *
from acl_cy._native.engines.worker cimport Worker, finish_worker, start_worker
from acl_cy._native.plan.plan cimport Step

cdef enum:
    TILE_BYTES = 16 << 10  # Of output. With its input, a tile fits the first-level cache.
    LONG_RUN = 2048
    LONG_TILE_BYTES = 64 << 10  # For long runs, which are touched once.
    CACHE_BYTES = 40 << 20  # Traffic that a last-level cache absorbs.
    NO_DIMENSION = -1

ctypedef void (*TileFunction)(void* job, const Coordinates* at, Worker* worker) noexcept nogil


cdef enum Writing:
    CACHED
    # An output that would be evicted before anyone read it goes past the caches, which saves
    # reading its lines in first.
    STREAMED  # Long runs: the kernels stream them.
    BUFFERED  # Short runs: tiles are made in their worker's Stream.


cdef struct Tiling:
    Window window  # Its steps are a tile's extents. Only the step's dimensions are set.
    int rank
    const Step* step
    Writing writing
    int64_t traffic      # Bytes read and written,
    int64_t nanoseconds  # and about how long that takes one thread.


cdef bint can_buffer(const Tiling* tiling, const Step* step) noexcept nogil
cdef void share_tiles(TileFunction function, void* job, const Tiling* tiling,
                      int max_threads) noexcept nogil


cdef inline void unit_tiles(Tiling* tiling, const Step* step) noexcept nogil:
    cdef int d
    tiling.rank = step.shape.rank
    tiling.step = step
    for d in range(tiling.rank):
        tiling.window.dims[d] = Dimension(0, step.shape.sizes[d], 1)


cdef inline int64_t widen_tiles(Tiling* tiling, int d, int64_t unit, int64_t budget) noexcept nogil:
    """Take as much of a dimension as the budget allows, at `unit` apiece. Returns the cost."""
    if d == NO_DIMENSION:
        return unit
    cdef Dimension* dim = &tiling.window.dims[d]
    dim.step = dim.end if dim.end * unit <= budget else max(budget // unit, 1)
    if 64 < dim.step < dim.end:
        dim.step &= -64  # Whole vectors and cache lines.
    return dim.step * unit


cdef inline int64_t tile_extent(const Tiling* tiling, const Coordinates* at, int d) noexcept nogil:
    if d == NO_DIMENSION:
        return 1
    return min(tiling.window.dims[d].step, tiling.window.dims[d].end - at.values[d])


cdef inline int64_t stride_along(const Strides* strides, int d) noexcept nogil:
    return 0 if d == NO_DIMENSION else strides.bytes[d]


cdef inline int64_t streaming_time(int64_t traffic) noexcept nogil:
    """About how many nanoseconds one thread takes over this many bytes in its cache."""
    return traffic // 48


cdef inline Writing choose_writing(const Tiling* tiling, int64_t run) noexcept nogil:
    """`run` is the bytes that a kernel writes in a row. BUFFERED still needs `can_buffer`."""
    if tiling.traffic <= CACHE_BYTES:
        return CACHED
    return STREAMED if run >= LONG_RUN else BUFFERED


cdef inline void run_tiles(TileFunction function, void* job, const Tiling* tiling,
                           int max_threads) noexcept nogil:
    cdef Coordinates origin
    cdef Worker worker
    cdef int d
    for d in range(tiling.rank):
        if tiling.window.dims[d].step < tiling.window.dims[d].end:
            share_tiles(function, job, tiling, max_threads)
            return
        origin.values[d] = 0
    start_worker(&worker, False)
    function(job, &origin, &worker)
    finish_worker(&worker)
