"""The classes that resize and pool, and their descriptors."""

import numpy as np
import pytest

import acl_cy as acl
from acl_cy.core import (
    BorderMode,
    Coordinates2D,
    DataLayout,
    DataType,
    DimensionRoundingType,
    InterpolationPolicy,
    Padding3D,
    PadStrideInfo,
    Pooling3dLayerInfo,
    PoolingLayerInfo,
    PoolingType,
    QuantizationInfo,
    SamplingPolicy,
    ScaleKernelInfo,
    Size2D,
    Size3D,
    TensorInfo,
)
from acl_cy.functions import NECropResize, NEPooling3dLayer, NEPoolingLayer, NEScale
from tests.support import images
from tests.support.checks import assert_identical
from tests.support.images import assert_rounds_from, random_image

NEAREST, BILINEAR, AREA = InterpolationPolicy
NHWC = DataLayout.NHWC
TOP_LEFT = {"sampling_policy": SamplingPolicy.TOP_LEFT}


def laid_out(on, x, layout=NHWC):
    tensor = on.put(x)
    tensor.info.set_data_layout(layout)
    return tensor


def run(function, outputs, *arguments):
    function.configure(*arguments)
    for output in outputs:
        output.allocate()
    function.run()
    return outputs[0].numpy() if outputs else None


@pytest.mark.parametrize(
    ("policy", "settings", "mode", "options"),
    [
        (BILINEAR, {}, "bilinear", {}),
        (BILINEAR, TOP_LEFT, "bilinear", {"coordinates": "asymmetric"}),
        (
            BILINEAR,
            TOP_LEFT | {"align_corners": True},
            "bilinear",
            {"coordinates": "align_corners"},
        ),
        (NEAREST, {}, "nearest", {"nearest_mode": "round_prefer_ceil"}),
        (NEAREST, TOP_LEFT, "nearest", {"coordinates": "asymmetric", "nearest_mode": "floor"}),
        (AREA, TOP_LEFT, "area", {}),
    ],
)
def test_scale(on, rng, policy, settings, mode, options):
    x = random_image(rng, (2, 8, 6, 3), "uint8")
    dst = on.put(np.zeros((2, 4, 11, 3), np.uint8))
    run(on.Scale(), [], laid_out(on, x), dst, ScaleKernelInfo(policy, **settings))
    assert_identical(dst.numpy(), acl.resize(x, (4, 11), mode, **options))


def test_scale_blends_a_constant_border(on):
    dst = on.put(np.zeros((2, 4), np.float32))
    info = ScaleKernelInfo(BILINEAR, BorderMode.CONSTANT, 16)
    run(on.Scale(), [], on.put(np.float32([[0, 64]])), dst, info)
    assert_identical(dst.numpy(), np.float32([[7, 16, 40, 43]] * 2))


@pytest.mark.parametrize(
    ("policy", "expected"), [(NEAREST, [3, 3, 23, 23]), (BILINEAR, [3, 8, 18, 23])]
)
def test_scale_requantizes(on, policy, expected):
    src = on.put(np.uint8([[10, 50]]), DataType.QASYMM8, QuantizationInfo(0.5, 10))
    dst = on.put(np.zeros((1, 4), np.uint8), DataType.QASYMM8, QuantizationInfo(1, 3))
    run(on.Scale(), [], src, dst, ScaleKernelInfo(policy))
    assert_identical(dst.numpy(), np.uint8([expected]))


def test_crop_resize(on, rng):
    x = random_image(rng, (2, 8, 6, 3), "uint8")
    boxes, indices, dst = (
        np.float32([[0, 0.2, 1.3, 1], [1, 0, 0, 1]]),
        np.int32([1, 0]),
        on.Tensor(),
    )
    operands = laid_out(on, x), on.put(boxes), on.put(indices), dst
    result = run(on.CropResize(), [dst], *operands, Coordinates2D(5, 7), BILINEAR, 9)
    assert_identical(result, acl.crop_and_resize(x, boxes, indices, (7, 5), fill=9))


@pytest.mark.parametrize("exclude_padding", [False, True])
def test_pooling(on, rng, exclude_padding):
    x = random_image(rng, (2, 9, 12, 8), "float32")
    steps = PadStrideInfo(2, 1, 0, 2, 1, 0, DimensionRoundingType.CEIL)
    windows = (2, 3), (1, 2), ((1, 0), (0, 2)), True, not exclude_padding
    for pool_type, expected in [
        (PoolingType.MAX, images.pool("max", x, *windows)),
        (PoolingType.AVG, images.pool("avg", x, *windows)),
        (PoolingType.L2, np.sqrt(images.pool("avg", x.astype(float) ** 2, *windows))),
    ]:
        info, dst = (
            PoolingLayerInfo(pool_type, Size2D(3, 2), NHWC, steps, exclude_padding),
            on.Tensor(),
        )
        assert_rounds_from(run(on.PoolingLayer(), [dst], on.put(x), dst, info), expected, x)


def test_global_pooling(on):
    x, dst = np.arange(24, dtype=np.float32).reshape(2, 3, 4), on.Tensor()
    info = PoolingLayerInfo(PoolingType.AVG, DataLayout.NCHW)
    result = run(on.PoolingLayer(), [dst], on.put(x), dst, info)
    assert_identical(result, np.float32([[[5.5]], [[17.5]]]))


@pytest.mark.slow_on_opencl
@pytest.mark.parametrize(
    ("pool_type", "output", "expected"),
    [
        (PoolingType.MAX, QuantizationInfo(0.5, -20), [-14, -12]),
        (PoolingType.MAX, QuantizationInfo(0.25, 5), [17, 21]),
        (PoolingType.AVG, QuantizationInfo(0.5, -20), [-17, -13]),  # Padding is a real zero.
        (PoolingType.L2, QuantizationInfo(0.1, 0), [21, 35]),
    ],
)
def test_quantized_pooling(on, pool_type, output, expected):
    src = on.put(np.int8([[-14, -12]]), DataType.QASYMM8_SIGNED, QuantizationInfo(0.5, -20))
    dst = on.put(np.zeros((1, 2), np.int8), DataType.QASYMM8_SIGNED, output)
    info = PoolingLayerInfo(
        pool_type, Size2D(2, 1), pad_stride_info=PadStrideInfo(1, 1, 1, 0, 0, 0)
    )
    run(on.PoolingLayer(), [], src, dst, info)
    assert_identical(dst.numpy(), np.int8([expected]))


def test_pooling_with_indices(on, rng):
    x, dst, indices = random_image(rng, (2, 6, 8, 8), "float32"), on.Tensor(), on.Tensor()
    info = PoolingLayerInfo(PoolingType.MAX, 2, NHWC, PadStrideInfo(2, 2))
    run(on.PoolingLayer(), [dst, indices], on.put(x), dst, info, indices)
    assert_identical(dst.numpy(), acl.max_pool2d(x, 2))
    assert_identical(indices.numpy(), images.pool("argmax", x, 2).astype(np.uint32))


def test_global_pooling_with_indices(on):
    dst, indices = on.Tensor(), on.Tensor()
    src = on.put(np.float32([[1, 2], [7, 3]]))
    run(on.PoolingLayer(), [dst, indices], src, dst, PoolingLayerInfo(), indices)
    assert (dst.numpy().item(), indices.numpy().item()) == (7, 2)


def test_unpooling_fills_with_a_real_zero(on):
    src = on.put(np.uint8([[20, 30]]), DataType.QASYMM8, QuantizationInfo(0.5, 7))
    dst, info = on.Tensor(), PoolingLayerInfo(pool_size=2, pad_stride_info=PadStrideInfo(2, 2))
    result = run(on.MaxUnpoolingLayer(), [dst], src, on.put(np.uint32([[1, 6]])), dst, info)
    assert_identical(result, np.uint8([[7, 20, 7, 7], [7, 7, 30, 7]]))


def test_pooling_3d(on, rng):
    x, dst = random_image(rng, (2, 5, 6, 7, 3), "float32"), on.Tensor()
    info = Pooling3dLayerInfo(PoolingType.AVG, Size3D(3, 2, 1), Size3D(1, 2, 3), Padding3D(2, 1, 0))
    result = run(on.Pooling3dLayer(), [dst], laid_out(on, x, DataLayout.NDHWC), dst, info)
    assert_identical(result, acl.avg_pool3d(x, (1, 2, 3), (3, 2, 1), (0, 1, 2)))


def test_descriptors():
    steps = PadStrideInfo(2, 3, 4, 5, DimensionRoundingType.CEIL)
    assert (steps.stride, steps.pad, steps.round) == ((2, 3), (4, 5), DimensionRoundingType.CEIL)
    assert PadStrideInfo(pad_y=2) == PadStrideInfo(1, 1, 0, 0, 2, 2)
    assert steps.has_padding
    assert not PadStrideInfo().has_padding
    with pytest.raises(ValueError, match="not symmetric"):
        _ = PadStrideInfo(1, 1, 0, 1, 0, 0).pad
    assert Padding3D(1, 2, 3) == Padding3D(1, 1, 2, 2, 3, 3)


SRC, UNSET = TensorInfo((6, 4, 3), 1, DataType.F32), TensorInfo()
UNSCALED = TensorInfo((6, 4), 1, DataType.QASYMM8)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (NEScale, (SRC, UNSET, ScaleKernelInfo(BILINEAR)), "must give the new size"),
        (NEScale, (SRC, SRC, ScaleKernelInfo(BILINEAR, align_corners=True)), "TOP_LEFT"),
        (
            NEScale,
            (SRC, TensorInfo((6, 4, 2), 1, DataType.F32), ScaleKernelInfo(AREA)),
            "has shape",
        ),
        (NEScale, (SRC, SRC, BILINEAR), "must be a ScaleKernelInfo"),
        (NECropResize, (SRC, SRC, SRC, UNSET, (2, 2)), "must be NHWC"),
        (NEPoolingLayer, (SRC, UNSET, PoolingLayerInfo(pool_size=5)), "height is 5"),
        (NEPoolingLayer, (SRC, UNSET, PoolingLayerInfo(PoolingType.AVG, 2), UNSET), "only MAX"),
        (NEPoolingLayer, (SRC, UNSET, PoolingLayerInfo(pool_size=2), SRC), "must be U32"),
        (NEPoolingLayer, (UNSCALED, UNSET, PoolingLayerInfo(PoolingType.AVG, 2)), "scale"),
        (NEPooling3dLayer, (SRC, UNSET, Pooling3dLayerInfo()), "NCDHW or NDHWC"),
    ],
)
def test_refusals(function, arguments, message):
    status = function.validate(*arguments)
    assert not status
    assert message in status.error_description
