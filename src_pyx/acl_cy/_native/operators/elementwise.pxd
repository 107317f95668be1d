"""The parts of any elementwise operator: broadcasting, memory order, and one COMPUTE step."""

from acl_cy._native.core.data_type cimport is_quantized, size_of
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport *
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.formulas cimport Function
from acl_cy._native.operators.promotion cimport Term, Types, evaluate
from acl_cy._native.operators.quantization cimport load_real, require_one_scale
from acl_cy._native.operators.rules cimport require_described, settle_shape
from acl_cy._native.plan.compute cimport Builder, Value, finish_compute, start_compute
from acl_cy._native.plan.plan cimport Plan, Step, View


cdef inline StatusCode require_numbers(const char* name, const char* argument,
                                       const TensorInfo* info, Status* status) noexcept nogil:
    if not info.element_size or info.element_size != size_of(info.data_type):
        return fail(status, BAD_TYPE, "%s: the type of %s is %s; it must be bool, an integer or a "
                    "real float of up to 64 bits", name, argument, type_text(status, info).chars)
    return require_one_scale(name, argument, info, status) if is_quantized(info.data_type) else OK


cdef inline StatusCode broadcast(const char* name, TensorShape* shape, const TensorShape* other,
                                 Status* status) noexcept nogil:
    """Grow a shape to cover another."""
    cdef TensorShape before = shape[0]
    cdef int d
    shape.rank = max(shape.rank, other.rank)
    for d in range(other.rank):
        if shape.sizes[d] == 1:
            shape.sizes[d] = other.sizes[d]
        elif other.sizes[d] != 1 and other.sizes[d] != shape.sizes[d]:
            return fail(status, BAD_VALUE, "%s: shapes %s and %s do not broadcast; sizes that line "
                        "up must be equal, or 1", name, shape_text(status, &before).chars,
                        shape_text(status, other).chars)
    return OK


cdef inline void follow_operands(TensorInfo* dst, Step* step) noexcept nogil:
    """Lay a new output out in the memory order of the first operand that spans most dimensions."""
    cdef TensorInfo leader
    cdef int most = 1, spanned, i, d
    if dst.shape.rank < 2:
        return
    leader.shape, leader.strides = dst.shape, dst.strides
    for i in range(step.operand_count):
        spanned = 0
        for d in range(dst.shape.rank):
            spanned += step.operands[i].strides.bytes[d] != 0
        if spanned > most:
            most, leader.strides = spanned, step.operands[i].strides
    if not is_in_order(&leader):
        set_strides_like(dst, &leader)
        step.dst.strides = dst.strides


cdef inline StatusCode start_elementwise(Builder* builder, const TensorInfo* inputs, int count,
                                         int dst_slot, TensorInfo* dst, Plan* plan,
                                         Status* status) noexcept nogil:
    """Give the output the inputs' broadcast shape, and start the step that writes it."""
    cdef TensorShape shape
    cdef int i
    clear_shape(&shape, 0)
    for i in range(count):
        if broadcast(plan.name, &shape, &inputs[i].shape, status):
            return status.code
    if settle_shape(plan.name, dst, &shape, status):
        return status.code
    start_compute(builder, plan, &shape, dst_slot, dst, count)
    return OK


cdef inline Value evaluate_inputs(Builder* builder, const Function* function, Term* terms,
                                  Types types, const TensorInfo* inputs) noexcept nogil:
    """The terms that are not scalars are `inputs`, in slots from ACL_SRC."""
    cdef int count = 0, i
    for i in range(function.arity):
        if not terms[i].is_scalar:
            terms[i].value = load_real(builder, ACL_SRC + count, &inputs[count])
            count += 1
    return evaluate(builder, function, terms, types)
