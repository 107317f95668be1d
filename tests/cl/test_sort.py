"""The passes of top_k, at the sizes that a small work-group brings within reach."""

import numpy as np
import pytest

from tests.operators.test_sort import check


@pytest.mark.parametrize("narrow_limit", [pytest.param(1 << 31, marks=pytest.mark.oclgrind), 0])
def test_tiles_and_merges_in_small_groups(opencl, pretend, rng, narrow_limit):
    pretend(group=8, narrow_limit=narrow_limit, largest_cell=1 << 20)
    x = rng.integers(99, size=(3, 301)).astype(np.float32)
    for k in (3, 12, 301):
        check(opencl, x, k)
    check(opencl, np.ascontiguousarray(x.T), 3, 0)
