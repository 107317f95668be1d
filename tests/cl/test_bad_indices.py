"""An index out of range marks the output, and all that is computed from it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl

raises_seven = pytest.raises(IndexError, match=r"gather: index 7 .* size 3")


@pytest.fixture
def x():
    yield cl.to_device(np.int32([10, 20, 30]))
    cl.synchronize()  # No test leaves a failure that nobody was told of.


def gather(x, *indices, out=None):
    return acl.gather(x, cl.to_device(indices), out=out)


@pytest.mark.parametrize("read", ["numpy", "map", "to_pyopencl"])
def test_every_read_raises(x, read):
    result = gather(x, 0, 7)
    for _ in range(2):
        with raises_seven:
            getattr(result, read)()


def test_it_writes_zero(x):
    out = cl.to_device(np.int32([1, 1, 1]))
    unmarked = out.to_pyopencl()
    gather(x, 2, 7, 0, out=out)
    assert unmarked.get().tolist() == [30, 0, 10]
    with raises_seven:
        cl.synchronize()


def test_the_mark_is_passed_on_however_far(x):
    result = acl.concatenate([x, acl.cast(gather(x, 7), "int32")])[::-1]
    for _ in range(200):
        result = gather(result, 0, 1, 2)
    with raises_seven:
        acl.gather(x, acl.cast(result, "bool").as_strided((3,), (1,), 0, "uint8")).numpy()
    assert gather(x, 1).numpy() == 20


def test_only_what_was_written_is_marked_until_it_is_overwritten(x):
    out = cl.to_device(np.zeros(6, np.int32))
    gather(x, 7, 0, out=out[:4:2])
    assert out[3:].numpy().tolist() == [0, 0, 0]
    gather(x, 1, out=out[:1])
    with raises_seven:
        out.numpy()
    gather(x, 1, 2, out=out[:4:2])
    assert out.numpy().tolist() == [20, 0, 30, 0, 0, 0]


def test_many_failures_in_one_tensor_keep_it_marked(x):
    out = cl.to_device(np.zeros(300, np.int32))
    for i in range(300):
        gather(x, 7, out=out[i : i + 1])
    with raises_seven:
        out[:1].numpy()
    with raises_seven:
        cl.synchronize()


def test_a_failure_is_remembered_past_thousands_of_launches(x):
    first, good = gather(x, 7), cl.to_device([1])
    results = [acl.gather(x, good) for _ in range(9000)]
    assert acl.concatenate(results).numpy().tolist() == [20] * 9000
    with raises_seven:
        first.numpy()


def test_synchronize_raises_once_and_only_in_the_thread_that_queued_it(x):
    with ThreadPoolExecutor(1) as other:
        other.submit(gather, x, 7).result()
        cl.synchronize()
        with raises_seven:
            other.submit(cl.synchronize).result()
        other.submit(cl.synchronize).result()
