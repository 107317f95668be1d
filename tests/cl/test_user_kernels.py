"""ICLKernel and ICLSimpleFunction."""

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl
from acl_cy.core import Window, calculate_max_window
from tests.support.checks import assert_identical

SOURCE = """
kernel void accumulate(TENSOR(x), TENSOR(total), int factor)
{
    int unused;
    ELEMENT(int, total) += factor * ELEMENT(int, x);
}
"""


class AccumulateKernel(cl.ICLKernel):
    def configure(self, x, total):
        self.kernel = cl.CLKernelLibrary.get().create_kernel("accumulate", SOURCE)
        self.x, self.total, self.window = x, total, calculate_max_window(total.info)
        return self

    def run(self, window, queue):
        operands = {"inputs": [self.x], "outputs": [self.total], "scalars": [np.int32(2)]}
        self.enqueue(self.kernel, window, queue, **operands)


class Accumulate(cl.ICLSimpleFunction):
    def configure(self, x, total):
        self.kernel = AccumulateKernel().configure(x, total)
        return self


def ones(*shape):
    return cl.to_device(np.ones(shape, np.int32))


@pytest.mark.oclgrind
def test_views_of_any_rank_and_broadcasting():
    x, total = np.arange(2 * 3 * 4 * 5, dtype=np.int32).reshape(2, 1, 3, 4, 5), ones(2, 2, 3, 4, 6)
    Accumulate().configure(cl.to_device(x)[::-1], total[..., 1:]).run()
    expected = np.ones(total.shape, np.int32)
    expected[..., 1:] += 2 * x[::-1]
    assert_identical(total.numpy(), expected)


def test_a_part_of_the_window():
    total = ones(2, 4)
    AccumulateKernel().configure(ones(2, 4), total).run(Window((1, 3), (1, 2)), None)
    assert total.numpy().tolist() == [[1, 1, 1, 1], [1, 3, 3, 1]]


def test_tuning_leaves_the_result_of_one_run():
    total, tuner = ones(8, 64), cl.CLTuner()
    cl.CLScheduler.get().set_tuner(tuner)
    try:
        Accumulate().configure(ones(8, 64), total).run()
    finally:
        cl.CLScheduler.get().set_tuner(None)
    assert (total.numpy() == 3).all()
    assert len(tuner.tuning_params_table) == 1


def test_a_bad_index_marks_what_the_kernel_computes():
    total = ones(1)
    Accumulate().configure(acl.gather(ones(3), cl.to_device([7])), total).run()
    with pytest.raises(IndexError, match="7"):
        total.numpy()


def test_refusals():
    with pytest.raises(ValueError, match="configure"):
        Accumulate().run()
    with pytest.raises(ValueError, match="outside"):
        Accumulate().configure(ones(3), ones(4)).run()
    with pytest.raises(ValueError, match="inside"):
        AccumulateKernel().configure(ones(3), ones(3)).run(Window((0, 4)), None)
    with pytest.raises(TypeError, match="CLTensor"):
        Accumulate().configure(np.ones(3), ones(3)).run()
    x = ones(3)
    with x.mapped(), pytest.raises(ValueError, match="mapped"):
        Accumulate().configure(x, ones(3)).run()


def test_sources_that_do_not_build():
    library = cl.CLKernelLibrary.get()
    with pytest.raises(ValueError, match="no_such_name"):
        library.create_kernel("k", "kernel void k(global int *x) { *x = no_such_name; }")
    with pytest.raises(ValueError, match="'accumulate'"):
        library.create_kernel("other", SOURCE)
