"""What is known of a DataType, without the GIL."""

from acl_cy._native.core.types cimport *

cdef extern from * nogil:
    """
    typedef struct { unsigned char size, storage, kind, unused; } TypeFacts;
    static const TypeFacts TYPE_FACTS[] = {
        [ACL_CY_UNKNOWN] = {0, ACL_CY_UNKNOWN, '-'},
        [ACL_CY_U8] = {1, ACL_CY_U8, 'u'},
        [ACL_CY_S8] = {1, ACL_CY_S8, 'i'},
        [ACL_CY_QSYMM8] = {1, ACL_CY_S8, 'q'},
        [ACL_CY_QASYMM8] = {1, ACL_CY_U8, 'q'},
        [ACL_CY_QASYMM8_SIGNED] = {1, ACL_CY_S8, 'q'},
        [ACL_CY_QSYMM8_PER_CHANNEL] = {1, ACL_CY_S8, 'q'},
        [ACL_CY_U16] = {2, ACL_CY_U16, 'u'},
        [ACL_CY_S16] = {2, ACL_CY_S16, 'i'},
        [ACL_CY_QSYMM16] = {2, ACL_CY_S16, 'q'},
        [ACL_CY_QASYMM16] = {2, ACL_CY_U16, 'q'},
        [ACL_CY_U32] = {4, ACL_CY_U32, 'u'},
        [ACL_CY_S32] = {4, ACL_CY_S32, 'i'},
        [ACL_CY_U64] = {8, ACL_CY_U64, 'u'},
        [ACL_CY_S64] = {8, ACL_CY_S64, 'i'},
        [ACL_CY_BFLOAT16] = {2, ACL_CY_BFLOAT16, 'f'},
        [ACL_CY_F16] = {2, ACL_CY_F16, 'f'},
        [ACL_CY_F32] = {4, ACL_CY_F32, 'f'},
        [ACL_CY_F64] = {8, ACL_CY_F64, 'f'},
        [ACL_CY_SIZET] = {8, ACL_CY_U64, 'u'},
        [ACL_CY_BOOL] = {1, ACL_CY_BOOL, '-'},
        [ACL_CY_OPAQUE] = {0, ACL_CY_OPAQUE, '-'},
    };
    """
    ctypedef struct TypeFacts:
        unsigned char size
        unsigned char storage
        char kind

    const TypeFacts TYPE_FACTS[]


cdef inline DataType storage_type(DataType type) noexcept nogil:
    """The plain type that holds this one's bits."""
    return <DataType>TYPE_FACTS[<int>type].storage


cdef inline int size_of(DataType type) noexcept nogil:
    """Bytes in one value, or 0 where the type does not say."""
    return TYPE_FACTS[<int>type].size


cdef inline bint is_quantized(DataType type) noexcept nogil:
    return TYPE_FACTS[<int>type].kind == c'q'


cdef inline bint is_float(DataType type) noexcept nogil:
    return TYPE_FACTS[<int>type].kind == c'f'


cdef inline bint is_signed_integer(DataType type) noexcept nogil:
    return TYPE_FACTS[<int>type].kind == c'i'


cdef inline bint is_integer(DataType type) noexcept nogil:
    return TYPE_FACTS[<int>type].kind == c'u' or is_signed_integer(type)
