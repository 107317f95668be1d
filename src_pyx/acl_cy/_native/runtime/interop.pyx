"""Other libraries' arrays as NumPy arrays."""

import sys

import numpy as np

from cpython.buffer cimport PyObject_CheckBuffer

from acl_cy._native.core.dtypes cimport dtype_of
from acl_cy._native.core.types cimport BFLOAT16
from acl_cy._native.runtime.dlpack cimport import_dlpack, require_host_memory

cnp.import_array()

# A library that has not been imported has made no arrays, so none is imported to recognise them.
cdef dict MODULES = sys.modules


cdef cnp.ndarray as_array(object source, str role, bint may_copy):
    """View `source` in place. Only with `may_copy` are lists and scalars accepted.

    With `may_copy`, the result is only for reading. `role` starts each error message: "cast: x",
    say.
    """
    if not cnp.PyArray_Check(source):
        if is_torch_tensor(source):
            return import_torch(source, role, may_copy)
        source = convert(source, role, may_copy)
    if type(source) is np.ndarray:
        return source
    refuse_masked(source, role)
    return np.asarray(source)


cdef object convert(object source, str role, bint may_copy):
    """An ndarray, or one of its subclasses."""
    if hasattr(source, "__dlpack_device__"):
        require_host_memory(source, role)
        # __array__ knows more types than DLPack does, but may not promise a view.
        if not (may_copy and hasattr(source, "__array__")):
            return import_dlpack(source, role)
    try:
        # NumPy would take bytes for one string.
        array = np.asanyarray(memoryview(source) if type(source) is bytes else source,
                              copy=None if may_copy else False)
    except ValueError as error:
        if may_copy or PyObject_CheckBuffer(source) and not isinstance(source, np.generic):
            raise ValueError(f"{role} is not an array: {error}") from error
        raise TypeError(f"{role} is a {type(source).__name__}, whose memory cannot be shared; it "
                        "must be an array") from error
    if array.ndim == 0 and array.dtype.hasobject and not isinstance(source, int):
        raise TypeError(f"{role} is a {type(source).__name__}; it must be an array, or nested "
                        "lists of numbers")
    refuse_masked(source, role)
    return array


cdef int refuse_masked(object source, str role) except -1:
    """NumPy would drop the mask, even of an array inside a list."""
    masked = MODULES.get("numpy.ma")
    if masked is not None and holds(source, getattr(masked, "MaskedArray", ())):
        raise TypeError(f"{role} is a masked array, or holds one, and its mask would be lost; pass "
                        "its .filled(value) or its .data")
    return 0


cdef bint holds(object source, object kind) except -1:
    if not isinstance(source, (list, tuple)):
        return isinstance(source, kind)
    for item in source:
        if type(item) is not int and type(item) is not float and holds(item, kind):
            return True
    return False


cdef inline bint is_torch_tensor(object source) except -1:
    torch = MODULES.get("torch")
    return torch is not None and isinstance(source, getattr(torch, "Tensor", ()))


cdef cnp.ndarray import_torch(object tensor, str role, bint may_copy):
    torch = MODULES["torch"]
    if not tensor.is_cpu:
        raise TypeError(f"{role} is a PyTorch tensor on {tensor.device}; move it with .cpu()")
    if not may_copy and tensor.requires_grad:
        raise TypeError(f"{role} is a PyTorch tensor that requires grad; pass its .detach()")
    # Unlike DLPack, Tensor.numpy stops a later `resize_` from freeing the memory under a view.
    try:
        if tensor.dtype is not torch.bfloat16:
            return tensor.numpy(force=may_copy)
        bits = (tensor.resolve_neg() if may_copy else tensor).view(torch.int16).numpy()
    except (RuntimeError, TypeError) as error:
        raise TypeError(f"{role} is a PyTorch tensor that cannot be viewed as an array: "
                        f"{error}") from error
    return bits.view(dtype_of(BFLOAT16))
