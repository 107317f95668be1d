"""Rewriting a Step into the fewest dimensions, in its destination's memory order."""

from acl_cy._native.core.layout cimport magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport INDEX, Step, View


cdef inline int64_t view_count(const Step* step) noexcept nogil:
    return step.piece_count + step.operand_count + (2 if step.engine == INDEX else 1)


cdef inline View* view_at(Step* step, int64_t i) noexcept nogil:
    """The pieces' sources, then the destination, then any operands or indices."""
    if i < step.piece_count:
        return &step.pieces[i].src
    i -= step.piece_count + 1
    if i < 0:
        return &step.dst
    return &step.operands[i] if i < step.operand_count else &step.lookup.indices


cdef inline void swap_dimensions(Step* step, int a, int b) noexcept nogil:
    cdef int64_t* strides
    cdef int64_t i
    step.shape.sizes[a], step.shape.sizes[b] = step.shape.sizes[b], step.shape.sizes[a]
    for i in range(view_count(step)):
        strides = view_at(step, i).strides.bytes
        strides[a], strides[b] = strides[b], strides[a]
    if step.axis == a or step.axis == b:
        step.axis = a + b - step.axis


cdef inline void reverse_dimension(Step* step, int d) noexcept nogil:
    cdef View* view
    cdef int64_t i
    for i in range(view_count(step)):
        view = view_at(step, i)
        view.offset += (step.shape.sizes[d] - 1) * view.strides.bytes[d]
        view.strides.bytes[d] = -view.strides.bytes[d]


cdef inline bint continues(Step* step, int low, int high) noexcept nogil:
    """Whether, in every view, a step along `high` is a whole run along `low`."""
    cdef const int64_t* strides
    cdef int64_t i
    if low == step.axis:
        return False
    for i in range(view_count(step)):
        strides = view_at(step, i).strides.bytes
        if strides[high] != strides[low] * step.shape.sizes[low]:
            # A piece of length 1 never takes that step.
            if not (high == step.axis and i < step.piece_count
                    and step.pieces[i].end - step.pieces[i].start == 1):
                return False
    return True


cdef inline void merge_dimensions(Step* step, int low, int high) noexcept nogil:
    cdef int64_t i
    if high == step.axis:
        step.axis = low
        for i in range(step.piece_count):
            step.pieces[i].start *= step.shape.sizes[low]
            step.pieces[i].end *= step.shape.sizes[low]
    step.shape.sizes[low] *= step.shape.sizes[high]
    step.shape.sizes[high] = 1


cdef inline void simplify(Step* step) noexcept nogil:
    """Drop unit dimensions, sort the rest by the destination's strides, and merge neighbours.

    All its views must have its shape, which must not be empty. Afterwards the destination's
    strides are positive, except perhaps along the axis of several pieces, and strides past the rank
    mean nothing.
    """
    cdef const int64_t* strides = step.dst.strides.bytes
    cdef int rank = 0, d, place
    if step.piece_count <= 1:
        step.axis = -1
    for d in range(step.shape.rank):
        if step.shape.sizes[d] > 1:
            if strides[d] < 0 and d != step.axis:
                reverse_dimension(step, d)
            if d != rank:
                swap_dimensions(step, rank, d)
            place = rank
            while place and magnitude(strides[place - 1]) > magnitude(strides[place]):
                swap_dimensions(step, place - 1, place)
                place -= 1
            rank += 1

    place = 0
    for d in range(1, rank):
        if continues(step, place, d):
            merge_dimensions(step, place, d)
        else:
            place += 1
            if place != d:
                swap_dimensions(step, place, d)
    step.shape.rank = place + 1
    step.axis = max(step.axis, 0)
    if step.piece_count == 1:
        step.pieces[0].start = 0
        step.pieces[0].end = step.shape.sizes[0]
