"""What the layout operators are made of: views, and steps that copy between them.

A view is a TensorInfo whose shape, strides and offset have been changed.
"""

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.rules cimport (
    inherit_type,
    require_same_type,
    settle_shape,
)
from acl_cy._native.plan.plan cimport Plan, Step


cdef struct Integers:
    int count
    int64_t values[MAX_DIMS]


cdef Integers read_integers(object values, const char* name, str argument) except *
cdef StatusCode add_transfer(Plan* plan, Step* step, int slot, const TensorInfo* src,
                             const TensorInfo* dst, int64_t length, Status* status) noexcept nogil
cdef Step* add_map(Plan* plan, int slot, const TensorInfo* dst, int64_t pieces,
                   Status* status) noexcept nogil
cdef StatusCode add_copy(Plan* plan, int dst_slot, const TensorInfo* dst, int src_slot,
                         const TensorInfo* src, Status* status) noexcept nogil
cdef StatusCode add_repeats(Plan* plan, const TensorInfo* box, int d, int64_t start, int64_t end,
                            int64_t period, Status* status) noexcept nogil
cdef StatusCode constant_view(Plan* plan, TensorInfo* view, const TensorInfo* like,
                              const char* value, int64_t size, Status* status) noexcept nogil


cdef inline int dim_at(int position, int count, const Status* status) noexcept nogil:
    """The dimension that an entry of a list with one for each axis stands for."""
    return count - 1 - position if status.numpy_order else position


cdef inline TensorInfo sliced(const TensorInfo* view, int d, int64_t start, int64_t length,
                              int64_t step) noexcept nogil:
    cdef TensorInfo part = view[0]
    part.shape.rank = max(part.shape.rank, d + 1)
    part.offset += start * view.strides.bytes[d] if length else 0
    part.shape.sizes[d] = length
    part.strides.bytes[d] *= step if length > 1 else 1
    return part


cdef inline void remove_dimension(TensorInfo* view, int d) noexcept nogil:
    for d in range(d, MAX_DIMS - 1):
        view.shape.sizes[d] = view.shape.sizes[d + 1]
        view.strides.bytes[d] = view.strides.bytes[d + 1]
    view.shape.sizes[MAX_DIMS - 1] = 1
    view.strides.bytes[MAX_DIMS - 1] = 0
    view.shape.rank -= 1


cdef inline void insert_dimension(TensorInfo* view, int d, int64_t size,
                                  int64_t stride) noexcept nogil:
    """The rank must be below MAX_DIMS."""
    cdef int above
    for above in range(MAX_DIMS - 1, d, -1):
        view.shape.sizes[above] = view.shape.sizes[above - 1]
        view.strides.bytes[above] = view.strides.bytes[above - 1]
    view.shape.sizes[d] = size
    view.strides.bytes[d] = stride
    view.shape.rank = max(view.shape.rank, d) + 1


cdef inline StatusCode require_no_scales(const char* name, const TensorInfo* src, int d,
                                         Status* status) noexcept nogil:
    """Refuse to change a dimension that per-channel scales may lie along: they would not follow."""
    if 1 < src.quantization.scale_count == src.shape.sizes[d]:
        return fail(status, BAD_VALUE, "%s: the input has a scale for each of the %lld channels on "
                    "an axis that would change; dequantize it first", name,
                    <long long>src.shape.sizes[d])
    return OK


cdef inline StatusCode settle_like(const Plan* plan, TensorInfo* dst, const TensorInfo* src,
                                   const TensorShape* shape, Status* status) noexcept nogil:
    """Complete or check an output that has an input's type."""
    inherit_type(dst, src)
    return (require_same_type(plan.name, "the input", src, dst, status)
            or settle_shape(plan.name, dst, shape, status))


cdef inline StatusCode copy_view(Plan* plan, int slot, TensorInfo* dst, const TensorInfo* view,
                                 Status* status) noexcept nogil:
    """The whole of an operator whose result is a view of ACL_SRC."""
    return (settle_like(plan, dst, view, &view.shape, status)
            or add_copy(plan, slot, dst, ACL_SRC, view, status))
