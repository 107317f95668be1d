"""Cast: ACL_SRC to ACL_DST, in another type."""

from dataclasses import dataclass

from acl_cy._native.bindings.cast import CastLowering
from acl_cy.core import ConvertPolicy, ITensorInfo, RoundingPolicy
from acl_cy.operators.binding import Configure, IClOperator, ICpuOperator, Signature, T, Validate


@dataclass(eq=False)
class Cast(Signature[T]):
    input: T
    output: T
    policy: ConvertPolicy = ConvertPolicy.SATURATE
    rounding: RoundingPolicy = RoundingPolicy.TO_ZERO

    def lowering(self) -> CastLowering:
        return CastLowering(self.policy, self.rounding)


class CpuCast(ICpuOperator):
    """NECast without its tensors.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy.core import ACL_DST, ACL_SRC, TensorPack
    >>> from acl_cy.runtime import Tensor
    >>> src, dst = Tensor.from_numpy(np.array([-1.0, 300.0])), Tensor.from_numpy(np.empty(2, "u1"))
    >>> cast = CpuCast()
    >>> cast.configure(src.info, dst.info)
    >>> cast.run(TensorPack({ACL_SRC: src, ACL_DST: dst}))
    >>> dst.numpy()
    array([  0, 255], dtype=uint8)
    """

    configure = Configure(Cast[ITensorInfo])
    validate = Validate(Cast[ITensorInfo])


class ClCast(IClOperator):
    """CLCast without its tensors."""

    configure = Configure(Cast[ITensorInfo])
    validate = Validate(Cast[ITensorInfo])
