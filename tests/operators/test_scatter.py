"""Gathers and scatters along an axis and by coordinates, against NumPy's indexing."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_cy as acl
from tests.operators.test_gather import random_indices
from tests.support import strategies
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import DENSE, FILL, LAYOUTS, Layout, arena_of, fenced
from tests.support.reference import native
from tests.support.threads import thread_budget
from tests.support.values import BFLOAT16, BOOL, INTEGERS, NUMBERS, OPAQUE, random_bits

UFUNCS = {"add": np.add, "subtract": np.subtract, "min": np.minimum, "max": np.maximum}
FLOAT32, INT64 = np.dtype("float32"), np.dtype("int64")


def random_coordinates(rng, shape, dtype, lengths):
    columns = [random_indices(rng, shape[:-1], dtype, max(length, 1)) for length in lengths]
    return np.stack(columns, axis=-1)


def random_values(rng, shape, dtype):
    """Floats whose sums depend on the order, and that are never zero or NaN."""
    if dtype.kind == "f" or dtype == BFLOAT16:
        return np.asarray(rng.standard_normal(shape) * 3.0 ** rng.integers(4, size=shape), dtype)
    return random_bits(rng, shape, dtype)


def by_coordinates(indices, batch_dims=0):
    """The key that makes NumPy index as gather_nd does."""
    batch = np.indices(indices.shape[:-1], sparse=True)[:batch_dims]
    return (*batch, *np.moveaxis(indices.astype(np.intp), -1, 0))


def along_axis(x, indices, axis):
    key = list(np.indices(x.shape, sparse=True))
    key[axis] = indices.astype(np.intp)
    return tuple(key)


def taken(x, key):
    return x[..., None][key][..., 0]  # The extra axis keeps a 0-d result an array.


def scattered(x, key, updates, reduce):
    """Applies the updates one at a time, in C order."""
    result = np.array(x, native(x.dtype), order="C")
    targets = taken(np.arange(x.size).reshape(x.shape), key)
    updates = np.broadcast_to(np.asarray(updates, result.dtype), targets.shape).ravel()
    if reduce == "update":
        places, last = np.unique(targets.ravel()[::-1], return_index=True)
        result.reshape(-1)[places] = updates[::-1][last]
    else:
        with np.errstate(all="ignore"):
            UFUNCS[reduce].at(result.reshape(-1), targets.ravel(), updates)
    return result


def check_scatter(ops, x, indices, updates, reduce, axis=None, layout=None):
    if axis is None:
        key, call = by_coordinates(indices), partial(ops.scatter, x, indices, updates)
    else:
        key = along_axis(x, indices, axis)
        call = partial(ops.scatter_along_axis, x, indices, updates, axis)
    expected = scattered(x, key, updates, reduce)
    assert_computes(partial(call, reduce=reduce), expected, layout, any_nan=reduce != "update")


def draw_along_axis(data, dtype, index_type):
    shape = data.draw(strategies.shapes(min_rank=1, max_rank=5, most=1000))
    x = data.draw(strategies.arrays(shape, dtype, random_values))
    axis = data.draw(strategies.axes(x.ndim))
    index_shape = [
        data.draw(st.sampled_from([size, size, 3 if size == 1 else 1])) for size in shape
    ]
    index_shape[axis] = data.draw(st.sampled_from([1, 2, 7, 150])) if shape[axis] else 0
    fill = partial(random_indices, length=max(shape[axis], 1))
    return x, data.draw(strategies.arrays(tuple(index_shape), index_type, fill)), axis


def draw_coordinates(data, dtype, index_type, batched, deepest):
    shape = data.draw(strategies.shapes(min_rank=1, max_rank=5, most=1000))
    x = data.draw(strategies.arrays(shape, dtype, random_values))
    batch_dims = data.draw(st.integers(0, x.ndim - 1)) if batched else 0
    depth = data.draw(st.integers(1, min(x.ndim - batch_dims, deepest)))
    lengths = shape[batch_dims : batch_dims + depth]
    listed = data.draw(strategies.shapes(max_rank=2, most=200)) if all(lengths) else (0,)
    index_shape = (*shape[:batch_dims], *listed, depth)
    fill = partial(random_coordinates, lengths=lengths)
    return x, data.draw(strategies.arrays(index_shape, index_type, fill)), batch_dims


def check_drawn_gather(ops, data, dtypes, index_types, deepest):
    types = data.draw(st.sampled_from(dtypes)), data.draw(st.sampled_from(index_types))
    if data.draw(st.booleans()):
        x, indices, axis = draw_along_axis(data, *types)
        call, key = partial(ops.take_along_axis, x, indices, axis), along_axis(x, indices, axis)
    else:
        x, indices, batch = draw_coordinates(data, *types, True, deepest)
        call, key = partial(ops.gather_nd, x, indices, batch), by_coordinates(indices, batch)
    assert_computes(call, taken(x, key), data.draw(strategies.outputs))


def check_drawn_scatter(ops, data, dtypes, index_types, reductions, deepest):
    dtype, index_type = data.draw(st.sampled_from(dtypes)), data.draw(st.sampled_from(index_types))
    reduce = data.draw(st.sampled_from(reductions)) if dtype in NUMBERS[1:] else "update"
    if data.draw(st.booleans()):
        x, indices, axis = draw_along_axis(data, dtype, index_type)
        shape = taken(x, along_axis(x, indices, axis)).shape
    else:
        (x, indices, _), axis = draw_coordinates(data, dtype, index_type, False, deepest), None
        shape = taken(x, by_coordinates(indices)).shape
    shape = shape[data.draw(st.sampled_from([0, 0, 1, 8])) :]
    updates = data.draw(strategies.arrays(shape, dtype, random_values))
    check_scatter(ops, x, indices, updates, reduce, axis, data.draw(strategies.outputs))


@given(st.data())
def test_gathers_of_any_types_in_any_layout(data):
    check_drawn_gather(acl, data, NUMBERS + OPAQUE, INTEGERS, deepest=5)


@given(st.data())
def test_scatters_of_any_types_in_any_layout(data):
    check_drawn_scatter(acl, data, NUMBERS + OPAQUE, INTEGERS, ["update", *UFUNCS], deepest=5)


@pytest.mark.slow
@given(st.data())
def test_any_layout_on_opencl(opencl, data):
    dtypes = [FLOAT32, np.dtype("uint8"), BFLOAT16, np.dtype("S3")]
    check_drawn_gather(opencl, data, dtypes, [INT64], deepest=2)
    check_drawn_scatter(opencl, data, dtypes, [INT64], ["update", "add"], deepest=2)


@pytest.mark.oclgrind
def test_negative_indices(ops):
    x = np.arange(12, dtype="float32").reshape(3, 4)
    result = ops.take_along_axis(x, np.full((3, 4), -1), 1)
    assert result.tolist() == [[3] * 4, [7] * 4, [11] * 4]
    assert ops.gather_nd(x, np.array([[-1, 0], [0, -4], [1, -2]])).tolist() == [8, 0, 6]
    assert ops.gather_nd(x, np.array([-2])).tolist() == [4, 5, 6, 7]
    assert ops.gather_nd(x, np.array([[3], [-3], [0]]), 1).tolist() == [3, 5, 8]


@pytest.mark.parametrize("index", [4, -5, 2**63 - 1, -(2**63)])
@pytest.mark.parametrize("count", [2, 300])
def test_bad_index_is_named_with_its_axis(ops, index, count):
    x, indices = np.zeros((3, 4), "float32"), np.zeros((count, 2), "int64")
    indices[-1, 1] = index
    row = indices.reshape(1, -1)
    calls = {
        "gather_nd": lambda: ops.gather_nd(x, indices),
        "take_along_axis": lambda: ops.take_along_axis(x, row),
        "scatter": lambda: ops.scatter(x, indices, 1, reduce="add"),
        "scatter_along_axis": lambda: ops.scatter_along_axis(x, row, 1),
    }
    for name, call in calls.items():
        with pytest.raises(IndexError, match=f"{name}: index {index} .* axis of size 4"):
            call()


def test_indices_are_checked_when_there_is_nothing_to_move(ops):
    for shape, index in [((3, 0), 3), ((0, 3), 0)]:
        x, indices = np.zeros(shape, "float32"), np.array([[index]])
        with pytest.raises(IndexError, match=f"index {index} "):
            ops.gather_nd(x, indices)
        with pytest.raises(IndexError, match=f"index {index} "):
            ops.scatter(x, indices, 1)


@pytest.mark.parametrize("threads", [1, 3])
def test_first_bad_index_is_reported_and_out_is_untouched(threads):
    x, indices = np.zeros(200_000, "uint8"), np.zeros(200_000, "uint64")
    indices[[150_000, 199_999]] = 2**64 - 1, 200_000
    for call in (acl.take_along_axis, partial(acl.scatter_along_axis, updates=1)):
        for out in (None, DENSE.empty(x.shape, x.dtype)):
            with thread_budget(threads), pytest.raises(IndexError, match=f"index {2**64 - 1} "):
                call(x, indices, out=out)
            assert out is None or (arena_of(out) == FILL).all()


# The table's shape, the indices', and the axis; or None for coordinates.
REPEATING = {
    "few scalars": ((7,), (60, 1), None),
    "many scalars": ((300, 5), (9001, 2), None),
    "one element": ((1,), (5000, 1), None),
    "rows": ((50, 12), (700, 1), None),
    "along rows": ((5, 33), (5, 900), 1),
    "along many short rows": ((4100, 3), (4100, 130), 1),
    "down columns": ((9, 333), (200, 333), 0),
}
LARGE = {
    "far scalars": ((400_000,), (300_000, 1), None),
    "wide rows": ((300, 100), (3000, 1), None),
    "long rows": ((100, 1500), (100, 1500), 1),
    "long columns": ((200, 1111), (300, 1111), 0),
    "middle axis": ((3, 40, 500), (3, 100, 500), 1),
}


def random_scatter(rng, dtype, shape, index_shape, axis):
    x = random_values(rng, shape, dtype)
    if axis is None:
        indices = random_coordinates(rng, index_shape, INT64, shape[: index_shape[-1]])
        key = by_coordinates(indices)
    else:
        indices = random_indices(rng, index_shape, INT64, shape[axis])
        key = along_axis(x, indices, axis)
    return x, indices, random_values(rng, x[key].shape, dtype), key


@pytest.mark.parametrize("reduce", ["update", "add"])
@pytest.mark.parametrize("case", REPEATING)
def test_repeated_indices_apply_in_order(ops, rng, case, reduce):
    x, indices, updates, _ = random_scatter(rng, FLOAT32, *REPEATING[case])
    check_scatter(ops, x, indices, updates, reduce, REPEATING[case][2])


def test_elements_that_are_closer_than_their_strides(ops, rng):
    """Rows 24 bytes apart, of two elements 20 apart."""
    x, indices, updates, key = random_scatter(rng, FLOAT32, (9, 2), (300, 2), None)
    out = np.zeros((9, 6), FLOAT32)[:, ::5]
    ops.scatter(x, indices, updates, reduce="add", out=out)
    assert_identical(out, scattered(x, key, updates, "add"))


@pytest.mark.parametrize("case", LARGE)
def test_threads_do_not_change_the_result(rng, case):
    x, indices, updates, key = random_scatter(rng, FLOAT32, *LARGE[case])
    axis = LARGE[case][2]
    gather = acl.gather_nd if axis is None else partial(acl.take_along_axis, axis=axis)
    for threads in (1, 3):
        with thread_budget(threads):
            check_scatter(acl, x, indices, updates, "add", axis)
            check_scatter(acl, x, indices, updates, "update", axis)
            assert_identical(gather(x, indices), x[key])


@pytest.mark.slow
def test_more_updates_than_one_sort_holds(opencl, rng):
    x, indices, updates, _ = random_scatter(rng, FLOAT32, (70_000,), (4_300_000, 1), None)
    check_scatter(opencl, x, indices, updates, "add")


@pytest.mark.slow_on_opencl
@pytest.mark.parametrize("reduce", UFUNCS)
@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_each_reduction_of_each_type(ops, rng, dtype, reduce):
    x, indices, updates, _ = random_scatter(rng, dtype, (20, 37), (50, 1), None)
    if dtype == BOOL and reduce == "subtract":
        with pytest.raises(TypeError, match=r"scatter: .* not defined for bool"):
            ops.scatter(x, indices, updates, reduce=reduce)
        return
    if dtype.kind == "f":
        x[0, 0] = updates[1, 1] = np.nan
    check_scatter(ops, x, indices, updates, reduce)


def test_byte_swapped_operands(ops, rng):
    x, indices, updates, key = random_scatter(rng, FLOAT32, (7,), (60, 1), None)
    swapped = LAYOUTS["swapped"]
    x, updates = swapped.holding(x), swapped.holding(updates)
    check_scatter(ops, x, indices, updates, "add", layout=swapped)
    assert_computes(partial(ops.gather_nd, x, indices), x[key])


def test_in_place(ops, rng):
    x, indices, updates, key = random_scatter(rng, FLOAT32, (7,), (60, 1), None)
    x, expected = Layout(steps=(-2,)).holding(x), scattered(x, key, updates, "add")
    assert ops.scatter(x, indices, updates, reduce="add", out=x) is x
    assert_identical(x, expected)


def test_in_place_touches_only_the_updated_elements():
    """All but the last page of x is fatal to touch."""
    end = fenced(np.zeros(1024, "int32"), "start")
    x = np.lib.stride_tricks.as_strided(end[::-1], (2048,), (-4,))
    acl.scatter(x, [[3], [3]], [1, 2], reduce="add", out=x)
    assert end[-4:].tolist() == [3, 0, 0, 0]


def test_out_that_overlaps_the_inputs(ops, rng):
    order = rng.permutation(500)
    x = order.copy()
    ops.take_along_axis(x, x, out=x)
    assert_identical(x, order[order])
    x = order.copy()
    ops.scatter_along_axis(x[::-1], x, x[::-1], out=x)
    assert_identical(x, scattered(order[::-1], (order,), order[::-1], "update"))


def test_lists_and_scalars():
    assert acl.scatter([1.0, 2.0], [[1]], [5]).tolist() == [1, 5]
    assert acl.scatter(np.array([b"ab", b"cd"]), [0], b"x").tolist() == [b"x", b"cd"]
    assert acl.scatter_along_axis([1, 2], [], []).tolist() == [1, 2]
    assert acl.take_along_axis([1, 2], range(2)).tolist() == [1, 2]


X, ONE = np.zeros((3, 4), "int8"), np.zeros((1, 1), "int64")
REFUSALS = [
    (TypeError, "take_along_axis: indices are float64", acl.take_along_axis, X, [[0.5]]),
    (ValueError, r"\(3, 4\) .* \(1,\); they must have one rank", acl.take_along_axis, X, [0]),
    (ValueError, "other axes must broadcast", acl.take_along_axis, X, [[0], [0]]),
    (ValueError, "take_along_axis: axis 2 is out of range", acl.take_along_axis, X, ONE, 2),
    (ValueError, "gather_nd: .* no more than the input has", acl.gather_nd, X, [0, 0, 0]),
    (ValueError, "gather_nd: .* one coordinate or more", acl.gather_nd, X, 0),
    (ValueError, "gather_nd: .* batch_dims must be", acl.gather_nd, X, ONE, -1),
    (ValueError, "gather_nd: .* batch axes must be equal", acl.gather_nd, X, ONE, 1),
    (ValueError, "the limit is 8", acl.gather_nd, np.zeros((1,) * 8), ONE[None]),
    (TypeError, "scatter: updates are int64 but x is int8", acl.scatter, X, ONE, ONE),
    (ValueError, "scatter: updates is 300", acl.scatter, X, ONE, 300),
    (ValueError, "scatter: updates must be values of type int8", acl.scatter, X, ONE, [300]),
    (
        ValueError,
        r"shape \(2,\), which must broadcast to the \(1, 4\)",
        acl.scatter,
        X,
        ONE,
        [1, 2],
    ),
    (ValueError, "scatter: reduce is 'mean'", partial(acl.scatter, reduce="mean"), X, ONE, 1),
    (TypeError, "scatter: this reduction", partial(acl.scatter, reduce="add"), ["a"], ONE, "b"),
    (TypeError, "scatter_along_axis: axis is None", acl.scatter_along_axis, X, ONE, 1, None),
]


@pytest.mark.parametrize("refusal", REFUSALS, ids=lambda refusal: refusal[1])
def test_refusals(refusal):
    error, message, function, *arguments = refusal
    with pytest.raises(error, match=message):
        function(*arguments)
