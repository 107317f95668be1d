from acl_cy._native.core.types cimport *
from acl_cy._native.operators.formulas cimport Activation, Function
from acl_cy._native.plan.plan cimport Plan


cdef StatusCode plan_layer(const Function* function, const Activation* activation,
                           const TensorInfo* inputs, int dst_slot, TensorInfo* dst, Plan* plan,
                           Status* status) noexcept nogil
