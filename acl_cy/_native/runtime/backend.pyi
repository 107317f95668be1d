from typing_extensions import disjoint_base

@disjoint_base
class Backend:
    @property
    def name(self) -> str: ...

@disjoint_base
class ITensor: ...
