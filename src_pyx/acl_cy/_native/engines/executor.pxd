from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef StatusCode execute(Plan* plan, const TensorPack* pack, bint fresh_output, int max_threads,
                        Status* status) noexcept nogil
