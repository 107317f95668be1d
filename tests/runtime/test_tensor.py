"""Tensor: its memory, its views, and the protocols that it speaks."""

import copy
import gc
import pickle
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest

import acl_cy as acl
from acl_cy.core import ACL_DST, ACL_SRC, DataType, QuantizationInfo, TensorInfo, TensorPack
from acl_cy.runtime import SubTensor, Tensor

BASE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
ARRAYS = {
    "dense": BASE,
    "transposed": BASE.T,
    "reversed": BASE[::-1, 1:, ::-2],
    "broadcast": np.broadcast_to(BASE[0, 0], (5, 4)),
    "scalar": BASE[1, 1, 1, ...],
    "empty": BASE[:, :0],
    "swapped": BASE.astype(">f4"),
    "bfloat16": BASE.astype(ml_dtypes.bfloat16),
    "dates": BASE.astype("i8").astype("M8[s]"),
}


def tensor_of(shape, data_type=DataType.F32, **options):
    return Tensor(TensorInfo(shape, data_type=data_type, **options))


@pytest.mark.parametrize("array", ARRAYS.values(), ids=ARRAYS)
def test_from_numpy_shares_any_layout(array):
    tensor = Tensor.from_numpy(array)
    assert (tensor.shape, tensor.dtype, tensor.ndim) == (array.shape, array.dtype, array.ndim)
    assert tuple(tensor.info.tensor_shape) == array.shape[::-1]
    for view in (tensor.numpy(), np.asarray(tensor)):
        np.testing.assert_array_equal(view, array, strict=True)
        assert view.flags.writeable == array.flags.writeable
        assert view.size == 0 or view.ctypes.data == array.ctypes.data


@pytest.mark.parametrize("array", ARRAYS.values(), ids=ARRAYS)
def test_pickles_and_copies_hold_their_own_dense_values(array):
    tensor = Tensor.from_numpy(array)
    for twin in (pickle.loads(pickle.dumps(tensor)), copy.copy(tensor), copy.deepcopy(tensor)):
        np.testing.assert_array_equal(twin.numpy(), array, strict=True)
        assert twin.info.total_size == array.nbytes
        assert not np.shares_memory(twin.numpy(), array)


def test_a_pickle_keeps_padding_quantization_and_state():
    tensor = tensor_of((2, 2), DataType.QASYMM8, quantization_info=QuantizationInfo(2), padding=1)
    assert not pickle.loads(pickle.dumps(tensor)).is_allocated
    tensor.allocate().numpy(padded=True)[:] = np.arange(16).reshape(4, 4)
    twin = pickle.loads(pickle.dumps(tensor))
    assert twin.info == tensor.info
    assert twin.numpy().tolist() == [[5, 6], [9, 10]]
    assert twin.numpy(padded=True).ravel().tolist() == list(range(16))


def test_allocate_gives_zeros_from_reused_memory():
    tensor = tensor_of((1000,))
    for _ in range(3):
        assert not tensor.allocate().numpy().any()
        tensor.numpy()[:] = 1
        tensor.free()


@pytest.mark.parametrize("export", [Tensor.numpy, memoryview, np.from_dlpack, np.asarray])
def test_nothing_invalidates_a_view(export):
    tensor = tensor_of((1 << 16,)).allocate()
    tensor.numpy()[:] = 7
    view = export(tensor)
    tensor.free()
    tensor.allocate()
    del tensor
    acl.release_memory()
    assert (np.asarray(view) == 7).all()


def test_imported_memory_lives_as_long_as_the_tensor_needs_it():
    array = np.ones(4)
    alive = weakref.ref(array)
    tensor = Tensor.from_numpy(array)
    del array
    assert alive() is not None
    memoryview(tensor).release()
    tensor.free()
    assert alive() is None


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="None is immortal")
def test_buffer_exports_keep_the_count_of_none():
    tensor = tensor_of((2,)).allocate()
    gc.collect()
    before = sys.getrefcount(None)
    for _ in range(1000):
        memoryview(tensor)
    assert abs(sys.getrefcount(None) - before) < 100


@pytest.mark.parametrize(
    "change",
    [
        lambda tensor: tensor.info.set_tensor_shape((9, 9)),
        lambda tensor: tensor.info.set_data_type(DataType.F64),
        lambda tensor: tensor.info.set_num_channels(2),
        lambda tensor: tensor.info.extend_padding(1),
        lambda tensor: tensor.info.set_is_resizable(True),
        lambda tensor: tensor.info.__init__((2, 2), 1, DataType.F32, strides_in_bytes=(4, 4096)),
        lambda tensor: tensor.init(TensorInfo((9, 9), 1, DataType.F32)),
        lambda tensor: SubTensor(tensor, (9, 9), extend_parent=True),
        Tensor.allocate,
    ],
)
def test_an_allocated_tensor_cannot_outgrow_its_memory(change):
    tensor = tensor_of((2, 2)).allocate()
    with pytest.raises(ValueError, match=r"free\(\) it first"):
        change(tensor)
    assert tensor.info == TensorInfo((2, 2), 1, DataType.F32)


def test_a_tensor_owns_a_copy_of_its_info():
    source = Tensor.from_numpy(ARRAYS["broadcast"])
    like = Tensor(source.info)
    assert like.info == TensorInfo((4, 5), 1, DataType.F32)
    assert like.info.is_resizable
    assert not source.info.is_resizable


def test_states_without_memory():
    assert (Tensor().shape, Tensor().dtype) == (None, None)
    with pytest.raises(ValueError, match="needs a shape and a data type"):
        Tensor().allocate()
    for use in (Tensor.numpy, np.asarray, memoryview, lambda tensor: acl.cast(tensor, "u1")):
        with pytest.raises(ValueError, match=r"call allocate\(\)"):
            use(tensor_of((2,)))
    with pytest.raises(MemoryError):
        tensor_of((2**28, 2**28)).allocate()


def test_import_memory_reads_raw_memory_as_the_info_describes():
    tensor = tensor_of((2, 2), DataType.U8, padding=(0, 1, 0, 0))
    memory = bytearray(range(6))
    assert tensor.import_memory(memory).numpy().tolist() == [[0, 1], [3, 4]]
    tensor.numpy()[1, 1] = 9
    assert memory[4] == 9
    with pytest.raises(BufferError):
        memory.clear()
    assert not tensor.import_memory(bytes(6)).numpy().flags.writeable


def test_import_memory_takes_a_matching_array_with_its_strides():
    tensor = tensor_of((2, 3, 4))
    np.testing.assert_array_equal(tensor.import_memory(BASE.T).numpy(), BASE.T)
    np.testing.assert_array_equal(tensor.import_memory(BASE.ravel()).numpy(), BASE.reshape(4, 3, 2))


@pytest.mark.parametrize(
    ("memory", "error", "message"),
    [
        (np.zeros(3, "f4"), ValueError, "needs 16 C-contiguous bytes"),
        (np.zeros(8, "f4")[::2], ValueError, "needs 16 C-contiguous bytes"),
        (np.zeros((2, 2)), TypeError, "holds float64"),
        (np.zeros(16, object), TypeError, "holds object"),
        ([0.0] * 4, TypeError, "list, whose memory cannot be shared"),
    ],
)
def test_a_refused_import_keeps_the_old_memory(memory, error, message):
    tensor = Tensor.from_numpy(np.ones((2, 2), "f4"))
    with pytest.raises(error, match=message):
        tensor.import_memory(memory)
    assert tensor.numpy().all()


def test_from_numpy_can_name_a_quantized_type():
    array = np.zeros(3, np.uint8)
    tensor = Tensor.from_numpy(
        array, data_type=DataType.QASYMM8, quantization_info=QuantizationInfo(2, 1)
    )
    expected = TensorInfo((3,), 1, DataType.QASYMM8, QuantizationInfo(2, 1))
    assert tensor.info == tensor.import_memory(array.copy()).info == expected
    with pytest.raises(TypeError, match="does not store"):
        Tensor.from_numpy(array, data_type=DataType.QASYMM8_SIGNED)


def test_from_numpy_refuses_what_it_cannot_describe():
    with pytest.raises(TypeError, match="dtype object"):
        Tensor.from_numpy(np.zeros(2, object))
    with pytest.raises(ValueError, match="9 dimensions"):
        Tensor.from_numpy(np.zeros((1,) * 9))


def test_channels_are_a_last_axis():
    tensor = tensor_of((4, 2), num_channels=3).allocate()
    tensor.numpy()[:] = BASE.reshape(2, 4, 3)
    assert tensor.shape == (2, 4)
    np.testing.assert_array_equal(acl.gather(tensor, [3], 1), BASE.reshape(2, 4, 3)[:, [3]])
    np.testing.assert_array_equal(copy.copy(tensor).numpy(), tensor.numpy())


def test_one_call_functions_count_a_tensors_axes_as_numpy_does():
    out = tensor_of((4, 3, 1), padding=2).allocate()
    assert acl.gather(Tensor.from_numpy(BASE), [1], 0, out=out) is out
    np.testing.assert_array_equal(out.numpy(), BASE[[1]])


def test_a_sub_tensor_follows_its_parent():
    parent = tensor_of((4, 3, 2))
    inner = SubTensor(SubTensor(parent, (3, 3, 1), (1, 0, 1)), (2, 2, 1), (1, 1))
    assert not inner.is_allocated
    parent.import_memory(BASE)
    np.testing.assert_array_equal(inner.numpy(), BASE[1:, 1:, 2:])
    np.testing.assert_array_equal(copy.copy(inner).numpy(), BASE[1:, 1:, 2:])
    for action in (SubTensor.allocate, SubTensor.free):
        with pytest.raises(ValueError, match="no memory of its own"):
            action(inner)


@pytest.mark.parametrize(
    "shrink",
    [
        lambda parent: parent.info.set_tensor_shape((2,)),
        lambda parent: parent.init(TensorInfo((2,), 1, DataType.F32)),
    ],
)
def test_a_sub_tensor_cannot_reach_past_a_parent_that_shrank(shrink):
    parent = tensor_of((100,))
    view = SubTensor(parent, (10,), (90,))
    shrink(parent)
    parent.allocate()
    with pytest.raises(ValueError, match="parent"):
        view.numpy()


def test_pack_slots():
    first, second = Tensor(), Tensor()
    pack = TensorPack([(ACL_SRC, first)])
    pack.add_const_tensor(ACL_SRC, second)
    assert (pack.get_tensor(ACL_SRC), pack.get_const_tensor(ACL_SRC)) == (None, second)
    assert pack.get_const_tensor(ACL_DST) is None
    assert pack == copy.copy(pack) != TensorPack({ACL_SRC: second})
    assert pickle.loads(pickle.dumps(pack)).get_tensor(ACL_SRC) is None
    pack.add_tensor(ACL_SRC, first)
    assert (list(pack), pack.get_tensor(ACL_SRC)) == ([(ACL_SRC, first)], first)
    pack.remove_tensor(ACL_SRC)
    pack.remove_tensor(ACL_SRC)
    assert (pack.empty, pack.size, ACL_SRC in pack) == (True, 0, False)


def test_a_pack_keeps_its_tensors_alive_and_takes_nothing_else():
    pack = TensorPack({ACL_SRC: Tensor.from_numpy(np.ones(2))})
    gc.collect()
    assert pack.get_tensor(ACL_SRC).numpy().all()
    with pytest.raises(TypeError, match=r"slot 30 is a ndarray.*from_numpy"):
        pack.add_tensor(ACL_DST, np.ones(2))
