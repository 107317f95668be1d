"""Arrays on the device in the very layout that they have on the host."""

import numpy as np
import pytest

from acl_cy import cl
from tests.support.checks import assert_identical
from tests.support.layouts import DENSE, arena_of, offset_in_arena

# Some drivers have something to say about every kernel, pyopencl's own included.
uses_pyopencl_kernels = pytest.mark.filterwarnings("ignore:Non-empty compiler output")


def mirror(array):
    """A tensor like `array`, in a copy of its whole arena; and that copy."""
    arena = cl.to_device(arena_of(array))
    view = arena.as_strided(array.shape, array.strides, offset_in_arena(array), array.dtype)
    return view, arena


def place(argument):
    if isinstance(argument, list):
        return [place(item) for item in argument]
    return mirror(argument)[0] if isinstance(argument, np.ndarray) else argument


def assert_as_on_cpu(function, *arguments, layout=DENSE, **options):
    """The device writes the bytes that the CPU does, in a new tensor and in `out`, and no more."""
    __tracebackhide__ = True
    expected, operands = function(*arguments, **options), [*map(place, arguments)]
    assert_identical(function(*operands, **options).numpy(), expected)
    out = layout.empty(expected.shape, expected.dtype)
    view, arena = mirror(out)
    function(*arguments, out=out, **options)
    function(*operands, out=view, **options)
    assert_identical(arena.numpy(), arena_of(out))
