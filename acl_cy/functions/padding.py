"""Functions that make elements up. Their constants are stored values, even when quantized."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from acl_cy._native.operators import padding
from acl_cy._native.operators.lowering import Lowering
from acl_cy._native.operators.padding import element_bytes
from acl_cy.cl import CLTensor
from acl_cy.core import BorderMode, ITensorInfo, PaddingMode
from acl_cy.functions.binding import ICLFunction, IFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor


def _element(value: object, operand: object, role: str) -> bytes:
    return element_bytes(value, getattr(operand, "dtype", None), role)


@dataclass(eq=False)
class Pad(Signature[T]):
    input: T
    output: T
    padding: Sequence[Sequence[int]]
    constant_value: object = None
    mode: PaddingMode = PaddingMode.CONSTANT

    def lowering(self) -> Lowering:
        before, after = [pair[0] for pair in self.padding], [pair[1] for pair in self.padding]
        value = _element(self.constant_value, self.input, "pad: constant_value")
        return padding.Pad(before, after, PaddingMode(self.mode).name.lower(), value)


class NEPadLayer(INEFunction):
    """``configure(input, output, padding, constant_value=0, mode=CONSTANT)``.

    `padding` has a ``(before, after)`` for each of the lowest dimensions.
    """

    configure = Configure(Pad[Tensor])
    validate = Validate(Pad[ITensorInfo])


class CLPadLayer(ICLFunction):
    """NEPadLayer on an OpenCL device."""

    configure = Configure(Pad[CLTensor])
    validate = Validate(Pad[ITensorInfo])


@dataclass(eq=False)
class Crop(Signature[T]):
    input: T
    output: T
    start: Sequence[int]
    end: Sequence[int]
    batch_index: int
    extrapolation_value: float = 0

    def lowering(self) -> Lowering:
        lengths = [b - a + (1 if b >= a else -1) for a, b in zip(self.start, self.end, strict=True)]
        value = element_bytes(self.extrapolation_value, np.dtype("float32"), "crop: the value")
        return padding.Crop(self.start, lengths, (1, 2), value, self.batch_index)


class NECrop(INEFunction):
    """``configure(input, output, start, end, batch_index, extrapolation_value=0)``.

    Cuts one NHWC image from ``(x, y)`` `start` to `end`, both included, as F32. An end before its
    start mirrors the result.
    """

    configure = Configure(Crop[Tensor])
    validate = Validate(Crop[ITensorInfo])


class CLCrop(ICLFunction):
    """NECrop on an OpenCL device."""

    configure = Configure(Crop[CLTensor])
    validate = Validate(Crop[ITensorInfo])


@dataclass(eq=False)
class Fill(Signature[T]):
    tensor: T
    constant_value: object

    def lowering(self) -> Lowering:
        return padding.Fill(_element(self.constant_value, self.tensor, "fill: constant_value"))


class NEFill(INEFunction):
    """``configure(tensor, constant_value)``."""

    configure = Configure(Fill[Tensor])
    validate = Validate(Fill[ITensorInfo])


class CLFill(ICLFunction):
    """NEFill on an OpenCL device."""

    configure = Configure(Fill[CLTensor])
    validate = Validate(Fill[ITensorInfo])


@dataclass(eq=False)
class Range(Signature[T]):
    output: T
    start: float
    end: float
    step: float = 1

    def lowering(self) -> Lowering:
        return padding.Range(self.start, self.end, self.step)


class NERange(INEFunction):
    """``configure(output, start, end, step=1)``. The output needs a type, quantized or not."""

    configure = Configure(Range[Tensor])
    validate = Validate(Range[ITensorInfo])


class CLRange(ICLFunction):
    """NERange on an OpenCL device."""

    configure = Configure(Range[CLTensor])
    validate = Validate(Range[ITensorInfo])


@dataclass(eq=False)
class FillBorder(Signature[T]):
    input: T
    border_width: int
    border_mode: BorderMode
    constant_border_value: object = None

    @property
    def width(self) -> int:
        return 0 if self.border_mode == BorderMode.UNDEFINED else self.border_width

    def lowering(self) -> Lowering:
        mode = "edge" if BorderMode(self.border_mode) == BorderMode.REPLICATE else "constant"
        value = _element(self.constant_border_value, self.input, "fill_border: the value")
        return padding.FillBorder(self.width, mode, value, True)


class _FillBorder(IFunction):
    """Padding may grow until the tensor is allocated, so `run` is where it must suffice."""

    _signature: Any = None

    def _configure(self, signature: Signature[Any]) -> None:
        super()._configure(signature)
        self._signature = signature

    def run(self) -> None:
        if self._signature is not None:
            info, width = self._signature.input.info, self._signature.width
            has = info.padding
            sides = [has.left, has.right, has.top, has.bottom][: 2 * min(info.num_dimensions, 2)]
            if min(sides, default=width) < width:
                raise ValueError(
                    f"{type(self).__name__}: border_width is {width}, but the padding is {has}"
                )
        super().run()


class NEFillBorder(_FillBorder, INEFunction):
    """``configure(input, border_width, border_mode, constant_border_value=0)``.

    Writes that much of the padding around dimensions 0 and 1.
    """

    configure = Configure(FillBorder[Tensor])
    validate = Validate(FillBorder[ITensorInfo])


class CLFillBorder(_FillBorder, ICLFunction):
    """NEFillBorder on an OpenCL device."""

    configure = Configure(FillBorder[CLTensor])
    validate = Validate(FillBorder[ITensorInfo])
