"""What cast makes of each value."""

import itertools

import numpy as np
import pytest

import acl_cy as acl
from tests.support import reference
from tests.support.checks import assert_identical
from tests.support.values import BFLOAT16, BOOL, FLOATS, INTEGERS, NUMBERS, hard_values, nans

MODES = [
    {"policy": policy, "rounding": rounding}
    for policy, rounding in itertools.product(["saturate", "wrap"], ["trunc", "nearest"])
]


def pairs():
    """OpenCL compiles a kernel for each pair, so a quick run takes two targets for each source."""
    for (i, source), (j, target) in itertools.product(enumerate(NUMBERS), repeat=2):
        quick = (j - i) % len(NUMBERS) in (3, 11)
        marks = [] if quick else [pytest.mark.slow_on_opencl]
        yield pytest.param(source, target, id=f"{source}-{target}", marks=marks)


@pytest.mark.parametrize(("source", "target"), list(pairs()))
def test_every_pair_in_every_mode(ops, source, target):
    x = hard_values(source)
    for mode in MODES:
        expected = reference.cast(x, target, **mode)
        assert_identical(ops.cast(x, target, **mode), expected, any_nan=True, source=x)


@pytest.mark.parametrize("target", INTEGERS + FLOATS, ids=str)
def test_any_nonzero_byte_is_true(ops, target):
    x = np.arange(256, dtype=np.uint8).repeat(3)
    for mode in MODES:
        assert_identical(ops.cast(x.view(BOOL), target, **mode), (x != 0).astype(target))


def test_bool_to_bool_keeps_the_truth_of_any_byte(ops):
    x = np.arange(256, dtype=np.uint8)
    assert_identical(ops.cast(x.view(BOOL), BOOL).view(np.uint8) != 0, x != 0)


@pytest.mark.parametrize("repeats", [1, 11, 50_001])
@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("uint8", [255, 0, 0, 255, 255, 0]),
        ("int8", [127, -128, 0, 127, 127, -1]),
        ("int32", [2**31 - 1, -(2**31), 0, 2**31 - 1, 300, -1]),
    ],
)
def test_huge_floats_saturate(ops, target, expected, repeats):
    x = np.tile(np.float32([np.inf, -np.inf, np.nan, 2**31, 300, -1]), repeats)
    assert_identical(ops.cast(x, target), np.tile(np.array(expected, target), repeats))


@pytest.mark.parametrize("repeats", [1, 11, 50_001])
def test_bfloat16_keeps_nan_and_rounds_ties_to_even(ops, repeats):
    x = np.tile(np.uint32([0x7F800001, 0x7FFFFFFF, 0x3F808000, 0x3F818000]), repeats)
    expected = np.tile(np.uint16([0x7FC0, 0x7FC0, 0x3F80, 0x3F82]), repeats).view(BFLOAT16)
    assert_identical(ops.cast(x.view(np.float32), "bfloat16"), expected, any_nan=True)


@pytest.mark.parametrize(
    ("x", "target", "expected"),
    [
        (np.float64([1 + 2**-11 + 2**-40]), "float16", 1 + 2**-10),
        (np.float64([1 + 2**-8 + 2**-40]), "bfloat16", 1 + 2**-7),
        (np.int32([2**30 + 2**22 + 1]), "bfloat16", 2**30 + 2**23),
        (np.int64([2**60 + 2**52 + 1]), "bfloat16", 2**60 + 2**53),
        (np.int64([2**60 + 2**36 + 1]), "float32", 2**60 + 2**37),
        (np.uint64([2**63 + 2**39 + 1]), "float32", 2**63 + 2**40),
    ],
)
def test_just_past_a_tie_rounds_up(ops, x, target, expected):
    """A detour through a wider float would land on the tie, and then round down."""
    assert float(ops.cast(x, target)[0]) == expected


@pytest.mark.parametrize("target", FLOATS, ids=str)
@pytest.mark.parametrize("source", FLOATS, ids=str)
class TestNanBits:
    @staticmethod
    def signed_nans(dtype):
        positive = nans(dtype).view(f"u{dtype.itemsize}")
        return np.concatenate([positive, positive | 1 << 8 * dtype.itemsize - 1]).view(dtype)

    def test_do_not_depend_on_position(self, ops, source, target):
        x = self.signed_nans(source)
        alone = np.concatenate([ops.cast(x[i : i + 1], target) for i in range(len(x))])
        assert_identical(ops.cast(np.tile(x, 9), target), np.tile(alone, 9))

    def test_do_not_depend_on_backend(self, opencl, source, target):
        x = self.signed_nans(source)
        assert_identical(opencl.cast(x, target), acl.cast(x, target))


@pytest.mark.parametrize("spelling", ["f4", "float32", "<f4", np.float32, np.dtype("f"), "single"])
def test_any_spelling_of_a_type(ops, spelling):
    assert_identical(ops.cast(np.uint8([1, 2]), spelling), np.float32([1, 2]))


@pytest.mark.parametrize("target", [bool, int, float, np.longlong, np.intc, np.uintp, ">i4", ">f2"])
def test_result_has_the_type_asked_for(target):
    result = acl.cast(np.uint8([0, 1]), target)
    assert result.dtype == np.dtype(target)
    assert result.tolist() == [0, 1]
