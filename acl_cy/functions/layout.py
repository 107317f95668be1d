"""Functions that rearrange elements."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from acl_cy._native.operators import lists, rearrange
from acl_cy._native.operators.lowering import Lowering
from acl_cy._native.runtime.tensor import BaseTensor
from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo
from acl_cy.functions.binding import ICLFunction, IFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.ops.layout import masked_slice
from acl_cy.runtime import Tensor


@dataclass(eq=False)
class Copy(Signature[T]):
    input: T
    output: T

    def lowering(self) -> Lowering:
        return rearrange.Copy()


class NECopy(INEFunction):
    """``configure(input, output)``."""

    configure = Configure(Copy[Tensor])
    validate = Validate(Copy[ITensorInfo])


class CLCopy(ICLFunction):
    """NECopy on an OpenCL device."""

    configure = Configure(Copy[CLTensor])
    validate = Validate(Copy[ITensorInfo])


@dataclass(eq=False)
class Permute(Signature[T]):
    input: T
    output: T
    perm: Sequence[int]

    def lowering(self) -> Lowering:
        return rearrange.Permute(self.perm)


class NEPermute(INEFunction):
    """``configure(input, output, perm)``. Dimension ``perm[i]`` becomes dimension ``i``."""

    configure = Configure(Permute[Tensor])
    validate = Validate(Permute[ITensorInfo])


class CLPermute(ICLFunction):
    """NEPermute on an OpenCL device."""

    configure = Configure(Permute[CLTensor])
    validate = Validate(Permute[ITensorInfo])


@dataclass(eq=False)
class Transpose(Signature[T]):
    input: T
    output: T

    def lowering(self) -> Lowering:
        return rearrange.Permute((1, 0))


class NETranspose(INEFunction):
    """``configure(input, output)``. Swaps dimensions 0 and 1."""

    configure = Configure(Transpose[Tensor])
    validate = Validate(Transpose[ITensorInfo])


class CLTranspose(ICLFunction):
    """NETranspose on an OpenCL device."""

    configure = Configure(Transpose[CLTensor])
    validate = Validate(Transpose[ITensorInfo])


@dataclass(eq=False)
class Reshape(Signature[T]):
    input: T
    output: T

    def lowering(self) -> Lowering:
        return rearrange.Reshape()


class NEReshapeLayer(INEFunction):
    """``configure(input, output)``. The output must have its shape."""

    configure = Configure(Reshape[Tensor])
    validate = Validate(Reshape[ITensorInfo])


class CLReshapeLayer(ICLFunction):
    """NEReshapeLayer on an OpenCL device."""

    configure = Configure(Reshape[CLTensor])
    validate = Validate(Reshape[ITensorInfo])


@dataclass(eq=False)
class Flatten(Signature[T]):
    input: T
    output: T

    def lowering(self) -> Lowering:
        return rearrange.Flatten(0, 2)


class NEFlattenLayer(INEFunction):
    """``configure(input, output)``. Merges dimensions 0 to 2."""

    configure = Configure(Flatten[Tensor])
    validate = Validate(Flatten[ITensorInfo])


class CLFlattenLayer(ICLFunction):
    """NEFlattenLayer on an OpenCL device."""

    configure = Configure(Flatten[CLTensor])
    validate = Validate(Flatten[ITensorInfo])


@dataclass(eq=False)
class Slice(Signature[T]):
    input: T
    output: T
    starts: Sequence[int]
    ends: Sequence[int]

    def lowering(self) -> Lowering:
        if min(self.starts, default=0) < 0:
            raise ValueError(f"slice: starts is {self.starts}; none may be negative")
        open_ends = sum(1 << d for d, end in enumerate(self.ends) if end < 0)
        return _slice(self.starts, self.ends, (), 0, open_ends, 0)


class NESlice(INEFunction):
    """``configure(input, output, starts, ends)``. A negative end means the whole rest."""

    configure = Configure(Slice[Tensor])
    validate = Validate(Slice[ITensorInfo])


class CLSlice(ICLFunction):
    """NESlice on an OpenCL device."""

    configure = Configure(Slice[CLTensor])
    validate = Validate(Slice[ITensorInfo])


@dataclass(eq=False)
class StridedSlice(Signature[T]):
    input: T
    output: T
    starts: Sequence[int]
    ends: Sequence[int]
    strides: Sequence[int]
    begin_mask: int = 0
    end_mask: int = 0
    shrink_axis_mask: int = 0

    def lowering(self) -> Lowering:
        masks = self.begin_mask, self.end_mask, self.shrink_axis_mask
        return _slice(self.starts, self.ends, self.strides, *masks)


def _slice(
    starts: Sequence[int], ends: Sequence[int], strides: Sequence[int], *masks: int
) -> Lowering:
    """A dimension past the end of a list is open at that end."""
    count = max(len(starts), len(ends), len(strides))
    begin, end, steps = ([*given, *[1] * (count - len(given))] for given in (starts, ends, strides))
    return masked_slice(
        begin, end, steps, masks[0] | -1 << len(starts), masks[1] | -1 << len(ends), masks[2]
    )


class NEStridedSlice(INEFunction):
    """``configure(input, output, starts, ends, strides)``, then `strided_slice`'s three masks."""

    configure = Configure(StridedSlice[Tensor])
    validate = Validate(StridedSlice[ITensorInfo])


class CLStridedSlice(ICLFunction):
    """NEStridedSlice on an OpenCL device."""

    configure = Configure(StridedSlice[CLTensor])
    validate = Validate(StridedSlice[ITensorInfo])


@dataclass(eq=False)
class Tile(Signature[T]):
    input: T
    output: T
    multiples: Sequence[int]

    def lowering(self) -> Lowering:
        return rearrange.Tile(self.multiples)


class NETile(INEFunction):
    """``configure(input, output, multiples)``."""

    configure = Configure(Tile[Tensor])
    validate = Validate(Tile[ITensorInfo])


class CLTile(ICLFunction):
    """NETile on an OpenCL device."""

    configure = Configure(Tile[CLTensor])
    validate = Validate(Tile[ITensorInfo])


@dataclass(eq=False)
class Stack(Signature[T]):
    input: Sequence[T]
    axis: int
    output: T

    def lowering(self) -> Lowering:
        return lists.Stack(len(self.input), self.axis)


class NEStackLayer(INEFunction):
    """``configure(input, axis, output)``, where `input` is a list."""

    configure = Configure(Stack[Tensor])
    validate = Validate(Stack[ITensorInfo])


class CLStackLayer(ICLFunction):
    """NEStackLayer on an OpenCL device."""

    configure = Configure(Stack[CLTensor])
    validate = Validate(Stack[ITensorInfo])


@dataclass(eq=False)
class Unstack(Signature[T]):
    input: T
    output_vector: Sequence[T]
    axis: int

    def lowering(self) -> Lowering:
        return lists.Unstack(len(self.output_vector), self.axis)


class NEUnstack(INEFunction):
    """``configure(input, output_vector, axis)``. Fewer outputs than slices take the first ones."""

    configure = Configure(Unstack[Tensor])
    validate = Validate(Unstack[ITensorInfo])


class CLUnstack(ICLFunction):
    """NEUnstack on an OpenCL device."""

    configure = Configure(Unstack[CLTensor])
    validate = Validate(Unstack[ITensorInfo])


@dataclass(eq=False)
class Split(Signature[T]):
    input: T
    outputs: Sequence[T]
    axis: int

    def lowering(self) -> Lowering:
        return lists.Split(len(self.outputs), self.axis)


class NESplit(INEFunction):
    """``configure(input, outputs, axis)``. The parts are equal unless every output has a shape."""

    configure = Configure(Split[Tensor])
    validate = Validate(Split[ITensorInfo])


class CLSplit(ICLFunction):
    """NESplit on an OpenCL device."""

    configure = Configure(Split[CLTensor])
    validate = Validate(Split[ITensorInfo])


@dataclass(eq=False)
class Reverse(Signature[T]):
    input: T
    output: T
    axis: Any
    use_inverted_axis: bool = False

    def lowering(self) -> Lowering:
        axes = self.axis
        if isinstance(axes, Tensor | CLTensor) and axes.is_allocated:
            axes = axes.numpy().ravel().tolist()
        elif isinstance(axes, BaseTensor | ITensorInfo):
            axes = []
        if self.use_inverted_axis:
            tensor: Any = self.input
            rank = getattr(tensor, "info", tensor).num_dimensions
            axes = [rank - 1 - axis if axis >= 0 else -1 - axis for axis in axes]
        return rearrange.Flip(axes)


class _Reverse(IFunction):
    """A tensor of axes is usually filled after `configure`, so each run reads it again."""

    _signature: Any = None

    def _configure(self, signature: Signature[Any]) -> None:
        super()._configure(signature)
        self._signature = signature

    def run(self) -> None:
        if self._signature is not None and isinstance(self._signature.axis, BaseTensor):
            if not self._signature.axis.is_allocated:
                raise ValueError(f"{type(self).__name__}: axis is not allocated")
            self._configure(self._signature)
        super().run()


class NEReverse(_Reverse, INEFunction):
    """``configure(input, output, axis, use_inverted_axis=False)``.

    `axis` is a list or a tensor of dimensions; if inverted, they count as in NumPy.
    """

    configure = Configure(Reverse[Tensor])
    validate = Validate(Reverse[ITensorInfo])


class CLReverse(_Reverse, ICLFunction):
    """NEReverse on an OpenCL device."""

    configure = Configure(Reverse[CLTensor])
    validate = Validate(Reverse[ITensorInfo])
