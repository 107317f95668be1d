"""Concatenate: the list at ACL_SRC_VEC, or one batch at ACL_SRC, to ACL_DST."""

from collections.abc import Sequence
from dataclasses import dataclass

from acl_cy._native.bindings.concatenate import BatchConcatenateLowering, ConcatenateLowering
from acl_cy.core import ITensorInfo
from acl_cy.operators.binding import Configure, IClOperator, ICpuOperator, Signature, T, Validate


@dataclass(eq=False)
class Concatenate(Signature[T]):
    inputs_vector: Sequence[T]
    output: T
    axis: int

    def lowering(self) -> ConcatenateLowering:
        return ConcatenateLowering(len(self.inputs_vector), self.axis)


@dataclass(eq=False)
class BatchConcatenate(Signature[T]):
    input: T
    batch_offset: int
    output: T

    def lowering(self) -> BatchConcatenateLowering:
        return BatchConcatenateLowering(self.batch_offset)


class CpuConcatenate(ICpuOperator):
    """NEConcatenateLayer without its tensors."""

    configure = Configure(Concatenate[ITensorInfo])
    validate = Validate(Concatenate[ITensorInfo])


class ClConcatenate(IClOperator):
    """CLConcatenateLayer without its tensors."""

    configure = Configure(Concatenate[ITensorInfo])
    validate = Validate(Concatenate[ITensorInfo])


class CpuBatchConcatenate(ICpuOperator):
    """NEBatchConcatenateLayerKernel without its tensors."""

    configure = Configure(BatchConcatenate[ITensorInfo])
    validate = Validate(BatchConcatenate[ITensorInfo])


class ClBatchConcatenate(IClOperator):
    """CLBatchConcatenateLayerKernel without its tensors."""

    configure = Configure(BatchConcatenate[ITensorInfo])
    validate = Validate(BatchConcatenate[ITensorInfo])
