"""The OpenCL backend. Importing this loads no driver; the first use does."""

from acl_cy.cl.compile_context import CLCompileContext, CLKernelLibrary
from acl_cy.cl.kernel import ICLKernel, ICLSimpleFunction
from acl_cy.cl.scheduler import CLScheduler, release_memory, synchronize
from acl_cy.cl.tensor import CLSubTensor, CLTensor, to_device
from acl_cy.cl.tuner import CLTuner

__all__ = [
    "CLCompileContext",
    "CLKernelLibrary",
    "CLScheduler",
    "CLSubTensor",
    "CLTensor",
    "CLTuner",
    "ICLKernel",
    "ICLSimpleFunction",
    "release_memory",
    "synchronize",
    "to_device",
]
