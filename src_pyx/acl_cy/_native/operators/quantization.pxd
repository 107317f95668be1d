"""Quantized tensors, alone or in a COMPUTE step: real = scale * (stored - zero_point)."""

from acl_cy._native.core.data_type cimport is_quantized, storage_type
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.compute cimport Builder, Value, load
from acl_cy._native.plan.plan cimport Plan


cdef StatusCode plan_quantization(TensorInfo* src, bint from_stored, TensorInfo* dst,
                                  bint to_stored, const int64_t* axis, Plan* plan,
                                  Status* status) noexcept nogil
cdef StatusCode require_one_scale(const char* name, const char* argument, const TensorInfo* info,
                                  Status* status) noexcept nogil
cdef Value dequantized(Builder* builder, Value stored, const QuantizationInfo* info) noexcept nogil
cdef Value quantized(Builder* builder, Value real, DataType type,
                     const QuantizationInfo* info) noexcept nogil


cdef inline DataType real_type(DataType type) noexcept nogil:
    """The type of the numbers that a tensor stands for."""
    return F32 if is_quantized(type) else storage_type(type)


cdef inline Value load_real(Builder* builder, int slot, const TensorInfo* info) noexcept nogil:
    """The numbers that a tensor stands for. A quantized one must have passed require_one_scale."""
    cdef Value stored = load(builder, slot, info)
    if is_quantized(info.data_type):
        return dequantized(builder, stored, &info.quantization)
    return stored


cdef inline Value stored_in(Builder* builder, Value real, const TensorInfo* info) noexcept nogil:
    """The reverse of load_real."""
    if is_quantized(info.data_type):
        return quantized(builder, real, info.data_type, &info.quantization)
    return real
