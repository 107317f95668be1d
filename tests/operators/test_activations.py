"""The activations against float64."""

import numpy as np
import pytest

from tests.support.activations import REFERENCES, assert_close
from tests.support.checks import assert_identical
from tests.support.values import BFLOAT16

X = np.concatenate([np.linspace(-9, 9, 2001), [-60, -1e-6, 0, 1e-6, 100, 60000, np.nan]])
NAMES = [
    pytest.param(name, marks=[pytest.mark.slow_on_opencl] * (name not in ("elu", "hardswish")))
    for name in REFERENCES
]
# Those of 16 bits are computed in float32, so they are off by one rounding and a trace.
TYPES = [
    pytest.param("float32", 6),
    pytest.param("float64", 6, marks=pytest.mark.slow_on_opencl),
    pytest.param("float16", 0.51, marks=pytest.mark.slow_on_opencl),
    pytest.param(BFLOAT16, 0.51, marks=pytest.mark.slow_on_opencl, id="bfloat16"),
]


@pytest.mark.parametrize(("dtype", "ulps"), TYPES)
@pytest.mark.parametrize("name", NAMES)
def test_values(ops, name, dtype, ulps):
    x = X.astype(dtype)
    # In float64, the reference for GELU's tail loses accuracy itself, by rounding x / sqrt(2).
    x = x[x > -1] if name == "gelu" and dtype == "float64" else x
    assert_close(getattr(ops, name)(x), REFERENCES[name], x, ulps)


def test_the_tanh_approximation_of_gelu(ops):
    def reference(x):
        return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2

    x = X[~(X < -2)].astype(np.float32)  # Further out, the slope magnifies the cubic's rounding.
    assert_close(ops.gelu(x, approximate="tanh"), reference, x, 12)


def test_parameters(ops):
    x = np.float32([[-4, -1, 2], [-2, 0.5, 9]])
    assert_identical(ops.leaky_relu(x, negative_slope=0.5), np.where(x < 0, x / 2, x))
    assert_identical(ops.hardtanh(x, -2, max_val=3), np.clip(x, -2, 3))
    weight = np.float32([[2], [-3]])
    assert_identical(ops.prelu(x, weight), np.where(x < 0, x * weight, x))


def test_integers_are_clamped_in_their_own_type(ops):
    x = np.int8([-128, 0, 5, 127])
    assert_identical(ops.relu(x), np.int8([0, 0, 5, 127]))
    assert_identical(ops.relu6(x), np.int8([0, 0, 5, 6]))


@pytest.mark.torch
@pytest.mark.parametrize("name", sorted(REFERENCES.keys() - {"rsqrt"}))
def test_the_references_are_pytorchs(name):
    import torch

    expected = getattr(torch.nn.functional, name)(torch.from_numpy(X)).numpy()
    with np.errstate(over="ignore", invalid="ignore"):
        np.testing.assert_allclose(REFERENCES[name](X), expected, rtol=1e-7, atol=1e-15)


def test_prelu_takes_one_dimension_for_channels(ops):
    x, weight = -np.ones((2, 3, 4, 3), "float32"), np.float32([1, 2, 3])
    assert_identical(ops.prelu(x, weight), x * weight[:, None, None])
    assert_identical(ops.prelu(x, weight[None]), x * weight)
