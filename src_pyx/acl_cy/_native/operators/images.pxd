"""What the operators on images share: their layouts, their types, and making a stencil step."""

from libc.string cimport memset

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport size_of, storage_type
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport clear_info, clear_shape, clear_strides, element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.quantization cimport require_one_scale
from acl_cy._native.operators.rules cimport require_described, settle_shape
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport CONSTANTS, Engine, Plan, Step, add_operand, new_step
from acl_cy._native.plan.program cimport (
    DEQUANTIZE,
    QUANTIZE,
    emit_affine,
    emit_byte_order,
    emit_conversion,
    init_program,
)
from acl_cy._native.plan.stencil cimport *

cdef enum:
    LONGEST_SIDE = 1 << 24  # Pixels. Every position and count is then exact in float32.
    FLOAT_TAPS = 2048       # Longer sums are made in float64.
    ABSENT = -1


cdef struct ImageLayout:
    int spatial  # 2 or 3.
    int rank     # 0 until the input's decides it.
    int dims[IMAGE_RANK]  # The tensor's dimension for each of the step's.


# Arguments

cdef inline int read_layout(ImageLayout* layout, str name, object letters, int spatial) except -1:
    """`letters` names the axes, slowest first; None leaves that to the input's rank."""
    layout.spatial, layout.rank = spatial, 0
    if letters is None:
        return 0
    if not isinstance(letters, str):
        raise TypeError(f"{name}: layout is {letters!r}; it must be a string such as 'NCHW'")
    cdef str text = str(letters)
    cdef int d, at, found = 0
    cdef bint is_complete = True
    for d in range(IMAGE_RANK):
        at = text.find("CWHDN"[d]) if d != Z or spatial == 3 else ABSENT
        layout.dims[d] = ABSENT if at < 0 else len(text) - 1 - at
        found += at >= 0
        is_complete &= at >= 0 or not X <= d <= spatial
    if found != len(text) or not is_complete:
        raise ValueError(f"{name}: layout is {letters!r}; it must have each of "
                         f"{'DHW'[3 - spatial:]}, and may have N and C, once each")
    layout.rank = found
    return 0


cdef inline object per_axis(object value, str name, str argument, int spatial):
    """One item for each spatial axis, slowest first."""
    if not (isinstance(value, (tuple, list)) or getattr(value, "ndim", 0)):
        return (value,) * spatial
    if len(value) != spatial:
        raise ValueError(f"{name}: {argument} is {value!r}; it must give "
                         f"{'depth, ' if spatial == 3 else ''}height and width")
    return value


cdef inline int64_t as_length(object value, str name, str argument, int least) except -1:
    cdef int64_t length = as_integer(value, name, argument)
    if not least <= length <= LONGEST_SIDE:
        raise ValueError(f"{name}: {argument} has {value}; it must be from {least} to "
                         f"{<int>LONGEST_SIDE}")
    return length


cdef inline int read_lengths(int64_t* lengths, object value, str name, str argument,
                             int spatial) except -1:
    """Positive numbers, into entries X, Y and Z."""
    items = per_axis(value, name, argument, spatial)
    cdef int d
    for d in range(X, Z + 1):
        lengths[d] = as_length(items[spatial - d], name, argument, 1) if d <= spatial else 1
    return 0


# Tensors

cdef inline StatusCode settle_layout(const char* name, ImageLayout* layout, const TensorInfo* src,
                                     Status* status) noexcept nogil:
    """By default, channels come last if there is an axis for them, and then a batch comes first."""
    cdef int rank = src.shape.rank, d
    cdef bint has_channels = rank > layout.spatial
    if layout.rank == 0:
        if not layout.spatial <= rank <= layout.spatial + 2:
            return fail(status, BAD_VALUE, "%s: the input has shape %s; it must be %s", name,
                        shape_text(status, &src.shape).chars,
                        <const char*>"HW, HWC or NHWC" if layout.spatial == 2
                        else <const char*>"DHW, DHWC or NDHWC")
        layout.rank = rank
        for d in range(Z + 1):
            layout.dims[d] = d - 1 + has_channels if d <= layout.spatial else ABSENT
        layout.dims[<int>BATCH] = rank - 1 if rank == layout.spatial + 2 else ABSENT
    if not status.numpy_order:  # Dimensions past a TensorShape's rank count as 1.
        while rank > layout.rank and src.shape.sizes[rank - 1] == 1:
            rank -= 1
        rank = max(rank, layout.rank)
    if rank != layout.rank:
        return fail(status, BAD_VALUE, "%s: the input has shape %s, but its layout has %d axes",
                    name, shape_text(status, &src.shape).chars, layout.rank)
    return OK


cdef inline void view_as_image(TensorInfo* image, const TensorInfo* info,
                               const ImageLayout* layout) noexcept nogil:
    cdef int d
    image[0] = info[0]
    clear_shape(&image.shape, IMAGE_RANK)
    clear_strides(&image.strides)
    for d in range(IMAGE_RANK):
        if 0 <= layout.dims[d] < info.shape.rank:
            image.shape.sizes[d] = info.shape.sizes[layout.dims[d]]
            image.strides.bytes[d] = info.strides.bytes[layout.dims[d]]


cdef inline StatusCode input_image(const char* name, TensorInfo* image, ImageLayout* layout,
                                   const TensorInfo* src, Status* status) noexcept nogil:
    cdef int d
    if (require_described(name, "the input", src, status)
            or settle_layout(name, layout, src, status)):
        return status.code
    if src.element_size != size_of(src.data_type) or src.data_type == OPAQUE:
        return fail(status, BAD_TYPE, "%s: the input is %s; each element must be one real number",
                    name, type_text(status, src).chars)
    view_as_image(image, src, layout)
    for d in range(X, Z + 1):
        if not 1 <= image.shape.sizes[d] <= LONGEST_SIDE:
            return fail(status, BAD_VALUE, "%s: the input has shape %s; each side of an image must "
                        "be from 1 to %d", name, shape_text(status, &src.shape).chars, LONGEST_SIDE)
    return OK


cdef inline StatusCode output_image(const char* name, TensorInfo* image, const ImageLayout* layout,
                                    TensorInfo* dst, const int64_t* sizes, int rank,
                                    Status* status) noexcept nogil:
    """Settle an output that has the step's `sizes`, and at least the input's `rank`."""
    cdef TensorShape shape
    cdef int d
    clear_shape(&shape, rank)
    for d in range(IMAGE_RANK):
        if layout.dims[d] != ABSENT and sizes[d] != 1:
            shape.sizes[layout.dims[d]] = sizes[d]
            shape.rank = max(shape.rank, layout.dims[d] + 1)
    if settle_shape(name, dst, &shape, status):
        return status.code
    view_as_image(image, dst, layout)
    return OK


cdef inline StatusCode require_arithmetic(const char* name, const TensorInfo* src,
                                          Status* status) noexcept nogil:
    if storage_type(src.data_type) in (BOOL, U64, S64):
        return fail(status, BAD_TYPE, "%s: the input is %s; it must be a float, or an integer of "
                    "32 bits at most", name, type_text(status, src).chars)
    return OK


cdef inline StatusCode require_rescalable(const char* name, const TensorInfo* src,
                                          const TensorInfo* dst, Status* status) noexcept nogil:
    return (require_one_scale(name, "the input", src, status)
            or require_one_scale(name, "the output", dst, status))


# Steps

cdef inline StatusCode no_memory(const char* name, Status* status) noexcept nogil:
    return fail(status, NO_MEMORY, "%s: no memory for its plan", name)


cdef inline void reserve_table(Plan* plan, Axis* axis, int64_t length, int64_t outputs,
                               int64_t most, int64_t pitch) noexcept nogil:
    axis[0] = Axis(length, plan.constant_bytes, pitch, most, 1, False)
    plan.constant_bytes += outputs * pitch + 7 & -8


cdef inline char* make_tables(Plan* plan) noexcept nogil:
    """Those that have been reserved, zeroed. NULL if there is no memory."""
    cdef void* tables = take(&plan.arena, plan.constant_bytes)
    plan.constants = tables
    return <char*>memset(tables, 0, plan.constant_bytes) if tables else NULL


cdef inline DataType real_type_for(const TensorInfo* src, int64_t taps) noexcept nogil:
    """A working type that holds each of the input's values, and sums of this many."""
    return F64 if src.data_type in (F64, U32, S32) or taps > FLOAT_TAPS else F32


cdef inline void compile_conversions(Stencil* stencil, const TensorInfo* src, const TensorInfo* dst,
                                     bint rescales) noexcept nogil:
    """Stored values are folded as they are, unless it `rescales` them to what they stand for."""
    cdef DataType real = F32 if rescales else storage_type(src.data_type)
    init_program(&stencil.load, stencil.room[0])
    init_program(&stencil.store, stencil.room[1])
    emit_byte_order(&stencil.load, src)
    if rescales:
        emit_affine(&stencil.load, DEQUANTIZE, src)
    emit_conversion(&stencil.load, real, stencil.working, SATURATE, TO_NEAREST_EVEN)
    real = F32 if rescales else storage_type(dst.data_type)
    emit_conversion(&stencil.store, S32 if stencil.fold == WHERE else stencil.working, real,
                    SATURATE, TO_NEAREST_EVEN)
    if rescales:
        emit_affine(&stencil.store, QUANTIZE, dst)
    emit_byte_order(&stencil.store, dst)


cdef inline Step* add_stencil(Plan* plan, Engine engine, const Stencil* stencil, int src_slot,
                              const TensorInfo* src, int dst_slot, const TensorInfo* dst,
                              bint rescales) noexcept nogil:
    """A step with a copy of `stencil`, between two images. NULL if there is no memory."""
    cdef Stencil* own = <Stencil*>take(&plan.arena, sizeof(Stencil))
    cdef Step* step = new_step(plan, engine, &dst.shape, dst_slot, dst, 0, 3) if own else NULL
    cdef TensorInfo tables
    if step:
        own[0] = stencil[0]
        compile_conversions(own, src, dst, rescales)
        step.parameters = own
        plan.work += element_count(&src.shape) * src.element_size
        clear_info(&tables, stencil.working, size_of(stencil.working))
        add_operand(step, src_slot, src)
        add_operand(step, CONSTANTS, &tables)
    return step
