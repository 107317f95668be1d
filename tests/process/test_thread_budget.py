"""How many threads acl_cy allows itself, and really starts."""

import os

import pytest

import acl_cy as acl
from acl_cy import _threads
from tests.support.processes import run_python

BUDGET = "import acl_cy; print(acl_cy.get_num_threads())"


def allowed():
    return min([len(os.sched_getaffinity(0)), *_threads.cgroup_quotas()])


@pytest.mark.openmp
class TestDefault:
    def test_is_what_the_machine_allows(self):
        assert run_python(BUDGET) == allowed()

    def test_follows_affinity(self):
        pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        assert run_python(pin + BUDGET) == 1

    @pytest.mark.parametrize("setting", ["1", "1,4", " 1 "])
    def test_is_lowered_by_omp_num_threads(self, setting):
        assert run_python(BUDGET, OMP_NUM_THREADS=setting) == 1

    @pytest.mark.parametrize("setting", ["1000", "", "many", "-1"])
    def test_is_never_raised_or_broken_by_omp_num_threads(self, setting):
        # On some of these, LLVM's OpenMP runtime allocates until the system kills a process.
        cap = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30));"
        budget = run_python(cap + BUDGET, OMP_NUM_THREADS=setting, OPENBLAS_NUM_THREADS="1")
        assert 1 <= budget <= allowed()


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, [2]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/", {"cpu.max": "250000 100000"}, [2]),
        ("0::/", {"cpu.max": "50000 100000"}, [1]),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, [3]),
        ("0::/a:b/c", {"cpu.max": "8000 1000", "a:b/c/cpu.max": "4000 1000"}, [8, 4]),
        ("0::/outside/the/container", {"cpu.max": "200000 100000"}, [2]),
        ("0::/", {"cpu.max": ""}, []),
        ("", {"cpu.max": "200000 100000"}, []),
        (
            "5:cpuset:/other\n4:cpu,cpuacct:/job",
            {
                "cpu/cpu.cfs_quota_us": "-1",
                "cpu/cpu.cfs_period_us": "100000",
                "cpu/job/cpu.cfs_quota_us": "150000",
                "cpu/job/cpu.cfs_period_us": "50000",
                "cpu/other/cpu.cfs_quota_us": "50000",
                "cpu/other/cpu.cfs_period_us": "50000",
            },
            [3],
        ),
    ],
)
def test_cgroup_quotas(tmp_path, membership, files, quotas):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text and f"{text}\n")
    assert list(_threads.cgroup_quotas(str(tmp_path / "membership"), str(tmp_path))) == quotas


def test_the_tightest_limit_wins(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    monkeypatch.setattr(_threads, "cgroup_quotas", lambda: [16, 6])
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    assert _threads.default_threads(256) == (6, "the cgroup's CPU quota")


@pytest.mark.openmp
def test_set_num_threads_and_back():
    default = acl.get_num_threads()
    acl.set_num_threads(5)
    assert acl.get_num_threads() == 5
    acl.set_num_threads(None)
    assert acl.get_num_threads() == default


@pytest.mark.parametrize(
    ("n", "error"),
    [(0, ValueError), (-1, ValueError), (2**70, ValueError), (2.0, TypeError), ("2", TypeError)],
)
def test_set_num_threads_refuses(n, error):
    before = acl.get_num_threads()
    with pytest.raises(error, match=r"^set_num_threads: n "):
        acl.set_num_threads(n)
    assert acl.get_num_threads() == before


@pytest.mark.openmp
def test_workers_start_only_for_large_work_and_within_the_budget():
    code = """
        import acl_cy as acl
        from tests.process.workload import Batch, threads_started_by

        started = []
        for budget, side in [(3, 4), (1, 256), (3, 256)]:
            acl.set_num_threads(budget)
            started.append(threads_started_by(Batch(side=side).check))
        print(started)
    """
    assert run_python(code) == [0, 0, 2]


@pytest.mark.openmp
@pytest.mark.parametrize("budget", [None, 3])
def test_threadpoolctl_limits_the_budget(budget):
    code = f"""
        import threadpoolctl
        import acl_cy as acl
        from tests.process.workload import Batch, threads_started_by

        acl.set_num_threads({budget})
        with threadpoolctl.threadpool_limits(1):
            inside = acl.get_num_threads(), threads_started_by(Batch().check)
        print((inside, acl.get_num_threads()))
    """
    # OpenMP's own default must exceed 1 for the limit to show, even on one core.
    inside, after = run_python(code, OMP_NUM_THREADS="4")
    assert inside == (1, 0)
    assert after == (budget or min(allowed(), 4))
