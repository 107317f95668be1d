"""The scheduler, the cache of programs, the tuner, and devices that lack a feature."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl
from acl_cy.core import ConvertPolicy, DataType, QuantizationInfo, TensorInfo
from acl_cy.functions import CLBatchConcatenateLayerKernel, CLCast, CLConcatenateLayer
from tests.cl.support import uses_pyopencl_kernels
from tests.support.checks import assert_identical
from tests.support.values import random_bits


class TestLaunches:
    def test_a_new_shape_compiles_nothing(self, rng):
        def run_all(shape):
            x = cl.to_device(random_bits(rng, shape, "uint8"))
            acl.cast(x[::-1], "float32")
            for axis in range(x.ndim):
                acl.gather(x, cl.to_device([0, -1]), axis)
                acl.concatenate([x, x], axis)

        run_all((3,))
        built = cl.CLCompileContext().build_count
        for shape in [(1,), (4096,), (50, 16), (33, 6), (7, 9, 4), (2, 8), (2,) * 8]:
            run_all(shape)
        assert cl.CLCompileContext().build_count == built

    @pytest.mark.parametrize("axis", [0, 1])
    def test_many_inputs_share_launches(self, backend, axis):
        parts = [cl.to_device(np.full((20, 2), i, np.int16)) for i in range(600)]
        before = backend.launcher.count
        result = acl.concatenate(parts, axis)
        assert backend.launcher.count - before <= 600 // 10
        assert_identical(result.numpy(), np.concatenate([part.numpy() for part in parts], axis))

    def test_configure_builds_what_run_needs(self, pretend):
        pretend()
        src = cl.to_device(np.int16([1, 300]))
        dst, cast = cl.CLTensor(TensorInfo(data_type=DataType.U8)), CLCast()
        cast.configure(cl.CLCompileContext(), src, dst, ConvertPolicy.SATURATE)
        built = cl.CLCompileContext().build_count
        dst.allocate()
        cast.run()
        assert (dst.numpy().tolist(), cl.CLCompileContext().build_count) == ([1, 255], built)

    def test_threads_share_the_queue(self):
        def work(seed):
            rng = np.random.default_rng(seed)
            for _ in range(60):
                x = random_bits(rng, (rng.integers(1, 3000), 3), "uint8")
                indices = rng.integers(0, len(x), 50)
                picked = acl.gather(cl.to_device(x), cl.to_device(indices))
                result = acl.cast(acl.concatenate([picked, picked]), "float32").numpy()
                assert_identical(result, np.tile(x[indices], (2, 1)).astype(np.float32))
            cl.synchronize()

        with ThreadPoolExecutor(6) as threads:
            list(threads.map(work, range(6)))

    def test_host_and_device_operands_do_not_mix(self):
        tensor, array = cl.to_device([0]), np.array([0])
        for operands in [(tensor, array), (array, tensor), (tensor, [0])]:
            with pytest.raises(TypeError, match="to_device"):
                acl.gather(*operands)
        with pytest.raises(TypeError, match="out is on the CPU"):
            acl.cast(tensor, "int64", out=array)


class TestMissingFeatures:
    def test_float64_moves_but_does_not_convert(self, pretend):
        pretend(has_double=False)
        doubles, floats = (TensorInfo((3,), 1, kind) for kind in (DataType.F64, DataType.F32))
        status = CLCast.validate(doubles, floats, ConvertPolicy.SATURATE)
        assert not status
        assert "cl_khr_fp64" in status.error_description
        x = cl.to_device([0.1, 0.2])
        with pytest.raises(TypeError, match="cl_khr_fp64"):
            acl.cast(x, "int8")
        assert acl.concatenate([x[::-1]]).numpy().tolist() == [0.2, 0.1]

    @pytest.mark.parametrize(
        ("feature", "words"), [("divides_exactly", "division"), ("has_subnormals", "subnormals")]
    )
    def test_requantizing(self, pretend, feature, words):
        pretend(**{feature: False})
        src, dst = (
            TensorInfo((3,), 1, DataType.QASYMM8, QuantizationInfo(scale, 0))
            for scale in (1e-40, 2)
        )
        assert words in CLConcatenateLayer.validate([src], dst, 0).error_description


@uses_pyopencl_kernels
class TestUsersQueues:
    @pytest.fixture
    def pyopencl(self, backend):
        import pyopencl.array

        queue = backend.queue
        yield pyopencl
        cl.CLScheduler.get().init(queue=queue)

    def test_a_new_queue_keeps_the_tensors(self, backend, pyopencl):
        before, queue = cl.to_device([1, 2]), pyopencl.CommandQueue(backend.context)
        cl.CLScheduler.get().init(backend.context, queue)
        array = acl.concatenate([before, cl.to_device([3])]).to_pyopencl()
        assert (array.queue, array.get().tolist()) == (queue, [1, 2, 3])

    def test_a_new_context_keeps_apart_from_the_old(self, backend, pyopencl):
        old, context = cl.to_device([1, 2]), pyopencl.Context([backend.device])
        cl.CLScheduler.get().init(context)
        new = cl.to_device([3])
        assert cl.CLKernelLibrary.get().get_compile_context().context == context
        assert [acl.cast(x, "int8").numpy().tolist() for x in (old, new)] == [[1, 2], [3]]
        with pytest.raises(TypeError, match="of context"):
            acl.concatenate([old, new])

    def test_refusals(self, backend, pyopencl):
        scheduler, properties = cl.CLScheduler.get(), pyopencl.command_queue_properties
        unordered = pyopencl.CommandQueue(
            backend.context, properties=properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        )
        with pytest.raises(ValueError, match="out-of-order"):
            scheduler.init(queue=unordered)
        with pytest.raises(ValueError, match="another OpenCL context"):
            scheduler.init(pyopencl.Context([backend.device]), backend.queue)
        with pytest.raises(TypeError, match="CommandQueue"):
            scheduler.init(queue="gpu")
        assert scheduler.backend is backend

    def test_the_batch_kernel_runs_in_order_with_another_queue(self, backend, pyopencl):
        queue = pyopencl.CommandQueue(backend.context)
        src, dst = (pyopencl.array.zeros(queue, (n, 4, 500, 500), np.int32) for n in (1, 2))
        kernel = CLBatchConcatenateLayerKernel()
        kernel.configure(cl.CLTensor.from_pyopencl(src), 1, cl.CLTensor.from_pyopencl(dst))
        src += 5
        kernel.run(kernel.window.split_window(2, 1, 2), queue)
        assert dst.get().mean(axis=(2, 3)).tolist() == [[0, 0, 0, 0], [0, 0, 5, 5]]


class TestTuner:
    @pytest.fixture
    def tuner(self):
        tuner = cl.CLTuner()
        cl.CLScheduler.get().set_tuner(tuner)
        yield tuner
        cl.CLScheduler.get().set_tuner(None)

    def test_any_size_in_the_table_gives_the_same_result(self, tuner, rng):
        x = random_bits(rng, 9001, "uint8")
        acl.cast(cl.to_device(x), "int16")
        (key,) = tuner.tuning_params_table
        for group in [(32,), (64,), (0,), (7, 7), (1 << 40,)]:
            tuner.tuning_params_table[key] = group
            assert_identical(acl.cast(cl.to_device(x), "int16").numpy(), x.astype(np.int16))

    def test_work_in_place_is_not_repeated(self, tuner):
        x = cl.to_device(np.int32([1, 2]))
        assert acl.cast(x, "f4", out=x.as_strided((2,), (4,), 0, "f4")).numpy().tolist() == [1, 2]

    def test_the_table_is_saved_and_used(self, backend, tmp_path):
        launches, first, second = [], cl.CLTuner(), cl.CLTuner()
        best = first.choose("k", [(1,), (2,)], backend.queue, launches.append)
        first.save_to_file(tmp_path / "table")
        second.load_from_file(tmp_path / "table")
        launches.clear()
        assert second.choose("k", [(3,), (1,), (2,)], backend.queue, launches.append) == best
        second.tune_new_kernels = False
        assert second.choose("new", [(3,), (1,)], backend.queue, launches.append) == (3,)
        assert not launches

    @pytest.mark.parametrize(
        "text", ["", "[]", json.dumps({"version": 2}), '{"version": 1, "work_groups": {"k": 3}}']
    )
    def test_a_foreign_file_is_refused(self, tmp_path, text):
        (tmp_path / "table").write_text(text)
        with pytest.raises(ValueError, match="not a CLTuner's file"):
            cl.CLTuner().load_from_file(tmp_path / "table")
