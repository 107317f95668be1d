"""What a call through the Cython API costs, beyond the work that it asks for."""

import importlib
import os
import shutil
import subprocess
import sys
import timeit
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Column, Table

import acl_cy
from benchmarks import machine

ELEMENTS = 16
CALLS, ROUNDS = 20_000, 50
TARGET_NS = 50


def build(folder: str) -> ModuleType:
    source = shutil.copy(Path(__file__).with_name("native_calls.pyx"), folder)
    environment = {
        **os.environ,
        "CPPFLAGS": f'-I"{acl_cy.get_include()}"',
        "PYTHONPATH": str(Path(acl_cy.__file__).parents[1]),
    }
    command = [sys.executable, "-m", "Cython.Build.Cythonize", "-q", "-i", source]
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    sys.path.append(folder)
    return importlib.import_module("native_calls")


def cases() -> dict[str, tuple[str, np.ndarray, np.ndarray]]:
    """By title: the call, and its two inputs."""
    floats, pixels = np.arange(64, dtype=np.float32), np.arange(64, dtype=np.uint8)
    indices, half = np.arange(ELEMENTS)[::-1].copy(), ELEMENTS // 2
    table = {}
    for layout, step in [("packed", 1), ("strided", 2)]:
        table |= {
            f"cast, {layout}": ("CAST", pixels[::step][:ELEMENTS], indices),
            f"gather, {layout}": ("GATHER", floats[::step], indices),
            f"concatenate, {layout}": ("CONCATENATE", floats[::step][:half], floats[-half:]),
        }
    return table | {
        "view_index": ("VIEW_INDEX", floats.reshape(4, 4, 4), floats),
        "run_kernel, two views": ("RUN_KERNEL", floats, floats),
    }


def main() -> int:
    with TemporaryDirectory() as folder:
        calls = build(folder)
    figures = [Column(title, justify="right") for title in ("call", "plain C", "overhead")]
    title = f"Nanoseconds, for {ELEMENTS} elements, on {machine.cpu_name()}"
    table = Table("case", *figures, f"under {TARGET_NS}", title=title, box=box.SIMPLE)
    wrong = False
    for name, (call, *inputs) in cases().items():
        results, times = np.zeros((2, ELEMENTS), np.float32), []
        for result, with_acl in zip(results, (True, False), strict=True):
            loop = partial(calls.repeat, calls.Call[call], (*inputs, result), with_acl, CALLS)
            times.append(min(timeit.repeat(loop, number=1, repeat=ROUNDS)) / CALLS * 1e9)
        overhead = times[0] - times[1]
        verdict = "met" if overhead < TARGET_NS else "NOT MET"
        if not np.array_equal(*results):
            wrong, verdict = True, "WRONG VALUES"
        table.add_row(name, *(f"{time:.0f}" for time in (*times, overhead)), verdict)
    Console().print(table)
    return int(wrong)
