"""Device memory.

It comes from pyopencl's pool, and may return there while queued work still uses it: whatever uses
it next comes later in the same in-order queue.
"""

cimport cython
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint64_t, uintptr_t

from acl_cy._native.cl.driver cimport handle_of, refuse_after_fork, was_forked

cdef extern from *:
    int leading_zeros "__builtin_clzll"(uint64_t bits)

cdef enum:
    SMALLEST_CELL = 512
    FEWEST_CELLS = 8
    MOST_CELLS = 256
    # Asking the pool what it holds costs as much as an allocation, so it is done this seldom.
    TRIM_EVERY_BYTES = 1 << 20


@cython.final
@cython.no_gc
cdef class Slab:
    """A buffer cut into cells of 2 ** size_class bytes.

    A GPU's driver spends about half a microsecond on each buffer of a launch, so joining many small
    tensors is fast only if they share a few.
    """


@cython.final
cdef class Allocator:
    """Sizes up to `largest_cell` get a cell of a Slab, and the rest a buffer of their own."""

    def __cinit__(self, queue, pool, int64_t largest_cell, int64_t idle_limit):
        self.queue, self.pool = queue, pool
        self.largest = queue.device.max_mem_alloc_size
        self.largest_cell, self.idle_limit = largest_cell, idle_limit
        self.open_slabs = [[] for _ in range(64)]  # Those with a free cell, by size class.
        self.cell_counts = [0] * 64

    cpdef int require_room(self, int64_t size) except -1:
        refuse_after_fork()
        if size > self.largest:
            raise MemoryError(f"cannot allocate {size} bytes on {self.queue.device.name.strip()}; "
                              f"its limit for one buffer is {self.largest}")
        return 0

    cpdef Storage allocate(self, int64_t size):
        """Uninitialised memory."""
        if not 0 < size <= self.largest_cell:
            return self.allocate_alone(size)
        refuse_after_fork()
        cdef Storage storage = Storage.__new__(Storage)
        cdef int size_class = 64 - leading_zeros(max(size, <int64_t>SMALLEST_CELL) - 1)
        cdef list slabs = <list>self.open_slabs[size_class]
        if not slabs:
            slabs.append(self.new_slab(size_class))
        cdef Slab slab = <Slab>slabs[-1]
        storage.start = slab.free_cells.pop()
        if not slab.free_cells:
            slabs.pop()
        storage.buffer, storage.handle, storage.root = slab.buffer, slab.handle, slab.handle
        storage.base, storage.size = storage.start, size
        storage.allocator, storage.slab = self, slab
        return storage

    cpdef Storage allocate_alone(self, int64_t size):
        """Uninitialised memory in a buffer of its own."""
        cdef Storage storage = Storage.__new__(Storage)
        self.require_room(size)
        if size:
            storage.buffer = self.take(size)
            storage.root = storage.handle = handle_of(storage.buffer)
            storage.size, storage.allocator = size, self
        return storage

    cdef object take(self, int64_t size):
        try:
            return self.pool.allocate(size)
        except Exception as error:
            raise MemoryError(f"cannot allocate {size} bytes on {self.queue.device.name.strip()}: "
                              f"{error}") from error

    cdef Slab new_slab(self, int size_class):
        """Each doubles its class's cells, so a class that is little used stays small."""
        cdef Slab slab = Slab.__new__(Slab)
        cdef int64_t cell = 1LL << size_class, count = self.cell_counts[size_class]
        count = min(max(count, <int64_t>FEWEST_CELLS), <int64_t>MOST_CELLS, self.largest // cell)
        slab.buffer = self.take(count * cell)
        slab.handle, slab.size_class, slab.cell_count = handle_of(slab.buffer), size_class, count
        slab.free_cells = list(range((count - 1) * cell, -1, -cell))
        self.cell_counts[size_class] += count
        return slab

    cdef int return_cell(self, Slab slab, int64_t start) except -1:
        cdef list slabs = <list>self.open_slabs[slab.size_class]
        if not slab.free_cells:
            slabs.append(slab)
        slab.free_cells.append(start)
        if len(slab.free_cells) == slab.cell_count and (len(slabs) > 1 or not self.idle_limit):
            self.close(slab)
        return 0

    cdef int close(self, Slab slab) except -1:
        self.open_slabs[slab.size_class].remove(slab)
        self.cell_counts[slab.size_class] -= slab.cell_count
        slab.buffer = None
        return self.note_return(<int64_t>slab.cell_count << slab.size_class)

    cdef int note_return(self, int64_t size) except -1:
        self.returned += size
        if self.returned >= min(<int64_t>TRIM_EVERY_BYTES, self.idle_limit):
            self.returned = 0
            if self.pool.managed_bytes - self.pool.active_bytes > self.idle_limit:
                self.pool.free_held()
        return 0

    @property
    def managed_bytes(self):
        """What the driver has given, in use or idle."""
        return self.pool.managed_bytes

    def release(self):
        """Give the idle memory back to the driver."""
        cdef Slab slab
        refuse_after_fork()
        for slab in sum(self.open_slabs, []):
            if slab.buffer is not None and len(slab.free_cells) == slab.cell_count:
                self.close(slab)
        self.pool.free_held()


@cython.final
@cython.no_gc
cdef class Storage:
    """Some memory, with the state that all its views share."""

    @staticmethod
    def wrap(buffer, uintptr_t root, int64_t base, finish):
        """Someone else's buffer. `finish` is called before it is let go, unless it is None."""
        cdef Storage storage = Storage.__new__(Storage)
        storage.buffer, storage.handle, storage.size = buffer, handle_of(buffer), buffer.size
        storage.root, storage.base, storage.finish = <void*>root, base, finish
        return storage

    @property
    def is_host_memory(self):
        return self.size != 0 and self.root == NULL

    @property
    def is_cell(self):
        return self.slab is not None

    def trade_places(self, Storage other not None):
        """Swap memory with a storage of the same size. The views and their state stay."""
        self.buffer, other.buffer = other.buffer, self.buffer
        self.handle, other.handle = other.handle, self.handle
        self.start, other.start = other.start, self.start
        self.root, other.root = other.root, self.root
        self.base, other.base = other.base, self.base
        self.allocator, other.allocator = other.allocator, self.allocator
        self.slab, other.slab = other.slab, self.slab

    def __dealloc__(self):
        if was_forked():
            Py_INCREF(self.buffer)
        elif self.allocator is not None:
            self.buffer = None
            if self.slab is not None:
                self.allocator.return_cell(self.slab, self.start)
            else:
                self.allocator.note_return(self.size)
        elif self.finish is not None:
            self.finish()
