"""Finding the fastest work-group size of each kernel."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyopencl

Group = tuple[int, ...]  # Empty to let the driver choose.

FORMAT_VERSION = 1
ROUNDS = 3
LAUNCHES = 4
MARGIN = 0.97  # A smaller gain over the default is noise.


class CLTuner:
    """Times each new kernel with several work-group sizes, and remembers the fastest.

    It never changes a result. Hand it to `CLScheduler.set_tuner`.

    Parameters
    ----------
    tune_new_kernels : bool
        If false, kernels that are not in the table keep their default size.

    Attributes
    ----------
    tuning_params_table : dict of str to tuple of int
        Work-group sizes, by device, kernel and amount of work.

    Examples
    --------
    >>> import acl_cy as acl
    >>> from acl_cy import cl
    >>> tuner = cl.CLTuner()
    >>> cl.CLScheduler.get().set_tuner(tuner)
    >>> _ = acl.cast(cl.to_device([1, 2, 3]), "float32")
    >>> len(tuner.tuning_params_table)
    1
    >>> cl.CLScheduler.get().set_tuner(None)
    """

    def __init__(self, tune_new_kernels: bool = True) -> None:
        self.tune_new_kernels = tune_new_kernels
        self.tuning_params_table: dict[str, Group] = {}

    def choose(
        self,
        config_id: str,
        candidates: Sequence[Group],
        queue: pyopencl.CommandQueue,
        launch: Callable[[Group], object] | None,
    ) -> Group:
        """One of `candidates`, the first being the default. `launch` is None if runs add up."""
        key = f"{queue.device.name.strip()}: {config_id}"
        if key not in self.tuning_params_table and self.tune_new_kernels and launch:
            times = [seconds_for(launch, group, queue) for group in candidates]
            times[0] *= MARGIN
            self.tuning_params_table[key] = candidates[times.index(min(times))]
        known = self.tuning_params_table.get(key, candidates[0])
        return known if known in candidates else candidates[0]

    def save_to_file(self, path: str | os.PathLike[str]) -> None:
        """Write the table as JSON."""
        saved = {"version": FORMAT_VERSION, "work_groups": dict(self.tuning_params_table)}
        Path(path).write_text(json.dumps(saved, indent=1, sort_keys=True), encoding="utf-8")

    def load_from_file(self, path: str | os.PathLike[str]) -> None:
        """Add a saved table to this one. An entry that its kernel cannot use is ignored."""
        try:
            saved = json.loads(Path(path).read_text(encoding="utf-8"))
            if saved["version"] != FORMAT_VERSION:
                raise ValueError(f"its version is {saved['version']!r}, not {FORMAT_VERSION}")
            table = {key: tuple(map(int, group)) for key, group in saved["work_groups"].items()}
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"{os.fspath(path)} is not a CLTuner's file: {error!r}") from error
        self.tuning_params_table.update(table)


def seconds_for(
    launch: Callable[[Group], object], group: Group, queue: pyopencl.CommandQueue
) -> float:
    """The best of a few rounds, since the first may include compiling for this size."""
    times = []
    for _ in range(ROUNDS):
        queue.finish()
        start = perf_counter()
        for _ in range(LAUNCHES):
            launch(group)
        queue.finish()
        times.append(perf_counter() - start)
    return min(times)
