cimport cython
from libc.stdint cimport int64_t


@cython.final
cdef class Allocator:
    cdef readonly object queue
    cdef object pool
    cdef object take
    cdef int64_t largest, idle_limit, returned
    cpdef int require_room(self, int64_t size) except -1
    cpdef Storage allocate(self, int64_t size)
    cdef int note_return(self, int64_t size) except -1


@cython.final
@cython.no_gc
cdef class Storage:
    cdef readonly object buffer   # pyopencl's; None if the size is 0.
    cdef readonly int64_t size
    cdef void* handle
    cdef void* root               # With `base`, tells whether two buffers share memory:
    cdef readonly int64_t base    # the offset in a parent buffer, or with no root, a host address.
    cdef Allocator allocator
    cdef object finish
    cdef tuple marks              # See faults.pyx.
    cdef public object mapping
    cdef public int map_count
