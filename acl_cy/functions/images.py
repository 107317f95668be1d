"""Resizing and pooling. A tensor's `data_layout` says which of its dimensions are which."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from acl_cy._native.operators.pool import PoolLowering, UnpoolLowering
from acl_cy._native.operators.resize import CropAndResizeLowering, ResizeLowering
from acl_cy.cl import CLTensor
from acl_cy.core import (
    BorderMode,
    DataLayout,
    DimensionRoundingType,
    InterpolationPolicy,
    ITensorInfo,
    Pooling3dLayerInfo,
    PoolingLayerInfo,
    PoolingType,
    SamplingPolicy,
    ScaleKernelInfo,
)
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor

Wanted = TypeVar("Wanted")

_MODES = {
    InterpolationPolicy.NEAREST_NEIGHBOR: "nearest",
    InterpolationPolicy.BILINEAR: "bilinear",
    InterpolationPolicy.AREA: "area",
}
_POOLINGS = {PoolingType.MAX: "max", PoolingType.AVG: "avg", PoolingType.L2: "rms"}
_IMAGES, _VOLUMES = (DataLayout.NCHW, DataLayout.NHWC), (DataLayout.NCDHW, DataLayout.NDHWC)


def _require(value: object, kind: type[Wanted], role: str) -> Wanted:
    if not isinstance(value, kind):
        raise TypeError(f"{role} is {value!r}; it must be a {kind.__name__}")
    return value


def _layout(
    name: str, operand: Any, allowed: tuple[DataLayout, ...], given: IntEnum = DataLayout.UNKNOWN
) -> str:
    """The layout that a descriptor gives, or else the operand's."""
    layout = given or getattr(operand, "info", operand).data_layout
    if layout not in allowed:
        raise ValueError(
            f"{name}: the data layout is {layout}; it must be "
            f"{' or '.join(each.name for each in allowed)}"
        )
    return DataLayout(layout).name


def _slowest_first(size: Any) -> Any:
    return size[::-1] if isinstance(size, tuple | list) else size


@dataclass(eq=False)
class Scale(Signature[T]):
    input: T
    output: T
    info: ScaleKernelInfo

    def lowering(self) -> ResizeLowering:
        info = _require(self.info, ScaleKernelInfo, "resize: info")
        mode = _MODES[InterpolationPolicy(info.interpolation_policy)]
        is_centred = SamplingPolicy(info.sampling_policy) == SamplingPolicy.CENTER
        if is_centred and info.align_corners:
            raise ValueError("resize: align_corners needs SamplingPolicy.TOP_LEFT")
        if is_centred or mode == "area":
            coordinates, snap = "half_pixel", "round_prefer_ceil"
        elif info.align_corners:
            coordinates, snap = "align_corners", "round_prefer_ceil"
        else:
            coordinates, snap = "asymmetric", "floor"
        layout = _layout("resize", self.input, _IMAGES, info.data_layout)
        has_border = BorderMode(info.border_mode) == BorderMode.CONSTANT
        border = info.constant_border_value if has_border else None
        return ResizeLowering(None, mode, layout, False, coordinates, snap, None, None, border)


@dataclass(eq=False)
class CropResize(Signature[T]):
    input: T
    boxes: T
    box_ind: T
    output: T
    crop_size: tuple[int, int]
    method: InterpolationPolicy = InterpolationPolicy.BILINEAR
    extrapolation_value: float = 0

    def lowering(self) -> CropAndResizeLowering:
        return CropAndResizeLowering(
            _slowest_first(self.crop_size),
            _MODES[InterpolationPolicy(self.method)],
            self.extrapolation_value,
            _layout("crop_and_resize", self.input, (DataLayout.NHWC,)),
        )


def _windows(info: PoolingLayerInfo) -> tuple[object, object, object, int, bool] | None:
    if info.is_global_pooling:
        return None
    steps = info.pad_stride_info
    padding = (steps.pad_top, steps.pad_bottom), (steps.pad_left, steps.pad_right)
    ceil_mode = DimensionRoundingType(steps.round) == DimensionRoundingType.CEIL
    return _slowest_first(info.pool_size), steps.stride[::-1], padding, 1, ceil_mode


@dataclass(eq=False)
class PoolingLayer(Signature[T]):
    input: T
    output: T
    pool_info: PoolingLayerInfo
    indices: T | None = None

    def lowering(self) -> PoolLowering:
        info = _require(self.pool_info, PoolingLayerInfo, "pooling: pool_info")
        pooling = _POOLINGS[PoolingType(info.pool_type)]
        if self.indices is not None and pooling != "max":
            raise ValueError(f"pooling: pool_type is {info.pool_type}; only MAX gives indices")
        layout = _layout("pooling", self.input, _IMAGES, info.data_layout)
        counts_padding = not info.exclude_padding
        return PoolLowering(
            "pooling", pooling, 2, layout, _windows(info), counts_padding, self.indices is not None
        )


@dataclass(eq=False)
class Pooling3dLayer(Signature[T]):
    input: T
    output: T
    pool_info: Pooling3dLayerInfo

    def lowering(self) -> PoolLowering:
        info = _require(self.pool_info, Pooling3dLayerInfo, "3-D pooling: pool_info")
        pad = info.padding
        windows = (
            _slowest_first(info.pool_size),
            _slowest_first(info.stride),
            ((pad.front, pad.back), (pad.top, pad.bottom), (pad.left, pad.right)),
            1,
            DimensionRoundingType(info.round_type) == DimensionRoundingType.CEIL,
        )
        return PoolLowering(
            "3-D pooling",
            _POOLINGS[PoolingType(info.pool_type)],
            3,
            _layout("3-D pooling", self.input, _VOLUMES),
            None if info.is_global_pooling else windows,
            not info.exclude_padding,
        )


@dataclass(eq=False)
class MaxUnpoolingLayer(Signature[T]):
    input: T
    indices: T
    output: T
    pool_info: PoolingLayerInfo

    def lowering(self) -> UnpoolLowering:
        info = _require(self.pool_info, PoolingLayerInfo, "unpooling: pool_info")
        layout = _layout("unpooling", self.input, _IMAGES, info.data_layout)
        return UnpoolLowering("unpooling", 2, layout, _windows(info), None)


class NEScale(INEFunction):
    """Resize images to the output's shape, as `acl_cy.resize` does.

    ``configure(input, output, info)``

    Examples
    --------
    >>> import numpy as np
    >>> src = Tensor.from_numpy(np.array([[0, 40]], np.uint8))
    >>> dst = Tensor.from_numpy(np.zeros((1, 4), np.uint8))
    >>> scale = NEScale()
    >>> scale.configure(src, dst, ScaleKernelInfo(InterpolationPolicy.BILINEAR))
    >>> scale.run()
    >>> dst.numpy()
    array([[ 0, 10, 30, 40]], dtype=uint8)
    """

    configure = Configure(Scale[Tensor])
    validate = Validate(Scale[ITensorInfo])


class CLScale(ICLFunction):
    """NEScale on an OpenCL device."""

    configure = Configure(Scale[CLTensor])
    validate = Validate(Scale[ITensorInfo])


class NECropResize(INEFunction):
    """Cut boxes from NHWC images and resize them, as `acl_cy.crop_and_resize` does.

    ``configure(input, boxes, box_ind, output, crop_size, method=BILINEAR, extrapolation_value=0)``
    """

    configure = Configure(CropResize[Tensor])
    validate = Validate(CropResize[ITensorInfo])


class CLCropResize(ICLFunction):
    """NECropResize on an OpenCL device."""

    configure = Configure(CropResize[CLTensor])
    validate = Validate(CropResize[ITensorInfo])


class NEPoolingLayer(INEFunction):
    """Max, average or L2 pooling of images.

    ``configure(input, output, pool_info, indices=None)``. Indices are U32, and count the pixels of
    a plane.

    Examples
    --------
    >>> import numpy as np
    >>> src, dst = Tensor.from_numpy(np.array([[1, 5, 2], [3, 4, 8]], np.float32)), Tensor()
    >>> pool = NEPoolingLayer()
    >>> pool.configure(src, dst, PoolingLayerInfo(PoolingType.MAX, 2))
    >>> _ = dst.allocate()
    >>> pool.run()
    >>> dst.numpy()
    array([[5., 8.]], dtype=float32)
    """

    configure = Configure(PoolingLayer[Tensor])
    validate = Validate(PoolingLayer[ITensorInfo])


class CLPoolingLayer(ICLFunction):
    """NEPoolingLayer on an OpenCL device."""

    configure = Configure(PoolingLayer[CLTensor])
    validate = Validate(PoolingLayer[ITensorInfo])


class NEPooling3dLayer(INEFunction):
    """Max, average or L2 pooling of NDHWC or NCDHW volumes.

    ``configure(input, output, pool_info)``
    """

    configure = Configure(Pooling3dLayer[Tensor])
    validate = Validate(Pooling3dLayer[ITensorInfo])


class CLPooling3dLayer(ICLFunction):
    """NEPooling3dLayer on an OpenCL device."""

    configure = Configure(Pooling3dLayer[CLTensor])
    validate = Validate(Pooling3dLayer[ITensorInfo])


class NEMaxUnpoolingLayer(INEFunction):
    """Put the maxima that NEPoolingLayer found back in their places, among zeros.

    ``configure(input, indices, output, pool_info)``. An output that has a shape keeps it.
    """

    configure = Configure(MaxUnpoolingLayer[Tensor])
    validate = Validate(MaxUnpoolingLayer[ITensorInfo])


class CLMaxUnpoolingLayer(ICLFunction):
    """NEMaxUnpoolingLayer on an OpenCL device."""

    configure = Configure(MaxUnpoolingLayer[CLTensor])
    validate = Validate(MaxUnpoolingLayer[ITensorInfo])
