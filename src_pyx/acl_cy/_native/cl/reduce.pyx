"""The reduce engine on OpenCL: chooses packs, teams and slabs, and writes the Job of sets.cl."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from acl_cy._native.cl.compute cimport structure_of
from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.cl.job cimport add_storage, enqueue, is_unaligned, scratch, start_launch
from acl_cy._native.cl.launch cimport (
    Launch, add_buffer, ceil_log2, put, put_divisor, put_program_constants,
)
from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.cl.words cimport WIDEST_WORD
from acl_cy._native.core.layout cimport ceil_div
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.program cimport Program
from acl_cy._native.plan.reduce cimport *

from acl_cy.cl.reduce import reduce_recipe

cdef enum:
    WHOLE, SLABS, TOTALS  # The phases.

cdef enum:
    SITE_WORDS = ROLES + 1
    AXES_WORDS = 1 + SITE_WORDS + 7 * (2 + SITE_WORDS)
    MAX_TOTAL_BYTES = 40
    MAX_WIDTH = 4         # Sets in a pack: each costs registers and local memory.
    WARP_SHIFT = 5        # So many neighbours should read neighbouring packs.
    GROUPS_WANTED = 1024  # Enough for the largest GPUs.
    MAX_BLOCKS = 64       # For one work-item, whose merges round one after another.


cdef struct Sharing:
    bint by_rows  # Whether the reduced axes are the faster in memory.
    int lanes, unroll, team_shift
    int64_t sets, packs, groups, slabs, slab_packs


cdef inline Axis* packed_axis(Geometry* geometry, bint by_rows) noexcept:
    return &geometry.reduced.axes[0] if by_rows else &geometry.kept.axes[0]


cdef int choose_lanes(const Step* step, const Axis* axis, bint by_rows) noexcept:
    cdef int64_t widest = 1, i
    for i in range(step.piece_count):
        widest = max(widest, step.pieces[i].src.element_size)
    if not is_fold((<const Reduction*>step.parameters).kind):
        widest = max(widest, step.dst.element_size)
    cdef int lanes = WIDEST_WORD // widest if by_rows else min(WIDEST_WORD // widest, MAX_WIDTH)
    if axis.stride.at[VALUES] != step.pieces.src.element_size:
        return 1
    return lanes if axis.size >= 4 * lanes or axis.size % lanes == 0 else 1


cdef bint has_whole_packs(const Geometry* geometry, const Axis* packed, int lanes,
                          int64_t base_bits) noexcept:
    """Only narrow types repay a kernel for this."""
    cdef int64_t size = packed.stride.at[VALUES], d
    cdef int64_t bits = base_bits | geometry.origin.at[VALUES] | packed.size * size
    for d in range(geometry.kept.rank):
        bits |= geometry.kept.axes[d].stride.at[VALUES] * (&geometry.kept.axes[d] != packed)
    for d in range(geometry.reduced.rank):
        bits |= geometry.reduced.axes[d].stride.at[VALUES] * (&geometry.reduced.axes[d] != packed)
    return lanes > 1 and size < 4 and bits & lanes * size - 1 == 0


cdef inline int64_t packs_in(const Axes* axes, int lanes) noexcept:
    return axes.count // axes.axes[0].size * ceil_div(axes.axes[0].size, lanes)


cdef void share_out(Sharing* sharing, const Geometry* geometry, Kind kind, int group) noexcept:
    cdef int group_shift = ceil_log2(group), shift
    sharing.sets = packs_in(&geometry.kept, 1 if sharing.by_rows else sharing.lanes)
    sharing.packs = packs_in(&geometry.reduced, sharing.lanes if sharing.by_rows else 1)
    cdef bint are_short = sharing.packs <= 4 and sharing.sets >= GROUPS_WANTED * group
    sharing.unroll = 4 if sharing.by_rows and sharing.lanes > 1 or are_short else 8
    cdef int one_block = min(ceil_log2(ceil_div(sharing.packs, sharing.unroll)), group_shift)
    cdef int all_sets = group_shift - min(ceil_log2(sharing.sets), group_shift)
    # Small teams have less to merge, so a fold's are only as large as fills the device.
    cdef int filling = max(group_shift + ceil_log2(GROUPS_WANTED) - ceil_log2(sharing.sets), 0)
    if sharing.by_rows:
        shift = min(one_block, max(WARP_SHIFT, filling) if is_fold(kind) else group_shift)
    else:
        shift = min(one_block, max(group_shift - WARP_SHIFT, all_sets),
                    filling if is_fold(kind) else group_shift)
    sharing.team_shift = shift
    sharing.groups = ceil_div(sharing.sets, group >> shift)

    cdef int64_t block = <int64_t>sharing.unroll << shift, blocks = ceil_div(sharing.packs, block)
    cdef int64_t slabs = min(GROUPS_WANTED // sharing.groups, blocks // 2)
    if not is_fold(kind):  # Each slab's team reads all the slabs' totals.
        slabs = min(slabs, 16 << shift)
    slabs = max(slabs, min(blocks // MAX_BLOCKS, MAX_BLOCKS << shift), 1)
    sharing.slab_packs = ceil_div(blocks, slabs) * block
    sharing.slabs = ceil_div(sharing.packs, sharing.slab_packs)


cdef bint uses_double(const Step* step) noexcept:
    cdef const Reduction* how = <const Reduction*>step.parameters
    cdef bint found = F64 in (how.type, result_type(how.kind, how.type), step.dst.data_type)
    cdef int64_t i
    for i in range(step.piece_count):
        found |= step.pieces[i].src.data_type == F64
    return found and not is_extreme(how.kind)


cdef Kernel find_kernel(Launcher launcher, const Job* job, const Step* step, tuple layout):
    cdef const Reduction* how = <const Reduction*>step.parameters
    cdef int64_t i
    conversions = [(step.dst.element_size, structure_of(&step.program))]
    for i in range(step.piece_count):
        conversions.append((step.pieces[i].src.element_size, structure_of(&step.pieces[i].program)))
    return launcher.programs.kernel((
        reduce_recipe, <int>how.kind, <int>how.type, <int>result_type(how.kind, how.type),
        uses_double(step), layout, tuple(conversions)))


cdef inline void put_number(Launch* launch, double number, bint as_double) noexcept:
    cdef float single = <float>number
    cdef uint64_t bits = 0
    if as_double:
        memcpy(&bits, &number, 8)
    else:
        memcpy(&bits, &single, 4)
    put(launch, <uint32_t>bits)
    put(launch, bits >> 32)


cdef inline void put_quantization(Launch* launch, const Program* program) noexcept:
    """A conversion has one scale and zero point at most."""
    cdef int end = launch.words + 2
    if program:
        put_program_constants(launch, program)
    launch.words = end


cdef inline void put_site(Launch* launch, const Place* place, int64_t x) noexcept:
    cdef int role
    for role in range(ROLES):
        put(launch, place.at[role])
    put(launch, x)


cdef void put_axes(Launch* launch, const Axes* axes, int lanes, bint is_packed) noexcept:
    cdef int end = launch.words + AXES_WORDS, d, role
    cdef Axis below = axes.axes[0]
    cdef Place jump
    below.size = ceil_div(below.size, lanes)
    for role in range(ROLES):
        below.stride.at[role] *= lanes
    cdef int64_t period = below.size
    put(launch, axes.rank)
    put_site(launch, &below.stride, lanes * is_packed)
    for d in range(1, axes.rank):
        jump = axes.axes[d].stride
        move_on(&jump, &below, -below.size)
        put_divisor(launch, period)
        put_site(launch, &jump, -below.size * lanes if is_packed and d == 1 else 0)
        below = axes.axes[d]
        period *= below.size
    launch.words = end


cdef void put_job(Launch* launch, const Step* step, Geometry* geometry,
                  const Sharing* sharing) noexcept:
    cdef const Reduction* how = <const Reduction*>step.parameters
    cdef const Axis* packed = packed_axis(geometry, sharing.by_rows)
    cdef bint doubles = uses_double(step)
    cdef int i
    put(launch, WHOLE if sharing.slabs == 1 else SLABS)
    put(launch, sharing.slabs)
    put(launch, sharing.team_shift)
    put(launch, sharing.by_rows)
    put(launch, sharing.sets)
    put(launch, sharing.packs)
    put(launch, sharing.slabs)
    put(launch, sharing.slab_packs)
    put(launch, packed.size)
    put_number(launch, how.divisor if how.kind == MEAN else geometry.reduced.count, doubles)
    put_number(launch, how.gain, doubles)
    put_number(launch, how.epsilon, doubles)
    put_quantization(launch, &step.pieces.program)
    put_quantization(launch, &step.program)
    for i in range(WEIGHT, RESULT):
        put_quantization(launch, &step.pieces[i].program if i < step.piece_count else NULL)
    put_site(launch, &geometry.origin, 0)
    put_site(launch, &packed.stride, 1)
    put_axes(launch, &geometry.kept, 1 if sharing.by_rows else sharing.lanes, not sharing.by_rows)
    put_axes(launch, &geometry.reduced, sharing.lanes if sharing.by_rows else 1, sharing.by_rows)


cdef int run_reduce(Launcher launcher, Job* job, const Step* step) except -1:
    cdef Kind kind = (<const Reduction*>step.parameters).kind
    cdef bint unaligned = is_unaligned(&step.dst, step.shape.rank, job.base_bits)
    cdef int group = launcher.group, i
    cdef Geometry geometry
    cdef Sharing sharing
    cdef Launch launch
    for i in range(step.piece_count):
        unaligned |= is_unaligned(&step.pieces[i].src, step.shape.rank, job.base_bits)
    arrange(&geometry, step)
    # A broadcast input may have more elements than any buffer has bytes.
    job.wide |= geometry.kept.count * geometry.reduced.count >= 1LL << 31
    sharing.by_rows = spacing(&geometry.reduced.axes[0]) <= spacing(&geometry.kept.axes[0])
    cdef const Axis* packed = packed_axis(&geometry, sharing.by_rows)
    sharing.lanes = 1 if unaligned else choose_lanes(step, packed, sharing.by_rows)
    share_out(&sharing, &geometry, kind, group)
    cdef Kernel kernel = find_kernel(launcher, job, step, (
        sharing.lanes, sharing.unroll, sharing.by_rows and sharing.lanes > 1,
        geometry.kept.rank + geometry.reduced.rank > 2, unaligned,
        has_whole_packs(&geometry, packed, sharing.lanes, job.base_bits), job.wide))

    cdef Storage partials = None
    start_launch(&launch, job)
    put_job(&launch, step, &geometry, &sharing)
    add_storage(&launch, job, &step.dst)
    add_storage(&launch, job, &step.pieces.src)
    if sharing.slabs > 1:
        partials = scratch(job, sharing.slabs * sharing.sets * MAX_WIDTH * MAX_TOTAL_BYTES)
    add_buffer(&launch, NULL if partials is None else partials.handle)
    for i in range(WEIGHT, step.piece_count):
        add_storage(&launch, job, &step.pieces[i].src)
    enqueue(launcher, job, kernel, &launch, sharing.groups * sharing.slabs * group, group)
    if sharing.slabs == 1:
        return 0
    cdef int64_t launched = 1 if is_fold(kind) else sharing.slabs
    launch.words = 0
    put(&launch, TOTALS)
    put(&launch, launched)
    return enqueue(launcher, job, kernel, &launch, sharing.groups * launched * group, group)
