"""TensorShape and its relatives, with the figures of Arm Compute Library's own unit tests."""

import itertools

import numpy as np
import pytest

from acl_cy.core import Coordinates, Steps, Strides, TensorShape, ValidRegion

PRIMES = (2, 3, 5, 7, 11, 13)


@pytest.mark.parametrize(("rank", "size"), list(enumerate([0, 2, 6, 30, 210, 2310, 30030])))
def test_rank_and_size(rank, size):
    shape = TensorShape(*PRIMES[:rank])
    assert (shape.num_dimensions, len(shape), shape.total_size) == (rank, rank, size)


@pytest.mark.parametrize("dimension", range(8))
def test_setting_a_dimension_raises_the_rank(dimension):
    shape = TensorShape().set(dimension, 10)
    assert tuple(shape) == (1,) * dimension + (10,)


def test_rank_is_kept_but_equality_ignores_trailing_ones():
    assert TensorShape(3, 1, 1).num_dimensions == 3
    assert TensorShape(3, 1, 1) == TensorShape(3) == (3, 1)
    assert TensorShape(1, 3) != TensorShape(3)
    assert TensorShape(3) != Steps(3)
    assert TensorShape(3) != (-3,)


def test_unconfigured_scalar_and_empty_shapes_are_three_things():
    shapes = TensorShape(), TensorShape(()), TensorShape(0)
    assert [(s.is_configured, s.total_size) for s in shapes] == [(False, 0), (True, 1), (True, 0)]
    assert all(a != b for a, b in itertools.combinations(shapes, 2))
    assert tuple(TensorShape(2, 3).set(0, 0)) == (0, 3)


@pytest.mark.parametrize(
    ("kind", "filler"), [(TensorShape, 1), (Steps, 1), (Strides, 0), (Coordinates, 0)]
)
def test_indexing(kind, filler):
    values = kind(np.array([4, 5]))
    assert (values.x, values.y, values.z, values[7]) == (4, 5, filler, filler)
    assert (values[-1], values[::-1]) == (5, (5, 4))
    values[-1] = 6
    assert list(values) == [4, 6]
    for outside in (8, -3, 2**70):
        with pytest.raises(IndexError):
            values[outside]


def test_collapse_and_remove():
    def collapsed(*arguments):
        shape = TensorShape(2, 3, 5, 7)
        shape.collapse(*arguments)
        return tuple(shape)

    assert [collapsed(2), collapsed(2, 1), collapsed(3, 3)] == [(6, 5, 7), (2, 15, 7), (2, 3, 5, 7)]
    shape = TensorShape(2, 3, 5, 7)
    assert shape.collapsed_from(1) == (2, 105)
    assert (shape.total_size_lower(2), shape.total_size_upper(2)) == (6, 35)
    shape.remove_dimension(1)
    assert tuple(shape) == (2, 5, 7)
    with pytest.raises(IndexError, match="no dimension 3"):
        shape.remove_dimension(3)


def test_broadcast_shape():
    assert TensorShape.broadcast_shape((4, 1, 3), TensorShape(), (1, 5)) == (4, 5, 3)
    assert TensorShape.broadcast_shape((0, 1), (1, 3)) == (0, 3)
    with pytest.raises(ValueError, match="differ on dimension 0"):
        TensorShape.broadcast_shape((4, 2), (3, 2))


@pytest.mark.parametrize(
    ("sizes", "error", "message"),
    [
        ((2, -1), ValueError, "dimension 1 is -1"),
        ((2**64,), ValueError, "dimension 0 is 18446744073709551616"),
        ((2**32, 0, 2**32), ValueError, "too large"),
        ((1,) * 9, ValueError, "limit is 8"),
        (itertools.repeat(1), ValueError, "limit is 8"),
        ((2.0,), TypeError, "must be an integer"),
    ],
)
def test_bad_shapes(sizes, error, message):
    with pytest.raises(error, match=message):
        TensorShape(sizes)


def test_a_refused_change_leaves_the_shape_alone():
    shape = TensorShape(2**40, 2)
    with pytest.raises(ValueError, match="too large"):
        shape.set(2, 2**40)
    assert tuple(shape) == (2**40, 2)


def test_steps_are_positive():
    with pytest.raises(ValueError, match="dimension 0 is 0"):
        Steps(0)


def test_valid_region_gives_its_anchor_the_rank_of_its_shape():
    region = ValidRegion([2], (3, 4))
    assert tuple(region.anchor) == (2, 0)
    assert [(region.start(d), region.end(d)) for d in range(3)] == [(2, 5), (0, 4), (0, 1)]
