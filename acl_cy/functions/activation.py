"""Activations."""

from dataclasses import dataclass

from acl_cy._native.operators.layers import ActivationLowering, LayerLowering
from acl_cy.cl import CLTensor
from acl_cy.core import ActivationLayerInfo, ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


@dataclass(eq=False)
class Activation(Signature[T]):
    input: T
    output: T | None
    act_info: ActivationLayerInfo

    def __post_init__(self) -> None:
        if self.output is None:
            self.output = self.input

    def lowering(self) -> ActivationLowering:
        return ActivationLowering(self.act_info)


@dataclass(eq=False)
class PRelu(Signature[T]):
    input: T
    alpha: T
    output: T

    def lowering(self) -> LayerLowering:
        return LayerLowering("prelu")


class NEActivationLayer(INEFunction):
    """One of the sixteen activations.

    ``configure(input, output, act_info)``. With an output of None, it works in place.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy.core import ActivationFunction
    >>> x = np.float32([-1, 2, 7])
    >>> relu6 = NEActivationLayer()
    >>> info = ActivationLayerInfo(ActivationFunction.BOUNDED_RELU, 6)
    >>> relu6.configure(Tensor.from_numpy(x), None, info)
    >>> relu6.run()
    >>> x
    array([0., 2., 6.], dtype=float32)
    """

    configure = Configure(Activation[Tensor])
    validate = Validate(Activation[ITensorInfo])


class CLActivationLayer(ICLFunction):
    """NEActivationLayer on an OpenCL device."""

    configure = Configure(Activation[CLTensor])
    validate = Validate(Activation[ITensorInfo])


class NEPReluLayer(INEFunction):
    """`acl_cy.prelu`: ``configure(input, alpha, output)``."""

    configure = Configure(PRelu[Tensor])
    validate = Validate(PRelu[ITensorInfo])


class CLPReluLayer(ICLFunction):
    """NEPReluLayer on an OpenCL device."""

    configure = Configure(PRelu[CLTensor])
    validate = Validate(PRelu[ITensorInfo])
