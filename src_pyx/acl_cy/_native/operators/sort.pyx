"""Top-k: the greatest or least values of ACL_SRC to ACL_DST, and their indices to ACL_DST_1."""

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport clear_shape, clear_strides, element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport (
    require_described,
    resolve_axis,
    same_quantization,
    settle_shape,
)
from acl_cy._native.operators.views cimport settle_like
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport SORT, Plan, Step, View, add_operand, new_step
from acl_cy._native.plan.simplify cimport view_at, view_count
from acl_cy._native.plan.sort cimport Sort


cdef class TopK(Lowering):
    cdef int64_t k, axis
    cdef bint largest

    def __cinit__(self, k, axis, bint largest):
        self.declare("top_k", ("x",), 2)
        self.k, self.axis = as_integer(k, "top_k", "k"), as_integer(axis, "top_k", "axis")
        self.largest = largest

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef const TensorInfo* src = infos
        if require_ordered(plan.name, src, status):
            return status.code
        cdef int dim = resolve_axis(plan.name, self.axis, &src.shape, max(src.shape.rank, 1),
                                    status)
        if dim < 0:
            return status.code
        if not 0 <= self.k <= src.shape.sizes[dim]:
            return fail(status, BAD_VALUE, "%s: k is %lld; it must be from 0 to %lld, the length "
                        "of axis %lld in shape %s", plan.name, <long long>self.k,
                        <long long>src.shape.sizes[dim], <long long>self.axis,
                        shape_text(status, &src.shape).chars)
        cdef TensorShape shape = src.shape
        shape.rank = max(shape.rank, 1)
        shape.sizes[dim] = self.k
        if settle_outputs(plan, src, &infos[1], &infos[2], &shape, status):
            return status.code

        cdef Step* step = new_step(plan, SORT, &shape, ACL_DST, &infos[1], 0, 2)
        cdef Sort* sort = <Sort*>take(&plan.arena, sizeof(Sort))
        sort[0] = Sort(src.shape.sizes[dim], self.largest)
        step.parameters = sort
        add_operand(step, ACL_SRC, src)
        add_operand(step, ACL_DST + 1, &infos[2])
        lay_out_in_rows(step, dim)
        plan.work += element_count(&src.shape) * src.element_size
        return OK


cdef StatusCode require_ordered(const char* name, const TensorInfo* src,
                                Status* status) noexcept nogil:
    if require_described(name, "the input", src, status):
        return status.code
    if src.element_size != size_of(src.data_type) or src.data_type in (OPAQUE, QSYMM8_PER_CHANNEL):
        return fail(status, BAD_TYPE, "%s: the input is %s; it must hold real numbers, on one "
                    "scale", name, type_text(status, src).chars)
    return OK


cdef StatusCode settle_outputs(const Plan* plan, const TensorInfo* src, TensorInfo* values,
                               TensorInfo* indices, const TensorShape* shape,
                               Status* status) noexcept nogil:
    if settle_like(plan, values, src, shape, status):
        return status.code
    if not same_quantization(src, values):
        return fail(status, BAD_VALUE, "%s: the values' quantization differs from the input's; "
                    "make them equal, or leave the values' unset", plan.name)
    if indices.data_type == UNKNOWN:
        indices.data_type, indices.element_size = S64, 8
    if indices.data_type != S64 or indices.element_size != 8:
        return fail(status, BAD_TYPE, "%s: the output for indices is %s; it must be 64-bit signed "
                    "integers", plan.name, type_text(status, indices).chars)
    return settle_shape(plan.name, indices, shape, status)


cdef void lay_out_in_rows(Step* step, int axis) noexcept nogil:
    """Put the axis first, and merge what can be merged of the other dimensions."""
    cdef TensorShape shape = step.shape
    cdef int origins[MAX_DIMS]
    cdef Strides strides
    cdef View* view
    cdef int rank = 1, d, i
    clear_shape(&step.shape, 1)
    origins[0], step.shape.sizes[0] = axis, shape.sizes[axis]
    for d in range(shape.rank):
        if d == axis or shape.sizes[d] == 1:
            continue
        if rank == 1 or not continues(step, d, origins[rank - 1], step.shape.sizes[rank - 1]):
            origins[rank] = d
            rank += 1
        step.shape.sizes[rank - 1] *= shape.sizes[d]
    step.shape.rank = max(rank, 2)
    for i in range(view_count(step)):
        view = view_at(step, i)
        strides = view.strides
        clear_strides(&view.strides)
        for d in range(rank):
            view.strides.bytes[d] = strides.bytes[origins[d]]


cdef bint continues(Step* step, int d, int below, int64_t size) noexcept nogil:
    cdef int i
    for i in range(view_count(step)):
        if view_at(step, i).strides.bytes[d] != size * view_at(step, i).strides.bytes[below]:
            return False
    return True
