"""What the processes under test do. Importing this imports acl_cy, and nothing of pytest."""

import os
import time

import numpy as np

import acl_cy as acl


class Batch:
    """The main job, by default large enough for threads: pick images, add a channel, cast."""

    def __init__(self, seed=0, side=256):
        rng = np.random.default_rng(seed)
        self.images = rng.integers(0, 256, (8, side, side, 3), np.uint8)
        self.picks = rng.integers(0, 8, 16)
        self.alpha = rng.integers(0, 256, (16, side, side, 1), np.uint8)
        self.expected = np.concatenate([self.images[self.picks], self.alpha], -1).astype("f4")

    def check(self):
        picked = acl.gather(self.images, self.picks)
        result = acl.cast(acl.concatenate([picked, self.alpha], -1), "float32")
        assert np.array_equal(result, self.expected)


def threads_started_by(job):
    """OpenMP starts its workers in the first parallel loop, and keeps them."""
    before = set(os.listdir("/proc/self/task"))
    job()
    return len(set(os.listdir("/proc/self/task")) - before)


def resident_bytes(kind="VmRSS"):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith(kind))


def peak_growth(job):
    """The most memory that the process had during a job, beyond what it began with."""
    acl.release_memory()
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    before = resident_bytes()
    job()
    return resident_bytes("VmHWM") - before


def repeat_for(seconds, job):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        job()
