"""The transcendental functions keep to the bounds of docs/accuracy.md."""

import numpy as np
import pytest

import acl_cy as acl
from tests.support.accuracy import REFERENCES, errors, hard_arguments
from tests.support.checks import assert_identical

UNARY = [name for name in REFERENCES if name != "power"]
TYPES = ["float32", pytest.param("float64", marks=pytest.mark.slow_on_opencl)]
CPU_BOUNDS = {"gelu": 9, "power": 1}
# What OpenCL allows of the built-in functions that these rest on.
OPENCL_BOUNDS = {"sin": 4, "cos": 4, "sigmoid": 5, "softplus": 5, "gelu": 9, "power": 16}
OPENCL_FLOAT64_BOUNDS = {**OPENCL_BOUNDS, "tanh": 5, "erf": 16, "gelu": 18}


def assert_within_bound(ops, name, *operands):
    __tracebackhide__ = True
    actual = getattr(ops, name)(*operands)
    on_device = OPENCL_BOUNDS if actual.dtype == np.float32 else OPENCL_FLOAT64_BOUNDS
    error = errors(name, actual, *operands)
    worst = error.argmax()
    assert error[worst] <= (CPU_BOUNDS if ops is acl else on_device).get(name, 3), (
        f"{name}{tuple(operand[worst] for operand in operands)} gave {actual[worst]!r}"
    )


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", UNARY)
def test_error_over_the_whole_range(ops, rng, name, dtype):
    x = hard_arguments(rng, dtype, 20_000 if dtype == "float32" else 2000)
    assert_within_bound(ops, name, x)


@pytest.mark.parametrize("dtype", TYPES)
def test_power(ops, rng, dtype):
    limits = np.finfo(dtype)
    special = [0, 0.5, 1, 1 + limits.eps, 2, 3, 2**23 + 1, limits.max, limits.smallest_subnormal]
    special = np.array([*special, np.inf, np.nan], dtype)
    bases, exponents = map(np.ravel, np.meshgrid(*[np.r_[special, -special]] * 2))
    x = hard_arguments(rng, dtype, 2000)
    with np.errstate(all="ignore"):  # These spread the results over the whole range.
        y = (rng.uniform(-1.2, 1.1, x.size) * limits.maxexp / np.log2(np.abs(x))).astype(dtype)
    assert_within_bound(ops, "power", np.r_[bases, x, x], np.r_[exponents, y, np.round(y)])


@pytest.mark.parametrize("dtype", TYPES)
def test_whole_powers_are_exact(dtype):
    bases, exponents = np.meshgrid(np.arange(-15, 16), np.arange(7))
    powers = acl.power(bases.astype(dtype), exponents.astype(dtype))
    assert_identical(powers, (bases**exponents).astype(dtype))


@pytest.mark.parametrize("dtype", TYPES)
def test_exact_values_and_limits(ops, dtype):
    x = np.array([0, -0.0, np.inf, -np.inf], dtype)
    expected = {
        "exp": [1, 1, np.inf, 0],
        "expm1": [0, -0.0, np.inf, -1],
        "cos": [1, 1, np.nan, np.nan],
        "tanh": [0, -0.0, 1, -1],
        "erf": [0, -0.0, 1, -1],
        "sigmoid": [0.5, 0.5, 1, 0],
        "gelu": [0, -0.0, np.inf, -0.0],
    }
    for name, values in expected.items():
        assert_identical(getattr(ops, name)(x), np.array(values, dtype), any_nan=True, source=x)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", ["sin", "cos", "tanh", "erf", "sigmoid"])
def test_bounded_functions_never_pass_one(ops, name, dtype):
    x = np.linspace(-50, 50, 200_001, dtype=dtype)
    assert np.abs(getattr(ops, name)(x)).max() <= 1


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", UNARY)
def test_result_depends_on_neither_place_nor_neighbours(rng, name, dtype):
    """Shuffling puts ordinary values beside ones that send a whole vector another way."""
    function = getattr(acl, name)
    x = np.sort(hard_arguments(rng, dtype, 2000))
    order = rng.permutation(x.size)
    expected = function(x)[order]
    for count in (1, 7, 33, 65, x.size):
        assert_identical(function(x[order[:count]]), expected[:count], any_nan=True)
