"""Time acl_cy against its fastest peers, each in its own process, with values checked first."""

import argparse
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

import acl_cy
from benchmarks import chart, machine, native, report
from benchmarks.contenders import LIMIT, OURS
from benchmarks.families import FAMILIES
from benchmarks.race import Race
from benchmarks.results import SIZES, Results, mean_speedup
from benchmarks.session import CONTENDERS, Entry, Session
from benchmarks.sweep import SWEEP
from benchmarks.targets import failed_rows

EPILOG = """ACL_CY_ISA and ACL_CY_DEVICE apply as usual. The exit status is 1 if acl_cy failed or
gave wrong values; a missed target is only reported."""


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from None


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=EPILOG)
    add = parser.add_argument
    add("-k", "--cases", type=pattern, default="", help="a pattern to find in 'family case'")
    add("--sizes", nargs="+", choices=SIZES, help="default: all, or cache for a sweep")
    add("--peers", nargs="*", choices=report.TITLES, help="default: the eager ones; sweeps: numpy")
    add("--device", choices=CONTENDERS, default="cpu")
    add("--threads", type=positive, default=acl_cy.get_num_threads(), help="for every contender")
    add("--seed", type=positive, default=1, help="draws the shapes and the data")
    add("--rounds", type=positive, help="default: 5 in a full CPU run, else 3")
    add("--memory-mib", type=positive, help="MiB read and written at the largest size")
    add("--quick", action="store_true", help="every third case, in fewer rounds")
    add("--sweep", action="store_true", help="every type pair and stride pattern, worst first")
    add("--native", action="store_true", help="only the overhead of the Cython API; needs Cython")
    add("--output", type=Path, help="stem of the files written; default: build/benchmarks/DEVICE")
    add("--chart", choices=["png", "svg"], default="png", help="the chart's format")
    add("--redraw", type=Path, metavar="JSON", help="report on saved results, and time nothing")
    return parser


def choose_entries(options: argparse.Namespace) -> list[Entry]:
    table = SWEEP if options.sweep else FAMILIES
    cases = [
        (family, case)
        for family in table
        for case in table[family]
        if options.cases.search(f"{family} {case.name}")
    ]
    sizes = options.sizes or (["cache"] if options.sweep else SIZES)
    chosen = cases[::3] if options.quick else cases
    return [Entry(family, case, size) for family, case in chosen for size in SIZES if size in sizes]


def measure(options: argparse.Namespace, entries: list[Entry], saved: Path) -> Results:
    results = Results(
        device=options.device,
        cpu=machine.cpu_name(),
        threads=options.threads,
        seed=options.seed,
        rounds=options.rounds
        or (3 if options.quick or options.sweep or options.device != "cpu" else 5),
        traffic=machine.traffic_by_size(options.device),
        sweep=options.sweep,
    )
    if options.memory_mib:
        results.traffic["memory"] = options.memory_mib * machine.MIB
    peers = options.peers
    if peers is None:
        peers = ["numpy"] if options.sweep else report.TITLES.keys() - {"torch.compile"}
    contenders = [each for each in CONTENDERS[options.device] if each.name in (OURS, LIMIT, *peers)]

    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    # Refreshing by itself, the display would run while a contender is being timed.
    progress = Progress(*columns, "{task.description}", auto_refresh=False, transient=True)
    with (
        progress,
        TemporaryDirectory() as scratch,
        closing(Race(contenders, options.threads)) as race,
    ):
        task = progress.add_task("starting the contenders", total=len(entries))
        results.contenders = race.greet()
        if error := results.contenders[OURS].get("error"):
            sys.exit(f"acl_cy cannot run on {options.device}: {error}")
        session = Session(results, race, Path(scratch))
        session.measure_limits()
        try:
            for row in session.run(entries):
                results.rows.append(row)
                progress.update(task, advance=1, description=row.title, refresh=True)
        finally:
            if results.rows:  # An interrupted run can still be redrawn.
                results.save(saved)
    return results


def main(arguments: Sequence[str] | None = None) -> int:
    parser = command_line()
    options = parser.parse_args(arguments)
    if options.native:
        return native.main()
    default = Path("build/benchmarks", "sweep" if options.sweep else options.device)
    stem = options.output or (options.redraw.with_suffix("") if options.redraw else default)
    stem.parent.mkdir(parents=True, exist_ok=True)
    if options.redraw:
        try:
            results = Results.load(options.redraw)
        except (OSError, ValueError) as error:
            parser.error(str(error))
    elif options.sweep and options.device != "cpu":
        parser.error("the sweep compares with NumPy, on the CPU")
    elif entries := choose_entries(options):
        results = measure(options, entries, Path(f"{stem}.json"))
    else:
        parser.error(f"no case matches {options.cases.pattern!r}")

    console = Console(width=None if sys.stdout.isatty() else 180)
    report.show(results, console)
    Path(f"{stem}.md").write_text(report.markdown(results), encoding="utf-8")
    if mean_speedup(results.rows):
        chart.draw(results, Path(f"{stem}.{options.chart}"))
    console.print(f"Written to {stem}.*", markup=False, highlight=False)
    return 1 if failed_rows(results) else 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # `timeout` too saves the results.
    sys.exit(main())
