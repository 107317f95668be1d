"""Pooling. Images are HW, HWC or NHWC, and volumes DHW, DHWC or NDHWC, unless `layout` says not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from acl_cy._native.bindings.apply import apply
from acl_cy._native.operators.pool import PoolLowering, UnpoolLowering
from acl_cy.ops.operands import Integers, Operand

Padding: TypeAlias = "Integers | Sequence[Integers]"


def max_pool2d(
    x: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    *,
    dilation: Integers = 1,
    return_indices: bool = False,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The largest value in each window of an image, or NaN if it holds one.

    Parameters
    ----------
    x : array_like
        Floats, or integers of up to 32 bits.
    kernel : int or (int, int)
        The window's height and width.
    stride : int or (int, int), optional
        From one window to the next; by default, `kernel`.
    padding : int, (int, int) or ((int, int), (int, int))
        How far windows reach past the edges: all round, on each axis, or at each end of each axis.
    ceil_mode : bool
        Keep a last window that passes the padding, if it starts inside the image.
    dilation : int or (int, int)
        From one of a window's pixels to the next.
    return_indices : bool
        Also give each maximum's first place in its plane, ``row * width + column``, as int64.
    layout : str, optional
        The axes, such as "NCHW" or "CHW". By default they are HW, HWC or NHWC.
    out : array, or a tuple of two with `return_indices`, optional
        Receives the result, and must have its shape and type.

    Returns
    -------
    array, or a tuple of the values and the indices

    Examples
    --------
    >>> max_pool2d([[1.0, 5, 2, 0], [3, 4, 8, 6]], 2, return_indices=True)
    (array([[5., 8.]]), array([[1, 6]]))
    """
    windows = kernel, stride, padding, dilation, ceil_mode
    lowering = PoolLowering("max_pool2d", "max", 2, layout, windows, False, return_indices)
    return apply(lowering, out, x)


def max_pool3d(
    x: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    *,
    dilation: Integers = 1,
    return_indices: bool = False,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`max_pool2d` over depth, height and width.

    Examples
    --------
    >>> max_pool3d([[[1.0, 5]], [[7, 2]]], (2, 1, 1))
    array([[[7., 5.]]])
    """
    windows = kernel, stride, padding, dilation, ceil_mode
    lowering = PoolLowering("max_pool3d", "max", 3, layout, windows, False, return_indices)
    return apply(lowering, out, x)


def avg_pool2d(
    x: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    *,
    dilation: Integers = 1,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The mean of each window of an image. Integers are rounded, halves to even.

    With `count_include_pad`, padding counts as zeros; what `ceil_mode` adds past it never counts.
    The other parameters are those of `max_pool2d`.

    Examples
    --------
    >>> avg_pool2d([[1.0, 2, 3, 4]], (1, 3), (1, 2), (0, 1), ceil_mode=True)
    array([[1., 3., 2.]])
    """
    windows = kernel, stride, padding, dilation, ceil_mode
    lowering = PoolLowering("avg_pool2d", "avg", 2, layout, windows, count_include_pad)
    return apply(lowering, out, x)


def avg_pool3d(
    x: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    *,
    dilation: Integers = 1,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`avg_pool2d` over depth, height and width.

    Examples
    --------
    >>> avg_pool3d([[[1.0, 5]], [[7, 2]]], (2, 1, 2))
    array([[[3.75]]])
    """
    windows = kernel, stride, padding, dilation, ceil_mode
    lowering = PoolLowering("avg_pool3d", "avg", 3, layout, windows, count_include_pad)
    return apply(lowering, out, x)


def l2_pool2d(
    x: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    *,
    dilation: Integers = 1,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """The square root of each window's sum of squares. The parameters are those of `max_pool2d`.

    Examples
    --------
    >>> l2_pool2d([[3.0, -4, 5, 12]], (1, 2))
    array([[ 5., 13.]])
    """
    windows = kernel, stride, padding, dilation, ceil_mode
    lowering = PoolLowering("l2_pool2d", "l2", 2, layout, windows)
    return apply(lowering, out, x)


def l2_pool3d(
    x: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    *,
    dilation: Integers = 1,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`l2_pool2d` over depth, height and width.

    Examples
    --------
    >>> l2_pool3d([[[3.0]], [[4]]], (2, 1, 1))
    array([[[5.]]])
    """
    windows = kernel, stride, padding, dilation, ceil_mode
    lowering = PoolLowering("l2_pool3d", "l2", 3, layout, windows)
    return apply(lowering, out, x)


def global_avg_pool(x: Operand, *, layout: str | None = None, out: Any = None) -> Any:
    """The mean of each whole image or, if `layout` has a D, volume. Its axes stay, as 1s.

    Examples
    --------
    >>> global_avg_pool([[1.0, 2], [3, 6]])
    array([[3.]])
    """
    return apply(PoolLowering("global_avg_pool", "avg", _spatial(layout), layout, None), out, x)


def global_max_pool(x: Operand, *, layout: str | None = None, out: Any = None) -> Any:
    """The largest value of each whole image or, if `layout` has a D, volume. Its axes stay, as 1s.

    Examples
    --------
    >>> global_max_pool([[1.0, 2], [3, 6]])
    array([[6.]])
    """
    return apply(PoolLowering("global_max_pool", "max", _spatial(layout), layout, None), out, x)


def max_unpool2d(
    x: Operand,
    indices: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    output_size: Integers | None = None,
    *,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Zeros, with the maxima that `max_pool2d` found put back in their places.

    Parameters
    ----------
    x, indices : array_like
        What `max_pool2d` returned. An index outside its plane raises IndexError.
    kernel, stride, padding, layout
        As they were given to `max_pool2d`.
    output_size : (int, int), optional
        The result's height and width; by default, the least that pools to those of `x`.
    out : array, optional
        Receives the result, and must have its shape and type.

    Examples
    --------
    >>> max_unpool2d([[5.0, 8]], [[1, 6]], 2)
    array([[0., 5., 0., 0.],
           [0., 0., 8., 0.]])
    """
    windows = kernel, stride, padding, 1, False
    return apply(UnpoolLowering("max_unpool2d", 2, layout, windows, output_size), out, x, indices)


def max_unpool3d(
    x: Operand,
    indices: Operand,
    kernel: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    output_size: Integers | None = None,
    *,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """`max_unpool2d` over depth, height and width.

    Examples
    --------
    >>> max_unpool3d([[[5.0]]], [[[1]]], (2, 1, 1)).ravel()
    array([0., 5.])
    """
    windows = kernel, stride, padding, 1, False
    return apply(UnpoolLowering("max_unpool3d", 3, layout, windows, output_size), out, x, indices)


def _spatial(layout: object) -> int:
    return 3 if isinstance(layout, str) and "D" in layout else 2
