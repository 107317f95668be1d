"""Arithmetic and the functions of one number.

These are declarations: the formula of each name is in _native/operators/formulas.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from acl_cy.ops.declare import elementwise

if TYPE_CHECKING:
    from acl_cy.ops.operands import Operand

    Policy = Literal["wrap", "saturate"]


@elementwise
def add(a: Operand, b: Operand, *, policy: Policy = "wrap", out: Any = None) -> Any:
    """``a + b``.

    Integers wrap, or are clamped under ``policy="saturate"``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.add([1, 2], 0.5)
    array([1.5, 2.5])
    >>> acl.add(acl.cast([200], "uint8"), 100, policy="saturate")
    array([255], dtype=uint8)
    """


@elementwise
def subtract(a: Operand, b: Operand, *, policy: Policy = "wrap", out: Any = None) -> Any:
    """``a - b``.

    Integers wrap, or are clamped under ``policy="saturate"``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.subtract(acl.cast([5, 20], "uint8"), 10, policy="saturate")
    array([ 0, 10], dtype=uint8)
    """


@elementwise
def multiply(a: Operand, b: Operand, *, policy: Policy = "wrap", out: Any = None) -> Any:
    """``a * b``.

    Integers wrap, or are clamped under ``policy="saturate"``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.multiply([[1], [2]], [10, 20])
    array([[10, 20],
           [20, 40]])
    """


@elementwise
def divide(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a / b``, correctly rounded. Integers give float64.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.divide([1, 3], 2)
    array([0.5, 1.5])
    """


@elementwise
def floor_divide(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a // b``. An integer divided by 0 gives 0.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.floor_divide([7, -7, 7], [2, 2, 0])
    array([ 3, -4,  0])
    """


@elementwise
def remainder(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a % b``, which has the sign of `b`. An integer's remainder by 0 is 0.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.remainder([7, -7], 3)
    array([1, 2])
    """


@elementwise
def power(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a ** b``. The scalar exponents -1, 0.5, 1, 2 and 3 are as fast as arithmetic.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.power([4.0, 9.0], 0.5)
    array([2., 3.])
    """


@elementwise
def minimum(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """The smaller of each pair. NaN propagates.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.minimum([1.0, 5.0, float("nan")], 3)
    array([ 1.,  3., nan])
    """


@elementwise
def maximum(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """The larger of each pair. NaN propagates.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.maximum([1, 5], 3)
    array([3, 5])
    """


@elementwise
def clip(
    x: Operand, min: Operand | None = None, max: Operand | None = None, *, out: Any = None
) -> Any:
    """``minimum(maximum(x, min), max)``. A bound of None is left out.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.clip([-2, 3, 9], 0, 5)
    array([0, 3, 5])
    """


@elementwise
def squared_difference(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``(a - b) ** 2``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.squared_difference([1, 5], 2)
    array([1, 9])
    """


@elementwise
def multiply_add(x: Operand, scale: Operand, shift: Operand, *, out: Any = None) -> Any:
    """``x * scale + shift``: ACL's linear activation.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.multiply_add([1, 2], 10, 3)
    array([13, 23])
    """


@elementwise
def add_mul_add(a: Operand, b: Operand, scale: Operand, shift: Operand, *, out: Any = None) -> Any:
    """``(a + b) * scale + shift``: a residual sum, then a folded batch normalization.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.add_mul_add([1, 2], [3, 4], 10, 1)
    array([41, 61])
    """


@elementwise
def positive(x: Operand, *, out: Any = None) -> Any:
    """``+x``, which is a copy: ACL's identity activation.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.positive([1, -2])
    array([ 1, -2])
    """


@elementwise
def negative(x: Operand, *, policy: Policy = "wrap", out: Any = None) -> Any:
    """``-x``.

    Integers wrap, or are clamped under ``policy="saturate"``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.negative(acl.cast([5, -128], "int8"), policy="saturate")
    array([ -5, 127], dtype=int8)
    """


@elementwise
def abs(x: Operand, *, policy: Policy = "wrap", out: Any = None) -> Any:
    """The magnitude.

    Integers wrap, or are clamped under ``policy="saturate"``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.abs([-1.5, 2.0])
    array([1.5, 2. ])
    """


@elementwise
def sign(x: Operand, *, out: Any = None) -> Any:
    """-1, 0 or 1, in the type of `x`. NaN stays NaN.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.sign([-3.0, 0.0, 0.5])
    array([-1.,  0.,  1.])
    """


@elementwise
def square(x: Operand, *, out: Any = None) -> Any:
    """``x * x``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.square([2, -3])
    array([4, 9])
    """


@elementwise
def sqrt(x: Operand, *, out: Any = None) -> Any:
    """The square root, correctly rounded.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.sqrt([4.0, 2.25])
    array([2. , 1.5])
    """


@elementwise
def rsqrt(x: Operand, *, out: Any = None) -> Any:
    """``1 / sqrt(x)``.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.rsqrt([4.0, 0.25])
    array([0.5, 2. ])
    """


@elementwise
def reciprocal(x: Operand, *, out: Any = None) -> Any:
    """``1 / x``. As in NumPy, an integer's is truncated to an integer.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.reciprocal([4.0, -0.5])
    array([ 0.25, -2.  ])
    """


@elementwise
def floor(x: Operand, *, out: Any = None) -> Any:
    """Round down.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.floor([-1.5, 1.5])
    array([-2.,  1.])
    """


@elementwise
def ceil(x: Operand, *, out: Any = None) -> Any:
    """Round up.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.ceil([-1.5, 1.5])
    array([-1.,  2.])
    """


@elementwise
def trunc(x: Operand, *, out: Any = None) -> Any:
    """Round toward zero.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.trunc([-1.5, 1.5])
    array([-1.,  1.])
    """


@elementwise
def round(x: Operand, *, out: Any = None) -> Any:
    """Round to the nearest whole number, and halves to the even one.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.round([0.5, 1.5, 2.6])
    array([0., 2., 3.])
    """


@elementwise
def exp(x: Operand, *, out: Any = None) -> Any:
    """The exponential.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.exp([0.0, 1.0])
    array([1.        , 2.71828183])
    """


@elementwise
def expm1(x: Operand, *, out: Any = None) -> Any:
    """``exp(x) - 1``, accurate near 0.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.expm1([1e-20])
    array([1.e-20])
    """


@elementwise
def log(x: Operand, *, out: Any = None) -> Any:
    """The natural logarithm.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.log([1.0, 2.0])
    array([0.        , 0.69314718])
    """


@elementwise
def log1p(x: Operand, *, out: Any = None) -> Any:
    """``log(1 + x)``, accurate near 0.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.log1p([1e-20])
    array([1.e-20])
    """


@elementwise
def sin(x: Operand, *, out: Any = None) -> Any:
    """The sine of an angle in radians.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.sin([0.0, 1.0])
    array([0.        , 0.84147098])
    """


@elementwise
def cos(x: Operand, *, out: Any = None) -> Any:
    """The cosine of an angle in radians.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.cos([0.0, 1.0])
    array([1.        , 0.54030231])
    """


@elementwise
def tanh(x: Operand, *, out: Any = None) -> Any:
    """The hyperbolic tangent.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.tanh([0.0, 1.0])
    array([0.        , 0.76159416])
    """


@elementwise
def erf(x: Operand, *, out: Any = None) -> Any:
    """The error function.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.erf([0.0, 1.0])
    array([0.        , 0.84270079])
    """
