from typing import final

from typing_extensions import Self

from acl_cy._native.operators.lowering import Lowering

@final
class ReduceLowering(Lowering):
    def __new__(
        cls, name: str, axis: object, keepdims: bool = False, dtype: object = None
    ) -> Self: ...
