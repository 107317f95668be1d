"""The CPU executor."""

from acl_cy._native.core.errors cimport fail


cdef StatusCode execute(Plan* plan, const TensorPack* pack, bint fresh_output, int max_threads,
                        Status* status) noexcept nogil:
    return fail(status, UNSUPPORTED, "the CPU engines are not written yet")
