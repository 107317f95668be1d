"""Where programs are built and kept."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from acl_cy.cl.scheduler import CLScheduler, backend_of
from acl_cy.cl.source import read_source

if TYPE_CHECKING:
    import pyopencl


class CLCompileContext:
    """Builds programs for one OpenCL context, and keeps the most recent ones.

    All the compile contexts of one OpenCL context share its programs.

    Parameters
    ----------
    context : pyopencl.Context, optional
        By default, the scheduler's.
    device : pyopencl.Device, optional
        By default, the context's first.

    Examples
    --------
    >>> from acl_cy.cl import CLCompileContext
    >>> source = "kernel void fill(global int *x) { x[get_global_id(0)] = VALUE; }"
    >>> CLCompileContext().create_kernel("fill", source, ["-DVALUE=7"]).function_name
    'fill'
    """

    def __init__(
        self, context: pyopencl.Context | None = None, device: pyopencl.Device | None = None
    ) -> None:
        if context is None and device is None:
            self.backend = CLScheduler.get().backend
        else:
            self.backend = backend_of(context or CLScheduler.get().context, device)

    @property
    def context(self) -> pyopencl.Context:
        """The context."""
        return self.backend.context

    @property
    def device(self) -> pyopencl.Device:
        """The device."""
        return self.backend.device

    @property
    def build_count(self) -> int:
        """How many programs have been built so far, or loaded from the disk's cache."""
        return self.backend.launcher.programs.builds + self.backend.build.cache_info().misses

    def create_kernel(self, name: str, source: str, options: Iterable[str] = ()) -> pyopencl.Kernel:
        """A new kernel object. `source` may use the macros TENSOR and ELEMENT.

        Raises
        ------
        ValueError
            With the compiler's log, if the source does not build; or if it has no such kernel.
        """
        from acl_cy.cl.compiler import new_kernel

        options = (options,) if isinstance(options, str) else tuple(options)
        program = self.backend.build(
            f'{read_source("tensor")}\n#line 1 "source"\n{source}', options
        )
        if name not in program.kernel_names.split(";"):
            raise ValueError(f"the source has no kernel {name!r}, only {program.kernel_names!r}")
        return new_kernel(program, name)


class CLKernelLibrary:
    """The owner of the default compile context. There is one, from `CLKernelLibrary.get()`.

    Examples
    --------
    >>> from acl_cy.cl import CLKernelLibrary, CLScheduler
    >>> CLKernelLibrary.get().get_compile_context().context == CLScheduler.get().context
    True
    """

    @staticmethod
    def get() -> CLKernelLibrary:
        """The library."""
        return LIBRARY

    def get_compile_context(self) -> CLCompileContext:
        """That of the scheduler's context."""
        return CLCompileContext()

    def create_kernel(self, name: str, source: str, options: Iterable[str] = ()) -> pyopencl.Kernel:
        """As `CLCompileContext.create_kernel`."""
        return self.get_compile_context().create_kernel(name, source, options)


LIBRARY = CLKernelLibrary()
