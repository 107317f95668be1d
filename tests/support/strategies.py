"""Hypothesis strategies. They draw an array's form; a seeded generator fills it."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from tests.support.layouts import DENSE, LAYOUTS, Layout
from tests.support.values import random_bits

generators = st.integers(0, 2**32).map(np.random.default_rng)
thread_counts = st.sampled_from([1, 2, 3, 7])

LENGTHS = st.one_of(
    st.integers(1, 5),
    st.integers(0, 20),
    st.sampled_from([15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257]),
)


@st.composite
def shapes(draw, min_rank=0, max_rank=8, most=6000):
    """Shapes of at most `most` elements."""
    rank = draw(st.integers(min_rank, min(max_rank, 4)) | st.integers(min_rank, max_rank))
    shape = []
    for _ in range(rank):
        shape.append(min(draw(LENGTHS), most))
        most //= max(shape[-1], 1)
    return tuple(draw(st.permutations(shape)))


@st.composite
def large_shapes(draw, elements=500_000):
    """Shapes with enough elements for several threads."""
    shape = [max(length, 1) for length in draw(shapes(max_rank=3, most=2000))]
    longest = draw(st.integers(elements // 2, elements)) // np.prod(shape, dtype=int)
    shape.insert(draw(st.integers(0, len(shape))), int(longest))
    return tuple(shape)


def per_axis(values):
    return st.lists(st.sampled_from(values), max_size=3).map(tuple)


layouts = st.one_of(
    st.just(DENSE),
    st.sampled_from(list(LAYOUTS.values())),
    st.builds(
        Layout,
        order=st.lists(st.integers(0, 7), max_size=8).map(tuple),
        steps=per_axis([1, 1, -1, 2, -2, 3]),
        gaps=per_axis([0, 1, 3]),
        offset=st.sampled_from([0, 8, 16, 40, 1, 2]),
        swapped=st.sampled_from([False, False, False, True]),
    ),
)
outputs = st.none() | layouts


@st.composite
def arrays(draw, shape, dtype, fill=random_bits):
    """Read-only arrays in any layout, some of them broadcast."""
    repeated = draw(st.just(()) | st.just(()) | st.sets(st.integers(0, len(shape)), max_size=2))
    stored = tuple(1 if axis in repeated else length for axis, length in enumerate(shape))
    return np.broadcast_to(draw(layouts).holding(fill(draw(generators), stored, dtype)), shape)


def axes(rank):
    return st.integers(-rank, rank - 1)


def fewer_examples(test):
    """For tests whose examples are large."""
    return settings(max_examples=settings.default.max_examples // 5)(test)
