"""Gathers and scatters along an axis and by coordinates.

Coordinates lie along dimension 0 of the indices, and the first is on the slowest dimension.
"""

from dataclasses import dataclass

from acl_cy._native.operators import scatter
from acl_cy._native.operators.lowering import Lowering
from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo, ScatterFunction, ScatterInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor

_REDUCTIONS = {
    ScatterFunction.Update: "update",
    ScatterFunction.Add: "add",
    ScatterFunction.Sub: "subtract",
    ScatterFunction.Max: "max",
    ScatterFunction.Min: "min",
}


@dataclass(eq=False)
class Scatter(Signature[T]):
    src: T | None
    updates: T
    indices: T
    dst: T
    info: ScatterInfo

    def lowering(self) -> Lowering:
        return self.scatterer(None)

    def scatterer(self, axis: int | None) -> Lowering:
        if not isinstance(self.info, ScatterInfo) or self.info.func not in _REDUCTIONS:
            raise TypeError(
                f"scatter: info is {self.info!r}; it must be a ScatterInfo with a ScatterFunction"
            )
        reduce, zeros = _REDUCTIONS[self.info.func], self.info.zero_initialization
        return scatter.Scatterer(axis, reduce, None, self.src is not None, zeros)


class NEScatter(INEFunction):
    """``configure(src, updates, indices, dst, info)``: `acl_cy.scatter`.

    `src` may be `dst`, or None if `info` asks for zeros.
    """

    configure = Configure(Scatter[Tensor])
    validate = Validate(Scatter[ITensorInfo])


class CLScatter(ICLFunction):
    """NEScatter on an OpenCL device."""

    configure = Configure(Scatter[CLTensor])
    validate = Validate(Scatter[ITensorInfo])


@dataclass(eq=False)
class ScatterElements(Scatter[T]):
    axis: int = 0

    def lowering(self) -> Lowering:
        return self.scatterer(self.axis)


class NEScatterElements(INEFunction):
    """``configure(src, updates, indices, dst, info, axis=0)``: `acl_cy.scatter_along_axis`."""

    configure = Configure(ScatterElements[Tensor])
    validate = Validate(ScatterElements[ITensorInfo])


class CLScatterElements(ICLFunction):
    """NEScatterElements on an OpenCL device."""

    configure = Configure(ScatterElements[CLTensor])
    validate = Validate(ScatterElements[ITensorInfo])


@dataclass(eq=False)
class GatherElements(Signature[T]):
    input: T
    indices: T
    output: T
    axis: int = 0

    def lowering(self) -> Lowering:
        return scatter.Gather(True, self.axis)


class NEGatherElements(INEFunction):
    """``configure(input, indices, output, axis=0)``: `acl_cy.take_along_axis`."""

    configure = Configure(GatherElements[Tensor])
    validate = Validate(GatherElements[ITensorInfo])


class CLGatherElements(ICLFunction):
    """NEGatherElements on an OpenCL device."""

    configure = Configure(GatherElements[CLTensor])
    validate = Validate(GatherElements[ITensorInfo])


@dataclass(eq=False)
class GatherND(Signature[T]):
    input: T
    indices: T
    output: T
    batch_dims: int = 0

    def lowering(self) -> Lowering:
        return scatter.Gather(False, self.batch_dims)


class NEGatherND(INEFunction):
    """``configure(input, indices, output, batch_dims=0)``: `acl_cy.gather_nd`."""

    configure = Configure(GatherND[Tensor])
    validate = Validate(GatherND[ITensorInfo])


class CLGatherND(ICLFunction):
    """NEGatherND on an OpenCL device."""

    configure = Configure(GatherND[CLTensor])
    validate = Validate(GatherND[ITensorInfo])
