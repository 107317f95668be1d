"""Gather, against np.take."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_cy as acl
from tests.support import strategies
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import DENSE, FILL, LAYOUTS, arena_of
from tests.support.threads import thread_budget
from tests.support.values import INTEGERS, NUMBERS, ONE_OF_EACH_SIZE, OPAQUE, random_bits

each_size = pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE, ids=str)
each_index_type = pytest.mark.parametrize("index_type", INTEGERS, ids=str)


def random_indices(rng, shape, dtype, length):
    limits = np.iinfo(dtype)
    return rng.integers(max(-length, limits.min), min(length, limits.max + 1), shape).astype(dtype)


def check(ops, x, indices, axis, layout=None):
    # A last axis of one keeps NumPy from turning a 0-d result into a scalar of another type.
    expected = np.take(x[..., None], indices.astype(np.intp), axis % x.ndim)[..., 0]
    result = assert_computes(partial(ops.gather, x, indices, axis), expected, layout)
    assert layout or result.flags.c_contiguous


def check_drawn(ops, data, dtypes, index_types):
    shape = data.draw(strategies.shapes(min_rank=1, max_rank=6, most=2000))
    x = data.draw(strategies.arrays(shape, data.draw(st.sampled_from(dtypes))))
    axis = data.draw(strategies.axes(x.ndim))
    index_shape = data.draw(strategies.shapes(max_rank=3, most=100)) if shape[axis] else (0,)
    fill = partial(random_indices, length=max(shape[axis], 1))
    index_type = data.draw(st.sampled_from(index_types))
    indices = data.draw(strategies.arrays(index_shape, index_type, fill))
    check(ops, x, indices, axis, data.draw(strategies.outputs))


@given(st.data())
def test_any_types_in_any_layout(data):
    check_drawn(acl, data, NUMBERS + OPAQUE, INTEGERS)


@given(st.data())
def test_any_layout(ops, data):
    check_drawn(ops, data, ONE_OF_EACH_SIZE, ["int64"])


@strategies.fewer_examples
@given(st.data(), strategies.large_shapes(), strategies.outputs, strategies.thread_counts)
def test_any_thread_count(ops, data, result_shape, layout, threads):
    axis = data.draw(strategies.axes(len(result_shape)))
    shape = list(result_shape)
    shape[axis] = data.draw(st.integers(1, shape[axis]))
    x = data.draw(strategies.arrays(shape, data.draw(st.sampled_from(ONE_OF_EACH_SIZE))))
    indices = random_indices(data.draw(strategies.generators), result_shape[axis], int, shape[axis])
    with thread_budget(threads):
        check(ops, x, indices, axis, layout)


@pytest.mark.parametrize("dtype", NUMBERS + OPAQUE, ids=str)
def test_every_type_moves_bit_for_bit(ops, rng, dtype):
    x = random_bits(rng, (9, 11), dtype)
    for axis in (0, 1):
        check(ops, x, random_indices(rng, 70, int, 9), axis)


@each_index_type
def test_every_index_type_over_its_range(ops, rng, index_type):
    x = random_bits(rng, 70_000, "float32")
    limits = np.iinfo(index_type)
    ends = np.array([max(limits.min, -len(x)), min(limits.max, len(x) - 1)], index_type)
    check(ops, x, np.concatenate([ends, random_indices(rng, 999, index_type, len(x)), ends]), 0)


@each_size
@pytest.mark.parametrize("index_type", ["int32", "int64"])
@pytest.mark.parametrize("table_length", [1, 16, 17, 64, 256, 5000])
def test_counts_around_the_vector_widths(ops, rng, dtype, index_type, table_length):
    x = random_bits(rng, table_length, dtype)
    for count in [*range(19), 31, 32, 33, 63, 64, 65, 255, 256, 257, 1025, 4097]:
        check(ops, x, random_indices(rng, count, index_type, table_length), 0, DENSE)


@pytest.mark.parametrize("width", [*range(1, 21), 24, 31, 32, 33, 48, 63, 64, 65, 129, 1000])
def test_rows_of_each_width(ops, rng, width):
    x = random_bits(rng, (500, width), "uint8")
    indices = random_indices(rng, 3001, int, len(x))
    for layout in (DENSE, LAYOUTS["cropped"]):
        check(ops, x, indices, 0, layout)
        check(ops, layout.holding(x), indices, 0)


@each_size
@pytest.mark.parametrize("width", range(1, 21))
def test_columns_of_narrow_rows(ops, rng, dtype, width):
    x = random_bits(rng, (2003, width), dtype)
    for count in {1, 3, width, width + 2}:
        indices = random_indices(rng, count, int, width)
        check(ops, x, indices, 1, DENSE)
        check(ops, x[:, ::-1], indices, 1, LAYOUTS["cropped"])


@pytest.mark.parametrize(
    ("shape", "count", "axis"),
    [((50, 300_001), 170, 0), ((999, 100), 500_001, 0), ((13_000_001, 3), 4, 1)],
    ids=["long rows", "short rows", "channels"],
)
def test_larger_than_the_cache(ops, rng, shape, count, axis):
    x = random_bits(rng, shape, "uint8")
    check(ops, x, random_indices(rng, count, int, shape[axis]), axis, LAYOUTS["unaligned"])


def test_negative_and_scalar_indices(ops):
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    assert ops.gather(x, np.array([-1, 0, -4]), 1).tolist() == [[3, 0, 0], [7, 4, 4], [11, 8, 8]]
    assert_identical(ops.gather(x, np.array(-1), 1), np.float32([3, 7, 11]))


@pytest.mark.parametrize(
    "indices", [1, -1, np.int8(2), [], [[]], [2, 0], (1, 1), range(3), [[0], [-2]]], ids=repr
)
def test_indices_as_python_objects(indices):
    x = np.arange(6).reshape(3, 2)
    assert_identical(acl.gather(x, indices), np.take(x, indices, 0))


class TestIndexOutOfRange:
    @each_index_type
    def test_raises_with_its_value(self, ops, index_type):
        limits = np.iinfo(index_type)
        # Some of these would be in range if they were cut to fewer bits or read as signed.
        for bad in [4, -5, 256, 2**16, 2**31, 2**32 + 1, 2**62, 2**63, limits.min or 4, limits.max]:
            if limits.min <= bad <= limits.max:
                with pytest.raises(IndexError, match=rf"gather: .*(?<![-\d]){bad}\b"):
                    ops.gather(np.zeros(4, np.float32), np.array([0, bad, 1], index_type))

    @pytest.mark.parametrize("count", [1, 9, 67, 200_003])
    @pytest.mark.parametrize(
        ("shape", "axis"), [((4,), 0), ((4, 3), 0), ((4, 40), 0), ((5, 4), 1)], ids=str
    )
    def test_is_found_wherever_it_sits(self, ops, shape, axis, count):
        for place in {0, count // 2, count - 1}:
            indices = np.zeros(count, np.int64)
            indices[place] = -5
            with pytest.raises(IndexError, match="-5"):
                ops.gather(np.zeros(shape, np.uint8), indices, axis)

    @pytest.mark.parametrize("count", [3, 1_000_003])
    def test_leaves_out_untouched(self, count):
        indices = np.zeros(count, np.int32)
        indices[-1] = 4
        out = DENSE.empty((count,), "float32")
        with pytest.raises(IndexError):
            acl.gather(np.zeros(4, np.float32), indices, out=out)
        assert (arena_of(out) == FILL).all()

    def test_in_a_column_list_of_many_rows(self, ops):
        with pytest.raises(IndexError, match="3"):
            ops.gather(np.zeros((5000, 3), np.uint8), np.array([2, 3, 0]), 1)

    def test_on_an_empty_axis(self, ops):
        with pytest.raises(IndexError):
            ops.gather(np.zeros((0, 3)), np.array([0]))

    def test_when_the_rows_are_empty(self, ops):
        with pytest.raises(IndexError, match="7"):
            ops.gather(np.zeros((2, 0)), np.array([7]))
