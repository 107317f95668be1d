"""How an engine describes the kernel that it wants built."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from acl_cy.cl.element import TYPES, UNSIGNED, Instruction, conversion
from acl_cy.cl.source import read_source
from acl_cy.core import ConvertPolicy, DataType, RoundingPolicy

COMMON_FILES = ["pack", "opcodes", "layout"]
COMMON_MACROS = {
    "USES_DOUBLE": False,
    "UNALIGNED": False,
    "LANES": 1,
    "SRC_SIZE": 4,
    "DST_SIZE": 4,
    "MOVES_ONLY": True,
}


@dataclass(frozen=True)
class Recipe:
    """A kernel whose arguments are a Table of `table_words` offsets, then buffers.

    Its source is the macros, the common files, the `libraries`, the `generated` text, and `files`.
    """

    name: str
    files: Sequence[str]
    wide: bool
    table_words: int
    macros: Mapping[str, object] = field(default_factory=dict)
    libraries: Sequence[str] = ()
    generated: str = ""

    @property
    def table_bytes(self) -> int:
        return self.table_words * (8 if self.wide else 4)

    def source(self) -> str:
        macros = {**COMMON_MACROS, "TABLE_WORDS": self.table_words, **self.macros}
        signed = "long" if self.wide else "int"
        return "\n".join(
            [
                *(f"#define {name} {macro_text(value)}" for name, value in macros.items()),
                f"typedef u{signed} offset_t;\ntypedef {signed} stride_t;",
                *map(read_source, [*COMMON_FILES, *self.libraries]),
                self.generated,
                *map(read_source, self.files),
            ]
        )


def macro_text(value: object) -> str:
    return str(int(value) if isinstance(value, int) else value)


def converter(
    name: str,
    source: DataType,
    target: DataType,
    rounding: RoundingPolicy = RoundingPolicy.TO_ZERO,
) -> str:
    """A function that does a saturating `cast`, between the types that TYPES names."""
    operand, result = TYPES[source], TYPES[target]
    instruction = Instruction("convert", source, target, ConvertPolicy.SATURATE, rounding)
    value = "x" if source == target else conversion(instruction)
    return (
        f"INLINE {result.name} {name}({operand.name} x)\n{{\n"
        f"    const ulong bits = as_{UNSIGNED[operand.size]}(x);\n"
        f"    return {value};\n}}\n"
    )
