"""A Plan: what an operator asks of the engines, in terms that no backend owns."""

from libc.string cimport memcpy

from acl_cy._native.core.layout cimport element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.arena cimport Arena, init_arena, release_arena, take
from acl_cy._native.plan.program cimport MAX_INSTRUCTIONS, Instruction, Program, init_program

cdef enum:
    # Slots that the executor fills itself.
    WORKSPACE = -2    # `workspace_bytes` of scratch, aligned to 64, for steps to pass values in.
    CONSTANTS = -3    # A copy of the plan's `constants`.
    COORDINATES = -4  # No memory: the S64 at each place is its own offset. Only for a LOAD.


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
    Instruction room[MAX_INSTRUCTIONS]


cdef struct Lookup:
    # Each source address moves on by `stride` times an index in [-limit, limit).
    View indices
    int64_t index_count  # Indices are checked even when the output is empty.
    int64_t limit
    int64_t stride


cdef enum Engine:
    MAP      # dst = program(src), piece by piece.
    INDEX    # The same through `lookup`, for one piece whose program at most swaps bytes.
    COMPUTE  # dst = program(operands), for operands of the step's shape.
    # Each of the rest says what its `parameters` and `operands` are in the .pxd of its name.
    SCATTER
    REDUCE
    SORT
    POOL
    RESIZE


cdef struct Step:
    Engine engine
    TensorShape shape  # Rank 1 at least. With no elements, the step does nothing but check indices.
    View dst
    int axis
    Piece* pieces  # They lie end to end along `axis`.
    int64_t piece_count
    View* operands
    int operand_count
    Program program
    void* parameters  # In the plan's arena.
    Lookup lookup


cdef enum:
    INLINE_STEPS = 2
    INLINE_PIECES = 8


cdef struct Plan:
    # A Plan points into itself, so it must not be copied.
    const char* name  # The operator's, for errors.
    Step* steps
    int step_count
    int step_capacity
    int64_t work  # About the bytes that it touches.
    int64_t workspace_bytes
    const void* constants
    int64_t constant_bytes
    # Unless it is one MAP, INDEX or COMPUTE step, whoever runs the plan describes each entry of the
    # pack here, inputs first, so that the executor can see an output overlap an input.
    const TensorInfo* infos
    int64_t input_count
    int64_t in_place_input  # One that needs no copy if it is exactly the first output; or -1.
    Step inline_steps[INLINE_STEPS]
    Arena arena


cdef inline void init_plan(Plan* plan, const char* name) noexcept nogil:
    plan.name = name
    plan.steps = plan.inline_steps
    plan.step_count = 0
    plan.step_capacity = INLINE_STEPS
    plan.work = plan.workspace_bytes = plan.constant_bytes = 0
    plan.infos = NULL
    plan.in_place_input = -1
    init_arena(&plan.arena)


cdef inline void release_plan(Plan* plan) noexcept nogil:
    release_arena(&plan.arena)


cdef inline bint is_one_pass(const Plan* plan) noexcept nogil:
    """Whether it is one step, all of whose views have that step's shape."""
    return plan.step_count == 1 and plan.steps.engine <= COMPUTE


cdef inline void set_view(View* view, int slot, const TensorInfo* info) noexcept nogil:
    view.slot = slot
    view.data_type = info.data_type
    view.byte_swapped = info.byte_swapped
    view.element_size = info.element_size
    view.offset = info.offset
    view.strides = info.strides


cdef inline bint grow_steps(Plan* plan) noexcept nogil:
    cdef void* steps = take(&plan.arena, 4 * plan.step_capacity * sizeof(Step))
    if steps:
        plan.steps = <Step*>memcpy(steps, plan.steps, plan.step_count * sizeof(Step))
        plan.step_capacity *= 4
    return steps != NULL


cdef inline Step* new_step(Plan* plan, Engine engine, const TensorShape* shape, int dst_slot,
                           const TensorInfo* dst, int64_t max_pieces,
                           int max_operands) noexcept nogil:
    """The address is good until the next step is added. NULL if there is no memory.

    That cannot happen to the first INLINE_STEPS, with INLINE_PIECES pieces and operands in all.
    """
    cdef void* lists = take(&plan.arena, max_pieces * sizeof(Piece) + max_operands * sizeof(View))
    if lists == NULL or plan.step_count == plan.step_capacity and not grow_steps(plan):
        return NULL
    cdef Step* step = &plan.steps[plan.step_count]
    plan.step_count += 1
    plan.work += element_count(shape) * dst.element_size
    step.engine = engine
    step.shape = shape[0]
    step.shape.rank = max(shape.rank, 1)
    set_view(&step.dst, dst_slot, dst)
    step.axis = 0
    step.pieces = <Piece*>lists
    step.operands = <View*>(step.pieces + max_pieces)
    step.piece_count = step.operand_count = step.program.length = 0
    return step


cdef inline Step* add_step(Plan* plan, Engine engine, const TensorShape* shape,
                           const TensorInfo* dst, int64_t max_pieces=1) noexcept nogil:
    """A step of pieces that writes to ACL_DST."""
    return new_step(plan, engine, shape, ACL_DST, dst, max_pieces, 0)


cdef inline View* add_operand(Step* step, int slot, const TensorInfo* info) noexcept nogil:
    step.operand_count += 1
    set_view(&step.operands[step.operand_count - 1], slot, info)
    return &step.operands[step.operand_count - 1]


cdef inline Piece* add_piece(Step* step, int slot, const TensorInfo* src,
                             int64_t length) noexcept nogil:
    """Supply the next `length` coordinates of the step's axis. The caller compiles the program."""
    cdef Piece* piece = &step.pieces[step.piece_count]
    piece.start = (piece - 1).end if step.piece_count else 0
    piece.end = piece.start + length
    set_view(&piece.src, slot, src)
    init_program(&piece.program, piece.room)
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


cdef inline Span tensor_span(const TensorInfo* info) noexcept nogil:
    cdef View view
    set_view(&view, ACL_SRC, info)
    return span_of(&view, &info.shape) if element_count(&info.shape) else Span(0, 0)


cdef inline bint meet(Span a, Span b) noexcept nogil:
    return max(a.start, b.start) < min(a.end, b.end)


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
    """NULL for an empty slot. A list packed in order, at either end, is found at once."""
    cdef int64_t i = slot - ACL_SRC_VEC, last = pack.count - 1
    if i >= 0 and last >= 0:
        if i > last or pack.entries[i].slot != slot:
            i = last - pack.entries[last].slot + slot
        if 0 <= i <= last and pack.entries[i].slot == slot:
            return &pack.entries[i]
    for i in reversed(range(pack.count)):
        if pack.entries[i].slot == slot:
            return &pack.entries[i]
    return NULL
