"""Resizing and pooling in float64, straight from their definitions. Images are NHWC."""

import itertools
import math
from fractions import Fraction

import numpy as np

from tests.support.values import BFLOAT16, FLOATS

HALF = Fraction(1, 2)
SNAPS = {
    "round_prefer_floor": lambda position: math.ceil(position - HALF),
    "round_prefer_ceil": lambda position: math.floor(position + HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def random_image(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype in FLOATS:
        return rng.uniform(-100, 100, shape).astype(np.float32).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def assert_rounds_from(actual, exact, source, roundings=8, between=0):
    """`actual` is `exact` in the type of `source`, after so many roundings in the working type.

    `between` is what storing the values between two passes may add.
    """
    __tracebackhide__ = True
    dtype = source.dtype.newbyteorder("=")
    assert (actual.shape, actual.dtype.name) == (exact.shape, dtype.name)
    is_double = dtype.name in ("float64", "int32", "uint32")
    largest = max(np.abs(source.astype(float)).max(initial=0), np.abs(exact).max(initial=0))
    bound = roundings * largest * 2.0 ** (-53 if is_double else -24) + between
    if dtype not in FLOATS:
        exact, bound = np.clip(exact, np.iinfo(dtype).min, np.iinfo(dtype).max), bound + 0.5
    elif dtype.itemsize == 2:
        bound = bound + np.abs(exact) * 2.0 ** (-8 if dtype == BFLOAT16 else -11)
    excess = np.abs(actual.astype(float) - exact) - bound
    assert (excess <= 0).all(), f"{(~(excess <= 0)).sum()} values are off, by up to {excess.max()}"


def position(coordinates, i, length, outputs):
    if coordinates == "asymmetric":
        return Fraction(i * length, outputs)
    if outputs == 1 and coordinates != "half_pixel":
        return Fraction(0)
    if coordinates == "align_corners":
        return Fraction(i * (length - 1), outputs - 1)
    return (i + HALF) * length / outputs - HALF


def cubic(d, a):
    """Keys's kernel, in factors: expanded, it cancels."""
    near, far = (d - 1) * ((a + 2) * d**2 - d - 1), a * (d - 1) * (d - 2) ** 2
    return np.where(d <= 1, near, np.where(d < 2, far, 0))


def weights(
    length,
    outputs,
    mode,
    antialias=False,
    coordinates="half_pixel",
    nearest_mode="round_prefer_floor",
    cubic_coefficient=None,
    exclude_outside=None,
):
    """The matrix that resizes one axis."""
    matrix = np.zeros((outputs, length))
    stretch = max(length / outputs, 1) if antialias else 1
    a = (-0.5 if antialias else -0.75) if cubic_coefficient is None else cubic_coefficient
    taps = np.arange(length)
    if not (antialias if exclude_outside is None else exclude_outside):
        taps = np.arange(-2 * length - 2, 3 * length + 2)
    for i, row in enumerate(matrix):
        centre = position(coordinates, i, length, outputs)
        if mode == "nearest":
            row[min(max(SNAPS[nearest_mode](centre), 0), length - 1)] = 1
        elif mode == "area":
            edges = np.clip(np.arange(length + 1) * outputs, i * length, (i + 1) * length)
            row[:] = np.diff(edges)
        else:
            distance = np.abs(taps - math.floor(centre) - float(centre % 1)) / stretch
            response = cubic(distance, a) if mode == "bicubic" else np.maximum(1 - distance, 0)
            np.add.at(row, np.clip(taps, 0, length - 1), response)
    return matrix / matrix.sum(1, keepdims=True)


def resize(x, size, mode="bilinear", **options):
    down, across = (weights(x.shape[1 + d], size[d], mode, **options) for d in range(2))
    clamps = x.dtype == np.uint8 and options.get("antialias") and size[1] != x.shape[2]
    if clamps and x.shape[1] - size[0] > max(0, 2 * (x.shape[2] - size[1])):
        return across @ np.clip(np.einsum("yh,nhxc->nyxc", down, x), 0, 255)
    across_first = across @ x.astype(float)
    if clamps:
        across_first = np.clip(across_first, 0, 255)
    return np.einsum("yh,nhxc->nyxc", down, across_first, optimize=True)


def windows(length, kernel, stride, padding, dilation, ceil_mode):
    """For each window along an axis, its places in the input, and its size with the padding."""
    before, after = padding if isinstance(padding, tuple) else (padding, padding)
    slack = before + length + after - (kernel - 1) * dilation - 1
    count = (math.ceil if ceil_mode else math.floor)(slack / stride) + 1
    for start in range(-before, min(count * stride - before, length), stride):
        places = start + dilation * np.arange(kernel)
        yield places[(places >= 0) & (places < length)], (places < length + after).sum()


def pool(
    kind, x, kernel, stride=None, padding=0, ceil_mode=False, count_include_pad=True, dilation=1
):
    """`kind` is max, argmax, avg or l2. Volumes are NDHWC."""
    sides = x.shape[1:-1]
    settings = [
        each if isinstance(each, tuple) else (each,) * len(sides)
        for each in (kernel, stride or kernel, padding, dilation)
    ]
    axes = [list(windows(*each, ceil_mode)) for each in zip(sides, *settings, strict=True)]
    pixels = x.astype(float).reshape(x.shape[0], math.prod(sides), x.shape[-1])
    results = []
    for window in itertools.product(*axes):
        places, sizes = zip(*window, strict=True)
        flat = np.ravel_multi_index(np.ix_(*places), sides).ravel()
        values = pixels[:, flat]
        if kind == "avg":
            results.append(values.sum(1) / (math.prod(sizes) if count_include_pad else flat.size))
        elif kind == "l2":
            results.append(np.sqrt(np.square(values).sum(1)))
        else:
            results.append(values.max(1) if kind == "max" else flat[values.argmax(1)])
    return np.stack(results, 1).reshape(x.shape[0], *map(len, axes), x.shape[-1])
