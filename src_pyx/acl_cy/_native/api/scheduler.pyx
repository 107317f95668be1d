"""The Cython API's scheduler. acl_cy/api.pxd describes it."""

from libc.string cimport strcpy

cimport acl_cy._native.runtime.scheduler as team
from acl_cy._native.api.frame cimport (
    Frame,
    Task,
    TensorView,
    add_list,
    begin,
    end,
    require_dimension,
)
from acl_cy._native.api.window_rules cimport require_window
from acl_cy._native.core.errors cimport clear_status, fail
from acl_cy._native.core.iteration cimport num_iterations, split_dimension
from acl_cy._native.core.types cimport *

include "acl_cy/kernel.pxi"

cdef extern from * nogil:
    int atomic_swap "__sync_lock_test_and_set"(int* target, int value)

cdef enum:
    PARTS_PER_THREAD = 4  # A thread that finishes early can then help the others.
    # The cost of a user's kernel is unknown, so each part is taken to be a long task.
    PART_NANOSECONDS = 1_000_000


cdef struct Job:
    KernelFunction kernel
    const Window* window
    int dimension
    int64_t parts
    Frame* frame
    const void* parameters
    int failed


cdef api int thread_budget() noexcept nogil:
    return team.thread_budget()


cdef api StatusCode parallel_for(Task task, void* context, int64_t count, int64_t nanoseconds,
                                 int threads, Status* status) noexcept nogil:
    cdef Frame frame
    if begin(&frame, "parallel_for", threads, status):
        return frame.status.code
    if task == NULL:
        return fail(frame.status, BAD_VALUE, "parallel_for: task is NULL; it must be a function")
    team.parallel_for(<team.Task>task, context, count, nanoseconds, frame.threads)
    return OK


cdef void run_part(void* context, int64_t index, int thread) noexcept nogil:
    """The first part to fail is the one reported."""
    cdef Job* job = <Job*>context
    cdef Window part = job.window[0]
    cdef Status status
    if job.parts > 1:
        part.dims[job.dimension] = split_dimension(part.dims[job.dimension], index, job.parts)
    clear_status(&status, False)
    status.code = job.kernel(&part, &job.frame.pack, job.frame.infos, job.parameters, thread,
                             &status)
    if status.code and not atomic_swap(&job.failed, True):
        if not status.message[0]:
            strcpy(status.message, "run_kernel: the kernel failed")
        job.frame.status[0] = status


cdef inline bint is_empty(const Window* window) noexcept nogil:
    cdef int d
    for d in range(MAX_DIMS):
        if window.dims[d].step and window.dims[d].start == window.dims[d].end:
            return True
    return False


cdef api StatusCode run_kernel(KernelFunction kernel, const Window* window, int dimension,
                               const TensorView* views, int64_t count, const void* parameters,
                               int threads, Status* status) noexcept nogil:
    cdef Frame frame
    cdef Job job = Job(kernel, window, dimension, 1, &frame, parameters, False)
    if begin(&frame, "run_kernel", threads, status):
        return frame.status.code
    if kernel == NULL:
        return fail(frame.status, BAD_VALUE, "run_kernel: kernel is NULL; it must be a function")
    if (require_dimension("run_kernel", dimension, MAX_DIMS, frame.status)
            or require_window("run_kernel", window, frame.status)
            or add_list(&frame, views, count, 0, "a view") or is_empty(window)):
        return end(&frame)
    cdef int workers = 1 if threads == 1 else team.thread_budget()
    if workers == 1:
        run_part(&job, 0, 0)
    else:
        job.parts = min(num_iterations(&window.dims[dimension]), workers * PARTS_PER_THREAD)
        team.parallel_for(run_part, &job, job.parts, job.parts * PART_NANOSECONDS, frame.threads)
    return end(&frame)
