cimport acl_cy._native.core.types as c
from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.runtime.tensor cimport BaseTensor


cdef class DeviceTensor(BaseTensor):
    cdef c.int64_t origin  # Where in the storage the buffer that the info describes begins.
    cdef int hold(self, Storage storage, c.int64_t origin, bint read_only) except -1
