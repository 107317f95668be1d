"""Cast over shapes and strides."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_cy as acl
from tests.support import reference, strategies
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import DENSE, LAYOUTS, Layout
from tests.support.threads import thread_budget
from tests.support.values import NUMBERS, ONE_OF_EACH_SIZE, random_bits, random_numbers

# A copy, a widening and a narrowing at each element size.
PAIRS = [
    *[(dtype.name, dtype.name) for dtype in ONE_OF_EACH_SIZE],
    ("uint8", "float32"),
    ("int16", "float64"),
    ("float32", "uint8"),
    ("float32", "float16"),
    ("int64", "int16"),
]
each_pair = pytest.mark.parametrize(("source", "target"), PAIRS)


def check(ops, x, target, layout=None, **mode):
    call = partial(ops.cast, x, target, **mode)
    return assert_computes(call, reference.cast(x, target, **mode), layout, any_nan=True, source=x)


@given(data=st.data(), shape=strategies.shapes(), layout=strategies.outputs)
def test_any_types_in_any_layout(data, shape, layout):
    source, target = data.draw(st.tuples(st.sampled_from(NUMBERS), st.sampled_from(NUMBERS)))
    x = data.draw(strategies.arrays(shape, source, random_numbers))
    policy = data.draw(st.sampled_from(["saturate", "wrap"]))
    rounding = data.draw(st.sampled_from(["trunc", "nearest"]))
    check(acl, x, target, layout, policy=policy, rounding=rounding)


@given(st.data(), st.sampled_from(PAIRS), strategies.shapes(), strategies.outputs)
def test_any_layout(ops, data, pair, shape, layout):
    check(ops, data.draw(strategies.arrays(shape, pair[0], random_numbers)), pair[1], layout)


@strategies.fewer_examples
@given(st.data(), strategies.large_shapes(), strategies.outputs, strategies.thread_counts)
def test_any_thread_count(ops, data, shape, layout, threads):
    source, target = data.draw(st.sampled_from([("u1", "u1"), ("u1", "f4"), ("i2", "f8")]))
    x = data.draw(strategies.arrays(shape, source))
    with thread_budget(threads):
        assert_computes(partial(ops.cast, x, target), x.astype(target), layout)


@each_pair
def test_lengths_around_the_vector_widths(ops, rng, source, target):
    x = random_numbers(rng, 4100, source)
    expected = reference.cast(x, target)
    for length in [*range(131), 255, 256, 257, 1023, 1024, 1025, 4095, 4096, 4097]:
        layout = Layout(offset=length % 5 * expected.itemsize)
        assert_computes(
            partial(ops.cast, x[:length], target), expected[:length], layout, any_nan=True
        )


@pytest.mark.parametrize("target", NUMBERS, ids=str)
@pytest.mark.parametrize("source", NUMBERS, ids=str)
def test_every_pair_has_right_tails_and_strides(rng, source, target):
    x = random_numbers(rng, 200, source)
    for view in (x[:1], x[:7], x[:33], x[:127], x[::3], x[::-1]):
        check(acl, view, target, DENSE)
    check(acl, LAYOUTS["swapped"].holding(x), target, Layout(steps=(2,), offset=1, swapped=True))


@pytest.mark.parametrize("layout", [None, DENSE, Layout(offset=12), Layout(offset=1)], ids=repr)
@pytest.mark.parametrize(("source", "target"), [("u1", "f4"), ("f4", "f2"), ("i8", "i8")])
def test_larger_than_the_cache(ops, rng, source, target, layout):
    period = random_numbers(rng, 10_007, source)
    period[period != period] = 0
    length = (48 << 20) // np.dtype(target).itemsize + 37
    call = partial(ops.cast, np.resize(period, length), target)
    assert_computes(call, np.resize(reference.cast(period, target), length), layout)


@pytest.mark.parametrize("width", range(1, 21))
@pytest.mark.parametrize(("source", "target"), [("u1", "u1"), ("u1", "f4"), ("i2", "i2")])
def test_narrow_rows(ops, rng, source, target, width):
    """Channels cropped, padded, reversed, and moved between first and last."""
    values = random_bits(rng, (3001, width), source)
    narrow = [Layout(gaps=(1,)), Layout(gaps=(5,)), LAYOUTS["reversed"], LAYOUTS["transposed"]]
    for layout in narrow:
        expected = values.astype(target)
        assert_computes(partial(ops.cast, layout.holding(values), target), expected, DENSE)
        assert_computes(partial(ops.cast, values, target), expected, layout)


@each_pair
@pytest.mark.parametrize("shape", [(8, 8), (16, 64), (67, 131), (256, 256), (3, 33, 70), (700, 9)])
def test_transposes(ops, rng, source, target, shape):
    values = random_numbers(rng, shape, source)
    check(ops, values.T, target, DENSE)
    check(ops, values.swapaxes(-1, -2)[::-1], target, LAYOUTS["cropped"])
    check(ops, values, target, LAYOUTS["transposed"])


@given(strategies.shapes(max_rank=5), st.permutations(range(5)), st.sampled_from([1, -1, 2]))
def test_result_keeps_the_memory_order(shape, order, step):
    x = Layout(order=tuple(order), steps=(step,)).empty(shape, "int16")
    result, expected = acl.cast(x, "float32"), x.astype("float32")
    assert_identical(result, expected)
    for length, ours, numpys in zip(shape, result.strides, expected.strides, strict=True):
        assert ours == numpys or length == 1 or not x.size


@pytest.mark.parametrize("target", ["float32", "int32"])
def test_permuted_view_is_read_through_its_strides(ops, target):
    x = np.arange(8, dtype=np.float32).reshape(1, 2, 2, 2).transpose(0, 2, 3, 1)
    x.flags.writeable = False
    assert ops.cast(x, target).ravel().tolist() == [0, 4, 1, 5, 2, 6, 3, 7]


def test_same_type_gives_a_copy():
    x = np.arange(5)
    assert not np.shares_memory(acl.cast(x, x.dtype), x)
