"""The sort engine. Short rows become keys a tile at a time, and long ones a block at a time.

When there are too few rows to share, each is cut into parts, whose winners then meet.
"""

from libc.stdint cimport UINT32_MAX, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.iteration cimport (
    advance,
    cover_shape,
    num_iterations_total,
    seek,
    split_dimension,
)
from acl_cy._native.core.layout cimport byte_offset, element_count
from acl_cy._native.engines.tile cimport Grid, is_packed, move_tile, packed
from acl_cy._native.engines.worker cimport Worker, start_worker
from acl_cy._native.kernels.select cimport *
from acl_cy._native.plan.plan cimport View
from acl_cy._native.plan.sort cimport *
from acl_cy._native.runtime.scheduler cimport parallel_for, thread_budget

cdef extern from * nogil:
    uint64_t swap64 "__builtin_bswap64"(uint64_t bits)

cdef enum:
    TASK_ELEMENTS = 16 << 10  # At least.
    TASKS_PER_THREAD = 4
    PLACE_NANOSECONDS = 20  # For each place in the result.


cdef struct Job:
    const Step* step
    Order order
    Window tiles  # Dimension 0 has one step.
    int64_t tile_count
    int64_t length, k
    int64_t parts  # Of each row. If there are several, each is a task.
    int64_t tasks
    int64_t capacity
    int64_t room  # The bytes of `memory` that each task has for its entries.
    char* memory


cdef struct Scratch:
    int64_t elements[MAX_KEYS]
    int64_t keys[MAX_KEYS]
    Worker worker


cdef struct Row:
    char* src
    char* values
    char* indices


cdef inline char* address(const View* view, const Coordinates* at, int rank) noexcept nogil:
    return <char*>view.offset + byte_offset(&view.strides, at, rank)


cdef inline Row row_at(const Step* step, const Coordinates* at) noexcept nogil:
    return Row(address(&step.operands[SORT_SOURCE], at, step.shape.rank),
               address(&step.dst, at, step.shape.rank),
               address(&step.operands[SORT_INDICES], at, step.shape.rank))


cdef inline Selection selection_of(const Job* job, int64_t task) noexcept nogil:
    cdef Selection selection
    selection.entries = job.memory + task * job.room
    selection.capacity, selection.k, selection.wide = job.capacity, job.k, job.order.wide
    open_selection(&selection)
    return selection


cdef inline void load_keys(const Job* job, Scratch* scratch, char* start, int64_t width,
                           int64_t rows) noexcept nogil:
    cdef const Strides* strides = &job.step.operands[SORT_SOURCE].strides
    cdef Grid src = Grid(start, strides.bytes[0], strides.bytes[1], job.order.size)
    cdef Grid block = packed(<char*>scratch.elements, width, src.size)
    if not is_packed(&src, width, rows):
        move_tile(&block, &src, width, rows, &scratch.worker)
        start = block.start
    make_keys(scratch.keys, start, width * rows, &job.order)


cdef void scan(const Job* job, Scratch* scratch, Selection* selection, char* row, int64_t start,
               int64_t end) noexcept nogil:
    cdef int64_t stride = job.step.operands[SORT_SOURCE].strides.bytes[0], count
    while start < end and not selection.closed:
        count = min(end - start, MAX_KEYS)
        load_keys(job, scratch, row + start * stride, count, 1)
        offer_keys(selection, scratch.keys, count, start)
        start += count


cdef inline void store(char* dst, const void* src, int size, bint swaps) noexcept nogil:
    cdef uint64_t bits = 0
    memcpy(&bits, src, size)
    bits = swap64(bits) >> 64 - 8 * size if swaps else bits
    memcpy(dst, &bits, size)


cdef inline void write_places(const Step* step, Selection selection, Row row,
                              int size) noexcept nogil:
    """Values come from the source, since keys have lost the signs of zeros and NaNs' payloads."""
    cdef const View* src = &step.operands[SORT_SOURCE]
    cdef const View* index_view = &step.operands[SORT_INDICES]
    cdef int64_t src_step = src.strides.bytes[0], value_step = step.dst.strides.bytes[0]
    cdef int64_t index_step = index_view.strides.bytes[0], place, index
    cdef bint swaps_value = src.byte_swapped != step.dst.byte_swapped
    cdef bint swaps_index = index_view.byte_swapped
    for place in range(selection.k):
        index = index_at(&selection, place)
        store(row.values + place * value_step, row.src + index * src_step, size, swaps_value)
        store(row.indices + place * index_step, &index, 8, swaps_index)


cdef inline void finish_row(const Job* job, Selection* selection, Row row) noexcept nogil:
    sort_selection(selection)
    if job.order.size == 1:
        write_places(job.step, selection[0], row, 1)
    elif job.order.size == 2:
        write_places(job.step, selection[0], row, 2)
    elif job.order.size == 4:
        write_places(job.step, selection[0], row, 4)
    else:
        write_places(job.step, selection[0], row, 8)


cdef inline void select_tile(const Job* job, Scratch* scratch, Selection* selection,
                             const Coordinates* at) noexcept nogil:
    cdef Row row = row_at(job.step, at)
    cdef int64_t rows = min(job.tiles.dims[1].step, job.tiles.dims[1].end - at.values[1]), y
    if rows > 1:
        load_keys(job, scratch, row.src, job.length, rows)
    for y in range(rows):
        open_selection(selection)
        if rows > 1:
            offer_keys(selection, <char*>scratch.keys + y * job.length * key_size(job.order.wide),
                       job.length, 0)
        else:
            scan(job, scratch, selection, row.src, 0, job.length)
        finish_row(job, selection, row)
        row.src += job.step.operands[SORT_SOURCE].strides.bytes[1]
        row.values += job.step.dst.strides.bytes[1]
        row.indices += job.step.operands[SORT_INDICES].strides.bytes[1]


cdef void select_rows(void* context, int64_t task, int _thread) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef Dimension share = split_dimension(Dimension(0, job.tile_count, 1), task, job.tasks)
    cdef Selection selection = selection_of(job, task)
    cdef Coordinates at
    cdef Scratch scratch
    start_worker(&scratch.worker, False)
    seek(&at, &job.tiles, share.start)
    for _ in range(share.end - share.start):
        select_tile(job, &scratch, &selection, &at)
        advance(&at, &job.tiles, job.step.shape.rank)


cdef void select_part(void* context, int64_t task, int _thread) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef Dimension part = split_dimension(Dimension(0, job.length, 1), task % job.parts, job.parts)
    cdef Selection selection = selection_of(job, task)
    cdef Coordinates at
    cdef Scratch scratch
    start_worker(&scratch.worker, False)
    seek(&at, &job.tiles, task // job.parts)
    scan(job, &scratch, &selection, row_at(job.step, &at).src, part.start, part.end)
    sort_selection(&selection)


cdef void join_parts(const Job* job, int64_t row) noexcept nogil:
    cdef Selection selection = selection_of(job, row * job.parts)
    cdef int64_t size = job.k * 2 * key_size(job.order.wide), part
    cdef Coordinates at
    for part in range(1, job.parts):  # A task's room is at least twice `size`.
        memcpy(selection.entries + part * size, selection.entries + part * job.room, size)
    selection.count = job.parts * job.k
    seek(&at, &job.tiles, row)
    finish_row(job, &selection, row_at(job.step, &at))


cdef inline void share_work(Job* job, int64_t rows, int threads) noexcept nogil:
    """Tasks are few, since each has room of its own."""
    cdef int64_t wanted = threads * (TASKS_PER_THREAD if threads > 1 and job.k <= MAX_KEYS else 1)
    job.parts = 1
    if rows < wanted:
        job.parts = max(1, min(wanted // rows, job.length // max(TASK_ELEMENTS, 16 * job.k)))
    job.tasks = rows * job.parts
    if job.parts == 1:
        job.tasks = min(wanted, job.tile_count,
                        rows * (job.length + 32 * job.k) // TASK_ELEMENTS + 1)


cdef StatusCode run_sort(const char* name, const Step* step, int max_threads,
                         Status* status) noexcept nogil:
    cdef const Sort* sort = <const Sort*>step.parameters
    cdef const View* src = &step.operands[SORT_SOURCE]
    cdef int64_t k = step.shape.sizes[0], rows = element_count(&step.shape) // k, row
    cdef Job job
    job.step, job.length, job.k = step, sort.length, k
    job.order = Order(src.element_size, fraction_bits(src.data_type), has_sign(src.data_type),
                      src.byte_swapped, sort.descending,
                      src.element_size == 8 or sort.length > UINT32_MAX)
    cover_shape(&job.tiles, &step.shape)
    job.tiles.dims[0].step = k
    job.tiles.dims[1].step = max(MAX_KEYS // job.length, 1)
    job.tile_count = num_iterations_total(&job.tiles)
    share_work(&job, rows, max_threads or thread_budget())
    job.capacity = min(2 * k + 32, job.length)
    job.room = (job.capacity + SLACK) * 2 * key_size(job.order.wide) + 63 & -64
    job.memory = <char*>malloc(job.tasks * job.room)
    if job.memory == NULL:
        return fail(status, NO_MEMORY, "%s: no memory for %lld bytes of candidates", name,
                    <long long>(job.tasks * job.room))
    parallel_for(select_rows if job.parts == 1 else select_part, &job, job.tasks,
                 rows * (job.length // 4 + k * PLACE_NANOSECONDS), max_threads)
    for row in range(rows if job.parts > 1 else 0):
        join_parts(&job, row)
    free(job.memory)
    return OK
