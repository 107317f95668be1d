cimport acl_cy._native.core.types as c
from acl_cy._native.core.types cimport int64_t
from acl_cy._native.core.values cimport Value


cdef class Dimensions(Value):
    cdef c.TensorShape value  # The one struct that has a rank, so it serves all four kinds.
    cdef int64_t filler       # What an entry past the rank reads as.
    cdef int64_t lowest
    cdef int assign(self, tuple entries) except -1
    cdef tuple entries(self)


cdef class TensorShape(Dimensions):
    pass


cdef class Strides(Dimensions):
    pass


cdef class Coordinates(Dimensions):
    pass


cdef class Steps(Dimensions):
    pass


cdef class ValidRegion(Value):
    cdef Coordinates first
    cdef TensorShape extent


cdef int as_dimension(object dimension, str role) except -1
cdef tuple as_entries(const int64_t* values, int count)
cdef TensorShape wrap_shape(const c.TensorShape* shape)
cdef int require_addressable(const c.TensorShape* shape, int64_t element_size) except -1
