"""What the layout operators are made of: views, and steps that copy between them."""

from cpython.number cimport PyIndex_Check
from libc.math cimport isfinite

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport clear_strides
from acl_cy._native.operators.rules cimport same_quantization, zero_point
from acl_cy._native.plan.plan cimport MAP, add_piece, new_step
from acl_cy._native.plan.program cimport Program, compile_cast, compile_requantize

cdef enum:
    MAX_OFFSET = 1 << 23  # Sums with a stored value are then exact in float32.


cdef Integers read_integers(object values, const char* name, str argument) except *:
    """One integer, or a sequence with one for each of some axes."""
    cdef Integers integers
    if type(values) is int:
        values = (values,)
    elif type(values) is list:
        values = tuple(<list>values)
    elif type(values) is not tuple:
        if PyIndex_Check(values) and not getattr(values, "ndim", 0):
            values = (values,)
        try:
            values = tuple(values)
        except TypeError:
            raise TypeError(f"{name.decode()}: {argument} is {values!r}; it must be an integer or "
                            "a sequence of them") from None
    integers.count = min(len(<tuple>values), MAX_DIMS)
    if len(<tuple>values) > MAX_DIMS:
        raise ValueError(f"{name.decode()}: {argument} has {len(values)} entries; the limit is "
                         f"{MAX_DIMS}")
    for i in range(integers.count):
        value = (<tuple>values)[i]
        integers.values[i] = as_integer(value, None if type(value) is int else name.decode(),
                                        argument)
    return integers


cdef inline bint has_one_scale(const TensorInfo* info) noexcept nogil:
    return (info.quantization.scale_count == 1 and info.quantization.scales[0] > 0
            and isfinite(info.quantization.scales[0])
            and -MAX_OFFSET < zero_point(&info.quantization, 0) < MAX_OFFSET
            and info.element_size == size_of(info.data_type))


cdef StatusCode add_transfer(Plan* plan, Step* step, int slot, const TensorInfo* src,
                             const TensorInfo* dst, int64_t length, Status* status) noexcept nogil:
    """Add a piece, unless it is empty, whose values mean in `dst` what they meant in `src`."""
    if length == 0 and step.shape.sizes[step.axis]:
        return OK
    cdef Program* program = &add_piece(step, slot, src, length).program
    if src.data_type != dst.data_type or same_quantization(src, dst):
        compile_cast(program, src, dst, SATURATE, TO_ZERO)
    elif has_one_scale(src) and has_one_scale(dst):
        compile_requantize(program, src, dst)
    else:
        return fail(status, BAD_VALUE, "%s: an input's quantization differs from the output's; to "
                    "requantize, each needs one channel, one finite, positive scale, and an "
                    "offset below 2**23", plan.name)
    return OK


cdef Step* add_map(Plan* plan, int slot, const TensorInfo* dst, int64_t pieces,
                   Status* status) noexcept nogil:
    """A step that writes a whole view. NULL, with a failed status, if there is no memory."""
    cdef Step* step = new_step(plan, MAP, &dst.shape, slot, dst, pieces, 0)
    if step == NULL:
        fail(status, NO_MEMORY, "%s: no memory to plan", plan.name)
    return step


cdef StatusCode add_copy(Plan* plan, int dst_slot, const TensorInfo* dst, int src_slot,
                         const TensorInfo* src, Status* status) noexcept nogil:
    """Between views of one shape."""
    cdef Step* step = add_map(plan, dst_slot, dst, 1, status)
    if step == NULL:
        return status.code
    return add_transfer(plan, step, src_slot, src, dst, dst.shape.sizes[0], status)


cdef StatusCode add_repeats(Plan* plan, const TensorInfo* box, int d, int64_t start, int64_t end,
                            int64_t period, Status* status) noexcept nogil:
    """Extend [start, end) of a view of ACL_DST, which repeats, to the whole of a dimension."""
    cdef int64_t size = box.shape.sizes[d], shift, length
    cdef TensorInfo dst, src
    while start > 0 or end < size:
        shift = (end - start) // period * period  # It doubles, so the steps are few.
        if end < size:
            length = min(shift, size - end)
            dst = sliced(box, d, end, length, 1)
            src = sliced(box, d, end - shift, length, 1)
            end += length
        else:
            length = min(shift, start)
            start -= length
            dst = sliced(box, d, start, length, 1)
            src = sliced(box, d, start + shift, length, 1)
        if add_copy(plan, ACL_DST, &dst, ACL_DST, &src, status):
            return status.code
    return OK


cdef StatusCode constant_view(Plan* plan, TensorInfo* view, const TensorInfo* like,
                              const char* value, int64_t size, Status* status) noexcept nogil:
    """A view of CONSTANTS with one element, in the host's byte order, at every coordinate."""
    if size != like.element_size:
        return fail(status, BAD_TYPE, "%s: the value is not of the output's type", plan.name)
    plan.constants = value
    plan.constant_bytes = size
    view[0] = like[0]
    view.offset = 0
    view.byte_swapped = False
    clear_strides(&view.strides)
    return OK
