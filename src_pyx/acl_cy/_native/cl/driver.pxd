from libc.stdint cimport int64_t

cdef enum:
    MAX_SOURCES = 32
    MAX_ARGUMENT_BYTES = 8192


cdef class Kernel:
    cdef readonly str id
    cdef readonly int64_t largest_group
    cdef object owner
    cdef void* handle
    cdef size_t table_bytes
    cdef int buffers_set
    cdef int enqueue(self, void* queue, const void* table, void** buffers, int buffer_count,
                     size_t items, size_t group) except -1


cdef void* handle_of(object wrapper) except? NULL
cdef bint was_forked() noexcept
cpdef int refuse_after_fork() except -1
