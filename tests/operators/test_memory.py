"""Operators stay inside their tensors, at any size."""

import os
from functools import partial

import numpy as np
import pytest

import acl_cy as acl
from tests.support import reference
from tests.support.checks import assert_identical
from tests.support.layouts import fenced
from tests.support.values import NUMBERS, ONE_OF_EACH_SIZE, random_bits, random_numbers


@pytest.mark.parametrize("side", ["start", "end"])
class TestBesideAProtectedPage:
    """A stray access here ends the process."""

    @staticmethod
    def check(call, expected, side):
        out = fenced(np.zeros(expected.shape, expected.dtype), side)
        assert_identical(call(out=out), expected, any_nan=True)

    @pytest.mark.parametrize("source", NUMBERS, ids=str)
    def test_cast(self, rng, side, source):
        for length in (1, 3, 13, 31, 64, 101):
            x = fenced(random_numbers(rng, length, source), side)
            for target in NUMBERS:
                self.check(partial(acl.cast, x, target), reference.cast(x, target), side)

    @pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE, ids=str)
    @pytest.mark.parametrize("rows", [5, 64, 1001])
    def test_strided_cast(self, rng, side, dtype, rows):
        for width in range(1, 21):
            x = fenced(random_bits(rng, (rows, width), dtype), side)
            for view in (x.T, x[:, ::-1], x[::-1], x[:, 1:], x[:, :-1], x[:, 0], x[:, -1]):
                self.check(partial(acl.cast, view, dtype), view, side)
            out = fenced(np.zeros_like(x), side)
            for part in (np.s_[:, 1:], np.s_[:, :-1], np.s_[:, 0], np.s_[:, -1]):
                assert_identical(acl.cast(x[part].copy(), dtype, out=out[part]), x[part])

    @pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE, ids=str)
    @pytest.mark.parametrize("index_type", ["int8", "int32", "int64"])
    def test_gather(self, rng, side, dtype, index_type):
        for width in range(1, 21):
            x = fenced(random_bits(rng, (1001, width), dtype), side)
            for count, axis in [(3, 0), (67, 0), (1001, 0), (1, 1), (3, 1), (width, 1)]:
                indices = fenced(rng.integers(-1, 1, count, index_type), side)
                self.check(partial(acl.gather, x, indices, axis), x.take(indices, axis), side)

    @pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE, ids=str)
    @pytest.mark.parametrize("rows", [5, 64, 1001])
    def test_concatenate(self, rng, side, dtype, rows):
        for width in range(1, 21):
            wide, thin = (fenced(random_bits(rng, (rows, n), dtype), side) for n in (width, 1))
            for arrays, axis in [([wide, thin], 1), ([thin, wide, wide], 1), ([wide, wide], 0)]:
                call = partial(acl.concatenate, arrays, axis)
                self.check(call, np.concatenate(arrays, axis), side)


@pytest.mark.huge
@pytest.mark.slow_on_opencl
@pytest.mark.xdist_group("huge")
@pytest.mark.skipif(
    os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 14 << 30,
    reason="tensors past 2^31 elements need 16 GB of memory",
)
class TestPast2To31Elements:
    LENGTH = 2**31 + 4096
    PLACES = np.array([0, 2**30, 2**31 - 1, 2**31, 2**31 + 1, LENGTH - 1])
    MARKS = np.uint8([1, 2, 3, 4, 5, 200])

    @pytest.fixture
    def x(self):
        """Zeros, which take no memory until they are written, and a few marks."""
        x = np.zeros(self.LENGTH, np.uint8)
        x[self.PLACES] = self.MARKS
        return x

    @staticmethod
    def assert_marks(result, places, marks):
        assert result.reshape(-1)[places].tolist() == list(marks)
        assert np.count_nonzero(result) == len(marks)

    def test_cast(self, ops, x):
        self.assert_marks(ops.cast(x, "int8"), self.PLACES, [1, 2, 3, 4, 5, 127])

    def test_gather_from(self, ops, x):
        for indices in (self.PLACES, self.PLACES - self.LENGTH, self.PLACES.astype(np.uint32)):
            assert_identical(ops.gather(x, indices.repeat(20)), self.MARKS.repeat(20))
        # Small indices, whose offsets overflow 32 bits.
        rows, columns = np.divmod(self.PLACES, 2048)
        self.assert_marks(
            ops.gather(x.reshape(-1, 2048), np.int32(rows[[3, 5]])),
            [*columns[3:5], 2048 + columns[5]],
            self.MARKS[3:],
        )

    def test_gather_into(self, ops):
        table = np.zeros((2, 4096), np.uint8)
        table[1, -1] = 9
        indices = np.zeros(self.LENGTH // 4096, np.int32)
        indices[-2:] = 1
        self.assert_marks(ops.gather(table, indices), [2**31 - 1, self.LENGTH - 1], [9, 9])

    def test_concatenate(self, ops, x):
        result = ops.concatenate([x[:3], x, x[-1:]])
        self.assert_marks(result, [0, *self.PLACES + 3, self.LENGTH + 3], [1, *self.MARKS, 200])
