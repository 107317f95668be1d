"""The project's speed targets, and how a run stands against them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from benchmarks.contenders import LIMIT, OURS
from benchmarks.results import Results, Row, mean_speedup

NOISE = 0.95  # A ratio between this and 1 counts as a tie.
MAIN_FAMILIES = ("cast", "gather", "concatenate")


@dataclass(frozen=True)
class Verdict:
    target: str
    met: bool | None = None  # None where the run did not measure it.
    measured: str = ""


def at_least(target: str, ratio: float | None, floor: float) -> Verdict:
    return Verdict(target, ratio >= floor, f"{ratio:.2f}x") if ratio else Verdict(target)


def in_every_case(
    target: str,
    rows: Sequence[Row],
    figure: Callable[[Row], float | None],
    floor: float,
    style: str = "{:.2f}x",
) -> Verdict:
    figures = {row.title: value for row in rows if (value := figure(row))}
    if not figures:
        return Verdict(target)
    worst = min(figures, key=figures.__getitem__)
    passed = sum(value >= floor for value in figures.values())
    measured = f"{passed} of {len(figures)}; worst {style.format(figures[worst])}, {worst}"
    return Verdict(target, passed == len(figures), measured)


def failed_rows(results: Results) -> list[Row]:
    """Where acl_cy itself raised, crashed or was wrong."""
    rows = [*results.rows, results.upload] if results.upload else results.rows
    return [row for row in rows if row.outcomes[OURS].faults]


def verdicts(results: Results) -> Iterator[Verdict]:
    rows, on_gpu = results.rows, results.device == "opencl"
    failed = len(failed_rows(results))
    yield Verdict("Right values in every case", not failed, f"{failed} failed")
    if not on_gpu:
        yield in_every_case("Faster than NumPy", rows, lambda row: row.speedup("numpy"), 1)
    if results.sweep:
        return

    yield in_every_case(f"No case slower beyond noise ({NOISE}x)", rows, Row.speedup, NOISE)
    if main := [row for row in rows if row.family in MAIN_FAMILIES]:
        yield from main_verdicts(results, main)
    if others := [row for row in rows if row.family not in MAIN_FAMILIES]:
        yield from other_verdicts(results, others)
    if on_gpu:
        gain = results.upload.speedup(LIMIT) if results.upload else None
        yield at_least("Large uploads at twice the pageable rate", gain, 2)
    elif seconds := results.import_seconds:
        target = "Import adds under 30 ms to NumPy's"
        yield Verdict(target, seconds < 0.03, f"{seconds * 1e3:.1f} ms")


def main_verdicts(results: Results, rows: Sequence[Row]) -> Iterator[Verdict]:
    on_gpu = results.device == "opencl"
    mean = 2 if on_gpu else 2.5
    yield at_least(f"Main job: geometric mean at least {mean}x", mean_speedup(rows), mean)
    yield in_every_case(
        "Main job: large contiguous cases at 90% of copy bandwidth",
        [row for row in rows if row.streaming and row.size == "memory"],
        results.share_of_bandwidth,
        0.9,
        "{:.0%}",
    )
    tiny = [row for row in rows if row.size == "tiny"]
    if on_gpu:
        target = "Main job: a tiny call no slower than PyTorch's"
        yield in_every_case(target, tiny, lambda row: row.speedup("torch"), 1)
    else:
        target = "Main job: a tiny call at most half of NumPy's"
        yield in_every_case(target, tiny, lambda row: row.speedup("numpy"), 2)


def other_verdicts(results: Results, rows: Sequence[Row]) -> Iterator[Verdict]:
    def nearer_goal(row: Row) -> float:
        return max((row.speedup() or 0) / 2, (results.share_of_bandwidth(row) or 0) / 0.85)

    yield at_least("Other operators: geometric mean at least 2x", mean_speedup(rows), 2)
    if results.device == "opencl":
        target = "Other operators: large cases at 2x, or 85% of copy bandwidth"
        large = [row for row in rows if row.size == "memory"]
        yield in_every_case(target, large, nearer_goal, 1, "{:.0%} of that")
    else:
        target = "Other operators: a tiny call no dearer than NumPy's"
        tiny = [row for row in rows if row.size == "tiny"]
        yield in_every_case(target, tiny, lambda row: row.speedup("numpy"), 1)
