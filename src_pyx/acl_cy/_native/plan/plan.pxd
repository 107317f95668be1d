"""A Plan: what an operator asks of the engines, in terms that no backend owns."""

from libc.stdlib cimport free, malloc

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.program cimport Program


cdef struct View:
    # Where the element at each coordinate of a step's shape is. Plans hold no addresses.
    int32_t slot
    DataType data_type
    bint byte_swapped
    int64_t element_size
    int64_t offset
    Strides strides


cdef struct Piece:
    # A source for the coordinates [start, end) of the step's axis; its own count from 0.
    int64_t start
    int64_t end
    View src
    Program program


cdef struct Lookup:
    # Each source address moves on by `stride` times an index in [-limit, limit).
    View indices
    int64_t index_count  # Indices are checked even when the output is empty.
    int64_t limit
    int64_t stride


cdef enum Engine:
    MAP    # dst = program(src)
    INDEX  # The same through `lookup`, for one piece whose program at most swaps bytes.


cdef struct Step:
    # Writes each element of `dst` once. The pieces lie end to end along `axis`.
    Engine engine
    TensorShape shape  # Rank 1 at least.
    View dst
    int axis
    Piece* pieces
    int64_t piece_count
    Lookup lookup


cdef enum:
    MAX_STEPS = 2
    INLINE_PIECES = 8


cdef struct Plan:
    # Steps point into their Plan, so it must not be copied.
    const char* name  # The operator's, for errors found while running.
    int step_count
    Step steps[MAX_STEPS]
    Piece inline_pieces[MAX_STEPS][INLINE_PIECES]


cdef inline void init_plan(Plan* plan, const char* name) noexcept nogil:
    plan.name = name
    plan.step_count = 0


cdef inline void release_plan(Plan* plan) noexcept nogil:
    while plan.step_count:
        plan.step_count -= 1
        if plan.steps[plan.step_count].pieces != plan.inline_pieces[plan.step_count]:
            free(plan.steps[plan.step_count].pieces)


cdef inline void set_view(View* view, int slot, const TensorInfo* info) noexcept nogil:
    view.slot = slot
    view.data_type = info.data_type
    view.byte_swapped = info.byte_swapped
    view.element_size = info.element_size
    view.offset = info.offset
    view.strides = info.strides


cdef inline Step* add_step(Plan* plan, Engine engine, const TensorShape* shape,
                           const TensorInfo* dst, int64_t max_pieces=1) noexcept nogil:
    """A step that writes to ACL_DST. NULL if many pieces find no memory."""
    cdef Step* step = &plan.steps[plan.step_count]
    step.pieces = plan.inline_pieces[plan.step_count]
    if max_pieces > INLINE_PIECES:
        step.pieces = <Piece*>malloc(max_pieces * sizeof(Piece))
        if step.pieces == NULL:
            return NULL
    plan.step_count += 1
    step.engine = engine
    step.shape = shape[0]
    step.shape.rank = max(shape.rank, 1)
    set_view(&step.dst, ACL_DST, dst)
    step.axis = 0
    step.piece_count = 0
    return step


cdef inline Piece* add_piece(Step* step, int slot, const TensorInfo* src,
                             int64_t length) noexcept nogil:
    """Supply the next `length` coordinates of the step's axis. The caller compiles the program."""
    cdef Piece* piece = &step.pieces[step.piece_count]
    piece.start = (piece - 1).end if step.piece_count else 0
    piece.end = piece.start + length
    set_view(&piece.src, slot, src)
    step.piece_count += 1
    return piece


cdef struct Span:
    int64_t start
    int64_t end


cdef inline Span span_of(const View* view, const TensorShape* shape) noexcept nogil:
    """The bytes of its buffer that a view of a shape, not empty, lies within."""
    cdef Span span = Span(view.offset, view.offset + view.element_size)
    cdef int64_t reach
    cdef int d
    for d in range(shape.rank):
        reach = (shape.sizes[d] - 1) * view.strides.bytes[d]
        if reach < 0:
            span.start += reach
        else:
            span.end += reach
    return span


cdef inline Span source_span(const Step* step, const Piece* piece) noexcept nogil:
    """The bytes that a piece of a step, not empty, may read."""
    cdef TensorShape shape = step.shape
    shape.sizes[step.axis] = piece.end - piece.start
    cdef Span span = span_of(&piece.src, &shape)
    if step.engine == INDEX:
        span.start += min(0, (step.lookup.limit - 1) * step.lookup.stride)
        span.end += max(0, (step.lookup.limit - 1) * step.lookup.stride)
    return span


cdef inline const PackEntry* find_entry(const TensorPack* pack, int slot) noexcept nogil:
    """NULL for an empty slot. A list packed in order, at the pack's start, is found at once."""
    cdef int64_t i = slot - ACL_SRC_VEC
    if 0 <= i < pack.count and pack.entries[i].slot == slot:
        return &pack.entries[i]
    for i in reversed(range(pack.count)):
        if pack.entries[i].slot == slot:
            return &pack.entries[i]
    return NULL
