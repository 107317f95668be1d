"""Other libraries' arrays, read in place, and ours exported to them."""

import array

import ml_dtypes
import numpy as np
import pytest

import acl_cy as acl
from acl_cy.runtime import Tensor


class DLPackOnly:
    def __init__(self, source, device=(1, 0)):
        self.source, self.device = source, device

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device


class OldDLPackOnly(DLPackOnly):
    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


class Lazy:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        if copy is False:
            raise ValueError("a copy is unavoidable")
        return self.values


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("producer", [DLPackOnly, OldDLPackOnly])
@pytest.mark.parametrize("dtype", [np.float32, np.uint16, ml_dtypes.bfloat16])
def test_dlpack_round_trip(producer, dtype):
    x = np.arange(6).astype(dtype).reshape(2, 3).T
    source = producer(Tensor.from_numpy(x))
    view = Tensor.from_dlpack(source).numpy()
    np.testing.assert_array_equal(view, x, strict=True)
    assert np.shares_memory(view, x)
    assert acl.cast(source, "int8").tolist() == [[0, 3], [1, 4], [2, 5]]


def test_another_devices_memory_is_refused():
    with pytest.raises(TypeError, match="cast: x is a DLPackOnly on DLPack device type 2"):
        acl.cast(DLPackOnly(np.ones(2), (2, 0)), "int8")
    with pytest.raises(TypeError, match="does not speak DLPack"):
        Tensor.from_dlpack([1])


def test_buffer_objects_are_read_and_written_in_place():
    out = array.array("h", [0, 0])
    assert acl.cast(b"\x01\xff", "int16", out=out) is out
    assert out.tolist() == [1, 255]


@pytest.mark.parametrize("out", [[0.0], np.float64(0), 0.0, Lazy(np.zeros(1))], ids=type)
def test_an_out_that_would_be_copied_is_refused(out):
    with pytest.raises(TypeError, match=r"cast: out is a \w+, whose memory cannot be shared"):
        acl.cast([1], "float64", out=out)


MASKED = np.ma.array([1, 2], mask=[0, 1])


@pytest.mark.parametrize("x", [MASKED, [[MASKED]], Lazy(MASKED)], ids=type)
def test_a_mask_is_never_dropped(x):
    with pytest.raises(TypeError, match="cast: x is a masked array"):
        acl.cast(x, "int8")


def test_things_that_are_not_arrays():
    with pytest.raises(TypeError, match="cast: x is a NoneType"):
        acl.cast(None, "int8")
    with pytest.raises(ValueError, match="cast: x is not an array"):
        acl.cast([[1], [2, 3]], "int8")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "bool"])
def test_torch_tensors_are_shared_both_ways(torch, dtype):
    x = torch.arange(6).reshape(2, 3).T.to(getattr(torch, dtype))
    back = torch.from_dlpack(Tensor.from_dlpack(x))
    assert (back.data_ptr(), back.dtype, back.stride()) == (x.data_ptr(), x.dtype, x.stride())
    assert acl.cast(x, "float32").tolist() == x.float().tolist()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_torch_gradients_and_lazy_negation(torch, dtype):
    plain = torch.tensor([1.0, -2.0], dtype=getattr(torch, dtype))
    for x in (torch.nn.Parameter(plain), torch._neg_view(-plain)):
        assert acl.cast(x, "int8").tolist() == [1, -2]
        with pytest.raises(TypeError, match="cast: out is a PyTorch tensor that"):
            acl.cast([0, 0], dtype, out=x)


@pytest.mark.parametrize("dtype", [np.dtype(code).name for code in "?bBhHiIqQefd"])
def test_torch_inputs_of_every_type_and_layout(torch, dtype):
    base = torch.arange(24).reshape(2, 3, 4).to(getattr(torch, dtype))
    for x in (base, base.permute(2, 0, 1)[1:, :, ::2], base[1, 2].expand(3, 4), base[:, :0]):
        np.testing.assert_array_equal(acl.gather(x, [-1]), x.numpy()[[-1]], strict=True)


def test_torch_lazy_conjugation(torch):
    assert acl.gather(torch.tensor([1 + 2j]).conj(), [0]).tolist() == [1 - 2j]


def test_torch_tensors_without_plain_memory(torch):
    for x in (torch.ones(2, device="meta"), torch.ones(2).to_sparse(), torch.ones(2).to_mkldnn()):
        with pytest.raises(TypeError, match="cast: x is a PyTorch tensor"):
            acl.cast(x, "int8")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_torch_cannot_free_an_input_during_a_call(torch, dtype):
    x = torch.ones(1 << 16, dtype=getattr(torch, dtype))

    class Meddler:
        """Does, once `x` has been taken, what another thread might."""

        def __array__(self, dtype=None, copy=None):
            with pytest.raises(RuntimeError, match="not resizable"):
                x.resize_(1 << 20)
            x.data = torch.zeros(1)
            self.reuse = torch.zeros(1 << 16)
            return np.ones(1, np.float32)

    assert acl.concatenate([x, Meddler()]).sum() == (1 << 16) + 1


def test_torch_cannot_resize_memory_away_from_a_tensor(torch):
    x = torch.ones(4)
    tensor = Tensor.from_dlpack(x)
    with pytest.raises(RuntimeError, match="not resizable"):
        x.resize_(1 << 20)
    assert tensor.numpy().tolist() == [1] * 4
