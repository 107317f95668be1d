"""Contenders taking turns at a problem."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.contenders import LIMIT, OURS, Contender
from benchmarks.problem import Problem
from benchmarks.results import Outcome
from benchmarks.worker import ContenderError, Worker

# A peer's form whose best of two rounds is this many times slower than the leading peer cannot
# decide a result, and sits out the other rounds. Most of a run's time would go to these.
HOPELESS = 1.7
Outcomes = dict[str, Outcome]


class Race:
    """The contenders' processes, of which at most one runs while anything is timed."""

    def __init__(self, contenders: Sequence[type[Contender]], threads: int) -> None:
        self.workers = {each.name: Worker(each, threads) for each in contenders}

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()

    def greet(self) -> dict[str, dict[str, str]]:
        """Each contender's facts. One that cannot start has an "error", and takes no part."""
        facts = {}
        for name, worker in list(self.workers.items()):
            try:
                facts[name] = worker.receive()
            except ContenderError as error:
                facts[name] = {"error": str(error)}
                self.workers.pop(name).close()
        return facts

    def check(
        self, names: Sequence[str], problem: Problem, folder: Path, at_once: bool
    ) -> Outcomes:
        """Have contenders load a problem and check their values."""
        outcomes = {name: Outcome() for name in names if name in self.workers}
        for group in [list(outcomes)] if at_once else [[name] for name in outcomes]:
            for name in group:
                with faults_noted(outcomes[name]):
                    self.workers[name].send("check", problem, folder)
            for name in group:
                with faults_noted(outcomes[name]):
                    right, outcomes[name].faults = self.workers[name].receive()
                    outcomes[name].samples = {label: [] for label in right}
        return outcomes

    def time(self, outcomes: Outcomes, rounds: int, duration: float) -> None:
        """Add to each form's samples, in rounds that alternate in direction."""
        order = list(outcomes)
        for _ in range(rounds):
            in_the_running = contention(outcomes)
            for name in order:
                samples = outcomes[name].samples
                labels = [label for label in samples if in_the_running(name, samples[label])]
                if labels:
                    with faults_noted(outcomes[name]):
                        self.workers[name].send("sample", labels, duration)
                        for label, seconds in zip(
                            labels, self.workers[name].receive(), strict=True
                        ):
                            samples[label].append(seconds)
            order.reverse()


def contention(outcomes: Outcomes) -> Callable[[str, list[float]], bool]:
    """A test of whether a contender's form with these samples needs more."""
    peers = [name for name in outcomes if name not in (OURS, LIMIT)]
    lead = min(filter(None, (outcomes[peer].seconds() for peer in peers)), default=0.0)
    return lambda name, times: name not in peers or len(times) < 2 or min(times) < HOPELESS * lead


@contextmanager
def faults_noted(outcome: Outcome) -> Iterator[None]:
    """One contender's failure ends its part in this problem, and nothing else."""
    try:
        yield
    except ContenderError as error:
        outcome.samples = {}
        outcome.faults["process"] = str(error)
