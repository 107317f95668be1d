"""Concatenate."""

from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo
from acl_cy.functions.binding import (
    ICLBuiltInKernel,
    ICLFunction,
    INEBuiltInKernel,
    INEFunction,
)
from acl_cy.operators.binding import Configure, Validate
from acl_cy.operators.concatenate import BatchConcatenate, Concatenate
from acl_cy.runtime import Tensor


class NEConcatenateLayer(INEFunction):
    """Join tensors of one type along a dimension, which may be past their rank.

    ``configure(inputs_vector, output, axis)``. Inputs are requantized to match the output, which
    takes the first input's quantization if it has none.

    Examples
    --------
    >>> import numpy as np
    >>> rows = [Tensor.from_numpy(np.array([1, 2])), Tensor.from_numpy(np.array([3, 4]))]
    >>> dst = Tensor()
    >>> concatenate = NEConcatenateLayer()
    >>> concatenate.configure(rows, dst, 1)
    >>> _ = dst.allocate()
    >>> concatenate.run()
    >>> dst.numpy()
    array([[1, 2],
           [3, 4]])
    """

    configure = Configure(Concatenate[Tensor])
    validate = Validate(Concatenate[ITensorInfo])


class CLConcatenateLayer(ICLFunction):
    """NEConcatenateLayer on an OpenCL device."""

    configure = Configure(Concatenate[CLTensor])
    validate = Validate(Concatenate[ITensorInfo])


class NEBatchConcatenateLayerKernel(INEBuiltInKernel):
    """Write one input at `batch_offset` on dimension 3, and leave the rest of the output alone.

    ``configure(input, batch_offset, output)``. The output's two lowest dimensions may exceed the
    input's by an even amount; the input is then centred. The window covers the input.

    Examples
    --------
    >>> import numpy as np
    >>> batch = np.zeros((2, 1, 1, 4), int)
    >>> kernel = NEBatchConcatenateLayerKernel()
    >>> kernel.configure(Tensor.from_numpy(np.array([7, 8])), 1, Tensor.from_numpy(batch))
    >>> kernel.run()
    >>> batch.reshape(2, 4)
    array([[0, 0, 0, 0],
           [0, 7, 8, 0]])
    """

    configure = Configure(BatchConcatenate[Tensor])
    validate = Validate(BatchConcatenate[ITensorInfo])


class CLBatchConcatenateLayerKernel(ICLBuiltInKernel):
    """NEBatchConcatenateLayerKernel on an OpenCL device, with ``run(window, queue)``."""

    configure = Configure(BatchConcatenate[CLTensor])
    validate = Validate(BatchConcatenate[ITensorInfo])
