cimport numpy as cnp


cdef cnp.ndarray as_array(object source, str role, bint may_copy)
cdef cnp.ndarray import_dlpack(object source, str role)
cdef object export_dlpack(cnp.ndarray array, dict options)
