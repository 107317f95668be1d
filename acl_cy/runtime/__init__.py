"""Tensors in the CPU's memory, and the means to run kernels of your own on them."""

from acl_cy._native.bindings.host_tensor import SubTensor, Tensor
from acl_cy.runtime.kernel import ICPPKernel, ThreadInfo

__all__ = ["ICPPKernel", "SubTensor", "Tensor", "ThreadInfo"]
