"""The classes of the gathers and scatters along an axis and by coordinates."""

import numpy as np
import pytest

from acl_cy.core import DataType, QuantizationInfo, ScatterFunction, ScatterInfo, TensorInfo

TABLE = np.array([[1, 2, 3], [4, 5, 6]], "float32")
UPDATES = np.array([10, 0, 7], "float32")
COORDINATES = np.array([[0, 2], [1, 0], [0, 2]])
ADD = ScatterInfo(ScatterFunction.Add)


def run(function, dst, *arguments):
    function.configure(*arguments)
    dst.allocate()
    function.run()
    return dst.numpy().tolist()


def test_gathers(on):
    src, dst = on.put(TABLE), on.Tensor()
    assert run(on.GatherND(), dst, src, on.put(COORDINATES), dst) == [3, 4, 3]
    dst = on.Tensor()
    assert run(on.GatherElements(), dst, src, on.put([[1, 0, -1]]), dst, 1) == [[4, 2, 6]]


@pytest.mark.parametrize(
    ("func", "expected"),
    [
        (ScatterFunction.Update, [[1, 2, 7], [0, 5, 6]]),
        (ScatterFunction.Add, [[1, 2, 20], [4, 5, 6]]),
        (ScatterFunction.Sub, [[1, 2, -14], [4, 5, 6]]),
        (ScatterFunction.Max, [[1, 2, 10], [4, 5, 6]]),
        (ScatterFunction.Min, [[1, 2, 3], [0, 5, 6]]),
    ],
)
def test_scatter(on, func, expected):
    inputs, dst = map(on.put, (TABLE, UPDATES, COORDINATES)), on.Tensor()
    assert run(on.Scatter(), dst, *inputs, dst, ScatterInfo(func)) == expected


def test_scatter_elements_counts_axes_from_the_fastest(on):
    inputs, dst = map(on.put, (TABLE, UPDATES[:1], [[2], [0]])), on.Tensor()
    assert run(on.ScatterElements(), dst, *inputs, dst, ADD, 0) == [[1, 2, 13], [14, 5, 6]]


@pytest.mark.parametrize(
    ("zeros", "expected"), [(False, [[1, 2, 37], [4, 5, 6]]), (True, [[0, 0, 17], [0, 0, 0]])]
)
def test_two_runs_into_one_tensor(on, zeros, expected):
    table, scatter = on.put(TABLE), on.Scatter()
    info = ScatterInfo(ScatterFunction.Add, zeros)
    scatter.configure(None if zeros else table, on.put(UPDATES), on.put(COORDINATES), table, info)
    scatter.run()
    scatter.run()
    assert table.numpy().tolist() == expected


def test_validate(on):
    table, updates, indices = (on.put(array).info for array in (TABLE, UPDATES, COORDINATES))
    coarse, fine = (
        TensorInfo(shape.tensor_shape, 1, DataType.QASYMM8, QuantizationInfo(scale, 0))
        for shape, scale in ((table, 1), (updates, 0.5))
    )
    update, zeros = ScatterInfo(ScatterFunction.Update), ScatterInfo(ScatterFunction.Add, True)
    assert on.Scatter.validate(table, updates, indices, TensorInfo(), ADD)
    for message, *arguments in [
        ("there must be a src", None, updates, indices, table, ADD),
        ("only with Add", table, updates, indices, table, ScatterInfo(ScatterFunction.Max, True)),
        ("the output needs a shape", None, updates, indices, TensorInfo(), zeros),
        ("must have one type", table, indices, indices, table, ADD),
        ("must be a ScatterInfo", table, updates, indices, table, "add"),
        ("not defined for", coarse, fine, indices, coarse, ADD),
        ("quantization differs", coarse, fine, indices, coarse, update),
    ]:
        assert message in on.Scatter.validate(*arguments).error_description
