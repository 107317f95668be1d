"""The map and index engines: which kernel suits a step, and the table that it reads.

Each `put_` function writes the struct of that name in the .cl files.
"""

from libc.string cimport memcmp, memset

from acl_cy._native.cl.faults cimport Check
from acl_cy._native.cl.job cimport is_unaligned, storage_of
from acl_cy._native.cl.launch cimport (
    Launch,
    Operands,
    add_buffer,
    add_source,
    begin_launch,
    ceil_log2,
    put,
    put_constants,
    put_divisor,
    put_layout,
    put_origins,
    put_strides,
)
from acl_cy._native.cl.programs cimport (
    CHECK,
    COLUMNS,
    DENSE,
    TRANSPOSE,
    WALK,
    KernelName,
    Kernels,
    Variant,
    kernel_of,
    room_for,
    set_program,
)
from acl_cy._native.cl.words cimport (
    join_elements,
    only_moves,
    split_elements,
    step_bits,
    widest_word,
)
from acl_cy._native.core.layout cimport ceil_div, element_count, magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport INDEX, Piece, View
from acl_cy._native.plan.program cimport QUANTIZE
from acl_cy._native.plan.simplify cimport simplify, swap_dimensions, view_at, view_count

cdef enum:
    NARROW_BYTES = 128        # Shorter rows of a piece go by columns,
    FEW_COLUMNS = 64          # as do this many gathered ones,
    MIN_HEIGHT = 16           # if there are this many rows.
    BAND_ITEMS = 256
    MAX_DEPTH = 32
    BUSY_ITEMS = 1 << 18      # The work-items that fill a large GPU.
    MIN_TILE_WIDTH = 32
    MIN_PLANE = 1024          # Fewer elements would leave most of a tile empty.
    OWN_LAUNCH = 1 << 16      # The elements for which a transposed piece is launched alone.
    WALK_WORDS = 8            # The sizes of structs, less their constants and Layouts.
    WALKS_WORDS = 3
    COLUMNS_WORDS = 17
    COLUMN_PIECE_WORDS = 6


# Variants

cdef void describe(Variant* variant, const Job* job, Step* step) noexcept:
    """All of a step's Variant but its program."""
    cdef int64_t i
    memset(variant, 0, sizeof(Variant))
    variant.pieces = room_for(step.piece_count)
    variant.wide = job.wide
    for i in range(view_count(step)):
        variant.unaligned |= is_unaligned(view_at(step, i), step.shape.rank, job.base_bits)
    if step.engine == INDEX:
        variant.unaligned |= step.lookup.stride & (step.dst.element_size - 1) != 0
        variant.index_type = step.lookup.indices.data_type
        variant.index_swapped = step.lookup.indices.byte_swapped


cdef inline Kernels find_kernels(Launcher launcher, const Job* job, Step* step):
    """For a step of one piece."""
    cdef Variant variant
    describe(&variant, job, step)
    set_program(&variant, &step.pieces.program, step.dst.element_size)
    return launcher.programs.find(&variant, job.narrowest_word)


cdef int prepare_step(Launcher launcher, const Step* step) except -1:
    """Build what a step will need if its tensors are aligned and not huge."""
    cdef int word = widest_word(step.dst.element_size)
    cdef Variant variant
    cdef int64_t i
    memset(&variant, 0, sizeof(Variant))
    variant.pieces = room_for(step.piece_count)
    if step.engine == INDEX:
        variant.index_type = step.lookup.indices.data_type
        variant.index_swapped = step.lookup.indices.byte_swapped
    for i in range(step.piece_count):
        set_program(&variant, &step.pieces[i].program, word)
        launcher.programs.find(&variant, word)
    return 0


# Tables

cdef inline void set_operands(Operands* operands, const Step* step, const Piece* piece) noexcept:
    operands.count = 3 if step.engine == INDEX else 2
    operands.origins[0] = step.dst.offset + piece.start * step.dst.strides.bytes[step.axis]
    operands.origins[1] = piece.src.offset
    operands.origins[2] = step.lookup.indices.offset
    operands.strides[0] = &step.dst.strides
    operands.strides[1] = &piece.src.strides
    operands.strides[2] = &step.lookup.indices.strides


cdef int64_t put_walk(Launch* launch, Kernels kernels, const Job* job, const Step* step,
                      const Piece* piece, int64_t first_team, int source) noexcept:
    """Returns the number of teams that the piece needs."""
    cdef TensorShape shape = step.shape
    cdef Operands operands
    shape.sizes[step.axis] = piece.end - piece.start
    set_operands(&operands, step, piece)

    cdef int64_t size = step.dst.element_size, run = 1, runs = 1
    cdef int64_t bits = operands.origins[0] | job.base_bits
    cdef int d
    for d in range(shape.rank):
        if runs == 1 and step.dst.strides.bytes[d] == run * size:
            run *= shape.sizes[d]
        else:
            runs *= shape.sizes[d]
            bits |= step.dst.strides.bytes[d]
    cdef int64_t skew = kernels.lanes - 1 if bits & (kernels.lanes * size - 1) else 0
    cdef int64_t packs_per_run = ceil_div(run + skew, kernels.lanes)

    put(launch, first_team)
    put(launch, source)
    put(launch, runs * packs_per_run)
    put(launch, run)
    put(launch, packs_per_run)
    put_divisor(launch, packs_per_run)
    put(launch, shape.sizes[0])
    put_constants(launch, kernels, &piece.program)
    put_layout(launch, &operands, &shape)
    return ceil_div(runs * packs_per_run, kernels.team * kernels.unroll)


cdef int64_t put_columns(Launch* launch, Kernels kernels, const Job* job, const Step* step,
                         int64_t start, int64_t end) noexcept:
    """For the columns [start, end). Returns the number of work-items."""
    cdef int64_t width = end - start, height = step.shape.sizes[1], size = step.dst.element_size
    cdef int64_t planes = step.shape.sizes[2] if step.shape.rank > 2 else 1
    cdef int64_t row_stride = step.dst.strides.bytes[1]
    cdef int64_t origin = step.dst.offset + start * size
    cdef int64_t plane_stride = step.dst.strides.bytes[2] if planes > 1 else 0
    cdef int64_t lanes = kernels.few_lanes, band_height = 1
    while band_height * width % lanes or (band_height * width < BAND_ITEMS * lanes
                                          and 2 * band_height * kernels.bands <= height):
        band_height *= 2
    cdef int64_t passes = width * height * planes // (lanes * BUSY_ITEMS * kernels.bands)
    cdef int64_t depth = kernels.bands * max(1, min(passes, MAX_DEPTH // kernels.bands))
    cdef int64_t per_band = band_height * width // lanes
    cdef int64_t per_plane = per_band * ceil_div(height, band_height * depth)
    cdef int64_t bits = origin | plane_stride | job.base_bits
    if row_stride != width * size:
        bits |= row_stride | width * size

    put(launch, per_plane * planes)
    put(launch, per_plane)
    put(launch, per_band)
    put_divisor(launch, per_plane)
    put_divisor(launch, per_band)
    put_divisor(launch, width)
    put(launch, width)
    put(launch, height)
    put(launch, band_height)
    put(launch, depth)
    put(launch, origin)
    put(launch, row_stride)
    put(launch, plane_stride)
    put(launch, bits & (lanes * size - 1) == 0)
    return per_plane * planes


cdef inline bint has_columns(const Step* step) noexcept:
    return (2 <= step.shape.rank <= 3 and step.shape.sizes[1] >= MIN_HEIGHT
            and step.dst.strides.bytes[0] == step.dst.element_size)


cdef inline int submit(Launcher launcher, Kernels kernels, KernelName name, const Job* job,
                       Launch* launch, int64_t items) except -1:
    launch.repeatable = not job.in_place
    return launcher.submit(kernel_of(kernels, name), launch, items, kernels.group,
                           name != TRANSPOSE)


# The map engine, for one piece

cdef inline bint is_dense(Kernels kernels, const Job* job, const View* view) noexcept:
    return (view.strides.bytes[0] == view.element_size
            and (view.offset | job.base_bits) & (kernels.lanes * view.element_size - 1) == 0)


cdef int transposed_dimension(const Step* step, const Piece* piece) noexcept:
    """A dimension along which the source is contiguous, if tiles would pay; else 0."""
    cdef const Strides* strides = &piece.src.strides
    cdef int64_t width = piece.end - piece.start if step.axis == 0 else step.shape.sizes[0], height
    cdef int d
    if (width >= MIN_TILE_WIDTH and magnitude(strides.bytes[0]) > piece.src.element_size
            and step.dst.strides.bytes[0] == step.dst.element_size):
        for d in range(1, step.shape.rank):
            height = piece.end - piece.start if step.axis == d else step.shape.sizes[d]
            if (magnitude(strides.bytes[d]) == piece.src.element_size and height > 1
                    and width * height >= MIN_PLANE):
                return d
    return 0


cdef int64_t put_transpose(Launch* launch, Kernels kernels, const Step* step,
                           const Operands* operands) noexcept:
    """Returns the number of tiles."""
    cdef int64_t width = step.shape.sizes[0], height = step.shape.sizes[1]
    cdef int height_log2 = ceil_log2(min(height, <int64_t>kernels.max_tile_height))
    cdef int64_t across = ceil_div(width, kernels.tile >> height_log2)
    cdef int64_t down = ceil_div(height, 1 << height_log2)
    put(launch, step.shape.rank - 2)
    put(launch, width)
    put(launch, height)
    put(launch, height_log2)
    put(launch, across)
    put(launch, down)
    put_divisor(launch, across)
    put_divisor(launch, down)
    put_strides(launch, operands, 0)
    put_strides(launch, operands, 1)
    put_constants(launch, kernels, &step.pieces.program)
    put_layout(launch, operands, &step.shape, 2)
    return across * down * (element_count(&step.shape) // (width * height))


cdef int run_map(Launcher launcher, const Job* job, Step* step) except -1:
    cdef Kernels kernels = find_kernels(launcher, job, step)
    cdef Piece* piece = step.pieces
    cdef Operands operands
    cdef Launch launch
    cdef int64_t teams
    set_operands(&operands, step, piece)
    begin_launch(&launch, kernels, storage_of(job, &step.dst).handle)
    add_buffer(&launch, storage_of(job, &piece.src).handle)

    if (step.shape.rank == 1 and is_dense(kernels, job, &step.dst)
            and is_dense(kernels, job, &piece.src)):
        put(&launch, step.shape.sizes[0])
        put_origins(&launch, &operands)
        put_constants(&launch, kernels, &piece.program)
        return submit(launcher, kernels, DENSE, job, &launch,
                      ceil_div(step.shape.sizes[0], kernels.lanes * kernels.dense_unroll))

    cdef int down = 0 if job.in_place else transposed_dimension(step, piece)
    if down:
        swap_dimensions(step, 1, down)
        return submit(launcher, kernels, TRANSPOSE, job, &launch,
                      put_transpose(&launch, kernels, step, &operands) * kernels.group)

    put(&launch, step.shape.rank)
    teams = put_walk(&launch, kernels, job, step, piece, 0, 0)
    return submit(launcher, kernels, WALK, job, &launch, teams * kernels.team)


# The map engine, for several pieces

cdef inline bint is_done(const Piece* piece) noexcept:
    return piece.start == piece.end


cdef inline bint has_variant(const Step* step, const Piece* piece, const Variant* variant) noexcept:
    if piece.program.length == 0:
        return variant.length == 0
    cdef Variant own = variant[0]
    set_program(&own, &piece.program, step.dst.element_size)
    return memcmp(&own, variant, sizeof(Variant)) == 0


cdef bint suits_columns(const Step* step, const Variant* variant) noexcept:
    cdef int64_t i
    cdef int j
    if not (step.axis == 0 and has_columns(step)
            and step.shape.sizes[0] * step.dst.element_size < NARROW_BYTES * step.piece_count):
        return False
    for j in range(variant.length):
        if variant.instructions[j][0] == QUANTIZE:  # Each piece has constants of its own.
            return False
    for i in range(step.piece_count):
        if not has_variant(step, &step.pieces[i], variant):
            return False
    return True


cdef int join_columns(Launcher launcher, const Job* job, const Step* step,
                      Variant* variant) except -1:
    cdef Kernels kernels = launcher.programs.find(variant, job.narrowest_word)
    cdef int64_t first = 0, end, items
    cdef int source
    cdef const Piece* piece
    cdef Launch launch
    while first < step.piece_count:
        begin_launch(&launch, kernels, storage_of(job, &step.dst).handle)
        launch.words = 1 + COLUMNS_WORDS
        end = first
        while end < step.piece_count and launch.words + COLUMN_PIECE_WORDS <= kernels.table_words:
            piece = &step.pieces[end]
            source = add_source(&launch, storage_of(job, &piece.src).handle, kernels.sources)
            if source < 0:
                break
            put(&launch, piece.start - step.pieces[first].start)
            put(&launch, source)
            put(&launch, piece.src.offset)
            put(&launch, piece.src.strides.bytes[0])
            put(&launch, piece.src.strides.bytes[1])
            put(&launch, piece.src.strides.bytes[2])
            end += 1
        launch.words = 0
        put(&launch, end - first)
        items = put_columns(&launch, kernels, job, step, step.pieces[first].start,
                            step.pieces[end - 1].end)
        submit(launcher, kernels, COLUMNS, job, &launch, items)
        first = end
    return 0


cdef int join_walks(Launcher launcher, const Job* job, Step* step, int64_t first,
                    Variant* variant) except -1:
    """Run the pieces from `first` on that have this variant, as many to a launch as fit."""
    cdef Kernels kernels = launcher.programs.find(variant, job.narrowest_word)
    cdef int pitch = WALK_WORDS + kernels.constants + 4 * step.shape.rank, count, source
    cdef int64_t teams, i = first
    cdef Piece* piece
    cdef Launch launch
    while i < step.piece_count:
        begin_launch(&launch, kernels, storage_of(job, &step.dst).handle)
        launch.words = WALKS_WORDS
        teams = count = 0
        while i < step.piece_count and launch.words + pitch <= kernels.table_words:
            piece = &step.pieces[i]
            if not is_done(piece) and has_variant(step, piece, variant):
                source = add_source(&launch, storage_of(job, &piece.src).handle, kernels.sources)
                if source < 0:
                    break
                teams += put_walk(&launch, kernels, job, step, piece, teams, source)
                count += 1
                piece.end = piece.start
            i += 1
        if count:
            launch.words = 0
            put(&launch, count)
            put(&launch, pitch)
            put(&launch, step.shape.rank)
            submit(launcher, kernels, WALK, job, &launch, teams * kernels.team)
    return 0


cdef void isolate(Step* part, Piece* only, const Step* step, const Piece* piece) noexcept:
    """Make `part` a step of its own for one piece, which is copied to `only`."""
    part[0], only[0] = step[0], piece[0]
    part.pieces, part.piece_count = only, 1
    part.shape.sizes[step.axis] = piece.end - piece.start
    part.dst.offset += piece.start * step.dst.strides.bytes[step.axis]
    simplify(part)


cdef int run_join(Launcher launcher, const Job* job, Step* step) except -1:
    cdef int64_t slice_size = element_count(&step.shape) // step.shape.sizes[step.axis], i
    cdef Piece* piece
    cdef Piece only
    cdef Step part
    cdef Variant variant
    describe(&variant, job, step)
    set_program(&variant, &step.pieces.program, step.dst.element_size)
    if suits_columns(step, &variant):
        return join_columns(launcher, job, step, &variant)
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        if (slice_size * (piece.end - piece.start) >= OWN_LAUNCH
                and transposed_dimension(step, piece)):
            isolate(&part, &only, step, piece)
            run_map(launcher, job, &part)
            piece.end = piece.start
    for i in range(step.piece_count):
        if not is_done(&step.pieces[i]):
            set_program(&variant, &step.pieces[i].program, step.dst.element_size)
            join_walks(launcher, job, step, i, &variant)
    return 0


# The index engine

cdef void begin_lookup(Launch* launch, Kernels kernels, const Job* job, const Step* step) noexcept:
    begin_launch(launch, kernels, storage_of(job, &step.dst).handle)
    add_buffer(launch, storage_of(job, &step.pieces.src).handle)
    add_buffer(launch, storage_of(job, &step.lookup.indices).handle)
    add_buffer(launch, (<Check>job.check).page_handle)
    put(launch, step.lookup.limit)
    put(launch, step.lookup.stride)
    put(launch, (<Check>job.check).slot)


cdef int run_index(Launcher launcher, const Job* job, Step* step) except -1:
    cdef Kernels kernels = find_kernels(launcher, job, step)
    cdef Operands operands
    cdef Launch launch
    cdef int64_t items
    cdef int d
    begin_lookup(&launch, kernels, job, step)
    if (has_columns(step) and step.shape.sizes[0] <= FEW_COLUMNS
            and step.lookup.indices.strides.bytes[1] == 0):
        set_operands(&operands, step, step.pieces)
        items = put_columns(&launch, kernels, job, step, 0, step.shape.sizes[0])
        put_origins(&launch, &operands)
        for d in range(3):
            put_strides(&launch, &operands, d)
        return submit(launcher, kernels, COLUMNS, job, &launch, items)
    put(&launch, step.shape.rank)
    items = put_walk(&launch, kernels, job, step, step.pieces, 0, 0) * kernels.team
    return submit(launcher, kernels, WALK, job, &launch, items)


cdef int check_indices(Launcher launcher, Job* job, Step* step) except -1:
    """Only check the indices of a step that is empty."""
    cdef Operands operands
    cdef Launch launch
    cdef int d
    for d in range(step.shape.rank):
        if step.lookup.indices.strides.bytes[d] == 0:
            step.shape.sizes[d] = 1
    step.dst.element_size = step.pieces.src.element_size = job.narrowest_word = 16
    step.pieces.program.length = 0
    cdef Kernels kernels = find_kernels(launcher, job, step)
    set_operands(&operands, step, step.pieces)
    begin_lookup(&launch, kernels, job, step)
    put(&launch, step.shape.rank)
    put(&launch, element_count(&step.shape))
    put_layout(&launch, &operands, &step.shape)
    return submit(launcher, kernels, CHECK, job, &launch, element_count(&step.shape))


# Steps

cdef inline int dispatch(Launcher launcher, const Job* job, Step* step) except -1:
    if step.engine == INDEX:
        return run_index(launcher, job, step)
    return (run_map(launcher, job, step) if step.piece_count == 1
            else run_join(launcher, job, step))


cdef int run_word_by_word(Launcher launcher, Job* job, Step* step, int word) except -1:
    """For elements of several words in a step that has no dimension to spare."""
    cdef int64_t place, i
    cdef Step part
    cdef Piece only
    for place in range(step.dst.element_size // word):
        for i in range(step.piece_count):
            isolate(&part, &only, step, &step.pieces[i])
            part.dst.offset += place * word
            only.src.offset += place * word
            part.dst.element_size = only.src.element_size = word
            dispatch(launcher, job, &part)
    return 0


cdef int run_step(Launcher launcher, Job* job, Step* step) except -1:
    """Run a simplified step whose output overlaps no input, unless exactly in place."""
    cdef int word = widest_word(step.dst.element_size)
    if only_moves(step):
        word = widest_word(word | step_bits(step, 0) | job.base_bits)
        job.narrowest_word = word
        if word < step.dst.element_size:
            if step.shape.rank == MAX_DIMS:
                return run_word_by_word(launcher, job, step, word)
            split_elements(step, word)
        join_elements(step, job.base_bits)
    job.narrowest_word = word
    return dispatch(launcher, job, step)
