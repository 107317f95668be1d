"""An `out` that shares memory with an input gets the result of reading the inputs first."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import reference, strategies
from tests.support.checks import assert_identical
from tests.support.layouts import same_view
from tests.support.values import random_bits, random_numbers

each_length = pytest.mark.parametrize("length", [5, 1000, 1_000_003])


def check(call, memory, out, expected):
    """`out` is a view of `memory`, the rest of which must not change."""
    after = memory.copy()
    same_view(out, after)[...] = expected
    call(out)
    assert_identical(memory, after)


@st.composite
def views(draw, memory, length, dtype):
    whole = memory.view(dtype)
    step = draw(st.sampled_from([1, 1, -1, 2, -3]))
    start = draw(st.integers(0, 40))
    return whole[start :: abs(step)][:length][:: np.sign(step)]


@given(st.data(), st.integers(1, 300), st.sampled_from(["u1 u1", "u1 f4", "f4 u1", "i8 i2"]))
def test_cast_between_any_views(ops, data, length, pair):
    source, target = pair.split()
    memory = random_bits(data.draw(strategies.generators), 8000, "uint8").copy()
    x, out = data.draw(views(memory, length, source)), data.draw(views(memory, length, target))
    check(lambda out: ops.cast(x, target, out=out), memory, out, reference.cast(x, target))


@each_length
@pytest.mark.parametrize("step", [1, -1, 2])
@pytest.mark.parametrize("pair", ["f4 f4", "f4 i4", "i1 u1", "i2 f2", "u8 f8"])
def test_cast_exactly_in_place(ops, rng, pair, step, length):
    source, target = pair.split()
    period = random_numbers(rng, 1009, source)
    period[period != period] = 0
    whole = np.resize(period, length).copy()
    expected = np.resize(reference.cast(period, target), length)[::step]
    x = whole[::step]
    check(lambda out: ops.cast(x, target, out=out), whole.view(np.uint8), x.view(target), expected)


@each_length
@pytest.mark.parametrize(
    ("source", "target"),
    [(np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:]), (np.s_[::-1], np.s_[:])],
    ids=["down", "up", "reversed"],
)
def test_cast_shifted(ops, rng, source, target, length):
    memory = random_bits(rng, length, "uint8").copy()
    x = memory[source]
    check(lambda out: ops.cast(x, "uint8", out=out), memory, memory[target], x.copy())


@each_length
def test_cast_widening_from_the_same_address(ops, rng, length):
    memory = random_bits(rng, 4 * length, "uint8").copy()
    x = memory[:length]
    check(lambda out: ops.cast(x, "f4", out=out), memory, memory.view("f4"), x.astype("f4"))


def test_cast_transposing_in_place(ops, rng):
    memory = random_bits(rng, 300 * 300, "uint8").copy()
    x = memory.reshape(300, 300)
    check(lambda out: ops.cast(x.T, "uint8", out=out), memory, x, x.T.copy())


def test_cast_broadcasting_a_row_over_itself(ops, rng):
    memory = random_bits(rng, 70 * 70, "uint8").copy()
    x = np.broadcast_to(memory[:70], (70, 70))
    out = memory.view(np.int8).reshape(70, 70)
    check(lambda out: ops.cast(x, "int8", out=out), memory, out, reference.cast(x, "int8"))


@each_length
def test_gather_into_its_source(ops, rng, length):
    x, indices = random_bits(rng, length, "float32"), rng.permutation(length)
    assert_identical(expected=x[indices], actual=ops.gather(x, indices, out=x))


@each_length
@pytest.mark.parametrize("step", [1, -1])
def test_gather_into_its_indices(ops, rng, length, step):
    x, indices = random_bits(rng, length, "int64"), rng.permutation(length)
    assert_identical(expected=x[indices], actual=ops.gather(x, indices, out=indices[::step]))


def test_gather_swapping_channels_in_place(ops, rng):
    image, order = random_bits(rng, (200, 300, 3), "uint8"), np.array([2, 1, 0])
    assert_identical(expected=image[..., order], actual=ops.gather(image, order, 2, out=image))


@each_length
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("order", [1, -1], ids=["in place", "exchanged"])
def test_concatenate_into_its_inputs(ops, rng, order, axis, length):
    whole = random_bits(rng, (length, 3), "uint8")
    parts = np.split(whole, [2], axis)[::order]
    expected = np.concatenate(parts, axis)
    assert_identical(ops.concatenate(parts, axis, out=whole), expected)
