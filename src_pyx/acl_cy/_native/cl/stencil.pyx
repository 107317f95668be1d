"""The stencil engine: what each work-item takes on, and the table that stencil.cl reads."""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from acl_cy.cl.stencil import stencil_recipe

from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.cl.job cimport add_storage, enqueue, is_unaligned, start_launch
from acl_cy._native.cl.launch cimport Launch, put, put_divisor
from acl_cy._native.cl.words cimport WIDEST_WORD, address_bits
from acl_cy._native.core.layout cimport ceil_div, element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport View
from acl_cy._native.plan.program cimport DEQUANTIZE, QUANTIZE, Instruction, Program
from acl_cy._native.plan.stencil cimport *

cdef enum:
    FEW_LANES = 4
    UNROLLED_TAPS = 4


cdef bint holds_packs(const Job* job, const View* view, int lanes) noexcept:
    """Whether every run of so many channels is one aligned word."""
    cdef int64_t size = view.element_size, bits = address_bits(view, IMAGE_RANK, X) | job.base_bits
    return view.strides.bytes[<int>CHANNEL] == size and bits % (lanes * size) == 0


cdef int packed_lanes(const Job* job, const Step* step) noexcept:
    """How many channels a work-item can load at once; or 0."""
    cdef const View* src = &step.operands[<int>SOURCE]
    cdef int most = WIDEST_WORD // src.element_size, lanes
    cdef bint stores_packs = step.dst.element_size == src.element_size
    for lanes in (most, min(most, FEW_LANES)):
        if (step.shape.sizes[<int>CHANNEL] % lanes == 0 and holds_packs(job, src, lanes)
                and (not stores_packs or holds_packs(job, &step.dst, lanes))):
            return lanes
    return 0


cdef tuple structure_of(const Program* program):
    cdef const Instruction* each = program.instructions
    cdef int i
    if program.length == 0:
        return ()
    return tuple([(<int>each[i].opcode, <int>each[i].operand_type, <int>each[i].result_type,
                   <int>each[i].policy, <int>each[i].rounding) for i in range(program.length)])


cdef inline void put_float(Launch* launch, float value) noexcept:
    cdef uint32_t bits = 0
    memcpy(&bits, &value, sizeof(bits))
    put(launch, bits)


cdef void put_affine(Launch* launch, const Program* program) noexcept:
    cdef const Instruction* affine = NULL
    cdef int i
    for i in range(program.length):
        if program.instructions[i].opcode in (DEQUANTIZE, QUANTIZE):
            affine = &program.instructions[i]
    put_float(launch, affine.scale if affine else 1)
    put(launch, affine.zero_point if affine else 0)


cdef int64_t put_dimensions(Launch* launch, const Step* step, int lanes, int rows) noexcept:
    """Returns the number of work-items."""
    cdef const Stencil* stencil = <const Stencil*>step.parameters
    cdef const Axis* axis
    cdef TensorShape shares = step.shape
    cdef int d
    shares.sizes[<int>CHANNEL] = ceil_div(shares.sizes[<int>CHANNEL], lanes)
    shares.sizes[<int>Y] = ceil_div(shares.sizes[<int>Y], rows)
    for d in range(IMAGE_RANK):
        put(launch, step.shape.sizes[d])
        put(launch, shares.sizes[d])
        put_divisor(launch, shares.sizes[d])
        put(launch, step.dst.strides.bytes[d])
        put(launch, step.operands[<int>SOURCE].strides.bytes[d])
    for d in range(X, Z + 1):
        axis = &stencil.axes[d]
        put(launch, axis.length)
        put(launch, axis.table)
        put(launch, axis.pitch)
        put(launch, axis.dilation)
    return element_count(&shares)


cdef int run_stencil(Launcher launcher, Job* job, Step* step) except -1:
    cdef const Stencil* stencil = <const Stencil*>step.parameters
    cdef const View* src = &step.operands[<int>SOURCE]
    cdef int64_t channels = step.shape.sizes[<int>CHANNEL]
    cdef int64_t taps = max(stencil.axes[<int>X].most, stencil.axes[<int>Y].most, 2)
    cdef int packed = packed_lanes(job, step)
    cdef int lanes = packed or min(channels, FEW_LANES)
    taps = taps if taps <= UNROLLED_TAPS else 0
    # Small outputs share the work of finding their place.
    cdef int rows = 1 if taps != 2 else 2 if lanes * src.element_size >= 8 else 4
    cdef bint interleaved = is_interleaved(step), moves = stencil.fold == NEAREST
    cdef Kernel kernel = launcher.programs.kernel((
        stencil_recipe, <int>stencil.fold, <int>stencil.working, src.element_size,
        step.dst.element_size, () if moves else structure_of(&stencil.load),
        () if moves else structure_of(&stencil.store), lanes, rows, taps, packed != 0, interleaved,
        stencil.axes[<int>Z].length > 1 or step.shape.sizes[<int>Z] > 1,
        is_unaligned(src, IMAGE_RANK, job.base_bits)
        or is_unaligned(&step.dst, IMAGE_RANK, job.base_bits), job.wide))

    cdef Launch launch
    start_launch(&launch, job)
    add_storage(&launch, job, &step.dst)
    add_storage(&launch, job, src)
    add_storage(&launch, job, &step.operands[<int>TABLES])
    cdef int64_t items = put_dimensions(&launch, step, lanes, rows)
    put(&launch, items)
    put(&launch, step.dst.offset)
    put(&launch, src.offset)
    put_affine(&launch, &stencil.load)
    put_affine(&launch, &stencil.store)
    if stencil.fold == CROP:
        put(&launch, step.operands[<int>IMAGES].offset)
        put_float(&launch, stencil.fill)
        put(&launch, stencil.snaps)
    return enqueue(launcher, job, kernel, &launch, items, min(launcher.group, kernel.largest_group))
