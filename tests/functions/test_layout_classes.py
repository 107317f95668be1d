"""The layout operators under ACL's names, which count dimensions fastest first."""

import numpy as np
import pytest

import acl_cy as acl
from acl_cy.core import (
    BorderMode,
    BorderSize,
    DataLayout,
    DataType,
    PaddingMode,
    QuantizationInfo,
    TensorInfo,
)
from acl_cy.functions import NEFillBorder
from acl_cy.runtime import Tensor
from tests.support.checks import assert_identical

X = np.arange(2 * 4 * 6 * 8, dtype="float32").reshape(2, 4, 6, 8)
OUT = object()
CASES = {
    "Copy": ((OUT,), X),
    "Permute": ((OUT, (2, 0, 1)), X.transpose(0, 2, 3, 1)),
    "Transpose": ((OUT,), X.swapaxes(2, 3)),
    "FlattenLayer": ((OUT,), X.reshape(2, -1)),
    "Slice": ((OUT, (1, 2), (5, -1)), X[:, :, 2:, 1:5]),
    "StridedSlice": ((OUT, (7, 1), (0, 2), (-2, 1), 0, 0b01, 0b10), X[:, :, 1, 7::-2]),
    "Tile": ((OUT, (2, 1, 3)), np.tile(X, (3, 1, 2))),
    "Reverse": ((OUT, [0, 2]), X[:, ::-1, :, ::-1]),
    "PadLayer": (
        (OUT, [(1, 2), (0, 3)], 0, PaddingMode.REFLECT),
        np.pad(X, ((0, 0), (0, 0), (0, 3), (1, 2)), "reflect"),
    ),
    "Crop": ((OUT, (4, 1), (2, 4), 1, -1), np.insert(X[1, 1:, 4:1:-1], 3, -1, axis=0)),
    "DepthToSpaceLayer": ((OUT, 2), acl.depth_to_space(X, 2, layout="NCHW")),
    "SpaceToDepthLayer": ((OUT, 2), acl.space_to_depth(X, 2, layout="NCHW")),
    "ReorgLayer": ((OUT, 2), acl.reorg(X, 2, layout="NCHW")),
    "ChannelShuffleLayer": ((OUT, 2), acl.channel_shuffle(X, 2)),
    "BatchToSpaceLayer": (
        (2, 1, OUT, (1, 0, 0, 2)),
        acl.batch_to_space(X, (1, 2), ((0, 2), (1, 0)), layout="NCHW"),
    ),
    "SpaceToBatchLayer": (
        (3, 2, (1, 0), (0, 2), OUT),
        acl.space_to_batch(X, (2, 3), ((0, 2), (1, 0)), layout="NCHW"),
    ),
}


def run(kind, *arguments, outputs):
    function = kind()
    function.configure(*arguments)
    for output in outputs:
        output.info.extend_padding(BorderSize(1))
        output.allocate()
    function.run()
    return [output.numpy() for output in outputs]


@pytest.mark.parametrize("name", CASES)
def test_one_output(on, name):
    arguments, expected = CASES[name]
    out = on.Tensor()
    arguments = [out if argument is OUT else argument for argument in arguments]
    (result,) = run(getattr(on, name), on.put(X), *arguments, outputs=[out])
    assert_identical(result, expected)


def test_reshape_takes_the_shape_of_its_output(on):
    out = on.Tensor(TensorInfo((3, 128), 1, DataType.F32))
    assert_identical(run(on.ReshapeLayer, on.put(X), out, outputs=[out])[0], X.reshape(128, 3))
    assert not on.ReshapeLayer.validate(on.put(X).info, TensorInfo())


def test_lists(on):
    out = on.Tensor()
    (stacked,) = run(on.StackLayer, [on.put(X), on.put(-X)], 1, out, outputs=[out])
    assert_identical(stacked, np.stack([X, -X], 3))
    outs = [on.Tensor(TensorInfo((width, 6, 4, 2), 1, DataType.F32)) for width in (3, 5)]
    assert_identical(run(on.Split, on.put(X), outs, 0, outputs=outs)[1], X[..., 3:])
    outs = [on.Tensor() for _ in range(3)]
    assert_identical(run(on.Unstack, on.put(X), outs, 2, outputs=outs)[2], X[:, 2])


def test_reverse_reads_its_axes_when_it_runs(on):
    axes, out = on.Tensor(TensorInfo((1,), 1, DataType.S32)), on.Tensor()
    reverse = on.Reverse()
    reverse.configure(on.put(X), out, axes, use_inverted_axis=True)
    out.allocate()
    with pytest.raises(ValueError, match="axis is not allocated"):
        reverse.run()
    axes.allocate()
    acl.fill(axes, 1)
    reverse.run()
    assert_identical(out.numpy(), X[:, ::-1])


def test_fill_and_range(on):
    out = on.Tensor(TensorInfo((3, 2), 1, DataType.S16))
    assert run(on.Fill, out, -7, outputs=[out])[0].tolist() == [[-7] * 3] * 2
    quantization = QuantizationInfo(0.5, 10)
    out = on.Tensor(TensorInfo(data_type=DataType.QASYMM8, quantization_info=quantization))
    assert run(on.Range, out, -1, 2, 0.75, outputs=[out])[0].tolist() == [8, 10, 11, 12]


def test_space_to_batch_pads_with_the_zero_point(on):
    x = on.put(np.full((1, 1, 1, 1), 5, "uint8"), DataType.QASYMM8, QuantizationInfo(1, 128))
    x.info.set_data_layout(DataLayout.NHWC)
    out = on.Tensor()
    (result,) = run(on.SpaceToBatchLayer, x, 2, 1, (0, 0), (1, 0), out, outputs=[out])
    assert result.ravel().tolist() == [5, 128]


def test_fill_border_writes_the_padding():
    memory = np.arange(20, dtype="uint8").reshape(4, 5)
    expected = np.pad(memory[1:-1, 1:-1], 1, "edge")
    tensor = Tensor(TensorInfo((3, 2), 1, DataType.U8, padding=BorderSize(1)))
    tensor.import_memory(memory)
    fill = NEFillBorder()
    fill.configure(tensor, 2, BorderMode.REPLICATE)
    with pytest.raises(ValueError, match="border_width is 2, but the padding"):
        fill.run()
    fill.configure(tensor, 1, BorderMode.REPLICATE)
    fill.run()
    assert_identical(memory, expected)
