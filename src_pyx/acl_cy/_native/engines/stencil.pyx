"""The stencil engine: which way a step goes, and crops, whose taps depend on a tensor."""

from libc.math cimport floorf
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport element_count
from acl_cy._native.engines.nearest cimport run_nearest
from acl_cy._native.engines.pairs cimport run_pairs
from acl_cy._native.engines.separable cimport run_separable
from acl_cy._native.engines.tile cimport Grid, transfer_tile
from acl_cy._native.engines.worker cimport Worker, start_worker
from acl_cy._native.plan.plan cimport Span, View
from acl_cy._native.plan.stencil cimport *
from acl_cy._native.runtime.scheduler cimport parallel_for

cdef enum:
    MANY_BOXES = 8  # Threads share out this many, rather than each one's rows.


cdef struct BoxTaps:
    Taps taps
    float weights[2]


cdef struct Cropping:
    const Step* step
    int max_threads  # For each box.
    bint failed


cdef Span tabulate_box(BoxTaps* table, const Stencil* stencil, int d, float start, float end,
                       int64_t count) noexcept nogil:
    """Returns the samples that lie inside the source. Only theirs are written, from entry 0."""
    cdef int64_t length = stencil.axes[d].length, i
    cdef Span inside = Span(0, 0)
    cdef float position, first
    for i in range(count):
        position = box_position(start, end, length, i, count)
        if not 0 <= position <= length - 1:
            continue
        inside = Span(inside.start if inside.end else i, i + 1)
        first = floorf(position)
        position -= first
        if stencil.snaps:
            first, position = first + (position >= 0.5), 0
        table.taps = Taps(<int32_t>first, 1 + (position > 0), -0.0, 1)
        table.weights[0], table.weights[1] = 1 - position, position
        table += 1
    return inside


cdef void fill_image(const Step* step) noexcept nogil:
    cdef const Stencil* stencil = <const Stencil*>step.parameters
    cdef const int64_t* strides = &step.dst.strides.bytes[0]
    cdef int fast = CHANNEL if strides[<int>CHANNEL] < strides[<int>X] else X
    cdef Grid value = Grid(<char*>&stencil.fill, 0, 0, sizeof(float))
    cdef Grid row = Grid(<char*>step.dst.offset, strides[fast], strides[1 - fast], sizeof(float))
    cdef Worker worker
    start_worker(&worker, False)
    for _ in range(step.shape.sizes[<int>Y]):
        transfer_tile(&row, &value, step.shape.sizes[fast], step.shape.sizes[1 - fast],
                      &stencil.store, &worker)
        row.start += strides[<int>Y]


cdef void crop_box(void* context, int64_t box, int _thread) noexcept nogil:
    """Blend the part of a box that lies inside the source, as a step of its own."""
    cdef Cropping* cropping = <Cropping*>context
    cdef Step step = cropping.step[0]
    cdef Stencil stencil = (<const Stencil*>step.parameters)[0]
    cdef const float* corners = <const float*>step.operands[<int>BOXES].offset + 4 * box
    cdef int64_t image = (<const int32_t*>step.operands[<int>IMAGES].offset)[box]
    cdef int64_t* sizes = step.shape.sizes
    cdef BoxTaps* tables = <BoxTaps*>malloc((sizes[<int>X] + sizes[<int>Y] + 1) * sizeof(BoxTaps))
    cdef Span inside[IMAGE_RANK]
    cdef View operands[2]
    cdef int64_t entry = 0
    cdef int d
    if tables == NULL:
        cropping.failed = True
        return
    memcpy(operands, step.operands, sizeof(operands))
    step.operands, step.parameters, stencil.fold, sizes[<int>BATCH] = operands, &stencil, BLEND, 1
    step.dst.offset += box * step.dst.strides.bytes[<int>BATCH]
    operands[<int>SOURCE].offset += image * operands[<int>SOURCE].strides.bytes[<int>BATCH]
    operands[<int>TABLES].offset = <int64_t>tables
    for d in range(X, Z + 1):
        stencil.axes[d].table, stencil.axes[d].pitch = entry * sizeof(BoxTaps), sizeof(BoxTaps)
        inside[d] = tabulate_box(tables + entry, &stencil, d, 0 if d == Z else corners[Y - d],
                                 0 if d == Z else corners[Y - d + 2], sizes[d])
        entry += sizes[d]
    if any_outside(inside, sizes):
        fill_image(&step)
    for d in range(X, Z):
        sizes[d] = inside[d].end - inside[d].start
        step.dst.offset += inside[d].start * step.dst.strides.bytes[d]
    if element_count(&step.shape) and not run_separable(&step, cropping.max_threads):
        cropping.failed = True
    free(tables)


cdef inline bint any_outside(const Span* inside, const int64_t* sizes) noexcept nogil:
    return (inside[<int>X].end - inside[<int>X].start < sizes[<int>X]
            or inside[<int>Y].end - inside[<int>Y].start < sizes[<int>Y])


cdef bint run_crops(const Step* step, int max_threads) noexcept nogil:
    cdef int64_t boxes = step.shape.sizes[<int>BATCH]
    cdef Cropping cropping = Cropping(step, 1 if boxes >= MANY_BOXES else max_threads, False)
    parallel_for(crop_box, &cropping, boxes, element_count(&step.shape) // 2 + 500 * boxes,
                 max_threads if boxes >= MANY_BOXES else 1)
    return not cropping.failed


cdef StatusCode run_stencil(const char* name, const Step* step, int max_threads,
                            Status* status) noexcept nogil:
    cdef Fold fold = (<const Stencil*>step.parameters).fold
    if fold == NEAREST:
        run_nearest(step, max_threads)
        return OK
    if fold == BLEND and run_pairs(step, max_threads):
        return OK
    if run_crops(step, max_threads) if fold == CROP else run_separable(step, max_threads):
        return OK
    return fail(status, NO_MEMORY, "%s: no memory for scratch rows", name)
