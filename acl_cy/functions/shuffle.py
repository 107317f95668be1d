"""Shuffles of image batches, in the input's data layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from acl_cy._native.operators import shuffle
from acl_cy._native.operators.lowering import Lowering
from acl_cy._native.operators.padding import element_bytes
from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


def _info(operand: Any) -> Any:
    return getattr(operand, "info", operand)


def _layout(operand: Any) -> str:
    return str(_info(operand).data_layout.name)


@dataclass(eq=False)
class DepthToSpace(Signature[T]):
    input: T
    output: T
    block_shape: int

    def lowering(self) -> Lowering:
        return shuffle.DepthShuffle(True, self.block_shape, "DCR", _layout(self.input))


class NEDepthToSpaceLayer(INEFunction):
    """``configure(input, output, block_shape)``."""

    configure = Configure(DepthToSpace[Tensor])
    validate = Validate(DepthToSpace[ITensorInfo])


class CLDepthToSpaceLayer(ICLFunction):
    """NEDepthToSpaceLayer on an OpenCL device."""

    configure = Configure(DepthToSpace[CLTensor])
    validate = Validate(DepthToSpace[ITensorInfo])


@dataclass(eq=False)
class SpaceToDepth(Signature[T]):
    input: T
    output: T
    block_shape: int

    def lowering(self) -> Lowering:
        return shuffle.DepthShuffle(False, self.block_shape, "DCR", _layout(self.input))


class NESpaceToDepthLayer(INEFunction):
    """``configure(input, output, block_shape)``."""

    configure = Configure(SpaceToDepth[Tensor])
    validate = Validate(SpaceToDepth[ITensorInfo])


class CLSpaceToDepthLayer(ICLFunction):
    """NESpaceToDepthLayer on an OpenCL device."""

    configure = Configure(SpaceToDepth[CLTensor])
    validate = Validate(SpaceToDepth[ITensorInfo])


@dataclass(eq=False)
class Reorg(Signature[T]):
    input: T
    output: T
    stride: int

    def lowering(self) -> Lowering:
        return shuffle.DepthShuffle(False, self.stride, "DCR", _layout(self.input))


class NEReorgLayer(INEFunction):
    """``configure(input, output, stride)``."""

    configure = Configure(Reorg[Tensor])
    validate = Validate(Reorg[ITensorInfo])


class CLReorgLayer(ICLFunction):
    """NEReorgLayer on an OpenCL device."""

    configure = Configure(Reorg[CLTensor])
    validate = Validate(Reorg[ITensorInfo])


@dataclass(eq=False)
class BatchToSpace(Signature[T]):
    input: T
    block_shape_x: int
    block_shape_y: int
    output: T
    crop_info: Sequence[int] = (0, 0, 0, 0)

    def lowering(self) -> Lowering:
        block = self.block_shape_x, self.block_shape_y
        return shuffle.BatchShuffle(True, *block, self.crop_info, _layout(self.input), b"")


class NEBatchToSpaceLayer(INEFunction):
    """``configure(input, block_shape_x, block_shape_y, output, crop_info=(0, 0, 0, 0))``.

    `crop_info` is left, right, top and bottom.
    """

    configure = Configure(BatchToSpace[Tensor])
    validate = Validate(BatchToSpace[ITensorInfo])


class CLBatchToSpaceLayer(ICLFunction):
    """NEBatchToSpaceLayer on an OpenCL device."""

    configure = Configure(BatchToSpace[CLTensor])
    validate = Validate(BatchToSpace[ITensorInfo])


@dataclass(eq=False)
class SpaceToBatch(Signature[T]):
    input: T
    block_shape_x: int
    block_shape_y: int
    padding_left: Sequence[int]
    padding_right: Sequence[int]
    output: T

    def lowering(self) -> Lowering:
        (left, top), (right, bottom) = self.padding_left, self.padding_right
        info, block = _info(self.input), (self.block_shape_x, self.block_shape_y)
        zero = element_bytes(info.quantization_info.uniform[1] or None, info.dtype, "the offset")
        return shuffle.BatchShuffle(False, *block, (left, right, top, bottom), _layout(info), zero)


class NESpaceToBatchLayer(INEFunction):
    """``configure(input, block_shape_x, block_shape_y, padding_left, padding_right, output)``.

    The paddings are ``(x, y)``. A quantized tensor is padded with its zero point.
    """

    configure = Configure(SpaceToBatch[Tensor])
    validate = Validate(SpaceToBatch[ITensorInfo])


class CLSpaceToBatchLayer(ICLFunction):
    """NESpaceToBatchLayer on an OpenCL device."""

    configure = Configure(SpaceToBatch[CLTensor])
    validate = Validate(SpaceToBatch[ITensorInfo])


@dataclass(eq=False)
class ChannelShuffle(Signature[T]):
    input: T
    output: T
    num_groups: int

    def lowering(self) -> Lowering:
        return shuffle.ChannelShuffle(self.num_groups, _layout(self.input))


class NEChannelShuffleLayer(INEFunction):
    """``configure(input, output, num_groups)``."""

    configure = Configure(ChannelShuffle[Tensor])
    validate = Validate(ChannelShuffle[ITensorInfo])


class CLChannelShuffleLayer(ICLFunction):
    """NEChannelShuffleLayer on an OpenCL device."""

    configure = Configure(ChannelShuffle[CLTensor])
    validate = Validate(ChannelShuffle[ITensorInfo])
