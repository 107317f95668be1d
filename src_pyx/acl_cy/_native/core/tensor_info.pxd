cimport acl_cy._native.core.types as c
from acl_cy._native.core.dimensions cimport ValidRegion
from acl_cy._native.core.types cimport int64_t
from acl_cy._native.core.values cimport BorderSize, QuantizationInfo


cdef class ITensorInfo:
    cdef ValidRegion region  # None for the whole tensor.
    cdef TensorInfo root(self)
    cdef QuantizationInfo describe(self, c.TensorInfo* info)
    cdef int reshape(self, const c.TensorShape* shape) except -1


cdef enum Origin:  # What decided the strides.
    COMPUTED  # The shape and the padding.
    GIVEN     # The caller.
    ADOPTED   # The memory that the tensor holds now.


cdef class TensorInfo(ITensorInfo):
    cdef c.TensorInfo value
    cdef int64_t size
    cdef Origin origin
    cdef BorderSize border
    cdef QuantizationInfo quantization  # Owns the lists in `value`.
    cdef object opaque_dtype
    cdef object layout
    cdef bint resizable, paddings_locked, constant
    cdef bint allocated  # A tensor's memory depends on this layout, so it cannot be made resizable.

    cdef int require_resizable(self, str change) except -1
    cdef int lay_out(self, const c.TensorShape* shape, int64_t element_size,
                     BorderSize padding) except -1
    cdef int set_strides(self, object strides, object offset, object total_size) except -1
    cdef int retype(self, object data_type, object num_channels) except -1
    cdef int adopt(self, const c.TensorInfo* info, object dtype) except -1
    cdef int release(self) except -1
    cdef TensorInfo copy(self)
    cdef dict arguments(self)


cdef class SubTensorInfo(ITensorInfo):
    cdef readonly TensorInfo parent
    cdef readonly bint extend_parent
    cdef c.TensorShape shape
    cdef c.Coordinates anchor
