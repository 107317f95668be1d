"""What a case is made of: random inputs, and each contender's ways to spell the job."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

TINY_ELEMENTS = 300
# Large inputs repeat a random block: a prime length, too long for a branch predictor to learn.
BLOCK_LENGTH = 131_071


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype.type is ml_dtypes.bfloat16


def value_range(dtype: np.dtype[Any]) -> tuple[int, int]:
    """The least and the greatest finite value of a type."""
    if dtype.kind == "b":
        return 0, 1
    if is_float(dtype):
        greatest = int(float(ml_dtypes.finfo(dtype).max))  # bfloat16's own int() may overflow.
        return -greatest, greatest
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


@dataclass(frozen=True)
class Array:
    """The recipe for an input: `view`, an expression, applied to a new random array `a`."""

    shape: tuple[int, ...]
    dtype: str
    view: str = "a"
    values: tuple[int, int] | None = None
    listed: tuple[int, ...] = ()  # The elements, where they are not random.
    repeats: bool = True  # Indices must not: repeated ones would find their data in the cache.
    on_host: bool = False

    def apply_view(self, base: Any) -> Any:
        return base if self.view == "a" else eval(self.view, {"a": base, "np": np})

    @cached_property
    def outline(self) -> NDArray[Any]:
        """An array with the input's shape and type, and no memory behind it."""
        return np.asarray(self.apply_view(np.broadcast_to(np.zeros((), self.dtype), self.shape)))

    def draw(self, rng: np.random.Generator) -> NDArray[Any]:
        """The array that the view is taken of."""
        dtype, size = np.dtype(self.dtype), math.prod(self.shape)
        length = min(size, BLOCK_LENGTH) if self.repeats else size
        if self.listed:
            block = np.array(self.listed, dtype)
        elif is_float(dtype):
            low, high = self.values or (-1000, 1000)
            # ml_dtypes goes through float32, and would round anything finer twice.
            block = rng.uniform(low, high, length).astype(np.float32).astype(dtype)
        else:
            low, high = self.values or value_range(dtype)
            block = rng.integers(low, high, length, dtype, endpoint=True)
        return np.resize(block, self.shape)


@dataclass(frozen=True)
class Spelling:
    """A statement to time. Its value is the result, unless `result` says where to find that."""

    statement: str
    setup: str = ""
    result: str = ""


Spellings = Mapping[str, Sequence[str | Spelling]]


@dataclass(frozen=True)
class Problem:
    """A case at one size. Statements see `inputs` and `constants` by name."""

    inputs: Mapping[str, Array | list[Array]]
    traffic: int  # The fewest bytes that must be read and written.
    call: str
    peers: Spellings  # NumPy's first spelling is the reference that all results are checked by.
    configure: str = ""  # The function class's name without NE or CL, and its arguments.
    setup: str = ""  # What `call` needs done first.
    constants: Mapping[str, Any] = field(default_factory=dict)
    order: Literal["C", "K"] = "C"  # Of our result in memory. A peer may take what suits it.
    atol: float = 0  # How far a result may be from the reference. With neither, not by a bit.
    rtol: float = 0

    def also(self, **peers: str) -> "Problem":
        """This problem, with shortcuts that peers have for it alone."""
        longer = {peer: [*self.peers.get(peer, ()), spelling] for peer, spelling in peers.items()}
        return replace(self, peers={**self.peers, **longer})

    def arrays(self) -> list[Array]:
        groups = (each if isinstance(each, list) else [each] for each in self.inputs.values())
        return [array for group in groups for array in group]

    def describe(self) -> str:
        """The inputs' shapes; a list is shown by its length and its first member."""
        return ", ".join(
            f"{len(each)} of {each[0].outline.shape}"
            if isinstance(each, list)
            else str(each.outline.shape)
            for each in self.inputs.values()
        )


@dataclass(frozen=True)
class Shapes:
    """Shapes of about `elements` elements. Free lengths are odd, so every loop has a tail."""

    elements: int
    aspect: float

    @property
    def flat(self) -> tuple[int]:
        return (self.elements | 1,)

    @property
    def matrix(self) -> tuple[int, int]:
        return self.rows(int(math.sqrt(self.elements * self.aspect)) | 1)

    def rows(self, width: int) -> tuple[int, int]:
        """Rows of this width, or narrower where there would be fewer than three."""
        width = min(width, self.elements // 3)
        return self.elements // width | 1, width

    def image(self, channels: int) -> tuple[int, int, int]:
        return *self.part(channels).matrix, channels

    def part(self, count: int) -> "Shapes":
        """The shapes of one of `count` equal parts."""
        return replace(self, elements=max(self.elements // count, 3))


@dataclass(frozen=True)
class Case:
    """A row of the table. A streaming case is contiguous: memory alone should limit it."""

    name: str
    build: Callable[[Shapes], Problem]
    streaming: bool = False

    def at(self, traffic: int | None, rng: np.random.Generator) -> Problem:
        """The problem with a little more than this traffic, or else a tiny one."""
        aspect, surplus = rng.uniform(0.6, 1.6), rng.uniform(1, 1.15)
        elements = TINY_ELEMENTS
        if traffic:
            trial = Shapes(1 << 20, aspect)
            elements = trial.elements * traffic // self.build(trial).traffic
        return self.build(Shapes(int(elements * surplus), aspect))
