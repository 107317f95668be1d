cimport cython
from libc.stdint cimport int64_t


@cython.final
@cython.no_gc
cdef class Slab:
    cdef object buffer
    cdef void* handle
    cdef int size_class, cell_count
    cdef list free_cells


@cython.final
cdef class Allocator:
    cdef readonly object queue
    cdef object pool
    cdef int64_t largest, largest_cell, idle_limit, returned
    cdef list open_slabs
    cdef list cell_counts
    cpdef int require_room(self, int64_t size) except -1
    cpdef Storage allocate(self, int64_t size)
    cpdef Storage allocate_alone(self, int64_t size)
    cdef object take(self, int64_t size)
    cdef Slab new_slab(self, int size_class)
    cdef int return_cell(self, Slab slab, int64_t start) except -1
    cdef int close(self, Slab slab) except -1
    cdef int note_return(self, int64_t size) except -1


@cython.final
@cython.no_gc
cdef class Storage:
    cdef readonly object buffer   # pyopencl's; None if the size is 0.
    cdef void* handle
    cdef readonly int64_t start   # In the buffer. All other offsets count from here.
    cdef readonly int64_t size
    cdef void* root               # With `base`, tells whether two storages share memory:
    cdef int64_t base             # the offset in a parent buffer, or with no root, a host address.
    cdef Allocator allocator
    cdef Slab slab
    cdef object finish
    cdef tuple marks              # See faults.pyx.
    cdef public object mapping
    cdef public int map_count
