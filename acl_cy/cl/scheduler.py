"""The context and the queue that work goes to."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from acl_cy._native.cl.driver import claim_process
from acl_cy._native.cl.faults import raise_for_thread

if TYPE_CHECKING:
    import pyopencl

    from acl_cy.cl.backend import CLBackend
    from acl_cy.cl.kernel import ICLKernel
    from acl_cy.cl.tuner import CLTuner


def load_pyopencl() -> None:
    """Call this before importing any module that imports pyopencl."""
    claim_process()
    try:
        import pyopencl  # noqa: F401
    except ImportError as error:
        raise ImportError("acl_cy.cl needs pyopencl: pip install pyopencl") from error


def backend_of(
    context: pyopencl.Context | None,
    device: pyopencl.Device | None = None,
    queue: pyopencl.CommandQueue | None = None,
) -> CLBackend:
    """The backend of a context: by default the queue's, or else a new one."""
    load_pyopencl()
    import pyopencl

    from acl_cy.cl import backend
    from acl_cy.cl.device import choose_device

    if context is None and queue is not None:
        context = backend.context_of(queue)
    if context is None:
        context = pyopencl.Context([device or choose_device()])
    return backend.backend_of(context, device, queue)


class CLScheduler:
    """Holds the context and the in-order queue that new tensors and functions use.

    There is one, from `CLScheduler.get()`. Unless `init` comes first, its first use picks a device.

    Examples
    --------
    >>> import pyopencl
    >>> from acl_cy.cl import CLScheduler
    >>> scheduler = CLScheduler.get()
    >>> queue = pyopencl.CommandQueue(scheduler.context)
    >>> scheduler.init(queue=queue)
    >>> scheduler.queue is queue
    True
    """

    def __init__(self) -> None:
        self._backend: CLBackend | None = None
        self._starting = threading.Lock()

    @staticmethod
    def get() -> CLScheduler:
        """The scheduler."""
        return SCHEDULER

    @property
    def backend(self) -> CLBackend:
        """What runs Plans in the scheduler's context."""
        claim_process()
        if self._backend is None:
            with self._starting:
                self._backend = self._backend or backend_of(None)
        return self._backend

    def default_init(self, tuner: CLTuner | None = None) -> None:
        """Use the device that ACL_CY_DEVICE names, or the best one, unless there is one already."""
        self.backend.launcher.tuner = tuner or self.tuner

    def init(
        self,
        context: pyopencl.Context | None = None,
        queue: pyopencl.CommandQueue | None = None,
        device: pyopencl.Device | None = None,
        tuner: CLTuner | None = None,
    ) -> None:
        """Adopt a context, a queue or a device, while no other thread is using OpenCL.

        Tensors of an earlier context go on working, but not together with new ones.
        """
        backend = backend_of(context, device, queue)
        if queue is not None:
            backend.set_queue(queue)
        backend.launcher.tuner = tuner
        self._backend = backend

    @property
    def is_initialised(self) -> bool:
        """Whether a device has been chosen."""
        return self._backend is not None

    @property
    def context(self) -> pyopencl.Context:
        """The context."""
        return self.backend.context

    @property
    def queue(self) -> pyopencl.CommandQueue:
        """The queue."""
        return self.backend.queue

    @property
    def device(self) -> pyopencl.Device:
        """The device."""
        return self.backend.device

    @property
    def tuner(self) -> CLTuner | None:
        """What chooses work-group sizes, if anything does."""
        return self.backend.launcher.tuner

    def set_tuner(self, tuner: CLTuner | None) -> None:
        """Start or stop using a tuner."""
        self.backend.launcher.tuner = tuner

    def enqueue(self, kernel: ICLKernel, flush: bool = True) -> None:
        """Queue a configured kernel's whole window, and return without waiting."""
        if getattr(kernel, "window", None) is None:
            raise ValueError(f"{type(kernel).__name__} is not configured; call configure() first")
        assert kernel.window is not None
        kernel.run(kernel.window, self.queue)
        if flush:
            self.queue.flush()

    def sync(self) -> None:
        """The same as `synchronize`."""
        synchronize()


SCHEDULER = CLScheduler()


def live_backends() -> list[CLBackend]:
    load_pyopencl()
    from acl_cy.cl.backend import BACKENDS, REGISTERING

    with REGISTERING:
        return list(BACKENDS.values())


def synchronize() -> None:
    """Wait for all the work that has been queued.

    Raises
    ------
    IndexError
        If work that this thread queued met an index out of range, and no read has raised for it.

    Examples
    --------
    >>> from acl_cy import cl
    >>> cl.synchronize()
    """
    for backend in live_backends():
        backend.finish()
    raise_for_thread()


def release_memory() -> None:
    """Give the idle device memory back to the driver. Tensors that are alive keep theirs.

    Examples
    --------
    >>> from acl_cy import cl
    >>> cl.release_memory()
    """
    for backend in live_backends():
        backend.allocator.release()
