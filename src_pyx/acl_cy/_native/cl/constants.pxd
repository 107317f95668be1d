cimport cython
from libc.stdint cimport int64_t

from acl_cy._native.cl.storage cimport Storage


@cython.final
cdef class ConstantCache:
    cdef object start_upload
    cdef dict uploads
    cdef readonly int64_t upload_count
    cdef Storage find(self, const void* constants, int64_t size)
