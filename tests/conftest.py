"""Fixtures and settings for the whole suite."""

import importlib.util
import os
import zlib

import hypothesis
import numpy as np
import pytest

import acl_cy as acl
from acl_cy._native.runtime.scheduler import thread_budget_reason

pytest.register_assert_rewrite("tests.support")

from tests.support.backends import OnDevice, opencl_problem  # noqa: E402

# The default examples are the same at every run; --hypothesis-profile=explore draws new ones.
hypothesis.settings.register_profile(
    "repeat",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.register_profile(
    "explore", hypothesis.settings.get_profile("repeat"), derandomize=False, max_examples=3000
)
hypothesis.settings.load_profile("repeat")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "opencl" in getattr(item, "fixturenames", ()):
            item.add_marker("opencl")
        if item.get_closest_marker("opencl") and item.get_closest_marker("slow_on_opencl"):
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("opencl") and (problem := opencl_problem()):
        go_without(problem, required=os.environ.get("ACL_CY_REQUIRE_OPENCL"))
    if item.get_closest_marker("torch") and not importlib.util.find_spec("torch"):
        go_without("PyTorch is not installed: pip install torch")
    if item.get_closest_marker("openmp") and thread_budget_reason() == "built without OpenMP":
        go_without("acl_cy was built without OpenMP: use GCC, or install your compiler's libomp")


def go_without(problem, required=False):
    if required or os.environ.get("CI"):
        pytest.fail(problem, pytrace=False)
    pytest.skip(problem)


@pytest.fixture(scope="session")
def opencl():
    """The one-call functions on the OpenCL device, taking and giving NumPy arrays."""
    return OnDevice()


@pytest.fixture(scope="session", params=["cpu", pytest.param("opencl", marks=pytest.mark.opencl)])
def ops(request):
    """The one-call functions of each backend in turn, taking and giving NumPy arrays."""
    return acl if request.param == "cpu" else request.getfixturevalue("opencl")


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
