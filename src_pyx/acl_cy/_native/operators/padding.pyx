"""Operators that make elements up: pad, crop, fill, fill border and range.

A `value` is the bytes of one element of the output.
"""

from numbers import Integral

import numpy as np

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport ceil, isfinite
from libc.string cimport memset

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport is_float, is_quantized, size_of, storage_type
from acl_cy._native.core.dtypes cimport as_dtype, data_type_of, dtype_of
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport clear_shape, element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport (
    require_described,
    resolve_axis,
    settle_shape,
    zero_point,
)
from acl_cy._native.operators.views cimport *
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.plan cimport CONSTANTS, Plan, Step
from acl_cy._native.plan.program cimport ADD, DIVIDE, MULTIPLY, ROUND

cnp.import_array()

cdef extern from "Python.h":
    int64_t low_bits "PyLong_AsUnsignedLongLongMask"(object integer) except? -1

cdef extern from "numpy/arrayobject.h":
    int PyArray_Pack(cnp.dtype dtype, char* element, object value) except -1

cdef enum Mode:
    CONSTANT
    EDGE
    REFLECT
    SYMMETRIC
    PERIODIC

cdef dict MODES = {"constant": CONSTANT, "edge": EDGE, "reflect": REFLECT, "symmetric": SYMMETRIC,
                   "wrap": PERIODIC}

cdef int64_t FAR = 1LL << 60  # Larger than any size, and small enough to add.


cdef struct Margins:
    int64_t before[MAX_DIMS]
    int64_t after[MAX_DIMS]


def read_dtype(spelling, str role not None):
    """A numeric dtype in the host's byte order, and its DataType."""
    dtype = as_dtype(spelling, role)
    if size_of(data_type_of(dtype)) == 0:
        raise TypeError(f"{role} is {dtype}; it must be bool, an integer or a real float")
    return dtype_of(data_type_of(dtype)), data_type_of(dtype)


cdef bint holds_text(cnp.dtype dtype, object text) except -1:
    if cnp.PyDataType_ISSTRING(dtype):
        return len(text) * (4 if dtype.type_num == cnp.NPY_UNICODE else 1) <= dtype.itemsize
    return data_type_of(dtype) == OPAQUE


def element_bytes(value, cnp.dtype dtype, str role):
    """A scalar as one element of a type, in the host's byte order. None stands for zero."""
    if dtype is None:  # The operator will refuse a tensor that has no type.
        return b""
    element = PyBytes_FromStringAndSize(NULL, dtype.itemsize)
    memset(<char*>element, 0, dtype.itemsize)
    if value is None:
        return element
    if not cnp.PyArray_ISNBO(dtype.byteorder) and size_of(data_type_of(dtype)):
        dtype = dtype_of(data_type_of(dtype))
    try:
        if cnp.PyArray_CheckScalar(value) and cnp.PyDataType_ISINTEGER(dtype):
            value = value.item()  # NumPy's own scalars would wrap silently.
        if isinstance(value, (str, bytes)) and not holds_text(dtype, value):
            raise ValueError("NumPy would parse it, or cut it short")
        if data_type_of(dtype) != UNKNOWN:
            PyArray_Pack(dtype.base, <char*>element, value)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{role} is {value!r}; it must be one value of type {dtype}") from error
    if dtype.base is not dtype:  # Each channel takes the value.
        return element[:dtype.base.itemsize] * (dtype.itemsize // dtype.base.itemsize)
    return element


def read_widths(pad_width, int rank):
    """NumPy's spellings of `pad_width`, as the widths before and the widths after."""
    if type(pad_width) is int:
        return (pad_width,) * rank, (pad_width,) * rank
    if type(pad_width) in (tuple, list) and len(pad_width) == rank and all(
            [type(pair) is tuple and len(<tuple>pair) == 2 for pair in pad_width]):
        return [(<tuple>pair)[0] for pair in pad_width], [(<tuple>pair)[1] for pair in pad_width]
    try:
        return np.broadcast_to(pad_width, (rank, 2)).T.tolist()
    except ValueError as error:
        raise ValueError(f"pad: pad_width is {pad_width!r}; for {rank} axes it must be a width, a "
                         "pair of them, or a pair for each axis") from error


cdef class Filler(Lowering):
    """The base of operators that fill margins."""

    cdef Mode mode
    cdef bytes value
    cdef const char* value_start
    cdef int64_t value_size

    cdef int choose(self, object mode, bytes value) except -1:
        if not isinstance(mode, str) or mode not in MODES:
            raise ValueError(f"{self.name.decode()}: mode is {mode!r}; it must be one of "
                             f"{', '.join(map(repr, MODES))}")
        self.mode, self.value = MODES[mode], value
        self.value_start, self.value_size = self.value, len(value)
        return 0

    cdef inline int64_t reach(self, int64_t size) noexcept nogil:
        """How much margin one look at `size` elements gives."""
        return FAR if self.mode in (CONSTANT, EDGE) or size == 1 else size - (self.mode == REFLECT)

    cdef StatusCode margin(self, TensorInfo* view, int* slot, const TensorInfo* dst, int d,
                           int64_t width, bint is_after, Plan* plan, Status* status) noexcept nogil:
        """Turn a view of the inside into the source of a margin that is within `reach`."""
        cdef int64_t size = view.shape.sizes[d], skip = self.mode == REFLECT
        if self.mode == CONSTANT:
            slot[0] = CONSTANTS
            return constant_view(plan, view, dst, self.value_start, self.value_size, status)
        if self.mode == EDGE or size == 1:
            view[0] = sliced(view, d, size - 1 if is_after else 0, width, 0)
        elif self.mode == PERIODIC:
            view[0] = sliced(view, d, 0 if is_after else size - width, width, 1)
        else:
            view[0] = sliced(view, d, size - 1 - skip if is_after else width - 1 + skip, width, -1)
        return OK

    cdef StatusCode surround(self, const TensorInfo* src, const TensorInfo* dst,
                             const Margins* margins, bint copies, Plan* plan,
                             Status* status) noexcept nogil:
        """Fill the margins of `dst`, one dimension after another, and its inside if `copies`.

        The inside goes with the first margins, as pieces of one step, so that rows are written in
        one pass. Later margins are made from what is in the output by then.
        """
        cdef TensorInfo box = dst[0], inside, part, source
        cdef int64_t widths[2]
        cdef int64_t size, start, period
        cdef Step* step
        cdef int d, side, slot
        for d in range(MAX_DIMS):
            if margins.before[d] or margins.after[d]:
                box = sliced(&box, d, margins.before[d], src.shape.sizes[d], 1)
        for d in range(MAX_DIMS):
            start, size = margins.before[d], src.shape.sizes[d]
            if start == margins.after[d] == 0:
                continue
            inside = box
            if copies:
                inside = src[0]
            box = sliced(&box, d, -start, dst.shape.sizes[d], 1)
            widths[0] = min(start, self.reach(size))
            widths[1] = min(margins.after[d], self.reach(size))
            if copies:
                part = sliced(&box, d, start - widths[0], widths[0] + size + widths[1], 1)
                step = add_map(plan, ACL_DST, &part, 3, status)
                if step == NULL:
                    return status.code
                step.axis = d
            for side in range(2):
                source = inside
                slot = ACL_SRC if copies else ACL_DST
                if self.margin(&source, &slot, dst, d, widths[side], side, plan, status):
                    return status.code
                if copies:
                    add_transfer(plan, step, slot, &source, dst, widths[side], status)
                    if side == 0:
                        add_transfer(plan, step, ACL_SRC, src, dst, size, status)
                elif widths[side]:
                    part = sliced(&box, d, start + size if side else start - widths[0],
                                  widths[side], 1)
                    add_copy(plan, ACL_DST, &part, slot, &source, status)
            copies = False
            period = size if self.mode == PERIODIC else 2 * self.reach(size)
            if status.code or add_repeats(plan, &box, d, start - widths[0],
                                          start + size + widths[1], period, status):
                return status.code
        return add_copy(plan, ACL_DST, dst, ACL_SRC, src, status) if copies else OK

    cdef StatusCode fill(self, const TensorInfo* dst, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo source
        return (constant_view(plan, &source, dst, self.value_start, self.value_size, status)
                or add_copy(plan, ACL_DST, dst, CONSTANTS, &source, status))


cdef class Pad(Filler):
    """`before` and `after` have an entry for each axis."""

    cdef Integers before, after

    def __cinit__(self, before, after, mode, bytes value not None):
        self.declare("pad", ("x",))
        self.choose(mode, value)
        self.before = read_integers(before, self.name, "pad_width")
        self.after = read_integers(after, self.name, "pad_width")
        for i in range(min(self.before.count, self.after.count)):
            if not (0 <= self.before.values[i] < FAR and 0 <= self.after.values[i] < FAR):
                raise ValueError(f"pad: the widths of axis {i} are {before[i]} and {after[i]}; "
                                 "they must be sizes, and not negative")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef TensorShape shape = infos.shape
        cdef Margins margins = no_margins()
        cdef int count = min(self.before.count, self.after.count), i, d
        shape.rank = max(shape.rank, count)
        for i in range(count):
            d = dim_at(i, count, status)
            margins.before[d], margins.after[d] = self.before.values[i], self.after.values[i]
            if margins.before[d] or margins.after[d]:
                if require_no_scales(plan.name, infos, d, status):
                    return status.code
                if shape.sizes[d] > FAR:
                    return fail(status, NO_MEMORY, "%s: the result is too large to address",
                                plan.name)
            shape.sizes[d] += margins.before[d] + margins.after[d]
            if shape.sizes[d] and not infos.shape.sizes[d] and self.mode != CONSTANT:
                return fail(status, BAD_VALUE, "%s: axis %d is empty, so only a constant can pad "
                            "it", plan.name, i)
        if settle_like(plan, &infos[1], infos, &shape, status) or element_count(&shape) == 0:
            return status.code
        if element_count(&infos.shape) == 0:
            return self.fill(&infos[1], plan, status)
        return self.surround(infos, &infos[1], &margins, True, plan, status)


cdef inline Margins no_margins() noexcept nogil:
    cdef Margins margins
    cdef int d
    for d in range(MAX_DIMS):
        margins.before[d] = margins.after[d] = 0
    return margins


cdef class Crop(Filler):
    """Take `lengths` elements from `starts` along `axes`; a negative length goes backwards.

    What lies outside the input is `value`. With a `batch`, the result is that image alone, as F32.
    """

    cdef Integers starts, lengths, axes
    cdef int64_t batch
    cdef bint picks_batch

    def __cinit__(self, starts, lengths, axes, bytes value not None, batch=None):
        self.declare("crop", ("x",))
        self.choose("constant", value)
        self.starts = read_integers(starts, self.name, "the corner")
        self.lengths = read_integers(lengths, self.name, "the size")
        self.axes = read_integers(axes, self.name, "axes")
        self.picks_batch = batch is not None
        self.batch = as_integer(batch or 0, "crop", "batch_index")
        for i in range(self.axes.count):
            if i >= min(self.starts.count, self.lengths.count) or not (
                    -FAR < self.starts.values[i] < FAR and -FAR < self.lengths.values[i] < FAR):
                raise ValueError(f"crop: a box of size {lengths} at {starts} is out of range")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef TensorInfo view = infos[0]
        cdef TensorInfo* dst = &infos[1]
        cdef Margins margins = no_margins()
        cdef int64_t start, length, size, inside
        cdef int limit = view.shape.rank if status.numpy_order else MAX_DIMS, i, d
        if self.picks_batch:
            if not 0 <= self.batch < view.shape.sizes[3] or view.shape.rank > 4:
                return fail(status, BAD_VALUE, "%s: batch_index %lld is not an image of shape %s",
                            plan.name, <long long>self.batch, shape_text(status, &view.shape).chars)
            view = sliced(&view, 3, self.batch, 1, 1)
            remove_dimension(&view, 3)
            if dst.data_type == UNKNOWN:
                dst.data_type, dst.element_size = F32, 4
            if dst.data_type != F32 or view.element_size != size_of(view.data_type):
                return fail(status, BAD_TYPE, "%s: it takes numbers to F32, not %s to %s",
                            plan.name, type_text(status, &view).chars, type_text(status, dst).chars)
        cdef TensorShape shape = view.shape
        for i in range(self.axes.count):
            d = resolve_axis(plan.name, self.axes.values[i], &infos.shape, limit, status)
            if d < 0 or not self.picks_batch and require_no_scales(plan.name, infos, d, status):
                return status.code
            start, length, size = self.starts.values[i], self.lengths.values[i], view.shape.sizes[d]
            if length < 0:
                view = sliced(&view, d, size - 1, size, -1)
                start, length = size - 1 - start, -length
            inside = max(min(start + length, size) - max(start, 0), 0)
            view = sliced(&view, d, max(start, 0), inside, 1)
            margins.before[d] = min(max(-start, 0), length)
            margins.after[d] = length - inside - margins.before[d]
            shape.sizes[d] = length
        if (settle_shape(plan.name, dst, &shape, status) if self.picks_batch
                else settle_like(plan, dst, infos, &shape, status)):
            return status.code
        if element_count(&view.shape) == 0:
            return self.fill(dst, plan, status)
        return self.surround(&view, dst, &margins, True, plan, status)


cdef class Fill(Filler):
    """Of a tensor that has a shape, or else of a new one with `shape` and `type`."""

    cdef Integers shape
    cdef DataType type

    def __cinit__(self, bytes value not None, shape=(), DataType type=UNKNOWN):
        self.declare(b"fill" if type == UNKNOWN else b"full", ())
        self.choose("constant", value)
        self.shape, self.type = read_integers(shape, self.name, "shape"), type
        for i in range(self.shape.count):
            if self.shape.values[i] < 0:
                raise ValueError(f"full: shape is {shape}; no size may be negative")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorShape shape = infos.shape
        cdef int i
        if self.type != UNKNOWN:
            clear_shape(&shape, self.shape.count)
            for i in range(shape.rank):
                shape.sizes[dim_at(i, shape.rank, status)] = self.shape.values[i]
            if settle_type(infos, self.type, plan, status):
                return status.code
        elif require_described(plan.name, "the tensor", infos, status):
            return status.code
        return settle_shape(plan.name, infos, &shape, status) or self.fill(infos, plan, status)


cdef StatusCode settle_type(TensorInfo* dst, DataType type, const Plan* plan,
                            Status* status) noexcept nogil:
    cdef TensorInfo wanted = dst[0]
    wanted.data_type, wanted.element_size = type, size_of(type)
    if dst.data_type == UNKNOWN:
        dst[0] = wanted
    if storage_type(dst.data_type) != type or dst.element_size != wanted.element_size:
        return fail(status, BAD_TYPE, "%s: the output is %s, but the result is %s", plan.name,
                    type_text(status, dst).chars, type_text(status, &wanted).chars)
    return OK


cdef class FillBorder(Filler):
    """Fill a ring on dimensions 0 and 1: the tensor's outermost elements, or else its padding.

    The caller must see to it that there is that much padding.
    """

    cdef int64_t width
    cdef bint in_padding

    def __cinit__(self, width, mode, bytes value not None, bint in_padding):
        self.declare("fill_border", ())
        self.choose(mode, value)
        self.width, self.in_padding = as_integer(width, "fill_border", "width"), in_padding
        if not 0 <= self.width < FAR:
            raise ValueError(f"fill_border: width is {width}; it must be a size, and not negative")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if (require_described(plan.name, "the tensor", infos, status)
                or settle_shape(plan.name, infos, &infos.shape, status)):
            return status.code
        cdef TensorInfo whole = infos[0], inside = infos[0]
        cdef Margins margins = no_margins()
        cdef int64_t size
        cdef int d
        for d in range(min(infos.shape.rank, 2)):
            size = infos.shape.sizes[d]
            margins.before[d] = margins.after[d] = self.width
            if self.in_padding:
                whole = sliced(&whole, d, -self.width, size + 2 * self.width, 1)
            else:
                inside.shape.sizes[d] = size = max(size - 2 * self.width, 0)
            if size == 0 and self.mode != CONSTANT and element_count(&whole.shape):
                return fail(status, BAD_VALUE, "%s: a border of %lld leaves nothing of shape %s to "
                            "copy from", plan.name, <long long>self.width,
                            shape_text(status, &infos.shape).chars)
        if element_count(&inside.shape) == 0:
            return self.fill(&whole, plan, status)
        return self.surround(&inside, &whole, &margins, False, plan, status)


cdef object exact_number(object value):
    if type(value) is int or type(value) is float:
        return value
    if isinstance(value, (str, bytes)) or not hasattr(value, "__float__"):
        raise TypeError(f"arange: start, end and step must be numbers, and one is {value!r}")
    return int(value) if isinstance(value, Integral) else float(value)


cdef class Range(Lowering):
    """start + i * step, for as long as that is short of `end`. Integers count exactly."""

    cdef double start, step
    cdef int64_t first, stride, count
    cdef bint is_exact
    cdef DataType type

    def __cinit__(self, start, end, step, DataType type=UNKNOWN):
        self.declare("arange", ())
        start, end, step = exact_number(start), exact_number(end), exact_number(step)
        self.start, self.step, self.type = start, step, type
        self.is_exact = isinstance(start, int) and isinstance(step, int)
        if step == 0 or not (isfinite(self.start) and isfinite(self.step) and isfinite(end)):
            raise ValueError(f"arange: start, end and step are {start}, {end} and {step}; they "
                             "must be finite, and the step not 0")
        if self.is_exact:
            self.first, self.stride = low_bits(start), low_bits(step)
        if self.is_exact and isinstance(end, int):
            self.count = min(max(-((start - end) // step), 0), FAR)
        else:
            self.count = <int64_t>min(max(ceil((end - start) / step), 0.0), <double>FAR)

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorShape shape
        clear_shape(&shape, 1)
        shape.sizes[0] = self.count
        if self.type != UNKNOWN and settle_type(infos, self.type, plan, status):
            return status.code
        cdef DataType type = storage_type(infos.data_type)
        cdef bint quantized = is_quantized(infos.data_type)
        if type == BOOL or not 0 < infos.element_size == size_of(type) or quantized and not (
                infos.quantization.scale_count == 1 and infos.quantization.scales[0] > 0):
            return fail(status, BAD_TYPE, "%s: the output is %s; it must hold numbers, with one "
                        "positive scale if quantized", plan.name, type_text(status, infos).chars)
        if settle_shape(plan.name, infos, &shape, status):
            return status.code

        cdef Builder b
        start_compute(&b, plan, &shape, ACL_DST, infos, 1)
        cdef Value x = coordinate(&b, 0)
        cdef double last = self.start + self.count * self.step
        cdef DataType counter = S32 if max(abs(self.start), abs(last)) < 2.0 ** 31 else S64
        if self.is_exact and not quantized and (counter == S32 or not is_float(type)):
            x = convert(&b, x, S64 if size_of(type) == 8 else counter, WRAP, TO_ZERO)
            if self.stride != 1:
                x = binary(&b, MULTIPLY, x, integer_constant(&b, self.stride, x.type), WRAP)
            if self.first != 0:
                x = binary(&b, ADD, x, integer_constant(&b, self.first, x.type), WRAP)
            return finish_compute(&b, convert(&b, x, type, WRAP, TO_ZERO), status)
        x = convert(&b, x, F64, WRAP, TO_ZERO)
        x = binary(&b, MULTIPLY, x, real_constant(&b, self.step, F64), WRAP)
        x = binary(&b, ADD, x, real_constant(&b, self.start, F64), WRAP)
        if quantized:
            x = binary(&b, DIVIDE, x, real_constant(&b, infos.quantization.scales[0], F64), WRAP)
            x = unary(&b, ROUND, x, WRAP)
            x = binary(&b, ADD, x, real_constant(&b, zero_point(&infos.quantization, 0), F64), WRAP)
        return finish_compute(&b, convert(&b, x, type, SATURATE, TO_ZERO), status)
