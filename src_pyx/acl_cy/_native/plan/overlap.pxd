"""What a plan reads, for executors to compare with what it writes."""

from acl_cy._native.core.layout cimport same_sizes
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.simplify cimport view_at


cdef inline Span read_span(Step* step, int64_t i) noexcept nogil:
    """The bytes that a one-pass step, not empty, may read through `view_at(step, i)`."""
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


cdef inline bint is_idle_copy(const Step* step) noexcept nogil:
    """For a step whose views are of one buffer: whether it copies each element onto itself."""
    return (step.engine == MAP and step.piece_count == 1 and step.pieces.program.length == 0
            and is_in_place(step, &step.pieces.src))


cdef inline bint needs_copy(const Plan* plan, int64_t input, Span read, int64_t output,
                            Span written) noexcept nogil:
    """For two entries of the pack of a plan that is not one pass, and their spans in one memory."""
    cdef const TensorInfo* a = &plan.infos[input]
    cdef const TensorInfo* b = &plan.infos[output]
    cdef int d
    if not (input == plan.in_place_input and output == plan.input_count
            and read.start == written.start and a.element_size == b.element_size
            and same_sizes(&a.shape, &b.shape)):
        return meet(read, written)
    for d in range(a.shape.rank):
        if a.shape.sizes[d] > 1 and a.strides.bytes[d] != b.strides.bytes[d]:
            return meet(read, written)
    return False
