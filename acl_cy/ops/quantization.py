"""Between floats and the integers that stand for them: ``real = scale * (q - zero_point)``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_cy._native.bindings.apply import apply
from acl_cy._native.bindings.quantization import QuantizationLowering

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

    from acl_cy.ops.operands import Operand


def quantize(
    x: Operand,
    scale: ArrayLike,
    zero_point: ArrayLike,
    dtype: DTypeLike,
    *,
    axis: int | None = None,
    out: Any = None,
) -> Any:
    """``clip(round(x / scale) + zero_point)``, dividing in float32 and rounding halves to even.

    Parameters
    ----------
    x : array_like
        Floats. NaN gives the zero point.
    scale : float or sequence of float
        Finite and positive. One, or one for each channel.
    zero_point : int or sequence of int
        Within the range of `dtype`. One, or one for each channel.
    dtype : dtype-like
        An integer type of 8 or 16 bits.
    axis : int, optional
        Where the channels are.
    out : array, optional
        Receives the result, and must have its shape and type.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.quantize([0.25, 0.75, 100.0], 0.5, 1, "int8")
    array([  1,   3, 127], dtype=int8)
    """
    return apply(QuantizationLowering("quantize", axis, dtype, None, (scale, zero_point)), out, x)


def dequantize(
    q: Operand,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    dtype: DTypeLike = "float32",
    *,
    axis: int | None = None,
    out: Any = None,
) -> Any:
    """``scale * (q - zero_point)``, computed in float32.

    Parameters
    ----------
    q : array_like
        Integers of up to 32 bits.
    scale, zero_point, axis, out
        As for `quantize`.
    dtype : dtype-like
        The result's float type.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.dequantize(acl.cast([[3, 3], [5, 9]], "uint8"), [0.5, 2.0], [1, 4], axis=1)
    array([[ 1., -2.],
           [ 2., 10.]], dtype=float32)
    """
    return apply(QuantizationLowering("dequantize", axis, dtype, (scale, zero_point)), out, q)


def requantize(
    q: Operand,
    scale: ArrayLike,
    zero_point: ArrayLike,
    new_scale: ArrayLike,
    new_zero_point: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    axis: int | None = None,
    out: Any = None,
) -> Any:
    """`dequantize` and then `quantize`, in one pass. The result has `dtype`, or else that of `q`.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.requantize(acl.cast([0, 128, 255], "uint8"), 0.5, 128, 1.0, 0, "int8")
    array([-64,   0,  64], dtype=int8)
    """
    before, after = (scale, zero_point), (new_scale, new_zero_point)
    return apply(QuantizationLowering("requantize", axis, dtype, before, after), out, q)
