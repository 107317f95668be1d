"""The memory of results and tensors: a NumPy allocator that keeps freed blocks for reuse.

A fresh page costs more to fault in than to fill, so reuse is worth several times on large results.
Each array owns its block, and NumPy hands it back when the last view or export dies. The GIL is
the only lock, which also keeps the pool whole across a fork.
"""

import os

from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_New
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint64_t, uintptr_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset
from posix.mman cimport MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE
from posix.mman cimport madvise, mmap, munmap
from posix.stdlib cimport posix_memalign

from acl_cy._native.core.arrays cimport PyArray_NewFromDescr, PyArray_Type
from acl_cy._native.core.layout cimport element_count

cdef extern from "numpy/arrayobject.h":
    """
    #ifndef MADV_HUGEPAGE
    #define MADV_HUGEPAGE MADV_NORMAL
    #endif
    """
    int MADV_HUGEPAGE

    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void* ctx, size_t size) noexcept
        void* (*calloc)(void* ctx, size_t count, size_t size) noexcept
        void* (*realloc)(void* ctx, void* data, size_t size) noexcept
        void (*free)(void* ctx, void* data, size_t size) noexcept

    ctypedef struct PyDataMem_Handler:
        char name[127]
        int version
        PyDataMemAllocator allocator

    ctypedef struct PyArrayObject_fields:
        PyObject* mem_handler

    int PyTraceMalloc_Track(unsigned domain, uintptr_t data, size_t size)
    int leading_zeros "__builtin_clzll"(uint64_t value)

cnp.import_array()

cdef enum:
    ALIGNMENT = 64  # Also the room for a Block, before its data.
    SIZE_CLASSES = 512
    HUGE_PAGE = 2 << 20
    MAPPED_FROM = 128 << 10  # Blocks this large go straight back to the system when evicted.
    TRACED_DOMAIN = 389047  # numpy.lib.tracemalloc_domain: NumPy stops tracing when it frees.


cdef struct Block:
    Block* next_idle
    size_t capacity
    int size_class


cdef Block* idle[SIZE_CLASSES]
cdef uint64_t last_used[SIZE_CLASSES]
cdef uint64_t uses = 0
cdef size_t idle_total = 0
cdef size_t idle_limit = configured_limit()


cdef size_t configured_limit() except? 0:
    setting = os.environ.get("ACL_CY_POOL_BYTES")
    if not setting:
        return min(1 << 30, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 16)
    if not setting.isdecimal():
        raise ValueError(f"ACL_CY_POOL_BYTES is {setting!r}; it must be a whole number of bytes")
    return min(int(setting), 1 << 62)


cdef inline int classify(size_t size, size_t* capacity) noexcept:
    """Round a size up to one of eight classes per doubling."""
    cdef size_t last = max(size, <size_t>ALIGNMENT) - 1
    cdef int shift = 60 - leading_zeros(last)
    capacity[0] = ((last >> shift) + 1) << shift
    return shift * 8 + (last >> shift & 7)


cdef Block* map_block(size_t capacity) noexcept:
    cdef size_t length = capacity + ALIGNMENT
    cdef void* start = NULL
    if capacity < MAPPED_FROM:
        return NULL if posix_memalign(&start, ALIGNMENT, length) else <Block*>start
    start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
    if start == MAP_FAILED:
        return NULL
    if capacity >= HUGE_PAGE:
        madvise(start, length, MADV_HUGEPAGE)
    return <Block*>start


cdef void unmap_block(Block* block) noexcept:
    if block.capacity < MAPPED_FROM:
        free(block)
    else:
        munmap(block, block.capacity + ALIGNMENT)


cdef inline Block* pop_idle(int size_class) noexcept:
    global idle_total
    cdef Block* block = idle[size_class]
    idle[size_class] = block.next_idle
    idle_total -= block.capacity
    return block


cdef void shrink_to(size_t limit) noexcept:
    """Evict idle blocks, from the size that has gone unused longest."""
    cdef int size_class, stalest
    while idle_total > limit:
        stalest = -1
        for size_class in range(SIZE_CLASSES):
            if idle[size_class] and (stalest < 0 or last_used[size_class] < last_used[stalest]):
                stalest = size_class
        while idle[stalest] and idle_total > limit:
            unmap_block(pop_idle(stalest))


cdef inline Block* block_of(void* data) noexcept:
    return <Block*>(<char*>data - ALIGNMENT)


cdef inline void* acquire(size_t size, bint zeroed) noexcept:
    cdef size_t capacity
    cdef int size_class = classify(size, &capacity)
    cdef Block* block
    if idle[size_class]:
        block = pop_idle(size_class)
    else:
        block = map_block(capacity)
        if block == NULL:
            shrink_to(0)
            block = map_block(capacity)
        if block == NULL:
            return NULL
        block[0] = Block(NULL, capacity, size_class)
        zeroed &= capacity < MAPPED_FROM  # New mappings are zeros already.
    if zeroed:
        memset(<char*>block + ALIGNMENT, 0, size)
    return <char*>block + ALIGNMENT


cdef void* pool_malloc(void* context, size_t size) noexcept:
    return acquire(size, False)


cdef void* pool_calloc(void* context, size_t count, size_t size) noexcept:
    return acquire(count * size, True)


cdef void pool_free(void* context, void* data, size_t size) noexcept:
    global idle_total, uses
    if data == NULL:
        return
    cdef Block* block = block_of(data)
    if block.capacity > idle_limit:
        unmap_block(block)
        return
    if idle_total + block.capacity > idle_limit:
        shrink_to(idle_limit - block.capacity)
    block.next_idle = idle[block.size_class]
    idle[block.size_class] = block
    idle_total += block.capacity
    uses += 1
    last_used[block.size_class] = uses


cdef void* pool_realloc(void* context, void* data, size_t size) noexcept:
    cdef void* moved = acquire(size, False)
    if moved and data:
        memcpy(moved, data, min(size, block_of(data).capacity))
        pool_free(context, data, 0)
    return moved


cdef PyDataMem_Handler allocator
memcpy(allocator.name, b"acl_cy", 7)
allocator.version = 1
allocator.allocator = PyDataMemAllocator(NULL, pool_malloc, pool_calloc, pool_realloc, pool_free)
cdef object handler = PyCapsule_New(&allocator, "mem_handler", NULL)


cdef inline cnp.ndarray new_array(cnp.dtype dtype, int rank, cnp.npy_intp* sizes,
                                  cnp.npy_intp* strides, size_t size, bint zeroed):
    cdef cnp.ndarray array
    cdef void* data = acquire(size, zeroed)
    if data == NULL:
        raise MemoryError(f"cannot allocate {size:,} bytes for an array of shape "
                          f"{tuple([sizes[d] for d in range(rank)])} and type {dtype}")
    Py_INCREF(dtype)
    try:
        array = PyArray_NewFromDescr(&PyArray_Type, dtype, rank, sizes, strides, data,
                                     cnp.NPY_ARRAY_WRITEABLE, NULL)
    except BaseException:
        pool_free(NULL, data, size)
        raise
    # Swapping the handler in through PyDataMem_SetHandler would triple the cost of a small call.
    Py_INCREF(handler)
    (<PyArrayObject_fields*>array).mem_handler = <PyObject*>handler
    cnp.PyArray_ENABLEFLAGS(array, cnp.NPY_ARRAY_OWNDATA)
    PyTraceMalloc_Track(TRACED_DOMAIN, <uintptr_t>data, size)
    return array


cdef cnp.ndarray empty_array(const TensorInfo* info, cnp.dtype dtype):
    """An uninitialised array with the shape and the dense strides of `info`."""
    cdef cnp.npy_intp sizes[MAX_DIMS]
    cdef cnp.npy_intp strides[MAX_DIMS]
    cdef int rank = info.shape.rank, d
    for d in range(rank):
        sizes[rank - 1 - d] = info.shape.sizes[d]
        strides[rank - 1 - d] = info.strides.bytes[d]
    return new_array(dtype, rank, sizes, strides, element_count(&info.shape) * info.element_size,
                     False)


cdef cnp.ndarray empty_packed(cnp.dtype dtype, int rank, cnp.npy_intp* sizes, size_t size):
    """An uninitialised C-contiguous array of `size` bytes. Its sizes are in NumPy's order."""
    return new_array(dtype, rank, sizes, NULL, size, False)


cdef cnp.ndarray zeroed_bytes(int64_t size):
    """A uint8 array of zeros that starts on a cache line."""
    cdef cnp.npy_intp length = size
    return new_array(cnp.PyArray_DescrFromType(cnp.NPY_UINT8), 1, &length, NULL, size, True)


def release_memory():
    """Give the pool's idle memory back to the system. Arrays that are alive keep theirs.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.release_memory()
    """
    shrink_to(0)


def pool_bytes():
    """The bytes that are idle in the pool, and the limit on them."""
    return idle_total, idle_limit
