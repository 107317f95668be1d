"""Operators that are configured from infos and get their tensors at each run."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from acl_cy.core import (
    ACL_DST,
    ACL_SRC,
    ACL_SRC_1,
    ACL_SRC_VEC,
    DataType,
    QuantizationInfo,
    TensorInfo,
    TensorPack,
)
from acl_cy.operators import CpuCast, CpuGather
from acl_cy.runtime import Tensor


def test_threads_share_one_operator(on):
    operator, output = on.stateless.Concatenate(), TensorInfo()
    operator.configure([TensorInfo((100, 200), 1, DataType.S32)] * 2, output, 0)

    def work(seed):
        x = np.random.default_rng(seed).integers(1 << 30, size=(2, 200, 100), dtype=np.int32)
        dst = on.Tensor(output)
        dst.allocate()
        inputs = {ACL_SRC_VEC + i: on.put(x[i]) for i in range(2)}
        operator.run(TensorPack({ACL_DST: dst, **inputs}))
        return np.array_equal(dst.numpy(), np.concatenate(x, 1))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(32)))


@pytest.mark.parametrize(
    ("values", "data_type", "scale", "error", "message"),
    [
        ([1, 2, 3], DataType.QASYMM8, 2, ValueError, r"input has shape TensorShape\(3\), but was"),
        ([1, 2], DataType.U8, 2, TypeError, "input has type DataType.U8, but was configured"),
        ([1, 2], DataType.QASYMM8, 3, ValueError, "input has quantization"),
    ],
)
def test_run_rechecks_its_tensors(on, values, data_type, scale, error, message):
    operator, dst = on.stateless.Cast(), on.put(np.zeros(2, "f4"))
    operator.configure(TensorInfo((2,), 1, DataType.QASYMM8, QuantizationInfo(2)), dst.info)
    src = on.put(np.uint8(values), data_type, QuantizationInfo(scale))
    with pytest.raises(error, match=message):
        operator.run(TensorPack({ACL_SRC: src, ACL_DST: dst}))
    assert not dst.numpy().any()


def test_the_pack_must_be_complete_and_its_output_writable():
    src, operator = Tensor.from_numpy(np.ones(2)), CpuCast()
    with pytest.raises(ValueError, match="CpuCast is not configured"):
        operator.run(TensorPack())
    operator.configure(src.info, src.info)
    with pytest.raises(TypeError, match="must be a TensorPack"):
        operator.run({ACL_SRC: src, ACL_DST: src})
    pack = TensorPack({ACL_SRC: src})
    with pytest.raises(ValueError, match="output is missing from the pack; add it at slot 30"):
        operator.run(pack)
    pack.add_const_tensor(ACL_DST, src)
    with pytest.raises(ValueError, match="output was packed as const"):
        operator.run(pack)
    pack.add_tensor(ACL_DST, Tensor.from_numpy(np.frombuffer(bytes(16))))
    with pytest.raises(ValueError, match="output is read-only"):
        operator.run(pack)


def test_changing_an_info_afterwards_does_not_change_the_operator():
    src, dst = Tensor.from_numpy(np.ones(2)), Tensor.from_numpy(np.zeros(2))
    info, operator = TensorInfo((2,), 1, DataType.F64), CpuCast()
    operator.configure(info, info)
    info.set_tensor_shape((1000,))
    operator.run(TensorPack({ACL_SRC: src, ACL_DST: dst}))
    assert dst.numpy().all()


def test_trailing_ones_do_not_change_what_was_configured():
    x = np.arange(6).reshape(2, 3)
    operator, output = CpuGather(), TensorInfo()
    operator.configure(TensorInfo((3, 2), 1, x.dtype), TensorInfo((2,), 1, x.dtype), output, 0)
    dst = Tensor(output).allocate()
    src, indices = Tensor.from_numpy(x[None]), Tensor.from_numpy(np.array([[2, 0]]))
    operator.run(TensorPack({ACL_SRC: src, ACL_SRC_1: indices, ACL_DST: dst}))
    np.testing.assert_array_equal(dst.numpy(), x[:, [2, 0]])
