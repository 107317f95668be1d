"""Comparisons, logic, bits and choice.

These are declarations: the formula of each name is in _native/operators/formulas.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_cy.ops.declare import elementwise

if TYPE_CHECKING:
    from acl_cy.ops.operands import Operand


@elementwise
def equal(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a == b``, as bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.equal([1, 2, 3], 2)
    array([False,  True, False])
    """


@elementwise
def not_equal(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a != b``, as bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.not_equal([1, 2, 3], 2)
    array([ True, False,  True])
    """


@elementwise
def less(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a < b``, as bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.less([1, 2, 3], 2)
    array([ True, False, False])
    """


@elementwise
def less_equal(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a <= b``, as bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.less_equal([1, 2, 3], 2)
    array([ True,  True, False])
    """


@elementwise
def greater(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a > b``, as bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.greater([1, 2, 3], 2)
    array([False, False,  True])
    """


@elementwise
def greater_equal(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a >= b``, as bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.greater_equal([1, 2, 3], 2)
    array([False,  True,  True])
    """


@elementwise
def logical_and(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """Whether both are other than zero.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.logical_and([0, 1, 2], [1, 0, 4])
    array([False, False,  True])
    """


@elementwise
def logical_or(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """Whether either is other than zero.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.logical_or([0, 0, 2], [0, 1, 4])
    array([False,  True,  True])
    """


@elementwise
def logical_xor(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """Whether just one is other than zero.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.logical_xor([0, 0, 2], [0, 1, 4])
    array([False,  True, False])
    """


@elementwise
def logical_not(x: Operand, *, out: Any = None) -> Any:
    """Whether it is zero.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.logical_not([0, 2])
    array([ True, False])
    """


@elementwise
def bitwise_and(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a & b``, of integers or bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.bitwise_and([12, 10], 6)
    array([4, 2])
    """


@elementwise
def bitwise_or(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a | b``, of integers or bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.bitwise_or([12, 10], 6)
    array([14, 14])
    """


@elementwise
def bitwise_xor(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a ^ b``, of integers or bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.bitwise_xor([12, 10], 6)
    array([10, 12])
    """


@elementwise
def bitwise_not(x: Operand, *, out: Any = None) -> Any:
    """``~x``, of integers or bools.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.bitwise_not([0, 5])
    array([-1, -6])
    """


@elementwise
def left_shift(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a << b``. A count that is negative, or at least the width, gives 0.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.left_shift(1, [0, 3, 64])
    array([1, 8, 0])
    """


@elementwise
def right_shift(a: Operand, b: Operand, *, out: Any = None) -> Any:
    """``a >> b``. A count that is negative, or at least the width, leaves only the sign.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.right_shift([-8, 8], 2)
    array([-2,  2])
    """


@elementwise
def where(condition: Operand, a: Operand, b: Operand, *, out: Any = None) -> Any:
    """`a` where the condition is other than zero, and `b` elsewhere.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.where([True, False], [1, 2], -1)
    array([ 1, -1])
    """
