"""Top-k. ACL's TopKV is another thing: it tests whether a target is among the k largest."""

from dataclasses import dataclass

from acl_cy._native.operators import sort
from acl_cy._native.operators.lowering import Lowering
from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


@dataclass(eq=False)
class TopK(Signature[T]):
    input: T
    values: T
    indices: T
    k: int
    axis: int = 0
    largest: bool = True

    def lowering(self) -> Lowering:
        return sort.TopK(self.k, self.axis, self.largest)


class NETopKLayer(INEFunction):
    """``configure(input, values, indices, k, axis=0, largest=True)``, as `acl_cy.top_k`."""

    configure = Configure(TopK[Tensor])
    validate = Validate(TopK[ITensorInfo])


class CLTopKLayer(ICLFunction):
    """NETopKLayer on an OpenCL device."""

    configure = Configure(TopK[CLTensor])
    validate = Validate(TopK[ITensorInfo])
