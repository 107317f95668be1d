from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Step


cdef StatusCode check_indices(const char* name, const Step* step, int max_threads,
                              Status* status) noexcept nogil
cdef StatusCode run_index(const char* name, const Step* step, bint fresh_output, int max_threads,
                          Status* status) noexcept nogil
