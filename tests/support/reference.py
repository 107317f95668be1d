"""What the operators must compute, written for clarity and in exact arithmetic.

NumPy's own casts will not serve: they wrap, leave overflow undefined, and some round twice.
"""

import ml_dtypes
import numpy as np

from tests.support.values import BFLOAT16, BOOL, INTEGERS

assert np.finfo(np.longdouble).nmant >= 63, "a long double must hold any 64-bit integer"


def native(dtype):
    return dtype if dtype.isnative else dtype.newbyteorder()


@np.errstate(all="ignore")
def cast(x, dtype, policy="saturate", rounding="trunc"):
    source, dtype = native(x.dtype), np.dtype(dtype)
    if source in INTEGERS and dtype in INTEGERS and policy == "wrap":
        return x.astype(dtype)
    exact = exact_values(x)
    if dtype == BOOL:
        return np.asarray(exact != 0)
    if dtype in INTEGERS:
        whole = np.rint(exact) if rounding == "nearest" else np.trunc(exact)
        return clamp(np.where(np.isnan(whole), 0, whole), dtype)
    # The value now fits the type, so these conversions change nothing.
    return round_to_float(exact, dtype).astype(np.float64).astype(dtype)


def exact_values(x):
    if x.dtype == BOOL:
        x = np.asarray(x.view(np.uint8) != 0)
    return (x.astype(np.float32) if x.dtype == BFLOAT16 else x).astype(np.longdouble)


def clamp(whole, dtype):
    limits = np.iinfo(dtype)
    lowest, highest = np.array([limits.min, limits.max], dtype).astype(np.longdouble)
    return np.asarray(np.clip(whole, lowest, highest)).astype(dtype)


def round_to_float(exact, dtype):
    """The nearest multiple of the type's spacing at each value, ties to even."""
    limits = ml_dtypes.finfo(dtype)
    exponent = np.maximum(np.frexp(exact)[1] - 1, limits.minexp)
    spacing = np.ldexp(np.longdouble(1), exponent - limits.nmant)
    rounded = np.rint(exact / spacing) * spacing
    return np.where(abs(rounded) > float(limits.max), np.copysign(np.inf, rounded), rounded)


@np.errstate(over="ignore")
def requantize(stored, source, target):
    """`source` and `target` are each a scale and a zero point. Real values are float32."""
    real = (stored.astype(np.int64) - source[1]).astype(np.float32) * np.float32(source[0])
    return clamp(np.rint(real / np.float32(target[0])).astype(np.float64) + target[1], stored.dtype)
