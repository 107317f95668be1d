from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef StatusCode plan_cast(const TensorInfo* src, TensorInfo* dst, ConvertPolicy policy,
                          RoundingPolicy rounding, Plan* plan, Status* status) noexcept nogil
