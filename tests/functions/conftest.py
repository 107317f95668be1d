"""One test body for the NE and the CL classes."""

from types import SimpleNamespace

import numpy as np
import pytest

from acl_cy import cl, functions, operators
from acl_cy.runtime import Tensor


@pytest.fixture(params=["cpu", pytest.param("opencl", marks=pytest.mark.opencl)])
def on(request):
    """A backend's classes without their prefixes, its Tensor, and `put(array, quantization)`."""
    if request.param == "cpu":
        prefixes, tensor, place = ("NE", "Cpu"), Tensor, Tensor.from_numpy
    else:
        prefixes, tensor, place = ("CL", "Cl"), cl.CLTensor, cl.to_device

    def put(array, data_type=None, quantization=None):
        result = place(np.array(array))
        if data_type:
            result.info.set_data_type(data_type).set_quantization_info(quantization)
        return result

    def family(module, prefix):
        names = [name for name in module.__all__ if name.startswith(prefix)]
        return {name.removeprefix(prefix): getattr(module, name) for name in names}

    stateless = SimpleNamespace(**family(operators, prefixes[1]))
    return SimpleNamespace(
        **family(functions, prefixes[0]), stateless=stateless, Tensor=tensor, put=put
    )
