# Cython's view of include/acl_cy/types.h, where the fields are explained.

from libc.stdint cimport int32_t, int64_t


cdef extern from "acl_cy/types.h" nogil:
    enum:
        MAX_DIMS "ACL_CY_MAX_DIMS"
        NOT_CONFIGURED "ACL_CY_NOT_CONFIGURED"
        MESSAGE_BYTES "ACL_CY_MESSAGE_BYTES"

    ctypedef enum DataType "acl_cy_DataType":
        UNKNOWN "ACL_CY_UNKNOWN"
        U8 "ACL_CY_U8"
        S8 "ACL_CY_S8"
        QSYMM8 "ACL_CY_QSYMM8"
        QASYMM8 "ACL_CY_QASYMM8"
        QASYMM8_SIGNED "ACL_CY_QASYMM8_SIGNED"
        QSYMM8_PER_CHANNEL "ACL_CY_QSYMM8_PER_CHANNEL"
        U16 "ACL_CY_U16"
        S16 "ACL_CY_S16"
        QSYMM16 "ACL_CY_QSYMM16"
        QASYMM16 "ACL_CY_QASYMM16"
        U32 "ACL_CY_U32"
        S32 "ACL_CY_S32"
        U64 "ACL_CY_U64"
        S64 "ACL_CY_S64"
        BFLOAT16 "ACL_CY_BFLOAT16"
        F16 "ACL_CY_F16"
        F32 "ACL_CY_F32"
        F64 "ACL_CY_F64"
        SIZET "ACL_CY_SIZET"
        BOOL "ACL_CY_BOOL"
        OPAQUE "ACL_CY_OPAQUE"
        DATA_TYPE_COUNT "ACL_CY_DATA_TYPE_COUNT"

    ctypedef enum ConvertPolicy "acl_cy_ConvertPolicy":
        WRAP "ACL_CY_WRAP"
        SATURATE "ACL_CY_SATURATE"

    ctypedef enum RoundingPolicy "acl_cy_RoundingPolicy":
        TO_ZERO "ACL_CY_TO_ZERO"
        TO_NEAREST_EVEN "ACL_CY_TO_NEAREST_EVEN"

    enum:
        ACL_SRC "ACL_CY_SRC"
        ACL_SRC_1 "ACL_CY_SRC_1"
        ACL_DST "ACL_CY_DST"
        ACL_SRC_VEC "ACL_CY_SRC_VEC"
        ACL_DST_VEC "ACL_CY_DST_VEC"

    ctypedef struct TensorShape "acl_cy_TensorShape":
        int64_t sizes[MAX_DIMS]
        int32_t rank

    ctypedef struct Strides "acl_cy_Strides":
        int64_t bytes[MAX_DIMS]

    ctypedef struct Coordinates "acl_cy_Coordinates":
        int64_t values[MAX_DIMS]

    ctypedef struct Dimension "acl_cy_Dimension":
        int64_t start
        int64_t end
        int64_t step

    ctypedef struct Window "acl_cy_Window":
        Dimension dims[MAX_DIMS]

    ctypedef struct QuantizationInfo "acl_cy_QuantizationInfo":
        const float* scales
        const int32_t* offsets
        int32_t scale_count
        int32_t offset_count

    ctypedef struct TensorInfo "acl_cy_TensorInfo":
        TensorShape shape
        Strides strides
        int64_t offset
        int64_t element_size
        DataType data_type
        bint byte_swapped
        QuantizationInfo quantization

    ctypedef struct PackEntry "acl_cy_PackEntry":
        void* buffer
        int32_t slot
        bint is_const

    ctypedef struct TensorPack "acl_cy_TensorPack":
        PackEntry* entries
        int64_t count

    ctypedef enum StatusCode "acl_cy_StatusCode":
        OK "ACL_CY_OK"
        BAD_TYPE "ACL_CY_BAD_TYPE"
        BAD_VALUE "ACL_CY_BAD_VALUE"
        BAD_AXIS "ACL_CY_BAD_AXIS"
        BAD_INDEX "ACL_CY_BAD_INDEX"
        NO_MEMORY "ACL_CY_NO_MEMORY"
        UNSUPPORTED "ACL_CY_UNSUPPORTED"

    ctypedef struct Status "acl_cy_Status":
        StatusCode code
        bint numpy_order
        char message[MESSAGE_BYTES]
