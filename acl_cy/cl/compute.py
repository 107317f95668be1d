"""The kernel of a COMPUTE step."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING

from acl_cy._native.cl.programs import ARGUMENT_LIMIT
from acl_cy.cl.element import Instruction, evaluate_function
from acl_cy.cl.recipe import Recipe
from acl_cy.cl.source import POINTER_BYTES

if TYPE_CHECKING:
    from acl_cy.cl.device import Traits

MAX_TILE_HEIGHT = 64
TURNED = 7  # Of Access, in compute.cl.


def decode_program(structure: bytes) -> list[Instruction]:
    return [Instruction.decode(fields) for fields in struct.iter_unpack("8h", structure)]


def choice(values: Sequence[int]) -> str:
    """An expression that folds to `values[view]`."""
    return f"({''.join(f'view == {i} ? {value} : ' for i, value in enumerate(values))}0)"


def compute_recipe(
    traits: Traits,
    structure: bytes,
    sizes: bytes,
    accesses: bytes,
    rank: int,
    lanes: int,
    unroll: int,
    tile: int,
    ragged: bool,
    unaligned: bool,
    wide: bool,
) -> Recipe:
    """For a program and a Scheme: see cl/compute.pyx."""
    program = decode_program(structure)
    constants = sum(instruction.constant_count for instruction in program)
    words = (9 if tile else 5) + len(sizes) * (rank + 1) + 2 * (rank - 1) + constants
    table_bytes = words * (8 if wide else 4)
    if table_bytes > ARGUMENT_LIMIT:
        raise ValueError(f"one pass on OpenCL has no room for {constants} words of constants")
    spilled = table_bytes + (len(sizes) + 1) * POINTER_BYTES > traits.argument_bytes
    sources = [f"src{i}" if size else "0" for i, size in enumerate(sizes[:-1])]
    turned = [size for size, access in zip(sizes, accesses, strict=True) if access == TURNED]
    macros = {
        "USES_DOUBLE": any(instruction.uses_double for instruction in program),
        "UNALIGNED": unaligned,
        "OPERANDS": len(sources),
        "EACH_OPERAND(...)": " ".join(
            f"{{ const int view = {i}; __VA_ARGS__ }}" for i in range(len(sources))
        ),
        "SOURCE_PARAMETERS": "".join(f", Input {name}" for name in sources if name != "0"),
        "SOURCES": ", ".join([*sources, "dst"]),
        "SIZE_OF(view)": choice(sizes),
        "ACCESS_OF(view)": choice(accesses),
        "CONSTANTS": constants,
        "SPILLED": spilled,
        "RANK": rank,
        "LANES": lanes,
        "UNROLL": unroll,
        "RAGGED": ragged,
        "GROUP": traits.group,
        "TILE": tile,
        "TILES": len(turned),
        "CELL": "ulong" if 8 in turned else "uint",
        "MAX_TILE_HEIGHT": MAX_TILE_HEIGHT,
    }
    approximate = any(instruction.is_approximate for instruction in program)
    libraries = ["arithmetic", "functions"] if approximate else ["arithmetic"]
    generated = evaluate_function(program)
    return Recipe(
        "compute", ["compute"], wide, 1 if spilled else words, macros, libraries, generated
    )
