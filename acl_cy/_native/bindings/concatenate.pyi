from collections.abc import Iterable
from typing import Any, Self, SupportsIndex, TypeVar, overload

from numpy.typing import ArrayLike, NDArray
from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering
from acl_cy.cl import CLTensor

_Out = TypeVar("_Out")

@overload
def concatenate(
    arrays: Iterable[CLTensor], axis: SupportsIndex | None = 0, *, out: None = None
) -> CLTensor: ...
@overload
def concatenate(
    arrays: Iterable[ArrayLike], axis: SupportsIndex | None = 0, *, out: None = None
) -> NDArray[Any]: ...
@overload
def concatenate(
    arrays: Iterable[ArrayLike | CLTensor], axis: SupportsIndex | None = 0, *, out: _Out
) -> _Out: ...

@disjoint_base
class ConcatenateLowering(Lowering):
    def __new__(cls, count: int, axis: SupportsIndex) -> Self: ...

@disjoint_base
class BatchConcatenateLowering(Lowering):
    def __new__(cls, batch_offset: SupportsIndex) -> Self: ...
