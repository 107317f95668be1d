"""How many threads this process's surroundings allow."""

import os
from collections.abc import Iterator

_FORKED_WITHOUT_EXEC = 0x40  # Linux's PF_FORKNOEXEC, in the ninth field of /proc/self/stat.


def default_threads(most: int) -> tuple[int, str]:
    """The default thread budget, and the limit that sets it."""
    if hasattr(os, "sched_getaffinity"):
        limits = [(len(os.sched_getaffinity(0)), "the CPUs in the affinity mask")]
    else:
        limits = [(os.cpu_count() or 1, "the machine's CPUs")]
    limits += [(cpus, "the cgroup's CPU quota") for cpus in cgroup_quotas()]
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if outermost.isdecimal() and int(outermost):
        limits.append((int(outermost), "OMP_NUM_THREADS"))
    limits.append((most, "the most that acl_cy uses"))
    return min(limits, key=lambda limit: limit[0])


def cgroup_quotas(
    membership: str = "/proc/self/cgroup", mount: str = "/sys/fs/cgroup"
) -> Iterator[int]:
    """Whole CPUs allowed by each of this process's cgroups and their ancestors, v1 or v2.

    Rounding up would let spinning workers use the quota and get the whole process throttled.
    """
    for line in _read(membership).splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        parts = path.rstrip("/").split("/")
        for depth in range(len(parts)):
            folder = os.path.join(mount, "cpu" if controllers else "", *parts[1 : depth + 1])
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            fields = " ".join(_read(os.path.join(folder, name)) for name in files).split()
            if len(fields) == 2 and fields[0].isdecimal():
                yield max(int(fields[0]) // int(fields[1]), 1)


def is_setting_malformed() -> bool:
    """Whether OMP_NUM_THREADS is set to anything but whole numbers."""
    parts = os.environ.get("OMP_NUM_THREADS", "1").split(",")
    return not all(part.strip().isdecimal() for part in parts)


def is_forked_child() -> bool:
    """Whether this process was forked before it imported acl_cy.

    Another library's OpenMP workers may then be on the books here, and a parallel loop would wait
    for them for ever.
    """
    fields = _read("/proc/self/stat").rpartition(")")[2].split()
    return bool(fields and int(fields[6]) & _FORKED_WITHOUT_EXEC)


def _read(path: str) -> str:
    """A kernel file's text; empty on systems that lack it."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
