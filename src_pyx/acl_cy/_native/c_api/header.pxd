"""Cython's view of include/acl.h, where the fields are explained."""

from libc.stdint cimport int32_t, int64_t


cdef extern from "acl.h" nogil:
    ctypedef void* AclContext
    ctypedef void* AclQueue
    ctypedef void* AclTensor
    ctypedef void* AclTensorPack
    ctypedef void* AclOperator
    ctypedef bint c_bool "bool"
    AclOperator* ARM_COMPUTE_VALIDATE_OPERATOR_SUPPORT

    struct _cl_context
    struct _cl_device_id
    struct _cl_command_queue
    struct _cl_mem

    ctypedef enum AclStatus:
        AclSuccess, AclRuntimeError, AclOutOfMemory, AclUnsupportedTarget, AclInvalidTarget
        AclInvalidArgument, AclUnsupportedConfig, AclInvalidObjectState

    ctypedef enum AclTarget:
        AclCpu, AclGpuOcl

    ctypedef enum AclImportMemoryType:
        AclHostPtr

    enum:
        AclPreferFastRerun, AclPreferFastStart
        AclTuningModeNone, AclRapid, AclNormal, AclExhaustive
        AclUInt8, AclInt8, AclUInt16, AclInt16, AclUint32, AclInt32, AclUInt64, AclInt64
        AclFloat16, AclBFloat16, AclFloat32, AclFloat64, AclBool
        AclSaturate, AclWrap
        AclRoundToZero, AclRoundToNearestEven

    ctypedef struct AclVersion:
        pass

    ctypedef struct AclAllocator:
        void* (*alloc)(void* user_data, size_t size) noexcept nogil
        void (*free)(void* user_data, void* ptr) noexcept nogil
        void* (*aligned_alloc)(void* user_data, size_t size, size_t alignment) noexcept nogil
        void (*aligned_free)(void* user_data, void* ptr) noexcept nogil
        void* user_data

    ctypedef struct AclContextOptions:
        int mode
        int32_t max_compute_units
        AclAllocator* allocator

    ctypedef struct AclQueueOptions:
        int mode
        int32_t compute_units

    ctypedef struct AclTensorDescriptor:
        int32_t ndims
        int32_t* shape
        int data_type
        int64_t* strides
        int64_t boffset

    ctypedef struct AclActivationDescriptor:
        int type
        float a
        float b

    ctypedef struct AclCastDescriptor:
        int policy
        int rounding

    ctypedef struct AclGatherDescriptor:
        int32_t axis

    ctypedef struct AclConcatenateDescriptor:
        int32_t axis
