"""Putting a launch in the queue, with the work-group size that a tuner may have found."""

cimport cython

from acl_cy._native.cl.driver cimport handle_of

cdef enum:
    SMALLEST_GROUP = 32


@cython.final
cdef class Launcher:
    """A queue, and the programs that run on it."""

    def __cinit__(self, queue, ProgramCache programs not None):
        self.programs = programs
        self.set_queue(queue)

    def set_queue(self, queue):
        self.queue_handle = handle_of(queue)
        self.queue = queue

    cdef int submit(self, Kernel kernel, Launch* launch, int64_t items, int64_t group,
                    bint tunable) except -1:
        if tunable:
            group = min(group, kernel.largest_group)
            if self.tuner is not None:
                group = tuned_group(self, kernel, launch, items, group)
        self.count += 1
        return kernel.enqueue(self.queue_handle, launch.table, launch.buffers, launch.buffer_count,
                              items, group)


@cython.final
cdef class Trial:
    """A launch that a tuner may repeat."""

    cdef Launcher launcher
    cdef Kernel kernel
    cdef Launch launch
    cdef int64_t items

    def __call__(self, group):
        self.kernel.enqueue(self.launcher.queue_handle, self.launch.table, self.launch.buffers,
                            self.launch.buffer_count, self.items, group[0])


cdef int64_t tuned_group(Launcher launcher, Kernel kernel, const Launch* launch, int64_t items,
                         int64_t default) except -1:
    cdef Trial trial = Trial.__new__(Trial)
    trial.launcher, trial.kernel, trial.launch, trial.items = launcher, kernel, launch[0], items
    sizes = [SMALLEST_GROUP << i for i in range(6) if SMALLEST_GROUP << i <= kernel.largest_group]
    candidates = [(size,) for size in dict.fromkeys([default, *sizes])]
    return launcher.tuner.choose(f"{kernel.id} 2^{ceil_log2(items)}", candidates, launcher.queue,
                                 trial if launch.repeatable else None)[0]
