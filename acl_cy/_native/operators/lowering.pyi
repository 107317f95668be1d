from typing_extensions import disjoint_base

@disjoint_base
class Lowering:
    @property
    def input_count(self) -> int: ...
    @property
    def slots(self) -> tuple[int, ...]: ...
