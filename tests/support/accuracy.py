"""The transcendental functions' errors, against references in a wider type."""

import ctypes
import ctypes.util
import math

import numpy as np


class LongDouble(ctypes.c_longdouble):
    """ctypes would round its own type to a Python float."""


def from_libm(name):
    """A function that NumPy lacks, for float64 and long double."""

    def function(x):
        if x.dtype == np.float64:
            return np.fromiter(map(getattr(math, name), x.tolist()), x.dtype)
        extended = getattr(ctypes.CDLL(ctypes.util.find_library("m")), f"{name}l")
        extended.restype = LongDouble
        results = (extended(LongDouble.from_buffer_copy(value.tobytes())) for value in x)
        return np.frombuffer(b"".join(map(bytes, results)), x.dtype)

    return function


erfc = from_libm("erfc")

REFERENCES = {
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "erf": from_libm("erf"),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(x, 0),
    "gelu": lambda x: np.maximum(x, -1000) * erfc(-x / np.sqrt(x.dtype.type(2))) / 2,
    "power": np.power,
}


def errors(name, actual, *operands):
    """In units in the last place of the exact result. A wrong NaN, infinity or zero is infinite."""
    wider = np.float64 if actual.dtype == np.float32 else np.longdouble
    limits = np.finfo(actual.dtype)
    with np.errstate(all="ignore"):
        exact = REFERENCES[name](*(operand.astype(wider) for operand in operands))
        rounded = exact.astype(actual.dtype)
        _, exponent = np.frexp(np.maximum(np.abs(exact), limits.smallest_normal))
        error = np.ldexp(np.abs(actual - exact), limits.nmant + 1 - exponent).astype(np.float64)
    error[(np.isinf(actual) & (actual == rounded)) | (np.isnan(actual) & np.isnan(exact))] = 0
    error[np.isnan(error) | ((rounded == 0) & (np.signbit(actual) != np.signbit(exact)))] = np.inf
    return error


def hard_arguments(rng, dtype, count):
    """Special values, both sides of each change of method, and `count` of each kind of sample."""
    limits = np.finfo(dtype)
    edges = [0, 0.5, 0.75, 1, 4, 6, 10, 13, 15, 20, 37, 39, 87, 104, 708, 746, np.inf, np.nan]
    edges += [limits.smallest_normal, limits.max, np.log(limits.max), 2.0**17, 2.0**30]
    edges += [2.0 ** (limits.maxexp - 3), 2.0 ** (3 - limits.maxexp)]
    with np.errstate(all="ignore"):
        centres = np.array(edges, dtype)
        sizes = [
            centres,
            np.nextafter(centres, 0),
            np.nextafter(centres, np.inf),
            np.exp2(rng.uniform(limits.minexp - limits.nmant, limits.maxexp, count)),
            np.round(np.exp2(rng.uniform(0, 32, count))) * np.pi / 2,
            *(rng.uniform(0, top, count) for top in (0.5, 2, 6, 40, -1.05 * np.log(limits.tiny))),
        ]
        sizes = np.concatenate(sizes, dtype=dtype)
    return np.concatenate([sizes, -sizes])
