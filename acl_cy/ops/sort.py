"""Ordering along an axis."""

from __future__ import annotations

from typing import Any, SupportsIndex

from acl_cy._native.bindings.apply import apply
from acl_cy._native.operators.sort import TopK
from acl_cy.ops.operands import Operand


def top_k(
    x: Operand,
    k: SupportsIndex,
    axis: SupportsIndex = -1,
    *,
    largest: bool = True,
    out: Any = None,
) -> Any:
    """The `k` largest or smallest values along an axis, best first, and their int64 indices.

    Of equal values, that of the lowest index comes first. NaN is larger than any number. `out` is a
    pair, like the result.

    Examples
    --------
    >>> top_k([3, 9, 1, 9, 4], 3)
    (array([9, 9, 4]), array([1, 3, 4]))
    """
    return apply(TopK(k, axis, largest), out, x)
