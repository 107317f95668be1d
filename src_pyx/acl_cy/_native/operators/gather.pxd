from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef StatusCode plan_gather(const TensorInfo* src, const TensorInfo* indices, TensorInfo* dst,
                            int64_t axis, Plan* plan, Status* status) noexcept nogil
