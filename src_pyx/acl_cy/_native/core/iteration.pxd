"""Walking and splitting a Window, without the GIL."""

from acl_cy._native.core.layout cimport ceil_div
from acl_cy._native.core.types cimport *


cdef inline void cover_shape(Window* window, const TensorShape* shape) noexcept nogil:
    cdef int d
    for d in range(MAX_DIMS):
        window.dims[d] = Dimension(0, shape.sizes[d], 1)


cdef inline int64_t num_iterations(const Dimension* dim) noexcept nogil:
    """A last step that passes the end counts. A broadcast dimension, of step 0, counts once."""
    return ceil_div(dim.end - dim.start, dim.step) if dim.step else 1


cdef inline int64_t num_iterations_total(const Window* window) noexcept nogil:
    cdef int64_t total = 1
    cdef int d
    for d in range(MAX_DIMS):
        total *= num_iterations(&window.dims[d])
    return total


cdef inline Dimension split_dimension(Dimension dim, int64_t part, int64_t parts) noexcept nogil:
    """One of `parts` nearly equal shares. The first ones take the remainder."""
    cdef int64_t total = num_iterations(&dim)
    cdef int64_t share = total // parts, spare = total % parts
    cdef int64_t start = min(dim.end, dim.start + (part * share + min(part, spare)) * dim.step)
    return Dimension(start, min(dim.end, start + (share + (part < spare)) * dim.step), dim.step)


cdef inline void seek(Coordinates* at, const Window* window, int64_t iteration) noexcept nogil:
    """Go to an iteration by number, dimension 0 counting fastest."""
    cdef int64_t count
    cdef int d
    for d in range(MAX_DIMS):
        at.values[d] = window.dims[d].start
        if iteration:
            count = num_iterations(&window.dims[d])
            at.values[d] += iteration % count * window.dims[d].step
            iteration //= count


cdef inline bint advance(Coordinates* at, const Window* window, int rank) noexcept nogil:
    """Step the lowest `rank` dimensions like an odometer. False once they have all wrapped."""
    cdef int d
    for d in range(rank):
        at.values[d] += window.dims[d].step
        if at.values[d] < window.dims[d].end:
            return True
        at.values[d] = window.dims[d].start
    return False
