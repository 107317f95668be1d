"""Quantize, dequantize and requantize: ACL_SRC to ACL_DST."""

from libc.math cimport isfinite
from libc.string cimport memcmp

from acl_cy._native.core.data_type cimport is_float, is_integer, size_of
from acl_cy._native.core.errors cimport fail, type_text
from acl_cy._native.core.layout cimport clear_strides, is_configured, is_in_order, set_strides_like
from acl_cy._native.operators.rules cimport *
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.program cimport *

cdef enum:
    # Up to here, a 16-bit value less its zero point is exact in float32.
    MAX_ZERO_POINT = 1 << 23


cdef StatusCode require_scales(const char* name, const char* argument, const QuantizationInfo* info,
                               Status* status) noexcept nogil:
    cdef int i
    if info.scale_count < 1:
        return fail(status, BAD_VALUE, "%s: %s has no scale; give it a QuantizationInfo", name,
                    argument)
    for i in range(info.scale_count):
        if not (info.scales[i] > 0 and isfinite(info.scales[i])):
            return fail(status, BAD_VALUE, "%s: the scale of %s is %g; it must be finite and "
                        "positive as a float32", name, argument, info.scales[i])
        if not -MAX_ZERO_POINT <= zero_point(info, i) <= MAX_ZERO_POINT:
            return fail(status, BAD_VALUE, "%s: the zero point of %s is %d; it must be within %d "
                        "of 0", name, argument, zero_point(info, i), MAX_ZERO_POINT)
    return OK


cdef StatusCode require_one_scale(const char* name, const char* argument, const TensorInfo* info,
                                  Status* status) noexcept nogil:
    """Of a tensor that is quantized."""
    if not is_quantized(info.data_type):
        return OK
    if info.quantization.scale_count > 1:
        return fail(status, BAD_VALUE, "%s: %s has %d scales; it must have one", name, argument,
                    info.quantization.scale_count)
    return require_scales(name, argument, &info.quantization, status)


cdef inline Value to_real(Builder* builder, Value stored, Value scale, Value zero) noexcept nogil:
    """`zero` is a float, or an S64 for values too wide to be exact in one."""
    cdef Value steps = binary(builder, SUBTRACT, convert(builder, stored, zero.type, WRAP, TO_ZERO),
                              zero, WRAP)
    return binary(builder, MULTIPLY, convert(builder, steps, F32, WRAP, TO_ZERO), scale, WRAP)


cdef inline Value to_stored(Builder* builder, Value real, DataType type, Value scale,
                            Value zero) noexcept nogil:
    cdef Value steps = binary(builder, DIVIDE, convert(builder, real, F32, WRAP, TO_ZERO), scale,
                              WRAP)
    steps = convert(builder, steps, S32, SATURATE, TO_NEAREST_EVEN)
    return convert(builder, binary(builder, ADD, steps, zero, SATURATE), type, SATURATE, TO_ZERO)


cdef Value dequantized(Builder* builder, Value stored, const QuantizationInfo* info) noexcept nogil:
    return to_real(builder, stored, real_constant(builder, info.scales[0], F32),
                   real_constant(builder, zero_point(info, 0), F32))


cdef Value quantized(Builder* builder, Value real, DataType type,
                     const QuantizationInfo* info) noexcept nogil:
    return to_stored(builder, real, type, real_constant(builder, info.scales[0], F32),
                     integer_constant(builder, zero_point(info, 0), S32))


cdef struct Channel:
    float scale
    float real_zero
    int32_t zero


cdef Value channel_field(Builder* builder, const QuantizationInfo* info, int dim,
                         const void* field, DataType type) noexcept nogil:
    """A field of the first of a tensor's Channels, and so on along a dimension."""
    cdef View view
    cdef int same = 1
    while same < info.scale_count and not memcmp(field, <const Channel*>field + same, 4):
        same += 1
    if same == info.scale_count and type == F32:
        return real_constant(builder, (<const float*>field)[0], type)
    if same == info.scale_count:
        return integer_constant(builder, (<const int32_t*>field)[0], type)
    view.slot, view.data_type, view.byte_swapped, view.element_size = CONSTANTS, type, False, 4
    view.offset = <const char*>field - <const char*>builder.plan.constants
    clear_strides(&view.strides)
    view.strides.bytes[dim] = sizeof(Channel)
    return load_view(builder, &view)


cdef inline void list_channels(Channel* channels, const QuantizationInfo* info) noexcept nogil:
    cdef int i
    for i in range(info.scale_count):
        channels[i] = Channel(info.scales[i], zero_point(info, i), zero_point(info, i))


cdef StatusCode compute_by_channel(const TensorInfo* src, const TensorInfo* dst, int dim,
                                   Plan* plan, Status* status) noexcept nogil:
    cdef const QuantizationInfo* before = &src.quantization
    cdef const QuantizationInfo* after = &dst.quantization
    cdef Builder builder
    cdef Value zero
    cdef int64_t size = (<int64_t>before.scale_count + after.scale_count) * sizeof(Channel)
    cdef Channel* channels = <Channel*>take(&plan.arena, size)
    if channels == NULL:
        return fail(status, NO_MEMORY, "%s: no memory for the scales", plan.name)
    if max(before.scale_count, after.scale_count) > 1:
        plan.constants, plan.constant_bytes = channels, size

    start_compute(&builder, plan, &src.shape, ACL_DST, dst, 5)
    cdef Value value = load(&builder, ACL_SRC, src)
    if before.scale_count:
        list_channels(channels, before)
        if src.element_size > 2:
            zero = convert(&builder, channel_field(&builder, before, dim, &channels.zero, S32), S64,
                           WRAP, TO_ZERO)
        else:
            zero = channel_field(&builder, before, dim, &channels.real_zero, F32)
        value = to_real(&builder, value, channel_field(&builder, before, dim, &channels.scale, F32),
                        zero)
        channels += before.scale_count
    if after.scale_count:
        list_channels(channels, after)
        value = to_stored(&builder, value, dst.data_type,
                          channel_field(&builder, after, dim, &channels.scale, F32),
                          channel_field(&builder, after, dim, &channels.zero, S32))
    return finish_compute(&builder, convert(&builder, value, dst.data_type, WRAP, TO_ZERO), status)


cdef inline void map_whole_tensor(const TensorInfo* src, const TensorInfo* dst,
                                  Plan* plan) noexcept nogil:
    cdef Step* step = add_step(plan, MAP, &src.shape, dst)
    cdef Program* program = &add_piece(step, ACL_SRC, src, src.shape.sizes[0]).program
    emit_byte_order(program, src)
    if src.quantization.scale_count:
        emit_affine(program, DEQUANTIZE, src)
    else:
        emit_conversion(program, src.data_type, F32, SATURATE, TO_ZERO)
    if dst.quantization.scale_count:
        emit_affine(program, QUANTIZE, dst)
    else:
        emit_conversion(program, F32, dst.data_type, SATURATE, TO_ZERO)
    emit_byte_order(program, dst)


cdef StatusCode require_side(const char* name, const char* argument, TensorInfo* info,
                             bint is_stored, int widest, Status* status) noexcept nogil:
    """One end of the conversion holds stored integers, or floats, which then lose any scales."""
    cdef DataType type = storage_type(info.data_type)
    cdef bint is_number = info.element_size == size_of(type)
    if not is_stored:
        info.quantization = QuantizationInfo(NULL, NULL, 0, 0)
        if is_number and is_float(type):
            return OK
        return fail(status, BAD_TYPE, "%s: %s is %s; it must be a float", name, argument,
                    type_text(status, info).chars)
    if not (is_number and is_integer(type) and info.element_size <= widest):
        return fail(status, BAD_TYPE, "%s: %s is %s; it must hold integers of up to %d bits", name,
                    argument, type_text(status, info).chars, 8 * widest)
    return require_scales(name, argument, &info.quantization, status)


cdef int channel_dimension(const char* name, const TensorInfo* src, const TensorInfo* dst,
                           const int64_t* axis, Status* status) noexcept nogil:
    """-1 when one scale serves all."""
    cdef int most = max(src.quantization.scale_count, dst.quantization.scale_count)
    cdef int fewest = min(src.quantization.scale_count, dst.quantization.scale_count)
    cdef int limit = max(src.shape.rank, 1) if status.numpy_order else MAX_DIMS
    cdef int dim = resolve_axis(name, axis[0], &src.shape, limit, status) if axis else -1
    if most == 1 or status.code:
        return -1
    if axis == NULL:
        fail(status, BAD_VALUE, "%s: there are %d scales, so axis must say where the channels are",
             name, most)
    elif most != src.shape.sizes[dim] or 1 < fewest < most:
        fail(status, BAD_VALUE, "%s: there are %d scales for %lld channels; give one, or one for "
             "each", name, fewest if most == src.shape.sizes[dim] else most,
             <long long>src.shape.sizes[dim])
    return dim


cdef StatusCode plan_quantization(TensorInfo* src, bint from_stored, TensorInfo* dst,
                                  bint to_stored, const int64_t* axis, Plan* plan,
                                  Status* status) noexcept nogil:
    """Each side holds integers with scales, or floats. `axis`, where the channels are, may be NULL.

    An output without a shape takes the input's, and its memory order.
    """
    cdef bint inferred = not is_configured(dst)
    if (require_described(plan.name, "the input", src, status)
            or require_side(plan.name, "the input", src, from_stored, 4, status)
            or require_side(plan.name, "the output", dst, to_stored, 2, status)
            or settle_shape(plan.name, dst, &src.shape, status)):
        return status.code
    if inferred and not is_in_order(src):
        set_strides_like(dst, src)
    cdef int dim = channel_dimension(plan.name, src, dst, axis, status)
    if status.code:
        return status.code
    if dim >= 0 or from_stored and src.element_size > 2:
        return compute_by_channel(src, dst, dim, plan, status)
    map_whole_tensor(src, dst, plan)
    return OK
