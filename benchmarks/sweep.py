"""Every type pair and stride pattern, so that no slow loop goes unmeasured."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks.families.cast import cast
from benchmarks.families.concatenate import columns
from benchmarks.families.gather import gather, resample
from benchmarks.problem import Array, Case, Problem, Shapes, Spelling, is_float

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
TYPES = ["bool", *INTEGERS, "float16", "bfloat16", "float32", "float64"]
TYPE_OF_EACH_SIZE = ["uint8", "int16", "int32", "float64"]
NARROW = (1, 2, 3, 4, 5, 8, 13)

Pattern = Callable[[Shapes, str], Array]


def stepped(step: int, shapes: Shapes, dtype: str) -> Array:
    return Array((shapes.elements * abs(step),), dtype, f"a[::{step}]")


def cropped(width: int, shapes: Shapes, dtype: str) -> Array:
    return Array((shapes.rows(width)[0], width + 1), dtype, "a[:, :-1]")


def narrow(view: str, width: int, shapes: Shapes, dtype: str) -> Array:
    return Array(shapes.rows(width), dtype, view)


def planar(channels: int, shapes: Shapes, dtype: str) -> Array:
    return Array(shapes.rows(channels)[::-1], dtype, "a.T")


def square(view: str, shapes: Shapes, dtype: str) -> Array:
    return Array(shapes.matrix, dtype, view)


def repeated(width: int, shapes: Shapes, dtype: str) -> Array:
    shape = shapes.rows(width)
    return Array((shape[0], 1), dtype, f"np.broadcast_to(a, {shape})")


WRITABLE: dict[str, Pattern] = {
    **{f"step {step}": partial(stepped, step) for step in (1, 2, 3, 4, 7, -1, -2)},
    **{f"cropped to {width}": partial(cropped, width) for width in (*NARROW[1:], 100)},
    **{f"{n} channels reversed": partial(narrow, "a[:, ::-1]", n) for n in (2, 3, 4)},
    **{f"{n} interleaved, as planes": partial(narrow, "a.T", n) for n in (2, 3, 4, 5)},
    **{f"{n} planes, as interleaved": partial(planar, n) for n in (2, 3, 4, 5)},
    "upside down": partial(square, "a[::-1]"),
    "transposed": partial(square, "a.T"),
    "rotated": partial(square, "a[::-1].T"),
}
READABLE = WRITABLE | {f"broadcast to {width}": partial(repeated, width) for width in (3, 100)}


def read(x: Array) -> Problem:
    """Copy a view into a new C-contiguous array."""
    return Problem({"x": x}, 2 * x.outline.nbytes, "acl.concatenate((x,))", {"numpy": ["x.copy()"]})


def write(target: Array) -> Problem:
    """Copy a C-contiguous array into a view."""
    return Problem(
        inputs={"x": Array(target.outline.shape, target.dtype), "target": target},
        constants={"dtype": np.dtype(target.dtype)},
        traffic=2 * target.outline.nbytes,
        call="acl.cast(x, dtype, out=target)",
        peers={"numpy": [Spelling("target[...] = x", result="target")]},
    )


def case(name: str, build: Callable[..., Problem], *arguments: object) -> Case:
    """A case that times the one-call function alone."""
    return Case(name, lambda shapes: replace(build(shapes, *arguments), configure=""))


def type_pairs() -> Iterator[Case]:
    def build(shapes: Shapes, source: str, target: str, policy: str, rounding: str) -> Problem:
        return cast(Array(shapes.flat, source), target, policy=policy, rounding=rounding)

    for source, target in product(TYPES, TYPES):
        policies = ["saturate", "wrap"] if target in INTEGERS else [""]
        rounds = target in INTEGERS and is_float(np.dtype(source))
        for policy, rounding in product(policies, ["trunc", "nearest"] if rounds else ["trunc"]):
            words = [f"{source} to {target}", policy, rounding if rounds else ""]
            yield case(", ".join(filter(None, words)), build, source, target, policy, rounding)


def strides(job: Callable[[Array], Problem], patterns: dict[str, Pattern]) -> Iterator[Case]:
    def build(shapes: Shapes, pattern: Pattern, dtype: str) -> Problem:
        return job(pattern(shapes, dtype))

    for dtype, (name, pattern) in product(TYPE_OF_EACH_SIZE, patterns.items()):
        yield case(f"{dtype}, {name}", build, pattern, dtype)


def gathers() -> Iterator[Case]:
    def along(shapes: Shapes, dtype: str, width: int, axis: int) -> Problem:
        return resample(Array(shapes.rows(width), dtype), axis)

    def from_table(shapes: Shapes, dtype: str, index_type: str) -> Problem:
        return gather(Array((128,), dtype), shapes.flat, index_type=index_type)

    for dtype in TYPE_OF_EACH_SIZE:
        for width in (*NARROW, 100):
            yield case(f"{dtype}, rows of {width}", along, dtype, width, 0)
            yield case(f"{dtype}, among {width} columns", along, dtype, width, 1)
        for index_type in INTEGERS:
            yield case(f"{dtype}, {index_type} indices", from_table, dtype, index_type)


def concatenations() -> Iterator[Case]:
    layouts = [(n, n) for n in NARROW] + [(1, 1, 1), (1, 1, 1, 1), (1,) * 5, (3, 1), (2, 5)]
    for dtype, widths in product(TYPE_OF_EACH_SIZE, layouts):
        yield case(f"{dtype}, columns {'+'.join(map(str, widths))}", columns, dtype, *widths)


SWEEP = {
    "cast": list(type_pairs()),
    "read": list(strides(read, READABLE)),
    "convert": list(strides(partial(cast, to="float32"), READABLE)),
    "write": list(strides(write, WRITABLE)),
    "gather": list(gathers()),
    "concatenate": list(concatenations()),
}
