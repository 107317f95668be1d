"""The native part of CLTensor."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport uintptr_t

from acl_cy._native.cl.driver cimport refuse_after_fork
from acl_cy._native.core.dtypes cimport describe_dtype
from acl_cy._native.core.tensor_info cimport ITensorInfo, TensorInfo
from acl_cy._native.runtime.backend cimport Backend
from acl_cy._native.runtime.interop cimport as_array
from acl_cy._native.runtime.pool cimport empty_array
from acl_cy._native.runtime.tensor cimport memory_holder

cnp.import_array()


cdef class DeviceTensor(BaseTensor):
    """A tensor whose memory is a Storage, which is also what its pack entries point to."""

    cdef int hold(self, Storage storage, c.int64_t origin, bint read_only) except -1:
        self.attach(storage, <void*>storage, storage.size - origin, read_only)
        self.origin = origin
        return 0

    cdef object bind(self, c.TensorInfo* info, c.PackEntry* entry):
        owner = BaseTensor.bind(self, info, entry)
        if (<Storage>entry.buffer).map_count:
            raise ValueError("the tensor is mapped; unmap() it first")
        info.offset += (<DeviceTensor>memory_holder(self)).origin
        return owner

    @property
    def _backend(self):
        return self.backend

    def _start(self, Backend backend not None, ITensorInfo info):
        self.backend = backend
        if info is not None:
            self.set_info(info)

    def _start_within(self, DeviceTensor parent not None, shape, coords, bint extend_parent):
        self.set_parent(parent, shape, coords, extend_parent)

    def _bytes_needed(self, str action):
        return self.bytes_needed(action)

    def _hold(self, Storage storage not None, bint read_only):
        self.hold(storage, 0, read_only)

    def _adopt(self, Storage storage not None, cnp.dtype dtype not None, tuple shape, tuple strides,
               c.int64_t offset, bint read_only, ITensorInfo like):
        """Become a view of `storage`, in NumPy's terms, whose values mean what `like`'s do."""
        cdef TensorInfo info = self.own_info("view")
        cdef c.TensorInfo layout
        cdef int d
        if len(shape) > c.MAX_DIMS:
            raise ValueError(f"the tensor would have {len(shape)} dimensions; the limit is "
                             f"{c.MAX_DIMS}")
        if len(strides) != len(shape) or min(shape, default=0) < 0:
            raise ValueError(f"shape {shape} and strides {strides} do not describe a tensor")
        describe_type(&layout, dtype, "view")
        if like is not None:
            layout.data_type = like.root().value.data_type
            info.set_quantization_info(like.quantization_info).set_data_layout(like.data_layout)
        layout.shape.rank = len(shape)
        for d in range(layout.shape.rank):
            layout.shape.sizes[d], layout.strides.bytes[d] = shape[-1 - d], strides[-1 - d]
        info.adopt(&layout, dtype)
        cdef c.int64_t origin = offset - info.value.offset if info.size else 0
        if origin < 0 or origin > storage.size - info.size:
            raise ValueError(f"shape {shape}, strides {strides} and offset {offset} reach outside "
                             f"the buffer's {storage.size} bytes")
        self.hold(storage, origin, read_only)

    def _locate(self):
        """The Storage, shape, strides, offset of the first element, and whether it is read-only."""
        cdef c.TensorInfo info
        cdef c.PackEntry entry
        refuse_after_fork()
        _owner = BaseTensor.bind(self, &info, &entry)
        shape = tuple([info.shape.sizes[d] for d in reversed(range(info.shape.rank))])
        strides = tuple([info.strides.bytes[d] for d in reversed(range(info.shape.rank))])
        offset = info.offset + (<DeviceTensor>memory_holder(self)).origin
        return <Storage>entry.buffer, shape, strides, offset, entry.is_const


cdef int describe_type(c.TensorInfo* info, cnp.dtype dtype, str role) except -1:
    describe_dtype(info, dtype)
    if info.data_type == c.UNKNOWN or info.element_size == 0:
        raise TypeError(f"{role} has dtype {dtype}; only types of a fixed size, without Python "
                        "objects, are supported")
    return 0


def host_array(source, str role, bint may_copy):
    """Any input that the CPU's functions take, as an array that a tensor could hold."""
    cdef cnp.ndarray array = as_array(source, role, may_copy)
    cdef c.TensorInfo info
    describe_type(&info, array.dtype, role)
    if cnp.PyArray_NDIM(array) > c.MAX_DIMS:
        raise ValueError(f"{role} has {array.ndim} dimensions; the limit is {c.MAX_DIMS}")
    return array


def bytes_at(uintptr_t address, cnp.npy_intp size, owner, bint read_only):
    """Host memory as an array that keeps `owner` alive."""
    cdef cnp.ndarray array = cnp.PyArray_SimpleNewFromData(1, &size, cnp.NPY_UINT8, <void*>address)
    cnp.set_array_base(array, (owner,))
    if read_only:
        cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
    return array


def host_bytes(c.int64_t size):
    """Uninitialised bytes from the CPU's pool, whose pages are warm."""
    cdef cnp.dtype byte = np.dtype(np.uint8)
    cdef c.TensorInfo info
    describe_dtype(&info, byte)
    info.shape.rank, info.shape.sizes[0], info.strides.bytes[0] = 1, size, 1
    return empty_array(&info, byte)
