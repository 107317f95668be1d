"""CLTensor: memory, views, mapping and exchange."""

import gc
import pickle

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl
from acl_cy.cl import transfer
from acl_cy.core import DataType, QuantizationInfo, TensorInfo
from acl_cy.runtime import Tensor
from tests.cl.support import uses_pyopencl_kernels
from tests.support.checks import assert_identical
from tests.support.layouts import LAYOUTS
from tests.support.values import NUMBERS, OPAQUE, random_bits


@pytest.fixture(autouse=True, params=[0, 1 << 20], ids=["own buffers", "slabs"])
def cells(request, pretend):
    pretend(largest_cell=request.param)


@pytest.fixture
def pyopencl():
    import pyopencl.array

    return pyopencl


@pytest.fixture
def shared_memory(backend):
    if not backend.device.host_unified_memory:
        pytest.skip("the device has memory of its own")


class TestTransfer:
    @pytest.mark.parametrize("dtype", NUMBERS + OPAQUE, ids=str)
    def test_every_type_and_layout_comes_back(self, rng, dtype):
        for shape in [(), (0, 3), (5, 1, 7)]:
            x = random_bits(rng, shape, dtype)
            for layout in LAYOUTS.values():
                assert_identical(cl.to_device(layout.holding(x)).numpy(), x)

    def test_memory_order_is_kept(self):
        x = np.zeros((4, 5, 6), np.int16).transpose(1, 2, 0)
        assert cl.to_device(x).strides == cl.to_device(x).numpy().strides == x.strides

    def test_a_broadcast_array_becomes_dense(self):
        tensor = cl.to_device(np.broadcast_to(np.int8([1, 2]), (3, 2)))
        assert (tensor.strides, tensor.numpy().tolist()) == ((2, 1), [[1, 2]] * 3)

    @pytest.mark.parametrize("size", [1, 999, 1000, 1001, 3000, 7777])
    def test_both_ways_are_snapshots_through_pinned_stages(self, backend, monkeypatch, rng, size):
        monkeypatch.setattr(transfer, "STAGE_BYTES", 1000)
        monkeypatch.setattr(backend, "transfers", transfer.Transfers(backend.device))
        backend.transfers.staged_from = 2
        x = random_bits(rng, size, "uint8")
        source = x.copy()
        tensor = cl.to_device(source)
        source[...] = 0
        tensor.numpy()[...] = 0
        assert_identical(tensor.numpy(), x)
        assert_identical(tensor[size // 3 :].numpy(), x[size // 3 :])

    def test_a_tensor_keeps_its_quantization_and_channels(self):
        scales = QuantizationInfo(0.5, 3)
        quantized = cl.to_device(Tensor(TensorInfo((4,), 1, DataType.QASYMM8, scales)).allocate())
        assert quantized[1:].info.data_type == DataType.QASYMM8
        assert quantized[1:].info.quantization_info == scales
        pixels = Tensor(TensorInfo((4,), 3, DataType.U8)).allocate()
        pixels.numpy()[...] = np.arange(12).reshape(4, 3)
        assert_identical(cl.to_device(pixels)[::-1].numpy(), pixels.numpy()[::-1])

    @pytest.mark.parametrize(
        ("x", "error", "words"),
        [
            (np.array([None]), TypeError, "object"),
            (np.ma.masked_array([1]), TypeError, "mask"),
            (np.zeros((1,) * 9), ValueError, "9 dimensions"),
            (np.broadcast_to(0.0, 1 << 50), MemoryError, "limit"),
        ],
        ids=["objects", "masked", "rank", "size"],
    )
    def test_refusals(self, x, error, words):
        with pytest.raises(error, match=words):
            cl.to_device(x)

    def test_nothing_downloads_by_accident(self):
        for convert in (np.asarray, pickle.dumps):
            with pytest.raises(TypeError, match=r"\.numpy\(\)"):
                convert(cl.to_device([1]))


class TestSharingWithTheHost:
    def test_the_device_works_in_the_array(self, shared_memory):
        x, out = np.arange(99, dtype=np.int16)[:0:-2], np.zeros(50, np.float32)[1:]
        source, target = cl.to_device(x, copy=False), cl.to_device(out, copy=False)
        x[0] = -7
        acl.cast(source, "float32", out=target)
        cl.synchronize()
        assert_identical(out, x.astype(np.float32))

    def test_two_tensors_of_one_array_overlap(self, shared_memory):
        x = np.arange(100_000, dtype=np.int32)
        acl.cast(cl.to_device(x[:-1], copy=False), "int32", out=cl.to_device(x[1:], copy=False))
        cl.synchronize()
        assert_identical(x[1:], np.arange(99_999, dtype=np.int32))

    def test_queued_work_outlives_the_array(self, shared_memory):
        result = acl.cast(cl.to_device(np.full(40 << 20, 3, np.uint8), copy=False), "int8")
        assert (result.numpy() == 3).all()

    def test_a_read_only_array_is_no_output(self, shared_memory):
        tensor = cl.to_device(np.frombuffer(b"ab", np.uint8), copy=False)
        with pytest.raises(ValueError, match="read-only"):
            acl.cast(tensor, "uint8", out=tensor)
        with tensor.mapped() as values:
            assert (values.tolist(), values.flags.writeable) == ([97, 98], False)

    def test_a_device_with_its_own_memory_refuses(self, backend):
        if backend.device.host_unified_memory:
            pytest.skip("the device shares the host's memory")
        with pytest.raises(ValueError, match="does not share"):
            cl.to_device(np.zeros(3), copy=False)


class TestMemory:
    def test_allocate_gives_zeros_from_a_used_pool(self):
        cl.to_device(np.full(1000, 7, np.uint8))
        assert not cl.CLTensor(TensorInfo((1000,), 1, DataType.U8)).allocate().numpy().any()

    def test_an_allocation_past_the_limit_leaves_the_device_usable(self, backend):
        limit = backend.device.max_mem_alloc_size
        with pytest.raises(MemoryError, match=str(limit)):
            cl.CLTensor(TensorInfo((limit + 1,), 1, DataType.U8)).allocate()
        one = cl.to_device([1.0])
        with pytest.raises(MemoryError, match=str(limit)):
            acl.cast(one.as_strided((limit,), (0,)), "float64")
        assert one.numpy() == 1

    def test_using_a_tensor_without_memory(self):
        with pytest.raises(ValueError, match="allocate"):
            cl.CLTensor(TensorInfo((3,), 1, DataType.U8)).numpy()

    def test_a_view_outlives_free(self):
        tensor = cl.to_device(np.arange(8))
        view = tensor[2:4]
        tensor.free()
        _other = cl.to_device(np.zeros(8, int))
        assert view.numpy().tolist() == [2, 3]

    def test_many_live_tensors_keep_apart_and_all_is_given_back(self, backend):
        tensors = [cl.to_device(np.full(i % 700 + 1, i, np.int16)) for i in range(1500)]
        del tensors[::3]
        tensors += [cl.to_device(np.full(600, -1, np.int16)) for _ in range(500)]
        expected = [i for i in range(1500) if i % 3] + [-1] * 500
        assert [set(tensor.numpy().tolist()) for tensor in tensors] == [{i} for i in expected]
        del tensors
        cl.release_memory()
        assert backend.allocator.managed_bytes == 0


class TestViews:
    @pytest.mark.parametrize(
        "view",
        [
            "a[1]",
            "a[-1,2,3]",
            "a[:,::-2]",
            "a[...,None,1:]",
            "a[2:2]",
            "a.T",
            "a.transpose(1,0,2)[1]",
            "a.reshape(-1,6)",
        ],
    )
    def test_they_are_numpys(self, view):
        x = np.arange(60, dtype=np.int16).reshape(3, 4, 5)
        assert_identical(eval(view, {"a": cl.to_device(x)}).numpy(), eval(view, {"a": x}))

    @pytest.mark.parametrize(
        ("view", "error"),
        [
            ("a[3]", IndexError),
            ("a[[0]]", TypeError),
            ("a[True]", TypeError),
            ("a.T.reshape(6)", ValueError),
            ("a.reshape(5)", ValueError),
            ("a.as_strided((7,), (1,))", ValueError),
            ("a.as_strided((2,), (-1,))", ValueError),
            ("a.as_strided((2,), (1,), 5)", ValueError),
            ("a.as_strided((2,), (1,), 2**63 - 1)", ValueError),
            ("a.as_strided((-1,), (1,))", ValueError),
            ("a.as_strided((2, 2), (1,))", ValueError),
            ("a.as_strided((1,), (1,), 0, object)", TypeError),
        ],
    )
    def test_bad_ones_are_refused(self, view, error):
        with pytest.raises(error):
            eval(view, {"a": cl.to_device(np.zeros((3, 2), np.uint8))})

    def test_a_sub_tensor_of_a_view(self):
        parent = cl.to_device(np.arange(20).reshape(4, 5))[1:]
        box = cl.CLSubTensor(parent, (2, 2), (3, 1))
        assert acl.cast(box, "int8").numpy().tolist() == [[13, 14], [18, 19]]


class TestMapping:
    def test_writes_reach_the_device(self):
        tensor = cl.to_device(np.zeros((2, 3), np.int8))
        tensor[:, 1].map()[...] = 5
        tensor.unmap()
        assert acl.cast(tensor, "int16").numpy().tolist() == [[0, 5, 0]] * 2

    def test_nothing_runs_on_a_mapped_tensor_or_its_views(self):
        tensor, other = cl.to_device([1, 2]), cl.to_device([3])
        with tensor.mapped():
            with pytest.raises(ValueError, match="mapped"):
                acl.cast(tensor[1:], "int8")
            with pytest.raises(ValueError, match="mapped"):
                acl.cast(other, "int64", out=tensor[1:])
        assert tensor.numpy().tolist() == [1, 2]
        with pytest.raises(ValueError, match="not mapped"):
            tensor.unmap()

    def test_the_array_stays_safe_to_touch(self):
        with cl.to_device(np.ones(1 << 20, np.uint8)).mapped() as values:
            pass
        cl.release_memory()
        other = cl.to_device(np.zeros(1 << 20, np.uint8))
        values += 1
        assert (values.sum(), other.numpy().any()) == (2 << 20, False)


@uses_pyopencl_kernels
class TestExchangeWithPyopencl:
    def test_an_export_shares_and_keeps_the_memory(self):
        tensor = cl.to_device(np.arange(6, dtype=np.int32))
        array, tail = tensor.to_pyopencl(), tensor[4:]
        array += 10
        assert tail.numpy().tolist() == [14, 15]
        acl.cast(cl.to_device([7, 8]), "int32", out=tail)
        del tensor, tail
        gc.collect()
        _other = cl.to_device(np.zeros(6, np.int32))
        assert array.get().tolist() == [10, 11, 12, 13, 7, 8]

    def test_an_import_follows_the_work_of_another_queue(self, backend, pyopencl):
        array = pyopencl.array.zeros(pyopencl.CommandQueue(backend.context), 1 << 22, np.int32)
        array += 3
        assert (acl.cast(cl.CLTensor.from_pyopencl(array[5:]), "int8").numpy() == 3).all()

    def test_imports_of_one_buffer_overlap(self, backend, pyopencl):
        x = np.arange(100_000, dtype=np.int32)
        array = pyopencl.array.to_device(backend.queue, x)
        source, target = map(cl.CLTensor.from_pyopencl, (array[:-1], array[1:]))
        acl.cast(source, "int32", out=target)
        assert_identical(array.get()[1:], x[:-1])

    def test_import_memory(self, backend, pyopencl):
        buffer = pyopencl.array.to_device(backend.queue, np.int16([1, 2, 3])).data
        tensor = cl.CLTensor(TensorInfo((3,), 1, DataType.S16))
        assert tensor.import_memory(buffer).numpy().tolist() == [1, 2, 3]
        with pytest.raises(ValueError, match="6 bytes"):
            cl.CLTensor(TensorInfo((4,), 1, DataType.S16)).import_memory(buffer)
        with pytest.raises(TypeError, match="OpenCL buffer"):
            tensor.import_memory(np.int16([1, 2, 3]))
