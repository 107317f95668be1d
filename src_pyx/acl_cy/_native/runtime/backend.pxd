"""What the bindings need of a backend and of its tensors."""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef class Backend:
    cdef readonly str name
    cdef ITensor empty(self, const TensorInfo* info, object dtype, ITensor like)
    cdef StatusCode check(self, const Plan* plan, Status* status) except? OK
    cdef int prepare(self, const Plan* plan) except -1
    cdef int execute(self, Plan* plan, const TensorPack* pack, bint fresh_output) except -1


cdef class ITensor:
    cdef Backend backend
    cdef object describe(self, TensorInfo* info)
    cdef object bind(self, TensorInfo* info, PackEntry* entry)
