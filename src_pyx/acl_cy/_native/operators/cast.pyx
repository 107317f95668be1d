"""Cast: ACL_SRC to ACL_DST, in another type."""

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.errors cimport fail, type_text
from acl_cy._native.core.layout cimport is_configured, is_in_order, set_strides_like
from acl_cy._native.operators.rules cimport require_described, settle_shape
from acl_cy._native.plan.plan cimport MAP, Piece, Step, add_piece, add_step
from acl_cy._native.plan.program cimport compile_cast

cdef const char* NAME = "cast"


cdef inline StatusCode require_number(const char* argument, const TensorInfo* info,
                                      Status* status) noexcept nogil:
    if info.element_size and info.element_size == size_of(info.data_type):
        return OK
    return fail(status, BAD_TYPE, "%s: the type of %s is %s; it must be bool, an integer or a real "
                "float of up to 64 bits", NAME, argument, type_text(status, info).chars)


cdef StatusCode plan_cast(const TensorInfo* src, TensorInfo* dst, ConvertPolicy policy,
                          RoundingPolicy rounding, Plan* plan, Status* status) noexcept nogil:
    """An output without a shape takes the input's, and its memory order."""
    cdef bint inferred = not is_configured(dst)
    if (require_described(NAME, "the input", src, status)
            or require_number("the input", src, status)
            or require_number("the output", dst, status)
            or settle_shape(NAME, dst, &src.shape, status)):
        return status.code
    if inferred and not is_in_order(src):
        set_strides_like(dst, src)

    cdef Step* step = add_step(plan, MAP, &src.shape, dst)
    cdef Piece* piece = add_piece(step, ACL_SRC, src, src.shape.sizes[0])
    compile_cast(&piece.program, src, dst, policy, rounding)
    return OK
