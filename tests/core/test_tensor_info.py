"""TensorInfo, its views and auto-init, with the figures of Arm Compute Library's unit tests."""

import numpy as np
import pytest

from acl_cy import core
from acl_cy.core import (
    BorderSize,
    DataLayout,
    DataType,
    ITensorInfo,
    QuantizationInfo,
    SubTensorInfo,
    TensorInfo,
    TensorShape,
    ValidRegion,
)


def layout(info):
    return tuple(info.strides_in_bytes), info.offset_first_element_in_bytes, info.total_size


@pytest.mark.parametrize(
    ("rank", "padding", "expected"),
    [
        (0, (0, 0, 0, 0), ((), 0, 0)),
        (1, (0, 36, 0, 4), ((1, 50), 4, 50)),
        (2, (4, 36, 4, 4), ((1, 50), 204, 900)),
        (3, (4, 36, 4, 4), ((1, 50, 900), 204, 9000)),
        (6, (4, 36, 4, 4), ((1, 50, 900, 9000, 90000, 900000), 204, 9000000)),
    ],
)
def test_auto_padding(rank, padding, expected):
    info = TensorInfo(TensorShape(*[10] * rank), 1, DataType.U8)
    assert info.auto_padding() == (rank > 0)
    assert (tuple(info.padding), layout(info)) == (padding, expected)
    assert not info.auto_padding()


def test_setters_keep_the_padding_and_recompute_the_layout():
    info = TensorInfo(padding=(1, 2, 0, 1)).set_tensor_shape((3, 2)).set_data_type(DataType.S16)
    assert layout(info) == ((2, 12), 14, 36)
    assert layout(info.set_num_channels(3)) == ((6, 36), 42, 108)
    assert info.offset_element_in_bytes((-1, 1)) == 72
    assert layout(info.reset_padding()) == ((6, 18), 0, 36)
    info.set_valid_region(ValidRegion((1, 0), (1, 1))).set_tensor_shape((4, 4))
    assert info.valid_region == ValidRegion((0, 0), (4, 4))


def test_sizes_are_64_bit():
    info = TensorInfo((2**20, 2**20), 1, DataType.F32)
    assert info.offset_element_in_bytes((1, 2**19)) == 2**41 + 4
    with pytest.raises(ValueError, match="too large"):
        TensorInfo((2**30, 2**30), 1, DataType.F32)
    with pytest.raises(ValueError, match="too large"):
        info.extend_padding(2**32 - 1)
    assert layout(info) == ((4, 2**22), 0, 2**42)


@pytest.mark.parametrize(
    ("given", "data_type", "dtype"),
    [
        (DataType.QASYMM8_SIGNED, DataType.QASYMM8_SIGNED, "i1"),
        (np.float16, DataType.F16, "f2"),
        (">i4", DataType.S32, ">i4"),
        ("complex64", DataType.OPAQUE, "c8"),
    ],
)
def test_types(given, data_type, dtype):
    info = TensorInfo(data_type=given)
    assert (info.data_type, info.dtype) == (data_type, np.dtype(dtype))
    assert info.element_size == np.dtype(dtype).itemsize


@pytest.mark.parametrize("data_type", [object, "S", "(2,)f4", DataType.OPAQUE, None])
def test_bad_types(data_type):
    with pytest.raises(TypeError, match="data_type is"):
        TensorInfo(data_type=data_type)


def test_a_type_in_place_of_the_channels_is_refused():
    with pytest.raises(TypeError, match=r"num_channels is DataType\.F32"):
        TensorInfo((2,), DataType.F32)


def strided(strides, offset=0, total_size=None):
    return TensorInfo(
        (3, 2),
        data_type=DataType.F32,
        strides_in_bytes=strides,
        offset_first_element_in_bytes=offset,
        total_size=total_size,
    )


def test_explicit_strides():
    assert layout(strided((8, 32))) == ((8, 32), 0, 52)
    assert layout(strided((-4, 0), 8, 100)) == ((-4, 0), 8, 100)


@pytest.mark.parametrize(
    "arguments", [((4, 12), 0, 23), ((4, 12), 4, 24), ((-4, 12), 4), ((4,),), ((2**60, 2**60),)]
)
def test_explicit_strides_must_stay_in_the_buffer(arguments):
    with pytest.raises(ValueError, match=r"outside a buffer|each dimension|too much"):
        strided(*arguments)


def test_locks():
    with pytest.raises(ValueError, match="locked"):
        TensorInfo((2,), lock_paddings=True).extend_padding(1)
    with pytest.raises(ValueError, match="not resizable"):
        TensorInfo((2,), is_resizable=False).extend_padding(1)
    with pytest.raises(ValueError, match="reaches outside"):
        TensorInfo((2,)).set_valid_region(ValidRegion([1], [2]))
    with pytest.raises(TypeError, match="abstract"):
        ITensorInfo().tensor_shape  # noqa: B018


@pytest.fixture
def parent():
    return TensorInfo((23, 17, 3), 1, DataType.F32)


@pytest.mark.parametrize(
    ("shape", "coords"),
    [
        ((13, 17, 3), (24, 0, 0)),
        ((13, 17, 3), (15, 0, 0)),
        ((23, 8, 3), (0, 18, 0)),
        ((23, 8, 3), (0, 13, 0)),
        ((1,), (0, 0, 0, 1)),
    ],
)
def test_a_view_must_fit(parent, shape, coords):
    with pytest.raises(ValueError, match="reaches outside its parent"):
        SubTensorInfo(parent, shape, coords)


def test_a_view_shares_all_but_its_shape(parent):
    view = SubTensorInfo(parent, (4, 3, 2), (5, 2, 1))
    assert layout(view) == ((4, 92, 1564), 1768, parent.total_size)
    assert SubTensorInfo(view, (1, 1), (1, 1)).coords == (6, 3, 1)
    with pytest.raises(ValueError, match="reaches outside"):
        SubTensorInfo(view, (5,))
    view.set_data_type(DataType.U8)
    assert parent.data_type is DataType.U8
    assert view.clone() == TensorInfo((4, 3, 2), 1, DataType.U8)


def test_padding_through_a_view(parent):
    inner = SubTensorInfo(parent, (4, 3, 2), (5, 2, 1))
    assert not inner.extend_padding(0)
    with pytest.raises(ValueError, match="would overlap the parent's elements"):
        inner.extend_padding((2, 1))
    plane = SubTensorInfo(parent, (23, 17, 1), (0, 0, 1))
    assert plane.extend_padding((2, 1))
    assert layout(parent) == ((4, 100, 2100), 204, 6300)
    assert plane.offset_first_element_in_bytes == 2304
    assert (plane.usable_padding, inner.usable_padding) == (BorderSize(2, 1), BorderSize())


def test_a_view_can_extend_its_parent():
    parent = TensorInfo(data_type=DataType.U8)
    SubTensorInfo(parent, (4, 2), extend_parent=True)
    SubTensorInfo(parent, TensorShape(), (0, 0, 1), True).set_tensor_shape((4, 2, 3))
    assert parent.tensor_shape == (4, 2, 4)


def test_auto_init_fills_only_an_unconfigured_info():
    source = TensorInfo((2, 3), 2, DataType.QASYMM8, QuantizationInfo(2), DataLayout.NHWC)
    info = TensorInfo()
    assert core.auto_init_if_empty(info, source)
    assert info == source
    assert not core.auto_init_if_empty(TensorInfo((0,)), source)


def test_auto_init_keeps_what_it_is_not_given():
    info = TensorInfo(quantization_info=QuantizationInfo(2), padding=1)
    assert core.auto_init_if_empty(info, (5,), 1, DataType.QASYMM8)
    assert info == TensorInfo((5,), 1, DataType.QASYMM8, QuantizationInfo(2), padding=1)


def test_narrow_auto_init():
    info = TensorInfo(data_layout=DataLayout.UNKNOWN)
    steps = [
        (core.set_shape_if_empty, (2,)),
        (core.set_data_type_if_unknown, DataType.QASYMM8),
        (core.set_quantization_info_if_empty, QuantizationInfo(2)),
        (core.set_data_layout_if_unknown, DataLayout.NHWC),
    ]
    assert [step(info, value) for step, value in steps * 2] == [True] * 4 + [False] * 4
    assert info == TensorInfo((2,), 1, DataType.QASYMM8, QuantizationInfo(2), DataLayout.NHWC)
