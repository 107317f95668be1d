"""A shortcut for shrinking bytes bilinearly, with the bits that the separable engine gives.

Shuffles put each output's left and right taps side by side. Nothing is then transposed, and pixels
that no tap falls on cost nothing.
"""

from libc.stdlib cimport free, malloc
from libc.string cimport memset

from acl_cy._native.core.types cimport *
from acl_cy._native.engines.image cimport *
from acl_cy._native.kernels.move cimport VECTOR_BYTES
from acl_cy._native.kernels.stencil cimport Pairs, Shuffle, blend_pairs, shuffle_row
from acl_cy._native.plan.program cimport CONVERT, Program
from acl_cy._native.plan.stencil cimport *
from acl_cy._native.runtime.scheduler cimport parallel_for, thread_budget

cdef enum:
    SEGMENT = 16
    MOST_CHANNELS = 4
    FEWEST_ROWS = 12  # Fewer do not repay planning the shuffles.
    LONGEST_ROW = 1 << 16
    TASK_NANOSECONDS = 8000


cdef struct Job:
    Images images
    int64_t width, tasks  # `width` counts bytes.
    Shuffle* shuffles
    int64_t shuffle_count
    float* left  # The weights for each byte of a row.
    float* right
    char* lines  # Two for each thread.
    int64_t line_pitch


cdef inline float weight_of(const Taps* taps, int tap) noexcept nogil:
    return (<const float*>(taps + 1))[tap] if tap < taps.count else 0


cdef inline bint converts_bytes(const Program* program) noexcept nogil:
    return (program.length == 1 and program.instructions.opcode == CONVERT
            and U8 in (program.instructions.operand_type, program.instructions.result_type))


cdef bint suits_pairs(const Job* job) noexcept nogil:
    """Among other things, whether no result can pass the ends of a byte's range."""
    cdef const Images* images = &job.images
    cdef const Stencil* stencil = images.stencil
    cdef int64_t channels = images.channels, i
    cdef const Taps* taps
    cdef int d
    if not (stencil.working == F32 and converts_bytes(&stencil.load)
            and converts_bytes(&stencil.store) and channels <= MOST_CHANNELS
            and row_step(&images.src, channels) == row_step(&images.dst, channels) == 1
            and VECTOR_BYTES <= job.width <= LONGEST_ROW and images.rows >= FEWEST_ROWS
            and stencil.axes[<int>X].length > images.width
            and max(stencil.axes[<int>X].most, stencil.axes[<int>Y].most) <= 2):
        return False
    for d in range(X, Z):
        for i in range(images.width if d == X else images.height):
            taps = taps_of(images, d, i)
            if taps.bias or min(weight_of(taps, 0), weight_of(taps, 1)) < 0:
                return False
    return True


cdef void plan_row(Job* job) noexcept nogil:
    """Each shuffle takes as many pixels as fit, from a segment within the source's row."""
    cdef const Images* images = &job.images
    cdef int64_t channels = images.channels, at = SEGMENT, x, c, first, last
    cdef int64_t last_segment = images.stencil.axes[<int>X].length * channels - SEGMENT
    cdef Shuffle* shuffle = job.shuffles - 1
    cdef const Taps* taps
    for x in range(images.width):
        taps = taps_of(images, X, x)
        first, last = taps.first * channels, (taps.first + taps.count - 1) * channels
        if (at + 2 * channels > SEGMENT or first < shuffle.src
                or last + channels > shuffle.src + SEGMENT):
            shuffle += 1
            shuffle.dst, shuffle.src, at = 2 * x * channels, min(first, last_segment), 0
            memset(shuffle.picks, 0, SEGMENT)
        for c in range(channels):
            shuffle.picks[at] = first + c - shuffle.src
            shuffle.picks[at + 1] = last + c - shuffle.src
            job.left[x * channels + c] = weight_of(taps, 0)
            job.right[x * channels + c] = weight_of(taps, 1)
            at += 2
    job.shuffle_count = shuffle + 1 - job.shuffles


cdef void run_task(void* context, int64_t task, int thread) noexcept nogil:
    """Even source rows go to one line and odd ones to the other, and stay for the next output."""
    cdef const Job* job = <const Job*>context
    cdef const Images* images = &job.images
    cdef int64_t row = images.rows * task // job.tasks, end = images.rows * (task + 1) // job.tasks
    cdef char* lines = job.lines + 2 * thread * job.line_pitch
    cdef Pairs pairs = Pairs(NULL, NULL, 0, 0, job.left, job.right, job.width)
    cdef int64_t held[2]
    cdef int64_t y, source, last, ahead
    cdef const Taps* taps
    cdef Run run
    while row < end:
        run, held[0], held[1] = run_from(images, row, end), -1, -1
        for y in range(run.y, run.y + run.count):
            taps = taps_of(images, Y, y)
            last = taps.first + taps.count - 1
            ahead = max(taps_of(images, Y, min(y + 1, images.height - 1)).first - taps.first, 1)
            for source in range(taps.first, last + 1):
                if held[source & 1] != source:
                    held[source & 1] = source
                    shuffle_row(lines + (source & 1) * job.line_pitch,
                                run.src + source * images.src.y, job.shuffles, job.shuffle_count,
                                ahead * images.src.y)
            pairs.upper, pairs.top = lines + (taps.first & 1) * job.line_pitch, weight_of(taps, 0)
            pairs.lower, pairs.bottom = lines + (last & 1) * job.line_pitch, weight_of(taps, 1)
            blend_pairs(run.dst + (y - run.y) * images.dst.y, &pairs)
        row += run.count


cdef bint run_pairs(const Step* step, int max_threads) noexcept nogil:
    """False, with nothing written, if the BLEND does not suit it or there is no memory."""
    cdef Job job
    describe_images(&job.images, step, is_interleaved(step))
    job.width = job.images.width * job.images.channels
    if not suits_pairs(&job):
        return False
    cdef int64_t segments = min(job.images.stencil.axes[<int>X].length // 4, job.images.width)
    cdef int64_t nanoseconds = job.images.rows * (job.width // 2 + 2 * segments)
    job.tasks = min(nanoseconds // TASK_NANOSECONDS + 1, job.images.rows // FEWEST_ROWS, 256)
    cdef int threads = min(max_threads or thread_budget(), job.tasks) if job.tasks > 1 else 1
    cdef int64_t weights = 4 * job.width + 63 & -64
    job.line_pitch = 2 * job.width + SEGMENT + 63 & -64
    cdef char* memory = <char*>malloc(63 + 2 * weights + 2 * threads * job.line_pitch
                                      + job.images.width * sizeof(Shuffle))
    if memory == NULL:
        return False
    job.left = <float*>(memory + (-<int64_t>memory & 63))
    job.right = job.left + weights // 4
    job.lines = <char*>job.right + weights
    job.shuffles = <Shuffle*>(job.lines + 2 * threads * job.line_pitch)
    plan_row(&job)
    parallel_for(run_task, &job, job.tasks, nanoseconds, threads)
    free(memory)
    return True
