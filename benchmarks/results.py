"""What a run measured, and its JSON form."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean, median, median_low

from benchmarks.contenders import LIMIT, OURS

FORMAT_VERSION = 1
SIZES = ("tiny", "cache", "memory")


@dataclass
class Outcome:
    """One contender on one problem: seconds a call in each round, or a fault, for each form."""

    samples: dict[str, list[float]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def seconds(self, form: str | None = None) -> float | None:
        """The median time of a form, or else of the fastest one."""
        chosen = (times for label, times in self.samples.items() if form in (None, label))
        return min((median_low(times) for times in chosen if times), default=None)


@dataclass
class Row:
    """One case at one size."""

    family: str
    case: str
    size: str
    shapes: str
    traffic: int
    streaming: bool
    outcomes: dict[str, Outcome]
    bandwidth: float | None = None  # Of the copy that took its turn in this row's rounds.

    @property
    def title(self) -> str:
        return f"{self.family} {self.case} ({self.size})"

    def seconds(self, contender: str) -> float | None:
        outcome = self.outcomes.get(contender, Outcome())
        return outcome.seconds("call" if contender == OURS else None)

    @property
    def best_peer(self) -> str | None:
        peers = (name for name in self.outcomes if name not in (OURS, LIMIT))
        times = {peer: seconds for peer in peers if (seconds := self.seconds(peer))}
        return min(times, key=times.__getitem__, default=None)

    def speedup(self, peer: str | None = None) -> float | None:
        """Over a peer, or else over the fastest one."""
        ours, theirs = self.seconds(OURS), self.seconds(peer or self.best_peer or "")
        return theirs / ours if ours and theirs else None


@dataclass
class Results:
    device: str
    cpu: str
    threads: int
    seed: int
    rounds: int
    traffic: dict[str, int]  # Bytes read and written, by size.
    sweep: bool
    contenders: dict[str, dict[str, str]] = field(default_factory=dict)  # Facts, or an "error".
    bandwidths: list[float] = field(default_factory=list)  # Bytes read and written a second.
    import_seconds: float | None = None
    upload: Row | None = None
    rows: list[Row] = field(default_factory=list)

    @property
    def peers(self) -> list[str]:
        """Those that could start."""
        started = (name for name, facts in self.contenders.items() if "error" not in facts)
        return [name for name in started if name not in (OURS, LIMIT)]

    def by_family(self) -> dict[str, list[Row]]:
        families: dict[str, list[Row]] = {}
        for row in self.rows:
            families.setdefault(row.family, []).append(row)
        return families

    @property
    def bandwidth(self) -> float | None:
        return median(self.bandwidths) if self.bandwidths else None

    def share_of_bandwidth(self, row: Row) -> float | None:
        seconds, limit = row.seconds(OURS), row.bandwidth or self.bandwidth
        return row.traffic / seconds / limit if seconds and limit else None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"version": FORMAT_VERSION, **asdict(self)}))

    @classmethod
    def load(cls, path: Path) -> "Results":
        fields = json.loads(path.read_text())
        if not isinstance(fields, dict) or fields.pop("version", None) != FORMAT_VERSION:
            raise ValueError(f"{path} does not hold results of format version {FORMAT_VERSION}")
        upload = [fields["upload"]] if fields["upload"] else []
        for row in fields["rows"] + upload:
            row["outcomes"] = {name: Outcome(**each) for name, each in row["outcomes"].items()}
        fields["rows"] = [Row(**row) for row in fields["rows"]]
        fields["upload"] = Row(**upload[0]) if upload else None
        return cls(**fields)


def mean_speedup(rows: Iterable[Row]) -> float | None:
    """The geometric mean over the fastest peer of each row, with the sizes weighed evenly."""
    by_size: dict[str, list[float]] = {}
    for row in rows:
        if speedup := row.speedup():
            by_size.setdefault(row.size, []).append(speedup)
    return geometric_mean(map(geometric_mean, by_size.values())) if by_size else None
