"""NumPy's dtypes and arrays in the core types' terms."""

cimport numpy as cnp
from cpython.object cimport Py_TYPE

from acl_cy._native.core.layout cimport clear_info
from acl_cy._native.core.types cimport *


cdef cnp.dtype parse_dtype(object spelling, str role)
cdef cnp.dtype dtype_of(DataType type)
cdef DataType uncommon_data_type(cnp.dtype dtype) except? UNKNOWN


cdef inline cnp.dtype as_dtype(object spelling, str role="dtype"):
    """`np.dtype(spelling)`, which also knows "bfloat16" before ml_dtypes is imported."""
    if Py_TYPE(<object>Py_TYPE(spelling)) == Py_TYPE(cnp.dtype):
        return <cnp.dtype>spelling
    return parse_dtype(spelling, role)


cdef inline DataType data_type_of(cnp.dtype dtype) except? UNKNOWN:
    """OPAQUE for a type that can only be moved, UNKNOWN for one that holds references."""
    cdef int number = dtype.type_num
    if number == cnp.NPY_FLOAT:
        return F32
    if number == cnp.NPY_DOUBLE:
        return F64
    if number == cnp.NPY_FLOAT16:
        return F16
    if number == cnp.NPY_BOOL:
        return BOOL
    if number == cnp.NPY_UBYTE:
        return U8
    if number == cnp.NPY_BYTE:
        return S8
    if number == cnp.NPY_USHORT:
        return U16
    if number == cnp.NPY_SHORT:
        return S16
    if number == cnp.NPY_UINT:
        return U32
    if number == cnp.NPY_INT:
        return S32
    if number == cnp.NPY_ULONG or number == cnp.NPY_ULONGLONG:
        return U64
    if number == cnp.NPY_LONG or number == cnp.NPY_LONGLONG:
        return S64
    return uncommon_data_type(dtype)


cdef inline int describe_dtype(TensorInfo* info, cnp.dtype dtype) except -1:
    """Describe a tensor of this type whose shape is not configured yet."""
    clear_info(info, data_type_of(dtype), dtype.itemsize)
    info.byte_swapped = not cnp.PyArray_ISNBO(dtype.byteorder) and info.data_type != OPAQUE
    return 0


cdef inline int describe_array(TensorInfo* info, cnp.ndarray array) except -1:
    """Describe an array of at most MAX_DIMS dimensions. Its buffer starts at PyArray_DATA."""
    cdef int rank = cnp.PyArray_NDIM(array), d
    describe_dtype(info, <cnp.dtype>cnp.PyArray_DESCR(array))
    info.shape.rank = rank
    for d in range(rank):
        info.shape.sizes[d] = cnp.PyArray_DIM(array, rank - 1 - d)
        info.strides.bytes[d] = cnp.PyArray_STRIDE(array, rank - 1 - d)
    return 0
