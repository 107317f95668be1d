cimport cython
from libc.stdint cimport int64_t

from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.plan.plan cimport Lookup, Span


@cython.final
cdef class Check:
    cdef object page
    cdef void* page_handle
    cdef int slot
    cdef bytes operator  # A copy: the check may outlive the operator's own name.
    cdef bint is_signed, settled, reported
    cdef str failure
    cdef list thread_failures


@cython.final
cdef class FaultLog:
    cdef object new_page, read_page
    cdef object page
    cdef void* page_handle
    cdef int used
    cdef list pending
    cdef Check reserve(self, const char* operator, const Lookup* lookup)
    cdef int submit(self, Check check) except -1
    cpdef int settle(self) except -1
    cdef int mark(self, Storage storage, Span span, int64_t size, set checks) except -1


cdef int collect_checks(Storage storage, Span span, set checks) except -1
