"""Arm Compute Library's enumerations, with the numbers of include/acl_cy/types.h."""

from enum import IntEnum


class _Enum(IntEnum):
    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    __str__ = __repr__


class DataType(_Enum):
    """The type of a tensor's values. OPAQUE is any other fixed-size NumPy type."""

    UNKNOWN = 0
    U8 = 1
    S8 = 2
    QSYMM8 = 3
    QASYMM8 = 4
    QASYMM8_SIGNED = 5
    QSYMM8_PER_CHANNEL = 6
    U16 = 7
    S16 = 8
    QSYMM16 = 9
    QASYMM16 = 10
    U32 = 11
    S32 = 12
    U64 = 13
    S64 = 14
    BFLOAT16 = 15
    F16 = 16
    F32 = 17
    F64 = 18
    SIZET = 19
    BOOL = 20
    OPAQUE = 21


class DataLayout(_Enum):
    """What the dimensions mean, named slowest first: an NHWC TensorShape is (C, W, H, N)."""

    UNKNOWN = 0
    NCHW = 1
    NHWC = 2
    NCDHW = 3
    NDHWC = 4


class ConvertPolicy(_Enum):
    """Whether an integer that does not fit keeps its low bits or is clamped."""

    WRAP = 0
    SATURATE = 1


class RoundingPolicy(_Enum):
    """How a float becomes an integer."""

    TO_ZERO = 0
    TO_NEAREST_EVEN = 2


class ErrorCode(_Enum):
    """The outcome of a `validate`. The last means that the device lacks a feature."""

    OK = 0
    RUNTIME_ERROR = 1
    UNSUPPORTED_EXTENSION_USE = 2


class BorderMode(_Enum):
    """What lies around an image."""

    UNDEFINED = 0
    CONSTANT = 1
    REPLICATE = 2


class ScatterFunction(_Enum):
    """How a scatter's update meets its element."""

    Update = 0
    Add = 1
    Sub = 2
    Max = 3
    Min = 4


class PaddingMode(_Enum):
    """What NEPadLayer pads with. The last two are not ACL's."""

    CONSTANT = 0
    REFLECT = 1
    SYMMETRIC = 2
    EDGE = 3
    WRAP = 4


class InterpolationPolicy(_Enum):
    """How an image is resampled."""

    NEAREST_NEIGHBOR = 0
    BILINEAR = 1
    AREA = 2


class SamplingPolicy(_Enum):
    """Whether a pixel's position is its centre or its corner."""

    CENTER = 0
    TOP_LEFT = 1


class PoolingType(_Enum):
    """What a window is reduced to. L2 is the root of the mean square."""

    MAX = 0
    AVG = 1
    L2 = 2


class DimensionRoundingType(_Enum):
    """Whether a last window that does not fit is dropped or kept."""

    FLOOR = 0
    CEIL = 1
