"""Tensors in the CPU's memory, and the means to run kernels of your own on them."""

from acl_cy._native.bindings.host_tensor import SubTensor, Tensor
from acl_cy.runtime.kernel import ICPPKernel, ICPPSimpleKernel, ThreadInfo
from acl_cy.runtime.scheduler import Scheduler

__all__ = ["ICPPKernel", "ICPPSimpleKernel", "Scheduler", "SubTensor", "Tensor", "ThreadInfo"]
