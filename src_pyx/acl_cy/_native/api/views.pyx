"""The Cython API's version, statuses and views. acl_cy/api.pxd describes them."""

cimport numpy as cnp

from acl_cy._native.api.frame cimport TensorView, cleared, require_dimension, require_view
from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.dtypes cimport describe_array
from acl_cy._native.core.errors cimport exception_for, fail
from acl_cy._native.core.layout cimport byte_offset, clear_info, set_dense_strides
from acl_cy._native.core.types cimport *
from acl_cy._native.runtime.interop cimport as_array

cnp.import_array()

cdef api int ABI_VERSION_1 = 1


cdef api int check(const Status* status) except -1 nogil:
    if status.code == OK:
        return 0
    with gil:  # A user's kernel may have written the message.
        text = (<char*>status.message)[:MESSAGE_BYTES].partition(b"\0")[0]
        raise exception_for(status.code, text.decode(errors="replace"))


cdef api int view_array(TensorView* view, object array) except -1:
    # Converting anything else could make an array that nobody keeps alive.
    if not cnp.PyArray_Check(array):
        raise TypeError(f"view_array: array is a {type(array).__name__}; it must be a NumPy array. "
                        "Convert it with np.asarray, and keep the result while the view is in use")
    cdef cnp.ndarray plain = as_array(array, "view_array: array", False)
    if plain.ndim > MAX_DIMS:
        raise ValueError(f"view_array: array has {plain.ndim} dimensions; the limit is {MAX_DIMS}")
    describe_array(&view.info, plain)
    if view.info.data_type == UNKNOWN:
        raise TypeError(f"view_array: array has dtype {plain.dtype}, which holds Python objects; "
                        "only fixed-size types are supported")
    view.buffer = cnp.PyArray_DATA(plain)
    view.is_const = not cnp.PyArray_ISWRITEABLE(plain)
    return 0


cdef api StatusCode view_memory(TensorView* view, void* data, DataType data_type, int rank,
                                const int64_t* sizes, const int64_t* strides,
                                Status* status) noexcept nogil:
    cdef Status spare
    cdef int d
    status = cleared(status, &spare)
    if not UNKNOWN < data_type < OPAQUE:
        return fail(status, BAD_TYPE, "view_memory: data_type is %d; it must be a DataType that "
                    "has a size", <int>data_type)
    if not 0 <= rank <= MAX_DIMS or rank and sizes == NULL:
        return fail(status, BAD_VALUE, "view_memory: rank is %d; it must be from 0 to %d, with "
                    "that many sizes", rank, MAX_DIMS)
    clear_info(&view.info, data_type, size_of(data_type))
    view.info.shape.rank = rank
    for d in range(rank):
        view.info.shape.sizes[d] = sizes[d]
        view.info.strides.bytes[d] = strides[d] if strides else 0
    if strides == NULL:
        set_dense_strides(&view.info.strides, &view.info.shape, view.info.element_size)
    view.buffer = data
    view.is_const = False
    return require_view("view_memory", "the view", view, status)


cdef api StatusCode view_index(TensorView* part, const TensorView* whole, int dimension,
                               int64_t index, Status* status) noexcept nogil:
    cdef Status spare
    cdef int rank = whole.info.shape.rank, d
    status = cleared(status, &spare)
    if require_dimension("view_index", dimension, rank, status):
        return status.code
    cdef int64_t size = whole.info.shape.sizes[dimension]
    if not -size <= index < size:
        return fail(status, BAD_INDEX, "view_index: index %lld is out of range for dimension %d, "
                    "of size %lld", <long long>index, dimension, <long long>size)
    part[0] = whole[0]
    part.info.offset += (index + size if index < 0 else index) * part.info.strides.bytes[dimension]
    for d in range(dimension, rank - 1):
        part.info.shape.sizes[d] = part.info.shape.sizes[d + 1]
        part.info.strides.bytes[d] = part.info.strides.bytes[d + 1]
    part.info.shape.rank = rank - 1
    part.info.shape.sizes[rank - 1], part.info.strides.bytes[rank - 1] = 1, 0
    return OK


cdef api StatusCode view_slice(TensorView* part, const TensorView* whole, int dimension,
                               int64_t start, int64_t end, Status* status) noexcept nogil:
    cdef Status spare
    status = cleared(status, &spare)
    if require_dimension("view_slice", dimension, whole.info.shape.rank, status):
        return status.code
    cdef int64_t size = whole.info.shape.sizes[dimension]
    if not 0 <= start <= end <= size:
        return fail(status, BAD_INDEX, "view_slice: [%lld, %lld) is not a range within dimension "
                    "%d, of size %lld", <long long>start, <long long>end, dimension,
                    <long long>size)
    part[0] = whole[0]
    part.info.offset += start * part.info.strides.bytes[dimension]
    part.info.shape.sizes[dimension] = end - start
    return OK


cdef api int64_t element_offset(const TensorInfo* info, const Coordinates* at) noexcept nogil:
    return info.offset + byte_offset(&info.strides, at, info.shape.rank)
