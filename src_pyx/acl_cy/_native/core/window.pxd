cimport acl_cy._native.core.types as c
from acl_cy._native.core.types cimport int64_t
from acl_cy._native.core.values cimport Value


cdef class Dimension(Value):
    cdef c.Dimension value


cdef class Window(Value):
    cdef c.Window value
    cdef int rank(self) noexcept


cdef Window wrap_window(const c.Window* window)
