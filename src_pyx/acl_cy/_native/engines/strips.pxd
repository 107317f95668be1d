"""Cutting a REDUCE step into strips of sets, and each strip into tiles. Threads play no part in it.

A tile spans one kept axis and one reduced axis. Its rows run along whichever is faster in memory,
unless that one is too short to fill vectors: then the tile is transposed on its way in.
"""

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.layout cimport ceil_div
from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.fold_reals cimport TAKES_HALVES
from acl_cy._native.kernels.narrow cimport is_narrow
from acl_cy._native.kernels.totals cimport MAX_ROWS_DOWN, MAX_SETS, MAX_WIDTH
from acl_cy._native.plan.plan cimport Step, View
from acl_cy._native.plan.program cimport Program
from acl_cy._native.plan.reduce cimport *

cdef enum:
    BUFFER_BYTES = 8192    # For a tile that the kernels cannot work on where it is.
    MAX_SCALED_SETS = 256  # In a normalization's strip.
    SHORT = 16
    SMALL_TILE = 256


cdef enum Access:
    # How the kernels reach a view's tiles: where they are,
    DIRECT
    HALVES
    # or in a buffer.
    BUFFERED
    NARROW  # A tile is packed columns of a few values.


cdef struct Cut:
    # Axes in blocks, which are `length` long on one of them and 1 on the rest.
    const Axes* axes
    const Axis* axis
    int64_t length
    int64_t along  # Blocks on that axis,
    int64_t count  # and in all.


cdef struct Strips:
    const Step* step
    const Reduction* how
    int64_t size  # Of the working type.
    bint by_rows  # Whether a tile's rows run along the reduced axis.
    Access access[ROLES]
    Cut sets
    Cut tiles
    Geometry geometry


cdef inline int64_t locate(Place* place, const Cut* cut, int64_t block) noexcept nogil:
    """Move on to a block, and return its length."""
    cdef const Axis* axis
    cdef int64_t length = cut.length, count, steps
    cdef int d
    for d in range(cut.axes.rank):
        axis = &cut.axes.axes[d]
        steps = block
        if d + 1 < cut.axes.rank:
            count = cut.along if axis == cut.axis else axis.size
            steps, block = block % count, block // count
        if axis == cut.axis:
            steps *= cut.length
            length = min(length, axis.size - steps)
        move_on(place, axis, steps)
    return length


cdef inline const Axis* longest(const Axes* axes) noexcept nogil:
    cdef const Axis* best = &axes.axes[0]
    cdef int d
    for d in range(1, axes.rank):
        if axes.axes[d].size > best.size:
            best = &axes.axes[d]
    return best


cdef inline void choose_axes(Strips* strips) noexcept nogil:
    cdef const Axis* kept = &strips.geometry.kept.axes[0]
    cdef const Axis* reduced = &strips.geometry.reduced.axes[0]
    cdef const Axis* long_kept = longest(&strips.geometry.kept)
    cdef const Axis* long_reduced = longest(&strips.geometry.reduced)
    if kept.size * reduced.size < SMALL_TILE:
        if (long_reduced.size * kept.size > long_kept.size * reduced.size
                and strips.how.kind != RUNNING_SUM):
            reduced = long_reduced
        else:
            kept = long_kept
    strips.by_rows = spacing(reduced) <= spacing(kept)
    if (reduced.size if strips.by_rows else kept.size) < SHORT:
        strips.by_rows = reduced.size >= kept.size or kept.size * reduced.size < SHORT
    strips.sets.axes, strips.sets.axis = &strips.geometry.kept, kept
    strips.tiles.axes, strips.tiles.axis = &strips.geometry.reduced, reduced


cdef inline const Axis* across(const Strips* strips) noexcept nogil:
    """The axis along a tile's rows."""
    return strips.tiles.axis if strips.by_rows else strips.sets.axis


cdef inline const Axis* down(const Strips* strips) noexcept nogil:
    return strips.sets.axis if strips.by_rows else strips.tiles.axis


cdef inline const Program* program_of(const Strips* strips, int role) noexcept nogil:
    return &strips.step.program if role == RESULT else &strips.step.pieces[role].program


cdef inline bint is_aligned(const Strips* strips, const View* view) noexcept nogil:
    cdef int64_t bits = view.offset
    cdef int d
    for d in range(strips.step.shape.rank):
        bits |= view.strides.bytes[d]
    return bits & view.element_size - 1 == 0


cdef inline bint is_repeated(const Strips* strips, int role) noexcept nogil:
    """Whether a weight or a bias is the same along each row of a tile."""
    return role in (WEIGHT, BIAS) and across(strips).stride.at[role] == 0


cdef inline Access access_to(const Strips* strips, int role) noexcept nogil:
    """The best that a view allows, whatever the others do."""
    cdef const View* view = view_in(strips.step, role)
    cdef const Axis* row = across(strips)
    cdef int length = program_of(strips, role).length
    if not is_aligned(strips, view):
        return BUFFERED
    if row.stride.at[role] == view.element_size or row.size == 1 or is_repeated(strips, role):
        if length == 0:
            return DIRECT
        return HALVES if length == 1 and view.data_type == F16 else BUFFERED
    if (length == 0 and is_narrow(down(strips).size, strips.size)
            and down(strips).stride.at[role] == strips.size
            and row.stride.at[role] == down(strips).size * strips.size
            and (role == VALUES or role == RESULT and strips.size == 4)):
        return NARROW
    return BUFFERED


cdef inline bint choose_access(Strips* strips) noexcept nogil:
    """Returns whether any tile needs a buffer."""
    cdef Kind kind = strips.how.kind
    cdef int roles = WEIGHT if is_fold(kind) else POSITION, role
    cdef bint buffered = False
    # The kernels take all halves or none.
    cdef bint halves = (TAKES_HALVES and strips.how.type == F32 and kind != RUNNING_SUM
                        and strips.by_rows and across(strips).size >= SHORT)
    for role in range(roles):
        strips.access[role] = access_to(strips, role) if view_in(strips.step, role) else DIRECT
        halves &= strips.access[role] == HALVES or is_repeated(strips, role)
    for role in range(roles):
        if strips.access[role] == HALVES and (not halves or is_repeated(strips, role)):
            strips.access[role] = BUFFERED
        buffered |= strips.access[role] >= BUFFERED
    return buffered


cdef inline void set_length(Cut* cut, int64_t limit) noexcept nogil:
    """Blocks of about one length, in whole vectors where they are long."""
    cdef int64_t size = cut.axis.size
    cut.length, cut.along = size, 1
    if size > limit:
        limit &= -16 if limit > 64 else -8 if limit > 8 else -1
        cut.length = min(ceil_div(size, ceil_div(size, limit)) + 15 & -16, limit)
        cut.along = ceil_div(size, cut.length)
    cut.count = cut.along * (cut.axes.count // size if cut.axes.rank > 1 else 1)


cdef inline void cut_strips(Strips* strips, const Step* step) noexcept nogil:
    cdef const Reduction* how = <const Reduction*>step.parameters
    strips.step, strips.how, strips.size = step, how, size_of(how.type)
    arrange(&strips.geometry, step)
    choose_axes(strips)

    # With no weight, the values have two buffers. A tile that is swept again must stay in the
    # first-level cache.
    cdef int64_t room = 2 * BUFFER_BYTES
    cdef bint buffered = choose_access(strips)
    if buffered and step.piece_count > 1 and strips.access[VALUES] != HALVES:
        room = BUFFER_BYTES
    elif not buffered and is_fold(how.kind):
        room *= 4
    cdef int64_t most_sets = MAX_SETS if how.kind <= RUNNING_SUM else MAX_SCALED_SETS
    cdef int64_t sets = strips.sets.axis.size, depth = strips.tiles.axis.size
    if not is_fold(how.kind) and depth >= MAX_ROWS_DOWN:  # Strips share better than slabs.
        most_sets = min(most_sets, max(strips.geometry.kept.count // 4 + 15 & -16, 64))
    room //= strips.size
    if strips.by_rows:
        # Sets that lie side by side in memory are read together.
        sets = min(sets, SHORT) if spacing(strips.sets.axis) < spacing(strips.tiles.axis) else 1
        set_length(&strips.tiles, min(room // sets, MAX_WIDTH))
        set_length(&strips.sets, min(room // strips.tiles.length, most_sets))
    else:
        set_length(&strips.sets, min(room // min(depth, SHORT if depth < SHORT else 8), most_sets))
        set_length(&strips.tiles, min(room // strips.sets.length, MAX_ROWS_DOWN))
