"""Types, and the values of each that find faults."""

import functools

import ml_dtypes
import numpy as np

BOOL = np.dtype(bool)
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
INTEGERS = [np.dtype(f"{kind}{size}") for size in (1, 2, 4, 8) for kind in "ui"]
FLOATS = [np.dtype("float16"), BFLOAT16, np.dtype("float32"), np.dtype("float64")]
NUMBERS = [BOOL, *INTEGERS, *FLOATS]
ONE_OF_EACH_SIZE = [np.dtype(name) for name in ("uint8", "int16", "float32", "int64")]
# Types that operators move but never compute with.
OPAQUE = [
    np.dtype(spelling)
    for spelling in ("S1", "S3", "V7", "U5", "V40", "complex64", "complex128", "M8[ns]", "u1,f4")
]


def random_bits(rng, shape, dtype):
    """Any bit pattern is as likely as another, NaNs included, except that bools are 0 or 1."""
    dtype = np.dtype(dtype)
    if dtype == BOOL:
        return np.asarray(rng.random(shape) < 0.5)
    size = np.prod(shape, dtype=int) * dtype.itemsize
    words = rng.bit_generator.random_raw(size // 8 + 1)
    return words.view(np.uint8)[:size].view(dtype).reshape(shape)


def random_numbers(rng, shape, dtype):
    """A random choice of the type's hard values."""
    values = hard_values(np.dtype(dtype))
    return np.asarray(values[rng.integers(len(values), size=shape)])


@functools.cache
def hard_values(dtype):
    """Every value of a type of up to 16 bits; of a wider one, the boundaries and a sample."""
    rng = np.random.default_rng(0)
    if dtype == BOOL:
        values = np.array([False, True])
    elif dtype.itemsize <= 2:
        values = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)
    elif dtype in INTEGERS:
        values = np.concatenate([integer_boundaries(dtype), random_bits(rng, 2000, dtype)])
    else:
        ordinary = (rng.standard_normal(2000) * 2.0 ** rng.integers(0, 66, 2000)).astype(dtype)
        values = np.concatenate([float_boundaries(dtype), ordinary, random_bits(rng, 2000, dtype)])
    values.flags.writeable = False
    return values


def tie_significands():
    """Numbers in [1, 2] at which each float type's rounding changes direction or carries."""
    halves = [np.longdouble(2) ** -precision for precision in (8, 11, 24, 53)]
    ties = [tie for half in halves for tie in (1 + half, 1 + 3 * half, 2 - half, 2 - 2 * half)]
    return np.array([1, 1.25, 1.5, 1.75, *ties], np.longdouble)


def integer_boundaries(dtype):
    """Both sides of every narrower type's limits, and of the ties that rounding twice misses."""
    centres = np.ldexp(tie_significands(), np.arange(65)[:, None]).ravel()
    values = {
        sign * int(centre) + step for centre in centres for sign in (1, -1) for step in (-1, 0, 1)
    }
    limits = np.iinfo(dtype)
    return np.array(sorted(value for value in values if limits.min <= value <= limits.max), dtype)


def float_boundaries(dtype):
    """Ties at every scale that matters, with their neighbours, infinities and NaNs."""
    exponents = np.r_[-1075:-1070, -1023:-1020, -151:-124, -27:66, 126:130, 1022:1024]
    scaled = np.ldexp(tie_significands(), exponents[:, None]).ravel()
    halves = (2.0 ** np.arange(33)[:, None] + [-1.5, -0.5, 0.5, 1.5]).ravel()
    with np.errstate(all="ignore"):
        centres = np.concatenate([scaled, halves, [0, np.inf]]).astype(dtype)
        positive = [centres, np.nextafter(centres, 0), np.nextafter(centres, np.inf), nans(dtype)]
    return np.concatenate([*positive, *map(np.negative, positive)])


def nans(dtype):
    """Quiet and signalling NaNs: one for each bit of the payload, and one with them all."""
    unsigned = np.dtype(f"u{dtype.itemsize}")
    bits = ml_dtypes.finfo(dtype).nmant
    payloads = np.array([*(1 << bit for bit in range(bits)), (1 << bits) - 1], unsigned)
    return (np.array(np.inf, dtype).view(unsigned) | payloads).view(dtype)
