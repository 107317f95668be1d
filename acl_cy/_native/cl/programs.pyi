from collections.abc import Callable
from typing import final

from acl_cy._native.cl.driver import Kernel

SOURCE_LIMIT: int
ARGUMENT_LIMIT: int

@final
class Kernels:
    def __new__(
        cls, kernels: list[Kernel | None], wide: bool, macros: dict[str, int]
    ) -> Kernels: ...

@final
class ProgramCache:
    def __new__(
        cls, build: Callable[..., Kernels], cook: Callable[..., Kernel]
    ) -> ProgramCache: ...
    @property
    def builds(self) -> int: ...
