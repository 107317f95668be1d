"""What the tensors of every backend share, and the pack that hands them to an operator."""

from collections.abc import Mapping

from libc.stdint cimport INT32_MAX, INT32_MIN

from acl_cy._native.core.layout cimport is_configured
from acl_cy._native.core.tensor_info cimport SubTensorInfo
from acl_cy._native.core.values cimport QuantizationInfo, in_range


cdef class BaseTensor(ITensor):
    """A TensorInfo and, once it is allocated or imported, the memory that the info describes."""

    def __cinit__(self):
        self.info = TensorInfo.__new__(TensorInfo)

    cdef int set_info(self, ITensorInfo info) except -1:
        """Take a resizable copy of `info`."""
        cdef TensorInfo copy = ITensorInfo.clone(info)
        copy.release()
        self.own_info("init").require_resizable("info")
        self.info = copy
        return 0

    cdef int set_parent(self, BaseTensor parent, object shape, object coords,
                        bint extend_parent) except -1:
        """Become a view of a box of `parent`."""
        info = SubTensorInfo(parent.info, shape, coords, extend_parent)
        self.info = info
        self.parent = memory_holder(parent)
        self.backend = parent.backend
        return 0

    cdef TensorInfo own_info(self, str action):
        if self.parent is not None:
            raise ValueError(f"{action}: a sub-tensor has no memory of its own; use its parent")
        return <TensorInfo>self.info

    cdef int64_t bytes_needed(self, str action) except -1:
        """The size of the buffer that the info describes. Raises if it does not describe one."""
        cdef TensorInfo info = self.own_info(action)
        if not is_configured(&info.value) or info.value.data_type == c.UNKNOWN:
            raise ValueError(f"{action}: the tensor needs a shape and a data type, but has "
                             f"{info!r}; set them, or configure a function with it as the output")
        return info.size

    cdef int attach(self, object memory, void* buffer, int64_t size, bint read_only) except -1:
        """Use the `size` bytes at `buffer`, which `memory` keeps alive, and fix the layout."""
        cdef int64_t needed = self.bytes_needed("import_memory")
        cdef TensorInfo info = <TensorInfo>self.info
        if size < needed:
            raise ValueError(f"import_memory: the memory has {size} bytes, but {info!r} needs "
                             f"{needed}")
        info.allocated = True
        info.resizable = False
        self.buffer = buffer
        self.read_only = read_only
        self.memory = memory
        return 0

    cdef object describe(self, c.TensorInfo* info):
        dtype = self.info.dtype
        self.info.describe(info)
        return dtype

    cdef object bind(self, c.TensorInfo* info, c.PackEntry* entry):
        cdef BaseTensor holder = memory_holder(self)
        cdef QuantizationInfo quantization = self.info.describe(info)
        memory = holder.memory
        if memory is None:
            raise ValueError("the tensor has no memory; call allocate() or import_memory() first")
        if self.info.root() is not holder.info or not is_configured(info):
            raise ValueError("the sub-tensor has no shape, or its parent was given a new info")
        entry.buffer = holder.buffer
        entry.is_const = holder.read_only
        return (memory, quantization) if info.quantization.scale_count else memory

    def init(self, ITensorInfo info not None):
        """Describe a tensor that has no memory yet with a copy of `info`. Returns self."""
        self.set_info(info)
        return self

    def free(self):
        """Let go of the memory and become resizable. Views of the memory keep it alive."""
        cdef TensorInfo info = self.own_info("free")
        # Dropping the memory may run any code, so it waits until the tensor is consistent.
        _memory, self.memory = self.memory, None
        info.release()

    @property
    def is_allocated(self):
        """Whether the tensor has memory, allocated or imported."""
        return memory_holder(self).memory is not None

    @property
    def shape(self):
        """The sizes in NumPy's order, as a tuple; None until they are configured."""
        shape = self.info.tensor_shape
        return shape[::-1] if shape.is_configured else None

    @property
    def ndim(self):
        """The number of dimensions."""
        return self.info.num_dimensions

    @property
    def dtype(self):
        """The NumPy type of an element; None until it is known."""
        return self.info.dtype

    def __repr__(self):
        state = "" if self.is_allocated else ", unallocated"
        return f"<{type(self).__name__} shape={self.shape}, {self.info.data_type!r}{state}>"


cdef BaseTensor as_tensor(object candidate, str role):
    """Refuse anything else, with the way to convert it."""
    if isinstance(candidate, BaseTensor):
        return <BaseTensor>candidate
    raise TypeError(f"{role} is a {type(candidate).__name__}; it must be a tensor. Wrap an array "
                    "with acl_cy.runtime.Tensor.from_numpy(x), or upload it with "
                    "acl_cy.cl.to_device(x)")


def info_of(tensor, str role):
    """A tensor's info. `role` starts the error message for anything else."""
    return as_tensor(tensor, role).info


def require_info(candidate, str role):
    """`candidate`, if it is an info. `role` starts the error message for anything else."""
    if isinstance(candidate, ITensorInfo):
        return candidate
    hint = "; pass its .info" if isinstance(candidate, BaseTensor) else ""
    raise TypeError(f"{role} is a {type(candidate).__name__}; it must be a TensorInfo{hint}")


cdef class TensorPack:
    """The tensors for one run of an operator, by slot. The pack keeps them alive.

    Parameters
    ----------
    tensors : mapping of slot to tensor, or iterable of such pairs

    Examples
    --------
    >>> from acl_cy.core import ACL_DST, ACL_SRC, TensorPack
    >>> from acl_cy.runtime import Tensor
    >>> pack = TensorPack({ACL_DST: Tensor()})
    >>> pack.add_const_tensor(ACL_SRC, Tensor())
    >>> len(pack), pack.get_tensor(ACL_SRC)
    (2, None)
    """

    def __cinit__(self, tensors=()):
        self.tensors = {}
        self.const_slots = set()
        for slot, tensor in tensors.items() if isinstance(tensors, Mapping) else tensors:
            self.add_tensor(slot, tensor)

    def add_tensor(self, slot, tensor):
        """Put a tensor in a slot, in place of any that is there."""
        key = as_slot(slot)
        self.tensors[key] = as_tensor(tensor, f"TensorPack: slot {key}")
        self.const_slots.discard(key)

    def add_const_tensor(self, slot, tensor):
        """As `add_tensor`, but operators may only read it."""
        self.add_tensor(slot, tensor)
        self.const_slots.add(as_slot(slot))

    def get_tensor(self, slot):
        """The tensor in a slot; None if it is empty or const."""
        return None if slot in self.const_slots else self.tensors.get(slot)

    def get_const_tensor(self, slot):
        """The tensor in a slot, const or not; None if it is empty."""
        return self.tensors.get(slot)

    def remove_tensor(self, slot):
        """Empty a slot, if it is not empty already."""
        self.tensors.pop(slot, None)
        self.const_slots.discard(slot)

    @property
    def size(self):
        """The number of slots in use."""
        return len(self.tensors)

    @property
    def empty(self):
        """Whether no slot is in use."""
        return not self.tensors

    def __len__(self):
        return len(self.tensors)

    def __iter__(self):
        return iter(self.tensors.items())

    def __contains__(self, slot):
        return slot in self.tensors

    def __eq__(self, other):
        if not isinstance(other, TensorPack):
            return NotImplemented
        return self.__reduce__() == other.__reduce__()

    def __repr__(self):
        return f"TensorPack({self.tensors!r})"

    def __reduce__(self):
        return TensorPack, (dict(self.tensors),), sorted(self.const_slots)

    def __setstate__(self, const_slots):
        self.const_slots = set(const_slots)


cdef object as_slot(object slot):
    return in_range(slot, INT32_MIN, INT32_MAX, "TensorPack: the slot")
