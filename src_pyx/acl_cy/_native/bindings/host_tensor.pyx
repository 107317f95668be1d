"""Tensor and SubTensor: tensors in the CPU's memory."""

import numpy as np

from acl_cy._native.bindings import host

cimport numpy as cnp
from cpython.buffer cimport PyObject_GetBuffer
from cpython.ref cimport Py_DECREF

cimport acl_cy._native.core.types as c
from acl_cy._native.core.arrays cimport view_of
from acl_cy._native.core.dtypes cimport describe_array
from acl_cy._native.core.layout cimport element_count
from acl_cy._native.core.tensor_info cimport ITensorInfo, TensorInfo
from acl_cy._native.core.values cimport BorderSize
from acl_cy._native.runtime.dlpack cimport export_dlpack
from acl_cy._native.runtime.interop cimport as_array
from acl_cy._native.runtime.pool cimport zeroed_bytes
from acl_cy._native.runtime.tensor cimport BaseTensor, memory_holder

cnp.import_array()

cdef enum:
    PICKLE_VERSION = 1


cdef class Tensor(BaseTensor):
    """A tensor in the CPU's memory: describe it, configure functions with it, then allocate it.

    It speaks the buffer protocol and DLPack. Nothing invalidates a view of its memory.

    Parameters
    ----------
    info : TensorInfo, optional
        Copied into `self.info`.

    Examples
    --------
    >>> from acl_cy.core import DataType, TensorInfo
    >>> from acl_cy.runtime import Tensor
    >>> tensor = Tensor(TensorInfo((3, 2), 1, DataType.U8))
    >>> tensor.allocate().numpy()
    array([[0, 0, 0],
           [0, 0, 0]], dtype=uint8)
    """

    def __cinit__(self):
        self.backend = host.HOST

    def __init__(self, ITensorInfo info=None):
        if info is not None:
            self.set_info(info)

    @staticmethod
    def from_numpy(array, *, data_type=None, quantization_info=None):
        """Share an array's memory, whatever its strides.

        Parameters
        ----------
        array : ndarray, PyTorch CPU tensor, or another DLPack or buffer object
        data_type : DataType, optional
            A quantized type that the array's dtype stores.
        quantization_info : QuantizationInfo, optional

        Examples
        --------
        >>> import numpy as np
        >>> from acl_cy.runtime import Tensor
        >>> Tensor.from_numpy(np.zeros((2, 3))).info.tensor_shape
        TensorShape(3, 2)
        """
        cdef Tensor tensor = Tensor.__new__(Tensor)
        share(tensor, as_array(array, "from_numpy: array", may_copy=False), "from_numpy")
        if data_type is not None:
            if TensorInfo(data_type=data_type).dtype != tensor.dtype.newbyteorder("="):
                raise TypeError(f"from_numpy: an array of {tensor.dtype} does not store "
                                f"{data_type!r}; convert it with acl_cy.cast first")
            (<TensorInfo>tensor.info).value.data_type = TensorInfo(data_type=data_type).data_type
        if quantization_info is not None:
            tensor.info.set_quantization_info(quantization_info)
        return tensor

    @staticmethod
    def from_dlpack(source):
        """Share the memory of any DLPack producer on the CPU, bfloat16 included."""
        if not hasattr(source, "__dlpack_device__"):
            raise TypeError(f"from_dlpack: source is a {type(source).__name__}, which does not "
                            "speak DLPack")
        return Tensor.from_numpy(as_array(source, "from_dlpack: source", may_copy=False))

    def allocate(self):
        """Give the tensor memory, filled with zeros, and fix its layout. Returns self."""
        cdef c.int64_t size = self.bytes_needed("allocate")
        if self.memory is not None:
            raise ValueError("allocate: the tensor has memory already; free() it first")
        cdef cnp.ndarray memory = zeroed_bytes(size)
        self.attach(memory, cnp.PyArray_DATA(memory), size, False)
        return self

    def import_memory(self, memory):
        """Use memory that exists, in place of any that the tensor has. Returns self.

        Parameters
        ----------
        memory : array or buffer object
            An array of the tensor's shape and type, with any strides, if the tensor is not padded.
            Otherwise at least `info.total_size` C-contiguous bytes, or values of the tensor's
            type, which are read as `info` describes.
        """
        cdef cnp.ndarray array = as_array(memory, "import_memory: memory", may_copy=False)
        self.bytes_needed("import_memory")
        cdef TensorInfo info = <TensorInfo>self.info, restored = info.copy()
        if array.dtype not in (self.dtype.base, np.uint8):
            raise TypeError(f"import_memory: the memory holds {array.dtype}, but the tensor holds "
                            f"{self.dtype.base}; it must hold that, or bytes")
        if array.dtype == self.dtype and np.shape(array) == self.shape and not info.has_padding:
            share(self, array, "import_memory")
            return self
        restored.release()
        if not cnp.PyArray_IS_C_CONTIGUOUS(array) or array.nbytes < restored.size:
            raise ValueError(f"import_memory: the memory has shape {np.shape(array)} and strides "
                             f"{(<object>array).strides}; {restored!r} needs {restored.size} "
                             "C-contiguous bytes")
        self.free()
        self.attach(array, cnp.PyArray_DATA(array), cnp.PyArray_NBYTES(array),
                    not cnp.PyArray_ISWRITEABLE(array))
        return self

    def numpy(self, *, bint padded=False):
        """A view of the elements, in NumPy's order. Channels add a last axis.

        With `padded`, the last two axes also take in `info.usable_padding`.
        """
        cdef cnp.dtype dtype = self.dtype
        cdef BorderSize padding = self.info.usable_padding if padded else None
        cdef c.TensorInfo info
        cdef c.PackEntry entry
        _owner = self.bind(&info, &entry)
        if dtype is None or dtype.itemsize != info.element_size:
            raise ValueError("numpy: another thread is changing the tensor")
        if padded and not padding.empty and element_count(&info.shape):
            info.shape.rank = max(info.shape.rank, 2 if padding.top or padding.bottom else 1)
            info.shape.sizes[0] += padding.left + padding.right
            info.shape.sizes[1] += padding.top + padding.bottom
            info.offset -= (padding.left * info.strides.bytes[0]
                            + padding.top * info.strides.bytes[1])
        return view_of(&info, entry.buffer, dtype, entry.is_const, memory_holder(self).memory)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.numpy(), dtype, copy=copy)

    def __getbuffer__(self, Py_buffer* buffer, int flags):
        # The export belongs to a view, so it outlives free(). It overwrites the None that Cython
        # has put in `buffer.obj`.
        PyObject_GetBuffer(self.numpy(), buffer, flags)
        Py_DECREF(None)

    def __dlpack__(self, **options):
        return export_dlpack(self.numpy(), options)

    def __dlpack_device__(self):
        return 1, 0

    def __reduce__(self):
        values = self.numpy(padded=True) if self.is_allocated else None
        return Tensor, (Tensor(self.info).info,), (PICKLE_VERSION, values)

    def __setstate__(self, state):
        version, values = state
        if version != PICKLE_VERSION:
            raise ValueError(f"this Tensor was pickled in format {version}, which is unknown here")
        if values is not None:
            self.allocate().numpy(padded=True)[...] = values


cdef int share(Tensor tensor, cnp.ndarray array, str action) except -1:
    """Make an array's elements the tensor's, in the array's own layout."""
    cdef TensorInfo info = tensor.own_info(action)
    cdef c.TensorInfo layout
    if cnp.PyArray_NDIM(array) > c.MAX_DIMS:
        raise ValueError(f"{action}: the array has {array.ndim} dimensions; the limit is "
                         f"{c.MAX_DIMS}")
    describe_array(&layout, array)
    if layout.data_type == c.UNKNOWN or layout.element_size == 0:
        raise TypeError(f"{action}: the array has dtype {array.dtype}; only types of a fixed size, "
                        "without Python objects, are supported")
    if info.value.data_type != c.UNKNOWN:
        layout.data_type = info.value.data_type  # It may be a quantized one.
    tensor.free()
    info.adopt(&layout, array.dtype)
    return tensor.attach(array, <char*>cnp.PyArray_DATA(array) - info.value.offset, info.size,
                         not cnp.PyArray_ISWRITEABLE(array))


cdef class SubTensor(Tensor):
    """A view of a box of another Tensor, which may get its memory later.

    The parameters are those of SubTensorInfo, with a Tensor as the parent.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy.runtime import SubTensor, Tensor
    >>> parent = Tensor.from_numpy(np.arange(6).reshape(2, 3))
    >>> SubTensor(parent, (2, 1), (1, 1)).numpy()
    array([[4, 5]])
    """

    def __init__(self, Tensor parent not None, tensor_shape, coords=(), bint extend_parent=False):
        self.set_parent(parent, tensor_shape, coords, extend_parent)
