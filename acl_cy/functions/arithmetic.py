"""Arithmetic, and the functions of one number."""

from dataclasses import dataclass

from acl_cy._native.operators.layers import AddMulAddLowering, LayerLowering, ScaledProductLowering
from acl_cy.cl import CLTensor
from acl_cy.core import ActivationLayerInfo, ConvertPolicy, ITensorInfo, RoundingPolicy
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.functions.layer import ICLBinary, ICLUnary, INEBinary, INEUnary, Layer, NamesFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


@dataclass(eq=False)
class Sum(Layer[T]):
    input1: T
    input2: T
    output: T
    policy: ConvertPolicy
    act_info: ActivationLayerInfo | None = None

    def lowering(self) -> LayerLowering:
        return LayerLowering(self.function, self.policy, self.act_info)


@dataclass(eq=False)
class Product(Signature[T]):
    input1: T
    input2: T
    output: T
    scale: float
    overflow_policy: ConvertPolicy
    rounding_policy: RoundingPolicy
    act_info: ActivationLayerInfo | None = None

    def lowering(self) -> ScaledProductLowering:
        return ScaledProductLowering(
            self.scale, self.overflow_policy, self.rounding_policy, self.act_info
        )


@dataclass(eq=False)
class AddMulAdd(Signature[T]):
    input1: T
    input2: T
    bn_mul: T
    bn_add: T
    add_output: T | None
    final_output: T
    policy: ConvertPolicy = ConvertPolicy.SATURATE
    act_info: ActivationLayerInfo | None = None

    def lowering(self) -> AddMulAddLowering:
        return AddMulAddLowering(self.add_output is not None, self.policy, self.act_info)


class NEArithmeticAddition(NamesFunction, INEFunction):
    """The sum of two tensors, which broadcast.

    ``configure(input1, input2, output, policy, act_info=None)``.

    Examples
    --------
    >>> import numpy as np
    >>> a, b = Tensor.from_numpy(np.uint8([1, 200])), Tensor.from_numpy(np.uint8([100]))
    >>> total, add = Tensor(), NEArithmeticAddition()
    >>> add.configure(a, b, total, ConvertPolicy.SATURATE)
    >>> _ = total.allocate()
    >>> add.run()
    >>> total.numpy()
    array([101, 255], dtype=uint8)
    """

    _function = "add"
    configure = Configure(Sum[Tensor])
    validate = Validate(Sum[ITensorInfo])


class CLArithmeticAddition(NamesFunction, ICLFunction):
    """NEArithmeticAddition on an OpenCL device."""

    _function = "add"
    configure = Configure(Sum[CLTensor])
    validate = Validate(Sum[ITensorInfo])


class NEArithmeticSubtraction(NamesFunction, INEFunction):
    """The difference of two tensors, configured like NEArithmeticAddition."""

    _function = "subtract"
    configure = Configure(Sum[Tensor])
    validate = Validate(Sum[ITensorInfo])


class CLArithmeticSubtraction(NamesFunction, ICLFunction):
    """NEArithmeticSubtraction on an OpenCL device."""

    _function = "subtract"
    configure = Configure(Sum[CLTensor])
    validate = Validate(Sum[ITensorInfo])


class NEPixelWiseMultiplication(INEFunction):
    """The product of two tensors and a scale.

    ``configure(input1, input2, output, scale, overflow_policy, rounding_policy, act_info=None)``.
    Integers take a scale of 1; of 1/255 with TO_NEAREST_EVEN; or of 1/2 to 1/2^15 with TO_ZERO.
    """

    configure = Configure(Product[Tensor])
    validate = Validate(Product[ITensorInfo])


class CLPixelWiseMultiplication(ICLFunction):
    """NEPixelWiseMultiplication on an OpenCL device."""

    configure = Configure(Product[CLTensor])
    validate = Validate(Product[ITensorInfo])


class NEAddMulAdd(INEFunction):
    """``(input1 + input2) * bn_mul + bn_add``, of floats or quantized values.

    ``configure(input1, input2, bn_mul, bn_add, add_output, final_output, policy, act_info)``.
    `add_output`, unless it is None, receives the sum.
    """

    configure = Configure(AddMulAdd[Tensor])
    validate = Validate(AddMulAdd[ITensorInfo])


class CLAddMulAdd(ICLFunction):
    """NEAddMulAdd on an OpenCL device."""

    configure = Configure(AddMulAdd[CLTensor])
    validate = Validate(AddMulAdd[ITensorInfo])


class NEElementwiseDivision(INEBinary):
    """`acl_cy.divide`; for integers, `acl_cy.floor_divide`."""

    _function = "divide"


class CLElementwiseDivision(ICLBinary):
    """NEElementwiseDivision on an OpenCL device."""

    _function = "divide"


class NEElementwiseMax(INEBinary):
    """`acl_cy.maximum`."""

    _function = "maximum"


class CLElementwiseMax(ICLBinary):
    """NEElementwiseMax on an OpenCL device."""

    _function = "maximum"


class NEElementwiseMin(INEBinary):
    """`acl_cy.minimum`."""

    _function = "minimum"


class CLElementwiseMin(ICLBinary):
    """NEElementwiseMin on an OpenCL device."""

    _function = "minimum"


class NEElementwisePower(INEBinary):
    """`acl_cy.power`."""

    _function = "power"


class CLElementwisePower(ICLBinary):
    """NEElementwisePower on an OpenCL device."""

    _function = "power"


class NEElementwiseSquaredDiff(INEBinary):
    """`acl_cy.squared_difference`."""

    _function = "squared_difference"


class CLElementwiseSquaredDiff(ICLBinary):
    """NEElementwiseSquaredDiff on an OpenCL device."""

    _function = "squared_difference"


class NEAbsLayer(INEUnary):
    """`acl_cy.abs`."""

    _function = "abs"


class CLAbsLayer(ICLUnary):
    """NEAbsLayer on an OpenCL device."""

    _function = "abs"


class NEExpLayer(INEUnary):
    """`acl_cy.exp`."""

    _function = "exp"


class CLExpLayer(ICLUnary):
    """NEExpLayer on an OpenCL device."""

    _function = "exp"


class NEFloor(INEUnary):
    """`acl_cy.floor`."""

    _function = "floor"


class CLFloor(ICLUnary):
    """NEFloor on an OpenCL device."""

    _function = "floor"


class NELogLayer(INEUnary):
    """`acl_cy.log`."""

    _function = "log"


class CLLogLayer(ICLUnary):
    """NELogLayer on an OpenCL device."""

    _function = "log"


class NENegLayer(INEUnary):
    """`acl_cy.negative`."""

    _function = "negative"


class CLNegLayer(ICLUnary):
    """NENegLayer on an OpenCL device."""

    _function = "negative"


class NERoundLayer(INEUnary):
    """`acl_cy.round`."""

    _function = "round"


class CLRoundLayer(ICLUnary):
    """NERoundLayer on an OpenCL device."""

    _function = "round"


class NERsqrtLayer(INEUnary):
    """`acl_cy.rsqrt`."""

    _function = "rsqrt"


class CLRsqrtLayer(ICLUnary):
    """NERsqrtLayer on an OpenCL device."""

    _function = "rsqrt"


class NESinLayer(INEUnary):
    """`acl_cy.sin`."""

    _function = "sin"


class CLSinLayer(ICLUnary):
    """NESinLayer on an OpenCL device."""

    _function = "sin"


class CLArithmeticDivision(CLElementwiseDivision):
    """ACL's name for CLElementwiseDivision."""
