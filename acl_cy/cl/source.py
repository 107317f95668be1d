"""The source of an engine's program: macros, the fixed .cl files, and one generated function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from acl_cy._native.cl.programs import ARGUMENT_LIMIT, SOURCE_LIMIT
from acl_cy.cl.element import TYPES, UNSIGNED, Instruction, element_function
from acl_cy.core import DataType

if TYPE_CHECKING:
    from acl_cy.cl.device import Traits

PACK_BYTES = 16
POINTER_BYTES = 8
TEAM = 32
TILE_BYTES = 16 << 10  # Half of the local memory that every device has.

# In the order of KernelName, in programs.pxd.
KERNELS: dict[str, list[str | None]] = {
    "map": ["map_walk", None, "map_dense", "map_transpose"],
    "join": ["join_walk", "join_columns"],
    "index": ["index_walk", "index_columns", None, None, "index_check"],
}
FILES = {
    "map": ["walk", "map"],
    "join": ["walk", "columns", "join"],
    "index": ["lookup", "walk", "columns", "index"],
}


@cache
def read_source(name: str) -> str:
    return f'#line 1 "{name}.cl"\n' + (files("acl_cy.cl") / "kernels" / f"{name}.cl").read_text()


@dataclass(frozen=True)
class Variant:
    """All that an engine's program is specialised on. See the struct in programs.pxd."""

    pieces: int
    word: int
    unaligned: bool
    wide: bool
    index_type: DataType
    index_swapped: bool
    program: Sequence[Instruction]

    @property
    def engine(self) -> str:
        if self.index_type != DataType.UNKNOWN:
            return "index"
        return "map" if self.pieces == 1 else "join"

    @property
    def offset_bytes(self) -> int:
        return 8 if self.wide else 4

    def __str__(self) -> str:
        """A name for the tuner's table."""
        parts = [*map(str, self.program)] or [f"move-{self.word}"]
        parts += [self.index_type.name] * (self.engine == "index")
        parts += [f"{self.pieces}-pieces"] * (self.engine == "join")
        return " ".join(parts + ["unaligned"] * self.unaligned + ["wide"] * self.wide)

    def numbers(self, traits: Traits) -> dict[str, int]:
        """The macros that are numbers. The host reads some of them too."""
        src_size = self.word or TYPES[self.program[0].operand].size
        dst_size = self.word or TYPES[self.program[-1].result].size
        lanes = 1 if self.unaligned else PACK_BYTES // max(src_size, dst_size)
        sources = min(self.pieces, SOURCE_LIMIT)
        room = min(traits.argument_bytes, ARGUMENT_LIMIT) - (sources + 3) * POINTER_BYTES
        # By measurement: narrow words, which take many registers, do better in smaller groups, and
        # four scattered loads a work-item are enough.
        group = min(traits.group, 128) if self.word in (1, 2) else traits.group
        unroll = traits.unroll
        if self.word == 1 and unroll > 1:
            unroll *= 2
        elif self.word == 4 and self.engine == "index":
            unroll = 1
        return {
            "SRC_SIZE": src_size,
            "DST_SIZE": dst_size,
            "MOVES_ONLY": not self.program,
            "USES_DOUBLE": any(instruction.uses_double for instruction in self.program),
            "CONSTANTS": max(1, sum(instruction.constant_count for instruction in self.program)),
            "UNALIGNED": self.unaligned,
            "INDEX_SWAPPED": self.index_swapped,
            "LANES": lanes,
            "FEW_LANES": min(lanes, 4),
            "TEAM": TEAM,
            "UNROLL": unroll,
            "DENSE_UNROLL": traits.unroll,
            "BANDS": 8 if traits.unroll > 1 else 1,
            "GROUP": group,
            "TILE": TILE_BYTES // max(src_size, 4),
            "MAX_TILE_HEIGHT": min(64 if src_size <= 4 else 32, group),
            "SOURCES": sources,
            "TABLE_WORDS": min(48 + 18 * self.pieces, room // self.offset_bytes),
        }

    def source(self, traits: Traits) -> str:
        numbers = self.numbers(traits)
        macros: dict[str, object] = {name: int(value) for name, value in numbers.items()}
        macros["SRC_BITS"] = UNSIGNED.get(numbers["SRC_SIZE"], "")
        macros["EACH_SOURCE(f)"] = " ".join(f"f({i})" for i in range(numbers["SOURCES"]))
        if self.engine == "index":
            macros["INDEX_T"] = TYPES[self.index_type].name
        signed = "long" if self.wide else "int"
        return "\n".join(
            [
                *(f"#define {name} {value}" for name, value in macros.items()),
                f"typedef u{signed} offset_t;\ntypedef {signed} stride_t;",
                *map(read_source, ["pack", "opcodes"]),
                element_function(self.program),
                *map(read_source, ["layout", *FILES[self.engine]]),
            ]
        )
