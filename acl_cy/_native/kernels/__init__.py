"""The kernels for the widest instruction set that the processor and ACL_CY_ISA allow.

Each set's build has a folder here. The chosen one joins this package's path, so the engines cimport
kernels by their plain names and no call pays for dispatch.
"""

import os

from acl_cy._native.runtime.cpu import instruction_sets

_WIDTHS = {"baseline": 0, "neon": 1, "avx2": 1, "avx512": 2}


def _choose(available: list[str], cap: str) -> tuple[str, str]:
    if cap and cap not in _WIDTHS:
        raise ValueError(f"ACL_CY_ISA is {cap!r}; it must be one of {', '.join(_WIDTHS)}")
    allowed = [isa for isa in available if not cap or _WIDTHS[isa] <= _WIDTHS[cap]]
    reason = "the widest that this processor has" if allowed == available else "ACL_CY_ISA"
    return allowed[-1], reason


AVAILABLE = instruction_sets()
ISA, ISA_REASON = _choose(AVAILABLE, os.environ.get("ACL_CY_ISA", ""))
__path__.append(os.path.join(os.path.dirname(__file__), ISA))
