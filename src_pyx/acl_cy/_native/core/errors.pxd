"""Filling a Status without the GIL, and raising it with."""

from acl_cy._native.core.types cimport *


cdef struct Text:
    char chars[128]


cdef StatusCode fail(Status* status, StatusCode code, const char* format, ...) noexcept nogil
cdef Text shape_text(const Status* status, const TensorShape* shape) noexcept nogil
cdef Text type_text(const Status* status, const TensorInfo* info) noexcept nogil
cdef object exception_for(StatusCode code, str message)
cdef int raise_status(const Status* status) except -1


cdef inline void clear_status(Status* status, bint numpy_order) noexcept nogil:
    status.code = OK
    status.numpy_order = numpy_order
    status.message[0] = 0
