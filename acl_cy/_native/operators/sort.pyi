from typing import Self, SupportsIndex

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering

@disjoint_base
class TopK(Lowering):
    def __new__(cls, k: SupportsIndex, axis: SupportsIndex, largest: bool) -> Self: ...
