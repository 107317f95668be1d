"""The source of a REDUCE step's kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from acl_cy.cl.compute import decode_program
from acl_cy.cl.element import TYPES, UNSIGNED, function
from acl_cy.cl.recipe import Recipe
from acl_cy.core import DataType

if TYPE_CHECKING:
    from acl_cy.cl.device import Traits

# In the order of Kind, in plan/reduce.pxd.
KINDS = (
    *("SUM", "MEAN", "SUM_SQUARES", "PRODUCT"),
    *("SMALLEST", "LARGEST", "FIRST_SMALLEST", "FIRST_LARGEST", "RUNNING_SUM"),
    *("SOFTMAX", "LOG_SOFTMAX", "STANDARDIZE", "UNIT_RMS", "UNIT_LENGTH"),
)
SUMS = ("SUM", "MEAN", "SUM_SQUARES", "RUNNING_SUM", "UNIT_RMS", "UNIT_LENGTH")
INFINITY_BITS = {
    DataType.F16: "0x7c00",
    DataType.BFLOAT16: "0x7f80",
    DataType.F32: "0x7f800000",
    DataType.F64: "0x7ff0000000000000",
}
TABLE_WORDS = 160
DECLARATION = "{}(ulong v0, const offset_t *constants)"

# A view's element size, and its program's structure.
Conversion = tuple[int, bytes]


def type_definitions(kind: str, working: DataType, result: DataType) -> dict[str, str]:
    value, is_extreme = TYPES[working], kind.endswith(("SMALLEST", "LARGEST"))
    if is_extreme:
        bits = UNSIGNED[value.size]
        chosen = "ulong" if kind.startswith("FIRST") else bits
        return {"Value": bits, "Key": UNSIGNED[max(value.size, 4)], "Result": chosen}
    wide = value.name if value.is_float else "ulong"
    return {
        "Value": value.name,
        "Partial": "int" if value.size < 4 else wide,
        "Wide": wide,
        "Result": TYPES[result].name,
    }


def reduce_recipe(
    traits: Traits,
    kind: int,
    working: int,
    result: int,
    uses_double: bool,
    layout: tuple[int, ...],
    conversions: tuple[Conversion, ...],
) -> Recipe:
    """`conversions` are the result's, the input's, and any weight's and bias's."""
    lanes, unroll, by_rows, nested, unaligned, whole_packs, wide = layout
    value = TYPES[DataType(working)]
    is_quantized = any(each.opcode == "dequantize" for each in decode_program(conversions[1][1]))
    types = type_definitions(KINDS[kind], DataType(working), DataType(result))
    sizes = zip(("DST", "SRC", "WEIGHT", "BIAS"), conversions, strict=False)
    names = zip(
        ("write_result", "read_value", "read_weight", "read_bias"), conversions, strict=False
    )
    return Recipe(
        "reduce",
        ["sets", "totals", "moments", "reduce"],
        bool(wide),
        TABLE_WORDS,
        {
            **{name: number for number, name in enumerate(KINDS)},
            **{f"{view}_SIZE": size for view, (size, _) in sizes},
            "KIND": kind,
            "WEIGHTED": len(conversions) > 2,
            "USES_DOUBLE": uses_double,
            "IS_REAL": value.is_float,
            "IS_SIGNED": not value.name.startswith("u"),
            "INFINITY_BITS": INFINITY_BITS.get(DataType(working), 0),
            "LARGEST_VALUE": "DBL_MAX" if value.size == 8 else "FLT_MAX",
            "LEAST_NORMAL": "DBL_MIN" if value.size == 8 else "FLT_MIN",
            "SHRINK": "0x1p-532" if value.size == 8 else "0x1p-84f",
            "AS_VALUE(bits)": f"as_{types['Value']}(({UNSIGNED[value.size]})(bits))",
            "RESULT_BITS": f"as_{UNSIGNED[TYPES[DataType(result)].size]}",
            "ZEROS_ADD_NOTHING": KINDS[kind] in SUMS and not is_quantized,
            "WHOLE_PACKS": whole_packs,
            "LANES": lanes,
            "UNROLL": unroll,
            "BY_ROWS": by_rows,
            "NESTED": nested,
            "UNALIGNED": unaligned,
            "GROUP": traits.group,
            "GROUP_SHIFT": traits.group.bit_length() - 1,
        },
        libraries=["halves"],
        generated="".join(
            [
                *(f"typedef {definition} {name};\n" for name, definition in types.items()),
                *(
                    function(DECLARATION.format(name), decode_program(fields))
                    for name, (_, fields) in names
                ),
            ]
        ),
    )
