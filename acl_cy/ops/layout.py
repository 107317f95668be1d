"""Operators that rearrange elements. Unlike NumPy's, they all copy, into C order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

import numpy as np

from acl_cy._native.bindings.apply import apply, as_operand, as_operands
from acl_cy._native.bindings.cast import cast
from acl_cy._native.bindings.tracer import Tracer, trace_permute
from acl_cy._native.operators.lists import Split, Stack, Unstack
from acl_cy._native.operators.rearrange import Copy, Flatten, Flip, Permute, Reshape, Slice, Tile
from acl_cy.ops.operands import Integers, Operand

_COPY = Copy()
_FARTHEST = (1 << 63) - 1


def copy(x: Operand, *, out: Any = None) -> Any:
    """Copy an array.

    Examples
    --------
    >>> copy(np.eye(2).T).flags.c_contiguous
    True
    """
    return apply(_COPY, out, x)


def permute(x: Operand, axes: Integers, *, out: Any = None) -> Any:
    """Reorder the axes: axis ``axes[i]`` of `x` becomes axis ``i``.

    Examples
    --------
    >>> permute(np.zeros((8, 480, 640, 3)), (0, 3, 1, 2)).shape
    (8, 3, 480, 640)
    """
    if isinstance(x, Tracer):
        return trace_permute(x, axes, out)
    return apply(Permute(axes), out, x)


def transpose(x: Operand, axes: Integers | None = None, *, out: Any = None) -> Any:
    """`permute`, by default into the reverse order.

    Examples
    --------
    >>> transpose([[1, 2, 3]]).tolist()
    [[1], [2], [3]]
    """
    if axes is None:
        operand: Any = x if hasattr(x, "ndim") else as_operand(x, "transpose: x")
        return permute(operand, range(operand.ndim - 1, -1, -1), out=out)
    return permute(x, axes, out=out)


def reshape(x: Operand, shape: Integers, *, out: Any = None) -> Any:
    """The elements, in C order, under another shape. One size may be -1.

    Examples
    --------
    >>> reshape([1, 2, 3, 4], (-1, 2)).tolist()
    [[1, 2], [3, 4]]
    """
    return apply(Reshape(shape, True), out, x)


def flatten(
    x: Operand, start_dim: SupportsIndex = 0, end_dim: SupportsIndex = -1, *, out: Any = None
) -> Any:
    """Merge the axes from `start_dim` to `end_dim`, both included.

    Examples
    --------
    >>> flatten(np.zeros((2, 3, 4)), 1).shape
    (2, 12)
    """
    return apply(Flatten(start_dim, end_dim), out, x)


def flattened(x: Operand) -> Any:
    """`flatten`, without a copy where NumPy can spare one."""
    return x.reshape(-1) if type(x) is np.ndarray else flatten(x)


def flip(x: Operand, axis: Integers | None = None, *, out: Any = None) -> Any:
    """Reverse one axis, several, or by default all.

    Examples
    --------
    >>> flip([[1, 2], [3, 4]], 1).tolist()
    [[2, 1], [4, 3]]
    """
    return apply(Flip(axis), out, x)


def slice(
    x: Operand,
    starts: Integers,
    ends: Integers,
    axes: Integers | None = None,
    steps: Integers | None = None,
    *,
    out: Any = None,
) -> Any:
    """Take ``start:end:step`` of each of `axes`, which by default are the leading ones.

    Examples
    --------
    >>> slice([[1, 2, 3], [4, 5, 6]], [1], [3], axes=[1]).tolist()
    [[2, 3], [5, 6]]
    """
    return apply(Slice(starts, ends, axes, steps), out, x)


def strided_slice(
    x: Operand,
    begin: Sequence[int],
    end: Sequence[int],
    strides: Sequence[int] | None = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    shrink_axis_mask: int = 0,
    *,
    out: Any = None,
) -> Any:
    """Slice the leading axes, with TensorFlow's masks.

    Bit ``i`` of `begin_mask` or `end_mask` leaves that end of axis ``i`` open. Bit ``i`` of
    `shrink_axis_mask` takes ``begin[i]`` as an index, and drops the axis.

    Examples
    --------
    >>> x = [[1, 2, 3], [4, 5, 6]]
    >>> strided_slice(x, [1, 0], [0, 0], [1, -1], 0b10, 0b10, shrink_axis_mask=0b01).tolist()
    [6, 5, 4]
    """
    return apply(masked_slice(begin, end, strides, begin_mask, end_mask, shrink_axis_mask), out, x)


def masked_slice(
    begin: Sequence[int],
    end: Sequence[int],
    strides: Sequence[int] | None,
    begin_mask: int,
    end_mask: int,
    shrink_axis_mask: int,
) -> Slice:
    if not (np.iterable(begin) and np.iterable(end)):
        raise TypeError(f"strided_slice: begin is {begin!r} and end is {end!r}; both must be lists")
    starts, ends = list(begin), list(end)
    steps = [1] * len(starts) if strides is None else list(strides)
    for axis, step in enumerate(steps[: min(len(starts), len(ends))]):
        if begin_mask >> axis & 1:
            starts[axis] = 0 if step > 0 else -1
        if end_mask >> axis & 1:
            ends[axis] = _FARTHEST if step > 0 else -_FARTHEST
    return Slice(starts, ends, None, steps, shrink_axis_mask)


def tile(x: Operand, reps: Integers, *, out: Any = None) -> Any:
    """Repeat the whole array along each axis, as ``np.tile`` does.

    Examples
    --------
    >>> tile([1, 2], (2, 2)).tolist()
    [[1, 2, 1, 2], [1, 2, 1, 2]]
    """
    return apply(Tile(reps), out, x)


def stack(arrays: Iterable[Operand], axis: SupportsIndex = 0, *, out: Any = None) -> Any:
    """Join arrays of one shape along a new axis. Their types are promoted as in NumPy.

    Examples
    --------
    >>> stack([[1, 2], [3, 4]], axis=1).tolist()
    [[1, 3], [2, 4]]
    """
    operands, dtype = as_operands(arrays, "stack: an input")
    if dtype is not None:
        convert = cast if dtype.kind in "biuf" and dtype.itemsize <= 8 else np.asarray
        operands = [each if each.dtype == dtype else convert(each, dtype) for each in operands]
    return apply(Stack(len(operands), axis), out, *operands)


def unstack(x: Operand, axis: SupportsIndex = 0, *, out: Any = None) -> tuple[Any, ...]:
    """Each slice along an axis. `out`, if given, has an array for each.

    Examples
    --------
    >>> unstack([[1, 2], [3, 4]], axis=1)
    (array([1, 3]), array([2, 4]))
    """
    x = as_operand(x, "unstack: x")
    slices: tuple[Any, ...] = apply(Unstack(_size_along(x, axis), axis), out, x)
    return slices


def split(
    x: Operand, indices_or_sections: Integers, axis: SupportsIndex = 0, *, out: Any = None
) -> list[Any]:
    """Cut an axis into equal sections, or at the given indices, as ``np.split`` does.

    `out`, if given, has an array for each part.

    Examples
    --------
    >>> split([1, 2, 3, 4], [1])
    [array([1]), array([2, 3, 4])]
    """
    if type(indices_or_sections) is not int and np.iterable(indices_or_sections):
        bounds = tuple(indices_or_sections)
        return list(apply(Split(len(bounds) + 1, axis, bounds), out, x))
    x = as_operand(x, "split: x")
    return list(apply(Split(indices_or_sections, axis, None, _size_along(x, axis)), out, x))


def _size_along(x: Any, axis: Any) -> int:
    """0 for a bad axis, which the operator will report."""
    try:
        return int(x.shape[axis])
    except (IndexError, TypeError):
        return 0
