"""The CPU executor: gives a Plan's steps their addresses, and hands them to the engines."""

from libc.stdint cimport intptr_t
from libc.stdlib cimport free, malloc

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport element_count, set_dense_strides
from acl_cy._native.engines.index cimport check_indices, run_index
from acl_cy._native.engines.map cimport run_map
from acl_cy._native.plan.plan cimport (
    INDEX,
    MAP,
    Piece,
    Span,
    Step,
    View,
    find_entry,
    source_span,
    span_of,
)
from acl_cy._native.plan.program cimport Program
from acl_cy._native.plan.simplify cimport simplify, view_at, view_count


cdef inline StatusCode bind_addresses(const char* name, Step* step, const TensorPack* pack,
                                      Status* status) noexcept nogil:
    """Make each view's offset an address."""
    cdef const PackEntry* entry
    cdef View* view
    cdef int64_t i
    for i in range(view_count(step)):
        view = view_at(step, i)
        entry = find_entry(pack, view.slot)
        if entry == NULL:
            return fail(status, BAD_VALUE, "%s: the pack has no tensor in slot %d", name, view.slot)
        if entry.is_const and view == &step.dst:
            return fail(status, BAD_VALUE, "%s: the output, in slot %d, is read-only", name,
                        view.slot)
        view.offset += <intptr_t>entry.buffer
    return OK


cdef inline bint meet(Span a, Span b) noexcept nogil:
    return a.start < b.end and b.start < a.end


cdef inline bint overlaps_input(const Step* step) noexcept nogil:
    cdef Span written = span_of(&step.dst, &step.shape)
    cdef int64_t i
    for i in range(step.piece_count):
        if meet(written, source_span(step, &step.pieces[i])):
            return True
    return step.engine == INDEX and meet(written, span_of(&step.lookup.indices, &step.shape))


cdef bint is_in_place(const Step* step) noexcept nogil:
    """Whether each element is written just where it was read."""
    cdef const View* src = &step.pieces[0].src
    cdef int d
    for d in range(step.shape.rank):
        if src.strides.bytes[d] != step.dst.strides.bytes[d]:
            return False
    return (step.engine == MAP and step.piece_count == 1 and src.offset == step.dst.offset
            and src.element_size == step.dst.element_size)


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
    simplify(&step)
    run_map(&step, max_threads)


cdef inline StatusCode run_engine(const char* name, const Step* step, bint fresh_output,
                                  int max_threads, Status* status) noexcept nogil:
    if step.engine == MAP:
        run_map(step, max_threads)
    elif run_index(name, step, fresh_output, max_threads, status):
        return status.code
    elif step.pieces[0].program.length:
        map_view(&step.dst, &step.dst, &step.shape, &step.pieces[0].program, max_threads)
    return OK


cdef StatusCode run_overlapping(const char* name, Step* step, int max_threads,
                                Status* status) noexcept nogil:
    """Give the result that reading all the inputs first would."""
    if is_in_place(step):
        if step.pieces[0].program.length:
            run_map(step, max_threads)
        return OK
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


cdef inline StatusCode run_step(const char* name, Step* step, const TensorPack* pack,
                                bint fresh_output, int max_threads, Status* status) noexcept nogil:
    if bind_addresses(name, step, pack, status):
        return status.code
    if element_count(&step.shape) == 0 or step.dst.element_size == 0:
        if step.engine == INDEX and step.lookup.index_count:
            return check_indices(name, step, max_threads, status)
        return OK
    simplify(step)
    if not fresh_output and overlaps_input(step):
        return run_overlapping(name, step, max_threads, status)
    return run_engine(name, step, fresh_output, max_threads, status)


cdef StatusCode execute(Plan* plan, const TensorPack* pack, bint fresh_output, int max_threads,
                        Status* status) noexcept nogil:
    """Run a plan, using it up.

    A fresh output overlaps no input, and nobody sees it after a failure. Any other is left as it
    was. `max_threads` may be ANY_THREADS.
    """
    cdef int i
    for i in range(plan.step_count):
        if run_step(plan.name, &plan.steps[i], pack, fresh_output, max_threads, status):
            return status.code
    return OK
