"""Softmax and the normalizations. Floats keep their type; 16-bit ones are computed in float32."""

from __future__ import annotations

from typing import Any, SupportsIndex

from acl_cy._native.bindings.apply import apply
from acl_cy._native.operators.normalization import AxesLowering, GroupsLowering
from acl_cy._native.operators.responses import BatchNormLowering, LocalResponseLowering
from acl_cy.ops.operands import Integers, Operand


def _given(weight: Operand | None, bias: Operand | None) -> tuple[Operand, ...]:
    if weight is None:
        return () if bias is None else (bias,)
    return (weight,) if bias is None else (weight, bias)


def softmax(x: Operand, axis: Integers | None = -1, *, out: Any = None) -> Any:
    """``exp(x) / sum(exp(x))`` over an axis, or several, without overflow.

    A set that holds NaN or +inf, or only -inf, gives all NaN.

    Examples
    --------
    >>> softmax([1000.0, 1000.0, float("-inf")])
    array([0.5, 0.5, 0. ])
    """
    return apply(AxesLowering("softmax", axis), out, x)


def log_softmax(x: Operand, axis: Integers | None = -1, *, out: Any = None) -> Any:
    """The logarithm of `softmax`, even where that underflows.

    Examples
    --------
    >>> log_softmax([0.0, -1000.0])
    array([    0., -1000.])
    """
    return apply(AxesLowering("log_softmax", axis), out, x)


def layer_norm(
    x: Operand,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    axis: Integers | None = None,
    out: Any = None,
) -> Any:
    """``(x - mean) / sqrt(variance + eps) * weight + bias``.

    Parameters
    ----------
    x : array_like
    weight, bias : array_like, optional
        They broadcast to the shape of `x`, and do not affect the result's type.
    eps : float
    axis : int or tuple of int, optional
        The axes to measure over. By default the last; or as many of the last as `weight` or `bias`
        has.
    out : array, optional
        Receives the result, and must have its shape and type.

    Examples
    --------
    >>> layer_norm([[1.0, 3.0], [10.0, 20.0]], [2.0, 2.0], eps=0).tolist()
    [[-2.0, 2.0], [-2.0, 2.0]]
    """
    lowering = AxesLowering("layer_norm", axis, eps, weight is not None, bias is not None)
    return apply(lowering, out, x, *_given(weight, bias))


def rms_norm(
    x: Operand,
    weight: Operand | None = None,
    *,
    eps: float = 1e-5,
    axis: Integers | None = None,
    out: Any = None,
) -> Any:
    """``x / sqrt(mean(x * x) + eps) * weight``. The parameters are those of `layer_norm`.

    Examples
    --------
    >>> rms_norm([2.0, -2.0], eps=0)
    array([ 1., -1.])
    """
    lowering = AxesLowering("rms_norm", axis, eps, weight is not None)
    return apply(lowering, out, x, *_given(weight, None))


def l2_normalize(
    x: Operand, axis: Integers | None = -1, *, eps: float = 1e-12, out: Any = None
) -> Any:
    """``x / max(sqrt(sum(x * x)), eps)`` over an axis, or several.

    Examples
    --------
    >>> l2_normalize([3.0, 4.0])
    array([0.6, 0.8])
    """
    return apply(AxesLowering("l2_normalize", axis, eps, squares_eps=True), out, x)


def group_norm(
    x: Operand,
    num_groups: SupportsIndex,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    axis: SupportsIndex = 1,
    out: Any = None,
) -> Any:
    """`layer_norm` over each group of neighbouring channels, in each member of a batch.

    The batch is axis 0 and the channels are `axis`, so -1 suits NHWC. `weight` and `bias` have one
    value for each channel.

    Examples
    --------
    >>> group_norm([[1.0, 3.0, 10.0, 20.0]], 2, eps=0)
    array([[-1.,  1., -1.,  1.]])
    """
    has = weight is not None, bias is not None
    lowering = GroupsLowering("group_norm", num_groups, axis, eps, *has)
    return apply(lowering, out, x, *_given(weight, bias))


def instance_norm(
    x: Operand,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    axis: SupportsIndex = 1,
    out: Any = None,
) -> Any:
    """`group_norm` with a group for each channel.

    Examples
    --------
    >>> instance_norm([[[1.0, 3.0], [20.0, 10.0]]], eps=0).tolist()
    [[[-1.0, 1.0], [1.0, -1.0]]]
    """
    has = weight is not None, bias is not None
    lowering = GroupsLowering("instance_norm", None, axis, eps, *has)
    return apply(lowering, out, x, *_given(weight, bias))


def batch_norm(
    x: Operand,
    mean: Operand,
    var: Operand,
    weight: Operand | None = None,
    bias: Operand | None = None,
    *,
    eps: float = 1e-5,
    axis: SupportsIndex = 1,
    out: Any = None,
) -> Any:
    """``(x - mean) / sqrt(var + eps) * weight + bias``, given one of each for each channel.

    Examples
    --------
    >>> batch_norm([[3.0, 30.0]], [1.0, 10.0], [4.0, 25.0], eps=0)
    array([[1., 4.]])
    """
    lowering = BatchNormLowering(axis, eps, weight is not None, bias is not None)
    return apply(lowering, out, x, mean, var, *_given(weight, bias))


def local_response_norm(
    x: Operand,
    size: SupportsIndex,
    alpha: float = 1e-4,
    beta: float = 0.75,
    k: float = 1.0,
    *,
    axis: SupportsIndex = 1,
    out: Any = None,
) -> Any:
    """``x / (k + alpha / size * s) ** beta``, where s sums the squares of `size` channels around x.

    `size` is 32 at most. An even one reaches further back than ahead, as in PyTorch.

    Examples
    --------
    >>> local_response_norm([[3.0, 4.0]], 3, alpha=3, beta=0.5, k=0)
    array([[0.6, 0.8]])
    """
    return apply(LocalResponseLowering((axis,), size, alpha, beta, k), out, x)
