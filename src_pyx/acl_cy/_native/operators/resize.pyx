"""Resizing images, and boxes cut from them."""

cimport cython

from acl_cy._native.core.data_type cimport is_float, is_integer, is_quantized, size_of
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport (
    clear_info, clear_shape, element_count, is_configured, magnitude, set_dense_strides,
)
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.images cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport (
    inherit_type, require_described, require_same_type, same_quantization,
)
from acl_cy._native.operators.taps cimport *
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.program cimport compile_cast, compile_requantize
from acl_cy._native.plan.stencil cimport *

cdef const char* NAME = "resize"
cdef const char* CROP_NAME = "crop_and_resize"

cdef enum:
    BYTE_TO_WORD = 257  # Takes 255 to 65535.
    SMALL_WORKSPACE = 1 << 20
    MOST_STRIPS = 64

cdef dict FILTERS = {"nearest": POINT, "bilinear": LINEAR, "bicubic": CUBIC, "area": BOX}
cdef dict CROP_FILTERS = {"nearest": POINT, "bilinear": LINEAR}
cdef dict MAPPINGS = {"half_pixel": HALF_PIXEL, "pytorch_half_pixel": PYTORCH_HALF_PIXEL,
                      "align_corners": ALIGN_CORNERS, "asymmetric": ASYMMETRIC}
cdef dict SNAPS = {"round_prefer_floor": ROUND_PREFER_FLOOR, "round_prefer_ceil": ROUND_PREFER_CEIL,
                   "floor": ROUND_DOWN, "ceil": ROUND_UP}


cdef int choose(dict choices, object value, str name, str argument) except -1:
    found = choices.get(value) if isinstance(value, str) else None
    if found is None:
        raise ValueError(f"{name}: {argument} is {value!r}; it must be one of "
                         f"{', '.join(map(repr, choices))}")
    return found


cdef double as_real(object value, str name, str argument) except? -1:
    try:
        return value
    except (TypeError, OverflowError):
        raise TypeError(f"{name}: {argument} is {value!r}; it must be a real number") from None


# Resize

cdef StatusCode plan_nearest(const TensorInfo* src, const TensorInfo* dst, const Sampling* sampling,
                             Plan* plan, Status* status) noexcept nogil:
    """Pixels move as they are. If the output stores them differently, a second step converts."""
    cdef Stencil stencil
    cdef int d
    stencil.fold, stencil.working = NEAREST, U8
    for d in range(X, Z + 1):
        reserve_table(plan, &stencil.axes[d], src.shape.sizes[d], dst.shape.sizes[d], 1, 4)
    cdef char* tables = make_tables(plan)
    if tables == NULL or not add_stencil(plan, RESIZE, &stencil, ACL_SRC, src, ACL_DST, dst, False):
        return no_memory(NAME, status)
    for d in range(X, Z + 1):
        tabulate_nearest(<int32_t*>(tables + stencil.axes[d].table), sampling, src.shape.sizes[d],
                         dst.shape.sizes[d])
    if same_quantization(src, dst) and src.byte_swapped == dst.byte_swapped:
        return OK
    cdef Step* step = add_step(plan, MAP, &dst.shape, dst)
    if step == NULL:
        return no_memory(NAME, status)
    cdef Piece* piece = add_piece(step, ACL_DST, dst, dst.shape.sizes[0])
    if same_quantization(src, dst):
        compile_cast(&piece.program, src, dst, SATURATE, TO_ZERO)
    else:
        compile_requantize(&piece.program, src, dst)
    return OK


cdef struct Pass:
    # A table that is yet to be made.
    Axis* axis
    int64_t length, outputs
    double gain


cdef bint make_blends(Plan* plan, const Pass* passes, int count, const Sampling* sampling,
                      DataType type) noexcept nogil:
    cdef int64_t most, longest = 0
    cdef int i
    for i in range(count):
        most = most_taps(sampling, passes[i].length, passes[i].outputs)
        longest = max(longest, most)
        reserve_table(plan, passes[i].axis, passes[i].length, passes[i].outputs, most,
                      sizeof(Taps) + (most * size_of(type) + 7 & -8))
        passes[i].axis.is_kept = passes[i].length == passes[i].outputs
    cdef char* tables = make_tables(plan)
    cdef double* weights = <double*>take(&plan.arena, longest * sizeof(double))
    if tables == NULL or weights == NULL:
        return False
    for i in range(count):
        tabulate_blend(tables + passes[i].axis.table, passes[i].axis, sampling, passes[i].outputs,
                       type, passes[i].gain, weights)
    return True


cdef void lay_out_like(TensorInfo* image, const TensorInfo* src) noexcept nogil:
    """Dense, with its channels interleaved if the source's are."""
    cdef int64_t* strides = image.strides.bytes
    set_dense_strides(&image.strides, &image.shape, image.element_size)
    if magnitude(src.strides.bytes[<int>CHANNEL]) > magnitude(src.strides.bytes[<int>X]):
        strides[<int>X] = image.element_size
        strides[<int>Y] = strides[<int>X] * image.shape.sizes[<int>X]
        strides[<int>CHANNEL] = strides[<int>Y] * image.shape.sizes[<int>Y]


cdef Span rows_read(const Plan* plan, const Axis* axis, int64_t start, int64_t end) noexcept nogil:
    cdef Span rows = Span(axis.length, 0)
    cdef const Taps* taps
    cdef int64_t y
    for y in range(start, end):
        taps = taps_at(<const char*>plan.constants + axis.table, axis.pitch, y)
        rows = Span(min(rows.start, taps.first), max(rows.end, taps.first + taps.count))
    return rows


cdef bint add_clamped_passes(Plan* plan, Stencil* across, Pass* passes, const TensorInfo* src,
                             const TensorInfo* dst, const Sampling* sampling) noexcept nogil:
    """Resize bytes across and then down, clamping the overshoot in between, as Pillow does.

    The values in between have 16 bits, and are made in strips to keep the workspace small.
    """
    cdef int64_t width = dst.shape.sizes[<int>X], height = dst.shape.sizes[<int>Y]
    cdef int64_t source_height = src.shape.sizes[<int>Y], strip, top, bottom
    cdef Stencil down = across[0]
    cdef TensorInfo between, part = dst[0]
    cdef Span rows
    passes[0].gain = BYTE_TO_WORD
    passes[1].axis, passes[1].gain = &down.axes[<int>Y], 1.0 / <double>BYTE_TO_WORD
    passes[3] = Pass(&across.axes[<int>Y], source_height, source_height, 1)
    passes[4] = Pass(&down.axes[<int>X], width, width, 1)
    if not make_blends(plan, passes, 5, sampling, across.working):
        return False
    down.axes[<int>Z] = across.axes[<int>Z]
    cdef Axis every_row = across.axes[<int>Y], each_output = down.axes[<int>Y]
    cdef double whole = 2.0 * element_count(&dst.shape) / height * source_height
    cdef int64_t strips = <int64_t>min(
        whole / max(element_count(&src.shape) // 4, SMALL_WORKSPACE) + 1, height, MOST_STRIPS)
    for strip in range(strips):
        top, bottom = height * strip // strips, height * (strip + 1) // strips
        rows = rows_read(plan, &each_output, top, bottom)
        clear_info(&between, U16, 2)
        between.shape = dst.shape
        between.shape.sizes[<int>Y] = rows.end - rows.start
        lay_out_like(&between, src)
        plan.workspace_bytes = max(plan.workspace_bytes, 2 * element_count(&between.shape))
        across.axes[<int>Y].table = every_row.table + rows.start * every_row.pitch
        if not add_stencil(plan, RESIZE, across, ACL_SRC, src, WORKSPACE, &between, False):
            return False
        between.offset = -rows.start * between.strides.bytes[<int>Y]
        part.shape.sizes[<int>Y] = bottom - top
        part.offset = dst.offset + top * dst.strides.bytes[<int>Y]
        down.axes[<int>Y].table = each_output.table + top * each_output.pitch
        if not add_stencil(plan, RESIZE, &down, WORKSPACE, &between, ACL_DST, &part, False):
            return False
    return True


cdef bint clamps_between(const TensorInfo* src, const TensorInfo* dst,
                         const Sampling* sampling) noexcept nogil:
    return (sampling.antialias and sampling.filter == CUBIC and src.data_type == U8
            and src.shape.sizes[<int>X] != dst.shape.sizes[<int>X]
            and src.shape.sizes[<int>Y] != dst.shape.sizes[<int>Y])


cdef bint goes_down_first(const TensorInfo* src, const TensorInfo* dst) noexcept nogil:
    """Pillow's choice, which decides what is clamped."""
    cdef int64_t rows_lost = src.shape.sizes[<int>Y] - dst.shape.sizes[<int>Y]
    return rows_lost > max(0, 2 * (src.shape.sizes[<int>X] - dst.shape.sizes[<int>X]))


cdef void transpose_image(TensorInfo* image) noexcept nogil:
    cdef int64_t* sizes = image.shape.sizes
    cdef int64_t* strides = image.strides.bytes
    sizes[<int>X], sizes[<int>Y] = sizes[<int>Y], sizes[<int>X]
    strides[<int>X], strides[<int>Y] = strides[<int>Y], strides[<int>X]


cdef StatusCode plan_blend(const TensorInfo* src, const TensorInfo* dst, Sampling sampling,
                           Plan* plan, Status* status) noexcept nogil:
    cdef bint rescales = not same_quantization(src, dst), is_made
    cdef Stencil stencil
    cdef Pass passes[5]
    cdef int64_t most = 0
    cdef int d
    for d in range(X, Z + 1):
        passes[d - X] = Pass(&stencil.axes[d], src.shape.sizes[d], dst.shape.sizes[d], 1)
        most = max(most, most_taps(&sampling, src.shape.sizes[d], dst.shape.sizes[d]))
    stencil.fold, stencil.working = BLEND, real_type_for(src, most)
    if rescales:
        sampling.border = src.quantization.scales[0] * (
            sampling.border - (src.quantization.offsets[0] if src.quantization.offset_count else 0))
    if clamps_between(src, dst, &sampling):
        is_made = add_clamped_passes(plan, &stencil, passes, src, dst, &sampling)
    else:
        is_made = (make_blends(plan, passes, 3, &sampling, stencil.working) and add_stencil(
            plan, RESIZE, &stencil, ACL_SRC, src, ACL_DST, dst, rescales) != NULL)
    return OK if is_made else no_memory(NAME, status)


@cython.final
cdef class ResizeLowering(Lowering):
    """A `size` of None is the output's. `border` is the value outside the image, if it has one."""

    cdef ImageLayout layout
    cdef int64_t sizes[IMAGE_RANK]
    cdef Sampling sampling

    def __cinit__(self, size, mode, layout, antialias, coordinates, nearest_mode, cubic_coefficient,
                  exclude_outside, border):
        cdef Sampling* sampling = &self.sampling
        self.declare(NAME, ("x",))
        read_layout(&self.layout, "resize", layout, 2)
        if size is not None:
            read_lengths(self.sizes, size, "resize", "size", 2)
        sampling.filter = <Filter>choose(FILTERS, mode, "resize", "mode")
        sampling.mapping = <Mapping>choose(MAPPINGS, coordinates, "resize", "coordinates")
        sampling.snap = <Snap>choose(SNAPS, nearest_mode, "resize", "nearest_mode")
        sampling.antialias = bool(antialias)
        excludes = antialias if exclude_outside is None else exclude_outside
        sampling.edge = EXCLUDE if excludes else REPLICATE
        if border is not None:
            sampling.edge, sampling.border = BORDER, as_real(border, "resize", "the border")
        sampling.cubic = -0.5 if antialias else -0.75
        if cubic_coefficient is not None:
            sampling.cubic = as_real(cubic_coefficient, "resize", "cubic_coefficient")
        if not -1 <= sampling.cubic <= 0:
            raise ValueError(f"resize: cubic_coefficient is {cubic_coefficient}; it must be from "
                             "-1 to 0")
        if antialias and sampling.filter == POINT:
            raise ValueError("resize: mode 'nearest' blends nothing, so it cannot antialias")
        if sampling.filter == BOX and sampling.mapping != HALF_PIXEL:
            raise ValueError(f"resize: coordinates is {coordinates!r}; mode 'area' needs "
                             "'half_pixel'")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef ImageLayout layout = self.layout
        cdef TensorInfo* output = &infos[1]
        cdef TensorInfo src, dst
        cdef int d
        if input_image(NAME, &src, &layout, infos, status):
            return status.code
        cdef TensorShape shape = src.shape
        view_as_image(&dst, output, &layout)
        for d in range(X, Z):
            shape.sizes[d] = self.sizes[d] or dst.shape.sizes[d]
            if not (self.sizes[d] or is_configured(output) and 1 <= shape.sizes[d] <= LONGEST_SIDE):
                return fail(status, BAD_VALUE, "%s: the output's shape must give the new size, "
                            "with sides from 1 to %d", NAME, LONGEST_SIDE)
        inherit_type(output, infos)
        if (require_same_type(NAME, "the input", infos, output, status)
                or output_image(NAME, &dst, &layout, output, shape.sizes, infos.shape.rank, status)
                or self.sampling.filter != POINT and require_arithmetic(NAME, &src, status)):
            return status.code
        if not same_quantization(&src, &dst) or src.quantization.scale_count > 1:
            if require_rescalable(NAME, &src, &dst, status):
                return status.code
        if self.sampling.filter == POINT:
            return plan_nearest(&src, &dst, &self.sampling, plan, status)
        if clamps_between(&src, &dst, &self.sampling) and goes_down_first(&src, &dst):
            transpose_image(&src)
            transpose_image(&dst)
        return plan_blend(&src, &dst, self.sampling, plan, status)


# Crop and resize

cdef StatusCode check_boxes(const TensorInfo* boxes, const TensorInfo* indices,
                            Status* status) noexcept nogil:
    if (require_described(CROP_NAME, "boxes", boxes, status)
            or require_described(CROP_NAME, "box_indices", indices, status)):
        return status.code
    if not (is_float(boxes.data_type) or is_integer(boxes.data_type)) or (
            boxes.element_size != size_of(boxes.data_type)):
        return fail(status, BAD_TYPE, "%s: boxes are %s; they must be real numbers", CROP_NAME,
                    type_text(status, boxes).chars)
    if not is_integer(indices.data_type) or indices.element_size != size_of(indices.data_type):
        return fail(status, BAD_TYPE, "%s: box_indices are %s; they must be integers", CROP_NAME,
                    type_text(status, indices).chars)
    cdef int64_t count = boxes.shape.sizes[1]
    if (boxes.shape.sizes[0] != 4 or element_count(&boxes.shape) != 4 * count
            or indices.shape.sizes[0] != count or element_count(&indices.shape) != count):
        return fail(status, BAD_VALUE, "%s: boxes have shape %s and box_indices %s; each box needs "
                    "four numbers and one index", CROP_NAME, shape_text(status, &boxes.shape).chars,
                    shape_text(status, &indices.shape).chars)
    return OK


cdef bint add_box_steps(Plan* plan, TensorInfo* corners, TensorInfo* images,
                        const TensorInfo* boxes, const TensorInfo* indices,
                        int64_t batch) noexcept nogil:
    """Pack the boxes into the workspace. Their indices pass through a gather, which checks them."""
    cdef int64_t count = boxes.shape.sizes[1], i
    cdef TensorInfo numbers
    clear_info(corners, F32, 4)
    clear_shape(&corners.shape, 2)
    corners.shape.sizes[0], corners.shape.sizes[1] = 4, count
    set_dense_strides(&corners.strides, &corners.shape, 4)
    clear_info(&numbers, S32, 4)
    images[0] = numbers
    clear_shape(&images.shape, 1)
    images.shape.sizes[0], images.strides.bytes[0], images.offset = count, 4, 16 * count
    plan.workspace_bytes, plan.constant_bytes = 20 * count, 4 * max(batch, 1)
    cdef int32_t* table = <int32_t*>make_tables(plan)
    if table == NULL:
        return False
    for i in range(batch):
        table[i] = i

    cdef Step* step = new_step(plan, INDEX, &images.shape, WORKSPACE, images, 1, 0)
    add_piece(step, CONSTANTS, &numbers, count)
    set_view(&step.lookup.indices, ACL_SRC + 2, indices)
    step.lookup.index_count, step.lookup.limit, step.lookup.stride = count, batch, 4
    step = new_step(plan, MAP, &corners.shape, WORKSPACE, corners, 1, 0)
    compile_cast(&add_piece(step, ACL_SRC_1, boxes, 4).program, boxes, corners, SATURATE, TO_ZERO)
    return True


@cython.final
cdef class CropAndResizeLowering(Lowering):
    cdef ImageLayout layout
    cdef int64_t sizes[IMAGE_RANK]
    cdef bint snaps
    cdef float fill

    def __cinit__(self, size, mode, fill, layout):
        self.declare(CROP_NAME, ("x", "boxes", "box_indices"))
        read_layout(&self.layout, "crop_and_resize", layout, 2)
        read_lengths(self.sizes, size, "crop_and_resize", "size", 2)
        self.snaps = choose(CROP_FILTERS, mode, "crop_and_resize", "mode") == POINT
        self.fill = as_real(fill, "crop_and_resize", "fill")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef ImageLayout layout = self.layout
        cdef TensorInfo* output = &infos[3]
        cdef TensorInfo src, dst, corners, images
        cdef Stencil stencil
        cdef int d
        if (input_image(CROP_NAME, &src, &layout, infos, status)
                or check_boxes(&infos[1], &infos[2], status)):
            return status.code
        if is_quantized(src.data_type):
            return fail(status, BAD_TYPE, "%s: the input is %s; dequantize it first", CROP_NAME,
                        type_text(status, &src).chars)
        cdef int64_t batch = src.shape.sizes[<int>BATCH]
        if batch > LONGEST_SIDE:
            return fail(status, BAD_VALUE, "%s: the input has shape %s; a batch holds %d images at "
                        "most", CROP_NAME, shape_text(status, &infos.shape).chars, LONGEST_SIDE)
        if output.data_type == UNKNOWN:
            output.data_type, output.element_size = F32, 4
        if output.data_type != F32 or output.element_size != 4:
            return fail(status, BAD_TYPE, "%s: the output is %s; it must be float32", CROP_NAME,
                        type_text(status, output).chars)
        cdef TensorShape shape = src.shape
        cdef int rank = infos.shape.rank
        for d in range(X, Z + 1):
            shape.sizes[d] = self.sizes[d]
            stencil.axes[d] = Axis(src.shape.sizes[d], 0, 0, 1 if d == Z else 2, 1, False)
        shape.sizes[<int>BATCH] = infos[1].shape.sizes[1]
        if layout.dims[<int>BATCH] == ABSENT:  # The boxes need an axis.
            layout.dims[<int>BATCH], rank = rank, rank + 1
        if output_image(CROP_NAME, &dst, &layout, output, shape.sizes, rank, status):
            return status.code

        stencil.fold, stencil.working = CROP, F32
        stencil.fill, stencil.snaps = self.fill, self.snaps
        cdef Step* step = NULL
        if add_box_steps(plan, &corners, &images, &infos[1], &infos[2], batch):
            step = add_stencil(plan, RESIZE, &stencil, ACL_SRC, &src, ACL_DST, &dst, False)
        if step == NULL:
            return no_memory(CROP_NAME, status)
        set_view(&step.operands[<int>BOXES], WORKSPACE, &corners)
        add_operand(step, WORKSPACE, &images)
        return OK
