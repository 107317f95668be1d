"""Comparisons, logic, bits and choice."""

from dataclasses import dataclass

from acl_cy._native.operators.layers import LayerLowering
from acl_cy.cl import CLTensor
from acl_cy.core import ComparisonOperation, ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.functions.layer import ICLBinary, ICLUnary, INEBinary, INEUnary
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor

_COMPARISONS = ("equal", "not_equal", "greater", "greater_equal", "less", "less_equal")


@dataclass(eq=False)
class Comparison(Signature[T]):
    input1: T
    input2: T
    output: T
    op: ComparisonOperation

    def lowering(self) -> LayerLowering:
        return LayerLowering(_COMPARISONS[ComparisonOperation(self.op)])


@dataclass(eq=False)
class Select(Signature[T]):
    c: T
    x: T
    y: T
    output: T

    def lowering(self) -> LayerLowering:
        return LayerLowering("where")


class NEElementwiseComparison(INEFunction):
    """Compare two tensors: ``configure(input1, input2, output, op)``.

    The output is U8, in which true is 255, unless it is given as BOOL.
    """

    configure = Configure(Comparison[Tensor])
    validate = Validate(Comparison[ITensorInfo])


class CLElementwiseComparison(ICLFunction):
    """NEElementwiseComparison on an OpenCL device."""

    configure = Configure(Comparison[CLTensor])
    validate = Validate(Comparison[ITensorInfo])


class CLComparison(CLElementwiseComparison):
    """ACL's name for CLElementwiseComparison."""


class NESelect(INEFunction):
    """`x` where `c` is other than zero, and `y` elsewhere: ``configure(c, x, y, output)``.

    A `c` of one dimension has a condition for each index of the last dimension of `x`.
    """

    configure = Configure(Select[Tensor])
    validate = Validate(Select[ITensorInfo])


class CLSelect(ICLFunction):
    """NESelect on an OpenCL device."""

    configure = Configure(Select[CLTensor])
    validate = Validate(Select[ITensorInfo])


class NEEqual(INEBinary):
    """NEElementwiseComparison with ComparisonOperation.Equal."""

    _function = "equal"


class CLEqual(ICLBinary):
    """NEEqual on an OpenCL device."""

    _function = "equal"


class NENotEqual(INEBinary):
    """NEElementwiseComparison with ComparisonOperation.NotEqual."""

    _function = "not_equal"


class CLNotEqual(ICLBinary):
    """NENotEqual on an OpenCL device."""

    _function = "not_equal"


class NEGreater(INEBinary):
    """NEElementwiseComparison with ComparisonOperation.Greater."""

    _function = "greater"


class CLGreater(ICLBinary):
    """NEGreater on an OpenCL device."""

    _function = "greater"


class NEGreaterEqual(INEBinary):
    """NEElementwiseComparison with ComparisonOperation.GreaterEqual."""

    _function = "greater_equal"


class CLGreaterEqual(ICLBinary):
    """NEGreaterEqual on an OpenCL device."""

    _function = "greater_equal"


class NELess(INEBinary):
    """NEElementwiseComparison with ComparisonOperation.Less."""

    _function = "less"


class CLLess(ICLBinary):
    """NELess on an OpenCL device."""

    _function = "less"


class NELessEqual(INEBinary):
    """NEElementwiseComparison with ComparisonOperation.LessEqual."""

    _function = "less_equal"


class CLLessEqual(ICLBinary):
    """NELessEqual on an OpenCL device."""

    _function = "less_equal"


class NELogicalAnd(INEBinary):
    """`acl_cy.logical_and`, as U8 values of 0 and 1."""

    _function = "logical_and"


class CLLogicalAnd(ICLBinary):
    """NELogicalAnd on an OpenCL device."""

    _function = "logical_and"


class NELogicalOr(INEBinary):
    """`acl_cy.logical_or`, as U8 values of 0 and 1."""

    _function = "logical_or"


class CLLogicalOr(ICLBinary):
    """NELogicalOr on an OpenCL device."""

    _function = "logical_or"


class NELogicalNot(INEUnary):
    """`acl_cy.logical_not`, as U8 values of 0 and 1."""

    _function = "logical_not"


class CLLogicalNot(ICLUnary):
    """NELogicalNot on an OpenCL device."""

    _function = "logical_not"


class NEBitwiseAnd(INEBinary):
    """`acl_cy.bitwise_and`."""

    _function = "bitwise_and"


class CLBitwiseAnd(ICLBinary):
    """NEBitwiseAnd on an OpenCL device."""

    _function = "bitwise_and"


class NEBitwiseOr(INEBinary):
    """`acl_cy.bitwise_or`."""

    _function = "bitwise_or"


class CLBitwiseOr(ICLBinary):
    """NEBitwiseOr on an OpenCL device."""

    _function = "bitwise_or"


class NEBitwiseXor(INEBinary):
    """`acl_cy.bitwise_xor`."""

    _function = "bitwise_xor"


class CLBitwiseXor(ICLBinary):
    """NEBitwiseXor on an OpenCL device."""

    _function = "bitwise_xor"


class NEBitwiseNot(INEUnary):
    """`acl_cy.bitwise_not`."""

    _function = "bitwise_not"


class CLBitwiseNot(ICLUnary):
    """NEBitwiseNot on an OpenCL device."""

    _function = "bitwise_not"
