"""Gather: the slices of ACL_SRC that ACL_SRC_1 names, to ACL_DST."""

from dataclasses import dataclass

from acl_cy._native.bindings.gather import GatherLowering
from acl_cy.core import ITensorInfo
from acl_cy.operators.binding import Configure, IClOperator, ICpuOperator, Signature, T, Validate


@dataclass(eq=False)
class Gather(Signature[T]):
    input: T
    indices: T
    output: T
    axis: int = 0

    def lowering(self) -> GatherLowering:
        return GatherLowering(self.axis)


class CpuGather(ICpuOperator):
    """NEGather without its tensors."""

    configure = Configure(Gather[ITensorInfo])
    validate = Validate(Gather[ITensorInfo])


class ClGather(IClOperator):
    """CLGather without its tensors."""

    configure = Configure(Gather[ITensorInfo])
    validate = Validate(Gather[ITensorInfo])
