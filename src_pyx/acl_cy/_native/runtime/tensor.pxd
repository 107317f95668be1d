cimport acl_cy._native.core.types as c
from acl_cy._native.core.tensor_info cimport ITensorInfo, TensorInfo
from acl_cy._native.core.types cimport int64_t
from acl_cy._native.runtime.backend cimport ITensor


cdef class BaseTensor(ITensor):
    cdef readonly ITensorInfo info
    cdef BaseTensor parent  # A sub-tensor's. The rest of the fields are then the parent's.
    cdef object memory      # Keeps `buffer` alive. None while there is no memory.
    cdef void* buffer
    cdef bint read_only
    cdef object __weakref__

    cdef int set_info(self, ITensorInfo info) except -1
    cdef int set_parent(self, BaseTensor parent, object shape, object coords,
                        bint extend_parent) except -1
    cdef TensorInfo own_info(self, str action)
    cdef int64_t bytes_needed(self, str action) except -1
    cdef int attach(self, object memory, void* buffer, int64_t size, bint read_only) except -1


cdef inline BaseTensor memory_holder(BaseTensor tensor):
    return tensor if tensor.parent is None else tensor.parent


cdef class TensorPack:
    cdef dict tensors
    cdef set const_slots


cdef BaseTensor as_tensor(object candidate, str role)
