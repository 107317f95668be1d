"""Pooling, and putting maxima back."""

cimport cython
from libc.stdint cimport INT32_MAX

cimport acl_cy._native.plan.reduce as reduce
from acl_cy._native.core.data_type cimport is_float, is_quantized, size_of, storage_type
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport (
    ceil_div, element_count, is_configured, same_sizes, set_dense_strides,
)
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.images cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport *
from acl_cy._native.operators.scatter cimport Addressing, add_scatter
from acl_cy._native.operators.sets cimport add_reduction, reduction_of
from acl_cy._native.operators.views cimport add_copy, constant_view
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.scatter cimport GUARD, REPLACE
from acl_cy._native.plan.stencil cimport *


cdef enum Pooling:
    MAXIMUM, AVERAGE, ROOT_MEAN_SQUARE, ROOT_SUM_SQUARE

cdef dict POOLINGS = {"max": MAXIMUM, "avg": AVERAGE, "rms": ROOT_MEAN_SQUARE,
                      "l2": ROOT_SUM_SQUARE}
cdef (const char*)[3] SIDES = [b"width", b"height", b"depth"]
cdef dict NAMES = {}
cdef tuple SINGLE_PIXELS = (1, 1, 0, 1, False)


cdef struct Windows:
    # Along each of X, Y and Z.
    int64_t kernel[IMAGE_RANK]
    int64_t stride[IMAGE_RANK]
    int64_t dilation[IMAGE_RANK]
    int64_t before[IMAGE_RANK]
    int64_t after[IMAGE_RANK]
    bint ceil_mode


cdef const char* lasting_name(str name) except NULL:
    """A device may report a bad index long after the operator has gone."""
    if name not in NAMES:
        NAMES[name] = name.encode()
    cdef bytes encoded = NAMES[name]
    return encoded


cdef int read_windows(Windows* windows, str name, int spatial, tuple arguments) except -1:
    cdef int d
    kernel, stride, padding, dilation, ceil_mode = arguments
    read_lengths(windows.kernel, kernel, name, "kernel", spatial)
    read_lengths(windows.stride, kernel if stride is None else stride, name, "stride", spatial)
    read_lengths(windows.dilation, dilation, name, "dilation", spatial)
    windows.ceil_mode = bool(ceil_mode)
    pads = per_axis(padding, name, "padding", spatial)
    for d in range(X, spatial + 1):
        pad = pads[spatial - d]
        before, after = pad if isinstance(pad, (tuple, list)) and len(pad) == 2 else (pad, pad)
        windows.before[d] = as_length(before, name, "padding", 0)
        windows.after[d] = as_length(after, name, "padding", 0)
        if max(windows.before[d], windows.after[d]) >= extent_of(windows, d):
            raise ValueError(f"{name}: padding is {padding!r}; it must be less than the window, "
                             f"which spans {extent_of(windows, d)}")
    return 0


cdef inline int64_t extent_of(const Windows* windows, int d) noexcept nogil:
    return (windows.kernel[d] - 1) * windows.dilation[d] + 1


cdef int64_t count_windows(const char* name, const Windows* windows, int d, int64_t length,
                           Status* status) noexcept nogil:
    """0, with a failed status, if none fits. One that would start past the input does not count."""
    cdef int64_t padded = windows.before[d] + length + windows.after[d], stride = windows.stride[d]
    cdef int64_t slack = padded - extent_of(windows, d)
    if slack < 0:
        fail(status, BAD_VALUE, "%s: the window's %s is %lld, but the padded input's is only %lld",
             name, SIDES[d - X], <long long>extent_of(windows, d), <long long>padded)
        return 0
    return min(1 + (ceil_div(slack, stride) if windows.ceil_mode else slack // stride),
               ceil_div(windows.before[d] + length, stride))


cdef inline int64_t taps_below(int64_t limit, int64_t start, const Windows* windows,
                               int d) noexcept nogil:
    cdef int64_t distance = max(limit - start, 0), dilation = windows.dilation[d]
    return min(distance if dilation == 1 else ceil_div(distance, dilation), windows.kernel[d])


@cython.final
cdef class PoolLowering(Lowering):
    """`windows` is a kernel, stride, padding, dilation and ceil_mode; or None, for whole images.

    The indices of maxima are int64 under NumPy's conventions, and U32 under ACL's.
    """

    cdef Pooling pooling
    cdef ImageLayout layout
    cdef Windows windows
    cdef bint is_global, counts_padding, gives_indices

    def __cinit__(self, str name not None, str pooling, int spatial, layout, tuple windows,
                  bint counts_padding=False, bint gives_indices=False):
        self.declare(lasting_name(name), ("x",), 1 + gives_indices)
        self.pooling, self.counts_padding = POOLINGS[pooling], counts_padding
        self.gives_indices, self.is_global = gives_indices, windows is None
        read_layout(&self.layout, name, layout, spatial)
        read_windows(&self.windows, name, spatial, windows or SINGLE_PIXELS)

    cdef StatusCode tabulate(self, Taps* table, const Windows* windows, int d, int64_t length,
                             int64_t outputs, Status* status) noexcept nogil:
        cdef int64_t i, start, skipped, count, divisor
        for i in range(outputs):
            start = i * windows.stride[d] - windows.before[d]
            skipped = taps_below(0, start, windows, d)
            divisor = count = taps_below(length, start, windows, d) - skipped
            if count == 0:
                return fail(status, BAD_VALUE, "%s: with this dilation, a window holds nothing but "
                            "padding along the %s", self.name, SIDES[d - X])
            if self.pooling == ROOT_SUM_SQUARE:
                divisor = 1
            elif self.counts_padding:
                divisor = taps_below(length + windows.after[d], start, windows, d)
            table[i] = Taps(start + skipped * windows.dilation[d], count, 0, divisor)
        return OK

    cdef StatusCode add_search(self, Stencil* stencil, const TensorInfo* src, TensorInfo* output,
                               const ImageLayout* layout, const int64_t* sizes, int rank,
                               Plan* plan, Status* status) noexcept nogil:
        cdef const int64_t* sides = &src.shape.sizes[0]
        cdef DataType type = S64 if status.numpy_order else U32
        cdef TensorInfo places
        if output.data_type == UNKNOWN:
            output.data_type, output.element_size = type, size_of(type)
        if output.data_type != type or output.element_size != size_of(type):
            return fail(status, BAD_TYPE, "%s: the indices are %s; they must be %s", self.name,
                        type_text(status, output).chars,
                        <const char*>"int64" if type == S64 else <const char*>"U32")
        if <double>sides[<int>X] * sides[<int>Y] * sides[<int>Z] > INT32_MAX:
            return fail(status, BAD_VALUE, "%s: indices need an image of fewer than 2**31 pixels",
                        self.name)
        if output_image(self.name, &places, layout, output, sizes, rank, status):
            return status.code
        stencil.fold, stencil.working = WHERE, real_type_for(src, 1)
        if not add_stencil(plan, POOL, stencil, ACL_SRC, src, ACL_DST + 1, &places, False):
            return no_memory(self.name, status)
        return OK

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef const char* name = self.name
        cdef ImageLayout layout = self.layout
        cdef Windows windows = self.windows
        cdef TensorInfo src, dst
        cdef Stencil stencil
        cdef int64_t length, most
        cdef int rank = infos.shape.rank, d
        if (input_image(name, &src, &layout, infos, status)
                or require_arithmetic(name, &src, status)):
            return status.code
        cdef TensorShape shape = src.shape
        for d in range(X, Z + 1):
            length = src.shape.sizes[d]
            windows.kernel[d] = length if self.is_global else windows.kernel[d]
            shape.sizes[d] = count_windows(name, &windows, d, length, status)
            if shape.sizes[d] == 0:
                return status.code
            most = min(windows.kernel[d], ceil_div(length, windows.dilation[d]))
            reserve_table(plan, &stencil.axes[d], length, shape.sizes[d], most, sizeof(Taps))
            stencil.axes[d].dilation = windows.dilation[d]
            stencil.axes[d].is_kept = windows.kernel[d] == windows.stride[d] == 1
        inherit_type(&infos[1], infos)
        if (require_same_type(name, "the input", infos, &infos[1], status)
                or output_image(name, &dst, &layout, &infos[1], shape.sizes, rank, status)):
            return status.code
        cdef bint rescales = is_quantized(src.data_type) and (
            self.pooling != MAXIMUM or not same_quantization(&src, &dst))
        if rescales and require_rescalable(name, &src, &dst, status):
            return status.code

        if (self.is_global and not self.gives_indices
                and add_reduction_for(plan, self.pooling, &src, &dst)):
            return OK

        cdef char* tables = make_tables(plan)
        if tables == NULL:
            return no_memory(name, status)
        for d in range(X, Z + 1):
            if self.tabulate(<Taps*>(tables + stencil.axes[d].table), &windows, d,
                             src.shape.sizes[d], shape.sizes[d], status):
                return status.code
        choose_fold(&stencil, self.pooling, &src, rescales)
        if not add_stencil(plan, POOL, &stencil, ACL_SRC, &src, ACL_DST, &dst, rescales):
            return no_memory(name, status)
        if not self.gives_indices:
            return OK
        return self.add_search(&stencil, &src, &infos[2], &layout, shape.sizes, rank, plan, status)


cdef void choose_fold(Stencil* stencil, Pooling pooling, const TensorInfo* src,
                      bint rescales) noexcept nogil:
    cdef int64_t down = stencil.axes[<int>Y].most * stencil.axes[<int>Z].most
    cdef int64_t across = stencil.axes[<int>X].most
    if pooling == MAXIMUM:
        stencil.fold = LARGEST
        stencil.working = (storage_type(src.data_type) if src.element_size == 1 and not rescales
                           else real_type_for(src, 1))
    else:
        stencil.fold = SUM if pooling == AVERAGE else SQUARES
        stencil.working = real_type_for(src, max(down, across))


cdef bint add_reduction_for(Plan* plan, Pooling pooling, const TensorInfo* src,
                            const TensorInfo* dst) noexcept nogil:
    """Pool whole images of floats on the reduce engine, which is made for long sets."""
    if not is_float(src.data_type) or pooling not in (MAXIMUM, AVERAGE):
        return False
    cdef Step* step = add_reduction(plan, reduce.LARGEST if pooling == MAXIMUM else reduce.MEAN,
                                    real_type_for(src, 1), 1 << X | 1 << Y | 1 << Z, src, dst)
    cdef int d
    reduction_of(step).divisor, plan.constant_bytes = 1, 0
    for d in range(X, Z + 1):
        reduction_of(step).divisor *= src.shape.sizes[d]
        step.dst.strides.bytes[d] = 0
    return True


@cython.final
cdef class UnpoolLowering(Lowering):
    """The result's `size` is by default the output's, or else the least that pools to the input."""

    cdef ImageLayout layout
    cdef Windows windows
    cdef int64_t sizes[IMAGE_RANK]

    def __cinit__(self, str name not None, int spatial, layout, tuple windows, size):
        self.declare(lasting_name(name), ("x", "indices"))
        read_layout(&self.layout, name, layout, spatial)
        read_windows(&self.windows, name, spatial, windows or SINGLE_PIXELS)
        if size is not None:
            read_lengths(self.sizes, size, name, "output_size", spatial)

    cdef StatusCode settle(self, TensorInfo* images, TensorInfo* infos,
                           Status* status) noexcept nogil:
        """Check the three operands, and view each as an image."""
        cdef const char* name = self.name
        cdef const Windows* windows = &self.windows
        cdef ImageLayout layout = self.layout
        cdef int d
        if (input_image(name, images, &layout, infos, status)
                or require_indices(name, &infos[1], status)):
            return status.code
        if not same_sizes(&infos[0].shape, &infos[1].shape):
            return fail(status, BAD_VALUE, "%s: the input has shape %s and indices have shape %s; "
                        "they must be equal", name, shape_text(status, &infos[0].shape).chars,
                        shape_text(status, &infos[1].shape).chars)
        view_as_image(&images[1], &infos[1], &layout)
        view_as_image(&images[2], &infos[2], &layout)
        cdef TensorShape shape = images.shape
        for d in range(X, Z + 1):
            shape.sizes[d] = ((shape.sizes[d] - 1) * windows.stride[d] + extent_of(windows, d)
                              - windows.before[d] - windows.after[d])
            if self.sizes[d] or is_configured(&infos[2]) and not status.numpy_order:
                shape.sizes[d] = self.sizes[d] or images[2].shape.sizes[d]
            if not 1 <= shape.sizes[d] <= LONGEST_SIDE:
                return fail(status, BAD_VALUE, "%s: the result's %s would be %lld; it must be from "
                            "1 to %d", name, SIDES[d - X], <long long>shape.sizes[d], LONGEST_SIDE)
        inherit_type(&infos[2], infos)
        return (require_same_type(name, "the input", infos, &infos[2], status)
                or require_same_quantization(name, infos, &infos[2], status)
                or output_image(name, &images[2], &layout, &infos[2], shape.sizes, infos.shape.rank,
                                status))

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        """A scatter into zeros. It goes through the workspace unless it can fill the output."""
        cdef bint is_given = is_configured(&infos[2])
        cdef TensorInfo images[3]
        cdef TensorInfo zeros
        cdef Addressing at
        cdef int slot = ACL_DST, d
        if self.settle(images, infos, status):
            return status.code
        if element_count(&images.shape) == 0:
            return add_copy(plan, ACL_DST, &images[2], ACL_DST, &images[2], status)
        cdef TensorInfo table = images[2]
        if table.byte_swapped != images.byte_swapped or pixel_stride(&table) == 0:
            slot, table.offset, table.byte_swapped = WORKSPACE, 0, images.byte_swapped
            set_dense_strides(&table.strides, &table.shape, table.element_size)
            plan.workspace_bytes = element_count(&table.shape) * table.element_size
        cdef TensorInfo planes = table
        at.shape, at.indices = images.shape, images[1].strides
        at.scatter.depth, at.scatter.pitch = 1, 0
        at.scatter.limits[0], at.scatter.strides[0] = 1, pixel_stride(&table)
        for d in range(X, Z + 1):
            at.scatter.limits[0] *= table.shape.sizes[d]
            planes.strides.bytes[d] = 0
        if self.layout.rank and self.layout.dims[<int>CHANNEL] > self.layout.dims[<int>X]:
            put_planes_first(&at, &planes, images)

        cdef int64_t* zero = <int64_t*>take(&plan.arena, sizeof(int64_t))
        zero[0] = zero_point(&table.quantization, 0) if is_quantized(table.data_type) else 0
        if (is_given and slot == ACL_DST and add_scatter(
                plan, &at, GUARD, &planes, &images[1], ACL_SRC_1, images, ACL_SRC, status)
                or constant_view(plan, &zeros, &table, <char*>zero, table.element_size, status)
                or add_copy(plan, slot, &table, CONSTANTS, &zeros, status)
                or add_scatter(plan, &at, REPLACE, &planes, &images[1], ACL_SRC_1, images, ACL_SRC,
                               status)):
            return status.code
        plan.steps[plan.step_count - 1].dst.slot = slot
        return OK if slot == ACL_DST else add_copy(plan, ACL_DST, &images[2], slot, &table, status)


cdef int64_t pixel_stride(const TensorInfo* image) noexcept nogil:
    """Bytes from each pixel of a plane to the next; 0 if that varies."""
    cdef int64_t stride = 0, pixels = 1
    cdef int d
    for d in range(X, Z + 1):
        if image.shape.sizes[d] > 1:
            stride = stride or image.strides.bytes[d]
            if image.strides.bytes[d] != pixels * stride:
                return 0
            pixels *= image.shape.sizes[d]
    return stride or image.element_size


cdef void put_planes_first(Addressing* at, TensorInfo* planes, TensorInfo* values) noexcept nogil:
    """Scatter the pixels of one channel before those of the next."""
    cdef int64_t* lists[4]
    cdef int i, d
    lists[0], lists[1] = at.shape.sizes, at.indices.bytes
    lists[2], lists[3] = planes.strides.bytes, values.strides.bytes
    for i in range(4):
        for d in range(Z):
            lists[i][d], lists[i][d + 1] = lists[i][d + 1], lists[i][d]
