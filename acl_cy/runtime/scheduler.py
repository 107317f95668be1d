"""Sharing a user's kernel among the threads that the built-in operators use."""

from acl_cy._native.bindings.user_kernel import run_python
from acl_cy._native.runtime.scheduler import get_num_threads, set_num_threads
from acl_cy.core import Window
from acl_cy.runtime.kernel import ICPPKernel, ThreadInfo

_PARTS_PER_THREAD = 8  # A thread that finishes early takes over another's spare parts.


class Scheduler:
    """The process's one CPU scheduler. ``Scheduler.get()`` returns it."""

    @staticmethod
    def get() -> "Scheduler":
        """The scheduler."""
        return _SCHEDULER

    @property
    def num_threads(self) -> int:
        """As `acl_cy.get_num_threads`."""
        return get_num_threads()

    def set_num_threads(self, num_threads: int | None) -> None:
        """As `acl_cy.set_num_threads`. As in ACL, 0 also restores the default."""
        set_num_threads(num_threads or None)

    def schedule(self, kernel: ICPPKernel, split_dimension: int | None = None) -> None:
        """Run every iteration of a kernel's window once, and wait. Raises what the kernel raises.

        Parameters
        ----------
        kernel : ICPPKernel
        split_dimension : int, optional
            The dimension to cut the window along, if it has an iteration for each thread. By
            default, the slowest that has; else the longest.
        """
        if not isinstance(kernel, ICPPKernel):
            raise TypeError(
                f"schedule: kernel is a {type(kernel).__name__}; it must be an ICPPKernel"
            )
        threads = self.num_threads if kernel.is_parallelisable else 1
        parts = _split(kernel.ready_window(), split_dimension, threads, kernel.min_workload_size)
        if kernel.function is not None:
            kernel._run_function(parts)
        elif len(parts) == 1:
            kernel.run(parts[0], ThreadInfo())
        else:
            run_python(
                lambda part, thread: kernel.run(parts[part], ThreadInfo(thread, threads)),
                len(parts),
                threads,
            )


def _split(window: Window, hint: int | None, threads: int, fewest: int) -> tuple[Window, ...]:
    if window.num_iterations_total == 0:
        return ()
    preferred = [*([] if hint is None else [hint]), *reversed(range(max(len(window.shape), 1)))]
    # Dimensions that can occupy every thread tie, and the first of them wins.
    dimension = max(preferred, key=lambda d: min(window.num_iterations(d), threads))
    most = threads * _PARTS_PER_THREAD if threads > 1 else 1
    count = min(max(window.num_iterations(dimension) // max(fewest, 1), 1), most)
    return tuple(window.split_window(dimension, part, count) for part in range(count))


_SCHEDULER = Scheduler()
