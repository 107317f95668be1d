from libc.stdint cimport uint64_t


cdef uint64_t add(object target) except 0
cdef object find(uint64_t handle, type kind, str argument)
cdef object remove(uint64_t handle, type kind, str argument)
