"""Results' memory: reused once nothing refers to it, never before, and no more than they need."""

import copy
import gc
import pickle
import sys

import numpy as np
import pytest

import acl_cy as acl
from acl_cy._native.runtime.pool import pool_bytes
from tests.process.workload import peak_growth, resident_bytes
from tests.support.processes import run_python

MB = 1 << 20
each_size = pytest.mark.parametrize("size", [100, 4 * MB])


def filled(size, value):
    return acl.cast(np.broadcast_to(np.uint8(value), size), "uint8")


@pytest.fixture(autouse=True)
def empty_pool():
    gc.collect()
    acl.release_memory()


def test_a_dead_result_is_reused():
    address = filled(4 * MB, 1).ctypes.data
    assert pool_bytes()[0] >= 4 * MB
    assert filled(4 * MB, 2).ctypes.data == address


@each_size
@pytest.mark.parametrize(
    "export",
    [lambda a: a[1::2], lambda a: a.view("i1").T, memoryview, np.from_dlpack, pickle.PickleBuffer],
    ids=["slice", "view", "buffer", "DLPack", "PickleBuffer"],
)
def test_an_export_keeps_its_memory(export, size):
    survivor = export(filled(size, 1))
    filled(size, 2)
    acl.release_memory()
    filled(size, 3)
    assert (np.asarray(survivor) == 1).all()


@each_size
def test_results_are_ordinary_arrays(size):
    result = filled(size, 1)
    assert result.flags.owndata
    assert result.flags.aligned
    for duplicate in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert np.array_equal(duplicate, result)


@each_size
@pytest.mark.parametrize("factor", [0, 0.5, 1.01, 3])
def test_resize_keeps_values_and_adds_zeros(size, factor):
    length = int(size * factor)
    filled(length, 9)  # Leaves a dirty block for the resize to take.
    result = filled(size, 1)
    result.resize(length, refcheck=False)
    assert np.array_equal(result, np.arange(length) < size)


def test_release_memory_gives_it_to_the_system():
    results = [filled(8 * MB, 1) for _ in range(4)]
    del results
    held = resident_bytes()
    acl.release_memory()
    assert pool_bytes()[0] == 0
    assert held - resident_bytes() > 28 * MB


@pytest.mark.parametrize("limit", [0, 10 * MB])
def test_acl_cy_pool_bytes_caps_the_idle_bytes(limit):
    code = """
        import numpy as np
        import acl_cy as acl
        from acl_cy._native.runtime.pool import pool_bytes

        idle = []
        for size in [*range(1, 13), 2]:
            results = [acl.cast(np.zeros(size << 20, np.uint8), "int8") for _ in range(2)]
            del results
            idle.append(pool_bytes()[0])
        print(max(idle))
    """
    assert limit / 2 <= run_python(code, ACL_CY_POOL_BYTES=str(limit)) <= limit


@pytest.mark.parametrize("setting", ["1GB", "-1"])
def test_a_bad_acl_cy_pool_bytes_is_named(setting):
    with pytest.raises(AssertionError, match=f"ValueError: ACL_CY_POOL_BYTES is '{setting}'"):
        run_python("import acl_cy", ACL_CY_POOL_BYTES=setting)


def test_calls_leak_nothing_whether_or_not_they_raise():
    x, indices = np.zeros((4, 1000), "S3"), np.array([1, 9])
    watched = (x, indices, x.dtype)

    def calls(count):
        for _ in range(count):
            acl.concatenate([x[:, :1]] * 50)
            with pytest.raises(IndexError):
                acl.gather(x, indices)
            with pytest.raises(ValueError, match="shape"):
                acl.concatenate([x] * 50, out=x)
        gc.collect()
        return resident_bytes(), [sys.getrefcount(item) for item in watched]

    memory_before, references_before = calls(100)
    memory_after, references_after = calls(3000)
    assert references_after == references_before
    assert memory_after - memory_before < 4 * MB


class TestNoMemoryBeyondTheOutput:
    """Every operand here is 16 MB or more, so a temporary copy of any would show."""

    SLACK = 6 * MB  # Scratch for each thread, and the rounding to huge pages.

    @pytest.fixture
    def x(self):
        return np.ones((4096, 2048), np.int16)

    @pytest.mark.parametrize(
        "call",
        [
            lambda x, out: acl.cast(x, "float32", out=out),
            lambda x, out: acl.cast(x.T[::-1], "float16", out=out),
            lambda x, out: acl.cast(x.view(">i2"), "float32", out=out),
            lambda x, out: acl.cast(memoryview(x), "int32", out=out),
            lambda x, out: acl.gather(x.T, np.arange(2048), out=out),
            lambda x, out: acl.gather(x[0], x, out=out),
            lambda x, out: acl.gather(x[:2], x.T[::-1], 1, out=out),
            lambda x, out: acl.concatenate([x[::-1], x.view("u2")], 1, out=out),
        ],
    )
    def test_call(self, x, call):
        out = call(x, None).copy()
        assert peak_growth(lambda: call(x, None)) < out.nbytes + self.SLACK
        assert peak_growth(lambda: call(x, out)) < self.SLACK

    def test_cast_exactly_in_place(self):
        x = np.ones((4096, 2048), np.float32).T[::-1]
        assert peak_growth(lambda: acl.cast(x, "int32", out=x.view(np.int32))) < self.SLACK

    def test_the_measure_sees_a_temporary(self, x):
        assert peak_growth(lambda: acl.cast(x, "int32")) > 2 * x.nbytes - self.SLACK
