"""Folds and running sums, against exact or float64 references."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_cy as acl
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import LAYOUTS, fenced
from tests.support.threads import thread_budget
from tests.support.values import BFLOAT16, FLOATS, NUMBERS, random_bits

SLOW = pytest.mark.slow_on_opencl
NAMES = ["sum", "mean", "prod", "sum_squares", "min", "max", "argmin", "argmax", "cumsum"]
ROWS = [((37, 64), 1), ((5, 1003), 1), ((2, 70_001), 1), ((300_007,), None)]
COLUMNS = [((64, 37), 0), ((301, 1100), 0), ((9, 20), 0)]
NARROW = [((1500, 3), 1), ((50_001, 3), 0), ((700, 10), 1), ((1, 1), 0), ((3, 2), 1)]
NESTED = [((4, 33, 70), 1), ((6, 5, 19), (0, 2)), ((40, 3, 5, 2), (1, 3)), ((3, 4), ())]
GEOMETRIES = ROWS + COLUMNS + NARROW + NESTED


def slow_except(values, *quick):
    return [
        pytest.param(each, marks=[] if each in quick else SLOW, id=str(each)) for each in values
    ]


def flatten_axes(x, axis):
    axes = (
        tuple(range(x.ndim)) if axis is None else np.atleast_1d(axis).astype(int) % max(x.ndim, 1)
    )
    moved = np.moveaxis(x, sorted(axes), range(x.ndim - len(axes), x.ndim))
    kept = moved.shape[: x.ndim - len(axes)]
    return moved.reshape(*kept, math.prod(moved.shape[len(kept) :]))


def reference(name, x, axis):
    """Exact for the values that `exact_values` draws."""
    is_real = x.dtype.newbyteorder("=") in FLOATS or x.dtype == BFLOAT16
    values = x.astype(np.float64) if is_real else x
    with np.errstate(all="ignore"):
        if name == "cumsum":
            result = values.cumsum(axis)
        elif name == "sum_squares":
            wide = flatten_axes(values, axis).astype(values.sum().dtype)
            result = (wide * wide).sum(-1)
        else:
            result = getattr(flatten_axes(values, axis), name)(-1)
        if not is_real or name.startswith("arg"):
            return np.asarray(result)
        return np.asarray(result).astype("f8" if x.itemsize == 8 else "f4").astype(x.dtype)


def exact_values(rng, name, shape, dtype):
    """Values whose result does not depend on the order of the arithmetic."""
    if dtype not in FLOATS:
        x = random_bits(rng, shape, dtype)
        if name == "mean" and dtype.itemsize > 2:
            return np.asarray(x >> 8 * dtype.itemsize - 30)
        return np.asarray(x | dtype.type(1)) if name == "prod" else x
    if name == "prod":
        doubles = rng.random(shape) < 5 / max(math.prod(shape), 1)
        return np.asarray(rng.choice([-1.0, 1.0], shape) * (1 + doubles)).astype(dtype)
    if name[-3:] in ("min", "max"):
        return np.asarray(rng.standard_normal(shape)).astype(dtype)
    return np.asarray(rng.integers(-4, 5, shape)).astype(dtype)


def check(ops, rng, name, dtype, geometries, layout=LAYOUTS["dense"], out=None):
    for shape, axis in geometries:
        if name != "cumsum" or not isinstance(axis, tuple):
            x = layout.holding(exact_values(rng, name, shape, np.dtype(dtype)))
            call = lambda out, x=x, axis=axis: getattr(ops, name)(x, axis, out=out)  # noqa: E731
            assert_computes(call, reference(name, x, axis), out)


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_every_type_and_geometry(rng, name, dtype):
    check(acl, rng, name, dtype, GEOMETRIES)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_every_type_on_opencl(opencl, rng, name, dtype):
    check(opencl, rng, name, dtype, GEOMETRIES if dtype == "f4" else ROWS + COLUMNS + NARROW)


@pytest.mark.parametrize(
    "case",
    slow_except(
        [(name, dtype) for name in NAMES for dtype in ("float32", "uint8")],
        *[("sum", "float32"), ("argmax", "float32"), ("cumsum", "float32"), ("min", "uint8")],
    ),
)
def test_every_geometry_on_opencl(opencl, rng, case):
    check(opencl, rng, *case, ROWS + COLUMNS + NARROW + NESTED[1:2] * (case[0] == "sum"))


@SLOW
@pytest.mark.parametrize("name", ["sum", "argmax"])
def test_many_short_sets(ops, rng, name):
    check(ops, rng, name, "int8", [((300_000, 3), 1), ((9, 1_100_000), 0)])


@pytest.mark.parametrize("name", slow_except(["sum", "argmin", "max", "cumsum"]))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(ops, rng, name, layout):
    geometries = [((37, 70), 0), ((37, 70), 1), ((5, 40, 3), None), ((6, 5, 19), (0, 2))]
    check(ops, rng, name, "float32", geometries, LAYOUTS[layout], LAYOUTS[layout])


@given(st.data())
def test_any_axes_of_any_view(data):
    shape = data.draw(st.lists(st.sampled_from([1, 2, 3, 5, 17, 40]), max_size=4).map(tuple))
    name, dtype = data.draw(st.sampled_from(NAMES)), data.draw(st.sampled_from(NUMBERS))
    axes = st.sets(st.integers(0, len(shape) - 1)).map(tuple) if shape else st.just(())
    if name == "cumsum":
        axes = st.integers(-len(shape), len(shape) - 1) if shape else st.none()
    layouts = st.sampled_from(list(LAYOUTS.values()))
    geometry = shape, data.draw(st.none() | axes)
    rng = np.random.default_rng(0)
    check(acl, rng, name, dtype, [geometry], data.draw(layouts), data.draw(layouts))


@pytest.mark.parametrize("side", ["start", "end"])
@pytest.mark.parametrize("name", NAMES)
def test_reads_nothing_outside_the_input(rng, name, side):
    for dtype in map(np.dtype, ("uint8", "float32", "float64")):
        for shape in ((3, 37), (37, 19), (200, 3)):
            x = fenced(exact_values(rng, name, shape, dtype), side)
            for axis in (0, 1):
                assert_identical(getattr(acl, name)(x, axis), reference(name, x, axis))


def test_broadcast_input(ops):
    x = np.broadcast_to(np.arange(40, dtype="f4"), (30, 40))
    assert_identical(ops.sum(x, 0), x.sum(0))
    assert_identical(ops.sum(x, 1), x.sum(1))
    assert_identical(ops.argmax(x, 0), np.zeros(40, "i8"))


def test_out_may_overlap_the_input(ops):
    x = np.arange(1600, dtype="f4").reshape(40, 40)
    expected = x.sum(1)
    assert_identical(ops.sum(x, 1, out=x[0]), expected)


def test_keepdims_and_dtype():
    x = np.full((2, 3, 4), 60_000, "f2")
    assert_identical(acl.sum(x, (0, -1), "f4", keepdims=True), np.full((1, 3, 1), 480_000, "f4"))
    assert_identical(acl.argmax(x, keepdims=True), np.zeros((1, 1, 1), "i8"))
    assert_identical(acl.sum(np.uint8([200, 100]), dtype="u1"), np.uint8(44))
    assert_identical(acl.mean(np.uint8([200, 101]), dtype="f4"), np.float32(150.5))
    assert_identical(acl.cumsum(np.int8([-100, -100]), dtype="i2"), np.int16([-100, -200]))
    assert_identical(acl.sum(np.uint8([0, 2, 255]).view(bool)), np.int64(2))


@pytest.mark.parametrize("name", slow_except(["sum", "mean", "prod", "sum_squares"], "mean"))
def test_empty_axes(ops, name):
    x = np.zeros((3, 0), "f4")
    expected = np.full(3, {"mean": np.nan, "prod": 1}.get(name, 0), "f4")
    assert_identical(getattr(ops, name)(x, 1), expected, any_nan=True)
    assert_identical(getattr(ops, name)(x, 0), np.zeros(0, "f4"))


@pytest.mark.parametrize("dtype", slow_except(FLOATS, np.dtype("f4")))
@pytest.mark.parametrize("name", slow_except(["min", "max", "argmin", "argmax"], "argmax", "min"))
def test_nan_wins_wherever_it_sits(ops, rng, name, dtype):
    x = rng.choice([-np.inf, -1, 1, np.inf], (300, 300)).astype(dtype)
    bits = x.view(f"u{dtype.itemsize}")
    quiet, sign = np.array([np.nan, -0.0], dtype).view(bits.dtype)
    bits[range(300), range(300)] = quiet | sign * rng.integers(2, size=300, dtype=bits.dtype)
    bits[:, 200] = quiet | sign | 1
    for axis in (0, 1, None):
        assert_identical(getattr(ops, name)(x, axis), reference(name, x, axis), any_nan=True)


def test_the_first_of_equals_wins(ops):
    for length in (5, 40, 300_000):
        x = np.full(length, -np.inf, "f4")
        assert ops.argmax(x) == 0
        x[[2, -1]] = -0.0, 0.0
        assert ops.argmax(x) == 2
        assert ops.argmax(x[::-1]) == 0


def test_infinite_sums_stay_infinite(ops):
    x = np.ones((3, 5000), "f4")
    x[0, 7], x[1, 7], x[1, -1] = np.inf, np.inf, -np.inf
    assert_identical(ops.sum(x, 1), np.float32([np.inf, np.nan, 5000]), any_nan=True)
    assert_identical(acl.sum(x.astype("f8"), 1), np.float64([np.inf, np.nan, 5000]), any_nan=True)


def test_a_sum_does_not_stall_on_an_outer_axis(ops):
    x = np.ones((17, 2), "f4")
    x[0] = 2**24
    assert (abs(ops.sum(x, 0) - (2**24 + 16)) <= math.log2(17)).all()
    ones = np.broadcast_to(np.ones(2, "f4"), (20_000_000, 2))
    assert_identical(ops.mean(ones, 0), np.ones(2, "f4"))


@pytest.mark.parametrize("dtype", slow_except(["float32", "float64"], "float32"))
@pytest.mark.parametrize("geometry", [((2, 500_000), 1), ((50_000, 20), 0), ((300_000, 3), 0)])
def test_long_sums_are_accurate(ops, rng, dtype, geometry):
    shape, axis = geometry
    x = rng.uniform(0.1, 0.1001, shape).astype(dtype)
    exact = [math.fsum(row) for row in flatten_axes(x, axis).tolist()]
    np.testing.assert_allclose(ops.sum(x, axis), exact, rtol=2 * np.finfo(dtype).eps)


def test_float32_running_sums_do_not_drift(ops, rng):
    x = rng.random(1_000_000, "f4")
    np.testing.assert_allclose(ops.cumsum(x), x.cumsum(dtype="f8"), rtol=2 * np.finfo("f4").eps)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_running_sums_of_weights_never_step_back(rng, dtype):
    x = (rng.random(1_000_003) * (rng.random(1_000_003) < 0.01)).astype(dtype)
    assert (np.diff(acl.cumsum(x)) >= 0).all()


@pytest.mark.parametrize("name", ["sum", "cumsum", "softmax", "l2_normalize"])
def test_threads_do_not_change_the_result(rng, name):
    x = rng.standard_normal((700, 900), "f4")
    for axis in (0, 1, None):
        results = []
        for count in (1, 3):
            with thread_budget(count):
                results.append(getattr(acl, name)(x, axis))
        assert_identical(*results)


X = np.zeros((2, 3), "f4")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: acl.sum(X, 2), ValueError, r"sum: axis 2 is out of range for shape \(2, 3\)"),
        (lambda: acl.sum(X, (1, -1)), ValueError, "sum: axis -1 is named twice"),
        (lambda: acl.sum(X, 1.0), TypeError, "sum: axis is 1.0"),
        (lambda: acl.sum(X, tuple(range(9))), ValueError, "sum: axis lists 9 axes"),
        (lambda: acl.cumsum(X, (0, 1)), TypeError, "cumsum: axis is"),
        (lambda: acl.max(X[:0], 0), ValueError, "max: .* must not be empty"),
        (lambda: acl.argmin(X[:0]), ValueError, "argmin: .* must not be empty"),
        (lambda: acl.mean(X.astype("c8")), TypeError, "mean: the type of the input"),
        (lambda: acl.sum(X, dtype="i4"), TypeError, "sum: .* dtype must be a float"),
        (lambda: acl.sum(X, dtype=bool), TypeError, "sum: dtype is"),
        (lambda: acl.sum(X, 0, out=np.zeros(3)), TypeError, "sum: the output is float64"),
        (lambda: acl.sum(X, 0, out=np.zeros(2, "f4")), ValueError, "sum: the output has shape"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
