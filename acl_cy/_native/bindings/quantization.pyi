from typing import Self

from numpy.typing import ArrayLike, DTypeLike
from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering

@disjoint_base
class QuantizationLowering(Lowering):
    def __new__(
        cls,
        name: str,
        axis: int | None,
        dtype: DTypeLike | None = None,
        before: tuple[ArrayLike, ArrayLike] | None = None,
        after: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self: ...
