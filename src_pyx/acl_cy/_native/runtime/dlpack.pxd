cimport numpy as cnp


cdef int require_host_memory(object source, str role) except -1
cdef cnp.ndarray import_dlpack(object source, str role)
cdef object export_dlpack(cnp.ndarray array, dict options)
