"""Arm Compute Library rebuilt for Python: fast tensor operators on the CPU and OpenCL."""

from acl_cy._native.bindings.cast import cast
from acl_cy._native.bindings.concatenate import concatenate
from acl_cy._native.bindings.gather import gather
from acl_cy._native.runtime.pool import release_memory
from acl_cy._native.runtime.scheduler import get_num_threads, set_num_threads
from acl_cy._paths import get_include, get_library

__version__ = "0.1.0"
__all__ = [
    "cast",
    "concatenate",
    "gather",
    "get_include",
    "get_library",
    "get_num_threads",
    "release_memory",
    "set_num_threads",
]
