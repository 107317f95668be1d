"""What the one-call functions take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from acl_cy._native.runtime.tensor import BaseTensor

Operand: TypeAlias = "ArrayLike | BaseTensor"
Integers: TypeAlias = "SupportsIndex | Sequence[SupportsIndex]"


def element_bytes(value: object, dtype: np.dtype[Any] | None, role: str) -> bytes:
    """A scalar as one element of a type, in the host's byte order."""
    if dtype is None:  # The operator will refuse a tensor that has no type.
        return b""
    element = np.zeros((), dtype if dtype.isnative or dtype.kind not in "iuf" else dtype.name)
    try:
        if isinstance(value, np.generic | np.ndarray) and dtype.kind in "iu":
            value = value.item()  # NumPy's own scalars would wrap silently.
        if value is not None:
            element[...] = value
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{role} is {value!r}; it must be one value of type {dtype}") from error
    return element.tobytes()
