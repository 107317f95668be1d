from typing import Self, SupportsIndex

from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering
from acl_cy.ops.operands import Integers

class Copy(Lowering): ...

@disjoint_base
class Permute(Lowering):
    def __new__(cls, axes: Integers) -> Self: ...

@disjoint_base
class Flip(Lowering):
    def __new__(cls, axes: Integers | None) -> Self: ...

@disjoint_base
class Slice(Lowering):
    def __new__(
        cls,
        starts: Integers,
        ends: Integers,
        axes: Integers | None = None,
        steps: Integers | None = None,
        shrink: SupportsIndex = 0,
    ) -> Self: ...

@disjoint_base
class Tile(Lowering):
    def __new__(cls, repeats: Integers) -> Self: ...

@disjoint_base
class Reshape(Lowering):
    def __new__(cls, sizes: Integers = (), given: bool = False) -> Self: ...

@disjoint_base
class Flatten(Lowering):
    def __new__(cls, first: SupportsIndex, last: SupportsIndex) -> Self: ...
