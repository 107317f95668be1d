"""Cutting a REDUCE step into strips of sets, and each strip into tiles. Threads play no part in it.

A tile spans one kept axis and one reduced axis. Its rows run along whichever is faster in memory,
unless that one is too short to fill vectors: then the tile is transposed on its way in.
"""

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.layout cimport ceil_div
from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.totals cimport MAX_ROWS_DOWN, MAX_SETS, MAX_WIDTH
from acl_cy._native.plan.plan cimport Step
from acl_cy._native.plan.reduce cimport *

cdef enum:
    BUFFER_BYTES = 8192    # For a tile that the kernels cannot work on where it is.
    MAX_SCALED_SETS = 256  # In a normalization's strip.
    SHORT = 16
    SMALL_TILE = 256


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
    bint direct[ROLES]  # Whether the kernels can reach a view's tiles where they are.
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


cdef inline bint is_direct(const Strips* strips, int role) noexcept nogil:
    cdef const View* view = view_in(strips.step, role)
    cdef int64_t step = across(strips).stride.at[role], bits
    cdef int d
    if view == NULL:
        return True
    if (strips.step.program if role == RESULT else strips.step.pieces[role].program).length:
        return False
    bits = view.offset
    for d in range(strips.step.shape.rank):
        bits |= view.strides.bytes[d]
    return bits & strips.size - 1 == 0 and (step == strips.size or across(strips).size == 1
                                            or step == 0 and role in (WEIGHT, BIAS))


cdef inline void set_length(Cut* cut, int64_t limit) noexcept nogil:
    """Blocks of about one length, in whole vectors where they are long."""
    cdef int64_t size = cut.axis.size
    cut.length, cut.along = size, 1
    if size > limit:
        limit &= -64 if limit > 256 else -16 if limit > 64 else -8 if limit > 8 else -1
        cut.length = min(ceil_div(size, ceil_div(size, limit)) + 63 & -64, limit)
        cut.along = ceil_div(size, cut.length)
    cut.count = cut.along * (cut.axes.count // size if cut.axes.rank > 1 else 1)


cdef inline void cut_strips(Strips* strips, const Step* step) noexcept nogil:
    cdef const Reduction* how = <const Reduction*>step.parameters
    cdef bint folds = is_fold(how.kind), buffered = False
    cdef int role
    strips.step, strips.how, strips.size = step, how, size_of(how.type)
    arrange(&strips.geometry, step)
    choose_axes(strips)
    for role in range(WEIGHT if folds else POSITION):
        strips.direct[role] = is_direct(strips, role)
        buffered |= not strips.direct[role]

    # A fold has two buffers to itself. A normalization's tile must stay in the first-level cache.
    cdef int64_t room = BUFFER_BYTES * ((2 if buffered else 8) if folds else 1 if buffered else 2)
    cdef int64_t most_sets = MAX_SETS if how.kind <= RUNNING_SUM else MAX_SCALED_SETS
    cdef int64_t sets = strips.sets.axis.size, depth = strips.tiles.axis.size
    room //= strips.size
    if strips.by_rows:
        # Sets that lie side by side in memory are read together.
        sets = min(sets, SHORT) if spacing(strips.sets.axis) < spacing(strips.tiles.axis) else 1
        set_length(&strips.tiles, min(room // sets, MAX_WIDTH))
        set_length(&strips.sets, min(room // strips.tiles.length, most_sets))
    else:
        set_length(&strips.sets, min(room // min(depth, SHORT if depth < SHORT else 8), most_sets))
        set_length(&strips.tiles, min(room // strips.sets.length, MAX_ROWS_DOWN))
