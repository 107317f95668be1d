"""The part of DLPack that NumPy lacks: bfloat16, which passes through it relabelled as uint16."""

import numpy as np

from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from acl_cy._native.core.dtypes cimport data_type_of, dtype_of
from acl_cy._native.core.types cimport *

cnp.import_array()

# From dlpack.h, whose major version fixes these layouts.
cdef enum:
    DL_MAJOR = 1
    DL_CPU = 1
    DL_UINT = 1
    DL_BFLOAT = 4


cdef struct DLTensor:
    void* data
    int32_t device_type
    int32_t device_id
    int32_t ndim
    uint8_t type_code
    uint8_t bits
    uint16_t lanes
    int64_t* shape
    int64_t* strides
    uint64_t byte_offset


cdef struct DLManagedTensorVersioned:
    uint32_t major
    uint32_t minor
    void* manager
    void* deleter
    uint64_t flags
    DLTensor tensor


cdef tuple HOST_DEVICES = (DL_CPU, 3, 11, 13)  # CUDA's and ROCm's pinned memory; CUDA's managed.


cdef bint relabel(object capsule, int old_code, int new_code) except -1:
    """Change the type of a 16-bit tensor if it is `old_code`, and say whether it was."""
    cdef DLManagedTensorVersioned* versioned
    cdef DLTensor* tensor = NULL
    if PyCapsule_IsValid(capsule, "dltensor"):
        tensor = <DLTensor*>PyCapsule_GetPointer(capsule, "dltensor")
    elif PyCapsule_IsValid(capsule, "dltensor_versioned"):
        versioned = <DLManagedTensorVersioned*>PyCapsule_GetPointer(capsule, "dltensor_versioned")
        tensor = &versioned.tensor if versioned.major == DL_MAJOR else NULL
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
