"""Folding windows one axis at a time: down the source's columns, and then across the result.

Pixels of many channels fill vectors by themselves. For those of few, a band of rows is folded down
and transposed, so that each lane of the second pass works on a different row.
"""

from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from acl_cy._native.core.data_type cimport size_of, storage_type
from acl_cy._native.core.layout cimport ceil_div
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.image cimport *
from acl_cy._native.engines.tile cimport Grid, move_tile, transfer_tile
from acl_cy._native.engines.worker cimport Worker, start_worker
from acl_cy._native.kernels.move cimport LINE, VECTOR_BYTES, prefetch_bytes
from acl_cy._native.kernels.stencil cimport *
from acl_cy._native.plan.plan cimport Span
from acl_cy._native.plan.program cimport CONVERT, Program
from acl_cy._native.plan.stencil cimport *
from acl_cy._native.runtime.scheduler cimport parallel_for, thread_budget

cdef enum:
    TILE_BYTES = 40 << 10      # Of working values, before the second pass or after it.
    LARGEST_TILE = 256 << 10   # For windows that overlap widely.
    STAGE_BYTES = 16 << 10
    STAGED_ROWS = 8
    FEWEST_BANDED_ROWS = 6
    TASK_NANOSECONDS = 8000
    WIDEST_BAND = 64

cdef Program NO_PROGRAM = Program(0, NULL)


cdef struct Job:
    Images images
    DataType source  # What the kernels read, and what they write. Either may be the working type,
    DataType target  # which a Program then takes the rest of the way.
    const Program* store
    bint is_staged   # The source is first copied to scratch.
    bint is_direct   # The second pass writes to the destination.
    int64_t size, lanes  # Of the working type.
    int64_t band, tiles, units, tasks
    Span* spans      # The source pixels that each tile of a row reads.
    int64_t widest_span, widest_tile
    int64_t stage_pixels, stage_rows, stage_pitch
    int64_t line_pitch
    int64_t columns_at, results_at, stage_at, scratch_bytes  # A thread's lines come first.
    char* scratch


cdef struct Tile:
    int64_t x, width  # In output pixels.
    Span span
    char* scratch
    Worker* worker


# One tile

cdef void stage(const Job* job, char* dst, int64_t pitch, char* src, int64_t pixels, int64_t rows,
                Worker* worker) noexcept nogil:
    """Pack some source rows, in the working type."""
    cdef const Image* image = &job.images.src
    cdef const Program* load = &job.images.stencil.load
    cdef int64_t channels = job.images.channels, step = row_step(image, channels)
    cdef Grid to = Grid(dst, job.size, pitch, job.size)
    cdef Grid origin = Grid(src, step, image.y, image.size)
    if step:
        transfer_tile(&to, &origin, pixels * channels, rows, load, worker)
        return
    to.pitch, origin.step, origin.pitch = channels * job.size, image.channel, image.x
    for _ in range(rows):
        transfer_tile(&to, &origin, channels, pixels, load, worker)
        to.start += pitch
        origin.start += image.y


cdef inline Span reach(const Images* images, int d, int64_t i) noexcept nogil:
    cdef const Taps* taps = taps_of(images, d, i)
    return Span(taps.first, taps.first + (taps.count - 1) * images.stencil.axes[d].dilation + 1)


cdef inline Span hull(Span a, Span b) noexcept nogil:
    return Span(min(a.start, b.start), max(a.end, b.end))


cdef void fold_staged(const Job* job, const Tile* tile, char* lines, char* src, const Run* run,
                      Folding folding) noexcept nogil:
    """Fold down as many rows at a time as the stage holds the sources of."""
    cdef const Images* images = &job.images
    cdef int64_t y = run.y, end = y + run.count, width = tile.span.end - tile.span.start
    cdef int64_t layer_pitch = folding.layer_pitch, x, pixels, layer
    cdef char* staged = tile.scratch + job.stage_at
    cdef Span rows, more
    folding.source, folding.ahead = folding.working, 0
    folding.src_pitch, folding.layer_pitch = job.stage_pitch, job.stage_rows * job.stage_pitch
    folding.tap_pitch = job.stage_pitch * images.stencil.axes[<int>Y].dilation
    while y < end:
        rows, folding.table, folding.count = reach(images, Y, y), <char*>taps_of(images, Y, y), 1
        while y + folding.count < end:
            more = hull(rows, reach(images, Y, y + folding.count))
            if more.end - more.start > job.stage_rows:
                break
            rows, folding.count = more, folding.count + 1
        x = 0
        while x < width:
            pixels = min(job.stage_pixels, width - x)
            for layer in range(folding.layers):
                stage(job, staged + layer * folding.layer_pitch, job.stage_pitch,
                      src + layer * layer_pitch + rows.start * images.src.y + x * images.src.x,
                      pixels, rows.end - rows.start, tile.worker)
            folding.width = max(pixels * images.channels, job.lanes)
            fold_rows(lines + (y - run.y) * job.line_pitch + x * images.channels * job.size,
                      staged - rows.start * job.stage_pitch, &folding)
            x += pixels
        y += folding.count


cdef inline void fold_down(const Job* job, const Tile* tile, char* lines,
                           const Run* run) noexcept nogil:
    cdef const Images* images = &job.images
    cdef const Stencil* stencil = images.stencil
    cdef const Taps* layers = taps_of(images, Z, run.z)
    cdef char* src = run.src + layers.first * images.src.z + tile.span.start * images.src.x
    cdef int64_t width = (tile.span.end - tile.span.start) * images.channels
    cdef Folding folding = Folding(
        stencil.fold, job.source, stencil.working, stencil.working,
        <const char*>taps_of(images, Y, run.y), stencil.axes[<int>Y].pitch, run.count, width,
        job.line_pitch, images.src.y, images.src.y * stencil.axes[<int>Y].dilation, layers.count,
        images.src.z * stencil.axes[<int>Z].dilation, width * images.src.size, NULL, False)
    if job.is_staged:
        fold_staged(job, tile, lines, src, run, folding)
    else:
        fold_rows(lines, src, &folding)


cdef inline void fold_across(const Job* job, const Tile* tile, char* dst, int64_t pitch,
                             const char* columns, const char* divisors) noexcept nogil:
    cdef const Images* images = &job.images
    cdef const Stencil* stencil = images.stencil
    cdef const Axis* axis = &stencil.axes[<int>X]
    cdef int64_t width = images.channels * job.band, pixel = width * job.size
    cdef Folding folding = Folding(
        SUM if stencil.fold == SQUARES else stencil.fold, stencil.working, stencil.working,
        job.target, <const char*>taps_of(images, X, tile.x), axis.pitch, tile.width, width, pitch,
        pixel, pixel * axis.dilation, 1, 0, 0, divisors, stencil.fold == SQUARES)
    if axis.is_kept and pitch == width * size_of(job.target):
        folding.count, folding.width = 1, width * tile.width
    # What is written past a narrow pixel, the next one overwrites.
    folding.width = max(folding.width, job.lanes)
    fold_rows(dst, columns - tile.span.start * pixel, &folding)


cdef void deliver(const Job* job, const Tile* tile, char* dst, char* results,
                  int64_t rows) noexcept nogil:
    """From scratch, where the rows of a band are the fastest dimension, to the destination."""
    cdef const Image* image = &job.images.dst
    cdef int64_t channels = job.images.channels, size = size_of(job.target)
    cdef Grid to = Grid(dst + tile.x * image.x, row_step(image, channels), image.y, image.size)
    cdef Grid origin = Grid(results, job.band * size, size, size)
    if to.step:
        transfer_tile(&to, &origin, tile.width * channels, rows, job.store, tile.worker)
        return
    to.step, origin.step = image.x, channels * origin.step
    if job.band == 1:
        to.pitch, rows, channels = image.channel, channels, 1
    for _ in range(channels):
        transfer_tile(&to, &origin, tile.width, rows, job.store, tile.worker)
        to.start += image.channel
        origin.start += job.band * size


cdef inline void set_divisors(const Job* job, char* divisors, const Run* runs,
                              int count) noexcept nogil:
    """Each lane's, from its row's. Lanes past the last row repeat that."""
    cdef int64_t lane, y = 0, run = 0
    cdef double divisor = 1
    for lane in range(2 * BAND):
        if run < count:
            divisor = (<double>taps_of(&job.images, Y, runs[run].y + y).divisor
                       * taps_of(&job.images, Z, runs[run].z).divisor)
            y += 1
            if y == runs[run].count:
                run, y = run + 1, 0
        if job.size == 4:
            (<float*>divisors)[lane] = <float>divisor
        else:
            (<double*>divisors)[lane] = divisor


cdef inline void prefetch_outputs(const Job* job, const Tile* tile, const Run* run) noexcept nogil:
    """A transpose writes to more rows at once than the processor can follow."""
    cdef const Image* dst = &job.images.dst
    cdef int64_t row
    for row in range(run.count):
        prefetch_bytes(run.dst + row * dst.y + tile.x * dst.x, tile.width * dst.x)


cdef void fold_tile(const Job* job, const Tile* tile, const Run* runs, int count,
                    const char* divisors) noexcept nogil:
    cdef const Images* images = &job.images
    cdef char* lines = tile.scratch
    cdef char* results = tile.scratch + job.results_at
    cdef Grid columns = Grid(lines + job.columns_at, job.size, job.band * job.size, job.size)
    cdef Grid turned = Grid(lines, job.line_pitch, job.size, job.size)
    cdef int64_t rows = 0, done = 0, size = size_of(job.target)
    cdef int i, first = 0
    for i in range(count):
        fold_down(job, tile, lines + rows * job.line_pitch, &runs[i])
        rows += runs[i].count
        if job.band > 1 and job.tiles > 1 and 0 < images.dst.x <= images.channels * images.dst.size:
            prefetch_outputs(job, tile, &runs[i])
    if job.band > 1:  # Leftovers in idle lanes might be subnormal, and slow.
        memset(lines + rows * job.line_pitch, 0, (job.band - rows) * job.line_pitch)
        move_tile(&columns, &turned, job.band,
                  max((tile.span.end - tile.span.start) * images.channels, job.lanes), tile.worker)
    if job.is_direct:
        fold_across(job, tile, runs.dst + tile.x * images.dst.x, images.dst.x, lines, divisors)
        return
    fold_across(job, tile, results, images.channels * job.band * size, columns.start, divisors)
    rows = 0
    for i in range(count):  # Runs that follow one another in memory go together.
        rows += runs[i].count
        if i + 1 == count or runs[i + 1].dst != runs[first].dst + rows * images.dst.y:
            deliver(job, tile, runs[first].dst, results + done * size, rows)
            first, done, rows = i + 1, done + rows, 0


cdef void search_tile(const Job* job, const Tile* tile, const Run* run) noexcept nogil:
    """A WHERE, which takes each row of its windows in turn."""
    cdef const Images* images = &job.images
    cdef const Axis* axes = &images.stencil.axes[0]
    cdef const Taps* layers = taps_of(images, Z, run.z)
    cdef const Taps* rows = taps_of(images, Y, run.y)
    cdef Contest contest = Contest(
        tile.scratch + job.stage_at, <int32_t*>(tile.scratch + job.results_at),
        images.stencil.working, <const char*>taps_of(images, X, tile.x), tile.width,
        images.channels, axes[<int>X].dilation)
    cdef int64_t layer, row, y, z
    cdef char* line
    for layer in range(layers.count):
        z = layers.first + layer * axes[<int>Z].dilation
        for row in range(rows.count):
            y = rows.first + row * axes[<int>Y].dilation
            line = run.src + z * images.src.z + y * images.src.y
            if job.is_staged or job.source != contest.working or <uintptr_t>line % job.size:
                stage(job, tile.scratch, job.line_pitch, line + tile.span.start * images.src.x,
                      tile.span.end - tile.span.start, 1, tile.worker)
                line = tile.scratch - tile.span.start * images.channels * job.size
            challenge(&contest, line, (z * axes[<int>Y].length + y) * axes[<int>X].length,
                      layer == row == 0)
    deliver(job, tile, run.dst, <char*>contest.places, 1)


cdef inline int64_t tile_start(const Job* job, int64_t tile) noexcept nogil:
    return job.images.width * tile // job.tiles


cdef void run_task(void* context, int64_t task, int thread) noexcept nogil:
    """A unit is one tile of one band."""
    cdef const Job* job = <const Job*>context
    cdef Fold fold = job.images.stencil.fold
    cdef int64_t unit = job.units * task // job.tasks, end = job.units * (task + 1) // job.tasks
    cdef int64_t row = unit // job.tiles * job.band, column = unit % job.tiles, band_end
    cdef double divisors[2 * WIDEST_BAND]
    cdef Run runs[WIDEST_BAND]
    cdef int count
    cdef Worker worker
    cdef Tile tile
    start_worker(&worker, False)
    tile.worker, tile.scratch = &worker, job.scratch + thread * job.scratch_bytes
    while unit < end:
        count, band_end = 0, min(row + job.band, job.images.rows)
        while row < band_end:
            runs[count] = run_from(&job.images, row, band_end)
            row += runs[count].count
            count += 1
        if fold == SUM or fold == SQUARES:
            set_divisors(job, <char*>divisors, runs, count)
        while column < job.tiles and unit < end:
            tile.x, tile.span = tile_start(job, column), job.spans[column]
            tile.width = tile_start(job, column + 1) - tile.x
            if fold == WHERE:
                search_tile(job, &tile, runs)
            else:
                fold_tile(job, &tile, runs, count, <char*>divisors)
            column, unit = column + 1, unit + 1
        column = 0


# The whole step

cdef inline bint kernel_does(const Program* program, DataType stored,
                             DataType working) noexcept nogil:
    return program.length == 0 or (program.length == 1 and program.instructions.opcode == CONVERT
                                   and working == F32 and can_convert(stored))


cdef void choose_types(Job* job, const Step* step) noexcept nogil:
    cdef const Stencil* stencil = job.images.stencil
    job.source = storage_type(step.operands[<int>SOURCE].data_type)
    job.target, job.store = storage_type(step.dst.data_type), &NO_PROGRAM
    if stencil.fold == WHERE:
        job.target, job.store = S32, &stencil.store
    elif not kernel_does(&stencil.store, job.target, stencil.working):
        job.target, job.store = stencil.working, &stencil.store
    job.is_staged = not (kernel_does(&stencil.load, job.source, stencil.working)
                         and row_step(&job.images.src, job.images.channels) == job.images.src.size)
    job.size = size_of(stencil.working)
    job.lanes = VECTOR_BYTES // job.size


cdef void choose_tiles(Job* job) noexcept nogil:
    cdef const Images* images = &job.images
    cdef const Axis* axis = &images.stencil.axes[<int>X]
    cdef int64_t window = (axis.most - 1) * axis.dilation + 1, pixel = images.channels * job.size
    cdef bint banded = (images.channels < job.lanes and images.rows >= FEWEST_BANDED_ROWS
                        and window * pixel * BAND <= LARGEST_TILE
                        and not axis.is_kept and images.stencil.fold != WHERE)
    job.band = BAND if banded else 1
    pixel *= job.band
    cdef double scale = max(<double>axis.length / images.width, 1)
    cdef int64_t fewest = ceil_div(2 * VECTOR_BYTES, images.channels * size_of(job.target))
    # Neighbouring tiles both fold down the columns that their windows share.
    cdef double span = max(TILE_BYTES // pixel, min(max(6 * window, fewest * scale),
                                                    LARGEST_TILE // pixel))
    job.tiles = ceil_div(images.width, max(<int64_t>(span / scale), 1))
    job.widest_tile = ceil_div(images.width, job.tiles)
    job.units = ceil_div(images.rows, job.band) * job.tiles
    job.is_direct = (not banded and job.store.length == 0 and images.dst.channel == images.dst.size
                     and (images.channels >= job.lanes
                          or axis.is_kept and images.dst.x == images.channels * images.dst.size
                          and images.width // job.tiles * images.channels >= job.lanes))


cdef void find_spans(Job* job) noexcept nogil:
    cdef int64_t tile, x
    cdef Span span
    job.widest_span = 0
    for tile in range(job.tiles):
        span = reach(&job.images, X, tile_start(job, tile))
        for x in range(tile_start(job, tile), tile_start(job, tile + 1)):
            span = hull(span, reach(&job.images, X, x))
        job.spans[tile] = span
        job.widest_span = max(job.widest_span, span.end - span.start)
        job.is_staged |= (span.end - span.start) * job.images.channels < job.lanes


cdef inline int64_t room_for(int64_t size) noexcept nogil:
    """With a vector to spare, in an odd number of lines: rows then use all of the cache's sets."""
    return (ceil_div(size + VECTOR_BYTES, LINE) | 1) * LINE


cdef void lay_out_scratch(Job* job) noexcept nogil:
    cdef const Axis* axes = &job.images.stencil.axes[0]
    cdef int64_t pixel = job.images.channels * job.size, stage_bytes = 0
    cdef int64_t results = room_for(job.widest_tile * pixel * job.band)
    job.line_pitch = room_for(job.widest_span * pixel)
    if job.band > 1:  # The results take the place of the lines.
        job.results_at, job.columns_at = 0, max(job.band * job.line_pitch, results)
        job.stage_at = job.columns_at + job.band * job.line_pitch
    else:
        job.columns_at, job.results_at = 0, job.line_pitch
        job.stage_at = job.results_at + results
    if job.images.stencil.fold == WHERE:
        stage_bytes = results
    elif job.is_staged:
        job.stage_rows = max((axes[<int>Y].most - 1) * axes[<int>Y].dilation + 1, STAGED_ROWS)
        stage_bytes = axes[<int>Z].most * job.stage_rows
        job.stage_pixels = min(max(STAGE_BYTES // (stage_bytes * pixel), 1), job.widest_span)
        job.stage_pitch = room_for(job.stage_pixels * pixel)
        stage_bytes *= job.stage_pitch
    job.scratch_bytes = job.stage_at + stage_bytes


cdef inline int64_t nanoseconds_for(const Job* job) noexcept nogil:
    cdef const Axis* axes = &job.images.stencil.axes[0]
    cdef double per_row = (<double>axes[<int>X].length * (axes[<int>Y].most * axes[<int>Z].most + 2)
                           + job.images.width * (axes[<int>X].most + 2))
    return <int64_t>min(per_row * job.images.rows * job.images.channels / (3 * job.lanes), 1e15)


cdef bint run_separable(const Step* step, int max_threads) noexcept nogil:
    """False, with nothing written, if there is no memory for scratch."""
    cdef Job job
    cdef char* memory = NULL
    describe_images(&job.images, step, is_interleaved(step))
    choose_types(&job, step)
    choose_tiles(&job)
    cdef int64_t nanoseconds = nanoseconds_for(&job)
    job.tasks = min(nanoseconds // TASK_NANOSECONDS + 1, job.units, 1024)
    cdef int threads = min(max_threads or thread_budget(), job.tasks) if job.tasks > 1 else 1
    job.spans = <Span*>malloc(job.tiles * sizeof(Span))
    if job.spans:
        find_spans(&job)
        lay_out_scratch(&job)
        memory = <char*>malloc(threads * job.scratch_bytes + LINE)
    cdef bint has_memory = memory != NULL
    if has_memory:
        job.scratch = memory + -<uintptr_t>memory % LINE
        parallel_for(run_task, &job, job.tasks, nanoseconds, threads)
    free(memory)
    free(job.spans)
    return has_memory
