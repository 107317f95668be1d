from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan


cdef class Lowering:
    cdef const char* name
    cdef tuple arguments
    cdef readonly tuple slots
    cdef readonly Py_ssize_t input_count
    cdef int declare(self, const char* name, tuple arguments, Py_ssize_t outputs=*) except -1
    cdef int declare_lists(self, const char* name, Py_ssize_t inputs, Py_ssize_t outputs) except -1
    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil
