from typing import Self, SupportsIndex

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering

@disjoint_base
class Stack(Lowering):
    def __new__(cls, count: int, axis: SupportsIndex) -> Self: ...

@disjoint_base
class Split(Lowering):
    def __new__(
        cls,
        sections: object,
        axis: SupportsIndex,
        bounds: tuple[object, ...] | None = None,
        size: int = ...,
    ) -> Self: ...

@disjoint_base
class Unstack(Lowering):
    def __new__(cls, count: int, axis: SupportsIndex) -> Self: ...
