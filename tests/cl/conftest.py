"""Every test here needs an OpenCL device."""

import dataclasses

import pytest

from acl_cy import cl

GEOMETRIES = {
    "gpu": {"unroll": 2, "largest_cell": 0},
    "64-bit offsets, small groups, slabs": {
        "unroll": 1,
        "largest_cell": 1 << 20,
        "narrow_limit": 0,
        "group": 64,
    },
}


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


@pytest.fixture(scope="module", params=GEOMETRIES)
def geometry(request, opencl):
    backend = cl.CLScheduler.get().backend
    traits = backend.traits
    backend.set_traits(
        dataclasses.replace(traits, argument_bytes=1024, **GEOMETRIES[request.param])
    )
    yield
    backend.set_traits(traits)
