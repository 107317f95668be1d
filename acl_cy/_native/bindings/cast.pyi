from typing import Any, Literal, Self, TypeVar, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import disjoint_base

from acl_cy._enums import ConvertPolicy, RoundingPolicy
from acl_cy._native.operators.lowering import Lowering
from acl_cy.cl import CLTensor

_Out = TypeVar("_Out")

@overload
def cast(
    x: CLTensor,
    dtype: DTypeLike,
    *,
    policy: Literal["saturate", "wrap"] = "saturate",
    rounding: Literal["trunc", "nearest"] = "trunc",
    out: None = None,
) -> CLTensor: ...
@overload
def cast(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    policy: Literal["saturate", "wrap"] = "saturate",
    rounding: Literal["trunc", "nearest"] = "trunc",
    out: None = None,
) -> NDArray[Any]: ...
@overload
def cast(
    x: ArrayLike | CLTensor,
    dtype: DTypeLike,
    *,
    policy: Literal["saturate", "wrap"] = "saturate",
    rounding: Literal["trunc", "nearest"] = "trunc",
    out: _Out,
) -> _Out: ...

@disjoint_base
class CastLowering(Lowering):
    def __new__(cls, policy: ConvertPolicy, rounding: RoundingPolicy) -> Self: ...
