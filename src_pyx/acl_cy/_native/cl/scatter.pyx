"""The scatter engine: which kernels of scatter.cl suit a step, and the table that they read.

Atomic updates would be faster, but their order, and so a sum of floats, would vary from run to run.
"""

from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.cl.faults cimport Check
from acl_cy._native.cl.job cimport *
from acl_cy._native.cl.launch cimport *
from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.cl.words cimport address_bits, widest_word
from acl_cy._native.core.layout cimport ceil_div, clear_shape, element_count, magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Span, View
from acl_cy._native.plan.scatter cimport *

from acl_cy.cl.scatter import ROUNDS, radix_recipe, scatter_recipe

cdef enum:
    FEW_UPDATES = 128        # One work-item takes as long over these as a sort's launches do,
    MANY_LANES = 4096        # and this many work-items keep up with a sort of any length.
    MAX_ENTRIES = 4 << 20    # In one sort, which bounds its memory.
    MAX_ITEMS = 1 << 30
    DIGITS = 256


cdef enum Kind:  # Of dimension.
    COLUMN = 1   # The table moves, and the indices do not.
    LANE = 2     # Both move.
    UPDATE = 4   # The table stands still.


cdef struct Words:
    # How the elements are cut up or joined.
    int size
    int64_t count  # In an element or a slice.
    bint unaligned


cdef struct Dimensions:
    # Some of a step's, in their order.
    TensorShape shape
    Strides table, values, indices


cdef Words choose_words(const Job* job, Step* step) noexcept:
    """Dimension 0 is taken into the words, if it holds slices."""
    cdef const Scatter* scatter = scatter_of(step)
    cdef const View* indices = indices_of(step)
    cdef int64_t size = step.dst.element_size, bits = job.base_bits
    cdef int first = has_slices(step), k
    if first:
        size *= step.shape.sizes[0]
        step.shape.sizes[0] = 1
    bits |= size | address_bits(&step.dst, step.shape.rank, first)
    bits |= address_bits(&step.operands[1], step.shape.rank, first)
    for k in range(scatter.depth):
        bits |= scatter.strides[k]
    cdef Words words = Words(widest_word(bits), 0, is_unaligned(indices, step.shape.rank,
                                                                job.base_bits | scatter.pitch))
    if scatter.transfer == COMBINE and words.size < step.dst.element_size:
        words.size, words.unaligned = step.dst.element_size, True
    words.count = 1 if scatter.transfer == CHECK else size // words.size
    return words


cdef Dimensions dimensions_of(const Step* step, int kinds) noexcept:
    cdef Dimensions some
    cdef int64_t table, indices
    cdef int rank = 0, d, kind
    clear_shape(&some.shape, 1)
    some.table.bytes[0] = some.values.bytes[0] = some.indices.bytes[0] = 0
    for d in range(step.shape.rank):
        table, indices = table_of(step).strides.bytes[d], indices_of(step).strides.bytes[d]
        kind = UPDATE if table == 0 else LANE if indices else COLUMN
        if step.shape.sizes[d] > 1 and kinds & kind:
            some.shape.sizes[rank], some.shape.rank = step.shape.sizes[d], rank + 1
            some.table.bytes[rank], some.indices.bytes[rank] = table, indices
            some.values.bytes[rank] = values_of(step).strides.bytes[d]
            rank += 1
    return some


cdef struct Pass:
    # What one launch of scatter.cl is to do.
    Words words
    Dimensions across, along
    int64_t first, count
    Span keys


cdef inline int64_t items_across(const Pass* work) noexcept:
    return element_count(&work.across.shape) * work.words.count


cdef void put_dimensions(Launch* launch, const Dimensions* some, int64_t table, int64_t values,
                         int64_t indices) noexcept:
    cdef Operands operands
    operands.count = 3
    operands.origins[0], operands.origins[1], operands.origins[2] = table, values, indices
    operands.strides[0], operands.strides[1] = &some.table, &some.values
    operands.strides[2] = &some.indices
    put_layout(launch, &operands, &some.shape)


cdef void put_scatter(Launch* launch, const Job* job, const Step* step, const Pass* work) noexcept:
    cdef const Scatter* scatter = scatter_of(step)
    cdef int k
    for k in range(scatter.depth):
        put(launch, scatter.limits[k])
        put(launch, scatter.strides[k])
        put(launch, (<Check>job.check).slot)
    put(launch, scatter.pitch)
    put(launch, work.words.count)
    put_divisor(launch, work.words.count)
    put(launch, items_across(work))
    put_divisor(launch, items_across(work))
    put(launch, work.first)
    put(launch, work.count)
    put(launch, work.keys.start)
    put(launch, work.keys.end - work.keys.start)
    put(launch, work.across.shape.rank)
    put(launch, work.along.shape.rank)
    put(launch, launch.words + 2 + 5 * work.across.shape.rank)  # Just past the first Layout.
    put_dimensions(launch, &work.across, table_of(step).offset, values_of(step).offset,
                   indices_of(step).offset)
    put_dimensions(launch, &work.along, 0, 0, 0)


cdef int launch_pass(Launcher launcher, const Job* job, const Step* step, const Pass* work,
                     str name, int64_t items, Storage pairs) except -1:
    cdef const Scatter* scatter = scatter_of(step)
    cdef const View* indices = indices_of(step)
    cdef bint moves = scatter.transfer != CHECK and name != "scatter_pair"
    cdef bint combines = moves and scatter.transfer == COMBINE
    cdef Kernel kernel = launcher.programs.kernel((
        scatter_recipe, name, work.words.size if moves else 1,
        <int>scatter.opcode if combines else 0, <int>(step.dst.data_type if combines else OPAQUE),
        scatter.depth, <int>indices.data_type, indices.byte_swapped, work.words.unaligned,
        job.wide))
    cdef Launch launch
    if job.rehearsal:
        return 0
    start_launch(&launch, job)
    put_scatter(&launch, job, step, work)
    add_storage(&launch, job, table_of(step))
    add_storage(&launch, job, values_of(step))
    add_storage(&launch, job, indices)
    add_buffer(&launch, (<Check>job.check).page_handle)
    if pairs is not None:
        add_buffer(&launch, pairs.handle)
    return enqueue(launcher, job, kernel, &launch, items, min(launcher.group, kernel.largest_group))


cdef Storage sort_pairs(Launcher launcher, const Job* job, Storage pairs, int64_t count,
                        int low_bit, int end_bit):
    """By some bits of their keys. Uses `pairs` up."""
    cdef int64_t blocks = ceil_div(count, launcher.group * <int>ROUNDS)
    cdef Storage spare = scratch(job, pairs.size), counts = scratch(job, 4 * DIGITS * (blocks + 1))
    cdef Launch launch
    cdef Kernel kernel
    cdef int shift
    for shift in range(low_bit, end_bit, 8):
        start_launch(&launch, job)
        put(&launch, count)
        put(&launch, blocks)
        put(&launch, shift)
        add_buffer(&launch, counts.handle)
        add_buffer(&launch, pairs.handle)
        add_buffer(&launch, spare.handle)
        for name, buffers, groups in (("radix_count", 2, blocks), ("radix_scan", 1, DIGITS),
                                      ("radix_move", 3, blocks)):
            launch.buffer_count = buffers
            kernel = launcher.programs.kernel((radix_recipe, name, job.wide))
            enqueue(launcher, job, kernel, &launch, groups * launcher.group, launcher.group)
        pairs, spare = spare, pairs
    return pairs


cdef int64_t survey_keys(Span* keys, const Scatter* scatter, const Dimensions* along) noexcept:
    """A key is a slice's offset. Finds their span, and returns the least distance between two."""
    cdef int64_t sizes[2 * MAX_DIMS]
    cdef int64_t strides[2 * MAX_DIMS]
    cdef int count = scatter.depth + along.shape.rank, d, i, j
    keys[0] = Span(0, 1)
    for i in range(count):
        d = i - scatter.depth
        sizes[i] = scatter.limits[i] if d < 0 else along.shape.sizes[d]
        strides[i] = scatter.strides[i] if d < 0 else along.table.bytes[d]
        stretch(keys, sizes[i], strides[i])
        strides[i] = magnitude(strides[i]) if sizes[i] > 1 else 0
    cdef int64_t closest = keys.end - keys.start, gap
    for i in range(count):
        gap = strides[i]
        for j in range(count):
            gap -= (sizes[j] - 1) * strides[j] if strides[j] < strides[i] else 0
        closest = min(closest, max(gap, 1)) if strides[i] else closest
    return closest


cdef int run_sorted(Launcher launcher, const Job* job, const Step* step, Pass* work) except -1:
    cdef Storage pairs
    work.across, work.along = dimensions_of(step, COLUMN), dimensions_of(step, LANE | UPDATE)
    cdef int64_t closest = survey_keys(&work.keys, scatter_of(step), &work.along)
    work.keys.end += closest  # Where the bad indices go, clear of any slice.

    cdef int64_t entries = element_count(&work.along.shape)
    cdef int64_t most = max(min(MAX_ITEMS // items_across(work), MAX_ENTRIES), 1)
    work.first = 0
    while work.first < entries:
        work.count = min(entries - work.first, most)
        pairs = scratch(job, work.count * (16 if job.wide else 8))
        launch_pass(launcher, job, step, work, "scatter_pair", work.count, pairs)
        pairs = sort_pairs(launcher, job, pairs, work.count, ceil_log2(closest + 1) - 1,
                           ceil_log2(work.keys.end - work.keys.start + 1))
        launch_pass(launcher, job, step, work, "scatter_sorted", work.count * items_across(work),
                    pairs)
        work.first += work.count
    return 0


cdef int run_scatter(Launcher launcher, Job* job, Step* step) except -1:
    cdef Transfer transfer = scatter_of(step).transfer
    cdef Pass work
    if transfer == GUARD:
        return 0
    work.words, work.first, work.keys = choose_words(job, step), 0, Span(0, 0)
    if transfer <= FETCH:
        work.across = dimensions_of(step, COLUMN | LANE | UPDATE)
        work.along, work.count = dimensions_of(step, 0), transfer == FETCH
        return launch_pass(launcher, job, step, &work, "scatter_fetch",
                           ceil_div(items_across(&work), launcher.unroll), None)
    work.across, work.along = dimensions_of(step, COLUMN | LANE), dimensions_of(step, UPDATE)
    work.count = element_count(&work.along.shape)
    cdef Dimensions lanes = dimensions_of(step, LANE)
    if work.count > FEW_UPDATES and element_count(&lanes.shape) < MANY_LANES:
        return run_sorted(launcher, job, step, &work)
    return launch_pass(launcher, job, step, &work, "scatter_in_turn", items_across(&work), None)
