from typing import Self, final

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering

@disjoint_base
class Normalization(Lowering): ...

@final
class AxesLowering(Normalization):
    def __new__(
        cls,
        name: str,
        axis: object,
        eps: float = 0,
        has_weight: bool = False,
        has_bias: bool = False,
        beta: float = 1,
        squares_eps: bool = False,
    ) -> Self: ...

@final
class GroupsLowering(Normalization):
    def __new__(
        cls,
        name: str,
        groups: object,
        axis: object,
        eps: float,
        has_weight: bool,
        has_bias: bool,
        batch: int = 0,
        gamma: float = 1,
        beta: float = 0,
    ) -> Self: ...
