"""Gather."""

from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Validate
from acl_cy.operators.gather import Gather
from acl_cy.runtime import Tensor


class NEGather(INEFunction):
    """Take slices along a dimension, as `acl_cy.gather` does.

    ``configure(input, indices, output, axis=0)``. Axis 0 is the fastest dimension: NumPy's last.

    Examples
    --------
    >>> import numpy as np
    >>> src = Tensor.from_numpy(np.array([[1, 2, 3], [4, 5, 6]]))
    >>> dst = Tensor()
    >>> gather = NEGather()
    >>> gather.configure(src, Tensor.from_numpy(np.array([2, 0])), dst)
    >>> _ = dst.allocate()
    >>> gather.run()
    >>> dst.numpy()
    array([[3, 1],
           [6, 4]])
    """

    configure = Configure(Gather[Tensor])
    validate = Validate(Gather[ITensorInfo])


class CLGather(ICLFunction):
    """NEGather on an OpenCL device."""

    configure = Configure(Gather[CLTensor])
    validate = Validate(Gather[ITensorInfo])
