"""Each way that the compute and scatter engines have of working, bit for bit as the CPU."""

import operator
from functools import partial, reduce

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl
from tests.cl.support import assert_as_on_cpu
from tests.support.checks import assert_identical
from tests.support.layouts import DENSE, LAYOUTS, Layout
from tests.support.values import FLOATS, INTEGERS, random_bits, random_numbers

TURNED = Layout(order=(0, 2, 1))
# A name for the way to load, the type, then each operand's shape and layout.
OPERANDS = [
    ("dense", "u1", (9001,), DENSE, (9001,), DENSE),
    ("runs and splats", "i4", (9, 132), LAYOUTS["flipped"], (9, 1), DENSE),
    ("shifted and ragged splats", "i2", (35, 37), LAYOUTS["cropped"], (35, 1), DENSE),
    ("periodic", "i4", (2801, 3), DENSE, (3,), DENSE),
    ("turned", "i4", (1, 70, 68), DENSE, (1, 70, 68), TURNED),
    ("unaligned and uniform", "i8", (300,), Layout(offset=1, swapped=True), (1,), DENSE),
]
MORE_OPERANDS = [
    ("short columns", "u1", (3001, 3), DENSE, (3001, 1), DENSE),
    ("long period", "u1", (67, 1001), DENSE, (1001,), DENSE),
    ("two periods", "i2", (999, 5, 1), DENSE, (5, 3), DENSE),
    ("turned bytes", "u1", (3, 9, 272), TURNED, (272,), DENSE),
    ("turned, odd width", "i8", (2, 131, 67), DENSE, (2, 131, 67), TURNED),
    ("both turned", "i2", (2, 100, 200), TURNED, (2, 100, 200), TURNED),
    ("planes", "i4", (2, 3, 4099), DENSE, (2, 3, 4099), TURNED),
    ("many dimensions", "i2", (3, 1, 3, 1, 3, 1, 3, 1), DENSE, (2, 1, 2, 1, 2, 1, 2), DENSE),
]


def check_operands(rng, dtype, a_shape, a_layout, b_shape, b_layout, layout=DENSE):
    a = a_layout.holding(random_bits(rng, a_shape, dtype))
    b = b_layout.holding(random_bits(rng, b_shape, dtype))
    assert_as_on_cpu(acl.subtract, a, b, layout=layout)


@pytest.mark.oclgrind
@pytest.mark.usefixtures("geometry")
@pytest.mark.parametrize("case", OPERANDS, ids=operator.itemgetter(0))
def test_operands(rng, case):
    check_operands(rng, *case[1:])


@pytest.mark.oclgrind
@pytest.mark.parametrize("count", [50, 300])
def test_scatter_with_64_bit_offsets_and_small_groups(rng, pretend, count):
    pretend(narrow_limit=0, group=32, unroll=2)
    x, updates = rng.random((100, 2), "f4"), rng.random((count, 2), "f4")
    indices = rng.integers(-100, 100, (count, 1))
    assert_as_on_cpu(acl.scatter, x, indices, updates, reduce="add")
    assert_as_on_cpu(acl.gather_nd, x, indices)


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["dense", "cropped", "transposed"])
@pytest.mark.parametrize("case", OPERANDS + MORE_OPERANDS, ids=operator.itemgetter(0))
def test_operands_into_any_layout(rng, case, layout):
    check_operands(rng, *case[1:], LAYOUTS[layout])


def test_image_to_planes(rng, pretend):
    pretend(unroll=4)
    mean, deviation = rng.random((2, 3), "f4") * 100
    planes = acl.fuse(
        lambda x: acl.permute((acl.cast(x, "float32") - mean) / deviation, (0, 3, 1, 2))
    )
    assert_as_on_cpu(planes, random_bits(rng, (2, 50, 41, 3), "u1"))


def test_a_product_is_rounded_before_it_is_added(rng):
    assert_as_on_cpu(acl.fuse(lambda a, b, c: a * b - c), *rng.random((3, 1000), "f4"))


EXACT = [acl.add, acl.subtract, acl.multiply, acl.floor_divide, acl.remainder, acl.minimum]
EXACT += [acl.maximum, lambda a, b: acl.where(a < b, -a, abs(b))]
FOR_INTEGERS = [partial(function, policy="saturate") for function in EXACT[:3]]
FOR_INTEGERS += [acl.power, acl.left_shift, acl.right_shift]
FOR_FLOATS = [acl.divide, lambda a, b: acl.where(a <= b, acl.sqrt(a), acl.round(b))]


@pytest.mark.parametrize(
    "dtype",
    [
        pytest.param(t, marks=() if t in ("i1", "u8", "f4") else pytest.mark.slow)
        for t in INTEGERS + FLOATS
    ],
    ids=str,
)
def test_exact_opcodes(rng, backend, dtype):
    if not (backend.traits.has_double and backend.traits.has_subnormals):
        pytest.skip("the device lacks float64 or subnormals")
    functions = EXACT + (FOR_FLOATS if dtype in FLOATS else FOR_INTEGERS)

    @acl.fuse
    def one_in_each_row(a, b, row):
        result = a
        for i, function in enumerate(functions):
            result = acl.where(row == i, function(a, b), result)
        return result

    a, b = random_numbers(rng, (2, 9000), dtype)
    b[:4000], a[2000:5000] = rng.integers(-3, 70, 4000), rng.integers(-3, 4, 3000)
    operands = a, b, np.arange(len(functions), dtype="u1")[:, None]
    result = one_in_each_row(*map(cl.to_device, operands)).numpy()
    assert_identical(result, one_in_each_row(*operands), any_nan=True)


def test_more_constants_than_the_arguments_hold(rng, pretend):
    pretend(argument_bytes=1024)
    keys = random_bits(rng, 130, "i8").tolist()
    scrambled = acl.fuse(lambda x: reduce(lambda x, key: x + x ^ key, keys, x))
    assert_as_on_cpu(scrambled, random_bits(rng, 100, "i8"))


def test_new_lengths_and_scalars_compile_nothing(backend):
    acl.multiply(cl.to_device(np.ones(64, "f4")), 2.5)
    builds = backend.launcher.programs.builds
    for length in (2, 63, 100_001):
        result = acl.multiply(cl.to_device(np.ones(length, "f4")), length / 4)
        assert_identical(result.numpy(), np.full(length, length / 4, "f4"))
    assert backend.launcher.programs.builds == builds


def test_constants_are_uploaded_once_and_never_go_stale(backend):
    bias = np.float32([1.25, 2.25, 3.25, 4.25])
    biased, x = acl.fuse(lambda x: x + bias), cl.to_device(np.zeros(4, "f4"))
    before, uploads = biased(x), backend.constants.upload_count
    biased(x)
    assert backend.constants.upload_count == uploads
    bias[0] = 9
    assert (biased(x).numpy()[0], before.numpy()[0]) == (9, 1.25)


def test_few_constants_are_kept(backend):
    x = cl.to_device(np.zeros(1, "f4"))
    results = [acl.scatter(x, cl.to_device([[0]]), value) for value in range(300)]
    assert [result.numpy()[0] for result in results] == [*range(300)]
    assert len(backend.constants) <= 256


def test_a_bad_index_marks_all_that_comes_of_it():
    x, index = cl.to_device(np.ones(4, "f4")), cl.to_device([[0]])

    def marked():
        return acl.gather(x, cl.to_device([0, 1, 2, 7]))

    in_place = marked()
    results = [
        acl.add(x, marked()),
        acl.scatter(x, index, marked()[:1]),
        acl.scatter(in_place, index, 1, out=in_place),
        acl.fill_border(marked(), 1, "edge"),
        *acl.split(marked(), 2),
    ]
    for result in results:
        with pytest.raises(IndexError, match="index 7"):
            result.numpy()
    assert acl.scatter(x, index, 5, out=in_place).numpy().tolist() == [5, 1, 1, 1]
