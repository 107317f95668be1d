"""The compute engine: how each operand is best read, and the table that compute.cl reads."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int16_t, uint8_t

from acl_cy._native.cl.constants cimport ConstantCache
from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.cl.job cimport add_storage, enqueue, is_unaligned, start_launch
from acl_cy._native.cl.launch cimport (
    Launch,
    add_buffer,
    ceil_log2,
    put,
    put_divisor,
    put_program_constants,
)
from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.cl.words cimport WIDEST_WORD, address_bits
from acl_cy._native.core.layout cimport ceil_div, element_count, magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.compute cimport MAX_OPERANDS
from acl_cy._native.plan.plan cimport COORDINATES, View
from acl_cy._native.plan.program cimport *
from acl_cy._native.plan.simplify cimport swap_dimensions

from acl_cy.cl.compute import MAX_TILE_HEIGHT, compute_recipe


cdef enum Access:  # As in compute.cl.
    UNIFORM
    DENSE
    RUNS
    SHIFTED
    SPLAT
    STRIDED
    PERIODIC
    TURNED


cdef enum:
    BAND = 256             # In packs.
    MAX_PERIOD = 4096      # In elements.
    MAX_STREAMS = 16       # The packs that a work-item has registers for.
    MAX_CODE = 1024        # Instructions in a kernel, once unrolled.
    FUNCTION_LENGTH = 16   # What an exp or the like counts as.
    FEW_PLANES = 4         # Up to this many interleaved planes are read together, with no tile.
    MIN_TILE_WIDTH = 24
    MIN_PLANE = 1024       # Fewer elements would leave most of a tile empty.
    TILE_BYTES = 16 << 10
    TILE_LANES = 4

cdef int TILE_HEIGHT = MAX_TILE_HEIGHT


cdef struct Scheme:
    # All but the band are constants of the kernel.
    int lanes, unroll
    int tile             # In elements; 0 if no operand is TURNED.
    bint unaligned, ragged
    uint8_t sizes[MAX_OPERANDS + 1]  # The operands', then the destination's.
    uint8_t accesses[MAX_OPERANDS + 1]
    int64_t band


cdef inline const View* view_number(const Step* step, int i) noexcept:
    if i < step.operand_count:
        return &step.operands[i]
    return &step.dst


# How a view lies

cdef inline int moving_rank(const Step* step, const View* view) noexcept:
    """The number of dimensions up to the last that a view moves along."""
    cdef int rank = step.shape.rank
    while rank and view.strides.bytes[rank - 1] == 0:
        rank -= 1
    return rank


cdef inline int64_t elements_below(const Step* step, int dimension) noexcept:
    cdef int64_t count = 1
    cdef int d
    for d in range(dimension):
        count *= step.shape.sizes[d]
    return count


cdef inline bint is_dense(const Step* step, const View* view) noexcept:
    cdef int64_t stride = view.element_size
    cdef int d
    for d in range(step.shape.rank):
        if view.strides.bytes[d] != stride:
            return False
        stride *= step.shape.sizes[d]
    return True


cdef inline int turned_dimension(const Step* step, const View* view) noexcept:
    """Another dimension along which a view is contiguous, if it is not along the first; else 0."""
    cdef int d
    if view.slot != COORDINATES and magnitude(view.strides.bytes[0]) > view.element_size:
        for d in range(1, step.shape.rank):
            if magnitude(view.strides.bytes[d]) == view.element_size:
                return d
    return 0


cdef Access access_of(const Job* job, const Step* step, const View* view, int lanes) noexcept:
    cdef int64_t size = view.element_size, stride = view.strides.bytes[0]
    cdef int64_t width = step.shape.sizes[0], misfit = lanes * size - 1 if lanes > 1 else 0
    cdef bint long_rows = width >= lanes or step.shape.rank == 1
    if moving_rank(step, view) == 0:
        return UNIFORM
    if stride == 0:
        return SPLAT if long_rows and lanes > 1 else STRIDED
    if view.slot == COORDINATES or stride != size:
        return STRIDED
    if (view.offset | job.base_bits) & misfit == 0 and is_dense(step, view):
        return DENSE
    if (address_bits(view, step.shape.rank, 1) | job.base_bits | width * size) & misfit == 0:
        return RUNS
    return SHIFTED if long_rows and size < 4 < lanes * size else STRIDED


# The scheme

cdef int code_length(const Program* program) noexcept:
    cdef int length = 0, i
    cdef Opcode opcode
    for i in range(program.length):
        opcode = program.instructions[i].opcode
        length += FUNCTION_LENGTH if opcode >= EXP or FLOOR_DIVIDE <= opcode <= POWER else 1
    return length


cdef int widest_pack(const Job* job, const Step* step, Scheme* scheme) noexcept:
    """The lanes that fit the views that may be contiguous. Fills in `sizes` and `unaligned`."""
    cdef int64_t widest = step.dst.element_size
    cdef const View* view
    cdef int i
    scheme.unaligned = False
    for i in range(step.operand_count + 1):
        view = view_number(step, i)
        scheme.sizes[i] = 0 if view.slot == COORDINATES else view.element_size
        if scheme.sizes[i]:
            scheme.unaligned |= is_unaligned(view, step.shape.rank, job.base_bits)
            if view.strides.bytes[0]:
                widest = max(widest, view.element_size)
    return 1 if scheme.unaligned else WIDEST_WORD // widest


cdef void choose_tiles(Scheme* scheme, const Step* step, int group) noexcept:
    """Turn the operands that are contiguous along dimension 1, as many as local memory holds."""
    cdef int cell = 4, count = 0, i
    for i in range(step.operand_count):
        if (turned_dimension(step, &step.operands[i]) == 1
                and (count + 1) * max(cell, scheme.sizes[i]) <= WIDEST_WORD):
            cell, count = max(cell, scheme.sizes[i]), count + 1
            scheme.accesses[i] = TURNED
    scheme.tile = TILE_BYTES >> ceil_log2(count * cell)
    scheme.unroll = min(scheme.unroll, scheme.tile // (group * scheme.lanes))


cdef void choose_period(Scheme* scheme, const Step* step) noexcept:
    """Make a band a multiple of the short patterns that are dear to load."""
    cdef int64_t longest = 0, period
    cdef int rank, i
    for i in range(step.operand_count):
        rank = moving_rank(step, &step.operands[i])
        period = elements_below(step, rank)
        if (scheme.accesses[i] in (STRIDED, SHIFTED) and rank < step.shape.rank
                and period <= MAX_PERIOD):
            scheme.accesses[i] = PERIODIC
            longest = max(longest, period)  # The shorter ones divide it.
    if longest:
        scheme.band = longest * 8 * ceil_div(BAND, longest * 8)  # Eight packs fill a cache line.


cdef void choose_scheme(Scheme* scheme, Launcher launcher, const Job* job, Step* step) noexcept:
    """This may reorder the step's dimensions."""
    cdef int64_t width = step.shape.sizes[0], height
    cdef int length = code_length(&step.program), down = 0, streams = 0, i
    for i in range(step.operand_count):
        down = down or turned_dimension(step, &step.operands[i])
    height = step.shape.sizes[down] if down else 0
    cdef bint tiled = (height > FEW_PLANES and width >= MIN_TILE_WIDTH
                       and width * height >= MIN_PLANE and launcher.group >= TILE_HEIGHT)

    scheme.lanes = widest_pack(job, step, scheme)
    if tiled:
        swap_dimensions(step, 1, down)
        scheme.lanes = 1 if width % TILE_LANES else min(scheme.lanes, <int>TILE_LANES)
    while scheme.lanes > 1 and (scheme.lanes * length > MAX_CODE or
                                access_of(job, step, &step.dst, scheme.lanes) not in (DENSE, RUNS)):
        scheme.lanes //= 2
    scheme.ragged = step.shape.rank > 1 and width % scheme.lanes != 0
    for i in range(step.operand_count + 1):
        scheme.accesses[i] = access_of(job, step, view_number(step, i), scheme.lanes)
        streams += i < step.operand_count and scheme.accesses[i] not in (UNIFORM, SPLAT)

    scheme.unroll, scheme.tile, scheme.band = launcher.unroll, 0, BAND
    while scheme.unroll > 1 and (scheme.unroll * scheme.lanes * length > MAX_CODE
                                 or scheme.unroll * streams > MAX_STREAMS):
        scheme.unroll //= 2
    if tiled:
        choose_tiles(scheme, step, launcher.group)
    elif 0 < height <= scheme.unroll and elements_below(step, down) >= BAND * scheme.lanes:
        # A band is a plane, so that one work-item reads all of a pixel.
        scheme.unroll, scheme.band = height, elements_below(step, down) // scheme.lanes
    elif scheme.ragged and scheme.unroll > 1:
        choose_period(scheme, step)


# The kernel and its table

cdef bytes structure_of(const Program* program):
    """What `decode_program` reads: all of a program but its constants."""
    cdef bytes structure = PyBytes_FromStringAndSize(NULL, program.length * 8 * sizeof(int16_t))
    cdef int16_t* fields = <int16_t*>PyBytes_AS_STRING(structure)
    cdef const Instruction* instruction
    cdef int i
    for i in range(program.length):
        instruction = &program.instructions[i]
        fields[0], fields[1] = instruction.opcode, instruction.operand_type
        fields[2], fields[3] = instruction.result_type, instruction.policy
        fields[4] = instruction.rounding
        fields[5] = <int>instruction.bits if instruction.opcode == LOAD else instruction.a
        fields[6], fields[7] = instruction.b, instruction.c
        fields += 8
    return structure


cdef int64_t put_tiles(Launch* launch, const Scheme* scheme, const Step* step, int group) noexcept:
    """Returns the number of work-items."""
    cdef int64_t width = step.shape.sizes[0], height = step.shape.sizes[1]
    cdef int height_log2 = ceil_log2(min(height, <int64_t>TILE_HEIGHT))
    cdef int64_t across = ceil_div(width, scheme.tile >> height_log2)
    cdef int64_t down = ceil_div(height, 1 << height_log2)
    put(launch, height)
    put(launch, height_log2)
    put(launch, across)
    put(launch, down)
    put_divisor(launch, across)
    put_divisor(launch, down)
    return across * down * (element_count(&step.shape) // (width * height)) * group


cdef int64_t put_bands(Launch* launch, const Scheme* scheme, int64_t count) noexcept:
    """Returns the number of work-items."""
    cdef int64_t packs = count // scheme.lanes, span = scheme.band * scheme.unroll
    put(launch, count)
    put(launch, scheme.band)
    put_divisor(launch, scheme.band)
    return max(packs // span * scheme.band + min(packs % span, scheme.band), scheme.lanes)


cdef void put_views(Launch* launch, const Step* step) noexcept:
    cdef int views = step.operand_count + 1, d, i
    cdef const View* view
    put(launch, step.shape.sizes[0])
    for i in range(views):
        put(launch, view_number(step, i).offset)
    for i in range(views):
        put(launch, view_number(step, i).strides.bytes[0])
    for d in range(1, step.shape.rank):
        put_divisor(launch, elements_below(step, d))
        for i in range(views):
            view = view_number(step, i)
            put(launch, view.strides.bytes[d] - step.shape.sizes[d - 1] * view.strides.bytes[d - 1])


cdef int run_compute(Launcher launcher, const Job* job, Step* step) except -1:
    """Run a simplified step."""
    cdef int views = step.operand_count + 1, i
    cdef Scheme scheme
    choose_scheme(&scheme, launcher, job, step)
    cdef Kernel kernel = launcher.programs.kernel((
        compute_recipe, structure_of(&step.program), (<char*>scheme.sizes)[:views],
        (<char*>scheme.accesses)[:views], step.shape.rank, scheme.lanes, scheme.unroll, scheme.tile,
        scheme.ragged, scheme.unaligned, job.wide))
    if job.rehearsal:
        return 0

    cdef Launch launch
    start_launch(&launch, job)
    cdef int64_t items = (put_tiles(&launch, &scheme, step, launcher.group) if scheme.tile
                          else put_bands(&launch, &scheme, element_count(&step.shape)))
    put_views(&launch, step)
    put_program_constants(&launch, &step.program)

    cdef size_t table_bytes = launch.words * (8 if job.wide else 4)
    cdef Storage spilled
    add_storage(&launch, job, &step.dst)
    if table_bytes > kernel.table_bytes:
        spilled = (<ConstantCache>job.constants).find(launch.table, table_bytes)
        add_buffer(&launch, spilled.handle)
    for i in range(step.operand_count):
        if step.operands[i].slot != COORDINATES:
            add_storage(&launch, job, &step.operands[i])
    return enqueue(launcher, job, kernel, &launch, items,
                   launcher.group if scheme.tile else min(launcher.group, kernel.largest_group))
