"""The Signatures that the elementwise layers share, and the bases of their classes.

A class names its function, from acl_cy's table of formulas, in `_function`.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from acl_cy._native.bindings.operator import Operator
from acl_cy._native.operators.layers import LayerLowering
from acl_cy.cl import CLTensor
from acl_cy.core import ActivationLayerInfo, ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configurable, Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


@dataclass(eq=False)
class Layer(Signature[T]):
    function: str = field(default="", init=False, repr=False)

    def lowering(self) -> LayerLowering:
        return LayerLowering(self.function)


@dataclass(eq=False)
class Unary(Layer[T]):
    input: T
    output: T


@dataclass(eq=False)
class Binary(Layer[T]):
    input1: T
    input2: T
    output: T
    act_info: ActivationLayerInfo | None = None

    def lowering(self) -> LayerLowering:
        return LayerLowering(self.function, activation=self.act_info)


class NamesFunction(Configurable):
    _function: ClassVar[str]

    @classmethod
    def _operator(cls, signature: Signature[Any], infos: dict[str, Any]) -> Operator:
        assert isinstance(signature, Layer)
        signature.function = cls._function
        return super()._operator(signature, infos)


class INEUnary(NamesFunction, INEFunction):
    """``configure(input, output)``."""

    configure = Configure(Unary[Tensor])
    validate = Validate(Unary[ITensorInfo])


class ICLUnary(NamesFunction, ICLFunction):
    """``configure(input, output)``."""

    configure = Configure(Unary[CLTensor])
    validate = Validate(Unary[ITensorInfo])


class INEBinary(NamesFunction, INEFunction):
    """``configure(input1, input2, output, act_info=None)``. The inputs broadcast."""

    configure = Configure(Binary[Tensor])
    validate = Validate(Binary[ITensorInfo])


class ICLBinary(NamesFunction, ICLFunction):
    """``configure(input1, input2, output, act_info=None)``. The inputs broadcast."""

    configure = Configure(Binary[CLTensor])
    validate = Validate(Binary[ITensorInfo])
