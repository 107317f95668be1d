"""The descriptors of the reductions and normalizations."""

from dataclasses import dataclass

from acl_cy._enums import _Enum


class ReductionOperation(_Enum):
    """What a reduction gives for each set of elements."""

    ARG_IDX_MAX = 0
    ARG_IDX_MIN = 1
    MEAN_SUM = 2
    PROD = 3
    SUM_SQUARE = 4
    SUM = 5
    MIN = 6
    MAX = 7


class NormType(_Enum):
    """Where a local response's window lies: along the width, on the plane, or across channels."""

    IN_MAP_1D = 0
    IN_MAP_2D = 1
    CROSS_MAP = 2


@dataclass(frozen=True)
class NormalizationLayerInfo:
    """``x / (kappa + alpha * s) ** beta``, where s sums the squares in a window around x.

    With `is_scaled`, alpha is divided by the number of elements in a window.

    Examples
    --------
    >>> NormalizationLayerInfo(NormType.CROSS_MAP).norm_size
    5
    """

    type: NormType
    norm_size: int = 5
    alpha: float = 0.0001
    beta: float = 0.5
    kappa: float = 1.0
    is_scaled: bool = True
