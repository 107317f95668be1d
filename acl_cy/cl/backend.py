"""The backend of one OpenCL context: its queue, memory, programs and transfers."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pyopencl
import pyopencl.tools

from acl_cy._native.cl.driver import leak, refuse_after_fork
from acl_cy._native.cl.executor import Executor
from acl_cy._native.cl.faults import FaultLog
from acl_cy._native.cl.launch import Launcher
from acl_cy._native.cl.programs import ProgramCache
from acl_cy._native.cl.storage import Allocator, Storage
from acl_cy._native.cl.tensor import host_bytes
from acl_cy._native.runtime.pool import pool_bytes
from acl_cy.cl.compiler import build_engine, build_program, build_recipe
from acl_cy.cl.device import Traits
from acl_cy.cl.tensor import CLTensor
from acl_cy.cl.transfer import Bytes, Transfers, map_buffer

MAX_USER_PROGRAMS = 256

BACKENDS: WeakValueDictionary[pyopencl.Context, CLBackend] = WeakValueDictionary()
REGISTERING = threading.Lock()
CONTEXT_NUMBERS = count(1)

os.register_at_fork(after_in_child=lambda: leak(list(BACKENDS.values())))


def backend_of(
    context: pyopencl.Context,
    device: pyopencl.Device | None = None,
    queue: pyopencl.CommandQueue | None = None,
) -> CLBackend:
    """A context's one backend. If it has none yet, that will use `queue`, or else a new one."""
    if not isinstance(context, pyopencl.Context):
        raise TypeError(f"context is a {type(context).__name__}; it must be a pyopencl.Context")
    if queue is not None:
        require_queue(queue, context)
        device = queue.device
    with REGISTERING:
        backend = BACKENDS.get(context)
        if backend is None:
            queue = queue or pyopencl.CommandQueue(context, device or context.devices[0])
            backend = BACKENDS[context] = CLBackend(queue)
    if device not in (None, backend.device):
        raise ValueError(
            f"this context is in use with {backend.device}; to use {device} too, give it a "
            "context of its own"
        )
    return backend


def context_of(queue: object) -> pyopencl.Context:
    if not isinstance(queue, pyopencl.CommandQueue):
        raise TypeError(f"queue is a {type(queue).__name__}; it must be a pyopencl.CommandQueue")
    return queue.context


def require_queue(queue: object, context: pyopencl.Context) -> None:
    if context_of(queue) != context:
        raise ValueError("the queue belongs to another OpenCL context")


def wait_for(queue: pyopencl.CommandQueue, other: pyopencl.CommandQueue) -> None:
    """Hold later work in `queue` until all that is in `other` now is done."""
    marker = pyopencl.enqueue_marker(other)
    other.flush()
    pyopencl.enqueue_barrier(queue, wait_for=[marker])


class CLBackend(Executor):
    """All work goes through one in-order queue, whichever thread it comes from."""

    def __init__(self, queue: pyopencl.CommandQueue) -> None:
        self.context, self.device = queue.context, queue.device
        number = next(CONTEXT_NUMBERS)
        name = "OpenCL device" if number == 1 else f"OpenCL device of context {number}"
        super().__init__(name, CLTensor, FaultLog(self._new_page, self._read_page))
        self.transfers = Transfers(self.device)
        self.mapping_lock = threading.Lock()
        self.build = lru_cache(MAX_USER_PROGRAMS)(partial(build_program, self.context, self.device))
        self.set_traits(Traits.of(self.device), queue)

    @property
    def queue(self) -> pyopencl.CommandQueue:
        refuse_after_fork()
        return self.allocator.queue

    def set_traits(self, traits: Traits, queue: pyopencl.CommandQueue | None = None) -> None:
        """Start afresh for a device like this."""
        build = partial(build_engine, self.context, self.device, traits)
        cook = partial(build_recipe, self.context, self.device, traits)
        self.traits = traits
        self.allocator = new_allocator(queue or self.queue, traits)
        self.launcher = Launcher(self.queue, ProgramCache(build, cook))
        self.launcher.group, self.launcher.unroll = traits.group, traits.unroll
        self.set_features(traits)

    def set_queue(self, queue: pyopencl.CommandQueue) -> None:
        if queue != self.queue:
            allocator = new_allocator(queue, self.traits)
            self.queue.finish()
            self.allocator = allocator
            self.launcher.set_queue(queue)

    @contextmanager
    def using(self, queue: pyopencl.CommandQueue | None) -> Iterator[None]:
        """Order the work inside as if it were put in `queue` as well as in our own."""
        if queue is not None:
            require_queue(queue, self.context)
        if queue is None or queue == self.queue:
            yield
            return
        wait_for(self.queue, queue)
        yield
        wait_for(queue, self.queue)

    def follow(self, queue: pyopencl.CommandQueue | None, events: list[pyopencl.Event]) -> None:
        """Hold our later work until some events, and all that is in another queue, are done."""
        if queue is not None and queue != self.queue:
            wait_for(self.queue, queue)
        if events:
            pyopencl.enqueue_barrier(self.queue, wait_for=events)

    def finish(self) -> None:
        self.faults.settle()
        self.queue.finish()

    def zeros(self, size: int) -> Storage:
        storage = self.allocator.allocate(size)
        if size:
            pyopencl.enqueue_fill_buffer(self.queue, storage.buffer, b"\0", storage.start, size)
        return storage

    def copy(self, target: Storage, source: Storage) -> None:
        if source.size:
            pyopencl.enqueue_copy(
                self.queue,
                target.buffer,
                source.buffer,
                byte_count=source.size,
                src_offset=source.start,
                dst_offset=target.start,
            )

    def export(self, storage: Storage) -> Any:
        """The storage as a whole buffer, which owns it. A cell first moves out of its slab."""
        refuse_after_fork()
        with self.mapping_lock:
            if storage.is_cell:
                alone = self.allocator.allocate_alone(storage.size)
                self.copy(alone, storage)
                storage.trade_places(alone)
        return storage.buffer

    def upload(self, source: Bytes) -> Storage:
        storage = self.allocator.allocate(source.size)
        if source.size:
            self.transfers.upload(self.queue, storage.buffer, storage.start, source)
        return storage

    def start_upload(self, source: bytes) -> tuple[Storage, pyopencl.Event]:
        """Dropping the event waits for the upload."""
        storage = self.allocator.allocate_alone(len(source))
        return storage, pyopencl.enqueue_copy(self.queue, storage.buffer, source, is_blocking=False)

    def download(self, storage: Storage, start: int, end: int) -> Bytes:
        target = host_bytes(end - start)
        if target.size:
            self.transfers.download(self.queue, target, storage.buffer, storage.start + start)
        return target

    def share(self, memory: Bytes) -> Storage:
        """Use the host's memory in place."""
        if not self.device.host_unified_memory:
            raise ValueError(
                f"to_device: copy is False, but {self.device.name.strip()} does not share the "
                "host's memory; leave copy out"
            )
        self.allocator.require_room(memory.size)
        if not memory.size:
            return self.allocator.allocate(0)
        flags = pyopencl.mem_flags
        access = flags.READ_WRITE if memory.flags.writeable else flags.READ_ONLY
        buffer = pyopencl.Buffer(self.queue.context, access | flags.USE_HOST_PTR, hostbuf=memory)
        return self.wrap(buffer, self.queue)

    def wrap(self, buffer: Any, owner_queue: pyopencl.CommandQueue | None) -> Storage:
        """Use someone else's buffer, which they may reuse in `owner_queue` once we let it go."""
        if buffer is None:
            return self.allocator.allocate(0)
        if not isinstance(buffer, pyopencl.MemoryObjectHolder):
            raise TypeError(f"the memory is a {type(buffer).__name__}; it must be an OpenCL buffer")
        if buffer.context != self.context:
            raise ValueError("the buffer belongs to another OpenCL context")
        if buffer.flags & pyopencl.mem_flags.USE_HOST_PTR:
            address = buffer.get_host_array((buffer.size,), np.dtype(np.uint8)).ctypes.data
            return Storage.wrap(buffer, 0, address, self._drain)
        parent: Any = buffer.get_info(pyopencl.mem_info.ASSOCIATED_MEMOBJECT) or buffer
        finish = None if owner_queue == self.queue else self._drain
        return Storage.wrap(buffer, parent.int_ptr, buffer.offset, finish)

    def map(self, storage: Storage, writable: bool) -> Bytes:
        """All of a storage's bytes, which stay safe to touch after `unmap`.

        The driver's mapping of a device's own memory would not, so that is copied instead.
        """
        queue = self.queue
        with self.mapping_lock:
            if not storage.map_count:
                in_place = storage.is_host_memory or self.device.type == pyopencl.device_type.CPU
                if in_place and storage.size and not storage.is_cell:
                    storage.mapping = map_buffer(queue, storage.buffer, writable)
                else:
                    storage.mapping = self.download(storage, 0, storage.size)
                    if not writable:
                        storage.mapping.flags.writeable = False
            storage.map_count += 1
            memory: Bytes = storage.mapping
            return memory

    def unmap(self, storage: Storage) -> None:
        queue = self.queue
        with self.mapping_lock:
            if not storage.map_count:
                raise ValueError("unmap: the tensor is not mapped")
            if storage.map_count == 1:
                memory, storage.mapping = storage.mapping, None
                if isinstance(memory.base, pyopencl.MemoryMap):
                    memory.base.release(queue)
                elif memory.size and memory.flags.writeable:
                    self.transfers.upload(queue, storage.buffer, storage.start, memory)
            storage.map_count -= 1

    def _drain(self) -> None:
        self.queue.finish()

    def _new_page(self, size: int) -> pyopencl.Buffer:
        flags = pyopencl.mem_flags.READ_WRITE | pyopencl.mem_flags.COPY_HOST_PTR
        return pyopencl.Buffer(self.context, flags, hostbuf=bytes(size))

    def _read_page(self, page: pyopencl.Buffer, start: int, end: int) -> bytes:
        faults = bytearray(end - start)
        pyopencl.enqueue_copy(self.queue, faults, page, src_offset=start)
        return bytes(faults)


def new_allocator(queue: pyopencl.CommandQueue, traits: Traits) -> Allocator:
    if queue.properties & pyopencl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
        raise ValueError("the queue is out-of-order; acl_cy needs an in-order one")
    capped = os.environ.get("ACL_CY_POOL_BYTES")
    idle_limit = pool_bytes()[1] if capped else queue.device.global_mem_size // 4
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    return Allocator(queue, pool, traits.largest_cell, idle_limit)
