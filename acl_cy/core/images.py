"""The descriptors of the functions on images. Sizes are given width first."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from acl_cy._enums import (
    BorderMode,
    DataLayout,
    DimensionRoundingType,
    InterpolationPolicy,
    PoolingType,
    SamplingPolicy,
)


class Size2D(NamedTuple):
    """A width and a height."""

    width: int = 0
    height: int = 0


class Size3D(NamedTuple):
    """A width, a height and a depth."""

    width: int = 0
    height: int = 0
    depth: int = 0


class Coordinates2D(NamedTuple):
    """A column and a row."""

    x: int = 0
    y: int = 0


@dataclass(frozen=True, init=False)
class Padding3D:
    """``Padding3D(x, y, z)``, or ``Padding3D(left, right, top, bottom, front, back)``."""

    left: int
    right: int
    top: int
    bottom: int
    front: int
    back: int

    def __init__(self, *pads: int) -> None:
        if len(pads) not in (0, 3, 6):
            raise TypeError(f"Padding3D takes 3 or 6 numbers, not {len(pads)}")
        both_ends = pads if len(pads) == 6 else [p for p in pads or (0, 0, 0) for _ in range(2)]
        vars(self).update(zip(self.__annotations__, both_ends, strict=True))


@dataclass(frozen=True, init=False)
class PadStrideInfo:
    """How windows step over an image, and how far past its edges they reach.

    ``PadStrideInfo(stride_x=1, stride_y=1, pad_x=0, pad_y=0, round=FLOOR)``, or
    ``PadStrideInfo(stride_x, stride_y, pad_left, pad_right, pad_top, pad_bottom, round=FLOOR)``.

    Examples
    --------
    >>> PadStrideInfo(2, 2, 1, 0) == PadStrideInfo(2, 2, 1, 1, 0, 0, DimensionRoundingType.FLOOR)
    True
    """

    stride: tuple[int, int]
    pad_left: int
    pad_right: int
    pad_top: int
    pad_bottom: int
    round: DimensionRoundingType

    def __init__(
        self,
        stride_x: int = 1,
        stride_y: int = 1,
        *pads: int,
        pad_x: int = 0,
        pad_y: int = 0,
        round: DimensionRoundingType = DimensionRoundingType.FLOOR,
    ) -> None:
        if len(pads) in (3, 5):
            pads, round = pads[:-1], DimensionRoundingType(pads[-1])
        if len(pads) > 4:
            raise TypeError(f"PadStrideInfo takes 2 or 4 paddings, not {len(pads)}")
        if len(pads) < 4:
            pad_x, pad_y = (*pads, *(pad_x, pad_y)[len(pads) :])
            pads = pad_x, pad_x, pad_y, pad_y
        values = (stride_x, stride_y), *pads, round
        vars(self).update(zip(self.__annotations__, values, strict=True))

    @property
    def has_padding(self) -> bool:
        """Whether any side is padded."""
        return any((self.pad_left, self.pad_right, self.pad_top, self.pad_bottom))

    @property
    def padding_is_symmetric(self) -> bool:
        """Whether opposite sides are padded alike."""
        return self.pad_left == self.pad_right and self.pad_top == self.pad_bottom

    @property
    def pad(self) -> tuple[int, int]:
        """The padding in x and in y, which must be symmetric."""
        if not self.padding_is_symmetric:
            raise ValueError(f"{self!r} is not symmetric; read each side's padding instead")
        return self.pad_left, self.pad_top


@dataclass(frozen=True)
class ScaleKernelInfo:
    """How NEScale resamples. An UNKNOWN layout is the input's. `use_padding` changes nothing."""

    interpolation_policy: InterpolationPolicy
    border_mode: BorderMode = BorderMode.REPLICATE
    constant_border_value: float = 0
    sampling_policy: SamplingPolicy = SamplingPolicy.CENTER
    use_padding: bool = True
    align_corners: bool = False
    data_layout: DataLayout = DataLayout.UNKNOWN


@dataclass(frozen=True)
class PoolingLayerInfo:
    """How NEPoolingLayer pools. With no size, ``PoolingLayerInfo(type, layout)``, it is global.

    An UNKNOWN layout is the input's. Sums are made in float32 whatever `fp_mixed_precision` says.
    """

    pool_type: PoolingType = PoolingType.MAX
    pool_size: int | tuple[int, int] | None = None
    data_layout: DataLayout = DataLayout.UNKNOWN
    pad_stride_info: PadStrideInfo = field(default_factory=PadStrideInfo)
    exclude_padding: bool = False
    fp_mixed_precision: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.pool_size, DataLayout):
            vars(self).update(data_layout=self.pool_size, pool_size=None)

    @property
    def is_global_pooling(self) -> bool:
        """Whether each window is a whole image."""
        return self.pool_size is None


@dataclass(frozen=True)
class Pooling3dLayerInfo:
    """How NEPooling3dLayer pools. With no size, it is global."""

    pool_type: PoolingType = PoolingType.MAX
    pool_size: int | tuple[int, int, int] | None = None
    stride: tuple[int, int, int] = Size3D(1, 1, 1)
    padding: Padding3D = field(default_factory=Padding3D)
    exclude_padding: bool = False
    fp_mixed_precision: bool = False
    round_type: DimensionRoundingType = DimensionRoundingType.FLOOR

    @property
    def is_global_pooling(self) -> bool:
        """Whether each window is a whole volume."""
        return self.pool_size is None
