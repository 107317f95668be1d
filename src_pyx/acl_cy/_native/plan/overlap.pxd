"""What a one-pass step reads, for executors to compare with what it writes."""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport COORDINATES, INDEX, Span, Step, View, source_span, span_of
from acl_cy._native.plan.simplify cimport view_at


cdef inline Span read_span(Step* step, int64_t i) noexcept nogil:
    """The bytes that a step, not empty, may read through `view_at(step, i)`."""
    if i < step.piece_count:
        return source_span(step, &step.pieces[i])
    cdef const View* view = view_at(step, i)
    if view == &step.dst or view.slot == COORDINATES:
        return Span(0, 0)
    return span_of(view, &step.shape)


cdef inline bint is_in_place(const Step* step, const View* src) noexcept nogil:
    """For a view of the destination's buffer: whether each element is written where it is read."""
    cdef int d
    if step.engine == INDEX or step.piece_count > 1:
        return False
    for d in range(step.shape.rank):
        if src.strides.bytes[d] != step.dst.strides.bytes[d]:
            return False
    return src.offset == step.dst.offset and src.element_size == step.dst.element_size
