/* Arm Compute Library's C API, for code inside a Python process. acl_cy.get_library() exports it.
 *
 * Any thread may call, with or without the GIL. A null, foreign, wrong-kind or destroyed handle
 * gives AclInvalidArgument. A call that fails leaves its outputs as they were.
 * Dimension 0 varies fastest: a shape here is a NumPy shape reversed. */
#ifndef ACL_CY_ACL_H
#define ACL_CY_ACL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Handles are numbers in a table, never addresses. */
typedef struct AclContext_ *AclContext;
typedef struct AclQueue_ *AclQueue;
typedef struct AclTensor_ *AclTensor;
typedef struct AclTensorPack_ *AclTensorPack;
typedef struct AclOperator_ *AclOperator;

typedef enum AclStatus {
    AclSuccess = 0,
    AclRuntimeError = 1,
    AclOutOfMemory = 2,
    AclUnimplemented = 3,
    AclUnsupportedTarget = 4,
    AclInvalidTarget = 5,
    AclInvalidArgument = 6,
    AclUnsupportedConfig = 7,
    AclInvalidObjectState = 8
} AclStatus;

/* Why the calling thread's last failed call failed; empty if none has. The next failure on this
 * thread overwrites the text. */
const char *AclGetLastError(void);

typedef struct AclVersion {
    int major, minor, patch;
    const char *build_info;
} AclVersion;

/* The version of this interface. */
const AclVersion *AclVersionInfo(void);

/* Contexts */

typedef enum AclTarget { AclCpu = 0, AclGpuOcl = 1 } AclTarget;

typedef enum AclExecutionMode { AclPreferFastRerun = 0, AclPreferFastStart = 1 } AclExecutionMode;

typedef uint64_t AclTargetCapabilities;

typedef enum AclCpuCapabilities {
    AclCpuCapabilitiesAuto = 0,
    AclCpuCapabilitiesNeon = 1 << 0,
    AclCpuCapabilitiesSve = 1 << 1,
    AclCpuCapabilitiesSve2 = 1 << 2,
    AclCpuCapabilitiesFp16 = 1 << 7,
    AclCpuCapabilitiesBf16 = 1 << 8,
    AclCpuCapabilitiesDot = 1 << 13,
    AclCpuCapabilitiesMmlaInt8 = 1 << 14,
    AclCpuCapabilitiesMmlaFp = 1 << 15,
    AclCpuCapabilitiesAll = ~0
} AclCpuCapabilities;

/* Supplies the memory of a CPU context's tensors. One of the two pairs is enough; the aligned one
 * is preferred. */
typedef struct AclAllocator {
    void *(*alloc)(void *user_data, size_t size);
    void (*free)(void *user_data, void *ptr);
    void *(*aligned_alloc)(void *user_data, size_t size, size_t alignment);
    void (*aligned_free)(void *user_data, void *ptr);
    void *user_data;
} AclAllocator;

/* The first four are hints, and change nothing. */
typedef struct AclContextOptions {
    AclExecutionMode mode;
    AclTargetCapabilities capabilities;
    bool enable_fast_math;
    const char *kernel_config_file;
    int32_t max_compute_units; /* the most CPU threads; 0 or less for acl_cy's whole budget */
    AclAllocator *allocator;   /* copied; may be null */
} AclContextOptions;

/* Options may be null. Without an OpenCL device, AclGpuOcl gives AclUnsupportedTarget. */
AclStatus AclCreateContext(AclContext *ctx, AclTarget target, const AclContextOptions *options);
/* Objects that were made in the context go on working. */
AclStatus AclDestroyContext(AclContext ctx);

/* Queues */

typedef enum AclTuningMode {
    AclTuningModeNone = 0,
    AclRapid = 1,
    AclNormal = 2,
    AclExhaustive = 3
} AclTuningMode;

typedef struct AclQueueOptions {
    AclTuningMode mode;    /* any but None gives the OpenCL context a tuner */
    int32_t compute_units; /* the most CPU threads; 0 or less for all of the context's */
} AclQueueOptions;

AclStatus AclCreateQueue(AclQueue *queue, AclContext ctx, const AclQueueOptions *options);
/* Waits for the queue's work, and reports an index that the device found out of range. */
AclStatus AclQueueFinish(AclQueue queue);
AclStatus AclDestroyQueue(AclQueue queue);

/* Tensors */

typedef enum AclDataType {
    AclDataTypeUnknown = 0,
    AclUInt8 = 1,
    AclInt8 = 2,
    AclUInt16 = 3,
    AclInt16 = 4,
    AclUint32 = 5,
    AclInt32 = 6,
    AclFloat16 = 7,
    AclBFloat16 = 8,
    AclFloat32 = 9,
    /* Our own, clear of the numbers that Arm may add. */
    AclUInt64 = 256,
    AclInt64 = 257,
    AclFloat64 = 258,
    AclBool = 259
} AclDataType;

typedef enum AclDataLayout { AclDataLayoutUnknown = 0, AclNhwc = 1, AclNchw = 2 } AclDataLayout;

typedef enum AclImportMemoryType { AclHostPtr = 0 } AclImportMemoryType;

typedef struct AclTensorDescriptor {
    int32_t ndims; /* from 0 to 8 */
    int32_t *shape;
    AclDataType data_type;
    int64_t *strides; /* in bytes; null for a packed tensor */
    int64_t boffset;  /* bytes from the start of the memory to the first element */
} AclTensorDescriptor;

/* Allocated memory starts as zeros. */
AclStatus AclCreateTensor(AclTensor *tensor, AclContext ctx, const AclTensorDescriptor *desc,
                          bool allocate);
/* The start of the memory, or null if there is none. On OpenCL this waits for the values, and
 * nothing can run on the tensor until it is unmapped. */
AclStatus AclMapTensor(AclTensor tensor, void **handle);
AclStatus AclUnmapTensor(AclTensor tensor, void *handle);
/* Uses the caller's AclGetTensorSize bytes in place. They must outlive the tensor and its packs.
 * On OpenCL, touch them only while the tensor is mapped. */
AclStatus AclTensorImport(AclTensor tensor, void *handle, AclImportMemoryType type);
AclStatus AclGetTensorSize(AclTensor tensor, uint64_t *size);
/* The caller must free(desc->shape), which also frees any strides. */
AclStatus AclGetTensorDescriptor(AclTensor tensor, AclTensorDescriptor *desc);
AclStatus AclDestroyTensor(AclTensor tensor);

/* Tensor packs */

typedef enum AclTensorSlot {
    AclSlotUnknown = -1,
    AclSrc = 0,
    AclSrc0 = 0,
    AclSrc1 = 1,
    AclDst = 30,
    AclSrcVec = 256
} AclTensorSlot;

AclStatus AclCreateTensorPack(AclTensorPack *pack, AclContext ctx);
/* Replaces any tensor in the slot. The pack keeps the tensor alive, even past AclDestroyTensor. */
AclStatus AclPackTensor(AclTensorPack pack, AclTensor tensor, int32_t slot_id);
/* Packs all of them or none. */
AclStatus AclPackTensors(AclTensorPack pack, AclTensor *tensors, int32_t *slot_ids,
                         size_t num_tensors);
AclStatus AclDestroyTensorPack(AclTensorPack pack);

/* Operators. One that cannot take its arguments gives AclUnsupportedConfig. */

/* In place of `op`: only ask whether the operator could be made. */
#define ARM_COMPUTE_VALIDATE_OPERATOR_SUPPORT ((AclOperator *)(size_t)-1)

typedef enum AclConvertPolicy { AclSaturate = 0, AclWrap = 1 } AclConvertPolicy;

typedef enum AclRoundingPolicy { AclRoundToZero = 0, AclRoundToNearestEven = 1 } AclRoundingPolicy;

/* The formulas are those of acl_cy.core.ActivationFunction. AclSoftElu is its ELU. */
typedef enum AclActivationType {
    AclActivationTypeNone = 0,
    AclIdentity = 1,
    AclLogistic = 2,
    AclTanh = 3,
    AclRelu = 4,
    AclBoundedRelu = 5,
    AclLuBoundedRelu = 6,
    AclLeakyRelu = 7,
    AclSoftRelu = 8,
    AclSoftElu = 9,
    AclAbs = 10,
    AclSquare = 11,
    AclSqrt = 12,
    AclLinear = 13,
    AclHardSwish = 14,
    AclSwish = 15,
    AclGelu = 16
} AclActivationType;

typedef struct AclActivationDescriptor {
    AclActivationType type;
    float a;
    float b;
    bool inplace; /* Ignored: to work in place, pack one tensor in both slots. */
} AclActivationDescriptor;

typedef struct AclCastDescriptor {
    AclConvertPolicy policy;
    AclRoundingPolicy rounding;
} AclCastDescriptor;

typedef struct AclGatherDescriptor {
    int32_t axis;
} AclGatherDescriptor;

typedef struct AclConcatenateDescriptor {
    int32_t axis;
} AclConcatenateDescriptor;

/* Slots: AclSrc, AclDst. */
AclStatus AclActivation(AclOperator *op, AclContext ctx, const AclTensorDescriptor *src,
                        const AclTensorDescriptor *dst, AclActivationDescriptor info);
/* Slots: AclSrc, AclDst. */
AclStatus AclCast(AclOperator *op, AclContext ctx, const AclTensorDescriptor *src,
                  const AclTensorDescriptor *dst, AclCastDescriptor info);
/* Slots: AclSrc0, AclSrc1 for the indices, AclDst. */
AclStatus AclGather(AclOperator *op, AclContext ctx, const AclTensorDescriptor *src,
                    const AclTensorDescriptor *indices, const AclTensorDescriptor *dst,
                    AclGatherDescriptor info);
/* Slots: AclSrcVec + i for srcs[i], AclDst. */
AclStatus AclConcatenate(AclOperator *op, AclContext ctx, const AclTensorDescriptor *srcs,
                         size_t num_srcs, const AclTensorDescriptor *dst,
                         AclConcatenateDescriptor info);

/* The pack's tensors must have the shapes and types that the operator was made for. The CPU has
 * finished when this returns; OpenCL has only queued the work. */
AclStatus AclRunOperator(AclOperator op, AclQueue queue, AclTensorPack pack);
AclStatus AclDestroyOperator(AclOperator op);

/* OpenCL. A CPU object gives AclInvalidTarget. Getters lend their result; setters retain theirs.
 * The structs are those behind cl_context and the rest, so OpenCL's headers are optional. */

struct _cl_context;
struct _cl_device_id;
struct _cl_command_queue;
struct _cl_mem;

AclStatus AclGetClContext(AclContext ctx, struct _cl_context **opencl_context);
/* AclUnsupportedConfig while objects that were made in the context live. */
AclStatus AclSetClContext(AclContext ctx, struct _cl_context *opencl_context);
AclStatus AclGetClDevice(AclContext ctx, struct _cl_device_id **opencl_device);
AclStatus AclGetClQueue(AclQueue queue, struct _cl_command_queue **opencl_queue);
AclStatus AclSetClQueue(AclQueue queue, struct _cl_command_queue *opencl_queue);
/* Null for a tensor without memory. It must not be mapped. */
AclStatus AclGetClMem(AclTensor tensor, struct _cl_mem **opencl_mem);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
