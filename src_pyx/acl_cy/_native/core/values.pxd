cimport acl_cy._native.core.types as c
from acl_cy._native.core.types cimport int32_t, int64_t

cdef extern from *:
    # The bound on sizes, coordinates and byte counts. A sum of a few of them cannot overflow.
    const int64_t LIMIT "(1LL << 60)"


cdef int64_t in_range(object value, int64_t low, int64_t high, str role) except? -1


cdef class Value:
    cdef tuple fields(self)


cdef class BorderSize(Value):
    cdef readonly int64_t top, right, bottom, left


cdef class QuantizationInfo(Value):
    cdef c.QuantizationInfo value
    cdef bytes scale_bytes
    cdef bytes offset_bytes


cdef QuantizationInfo copy_quantization(const c.QuantizationInfo* borrowed)


cdef class Status(Value):
    cdef readonly object error_code
    cdef readonly str error_description
    cdef object exception_type


cdef Status wrap_status(const c.Status* status)
