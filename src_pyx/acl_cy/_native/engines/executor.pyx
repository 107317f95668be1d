"""The CPU executor: gives a Plan's steps their addresses, and hands them to the engines."""

from libc.stdint cimport intptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport element_count, set_dense_strides
from acl_cy._native.engines.compute cimport run_compute
from acl_cy._native.engines.index cimport check_indices, run_index
from acl_cy._native.engines.map cimport run_map
from acl_cy._native.engines.reduce cimport run_reduce
from acl_cy._native.engines.scatter cimport run_scatter
from acl_cy._native.engines.sort cimport run_sort
from acl_cy._native.engines.stencil cimport run_stencil
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.overlap cimport is_idle_copy, is_in_place, needs_copy, read_span
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.program cimport Program
from acl_cy._native.plan.simplify cimport simplify, view_at, view_count


cdef inline StatusCode bind_addresses(const Plan* plan, Step* step, const TensorPack* pack,
                                      char* workspace, Status* status) noexcept nogil:
    """Make each view's offset an address."""
    cdef const PackEntry* entry
    cdef View* view
    cdef int64_t i
    for i in range(view_count(step)):
        view = view_at(step, i)
        if view.slot < 0:
            if view.slot != COORDINATES:
                view.offset += <intptr_t>(workspace if view.slot == WORKSPACE
                                          else <char*>plan.constants)
            continue
        entry = find_entry(pack, view.slot)
        if entry == NULL:
            return fail(status, BAD_VALUE, "%s: the pack has no tensor in slot %d", plan.name,
                        view.slot)
        if entry.is_const and view == &step.dst:
            return fail(status, BAD_VALUE, "%s: the output, in slot %d, is read-only", plan.name,
                        view.slot)
        view.offset += <intptr_t>entry.buffer
    return OK


cdef inline bint needs_temporary(Step* step) noexcept nogil:
    """Whether a one-pass step might overwrite what it has yet to read."""
    cdef Span written = span_of(&step.dst, &step.shape)
    cdef int64_t i
    for i in range(view_count(step)):
        if meet(written, read_span(step, i)) and not is_in_place(step, view_at(step, i)):
            return True
    return False


cdef void map_view(const View* dst, const View* src, const TensorShape* shape,
                   const Program* program, int max_threads) noexcept nogil:
    """Run a map step of one piece that the Plan did not ask for. No program means a copy."""
    cdef Piece piece
    cdef Step step
    piece.src = src[0]
    piece.program.length = 0
    if program:
        piece.program = program[0]
    step.engine = MAP
    step.shape = shape[0]
    step.dst = dst[0]
    step.pieces = &piece
    step.piece_count = 1
    step.operand_count = 0
    simplify(&step)
    run_map(&step, max_threads)


cdef inline StatusCode run_engine(const char* name, Step* step, bint fresh_output,
                                  int max_threads, Status* status) noexcept nogil:
    if step.engine == MAP:
        run_map(step, max_threads)
        return OK
    if step.engine == COMPUTE:
        return run_compute(name, step, max_threads, status)
    if step.engine == REDUCE:
        return run_reduce(name, step, max_threads, status)
    if step.engine == SCATTER:
        return run_scatter(name, step, max_threads, status)
    if step.engine in (POOL, RESIZE):
        return run_stencil(name, step, max_threads, status)
    if step.engine == INDEX:
        if run_index(name, step, fresh_output, max_threads, status):
            return status.code
        if step.pieces.program.length:
            map_view(&step.dst, &step.dst, &step.shape, &step.pieces.program, max_threads)
        return OK
    if step.engine == SORT:
        return run_sort(name, step, max_threads, status)
    return fail(status, UNSUPPORTED, "%s: the CPU has no engine number %d", name, step.engine)


cdef StatusCode run_through_temporary(const char* name, Step* step, int max_threads,
                                      Status* status) noexcept nogil:
    cdef View dst = step.dst
    cdef int64_t size = element_count(&step.shape) * dst.element_size
    cdef void* temporary = malloc(size)
    if temporary == NULL:
        return fail(status, NO_MEMORY, "%s: the output overlaps an input, and there is no memory "
                    "for a temporary of %lld bytes", name, <long long>size)
    step.dst.offset = <intptr_t>temporary
    set_dense_strides(&step.dst.strides, &step.shape, dst.element_size)
    cdef StatusCode code = run_engine(name, step, True, max_threads, status)
    if code == OK:
        map_view(&dst, &step.dst, &step.shape, NULL, max_threads)
    free(temporary)
    return code


cdef inline StatusCode run_step(const Plan* plan, Step* step, bint fresh_output, int max_threads,
                                Status* status) noexcept nogil:
    if element_count(&step.shape) == 0 or step.dst.element_size == 0:
        if step.engine == INDEX and step.lookup.index_count:
            return check_indices(plan.name, step, max_threads, status)
        return OK
    if step.engine <= COMPUTE:
        simplify(step)
    if not fresh_output and is_one_pass(plan) and needs_temporary(step):
        return run_through_temporary(plan.name, step, max_threads, status)
    if is_idle_copy(step):
        return OK
    return run_engine(plan.name, step, fresh_output, max_threads, status)


cdef inline Span addresses_of(const Plan* plan, const TensorPack* pack, int64_t i) noexcept nogil:
    cdef Span span = tensor_span(&plan.infos[i])
    cdef intptr_t buffer = <intptr_t>pack.entries[i].buffer
    return Span(span.start + buffer, span.end + buffer)


cdef bint copy_overlapped_inputs(Plan* plan, TensorPack* pack) noexcept nogil:
    """Point the pack at copies of the inputs that an output overlaps. False with no memory."""
    cdef PackEntry* given = pack.entries
    cdef char* copy
    cdef Span read
    cdef int64_t i, j
    for i in range(plan.input_count):
        read = addresses_of(plan, pack, i)
        for j in range(plan.input_count, pack.count):
            if not needs_copy(plan, i, read, j, addresses_of(plan, pack, j)):
                continue
            if pack.entries == given:
                copy = <char*>take(&plan.arena, pack.count * sizeof(PackEntry))
                if copy == NULL:
                    return False
                pack.entries = <PackEntry*>memcpy(copy, given, pack.count * sizeof(PackEntry))
            copy = <char*>take(&plan.arena, read.end - read.start)
            if copy == NULL:
                return False
            memcpy(copy, <char*>read.start, read.end - read.start)
            pack.entries[i].buffer = copy + (<intptr_t>given[i].buffer - read.start)
            break
    return True


cdef StatusCode execute(Plan* plan, const TensorPack* pack, bint fresh_output, int max_threads,
                        Status* status) noexcept nogil:
    """Run a plan, using it up.

    A fresh output overlaps no input, and nobody sees it after a failure. Any other is left as it
    was. `max_threads` may be ANY_THREADS.
    """
    cdef TensorPack tensors = pack[0]
    cdef char* workspace = NULL
    cdef int i
    if not (fresh_output or is_one_pass(plan) or copy_overlapped_inputs(plan, &tensors)):
        return fail(status, NO_MEMORY, "%s: an output overlaps an input, and there is no memory "
                    "to copy that first", plan.name)
    if plan.workspace_bytes:
        workspace = <char*>take(&plan.arena, plan.workspace_bytes + 64)
        if workspace == NULL:
            return fail(status, NO_MEMORY, "%s: no memory for a workspace of %lld bytes", plan.name,
                        <long long>plan.workspace_bytes)
        workspace += -<intptr_t>workspace & 63
    for i in range(plan.step_count):
        if (bind_addresses(plan, &plan.steps[i], &tensors, workspace, status)
                or run_step(plan, &plan.steps[i], fresh_output, max_threads, status)):
            return status.code
    return OK
