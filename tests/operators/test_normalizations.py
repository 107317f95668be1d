"""Softmax and the normalizations, against float64 references."""

import ml_dtypes
import numpy as np
import pytest

import acl_cy as acl
from tests.operators.test_reductions import COLUMNS, GEOMETRIES, NARROW, ROWS, SLOW, slow_except
from tests.support.checks import assert_identical, assert_surroundings_untouched
from tests.support.layouts import LAYOUTS, fenced
from tests.support.values import FLOATS

F32 = np.dtype("f4")


def log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def standardize(x, axis, eps=1e-5):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + eps)


REFERENCES = {
    "softmax": lambda x, axis: np.exp(log_softmax(x, axis)),
    "log_softmax": log_softmax,
    "layer_norm": standardize,
    "rms_norm": lambda x, axis: x / np.sqrt((x * x).mean(axis, keepdims=True) + 1e-5),
    "l2_normalize": lambda x, axis: x / np.sqrt((x * x).sum(axis, keepdims=True)),
}


def assert_close(actual, exact, dtype, floor=1.0, roundings=4):
    """Within some roundings of the working type, and the one to a 16-bit float, of each value.

    Values under `floor` are differences of larger ones, so they get its tolerance.
    """
    __tracebackhide__ = True
    limits = ml_dtypes.finfo(dtype)
    assert actual.dtype.name == np.dtype(dtype).name
    assert actual.shape == exact.shape
    working = np.finfo("f8" if limits.bits == 64 else "f4").eps
    bound = roundings * working * np.maximum(abs(exact), floor)
    if limits.bits == 16:
        bound += float(limits.eps) / 2 * np.maximum(abs(exact), float(limits.smallest_normal))
    excess = abs(actual.astype("f8") - exact) / bound
    assert (excess <= 1).all(), f"the worst error is {excess.max()} times its bound"


def check(ops, rng, name, dtype, geometries, layout="dense"):
    for shape, axis in geometries:
        axis = 0 if axis is None else axis
        x = LAYOUTS[layout].holding(rng.uniform(-3, 3, shape).astype(dtype))
        out = LAYOUTS[layout].empty(shape, dtype)
        assert getattr(ops, name)(x, axis=axis, out=out) is out
        exact = REFERENCES[name](x.astype(np.longdouble if dtype == "f8" else "f8"), axis)
        assert_close(out, exact, dtype, 1 if name in ("log_softmax", "layer_norm") else 0)
        assert_surroundings_untouched(out)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", REFERENCES)
def test_every_type_and_geometry(rng, name, dtype):
    check(acl, rng, name, dtype, GEOMETRIES)


@pytest.mark.parametrize(
    "case",
    slow_except(
        [(name, dtype) for name in REFERENCES for dtype in FLOATS],
        *[("softmax", F32), ("layer_norm", F32)],
    ),
)
def test_every_geometry_on_opencl(opencl, rng, case):
    check(opencl, rng, *case, ROWS + COLUMNS + NARROW)


@SLOW
@pytest.mark.parametrize("name", ["softmax", "layer_norm"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(ops, rng, name, layout):
    geometries = [((37, 70), 0), ((37, 70), 1), ((2, 9000), 1), ((6, 5, 19), (0, 2))]
    check(ops, rng, name, F32, geometries, layout)


@pytest.mark.parametrize("side", ["start", "end"])
def test_touches_nothing_outside_its_operands(rng, side):
    for shape in ((3, 37), (37, 19), (200, 3)):
        x, weight, out = (fenced(rng.random(each, F32), side) for each in (shape, shape[1], shape))
        for axis in (0, 1):
            acl.layer_norm(x, weight, weight, axis=axis, out=out)
            assert_close(out, standardize(x.astype("f8"), axis) * weight + weight, F32)
            assert_close(
                acl.softmax(x, axis, out=out), np.exp(log_softmax(x.astype("f8"), axis)), F32
            )


def test_softmax_with_infinities(ops):
    for undefined in ([-np.inf] * 3, [np.inf, 0], [0, np.nan, 1], [0] * 70 + [np.nan]):
        assert np.isnan(ops.softmax(np.float32(undefined))).all()
        assert np.isnan(acl.log_softmax(np.float32(undefined))).all()
    for masked in (64, 200_000):
        x = np.float32([-np.inf] * masked + [0, 0])
        assert_identical(ops.softmax(x), np.float32([0] * masked + [0.5, 0.5]))
    assert_close(ops.softmax(np.float32([1000, 1001])), np.array([1, np.e]) / (1 + np.e), F32)


def test_float16_is_accumulated_in_float32(ops):
    x = np.float16([600, -600, 600, -600])
    assert_identical(ops.rms_norm(x, np.ones(4, "f2")), np.float16([1, -1, 1, -1]))


SQUARING = ["layer_norm", "rms_norm", "l2_normalize"]


def check_huge_values(ops, rng, name, dtype, geometries):
    """Sets of every size lie side by side. The references need a long double's range."""
    largest = float(ml_dtypes.finfo(dtype).max)
    sizes = [largest, 1, largest**0.5 * 8, largest**0.5 / 4, largest**0.75]
    for shape, axis in geometries:
        x = rng.uniform(-1, 1, shape)
        x = (x * np.resize(sizes, x.sum(axis, keepdims=True).shape)).astype(dtype)
        exact = REFERENCES[name](x.astype("f8").astype(np.longdouble), axis)
        assert_close(getattr(ops, name)(x, axis=axis), exact, dtype, name == "layer_norm")


@pytest.mark.parametrize("dtype", ["f4", "f8", ml_dtypes.bfloat16])
@pytest.mark.parametrize("name", SQUARING)
def test_squares_do_not_overflow(rng, name, dtype):
    check_huge_values(acl, rng, name, dtype, [each for each in GEOMETRIES if each[1] is not None])


@pytest.mark.parametrize(
    "case",
    slow_except(
        [(name, dtype) for name in SQUARING for dtype in ("f4", "f8")], ("layer_norm", "f4")
    ),
)
def test_squares_do_not_overflow_on_opencl(opencl, rng, case):
    check_huge_values(opencl, rng, *case, [((5, 1003), 1), ((3, 70_001), 1), ((301, 40), 0)])


@pytest.mark.parametrize("dtype", slow_except(["f4", "f8"], "f4"))
def test_equal_huge_values_standardize_to_zero(ops, rng, dtype):
    for length in (49, 1003):
        x = (rng.uniform(0.1, 1, (40, 1)) * np.finfo(dtype).max).astype(dtype).repeat(length, 1)
        assert not ops.layer_norm(x).any()


def test_huge_values_beside_infinities(ops):
    x = np.float32([[2.0**70, -(2.0**70)], [np.inf, 1e30], [np.nan, 1]])
    np.testing.assert_array_equal(ops.rms_norm(x), [[1, -1], [np.nan, 0], [np.nan, np.nan]])


def test_huge_values_in_groups(rng):
    x = (rng.uniform(0, 3e38, (2, 4, 3000))).astype(F32)
    weight = np.float32([1, -1, 0.5, 0.25])
    for groups, actual in ((2, acl.group_norm(x, 2, weight)), (4, acl.instance_norm(x, weight))):
        exact = standardize(x.astype("f8").reshape(2, groups, -1), 2).reshape(x.shape)
        assert_close(actual, exact * weight[:, None], F32)


@pytest.mark.parametrize("geometry", [((5, 1003), 1), ((2, 70_001), 1), ((301, 40), 0)])
def test_variance_does_not_cancel(ops, rng, geometry):
    shape, axis = geometry
    x = (1e5 + rng.standard_normal(shape)).astype(F32)
    assert_close(ops.layer_norm(x, axis=axis), standardize(x.astype("f8"), axis), F32)
    constant = np.full(shape, 1e6 + 0.1, F32)
    assert_close(ops.layer_norm(constant, axis=axis), np.zeros(shape), F32, floor=100)


@pytest.mark.parametrize("dtype", slow_except(FLOATS, F32))
@pytest.mark.parametrize("shape", slow_except([(7, 771), (300, 5), (3, 5000)], (7, 771)))
def test_weight_and_bias(ops, rng, shape, dtype):
    x, weight, bias = (rng.uniform(-1, 1, each).astype(dtype) for each in (shape, *[shape[1]] * 2))
    plain, w, b = standardize(x.astype("f8"), 1), weight.astype("f8"), bias.astype("f8")
    assert_close(ops.layer_norm(x, weight, bias), plain * w + b, dtype)
    assert_close(ops.layer_norm(x, weight), plain * w, dtype)
    assert_close(ops.layer_norm(x, None, bias), plain + b, dtype)


def test_the_weight_says_how_many_axes(rng):
    x, weight = rng.random((3, 20, 30), F32), rng.random((20, 30))
    assert_close(acl.layer_norm(x, weight), standardize(x.astype("f8"), (1, 2)) * weight, F32)


def test_integers_empty_arrays_and_zeros(ops):
    assert_identical(acl.softmax(np.uint8([7, 7])), np.float32([0.5, 0.5]))
    assert_identical(acl.softmax([7, 7]), np.float64([0.5, 0.5]))
    assert_identical(ops.softmax(np.zeros((3, 0), F32)), np.zeros((3, 0), F32))
    assert_identical(ops.l2_normalize(np.zeros(3, F32)), np.zeros(3, F32))


@pytest.mark.parametrize("dtype", slow_except(["float16", "float32"], "float32"))
@pytest.mark.parametrize("name", slow_except(["softmax", "layer_norm", "cumsum"], "softmax"))
def test_in_place(ops, rng, name, dtype):
    for shape, axis in ROWS[:3] + COLUMNS + NARROW:
        x = rng.random(shape).astype(dtype)
        expected = getattr(ops, name)(x, axis=axis)
        assert_identical(getattr(ops, name)(x, axis=axis, out=x), expected)


@pytest.mark.parametrize("axis", slow_except([1, -1], 1))
@pytest.mark.parametrize(
    "shape", slow_except([(2, 12, 9, 7), (3, 12), (1, 12, 5000)], (2, 12, 9, 7))
)
def test_channel_normalizations(ops, rng, shape, axis):
    x = rng.uniform(-3, 3, shape).astype(F32)
    given = np.ascontiguousarray(np.moveaxis(x, 1, axis))
    vectors = weight, bias, mean, var = rng.uniform(0.5, 1, (4, 12)).astype(F32)
    w, b, m, v = vectors.astype("f8").reshape(4, 12, *[1] * (x.ndim - 2))

    def assert_gives(actual, normalized):
        assert_close(np.moveaxis(actual, axis, 1), normalized.reshape(shape) * w + b, F32)

    for groups in (1, 3):
        exact = standardize(x.astype("f8").reshape(len(x), groups, -1), 2)
        assert_gives(ops.group_norm(given, groups, weight, bias, axis=axis), exact)
    exact = standardize(x.astype("f8").reshape(len(x), 12, -1), 2)
    assert_gives(ops.instance_norm(given, weight, bias, axis=axis), exact)
    exact = (x - m) / np.sqrt(v + 1e-5)
    assert_gives(ops.batch_norm(given, mean, var, weight, bias, axis=axis), exact)


def local_response(x, size, alpha, beta, k, axes):
    sums = x * x
    for axis in axes:
        widths = [(size // 2, (size - 1) // 2) if d == axis else (0, 0) for d in range(x.ndim)]
        sums = np.lib.stride_tricks.sliding_window_view(np.pad(sums, widths), size, axis).sum(-1)
    return x / (k + alpha / size ** len(axes) * sums) ** beta


@pytest.mark.parametrize("case", slow_except([(3, 0.75), (5, 0.5), (4, 0.6), (32, 1)], (3, 0.75)))
def test_local_response(ops, rng, case):
    size, beta = case
    x = rng.uniform(-3, 3, (2, 9, 50)).astype(F32)
    exact = local_response(x.astype("f8"), size, 0.3, beta, 2, [1])
    assert_close(ops.local_response_norm(x, size, 0.3, beta, 2), exact, F32, floor=0)


@pytest.mark.torch
def test_pytorch_means_the_same(rng):
    import torch
    from torch.nn import functional

    x, (weight, bias) = rng.standard_normal((2, 6, 5, 4)), rng.uniform(0.5, 1, (2, 6))
    t, w, b = map(torch.from_numpy, (x, weight, bias))
    for ours, theirs in [
        (acl.group_norm(x, 2, weight, bias), functional.group_norm(t, 2, w, b)),
        (acl.instance_norm(x, weight, bias), functional.instance_norm(t, weight=w, bias=b)),
        (acl.batch_norm(x, bias, weight, None, bias), functional.batch_norm(t, b, w, None, b)),
        (acl.local_response_norm(x, 4, 0.5), functional.local_response_norm(t, 4, 0.5)),
        (acl.l2_normalize(x, 1, eps=2), functional.normalize(t, eps=2)),
    ]:
        np.testing.assert_allclose(ours, theirs.numpy(), rtol=1e-12, atol=1e-14)


X, THREE = np.zeros((2, 4, 3), F32), np.ones(3, F32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: acl.softmax(X, 3), ValueError, "softmax: axis 3 is out of range"),
        (lambda: acl.softmax(X.astype("S1")), TypeError, "softmax: the type of the input"),
        (lambda: acl.layer_norm(X, THREE[:2]), ValueError, r"weight has shape \(2,\), which"),
        (lambda: acl.layer_norm(THREE, None, X), ValueError, "layer_norm: bias has shape"),
        (lambda: acl.rms_norm(X, eps=-1), ValueError, "rms_norm: eps is -1"),
        (lambda: acl.rms_norm(X, eps="1"), TypeError, "rms_norm: eps is '1'"),
        (lambda: acl.group_norm(X, 3), ValueError, "num_groups is 3; it must divide the 4"),
        (lambda: acl.group_norm(X, 0), ValueError, "group_norm: num_groups is 0"),
        (lambda: acl.instance_norm(X, axis=0), ValueError, "the batch comes first"),
        (lambda: acl.instance_norm(X, THREE), ValueError, "weight .* each of the 4 channels"),
        (lambda: acl.batch_norm(X, THREE, THREE), ValueError, "mean .* each of the 4 channels"),
        (lambda: acl.local_response_norm(X, 33), ValueError, "size is 33; .* from 1 to 32"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(("name", "eps"), [("l2_normalize", 1e-30), ("rms_norm", 1e-60)])
def test_an_eps_too_small_for_float32_still_guards_zeros(ops, name, eps):
    assert getattr(ops, name)(np.zeros(2, np.float32), eps=eps).tolist() == [0, 0]
