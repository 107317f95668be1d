"""Running under a chosen thread budget."""

import contextlib

import acl_cy as acl


@contextlib.contextmanager
def thread_budget(count):
    acl.set_num_threads(count)
    try:
        yield
    finally:
        acl.set_num_threads(None)
