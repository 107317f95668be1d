"""Stateless operators: configured from TensorInfos, and run on a TensorPack by any threads."""

from acl_cy.operators.binding import IOperator
from acl_cy.operators.cast import ClCast, CpuCast
from acl_cy.operators.concatenate import (
    ClBatchConcatenate,
    ClConcatenate,
    CpuBatchConcatenate,
    CpuConcatenate,
)
from acl_cy.operators.gather import ClGather, CpuGather

__all__ = [
    "ClBatchConcatenate",
    "ClCast",
    "ClConcatenate",
    "ClGather",
    "CpuBatchConcatenate",
    "CpuCast",
    "CpuConcatenate",
    "CpuGather",
    "IOperator",
]
