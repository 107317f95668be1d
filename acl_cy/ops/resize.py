"""Resizing images."""

from __future__ import annotations

from typing import Any, Literal

from acl_cy._native.bindings.apply import apply
from acl_cy._native.operators.resize import CropAndResizeLowering, ResizeLowering
from acl_cy.ops.operands import Integers, Operand


def resize(
    x: Operand,
    size: Integers,
    mode: Literal["nearest", "bilinear", "bicubic", "area"] = "bilinear",
    *,
    layout: str | None = None,
    antialias: bool = False,
    coordinates: str = "half_pixel",
    nearest_mode: str = "round_prefer_floor",
    cubic_coefficient: float | None = None,
    exclude_outside: bool | None = None,
    out: Any = None,
) -> Any:
    """Resample images to a new height and width, keeping their type.

    Parameters
    ----------
    x : array_like
        Floats, or integers of up to 32 bits, which are rounded and clamped. "nearest" also takes
        bool and 64-bit integers.
    size : (int, int) or int
        The new height and width.
    mode : {"nearest", "bilinear", "bicubic", "area"}
        "area" averages the source under each output pixel, counting parts of pixels.
    layout : str, optional
        The axes, such as "NCHW" or "CHW". By default they are HW, HWC or NHWC.
    antialias : bool
        Widen the filter when shrinking, as Pillow does.
    coordinates : {"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"}
        Where each output pixel lies in the source, as in ONNX's Resize.
    nearest_mode : {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}
        How "nearest" rounds that position.
    cubic_coefficient : float, optional
        From -1 to 0. By default -0.75, or -0.5 with `antialias`.
    exclude_outside : bool, optional
        Leave out taps beyond the edge, rather than repeat the edge. By default, `antialias`.
    out : array, optional
        Receives the result, and must have its shape and type.

    Returns
    -------
    array
        `out`, or a new array.

    Examples
    --------
    >>> resize([[0.0, 4.0]], (1, 4))
    array([[0., 1., 3., 4.]])
    >>> resize([[1, 2]], (2, 4), "nearest")
    array([[1, 1, 2, 2],
           [1, 1, 2, 2]])
    """
    lowering = ResizeLowering(
        () if size is None else size,
        mode,
        layout,
        antialias,
        coordinates,
        nearest_mode,
        cubic_coefficient,
        exclude_outside,
        None,
    )
    return apply(lowering, out, x)


def crop_and_resize(
    x: Operand,
    boxes: Operand,
    box_indices: Operand,
    size: Integers,
    mode: Literal["nearest", "bilinear"] = "bilinear",
    *,
    fill: float = 0,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Cut boxes from a batch of images and resample each to one size, as TensorFlow does.

    Parameters
    ----------
    x : array_like
        Images of any real type.
    boxes : array_like
        A row of top, left, bottom and right for each box. 0 is the centre of an image's first pixel
        and 1 that of its last. A box whose ends are swapped is mirrored.
    box_indices : array_like
        The image that each box is cut from.
    size : (int, int) or int
        The height and width of the crops.
    mode : {"nearest", "bilinear"}
    fill : float
        The value of samples that lie outside the image.
    layout : str, optional
        As for `resize`. If it has no N, the result gains a first axis.
    out : array, optional
        Receives the result, and must have its shape and type.

    Returns
    -------
    array
        float32, with an image for each box.

    Examples
    --------
    >>> crop_and_resize([[0, 10, 20]], [[0, 0.5, 0, 1.25]], [0], (1, 4), fill=-1)
    array([[[10., 15., 20., -1.]]], dtype=float32)
    """
    return apply(CropAndResizeLowering(size, mode, fill, layout), out, x, boxes, box_indices)
