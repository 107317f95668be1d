"""The C API through ctypes, with the layouts and numbers of Arm Compute Library's headers."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, byref, c_int32, c_int64, c_size_t, c_uint64, c_void_p

import numpy as np

import acl_cy as acl

SUCCESS, RUNTIME_ERROR, OUT_OF_MEMORY, _, UNSUPPORTED_TARGET, INVALID_TARGET = range(6)
INVALID_ARGUMENT, UNSUPPORTED_CONFIG, INVALID_STATE = range(6, 9)
CPU, OPENCL = 0, 1
SRC, SRC_1, DST, SRC_VEC = 0, 1, 30, 256
VALIDATE = c_void_p(-1)
TYPES = {"uint8": 1, "int8": 2, "uint16": 3, "int16": 4, "uint32": 5, "int32": 6}
TYPES |= {"float16": 7, "bfloat16": 8, "float32": 9}
TYPES |= {"uint64": 256, "int64": 257, "float64": 258, "bool": 259}

lib = ctypes.CDLL(acl.get_library())
lib.AclGetLastError.restype = ctypes.c_char_p


def struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Alloc = CFUNCTYPE(c_void_p, c_void_p, c_size_t)
AlignedAlloc = CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_size_t)
Free = CFUNCTYPE(None, c_void_p, c_void_p)
Allocator = struct(
    alloc=Alloc, free=Free, aligned_alloc=AlignedAlloc, aligned_free=Free, user_data=c_void_p
)
ContextOptions = struct(
    mode=c_int32,
    capabilities=c_uint64,
    enable_fast_math=ctypes.c_bool,
    kernel_config_file=ctypes.c_char_p,
    max_compute_units=c_int32,
    allocator=POINTER(Allocator),
)
QueueOptions = struct(mode=c_int32, compute_units=c_int32)
Descriptor = struct(
    ndims=c_int32,
    shape=POINTER(c_int32),
    data_type=c_int32,
    strides=POINTER(c_int64),
    boffset=c_int64,
)
CastDescriptor = struct(policy=c_int32, rounding=c_int32)
ActivationDescriptor = struct(
    type=c_int32, a=ctypes.c_float, b=ctypes.c_float, inplace=ctypes.c_bool
)
Axis = struct(axis=c_int32)


def array_of(kind, items):
    return (kind * len(items))(*items)


def last_error():
    return lib.AclGetLastError().decode()


def ok(status):
    assert status == SUCCESS, last_error()


def get(function, subject, kind=c_void_p):
    out = kind()
    ok(function(subject, byref(out)))
    return out


def create(function, *arguments):
    handle = c_void_p()
    ok(function(byref(handle), *arguments))
    return handle


def describe(shape, dtype="float32", strides=None, offset=0):
    """The shape is fastest first."""
    strides = strides and array_of(c_int64, strides)
    return Descriptor(len(shape), array_of(c_int32, shape), TYPES[dtype], strides, offset)


def like(array):
    return describe(array.shape[::-1], array.dtype.name)


class Session:
    """A context and a queue, with tensors going in and out as arrays."""

    def __init__(self, target, context_options=None, queue_options=None):
        self.target = target
        self.ctx = create(lib.AclCreateContext, target, context_options)
        self.queue = create(lib.AclCreateQueue, self.ctx, queue_options)

    def tensor(self, descriptor=None, allocate=True):
        return create(lib.AclCreateTensor, self.ctx, byref(descriptor or describe((3,))), allocate)

    def upload(self, array, descriptor=None):
        tensor = self.tensor(descriptor or like(array))
        address = get(lib.AclMapTensor, tensor)
        ctypes.memmove(address, array.tobytes(), array.nbytes)
        ok(lib.AclUnmapTensor(tensor, address))
        return tensor

    def download(self, tensor, dtype):
        address = get(lib.AclMapTensor, tensor)
        data = ctypes.string_at(address, get(lib.AclGetTensorSize, tensor, c_uint64).value)
        ok(lib.AclUnmapTensor(tensor, address))
        return np.frombuffer(data, dtype)

    def pack(self, tensors):
        pack = create(lib.AclCreateTensorPack, self.ctx)
        ok(pack_all(pack, tensors))
        return pack

    def cast(self, src, dst, *how):
        return create(lib.AclCast, self.ctx, byref(src), byref(dst), CastDescriptor(*how))

    def run(self, operator, tensors):
        return lib.AclRunOperator(operator, self.queue, self.pack(tensors))


def pack_all(pack, tensors):
    handles, slots = array_of(c_void_p, list(tensors.values())), array_of(c_int32, list(tensors))
    return lib.AclPackTensors(pack, handles, slots, c_size_t(len(tensors)))
