"""Arm Compute Library's function classes: NE* on the CPU, CL* on an OpenCL device."""

from acl_cy.functions.binding import IFunction
from acl_cy.functions.cast import CLCast, NECast
from acl_cy.functions.concatenate import (
    CLBatchConcatenateLayerKernel,
    CLConcatenateLayer,
    NEBatchConcatenateLayerKernel,
    NEConcatenateLayer,
)
from acl_cy.functions.gather import CLGather, NEGather

__all__ = [
    "CLBatchConcatenateLayerKernel",
    "CLCast",
    "CLConcatenateLayer",
    "CLGather",
    "IFunction",
    "NEBatchConcatenateLayerKernel",
    "NECast",
    "NEConcatenateLayer",
    "NEGather",
]
