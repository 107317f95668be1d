"""The Cython API's operators. acl_cy/api.pxd describes them."""

from acl_cy._native.api.frame cimport Frame, TensorView, add_list, add_view, begin, run
from acl_cy._native.api.shortcuts cimport small_cast, small_concatenate, small_gather
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.cast cimport plan_cast
from acl_cy._native.operators.concatenate cimport plan_concatenate
from acl_cy._native.operators.formulas cimport DISABLED, Activation, Function, function_named
from acl_cy._native.operators.gather cimport plan_gather
from acl_cy._native.operators.layers cimport plan_layer

cdef const Function* SUM = function_named("add")
cdef const Function* SATURATED_SUM = function_named(("add", "saturate"))


cdef api StatusCode cast(const TensorView* src, const TensorView* dst, ConvertPolicy policy,
                         RoundingPolicy rounding, int threads, Status* status) noexcept nogil:
    cdef Frame frame
    begin(&frame, "cast", threads, status)
    if policy not in (WRAP, SATURATE) or rounding not in (TO_ZERO, TO_NEAREST_EVEN):
        fail(frame.status, BAD_VALUE, "cast: policy is %d and rounding is %d; they must be a "
             "ConvertPolicy and a RoundingPolicy", <int>policy, <int>rounding)
    if frame.status.code or small_cast(src, dst, policy, rounding):
        return frame.status.code
    if not (add_view(&frame, src, ACL_SRC, "src") or add_view(&frame, dst, ACL_DST, "dst")):
        plan_cast(&frame.infos[0], &frame.infos[1], policy, rounding, &frame.plan, frame.status)
    return run(&frame)


cdef api StatusCode gather(const TensorView* src, const TensorView* indices, const TensorView* dst,
                           int axis, int threads, Status* status) noexcept nogil:
    cdef Frame frame
    if begin(&frame, "gather", threads, status) or small_gather(src, indices, dst, axis):
        return frame.status.code
    if not (add_view(&frame, src, ACL_SRC, "src") or add_view(&frame, indices, ACL_SRC_1, "indices")
            or add_view(&frame, dst, ACL_DST, "dst")):
        plan_gather(&frame.infos[0], &frame.infos[1], &frame.infos[2], axis, &frame.plan,
                    frame.status)
    return run(&frame)


cdef api StatusCode concatenate(const TensorView* inputs, int64_t count, const TensorView* dst,
                                int axis, int threads, Status* status) noexcept nogil:
    cdef Frame frame
    if begin(&frame, "concatenate", threads, status) or small_concatenate(inputs, count, dst, axis):
        return frame.status.code
    if not (add_list(&frame, inputs, count, ACL_SRC_VEC, "an input")
            or add_view(&frame, dst, ACL_DST, "dst")):
        plan_concatenate(frame.infos, count, &frame.infos[count], axis, False, &frame.plan,
                         frame.status)
    return run(&frame)


cdef api StatusCode add(const TensorView* a, const TensorView* b, const TensorView* dst,
                        ConvertPolicy policy, int threads, Status* status) noexcept nogil:
    cdef Activation none = Activation(DISABLED, 0, 0)
    cdef Frame frame
    if begin(&frame, "add", threads, status):
        return frame.status.code
    if policy not in (WRAP, SATURATE):
        return fail(frame.status, BAD_VALUE, "add: policy is %d; it must be a ConvertPolicy",
                    <int>policy)
    if not (add_view(&frame, a, ACL_SRC, "a") or add_view(&frame, b, ACL_SRC_1, "b")
            or add_view(&frame, dst, ACL_DST, "dst")):
        plan_layer(SUM if policy == WRAP else SATURATED_SUM, &none, frame.infos, ACL_DST,
                   &frame.infos[2], &frame.plan, frame.status)
    return run(&frame)
