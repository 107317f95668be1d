"""The rules that the normalizations share."""

from cpython.number cimport PyNumber_Check
from libc.math cimport isfinite

from acl_cy._native.core.data_type cimport is_float, is_quantized, size_of
from acl_cy._native.core.errors cimport fail, shape_text
from acl_cy._native.core.layout cimport element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.rules cimport resolve_axis


cdef inline double as_real(object value, str name, str argument) except? -1:
    if not PyNumber_Check(value) or isinstance(value, complex):
        raise TypeError(f"{name}: {argument} is {value!r}; it must be a real number")
    cdef double number = value
    if not isfinite(number):
        raise ValueError(f"{name}: {argument} is {value}; it must be finite")
    return number


cdef inline double as_magnitude(object value, str name, str argument) except? -1:
    cdef double number = as_real(value, name, argument)
    if number < 0:
        raise ValueError(f"{name}: {argument} is {value}; it must not be negative")
    return number


cdef inline DataType normalized_type(DataType type) noexcept nogil:
    """A normalization's result type. Integers give a float32 if that holds them all."""
    if is_float(type) or is_quantized(type):
        return type
    return F32 if size_of(type) <= 2 else F64


cdef inline int resolve_channels(const char* name, int64_t axis, const TensorShape* shape,
                                 Status* status) noexcept nogil:
    return resolve_axis(name, axis, shape, max(shape.rank, 1) if status.numpy_order else MAX_DIMS,
                        status)


cdef inline StatusCode require_per_channel(const char* name, const char* argument,
                                           const TensorInfo* info, int64_t channels,
                                           Status* status) noexcept nogil:
    if info.shape.sizes[0] == element_count(&info.shape) == channels:
        return OK
    return fail(status, BAD_VALUE, "%s: %s has shape %s; it must have one value for each of the "
                "%lld channels", name, argument, shape_text(status, &info.shape).chars,
                <long long>channels)
