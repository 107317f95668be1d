"""A whole run: every chosen case, and the limits that they are held against."""

import shutil
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.contenders import (
    LIMIT,
    OURS,
    AclCy,
    Contender,
    HostCopy,
    OnnxRuntime,
    OpenCV,
    Torch,
    TorchCompile,
)
from benchmarks.gpu_contenders import AclCyOpenCL, CuPy, DeviceCopy, TorchCuda
from benchmarks.machine import import_seconds
from benchmarks.problem import Array, Case, Problem, Spelling
from benchmarks.race import Outcomes, Race
from benchmarks.results import Outcome, Results, Row
from benchmarks.trial import write_fixture

CONTENDERS: dict[str, list[type[Contender]]] = {
    "cpu": [AclCy, Contender, Torch, TorchCompile, OnnxRuntime, OpenCV, HostCopy],
    "opencl": [AclCyOpenCL, TorchCuda, CuPy, DeviceCopy],
}
BATCH_SECONDS = 0.003
COPY_PASSES = 4  # In one call, so that starting the threads does not lower the limit.
FIXTURE_BYTES = 4 << 30  # About the most that is written ahead.


@dataclass(frozen=True)
class Entry:
    family: str
    case: Case
    size: str

    def rng(self, seed: int) -> np.random.Generator:
        """Depends on no other entry, so a filtered run sees the same shapes and data."""
        name = f"{self.family} {self.case.name} {self.size}"
        return np.random.default_rng([seed, zlib.crc32(name.encode())])


def copy_problem(size: int, on_gpu: bool) -> Problem:
    """Plain copies of `size` bytes."""
    copiers = ["copy", "copy_by_kernel"] if on_gpu else ["copy"]
    copies = [Spelling(f"{name}(target, x, {COPY_PASSES})", result="target") for name in copiers]
    return Problem(
        inputs={"x": Array((size,), "uint8"), "target": Array((size,), "uint8")},
        traffic=2 * size * COPY_PASSES,
        call="",
        peers={"numpy": ["x"], LIMIT: copies},
    )


def upload_problem(size: int) -> Problem:
    """`to_device` against the driver's copy from pageable memory."""
    return Problem(
        inputs={"x": Array((size,), "uint8", on_host=True), "target": Array((size,), "uint8")},
        traffic=size,
        call="cl.to_device(x)",
        peers={"numpy": ["x"], LIMIT: [Spelling("copy(target, x, 1)", result="target")]},
    )


class Session:
    """Fills in `results`."""

    def __init__(self, results: Results, race: Race, scratch: Path) -> None:
        self.results, self.race = results, race
        self.folders = (scratch / str(number) for number in count())
        self.on_gpu = results.device == "opencl"
        self.copy = copy_problem(results.traffic["memory"], self.on_gpu)
        self.copy_forms: list[str] = []

    def measure_limits(self) -> None:
        results = self.results
        if self.on_gpu:
            upload = upload_problem(results.traffic["memory"])
            outcomes = self.run_alone([OURS, LIMIT], upload)
            results.upload = Row("upload", "", "memory", "", upload.traffic, True, outcomes)
        else:
            results.import_seconds = import_seconds(results.rounds)
        copied = self.run_alone([LIMIT], self.copy).get(LIMIT, Outcome())
        self.copy_forms = list(copied.samples)  # The process keeps this problem from now on.
        self.note_bandwidth(copied)
        results.contenders[LIMIT] |= copied.faults

    def run_alone(self, names: list[str], problem: Problem) -> Outcomes:
        folder = next(self.folders)
        write_fixture(problem, folder, np.random.default_rng(self.results.seed))
        outcomes = self.check(names, problem, folder)
        self.race.time(outcomes, self.results.rounds, BATCH_SECONDS)
        return outcomes

    def check(self, names: list[str], problem: Problem, folder: Path) -> Outcomes:
        # On a GPU most of this is compiling. On the CPU, rivals would upset each other's pools.
        outcomes = self.race.check(names, problem, folder, at_once=self.on_gpu)
        shutil.rmtree(folder)
        return outcomes

    def note_bandwidth(self, copied: Outcome) -> float | None:
        if not (seconds := copied.seconds()):
            return None
        self.results.bandwidths.append(self.copy.traffic / seconds)
        return self.results.bandwidths[-1]

    def run(self, entries: Sequence[Entry]) -> Iterator[Row]:
        for entry, problem, folder in self.fixtures(entries):
            outcomes = self.check([OURS, *self.results.peers], problem, folder)
            streaming = entry.case.streaming
            if streaming and entry.size == "memory":
                # Bandwidth drifts on a shared machine, so the copy takes a turn in these rounds.
                outcomes[LIMIT] = Outcome({label: [] for label in self.copy_forms})
            self.race.time(outcomes, self.results.rounds, BATCH_SECONDS)
            bandwidth = self.note_bandwidth(outcomes.pop(LIMIT, Outcome()))
            yield Row(
                entry.family,
                entry.case.name,
                entry.size,
                problem.describe(),
                problem.traffic,
                streaming,
                outcomes,
                bandwidth,
            )

    def fixtures(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Problem, Path]]:
        """Writes several at a time on all the cores, and none while anything is being timed."""

        def write(entry: Entry, folder: Path) -> tuple[Entry, Problem, Path]:
            rng = entry.rng(self.results.seed)
            problem = entry.case.at(self.results.traffic.get(entry.size), rng)
            write_fixture(problem, folder, rng)
            return entry, problem, folder

        cases = min(self.results.threads, 1 + FIXTURE_BYTES // self.results.traffic["memory"])
        step = cases * len({entry.size for entry in entries})
        with ThreadPoolExecutor(self.results.threads) as pool:
            for start in range(0, len(entries), step):
                yield from list(pool.map(write, entries[start : start + step], self.folders))
