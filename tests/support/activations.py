"""The activations in float64, and comparison with them."""

import math

import ml_dtypes
import numpy as np

erfc = np.vectorize(math.erfc)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


REFERENCES = {
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: np.clip(x, 0, 6),
    "hardtanh": lambda x: np.clip(x, -1, 1),
    "leaky_relu": lambda x: np.where(x < 0, 0.01 * x, x),
    "elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "softplus": lambda x: np.logaddexp(x, 0),
    "hardsigmoid": lambda x: np.clip(x + 3, 0, 6) / 6,
    "hardswish": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x * erfc(-x / math.sqrt(2)) / 2,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def assert_close(actual, reference, x, ulps):
    """`actual` has the type of `x`, and is within so many units in its last place."""
    __tracebackhide__ = True
    assert (actual.shape, actual.dtype) == (x.shape, x.dtype)
    limits = ml_dtypes.finfo(x.dtype)
    with np.errstate(all="ignore"):
        expected, found = reference(x.astype(np.float64)), actual.astype(np.float64)
        size = np.maximum(np.abs(expected), float(limits.smallest_normal))
        error = np.abs(found - expected) / 2 ** (np.floor(np.log2(size)) - limits.nmant)
    wrong = ~((error <= ulps) | (found == expected) | (np.isnan(found) & np.isnan(expected)))
    assert not wrong.any(), f"at {x[wrong][:3]}: {found[wrong][:3]}, not {expected[wrong][:3]}"
