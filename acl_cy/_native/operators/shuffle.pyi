from typing import Self, SupportsIndex

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering
from acl_cy.ops.operands import Integers

@disjoint_base
class Shuffle(Lowering): ...

@disjoint_base
class DepthShuffle(Shuffle):
    def __new__(cls, to_space: bool, block: SupportsIndex, mode: str, layout: str) -> Self: ...

@disjoint_base
class BatchShuffle(Shuffle):
    def __new__(
        cls,
        to_space: bool,
        wide: SupportsIndex,
        tall: SupportsIndex,
        margins: Integers,
        layout: str,
        zero: bytes,
    ) -> Self: ...

@disjoint_base
class ChannelShuffle(Shuffle):
    def __new__(cls, groups: SupportsIndex, layout: str) -> Self: ...
