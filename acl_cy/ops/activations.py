"""Activations, under PyTorch's names.

These are declarations: the formula of each name is in _native/operators/formulas.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from acl_cy._native.bindings.apply import as_operand
from acl_cy.ops.declare import elementwise

if TYPE_CHECKING:
    from acl_cy.ops.operands import Operand


@elementwise
def relu(x: Operand, *, out: Any = None) -> Any:
    """``maximum(x, 0)``. NaN propagates.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.relu([-1.0, 2.0])
    array([0., 2.])
    """


@elementwise
def relu6(x: Operand, *, out: Any = None) -> Any:
    """``clip(x, 0, 6)``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.relu6([-1.0, 2.0, 7.0])
    array([0., 2., 6.])
    """


@elementwise
def hardtanh(x: Operand, min_val: Operand = -1, max_val: Operand = 1, *, out: Any = None) -> Any:
    """``clip(x, min_val, max_val)``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.hardtanh([-3.0, 0.5, 2.0])
    array([-1. ,  0.5,  1. ])
    """


@elementwise
def leaky_relu(x: Operand, negative_slope: Operand = 0.01, *, out: Any = None) -> Any:
    """``x * negative_slope`` where `x` is negative, and `x` elsewhere.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.leaky_relu([-1.0, 2.0], 0.25)
    array([-0.25,  2.  ])
    """


def prelu(x: Operand, weight: Operand, *, out: Any = None) -> Any:
    """`leaky_relu` with an array of slopes.

    A one-dimensional `weight` lies along axis 1, as in PyTorch. Any other broadcasts, so for NHWC
    channels give it the shape (1, C).

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.prelu([[-1.0, -1.0], [3.0, -4.0]], [0.5, 0.25])
    array([[-0.5 , -0.25],
           [ 3.  , -1.  ]])
    """
    x, slopes = (
        as_operand(each, "prelu: an input") if isinstance(each, list | tuple) else each
        for each in (x, weight)
    )
    later_axes = getattr(x, "ndim", 0) - 2
    if later_axes > 0 and getattr(slopes, "ndim", 0) == 1:
        column: Any = slopes if hasattr(slopes, "__getitem__") else np.asarray(slopes)
        slopes = column[(..., *[None] * later_axes)]
    return leaky_relu(x, slopes, out=out)


@elementwise
def elu(x: Operand, alpha: Operand = 1.0, *, out: Any = None) -> Any:
    """``alpha * (exp(x) - 1)`` where `x` is negative, and `x` elsewhere.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.elu([-1.0, 2.0])
    array([-0.63212056,  2.        ])
    """


@elementwise
def sigmoid(x: Operand, *, out: Any = None) -> Any:
    """``1 / (1 + exp(-x))``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.sigmoid([0.0, 1.0])
    array([0.5       , 0.73105858])
    """


@elementwise
def softplus(x: Operand, *, out: Any = None) -> Any:
    """``log(1 + exp(x))``, which does not overflow.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.softplus([0.0, 1.0])
    array([0.69314718, 1.31326169])
    """


@elementwise
def hardsigmoid(x: Operand, *, out: Any = None) -> Any:
    """``relu6(x + 3) / 6``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.hardsigmoid([-4.0, 0.0, 4.0])
    array([0. , 0.5, 1. ])
    """


@elementwise
def hardswish(x: Operand, *, out: Any = None) -> Any:
    """``x * hardsigmoid(x)``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.hardswish([1.5, 4.0])
    array([1.125, 4.   ])
    """


@elementwise
def silu(x: Operand, *, out: Any = None) -> Any:
    """``x * sigmoid(x)``, also called swish.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.silu([0.0, 1.0])
    array([0.        , 0.73105858])
    """


@elementwise
def gelu(x: Operand, *, approximate: Literal["none", "tanh"] = "none", out: Any = None) -> Any:
    """``x * (1 + erf(x / sqrt(2))) / 2``, or PyTorch's approximation of it by tanh.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.gelu([0.0, 1.0])
    array([0.        , 0.84134475])
    """
