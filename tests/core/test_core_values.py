"""The small values, and what every core type does as a Python object."""

import copy
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import acl_cy
from acl_cy import core
from acl_cy.core import (
    BorderSize,
    Coordinates,
    DataLayout,
    DataType,
    Dimension,
    ErrorCode,
    QuantizationInfo,
    Status,
    Steps,
    Strides,
    SubTensorInfo,
    TensorInfo,
    TensorShape,
    ValidRegion,
    Window,
)

IMMUTABLE = [
    BorderSize(1, 2, 3, 4),
    Dimension(-2, 6, 4),
    QuantizationInfo(),
    QuantizationInfo(0.1, -3),
    QuantizationInfo([0.5, 0.25]),
    Status(),
    Status(ErrorCode.RUNTIME_ERROR, "no"),
    DataType.F16,
]
OTHERS = [
    TensorShape(),
    TensorShape(()),
    TensorShape(3, 0, 1),
    Strides(4, -8),
    Coordinates(-1, 2),
    Steps(16),
    ValidRegion((1, 1), (2, 3)),
    Window(),
    Window((0, 8, 4), (0, 1, 1), (0, 0, 0)),
    TensorInfo(),
    TensorInfo((4, 3), 2, DataType.QASYMM8, QuantizationInfo(2, 1), DataLayout.NHWC, padding=1),
    TensorInfo((4,), 1, DataType.S16, strides_in_bytes=[-2], offset_first_element_in_bytes=8),
    TensorInfo((4,), 1, ">f4", valid_region=ValidRegion([1], [2]), are_values_constant=True),
    TensorInfo((4,), 1, "M8[s]", is_resizable=False, lock_paddings=True),
    SubTensorInfo(TensorInfo((4, 3), 1, DataType.U8), (2,), (1, 1)),
]


@pytest.mark.parametrize("value", IMMUTABLE + OTHERS, ids=repr)
def test_values_print_copy_and_pickle(value):
    printed = eval(repr(value), {**vars(core), "dtype": np.dtype})
    for twin in (
        printed,
        copy.copy(value),
        copy.deepcopy(value),
        pickle.loads(pickle.dumps(value)),
    ):
        assert twin == value
        assert repr(twin) == repr(value)
    assert [other for other in IMMUTABLE + OTHERS if other == value] == [value]


def test_only_immutable_values_hash():
    assert len({*IMMUTABLE, *copy.deepcopy(IMMUTABLE)}) == len(IMMUTABLE)
    for value in OTHERS:
        with pytest.raises(TypeError, match="unhashable"):
            hash(value)


def test_enums_have_the_numbers_of_the_header():
    header = (Path(acl_cy.__file__).parent / "include/acl_cy/types.h").read_text()
    names = re.findall(r"ACL_CY_(\w+),", header.partition("acl_cy_DataType")[0].split("enum")[-1])
    assert list(enumerate(names)) == [(member.value, member.name) for member in DataType]
    slots = core.ACL_SRC, core.ACL_BIAS, core.ACL_DST, core.ACL_INT, core.ACL_SRC_VEC
    assert slots == (0, 2, 30, 50, 256)


def test_border_size():
    assert tuple(BorderSize(2, 1)) == (2, 1, 2, 1)
    assert (BorderSize().empty, BorderSize(3).uniform, BorderSize(3, 1).uniform) == (1, 1, 0)
    assert BorderSize(1, 2, 3, 4) * 1.5 == 1.5 * BorderSize(1, 2, 3, 4) == BorderSize(1, 3, 4, 6)
    assert BorderSize(1, 2, 3, 4).limit(2) == BorderSize(1, 2, 2, 2)
    with pytest.raises(ValueError, match="side is -1"):
        BorderSize(-1)
    with pytest.raises(TypeError, match="one, two or four"):
        BorderSize(1, 2, 3)


def test_quantization_is_a_copy_in_float32():
    scales = np.array([0.1, 2.0])
    quantization = QuantizationInfo(scales, np.array([3, -4], np.int8))
    scales[:] = 9
    quantization.__init__(5.0)
    assert (quantization.scale, quantization.offset) == ((float(np.float32(0.1)), 2.0), (3, -4))


@pytest.mark.parametrize("scale", [0, -1.0, np.nan, np.inf, 1e39, 1e-50, [1.0, 0.0]])
def test_bad_scales(scale):
    with pytest.raises(ValueError, match="finite and positive"):
        QuantizationInfo(scale)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("1",), TypeError),
        ((1.0, 0.5), TypeError),
        ((1.0, 2**31), ValueError),
        (([1.0, 2.0], [1, 2, 3]), ValueError),
    ],
)
def test_bad_quantization(arguments, error):
    with pytest.raises(error, match="QuantizationInfo"):
        QuantizationInfo(*arguments)


def test_status_raises_the_kind_of_error_that_it_came_from():
    Status().throw_if_error()
    status = pickle.loads(pickle.dumps(Status.from_exception(TypeError("wrong"))))
    assert (bool(status), status.error_code) == (False, ErrorCode.RUNTIME_ERROR)
    with pytest.raises(TypeError, match="wrong"):
        status.throw_if_error()
