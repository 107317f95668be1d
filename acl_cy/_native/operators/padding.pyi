from typing import Any, Self, SupportsIndex

import numpy as np
from typing_extensions import disjoint_base

from acl_cy._native.operators.lowering import Lowering
from acl_cy.ops.operands import Integers

@disjoint_base
class Filler(Lowering): ...

@disjoint_base
class Pad(Filler):
    def __new__(cls, before: Integers, after: Integers, mode: str, value: bytes) -> Self: ...

@disjoint_base
class Crop(Filler):
    def __new__(
        cls,
        starts: Integers,
        lengths: Integers,
        axes: Integers,
        value: bytes,
        batch: SupportsIndex | None = None,
    ) -> Self: ...

@disjoint_base
class Fill(Filler):
    def __new__(cls, value: bytes, shape: Integers = (), type: int = ...) -> Self: ...

@disjoint_base
class FillBorder(Filler):
    def __new__(cls, width: SupportsIndex, mode: str, value: bytes, in_padding: bool) -> Self: ...

@disjoint_base
class Range(Lowering):
    def __new__(cls, start: float, end: float, step: float, type: int = ...) -> Self: ...

def read_dtype(spelling: object, role: str) -> tuple[np.dtype[Any], int]: ...
def element_bytes(value: object, dtype: np.dtype[Any] | None, role: str) -> bytes: ...
def read_widths(pad_width: object, rank: int) -> tuple[Integers, Integers]: ...
