cimport numpy as cnp

from acl_cy._native.core.types cimport *


cdef cnp.ndarray empty_array(const TensorInfo* info, cnp.dtype dtype)
cdef cnp.ndarray empty_packed(cnp.dtype dtype, int rank, cnp.npy_intp* sizes, size_t size)
cdef cnp.ndarray zeroed_bytes(int64_t size)
