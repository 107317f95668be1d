from typing import Self

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering
from acl_cy.core import ActivationLayerInfo, ConvertPolicy, RoundingPolicy

@disjoint_base
class ActivationLowering(Lowering):
    def __new__(cls, activation: ActivationLayerInfo | None) -> Self: ...

@disjoint_base
class LayerLowering(Lowering):
    def __new__(
        cls, name: str, policy: ConvertPolicy = ..., activation: ActivationLayerInfo | None = None
    ) -> Self: ...

@disjoint_base
class AddMulAddLowering(Lowering):
    def __new__(
        cls, keeps_sum: bool, policy: ConvertPolicy, activation: ActivationLayerInfo | None
    ) -> Self: ...

@disjoint_base
class ScaledProductLowering(Lowering):
    def __new__(
        cls,
        scale: float,
        policy: ConvertPolicy,
        rounding: RoundingPolicy,
        activation: ActivationLayerInfo | None,
    ) -> Self: ...
