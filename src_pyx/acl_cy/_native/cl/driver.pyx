"""The two OpenCL calls of a launch, made without pyopencl, which does all else.

Its launch always creates an event, and that costs more than all our part of a small call.
"""

import os

from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, uint32_t, uintptr_t

ctypedef int32_t (*SetKernelArg)(void* kernel, uint32_t index, size_t size,
                                 const void* value) noexcept nogil
ctypedef int32_t (*EnqueueNDRangeKernel)(void* queue, void* kernel, uint32_t rank,
                                         const size_t* offset, const size_t* items,
                                         const size_t* group, uint32_t wait_count,
                                         const void* wait_list, void* event) noexcept nogil

cdef enum:
    MEM_OBJECT_ALLOCATION_FAILURE = -4
    OUT_OF_HOST_MEMORY = -6

cdef SetKernelArg set_kernel_arg = NULL
cdef EnqueueNDRangeKernel enqueue_nd_range_kernel = NULL
cdef bint started = False
cdef bint forked = False


def set_entry_points(uintptr_t set_arg, uintptr_t enqueue):
    """Take the addresses of clSetKernelArg and clEnqueueNDRangeKernel."""
    global set_kernel_arg, enqueue_nd_range_kernel
    set_kernel_arg = <SetKernelArg>set_arg
    enqueue_nd_range_kernel = <EnqueueNDRangeKernel>enqueue


def claim_process():
    """Say that this process is about to use OpenCL, which its forks then cannot."""
    global started
    refuse_after_fork()
    started = True


def leak(owner):
    """Never release an object: in a fork, that would wait for threads that are not there."""
    Py_INCREF(owner)


def note_fork():
    global forked
    forked = started


os.register_at_fork(after_in_child=note_fork)


cdef bint was_forked() noexcept:
    return forked


cpdef int refuse_after_fork() except -1:
    if forked:
        raise RuntimeError("OpenCL cannot be used in a fork of a process that has used it; start "
                           "processes with multiprocessing's 'spawn' method")
    return 0


cdef void* handle_of(object wrapper) except? NULL:
    """The OpenCL object behind one of pyopencl's."""
    return <void*><uintptr_t>wrapper.int_ptr


cdef class Kernel:
    """One of the engines' kernels. Its arguments are a table of fixed size, then buffers."""

    def __cinit__(self, str id, kernel, size_t table_bytes, int64_t largest_group):
        self.id = id
        self.owner = kernel
        self.handle = handle_of(kernel)
        self.table_bytes = table_bytes
        self.largest_group = largest_group
        self.buffers_set = kernel.num_args - 1

    cdef int enqueue(self, void* queue, const void* table, void** buffers, int buffer_count,
                     size_t items, size_t group) except -1:
        """Holds the GIL throughout, so no thread comes between the arguments and the launch."""
        cdef void* unused = NULL
        cdef size_t whole_groups = (items + group - 1) // group * group
        cdef int32_t code = set_kernel_arg(self.handle, 0, self.table_bytes, table)
        cdef int i
        # An argument left over from an earlier launch might name a buffer that is gone.
        self.buffers_set = max(buffer_count, self.buffers_set)
        for i in range(self.buffers_set):
            code = code or set_kernel_arg(self.handle, i + 1, sizeof(void*),
                                          &buffers[i] if i < buffer_count else &unused)
        code = code or enqueue_nd_range_kernel(queue, self.handle, 1, NULL, &whole_groups, &group,
                                               0, NULL, NULL)
        if code in (MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_HOST_MEMORY):
            raise MemoryError(f"the OpenCL device has no memory to run {self.id}")
        if code:
            raise RuntimeError(f"the OpenCL driver refused to run {self.id}, with error {code}")
        self.buffers_set = buffer_count
        return 0
