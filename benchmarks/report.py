"""Results as tables, for the terminal and as Markdown."""

from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from benchmarks.contenders import LIMIT, OURS
from benchmarks.machine import MIB
from benchmarks.results import SIZES, Outcome, Results, Row, mean_speedup
from benchmarks.targets import NOISE, verdicts
from benchmarks.trial import WRONG

UNITS = (("ns", 1e9), ("µs", 1e6), ("ms", 1e3), ("s", 1))
VERDICT_WORDS = {True: Text("met", "green"), False: Text("NOT MET", "red"), None: Text("not run")}
TITLES = {
    "numpy": "NumPy",
    "torch": "PyTorch",
    "torch.compile": "torch.compile",
    "onnxruntime": "ONNX Runtime",
    "opencv": "OpenCV",
    "cupy": "CuPy",
}


@dataclass
class Section:
    title: str
    header: list[str]
    rows: list[list[str | Text]]
    figures_from: int | None = None  # The first of the columns that are aligned right.

    def holds_figures(self, column: int) -> bool:
        return self.figures_from is not None and column >= self.figures_from


def hardware(results: Results) -> str:
    facts = results.contenders[OURS]
    if results.device == "opencl":
        return facts["device"]
    return f"{results.cpu}, {results.threads} threads, {facts['isa']}"


def duration(outcome: Outcome, form: str | None = None) -> str:
    """A time, or why there is none."""
    if seconds := outcome.seconds(form):
        unit, scale = next(each for each in UNITS if seconds * each[1] < 999.5 or each[1] == 1)
        return f"{seconds * scale:.3g} {unit}"
    faults = [fault for label, fault in outcome.faults.items() if form in (None, label)]
    return "wrong" if WRONG in faults else "fails" if outcome.faults else "cannot"


def ratio(speedup: float | None) -> Text:
    return Text(f"{speedup:.2f}x", "red" if speedup < NOISE else "bold") if speedup else Text("-")


def setting(results: Results) -> Section:
    rows: list[list[str | Text]] = [["Hardware", hardware(results)]]
    if results.device == "opencl":
        rows.append(["Host", results.cpu])
    for name, facts in results.contenders.items():
        if facts:
            rows.append([TITLES.get(name, name), ", ".join(facts.values())])
    sizes = ", ".join(f"{size} {traffic / MIB:g} MiB" for size, traffic in results.traffic.items())
    rows.append(["Read and written", sizes])
    rows.append(["Method", f"medians of {results.rounds} alternating rounds, seed {results.seed}"])
    if results.bandwidth:
        least, most = min(results.bandwidths) / 1e9, max(results.bandwidths) / 1e9
        rate = f"{results.bandwidth / 1e9:.1f} GB/s read and written ({least:.1f} to {most:.1f})"
        rows.append(["Copy bandwidth", rate])
    for name, title in ((OURS, "Upload"), (LIMIT, "Pageable upload")):
        if results.upload and (seconds := results.upload.seconds(name)):
            rows.append([title, f"{results.upload.traffic / seconds / 1e9:.1f} GB/s"])
    return Section("Setting", ["", ""], rows)


def cases(title: str, rows: list[Row], results: Results) -> Section:
    forms = ["call"] if results.sweep else ["call", "out=", "class"]
    peers = results.peers
    header = ["case", "size", OURS, *forms[1:], *map(TITLES.__getitem__, peers), "speed-up"]
    section = Section(title, [*header, "GB/s", "of copy"], [], figures_from=2)
    for row in rows:
        seconds, share = row.seconds(OURS), results.share_of_bandwidth(row)
        section.rows.append(
            [
                f"{row.family} {row.case}" if results.sweep else row.case,
                row.size,
                *(duration(row.outcomes[OURS], form) for form in forms),
                *(
                    Text(duration(row.outcomes[peer]), "" if peer == row.best_peer else "dim")
                    for peer in peers
                ),
                ratio(row.speedup()),
                f"{row.traffic / seconds / 1e9:.1f}" if seconds else "-",
                f"{share:.0%}" if share else "-",
            ]
        )
    return section


def faults(results: Results) -> Section:
    """Each of our own faults, and those that left a peer with no way to do a case."""
    sizes: dict[tuple[str, str, str], list[str]] = {}
    for row in filter(None, [*results.rows, results.upload]):
        for name, outcome in row.outcomes.items():
            if outcome.faults and (name == OURS or not outcome.samples):
                label, fault = next(iter(outcome.faults.items()))
                who = f"{name} {label}" if name == OURS else TITLES.get(name, name)
                sizes.setdefault((who, f"{row.family} {row.case}", fault[:90]), []).append(row.size)
    rows: list[list[str | Text]] = [
        [who, case, ", ".join(where), fault] for (who, case, fault), where in sorted(sizes.items())
    ]
    return Section("Faults", ["contender", "case", "sizes", "fault"], rows)


def summary(results: Results) -> Section:
    sizes = [size for size in SIZES if any(row.size == size for row in results.rows)]
    header = ["family", "worst case", "worst", *sizes, "all sizes"]
    section = Section("Speed-up over the fastest peer: geometric means", header, [], figures_from=2)
    for family, rows in {**results.by_family(), "all": results.rows}.items():
        worst = worst_first(rows)[0]
        by_size = (mean_speedup(row for row in rows if row.size == size) for size in sizes)
        figures = worst.speedup(), *by_size, mean_speedup(rows)
        section.rows.append([family, f"{worst.case} ({worst.size})", *map(ratio, figures)])
    return section


def targets(results: Results) -> Section:
    rows: list[list[str | Text]] = [
        [verdict.target, VERDICT_WORDS[verdict.met], verdict.measured]
        for verdict in verdicts(results)
    ]
    return Section("Targets", ["target", "", "measured"], rows)


def worst_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row.speedup() or 0)


def sections(results: Results, sweep_rows: int | None = None) -> list[Section]:
    if results.sweep:
        tables = [cases("Worst first", worst_first(results.rows)[:sweep_rows], results)]
    else:
        tables = [cases(family, rows, results) for family, rows in results.by_family().items()]
    everything = [setting(results), *tables, faults(results), summary(results), targets(results)]
    return [section for section in everything if section.rows]


def show(results: Results, console: Console) -> None:
    for section in sections(results, sweep_rows=60):
        table = Table(title=section.title, title_justify="left", title_style="bold")
        table.box, table.show_header = box.SIMPLE_HEAD, any(section.header)
        table.collapse_padding = True
        for column, name in enumerate(section.header):
            table.add_column(name, justify="right" if section.holds_figures(column) else "left")
        for row in section.rows:
            table.add_row(*(Text(cell) if isinstance(cell, str) else cell for cell in row))
        console.print(table)


def markdown(results: Results) -> str:
    lines = []
    for section in sections(results):
        rule = ["--:" if section.holds_figures(i) else "---" for i in range(len(section.header))]
        lines += [f"## {section.title}", ""]
        for row in (section.header, rule, *section.rows):
            lines.append("| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |")
        lines.append("")
    return "\n".join(lines)
