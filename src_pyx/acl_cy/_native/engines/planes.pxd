"""Two-dimensional tiles for the map and compute engines: dimension 0, and one other."""

from acl_cy._native.core.layout cimport byte_offset
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.tile cimport Grid
from acl_cy._native.engines.tiling cimport Tiling, stride_along
from acl_cy._native.plan.plan cimport Step, View

cdef enum:
    SMALL_BYTES = 4096


cdef struct Planes:
    Tiling tiling
    int down  # The second dimension.


cdef void choose_planes(Planes* planes, const Step* step, bint writes_runs) noexcept nogil


cdef inline Grid grid_of(const View* view, const Coordinates* at,
                         const Planes* planes) noexcept nogil:
    return Grid(<char*>view.offset + byte_offset(&view.strides, at, planes.tiling.rank),
                view.strides.bytes[0], stride_along(&view.strides, planes.down), view.element_size)


cdef inline bint is_one_tile(const Step* step) noexcept nogil:
    """Whether a simplified step is too small to be worth tiling."""
    return (step.shape.rank <= 2
            and step.shape.sizes[0] * step.shape.sizes[1] * step.dst.element_size <= SMALL_BYTES)


cdef inline Grid whole_grid(const View* view) noexcept nogil:
    return Grid(<char*>view.offset, view.strides.bytes[0], view.strides.bytes[1], view.element_size)
