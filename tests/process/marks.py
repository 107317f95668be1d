"""Conditions that tests of threads share."""

import pytest

from acl_cy._native.runtime.scheduler import thread_budget_reason

needs_openmp = pytest.mark.skipif(
    thread_budget_reason() == "built without OpenMP", reason="acl_cy was built without OpenMP"
)
