"""Kernels that users write."""

from typing import NamedTuple

from acl_cy.core import Window


class ThreadInfo(NamedTuple):
    """Which thread a kernel is on. No two threads run with one `thread_id` at the same time."""

    thread_id: int = 0
    num_threads: int = 1


class ICPPKernel:
    """Work that can be done on any part of a Window."""

    window: Window
    is_parallelisable = True
