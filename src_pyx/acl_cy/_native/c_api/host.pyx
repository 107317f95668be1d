"""What the C API needs of the CPU beyond Tensor: raw addresses, allocators and thread limits."""

cimport cython
from libc.stdint cimport uintptr_t
from libc.string cimport memset

from acl_cy._native.bindings.host cimport HostBackend, execute_on_host
from acl_cy._native.c_api.header cimport AclAllocator
from acl_cy._native.core.errors cimport clear_status
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan
from acl_cy._native.runtime.tensor cimport BaseTensor

cdef extern from *:
    """
    static __thread int thread_limit;
    """
    int thread_limit

cdef enum:
    ALIGNMENT = 64


@cython.final
cdef class LimitedBackend(HostBackend):
    """The CPU, using no more threads than the calling thread last gave to `limit_threads`."""

    cdef int execute(self, Plan* plan, const TensorPack* pack, bint fresh_output) except -1:
        cdef Status status
        clear_status(&status, False)
        return execute_on_host(plan, pack, fresh_output, &status, thread_limit)

    def limit_threads(self, int threads):
        """0 lifts the limit."""
        global thread_limit
        thread_limit = threads

    def claim(self, BaseTensor tensor not None):
        tensor.backend = self


@cython.final
cdef class Allocator:
    """A copy of the AclAllocator at an address."""

    cdef AclAllocator callbacks
    cdef bint aligns

    def __cinit__(self, uintptr_t address):
        self.callbacks = (<AclAllocator*>address)[0]
        self.aligns = self.callbacks.aligned_alloc != NULL and self.callbacks.aligned_free != NULL
        if not self.aligns and (self.callbacks.alloc == NULL or self.callbacks.free == NULL):
            raise ValueError("the allocator needs alloc and free, or aligned_alloc and "
                             "aligned_free")

    def allocate(self, BaseTensor tensor not None):
        """Give a tensor zeros."""
        cdef size_t size = max(tensor.bytes_needed("allocate"), 1)
        cdef Block block = Block.__new__(Block)
        block.user_data = self.callbacks.user_data
        block.release = self.callbacks.aligned_free if self.aligns else self.callbacks.free
        with nogil:
            if self.aligns:
                block.start = self.callbacks.aligned_alloc(block.user_data, size, ALIGNMENT)
            else:
                block.start = self.callbacks.alloc(block.user_data, size)
            if block.start:
                memset(block.start, 0, size)
        if block.start == NULL:
            raise MemoryError(f"the context's allocator has no {size} bytes")
        tensor.attach(block, block.start, size, False)


@cython.final
cdef class Block:
    """Memory from an Allocator."""

    cdef void* start
    cdef void* user_data
    cdef void (*release)(void* user_data, void* ptr) noexcept nogil

    def __dealloc__(self):
        if self.start:
            with nogil:
                self.release(self.user_data, self.start)


def borrow(BaseTensor tensor not None, uintptr_t address):
    """Give a tensor memory that the caller keeps alive."""
    tensor.attach((), <void*>address, tensor.bytes_needed("import"), False)


def address_of(BaseTensor tensor not None):
    """Where a tensor's memory starts, or 0."""
    return <uintptr_t>tensor.buffer if tensor.memory is not None else 0
