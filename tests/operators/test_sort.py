"""top_k."""

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl, functions
from acl_cy.core import DataType, QuantizationInfo, TensorInfo
from acl_cy.runtime import Tensor
from tests.support.backends import Mirror
from tests.support.checks import assert_identical, assert_surroundings_untouched
from tests.support.layouts import LAYOUTS, fenced
from tests.support.values import FLOATS, NUMBERS, random_numbers


def reference(x, k, axis=-1, largest=True):
    with np.errstate(invalid="ignore"):
        numbers = x.astype(np.float64) if x.dtype in FLOATS else x
    ranks = np.unique(numbers, return_inverse=True)[1].reshape(x.shape)  # NaNs are one, the last.
    indices = np.argsort(-ranks if largest else ranks, axis, stable=True).take(range(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def check(ops, x, k, axis=-1):
    __tracebackhide__ = True
    for largest in (True, False):
        values, indices = ops.top_k(x, k, axis, largest=largest)
        expected = reference(x, k, axis, largest)
        assert_identical(indices, expected[1])
        assert_identical(values, expected[0])


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_types(ops, rng, dtype):
    x = random_numbers(rng, (3, 700), dtype)
    for k in (1, 40, 700):
        check(ops, x, k)


def test_nans_are_largest_and_zeros_tie(ops):
    x = np.array([-0.0, np.inf, -np.nan, 0, -np.inf, np.nan, -0.0], np.float32)
    assert ops.top_k(x, 7)[1].tolist() == [2, 5, 1, 0, 3, 6, 4]
    assert ops.top_k(x, 7, largest=False)[1].tolist() == [4, 0, 3, 6, 1, 2, 5]


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("length", [1, 2, 7, 8, 9, 16, 17, 33, 48, 65, 257, 1025, 2049, 5003])
def test_lengths(ops, rng, length, dtype):
    x = rng.integers(-length, length, (6000 // length + 2, length)).astype(dtype)
    for k in {min(k, length) for k in (1, 3, 8, 9, 33, 129, 600, 3000)}:
        check(ops, x, k)


PATTERNS = {
    "random": lambda rng, n: rng.standard_normal(n),
    "rising": lambda rng, n: np.arange(n),
    "constant": lambda rng, n: np.ones(n),
    "few values": lambda rng, n: rng.integers(3, size=n),
    "sawtooth": lambda rng, n: np.arange(n) % 16 * n + np.arange(n),
}


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("k", [5, 100, 2500])
def test_few_long_rows(ops, rng, pattern, k):
    check(ops, PATTERNS[pattern](rng, 140_002).astype(np.float32).reshape(2, -1), k)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64"])
def test_rows_full_of_the_extreme_values(ops, rng, dtype):
    limits = np.iinfo(dtype)
    check(ops, rng.choice(np.array([limits.min, limits.max], dtype), (2, 9000)), 20)
    check(ops, np.full(9000, limits.max, dtype), 20)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_axis_of_any_layout(ops, rng, layout):
    x = LAYOUTS[layout].holding(rng.integers(50, size=(5, 70, 3, 11)).astype(np.float32))
    for axis in range(-1, 3):
        check(ops, x, 3, axis)


def test_long_columns_broadcasts_and_eight_dimensions(ops, rng):
    check(ops, rng.random((5000, 19), np.float32), 4, 0)
    check(ops, rng.random((5000, 19), np.float32), 70, 0)
    check(ops, np.broadcast_to(rng.random((6, 1), np.float32), (4, 6, 50)), 5)
    check(ops, rng.random((3,) * 8, np.float32).T, 2, 4)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out(ops, rng, layout):
    x = rng.random((9, 40), np.float32)
    out = tuple(LAYOUTS[layout].empty((9, 6), dtype) for dtype in ("float32", "int64"))
    if ops is acl:
        assert all(a is b for a, b in zip(acl.top_k(x, 6, out=out), out, strict=True))
    else:
        mirror = Mirror()
        acl.top_k(mirror.place(x), 6, out=mirror.place(list(out)))
        for array in out:
            mirror.fetch_arena(array)
    for array, expected in zip(out, reference(x, 6), strict=True):
        assert_identical(array, expected)
        assert_surroundings_untouched(array)


def test_values_may_replace_the_input(rng):
    x = rng.random((50, 90), np.float32)
    expected, _ = reference(x, 90)
    acl.top_k(x, 90, out=(x, np.empty(x.shape, np.int64)))
    assert_identical(x, expected)


@pytest.mark.parametrize("side", ["start", "end"])
def test_reads_nothing_outside_the_input(rng, side):
    for length in (5, 100, 4099):
        check(acl, fenced(rng.integers(256, size=(3, length), dtype=np.uint8), side), 4)


@pytest.mark.parametrize(("shape", "k"), [((4, 5), 0), ((0, 5), 2), ((3, 0), 0)])
def test_empty_results(ops, shape, k):
    values, indices = ops.top_k(np.zeros(shape, np.float32), k)
    assert_identical(values, np.zeros((shape[0], k), np.float32))
    assert_identical(indices, np.zeros((shape[0], k), np.int64))


@pytest.mark.slow
@pytest.mark.huge
def test_index_past_32_bits():
    x = np.zeros(2**32 + 50, np.uint8)
    x[[7, 2**32 + 9]] = 1, 2
    assert acl.top_k(x, 3)[1].tolist() == [2**32 + 9, 7, 0]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"k": 4}, ValueError, r"k is 4; it must be from 0 to 3"),
        ({"k": -1}, ValueError, r"k is -1"),
        ({"k": 1.0}, TypeError, r"k is 1\.0; it must be an integer"),
        ({"axis": 2}, ValueError, r"axis 2 is out of range"),
        ({"x": np.zeros(3, complex)}, TypeError, r"must hold real numbers"),
        ({"out": np.zeros((2, 1))}, TypeError, r"out must be a tuple of 2"),
        ({"out": (np.zeros((2, 1)), np.zeros((2, 1), "i4"))}, TypeError, r"indices is int32"),
        ({"out": (np.zeros((2, 1)), np.zeros((2, 2), "i8"))}, ValueError, r"shape \(2, 2\)"),
        ({"out": (np.zeros((2, 1), "f4"), np.zeros((2, 1), "i8"))}, TypeError, r"one type"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=f"^top_k: .*{message}"):
        acl.top_k(**{"x": np.zeros((2, 3)), "k": 1, **arguments})


@pytest.mark.parametrize("prefix", ["NE", pytest.param("CL", marks=pytest.mark.opencl)])
def test_function_class_keeps_quantization(rng, prefix):
    tensor, place = (Tensor, Tensor.from_numpy) if prefix == "NE" else (cl.CLTensor, cl.to_device)
    x, quantization = rng.integers(256, size=(30, 4), dtype=np.uint8), QuantizationInfo(0.5, 3)
    src = place(x, data_type=DataType.QASYMM8, quantization_info=quantization)
    values, indices = tensor(), tensor()
    function = getattr(functions, f"{prefix}TopKLayer")()
    assert not function.validate(src.info, TensorInfo(), TensorInfo(), 5)
    function.configure(src, values, indices, 5, axis=1, largest=False)
    values.allocate()
    indices.allocate()
    function.run()
    assert values.info.quantization_info == quantization
    for result, expected in zip((values, indices), reference(x, 5, 0, False), strict=True):
        assert_identical(result.numpy(), expected)
