"""The C API's objects, as they are on the CPU. Each keeps its context alive."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakSet

from acl_cy._native.bindings import host_tensor, operator
from acl_cy._native.c_api.host import Allocator, LimitedBackend, address_of, borrow
from acl_cy._native.operators.lowering import Lowering
from acl_cy._native.runtime.backend import Backend
from acl_cy._native.runtime.tensor import BaseTensor
from acl_cy.core import DataType, ITensorInfo, TensorInfo, TensorPack

CPU = LimitedBackend()


class UnsupportedTargetError(Exception):
    """Becomes AclUnsupportedTarget."""


class InvalidTargetError(Exception):
    """Becomes AclInvalidTarget."""


class UnsupportedConfigError(Exception):
    """Becomes AclUnsupportedConfig."""


class InvalidStateError(Exception):
    """Becomes AclInvalidObjectState."""


class Descriptor(NamedTuple):
    """An AclTensorDescriptor."""

    shape: tuple[int, ...]
    data_type: DataType
    strides: tuple[int, ...] | None
    offset: int

    def info(self) -> TensorInfo:
        packed = TensorInfo(self.shape, 1, self.data_type)
        if self.strides is None and not self.offset:
            return packed
        return TensorInfo(
            self.shape,
            1,
            self.data_type,
            strides_in_bytes=self.strides or packed.strides_in_bytes,
            offset_first_element_in_bytes=self.offset,
        )


class Context:
    KIND = "AclContext"

    def __init__(self, max_threads: int = 0, allocator: Allocator | None = None) -> None:
        self.backend: Backend = CPU
        self.max_threads = max_threads
        self.allocator = allocator
        self.children: WeakSet[Child] = WeakSet()

    def new_queue(self, max_threads: int, tunes: bool) -> Queue:
        return Queue(self, max_threads)

    def new_tensor(self, descriptor: Descriptor) -> Tensor:
        tensor = host_tensor.Tensor(descriptor.info())
        CPU.claim(tensor)
        return Tensor(self, descriptor, tensor)


class Child:
    """What is made in a context. Contexts of one device may mix theirs."""

    def __init__(self, context: Context) -> None:
        self.context, self.backend = context, context.backend
        context.children.add(self)

    def refuse(self, other: Child, role: str, own_role: str) -> ValueError:
        return ValueError(
            f"{role} is on the {other.backend.name}, but {own_role} is on the {self.backend.name}"
        )


class Tensor(Child):
    KIND = "AclTensor"

    def __init__(self, context: Context, descriptor: Descriptor, tensor: BaseTensor) -> None:
        super().__init__(context)
        self.descriptor, self.tensor, self.size = descriptor, tensor, tensor.info.total_size

    @property
    def is_ready(self) -> bool:
        """Whether an operator may use it."""
        return self.tensor.is_allocated

    def allocate(self) -> None:
        assert isinstance(self.tensor, host_tensor.Tensor)
        if self.context.allocator is None:
            self.tensor.allocate()
        else:
            self.context.allocator.allocate(self.tensor)

    def import_memory(self, address: int) -> None:
        borrow(self.tensor, address)

    def map(self) -> int:
        return address_of(self.tensor)

    def unmap(self) -> None:
        """The CPU's memory is always mapped."""

    def unmap_all(self) -> None:
        """Undo every `map`."""


class Pack(Child):
    KIND = "AclTensorPack"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.members: dict[int, Tensor] = {}
        self.tensors = TensorPack()

    def add(self, members: dict[int, Tensor]) -> None:
        """All of them or none."""
        for slot, member in members.items():
            if member.backend is not self.backend:
                raise self.refuse(member, f"the tensor for slot {slot}", "the pack")
        for slot, member in members.items():
            self.tensors.add_tensor(slot, member.tensor)
        self.members |= members


class Queue(Child):
    KIND = "AclQueue"

    def __init__(self, context: Context, max_threads: int = 0) -> None:
        super().__init__(context)
        self.max_threads = min((n for n in (max_threads, context.max_threads) if n > 0), default=0)

    def submit(self, runner: operator.OperatorHolder, pack: Pack) -> None:
        CPU.limit_threads(self.max_threads)
        runner.run(pack.tensors)

    def finish(self) -> None:
        """The CPU's work is done when `submit` returns."""


class Operator(Child):
    KIND = "AclOperator"

    def __init__(
        self, context: Context, name: str, lowering: Lowering, infos: dict[str, ITensorInfo]
    ) -> None:
        super().__init__(context)
        try:
            self.operator = operator.Operator(name, lowering, self.backend, infos)
            self.operator.support.throw_if_error()
        except (TypeError, ValueError) as error:
            raise UnsupportedConfigError(error) from error
        self.infos, self.slots = infos, lowering.slots
        self.runner = operator.OperatorHolder()

    def prepare(self) -> None:
        self.operator.commit(self.infos)
        self.runner._hold(self.operator)

    def run(self, queue: Queue, pack: Pack) -> None:
        if queue.backend is not self.backend:
            raise self.refuse(queue, "the queue", "the operator")
        try:
            queue.submit(self.runner, pack)
        except ValueError as error:
            for slot in self.slots:
                if slot in pack.members and not pack.members[slot].is_ready:
                    raise InvalidStateError(
                        f"the tensor in slot {slot} has no memory, or is mapped"
                    ) from error
            raise
