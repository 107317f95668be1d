from typing import final

from acl_cy._native.operators.lowering import Lowering

@final
class ResizeLowering(Lowering):
    def __new__(
        cls,
        size: object,
        mode: str,
        layout: str | None,
        antialias: bool,
        coordinates: str,
        nearest_mode: str,
        cubic_coefficient: float | None,
        exclude_outside: bool | None,
        border: float | None,
    ) -> ResizeLowering: ...

@final
class CropAndResizeLowering(Lowering):
    def __new__(
        cls, size: object, mode: str, fill: float, layout: str | None
    ) -> CropAndResizeLowering: ...
