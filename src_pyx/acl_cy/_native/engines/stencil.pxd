from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Step


cdef StatusCode run_stencil(const char* name, const Step* step, int max_threads,
                            Status* status) noexcept nogil
