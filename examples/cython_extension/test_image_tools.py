import numpy as np
import pytest
from image_tools import filter3x3, load_batch
from numpy.lib.stride_tricks import sliding_window_view

rng = np.random.default_rng(1)


@pytest.mark.parametrize("shape", [(3, 3), (5, 23), (2, 0, 4, 9), (3, 200, 301)])
def test_the_filter_is_a_correlation(shape):
    images, weights = rng.integers(0, 256, shape, np.uint8), rng.integers(-9, 9, (3, 3))
    expected = (sliding_window_view(images, (3, 3), (-2, -1)) * weights).sum((-2, -1))
    np.testing.assert_array_equal(filter3x3(images, weights), expected)


def test_the_filter_refuses_an_image_without_an_inside():
    with pytest.raises(ValueError, match=r"shape \(2, 9\)"):
        filter3x3(np.zeros((2, 9)), np.eye(3))


def test_a_batch_is_picked_reordered_and_converted():
    images = rng.integers(0, 256, (20, 31, 90, 3), np.uint8)[:, ::-1, ::2]
    picks = rng.integers(-20, 20, 33)
    expected = images[picks][..., ::-1].astype(np.float32)
    np.testing.assert_array_equal(load_batch(images, picks), expected, strict=True)


@pytest.mark.parametrize(
    ("picks", "channels", "message"),
    [([0, 1, 7], [0], "view_index: index 7"), ([0, 1], [0, 3], "gather: index 3")],
)
def test_a_failure_on_any_thread_is_raised(picks, channels, message):
    with pytest.raises(IndexError, match=message):
        load_batch(np.zeros((2, 4, 4, 3), np.uint8), picks, channels)
