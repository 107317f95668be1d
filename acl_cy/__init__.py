"""Arm Compute Library rebuilt for Python: fast tensor operators on the CPU and OpenCL."""

import importlib
from typing import TYPE_CHECKING

from acl_cy._native.bindings.cast import cast as cast
from acl_cy._native.bindings.concatenate import concatenate as concatenate
from acl_cy._native.bindings.gather import gather as gather
from acl_cy._native.runtime.pool import release_memory as release_memory
from acl_cy._native.runtime.scheduler import get_num_threads as get_num_threads
from acl_cy._native.runtime.scheduler import set_num_threads as set_num_threads
from acl_cy._paths import get_include as get_include
from acl_cy._paths import get_library as get_library

__version__ = "0.1.0"
_EAGER = [
    "cast",
    "concatenate",
    "gather",
    "get_include",
    "get_library",
    "get_num_threads",
    "release_memory",
    "set_num_threads",
]

if TYPE_CHECKING:
    from acl_cy.ops.exports import *  # noqa: F403
else:
    # The rest would triple the time of the import, so they load when one is first asked for.

    def __getattr__(name):
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        exports, names = importlib.import_module("acl_cy.ops.exports"), globals()
        names |= {export: getattr(exports, export) for export in exports.__all__}
        names["__all__"] = sorted([*_EAGER, *exports.__all__])
        # Python looks a module's attributes up faster without these.
        for hook in ("__getattr__", "__dir__"):
            names.pop(hook, None)
        return getattr(importlib.import_module(__name__), name)

    def __dir__():
        __getattr__("__all__")
        return list(globals())
