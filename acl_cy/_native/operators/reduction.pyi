from typing import Self, final

from acl_cy._native.operators.lowering import Lowering

@final
class ReduceLowering(Lowering):
    def __new__(
        cls, name: str, axis: object, keepdims: bool = False, dtype: object = None
    ) -> Self: ...
