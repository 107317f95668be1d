"""The Cython API's windows. acl_cy/api.pxd describes them."""

from acl_cy._native.api.frame cimport cleared, require_dimension
from acl_cy._native.api.window_rules cimport require_window
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.iteration cimport advance, num_iterations_total, seek, split_dimension
from acl_cy._native.core.types cimport *


cdef api Window max_window(const TensorShape* shape) noexcept nogil:
    cdef Window window
    cdef int d
    for d in range(MAX_DIMS):
        window.dims[d] = Dimension(0, shape.sizes[d] if d < shape.rank else 1, 1)
    return window


cdef api int64_t num_iterations(const Window* window) noexcept nogil:
    cdef Status ignored
    return 0 if require_window("", window, &ignored) else num_iterations_total(window)


cdef api StatusCode split_window(Window* part, const Window* whole, int dimension, int64_t index,
                                 int64_t count, Status* status) noexcept nogil:
    cdef Status spare
    status = cleared(status, &spare)
    if (require_dimension("split_window", dimension, MAX_DIMS, status)
            or require_window("split_window", whole, status)):
        return status.code
    if not 0 <= index < count:
        return fail(status, BAD_INDEX, "split_window: index %lld is out of range for %lld parts",
                    <long long>index, <long long>count)
    part[0] = whole[0]
    part.dims[dimension] = split_dimension(part.dims[dimension], index, count)
    return OK


cdef api bint first_position(Coordinates* at, const Window* window) noexcept nogil:
    seek(at, window, 0)
    return num_iterations(window) != 0


cdef api bint next_position(Coordinates* at, const Window* window) noexcept nogil:
    return advance(at, window, MAX_DIMS)
