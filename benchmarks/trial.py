"""One contender's attempt at one problem: check its values, then time it."""

import math
import timeit
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.contenders import Contender, Names
from benchmarks.problem import Array, Problem, Spelling

WRONG = "wrong values"
SELF_WARMING = 0.02  # Seconds. Beside a call this long, waking a thread pool costs nothing.


def write_fixture(problem: Problem, folder: Path, rng: np.random.Generator) -> None:
    """Save a problem's inputs and its right result, for every contender to read."""
    folder.mkdir()
    bases = [array.draw(rng) for array in problem.arrays()]
    with open(folder / "inputs", "wb") as file:
        for base in bases:
            base.tofile(file)
    numpy = Contender(threads=1)
    reference = next(iter(numpy.forms(problem).values()))
    expected = evaluate(reference, bind(numpy, problem, bases))
    np.save(folder / "expected.npy", np.asarray(as_bits(expected), order=problem.order))
    (folder / "dtype").write_text(expected.dtype.name)  # The .npy format has no bfloat16.


def read_fixture(problem: Problem, folder: Path) -> tuple[list[NDArray[Any]], NDArray[Any]]:
    """The inputs, in memory of this process's own, and the right result."""
    bases = [np.empty(array.shape, array.dtype) for array in problem.arrays()]
    with open(folder / "inputs", "rb") as file:
        for base in bases:
            file.readinto(base.view(np.uint8).data)
    expected = np.load(folder / "expected.npy", mmap_mode="r")
    return bases, expected.view((folder / "dtype").read_text())


def bind(contender: Contender, problem: Problem, bases: list[NDArray[Any]]) -> Names:
    """All the names that a contender's statements can use."""
    remaining = iter(bases)

    def hold(recipe: Array) -> Any:
        base = next(remaining)
        return base if recipe.on_host else contender.hold(base, recipe)

    names = {name: contender.constant(value) for name, value in problem.constants.items()}
    for name, each in problem.inputs.items():
        names[name] = [hold(member) for member in each] if isinstance(each, list) else hold(each)
    return contender.names | names


def evaluate(spelling: Spelling, names: Names) -> Any:
    exec(spelling.setup, names)
    if spelling.result:
        exec(spelling.statement, names)
    return eval(spelling.result or spelling.statement, names)


def as_bits(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(f"u{array.itemsize}")


def agrees(result: NDArray[Any], expected: NDArray[Any], problem: Problem) -> bool:
    if (result.dtype, result.shape) != (expected.dtype, expected.shape):
        return False
    if not (problem.atol or problem.rtol):
        return np.array_equal(as_bits(result), as_bits(expected))
    in_blocks: Any = ["buffered", "external_loop"]
    blocks = np.nditer([result, expected], in_blocks, op_dtypes=[float, float], casting="unsafe")
    return all(np.allclose(a, b, problem.rtol, problem.atol, equal_nan=True) for a, b in blocks)


def summarize(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:200]


class Stopwatch:
    """Times batches of a statement, compiled into the loop so that no wrapper is timed too."""

    def __init__(self, statement: str, names: Names, contender: Contender) -> None:
        def clock() -> float:
            contender.synchronize()
            return perf_counter()

        self.timer = timeit.Timer(statement, timer=clock, globals=names)
        self.fastest = math.inf

    def sample(self, duration: float) -> float:
        """Seconds a call, over about `duration` seconds, after as long again to warm up."""
        seconds = self.batch(duration) if self.fastest == math.inf else None
        if self.fastest < SELF_WARMING:
            self.batch(duration)
            return self.batch(duration)
        return seconds or self.batch(duration)

    def batch(self, duration: float) -> float:
        # Sized by the fastest batch so far: one stall must not shrink the next to a single call.
        calls = 1 + int(duration / self.fastest)
        seconds = self.timer.timeit(calls) / calls
        self.fastest = min(self.fastest, seconds)
        return seconds


class Trial:
    """The forms of a problem that a contender gets right, and the faults of the rest."""

    def __init__(self, contender: Contender, problem: Problem, folder: Path) -> None:
        self.stopwatches: dict[str, Stopwatch] = {}
        self.faults: dict[str, str] = {}
        forms = contender.forms(problem)
        if not forms:
            return
        bases, expected = read_fixture(problem, folder)
        shared = bind(contender, problem, bases)
        for label, form in forms.items():
            names = dict(shared)
            try:
                spelling = contender.adapt(form, names, expected)
                result = contender.download(evaluate(spelling, names))
            except Exception as error:
                self.faults[label] = summarize(error)
                continue
            if agrees(result, expected, problem):
                self.stopwatches[label] = Stopwatch(spelling.statement, names, contender)
            else:
                self.faults[label] = WRONG
