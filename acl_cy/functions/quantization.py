"""Quantization."""

from dataclasses import dataclass
from typing import Any

from acl_cy._native.bindings.quantization import QuantizationLowering
from acl_cy.cl import CLTensor
from acl_cy.core import DataLayout, ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


def _channel_dimension(operand: Any) -> int:
    """Of a tensor or its info."""
    layout = getattr(getattr(operand, "info", operand), "data_layout", DataLayout.NCHW)
    return {DataLayout.NHWC: 0, DataLayout.NDHWC: 0, DataLayout.NCDHW: 3}.get(layout, 2)


@dataclass(eq=False)
class Quantization(Signature[T]):
    input: T
    output: T

    def lowering(self) -> QuantizationLowering:
        return QuantizationLowering("quantize", _channel_dimension(self.input))


@dataclass(eq=False)
class Dequantization(Quantization[T]):
    def lowering(self) -> QuantizationLowering:
        return QuantizationLowering("dequantize", _channel_dimension(self.input))


class NEQuantizationLayer(INEFunction):
    """Quantize floats, or requantize: ``configure(input, output)``.

    The output needs a type and a QuantizationInfo. With several scales, the input's data layout
    says where the channels are.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy.core import DataType, QuantizationInfo, TensorInfo
    >>> src = Tensor.from_numpy(np.float32([1.25, -1.25, 200]))
    >>> info = TensorInfo(data_type=DataType.QASYMM8, quantization_info=QuantizationInfo(0.5, 15))
    >>> dst, quantize = Tensor(info), NEQuantizationLayer()
    >>> quantize.configure(src, dst)
    >>> _ = dst.allocate()
    >>> quantize.run()
    >>> dst.numpy()
    array([ 17,  13, 255], dtype=uint8)
    """

    configure = Configure(Quantization[Tensor])
    validate = Validate(Quantization[ITensorInfo])


class CLQuantizationLayer(ICLFunction):
    """NEQuantizationLayer on an OpenCL device."""

    configure = Configure(Quantization[CLTensor])
    validate = Validate(Quantization[ITensorInfo])


class NEDequantizationLayer(INEFunction):
    """The reverse of NEQuantizationLayer. An output without a type becomes F32."""

    configure = Configure(Dequantization[Tensor])
    validate = Validate(Dequantization[ITensorInfo])


class CLDequantizationLayer(ICLFunction):
    """NEDequantizationLayer on an OpenCL device."""

    configure = Configure(Dequantization[CLTensor])
    validate = Validate(Dequantization[ITensorInfo])
