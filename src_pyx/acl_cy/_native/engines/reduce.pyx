"""The reduce engine: sweeps over the tiles of each strip, gathering a total for each set.

Threads share the strips. Where those are too few, they share slabs of each strip's tiles instead,
and the slabs' totals are merged in order. The shape decides which, so results never depend on how
many threads there are.
"""

from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from acl_cy._native.core.data_type cimport is_float, size_of
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.iteration cimport split_dimension
from acl_cy._native.engines.strips cimport *
from acl_cy._native.engines.tile cimport Grid, transfer_tile
from acl_cy._native.engines.worker cimport Worker, start_worker
from acl_cy._native.kernels.fold_exact cimport *
from acl_cy._native.kernels.fold_reals cimport *
from acl_cy._native.kernels.move cimport LINE
from acl_cy._native.kernels.narrow cimport join_fields, part_fields
from acl_cy._native.kernels.rescale cimport Affine, rescale
from acl_cy._native.kernels.scan cimport scan_tile
from acl_cy._native.kernels.totals cimport Scaling, Tile, Totals
from acl_cy._native.plan.reduce cimport *
from acl_cy._native.runtime.scheduler cimport parallel_for

cdef enum:
    TASK_BYTES = 64 << 10  # The least work that repays claiming it.
    SLAB_SET_BYTES = 1024  # Of one set: the least that repays merging its total.
    MAX_SLABS = 64
    MAX_TASKS = 256
    PREFETCH_BYTES = 2048
    BYTES_PER_NANOSECOND = 32  # For one sweep.


cdef struct Held:
    # The part of a view that a buffer has a copy of.
    int64_t address, width, rows


cdef struct Desk:
    # What one thread works with.
    char* buffers[3]  # For VALUES, WEIGHT and BIAS, end to end.
    Held held[3]
    Worker worker
    char memory[3 * BUFFER_BYTES + LINE]


cdef enum Action:
    FOLD_EXACT
    FOLD_REALS
    SCAN_QUIETLY
    SCAN
    RESCALE


cdef struct Job:
    int64_t slabs
    int64_t tasks
    int64_t strip_bytes
    int max_threads
    Totals* partials  # One for each slab, if there are several.
    Strips strips


cdef struct Strip:
    const Job* job
    Place place
    int64_t sets
    # The sweep at hand:
    Action action
    Term term
    bint keeps  # Exponentials wait in the result's tiles, so as not to be computed again.
    Scaling scaling
    const char* factors  # What shrinks each set's values, if any set's squares overflowed.


cdef inline void start_desk(Desk* desk) noexcept nogil:
    cdef char* memory = desk.memory
    cdef int role
    start_worker(&desk.worker, False)
    for role in range(3):
        desk.buffers[role] = memory + -<uintptr_t>memory % LINE + role * BUFFER_BYTES
        desk.held[role].rows = 0


# Tiles

cdef inline Grid grid_of(const Strips* strips, const Place* place, int role) noexcept nogil:
    return Grid(<char*>place.at[role], across(strips).stride.at[role], down(strips).stride.at[role],
                view_in(strips.step, role).element_size)


cdef inline void point_at(Tile* tile, const Strips* strips, const Place* place, int role,
                          char* buffer) noexcept nogil:
    if strips.access[role] >= BUFFERED:
        point_at_buffer(tile, strips, buffer)
        return
    tile.start, tile.pitch = <char*>place.at[role], down(strips).stride.at[role]
    tile.halves = strips.access[role] == HALVES
    if tile.by_rows and tile.width * strips.size >= min(tile.pitch, PREFETCH_BYTES):
        tile.ahead = PREFETCH_BYTES
    else:
        tile.ahead = max(8 * tile.pitch, PREFETCH_BYTES)


cdef inline void point_at_buffer(Tile* tile, const Strips* strips, char* buffer) noexcept nogil:
    tile.start, tile.pitch, tile.halves, tile.ahead = buffer, tile.width * strips.size, False, 0


cdef void fetch(Tile* tile, const Strips* strips, const Place* place, int role,
                Desk* desk) noexcept nogil:
    """Given a tile's extents, find its values in a form that the kernels take."""
    cdef Held* held = &desk.held[role]
    point_at(tile, strips, place, role, desk.buffers[role])
    if strips.access[role] < BUFFERED or (held.rows == tile.rows and held.width == tile.width
                                          and held.address == place.at[role]):
        return
    cdef Grid src = grid_of(strips, place, role)
    cdef Grid dst = Grid(tile.start, strips.size, tile.pitch, strips.size)
    if strips.access[role] == NARROW and tile.rows == down(strips).size:
        part_fields(dst.start, src.start, tile.width, tile.rows, strips.size)
    else:
        transfer_tile(&dst, &src, tile.width, tile.rows, program_of(strips, role), &desk.worker)
    held[0] = Held(place.at[role], tile.width, tile.rows)


cdef inline void shrink(Tile* values, const Strip* strip, Desk* desk) noexcept nogil:
    cdef Tile given = values[0]
    point_at_buffer(values, &strip.job.strips, desk.buffers[VALUES])
    desk.held[VALUES].rows = 0
    shrink_tile(values, strip.job.strips.how.type, &given, strip.factors)


cdef inline Affine fetch_affine(Tile tile, const Strips* strips, const Place* place, int role,
                                Desk* desk) noexcept nogil:
    cdef bint varies = not is_repeated(strips, role), repeats = down(strips).stride.at[role] == 0
    tile.width, tile.rows = tile.width if varies else 1, 1 if repeats else tile.rows
    fetch(&tile, strips, place, role, desk)
    return Affine(tile.start, 0 if repeats else tile.pitch, varies)


cdef inline Tile results_for(Tile tile, const Strips* strips, const Place* place,
                             Desk* desk) noexcept nogil:
    """Where the kernels write: the destination itself, or over the buffer of values."""
    point_at(&tile, strips, place, RESULT, desk.buffers[VALUES])
    if strips.access[RESULT] >= BUFFERED:
        desk.held[VALUES].rows = 0
    return tile


cdef inline Tile exponentials_for(Tile tile, const Strips* strips, const Place* place,
                                  Desk* desk) noexcept nogil:
    """The results' tile, unless that would round them."""
    tile = results_for(tile, strips, place, desk)
    if tile.halves:
        point_at_buffer(&tile, strips, desk.buffers[VALUES])
    return tile


cdef inline void deliver(const Tile* tile, const Strips* strips, const Place* place,
                         Desk* desk) noexcept nogil:
    cdef Grid src = Grid(tile.start, strips.size, tile.pitch, strips.size)
    cdef Grid dst = grid_of(strips, place, RESULT)
    if strips.access[RESULT] == NARROW and tile.rows == down(strips).size:
        join_fields(dst.start, src.start, tile.width, tile.rows)
    elif strips.access[RESULT] >= BUFFERED and 0 < dst.pitch < dst.step:
        # Tiles move fastest along the destination's rows.
        src.step, src.pitch, dst.step, dst.pitch = src.pitch, src.step, dst.pitch, dst.step
        transfer_tile(&dst, &src, tile.rows, tile.width, &strips.step.program, &desk.worker)
    elif strips.access[RESULT] >= BUFFERED:
        transfer_tile(&dst, &src, tile.width, tile.rows, &strips.step.program, &desk.worker)


cdef inline void rescale_tile(const Strip* strip, Tile* values, const Place* place,
                              Desk* desk) noexcept nogil:
    cdef const Strips* strips = &strip.job.strips
    cdef bint weighted = strips.step.piece_count > 1
    cdef Affine affine[2]
    cdef Tile results = results_for(values[0], strips, place, desk), exponentials
    if strips.how.kind == SOFTMAX:
        exponentials = exponentials_for(results, strips, place, desk)
        if not strip.keeps:
            fold_reals(EXPONENTIALS, strips.how.type, values, &strip.scaling, &exponentials, NULL)
        values = &exponentials
    if weighted:
        affine[0] = fetch_affine(results, strips, place, WEIGHT, desk)
        affine[1] = fetch_affine(results, strips, place, BIAS, desk)
    rescale(&results, strips.how.type, values, &strip.scaling,
            strips.how.kind in (LOG_SOFTMAX, STANDARDIZE), &affine[0] if weighted else NULL)
    deliver(&results, strips, place, desk)


cdef inline void visit_tile(const Strip* strip, int64_t number, Totals* totals,
                            Desk* desk) noexcept nogil:
    cdef const Strips* strips = &strip.job.strips
    cdef DataType type = strips.how.type
    cdef Place place = strip.place
    cdef int64_t depth = locate(&place, &strips.tiles, number)
    cdef Tile values, results
    values.by_rows = strips.by_rows
    values.width = depth if strips.by_rows else strip.sets
    values.rows = strip.sets if strips.by_rows else depth
    if not (strip.action == RESCALE and strip.keeps):
        fetch(&values, strips, &place, VALUES, desk)
    if strip.factors:
        shrink(&values, strip, desk)
    if (strip.action == FOLD_REALS and strip.term >= DEVIATIONS and strips.by_rows
            and strips.tiles.count == 1 and strips.access[VALUES] < BUFFERED):
        values.ahead = values.rows * values.pitch  # This strip is cached, so ask for the next.

    if strip.action == FOLD_EXACT:
        fold_exact(strips.how.kind, type, &values, place.at[POSITION],
                   strips.tiles.axis.stride.at[POSITION], totals)
    elif strip.action == FOLD_REALS and strip.keeps:
        results = exponentials_for(values, strips, &place, desk)
        fold_reals(strip.term, type, &values, &strip.scaling, &results, totals)
    elif strip.action == FOLD_REALS:
        fold_reals(strip.term, type, &values, &strip.scaling, NULL, totals)
    elif strip.action == SCAN_QUIETLY:
        scan_tile(NULL, type, &values, totals)
    elif strip.action == SCAN:
        results = results_for(values, strips, &place, desk)
        scan_tile(&results, type, &values, totals)
        deliver(&results, strips, &place, desk)
    else:
        rescale_tile(strip, &values, &place, desk)


# Sweeps

cdef void sweep_slab(const Strip* strip, int64_t slab, Totals* totals, Desk* desk) noexcept nogil:
    cdef const Reduction* how = strip.job.strips.how
    cdef Dimension tiles = Dimension(0, strip.job.strips.tiles.count, 1)
    cdef int64_t number
    if strip.job.slabs > 1:
        tiles = split_dimension(tiles, slab, strip.job.slabs)
    if strip.action == FOLD_EXACT:
        clear_exact(how.kind, how.type, totals, strip.sets)
    elif strip.action == FOLD_REALS:
        clear_reals(strip.term, totals, strip.sets)
    elif strip.action != RESCALE:
        memset(&totals.main, 0, 8 * strip.sets)
        if slab == 0 or strip.action == SCAN_QUIETLY:
            memset(&totals.extra, 0, 8 * strip.sets)
    for number in range(tiles.start, tiles.end):
        visit_tile(strip, number, totals, desk)


cdef void run_slab(void* context, int64_t slab, int _thread) noexcept nogil:
    cdef const Strip* strip = <const Strip*>context
    cdef Desk desk
    start_desk(&desk)
    sweep_slab(strip, slab, &strip.job.partials[slab], &desk)


cdef inline void carry_on(Totals* totals, const Totals* before, bint real,
                          int64_t sets) noexcept nogil:
    cdef int64_t i
    for i in range(sets):
        if real:
            totals.extra.reals[i] = before.extra.reals[i] + before.main.reals[i]
        else:
            totals.extra.integers[i] = <size_t>before.extra.integers[i] + before.main.integers[i]


cdef void sweep(Strip* strip, Action action, Totals* totals, Desk* desk) noexcept nogil:
    """With several slabs, `totals` is the first one's."""
    cdef const Job* job = strip.job
    cdef const Reduction* how = job.strips.how
    cdef int64_t slab
    strip.action = action
    if job.slabs == 1:
        sweep_slab(strip, 0, totals, desk)
        return
    parallel_for(run_slab, strip, job.slabs, nanoseconds(how.kind, job.strip_bytes),
                 job.max_threads)
    for slab in range(1, job.slabs):
        if action == FOLD_EXACT:
            merge_exact(how.kind, how.type, totals, &totals[slab], strip.sets)
        elif action == FOLD_REALS:
            merge_reals(strip.term, totals, &totals[slab], strip.sets)
        elif action == SCAN_QUIETLY:
            carry_on(&totals[slab], &totals[slab - 1], is_float(how.type), strip.sets)


cdef inline void gather(Strip* strip, Term term, Totals* totals, Desk* desk) noexcept nogil:
    strip.term = term
    sweep(strip, FOLD_REALS, totals, desk)


# Strips

cdef inline void fold_strip(Strip* strip, Totals* totals, Desk* desk) noexcept nogil:
    cdef const Strips* strips = &strip.job.strips
    cdef const Reduction* how = strips.how
    cdef Grid dst = Grid(<char*>strip.place.at[RESULT], strips.sets.axis.stride.at[RESULT], 0,
                         strips.step.dst.element_size)
    cdef int64_t size = size_of(result_type(how.kind, how.type))
    cdef Grid src = Grid(desk.buffers[BIAS], size, 0, size)
    if is_float(how.type) and not is_extreme(how.kind):
        gather(strip, FACTORS if how.kind == PRODUCT else SQUARES if how.kind == SUM_SQUARES
               else PLAIN_SUM, totals, desk)
        read_reals(src.start, how.type, totals, strip.sets, how.divisor)
    else:
        sweep(strip, FOLD_EXACT, totals, desk)
        src.start = <char*>read_exact(how.kind, how.type, totals, strip.sets, how.divisor)
    transfer_tile(&dst, &src, strip.sets, 1, &strips.step.program, &desk.worker)


cdef inline void gather_squares(Strip* strip, Totals* totals, Desk* desk) noexcept nogil:
    """About the mean, for the kind that subtracts it."""
    cdef const Strips* strips = &strip.job.strips
    if strips.how.kind == STANDARDIZE:
        gather(strip, PLAIN_SUM, totals, desk)
        read_reals(strip.scaling.centers, strips.how.type, totals, strip.sets,
                   strips.geometry.reduced.count)
    gather(strip, DEVIATIONS if strips.how.kind == STANDARDIZE else SQUARES, totals, desk)


cdef void normalize_strip(Strip* strip, Totals* totals, Desk* desk) noexcept nogil:
    """Each sweep after the first finds the strip in the cache."""
    cdef const Strips* strips = &strip.job.strips
    cdef const Reduction* how = strips.how
    cdef int64_t count = strips.geometry.reduced.count
    cdef double numbers[4][MAX_SCALED_SETS]
    strip.scaling = Scaling(<char*>&numbers[0][0], <char*>&numbers[1][0], <char*>&numbers[2][0],
                            how.gain)
    if how.kind == SOFTMAX or how.kind == LOG_SOFTMAX:
        gather(strip, PEAK, totals, desk)
        read_reals(strip.scaling.centers, how.type, totals, strip.sets, 1)
        strip.keeps = how.kind == SOFTMAX and (strips.access[RESULT] == DIRECT
                                               or strips.tiles.count == 1)
        gather(strip, EXPONENTIALS, totals, desk)
    else:
        gather_squares(strip, totals, desk)
        if (strips.access[VALUES] != HALVES  # They are too small to overflow.
                and choose_factors(<char*>&numbers[3][0], how.type, totals, strip.sets)):
            strip.factors = <char*>&numbers[3][0]
            gather_squares(strip, totals, desk)
    settle_scaling(&strip.scaling, how.kind, how.type, totals, strip.sets, count, how.epsilon,
                   strip.factors)
    sweep(strip, RESCALE, totals, desk)


cdef void run_strips(void* context, int64_t task, int _thread) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef Kind kind = job.strips.how.kind
    cdef Dimension share = Dimension(0, job.strips.sets.count, 1)
    cdef Totals own
    cdef Totals* totals = job.partials if job.slabs > 1 else &own
    cdef Strip strip
    cdef Desk desk
    cdef int64_t number
    start_desk(&desk)
    if job.tasks > 1:
        share = split_dimension(share, task, job.tasks)
    for number in range(share.start, share.end):
        strip.job, strip.place = job, job.strips.geometry.origin
        strip.keeps, strip.factors = False, NULL
        strip.sets = locate(&strip.place, &job.strips.sets, number)
        if is_fold(kind):
            fold_strip(&strip, totals, &desk)
        elif kind == RUNNING_SUM:
            if job.slabs > 1:
                sweep(&strip, SCAN_QUIETLY, totals, &desk)
            sweep(&strip, SCAN, totals, &desk)
        else:
            normalize_strip(&strip, totals, &desk)


cdef inline int64_t nanoseconds(Kind kind, int64_t size) noexcept nogil:
    return size * (1 if is_fold(kind) else 4) // BYTES_PER_NANOSECOND


cdef StatusCode run_reduce(const char* name, const Step* step, int max_threads,
                           Status* status) noexcept nogil:
    cdef Job job
    cdef Strips* strips = &job.strips
    cut_strips(strips, step)
    cdef int64_t set_bytes = strips.geometry.reduced.count * strips.size
    cdef int64_t total_bytes = strips.geometry.kept.count * set_bytes
    job.strip_bytes = strips.sets.length * set_bytes
    job.max_threads = max_threads
    job.slabs = min(job.strip_bytes // TASK_BYTES, set_bytes // SLAB_SET_BYTES, strips.tiles.count,
                    MAX_SLABS)
    # Slabs cost a meeting of the threads for each sweep, and cost a scan one more sweep.
    if job.slabs <= strips.sets.count * (1 if is_fold(strips.how.kind) else 8):
        job.slabs = 1
        job.tasks = min(total_bytes // TASK_BYTES + 1, strips.sets.count, MAX_TASKS)
        if job.tasks == 1:
            run_strips(&job, 0, 0)
        else:
            parallel_for(run_strips, &job, job.tasks, nanoseconds(strips.how.kind, total_bytes),
                         max_threads)
        return OK

    job.tasks = 1
    job.partials = <Totals*>malloc(job.slabs * sizeof(Totals))
    if job.partials == NULL:
        return fail(status, NO_MEMORY, "%s: no memory for the threads' totals", name)
    run_strips(&job, 0, 0)
    free(job.partials)
    return OK
