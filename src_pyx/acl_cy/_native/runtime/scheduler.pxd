from libc.stdint cimport int64_t

# `thread` numbers the calling thread from 0, below the team's size.
ctypedef void (*Task)(void* context, int64_t index, int thread) noexcept nogil

cdef enum:
    ANY_THREADS = 0  # As many as the process's budget allows.


cdef int thread_budget() noexcept nogil
cdef void parallel_for(Task task, void* context, int64_t count, int64_t nanoseconds,
                       int max_threads) noexcept nogil
