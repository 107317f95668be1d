"""A forked child works on one thread, whenever the fork came. The fault to fear is a hang."""

import pytest

from tests.support.processes import run_python

CHILD = """
        from tests.process.forking import in_forked_child

        def child():
            import acl_cy as acl
            from tests.process.workload import Batch, threads_started_by

            acl.set_num_threads(4)
            assert acl.get_num_threads() == 1
            assert threads_started_by(Batch(side=128).check) == 0
            acl.release_memory()
"""


@pytest.mark.openmp
def test_after_parallel_work():
    code = """
        import acl_cy as acl
        from tests.process.workload import Batch

        acl.set_num_threads(2)
        Batch().check()
        in_forked_child(child)
        in_forked_child(lambda: in_forked_child(child))
        Batch().check()
        print(acl.get_num_threads())
    """
    assert run_python(CHILD + code) == 2


def test_while_other_threads_are_at_work():
    code = """
        import threading
        import acl_cy as acl
        from tests.process.workload import Batch

        def work():
            while not done:
                acl.concatenate([acl.cast(batch.images, "float32")] * 2)

        acl.set_num_threads(3)
        batch, done = Batch(), False
        for _ in range(2):
            threading.Thread(target=work).start()
        try:
            for _ in range(20):
                in_forked_child(child)
        finally:
            done = True
        print(True)
    """
    assert run_python(CHILD + code)


@pytest.mark.torch
def test_before_import_and_after_pytorch_used_openmp():
    code = """
        import sys
        import torch

        torch.set_num_threads(2)
        torch.ones(1 << 22).exp()
        in_forked_child(child)
        print("acl_cy" in sys.modules)
    """
    assert run_python(CHILD + code) is False


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_multiprocessing(method):
    code = f"""
        import multiprocessing
        from tests.process.workload import Batch

        batch = Batch(side=128)
        batch.check()
        with multiprocessing.get_context({method!r}).Pool(2) as pool:
            print(pool.map(Batch.check, [batch] * 3))
    """
    assert run_python(code) == [None] * 3


def test_a_child_writes_to_its_own_copy_of_a_result():
    code = """
        import numpy as np
        import acl_cy as acl

        results = [acl.cast(np.ones(length, np.uint8), "int32") for length in (10, 1 << 20)]
        in_forked_child(lambda: [result.fill(2) for result in results])
        print([int(result.max()) for result in results])
    """
    assert run_python(CHILD + code) == [1, 1]
