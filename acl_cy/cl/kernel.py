"""Kernels and functions that users write."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from math import gcd, prod
from typing import TYPE_CHECKING, Any

import numpy as np

from acl_cy.cl.scheduler import CLScheduler
from acl_cy.cl.tensor import CLTensor, View
from acl_cy.core import Window

if TYPE_CHECKING:
    import pyopencl

    from acl_cy.cl.backend import CLBackend
    from acl_cy.cl.tuner import Group

RANGE_RANK = 3
GROUP_SHAPES = [(32, 1), (64, 1), (128, 1), (256, 1), (512, 1), (8, 8), (16, 16), (32, 4), (64, 4)]
LAUNCHING = threading.Lock()  # A kernel object holds its arguments until the launch.


class ICLKernel:
    """Work on an OpenCL device that can be done on any part of a Window.

    A subclass's `configure` sets `window`, and its `run` calls `enqueue`.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy import cl
    >>> from acl_cy.core import calculate_max_window
    >>> class Double(cl.ICLKernel):
    ...     def configure(self, tensor):
    ...         source = "kernel void twice(TENSOR(x)) { ELEMENT(int, x) *= 2; }"
    ...         self.kernel = cl.CLKernelLibrary.get().create_kernel("twice", source)
    ...         self.tensor, self.window = tensor, calculate_max_window(tensor.info)
    ...
    ...     def run(self, window, queue):
    ...         self.enqueue(self.kernel, window, queue, outputs=[self.tensor])
    >>> tensor, kernel = cl.to_device(np.int32([1, 2, 3])), Double()
    >>> kernel.configure(tensor)
    >>> cl.CLScheduler.get().enqueue(kernel)
    >>> tensor.numpy()
    array([2, 4, 6], dtype=int32)
    """

    window: Window | None = None
    config_id = ""  # Added to the kernel's name in a tuner's table.

    def run(self, window: Window, queue: pyopencl.CommandQueue) -> None:
        """Queue the work for a part of `self.window`."""
        raise NotImplementedError(f"{type(self).__name__} must define run(window, queue)")

    def enqueue(
        self,
        kernel: pyopencl.Kernel,
        window: Window,
        queue: pyopencl.CommandQueue | None = None,
        *,
        inputs: Sequence[CLTensor] = (),
        outputs: Sequence[CLTensor],
        scalars: Sequence[Any] = (),
    ) -> None:
        """Launch one work-item for each step of a window.

        The kernel takes a TENSOR for each input, then for each output, then the scalars, which
        are NumPy's. Dimensions past the third cost a launch for each step. A tensor's dimensions of
        size 1 are broadcast.
        """
        name = type(self).__name__
        if self.window is None:
            raise ValueError(f"{name} is not configured; call configure() first")
        if not window.is_subwindow_of(self.window):
            raise ValueError(f"{name}: {window!r} must lie inside {self.window!r}")
        views = [checked_view(name, tensor, window) for tensor in (*inputs, *outputs)]
        written = views[len(inputs) :]
        if not written or any(view.read_only for view in written):
            raise ValueError(f"{name}: there must be an output, and none may be read-only")
        backend = written[0].backend
        if any(view.backend is not backend for view in views) or kernel.context != backend.context:
            raise ValueError(f"{name}: the kernel and the tensors must be of one OpenCL context")
        if not window.num_iterations_total:
            return

        launches = Launches(backend, kernel, views, scalars, window)
        with backend.using(queue):
            launches.run(launches.tuned_group(self.config_id, written))
        for view in written:
            sources = [(source.storage, *source.span) for source in views[: len(inputs)]]
            backend.faults.pass_on(sources, view.storage, *view.span)


def checked_view(name: str, tensor: CLTensor, window: Window) -> View:
    """The window's steps must all start inside the tensor or its padding."""
    if not isinstance(tensor, CLTensor):
        raise TypeError(f"{name}: a tensor is a {type(tensor).__name__}; it must be a CLTensor")
    view = tensor._view(unmapped=True)
    padding = tensor.info.usable_padding
    margins = [(padding.left, padding.right), (padding.top, padding.bottom)]
    for d in range(len(window.shape)):
        size, (start, _, step) = tensor.info.dimension(d), window[d]
        before, after = margins[d] if d < len(margins) else (0, 0)
        last = start + (window.num_iterations(d) - 1) * step
        if (
            size != 1
            and window.num_iterations_total
            and not -before <= start <= last < size + after
        ):
            raise ValueError(f"{name}: {window!r} reaches outside {tensor!r}")
    return view


class Launches:
    """A kernel with its arguments, over each three-dimensional slice of a window."""

    def __init__(
        self,
        backend: CLBackend,
        kernel: pyopencl.Kernel,
        views: Sequence[View],
        scalars: Sequence[Any],
        window: Window,
    ) -> None:
        self.backend, self.kernel = backend, kernel
        self.items = tuple(window.num_iterations(d) for d in range(RANGE_RANK))
        self.arguments = [
            [part for view in views for part in tensor_arguments(view, each)] + list(scalars)
            for each in window.slices(RANGE_RANK)
        ]

    def run(self, group: Group) -> None:
        queue = self.backend.queue
        with LAUNCHING:
            for arguments in self.arguments:
                self.kernel(queue, self.items, group or None, *arguments)

    def tuned_group(self, config_id: str, written: Sequence[View]) -> Group:
        """Trials run on the real tensors, so the outputs are put back after them."""
        from acl_cy.cl.compiler import largest_group

        backend, tuner = self.backend, self.backend.launcher.tuner
        if tuner is None:
            return ()
        limit = largest_group(self.kernel, backend.device)
        groups = [(gcd(x, self.items[0]), gcd(y, self.items[1]), 1) for x, y in GROUP_SHAPES]
        candidates = [(), *dict.fromkeys(group for group in groups if 1 < prod(group) <= limit)]
        saved: list[Any] = []

        def trial(group: Group) -> None:
            if not saved:
                saved.extend(backend.allocator.allocate(view.storage.size) for view in written)
                for view, copy in zip(written, saved, strict=True):
                    backend.copy(copy, view.storage)
            self.run(group)
            for view, copy in zip(written, saved, strict=True):
                backend.copy(view.storage, copy)

        key = f"{self.kernel.function_name} {config_id} {self.items}"
        return tuner.choose(key, candidates, backend.queue, trial)


def tensor_arguments(view: View, window: Window) -> tuple[Any, ...]:
    """The three arguments behind TENSOR, for a slice of a window."""
    strides = [
        0 if size == 1 else stride for size, stride in zip(view.shape, view.strides, strict=True)
    ][::-1]
    offset = view.offset + sum(window[d].start * stride for d, stride in enumerate(strides))
    steps = np.zeros(4, np.int64)
    for d, stride in enumerate(strides[:RANGE_RANK]):
        steps[d] = window[d].step * stride
    return view.storage.buffer, np.int64(view.storage.start + offset), steps


class ICLSimpleFunction:
    """A function that is one kernel. A subclass's `configure` sets `self.kernel`."""

    kernel: ICLKernel | None = None

    def run(self) -> None:
        """Queue the kernel, and return without waiting."""
        if self.kernel is None:
            raise ValueError(f"{type(self).__name__} is not configured; call configure() first")
        CLScheduler.get().enqueue(self.kernel)
