"""A stencil step's images as a sequence of output rows."""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Step, View
from acl_cy._native.plan.stencil cimport *


cdef struct Image:
    char* start
    int64_t size  # Bytes in an element, and then from one to the next along each dimension.
    int64_t channel, x, y, z, plane, batch


cdef struct Images:
    # Channels that are not interleaved count as planes of one channel each.
    Image src, dst
    int64_t channels, width, height, depth, planes  # The output's.
    int64_t rows  # In all its images.
    const Stencil* stencil
    const char* tables


cdef struct Run:
    # Output rows that follow one another in one slice of one plane.
    int64_t y, z, count
    char* src  # The source's plane.
    char* dst  # The first row.


cdef inline Image image_of(const View* view, bint has_channels) noexcept nogil:
    cdef const int64_t* strides = &view.strides.bytes[0]
    return Image(<char*>view.offset, view.element_size,
                 strides[<int>CHANNEL] if has_channels else view.element_size, strides[<int>X],
                 strides[<int>Y], strides[<int>Z], strides[<int>CHANNEL], strides[<int>BATCH])


cdef inline void describe_images(Images* images, const Step* step, bint interleaved) noexcept nogil:
    cdef const int64_t* sizes = &step.shape.sizes[0]
    images.src = image_of(&step.operands[<int>SOURCE], interleaved)
    images.dst = image_of(&step.dst, interleaved)
    images.channels = sizes[<int>CHANNEL] if interleaved else 1
    images.planes = 1 if interleaved else sizes[<int>CHANNEL]
    images.width, images.height, images.depth = sizes[<int>X], sizes[<int>Y], sizes[<int>Z]
    images.rows = images.height * images.depth * images.planes * sizes[<int>BATCH]
    images.stencil = <const Stencil*>step.parameters
    images.tables = <const char*>step.operands[<int>TABLES].offset


cdef inline Run run_from(const Images* images, int64_t row, int64_t end) noexcept nogil:
    cdef int64_t y = row % images.height, slices = row // images.height
    cdef int64_t z = slices % images.depth, planes = slices // images.depth
    cdef int64_t plane = planes % images.planes, batch = planes // images.planes
    cdef const Image* dst = &images.dst
    return Run(y, z, min(end - row, images.height - y),
               images.src.start + plane * images.src.plane + batch * images.src.batch,
               dst.start + y * dst.y + z * dst.z + plane * dst.plane + batch * dst.batch)


cdef inline const Taps* taps_of(const Images* images, int d, int64_t i) noexcept nogil:
    cdef const Axis* axis = &images.stencil.axes[d]
    return taps_at(images.tables + axis.table, axis.pitch, i)


cdef inline int64_t row_step(const Image* image, int64_t channels) noexcept nogil:
    """Bytes from each element of a row to the next, through its channels; 0 if that varies."""
    if channels == 1:
        return image.x
    return image.channel if image.x == channels * image.channel else 0
