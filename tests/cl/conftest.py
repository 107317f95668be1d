"""Every test here needs an OpenCL device."""

import dataclasses

import pytest

from acl_cy import cl


@pytest.fixture(autouse=True)
def backend(opencl):
    return cl.CLScheduler.get().backend


@pytest.fixture
def pretend(backend):
    """Call this to change what the backend believes of its device, until the test ends."""
    traits, launcher = backend.traits, backend.launcher

    def change(**changes):
        backend.set_traits(dataclasses.replace(traits, **changes))

    yield change
    backend.set_traits(traits)
    backend.launcher = launcher  # With the programs that it has built.
