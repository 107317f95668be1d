from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef class Lowering:
    cdef readonly tuple slots
    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil
