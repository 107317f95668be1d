cimport numpy as cnp


cdef cnp.ndarray as_array(object source, str role, bint may_copy)
