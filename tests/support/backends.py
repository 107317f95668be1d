"""Running a test that was written for NumPy arrays on the OpenCL device."""

import functools

import numpy as np

import acl_cy as acl
from acl_cy import cl
from acl_cy.runtime import Tensor
from tests.support.layouts import arena_of, offset_in_arena


@functools.cache
def opencl_problem():
    """Why OpenCL tests cannot run and what to install, or None if they can."""
    try:
        import pyopencl
    except ImportError:
        return 'OpenCL needs pyopencl: pip install ".[opencl]"'
    try:
        if any(platform.get_devices() for platform in pyopencl.get_platforms()):
            return None
    except pyopencl.Error:
        pass
    return "OpenCL has no device: install your GPU's driver, or apt install pocl-opencl-icd"


class OnDevice:
    """acl_cy's one-call functions, with each operand mirrored on the device."""

    def __getattr__(self, name):
        return functools.partial(call_on_device, getattr(acl, name))


def call_on_device(function, *arguments, out=None, **options):
    mirror = Mirror()
    operands, target = mirror.place(list(arguments)), mirror.place(out)
    if out is None:
        result = function(*operands, **options)
        if isinstance(result, list | tuple):
            return type(result)(part.numpy() for part in result)
        return result.numpy()
    try:
        assert function(*operands, out=target, **options) is target
    finally:
        mirror.fetch_arena(out)
    return out


class Mirror:
    """Copies whole arenas, so that views keep their strides, their alignment and their overlaps."""

    def __init__(self):
        self.copies = {}

    def place(self, operand):
        if isinstance(operand, list):
            return [self.place(item) for item in operand]
        if not isinstance(operand, np.ndarray | Tensor):
            return operand
        array = as_array(operand)
        arena, is_tensor = arena_of(array), isinstance(operand, Tensor)
        if is_tensor:  # Only a view of the same type keeps a tensor's quantization.
            self.copies[arena.ctypes.data] = cl.to_device(
                np.frombuffer(arena, array.dtype, arena.size // array.itemsize),
                data_type=operand.info.data_type,
                quantization_info=operand.info.quantization_info,
            )
        elif arena.ctypes.data not in self.copies:
            self.copies[arena.ctypes.data] = cl.to_device(arena)
        return self.copies[arena.ctypes.data].as_strided(
            array.shape, array.strides, offset_in_arena(array), None if is_tensor else array.dtype
        )

    def fetch_arena(self, operand):
        arena = arena_of(as_array(operand))
        fetched = self.copies[arena.ctypes.data].numpy().view(np.uint8)
        arena[: fetched.size] = fetched


def as_array(operand):
    return operand.numpy() if isinstance(operand, Tensor) else operand
