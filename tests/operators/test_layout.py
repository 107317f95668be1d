"""The operators that rearrange and pad, against NumPy."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acl_cy as acl
from acl_cy.core import DataType, QuantizationInfo
from acl_cy.runtime import Tensor
from tests.support import strategies
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import LAYOUTS
from tests.support.values import random_bits

DTYPES = st.sampled_from(["uint8", "float16", "float32", "int64", "complex128", "S3"])
MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def examples(test):
    return settings(max_examples=settings.default.max_examples // 3)(given(data=st.data())(test))


def draw_array(data, ops, **limits):
    """Each element size costs the device a build of its own, so it gets two."""
    dtype = data.draw(DTYPES if ops is acl else st.sampled_from(["uint8", "float32"]))
    return data.draw(strategies.arrays(data.draw(strategies.shapes(**limits)), np.dtype(dtype)))


def check(data, call, expected):
    result = assert_computes(call, expected, layout := data.draw(strategies.outputs))
    assert layout or result.flags.c_contiguous


@examples
def test_permute(ops, data):
    x = draw_array(data, ops)
    axes = data.draw(st.permutations(range(x.ndim)))
    negative = tuple(axis - x.ndim for axis in axes)
    check(data, partial(ops.permute, x, negative), x.transpose(axes))


@examples
def test_copy_transpose_and_flip(ops, data):
    x = draw_array(data, ops)
    axes = data.draw(st.none() | st.permutations(range(x.ndim)).map(lambda p: tuple(p[::2])))
    check(data, partial(ops.copy, x), x)
    check(data, partial(ops.transpose, x), x.T)
    check(data, partial(ops.flip, x, axes), np.flip(x, axes))


@examples
def test_reshape_and_flatten(ops, data):
    x = draw_array(data, ops, min_rank=1)
    shape = data.draw(st.permutations(x.shape))
    check(data, partial(ops.reshape, x, tuple(shape)), x.reshape(shape))
    first = data.draw(st.integers(0, x.ndim - 1))
    merged = (*x.shape[:first], math.prod(x.shape[first:]))
    check(data, partial(ops.flatten, x, first), x.reshape(merged))


@examples
def test_slice(ops, data):
    x = draw_array(data, ops, min_rank=1)
    bounds = st.integers(-20, 20) | st.sampled_from([-(2**70), 2**70])
    steps = st.sampled_from([1, 2, -1, -3, 2**70, -(2**70)])
    axes = tuple(data.draw(st.permutations(range(x.ndim)))[:3])
    starts, ends, steps = (tuple(data.draw(kind) for _ in axes) for kind in (bounds, bounds, steps))
    key = [slice(None)] * x.ndim
    for axis, *limits in zip(axes, starts, ends, steps, strict=True):
        key[axis] = slice(*limits)
    check(data, partial(ops.slice, x, starts, ends, axes, steps), x[tuple(key)])


def test_strided_slice_masks(ops):
    x = np.arange(120, dtype="float32").reshape(4, 5, 6)
    result = ops.strided_slice(x, (3, -2, 1), (1, 0, 3), (1, 1, -2), 0b001, 0b100, 0b010)
    assert_identical(result, x[:1, -2, 1::-2])


@examples
def test_tile(ops, data):
    x = draw_array(data, ops, most=200)
    reps = data.draw(st.lists(st.sampled_from([1, 2, 2, 3, 0]), max_size=4).map(tuple))
    check(data, partial(ops.tile, x, reps), np.tile(x, reps))


def test_tile_of_every_dimension(ops, rng):
    x = random_bits(rng, (2,) * 7, np.dtype("uint8"))
    assert_identical(ops.tile(x, (2, 3, 2, 2, 3, 2, 2, 5)), np.tile(x, (2, 3, 2, 2, 3, 2, 2, 5)))


@examples
def test_stack(ops, data):
    x = draw_array(data, ops, max_rank=7, most=2000)
    others = data.draw(st.lists(strategies.arrays(x.shape, x.dtype.newbyteorder("=")), max_size=3))
    axis = data.draw(strategies.axes(x.ndim + 1))
    check(data, partial(ops.stack, [x, *others], axis), np.stack([x, *others], axis))


def test_stack_promotes():
    arrays = [np.array([1, 2], "int8"), np.array([3, 4], "uint8")]
    assert_identical(acl.stack(arrays), np.stack(arrays))
    assert_identical(acl.stack([["a"], ["bc"]]), np.stack([["a"], ["bc"]]))


@examples
def test_split_and_unstack(ops, data):
    x = draw_array(data, ops, min_rank=1, most=500)
    axis = data.draw(strategies.axes(x.ndim))
    cuts = data.draw(st.lists(st.integers(-25, 25), max_size=4).map(tuple))
    for sections in (cuts, math.gcd(x.shape[axis], 6)):
        parts = zip(ops.split(x, sections, axis), np.split(x, sections, axis), strict=True)
        for ours, theirs in parts:
            assert_identical(ours, theirs)
    slices = ops.unstack(x, axis)
    assert len(slices) == x.shape[axis]
    for i, ours in enumerate(slices):
        assert_identical(ours, np.take(x, [i], axis).squeeze(axis))


def test_outputs_that_overlap_the_input():
    x = np.arange(12)
    acl.split(x, 2, out=(x[6:], x[:6]))
    assert x.tolist() == [6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5]
    image = np.arange(36).reshape(6, 6)
    expected = np.pad(image[:4, :4], 1, "reflect")
    assert_identical(acl.pad(image[:4, :4], 1, "reflect", out=image), expected)


@pytest.mark.parametrize("mode", MODES)
@examples
def test_pad(ops, mode, data):
    x = draw_array(data, ops, min_rank=1, max_rank=4, most=300)
    widths = st.sampled_from([0, 0, 1, 2, 3, 11])
    pairs = tuple((data.draw(widths), data.draw(widths)) for _ in x.shape)
    if mode != "constant" and 0 in x.shape:
        pairs = tuple(pair if size else (0, 0) for pair, size in zip(pairs, x.shape, strict=True))
    value = {"constant_values": np.array(7).astype(x.dtype)[()]} if mode == "constant" else {}
    check(data, partial(ops.pad, x, pairs, mode, **value), np.pad(x, pairs, mode, **value))


def test_pad_far_wider_than_the_input():
    x = np.arange(3, dtype="uint8")
    period = np.array([0, 1, 2, 1], "uint8")
    assert_identical(acl.pad(x, (4_000_000, 4_000_001), "reflect"), np.tile(period, 2_000_001))


@pytest.mark.parametrize("mode", MODES)
def test_fill_border(mode, rng):
    x = rng.integers(0, 99, (2, 9, 11))
    value = {"constant_values": 5} if mode == "constant" else {}
    expected = np.pad(x[:, 2:-2, 2:-2], ((0, 0), (2, 2), (2, 2)), mode, **value)
    assert acl.fill_border(x, 2, mode, 5) is x
    assert_identical(x, expected)


@pytest.mark.parametrize("box", [(1, 2, 3, 4), (-2, -1, 9, 9), (4, 5, 3, 3), (20, 0, 2, 2)])
def test_crop(ops, box, rng):
    x = rng.integers(0, 99, (2, 5, 6, 3), "uint8")
    top, left, height, width = box
    canvas = np.pad(x, ((0, 0), (30, 30), (30, 30), (0, 0)), constant_values=9)
    expected = canvas[:, 30 + top :, 30 + left :][:, :height, :width]
    assert_identical(ops.crop(x, *box, fill=9), expected)
    planar = ops.crop(x.transpose(0, 3, 1, 2), *box, fill=9, layout="NCHW")
    assert_identical(planar, expected.transpose(0, 3, 1, 2))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_full(layout):
    assert_computes(partial(acl.full, (7, 90), 1.5, "f4"), np.full((7, 90), 1.5, "f4"), layout)


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        ((1000,), "int64"),
        ((250, -5, -3), "uint8"),
        ((2**62, 2**62 + 999, 7), "int64"),
        ((5, 1), "int32"),
        ((-3, 300, 0.25), "float32"),
        ((0, 2000, 3), "float16"),
    ],
)
def test_arange(ops, bounds, dtype):
    expected = np.arange(*bounds).astype(dtype)
    assert_computes(partial(ops.arange, *bounds), expected, LAYOUTS[next(iter(LAYOUTS))])
    assert_identical(acl.arange(*bounds, dtype=dtype), expected)


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
@pytest.mark.parametrize("mode", ["DCR", "CRD"])
def test_depth_shuffles(ops, layout, mode, rng):
    """As ONNX defines DepthToSpace."""
    deep = random_bits(rng, (2, 45, 4, 7), np.dtype("uint8"))
    if mode == "DCR":
        blocks = deep.reshape(2, 3, 3, 5, 4, 7).transpose(0, 3, 4, 1, 5, 2)
    else:
        blocks = deep.reshape(2, 5, 3, 3, 4, 7).transpose(0, 1, 4, 2, 5, 3)
    spatial = blocks.reshape(2, 5, 12, 21)
    if layout == "NHWC":
        deep, spatial = deep.transpose(0, 2, 3, 1), spatial.transpose(0, 2, 3, 1)
    assert_identical(ops.depth_to_space(deep, 3, mode=mode, layout=layout), spatial)
    assert_identical(ops.space_to_depth(spatial, 3, mode=mode, layout=layout), deep)


@pytest.mark.parametrize("margins", [((0, 0), (0, 0)), ((1, 3), (4, 2)), ((5, 1), (1, 8))])
def test_batch_shuffles(ops, margins, rng):
    """As TensorFlow defines them."""
    x = random_bits(rng, (2, 4, 9, 3), np.dtype("uint8"))
    padded = np.pad(x, ((0, 0), *margins, (0, 0)))
    rows, columns = padded.shape[1] // 2, padded.shape[2] // 3
    blocks = padded.reshape(2, rows, 2, columns, 3, 3).transpose(2, 4, 0, 1, 3, 5)
    batches = blocks.reshape(12, rows, columns, 3)
    assert_identical(ops.space_to_batch(x, (2, 3), margins), batches)
    assert_identical(ops.batch_to_space(batches, (2, 3), margins), x)
    planar = ops.space_to_batch(x.transpose(0, 3, 1, 2), (2, 3), margins, layout="NCHW")
    assert_identical(planar, batches.transpose(0, 3, 1, 2))


def test_channel_shuffle(ops, rng):
    x = random_bits(rng, (2, 12, 3, 5), np.dtype("float32"))
    expected = x.reshape(2, 3, 4, 3, 5).swapaxes(1, 2).reshape(x.shape)
    assert_identical(ops.channel_shuffle(x, 3), expected)
    last = ops.channel_shuffle(x.transpose(0, 2, 3, 1), 3, layout="NHWC")
    assert_identical(last, expected.transpose(0, 2, 3, 1))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "float64"])
def test_a_transpose_past_the_caches(dtype, rng):
    x = random_bits(rng, (3001, 8011 // np.dtype(dtype).itemsize), np.dtype(dtype))
    assert_identical(acl.transpose(x), x.T)


X = np.zeros((2, 4, 6), "uint8")


def per_channel():
    return Tensor.from_numpy(
        np.arange(48, dtype="int8").reshape(X.shape),
        data_type=DataType.QSYMM8_PER_CHANNEL,
        quantization_info=QuantizationInfo([0.5, 0.25]),
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda x, axis: acl.flip(x, axis),
        lambda x, axis: acl.slice(x, [1], [2], [axis]),
        lambda x, axis: acl.tile(x, (2, 1, 1)[: 3 - axis]),
        lambda x, axis: acl.pad(x, [(int(axis == each), 0) for each in range(3)]),
        lambda x, axis: acl.split(x, 2, axis)[0],
        lambda x, axis: acl.gather(x, [1, 0], axis),
        lambda x, axis: acl.concatenate([x, x], axis),
    ],
)
def test_channels_are_not_parted_from_their_scales(call):
    assert_identical(call(per_channel(), 1), call(per_channel().numpy(), 1))
    with pytest.raises(ValueError, match="a scale for each of the 2 channels"):
        call(per_channel(), 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: acl.permute(X, (0, 1)), ValueError, r"2 entries.*\(2, 4, 6\)"),
        (lambda: acl.permute(X, (0, 1, 1)), ValueError, "axis 1 is given twice"),
        (lambda: acl.permute(X, (0, 1, 3)), ValueError, "axis 3 is out of range"),
        (lambda: acl.permute(X, "abc"), TypeError, "must be an integer"),
        (lambda: acl.reshape(X, (5, -1)), ValueError, r"\(5, -1\) cannot hold"),
        (lambda: acl.reshape(X, (2**62, 4, 12)), ValueError, "cannot hold"),
        (lambda: acl.flatten(X, 2, 1), ValueError, "comes after"),
        (lambda: acl.slice(X, [0], [1], steps=[0]), ValueError, "a step is 0"),
        (lambda: acl.strided_slice(X, [2], [3], shrink_axis_mask=1), IndexError, "index 2"),
        (lambda: acl.tile(X, -1), ValueError, "negative"),
        (lambda: acl.tile(X, 2**62), MemoryError, "too large"),
        (lambda: acl.stack([X, X[0]]), ValueError, "must be equal"),
        (lambda: acl.stack([]), ValueError, "no inputs"),
        (lambda: acl.split(X, 4, 2), ValueError, "divide the axis equally"),
        (lambda: acl.split(X, 2, out=X), TypeError, "tuple of 2 arrays"),
        (lambda: acl.unstack(X, 3), ValueError, "axis 3 is out of range"),
        (lambda: acl.pad(X, -1), ValueError, "not negative"),
        (lambda: acl.pad(X, [(1, 1)] * 2), ValueError, "for 3 axes"),
        (lambda: acl.pad(X, 1, "mirror"), ValueError, "mode is 'mirror'"),
        (lambda: acl.pad(X, 1, constant_values=300), ValueError, "constant_values is 300"),
        (lambda: acl.pad(X[:0], 1, "edge"), ValueError, "axis 0 is empty"),
        (lambda: acl.fill([1], 0), TypeError, "must be an array"),
        (lambda: acl.arange(0, 1, 0), ValueError, "step not 0"),
        (lambda: acl.depth_to_space(X, 2), ValueError, "channel count, 6, must be a multiple of 4"),
        (lambda: acl.space_to_depth(X, 0), ValueError, "block size is 0"),
        (lambda: acl.batch_to_space(X, (1, 1), ((2, 1), (0, 0))), ValueError, "crops are larger"),
        (lambda: acl.pad(np.broadcast_to(X[0, 0, 0], 2**63 - 1), 1), MemoryError, "too large"),
        (lambda: acl.unstack(np.zeros((2**31, 0))), ValueError, "the limit is"),
        (lambda: acl.stack(3), TypeError, "stack: "),
        (lambda: acl.stack([per_channel(), X.astype("f4")]), TypeError, "not promoted"),
        (lambda: acl.reshape(X, None), TypeError, "reshape: shape is None"),
        (lambda: acl.fill(X, "3"), ValueError, "value is '3'"),
        (lambda: acl.fill(np.zeros(1, "U3"), "abcd"), ValueError, "value is 'abcd'"),
        (lambda: acl.copy(X, out=X.astype("int8")), TypeError, "uint8 but the output is int8"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_no_axis_flattens_first(ops):
    x, indices = np.arange(12, dtype="float32").reshape(3, 4).T, np.array([7, -1])
    assert_identical(ops.gather(x, indices, None), np.take(x, indices))
    assert_identical(ops.take_along_axis(x, indices, None), np.take(x, indices))
    assert_identical(ops.concatenate([x, x[0]], None), np.concatenate([x, x[0]], None))
