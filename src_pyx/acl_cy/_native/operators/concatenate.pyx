"""Concatenate: the list at ACL_SRC_VEC, or one batch at ACL_SRC, to ACL_DST."""

from libc.stdint cimport INT64_MAX

from acl_cy._native.core.data_type cimport is_quantized, size_of
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport is_configured
from acl_cy._native.operators.rules cimport (
    inherit_type,
    require_described,
    require_same_type,
    require_writable_layout,
    resolve_axis,
    same_type,
    settle_shape,
)
from acl_cy._native.operators.views cimport add_transfer, require_no_scales
from acl_cy._native.plan.plan cimport MAP, Step, add_step

cdef const char* NAME = "concatenate"
cdef const char* BATCH_NAME = "batch concatenate"

cdef enum:
    BATCH = 3


cdef inline bint converts(const TensorInfo* info) noexcept nogil:
    return info.element_size == size_of(info.data_type) and not is_quantized(info.data_type)


cdef StatusCode join_shapes(TensorShape* shape, const TensorInfo* inputs, int64_t count, int dim,
                            Status* status) noexcept nogil:
    cdef const TensorShape* first = &inputs[0].shape
    cdef const TensorShape* other
    cdef int64_t i, length = 0
    cdef bint fits
    cdef int d
    shape[0] = first[0]
    shape.rank = max(shape.rank, dim + 1)
    for i in range(count):
        if require_described(NAME, "an input", &inputs[i], status):
            return status.code
        other = &inputs[i].shape
        shape.rank = max(shape.rank, other.rank)
        fits = other.rank == first.rank or not status.numpy_order
        for d in range(shape.rank):
            fits &= d == dim or other.sizes[d] == first.sizes[d]
        if not fits:
            return fail(status, BAD_VALUE, "%s: input %lld has shape %s and input 0 has shape %s; "
                        "they may differ only along the axis", NAME, <long long>i,
                        shape_text(status, other).chars, shape_text(status, first).chars)
        if other.sizes[dim] > INT64_MAX - length:
            return fail(status, NO_MEMORY, "%s: the result is too long to address", NAME)
        length += other.sizes[dim]
    shape.sizes[dim] = length
    return OK


cdef StatusCode plan_concatenate(const TensorInfo* inputs, int64_t count, TensorInfo* dst,
                                 int64_t axis, bint convert, Plan* plan,
                                 Status* status) noexcept nogil:
    """With `convert`, inputs of other plain types are cast to the output's."""
    if count < 1:
        return fail(status, BAD_VALUE, "%s: there are no inputs; it needs at least one", NAME)
    if require_described(NAME, "input 0", inputs, status):
        return status.code
    if status.numpy_order and inputs[0].shape.rank == 0:
        return fail(status, BAD_VALUE, "%s: input 0 has no dimensions to join along", NAME)
    # A TensorShape can be stacked along a dimension that it does not have yet.
    cdef int limit = inputs[0].shape.rank if status.numpy_order else MAX_DIMS
    cdef int dim = resolve_axis(NAME, axis, &inputs[0].shape, limit, status)
    cdef TensorShape shape
    inherit_type(dst, inputs)
    if (dim < 0 or count > 1 and require_no_scales(NAME, inputs, dim, status)
            or join_shapes(&shape, inputs, count, dim, status)
            or settle_shape(NAME, dst, &shape, status)):
        return status.code

    cdef Step* step = add_step(plan, MAP, &shape, dst, count)
    if step == NULL:
        return fail(status, NO_MEMORY, "%s: no memory to plan %lld inputs", NAME, <long long>count)
    step.axis = dim
    cdef const TensorInfo* src
    cdef int64_t i
    for i in range(count):
        src = &inputs[i]
        if not (same_type(src, dst) or convert and converts(src) and converts(dst)):
            return fail(status, BAD_TYPE, "%s: input %lld is %s but the output is %s; they must "
                        "have one type", NAME, <long long>i, type_text(status, src).chars,
                        type_text(status, dst).chars)
        if add_transfer(plan, step, ACL_SRC_VEC + i, src, dst, src.shape.sizes[dim], status):
            return status.code
    return OK


cdef StatusCode plan_batch_concatenate(const TensorInfo* src, int64_t batch_offset, TensorInfo* dst,
                                       Plan* plan, Status* status) noexcept nogil:
    """Write the input at `batch_offset`, centred on dimensions 0 and 1, and nothing else."""
    if require_described(BATCH_NAME, "the input", src, status):
        return status.code
    if not is_configured(dst):
        return fail(status, BAD_VALUE, "%s: the output has no shape, and one input cannot imply "
                    "it; describe it first", BATCH_NAME)
    inherit_type(dst, src)
    if (require_same_type(BATCH_NAME, "the input", src, dst, status)
            or require_writable_layout(BATCH_NAME, dst, status)):
        return status.code

    cdef int64_t offset = 0, gap
    cdef int d
    for d in range(MAX_DIMS):
        gap = dst.shape.sizes[d] - src.shape.sizes[d]
        if d == BATCH:
            if not 0 <= batch_offset <= gap:
                return fail(status, BAD_VALUE, "%s: %lld batches at batch_offset %lld do not fit "
                            "in the output's %lld", BATCH_NAME, <long long>src.shape.sizes[d],
                            <long long>batch_offset, <long long>dst.shape.sizes[d])
            offset += batch_offset * dst.strides.bytes[d]
        elif gap == 0 or d < 2 and gap > 0 and gap % 2 == 0:
            offset += gap // 2 * dst.strides.bytes[d]
        else:
            return fail(status, BAD_VALUE, "%s: input %s does not fit output %s on dimension %d; "
                        "the output may be larger on dimensions 0 and 1, by an even amount, and "
                        "on dimension 3", BATCH_NAME, shape_text(status, &src.shape).chars,
                        shape_text(status, &dst.shape).chars, d)

    cdef Step* step = add_step(plan, MAP, &src.shape, dst)
    step.dst.offset += offset
    return add_transfer(plan, step, ACL_SRC, src, dst, src.shape.sizes[0], status)
