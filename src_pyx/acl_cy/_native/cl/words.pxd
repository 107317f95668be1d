"""Rewriting a step that only moves elements, so that it moves the widest words that it can."""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport INDEX, Piece, Step, View
from acl_cy._native.plan.simplify cimport simplify

cdef extern from *:
    int trailing_zeros "__builtin_ctz"(unsigned bits)

cdef enum:
    WIDEST_WORD = 16


cdef inline int widest_word(int64_t bits) noexcept:
    """The largest word size that divides all the numbers that were ORed into `bits`."""
    bits |= WIDEST_WORD
    return bits & -bits


cdef inline bint only_moves(const Step* step) noexcept:
    cdef int64_t i
    for i in range(step.piece_count):
        if step.pieces[i].program.length:
            return False
    return True


cdef inline View* data_view(Step* step, int64_t i) noexcept:
    """The pieces' sources, then the destination."""
    return &step.pieces[i].src if i < step.piece_count else &step.dst


cdef inline int64_t address_bits(const View* view, int rank, int first=0) noexcept:
    """A view's offset and its strides from dimension `first` on, ORed."""
    cdef int64_t bits = view.offset
    cdef int d
    for d in range(first, rank):
        bits |= view.strides.bytes[d]
    return bits


cdef inline int64_t step_bits(Step* step, int first) noexcept:
    cdef int64_t bits = step.lookup.stride if step.engine == INDEX else 0, i
    for i in range(step.piece_count + 1):
        bits |= address_bits(data_view(step, i), step.shape.rank, first)
    return bits


cdef inline void split_elements(Step* step, int word) noexcept:
    """Add a dimension for the words of each element. The step must have room for one."""
    cdef int d = step.shape.rank
    cdef int64_t i
    step.shape.rank += 1
    step.shape.sizes[d] = step.dst.element_size // word
    step.lookup.indices.strides.bytes[d] = 0
    for i in range(step.piece_count + 1):
        data_view(step, i).strides.bytes[d] = word
        data_view(step, i).element_size = word
    simplify(step)


cdef inline void join_elements(Step* step, int64_t base_bits) noexcept:
    """Where dimension 0 is contiguous everywhere, take several of its elements as one."""
    cdef int64_t size = step.dst.element_size, bits = base_bits | step.shape.sizes[0] * size, i
    cdef Piece* piece
    if step.dst.strides.bytes[0] != size or (step.engine == INDEX
                                             and step.lookup.indices.strides.bytes[0]):
        return
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        if piece.src.strides.bytes[0] != size:
            return
        if step.axis == 0:
            bits |= piece.start * size
    cdef int word = widest_word(bits | step_bits(step, 1))
    if word <= size:
        return
    cdef int fewer = trailing_zeros(word) - trailing_zeros(size)
    step.shape.sizes[0] >>= fewer
    for i in range(step.piece_count + 1):
        data_view(step, i).strides.bytes[0] = data_view(step, i).element_size = word
    if step.axis == 0:
        for i in range(step.piece_count):
            step.pieces[i].start >>= fewer
            step.pieces[i].end >>= fewer
    if step.shape.sizes[0] == 1:
        simplify(step)
