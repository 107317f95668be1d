"""Device memory."""

cimport cython
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uintptr_t

from acl_cy._native.cl.driver cimport handle_of, refuse_after_fork, was_forked

cdef enum:
    # Asking the pool what it holds costs as much as a small allocation, so it is done this seldom.
    TRIM_EVERY_BYTES = 1 << 20


@cython.final
cdef class Allocator:
    """pyopencl's memory pool, with a limit on its idle bytes.

    A buffer may return to the pool while queued work still uses it: whatever uses it next comes
    later in the same in-order queue.
    """

    def __cinit__(self, queue, pool, int64_t idle_limit):
        self.queue = queue
        self.pool = pool
        self.take = pool.allocate
        self.largest = queue.device.max_mem_alloc_size
        self.idle_limit = idle_limit

    cpdef int require_room(self, int64_t size) except -1:
        refuse_after_fork()
        if size > self.largest:
            raise MemoryError(f"cannot allocate {size} bytes on {self.queue.device.name.strip()}; "
                              f"its limit for one buffer is {self.largest}")
        return 0

    cpdef Storage allocate(self, int64_t size):
        """Uninitialised memory."""
        cdef Storage storage = Storage.__new__(Storage)
        self.require_room(size)
        if size:
            try:
                storage.buffer = self.take(size)
            except Exception as error:
                raise MemoryError(f"cannot allocate {size} bytes on "
                                  f"{self.queue.device.name.strip()}: {error}") from error
            storage.root = storage.handle = handle_of(storage.buffer)
            storage.size = size
            storage.allocator = self
        return storage

    cdef int note_return(self, int64_t size) except -1:
        self.returned += size
        if self.returned >= min(<int64_t>TRIM_EVERY_BYTES, self.idle_limit):
            self.returned = 0
            if self.idle_bytes > self.idle_limit:
                self.release()
        return 0

    @property
    def idle_bytes(self):
        return self.pool.managed_bytes - self.pool.active_bytes

    def release(self):
        """Give the idle memory back to the driver."""
        refuse_after_fork()
        self.pool.free_held()


@cython.final
@cython.no_gc
cdef class Storage:
    """A buffer, with the state that all its views share."""

    @staticmethod
    def wrap(buffer, uintptr_t root, int64_t base, finish):
        """Someone else's buffer. `finish` is called before it is let go, unless it is None."""
        cdef Storage storage = Storage.__new__(Storage)
        storage.buffer = buffer
        storage.handle = handle_of(buffer)
        storage.size = buffer.size
        storage.root = <void*>root
        storage.base = base
        storage.finish = finish
        return storage

    @property
    def is_host_memory(self):
        return self.size and self.root == NULL

    def __dealloc__(self):
        if was_forked():
            Py_INCREF(self.buffer)
        elif self.allocator is not None:
            self.buffer = None
            self.allocator.note_return(self.size)
        elif self.finish is not None:
            self.finish()
