"""Operators that make elements up."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from acl_cy._native.bindings.apply import apply, apply_beside, as_operand
from acl_cy._native.operators.padding import (
    Crop,
    Fill,
    FillBorder,
    Pad,
    Range,
    element_bytes,
    read_dtype,
    read_widths,
)
from acl_cy.ops.operands import Integers, Operand

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

_SPATIAL_AXES = {"HW": (0, 1), "HWC": (0, 1), "CHW": (1, 2), "NHWC": (1, 2), "NCHW": (2, 3)}
_USUAL_LAYOUTS = {2: "HW", 3: "HWC", 4: "NHWC"}


def pad(
    x: Operand,
    pad_width: ArrayLike,
    mode: str = "constant",
    *,
    constant_values: object = None,
    out: Any = None,
) -> Any:
    """Add margins, as ``np.pad`` does.

    Parameters
    ----------
    x : array_like
    pad_width : int, (before, after), or one such pair for each axis
    mode : {"constant", "edge", "reflect", "symmetric", "wrap"}
    constant_values : scalar, optional
        One value for all the margins. The default is zero.
    out : array, optional

    Examples
    --------
    >>> pad([1, 2, 3], (2, 1), "reflect").tolist()
    [3, 2, 1, 2, 3, 2]
    """
    x = as_operand(x, "pad: x")
    before, after = read_widths(pad_width, x.ndim)
    value = element_bytes(constant_values, x.dtype, "pad: constant_values")
    return apply(Pad(before, after, mode, value), out, x)


def crop(
    x: Operand,
    top: SupportsIndex,
    left: SupportsIndex,
    height: int,
    width: int,
    *,
    fill: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Cut a box from an image or a batch. What lies outside the image is `fill`, by default zero.

    `layout` is "HW", "HWC" or "NHWC" by the rank, unless it is given as "CHW" or "NCHW".

    Examples
    --------
    >>> crop([[1, 2], [3, 4]], 1, -1, 1, 3).tolist()
    [[0, 3, 4]]
    """
    x = as_operand(x, "crop: x")
    layout = layout or _USUAL_LAYOUTS.get(x.ndim, "")
    if layout not in _SPATIAL_AXES or len(layout) != x.ndim:
        raise ValueError(
            f"crop: x has shape {x.shape} and layout {layout!r}; the layout must be one of "
            f"{', '.join(_SPATIAL_AXES)}, with a letter for each axis"
        )
    if not all(isinstance(size, int | np.integer) and size >= 0 for size in (height, width)):
        raise ValueError(f"crop: the box is {height!r} by {width!r}; both must be sizes")
    value = element_bytes(fill, x.dtype, "crop: fill")
    return apply(Crop((top, left), (height, width), _SPATIAL_AXES[layout], value), out, x)


def fill(x: Any, value: object) -> Any:
    """Set every element of `x` to one value, and return `x`.

    Examples
    --------
    >>> fill(np.empty(3, "int8"), 7).tolist()
    [7, 7, 7]
    """
    if value is None:
        raise TypeError("fill: value is None; it must be one value of the array's type")
    return apply(Fill(element_bytes(value, as_operand(x, "fill: x").dtype, "fill: value")), x)


def full(
    shape: Integers,
    fill_value: object,
    dtype: DTypeLike | None = None,
    *,
    like: Any = None,
    out: Any = None,
) -> Any:
    """An array of one number, as ``np.full`` makes, on the device of `like` or `out`.

    Examples
    --------
    >>> full((1, 2), 0.5, "float16")
    array([[0.5, 0.5]], dtype=float16)
    """
    dtype, data_type = read_dtype(_type_for(dtype, out, fill_value), "full: dtype")
    value = element_bytes(fill_value, dtype, "full: fill_value")
    return apply_beside(like, Fill(value, shape, data_type), out)


def fill_border(x: Any, width: SupportsIndex, mode: str = "constant", value: object = None) -> Any:
    """Overwrite a frame around the last two axes of `x` as `pad` would make it, and return `x`.

    Examples
    --------
    >>> fill_border(np.arange(5), 1, "edge").tolist()
    [1, 1, 2, 3, 3]
    """
    constant = element_bytes(value, as_operand(x, "fill_border: x").dtype, "fill_border: value")
    return apply(FillBorder(width, mode, constant, False), x)


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    like: Any = None,
    out: Any = None,
) -> Any:
    """Evenly spaced numbers, as ``np.arange`` makes, on the device of `like` or `out`.

    Each is ``start + i * step``, exact for integers and otherwise rounded from float64.

    Examples
    --------
    >>> arange(1, 2, 0.25, "float32").tolist()
    [1.0, 1.25, 1.5, 1.75]
    """
    if stop is None:
        start, stop = 0, start
    bounds = start, stop, step
    _, data_type = read_dtype(_type_for(dtype, out, bounds), "arange: dtype")
    return apply_beside(like, Range(*bounds, data_type), out)


def _type_for(dtype: DTypeLike | None, out: Any, values: object) -> Any:
    if dtype is not None:
        return dtype
    return np.asarray(values).dtype if out is None else as_operand(out, "out").dtype
