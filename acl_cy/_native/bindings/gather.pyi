from typing import Any, Self, SupportsIndex, TypeVar, overload

from numpy.typing import ArrayLike, NDArray
from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering
from acl_cy.cl import CLTensor

_Out = TypeVar("_Out")

@overload
def gather(
    x: CLTensor, indices: CLTensor, axis: SupportsIndex | None = 0, *, out: None = None
) -> CLTensor: ...
@overload
def gather(
    x: ArrayLike, indices: ArrayLike, axis: SupportsIndex | None = 0, *, out: None = None
) -> NDArray[Any]: ...
@overload
def gather(
    x: ArrayLike | CLTensor,
    indices: ArrayLike | CLTensor,
    axis: SupportsIndex | None = 0,
    *,
    out: _Out,
) -> _Out: ...

@disjoint_base
class GatherLowering(Lowering):
    def __new__(cls, axis: SupportsIndex) -> Self: ...
