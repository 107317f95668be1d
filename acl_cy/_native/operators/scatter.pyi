from typing import Self, SupportsIndex

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering

@disjoint_base
class Indexer(Lowering): ...

class Gather(Indexer):
    def __new__(cls, along_axis: bool, number: SupportsIndex) -> Self: ...

@disjoint_base
class Scatterer(Indexer):
    def __new__(
        cls,
        axis: SupportsIndex | None,
        reduce: str,
        value: bytes | None = None,
        has_source: bool = True,
        from_zeros: bool = False,
    ) -> Self: ...
