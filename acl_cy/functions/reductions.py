"""Reductions. The output has the input's type, and positions are S32 unless it says otherwise."""

from collections.abc import Iterable
from dataclasses import dataclass

from acl_cy._native.operators.reduction import ReduceLowering
from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo, ReductionOperation
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor

_NAMES = ("argmax", "argmin", "mean", "prod", "sum_squares", "sum", "min", "max")


@dataclass(eq=False)
class Reduction(Signature[T]):
    input: T
    output: T
    axis: int
    op: ReductionOperation
    keep_dims: bool = True

    def lowering(self) -> ReduceLowering:
        return ReduceLowering(_NAMES[ReductionOperation(self.op)], (self.axis,), self.keep_dims)


class NEReductionOperation(INEFunction):
    """Reduce one dimension.

    ``configure(input, output, axis, op, keep_dims=True)``.

    Examples
    --------
    >>> import numpy as np
    >>> src, dst = Tensor.from_numpy(np.float32([[1, 2, 3], [4, 5, 6]])), Tensor()
    >>> reduction = NEReductionOperation()
    >>> reduction.configure(src, dst, 0, ReductionOperation.SUM)
    >>> _ = dst.allocate()
    >>> reduction.run()
    >>> dst.numpy().tolist()
    [[6.0], [15.0]]
    """

    configure = Configure(Reduction[Tensor])
    validate = Validate(Reduction[ITensorInfo])


class CLReductionOperation(ICLFunction):
    """NEReductionOperation on an OpenCL device."""

    configure = Configure(Reduction[CLTensor])
    validate = Validate(Reduction[ITensorInfo])


@dataclass(eq=False)
class ReduceMean(Signature[T]):
    input: T
    reduction_axis: Iterable[int]
    keep_dims: bool
    output: T

    def lowering(self) -> ReduceLowering:
        return ReduceLowering("mean", tuple(self.reduction_axis), self.keep_dims)


class NEReduceMean(INEFunction):
    """Average several dimensions: ``configure(input, reduction_axis, keep_dims, output)``."""

    configure = Configure(ReduceMean[Tensor])
    validate = Validate(ReduceMean[ITensorInfo])


class CLReduceMean(ICLFunction):
    """NEReduceMean on an OpenCL device."""

    configure = Configure(ReduceMean[CLTensor])
    validate = Validate(ReduceMean[ITensorInfo])


@dataclass(eq=False)
class ArgMinMax(Signature[T]):
    input: T
    axis: int
    output: T
    op: ReductionOperation

    def lowering(self) -> ReduceLowering:
        if self.op not in (ReductionOperation.ARG_IDX_MAX, ReductionOperation.ARG_IDX_MIN):
            raise ValueError(
                f"ArgMinMaxLayer: op is {self.op!r}; it must be ARG_IDX_MAX or ARG_IDX_MIN"
            )
        return ReduceLowering(_NAMES[self.op], (self.axis,))


class NEArgMinMaxLayer(INEFunction):
    """Find the first extreme, dropping its dimension: ``configure(input, axis, output, op)``."""

    configure = Configure(ArgMinMax[Tensor])
    validate = Validate(ArgMinMax[ITensorInfo])


class CLArgMinMaxLayer(ICLFunction):
    """NEArgMinMaxLayer on an OpenCL device."""

    configure = Configure(ArgMinMax[CLTensor])
    validate = Validate(ArgMinMax[ITensorInfo])


@dataclass(eq=False)
class CumSum(Signature[T]):
    input: T
    output: T
    axis: int = 0

    def lowering(self) -> ReduceLowering:
        return ReduceLowering("cumsum", self.axis)


class NECumSum(INEFunction):
    """Running sums along a dimension: ``configure(input, output, axis=0)``."""

    configure = Configure(CumSum[Tensor])
    validate = Validate(CumSum[ITensorInfo])


class CLCumSum(ICLFunction):
    """NECumSum on an OpenCL device."""

    configure = Configure(CumSum[CLTensor])
    validate = Validate(CumSum[ITensorInfo])
