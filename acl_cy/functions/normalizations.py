"""Softmax and the normalizations. Where an output may be None, that means the input."""

from dataclasses import dataclass
from typing import Any

from acl_cy._native.operators.lowering import Lowering
from acl_cy._native.operators.normalization import AxesLowering, GroupsLowering
from acl_cy._native.operators.responses import BatchNormLowering, LocalResponseLowering
from acl_cy.cl import CLTensor
from acl_cy.core import (
    ActivationLayerInfo,
    DataLayout,
    ITensorInfo,
    NormalizationLayerInfo,
    NormType,
)
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Signature, T, Validate
from acl_cy.runtime import Tensor

# The dimensions of the width, the channels and the batch. The height follows the width.
_DIMENSIONS = {
    DataLayout.UNKNOWN: (0, 2, 3),
    DataLayout.NCHW: (0, 2, 3),
    DataLayout.NHWC: (1, 0, 3),
    DataLayout.NCDHW: (0, 3, 4),
    DataLayout.NDHWC: (1, 0, 4),
}


def _dimensions(operand: Any) -> tuple[int, int, int]:
    info = operand if isinstance(operand, ITensorInfo) else operand.info
    return _DIMENSIONS[info.data_layout]


@dataclass(eq=False)
class _Normalization(Signature[T]):
    input: T
    output: T | None

    def operands(self, owner: str) -> dict[str, T]:
        """The output's slot is last, and a weight's comes before a bias's."""
        given = super().operands(owner)
        late = [name for name in ("gamma", "beta") if name in given]
        output = given.pop("output", self.input)
        return {
            **{name: operand for name, operand in given.items() if name not in late},
            **{name: given[name] for name in late},
            "output": output,
        }


@dataclass(eq=False)
class Softmax(_Normalization[T]):
    beta: float = 1.0
    axis: int = 0

    def lowering(self) -> Lowering:
        return AxesLowering("softmax", (self.axis,), beta=self.beta)


class NESoftmaxLayer(INEFunction):
    """The softmax of ``beta * input``: ``configure(input, output, beta=1, axis=0)``.

    An 8-bit output with no quantization gets a scale of 1/256.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.float32([[3, 3], [0, -200]])
    >>> softmax = NESoftmaxLayer()
    >>> softmax.configure(Tensor.from_numpy(x), None)
    >>> softmax.run()
    >>> x.tolist()
    [[0.5, 0.5], [1.0, 0.0]]
    """

    configure = Configure(Softmax[Tensor])
    validate = Validate(Softmax[ITensorInfo])


class CLSoftmaxLayer(ICLFunction):
    """NESoftmaxLayer on an OpenCL device."""

    configure = Configure(Softmax[CLTensor])
    validate = Validate(Softmax[ITensorInfo])


@dataclass(eq=False)
class LogSoftmax(Softmax[T]):
    def lowering(self) -> Lowering:
        return AxesLowering("log_softmax", (self.axis,), beta=self.beta)


class NELogSoftmaxLayer(INEFunction):
    """The logarithm of NESoftmaxLayer. An 8-bit output's default scale is 1/16."""

    configure = Configure(LogSoftmax[Tensor])
    validate = Validate(LogSoftmax[ITensorInfo])


class CLLogSoftmaxLayer(ICLFunction):
    """NELogSoftmaxLayer on an OpenCL device."""

    configure = Configure(LogSoftmax[CLTensor])
    validate = Validate(LogSoftmax[ITensorInfo])


@dataclass(eq=False)
class L2Normalize(_Normalization[T]):
    axis: int
    epsilon: float = 1e-12

    def lowering(self) -> Lowering:
        return AxesLowering("l2_normalize", (self.axis,), self.epsilon)


class NEL2NormalizeLayer(INEFunction):
    """``x / sqrt(max(sum(x * x), epsilon))``: ``configure(input, output, axis, epsilon=1e-12)``."""

    configure = Configure(L2Normalize[Tensor])
    validate = Validate(L2Normalize[ITensorInfo])


class CLL2NormalizeLayer(ICLFunction):
    """NEL2NormalizeLayer on an OpenCL device."""

    configure = Configure(L2Normalize[CLTensor])
    validate = Validate(L2Normalize[ITensorInfo])


@dataclass(eq=False)
class MeanStdDevNormalization(_Normalization[T]):
    output: T | None = None
    epsilon: float = 1e-8

    def lowering(self) -> Lowering:
        return AxesLowering("layer_norm", 0, self.epsilon)


class NEMeanStdDevNormalizationLayer(INEFunction):
    """Standardize each row: ``configure(input, output=None, epsilon=1e-8)``."""

    configure = Configure(MeanStdDevNormalization[Tensor])
    validate = Validate(MeanStdDevNormalization[ITensorInfo])


class CLMeanStdDevNormalizationLayer(ICLFunction):
    """NEMeanStdDevNormalizationLayer on an OpenCL device."""

    configure = Configure(MeanStdDevNormalization[CLTensor])
    validate = Validate(MeanStdDevNormalization[ITensorInfo])


@dataclass(eq=False)
class LayerNormalization(_Normalization[T]):
    gamma: T | None = None
    beta: T | None = None
    epsilon: float = 1e-5

    def lowering(self) -> Lowering:
        has = self.gamma is not None, self.beta is not None
        return AxesLowering("layer_norm", None, self.epsilon, *has)


class NELayerNormalizationLayer(INEFunction):
    """`acl_cy.layer_norm`: ``configure(input, output, gamma=None, beta=None, epsilon=1e-5)``."""

    configure = Configure(LayerNormalization[Tensor])
    validate = Validate(LayerNormalization[ITensorInfo])


class CLLayerNormalizationLayer(ICLFunction):
    """NELayerNormalizationLayer on an OpenCL device."""

    configure = Configure(LayerNormalization[CLTensor])
    validate = Validate(LayerNormalization[ITensorInfo])


@dataclass(eq=False)
class RMSNormalization(_Normalization[T]):
    gamma: T | None = None
    epsilon: float = 1e-5

    def lowering(self) -> Lowering:
        return AxesLowering("rms_norm", None, self.epsilon, self.gamma is not None)


class NERMSNormalizationLayer(INEFunction):
    """`acl_cy.rms_norm`: ``configure(input, output, gamma=None, epsilon=1e-5)``."""

    configure = Configure(RMSNormalization[Tensor])
    validate = Validate(RMSNormalization[ITensorInfo])


class CLRMSNormalizationLayer(ICLFunction):
    """NERMSNormalizationLayer on an OpenCL device."""

    configure = Configure(RMSNormalization[CLTensor])
    validate = Validate(RMSNormalization[ITensorInfo])


@dataclass(eq=False)
class InstanceNormalization(_Normalization[T]):
    gamma: float = 1.0
    beta: float = 0.0
    epsilon: float = 1e-12

    def lowering(self) -> Lowering:
        _, channels, batch = _dimensions(self.input)
        return GroupsLowering(
            "instance_norm",
            None,
            channels,
            self.epsilon,
            False,
            False,
            batch,
            self.gamma,
            self.beta,
        )


class NEInstanceNormalizationLayer(INEFunction):
    """Standardize each plane: ``configure(input, output, gamma=1, beta=0, epsilon=1e-12)``."""

    configure = Configure(InstanceNormalization[Tensor])
    validate = Validate(InstanceNormalization[ITensorInfo])


class CLInstanceNormalizationLayer(ICLFunction):
    """NEInstanceNormalizationLayer on an OpenCL device."""

    configure = Configure(InstanceNormalization[CLTensor])
    validate = Validate(InstanceNormalization[ITensorInfo])


@dataclass(eq=False)
class GroupNormalization(_Normalization[T]):
    num_groups: int
    gamma: T | None = None
    beta: T | None = None
    epsilon: float = 1e-5

    def lowering(self) -> Lowering:
        _, channels, batch = _dimensions(self.input)
        has = self.gamma is not None, self.beta is not None
        return GroupsLowering("group_norm", self.num_groups, channels, self.epsilon, *has, batch)


class NEGroupNormalizationLayer(INEFunction):
    """`acl_cy.group_norm`.

    ``configure(input, output, num_groups, gamma=None, beta=None, epsilon=1e-5)``.
    """

    configure = Configure(GroupNormalization[Tensor])
    validate = Validate(GroupNormalization[ITensorInfo])


class CLGroupNormalizationLayer(ICLFunction):
    """NEGroupNormalizationLayer on an OpenCL device."""

    configure = Configure(GroupNormalization[CLTensor])
    validate = Validate(GroupNormalization[ITensorInfo])


@dataclass(eq=False)
class BatchNormalization(_Normalization[T]):
    mean: T
    var: T
    beta: T | None = None
    gamma: T | None = None
    epsilon: float = 0.001
    act_info: ActivationLayerInfo | None = None

    def lowering(self) -> Lowering:
        has = self.gamma is not None, self.beta is not None
        return BatchNormLowering(_dimensions(self.input)[1], self.epsilon, *has, self.act_info)


class NEBatchNormalizationLayer(INEFunction):
    """`acl_cy.batch_norm`, and then any activation, in one pass.

    ``configure(input, output, mean, var, beta=None, gamma=None, epsilon=0.001, act_info=None)``.
    """

    configure = Configure(BatchNormalization[Tensor])
    validate = Validate(BatchNormalization[ITensorInfo])


class CLBatchNormalizationLayer(ICLFunction):
    """NEBatchNormalizationLayer on an OpenCL device."""

    configure = Configure(BatchNormalization[CLTensor])
    validate = Validate(BatchNormalization[ITensorInfo])


@dataclass(eq=False)
class LocalResponse(_Normalization[T]):
    norm_info: NormalizationLayerInfo

    def lowering(self) -> Lowering:
        info = self.norm_info
        if not isinstance(info, NormalizationLayerInfo):
            raise TypeError(
                f"NormalizationLayer: norm_info is {info!r}; it must be a NormalizationLayerInfo"
            )
        width, channels, _ = _dimensions(self.input)
        axes = [(width,), (width, width + 1), (channels,)][NormType(info.type)]
        return LocalResponseLowering(
            axes, info.norm_size, info.alpha, info.beta, info.kappa, info.is_scaled
        )


class NENormalizationLayer(INEFunction):
    """Local response normalization: ``configure(input, output, norm_info)``."""

    configure = Configure(LocalResponse[Tensor])
    validate = Validate(LocalResponse[ITensorInfo])


class CLNormalizationLayer(ICLFunction):
    """NENormalizationLayer on an OpenCL device."""

    configure = Configure(LocalResponse[CLTensor])
    validate = Validate(LocalResponse[ITensorInfo])
