"""Other libraries' arrays as NumPy arrays, and ours as theirs."""

import sys

import numpy as np

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from acl_cy._native.core.dtypes cimport data_type_of, dtype_of
from acl_cy._native.core.types cimport BFLOAT16

cnp.import_array()

# A library that has not been imported has made no arrays, so none is imported to recognise them.
cdef dict MODULES = sys.modules


cdef cnp.ndarray as_array(object source, str role, bint may_copy):
    """View `source` in place. Only with `may_copy` are lists and scalars accepted.

    `role` starts each error message: "cast: x", say.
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
    """Unlike DLPack, Tensor.numpy stops a later `resize_` from freeing the memory under a view."""
    torch = MODULES["torch"]
    if not tensor.is_cpu:
        raise TypeError(f"{role} is a PyTorch tensor on {tensor.device}; move it with .cpu()")
    if may_copy and tensor.requires_grad:
        tensor = tensor.detach()
    try:
        if tensor.dtype is not torch.bfloat16:
            return tensor.numpy(force=True) if may_copy else tensor.numpy()
        if tensor.requires_grad:
            raise RuntimeError("it requires grad; use .detach()")
        bits = (tensor.resolve_neg() if may_copy else tensor).view(torch.int16).numpy()
    except (RuntimeError, TypeError) as error:
        raise TypeError(f"{role} is a PyTorch tensor that cannot be viewed as an array: "
                        f"{error}") from error
    return bits.view(dtype_of(BFLOAT16))


# NumPy does all of DLPack but bfloat16, which passes through it relabelled as uint16.

cdef enum:
    DL_UINT = 1
    DL_BFLOAT = 4

cdef tuple HOST_DEVICES = (1, 3, 11, 13)  # The CPU; CUDA's and ROCm's pinned memory; CUDA managed.


cdef struct DLTensorHead:
    void* data
    int32_t device_type
    int32_t device_id
    int32_t ndim
    uint8_t type_code
    uint8_t bits
    uint16_t lanes


cdef struct DLManagedTensorVersionedHead:
    uint32_t major
    uint32_t minor
    void* manager
    void* deleter
    uint64_t flags
    DLTensorHead tensor


cdef bint relabel(object capsule, int old_code, int new_code) except -1:
    """Change the type of a 16-bit tensor if it is `old_code`, and say whether it was."""
    cdef DLManagedTensorVersionedHead* versioned
    cdef DLTensorHead* tensor = NULL
    if PyCapsule_IsValid(capsule, "dltensor"):
        tensor = <DLTensorHead*>PyCapsule_GetPointer(capsule, "dltensor")
    elif PyCapsule_IsValid(capsule, "dltensor_versioned"):
        versioned = <DLManagedTensorVersionedHead*>PyCapsule_GetPointer(capsule,
                                                                        "dltensor_versioned")
        tensor = &versioned.tensor if versioned.major == 1 else NULL
    if tensor == NULL or tensor.type_code != old_code or tensor.bits != 16:
        return False
    tensor.type_code = new_code
    return True


cdef class Relabelling:
    """A DLPack producer that offers another's bfloat16 as uint16."""

    cdef object source
    cdef bint was_bfloat16

    def __dlpack__(self, **options):
        capsule = self.source.__dlpack__(**options)
        self.was_bfloat16 = relabel(capsule, DL_BFLOAT, DL_UINT)
        return capsule


cdef int require_host_memory(object source, str role) except -1:
    device = source.__dlpack_device__()[0]
    if device not in HOST_DEVICES:
        raise TypeError(f"{role} is a {type(source).__name__} on DLPack device type {int(device)}; "
                        "it must be in the CPU's memory")
    return 0


cdef cnp.ndarray import_dlpack(object source, str role):
    """View a DLPack producer's memory."""
    if not hasattr(source, "__dlpack_device__"):
        raise TypeError(f"{role} is a {type(source).__name__}, which does not speak DLPack")
    if cnp.PyArray_Check(source) or is_torch_tensor(source):
        return as_array(source, role, may_copy=False)
    require_host_memory(source, role)
    cdef Relabelling producer = Relabelling()
    producer.source = source
    try:
        array = np.from_dlpack(producer)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"{role} cannot be shared through DLPack: {error}") from error
    return array.view(dtype_of(BFLOAT16)) if producer.was_bfloat16 else array


cdef object export_dlpack(cnp.ndarray array, dict options):
    """`array.__dlpack__(**options)`."""
    if data_type_of(array.dtype) != BFLOAT16 or not array.dtype.isnative:
        return array.__dlpack__(**options)
    capsule = array.view(np.uint16).__dlpack__(**options)
    relabel(capsule, DL_UINT, DL_BFLOAT)
    return capsule
