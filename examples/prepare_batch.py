"""Prepare a training batch from photographs, check it against NumPy, and time both.

The photographs ship inside scikit-image, so nothing is downloaded.
"""

import statistics
import sys
import timeit

import numpy as np
from skimage import data

import acl_cy as acl

PHOTOGRAPHS = [
    data.astronaut,  # Eileen Collins, by NASA; public domain.
    data.chelsea,  # A cat, by Stefan van der Walt; CC0.
    data.coffee,  # By Rachel Michetti, courtesy of Pikolo Espresso Bar; CC0.
    data.rocket,  # The launch of DSCOVR, by SpaceX; public domain.
]
CROPS_OF_EACH = 8
SIDE = 224
BGR = [2, 1, 0]


def prepare(crops: list[np.ndarray]) -> np.ndarray:
    """One float32 batch, in the channel order of a network that was trained with OpenCV."""
    batch = acl.concatenate(crops)  # Reads each crop where it lies in its photograph.
    batch = acl.gather(batch, BGR, axis=-1)
    return acl.cast(batch, np.float32)


def prepare_with_numpy(crops: list[np.ndarray]) -> np.ndarray:
    """The same steps. Indexing in place of `take` would not give a C-contiguous batch."""
    batch = np.concatenate(crops)
    batch = np.take(batch, BGR, axis=-1)
    return batch.astype(np.float32)


def random_crop(photograph: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A view of shape (1, SIDE, SIDE, 3)."""
    top, left = (rng.integers(length - SIDE + 1) for length in photograph.shape[:2])
    return photograph[np.newaxis, top : top + SIDE, left : left + SIDE]


def main() -> None:
    rng = np.random.default_rng(0)
    photographs = [load() for load in PHOTOGRAPHS]
    crops = [random_crop(each, rng) for each in photographs for _ in range(CROPS_OF_EACH)]

    batch = prepare(crops)
    if not np.array_equal(batch, prepare_with_numpy(crops)):
        sys.exit("The batch differs from NumPy's.")
    print(f"{len(crops)} crops of {len(photographs)} photographs -> {batch.dtype} {batch.shape}")
    print("Identical to NumPy's result.")

    ours = statistics.median(timeit.repeat(lambda: prepare(crops), number=1, repeat=25))
    numpy = statistics.median(timeit.repeat(lambda: prepare_with_numpy(crops), number=1, repeat=25))
    print(f"NumPy  {numpy * 1e3:6.2f} ms")
    print(f"acl_cy {ours * 1e3:6.2f} ms, {numpy / ours:.1f}x NumPy's speed")


if __name__ == "__main__":
    main()
