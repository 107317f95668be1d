"""Bad arguments get an error that names the operator and the cause, with nothing written."""

import re

import numpy as np
import pytest

import acl_cy as acl
from acl_cy.runtime import Tensor
from tests.support.checks import assert_identical
from tests.support.layouts import DENSE, FILL, arena_of

X = np.zeros((2, 3), np.float32)
INDICES = np.array([1, 0])

# Each of these gives a result like X.
GOOD_CALLS = {
    "cast": (X, "float32"),
    "gather": (X, INDICES),
    "concatenate": ([X[:1], X[1:]],),
}
each_operator = pytest.mark.parametrize("name", GOOD_CALLS)


def assert_refused(ops, name, arguments, error, pattern, out=None, **options):
    out = DENSE.empty(X.shape, X.dtype) if out is None else out
    with pytest.raises(error, match=f"^{name}: .*{pattern}"):
        getattr(ops, name)(*arguments, out=out, **options)
    assert (arena_of(out) == FILL).all()
    assert_identical(getattr(ops, name)(*GOOD_CALLS[name]), X)


@each_operator
class TestOut:
    @pytest.mark.parametrize("shape", [(3, 2), (6,), (2, 4), (1, 2, 3), (2, 3, 1), (0, 3), ()])
    def test_of_another_shape(self, ops, name, shape):
        out = DENSE.empty(shape, X.dtype)
        assert_refused(ops, name, GOOD_CALLS[name], ValueError, r"shape \(2, 3\)", out)

    @pytest.mark.parametrize("dtype", ["float64", "int32", "uint8"])
    def test_of_another_type(self, ops, name, dtype):
        out = DENSE.empty(X.shape, dtype)
        assert_refused(ops, name, GOOD_CALLS[name], TypeError, f"{dtype}.*float32", out)

    def test_that_is_read_only(self, name):
        out = DENSE.empty(X.shape, X.dtype)
        out.flags.writeable = False
        assert_refused(acl, name, GOOD_CALLS[name], ValueError, "out is read-only", out)

    @pytest.mark.parametrize("strides", [(0, 4), (12, 0), (4, 4), (8, 4), (12, 2)])
    def test_that_overlaps_itself(self, name, strides):
        out = np.ndarray(X.shape, X.dtype, np.full(64, FILL, np.uint8), 0, strides)
        assert_refused(acl, name, GOOD_CALLS[name], ValueError, "overlap", out)

    @pytest.mark.parametrize("out", [X.tolist(), 3.0, "out", np.ma.zeros((2, 3), "f4")], ids=type)
    def test_that_is_no_plain_array(self, name, out):
        with pytest.raises(TypeError, match=f"^{name}: out"):
            getattr(acl, name)(*GOOD_CALLS[name], out=out)


@pytest.mark.parametrize(
    ("x", "error", "pattern"),
    [
        (np.ma.masked_equal(X, 0), TypeError, "masked"),
        (X.astype(object), TypeError, "object"),
        (np.zeros((2, 3), "f4,O"), TypeError, "object"),
        (np.zeros((2, 3), np.dtypes.StringDType()), TypeError, "StringDType"),
        (None, TypeError, ""),
        ([[1, 2], [3]], ValueError, ""),
        (np.zeros((1,) * 9), ValueError, "9 dimensions.*8"),
    ],
    ids=["masked", "object", "object field", "variable strings", "None", "ragged", "rank 9"],
)
def test_unusable_input(x, error, pattern):
    assert_refused(acl, "cast", (x, "float32"), error, pattern)
    assert_refused(acl, "gather", (x, INDICES), error, pattern)
    assert_refused(acl, "gather", (X, x), error, pattern)
    assert_refused(acl, "concatenate", ([X, x],), error, pattern)


@pytest.mark.parametrize("name", ["gather", "concatenate"])
class TestAxis:
    @pytest.mark.parametrize("axis", [2, -3, 2**32, 2**63 - 1, -(2**63)])
    def test_out_of_range(self, ops, name, axis):
        assert_refused(ops, name, GOOD_CALLS[name], ValueError, f"axis {axis} ", axis=axis)

    def test_past_64_bits(self, ops, name):
        assert_refused(ops, name, GOOD_CALLS[name], ValueError, "axis", axis=2**64)

    @pytest.mark.parametrize("axis", [0.0, "0", (0,)], ids=repr)
    def test_that_is_no_integer(self, ops, name, axis):
        assert_refused(ops, name, GOOD_CALLS[name], TypeError, "axis.*integer", axis=axis)


class TestCast:
    @pytest.mark.parametrize("value", ["clip", "", None, 1, np.zeros(2)], ids=repr)
    @pytest.mark.parametrize("option", ["policy", "rounding"])
    def test_unknown_option(self, ops, option, value):
        assert_refused(ops, "cast", (X, "float32"), ValueError, option, **{option: value})

    @pytest.mark.parametrize("dtype", ["complex64", "S4", "M8[s]", "longdouble", "f4,f4"])
    def test_type_that_is_no_real_number(self, dtype):
        assert_refused(acl, "cast", (np.zeros(X.shape, dtype), "float32"), TypeError, "type")
        name = re.escape(str(np.dtype(dtype)))
        with pytest.raises(TypeError, match=f"^cast: x has dtype {name}; it must"):
            acl.cast(np.zeros(1, dtype), "float32")
        with pytest.raises(TypeError, match=f"^cast: dtype is {name}; it must"):
            acl.cast(X, dtype)

    @pytest.mark.parametrize("dtype", ["float33", object, str, "(2,)f4", 3], ids=repr)
    def test_unusable_dtype(self, dtype):
        with pytest.raises(TypeError, match=r"^cast: "):
            acl.cast(X, dtype)


class TestGather:
    @pytest.mark.parametrize("dtype", ["float32", "bool"])
    def test_indices_that_are_no_integers(self, ops, dtype):
        assert_refused(ops, "gather", (X, INDICES.astype(dtype)), TypeError, f"indices.*{dtype}")

    def test_result_of_too_many_dimensions(self, ops):
        assert_refused(ops, "gather", (X, np.zeros((1,) * 8, int)), ValueError, "9 dimensions.*8")


class TestConcatenate:
    def test_no_inputs(self, ops):
        assert_refused(ops, "concatenate", ([],), ValueError, "at least one")

    def test_inputs_that_are_no_iterable(self):
        assert_refused(acl, "concatenate", (3,), TypeError, "iterable")

    @pytest.mark.parametrize("shape", [(1, 4), (3,), (1, 1, 3), (0, 2), ()])
    def test_last_input_of_another_shape(self, ops, shape):
        arrays = [X[:1], np.zeros(shape, np.float32)]
        assert_refused(ops, "concatenate", (arrays,), ValueError, r"input 1 .*\(1, 3\)")

    def test_dates_with_durations(self):
        with pytest.raises(TypeError, match=r"^concatenate: .*no common type: datetime64"):
            acl.concatenate([np.zeros(1, "M8[s]"), np.zeros(1, "m8[s]")])

    def test_axis_too_long_to_count(self):
        with pytest.raises(MemoryError, match=r"^concatenate: .*too long"):
            acl.concatenate([np.zeros((0, 2**62), np.uint8)] * 2, axis=1)

    def test_inputs_without_dimensions(self, ops):
        scalar = np.zeros((), np.float32)
        assert_refused(ops, "concatenate", ([scalar, scalar],), ValueError, "no dimensions")


def test_tensor_without_memory():
    with pytest.raises(ValueError, match=r"^gather: indices: .*allocate"):
        acl.gather(X, Tensor())
    with pytest.raises(ValueError, match=r"^cast: out: .*allocate"):
        acl.cast(X, "float32", out=Tensor())


@pytest.mark.parametrize("length", [2**50, 2**62])
def test_result_too_large_for_memory(length):
    endless = np.broadcast_to(np.uint8(0), length)
    with pytest.raises(MemoryError):
        acl.cast(endless, "float64")
    with pytest.raises(MemoryError):
        acl.gather(np.zeros((1, 64)), endless)
    with pytest.raises(MemoryError):
        acl.concatenate([endless] * 4)
