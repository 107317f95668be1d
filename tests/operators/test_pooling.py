"""Pooling and unpooling."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import acl_cy as acl
from tests.support import images
from tests.support.checks import assert_computes, assert_identical
from tests.support.images import assert_rounds_from, random_image
from tests.support.layouts import LAYOUTS, fenced
from tests.support.threads import thread_budget
from tests.support.values import FLOATS, INTEGERS

KINDS = ["max", "avg", "l2"]
TYPES = [*INTEGERS[:6], *FLOATS]
WINDOWS = [
    {"kernel": 2},
    {"kernel": 3, "stride": 2, "padding": 1, "ceil_mode": True},
    {"kernel": (5, 2), "stride": (1, 3), "padding": ((0, 3), (1, 0)), "dilation": (2, 1)},
]
wider = pytest.mark.slow_on_opencl


def check(ops, kind, x, **options):
    actual = getattr(ops, f"{kind}_pool{x.ndim - 2}d")(x, **options)
    expected = images.pool(kind, x, **options)
    if kind == "max":
        assert_identical(actual, expected.astype(x.dtype), any_nan=True)
    else:
        assert_rounds_from(actual, expected, x)
    return actual


def check_indices(ops, x, **options):
    pool = getattr(ops, f"max_pool{x.ndim - 2}d")
    values, indices = pool(x, return_indices=True, **options)
    assert_identical(values, images.pool("max", x, **options).astype(x.dtype), any_nan=True)
    assert_identical(indices, images.pool("argmax", x, **options))
    return indices


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "windows", [WINDOWS[1], *(pytest.param(each, marks=wider) for each in WINDOWS[::2])]
)
def test_windows(ops, rng, kind, windows):
    x = random_image(rng, (2, 22, 37, 8), "float32")
    expected = getattr(acl, f"{kind}_pool2d")(x, **windows)
    assert_identical(check(ops, kind, x, **windows), expected)


@wider
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("channels", [1, 80])
def test_types(ops, rng, kind, dtype, channels):
    check(ops, kind, random_image(rng, (2, 12, 41, channels), dtype), **WINDOWS[1])


@pytest.mark.parametrize(
    "kind", ["avg", *(pytest.param(kind, marks=wider) for kind in ("max", "l2"))]
)
def test_volumes(ops, rng, kind):
    x = random_image(rng, (2, 7, 8, 19, 3), "float32")
    windows = {"kernel": (3, 2, 3), "stride": 2, "padding": (1, 0, 1), "ceil_mode": True}
    expected = check(ops, kind, x, **windows)
    planar = getattr(acl, f"{kind}_pool3d")(np.moveaxis(x, 4, 1).copy(), **windows, layout="NCDHW")
    assert_identical(planar, np.moveaxis(expected, 4, 1))


@st.composite
def problems(draw):
    axes = []
    for longest in draw(st.sampled_from([(24, 70), (5, 6, 20)])):
        kernel, dilation = draw(st.integers(1, 4)), draw(st.sampled_from([1, 1, 2]))
        padding = tuple(draw(st.integers(0, kernel - 1)) for _ in range(2))
        shortest = max((kernel - 1) * dilation + 1 - sum(padding), dilation)
        length = draw(st.integers(shortest, max(shortest, longest)))
        axes.append((length, kernel, draw(st.integers(1, 3)), padding, dilation))
    sides, *columns = zip(*axes, strict=True)
    options = dict(zip(("kernel", "stride", "padding", "dilation"), columns, strict=True))
    shape = draw(st.integers(1, 2)), *sides, draw(st.sampled_from([1, 3, 9, 70]))
    return shape, options | {"ceil_mode": draw(st.booleans())}


@settings(max_examples=80)
@given(
    problem=problems(),
    kind=st.sampled_from([*KINDS, "argmax"]),
    dtype=st.sampled_from(["uint8", "int8", "float16", "float32", "float64"]),
    side=st.sampled_from(["start", "end"]),
)
def test_any_shape_stays_inside_its_arrays(problem, kind, dtype, side):
    shape, options = problem
    assume(np.prod(shape[1:-1]) < 900)
    x = fenced(random_image(np.random.default_rng(0), shape, dtype), side)
    planar = fenced(np.moveaxis(x, -1, 1), side)
    layout = "NCHW" if x.ndim == 4 else "NCDHW"
    pool = getattr(acl, f"{kind.removeprefix('arg')}_pool{x.ndim - 2}d")
    if kind == "argmax":
        expected = check_indices(acl, x, **options)
        _, result = pool(planar, return_indices=True, layout=layout, **options)
    else:
        expected = check(acl, kind, x, **options)
        assert_identical(pool(x, out=fenced(np.zeros_like(expected), side), **options), expected)
        result = pool(planar, layout=layout, **options)
    assert_identical(result, np.moveaxis(expected, -1, 1))


@wider
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("channels", [1, 3, 20])
def test_strides(ops, rng, layout, channels):
    x = random_image(rng, (2, 37, 43, channels), "float32")
    expected = acl.avg_pool2d(x, 3, 2, 1)
    assert_computes(lambda out: ops.avg_pool2d(layout.holding(x), 3, 2, 1, out=out), expected)
    assert_computes(lambda out: ops.avg_pool2d(x, 3, 2, 1, out=out), expected, layout)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_indices_with_strides(rng, layout):
    x = random_image(rng, (2, 9, 43, 5), "float32")
    expected = acl.max_pool2d(x, 3, 2, return_indices=True)
    out = tuple(layout.empty(each.shape, each.dtype) for each in expected)
    acl.max_pool2d(layout.holding(x), 3, 2, return_indices=True, out=out)
    for actual, wanted in zip(out, expected, strict=True):
        assert_identical(actual, wanted)


def test_in_place(ops, rng):
    x = random_image(rng, (1, 40, 40, 8), "float32")
    expected = acl.max_pool2d(x, 3, 1, 1)
    assert_identical(ops.max_pool2d(x, 3, 1, 1, out=x), expected)


def test_divisor_at_the_edge(ops):
    x, windows = np.float32([[1, 2, 3, 4]]), ((1, 3), (1, 2), (0, 1), True)
    assert_identical(ops.avg_pool2d(x, *windows), np.float32([[1, 3, 2]]))
    without = ops.avg_pool2d(x, *windows, count_include_pad=False)
    assert_identical(without, np.float32([[1.5, 3, 4]]))


def test_ceil_mode_drops_a_window_that_starts_in_the_padding(ops):
    assert ops.max_pool2d(np.zeros((3, 3), np.float32), 2, 2, 1, True).shape == (2, 2)


def test_integer_means_round_halves_to_even(ops):
    x = np.uint8([[1, 1, 1, 2, 2, 2, 255, 255, 255], [0, 0, 0, 1, 1, 1, 254, 254, 254]])
    assert_identical(ops.avg_pool2d(x, (2, 3)), np.uint8([[0, 2, 254]]))


def test_max_start_value_and_narrow_rows(ops):
    values, indices = ops.max_pool2d(np.full((2, 2), -np.inf, np.float32), 2, return_indices=True)
    assert (values.tolist(), indices.tolist()) == ([[-np.inf]], [[0]])
    assert np.isnan(ops.max_pool2d(np.float32([[0, np.nan], [0, 0]]), 2)).all()
    x = np.int8([[-1, -2, -3, -4], [-5, -6, -7, -8]])
    assert_identical(ops.max_pool2d(x, 2), np.int8([[-1, -3]]))


@pytest.mark.parametrize("channels", [1, 8])
@pytest.mark.parametrize(
    "dtype", ["float32", *(pytest.param(each, marks=wider) for each in FLOATS if each != "f4")]
)
def test_nan_infinity_and_ties_anywhere(ops, rng, channels, dtype):
    values = [np.nan, np.inf, -np.inf, 1, -1]
    x = rng.choice(values, (2, 19, 45, channels), p=[0.04, 0.04, 0.72, 0.1, 0.1]).astype(dtype)
    check_indices(ops, x, **WINDOWS[1])


@pytest.mark.parametrize("kind", ["max", "avg"])
@pytest.mark.parametrize("dtype", ["float32", pytest.param("uint8", marks=wider)])
def test_global(ops, rng, kind, dtype):
    x = random_image(rng, (2, 4, 7, 9, 5), dtype)
    pool, fold = getattr(ops, f"global_{kind}_pool"), np.max if kind == "max" else np.mean
    for given_x, layout, axes in [
        (x[0], None, (1, 2)),
        (x[0], "NCHW", (2, 3)),
        (x, "NDHWC", (1, 2, 3)),
    ]:
        expected = fold(given_x.astype(float), axes, keepdims=True)
        assert_rounds_from(pool(given_x, layout=layout), expected, x)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_change_nothing(rng, kind):
    x, pool = random_image(rng, (2, 16, 150, 170), "float32"), getattr(acl, f"{kind}_pool2d")
    with thread_budget(1):
        expected = pool(x, 3, 2, 1, layout="NCHW")
    with thread_budget(3):
        assert_identical(pool(x, 3, 2, 1, layout="NCHW"), expected)


@pytest.mark.torch
@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize("windows", [(2, 2, 1), (3, 2, 1), ((4, 2), (3, 1), (2, 0))])
def test_agrees_with_torch(rng, windows, ceil_mode):
    import torch
    from torch.nn import functional

    x = rng.integers(-5, 5, (2, 3, 11, 14)).astype(np.float32)
    options = {"ceil_mode": ceil_mode, "return_indices": True}
    ours = acl.max_pool2d(x, *windows, **options, layout="NCHW")
    theirs = functional.max_pool2d(torch.from_numpy(x), *windows, **options)
    for actual, expected in zip(ours, theirs, strict=True):
        assert_identical(actual, expected.numpy())
    for counts in (False, True):
        expected = functional.avg_pool2d(torch.from_numpy(x), *windows, ceil_mode, counts)
        actual = acl.avg_pool2d(x, *windows, ceil_mode, counts, layout="NCHW")
        assert_identical(actual, expected.numpy())


def unpooled(x, indices):
    """`x`, with zeros wherever `indices` do not point."""
    pixels = x.reshape(x.shape[0], -1, x.shape[-1])
    kept = np.zeros(pixels.shape, bool)
    np.put_along_axis(kept, indices.reshape(x.shape[0], -1, x.shape[-1]), True, 1)
    return np.where(kept, pixels, 0).reshape(x.shape)


@wider
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("channels", [1, 5])
def test_unpooling(ops, rng, layout, channels):
    x = random_image(rng, (2, 9, 14, channels), "float32")
    values, indices = acl.max_pool2d(x, 3, 2, 1, return_indices=True)
    expected, arguments = unpooled(x, indices), (3, 2, 1, (9, 14))
    given = layout.holding(values), layout.holding(indices)
    assert_computes(lambda out: ops.max_unpool2d(*given, *arguments, out=out), expected)
    planar = [np.moveaxis(each, 3, 1).copy() for each in (values, indices)]
    assert_computes(
        lambda out: ops.max_unpool2d(*planar, *arguments, layout="NCHW", out=out),
        np.moveaxis(expected, 3, 1),
        layout,
    )


@pytest.mark.parametrize("batch", [0, 2])
def test_unpooling_volumes(ops, rng, batch):
    x = random_image(rng, (2, 4, 6, 8, 3), "float32")
    values, indices = acl.max_pool3d(x, 2, return_indices=True)
    result = ops.max_unpool3d(values[:batch], indices[:batch], 2)
    assert_identical(result, unpooled(x, indices)[:batch])


def test_unpooling_refuses_bad_indices(ops):
    with pytest.raises(IndexError, match=r"^max_unpool2d: .*\b8\b"):
        ops.max_unpool2d(np.float32([[1, 2]]), np.array([[0, 8]]), 2)
    out = np.ones((2, 4), np.float32)
    with pytest.raises(IndexError):
        acl.max_unpool2d(np.float32([[1, 2]]), [[0, 8]], 2, out=out)
    assert out.all()
    with pytest.raises(ValueError, match="they must be equal"):
        acl.max_unpool2d([[1.0, 2]], [[0]], 2)


IMAGE = np.zeros((4, 6, 3), np.float32)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (
            (IMAGE, 7, 1, 1),
            {},
            ValueError,
            "window's height is 7, but the padded input's is only 6",
        ),
        ((IMAGE, 3), {"dilation": 3}, ValueError, "window's width is 7"),
        ((IMAGE, 0), {}, ValueError, "kernel has 0"),
        ((IMAGE, None), {}, TypeError, "kernel is None"),
        ((IMAGE, 2, 0), {}, ValueError, "stride has 0"),
        ((IMAGE, 2, 2, -1), {}, ValueError, "padding has -1"),
        ((IMAGE, 2, 2, 2), {}, ValueError, "less than the window"),
        ((IMAGE, (2, 2, 2)), {}, ValueError, "height and width"),
        ((IMAGE[:1], 2, 1, 1), {"dilation": 2}, ValueError, "nothing but padding"),
        ((IMAGE.astype(bool), 2), {}, TypeError, "bool"),
        ((IMAGE, 2), {"layout": "DHW"}, ValueError, "layout is 'DHW'"),
        ((IMAGE, 2), {"return_indices": True, "out": IMAGE}, TypeError, "tuple of 2"),
    ],
)
def test_errors(arguments, options, error, message):
    with pytest.raises(error, match=f"^max_pool2d: .*{message}"):
        acl.max_pool2d(*arguments, **options)
