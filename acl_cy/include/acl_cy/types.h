/* The core types as plain structs, shared by acl_cy and the extensions built on it.
 * Dimension 0 varies fastest: a shape here is a NumPy shape reversed. */
#ifndef ACL_CY_TYPES_H
#define ACL_CY_TYPES_H

#include <stdint.h>

enum { ACL_CY_MAX_DIMS = 8, ACL_CY_NOT_CONFIGURED = -1, ACL_CY_MESSAGE_BYTES = 376 };

/* Arm Compute Library's numbers, then two of our own. */
typedef enum {
    ACL_CY_UNKNOWN,
    ACL_CY_U8,
    ACL_CY_S8,
    ACL_CY_QSYMM8,
    ACL_CY_QASYMM8,
    ACL_CY_QASYMM8_SIGNED,
    ACL_CY_QSYMM8_PER_CHANNEL,
    ACL_CY_U16,
    ACL_CY_S16,
    ACL_CY_QSYMM16,
    ACL_CY_QASYMM16,
    ACL_CY_U32,
    ACL_CY_S32,
    ACL_CY_U64,
    ACL_CY_S64,
    ACL_CY_BFLOAT16,
    ACL_CY_F16,
    ACL_CY_F32,
    ACL_CY_F64,
    ACL_CY_SIZET,
    ACL_CY_BOOL,
    ACL_CY_OPAQUE, /* any other fixed-size type: it can be moved but not computed with */
    ACL_CY_DATA_TYPE_COUNT
} acl_cy_DataType;

typedef enum { ACL_CY_WRAP, ACL_CY_SATURATE } acl_cy_ConvertPolicy;

typedef enum { ACL_CY_TO_ZERO = 0, ACL_CY_TO_NEAREST_EVEN = 2 } acl_cy_RoundingPolicy;

/* Slots of a TensorPack. Item i of a list is at the list's slot plus i. */
enum { ACL_CY_SRC = 0, ACL_CY_SRC_1 = 1, ACL_CY_DST = 30 };
enum { ACL_CY_SRC_VEC = 256, ACL_CY_DST_VEC = 512 };

typedef struct {
    int64_t sizes[ACL_CY_MAX_DIMS]; /* 1 past the rank */
    int32_t rank;                   /* or ACL_CY_NOT_CONFIGURED */
} acl_cy_TensorShape;

typedef struct {
    int64_t bytes[ACL_CY_MAX_DIMS]; /* may be zero or negative; 0 past the rank */
} acl_cy_Strides;

typedef struct {
    int64_t values[ACL_CY_MAX_DIMS];
} acl_cy_Coordinates;

typedef struct {
    int64_t start, end, step; /* the end is exclusive */
} acl_cy_Dimension;

typedef struct {
    acl_cy_Dimension dims[ACL_CY_MAX_DIMS];
} acl_cy_Window;

/* real = scale * (stored - offset). The lists are borrowed. */
typedef struct {
    const float *scales;
    const int32_t *offsets;
    int32_t scale_count, offset_count;
} acl_cy_QuantizationInfo;

/* All that an operator needs to know of a tensor. Padding is only strides and an offset. */
typedef struct {
    acl_cy_TensorShape shape;
    acl_cy_Strides strides;
    int64_t offset;       /* bytes from the start of the buffer to the first element */
    int64_t element_size; /* the type's size times the number of channels */
    acl_cy_DataType data_type;
    int byte_swapped; /* stored in the opposite byte order to the host's */
    acl_cy_QuantizationInfo quantization;
} acl_cy_TensorInfo;

typedef struct {
    void *buffer; /* an address on the CPU; on a device, whatever its executor takes */
    int32_t slot;
    int is_const;
} acl_cy_PackEntry;

typedef struct {
    acl_cy_PackEntry *entries; /* borrowed */
    int64_t count;
} acl_cy_TensorPack;

typedef enum {
    ACL_CY_OK,
    ACL_CY_BAD_TYPE,
    ACL_CY_BAD_VALUE,
    ACL_CY_BAD_AXIS,
    ACL_CY_BAD_INDEX,
    ACL_CY_NO_MEMORY,
    ACL_CY_UNSUPPORTED /* valid, but the device lacks a feature */
} acl_cy_StatusCode;

typedef struct {
    acl_cy_StatusCode code;
    int numpy_order; /* the caller counts axes as NumPy does, and the message follows suit */
    char message[ACL_CY_MESSAGE_BYTES];
} acl_cy_Status;

#endif
