"""The CPU as a Backend."""

from acl_cy._native.core.errors cimport clear_status


cdef class HostBackend(Backend):
    def __cinit__(self):
        self.name = "CPU"

    cdef int execute(self, Plan* plan, const TensorPack* pack, bint fresh_output) except -1:
        cdef Status status
        clear_status(&status, False)
        return execute_on_host(plan, pack, fresh_output, &status)


HOST = HostBackend()
