"""What a Window from a user must obey."""

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.types cimport *


cdef inline StatusCode require_window(const char* name, const Window* window,
                                      Status* status) noexcept nogil:
    cdef Dimension dim
    cdef int d
    for d in range(MAX_DIMS):
        dim = window.dims[d]
        if dim.end < dim.start or dim.step < 0 or dim.step == 0 and dim.end != dim.start:
            return fail(status, BAD_VALUE, "%s: dimension %d of the window is (%lld, %lld, %lld); "
                        "it must rise from its start to its end by a positive step", name, d,
                        <long long>dim.start, <long long>dim.end, <long long>dim.step)
    return OK
