"""The elementwise, activation and quantization classes, on both backends."""

import numpy as np
import pytest

from acl_cy.core import (
    ActivationFunction,
    ActivationLayerInfo,
    ComparisonOperation,
    ConvertPolicy,
    DataLayout,
    DataType,
    QuantizationInfo,
    RoundingPolicy,
    TensorInfo,
)
from acl_cy.functions import (
    NEActivationLayer,
    NEArithmeticAddition,
    NEPixelWiseMultiplication,
    NEQuantizationLayer,
)
from tests.support.activations import REFERENCES, assert_close, sigmoid
from tests.support.checks import assert_identical

WRAP, SATURATE = ConvertPolicy.WRAP, ConvertPolicy.SATURATE
RELU = ActivationLayerInfo(ActivationFunction.RELU)
A, B = 1.5, -0.5
ACTIVATIONS = {
    "LOGISTIC": sigmoid,
    "TANH": lambda x: A * np.tanh(B * x),
    "RELU": REFERENCES["relu"],
    "BOUNDED_RELU": lambda x: np.clip(x, 0, A),
    "LU_BOUNDED_RELU": lambda x: np.clip(x, B, A),
    "LEAKY_RELU": lambda x: np.where(x < 0, A * x, x),
    "SOFT_RELU": REFERENCES["softplus"],
    "ELU": lambda x: np.where(x < 0, A * np.expm1(x), x),
    "ABS": np.abs,
    "SQUARE": np.square,
    "SQRT": np.sqrt,
    "LINEAR": lambda x: A * x + B,
    "IDENTITY": np.positive,
    "HARD_SWISH": REFERENCES["hardswish"],
    "SWISH": lambda x: x * sigmoid(A * x),
    "GELU": REFERENCES["gelu"],
}
wide_coverage = pytest.mark.slow_on_opencl


def compute(on, name, inputs, *parameters, **described):
    """Configure a function with an output that is `described` so far, and run it."""
    tensors = [on.put(x) if isinstance(x, np.ndarray) else x for x in inputs]
    function, output = getattr(on, name)(), on.Tensor(TensorInfo(**described))
    assert function.validate(*(tensor.info for tensor in tensors), output.info, *parameters)
    function.configure(*tensors, output, *parameters)
    output.allocate()
    function.run()
    return output.numpy()


@wide_coverage
@pytest.mark.parametrize("function", ActivationFunction, ids=lambda function: function.name)
def test_the_sixteen_activations(on, function):
    x = np.arange(-6, 6, 1 / 16, np.float32)
    actual = compute(on, "ActivationLayer", [x], ActivationLayerInfo(function, A, B))
    assert_close(actual, ACTIVATIONS[function.name], x, 6)


def test_a_quantized_activation_in_place(on):
    q = np.arange(256, dtype=np.uint8)
    tensor, layer = on.put(q, DataType.QASYMM8, QuantizationInfo(0.1, 100)), on.ActivationLayer()
    layer.configure(tensor, None, ActivationLayerInfo(ActivationFunction.BOUNDED_RELU, 6))
    layer.run()
    assert_identical(tensor.numpy(), np.clip(q, 100, 160))


@wide_coverage
@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("ElementwiseDivision", np.divide),
        ("ElementwiseMax", np.maximum),
        ("ElementwiseMin", np.minimum),
        ("ElementwisePower", np.power),
        ("ElementwiseSquaredDiff", lambda x, y: (x - y) ** 2),
        ("PReluLayer", lambda x, y: np.where(x < 0, x * y, x)),
        ("AbsLayer", np.abs),
        ("ExpLayer", np.exp),
        ("Floor", np.floor),
        ("LogLayer", np.log),
        ("NegLayer", np.negative),
        ("RoundLayer", np.rint),
        ("RsqrtLayer", REFERENCES["rsqrt"]),
        ("SinLayer", np.sin),
    ],
)
def test_float_layers(on, name, reference):
    x = np.arange(-3, 3, 0.25, np.float32).reshape(-1, 2)
    others = [np.float32([2, 3])] * name.startswith(("Elementwise", "PRelu"))
    assert_close(compute(on, name, [x, *others]), lambda x: reference(x, *others), x, 3)


@wide_coverage
def test_byte_layers(on):
    a, b = np.uint8([0, 0, 2, 6, 200]), np.uint8([0, 4, 4, 6, 0])
    references = [np.equal, np.not_equal, np.greater, np.greater_equal, np.less, np.less_equal]
    for operation, reference in zip(ComparisonOperation, references, strict=True):
        expected = reference(a, b) * np.uint8(255)
        assert_identical(compute(on, "ElementwiseComparison", [a, b], operation), expected)
        assert_identical(compute(on, operation.name, [a, b]), expected)
    assert_identical(compute(on, "Less", [a, b], data_type=DataType.BOOL), a < b)
    for word in ("And", "Or", "Xor", "Not"):
        inputs = [a] if word == "Not" else [a, b]
        for kind in ["Bitwise"] + ["Logical"] * (word != "Xor"):
            expected = getattr(np, f"{kind}_{word}".lower())(*inputs).astype(np.uint8)
            assert_identical(compute(on, kind + word, inputs), expected)


def test_policies_and_a_wider_output(on):
    a, b = np.uint8([1, 200]), np.uint8([100])
    assert_identical(compute(on, "ArithmeticAddition", [a, b], WRAP), np.uint8([101, 44]))
    assert_identical(compute(on, "ArithmeticSubtraction", [a, b], SATURATE), np.uint8([0, 100]))
    wide = compute(on, "ArithmeticSubtraction", [a, b], WRAP, data_type=DataType.S16)
    assert_identical(wide, np.int16([-99, 100]))


def test_integer_division_floors(on):
    quotient = compute(on, "ElementwiseDivision", [np.int32([7, -7, 1]), np.int32([2, 2, 0])])
    assert_identical(quotient, np.int32([3, -4, 0]))


def test_quantized_addition_with_an_activation(on, rng):
    a, b = rng.integers(0, 256, 500, np.uint8), rng.integers(-128, 128, 500, np.int8)
    inputs = [
        on.put(a, DataType.QASYMM8, QuantizationInfo(0.25, 100)),
        on.put(b, DataType.QASYMM8_SIGNED, QuantizationInfo(0.5, -3)),
    ]
    output = {"data_type": DataType.QASYMM8, "quantization_info": QuantizationInfo(0.5, 101)}
    real = np.maximum((a - 100.0) * 0.25 + (b + 3.0) * 0.5, 0)
    expected = np.minimum(np.rint(real / 0.5) + 101, 255).astype(np.uint8)
    assert_identical(compute(on, "ArithmeticAddition", inputs, SATURATE, RELU, **output), expected)


def test_scaled_products(on, rng):
    def product(a, b, *parameters):
        return compute(on, "PixelWiseMultiplication", [a, b], *parameters)

    a, b = np.arange(256, dtype=np.uint8), np.arange(256, dtype=np.uint8)[:, None]
    blended = product(a, b, 1 / 255, SATURATE, RoundingPolicy.TO_NEAREST_EVEN)
    assert_identical(blended, np.rint(a / 255 * b).astype(np.uint8))
    a, b = rng.integers(-4000, 4000, (2, 500), np.int16)
    expected = np.clip(np.trunc(a / 64 * b), -(2**15), 2**15 - 1).astype(np.int16)
    assert_identical(product(a, b, 1 / 64, SATURATE, RoundingPolicy.TO_ZERO), expected)
    a, b = np.float16([300, -1]), np.float16([300])
    assert_identical(product(a, b, 0.125, WRAP, RoundingPolicy.TO_ZERO), a / 8 * b)


def test_a_vector_of_conditions_selects_along_the_last_dimension(on, rng):
    c, (x, y) = np.uint8([0, 7, 0]), rng.random((2, 3, 2, 3), np.float32)
    assert_identical(compute(on, "Select", [c, x, y]), np.where(c[:, None, None], x, y))


@pytest.mark.parametrize("keeps_sum", [False, True])
def test_add_mul_add_in_place(on, rng, keeps_sum):
    (a, b), (scale, shift) = (rng.standard_normal(s, np.float32) for s in [(2, 9, 5), (2, 5)])
    tensors, function = [on.put(x) for x in (a, b, scale, shift)], on.AddMulAdd()
    function.configure(*tensors, tensors[0] if keeps_sum else None, tensors[1], SATURATE, RELU)
    function.run()
    assert_identical(tensors[0].numpy(), a + b if keeps_sum else a)
    assert_identical(tensors[1].numpy(), np.maximum((a + b) * scale + shift, 0))


@pytest.mark.parametrize(("layout", "axis"), [(DataLayout.NCHW, 0), (DataLayout.NHWC, 2)])
def test_quantization_per_channel(on, rng, layout, axis):
    x, scales = rng.standard_normal((3, 4, 3), np.float32), np.float32([0.1, 0.2, 0.05])
    along = scales.reshape(-1, *[1] * (2 - axis))
    source, kind, info = on.put(x), DataType.QSYMM8_PER_CHANNEL, QuantizationInfo(scales)
    source.info.set_data_layout(layout)
    q = compute(on, "QuantizationLayer", [source], data_type=kind, quantization_info=info)
    assert_identical(q, np.rint(x / along).astype(np.int8))
    stored = on.put(q, kind, info)
    stored.info.set_data_layout(layout)
    assert_identical(compute(on, "DequantizationLayer", [stored]), q * along)


def test_requantization(on):
    source = on.put(np.uint8([0, 128, 255]), DataType.QASYMM8, QuantizationInfo(0.5, 128))
    output = {"data_type": DataType.QASYMM8_SIGNED, "quantization_info": QuantizationInfo(0.25, 1)}
    assert_identical(compute(on, "QuantizationLayer", [source], **output), np.int8([-128, 1, 127]))


def test_refusals():
    def info(data_type, shape=(4,)):
        return TensorInfo(shape, 1, data_type)

    f32, s16, bare = info(DataType.F32), info(DataType.S16), info(DataType.QASYMM8)
    add, tanh = NEArithmeticAddition.validate, ActivationLayerInfo(ActivationFunction.TANH)
    for status, message in [
        (add(f32, info(DataType.F32, (3,)), f32, WRAP), "do not broadcast"),
        (add(f32, f32, s16, WRAP), "the output is S16, which cannot hold"),
        (add(bare, bare, bare, SATURATE), "has no scale"),
        (add(f32, f32, f32, 7), "policy is 7"),
        (add(f32, f32, f32, WRAP, "relu"), "must be an ActivationLayerInfo"),
        (NEActivationLayer.validate(s16, s16, tanh), "only floats and quantized values"),
        (NEQuantizationLayer.validate(f32, bare), "the output has no scale"),
        (NEPixelWiseMultiplication.validate(s16, s16, s16, 0.3, WRAP, 0), "scale is 0.3 for S16"),
    ]:
        assert not status
        assert message in status.error_description
