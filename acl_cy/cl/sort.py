"""The kernels of the sort engine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from acl_cy.cl.recipe import Recipe

if TYPE_CHECKING:
    from acl_cy.cl.device import Traits

TABLE_WORDS = 16 + 3 + 6 + 6 * 5  # A Pass whose rows have seven dimensions.


def sort_recipe(
    traits: Traits, merges: bool, size: int, entry_size: int, unaligned: bool, wide: bool
) -> Recipe:
    macros = {
        "SRC_SIZE": size,
        "ENTRY_SIZE": entry_size,
        "GROUP": min(traits.group, 2048 // entry_size),
        "UNALIGNED": unaligned,
        "INDEX_T": "long",
    }
    return Recipe("merge_runs" if merges else "sort_tiles", ["sort"], wide, TABLE_WORDS, macros)
