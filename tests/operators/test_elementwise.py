"""The elementwise functions whose results are exact, against NumPy."""

import inspect
import itertools
import pickle
import pydoc

import numpy as np
import pytest

import acl_cy as acl
from tests.support.checks import assert_computes, assert_identical
from tests.support.layouts import LAYOUTS
from tests.support.values import BFLOAT16, BOOL, INTEGERS, NUMBERS, random_numbers

COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
BINARY = [
    *["add", "subtract", "multiply", "divide", "floor_divide", "remainder", "minimum", "maximum"],
    *["logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"],
    *["left_shift", "right_shift", *COMPARISONS],
]
UNARY = [
    *["positive", "negative", "abs", "sign", "square", "sqrt", "floor", "ceil", "trunc"],
    *["logical_not", "bitwise_not"],
]
NUMPY_TYPES = [dtype for dtype in NUMBERS if dtype != BFLOAT16]
wide_coverage = pytest.mark.slow_on_opencl


def assert_like_numpy(ops, name, *operands):
    try:
        with np.errstate(all="ignore"):
            expected = np.asarray(getattr(np, name)(*operands))
    except (TypeError, OverflowError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else ValueError, match=name):
            getattr(ops, name)(*operands)
        return
    actual = getattr(ops, name)(*operands)
    if name in ("floor", "ceil", "trunc") and operands[0].dtype.kind != "f":
        expected = operands[0]  # As NumPy has it from 2.1 on.
    if name in ("minimum", "maximum", "clip"):  # NumPy may give either zero.
        actual, expected = (np.where(x == 0, x.dtype.type(0), x) for x in (actual, expected))
    assert_identical(actual, expected, any_nan=True)


def small_numbers(rng, shape, dtype):
    return rng.integers(0 if np.dtype(dtype).kind in "ub" else -9, 10, shape).astype(dtype)


@wide_coverage
@pytest.mark.parametrize("name", BINARY + UNARY)
def test_every_type(ops, rng, name):
    for dtype in NUMPY_TYPES:
        operands = [
            np.concatenate([random_numbers(rng, 3000, dtype), small_numbers(rng, 1001, dtype)])
            for _ in range(2 if name in BINARY else 1)
        ]
        assert_like_numpy(ops, name, *operands)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("add", "float16"),
        ("divide", "float32"),
        ("maximum", "float32"),
        ("remainder", "float32"),
        ("multiply", "int8"),
        ("right_shift", "int16"),
        ("greater_equal", "uint32"),
        ("logical_xor", "float32"),
    ],
)
def test_lengths_around_the_vector_width(ops, rng, name, dtype):
    for length in [1, 2, 31, 32, 33, 63, 64, 65, 129, 1025, 4097, 300_001]:
        assert_like_numpy(ops, name, *random_numbers(rng, (2, length), dtype))


@pytest.mark.parametrize("name", ["add", "divide", "floor_divide", "less", "bitwise_or"])
def test_promotion_of_every_pair(rng, name):
    for left, right in itertools.product(NUMPY_TYPES, repeat=2):
        a, b = random_numbers(rng, 200, left), random_numbers(rng, 200, right)
        assert_like_numpy(acl, name, a, b)
        assert_like_numpy(acl, name, a, b[0])


@pytest.mark.parametrize("name", ["add", "subtract", "divide", "maximum", "left_shift", "less"])
def test_python_scalars_are_weak(rng, name):
    scalars = [True, 3, -3, 200, 2**31, -(2**63), 2**63, 2**64, 0.1, 1e30, float("nan")]
    for dtype, scalar in itertools.product(NUMPY_TYPES, scalars):
        x = random_numbers(rng, 100, dtype)
        if name == "less" and dtype == BOOL and type(scalar) is int and scalar >= 2**63:
            assert acl.less(x, scalar).all()  # NumPy gives up.
            continue
        assert_like_numpy(acl, name, x, scalar)
        assert_like_numpy(acl, name, scalar, x)


def test_scalars_alone():
    assert_identical(acl.add(1, 2), np.int64(3))
    assert_identical(acl.divide(1, 2), np.float64(0.5))
    assert_identical(acl.multiply(np.float16(3), 0.5), np.float16(1.5))
    assert_identical(acl.sqrt(4), np.float64(2))


@pytest.mark.parametrize(
    ("other", "expected"),
    [("bool", "bfloat16"), ("int8", "bfloat16"), ("int16", "float32"), ("float16", "float32")],
)
def test_bfloat16_promotion(other, expected):
    x = np.array([1, 2], BFLOAT16)
    assert_identical(acl.add(x, np.ones(2, other)), np.array([2, 3], expected))
    assert_identical(acl.multiply(x, 0.5), np.array([0.5, 1], BFLOAT16))


def test_bfloat16_rounds_once(ops, rng):
    a, b = random_numbers(rng, (2, 5000), BFLOAT16)
    with np.errstate(all="ignore"):
        assert_identical(ops.multiply(a, b), a * b, any_nan=True)


@pytest.mark.parametrize("name", ["equal", "greater"])
def test_int64_against_uint64_is_exact(ops, name):
    signed = np.array([[-1], [-(2**63)], [2**63 - 1], [2**53 + 1], [0]], np.int64)
    unsigned = np.array([2**64 - 1, 2**63, 2**63 - 1, 2**53, 0], np.uint64)
    assert_like_numpy(ops, name, signed, unsigned)
    assert_like_numpy(ops, name, unsigned, -1)


@wide_coverage
@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_saturation(ops, rng, dtype):
    limits = np.iinfo(dtype)
    a, b = random_numbers(rng, (2, 1000), dtype)
    for name, operands in [
        *[(name, (a, b)) for name in ("add", "subtract", "multiply")],
        *[(name, (np.append(a, dtype.type(limits.min)),)) for name in ("negative", "abs")],
    ]:
        exact = getattr(np, name)(*(operand.astype(object) for operand in operands))
        expected = np.clip(exact, limits.min, limits.max).astype(dtype)
        assert_identical(getattr(ops, name)(*operands, policy="saturate"), expected)


def test_integer_division_never_traps(ops):
    a, b = np.int32([-(2**31), 7] * 50), np.int32([-1, 0] * 50)
    assert_identical(ops.floor_divide(a, b), np.int32([-(2**31), 0] * 50))
    assert_identical(ops.remainder(a, b), np.zeros(100, np.int32))


@pytest.mark.parametrize("exponent", [1, 2, 0.5, -1])
def test_powers_that_are_arithmetic(rng, exponent):
    x = random_numbers(rng, 2000, "float32")
    with np.errstate(all="ignore"):
        expected = {1: x, 2: x * x, 0.5: np.sqrt(x), -1: 1 / x}[exponent]
    assert_identical(acl.power(x, exponent), expected, any_nan=True)


def test_integer_powers_wrap(ops, rng):
    x = random_numbers(rng, 500, "int32")
    for exponent in (3, 5, rng.integers(0, 40, 500, np.int32)):
        assert_like_numpy(ops, "power", x, exponent)


def test_round_and_reciprocal(ops):
    x = np.float32([-2.5, -0.5, 0.5, 1.5, 2**23 + 1, np.inf])
    assert_identical(ops.round(x), np.rint(x))
    assert_identical(ops.reciprocal(x), 1 / x)
    assert_identical(ops.reciprocal(np.int8([-128, -1, 0, 1, 2])), np.int8([0, -1, 0, 1, 0]))


def test_where_and_clip(ops, rng):
    condition, x = random_numbers(rng, (9, 1), "float32"), random_numbers(rng, (9, 70), "float16")
    assert_like_numpy(ops, "where", condition, x, 0.1)
    assert_like_numpy(ops, "clip", x, -0.1, x[0])
    pixels = random_numbers(rng, 300, "uint8")
    assert_identical(ops.clip(pixels, -5, 300), pixels)
    assert_identical(ops.clip(pixels, max=9), np.minimum(pixels, 9))
    assert_identical(ops.clip(pixels, 200, 100), np.full(300, 100, np.uint8))


def test_composites_of_float16_round_once(ops):
    a, b = np.float16([60000, 1.001]), np.float16([60000, 1])
    assert_identical(ops.add_mul_add(a, b, 0.25, 1), np.float16((np.float32(a) + b) * 0.25 + 1))


def test_squared_difference_and_multiply_add(ops, rng):
    a, b, c = rng.standard_normal((3, 100), np.float32)
    assert_identical(ops.squared_difference(a, b), (a - b) * (a - b))
    assert_identical(ops.multiply_add(a, b, c), a * b + c)


def test_any_byte_but_zero_is_true(ops):
    flags = np.uint8([0, 1, 2, 128] * 20).view(bool)
    assert_identical(ops.bitwise_and(flags, True), flags.view(np.uint8) != 0)


@pytest.mark.parametrize(
    "shapes",
    [
        [(0, 1), (1, 3)],
        [(), ()],
        [(), (70,)],
        [(700, 3), (3,)],
        [(700, 3), (700, 1)],
        [(37, 1), (1, 1300)],
        [(2, 3, 31, 33), (3, 1, 1)],
        [(2, 1, 2, 1, 2, 1, 2, 1), (3, 1, 3, 1, 3, 1, 3)],
    ],
    ids=str,
)
def test_broadcasting(ops, rng, shapes):
    a, b = (random_numbers(rng, shape, "float32") for shape in shapes)
    assert_like_numpy(ops, "subtract", a, b)
    assert_like_numpy(ops, "subtract", b, a)


@wide_coverage
@pytest.mark.parametrize("shape", [(3, 5), (150, 3), (70, 131), (2, 300, 301)], ids=str)
def test_layouts(ops, rng, shape):
    a, b = random_numbers(rng, (2, *shape), "int32")
    for first, second in itertools.product(LAYOUTS.values(), repeat=2):
        x, y = first.holding(a), second.holding(b)
        for layout in (None, first):
            assert_computes(lambda out, x=x, y=y: ops.subtract(x, y, out=out), a - b, layout)


def test_results_keep_the_inputs_memory_order(rng):
    x = rng.random((4, 5, 6)).transpose(2, 0, 1)
    assert acl.add(x[0, 0], x).strides == x.strides
    assert acl.less(x, 0.5).strides == (x < 0.5).strides
    assert acl.add(x[::-1].copy()[::-1], x).flags.c_contiguous


@pytest.mark.parametrize("length", [10, 100, 100_000])
def test_an_output_may_overlap_the_inputs(ops, rng, length):
    for read, written in [(np.s_[:], np.s_[:]), (np.s_[:-1], np.s_[1:]), (np.s_[::-1], np.s_[:])]:
        x = rng.standard_normal(length, np.float32)
        expected = x[read] - x[:1]
        assert_identical(ops.subtract(x[read], x[:1], out=x[written]), expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: acl.add(x, x[:, :2]), ValueError, r"add: shapes \(2, 3\) and \(2, 2\) do not"),
        (lambda x: acl.add(x, 256), ValueError, "add: the integer 256 is out of range for uint8"),
        (lambda x: acl.add(x, 10**400), ValueError, "add: an integer of 1329 bits"),
        (lambda x: acl.clip(x, 300, 400), ValueError, "clip: the integer 300"),
        (lambda x: acl.power(x.view("i1"), -1), ValueError, "power: the exponent is -1"),
        (lambda x: acl.add(x, 1j), TypeError, "add: the type of an operand"),
        (lambda x: acl.add(x, None), TypeError, "add: b is a NoneType"),
        (lambda x: acl.add(x, np.ma.array(x)), TypeError, "add: b is a masked array"),
        (lambda x: acl.add(x, x, policy="clamp"), ValueError, "add: policy is 'clamp'"),
        (lambda x: acl.add(x, 0.5, out=x), TypeError, "add: out has dtype uint8"),
        (lambda x: acl.add(x[0], 1, out=x), ValueError, r"add: the output has shape \(2, 3\)"),
        (lambda x: acl.add(x), TypeError, r"add\(\) missing 1 required"),
        (lambda x: acl.add(x, x, x), TypeError, r"add\(\) takes 2 positional"),
        (lambda x: acl.add(x, x, a=x), TypeError, r"add\(\) got multiple values"),
        (lambda x: acl.exp(x, policy="wrap"), TypeError, r"exp\(\) got an unexpected keyword"),
    ],
)
def test_errors(call, error, message):
    x = np.ones((2, 3), np.uint8)
    with pytest.raises(error, match=message):
        call(x)
    assert (x == 1).all()


def test_they_behave_as_functions():
    assert pickle.loads(pickle.dumps(acl.add)) is acl.add
    assert list(inspect.signature(acl.add).parameters) == ["a", "b", "policy", "out"]
    assert "add(a" in pydoc.plain(pydoc.render_doc(acl.add))
    assert_identical(acl.subtract(b=[1], a=[3]), [2])
    assert_identical(acl.subtract.__call__([3], b=[1]), [2])
