from typing import Self, final

from acl_cy._native.operators.lowering import Lowering

@final
class BatchNormLowering(Lowering):
    def __new__(
        cls, axis: object, eps: float, has_weight: bool, has_bias: bool, activation: object = None
    ) -> Self: ...

@final
class LocalResponseLowering(Lowering):
    def __new__(
        cls,
        axes: tuple[object, ...],
        size: object,
        alpha: float,
        beta: float,
        k: float,
        is_scaled: bool = True,
    ) -> Self: ...
