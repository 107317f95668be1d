"""Cast."""

from acl_cy.cl import CLTensor
from acl_cy.core import ITensorInfo
from acl_cy.functions.binding import ICLFunction, INEFunction
from acl_cy.operators.binding import Configure, Validate
from acl_cy.operators.cast import Cast
from acl_cy.runtime import Tensor


class NECast(INEFunction):
    """Convert to the output's type, as `acl_cy.cast` does.

    ``configure(input, output, policy=SATURATE, rounding=TO_ZERO)``. The output needs a type, and
    takes the input's shape if it has none. Quantized tensors cast their stored integers.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy.core import ConvertPolicy, DataType, TensorInfo
    >>> src = Tensor.from_numpy(np.array([-1, 300]))
    >>> dst = Tensor(TensorInfo(data_type=DataType.U8))
    >>> cast = NECast()
    >>> cast.configure(src, dst, ConvertPolicy.WRAP)
    >>> _ = dst.allocate()
    >>> cast.run()
    >>> dst.numpy()
    array([255,  44], dtype=uint8)
    """

    configure = Configure(Cast[Tensor])
    validate = Validate(Cast[ITensorInfo])


class CLCast(ICLFunction):
    """NECast on an OpenCL device."""

    configure = Configure(Cast[CLTensor])
    validate = Validate(Cast[ITensorInfo])
