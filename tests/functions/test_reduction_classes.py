"""The function classes of the reductions and normalizations."""

import numpy as np
import pytest

from acl_cy.core import (
    ActivationFunction,
    ActivationLayerInfo,
    Coordinates,
    DataLayout,
    DataType,
    NormalizationLayerInfo,
    NormType,
    QuantizationInfo,
    ReductionOperation,
    TensorInfo,
)
from tests.operators.test_normalizations import (
    assert_close,
    local_response,
    log_softmax,
    standardize,
)
from tests.operators.test_reductions import SLOW, reference, slow_except
from tests.support.checks import assert_identical

NAMES = ["argmax", "argmin", "mean", "prod", "sum_squares", "sum", "min", "max"]


def run(kind, output, *arguments):
    function = kind()
    assert kind.validate(*(getattr(each, "info", each) for each in arguments))
    function.configure(*arguments)
    output.allocate()
    function.run()
    return output.numpy()


@pytest.mark.parametrize("op", slow_except(ReductionOperation, ReductionOperation.SUM))
def test_reduction_operation(on, rng, op):
    x, y = rng.integers(-3, 4, (4, 5, 3)).astype("f4"), on.Tensor()
    expected = reference(NAMES[op], x, 1)[:, None]
    result = run(on.ReductionOperation, y, on.put(x), y, 1, op)
    assert_identical(result, expected.astype("i4" if op < 2 else "f4"))


@SLOW
def test_the_other_reductions(on, rng):
    x = rng.integers(-9, 9, (4, 5, 3)).astype("i4")
    y = on.Tensor()
    mean = run(on.ReduceMean, y, on.put(x), Coordinates(0, 2), False, y)
    assert_identical(mean, x.mean((0, 2)).astype("i4"))
    y = on.Tensor(TensorInfo(data_type=DataType.U32))
    where = run(on.ArgMinMaxLayer, y, on.put(x), 0, y, ReductionOperation.ARG_IDX_MIN)
    assert_identical(where, x.argmin(2).astype("u4"))
    y = on.Tensor()
    assert_identical(run(on.CumSum, y, on.put(x), y, 1), x.cumsum(1, dtype="i4"))
    assert not on.ArgMinMaxLayer.validate(y.info, 0, TensorInfo(), ReductionOperation.SUM)


@pytest.mark.parametrize(
    "op", slow_except(list(ReductionOperation)[2:], ReductionOperation.MEAN_SUM)
)
def test_quantized_reductions(on, rng, op):
    q = rng.integers(0, 30, (300, 4)).astype("u1")
    x = on.put(q, DataType.QASYMM8, QuantizationInfo(0.25, 10))
    y = on.Tensor(
        TensorInfo(data_type=DataType.QASYMM8, quantization_info=QuantizationInfo(0.5, 7))
    )
    expected = np.clip(np.rint(reference(NAMES[op], (q - 10.0) / 4, 1) * 2) + 7, 0, 255)
    assert_identical(run(on.ReductionOperation, y, x, y, 0, op, False), expected.astype("u1"))


@SLOW
@pytest.mark.parametrize(
    ("name", "dtype", "scale", "offset"),
    [
        ("SoftmaxLayer", "u1", 1 / 256, 0),
        ("SoftmaxLayer", "i1", 1 / 256, -128),
        ("LogSoftmaxLayer", "u1", 1 / 16, 255),
        ("LogSoftmaxLayer", "i1", 1 / 16, 127),
    ],
)
def test_quantized_softmax(on, rng, name, dtype, scale, offset):
    q, y = rng.integers(0, 100, (50, 20)).astype(dtype), on.Tensor()
    kind = DataType.QASYMM8 if dtype == "u1" else DataType.QASYMM8_SIGNED
    result = run(getattr(on, name), y, on.put(q, kind, QuantizationInfo(0.125, 3)), y, 0.5)
    assert y.info.quantization_info == QuantizationInfo(scale, offset)
    exact = log_softmax(q / 16, 1)
    steps = (np.exp(exact) if name == "SoftmaxLayer" else exact) / scale + offset
    assert abs(result - steps).max() <= 0.5001


@SLOW
def test_row_normalizations(on, rng):
    x, (w, b) = rng.uniform(-2, 2, (6, 5)).astype("f4"), rng.random((2, 5), "f4")
    exact = x.astype("f8")
    squares = (exact * exact).sum(1, keepdims=True)
    for name, arguments, expected in [
        ("LogSoftmaxLayer", (2.0, 1), log_softmax(2 * exact, 0)),
        ("L2NormalizeLayer", (0, 6.0), exact / np.sqrt(np.maximum(squares, 6))),
        ("MeanStdDevNormalizationLayer", (), standardize(exact, 1, 1e-8)),
        ("LayerNormalizationLayer", (on.put(w), on.put(b)), standardize(exact, 1) * w + b),
        ("RMSNormalizationLayer", (on.put(w),), exact / np.sqrt(squares / 5 + 1e-5) * w),
    ]:
        y = on.Tensor()
        assert_close(run(getattr(on, name), y, on.put(x), y, *arguments), expected, "f4")


@SLOW
@pytest.mark.parametrize("layout", [DataLayout.NCHW, DataLayout.NHWC])
def test_image_normalizations(on, rng, layout):
    x = rng.uniform(-2, 2, (2, 4, 5, 6)).astype("f4")
    vectors = rng.uniform(0.5, 1, (4, 4)).astype("f4")
    mean, var, beta, gamma = vectors.astype("f8")[..., None, None]
    exact, order = x.astype("f8"), (0, 1, 2, 3) if layout == DataLayout.NCHW else (0, 2, 3, 1)
    relu = ActivationLayerInfo(ActivationFunction.RELU)
    windows = {NormType.IN_MAP_1D: [3], NormType.IN_MAP_2D: [2, 3], NormType.CROSS_MAP: [1]}
    for name, arguments, expected in [
        ("InstanceNormalizationLayer", (2.0, 0.5), standardize(exact, (2, 3), 1e-12) * 2 + 0.5),
        (
            "GroupNormalizationLayer",
            (2, on.put(vectors[3])),
            standardize(exact.reshape(2, 2, -1), 2).reshape(x.shape) * gamma,
        ),
        (
            "BatchNormalizationLayer",
            (*map(on.put, vectors), 0.001, relu),
            np.maximum((exact - mean) / np.sqrt(var + 0.001) * gamma + beta, 0),
        ),
        *(
            (
                "NormalizationLayer",
                (NormalizationLayerInfo(kind, 3, 0.5),),
                local_response(exact, 3, 0.5, 0.5, 1, axes),
            )
            for kind, axes in windows.items()
        ),
    ]:
        src, y = on.put(np.ascontiguousarray(x.transpose(order))), on.Tensor()
        src.info.set_data_layout(layout)
        assert_close(run(getattr(on, name), y, src, y, *arguments), expected.transpose(order), "f4")
