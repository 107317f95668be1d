"""Windows, and the padding that a kernel's accesses call for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acl_cy.core import (
    AccessWindowHorizontal,
    AccessWindowRectangle,
    AccessWindowVertical,
    BorderSize,
    DataType,
    SubTensorInfo,
    TensorInfo,
    ValidRegion,
    Window,
    calculate_max_enlarged_window,
    calculate_max_window,
    calculate_max_window_horizontal,
    update_window_and_padding,
)


def visited(window):
    return [(at.x, at.y, at.z) for at in window]


def image(shape, **options):
    return TensorInfo(shape, 1, DataType.U8, **options)


def test_iteration_runs_x_innermost():
    window = Window((4, 16, 4), (3, 13, 5), (1, 3, 2))
    assert visited(window) == [(x, y, 1) for y in (3, 8) for x in (4, 8, 12)]
    assert (window.shape, window.num_iterations_total) == ((3, 2, 1), 6)
    assert visited(Window((0, 4), (2, 2))) == []


@pytest.mark.parametrize(
    ("whole", "ends"), [((0, 10, 1), [0, 3, 6, 8, 10]), ((4, 44, 8), [4, 20, 36, 44])]
)
def test_split_gives_the_remainder_to_the_first_parts(whole, ends):
    parts = [Window(whole).split_window(0, i, len(ends) - 1).x for i in range(len(ends) - 1)]
    assert [part.start for part in parts] + [parts[-1].end] == ends


@given(st.integers(-9, 9), st.integers(0, 30), st.integers(1, 5), st.integers(1, 40))
def test_parts_cover_the_window_once(start, length, step, total):
    window = Window((0, 2), (start, start + length, step))
    parts = [window.split_window(1, i, total) for i in range(total)]
    assert [at for part in parts for at in visited(part)] == visited(window)
    assert all(part.is_subwindow_of(window) for part in parts)


def test_collapse_and_slices():
    full = calculate_max_window((8, 4, 3, 2))
    collapsed = full.collapse(full, Window.DimZ)
    assert collapsed == Window((0, 8), (0, 4), (0, 6))
    assert [len(list(w.slices(k))) for k in (2, 3) for w in (full, collapsed)] == [6, 6, 2, 1]
    plane = full.first_slice_window(2)
    assert full.slide_window_slice(2, plane)
    assert plane == Window((0, 8), (0, 4), (1, 2))


@pytest.mark.parametrize("dimension", [1, 2])
def test_a_partial_dimension_does_not_collapse(dimension):
    full = calculate_max_window((8, 4, 3))
    part = full.split_window(dimension, 0, 2)
    assert part.collapse_if_possible(full, 1) == part
    with pytest.raises(ValueError, match="cannot be merged"):
        part.collapse(full, 1)


def test_collapse_respects_strides():
    full = calculate_max_window((8, 4))
    assert full.collapse_if_possible(full, 0, infos=[image((8, 4))]) == Window((0, 32))
    assert full.collapse_if_possible(full, 0, infos=[image((8, 4), padding=1)]) == full


def test_edits():
    window = Window((0, 8, 2), (0, 4))
    window.shift(0, 2)
    window.adjust(1, -1, True)
    window.scale(0, 1.5)
    assert window == Window((3, 15, 3), (-1, 4))
    assert window.shift_dimensions(1) == Window((-1, 4))
    window.use_tensor_dimensions((9, 5, 2), 1)
    window.set_dimension_step(0, 5)
    assert window == Window((3, 15, 5), (0, 5), (0, 2))
    with pytest.raises(ValueError, match="whole number of steps"):
        window.validate()


def test_a_broadcast_dimension_stays_in_place():
    window = Window((0, 2), (0, 3)).broadcast_if_dimension_le_one((1, 3))
    assert (window.is_broadcasted(0), window.is_broadcasted(1)) == (True, False)
    assert visited(window) == [(0, y, 0) for y in range(3)]


@pytest.mark.parametrize("dimension", [(1, 0), (0, 4, 0), (0, 4, -1), (0, 2**63)])
def test_bad_dimensions(dimension):
    with pytest.raises(ValueError, match="Dimension"):
        Window(dimension)


def test_max_windows():
    region = ValidRegion((1, 2, 3), (10, 5, 3))
    assert calculate_max_window(region, (4, 1, 2)) == Window((1, 13, 4), (2, 7), (3, 7, 2))
    assert calculate_max_window((1, 1), 4, True, 1).num_iterations_total == 0
    assert calculate_max_enlarged_window((10, 5), 8, 1) == Window((-1, 15, 8), (-1, 6))
    assert calculate_max_window_horizontal((10, 5), 4, True, 1) == Window((1, 9, 4), (0, 5))
    assert calculate_max_window_horizontal((10, 5), 4, False, 1) == Window((0, 12, 4), (-1, 6))


@pytest.mark.parametrize(
    ("skip", "expected", "paddings", "valid"),
    [
        (True, [(1, 33, 8), (1, 12)], [(0, 13, 0, 0), (0, 6, 0, 0)], [(1, 1), (25, 11)]),
        (False, [(0, 32, 8), (0, 13)], [(1, 12, 1, 1), (0, 5, 0, 0)], [(0, 0), (27, 13)]),
    ],
)
def test_a_3x3_filter(skip, expected, paddings, valid):
    src, dst = image((27, 13)), image((27, 13))
    window = calculate_max_window(src, 8, skip, 1)
    writes = AccessWindowHorizontal(dst, 0, 8)
    assert not update_window_and_padding(window, AccessWindowRectangle(src, -1, -1, 16, 3), writes)
    writes.set_valid_region(window, src.valid_region, skip, 1)
    assert window == Window(*expected)
    assert [tuple(src.padding), tuple(dst.padding)] == paddings
    assert dst.valid_region == ValidRegion(*valid)


@pytest.mark.parametrize(("width", "step", "end"), [(10, 16, 0), (20, 8, 16), (16, 8, 16)])
def test_a_fixed_tensor_shrinks_the_window(width, step, end):
    fixed, free = image((width, 4), is_resizable=False), image((width, 4))
    window = calculate_max_window(fixed, step)
    accesses = [AccessWindowHorizontal(info, 0, step) for info in (free, None, fixed)]
    assert update_window_and_padding(window, *accesses) == (end < width)
    assert window == Window((0, end, step), (0, 4))
    assert not free.has_padding


def test_padding_on_one_side_is_no_room_on_the_other():
    info = image((10, 4), padding=(8, 0, 0, 8), is_resizable=False)
    window = Window((0, 12, 4), (0, 4))
    access = AccessWindowRectangle(info, -1, -1, 5, 3)
    assert access.get_missing_padding(window) == BorderSize(0, 2, 1, 0)
    assert access.update_window_if_needed(window)
    assert window == Window((0, 8, 4), (0, 3))


def test_a_views_neighbours_are_not_its_padding():
    parent = image((20, 4))
    for start, changed in [(0, True), (10, False)]:
        view = SubTensorInfo(parent, (10, 4), (start,))
        window = calculate_max_window(view, 4)
        assert update_window_and_padding(window, AccessWindowHorizontal(view, 0, 4)) == changed
    assert parent.padding == BorderSize(0, 2, 0, 0)


def test_scaled_and_vertical_accesses():
    window = Window((0, 8, 4), (0, 4))
    assert AccessWindowHorizontal(image((13, 4)), 0, 8, 2).get_needed_padding(window).right == 3
    assert AccessWindowVertical(image((8, 4)), -2, 5).get_needed_padding(window) == BorderSize(2, 0)
