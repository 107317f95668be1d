"""Kernels that users write, in Python and in Cython, on the scheduler."""

import importlib.util
import shutil
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import acl_cy as acl
from acl_cy.core import BorderSize, DataType, TensorInfo, ValidRegion, Window
from acl_cy.runtime import ICPPKernel, ICPPSimpleKernel, Scheduler, Tensor
from tests.support.threads import thread_budget

schedule = Scheduler.get().schedule


def image(shape, data_type=DataType.U8):
    return Tensor(TensorInfo(shape, 1, data_type))


class Visitor(ICPPKernel):
    def __init__(self, window, visit):
        self.set_window(window)
        self.visit = visit

    def run(self, window, info):
        self.visit(window, info)


def parts_of(window, *hint, **attributes):
    parts = []
    kernel = Visitor(window, lambda part, info: parts.append(part))
    vars(kernel).update(attributes)
    schedule(kernel, *hint)
    return parts


def test_configure_pads_both_tensors():
    src, dst = image((10, 4)), image((10, 4))
    assert ICPPSimpleKernel.validate(src.info, dst.info, 16)
    assert not src.info.has_padding
    kernel = ICPPSimpleKernel()
    kernel.configure(src, dst, 16)
    assert kernel.window == Window((0, 16, 16), (0, 4))
    for info in (src.info, dst.info):
        assert info.padding == BorderSize(0, 6, 0, 0)
        assert (info.strides_in_bytes, info.total_size) == ((1, 16), 64)
        assert info.valid_region == ValidRegion((0, 0), (10, 4))


def test_an_undefined_border_shrinks_the_valid_region():
    src, dst = image((27, 13)), image((27, 13))
    ICPPSimpleKernel().configure(src, dst, 8, True, BorderSize(1))
    assert dst.info.valid_region == ValidRegion((1, 1), (25, 11))


@pytest.mark.parametrize(("width", "step", "missing"), [(10, 16, 6), (20, 8, 4)])
def test_insufficient_padding_says_how_much_and_changes_nothing(width, step, missing):
    src, dst = image((width, 4)), image((width, 4)).allocate()
    with pytest.raises(
        ValueError, match=rf"Insufficient Padding!.*output lacks {missing} "
    ) as error:
        ICPPSimpleKernel().configure(src, dst, step)
    assert ICPPSimpleKernel.validate(src.info, dst.info, step).error_description == str(error.value)
    assert src.info == dst.info == image((width, 4)).info


def test_the_gap_between_a_crops_rows_is_not_padding():
    crop = Tensor.from_numpy(np.zeros((4, 32), np.uint8)[:, :10])
    assert not ICPPSimpleKernel.validate(crop.info, crop.info, 16)
    assert ICPPSimpleKernel.validate(crop.info, crop.info, 5)


@pytest.mark.parametrize(
    ("output", "step", "message"),
    [
        (TensorInfo(), 1, "output needs a shape"),
        (image((8, 4)).info, 1, "no smaller than the input's"),
        (image((8, 4, 2)).info, 0, "must be positive"),
        (image((8, 4, 2)), 1, "pass its .info"),
    ],
)
def test_validate_reports_bad_arguments(output, step, message):
    status = ICPPSimpleKernel.validate(image((8, 4, 2)).info, output, step)
    assert not status
    assert message in status.error_description


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize(
    "window",
    [Window(), Window((0, 0)), Window((0, 400, 4)), Window((-1, 7, 2), (0, 33), (2, 5))],
    ids=repr,
)
def test_every_iteration_runs_once(window, threads):
    with thread_budget(threads):
        parts = parts_of(window)
    seen = sorted((at.x, at.y, at.z) for part in parts for at in part)
    assert seen == sorted((at.x, at.y, at.z) for at in window)


def test_how_a_window_is_split():
    window = Window((0, 64), (0, 64))
    with thread_budget(2):
        if acl.get_num_threads() < 2:
            pytest.skip("built without OpenMP")
        assert {part.x for part in parts_of(window)} == {window.x}
        assert {part.y for part in parts_of(window, Window.DimX)} == {window.y}
        assert len(parts_of(Window((0, 64)), Window.DimY)) > 1
        assert len(parts_of(window, min_workload_size=20)) == 3
        assert parts_of(window, is_parallelisable=False) == [window]


def test_an_exception_on_a_worker_reaches_the_caller():
    caller = threading.get_ident()

    def fail_on_a_worker(window, info):
        if info.thread_id:
            assert threading.get_ident() != caller
            raise KeyError(info.num_threads)
        time.sleep(0.005)

    def keep_trying():
        # The scheduler keeps to one thread for a while when the machine is busy.
        for _ in range(400):
            schedule(Visitor(Window((0, 16)), fail_on_a_worker))

    with thread_budget(2):
        if acl.get_num_threads() < 2:
            pytest.skip("built without OpenMP")
        with pytest.raises(KeyError, match="2"):
            keep_trying()


def test_a_python_kernel_may_call_operators():
    x = np.arange(1 << 20, dtype=np.int32).reshape(16, -1)
    y = np.empty(x.shape, np.float32)

    class Convert(ICPPSimpleKernel):
        def run(self, window, info):
            part = window.numpy_index(2)
            acl.cast(x[part], "float32", out=y[part])

    kernel = Convert()
    kernel.configure(Tensor.from_numpy(x), Tensor.from_numpy(y), 1)
    with thread_budget(2):
        schedule(kernel)
    np.testing.assert_array_equal(y, x)


def test_a_kernel_must_be_ready():
    kernel, src, dst = ICPPSimpleKernel(), image((10,)), image((10,))
    with pytest.raises(ValueError, match="not configured"):
        schedule(kernel)
    kernel.configure(src, dst, 16)
    with pytest.raises(ValueError, match="slot 0 has no memory"):
        schedule(kernel)
    src.allocate()
    dst.info.reset_padding()
    dst.allocate()
    with pytest.raises(ValueError, match=r"slot 30 has .* but was configured with"):
        schedule(kernel)
    kernel.configure(src, dst, 5)
    with pytest.raises(NotImplementedError, match="must override run"):
        schedule(kernel)
    kernel.function = print
    with pytest.raises(TypeError, match="must come from kernel_capsule"):
        schedule(kernel)


@pytest.fixture(scope="module")
def add_scaled(tmp_path_factory):
    pytest.importorskip("Cython")
    folder = tmp_path_factory.mktemp("kernels")
    shutil.copy(Path(__file__).with_name("kernel_functions.pyx"), folder)
    package = Path(acl.__file__).parent
    script = f"""
from Cython.Build import cythonize
from setuptools import Extension, setup
module = Extension("kernel_functions", ["kernel_functions.pyx"], [{str(package / "include")!r}])
setup(ext_modules=cythonize(module, include_path=[{str(package.parent)!r}]))
"""
    subprocess.run([sys.executable, "-c", script, "-q", "build_ext", "-i"], cwd=folder, check=True)
    spec = importlib.util.spec_from_file_location("kernel_functions", next(folder.glob("*.so")))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.add_scaled


@pytest.mark.parametrize("threads", [1, 3])
def test_a_native_kernel(add_scaled, threads, rng):
    src, dst = image((10, 50), DataType.F32), image((10, 50), DataType.F32)
    kernel = ICPPSimpleKernel(add_scaled, struct.pack("f", 2))
    kernel.configure(src, dst, 8)
    src.allocate().numpy()[:] = rng.random((50, 10))
    dst.allocate()
    with thread_budget(threads):
        schedule(kernel)
        np.testing.assert_array_equal(dst.numpy(), 2 * src.numpy())
        kernel.run(Window((0, 16, 8), (7, 8)))
        np.testing.assert_array_equal(dst.numpy()[6:8], src.numpy()[6:8] * np.float32([[2], [4]]))
        src.numpy()[-1, 0] = -1
        with pytest.raises(ValueError, match="ICPPSimpleKernel: a value is negative"):
            schedule(kernel)
    with pytest.raises(ValueError, match="must lie inside"):
        kernel.run(Window((0, 16, 8), (0, 51)))


@pytest.mark.parametrize(
    ("output", "error", "message"),
    [
        (np.zeros(8, "f4")[::-1], ValueError, "rows must be contiguous"),
        (np.frombuffer(bytes(32), "f4"), ValueError, "read-only"),
        (np.zeros(8, ">f4"), TypeError, "host's byte order"),
    ],
)
def test_a_native_kernel_gets_only_memory_that_it_can_use(add_scaled, output, error, message):
    kernel = ICPPSimpleKernel(add_scaled, struct.pack("f", 2))
    kernel.configure(Tensor.from_numpy(np.ones(8, "f4")), Tensor.from_numpy(output), 8)
    with pytest.raises(error, match=message):
        schedule(kernel)
    assert not output.any()
