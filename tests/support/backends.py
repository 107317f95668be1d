"""Running a test that was written for NumPy arrays on the OpenCL device."""

import functools

import numpy as np

import acl_cy as acl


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
    def __getattr__(self, name):
        return functools.partial(call_on_device, getattr(acl, name))


def call_on_device(function, *arguments, out=None, **options):
    from acl_cy import cl

    def place(argument):
        if isinstance(argument, list):
            return [place(item) for item in argument]
        return cl.to_device(argument) if isinstance(argument, np.ndarray) else argument

    result = function(*map(place, arguments), out=place(out), **options).numpy()
    if out is None:
        return result
    out[...] = result
    return out
