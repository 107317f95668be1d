"""Reductions. `axis` is an axis, a tuple of them, or None for all; results have NumPy's types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

from acl_cy._native.bindings.apply import apply
from acl_cy._native.operators.reduction import ReduceLowering
from acl_cy.ops.operands import Integers, Operand

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


def sum(
    x: Operand,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """Add elements up, as accurately as pairwise summation on every axis.

    Parameters
    ----------
    x : array_like
        Bool, integers or real floats.
    axis : int or tuple of int, optional
        The axes to reduce; by default, all.
    dtype : dtype, optional
        The result's type. By default a float's own, and 64 bits for an integer.
    out : array, optional
        Receives the result, and must have its shape and type.
    keepdims : bool
        Leave the reduced axes in the result, with length 1.

    Returns
    -------
    array
        `out`, or a new array; 0-d if every axis is reduced.

    Examples
    --------
    >>> sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    """
    return apply(ReduceLowering("sum", axis, keepdims, dtype), out, x)


def mean(
    x: Operand,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """Average elements. Integers give float64 by default. The parameters are those of `sum`.

    Examples
    --------
    >>> mean([[1, 2], [3, 4]], axis=1, keepdims=True).tolist()
    [[1.5], [3.5]]
    """
    return apply(ReduceLowering("mean", axis, keepdims, dtype), out, x)


def prod(
    x: Operand,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """Multiply elements together. The parameters are those of `sum`.

    Examples
    --------
    >>> prod([2, 3, 4])
    array(24)
    """
    return apply(ReduceLowering("prod", axis, keepdims, dtype), out, x)


def sum_squares(
    x: Operand,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """Add up the squares, which are taken at the sum's width. The parameters are those of `sum`.

    Examples
    --------
    >>> sum_squares([3, 4])
    array(25)
    """
    return apply(ReduceLowering("sum_squares", axis, keepdims, dtype), out, x)


def min(x: Operand, axis: Integers | None = None, out: Any = None, keepdims: bool = False) -> Any:
    """The smallest element, or NaN if there is one. The reduced axes must not be empty.

    Examples
    --------
    >>> min([[1, 5], [3, 2]], axis=0)
    array([1, 2])
    """
    return apply(ReduceLowering("min", axis, keepdims), out, x)


def max(x: Operand, axis: Integers | None = None, out: Any = None, keepdims: bool = False) -> Any:
    """The largest element, or NaN if there is one. The reduced axes must not be empty.

    Examples
    --------
    >>> max([1, float("nan"), 3])
    array(nan)
    """
    return apply(ReduceLowering("max", axis, keepdims), out, x)


def argmin(
    x: Operand, axis: Integers | None = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    """Where the first smallest element is, or the first NaN. See `argmax`.

    Examples
    --------
    >>> argmin([3, 1, 1])
    array(1)
    """
    return apply(ReduceLowering("argmin", axis, keepdims), out, x)


def argmax(
    x: Operand, axis: Integers | None = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    """Where the first largest element is, or the first NaN, as an int64.

    Over several axes, positions count through them in C order.

    Examples
    --------
    >>> argmax([[[1, 2], [9, 3]], [[4, 8], [8, 5]]], axis=(1, 2))
    array([2, 1])
    """
    return apply(ReduceLowering("argmax", axis, keepdims), out, x)


def cumsum(
    x: Operand, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Any:
    """The running sums along an axis; by default, of the flattened input. Types are as for `sum`.

    Examples
    --------
    >>> cumsum([[1, 2], [3, 4]])
    array([ 1,  3,  6, 10])
    """
    return apply(ReduceLowering("cumsum", axis, False, dtype), out, x)
