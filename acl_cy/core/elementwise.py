"""The descriptors of the elementwise layers."""

import math
from dataclasses import dataclass

from acl_cy._enums import _Enum


class ActivationFunction(_Enum):
    """What an ActivationLayerInfo computes, with its parameters a and b."""

    LOGISTIC = 0  # 1 / (1 + exp(-x))
    TANH = 1  # a * tanh(b * x)
    RELU = 2  # max(0, x)
    BOUNDED_RELU = 3  # min(a, max(0, x))
    LU_BOUNDED_RELU = 4  # min(a, max(b, x))
    LEAKY_RELU = 5  # a * x if x < 0, else x
    SOFT_RELU = 6  # log(1 + exp(x))
    ELU = 7  # a * (exp(x) - 1) if x < 0, else x
    ABS = 8
    SQUARE = 9
    SQRT = 10
    LINEAR = 11  # a * x + b
    IDENTITY = 12
    HARD_SWISH = 13  # x * clip(x + 3, 0, 6) / 6
    SWISH = 14  # x / (1 + exp(-a * x))
    GELU = 15  # x * (1 + erf(x / sqrt(2))) / 2


_DEFAULT_TO_ONE = {ActivationFunction.TANH: (1.0, 1.0), ActivationFunction.SWISH: (1.0, 0.0)}


@dataclass(frozen=True, init=False)
class ActivationLayerInfo:
    """An activation, alone or fused into another function. Made with no arguments, it is disabled.

    `a` and `b` default to 0, as in ACL, except that those of TANH and SWISH default to 1.

    Examples
    --------
    >>> ActivationLayerInfo(ActivationFunction.BOUNDED_RELU, 6)
    ActivationLayerInfo(activation=ActivationFunction.BOUNDED_RELU, a=6.0, b=0.0, enabled=True)
    """

    ActivationFunction = ActivationFunction

    activation: "_Function"
    a: float
    b: float
    enabled: bool

    def __init__(
        self, activation: "_Function | None" = None, a: float | None = None, b: float | None = None
    ) -> None:
        function = ActivationFunction.IDENTITY if activation is None else activation
        function = ActivationFunction(function)
        usual_a, usual_b = _DEFAULT_TO_ONE.get(function, (0.0, 0.0))
        a, b = usual_a if a is None else a, usual_b if b is None else b
        if math.isnan(a) or math.isnan(b):
            raise ValueError(f"ActivationLayerInfo: a is {a} and b is {b}; neither may be NaN")
        enabled = activation is not None
        vars(self).update(activation=function, a=float(a), b=float(b), enabled=enabled)


_Function = ActivationFunction


class ComparisonOperation(_Enum):
    """What a comparison layer asks of its first input and its second."""

    Equal = 0
    NotEqual = 1
    Greater = 2
    GreaterEqual = 3
    Less = 4
    LessEqual = 5
