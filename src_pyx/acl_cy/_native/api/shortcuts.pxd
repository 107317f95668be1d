"""Small, packed views skip the Plan.

Each function returns False, having written nothing, for any other views, bad ones included, and
the operator takes over.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from acl_cy._native.api.frame cimport TensorView
from acl_cy._native.core.data_type cimport size_of, storage_type
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.packed cimport SMALL, convert_packed, gather_packed, suits_gather
from acl_cy._native.kernels.gather cimport Indices, are_in_range, is_index_type
from acl_cy._native.plan.plan cimport INLINE_PIECES

cdef enum:
    FEW_ROWS = 16


cdef struct Run:
    char* start
    int64_t size


cdef inline bint is_packed(Run* run, const TensorView* view) noexcept nogil:
    """Whether a view is one run, not empty, of plain numbers in the host's byte order."""
    if view == NULL or view.buffer == NULL:
        return False
    cdef const TensorInfo* info = &view.info
    if (not UNKNOWN < info.data_type < OPAQUE or storage_type(info.data_type) != info.data_type
            or info.element_size != size_of(info.data_type) or info.byte_swapped
            or not 0 <= info.shape.rank <= MAX_DIMS):
        return False
    cdef int64_t size = info.element_size, length
    cdef int d
    for d in range(info.shape.rank):
        length = info.shape.sizes[d]
        if length != 1:
            # With both factors below 2**31, their product cannot overflow.
            if length < 1 or info.strides.bytes[d] != size or <uint64_t>(length | size) >> 31:
                return False
            size *= length
    run[0] = Run(<char*>view.buffer + info.offset, size)
    return True


cdef inline bint is_small_output(Run* run, const TensorView* dst) noexcept nogil:
    return is_packed(run, dst) and not dst.is_const and run.size <= SMALL * dst.info.element_size


cdef inline bint is_input(Run* run, const TensorView* view, const Run* output) noexcept nogil:
    return is_packed(run, view) and (run.start + run.size <= output.start
                                     or output.start + output.size <= run.start)


cdef inline int64_t shared_elements(const TensorView* a, int a_start, const TensorView* b,
                                    int b_start, int rank) noexcept nogil:
    """The elements in `rank` dimensions of each view, or 0 if their sizes differ."""
    cdef int64_t count = 1
    cdef int d
    for d in range(rank):
        if a.info.shape.sizes[a_start + d] != b.info.shape.sizes[b_start + d]:
            return 0
        count *= a.info.shape.sizes[a_start + d]
    return count


cdef inline bint small_cast(const TensorView* src, const TensorView* dst, ConvertPolicy policy,
                            RoundingPolicy rounding) noexcept nogil:
    cdef Run result, values
    if not (is_small_output(&result, dst) and is_input(&values, src, &result)
            and src.info.shape.rank == dst.info.shape.rank):
        return False
    cdef int64_t count = shared_elements(src, 0, dst, 0, src.info.shape.rank)
    if count:
        convert_packed(result.start, dst.info.data_type, values.start, src.info.data_type, count,
                       policy, rounding)
    return count != 0


cdef inline bint small_gather(const TensorView* src, const TensorView* indices,
                              const TensorView* dst, int axis) noexcept nogil:
    cdef Run result, table, picks
    if not (is_small_output(&result, dst) and is_input(&table, src, &result)
            and is_input(&picks, indices, &result)):
        return False
    cdef int rank = src.info.shape.rank, index_rank = indices.info.shape.rank
    if not (0 <= axis < rank and dst.info.shape.rank == rank - 1 + index_rank
            and src.info.data_type == dst.info.data_type and is_index_type(indices.info.data_type)):
        return False
    cdef int64_t width = shared_elements(src, 0, dst, 0, axis)
    cdef int64_t count = shared_elements(indices, 0, dst, axis, index_rank)
    cdef int64_t rows = shared_elements(src, axis + 1, dst, axis + index_rank, rank - 1 - axis)
    cdef Indices where = Indices(picks.start, indices.info.element_size, count, count,
                                 src.info.shape.sizes[axis])
    return (suits_gather(rows, count, width) and are_in_range(&where)
            and gather_packed(result.start, table.start, &where, rows,
                              width * src.info.element_size))


cdef inline bint small_concatenate(const TensorView* inputs, int64_t count, const TensorView* dst,
                                   int axis) noexcept nogil:
    cdef Run result
    cdef Run parts[INLINE_PIECES]
    if not (is_small_output(&result, dst) and 0 < count <= INLINE_PIECES
            and 0 <= axis < dst.info.shape.rank):
        return False
    cdef int rank = dst.info.shape.rank
    cdef int64_t length = 0, width = 0, rows = 0, size, i, row
    cdef const TensorView* src
    for i in range(count):
        src = &inputs[i]
        if not (is_input(&parts[i], src, &result) and src.info.shape.rank == rank
                and src.info.data_type == dst.info.data_type):
            return False
        width = shared_elements(src, 0, dst, 0, axis)
        rows = shared_elements(src, axis + 1, dst, axis + 1, rank - 1 - axis)
        if width == 0 or not 0 < rows <= FEW_ROWS:
            return False
        length += src.info.shape.sizes[axis]
    if length != dst.info.shape.sizes[axis]:
        return False
    for row in range(rows):
        for i in range(count):
            size = inputs[i].info.shape.sizes[axis] * width * dst.info.element_size
            memcpy(result.start, parts[i].start + row * size, size)
            result.start += size
    return True
