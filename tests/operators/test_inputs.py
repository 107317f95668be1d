"""Arrays as people hold them give the results of clean ones."""

import array
import ctypes

import numpy as np
import pytest

import acl_cy as acl
from tests.support.checks import assert_identical

VALUES = np.arange(12, dtype=np.int32)


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__
        self.__dlpack_device__ = values.__dlpack_device__


class OnlyArrayMethod:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


class Subclass(np.ndarray):
    pass


HOLDERS = {
    "memoryview": memoryview,
    "strided memoryview": lambda values: memoryview(values.repeat(2))[::2],
    "array.array": lambda values: array.array("i", values),
    "ctypes": lambda values: (ctypes.c_int32 * len(values))(*values),
    "DLPack": OnlyDLPack,
    "__array__": OnlyArrayMethod,
    "subclass": lambda values: values.view(Subclass),
    "field": lambda values: np.rec.fromarrays([values.astype("u1"), values])["f1"],
}


def check_every_operator(x, clean):
    assert_identical(acl.cast(x, "float32"), clean.astype("float32"))
    assert_identical(acl.gather(x, [3, -1]), clean[[3, -1]])
    assert_identical(acl.gather(clean[::-1], x), clean[::-1][clean])
    assert_identical(acl.concatenate([x, clean, x]), np.tile(clean, 3))


@pytest.mark.parametrize("holder", HOLDERS)
def test_input(holder):
    check_every_operator(HOLDERS[holder](VALUES.copy()), VALUES)


@pytest.mark.parametrize("holder", [memoryview, OnlyDLPack, HOLDERS["subclass"]])
def test_out(holder):
    memory = np.zeros_like(VALUES)
    out = holder(memory)
    assert acl.cast(VALUES, "int32", out=out) is out
    assert_identical(memory, VALUES)


@pytest.mark.parametrize("sequence", [list, tuple])
def test_sequence(sequence):
    check_every_operator(sequence(range(12)), np.arange(12))


@pytest.mark.parametrize("scalar", [300, 300.5, np.int16(300), np.array(300.0)], ids=repr)
def test_scalar(scalar):
    assert_identical(acl.cast(scalar, "uint8"), np.array(255, np.uint8))


def test_memory_mapped_files(tmp_path):
    (tmp_path / "in").write_bytes(b"odd" + VALUES.tobytes())
    x = np.memmap(tmp_path / "in", np.int32, "r", offset=3)
    check_every_operator(x, VALUES)

    out = np.memmap(tmp_path / "out", np.float32, "w+", shape=x.shape)
    acl.cast(x, "float32", out=out).flush()
    assert_identical(np.fromfile(tmp_path / "out", np.float32), VALUES.astype(np.float32))


def test_overlapping_windows(ops):
    windows = np.ndarray((10, 3), VALUES.dtype, VALUES, 0, (4, 4))
    assert_identical(ops.cast(windows, "float32"), windows.astype(np.float32))
    assert_identical(ops.gather(windows, np.array([2, 0]), 1), windows[:, [2, 0]])
    assert_identical(ops.concatenate([windows, windows], 1), np.tile(windows, 2))
