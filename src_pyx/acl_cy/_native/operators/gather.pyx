"""Gather: the slices of ACL_SRC that ACL_SRC_1 names, to ACL_DST."""

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport clear_shape, clear_strides, element_count
from acl_cy._native.operators.rules cimport (
    inherit_type,
    require_described,
    require_indices,
    require_same_quantization,
    require_same_type,
    resolve_axis,
    settle_shape,
)
from acl_cy._native.operators.views cimport require_no_scales
from acl_cy._native.plan.plan cimport INDEX, Piece, Step, add_piece, add_step, set_view
from acl_cy._native.plan.program cimport compile_cast

cdef const char* NAME = "gather"


cdef StatusCode plan_gather(const TensorInfo* src, const TensorInfo* indices, TensorInfo* dst,
                            int64_t axis, Plan* plan, Status* status) noexcept nogil:
    """The output has the input's dimensions, with all of the indices' in place of the axis."""
    if (require_described(NAME, "the input", src, status)
            or require_indices(NAME, indices, status)):
        return status.code
    cdef int src_rank = max(src.shape.rank, 1), index_rank = indices.shape.rank
    cdef int dim = resolve_axis(NAME, axis, &src.shape, src_rank, status)
    if dim < 0 or require_no_scales(NAME, src, dim, status):
        return status.code
    cdef int rank = src_rank - 1 + index_rank
    if rank > MAX_DIMS:
        return fail(status, BAD_VALUE, "%s: the result would have %d dimensions; the limit is %d",
                    NAME, rank, MAX_DIMS)

    # Along each dimension of the output, either the input or the indices stand still.
    cdef TensorShape shape
    cdef Strides src_strides, index_strides
    cdef int d, source_dim
    clear_shape(&shape, rank)
    clear_strides(&src_strides)
    clear_strides(&index_strides)
    for d in range(rank):
        if dim <= d < dim + index_rank:
            shape.sizes[d] = indices.shape.sizes[d - dim]
            index_strides.bytes[d] = indices.strides.bytes[d - dim]
        else:
            source_dim = d if d < dim else d - index_rank + 1
            shape.sizes[d] = src.shape.sizes[source_dim]
            src_strides.bytes[d] = src.strides.bytes[source_dim]

    inherit_type(dst, src)
    if (require_same_type(NAME, "the input", src, dst, status)
            or settle_shape(NAME, dst, &shape, status)
            or require_same_quantization(NAME, src, dst, status)):
        return status.code

    cdef Step* step = add_step(plan, INDEX, &shape, dst)
    cdef Piece* piece = add_piece(step, ACL_SRC, src, shape.sizes[0])
    piece.src.strides = src_strides
    compile_cast(&piece.program, src, dst, SATURATE, TO_ZERO)
    set_view(&step.lookup.indices, ACL_SRC_1, indices)
    step.lookup.indices.strides = index_strides
    step.lookup.index_count = element_count(&indices.shape)
    step.lookup.limit = src.shape.sizes[dim]
    step.lookup.stride = src.strides.bytes[dim]
    return OK
