"""The C API between its pointers and its objects. Addresses and handles arrive as integers."""

from acl_cy._c_api import objects
from acl_cy._native.bindings.cast import CastLowering
from acl_cy._native.bindings.concatenate import ConcatenateLowering
from acl_cy._native.bindings.gather import GatherLowering
from acl_cy._native.c_api.host import Allocator
from acl_cy._native.operators.layers import ActivationLowering
from acl_cy.core import (
    ActivationFunction,
    ActivationLayerInfo,
    ConvertPolicy,
    DataType,
    RoundingPolicy,
)

from cpython.exc cimport PyErr_SetInterrupt
from libc.stdint cimport int32_t, int64_t, uint64_t, uintptr_t
from libc.stdlib cimport malloc

from acl_cy._native.c_api.handles cimport add, find, remove
from acl_cy._native.c_api.header cimport *
from acl_cy._native.core.types cimport MAX_DIMS

cdef enum:
    MAX_LIST = 1 << 24  # A longer one is more likely a negative count.

cdef type Context = objects.Context, Queue = objects.Queue, Tensor = objects.Tensor
cdef type Pack = objects.Pack, Operator = objects.Operator

cdef dict CALLS = globals()
cdef list STATUSES = [
    (objects.UnsupportedTargetError, AclUnsupportedTarget),
    (objects.InvalidTargetError, AclInvalidTarget),
    (objects.UnsupportedConfigError, AclUnsupportedConfig),
    (objects.InvalidStateError, AclInvalidObjectState),
    (MemoryError, AclOutOfMemory),
    ((TypeError, ValueError, IndexError, OverflowError), AclInvalidArgument),
    (BaseException, AclRuntimeError),
]
cdef dict DATA_TYPES = {
    AclUInt8: DataType.U8, AclInt8: DataType.S8, AclUInt16: DataType.U16, AclInt16: DataType.S16,
    AclUint32: DataType.U32, AclInt32: DataType.S32, AclUInt64: DataType.U64,
    AclInt64: DataType.S64, AclFloat16: DataType.F16, AclBFloat16: DataType.BFLOAT16,
    AclFloat32: DataType.F32, AclFloat64: DataType.F64, AclBool: DataType.BOOL,
}
cdef dict TYPE_NUMBERS = {data_type: number for number, data_type in DATA_TYPES.items()}
cdef dict POLICIES = {AclSaturate: ConvertPolicy.SATURATE, AclWrap: ConvertPolicy.WRAP}
cdef dict ROUNDINGS = {AclRoundToZero: RoundingPolicy.TO_ZERO,
                       AclRoundToNearestEven: RoundingPolicy.TO_NEAREST_EVEN}
# AclActivationType has None and then the identity first, and the rest in the same order.
cdef dict ACTIVATIONS = dict(enumerate([
    None, ActivationFunction.IDENTITY,
    *[function for function in ActivationFunction if function != ActivationFunction.IDENTITY]]))


def dispatch(str name, tuple arguments):
    """Make a call. Returns None, or its status and message."""
    try:
        CALLS[name](*arguments)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            PyErr_SetInterrupt()  # C cannot pass it on, so Python will raise it again.
        message = (str(error) or type(error).__name__).removeprefix(f"{name}: ")
        for kind, status in STATUSES:
            if isinstance(error, kind):
                return status, message.encode(errors="replace").replace(b"\0", b"")


cdef void* pointer(uintptr_t address, str argument) except NULL:
    if address == 0:
        raise ValueError(f"{argument} is null")
    return <void*>address


cdef int store(uintptr_t out, str argument, uint64_t value) except -1:
    (<uint64_t*>pointer(out, argument))[0] = value
    return 0


cdef int publish(uintptr_t out, str argument, object target) except -1:
    pointer(out, argument)
    return store(out, argument, add(target))


cdef int require_enum(int value, object known, str argument, str kind) except -1:
    if value not in known:
        raise ValueError(f"{argument} is {value}; it must be an {kind}")
    return 0


cdef size_t list_length(size_t length, str argument) except? 0:
    if length > MAX_LIST:
        raise ValueError(f"{argument} is {length}; the limit is {MAX_LIST}")
    return length


cdef object read_descriptor(uintptr_t address, str argument):
    cdef const AclTensorDescriptor* desc = <AclTensorDescriptor*>pointer(address, argument)
    cdef int rank = desc.ndims, d
    require_enum(desc.data_type, DATA_TYPES, f"the data_type of {argument}", "AclDataType")
    if not 0 <= rank <= MAX_DIMS:
        raise ValueError(f"the ndims of {argument} is {rank}; it must be from 0 to {MAX_DIMS}")
    if rank:
        pointer(<uintptr_t>desc.shape, f"the shape of {argument}")
    return objects.Descriptor(
        tuple([desc.shape[d] for d in range(rank)]), DATA_TYPES[desc.data_type],
        tuple([desc.strides[d] for d in range(rank)]) if desc.strides else None, desc.boffset)


def AclCreateContext(uintptr_t out, int target, uintptr_t address):
    cdef const AclContextOptions* options = <AclContextOptions*>address
    if target != AclCpu and target != AclGpuOcl:
        raise objects.UnsupportedTargetError(f"target is {target}; it must be AclCpu or AclGpuOcl")
    if options:
        require_enum(options.mode, (AclPreferFastRerun, AclPreferFastStart), "mode",
                     "AclExecutionMode")
    if target == AclGpuOcl:
        from acl_cy._c_api.opencl import CLContext

        context = CLContext()
    elif options:
        allocator = Allocator(<uintptr_t>options.allocator) if options.allocator else None
        context = Context(options.max_compute_units, allocator)
    else:
        context = Context()
    publish(out, "ctx", context)


def AclDestroyContext(uint64_t ctx):
    remove(ctx, Context, "ctx")


def AclCreateQueue(uintptr_t out, uint64_t ctx, uintptr_t address):
    context = find(ctx, Context, "ctx")
    cdef AclQueueOptions options = AclQueueOptions(AclTuningModeNone, 0)
    if address:
        options = (<AclQueueOptions*>address)[0]
    require_enum(options.mode, (AclTuningModeNone, AclRapid, AclNormal, AclExhaustive), "mode",
                 "AclTuningMode")
    publish(out, "queue", context.new_queue(options.compute_units,
                                            options.mode != AclTuningModeNone))


def AclQueueFinish(uint64_t queue):
    find(queue, Queue, "queue").finish()


def AclDestroyQueue(uint64_t queue):
    remove(queue, Queue, "queue")


def AclCreateTensor(uintptr_t out, uint64_t ctx, uintptr_t desc, bint allocate):
    tensor = find(ctx, Context, "ctx").new_tensor(read_descriptor(desc, "desc"))
    if allocate:
        tensor.allocate()
    publish(out, "tensor", tensor)


def AclMapTensor(uint64_t tensor, uintptr_t out):
    found = find(tensor, Tensor, "tensor")
    pointer(out, "handle")
    store(out, "handle", found.map())


def AclUnmapTensor(uint64_t tensor):
    find(tensor, Tensor, "tensor").unmap()


def AclTensorImport(uint64_t tensor, uintptr_t address, int kind):
    found = find(tensor, Tensor, "tensor")
    require_enum(kind, (AclHostPtr,), "type", "AclImportMemoryType")
    if address == 0:
        raise RuntimeError("handle is null; it must point to the memory to import")
    found.import_memory(address)


def AclGetTensorSize(uint64_t tensor, uintptr_t out):
    store(out, "size", find(tensor, Tensor, "tensor").size)


def AclGetTensorDescriptor(uint64_t tensor, uintptr_t out):
    shape, data_type, strides, offset = find(tensor, Tensor, "tensor").descriptor
    cdef AclTensorDescriptor* desc = <AclTensorDescriptor*>pointer(out, "desc")
    cdef int32_t* block = <int32_t*>malloc(MAX_DIMS * (sizeof(int32_t) + sizeof(int64_t)))
    if block == NULL:
        raise MemoryError("no memory for the shape")
    desc.ndims, desc.data_type, desc.boffset = len(shape), TYPE_NUMBERS[data_type], offset
    desc.shape = block
    desc.strides = NULL if strides is None else <int64_t*>(block + <int>MAX_DIMS)
    for d in range(desc.ndims):
        desc.shape[d] = shape[d]
        if desc.strides:
            desc.strides[d] = strides[d]


def AclDestroyTensor(uint64_t tensor):
    remove(tensor, Tensor, "tensor").unmap_all()


def AclCreateTensorPack(uintptr_t out, uint64_t ctx):
    publish(out, "pack", Pack(find(ctx, Context, "ctx")))


def AclPackTensor(uint64_t pack, uint64_t tensor, int32_t slot):
    find(pack, Pack, "pack").add({slot: find(tensor, Tensor, "tensor")})


def AclPackTensors(uint64_t pack, uintptr_t tensors, uintptr_t slots, size_t count):
    found = find(pack, Pack, "pack")
    cdef dict entries = {}
    cdef size_t i
    for i in range(list_length(count, "num_tensors")):
        tensor = find((<uint64_t*>pointer(tensors, "tensors"))[i], Tensor, f"tensors[{i}]")
        entries[(<int32_t*>pointer(slots, "slot_ids"))[i]] = tensor
    found.add(entries)


def AclDestroyTensorPack(uint64_t pack):
    remove(pack, Pack, "pack")


cdef int make_operator(uintptr_t out, str name, uint64_t ctx, object lowering,
                       dict descriptors) except -1:
    """`descriptors` holds their addresses by name, in the order of the lowering's slots."""
    context = find(ctx, Context, "ctx")
    operator = Operator(context, name, lowering,
                        {argument: read_descriptor(address, argument).info()
                         for argument, address in descriptors.items()})
    if <AclOperator*>out != ARM_COMPUTE_VALIDATE_OPERATOR_SUPPORT:
        operator.prepare()
        publish(out, "op", operator)
    return 0


def AclActivation(uintptr_t out, uint64_t ctx, src, dst, int kind, a, b):
    require_enum(kind, ACTIVATIONS, "type", "AclActivationType")
    lowering = ActivationLowering(ActivationLayerInfo(ACTIVATIONS[kind], a, b))
    make_operator(out, "AclActivation", ctx, lowering, {"src": src, "dst": dst})


def AclCast(uintptr_t out, uint64_t ctx, src, dst, int policy, int rounding):
    require_enum(policy, POLICIES, "policy", "AclConvertPolicy")
    require_enum(rounding, ROUNDINGS, "rounding", "AclRoundingPolicy")
    make_operator(out, "AclCast", ctx, CastLowering(POLICIES[policy], ROUNDINGS[rounding]),
                  {"src": src, "dst": dst})


def AclGather(uintptr_t out, uint64_t ctx, src, indices, dst, axis):
    make_operator(out, "AclGather", ctx, GatherLowering(axis),
                  {"src": src, "indices": indices, "dst": dst})


def AclConcatenate(uintptr_t out, uint64_t ctx, srcs, size_t count, dst, axis):
    inputs = {f"srcs[{i}]": srcs + i * sizeof(AclTensorDescriptor)
              for i in range(list_length(count, "num_srcs"))}
    make_operator(out, "AclConcatenate", ctx, ConcatenateLowering(count, axis),
                  {**inputs, "dst": dst})


def AclRunOperator(uint64_t op, uint64_t queue, uint64_t pack):
    find(op, Operator, "op").run(find(queue, Queue, "queue"), find(pack, Pack, "pack"))


def AclDestroyOperator(uint64_t op):
    remove(op, Operator, "op")


cdef object find_on_device(uint64_t handle, type kind, str argument):
    target = find(handle, kind, argument)
    if type(target) is kind:  # OpenCL's objects are of subclasses.
        raise objects.InvalidTargetError(f"{argument} belongs to AclCpu; it must be AclGpuOcl's")
    return target


def AclGetClContext(uint64_t ctx, uintptr_t out):
    store(out, "opencl_context", find_on_device(ctx, Context, "ctx").backend.context.int_ptr)


def AclSetClContext(uint64_t ctx, uintptr_t address):
    find_on_device(ctx, Context, "ctx").adopt(<uintptr_t>pointer(address, "opencl_context"))


def AclGetClDevice(uint64_t ctx, uintptr_t out):
    store(out, "opencl_device", find_on_device(ctx, Context, "ctx").backend.device.int_ptr)


def AclGetClQueue(uint64_t queue, uintptr_t out):
    store(out, "opencl_queue", find_on_device(queue, Queue, "queue").queue.int_ptr)


def AclSetClQueue(uint64_t queue, uintptr_t address):
    find_on_device(queue, Queue, "queue").adopt(<uintptr_t>pointer(address, "opencl_queue"))


def AclGetClMem(uint64_t tensor, uintptr_t out):
    store(out, "opencl_mem", find_on_device(tensor, Tensor, "tensor").memory_object())
