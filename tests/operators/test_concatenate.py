"""Concatenate, against np.concatenate."""

from functools import partial

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_cy as acl
from tests.support import reference, strategies
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import DENSE, LAYOUTS
from tests.support.threads import thread_budget
from tests.support.values import (
    BFLOAT16,
    BOOL,
    NUMBERS,
    ONE_OF_EACH_SIZE,
    OPAQUE,
    random_bits,
    random_numbers,
)

each_size = pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE, ids=str)


def check(ops, arrays, axis, layout=None):
    call = partial(ops.concatenate, arrays, axis)
    result = assert_computes(call, np.concatenate(arrays, axis), layout)
    assert layout or result.flags.c_contiguous


def check_drawn(ops, data, shapes, dtypes):
    """Cut a shape into parts, each laid out in its own way."""
    shape = list(data.draw(shapes))
    dtype = data.draw(st.sampled_from(dtypes))
    axis = data.draw(strategies.axes(len(shape)))
    cuts = sorted(data.draw(st.lists(st.integers(0, shape[axis]), max_size=5)))
    arrays = []
    for length in np.diff([0, *cuts, shape[axis]]).tolist():
        shape[axis] = length
        arrays.append(data.draw(strategies.arrays(tuple(shape), dtype)))
    check(ops, arrays, axis, data.draw(strategies.outputs))


@given(st.data())
def test_any_type_in_any_layout(data):
    check_drawn(acl, data, strategies.shapes(min_rank=1), NUMBERS + OPAQUE)


@given(st.data())
def test_any_layout(ops, data):
    check_drawn(ops, data, strategies.shapes(min_rank=1), ONE_OF_EACH_SIZE)


@strategies.fewer_examples
@given(st.data(), strategies.thread_counts)
def test_any_thread_count(ops, data, threads):
    with thread_budget(threads):
        check_drawn(ops, data, strategies.large_shapes(), ONE_OF_EACH_SIZE)


@pytest.mark.parametrize("dtype", NUMBERS + OPAQUE, ids=str)
def test_every_type_moves_bit_for_bit(ops, rng, dtype):
    arrays = [random_bits(rng, (9, 11), dtype) for _ in range(3)]
    for axis in (0, 1):
        check(ops, arrays, axis)


@each_size
@pytest.mark.parametrize("width", range(1, 21))
def test_narrow_rows(ops, rng, dtype, width):
    for widths in ([width, 1], [1, width, 2], [width] * 2, [width] * 4, [1] * width):
        arrays = [random_bits(rng, (2003, columns), dtype) for columns in widths]
        check(ops, arrays, 1, DENSE)
    cropped = LAYOUTS["cropped"]
    arrays = [random_bits(rng, (2003, width), dtype) for _ in range(2)]
    check(ops, arrays, 1, cropped)
    check(ops, [cropped.holding(arrays[0]), arrays[1][:, ::-1], arrays[1][::-1]], 1, DENSE)


def test_row_counts_around_the_vector_widths(ops, rng):
    image = random_bits(rng, (300, 3), "uint8")
    for rows in [*range(70), 127, 128, 129, 255, 256, 257]:
        opaque = np.broadcast_to(np.uint8(255), (rows, 1))
        check(ops, [image[:rows], opaque], 1, DENSE)


@pytest.mark.parametrize("count", [7, 8, 9, 16, 17, 33, 1000, 12_000])
@pytest.mark.parametrize("axis", [0, 1])
def test_many_inputs(ops, rng, count, axis):
    cuts = np.cumsum(rng.integers(0, 4, count))
    whole = random_bits(rng, (cuts[-1], 37) if axis == 0 else (37, cuts[-1]), "int16")
    parts = np.split(whole, cuts[:-1], axis)
    assert_computes(partial(ops.concatenate, parts, axis), whole, DENSE)
    assert_computes(partial(ops.concatenate, [part.copy() for part in parts], axis), whole)


@pytest.mark.parametrize(
    ("shapes", "axis"),
    [
        ([(30_000_001,), (5,), (20_000_003,)], 0),
        ([(25_000, 1001), (25_000, 999)], 1),
        ([(12_500_001, 3), (12_500_001, 1)], 1),
    ],
    ids=["flat", "rows", "channels"],
)
def test_larger_than_the_cache(ops, rng, shapes, axis):
    check(ops, [random_bits(rng, shape, "uint8") for shape in shapes], axis, LAYOUTS["unaligned"])


def test_empty_inputs(ops):
    assert ops.concatenate([np.zeros(0), np.array([1.0, 2.0])]).tolist() == [1, 2]
    nothing, column = np.zeros((2, 0)), np.array([[1.0], [2.0]])
    assert_identical(ops.concatenate([nothing, column, nothing], 1), column)
    assert_identical(ops.concatenate([nothing, nothing], 0), np.zeros((4, 0)))
    assert_identical(ops.concatenate([nothing, nothing], 1), nothing)


@pytest.mark.parametrize("container", [list, tuple, iter, np.array])
def test_any_iterable_of_inputs(container):
    assert acl.concatenate(container([[1, 2], [3, 4]])).tolist() == [1, 2, 3, 4]


class TestPromotion:
    @staticmethod
    def check(ops, rng, dtypes, width):
        arrays = [random_numbers(rng, (67, width), dtype) for dtype in dtypes]
        common = np.result_type(*dtypes)
        expected = np.concatenate([reference.cast(array, common) for array in arrays], 1)
        assert_computes(partial(ops.concatenate, arrays, 1), expected, DENSE, any_nan=True)

    def test_from_a_type_that_is_only_moved(self):
        arrays = [np.array([1.5, -2], ml_dtypes.float8_e4m3fn), np.array([0.1], np.float32)]
        assert_identical(acl.concatenate(arrays), np.array([1.5, -2, 0.1], np.float32))

    @pytest.mark.parametrize("first", NUMBERS, ids=str)
    def test_every_pair_follows_numpy(self, rng, first):
        for second in NUMBERS:
            try:
                np.result_type(first, second)
            except TypeError:
                assert BFLOAT16 in (first, second)
                with pytest.raises(TypeError, match="no common type"):
                    acl.concatenate([np.zeros(1, first), np.zeros(1, second)])
            else:
                self.check(acl, rng, [first, second], 2)

    @pytest.mark.parametrize("width", [1, 3, 50])
    @pytest.mark.parametrize("dtypes", ["u1 f4", "i1 u1 f2", "u8 i8", "? i2 ? i2"])
    def test_mixed_inputs(self, ops, rng, dtypes, width):
        self.check(ops, rng, dtypes.split(), width)

    def test_an_empty_input_counts(self, ops):
        assert_identical(ops.concatenate([np.uint8([1]), np.float32([])]), np.float32([1]))

    def test_any_nonzero_byte_is_true(self, ops):
        flags = np.uint8([0, 1, 2, 255]).view(BOOL)
        assert_identical(ops.concatenate([flags, np.uint8([7])]), np.uint8([0, 1, 1, 1, 7]))

    @pytest.mark.parametrize(
        "dtypes", ["S2 S5", "U1 S3", "c8 f8", "M8[s] M8[ms]", ">c8 <c8", ">U2 >U2", ">M8[s] >M8[s]"]
    )
    def test_opaque_types(self, dtypes):
        arrays = [np.array([1, 2]).astype(dtype) for dtype in dtypes.split()]
        assert_identical(acl.concatenate(arrays), np.concatenate(arrays))
