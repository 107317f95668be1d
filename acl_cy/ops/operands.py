"""What the one-call functions take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from acl_cy._native.runtime.tensor import BaseTensor

Operand: TypeAlias = "ArrayLike | BaseTensor"
Integers: TypeAlias = "SupportsIndex | Sequence[SupportsIndex]"
