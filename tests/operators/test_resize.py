"""resize and crop_and_resize."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acl_cy as acl
from tests.support import images
from tests.support.checks import assert_computes, assert_identical, assert_surroundings_untouched
from tests.support.images import assert_rounds_from, random_image
from tests.support.layouts import LAYOUTS, fenced
from tests.support.threads import thread_budget
from tests.support.values import FLOATS, INTEGERS, ONE_OF_EACH_SIZE, random_bits

MODES = ["nearest", "bilinear", "bicubic", "area"]
COORDINATES = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
TYPES = [*INTEGERS[:6], *FLOATS]
wider = pytest.mark.slow_on_opencl


def check(ops, x, size, mode, **options):
    actual = ops.resize(x, size, mode, **options)
    # Clamped passes meet in 16 bits: half a step, times weights whose sizes add up to under 1.5.
    clamps = x.dtype == np.uint8 and mode == "bicubic" and options.get("antialias")
    exact = images.resize(x, size, mode, **options)
    assert_rounds_from(actual, exact, x, roundings=24, between=1.5 * 0.5 / 257 if clamps else 0)
    return actual


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [(19, 23), (90, 131)])
def test_modes(ops, rng, mode, size):
    x = random_image(rng, (2, 45, 67, 3), "uint8")
    assert_identical(check(ops, x, size, mode), acl.resize(x, size, mode))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("size", [(13, 65), (50, 100), (70, 199)])
@pytest.mark.parametrize("coordinates", ["half_pixel", "asymmetric"])
def test_shrunk_bytes_are_rounded_floats(rng, channels, size, coordinates):
    for side in ("start", "end"):
        x = fenced(random_image(rng, (2, 50, 200, channels), "uint8"), side)
        floats = acl.resize(x.astype(np.float32), size, coordinates=coordinates)
        assert_identical(acl.resize(x, size, coordinates=coordinates), np.rint(floats).astype("u1"))


@wider
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("channels", [1, 4, 35])
def test_types(ops, rng, dtype, channels):
    x = random_image(rng, (2, 21, 41, channels), dtype)
    assert_identical(check(ops, x, (37, 29), "bicubic"), acl.resize(x, (37, 29), "bicubic"))


@wider
@pytest.mark.parametrize("coordinates", COORDINATES)
@pytest.mark.parametrize("size", [(1, 9), (8, 1), (4, 3), (16, 12), (15, 11)])
def test_coordinates_and_edges(ops, rng, coordinates, size):
    x = random_image(rng, (1, 8, 6, 1), "float32")
    for nearest_mode in images.SNAPS:
        check(ops, x, size, "nearest", coordinates=coordinates, nearest_mode=nearest_mode)
    for exclude_outside in (False, True):
        options = {"coordinates": coordinates, "exclude_outside": exclude_outside}
        check(ops, x, size, "bilinear", antialias=True, **options)
        check(ops, x, size, "bicubic", cubic_coefficient=-0.6, **options)


@settings(max_examples=50)
@given(
    shape=st.tuples(*(st.integers(1, n) for n in (3, 70, 150)), st.sampled_from([1, 2, 3, 9, 40])),
    size=st.tuples(st.integers(1, 80), st.integers(1, 160)),
    mode=st.sampled_from(MODES),
    antialias=st.booleans(),
    dtype=st.sampled_from(["uint8", "int8", "float16", "float32", "float64"]),
    side=st.sampled_from(["start", "end"]),
)
def test_any_shape_stays_inside_its_arrays(shape, size, mode, antialias, dtype, side):
    x = fenced(random_image(np.random.default_rng(0), shape, dtype), side)
    options = {"antialias": antialias and mode != "nearest"}
    expected = check(acl, x, size, mode, **options)
    out = fenced(np.zeros_like(expected), side)
    assert_identical(acl.resize(x, size, mode, out=out, **options), expected)
    planar = fenced(x.transpose(0, 3, 1, 2), side)
    result = acl.resize(planar, size, mode, layout="NCHW", **options)
    assert_identical(result, expected.transpose(0, 3, 1, 2))


@wider
@pytest.mark.parametrize("layout", [None, "NCHW", "CHW", "HWC", "HW", "NHW", "WHC"])
def test_axes(ops, rng, layout):
    letters = layout or "HWC"
    x = random_image(rng, (1 + ("N" in letters), 9, 11, 3 if "C" in letters else 1), "float32")

    def arrange(nhwc):
        return np.einsum(f"NHWC->{letters}", nhwc).copy()

    expected = arrange(acl.resize(x, (14, 7)))
    assert_identical(ops.resize(arrange(x), (14, 7), layout=layout), expected)


@wider
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
@pytest.mark.parametrize("channels", [1, 3, 20])
def test_strides(ops, rng, layout, mode, channels):
    x = random_image(rng, (2, 37, 43, channels), "float32")
    expected = acl.resize(x, (41, 35), mode)
    assert_computes(lambda out: ops.resize(layout.holding(x), (41, 35), mode, out=out), expected)
    assert_computes(lambda out: ops.resize(x, (41, 35), mode, out=out), expected, layout)


@wider
def test_broadcast_input_and_overlapping_output(ops, rng):
    row = random_image(rng, (1, 40, 1), "float32")
    x = np.broadcast_to(row, (30, 40, 3))
    assert_identical(ops.resize(x, (9, 50)), acl.resize(x.copy(), (9, 50)))
    x = random_image(rng, (40, 40, 3), "float32")
    expected = acl.resize(x[:20, :20], 40)
    assert_identical(ops.resize(x[:20, :20], 40, out=x), expected)


@wider
@pytest.mark.parametrize("dtype", [np.dtype(bool), *ONE_OF_EACH_SIZE], ids=str)
def test_nearest_keeps_bits(ops, rng, dtype):
    x = random_bits(rng, (30, 50, 3), dtype)
    assert_identical(ops.resize(x, (60, 150), "nearest"), x.repeat(2, 0).repeat(3, 1))


@pytest.mark.parametrize(
    ("coordinates", "expected"),
    [("half_pixel", 2.5), ("pytorch_half_pixel", 1), ("align_corners", 1)],
)
def test_one_pixel(ops, coordinates, expected):
    result = ops.resize(np.float32([[1, 2], [3, 4]]), (1, 1), coordinates=coordinates)
    assert_identical(result, np.float32([[expected]]))


@wider
def test_infinity_reaches_only_the_pixels_that_weigh_it(ops):
    x = np.float32([[1, np.inf, -0.0], [2, 3, np.nan]])
    for mode in MODES:
        assert_identical(ops.resize(x, (2, 3), mode), x, any_nan=True)
    wide = ops.resize(x[:1], (1, 5), coordinates="align_corners")
    assert_identical(wide, np.float32([[1, np.inf, np.inf, np.inf, -0.0]]))


@wider
def test_long_sums_do_not_drift(ops):
    x = np.full((2, 300_000), 0.1, np.float32)
    assert_identical(ops.resize(x, (1, 3), "area"), x[:1, :3])


def test_empty_batch(ops):
    assert ops.resize(np.zeros((0, 4, 4, 3), np.uint8), (2, 5)).shape == (0, 2, 5, 3)


@pytest.mark.parametrize("mode", MODES)
def test_threads_change_nothing(rng, mode):
    x = random_image(rng, (500, 700, 3), "float32")
    with thread_budget(1):
        expected = acl.resize(x, (611, 433), mode)
    with thread_budget(3):
        assert_identical(acl.resize(x, (611, 433), mode), expected)


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize(
    "size",
    [
        (97, 224),
        *(
            pytest.param(each, marks=wider)
            for each in [(300, 450), (600, 1300), (700, 1000), (100, 900)]
        ),
    ],
)
def test_antialias_is_within_one_level_of_pillow(ops, rng, mode, size):
    image = pytest.importorskip("PIL.Image")
    x = random_image(rng, (600, 900, 3), "uint8")
    x[300:] = np.where(x[300:] < 128, 0, 255)  # The most overshoot.
    expected = image.fromarray(x).resize(size[::-1], image.Resampling[mode.upper()])
    difference = ops.resize(x, size, mode, antialias=True).astype(int) - np.asarray(expected)
    assert np.abs(difference).max() <= 1


@pytest.mark.parametrize("size", [(20, 80), (19, 30), (20, 30), (39, 41), (41, 80)])
def test_bicubic_takes_its_passes_in_pillows_order(ops, rng, size):
    pytest.importorskip("PIL", minversion="13")
    image = pytest.importorskip("PIL.Image")
    x = rng.choice(np.uint8([0, 255]), (40, 40, 3))
    expected = image.fromarray(x).resize(size[::-1], image.Resampling.BICUBIC)
    difference = ops.resize(x, size, "bicubic", antialias=True).astype(int) - np.asarray(expected)
    assert np.abs(difference).max() <= 1


@pytest.mark.torch
@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize("size", [(7, 50), (33, 10)])
@pytest.mark.parametrize(("antialias", "corners"), [(False, False), (False, True), (True, False)])
def test_agrees_with_torch(rng, mode, size, antialias, corners):
    import torch

    x = random_image(rng, (2, 3, 20, 31), "float64")
    expected = torch.nn.functional.interpolate(
        torch.from_numpy(x), size, mode=mode, antialias=antialias, align_corners=corners
    )
    coordinates = "align_corners" if corners else "half_pixel"
    actual = acl.resize(x, size, mode, layout="NCHW", antialias=antialias, coordinates=coordinates)
    np.testing.assert_allclose(actual, expected.numpy(), rtol=0, atol=1e-11)


IMAGE = np.zeros((4, 6, 3), np.float32)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((IMAGE, (0, 3)), {}, ValueError, "size has 0"),
        ((IMAGE, (3, 1 << 70)), {}, ValueError, "from 1 to 16777216"),
        ((IMAGE, (3, 3, 3)), {}, ValueError, "height and width"),
        ((IMAGE, None), {}, ValueError, "height and width"),
        ((IMAGE, (2.5, 3)), {}, TypeError, "size is 2.5"),
        ((IMAGE, 3, "lanczos"), {}, ValueError, "mode is 'lanczos'"),
        ((IMAGE, 3), {"layout": "NCHW"}, ValueError, "layout has 4 axes"),
        ((IMAGE, 3), {"layout": "HHC"}, ValueError, "layout is 'HHC'"),
        ((IMAGE, 3), {"layout": 2}, TypeError, "layout is 2"),
        ((IMAGE, 3), {"coordinates": "centre"}, ValueError, "coordinates is 'centre'"),
        ((IMAGE, 3), {"cubic_coefficient": np.nan}, ValueError, "from -1 to 0"),
        ((IMAGE, 3, "nearest"), {"antialias": True}, ValueError, "cannot antialias"),
        ((IMAGE, 3, "area"), {"coordinates": "asymmetric"}, ValueError, "needs 'half_pixel'"),
        ((IMAGE[0, 0], 3), {}, ValueError, "HW, HWC or NHWC"),
        ((IMAGE[:0], 3), {}, ValueError, "each side"),
        ((IMAGE.astype(np.int64), 3), {}, TypeError, "int64"),
        ((IMAGE.astype(complex), 3, "nearest"), {}, TypeError, "one real number"),
        ((IMAGE, 3), {"out": np.zeros((3, 3), np.float32)}, ValueError, "result has shape"),
        ((IMAGE, 3), {"out": np.zeros((3, 3, 3))}, TypeError, "one type"),
    ],
)
def test_errors(arguments, options, error, message):
    with pytest.raises(error, match=f"^resize: .*{message}"):
        acl.resize(*arguments, **options)


# Corners are eighths and sizes one more than a power of two, so float32 holds positions exactly.
BOXES = np.float32([[0, 0, 8, 8], [1, 2, 5, 7], [7, 6, 2, 1], [-2, 3, 4, 11], [9, 9, 12, 12]]) / 8


def crops(x, boxes, indices, size, mode, fill):
    def matrix(start, end, length, count):
        places = np.linspace(start, end, count) if count > 1 else np.array([start + end]) / 2
        places = places.astype(float)[:, None] * (length - 1)
        inside = (places >= 0) & (places <= length - 1)
        places = np.floor(places + 0.5) if mode == "nearest" else places
        return np.maximum(1 - np.abs(places - np.arange(length)), 0), inside

    results = []
    for box, image in zip(boxes, x[indices].astype(float), strict=True):
        (down, rows), (across, columns) = (
            matrix(box[d], box[d + 2], image.shape[d], size[d]) for d in range(2)
        )
        blend = np.einsum("yh,hxc->yxc", down, across @ image)
        results.append(np.where((rows & columns.T)[..., None], blend, fill))
    return np.stack(results)


@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
@pytest.mark.parametrize("size", [(1, 1), (5, 9), (33, 65)])
@pytest.mark.parametrize(
    ("channels", "dtype"), [(3, "uint8"), pytest.param(16, "int16", marks=wider)]
)
def test_crops(ops, rng, mode, size, channels, dtype):
    x = rng.integers(0, 200, (3, 20, 31, channels), dtype)
    for copies in (1, 2):
        boxes, indices = np.tile(BOXES, (copies, 1)), np.tile([0, 2, -1, 1, 0], copies)
        expected = crops(x, boxes, indices, size, mode, 114.3).astype(np.float32)
        assert_identical(ops.crop_and_resize(x, boxes, indices, size, mode, fill=114.3), expected)


@wider
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_crops_with_strides(ops, rng, layout):
    x, indices = random_image(rng, (2, 3, 20, 31), "float32"), np.int16([0, 1, 1, 0, 0])
    expected = acl.crop_and_resize(x.transpose(0, 2, 3, 1), BOXES, indices, 11, fill=7)
    operands = [layout.holding(each) for each in (x, BOXES.astype(float), indices)]
    assert_computes(
        lambda out: ops.crop_and_resize(*operands, 11, fill=7, layout="NCHW", out=out),
        expected.transpose(0, 3, 1, 2),
        layout,
    )


def test_a_box_that_ends_on_the_edge_is_never_filled(ops, rng):
    boxes = np.ones((300, 4), np.float32)
    boxes[:, :2] = rng.random((300, 2))
    x = np.ones((37, 53, 3), np.uint8)
    result = ops.crop_and_resize(x, boxes, np.zeros(300, int), (7, 12), "nearest", fill=-1)
    assert_identical(result, np.ones((300, 7, 12, 3), np.float32))


def test_boxes_that_are_not_finite_are_filled(ops):
    boxes = np.float32([[np.nan, 0, np.nan, 1], [0, -np.inf, 1, np.inf], [3e38, 0, -3e38, 1]])
    result = ops.crop_and_resize(np.ones((4, 4, 3), np.uint8), boxes, np.zeros(3, int), 3, fill=5)
    assert_identical(result, np.full((3, 3, 3, 3), 5, np.float32))


def test_no_boxes(ops):
    result = ops.crop_and_resize(IMAGE, np.zeros((0, 4), np.float32), np.zeros(0, int), 2)
    assert result.shape == (0, 2, 2, 3)


def test_a_bad_box_index_raises(ops):
    with pytest.raises(IndexError, match=r"crop_and_resize: .*\b7\b"):
        ops.crop_and_resize(IMAGE.astype(np.uint8), BOXES[:2], np.array([0, 7]), 2)


def test_a_bad_box_index_leaves_out_alone():
    out = LAYOUTS["dense"].empty((2, 2, 2, 3), "float32")
    before = out.copy()
    with pytest.raises(IndexError):
        acl.crop_and_resize(IMAGE, BOXES[:2], [0, 7], 2, out=out)
    assert_identical(out, before)
    assert_surroundings_untouched(out)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((BOXES, [0], 2), ValueError, "four numbers and one index"),
        ((BOXES[:1, :3], [0], 2), ValueError, "four numbers and one index"),
        ((BOXES[:1], [0.0], 2), TypeError, "must be integers"),
        ((BOXES[:1], [0], 0), ValueError, "size has 0"),
        ((BOXES[:1], [0], 2, "area"), ValueError, "mode is 'area'"),
    ],
)
def test_crop_errors(arguments, error, message):
    with pytest.raises(error, match=f"^crop_and_resize: .*{message}"):
        acl.crop_and_resize(IMAGE, *arguments)


def test_an_absurd_size_is_refused_before_planning():
    with pytest.raises(MemoryError, match=r"resize: .* too large"):
        acl.resize(np.ones((3, 4), "float32"), (2**24, 2**24))
