"""The reference that the other tests trust, against fractions and the hardware."""

from fractions import Fraction

import numpy as np
import pytest

from tests.support import reference
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import LAYOUTS, arena_of
from tests.support.values import BFLOAT16, FLOATS, hard_values


@pytest.mark.parametrize("source", ["int64", "uint64", "float64"])
@pytest.mark.parametrize("target", FLOATS, ids=str)
def test_no_float_is_nearer_than_the_reference(source, target):
    x = hard_values(np.dtype(source))[::7]
    rounded = reference.cast(x, target)
    bits = rounded.view(f"u{target.itemsize}")
    with np.errstate(invalid="ignore"):
        trios = np.stack([bits, bits - 1, bits + 1], axis=1).view(target).astype(np.float64)
    usable = np.isfinite(trios).all(axis=1)
    assert usable.sum() > 20
    for value, trio, odd in zip(x[usable].tolist(), trios[usable], bits[usable] % 2, strict=True):
        error, *others = (abs(Fraction(candidate) - Fraction(value)) for candidate in trio)
        assert error < min(others) or (error == min(others) and not odd)


@pytest.mark.parametrize(
    ("source", "target"), [("float64", "float32"), ("float32", "float16"), ("float32", BFLOAT16)]
)
def test_reference_overflows_and_underflows_as_numpy_does(source, target):
    x = hard_values(np.dtype(source))
    with np.errstate(all="ignore"):
        assert_identical(reference.cast(x, target), x.astype(target), any_nan=True)


def test_checks_tell_zeros_apart():
    with pytest.raises(AssertionError, match="1 of 2 elements differ"):
        assert_identical(np.array([0.0, np.nan]), [-0.0, -np.nan], any_nan=True)


def test_checks_notice_a_stray_write():
    def careless(out):
        arena_of(out)[:] = 0
        return out

    with pytest.raises(AssertionError, match="outside out"):
        assert_computes(careless, np.zeros(3), LAYOUTS["stepped"])
