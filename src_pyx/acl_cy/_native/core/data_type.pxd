"""What is known of a DataType, without the GIL."""

from acl_cy._native.core.types cimport *


cdef inline DataType storage_type(DataType type) noexcept nogil:
    """The plain type that holds this one's bits."""
    if type == QASYMM8:
        return U8
    if type in (QSYMM8, QASYMM8_SIGNED, QSYMM8_PER_CHANNEL):
        return S8
    if type == QASYMM16:
        return U16
    if type == QSYMM16:
        return S16
    return U64 if type == SIZET else type


cdef inline int size_of(DataType type) noexcept nogil:
    """Bytes in one value, or 0 where the type does not say."""
    if type in (BOOL, U8, S8, QSYMM8, QASYMM8, QASYMM8_SIGNED, QSYMM8_PER_CHANNEL):
        return 1
    if type in (U16, S16, QSYMM16, QASYMM16, BFLOAT16, F16):
        return 2
    if type in (U32, S32, F32):
        return 4
    return 8 if type in (U64, S64, F64, SIZET) else 0


cdef inline bint is_quantized(DataType type) noexcept nogil:
    return type in (QSYMM8, QASYMM8, QASYMM8_SIGNED, QSYMM8_PER_CHANNEL, QSYMM16, QASYMM16)


cdef inline bint is_float(DataType type) noexcept nogil:
    return type in (BFLOAT16, F16, F32, F64)


cdef inline bint is_integer(DataType type) noexcept nogil:
    return type in (U8, S8, U16, S16, U32, S32, U64, S64, SIZET)


cdef inline bint is_signed_integer(DataType type) noexcept nogil:
    return type in (S8, S16, S32, S64)
