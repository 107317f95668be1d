"""The index engine: each element comes from where an index says.

A tile spans up to three dimensions: `across`, the contiguous part of a slice; `along`, where the
indices change; and `down`, which uses the same indices again. A tile copies its indices before it
checks them, so a thread that changes them cannot send it out of bounds.
"""

from acl_cy._native.core.data_type cimport is_signed_integer
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport byte_offset, element_count
from acl_cy._native.engines.tile cimport Grid, add_columns, move_tile, suits_weave, transfer_tile
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport (
    INDEX_CHUNK,
    STREAM_BYTES,
    Worker,
    commit_stream,
    open_stream,
)
from acl_cy._native.kernels.move cimport LINE, LOOKAHEAD, gather_items, prefetch_bytes, wrap_indices
from acl_cy._native.kernels.weave cimport clear_weave, plan_weave, weave_rows
from acl_cy._native.plan.plan cimport View
from acl_cy._native.plan.program cimport CONVERT, SWAP_BYTES, Program, emit


cdef struct Job:
    const Step* step
    Tiling tiling
    int across, along, down
    bint failed
    int64_t bad_index


cdef inline char* address_of(const View* view, const Coordinates* at,
                             const Job* job) noexcept nogil:
    return <char*>view.offset + byte_offset(&view.strides, at, job.tiling.rank)


cdef void widen_indices(int64_t* dst, const View* view, const Grid* src, int64_t count,
                        ConvertPolicy policy, Worker* worker) noexcept nogil:
    cdef Grid wide = Grid(<char*>dst, 8, 0, 8)
    cdef Program program
    program.length = 0
    if view.byte_swapped and view.element_size > 1:
        emit(&program, SWAP_BYTES, view.data_type, view.data_type)
    if view.data_type != S64:
        emit(&program, CONVERT, view.data_type, S64).policy = policy
    transfer_tile(&wide, src, count, 1, &program, worker)


cdef inline bint resolve_indices(Job* job, const Coordinates* at, int64_t count,
                                 Worker* worker) noexcept nogil:
    """Fill the worker's indices with a tile's, all in [0, limit), or fail the job."""
    cdef const View* view = &job.step.lookup.indices
    cdef Grid src = Grid(address_of(view, at, job), stride_along(&view.strides, job.along), 0,
                         view.element_size)
    cdef const char* wide = src.start
    cdef int64_t* indices = worker.indices
    cdef int64_t limit = job.step.lookup.limit, i = 0
    if src.start == worker.resolved_from and count == worker.resolved_count:
        return True
    if view.data_type != S64 or view.byte_swapped or src.step != 8 and count > 1:
        widen_indices(indices, view, &src, count, SATURATE, worker)
        wide = <const char*>indices
    if not wrap_indices(indices, wide, count, limit):
        while 0 <= indices[i] < limit:
            i += 1
        src.start += i * src.step
        widen_indices(&job.bad_index, view, &src, 1, WRAP, worker)
        job.failed = True
        return False
    for i in range(LOOKAHEAD):
        indices[count + i] = 0
    worker.resolved_from = src.start
    worker.resolved_count = count
    worker.woven.size = 0
    return True


cdef void check_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef Job* job = <Job*>context
    if not job.failed:
        resolve_indices(job, at, tile_extent(&job.tiling, at, job.along), worker)


cdef inline void weave_columns(const Job* job, char* dst, const Grid* src, int64_t width,
                               int64_t count, int64_t rows, Worker* worker) noexcept nogil:
    cdef int64_t i
    if worker.woven.size != -1:  # No layout has that size: it stands for the current indices.
        worker.woven.size = -1
        clear_weave(&worker.weave)
        for i in range(count):
            add_columns(&worker.weave, 0, src, worker.indices[i] * job.step.lookup.stride, width)
        plan_weave(&worker.weave)
    weave_rows(&worker.weave, dst, <const char**>&src.start, rows)


cdef inline void gather_rows(const Job* job, const Grid* dst, const Grid* src, int64_t width,
                             int64_t count, int64_t rows, Worker* worker) noexcept nogil:
    cdef int64_t gap = stride_along(&job.step.dst.strides, job.along), x, y
    cdef int64_t stride = job.step.lookup.stride, reach = job.step.lookup.limit * stride
    cdef int64_t size = dst.size
    if dst.step == src.step == size:
        size *= width
        width = 1
    # Hardware cannot follow reads that jump about a row, so fetch a later row whole.
    cdef bint prefetches = (job.down != NO_DIMENSION and 2 * LINE < reach <= count * LINE
                            and reach <= 64 << 10 and overflows_cache(&job.tiling))
    cdef int64_t ahead = src.pitch * (1 if reach > 1024 else 4)
    for y in range(rows):
        if prefetches:
            prefetch_bytes(src.start + y * src.pitch + ahead, reach)
        for x in range(width):
            gather_items(dst.start + y * dst.pitch + x * dst.step, gap,
                         src.start + y * src.pitch + x * src.step, stride, worker.indices, count,
                         size)


cdef void gather_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef const View* target = &job.step.dst
    cdef const View* source = &job.step.pieces[0].src
    cdef int64_t width = tile_extent(&job.tiling, at, job.across), size = target.element_size
    cdef int64_t count = tile_extent(&job.tiling, at, job.along), i
    cdef int64_t rows = tile_extent(&job.tiling, at, job.down)
    if job.failed or not resolve_indices(job, at, count, worker):
        return
    cdef Grid dst = Grid(address_of(target, at, job), stride_along(&target.strides, job.across),
                         stride_along(&target.strides, job.down), size)
    cdef Grid src = Grid(address_of(source, at, job), stride_along(&source.strides, job.across),
                         stride_along(&source.strides, job.down), size)
    cdef int64_t gap = stride_along(&target.strides, job.along)
    if job.tiling.streams:
        dst.start = open_stream(&worker.stream, dst.start)

    cdef Grid slices = Grid(dst.start, gap, dst.pitch, width * size), to = dst, origin = src
    cdef bint contiguous = width == 1 or dst.step == src.step == size
    if (width == 1 or dst.step == size) and suits_weave(&slices, count, rows):
        weave_columns(job, dst.start, &src, width, count, rows, worker)
    elif count < min(rows, 8) or width >= min(count, 16) and not contiguous:
        for i in range(count):
            to.start = dst.start + i * gap
            origin.start = src.start + worker.indices[i] * job.step.lookup.stride
            move_tile(&to, &origin, width, rows, worker)
    else:
        gather_rows(job, &dst, &src, width, count, rows, worker)
    if job.tiling.streams:
        commit_stream(&worker.stream, width * count * rows * size)


cdef inline void choose_dimensions(Job* job, const Step* step) noexcept nogil:
    """The fastest dimension of each kind, or a longer one where that is very short."""
    cdef const int64_t* sizes = <const int64_t*>&step.shape.sizes
    cdef int d
    job.step = step
    job.failed = False
    job.across = job.along = job.down = NO_DIMENSION
    for d in range(step.shape.rank):
        if step.lookup.indices.strides.bytes[d]:
            if job.along == NO_DIMENSION or sizes[job.along] < min(sizes[d], 16):
                job.along = d
        elif d == 0:
            job.across = d
        elif job.down == NO_DIMENSION or sizes[job.down] < min(sizes[d], 4):
            job.down = d


cdef inline void cut_tiles(Job* job, int64_t budget) noexcept nogil:
    """Grow tiles in the destination's order."""
    cdef Tiling* tiling = &job.tiling
    unit_tiles(tiling, job.step)
    cdef int64_t size = widen_tiles(tiling, job.across, job.step.dst.element_size, budget)
    if job.down < job.along:
        size = widen_tiles(tiling, job.down, size, budget)
    size = widen_tiles(tiling, job.along, size, min(budget, INDEX_CHUNK * size))
    if job.down > job.along:
        widen_tiles(tiling, job.down, size, budget)


cdef StatusCode check_indices(const char* name, const Step* step, int max_threads,
                              Status* status) noexcept nogil:
    """Read every index once, and report the first that is out of range."""
    cdef Step distinct = step[0]
    cdef Job job
    cdef int d
    for d in range(step.shape.rank):
        if step.lookup.indices.strides.bytes[d] == 0:
            distinct.shape.sizes[d] = 1
    choose_dimensions(&job, &distinct)
    unit_tiles(&job.tiling, &distinct)
    widen_tiles(&job.tiling, job.along, 1, INDEX_CHUNK)
    job.tiling.traffic = element_count(&distinct.shape) * 8
    job.tiling.nanoseconds = job.tiling.traffic // 48
    run_tiles(check_tile, &job, &job.tiling, max_threads)
    if not job.failed:
        return OK
    if max_threads != 1:  # Which thread failed first is a matter of chance.
        return check_indices(name, step, 1, status)
    cdef bint negative = job.bad_index < 0 and is_signed_integer(step.lookup.indices.data_type)
    return fail(status, BAD_INDEX, "%s: index %s%llu is out of range for an axis of size %lld",
                name, <char*>("-" if negative else ""),
                -<unsigned long long>job.bad_index if negative else job.bad_index,
                <long long>step.lookup.limit)


cdef StatusCode run_index(const char* name, const Step* step, bint fresh_output, int max_threads,
                          Status* status) noexcept nogil:
    """Run a simplified step whose views hold addresses. Its program is the caller's to apply."""
    cdef int64_t count = element_count(&step.shape), size = count * step.dst.element_size
    cdef Job job
    choose_dimensions(&job, step)
    job.tiling.traffic = 2 * size + step.lookup.index_count * step.lookup.indices.element_size
    job.tiling.nanoseconds = job.tiling.traffic // 48 + (
        count // 2 if job.across == NO_DIMENSION else step.lookup.index_count)
    job.tiling.streams = overflows_cache(&job.tiling)
    if job.tiling.streams:
        cut_tiles(&job, STREAM_BYTES)
        job.tiling.streams = can_stream(&job.tiling, step)
    if not job.tiling.streams:
        cut_tiles(&job, TILE_BYTES)

    # A tile that holds all the indices checks them before anything is written.
    cdef bint checks_itself = step.lookup.index_count == (
        1 if job.along == NO_DIMENSION else job.tiling.window.dims[job.along].step)
    if not (fresh_output or checks_itself) and check_indices(name, step, max_threads, status):
        return status.code
    run_tiles(gather_tile, &job, &job.tiling, max_threads)
    if job.failed:
        return check_indices(name, step, 1, status) or fail(
            status, BAD_INDEX, "%s: an index was out of range, and has since been changed", name)
    return OK
