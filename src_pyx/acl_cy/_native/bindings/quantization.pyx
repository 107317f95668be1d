"""Quantization for Python."""

import numpy as np

from acl_cy._native.bindings.cast import cast

cimport cython
cimport numpy as cnp
from libc.stdint cimport INT32_MAX, INT32_MIN

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport *
from acl_cy._native.core.dtypes cimport as_dtype, data_type_of
from acl_cy._native.core.errors cimport fail, type_text
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.quantization cimport plan_quantization
from acl_cy._native.plan.plan cimport Plan
from acl_cy._native.runtime.interop cimport as_array

cnp.import_array()

cdef dict NAMES = {name: name.encode() for name in ("quantize", "dequantize", "requantize")}
cdef dict DTYPE_ROLES = {name: f"{name}: dtype" for name in NAMES}


@cython.final
@cython.internal
cdef class Scales:
    """A one-call function's scale and zero point: each a number, or a list of them."""

    cdef QuantizationInfo value
    cdef float scale
    cdef int32_t zero
    cdef cnp.ndarray scales, zeros

    cdef int read(self, str name, object scale, object zero) except -1:
        if type(scale) is float and type(zero) is int and INT32_MIN <= zero <= INT32_MAX:
            self.scale, self.zero = scale, zero
            self.value = QuantizationInfo(&self.scale, &self.zero, 1, 1)
            return 0
        scales, zeros = (as_array(scale, f"{name}: the scale", True),
                         as_array(zero, f"{name}: the zero point", True))
        if not (is_float(data_type_of(scales.dtype)) or scales.dtype.kind in "iu") or (
                zeros.dtype.kind not in "iu"):
            raise TypeError(f"{name}: the scale is {scales.dtype} and the zero point {zeros.dtype}"
                            "; they must be a real number and an integer, or lists of them")
        count = scales.size if zeros.size == 1 else zeros.size
        if scales.ndim > 1 or zeros.ndim > 1 or scales.size not in (1, count):
            raise ValueError(f"{name}: the scale has shape {np.shape(scales)} and the zero point "
                             f"{np.shape(zeros)}; each must be one number, or one for each channel")
        self.scales, self.zeros = np.empty(count, np.float32), np.empty(count, np.int32)
        cast_into(self.scales, scales)
        cast_into(self.zeros, zeros)
        self.value = QuantizationInfo(<float*>cnp.PyArray_DATA(self.scales),
                                      <int32_t*>cnp.PyArray_DATA(self.zeros), count, count)
        return 0


cdef int cast_into(cnp.ndarray target, object source) except -1:
    """Quietly: a value that overflows stays out of range, and is refused later."""
    target[...] = cast(source, target.dtype)
    return 0


cdef Scales read_scales(str name, tuple pair):
    if pair is None:
        return None
    cdef Scales scales = Scales.__new__(Scales)
    scales.read(name, pair[0], pair[1])
    return scales


cdef StatusCode require_zero_in_range(const char* name, const TensorInfo* info,
                                      Status* status) noexcept nogil:
    cdef int64_t count = 1LL << 8 * info.element_size
    cdef int64_t lowest = -count // 2 if is_signed_integer(storage_type(info.data_type)) else 0
    cdef int i
    for i in range(info.quantization.offset_count):
        if not 0 <= info.quantization.offsets[i] - lowest < count:
            return fail(status, BAD_VALUE, "%s: the zero point is %d, which is out of range for %s",
                        name, info.quantization.offsets[i], type_text(status, info).chars)
    return OK


cdef class QuantizationLowering(Lowering):
    """From an input to an output, either or both of which are stored as integers.

    `axis` is where the channels are, if there are several scales. A one-call function gives the
    output's `dtype`, and the scale and zero point `before` and `after`, which tensors would carry.
    """

    cdef bint dequantizes, has_axis
    cdef int64_t axis
    cdef DataType data_type
    cdef Scales before, after

    def __cinit__(self, str name not None, axis, dtype=None, tuple before=None, tuple after=None):
        self.declare(<bytes>NAMES[name], ("x",))
        self.dequantizes = name == "dequantize"
        self.has_axis = axis is not None
        self.axis = as_integer(axis, name, "axis") if self.has_axis else 0
        if dtype is not None:
            self.data_type = data_type_of(as_dtype(dtype, DTYPE_ROLES[name])) or OPAQUE
        self.before, self.after = read_scales(name, before), read_scales(name, after)

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo* output = &infos[1]
        cdef DataType type = self.data_type
        if type == UNKNOWN and status.numpy_order:
            type = storage_type(infos.data_type)
        elif type == UNKNOWN:
            type = F32 if self.dequantizes and output.data_type == UNKNOWN else output.data_type
        if output.data_type == UNKNOWN:
            output.data_type, output.element_size = type, size_of(type)
        elif storage_type(output.data_type) != storage_type(type):
            return fail(status, BAD_TYPE, "%s: out is %s, which is not the result's type",
                        self.name, type_text(status, output).chars)

        cdef TensorInfo src = infos[0], dst = output[0]
        if self.before is not None:
            src.quantization = self.before.value
        if self.after is not None:
            dst.quantization = self.after.value
        cdef bint from_stored = self.before is not None or not status.numpy_order and (
            self.dequantizes or is_quantized(src.data_type))
        if (plan_quantization(&src, from_stored, &dst, not self.dequantizes,
                              &self.axis if self.has_axis else NULL, plan, status)
                or self.before is not None and require_zero_in_range(self.name, &src, status)
                or self.after is not None and require_zero_in_range(self.name, &dst, status)):
            return status.code
        output.shape, output.strides = dst.shape, dst.strides
        return OK
