from typing import final

from acl_cy._native.operators.lowering import Lowering

@final
class PoolLowering(Lowering):
    def __new__(
        cls,
        name: str,
        pooling: str,
        spatial: int,
        layout: str | None,
        windows: tuple[object, object, object, object, bool] | None,
        counts_padding: bool = ...,
        gives_indices: bool = ...,
    ) -> PoolLowering: ...

@final
class UnpoolLowering(Lowering):
    def __new__(
        cls,
        name: str,
        spatial: int,
        layout: str | None,
        windows: tuple[object, object, object, object, bool] | None,
        size: object,
    ) -> UnpoolLowering: ...
