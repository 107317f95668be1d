"""The ways in which an array can lie in memory."""

import ctypes
import dataclasses
import mmap

import numpy as np

from tests.support.values import BFLOAT16

FILL = 0xA5
MARGIN = 128  # Wider than any vector store that strays.


@dataclasses.dataclass(frozen=True)
class Layout:
    """A view into a larger array. Its tuples apply to the last axes of any shape."""

    order: tuple = ()  # Sort keys: the axis with the greatest is the fastest in memory.
    steps: tuple = ()  # As in a slice.
    gaps: tuple = ()  # Unused elements after the axis, as a crop leaves.
    offset: int = 0  # Bytes past a cache line.
    swapped: bool = False

    def empty(self, shape, dtype):
        """An array in the midst of an arena of FILL bytes."""
        dtype = np.dtype(dtype)
        if self.swapped and dtype.kind in "iuf" and dtype != BFLOAT16:
            dtype = dtype.newbyteorder()
        rank = len(shape)
        order = last_axes(self.order, rank, -1)
        steps, gaps = last_axes(self.steps, rank, 1), last_axes(self.gaps, rank, 0)
        strides, extent, first = [0] * rank, dtype.itemsize, 0
        for axis in np.argsort(order, stable=True)[::-1]:
            strides[axis] = extent * steps[axis]
            length = max(shape[axis], 1)
            first -= min(strides[axis], 0) * (length - 1)
            extent *= length * abs(steps[axis]) + gaps[axis]
        arena = np.full(extent + 3 * MARGIN + self.offset, FILL, np.uint8)
        first += MARGIN + -arena.ctypes.data % 64 + self.offset
        return np.ndarray(shape, dtype, arena, first, strides)

    def holding(self, values):
        array = self.empty(values.shape, values.dtype)
        array[...] = values
        return array


def last_axes(values, rank, default):
    return ((default,) * rank + values)[len(values) :]


DENSE = Layout()
LAYOUTS = {
    "dense": DENSE,
    "cropped": Layout(gaps=(1, 3)),
    "stepped": Layout(steps=(2,)),
    "reversed": Layout(steps=(-1,)),
    "flipped": Layout(steps=(-1, 1)),
    "transposed": Layout(order=tuple(range(8, 0, -1))),
    "unaligned": Layout(offset=1),
    "swapped": Layout(swapped=True),
}


def arena_of(array):
    """All the bytes of the array that `array` is a view of."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array.ravel("K").view(np.uint8)


def offset_in_arena(array):
    return array.ctypes.data - arena_of(array).ctypes.data


def same_view(array, arena):
    """The view that `array` is of its own arena, taken of another."""
    return np.ndarray(array.shape, array.dtype, arena, offset_in_arena(array), array.strides)


def fenced(values, side):
    """A dense copy whose "start" or "end" touches a page that it is fatal to read or write."""
    page = mmap.PAGESIZE
    room = -(-values.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for fence in (memory, memory[page + room :]):
        address = ctypes.c_void_p(fence.ctypes.data)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0) == 0
    offset = page if side == "start" else page + room - values.nbytes
    array = np.ndarray(values.shape, values.dtype, memory, offset)
    array[...] = values
    return array
