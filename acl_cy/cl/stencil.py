"""The stencil engine's kernel, specialised on a fold, its types and a work-item's share."""

from collections.abc import Sequence

from acl_cy.cl.device import Traits
from acl_cy.cl.element import TYPES, UNSIGNED, Instruction, function
from acl_cy.cl.recipe import Recipe
from acl_cy.core import DataType

# In the order of Fold, in stencil.pxd.
FOLDS = ("BLEND", "SUM", "SQUARES", "LARGEST", "WHERE", "NEAREST", "CROP")
TABLE_WORDS = 52


def stencil_recipe(
    traits: Traits,
    fold: int,
    working: int,
    src_size: int,
    dst_size: int,
    load: Sequence[Sequence[int]],
    store: Sequence[Sequence[int]],
    lanes: int,
    rows: int,
    taps: int,
    packed: bool,
    interleaved: bool,
    deep: bool,
    unaligned: bool,
    wide: bool,
) -> Recipe:
    """The arguments are explained at the top of stencil.cl."""
    number = TYPES[DataType(working)]
    macros = {
        **{name: FOLDS[fold] == name for name in FOLDS},
        "NUMBER": number.name,
        "AS_NUMBER(bits)": f"as_{number.name}(({UNSIGNED[number.size]})(bits))",
        "AS_BITS": f"as_{UNSIGNED[number.size]}",
        "LOWEST": "-INFINITY" if number.is_float else f"({number.limits[0]})",
        "USES_DOUBLE": traits.has_double,
        "SRC_SIZE": src_size,
        "DST_SIZE": dst_size,
        "CHANNELS": lanes,
        "ROWS": rows,
        "TAPS": taps,
        "PACKED": packed,
        "INTERLEAVED": interleaved,
        "DEEP": deep,
        "UNALIGNED": unaligned,
    }
    conversions = (
        function(
            f"{name}(ulong v0, const offset_t *constants)", [*map(Instruction.decode, program)]
        )
        for name, program in (("from_source", load), ("to_result", store))
    )
    return Recipe("stencil", ["stencil"], wide, TABLE_WORDS, macros, generated="".join(conversions))
