"""Python threads and other processes at work at the same time."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import acl_cy as acl
from tests.process.workload import Batch, repeat_for
from tests.support.processes import outcome, run_python, start_python


def test_many_threads_get_their_own_results():
    def work(seed):
        batch = Batch(seed, side=[3, 40, 128][seed % 3])
        for turn in range(10):
            batch.check()
            with pytest.raises(IndexError, match=f"{1000 + seed}"):
                acl.gather(batch.images, [0, 1000 + seed])
            if turn == seed:
                acl.release_memory()

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(work, range(16)))


def test_the_budget_may_change_during_calls():
    batch = Batch()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat_for, 0.5, batch.check)
        while not running.done():
            for budget in (1, 5, 2, None):
                acl.set_num_threads(budget)
        running.result()


@pytest.mark.openmp
def test_python_threads_share_one_budget():
    """OpenMP gives each thread that enters a parallel loop a team of its own, and keeps it."""
    code = """
        import os, threading
        import acl_cy as acl
        from tests.process.workload import Batch, repeat_for

        def runnable():
            states = (open(f"/proc/self/task/{task}/stat").read() for task in workers())
            return sum(state.rpartition(")")[2].split()[0] == "R" for state in states)

        def workers():
            ours = {str(thread.native_id) for thread in callers}
            return set(os.listdir("/proc/self/task")) - ours - others

        def call():
            repeat_for(1, batch.check)
            finished.wait()

        acl.set_num_threads(3)
        batch, finished, counts = Batch(), threading.Event(), []
        others = set(os.listdir("/proc/self/task"))
        callers = [threading.Thread(target=call) for _ in range(8)]
        for caller in callers:
            caller.start()
        repeat_for(0.8, lambda: counts.append(runnable()))
        finished.set()
        print(sorted(counts)[len(counts) // 2])
    """
    assert run_python(code, OMP_WAIT_POLICY="passive") <= 2


@pytest.mark.parametrize(
    "call",
    [
        lambda x: acl.cast(x, "float32"),
        lambda x: acl.gather(x, [1, 0, 1]),
        lambda x: acl.concatenate([x, x]),
    ],
    ids=["cast", "gather", "concatenate"],
)
def test_large_work_releases_the_gil(call):
    x = np.ones((2, 4 << 20), np.uint8)
    gate, passed = threading.Lock(), []
    other = threading.Thread(target=lambda: passed.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread now runs only if this one lets go.
    try:
        with gate:
            other.start()
        released = any(call(x).size and passed for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert released


@pytest.mark.parametrize(
    ("shape", "axis"), [((100,), 0), ((100, 3), 0), ((100, 50), 0), ((4, 100), 1)], ids=str
)
def test_indices_that_another_thread_spoils_are_never_followed(shape, axis):
    code = f"""
        import contextlib, threading
        import numpy as np
        import acl_cy as acl
        from tests.process.workload import repeat_for

        def spoil():
            indices[...] = 1 << 44
            indices[...] = 99

        def gather():
            with contextlib.suppress(IndexError):
                acl.gather(x, indices, {axis}, out=out)
            with contextlib.suppress(IndexError):
                assert acl.gather(x, indices, {axis}).all()

        x, indices = np.ones({shape}, np.uint8), np.zeros(200_000, np.int64)
        out = acl.gather(x, indices, {axis})
        threading.Thread(target=repeat_for, args=(0.3, spoil)).start()
        repeat_for(0.3, gather)
        print(True)
    """
    assert run_python(code)


def test_oversubscribed_processes_finish():
    """Three processes, each with four threads, share one core."""
    code = """
        import os
        import acl_cy as acl
        from tests.process.workload import Batch

        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        acl.set_num_threads(4)
        batch = Batch(side=48)
        for _ in range(1000):
            batch.check()
        print(True)
    """
    processes = [start_python(code) for _ in range(3)]
    assert list(map(outcome, processes)) == [True] * 3


def test_a_slow_kernel_is_not_taken_for_a_lost_core():
    """That would keep all work to one thread from the third run of each series on."""
    code = """
        import time
        import numpy as np
        import acl_cy as acl
        from acl_cy.runtime import ICPPSimpleKernel, Scheduler, Tensor

        class Uneven(ICPPSimpleKernel):
            def run(self, window, info):
                self.threads.add(info.thread_id)
                time.sleep(0.06 if window.x.start else 0.03)

        def threads_used():
            kernel.threads = set()
            Scheduler.get().schedule(kernel)
            return len(kernel.threads)

        acl.set_num_threads(2)
        kernel, x = Uneven(), Tensor.from_numpy(np.zeros(2))
        kernel.configure(x, x, 1)
        # A busy machine may really take a core away, so one good series is enough.
        series = (all(threads_used() == acl.get_num_threads() for _ in range(5)) for _ in range(60))
        print(any(series))
    """
    assert run_python(code)


def test_exit_while_a_daemon_thread_works():
    code = """
        import threading, time
        from tests.process.workload import Batch, repeat_for

        threading.Thread(target=repeat_for, args=(100, Batch().check), daemon=True).start()
        time.sleep(0.1)
        print(True)
    """
    assert run_python(code)
