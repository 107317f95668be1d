"""A REDUCE step: folds, scans and normalizations of the sets of elements that some axes span.

All its views have the step's shape, which is the input's; a fold's destination has stride 0 along
the reduced axes. Its pieces are the input and then, both or neither, a weight and a bias. Their
programs give the working type, and the step's own program makes a result fit the destination.
"""

from acl_cy._native.core.data_type cimport is_float, is_signed_integer
from acl_cy._native.core.layout cimport magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Step, View
from acl_cy._native.plan.program cimport MAX_INSTRUCTIONS, Instruction


cdef enum Kind:
    # One result for each set. The working type is F32, F64 or a 64-bit integer; SUM and MEAN also
    # take shorter integers, and SUM_SQUARES 8-bit ones.
    SUM
    MEAN
    SUM_SQUARES
    PRODUCT
    # Any working type but BOOL. NaN beats every number, and the first of equals wins.
    SMALLEST
    LARGEST
    FIRST_SMALLEST
    FIRST_LARGEST
    # One result for each element, counting along the reduced axes in order.
    RUNNING_SUM
    # The same, in F32 or F64.
    SOFTMAX       # Of gain * x.
    LOG_SOFTMAX
    STANDARDIZE   # (x - mean) / sqrt(variance + epsilon)
    UNIT_RMS      # x / sqrt(mean square + epsilon)
    UNIT_LENGTH   # x / sqrt(max(sum of squares, epsilon))


cdef struct Reduction:
    Kind kind
    DataType type  # The working type.
    int axes       # A bit for each reduced dimension.
    double divisor  # Of MEAN.
    double gain
    double epsilon
    Instruction room[MAX_INSTRUCTIONS]  # For the step's program.


cdef inline bint is_fold(Kind kind) noexcept nogil:
    return kind <= FIRST_LARGEST


cdef inline bint is_extreme(Kind kind) noexcept nogil:
    return SMALLEST <= kind <= FIRST_LARGEST


cdef inline bint is_search(Kind kind) noexcept nogil:
    return kind == FIRST_SMALLEST or kind == FIRST_LARGEST


cdef inline DataType result_type(Kind kind, DataType working) noexcept nogil:
    """The type that the step's program starts from."""
    if is_search(kind):
        return S64
    if is_float(working) or is_extreme(kind):
        return working
    return F64 if kind == MEAN else S64 if is_signed_integer(working) else U64


# How engines see the step.

cdef enum:
    # The views, the pieces' first. POSITION is an element's number within its set, in C order.
    VALUES = 0
    WEIGHT = 1
    BIAS = 2
    RESULT = 3
    POSITION = 4
    ROLES = 5


cdef struct Place:
    int64_t at[ROLES]


cdef struct Axis:
    int64_t size
    Place stride


cdef struct Axes:
    int rank  # 1 at least.
    int64_t count
    Axis axes[MAX_DIMS]


cdef struct Geometry:
    Place origin
    Axes kept     # These choose a set,
    Axes reduced  # and these an element of it.


cdef inline const View* view_in(const Step* step, int role) noexcept nogil:
    """NULL for a role that nothing plays."""
    if role < step.piece_count:
        return &step.pieces[role].src
    return &step.dst if role == RESULT else NULL


cdef inline void move_on(Place* place, const Axis* axis, int64_t steps) noexcept nogil:
    cdef int role
    for role in range(ROLES):
        place.at[role] += steps * axis.stride.at[role]


cdef inline int64_t spacing(const Axis* axis) noexcept nogil:
    """How far apart the input's elements lie. Axes that go nowhere sort last."""
    return magnitude(axis.stride.at[VALUES]) or 1LL << 62


cdef inline void insert_axis(Axes* axes, const Axis* axis, bint sorts) noexcept nogil:
    cdef int d = axes.rank
    while sorts and d and spacing(&axes.axes[d - 1]) > spacing(axis):
        axes.axes[d] = axes.axes[d - 1]
        d -= 1
    axes.axes[d] = axis[0]
    axes.rank += 1
    axes.count *= axis.size


cdef inline bint continues(const Axis* low, const Axis* high) noexcept nogil:
    cdef int role
    for role in range(ROLES):
        if high.stride.at[role] != low.size * low.stride.at[role]:
            return False
    return True


cdef inline void merge_axes(Axes* axes) noexcept nogil:
    cdef int last = 0, d
    if axes.rank == 0:
        axes.axes[0].size = 1
        for d in range(ROLES):
            axes.axes[0].stride.at[d] = 0
    for d in range(1, axes.rank):
        if continues(&axes.axes[last], &axes.axes[d]):
            axes.axes[last].size *= axes.axes[d].size
        else:
            last += 1
            axes.axes[last] = axes.axes[d]
    axes.rank = last + 1


cdef inline void arrange(Geometry* geometry, const Step* step) noexcept nogil:
    """The fewest axes, in the input's memory order as far as the kind allows."""
    cdef const Reduction* how = <const Reduction*>step.parameters
    cdef const View* view
    cdef Axis axis
    cdef bint reduced, scanned
    cdef int role, d
    geometry.kept.rank = geometry.reduced.rank = 0
    geometry.kept.count = geometry.reduced.count = 1
    for role in range(ROLES):
        view = view_in(step, role)
        geometry.origin.at[role] = view.offset if view else 0
    for d in range(step.shape.rank):
        axis.size = step.shape.sizes[d]
        if axis.size == 1:
            continue
        reduced = how.axes >> d & 1
        scanned = reduced and how.kind == RUNNING_SUM
        for role in range(ROLES):
            view = view_in(step, role)
            axis.stride.at[role] = view.strides.bytes[d] if view else 0
        if reduced and is_search(how.kind):
            axis.stride.at[POSITION] = geometry.reduced.count
        elif axis.stride.at[VALUES] < 0 and not scanned:
            move_on(&geometry.origin, &axis, axis.size - 1)
            for role in range(ROLES):
                axis.stride.at[role] = -axis.stride.at[role]
        insert_axis(&geometry.reduced if reduced else &geometry.kept, &axis, not scanned)
    merge_axes(&geometry.kept)
    merge_axes(&geometry.reduced)
