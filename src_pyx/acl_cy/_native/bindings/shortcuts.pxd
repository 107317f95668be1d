"""Small, packed NumPy arrays go straight to a kernel, since planning would be half the call.

Each function returns None for any other input, bad ones included, and the operator takes over.
"""

cimport numpy as cnp

from acl_cy._native.bindings.call cimport PyArray_CheckExact
from acl_cy._native.core.dtypes cimport data_type_of
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.tile cimport Grid, transfer_tile
from acl_cy._native.engines.worker cimport Worker, start_worker
from acl_cy._native.kernels.gather cimport Indices, gather_items, is_index_type
from acl_cy._native.kernels.move cimport Items
from acl_cy._native.plan.program cimport Instruction, Program, emit_conversion, init_program
from acl_cy._native.runtime.pool cimport empty_packed

cdef enum:
    SMALL = 4096  # Elements.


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
    cdef int64_t src_size = cnp.PyArray_ITEMSIZE(<cnp.ndarray>x), dst_size = dtype.itemsize
    cdef cnp.ndarray result = empty_packed(dtype, rank, sizes, count * dst_size)
    cdef Grid src = Grid(cnp.PyArray_BYTES(<cnp.ndarray>x), src_size, 0, src_size)
    cdef Grid dst = Grid(cnp.PyArray_BYTES(result), dst_size, 0, dst_size)
    cdef Instruction conversion
    cdef Program program
    cdef Worker worker
    init_program(&program, &conversion)
    emit_conversion(&program, source, target, policy, rounding)
    start_worker(&worker, False)
    transfer_tile(&dst, &src, count, 1, &program, &worker)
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
    if not 0 < <double>rows * count * width <= SMALL or count < min(rows // 8, 8):
        return None
    cdef int64_t size = width * cnp.PyArray_ITEMSIZE(table)
    cdef cnp.ndarray result = empty_packed(<cnp.dtype>cnp.PyArray_DESCR(table),
                                           rank - 1 + index_rank, sizes, rows * count * size)
    cdef Items items = Items(cnp.PyArray_BYTES(result), size, cnp.PyArray_BYTES(table), size, count,
                             size, False, rows, count * size, limit * size)
    cdef Indices where = Indices(cnp.PyArray_BYTES(picks), cnp.PyArray_ITEMSIZE(picks), count,
                                 count, limit)
    return result if gather_items(&items, &where) else None
