"""Building programs. pyopencl, or the driver, keeps their binaries on disk."""

from __future__ import annotations

import ctypes
import sqlite3
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import pyopencl
import pyopencl._cl

from acl_cy._native.cl.driver import Kernel, refuse_after_fork, set_entry_points
from acl_cy._native.cl.programs import Kernels
from acl_cy.cl.device import Traits
from acl_cy.cl.element import Instruction
from acl_cy.cl.recipe import Recipe
from acl_cy.cl.source import KERNELS, Variant
from acl_cy.core import DataType

BUILDING = threading.Lock()  # The filter of warnings is shared by all threads.


def entry_point(name: str) -> int:
    """The address of a function of the OpenCL library that pyopencl is linked to."""
    return ctypes.cast(ctypes.CDLL(pyopencl._cl.__file__)[name], ctypes.c_void_p).value or 0


set_entry_points(entry_point("clSetKernelArg"), entry_point("clEnqueueNDRangeKernel"))


@contextmanager
def disk_cache() -> Iterator[None]:
    """Explain the errors of pyopencl's caches. That of binaries fails with a KeyError."""
    try:
        yield
    except (KeyError, OSError, sqlite3.Error) as error:
        raise RuntimeError(
            "pyopencl cannot write its cache; set XDG_CACHE_HOME to a folder that it can write to, "
            "or set PYOPENCL_NO_CACHE=1"
        ) from error


def new_kernel(program: pyopencl.Program, name: str) -> pyopencl.Kernel:
    with disk_cache():
        return pyopencl.Kernel(program, name)


def build_program(
    context: pyopencl.Context, device: pyopencl.Device, source: str, options: Sequence[str]
) -> pyopencl.Program:
    """Silent on success. A failure raises ValueError with the compiler's log."""
    refuse_after_fork()
    with BUILDING, disk_cache(), warnings.catch_warnings():
        warnings.simplefilter("ignore", pyopencl.CompilerWarning)
        try:
            program = pyopencl.Program(context, source)
            program.build(["-w", *options], [device])
        except pyopencl.Error as error:
            raise ValueError(f"the OpenCL program does not build: {error}") from None
    return program


def largest_group(kernel: pyopencl.Kernel, device: pyopencl.Device) -> int:
    return kernel.get_work_group_info(pyopencl.kernel_work_group_info.WORK_GROUP_SIZE, device)


def engine_options(traits: Traits) -> list[str]:
    return ["-cl-fp32-correctly-rounded-divide-sqrt"] if traits.divides_exactly else []


def build_recipe(
    context: pyopencl.Context,
    device: pyopencl.Device,
    traits: Traits,
    write_recipe: Callable[..., Recipe],
    *arguments: object,
) -> Kernel:
    recipe = write_recipe(traits, *arguments)
    built = build_program(context, device, recipe.source(), engine_options(traits))
    kernel = new_kernel(built, recipe.name)
    return Kernel(recipe.name, kernel, recipe.table_bytes, largest_group(kernel, device))


def build_engine(
    context: pyopencl.Context,
    device: pyopencl.Device,
    traits: Traits,
    pieces: int,
    word: int,
    unaligned: int,
    wide: int,
    index_type: int,
    index_swapped: int,
    instructions: Sequence[Sequence[int]],
) -> Kernels:
    """What a ProgramCache calls, with the fields of a Variant."""
    program = [Instruction.decode(fields) for fields in instructions]
    variant = Variant(
        pieces,
        word,
        bool(unaligned),
        bool(wide),
        DataType(index_type),
        bool(index_swapped),
        program,
    )
    built = build_program(context, device, variant.source(traits), engine_options(traits))
    numbers = variant.numbers(traits)

    def wrap(name: str) -> Kernel:
        kernel = new_kernel(built, name)
        table_bytes = numbers["TABLE_WORDS"] * variant.offset_bytes
        return Kernel(f"{name} {variant}", kernel, table_bytes, largest_group(kernel, device))

    kernels = [wrap(name) if name else None for name in KERNELS[variant.engine]]
    return Kernels(kernels, variant.wide, numbers)
