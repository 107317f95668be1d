"""Assertions on arrays. None of them has a tolerance."""

import numpy as np

from tests.support.layouts import FILL, arena_of, same_view
from tests.support.reference import native
from tests.support.values import FLOATS


def element_bytes(array):
    """One row of bytes for each element, in the host's byte order."""
    flat = np.ascontiguousarray(array, native(array.dtype)).reshape(-1)
    return flat.view(np.uint8).reshape(array.size, array.itemsize)


def assert_identical(actual, expected, *, any_nan=False, source=None):
    """The same shape, type and bits. With `any_nan`, one NaN is as good as another.

    `source` is the input of an elementwise operator, for the message.
    """
    __tracebackhide__ = True
    expected = np.asarray(expected)
    assert type(actual) is np.ndarray
    assert (actual.shape, native(actual.dtype)) == (expected.shape, native(expected.dtype))
    ours, theirs = element_bytes(actual), element_bytes(expected)
    if np.array_equal(ours, theirs):
        return
    wrong = (ours != theirs).any(axis=1).reshape(actual.shape)
    if any_nan and native(actual.dtype) in FLOATS:
        with np.errstate(invalid="ignore"):
            wrong = wrong & ~(np.isnan(actual) & np.isnan(expected))
    if wrong.any():
        first = np.argmax(wrong)
        at = tuple(map(int, np.unravel_index(first, wrong.shape)))
        origin = "" if source is None else f" from {source[at]!r}"
        raise AssertionError(
            f"{wrong.sum()} of {wrong.size} elements differ; at {at}{origin}: "
            f"{actual[at]!r} (bytes {ours[first].tobytes().hex()}) should be "
            f"{expected[at]!r} (bytes {theirs[first].tobytes().hex()})"
        )


def assert_surroundings_untouched(out):
    """Every byte of `Layout.empty`'s arena outside the elements of `out` is as it was made."""
    __tracebackhide__ = True
    arena = arena_of(out).copy()
    item = np.dtype(f"V{out.itemsize}")
    same_view(out, arena).view(item)[...] = np.full(out.itemsize, FILL, np.uint8).view(item)[0]
    touched = np.flatnonzero(arena != FILL)
    assert not touched.size, f"{touched.size} bytes outside out changed, from byte {touched[0]}"


def assert_computes(call, expected, layout=None, **comparison):
    """`call(out=...)` gives `expected`: as a new array or, given a layout, in such an `out`."""
    __tracebackhide__ = True
    expected = np.asarray(expected)
    out = layout and layout.empty(expected.shape, native(expected.dtype))
    result = call(out=out)
    assert_identical(result, expected, **comparison)
    if layout:
        assert result is out
        assert_surroundings_untouched(out)
    else:
        assert result.flags.writeable
        assert result.dtype.isnative
    return result
