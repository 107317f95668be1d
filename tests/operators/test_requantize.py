"""Quantized tensors: concatenate requantizes them, and cast sees only their stored integers."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acl_cy.core import DataType, QuantizationInfo
from acl_cy.runtime import Tensor
from tests.support import reference, strategies
from tests.support.checks import assert_identical, assert_surroundings_untouched
from tests.support.layouts import DENSE
from tests.support.values import hard_values, random_bits

DATA_TYPES = {
    "uint8": DataType.QASYMM8,
    "int8": DataType.QASYMM8_SIGNED,
    "uint16": DataType.QASYMM16,
    "int16": DataType.QSYMM16,
}


def quantized(stored, quantization):
    info = QuantizationInfo(*quantization)
    return Tensor.from_numpy(
        stored, data_type=DATA_TYPES[stored.dtype.name], quantization_info=info
    )


def check(ops, parts, sources, target, axis=0, layout=DENSE):
    """Sources and target are scales with zero points."""
    requantized = map(partial(reference.requantize, target=target), parts, sources)
    expected = np.concatenate(list(requantized), axis)
    out = layout.empty(expected.shape, expected.dtype)
    ops.concatenate(list(map(quantized, parts, sources)), axis, out=quantized(out, target))
    assert_identical(out, expected)
    assert_surroundings_untouched(out)


@pytest.mark.parametrize("dtype", DATA_TYPES)
@pytest.mark.parametrize(
    ("source", "target"),
    [
        ((0.25, 0), (0.5, 1)),  # Every other value is a tie.
        ((0.1, 7), (0.1, 100)),
        ((0.3, 3), (0.6, 0)),
        ((0.0235, 127), (0.047, 5)),  # Multiplying by a reciprocal gets some of these wrong.
        ((1e30, 1), (1e-30, 9)),  # Infinities.
        ((3e-42, 0), (7e-42, 0)),  # Subnormals.
    ],
    ids=str,
)
def test_every_stored_value(ops, dtype, source, target):
    if dtype == "int16":
        source, target = (source[0], 0), (target[0], 0)
    check(ops, [hard_values(np.dtype(dtype))], [source], target)


@pytest.mark.parametrize("repeats", [1, 17, 100_001])
@pytest.mark.parametrize(("zero_point", "expected"), [(0, [0, 2, 2, 4]), (1, [1, 3, 3, 5])])
def test_ties_go_to_even_before_the_zero_point_is_added(ops, zero_point, expected, repeats):
    x = quantized(np.tile(np.int8([1, 3, 5, 7]), repeats), (0.25, 0))
    out = np.zeros(4 * repeats, np.int8)
    ops.concatenate([x], out=quantized(out, (0.5, zero_point)))
    assert_identical(out, np.tile(np.int8(expected), repeats))


quantizations = st.tuples(st.floats(2**-8, 4, width=32), st.integers(0, 127))


@given(st.data(), strategies.shapes(min_rank=1), st.lists(quantizations, min_size=1, max_size=4))
def test_any_layout(ops, data, shape, sources):
    parts = [data.draw(strategies.arrays(shape, "uint8")) for _ in sources]
    target = data.draw(quantizations | st.sampled_from(sources))
    axis, layout = data.draw(strategies.axes(len(shape))), data.draw(strategies.layouts)
    check(ops, parts, sources, target, axis, layout)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7, 16, 33])
def test_narrow_rows(ops, rng, width):
    parts = [random_bits(rng, (30_001, columns), "int8") for columns in (width, 1, width)]
    check(ops, parts, [(0.3, 5), (0.2, -3), (0.11, 0)], (0.2, -3), axis=1)


def test_a_new_result_has_the_quantization_of_the_first_input(ops):
    first, second = quantized(np.uint8([1, 2]), (0.5, 10)), quantized(np.uint8([1, 200]), (1, 0))
    assert ops.concatenate([first, second]).tolist() == [1, 2, 12, 255]


def test_cast_and_gather_see_stored_integers(ops):
    x = quantized(np.uint8([0, 10, 200]), (0.5, 10))
    assert ops.cast(x, "float32").tolist() == [0, 10, 200]
    assert ops.gather(x, np.array([2, 0])).tolist() == [200, 0]
