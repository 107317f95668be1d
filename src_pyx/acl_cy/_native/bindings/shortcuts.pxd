"""Small, packed NumPy arrays go straight to a kernel, since planning would be half the call.

Each function returns None for any other input, bad ones included, and the operator takes over.
"""

cimport numpy as cnp

from acl_cy._native.bindings.call cimport PyArray_CheckExact
from acl_cy._native.core.dtypes cimport data_type_of
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.packed cimport SMALL, convert_packed, gather_packed, suits_gather
from acl_cy._native.kernels.gather cimport Indices, is_index_type
from acl_cy._native.runtime.pool cimport empty_packed


cdef inline DataType plain_type(cnp.dtype dtype) except? UNKNOWN:
    """UNKNOWN for all but numbers in the host's byte order."""
    cdef DataType type = data_type_of(dtype)
    return type if type != OPAQUE and cnp.PyArray_ISNBO(dtype.byteorder) else UNKNOWN


cdef inline DataType packed_type(object x) except? UNKNOWN:
    if (PyArray_CheckExact(x) and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>x)
            and cnp.PyArray_NDIM(<cnp.ndarray>x) <= MAX_DIMS):
        return plain_type(<cnp.dtype>cnp.PyArray_DESCR(<cnp.ndarray>x))
    return UNKNOWN


cdef inline int64_t copy_sizes(cnp.npy_intp* sizes, cnp.ndarray x, int start, int end) noexcept:
    """Returns their product."""
    cdef int64_t count = 1
    cdef int axis
    for axis in range(start, end):
        sizes[axis - start] = cnp.PyArray_DIM(x, axis)
        count *= sizes[axis - start]
    return count


cdef inline cnp.ndarray small_cast(object x, cnp.dtype dtype, ConvertPolicy policy,
                                   RoundingPolicy rounding):
    cdef DataType source = packed_type(x), target = plain_type(dtype)
    if source == UNKNOWN or target == UNKNOWN:
        return None
    cdef cnp.npy_intp sizes[MAX_DIMS]
    cdef int rank = cnp.PyArray_NDIM(<cnp.ndarray>x)
    cdef int64_t count = copy_sizes(sizes, <cnp.ndarray>x, 0, rank)
    if not 0 < count <= SMALL:
        return None
    cdef cnp.ndarray result = empty_packed(dtype, rank, sizes, count * dtype.itemsize)
    convert_packed(cnp.PyArray_BYTES(result), target, cnp.PyArray_BYTES(<cnp.ndarray>x), source,
                   count, policy, rounding)
    return result


cdef inline cnp.ndarray small_gather(object x, object indices, int64_t axis):
    if packed_type(x) == UNKNOWN or not is_index_type(packed_type(indices)):
        return None
    cdef cnp.ndarray table = <cnp.ndarray>x, picks = <cnp.ndarray>indices
    cdef int rank = cnp.PyArray_NDIM(table), index_rank = cnp.PyArray_NDIM(picks)
    axis += rank if axis < 0 else 0
    if not 0 <= axis < rank or rank - 1 + index_rank > MAX_DIMS:
        return None
    cdef cnp.npy_intp sizes[MAX_DIMS]
    cdef int64_t rows = copy_sizes(sizes, table, 0, axis), limit = cnp.PyArray_DIM(table, axis)
    cdef int64_t count = copy_sizes(sizes + axis, picks, 0, index_rank)
    cdef int64_t width = copy_sizes(sizes + axis + index_rank, table, axis + 1, rank)
    if not suits_gather(rows, count, width):
        return None
    cdef int64_t size = width * cnp.PyArray_ITEMSIZE(table)
    cdef cnp.ndarray result = empty_packed(<cnp.dtype>cnp.PyArray_DESCR(table),
                                           rank - 1 + index_rank, sizes, rows * count * size)
    cdef Indices where = Indices(cnp.PyArray_BYTES(picks), cnp.PyArray_ITEMSIZE(picks), count,
                                 count, limit)
    if gather_packed(cnp.PyArray_BYTES(result), cnp.PyArray_BYTES(table), &where, rows, size):
        return result
    return None
