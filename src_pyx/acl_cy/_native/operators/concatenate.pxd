from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef StatusCode plan_concatenate(const TensorInfo* inputs, int64_t count, TensorInfo* dst,
                                 int64_t axis, bint convert, Plan* plan,
                                 Status* status) noexcept nogil
cdef StatusCode plan_batch_concatenate(const TensorInfo* src, int64_t batch_offset, TensorInfo* dst,
                                       Plan* plan, Status* status) noexcept nogil
