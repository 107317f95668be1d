"""Resizing by the nearest pixel, which only moves bytes."""

from libc.stdint cimport INT32_MAX
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from acl_cy._native.core.types cimport *
from acl_cy._native.engines.image cimport *
from acl_cy._native.kernels.gather cimport Indices, gather_items
from acl_cy._native.kernels.move cimport Items, prefetch_bytes
from acl_cy._native.kernels.stencil cimport Shuffle, shuffle_row
from acl_cy._native.plan.stencil cimport *
from acl_cy._native.runtime.scheduler cimport parallel_for

cdef enum:
    SEGMENT = 16
    SHUFFLED_ROWS = 24  # Fewer do not repay planning the shuffles.
    TASK_BYTES = 64 << 10
    LONGEST_PREFETCH = 16 << 10


cdef struct Job:
    Images images
    int64_t pixel  # Bytes.
    int64_t tasks
    Shuffle* shuffles  # They make the first `shuffled` pixels of a row.
    int64_t shuffle_count, shuffled


cdef void plan_shuffles(Job* job) noexcept nogil:
    """Fill each segment with as many pixels as fit, until one would pass the end of a row."""
    cdef const Images* images = &job.images
    cdef const int32_t* picks = <const int32_t*>taps_of(images, X, 0)
    cdef int64_t pixel = job.pixel, length = images.stencil.axes[<int>X].length, x = 0, at, i
    cdef Shuffle* shuffle = job.shuffles
    while min(images.width - x, length - picks[min(x, images.width - 1)]) * pixel >= SEGMENT:
        shuffle.dst, shuffle.src, at = x * pixel, picks[x] * pixel, 0
        memset(shuffle.picks, 0, SEGMENT)
        while at + pixel <= SEGMENT and (picks[x] + 1) * pixel - shuffle.src <= SEGMENT:
            for i in range(pixel):
                shuffle.picks[at + i] = picks[x] * pixel - shuffle.src + i
            at += pixel
            x += 1
        shuffle += 1
    job.shuffle_count, job.shuffled = shuffle - job.shuffles, x


cdef inline bint suits_shuffles(const Job* job) noexcept nogil:
    """Whether rows are packed, and a segment would make more pixels than one."""
    cdef const Images* images = &job.images
    cdef int64_t length = images.stencil.axes[<int>X].length
    return (images.rows >= SHUFFLED_ROWS and images.src.x == images.dst.x == job.pixel
            and (max(length // images.width, 1) + 1) * job.pixel <= SEGMENT
            and max(length, images.width) * job.pixel <= INT32_MAX)


cdef inline void pick_row(const Job* job, char* dst, const char* src) noexcept nogil:
    cdef const Images* images = &job.images
    cdef int64_t rest = images.width - job.shuffled
    cdef Items items = Items(dst + job.shuffled * images.dst.x, images.dst.x, src, images.src.x,
                             rest, job.pixel, False, 1, 0, 0)
    cdef Indices picks = Indices(<const char*>taps_of(images, X, job.shuffled), 4, rest, rest,
                                 images.stencil.axes[<int>X].length)
    shuffle_row(dst, src, job.shuffles, job.shuffle_count, images.src.y)
    if rest:
        gather_items(&items, &picks)


cdef void run_task(void* context, int64_t task, int _thread) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef const Images* images = &job.images
    cdef const int32_t* picks = <const int32_t*>taps_of(images, Y, 0)
    cdef int64_t row = images.rows * task // job.tasks, end = images.rows * (task + 1) // job.tasks
    cdef int64_t y, ahead = images.stencil.axes[<int>X].length * images.src.x
    cdef Run run
    while row < end:
        run = run_from(images, row, end)
        for y in range(run.y, run.y + run.count):
            if y > run.y and picks[y] == picks[y - 1] and images.dst.x == job.pixel:
                memcpy(run.dst, run.dst - images.dst.y, images.width * job.pixel)
            else:
                # The processor cannot foresee a jump over rows.
                if y + 1 < images.height and picks[y + 1] > picks[y] + 1:
                    prefetch_bytes(run.src + picks[y + 1] * images.src.y,
                                   min(ahead, LONGEST_PREFETCH))
                pick_row(job, run.dst, run.src + picks[y] * images.src.y)
            run.dst += images.dst.y
        row += run.count


cdef void run_nearest(const Step* step, int max_threads) noexcept nogil:
    cdef Job job
    describe_images(&job.images, step, step.dst.strides.bytes[<int>CHANNEL] == step.dst.element_size
                    == step.operands[<int>SOURCE].strides.bytes[<int>CHANNEL])
    job.pixel = job.images.channels * step.dst.element_size
    job.shuffle_count = job.shuffled = 0
    job.shuffles = NULL
    if suits_shuffles(&job):
        job.shuffles = <Shuffle*>malloc(job.images.width * sizeof(Shuffle))
    if job.shuffles:
        plan_shuffles(&job)
    cdef int64_t written = job.images.rows * job.images.width * max(job.pixel, 2)
    job.tasks = min(written // TASK_BYTES + 1, job.images.rows)
    parallel_for(run_task, &job, job.tasks, written // 12, max_threads)
    free(job.shuffles)
