"""The rules that operators share. Each takes the operator's name, for its messages."""

from acl_cy._native.core.data_type cimport is_integer, is_quantized, size_of
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport element_count, is_configured, may_overlap_itself, same_sizes
from acl_cy._native.core.types cimport *

cdef enum:
    ADDRESS_BITS = 44  # Refusing 16 TiB at once spares an operator from planning for it.

cdef extern from * nogil:
    bint product_overflows "__builtin_mul_overflow"(int64_t a, int64_t b, int64_t* product)


cdef inline StatusCode require_described(const char* name, const char* argument,
                                         const TensorInfo* info, Status* status) noexcept nogil:
    if not is_configured(info):
        return fail(status, BAD_VALUE, "%s: %s has no shape; describe it first", name, argument)
    if info.data_type == UNKNOWN:
        return fail(status, BAD_TYPE, "%s: %s has no data type; describe it first", name, argument)
    return OK


cdef inline int resolve_axis(const char* name, int64_t axis, const TensorShape* shape, int limit,
                             Status* status) noexcept nogil:
    """The dimension, below `limit`, that the caller means by `axis`; or -1, with a failed status.

    This is the one place where NumPy's axes are reversed.
    """
    cdef int rank = max(shape.rank, 1)
    if not -rank <= axis < limit:
        fail(status, BAD_AXIS, "%s: axis %lld is out of range for shape %s; it must be in [%d, %d]",
             name, <long long>axis, shape_text(status, shape).chars, -rank, limit - 1)
        return -1
    if status.numpy_order:
        return -1 - axis if axis < 0 else rank - 1 - axis
    if axis < 0 and rank > 1 and shape.sizes[rank - 1] == 1:
        fail(status, BAD_AXIS, "%s: axis %lld is ambiguous for shape %s, which ends in 1; count it "
             "from 0", name, <long long>axis, shape_text(status, shape).chars)
        return -1
    return axis + rank if axis < 0 else axis


cdef inline bint same_type(const TensorInfo* a, const TensorInfo* b) noexcept nogil:
    return a.data_type == b.data_type and a.element_size == b.element_size


cdef inline int32_t zero_point(const QuantizationInfo* info, int channel) noexcept nogil:
    return info.offsets[channel] if channel < info.offset_count else 0


cdef inline bint same_quantization(const TensorInfo* a, const TensorInfo* b) noexcept nogil:
    """Whether a stored value means the same in two tensors of one type."""
    cdef int channel
    if not is_quantized(a.data_type):
        return True
    if a.quantization.scale_count != b.quantization.scale_count:
        return False
    for channel in range(a.quantization.scale_count):
        if (a.quantization.scales[channel] != b.quantization.scales[channel]
                or zero_point(&a.quantization, channel) != zero_point(&b.quantization, channel)):
            return False
    return True


cdef inline void inherit_type(TensorInfo* dst, const TensorInfo* src) noexcept nogil:
    """Give an output whatever it lacks of an input's type and quantization."""
    if dst.data_type == UNKNOWN:
        dst.data_type = src.data_type
        dst.element_size = src.element_size
    if dst.quantization.scale_count == 0:
        dst.quantization = src.quantization


cdef inline StatusCode require_same_type(const char* name, const char* argument,
                                         const TensorInfo* src, const TensorInfo* dst,
                                         Status* status) noexcept nogil:
    if same_type(src, dst):
        return OK
    return fail(status, BAD_TYPE, "%s: %s is %s but the output is %s; they must have one type",
                name, argument, type_text(status, src).chars, type_text(status, dst).chars)


cdef inline StatusCode require_same_quantization(const char* name, const TensorInfo* src,
                                                 const TensorInfo* dst,
                                                 Status* status) noexcept nogil:
    if same_quantization(src, dst):
        return OK
    return fail(status, BAD_VALUE, "%s: the output's quantization differs from the input's; make "
                "them equal, or leave the output's unset", name)


cdef inline StatusCode require_indices(const char* name, const TensorInfo* indices,
                                       Status* status) noexcept nogil:
    if require_described(name, "indices", indices, status):
        return status.code
    if is_integer(indices.data_type) and indices.element_size == size_of(indices.data_type):
        return OK
    return fail(status, BAD_TYPE, "%s: indices are %s; they must be integers", name,
                type_text(status, indices).chars)


cdef inline StatusCode require_writable_layout(const char* name, const TensorInfo* dst,
                                               Status* status) noexcept nogil:
    if may_overlap_itself(dst):
        return fail(status, BAD_VALUE, "%s: the output's strides make its elements overlap, as a "
                    "broadcast array's do; each needs memory of its own", name)
    return OK


cdef inline StatusCode too_large(const char* name, const TensorShape* shape,
                                 Status* status) noexcept nogil:
    return fail(status, NO_MEMORY, "%s: a result of shape %s is too large to address", name,
                shape_text(status, shape).chars)


cdef inline StatusCode settle_shape(const char* name, TensorInfo* dst, const TensorShape* shape,
                                    Status* status) noexcept nogil:
    """Give the result's shape to an output that has none, or check the one it has."""
    cdef int64_t extent = dst.element_size
    cdef int d
    if is_configured(dst):
        if not same_sizes(&dst.shape, shape) or status.numpy_order and dst.shape.rank != shape.rank:
            return fail(status, BAD_VALUE, "%s: the output has shape %s, but the result has shape "
                        "%s", name, shape_text(status, &dst.shape).chars,
                        shape_text(status, shape).chars)
        return require_writable_layout(name, dst, status)
    for d in range(shape.rank):
        dst.strides.bytes[d] = extent
        if product_overflows(extent, max(shape.sizes[d], 1), &extent):
            return too_large(name, shape, status)
    if extent >> ADDRESS_BITS and element_count(shape):
        return too_large(name, shape, status)
    dst.shape = shape[0]
    return OK
