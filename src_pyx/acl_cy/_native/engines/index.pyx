"""The index engine: each element comes from where an index says.

A tile spans up to three dimensions: `across`, the contiguous part of a slice; `along`, where the
indices change; and `down`, which uses the same indices again. An index is checked after it has
been read or copied, so a thread that changes it cannot send a tile out of bounds.
"""

from acl_cy._native.core.data_type cimport is_signed_integer, storage_type
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport byte_offset, element_count
from acl_cy._native.engines.tile cimport *
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport (
    INDEX_CHUNK,
    STREAM_BYTES,
    Worker,
    commit_stream,
    open_stream,
)
from acl_cy._native.kernels.gather cimport *
from acl_cy._native.kernels.move cimport LINE, Items, prefetch_bytes
from acl_cy._native.kernels.weave cimport clear_weave, plan_weave, weave_rows
from acl_cy._native.plan.plan cimport View
from acl_cy._native.plan.program cimport *


cdef struct Job:
    const Step* step
    Tiling tiling
    int across, along, down
    bint failed
    int64_t bad_index


cdef inline char* address_of(const View* view, const Coordinates* at,
                             const Job* job) noexcept nogil:
    return <char*>view.offset + byte_offset(&view.strides, at, job.tiling.rank)


cdef void widen_indices(int64_t* dst, const View* view, const Grid* src, int64_t width,
                        int64_t rows, ConvertPolicy policy, Worker* worker) noexcept nogil:
    cdef Grid wide = packed(<char*>dst, width, 8)
    cdef bint streams = worker.streams
    cdef Instruction room[2]
    cdef Program program
    init_program(&program, room)
    if view.byte_swapped and view.element_size > 1:
        emit(&program, SWAP_BYTES, view.data_type, view.data_type)
    emit_conversion(&program, storage_type(view.data_type), S64, policy, TO_ZERO)
    worker.streams = False
    transfer_tile(&wide, src, width, rows, &program, worker)
    worker.streams = streams


cdef StatusCode report_index(const char* name, const View* indices, int64_t index, int64_t limit,
                             Status* status) noexcept nogil:
    """`index` is the bits of a bad one. A limit of -1 means that it could not be found again."""
    cdef bint negative = index < 0 and is_signed_integer(indices.data_type)
    if limit < 0:
        return fail(status, BAD_INDEX, "%s: an index was out of range, and has since been changed",
                    name)
    return fail(status, BAD_INDEX, "%s: index %s%llu is out of range for an axis of size %lld",
                name, <char*>("-" if negative else ""),
                -<unsigned long long>index if negative else index, <long long>limit)


cdef inline bint direct_indices(Indices* indices, const Job* job,
                                const Coordinates* at) noexcept nogil:
    """A tile's indices where they are. False if the kernels cannot read them there."""
    cdef const View* view = &job.step.lookup.indices
    if job.along == NO_DIMENSION:
        return False
    indices[0] = Indices(address_of(view, at, job), view.element_size,
                         tile_extent(&job.tiling, at, job.along),
                         job.step.shape.sizes[job.along] - at.values[job.along],
                         job.step.lookup.limit)
    return (is_index_type(view.data_type) and not view.byte_swapped
            and view.strides.bytes[job.along] == view.element_size)


cdef bint resolve_indices(Job* job, const Coordinates* at, Worker* worker) noexcept nogil:
    """Copy a tile's indices to the worker, all in [0, limit), or fail the job."""
    cdef const View* view = &job.step.lookup.indices
    cdef Grid src = Grid(address_of(view, at, job), stride_along(&view.strides, job.along), 0,
                         view.element_size)
    cdef int64_t count = tile_extent(&job.tiling, at, job.along), i = 0
    if src.start == worker.resolved_from and count == worker.resolved_count:
        return True
    widen_indices(worker.indices, view, &src, count, 1, SATURATE, worker)
    if not wrap_indices(worker.indices, count, job.step.lookup.limit):
        while 0 <= worker.indices[i] < job.step.lookup.limit:
            i += 1
        src.start += i * src.step
        widen_indices(&job.bad_index, view, &src, 1, 1, WRAP, worker)
        job.failed = True
        return False
    worker.resolved_from = src.start
    worker.resolved_count = count
    worker.woven.size = 0
    return True


cdef void check_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef Indices indices
    if not (job.failed or direct_indices(&indices, job, at) and are_in_range(&indices)):
        resolve_indices(job, at, worker)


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


cdef bint gather_rows(const Job* job, const Grid* dst, const Grid* src, int64_t width,
                      const Indices* indices, int64_t rows, bint streams) noexcept nogil:
    cdef Items items = Items(NULL, stride_along(&job.step.dst.strides, job.along), NULL,
                             job.step.lookup.stride, indices.count, dst.size, streams, rows,
                             dst.pitch, src.pitch)
    cdef int64_t reach = indices.limit * items.src_pitch, x, y
    if dst.step == src.step == dst.size:
        items.size *= width
        width = 1
    # Hardware cannot follow reads that jump about a row, so fetch a later row whole.
    cdef bint prefetches = (job.tiling.traffic > 4 << 20 and job.down != NO_DIMENSION
                            and 4 * LINE < reach <= min(indices.count * LINE, 64 << 10))
    if prefetches:
        items.rows = 1
    for y in range(rows if prefetches else 1):
        if prefetches:
            prefetch_bytes(src.start + (y + (1 if reach > 1024 else 4)) * src.pitch, reach)
        for x in range(width):
            items.dst = grid_at(dst, x, y).start
            items.src = grid_at(src, x, y).start
            if not gather_items(&items, indices):
                return False
    return True


cdef void gather_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef const View* target = &job.step.dst
    cdef const View* source = &job.step.pieces[0].src
    cdef int64_t width = tile_extent(&job.tiling, at, job.across), size = target.element_size
    cdef int64_t count = tile_extent(&job.tiling, at, job.along), i
    cdef int64_t rows = tile_extent(&job.tiling, at, job.down)
    cdef int64_t gap = stride_along(&target.strides, job.along)
    cdef Grid dst = Grid(address_of(target, at, job), stride_along(&target.strides, job.across),
                         stride_along(&target.strides, job.down), size)
    cdef Grid src = Grid(address_of(source, at, job), stride_along(&source.strides, job.across),
                         stride_along(&source.strides, job.down), size)
    if job.failed:
        return
    if job.tiling.writing == BUFFERED:
        dst.start = open_stream(&worker.stream, dst.start)

    cdef Grid slices = Grid(dst.start, gap, dst.pitch, width * size), to = dst, origin = src
    cdef bint contiguous = width == 1 or dst.step == src.step == size
    cdef bint weaves = (width == 1 or dst.step == size) and suits_weave(&slices, count, rows)
    cdef bint by_slice = count < min(rows, 8) or width >= min(count, 16) and not contiguous
    cdef Indices indices
    if (not (weaves or by_slice) and direct_indices(&indices, job, at)
            and gather_rows(job, &dst, &src, width, &indices, rows, worker.streams)):
        pass  # The usual case: no index was negative or out of range.
    elif not resolve_indices(job, at, worker):
        return
    elif weaves:
        weave_columns(job, dst.start, &src, width, count, rows, worker)
    elif by_slice:
        for i in range(count):
            to.start = dst.start + i * gap
            origin.start = src.start + worker.indices[i] * job.step.lookup.stride
            move_tile(&to, &origin, width, rows, worker)
    else:
        indices = Indices(<const char*>&worker.indices, 8, count, count, job.step.lookup.limit)
        gather_rows(job, &dst, &src, width, &indices, rows, worker.streams)
    if job.tiling.writing == BUFFERED:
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
    job.tiling.writing = CACHED
    job.tiling.traffic = element_count(&distinct.shape) * 8
    job.tiling.nanoseconds = streaming_time(job.tiling.traffic)
    run_tiles(check_tile, &job, &job.tiling, max_threads)
    if not job.failed:
        return OK
    if max_threads != 1:  # Which thread failed first is a matter of chance.
        return check_indices(name, step, 1, status)
    return report_index(name, &step.lookup.indices, job.bad_index, step.lookup.limit, status)


cdef StatusCode run_index(const char* name, const Step* step, bint fresh_output, int max_threads,
                          Status* status) noexcept nogil:
    """Run a simplified step whose views hold addresses. Its program is the caller's to apply."""
    cdef int64_t count = element_count(&step.shape), size = count * step.dst.element_size
    cdef Job job
    choose_dimensions(&job, step)
    job.tiling.traffic = 2 * size + step.lookup.index_count * step.lookup.indices.element_size
    job.tiling.nanoseconds = streaming_time(job.tiling.traffic) + (
        count // 2 if job.across == NO_DIMENSION else step.lookup.index_count)
    cdef bint in_order = job.across == 0 and (
        step.pieces[0].src.strides.bytes[0] == step.dst.strides.bytes[0] == step.dst.element_size)
    cdef int64_t run = step.shape.sizes[0] * step.dst.element_size if in_order else 0
    job.tiling.writing = choose_writing(&job.tiling, run)
    if job.tiling.writing == BUFFERED:
        cut_tiles(&job, STREAM_BYTES)
        if not can_buffer(&job.tiling, step):
            job.tiling.writing = CACHED
    if job.tiling.writing != BUFFERED:
        cut_tiles(&job, LONG_TILE_BYTES if run >= LONG_RUN else TILE_BYTES)

    if not fresh_output and check_indices(name, step, max_threads, status):
        return status.code
    run_tiles(gather_tile, &job, &job.tiling, max_threads)
    if job.failed:
        return (check_indices(name, step, 1, status)
                or report_index(name, &step.lookup.indices, 0, -1, status))
    return OK
