"""quantize, dequantize and requantize, bit for bit."""

import numpy as np
import pytest

import acl_cy as acl
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import LAYOUTS
from tests.support.values import random_numbers

SLOW = pytest.mark.slow_on_opencl
STORED = ["int8", *(pytest.param(t, marks=SLOW) for t in ("u1", "i2", "u2"))]


def quantized(x, scale, zero_point, dtype):
    with np.errstate(all="ignore"):
        steps = np.rint(x.astype(np.float32) / np.float32(scale)).astype(np.float64)
    limits = np.iinfo(dtype)
    return np.clip(np.nan_to_num(steps) + zero_point, limits.min, limits.max).astype(dtype)


def dequantized(q, scale, zero_point):
    return (q.astype(np.int64) - zero_point).astype(np.float32) * np.float32(scale)


def hard_reals(rng, shape):
    """Half of them are near ties, for a scale of 0.1."""
    ties = (rng.integers(-300, 300, shape) * 0.05).astype(np.float32)
    return np.where(rng.random(shape) < 0.5, ties, random_numbers(rng, shape, "float32"))


def test_rounding_comes_before_the_zero_point(ops):
    x = np.float32([0.25, 0.75, 1.25, 1.75] * 20)
    assert_identical(ops.quantize(x, 0.5, 0, "int8"), np.int8([0, 2, 2, 4] * 20))
    assert_identical(ops.quantize(x, 0.5, 1, "int8"), np.int8([1, 3, 3, 5] * 20))
    halves = np.float16([0.050018310546875, -0.050018310546875])
    assert_identical(ops.quantize(halves, np.float16(0.0999755859375), 0, "int8"), np.int8([1, -1]))


@pytest.mark.parametrize("dtype", STORED)
@pytest.mark.parametrize("axis", [None, 1, *(pytest.param(a, marks=SLOW) for a in (0, -1))])
def test_values(ops, rng, dtype, axis):
    x = hard_reals(rng, (5, 70, 3))
    scale, zero_point, shape = 0.1, 7, ()
    if axis is not None:
        scale = [0.1 * (i % 4 + 1) for i in range(x.shape[axis])]
        zero_point = list(range(x.shape[axis]))
        shape = (-1, *[1] * (2 - axis % 3))
    along = np.reshape(scale, shape), np.reshape(zero_point, shape)
    q = ops.quantize(x, scale, zero_point, dtype, axis=axis)
    assert_identical(q, quantized(x, *along, dtype))
    real = ops.dequantize(q, scale, zero_point, axis=axis)
    assert_identical(real, dequantized(q, *along))
    again = ops.requantize(q, scale, zero_point, 0.3, 100, axis=axis)
    assert_identical(again, quantized(real, 0.3, 100, dtype))


def test_int32_dequantizes_exactly(ops):
    q = np.int32([2**31 - 1, -(2**31), 2**24 + 1])
    assert_identical(ops.dequantize(q, 0.5, 1), dequantized(q, 0.5, 1))


@pytest.mark.slow_on_opencl
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("scale", [0.1, [0.1, 0.2, 0.3]], ids=["tensor", "channel"])
def test_layouts(ops, rng, layout, scale):
    x = hard_reals(rng, (900, 3))
    q = quantized(x, scale, -3, "int16")
    x, held = layout.holding(x), layout.holding(q)
    for place in (None, layout):
        assert_computes(lambda out: ops.quantize(x, scale, -3, "i2", axis=1, out=out), q, place)
        assert_computes(
            lambda out: ops.dequantize(held, scale, -3, "f2", axis=1, out=out),
            dequantized(q, scale, -3).astype(np.float16),
            place,
        )


@pytest.mark.parametrize(
    ("arguments", "axis", "error", "message"),
    [
        *[
            ((scale, 0, "int8"), 1, ValueError, "the scale .* must be finite and positive")
            for scale in (0, 0.0, -1.0, 1e-60, 1e60, np.nan, [1, 0, 1])
        ],
        ((1.0, 128, "int8"), None, ValueError, "zero point is 128, which is out of range for int8"),
        ((1.0, 2**40, "int8"), None, ValueError, "zero point"),
        ((1.0, 0.5, "int8"), None, TypeError, "the zero point float64"),
        ((1.0, 0, "float32"), None, TypeError, "the output is float32"),
        ((1.0, 0, "int32"), None, TypeError, "integers of up to 16 bits"),
        (([], 0, "int8"), 1, ValueError, "no scale"),
        (([1, 2, 3], 0, "int8"), None, ValueError, "3 scales, so axis must say"),
        (([1, 2, 3], 0, "int8"), 0, ValueError, "3 scales for 2 channels"),
        (([1, 2, 3], [0, 0], "int8"), 1, ValueError, r"shape \(3,\) and the zero point \(2,\)"),
        ((1.0, 0, "int8"), 2, ValueError, "axis 2 is out of range"),
    ],
)
def test_errors(arguments, axis, error, message):
    with pytest.raises(error, match=f"quantize: .*{message}"):
        acl.quantize(np.ones((2, 3), np.float32), *arguments, axis=axis)


def test_each_side_must_be_of_its_kind():
    with pytest.raises(TypeError, match="quantize: the input is int8; it must be a float"):
        acl.quantize(np.int8([1]), 1.0, 0, "int8")
    with pytest.raises(TypeError, match="dequantize: the input is float32"):
        acl.dequantize(np.float32([1]), 1.0)
    with pytest.raises(TypeError, match="quantize: out is uint8"):
        acl.quantize([1.0], 1.0, 0, "int8", out=np.uint8([0]))
