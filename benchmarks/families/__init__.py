"""The case table: one module for each family of operators.

A module has a function for each operator, which spells it for every contender, and a list of cases.
A case is one line, and runs at every size. ONNX Runtime's spellings are graphs in ONNX's text
syntax. A peer with no spelling is reported as unable to do the case.
"""

from benchmarks.families import (
    cast,
    concatenate,
    elementwise,
    gather,
    images,
    layout,
    reduce,
    scatter,
    sort,
)

FAMILIES = {
    "cast": cast.CASES,
    "gather": gather.CASES,
    "concatenate": concatenate.CASES,
    "layout": layout.CASES,
    "reduce": reduce.CASES,
    "elementwise": elementwise.CASES,
    "fuse": elementwise.FUSED_CASES,
    "scatter": scatter.CASES,
    "sort": sort.CASES,
    "images": images.CASES,
}
