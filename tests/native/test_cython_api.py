"""The Cython API, through an extension that cimports it."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.exceptions import AxisError

import acl_cy as acl
from acl_cy.core import ConvertPolicy, DataType, RoundingPolicy
from acl_cy.runtime import ICPPSimpleKernel, Scheduler, Tensor
from tests.support.checks import assert_identical
from tests.support.processes import run_python
from tests.support.threads import thread_budget

ALL_THREADS = -1
LAYOUTS = {
    "packed": np.copy,
    "transposed": lambda x: x.copy("F"),
    "reversed": lambda x: np.flip(np.flip(x).copy()) if x.ndim else x.copy(),
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
}


@pytest.fixture
def api(cython_consumer):
    return cython_consumer


@pytest.fixture(params=LAYOUTS)
def arrange(request):
    return LAYOUTS[request.param]


def counting(*shape, dtype="i2"):
    return np.arange(math.prod(shape)).astype(dtype).reshape(shape)


def contents(api, view, shape):
    result = np.empty(shape, np.int64)
    api.call_cast(view, api.View(result))
    return result


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (3, 1, 40), (300, 700)])
def test_cast(api, arrange, shape, rng):
    x = np.asarray(rng.normal(0, 200, shape), "f4")
    for dst in (np.empty(shape, "i1"), arrange(np.empty(shape, "i2"))):
        views = api.View(arrange(x)), api.View(dst)
        api.call_cast(*views, rounding=RoundingPolicy.TO_NEAREST_EVEN, threads=ALL_THREADS)
        limits = np.iinfo(dst.dtype)
        np.testing.assert_array_equal(dst, np.rint(x).clip(limits.min, limits.max))


def test_cast_wraps_on_request(api):
    dst = np.empty(2, "u1")
    api.call_cast(api.View(np.array([-1, 300])), api.View(dst), ConvertPolicy.WRAP)
    assert dst.tolist() == [255, 44]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("index_type", ["u1", "i2", "i4", "u8"])
@pytest.mark.parametrize("indices", [2, [2, 0, 1, 1], [[0, 1], [2, 2]], []])
def test_gather(api, arrange, axis, index_type, indices):
    x, indices = counting(3, 4, 5), np.array(indices, index_type)
    expected = x.take(indices.astype(int), axis)
    dst = np.empty_like(expected)
    api.call_gather(api.View(arrange(x)), api.View(indices), api.View(dst), 2 - axis)
    assert_identical(dst, expected)


def test_add(api):
    a, dst = api.View(np.uint8([[1], [200]])), np.empty((2, 2), np.uint8)
    for policy, expected in enumerate([[[1, 101], [200, 44]], [[1, 101], [200, 255]]]):
        api.call_add(a, api.View(np.uint8([0, 100])), api.View(dst), policy)
        assert dst.tolist() == expected
    with pytest.raises(ValueError, match="add: policy is 2"):
        api.call_add(a, a, a, 2)


def test_gather_counts_from_the_end_and_writes_nothing_before_a_bad_index(api):
    x, dst = api.View(counting(5)), np.zeros(2, "i2")
    api.call_gather(x, api.View(np.array([1, -1])), api.View(dst), -1)
    with pytest.raises(IndexError, match="gather: index 5 "):
        api.call_gather(x, api.View(np.array([2, 5])), api.View(dst), 0)
    assert dst.tolist() == [1, 4]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("lengths", [[2], [1, 3, 2], [2, 0, 1], [1] * 20])
def test_concatenate(api, arrange, axis, lengths):
    inputs = [counting(30, 30, 30).take(range(n), axis) + i for i, n in enumerate(lengths)]
    inputs = [x[tuple(slice(None if a == axis else 3) for a in range(3))] for x in inputs]
    expected = np.concatenate(inputs, axis)
    dst = np.empty(expected.shape, "i2")
    api.call_concatenate([api.View(arrange(x)) for x in inputs], api.View(dst), 2 - axis)
    np.testing.assert_array_equal(dst, expected)


def test_concatenate_requantizes(api):
    dst = np.empty(2, "u1")
    src = api.View(np.array([10, 30], "u1"), data_type=DataType.QASYMM8, scale=1)
    api.call_concatenate([src], api.View(dst, data_type=DataType.QASYMM8, scale=2), 0)
    assert dst.tolist() == [5, 15]


def test_the_output_may_overlap_an_input(api):
    x = counting(101)
    api.call_cast(api.View(x[:-1]), api.View(x[1:].view("u2")))
    assert x.tolist() == [0, *range(100)]
    x = counting(6)
    api.call_gather(api.View(x), api.View(np.arange(6)[::-1].copy()), api.View(x), 0)
    assert x.tolist() == [5, 4, 3, 2, 1, 0]
    api.call_concatenate([api.View(x[3:]), api.View(x[:3])], api.View(x), 0)
    assert x.tolist() == [2, 1, 0, 5, 4, 3]


CALLS = {
    "cast": lambda api, src, dst, **more: api.call_cast(src, dst, **more),
    "gather": lambda api, src, dst, **more: api.call_gather(
        src, api.View(np.arange(3)), dst, 0, **more
    ),
    "concatenate": lambda api, src, dst, **more: api.call_concatenate([src], dst, 0, **more),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"rank": -1}, ValueError, "rank -1"),
        ({"rank": 9}, ValueError, "rank 9"),
        ({"data_type": 0}, TypeError, "data type 0"),
        ({"data_type": 99}, TypeError, "data type 99"),
        ({"data_type": -5}, TypeError, "data type -5"),
        ({"element_size": 3}, TypeError, "element_size of 3"),
        ({"element_size": 0}, TypeError, "element_size of 0"),
        ({"data_type": DataType.OPAQUE, "element_size": -2}, TypeError, "element_size of -2"),
        ({"sizes": [3, -2]}, ValueError, "negative"),
        ({"sizes": [3, 2**62]}, ValueError, "more bytes than can be addressed"),
        ({"strides": [2, -(2**63)]}, ValueError, "more bytes than can be addressed"),
        ({"buffer": 0}, ValueError, "buffer is NULL"),
        ({"data_type": DataType.QSYMM16, "scale_count": 1}, ValueError, "NULL list"),
        ({"sizes": [3, 1]}, ValueError, "shape"),
    ],
)
def test_a_bad_view_is_refused(api, name, fields, error, message):
    x, y = counting(2, 3), np.zeros((2, 3), "i2")
    for src, dst in [(api.View(x, **fields), api.View(y)), (api.View(x), api.View(y, **fields))]:
        with pytest.raises(error, match=f"{name}: .*{message}"):
            CALLS[name](api, src, dst)
    assert not y.any()


@pytest.mark.parametrize("name", CALLS)
def test_other_bad_arguments_are_refused(api, name):
    x, y = api.View(counting(3)), np.zeros(3, "i2")
    with pytest.raises(ValueError, match=f"{name}: dst is NULL"):
        CALLS[name](api, x, None)
    with pytest.raises(ValueError, match=f"{name}: threads is 0"):
        CALLS[name](api, x, api.View(y), threads=0)
    with pytest.raises(ValueError, match=f"{name}: .*overlap"):
        CALLS[name](api, x, api.View(y, strides=[0]))
    y.flags.writeable = False
    with pytest.raises(ValueError, match=f"{name}: .*read-only"):
        CALLS[name](api, x, api.View(y))
    assert not y.any()


def test_bad_parameters_are_refused(api):
    x, y, floats = (api.View(counting(3, dtype=dtype)) for dtype in ("i4", "i4", "f4"))
    with pytest.raises(ValueError, match="policy is 7"):
        api.call_cast(x, y, policy=7)
    with pytest.raises(ValueError, match="rounding is 1"):
        api.call_cast(x, y, rounding=1)
    with pytest.raises(AxisError, match="axis 1 is out of range"):
        api.call_gather(x, x, y, 1)
    with pytest.raises(TypeError, match="indices are F32"):
        api.call_gather(x, floats, y, 0)
    with pytest.raises(TypeError, match="one type"):
        api.call_gather(floats, x, y, 0)
    with pytest.raises(TypeError, match="one type"):
        api.call_concatenate([floats], y, 0)
    with pytest.raises(ValueError, match="no inputs"):
        api.call_concatenate([], y, 0)
    with pytest.raises(ValueError, match="count is -1"):
        api.call_concatenate([x], y, 0, count=-1)


def test_fields_past_the_rank_and_the_status_are_optional(api):
    dst = np.empty(3, "i4")
    src = api.View(counting(6)[::2], sizes=[3, -7, 0], strides=[4, 99])
    assert api.cast_without_status(src, api.View(dst)) == 0
    assert dst.tolist() == [0, 2, 4]
    assert api.cast_without_status(src, None) != 0


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ([1], "is a list"),
        (np.ma.array([1]), "masked"),
        (np.array([None]), "Python objects"),
        (np.zeros([1] * 9), "9 dimensions"),
    ],
)
def test_only_plain_arrays_are_viewed(api, array, message):
    with pytest.raises((TypeError, ValueError), match=f"view_array: .*{message}"):
        api.View(array)


def test_parts_of_views(api):
    x = counting(4, 5, 6)[::-1]
    np.testing.assert_array_equal(contents(api, api.View(x).index(2, -1), (5, 6)), x[-1])
    part = api.View(x).slice(0, 1, 4).index(1, 2)
    np.testing.assert_array_equal(contents(api, part, (4, 3)), x[:, 2, 1:4])
    for index in (-5, 4):
        with pytest.raises(IndexError, match=f"view_index: index {index} "):
            api.View(x).index(2, index)
    with pytest.raises(IndexError, match=r"view_slice: \[2, 7\)"):
        api.View(x).slice(0, 2, 7)
    with pytest.raises(AxisError, match="dimension 3 is out of range"):
        api.View(x).index(3, 0)


def test_views_of_memory(api):
    x = counting(2, 3)
    view = api.View(x.view("u1"))
    np.testing.assert_array_equal(contents(api, view.of_memory(DataType.S16, 2, (3, 2)), (2, 3)), x)
    view.of_memory(DataType.S16, 2, (2, 3), (6, 2))
    np.testing.assert_array_equal(contents(api, view, (3, 2)), x.T)
    with pytest.raises(TypeError, match="data_type is 99"):
        view.of_memory(99, 2, (3, 2))
    with pytest.raises(ValueError, match="rank is 9"):
        view.of_memory(DataType.S16, 9, (3, 2))
    with pytest.raises(ValueError, match="negative"):
        view.of_memory(DataType.S16, 2, (3, -2))


def test_windows_are_walked_and_split(api):
    view = api.View(np.zeros((5, 10), "u1"))
    assert api.walk(view) == (50, list(range(50)))
    assert api.walk(view, [(1, 5, 2), (3, 5, 1)]) == (4, [31, 33, 41, 43])
    assert api.walk(view, [(0, 4, 1), (2, 2, 1)]) == api.walk(view, [(0, 4, -1)]) == (0, [])
    parts = [api.walk(view, [(0, 10, 1), (0, 1, 1)], (0, i, 4))[1] for i in range(4)]
    assert parts == [[0, 1, 2], [3, 4, 5], [6, 7], [8, 9]]
    with pytest.raises(IndexError, match="index 0 is out of range for 0 parts"):
        api.walk(view, split=(0, 0, 0))


@pytest.mark.parametrize("threads", [1, 2, ALL_THREADS])
def test_parallel_for_runs_each_task_once_on_the_threads_asked_for(api, threads):
    ids = np.zeros(200_000, np.uint64)
    with thread_budget(3):
        api.sign_all(api.View(ids), threads)
    assert ids.all()
    assert len(np.unique(ids)) <= (3 if threads == ALL_THREADS else threads)
    assert threads != 1 or ids[0] == threading.get_ident()


@pytest.mark.parametrize("threads", [1, ALL_THREADS])
@pytest.mark.parametrize("dimension", [0, 1, 7])
def test_a_kernel_visits_its_window_once(api, threads, dimension):
    visits, expected = np.zeros((2, 41, 30), np.int64)
    expected[1:40, 2::3] = 5
    with thread_budget(3):
        api.visit(api.View(visits), 5, dimension, threads, [(2, 30, 3), (1, 40, 1)])
        np.testing.assert_array_equal(visits, expected)
        visits[-1, -1] = -3
        with pytest.raises(IndexError, match=r"^found -3$"):
            api.visit(api.View(visits), 1, dimension, threads)
    with pytest.raises(ValueError, match=r"run_kernel: dimension 0 of the window is \(0, 4, 0\)"):
        api.visit(api.View(visits), 1, dimension, threads, [(0, 4, 0)])


def test_each_thread_gets_its_own_result_and_message(api):
    def work(n):
        x, y = np.full(5000 + n, n, "i4"), np.empty(5000 + n, "f8")
        for _ in range(200):
            api.call_cast(api.View(x), api.View(y))
            with pytest.raises(ValueError, match=rf"result has shape \({5000 + n},\)"):
                api.call_cast(api.View(x), api.View(y[:1]))
        return set(y)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [{0}, {1}, {2}, {3}]


def test_another_abi_is_refused_at_import(api):
    code = f"""
        import sys
        import acl_cy.api

        del acl_cy.api.__pyx_capi__["ABI_VERSION_1"]
        sys.path.append({str(Path(api.__file__).parent)!r})
        import cython_consumer
    """
    with pytest.raises(AssertionError, match=r"ImportError: .*ABI_VERSION_1"):
        run_python(code)


def test_the_manuals_examples(api):
    table, ids = counting(9, 4, dtype="f2"), np.array([[3, 0], [8, 8]])
    assert_identical(api.look_up(table, ids), acl.cast(table[ids], "f4"))
    src, dst = counting(3, 5, dtype="u1"), np.empty((3, 5), "u1")
    kernel = ICPPSimpleKernel(api.invert)
    kernel.configure(Tensor.from_numpy(src), Tensor.from_numpy(dst), 1)
    Scheduler.get().schedule(kernel)
    np.testing.assert_array_equal(dst, 255 - src)
