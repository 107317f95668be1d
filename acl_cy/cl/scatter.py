"""The kernels of a SCATTER step."""

from __future__ import annotations

from typing import TYPE_CHECKING

from acl_cy.cl.element import OPCODES, SHORT_FLOATS, TYPES, Instruction, evaluate_function
from acl_cy.cl.recipe import Recipe
from acl_cy.core import ConvertPolicy, DataType, RoundingPolicy

if TYPE_CHECKING:
    from acl_cy.cl.device import Traits

ROUNDS = 8  # The pairs that a work-item of the sort has.
TABLE_WORDS = 96


def combination(opcode: str, stored: DataType) -> list[Instruction]:
    """A program of two operands, which computes 16-bit floats in float32."""
    rules = ConvertPolicy.WRAP, RoundingPolicy.TO_ZERO
    loads = [Instruction("load", stored, stored, *rules, (i,)) for i in (0, 1)]
    if stored not in SHORT_FLOATS:
        return [*loads, Instruction(opcode, stored, stored, *rules, (0, 1))]
    return [
        *loads,
        *(Instruction("convert", stored, DataType.F32, *rules, (i,)) for i in (0, 1)),
        Instruction(opcode, DataType.F32, DataType.F32, *rules, (2, 3)),
        Instruction("convert", DataType.F32, stored, *rules, (4,)),
    ]


def radix_recipe(traits: Traits, name: str, wide: bool) -> Recipe:
    return Recipe(name, ["pair", "radix"], wide, 3, {"GROUP": traits.group, "ROUNDS": ROUNDS})


def scatter_recipe(
    traits: Traits,
    name: str,
    word: int,
    opcode: int,
    data_type: int,
    depth: int,
    index_type: int,
    index_swapped: bool,
    unaligned: bool,
    wide: bool,
) -> Recipe:
    """Elements of OPAQUE type are only moved."""
    stored = DataType(data_type)
    combines = stored != DataType.OPAQUE
    macros = {
        "USES_DOUBLE": stored == DataType.F64,
        "UNALIGNED": unaligned,
        "INDEX_T": TYPES[DataType(index_type)].name,
        "INDEX_SWAPPED": index_swapped,
        "DEPTH": depth,
        "WORD": word,
        "COMBINES": combines,
        "SIZE": TYPES[stored].size if combines else word,
        "UNROLL": traits.unroll,
    }
    generated = evaluate_function(combination(OPCODES[opcode], stored)) if combines else ""
    files = ["pair", "lookup", "scatter"]
    return Recipe(name, files, wide, TABLE_WORDS, macros, ["arithmetic"], generated)
