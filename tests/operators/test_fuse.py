"""Fused functions against the same functions, called directly."""

import pickle
import tracemalloc

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import acl_cy as acl
from tests.support.backends import call_on_device
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import LAYOUTS
from tests.support.values import random_numbers

MEAN, STD = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])


@pytest.fixture
def run(ops):
    """Fuse a function and call it, on each backend in turn."""
    if ops is acl:
        return lambda function, *arguments, **options: acl.fuse(function)(*arguments, **options)
    return lambda function, *more, **options: call_on_device(acl.fuse(function), *more, **options)


def normalize(x):
    return acl.permute((acl.cast(x, "float32") - MEAN) / STD, (0, 3, 1, 2))


@acl.fuse
def doubled(x):
    return x * 2


@pytest.mark.parametrize("shape", [(1, 2, 2, 3), (2, 37, 41, 3), (3, 300, 301, 3), (0, 2, 2, 3)])
def test_the_model_case(run, rng, shape):
    x = rng.integers(0, 256, shape, np.uint8)
    expected = ((x.astype(np.float32) - MEAN) / STD).transpose(0, 3, 1, 2)
    result = assert_computes(lambda out: run(normalize, x, out=out), expected)
    assert result.flags.c_contiguous
    assert_computes(lambda out: run(normalize, x, out=out), expected, LAYOUTS["cropped"])


def test_a_result_too_large_for_the_caches(rng):
    x = rng.integers(0, 256, (1, 1701, 1703, 3), np.uint8)
    result = acl.fuse(normalize)(x)
    for channel in range(3):
        assert_identical(result[:, channel], (x[..., channel] - MEAN[channel]) / STD[channel])


FUNCTIONS = {
    "arithmetic": lambda x, y: (1 - x) * y / (abs(y) + 2) + (-x) ** 2 - 3 // (x % 5 + 1),
    "bits": lambda x, y: (~x.astype("i2") & 77 | 1 << (y > 0)) ^ (acl.cast(y, "u1") >> 1),
    "choice": lambda x, y: acl.where((x <= y) & (x != 0), acl.relu(x), np.float16(2) * y),
    "each step rounds": lambda x, y: acl.cast(x, "float16") * 1.001 + acl.cast(y, "float16"),
    "casts do not merge": lambda x, y: acl.cast(acl.cast(x / 8, "int32"), bool),
    "differences": lambda x, y: (x * y)[1:, 2:] - (x * y)[:-1, :-2],
    "a view of a broadcast": lambda x, y: (x[:, :1] + y[0])[::-2, 5].T[None] + x[3, 4],
    "only a view": lambda x, y: x.transpose(1, 0)[..., ::-1],
    "an array on the left": lambda x, y: np.arange(40) - x < np.arange(7)[:, None],
    "unpacking": lambda x, y: sum(row * weight for row, weight in zip(x[:3], MEAN, strict=True)),
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_values_equal_the_unfused(run, rng, function):
    x, y = 9 * rng.standard_normal((2, 7, 40), np.float32)
    assert_identical(run(function, x, y), function(x, y), any_nan=True)


STEPS = [acl.add, acl.subtract, acl.multiply, acl.divide, acl.minimum, acl.maximum]


@pytest.mark.parametrize("dtype", ["float32", "float16", "uint8", "int8", "uint16", "int16"])
@pytest.mark.parametrize("shape", [(1, 7), (3, 65), (5, 2100)], ids=str)
def test_long_runs_of_float_arithmetic(rng, dtype, shape):
    """The CPU keeps these in registers. Steps called one at a time do not."""
    x, half = random_numbers(rng, shape, dtype), random_numbers(rng, shape, "float16")
    others = [x, half, half[:, :1], half[0], rng.standard_normal(shape, np.float32), 0, -1.5]

    def function(x, *others):
        y = acl.cast(x[:, :1] if length % 2 else x, "float32")
        for step, other, order in steps:
            y = STEPS[step](*(y, others[other])[:: order or -1])
        return acl.cast(y, result_type)

    for length in [*[1, 2, 3, 4] * 10, 17, 90]:
        steps = rng.integers(0, [len(STEPS), len(others), 2], (length, 3)).tolist()
        result_type = rng.choice(["float32", "float16"])
        assert_identical(acl.fuse(function)(x, *others), function(x, *others), any_nan=True)


def test_transcendental_values_equal_the_unfused(ops, run, rng):
    x = random_numbers(rng, 999, "float32")
    expected = ops.tanh(ops.exp(x))
    assert_identical(run(lambda x: acl.tanh(acl.exp(x)), x), expected, any_nan=True)


@hypothesis.given(st.data())
def test_any_views_of_broadcast_values(data):
    steps = []

    def function(x, y):
        for i in range(3):
            if i == len(steps):
                key = data.draw(basic_indices(np.shape(x + y), allow_newaxis=i == 0))
                steps.append((key, data.draw(st.permutations(range(np.ndim((x + y)[key]))))))
            key, axes = steps[i]
            x = (x + y)[key].transpose(tuple(axes))
            y = x[..., ::-1] * 3 if x.ndim else x
        return x

    x, y = np.arange(60).reshape(3, 4, 5), np.arange(4).reshape(4, 1) * 1000
    expected = function(x, y)
    assert_identical(acl.fuse(function)(x, y), expected)


def test_nothing_goes_stale(run):
    gain, shift = [2], np.float32([1, 2])

    def function(x, power):
        return x**power * gain[0] + shift

    x = np.float32([3, 4])
    assert_identical(run(function, x, 2), np.float32([19, 34]))
    gain[0], shift[:] = 10, -1
    assert_identical(run(function, x, power=2), np.float32([89, 159]))


def test_shared_values_are_computed_once_and_dead_ones_never():
    def function(x):
        for _ in range(50):
            for _ in range(30):
                acl.exp(x)
            x = x * 3 + x * 3  # Unshared, this would take 2^50 steps.
        return x

    assert_identical(acl.fuse(function)(np.arange(5)), np.arange(5) * np.int64(6) ** [50])


def test_there_are_no_temporaries():
    x = np.ones((1, 500, 500, 3), np.uint8)
    tracemalloc.start()
    result = acl.fuse(normalize)(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.05 * result.nbytes


def test_without_a_permute_the_memory_order_is_kept(rng):
    assert doubled(rng.random((4, 5)).T).flags.f_contiguous


def test_an_output_may_overlap_the_input(run, rng):
    x = rng.random((90, 90), np.float32)
    expected = x + x.T
    assert_identical(run(lambda x: x + x.T, x, out=x), expected)


def test_fused_functions_nest_pickle_and_are_methods():
    class Scale:
        factor = 3

        @acl.fuse
        def apply(self, x):
            return doubled(x) * self.factor

    assert_identical(Scale().apply(x=[1, 2]), [6, 12])
    assert pickle.loads(pickle.dumps(doubled)) is doubled
    assert_identical(pickle.loads(pickle.dumps(acl.fuse(acl.relu)))([-1, 2]), [0, 2])


def add_in_place(x):
    x += 1


def lengthy(x):
    for _ in range(100_000):
        x = x[::-1]


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: x if x[0, 0] > 0 else -x, TypeError, "fuse: a branch on an array's values"),
        (lambda x: x * float(x[0, 0]), TypeError, "fuse: making a number"),
        (np.exp, TypeError, "fuse: a NumPy function"),
        (lambda x: acl.gather(x, [0]), TypeError, "an operator that is not elementwise"),
        (lambda x: x.sum(), AttributeError, r"fuse: \.sum of an array cannot be traced"),
        (lambda x: x[x > 0], TypeError, "fuse: an index that is a Tracer"),
        (lambda x: x[2], IndexError, "fuse: index 2 is out of range"),
        (lambda x: x[0, 0, 0], IndexError, "fuse: there are 3 indices for 2 dimensions"),
        (lambda x: x[(None,) * 7], ValueError, "fuse: an index adds too many dimensions"),
        (lambda x: x + x.T, ValueError, "add: shapes"),
        (lambda x: x.transpose(0, 0), ValueError, "permute"),
        (lambda x: acl.exp(x, out=x), TypeError, "exp: out= cannot be traced"),
        (lambda x: (x, x), TypeError, "fuse: the function returned a tuple"),
        (add_in_place, TypeError, r"fuse: x \+= y writes to an array"),
        (lengthy, ValueError, "fuse: the function is too long"),
        (lambda x: sum((np.ones(3) for _ in range(40)), x), ValueError, "fuse: the limits .* 32"),
    ],
)
def test_what_cannot_be_traced(function, error, message):
    with pytest.raises(error, match=message):
        acl.fuse(function)(np.ones((2, 3)))


def test_a_tracer_cannot_escape():
    kept = []
    acl.fuse(lambda x: kept.append(x) or x)(np.ones(3))
    for use in (acl.exp, doubled, lambda x: x[0], lambda x: acl.fuse(lambda y: y + x)([1])):
        with pytest.raises(TypeError, match="after its function had returned"):
            use(kept[0])


def test_an_array_that_changes_shape_while_traced_is_refused():
    x = np.ones(1000)

    def function(traced):
        x.resize(1, refcheck=False)
        return traced + 1

    with pytest.raises(ValueError, match="changed the shape"):
        acl.fuse(function)(x)


def test_a_traced_array_has_a_size():
    assert acl.fuse(lambda x: x * x.size)(np.ones((2, 3))).tolist() == [[6] * 3] * 2
