"""Filling a Status without the GIL, and raising it with."""

from numpy.exceptions import AxisError

from libc.stdio cimport snprintf

from acl_cy._native.core.data_type cimport is_quantized, size_of

cdef extern from "<stdarg.h>" nogil:
    ctypedef struct va_list:
        pass
    void va_start(va_list arguments, const void* last_named)
    void va_end(va_list arguments)

cdef extern from "<stdio.h>" nogil:
    int vsnprintf(char* buffer, size_t size, const char* format, va_list arguments)

cdef const char* ACL_NAMES[DATA_TYPE_COUNT]
ACL_NAMES[:] = [
    "UNKNOWN", "U8", "S8", "QSYMM8", "QASYMM8", "QASYMM8_SIGNED", "QSYMM8_PER_CHANNEL", "U16",
    "S16", "QSYMM16", "QASYMM16", "U32", "S32", "U64", "S64", "BFLOAT16", "F16", "F32", "F64",
    "SIZET", "BOOL", "OPAQUE",
]
cdef const char* NUMPY_NAMES[DATA_TYPE_COUNT]
NUMPY_NAMES[:] = [
    "UNKNOWN", "uint8", "int8", NULL, NULL, NULL, NULL, "uint16", "int16", NULL, NULL, "uint32",
    "int32", "uint64", "int64", "bfloat16", "float16", "float32", "float64", "uintp", "bool", NULL,
]


cdef StatusCode fail(Status* status, StatusCode code, const char* format, ...) noexcept nogil:
    """Record a failure, with a printf-style message, and return its code."""
    cdef va_list arguments
    va_start(arguments, format)
    vsnprintf(status.message, MESSAGE_BYTES, format, arguments)
    va_end(arguments)
    status.code = code
    return code


cdef Text shape_text(const Status* status, const TensorShape* shape) noexcept nogil:
    """A shape as a tuple, in the order that the caller counts in."""
    cdef Text text, so_far
    cdef int d
    text.chars[0] = 0
    for d in range(shape.rank):
        so_far = text
        snprintf(text.chars, sizeof(Text), "%.100s%s%lld", so_far.chars, <char*>(", " if d else ""),
                 <long long>shape.sizes[shape.rank - 1 - d if status.numpy_order else d])
    so_far = text
    snprintf(text.chars, sizeof(Text), "(%.124s%s)", so_far.chars,
             <char*>("," if shape.rank == 1 else ""))
    return text


cdef Text type_text(const Status* status, const TensorInfo* info) noexcept nogil:
    """An element type, by the name that the caller knows it by."""
    cdef Text text
    cdef DataType type = info.data_type
    cdef int size = size_of(type)
    cdef const char* name = ACL_NAMES[<int>type]
    if status.numpy_order and not is_quantized(type):
        name = NUMPY_NAMES[<int>type]
    if type == OPAQUE:
        snprintf(text.chars, sizeof(Text), "opaque %lld-byte items", <long long>info.element_size)
    elif size and info.element_size > size:
        snprintf(text.chars, sizeof(Text), "%s with %d channels", name,
                 <int>(info.element_size // size))
    else:
        snprintf(text.chars, sizeof(Text), "%s", name)
    return text


cdef object exception_for(StatusCode code, str message):
    if code == BAD_TYPE or code == UNSUPPORTED:
        return TypeError(message)
    if code == BAD_AXIS:
        return AxisError(message)  # Both a ValueError and an IndexError.
    if code == BAD_INDEX:
        return IndexError(message)
    return MemoryError(message) if code == NO_MEMORY else ValueError(message)


cdef int raise_status(const Status* status) except -1:
    raise exception_for(status.code, (<Status*>status).message.decode())
