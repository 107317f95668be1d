"""The C API's objects on an OpenCL device."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from acl_cy._c_api import objects
from acl_cy._native.bindings.operator import OperatorHolder
from acl_cy._native.cl.tensor import bytes_at
from acl_cy.cl import CLScheduler, CLTensor, CLTuner
from acl_cy.cl.scheduler import backend_of
from acl_cy.core import ACL_DST

if TYPE_CHECKING:
    from acl_cy.cl.backend import CLBackend


class CLContext(objects.Context):
    """Shares the scheduler's OpenCL context with Python, until it adopts another."""

    backend: CLBackend

    def __init__(self) -> None:
        super().__init__()
        try:
            self.backend = CLScheduler.get().backend
        except (ImportError, RuntimeError, ValueError) as error:
            raise objects.UnsupportedTargetError(error) from error

    def adopt(self, address: int) -> None:
        import pyopencl

        if self.children:
            raise objects.UnsupportedConfigError(
                "the context has live objects; set its OpenCL context before making any"
            )
        self.backend = backend_of(pyopencl.Context.from_int_ptr(address))

    def new_queue(self, max_threads: int, tunes: bool) -> Queue:
        if tunes and self.backend.launcher.tuner is None:
            self.backend.launcher.tuner = CLTuner()
        return Queue(self)

    def new_tensor(self, descriptor: objects.Descriptor) -> Tensor:
        tensor = CLTensor.__new__(CLTensor)
        tensor._start(self.backend, descriptor.info())
        return Tensor(self, descriptor, tensor)


class Tensor(objects.Tensor):
    backend: CLBackend
    tensor: CLTensor
    maps = 0

    @property
    def is_ready(self) -> bool:
        return self.tensor.is_allocated and not self.maps

    def allocate(self) -> None:
        self.tensor.allocate()

    def import_memory(self, address: int) -> None:
        import pyopencl

        if self.maps:
            raise objects.InvalidStateError("the tensor is mapped; unmap it first")
        self.backend.allocator.require_room(self.size)
        flags = pyopencl.mem_flags.READ_WRITE | pyopencl.mem_flags.USE_HOST_PTR
        memory = bytes_at(address, self.size, None, False)
        buffer = pyopencl.Buffer(self.backend.context, flags, hostbuf=memory) if self.size else None
        self.tensor._hold(self.backend.wrap(buffer, None), False)

    def map(self) -> int:
        if not self.tensor.is_allocated:
            return 0
        view = self.tensor._view()
        view.require_sound()
        memory = self.backend.map(view.storage, True)
        self.maps += 1
        return memory.ctypes.data

    def unmap(self) -> None:
        if self.maps:
            self.maps -= 1
            self.tensor.unmap()

    def unmap_all(self) -> None:
        while self.maps:
            self.unmap()

    def memory_object(self) -> int:
        buffer: Any = self.tensor.to_pyopencl().base_data if self.tensor.is_allocated else None
        return 0 if buffer is None else int(buffer.int_ptr)


class Queue(objects.Queue):
    backend: CLBackend

    def __init__(self, context: CLContext) -> None:
        super().__init__(context)
        self.queue = self.backend.queue
        # The backend tells bad indices to a Python thread, and a foreign thread is a new one at
        # each call. So the queue asks its own outputs.
        self.outputs: WeakSet[CLTensor] = WeakSet()

    def adopt(self, address: int) -> None:
        import pyopencl

        queue = pyopencl.CommandQueue.from_int_ptr(address)
        if queue.context != self.backend.context:
            raise RuntimeError("opencl_queue belongs to another OpenCL context")
        self.backend.follow(self.queue, [])
        self.queue = queue

    def submit(self, runner: OperatorHolder, pack: objects.Pack) -> None:
        with self.backend.using(self.queue):
            runner.run(pack.tensors)
        output = pack.tensors.get_tensor(ACL_DST)
        assert isinstance(output, CLTensor)
        self.outputs.add(output)

    def finish(self) -> None:
        outputs, self.outputs = self.outputs, WeakSet()
        self.backend.finish()
        self.queue.finish()
        for output in list(outputs):
            output._view().require_sound()
