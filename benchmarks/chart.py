"""Results as a picture: each case's speed-up at each size."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from benchmarks.machine import MIB
from benchmarks.report import TITLES, hardware
from benchmarks.results import Results, Row, mean_speedup

# Okabe and Ito's colours, which colour-blind readers can tell apart, and a nudge off the line so
# that equal speed-ups do not hide each other.
MARKS = {
    "tiny": ("o", "#E69F00", -0.14),
    "cache": ("D", "#009E73", 0),
    "memory": ("s", "#0072B2", 0.14),
}
MOST_CASES = 30  # In a panel; the worst are kept.
STYLE = {"font.size": 9.5, "svg.hashsalt": "acl_cy", "axes.edgecolor": "0.7", "text.color": "0.15"}


def draw_family(axes: Axes, family: str, rows: list[Row]) -> None:
    speedups: dict[str, dict[str, float]] = {}
    for row in rows:
        if speedup := row.speedup():
            speedups.setdefault(row.case, {})[row.size] = speedup
    cases = list(speedups)
    if len(cases) > MOST_CASES:
        cases = sorted(cases, key=lambda case: min(speedups[case].values()))[:MOST_CASES]
    for y, case in enumerate(cases):
        values = speedups[case].values()
        axes.plot([min(1, *values), max(1, *values)], [y, y], color="0.85", linewidth=1.5)
        for size, speedup in speedups[case].items():
            marker, colour, nudge = MARKS[size]
            axes.plot(speedup, y + nudge, marker, color=colour, markersize=5.5, label=size)
    axes.axvline(1, color="0.25", linewidth=1, zorder=1)
    axes.set_title(f"{family}: {mean_speedup(rows):.1f}x", loc="left", fontweight="bold")
    axes.set_yticks(range(len(cases)), cases)
    axes.set_ylim(len(cases) - 0.4, -0.6)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_locator(LogLocator(base=2, numticks=8))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[["left", "top", "right"]].set_visible(False)


def draw(results: Results, path: Path) -> None:
    """Write a PNG or an SVG. The results must hold a speed-up."""
    families = {name: rows for name, rows in results.by_family().items() if mean_speedup(rows)}
    longest = min(max(len({row.case for row in rows}) for rows in families.values()), MOST_CASES)
    across, down = min(len(families), 3), (len(families) + 2) // 3
    peers = ", ".join(TITLES[peer] for peer in results.peers)
    with matplotlib.rc_context(STYLE):
        figure = Figure((13, 1.4 + down * (0.6 + 0.27 * longest)))
        figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.1)
        first = None
        for number, (family, rows) in enumerate(families.items(), 1):
            axes = figure.add_subplot(down, across, number, sharex=first)
            first = first or axes
            draw_family(axes, family, rows)
        figure.suptitle(
            f"acl_cy against the fastest of {peers} in each case: "
            f"geometric mean {mean_speedup(results.rows):.1f}x",
            fontsize=13,
            fontweight="bold",
        )
        marks = {line.get_label(): line for axes in figure.axes for line in axes.lines}
        labels = {
            "tiny": "a few hundred elements",
            "cache": f"in cache ({results.traffic['cache'] / MIB:g} MiB)",
            "memory": f"far beyond it ({results.traffic['memory'] / MIB:g} MiB)",
        }
        shown = [size for size in labels if size in marks]
        figure.legend(
            [marks[size] for size in shown],
            [labels[size] for size in shown],
            loc="outside lower center",
            ncols=3,
            frameon=False,
            title=f"Speed-up of the allocating call on {hardware(results)}",
        )
        figure.savefig(path, dpi=130, metadata={"Date": None})
