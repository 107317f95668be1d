"""Facts about this machine."""

import platform
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.worker import ROOT

MIB = 1 << 20
IMPORT_TIMER = """
import time, numpy
start = time.perf_counter()
import acl_cy
print(time.perf_counter() - start)
"""


def cpu_name() -> str:
    """The model's name, and its numbers, as virtual machines often blur the name."""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "model name" not in facts or "cpu family" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"


def last_level_cache() -> int:
    """Bytes in the largest cache."""
    files = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max((int(file.read_text().rstrip("K\n")) << 10 for file in files), default=0)


def traffic_by_size(device: str) -> dict[str, int]:
    """The bytes that a case reads and writes at each size but the tiny one."""
    if device == "opencl":
        # OpenCL does not report the L2 cache. The largest cards have about 60 MiB.
        return {"cache": 16 * MIB, "memory": 320 * MIB}
    return {"cache": MIB, "memory": max(4 * last_level_cache(), 128 * MIB)}


def import_seconds(repeats: int) -> float:
    """What importing acl_cy adds to importing NumPy."""
    command = [sys.executable, "-c", IMPORT_TIMER]
    return median(float(subprocess.check_output(command, cwd=ROOT)) for _ in range(repeats))
