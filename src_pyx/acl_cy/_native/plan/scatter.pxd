"""A SCATTER step: values go to, or come from, the places in a table that coordinates name.

At each place of the step's shape, the indices hold `depth` coordinates, and each moves the table's
address on by its stride. Along a dimension where the table's own stride is 0, two places may name
one element: they are then applied in order, with dimension 0 fastest.
"""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Span, Step, View
from acl_cy._native.plan.program cimport Opcode


cdef enum Transfer:
    CHECK    # Only that the indices are in range.
    GUARD    # A CHECK that a later step repeats: for backends that leave an output untouched.
    FETCH    # value = element
    REPLACE  # element = value
    COMBINE  # element = opcode(element, value), in the table's type and the host's byte order


cdef struct Scatter:
    Transfer transfer
    Opcode opcode   # ADD or SUBTRACT, which wrap, or MINIMUM or MAXIMUM.
    int depth
    int64_t pitch   # From one coordinate to the next, in the indices.
    int64_t limits[MAX_DIMS]   # A coordinate is in [-limit, limit).
    int64_t strides[MAX_DIMS]


cdef inline Scatter* scatter_of(const Step* step) noexcept nogil:
    return <Scatter*>step.parameters


cdef inline View* indices_of(const Step* step) noexcept nogil:
    return <View*>&step.operands[0]


cdef inline View* table_of(const Step* step) noexcept nogil:
    return <View*>&step.operands[1] if scatter_of(step).transfer == FETCH else <View*>&step.dst


cdef inline View* values_of(const Step* step) noexcept nogil:
    return <View*>&step.dst if scatter_of(step).transfer == FETCH else <View*>&step.operands[1]


cdef inline void stretch(Span* span, int64_t count, int64_t stride) noexcept nogil:
    """Widen a span by `count` places, `stride` apart."""
    span.start += min(max(count - 1, 0) * stride, 0)
    span.end += max(max(count - 1, 0) * stride, 0)


cdef inline Span indexed_span(const Scatter* scatter) noexcept nogil:
    """The offsets that coordinates can add."""
    cdef Span span = Span(0, 1)
    cdef int k
    for k in range(scatter.depth):
        stretch(&span, scatter.limits[k], scatter.strides[k])
    return span


cdef inline bint has_slices(const Step* step) noexcept nogil:
    """Whether along dimension 0 the indices stand still, and the elements lie side by side."""
    cdef int64_t size = step.dst.element_size
    return (indices_of(step).strides.bytes[0] == 0
            and step.dst.strides.bytes[0] == step.operands[1].strides.bytes[0] == size)
