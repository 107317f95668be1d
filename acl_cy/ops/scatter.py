"""Gathers and scatters along an axis and by coordinates.

Indices are integers of any type. Negative ones count from the end, and one that is out of range
raises IndexError.
"""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np

from acl_cy._native.bindings.apply import apply, as_operand
from acl_cy._native.operators.padding import element_bytes
from acl_cy._native.operators.scatter import Gather, Scatterer
from acl_cy.ops.layout import flattened
from acl_cy.ops.operands import Operand

_SCALARS = (int, float, complex, str, bytes, np.generic)
_SEQUENCES = (list, tuple, range)


def take_along_axis(
    x: Operand, indices: Operand, axis: SupportsIndex | None = -1, *, out: Any = None
) -> Any:
    """Take an element for each index, as ``np.take_along_axis`` and ONNX's GatherElements do.

    `indices` has the rank of `x`, and their other axes broadcast.

    Examples
    --------
    >>> take_along_axis([[1, 2, 3], [4, 5, 6]], [[2, 0], [1, -1]]).tolist()
    [[3, 1], [5, 6]]
    """
    if axis is None:
        x, axis = flattened(x), 0
    return apply(Gather(True, axis), out, x, _indices(indices, "take_along_axis: indices"))


def gather_nd(
    x: Operand, indices: Operand, batch_dims: SupportsIndex = 0, *, out: Any = None
) -> Any:
    """Take the element or slice at each set of coordinates, as ONNX's GatherND does.

    The last axis of `indices` holds coordinates on the first axes of `x` after `batch_dims`, which
    the two share.

    Examples
    --------
    >>> gather_nd([[1, 2, 3], [4, 5, 6]], [[0, 2], [1, 0]]).tolist()
    [3, 4]
    """
    return apply(Gather(False, batch_dims), out, x, _indices(indices, "gather_nd: indices"))


def scatter(
    x: Operand, indices: Operand, updates: Operand, *, reduce: str = "update", out: Any = None
) -> Any:
    """Update the elements or slices that `gather_nd` would take, in a copy of `x`.

    Parameters
    ----------
    x : array_like
        Elements of any fixed-size type; numbers, unless `reduce` is "update".
    indices : array_like
        Its last axis holds coordinates on the first axes of `x`.
    updates : array_like or scalar
        Of the type of `x`, and broadcast to the shape of what the indices name.
    reduce : {"update", "add", "subtract", "min", "max"}
        How an update meets its element. Those that share one are applied in C order.
    out : array, optional
        Receives the result. If it is `x`, only the updated elements are touched.

    Examples
    --------
    >>> scatter([10, 20, 30], [[2], [0], [2]], [1, 2, 3], reduce="add").tolist()
    [12, 20, 34]
    """
    return _scatter("scatter", x, indices, updates, None, reduce, out)


def scatter_along_axis(
    x: Operand,
    indices: Operand,
    updates: Operand,
    axis: SupportsIndex = -1,
    *,
    reduce: str = "update",
    out: Any = None,
) -> Any:
    """`scatter` to the elements that `take_along_axis` would take: ONNX's ScatterElements.

    With ``out=x`` this is ``np.put_along_axis``.

    Examples
    --------
    >>> scatter_along_axis([[1, 2, 3], [4, 5, 6]], [[2], [0]], 0).tolist()
    [[1, 2, 0], [0, 5, 6]]
    """
    if axis is None:
        raise TypeError("scatter_along_axis: axis is None; it must be an integer")
    return _scatter("scatter_along_axis", x, indices, updates, axis, reduce, out)


def _indices(indices: Operand, role: str) -> Operand:
    if not isinstance(indices, _SEQUENCES):
        return indices
    array = as_operand(indices, role)
    return array if array.size else np.asarray(array, np.intp)  # NumPy takes [] for floats.


def _scatter(
    name: str,
    x: Operand,
    indices: Operand,
    updates: Operand,
    axis: SupportsIndex | None,
    reduce: str,
    out: Any,
) -> Any:
    x, indices = as_operand(x, f"{name}: x"), _indices(indices, f"{name}: indices")
    if isinstance(updates, _SCALARS):
        value = element_bytes(updates, x.dtype, f"{name}: updates")
        return apply(Scatterer(axis, reduce, value), out, x, indices)
    if isinstance(updates, _SEQUENCES):
        try:
            updates = np.array(updates, x.dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"{name}: updates must be values of type {x.dtype}: {error}") from None
    updates = as_operand(updates, f"{name}: updates")
    ours, theirs = x.dtype, updates.dtype
    if ours != theirs and (theirs.kind not in "iuf" or ours != theirs.newbyteorder()):
        raise TypeError(f"{name}: updates are {theirs} but x is {ours}; they must have one type")
    return apply(Scatterer(axis, reduce), out, x, updates, indices)
