"""The sort engine on OpenCL: passes that each leave a row fewer sorted runs, until it has one."""

from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.cl.job cimport add_storage, enqueue, is_unaligned, scratch, start_launch
from acl_cy._native.cl.launch cimport *
from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.core.layout cimport ceil_div, element_count, magnitude
from acl_cy._native.plan.plan cimport View
from acl_cy._native.plan.sort cimport *

from acl_cy.cl.sort import sort_recipe

cdef enum:
    HAND = 8  # As in sort.cl.
    MAX_DEPTH = 64
    ITEMS_WANTED = 1 << 17  # To fill a large GPU.
    NEIGHBOURS = 8  # Rows that a group reads side by side, when that is how they lie.


cdef struct Pass:
    int64_t length   # Of a row that it reads: elements, or entries.
    int64_t run      # Of the sorted runs in that, or 0 for elements.
    int64_t parts    # The runs that it leaves of a row,
    int64_t kept     # and their length.
    int64_t depth    # What each work-item reads of a tile.
    int team_bits
    bint across
    int64_t items


cdef inline int64_t whole_hands(int64_t count) noexcept:
    return ceil_div(count, HAND) * HAND


cdef void plan_tiles(Pass* work, int64_t k, int64_t rows, int group) noexcept:
    work.depth = HAND
    if k <= HAND:  # An item's hand then holds all that could win, however much it has read.
        work.depth = min(max(whole_hands(rows * work.length // ITEMS_WANTED), HAND), MAX_DEPTH)
    cdef int64_t team = min(ceil_div(work.length, work.depth), group)
    if work.across:
        team = min(team, max(group // NEIGHBOURS, k))
    work.team_bits = ceil_log2(team)
    work.parts = ceil_div(work.length, work.depth << work.team_bits)
    work.kept = min(whole_hands(k), HAND << work.team_bits)
    work.items = rows * work.parts << work.team_bits


cdef void plan_merges(Pass* work, int64_t k, int64_t rows) noexcept:
    work.parts = ceil_div(work.length, 2 * work.run)
    work.kept = min(whole_hands(k), 2 * work.run)
    work.items = rows * work.parts * (work.kept // HAND)


cdef void put_table(Launch* launch, const Step* step, const Pass* work, int64_t rows) noexcept:
    """The Pass of sort.cl."""
    cdef const View* src = &step.operands[SORT_SOURCE]
    cdef const View* indices = &step.operands[SORT_INDICES]
    cdef Operands operands
    operands.count = 3
    operands.origins[0], operands.strides[0] = step.dst.offset, &step.dst.strides
    operands.origins[1], operands.strides[1] = src.offset, &src.strides
    operands.origins[2], operands.strides[2] = indices.offset, &indices.strides
    put(launch, work.length)
    put(launch, work.run)
    put(launch, work.parts)
    put(launch, work.kept)
    put(launch, work.depth)
    put(launch, work.team_bits)
    put(launch, work.across)
    put(launch, step.shape.sizes[0])
    put(launch, rows)
    put(launch, step.shape.rank - 1)
    put(launch, fraction_bits(src.data_type))
    put(launch, has_sign(src.data_type))
    put(launch, (<const Sort*>step.parameters).descending)
    put(launch, step.dst.byte_swapped)
    put(launch, src.byte_swapped)
    put(launch, indices.byte_swapped)
    put_strides(launch, &operands, 0)
    put_layout(launch, &operands, &step.shape, 1)


cdef int run_sort(Launcher launcher, const Job* given, const Step* step) except -1:
    cdef const View* src = &step.operands[SORT_SOURCE]
    cdef const View* indices = &step.operands[SORT_INDICES]
    cdef int64_t k = step.shape.sizes[0], rows = element_count(&step.shape) // k
    cdef Pass work = Pass((<const Sort*>step.parameters).length, 0, 0, 0, 0, 0, False, 0)
    cdef Job job = given[0]
    cdef Launch launch
    cdef Storage before = None, after = None
    cdef Kernel kernel
    cdef bint merges = False
    job.wide |= rows * (work.length + HAND) >= 1 << 30  # Padding can double a row.
    cdef int entry_size = 16 if job.wide or src.element_size == 8 else 8, group
    cdef bint unaligned = (is_unaligned(src, step.shape.rank, job.base_bits)
                           or is_unaligned(indices, step.shape.rank, job.base_bits)
                           or is_unaligned(&step.dst, step.shape.rank, job.base_bits))
    work.across = rows > 1 and magnitude(src.strides.bytes[1]) < magnitude(src.strides.bytes[0])
    while work.parts != 1:
        kernel = launcher.programs.kernel((sort_recipe, merges, src.element_size, entry_size,
                                           unaligned, job.wide))
        group = min(launcher.group, kernel.largest_group, 2048 // entry_size)
        group = 1 << ceil_log2(group + 1) - 1
        if merges:
            plan_merges(&work, k, rows)
        else:
            plan_tiles(&work, k, rows, group)
        if work.parts > 1:
            after = scratch(&job, rows * work.parts * work.kept * entry_size)
        start_launch(&launch, &job)
        put_table(&launch, step, &work, rows)
        add_storage(&launch, &job, &step.dst)
        add_storage(&launch, &job, src)
        add_storage(&launch, &job, indices)
        add_buffer(&launch, launch.buffers[1] if before is None else before.handle)
        add_buffer(&launch, launch.buffers[1] if after is None else after.handle)
        enqueue(launcher, &job, kernel, &launch, work.items, group)
        before, after = after, None
        work.length, work.run, work.across = work.parts * work.kept, work.kept, False
        merges = merges or 4 * work.kept > HAND * group  # A tile would drop too little.
    return 0
