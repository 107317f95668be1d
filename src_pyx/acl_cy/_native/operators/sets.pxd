"""What the operators of the reduce engine share: axes, types, and building the step."""

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport is_quantized, size_of, storage_type
from acl_cy._native.core.errors cimport fail, type_text
from acl_cy._native.core.layout cimport clear_info
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.elementwise cimport require_numbers
from acl_cy._native.operators.rules cimport require_described, resolve_axis
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport REDUCE, Piece, Plan, Step, add_piece, add_step
from acl_cy._native.plan.program cimport *
from acl_cy._native.plan.reduce cimport Kind, Reduction, is_fold, result_type

cdef enum:
    EVERY_AXIS = -1


cdef struct AxisList:
    int count  # Or EVERY_AXIS.
    int64_t axes[MAX_DIMS]


cdef inline int read_axes(AxisList* axes, object given, str name) except -1:
    """None, an integer, or a tuple or list of them."""
    cdef int i
    if given is None:
        axes.count = EVERY_AXIS
    elif not isinstance(given, (tuple, list)):
        axes.count, axes.axes[0] = 1, as_integer(given, name, "axis")
    elif len(given := tuple(given)) > MAX_DIMS:
        raise ValueError(f"{name}: axis lists {len(given)} axes; the limit is {MAX_DIMS}")
    else:
        axes.count = len(given)
        for i in range(axes.count):
            axes.axes[i] = as_integer(given[i], name, "axis")
    return 0


cdef inline int resolve_axes(const char* name, const AxisList* axes, const TensorShape* shape,
                             Status* status) noexcept nogil:
    """A bit for each dimension; or -1, with a failed status."""
    cdef int limit = max(shape.rank, 1) if status.numpy_order else MAX_DIMS, bits = 0, i, d
    if axes.count == EVERY_AXIS:
        return (1 << shape.rank) - 1
    for i in range(axes.count):
        d = resolve_axis(name, axes.axes[i], shape, limit, status)
        if d >= 0 and bits >> d & 1:
            fail(status, BAD_VALUE, "%s: axis %lld is named twice; each may be named once", name,
                 <long long>axes.axes[i])
        if status.code:
            return -1
        bits |= 1 << d
    return bits


cdef inline StatusCode require_input(const char* name, const char* argument, const TensorInfo* info,
                                     Status* status) noexcept nogil:
    return (require_described(name, argument, info, status)
            or require_numbers(name, argument, info, status))


cdef inline StatusCode settle_type(const char* name, TensorInfo* dst, DataType type,
                                   const QuantizationInfo* quantization,
                                   Status* status) noexcept nogil:
    """Give an output what it lacks of the result's type, or check the one it has."""
    cdef TensorInfo result
    if dst.data_type == UNKNOWN:
        dst.data_type, dst.element_size = type, size_of(type)
    if dst.data_type != type or dst.element_size != size_of(type):
        clear_info(&result, type, size_of(type))
        return fail(status, BAD_TYPE, "%s: the output is %s, but the result is %s", name,
                    type_text(status, dst).chars, type_text(status, &result).chars)
    if is_quantized(type) and dst.quantization.scale_count == 0:
        dst.quantization = quantization[0]
    return require_numbers(name, "the output", dst, status)


cdef inline Reduction* reduction_of(const Step* step) noexcept nogil:
    return <Reduction*>step.parameters


cdef inline Piece* add_source(Step* step, int slot, const TensorInfo* info) noexcept nogil:
    """The values that a tensor means, in the working type."""
    cdef DataType working = reduction_of(step).type
    cdef Piece* piece = add_piece(step, slot, info, 0)
    piece.end = step.shape.sizes[0]
    piece.start = 0
    emit_byte_order(&piece.program, info)
    if is_quantized(info.data_type) and working != storage_type(info.data_type):
        emit_affine(&piece.program, DEQUANTIZE, info)
        emit_conversion(&piece.program, F32, working, WRAP, TO_ZERO)
    else:
        emit_conversion(&piece.program, storage_type(info.data_type), working, WRAP, TO_ZERO)
    return piece


cdef inline Step* add_reduction(Plan* plan, Kind kind, DataType working, int axes,
                                const TensorInfo* src, const TensorInfo* dst) noexcept nogil:
    """The plan's first step, from ACL_SRC to ACL_DST. It has room for a weight and a bias."""
    cdef Step* step = add_step(plan, REDUCE, &src.shape, dst, 3)
    cdef Reduction* how = <Reduction*>take(&plan.arena, sizeof(Reduction))
    cdef DataType result = result_type(kind, working)
    how.kind, how.type, how.axes = kind, working, axes
    how.divisor, how.gain, how.epsilon = 1, 1, 0
    step.parameters = how
    if not is_fold(kind):
        plan.in_place_input = 0  # Each element is read for the last time just before it is written.
    add_source(step, ACL_SRC, src)
    init_program(&step.program, how.room)
    if not is_quantized(dst.data_type):
        emit_conversion(&step.program, result, storage_type(dst.data_type), WRAP, TO_ZERO)
    elif result == F32:
        emit_affine(&step.program, QUANTIZE, dst)
    emit_byte_order(&step.program, dst)
    return step
