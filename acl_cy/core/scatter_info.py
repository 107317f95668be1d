"""What a scatter does with its updates."""

from dataclasses import dataclass

from acl_cy._enums import ScatterFunction


@dataclass(frozen=True)
class ScatterInfo:
    """With `zero_initialization`, which goes only with Add, the output starts as zeros."""

    func: ScatterFunction
    zero_initialization: bool = False
