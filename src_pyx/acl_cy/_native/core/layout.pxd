"""Shapes and strides, without the GIL."""

from acl_cy._native.core.types cimport *


cdef inline int64_t magnitude(int64_t value) noexcept nogil:
    return -value if value < 0 else value


cdef inline int64_t ceil_div(int64_t value, int64_t divisor) noexcept nogil:
    return (value + divisor - 1) // divisor


cdef inline void clear_shape(TensorShape* shape, int rank) noexcept nogil:
    cdef int d
    for d in range(MAX_DIMS):
        shape.sizes[d] = 1
    shape.rank = rank


cdef inline void clear_strides(Strides* strides) noexcept nogil:
    cdef int d
    for d in range(MAX_DIMS):
        strides.bytes[d] = 0


cdef inline void clear_info(TensorInfo* info, DataType type, int64_t element_size) noexcept nogil:
    """Describe a tensor whose shape is not configured yet."""
    clear_shape(&info.shape, NOT_CONFIGURED)
    clear_strides(&info.strides)
    info.offset = 0
    info.element_size = element_size
    info.data_type = type
    info.byte_swapped = False
    info.quantization = QuantizationInfo(NULL, NULL, 0, 0)


cdef inline bint is_configured(const TensorInfo* info) noexcept nogil:
    return info.shape.rank != NOT_CONFIGURED


cdef inline int64_t element_count(const TensorShape* shape) noexcept nogil:
    cdef int64_t count = 1
    cdef int d
    for d in range(shape.rank):
        count *= shape.sizes[d]
    return count


cdef inline bint same_sizes(const TensorShape* a, const TensorShape* b) noexcept nogil:
    """Equality that ignores trailing 1s."""
    cdef int d
    for d in range(max(a.rank, b.rank)):
        if a.sizes[d] != b.sizes[d]:
            return False
    return True


cdef inline void set_dense_strides(Strides* strides, const TensorShape* shape,
                                   int64_t element_size) noexcept nogil:
    cdef int d
    clear_strides(strides)
    for d in range(shape.rank):
        strides.bytes[d] = element_size
        element_size *= max(shape.sizes[d], 1)


cdef inline int64_t byte_offset(const Strides* strides, const Coordinates* at,
                                int rank) noexcept nogil:
    cdef int64_t offset = 0
    cdef int d
    for d in range(rank):
        offset += at.values[d] * strides.bytes[d]
    return offset


cdef inline void order_by_stride(int* order, const Strides* strides, int rank) noexcept nogil:
    """List the dimensions in memory order, fastest first. Ties keep their order."""
    cdef int d, place
    for d in range(rank):
        place = d
        while place and magnitude(strides.bytes[order[place - 1]]) > magnitude(strides.bytes[d]):
            order[place] = order[place - 1]
            place -= 1
        order[place] = d


cdef inline bint is_in_order(const TensorInfo* info) noexcept nogil:
    """Whether strides grow with the dimension, as in C order."""
    cdef int d
    for d in range(1, info.shape.rank):
        if magnitude(info.strides.bytes[d]) < magnitude(info.strides.bytes[d - 1]):
            return False
    return True


cdef inline void set_strides_like(TensorInfo* dst, const TensorInfo* src) noexcept nogil:
    """Lay a tensor out densely, in the memory order of another of its shape.

    Broadcast and unit dimensions have no order of their own, so they keep their places.
    """
    cdef int places[MAX_DIMS]
    cdef int order[MAX_DIMS]
    cdef Strides ordered
    cdef int64_t stride = dst.element_size
    cdef int count = 0, taken = 0, d, next
    for d in range(src.shape.rank):
        if src.shape.sizes[d] > 1 and src.strides.bytes[d]:
            places[count] = d
            ordered.bytes[count] = src.strides.bytes[d]
            count += 1
    order_by_stride(order, &ordered, count)
    for d in range(src.shape.rank):
        next = d
        if taken < count and places[taken] == d:
            next = places[order[taken]]
            taken += 1
        dst.strides.bytes[next] = stride
        stride *= max(src.shape.sizes[next], 1)


cdef inline bint may_overlap_itself(const TensorInfo* info) noexcept nogil:
    """False when each dimension steps clear of all the faster ones, as in any slice."""
    cdef int order[MAX_DIMS]
    cdef int64_t reach = info.element_size, stride, size
    cdef int d
    order_by_stride(order, &info.strides, info.shape.rank)
    for d in range(info.shape.rank):
        stride = magnitude(info.strides.bytes[order[d]])
        size = info.shape.sizes[order[d]]
        if size > 1 and stride < reach:
            return element_count(&info.shape) != 0
        reach += stride * (size - 1)
    return False
