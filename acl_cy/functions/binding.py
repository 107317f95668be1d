"""The bases of the classes that remember their tensors: functions and built-in kernels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from acl_cy._native.bindings.operator import FunctionHolder, Operator
from acl_cy._native.runtime.tensor import BaseTensor, info_of
from acl_cy.cl import ICLKernel
from acl_cy.core import Window
from acl_cy.operators.binding import Configurable, OnCL, OnCPU, Signature
from acl_cy.runtime import ICPPKernel, ThreadInfo

if TYPE_CHECKING:
    import pyopencl

    from acl_cy.cl.backend import CLBackend


class _WithTensors(Configurable):
    def _configure(self, signature: Signature[Any]) -> None:
        owner = type(self).__name__
        operands = signature.operands(owner)
        infos = {name: info_of(tensor, f"{owner}: {name}") for name, tensor in operands.items()}
        operator, tensors = self._operator(signature, infos), tuple(operands.values())
        operator.check_tensors(tensors)
        operator.commit(infos)
        self._hold(operator, tensors)

    def _hold(self, operator: Operator, tensors: tuple[BaseTensor, ...]) -> None:
        raise NotImplementedError


class IFunction(FunctionHolder, _WithTensors):
    """A function: configured once with its tensors, then run any number of times."""


class INEFunction(IFunction, OnCPU):
    """A function on Tensors."""


class ICLFunction(IFunction, OnCL):
    """A function on CLTensors. Its `configure` also takes a compile context."""


class _BuiltInKernel(_WithTensors):
    """One elementwise step, which can run on any part of its window."""

    window: Window | None = None
    _held: tuple[Operator, tuple[BaseTensor, ...]] | None = None

    def _hold(self, operator: Operator, tensors: tuple[BaseTensor, ...]) -> None:
        self.window = operator.max_window()
        self._held = operator, tensors

    def _configured(self) -> tuple[Operator, tuple[BaseTensor, ...]]:
        if self._held is None:
            raise ValueError(f"{type(self).__name__} is not configured; call configure() first")
        return self._held


class INEBuiltInKernel(_BuiltInKernel, OnCPU, ICPPKernel):
    """A built-in kernel on Tensors."""

    is_parallelisable = False  # The engine shares it among the threads by itself.

    def run(self, window: Window | None = None, info: ThreadInfo | None = None) -> None:
        """Run on a part of `self.window`; by default, all of it."""
        operator, tensors = self._configured()
        operator.run_window(tensors, window)


class ICLBuiltInKernel(_BuiltInKernel, OnCL, ICLKernel):
    """A built-in kernel on CLTensors."""

    def run(self, window: Window | None = None, queue: pyopencl.CommandQueue | None = None) -> None:
        """Enqueue a part of `self.window`; by default all of it, on the scheduler's queue."""
        operator, tensors = self._configured()
        with cast("CLBackend", operator.backend).using(queue):
            operator.run_window(tensors, window)
