"""TensorInfo and SubTensorInfo: all about a tensor but its memory."""

from functools import partial

import numpy as np

from acl_cy._enums import DataLayout, DataType

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport INT32_MAX

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.dimensions cimport (
    Coordinates,
    Strides,
    TensorShape,
    as_dimension,
    as_entries,
    require_addressable,
    wrap_shape,
)
from acl_cy._native.core.dtypes cimport as_dtype, describe_dtype, dtype_of
from acl_cy._native.core.layout cimport (
    byte_offset,
    clear_info,
    clear_shape,
    element_count,
    is_configured,
    same_sizes,
    set_dense_strides,
)
from acl_cy._native.core.values cimport LIMIT, in_range

cnp.import_array()

cdef BorderSize NO_PADDING = BorderSize()
cdef QuantizationInfo NO_QUANTIZATION = QuantizationInfo()
cdef object NCHW = DataLayout.NCHW


cdef inline c.TensorInfo described(ITensorInfo info) except *:
    cdef c.TensorInfo value
    info.describe(&value)
    return value


cdef class ITensorInfo:
    """What TensorInfo and SubTensorInfo share. Getters return copies; setters return self."""

    cdef TensorInfo root(self):
        """The info that decides the type and the strides."""
        raise TypeError("ITensorInfo is abstract; use TensorInfo or SubTensorInfo")

    cdef QuantizationInfo describe(self, c.TensorInfo* info):
        """Fill `info`, and return the owner of its lists."""
        return self.root().describe(info)

    cdef int reshape(self, const c.TensorShape* shape) except -1:
        return self.root().reshape(shape)

    @property
    def tensor_shape(self):
        """The TensorShape: NumPy's shape, reversed."""
        cdef c.TensorInfo info = described(self)
        return wrap_shape(&info.shape)

    @property
    def num_dimensions(self):
        """The rank."""
        return len(self.tensor_shape)

    def dimension(self, index):
        """The size of one dimension; 1 past the rank."""
        return self.tensor_shape[as_dimension(index, "dimension")]

    @property
    def data_type(self):
        """The DataType."""
        return DataType(self.root().value.data_type)

    @property
    def dtype(self):
        """The NumPy type of an element: a subarray type if it has channels, None if unknown."""
        cdef TensorInfo root = self.root()
        if root.value.data_type in (c.UNKNOWN, c.OPAQUE):
            return root.opaque_dtype
        cdef cnp.dtype dtype = dtype_of(root.value.data_type)
        if root.value.byte_swapped:
            dtype = dtype.newbyteorder()
        if root.value.element_size > dtype.itemsize:
            return np.dtype((dtype, (self.num_channels,)))
        return dtype

    @property
    def num_channels(self):
        """The number of values in one element."""
        cdef TensorInfo root = self.root()
        cdef int size = size_of(root.value.data_type)
        return root.value.element_size // size if size else 1

    @property
    def element_size(self):
        """The bytes in one element, with all of its channels."""
        return self.root().value.element_size

    @property
    def strides_in_bytes(self):
        """The Strides. A tensor of one dimension also has that of its padded row."""
        cdef TensorInfo root = self.root()
        cdef int rank = root.value.shape.rank
        if rank == 1 and root.origin == COMPUTED:
            rank = 2
        return Strides(as_entries(root.value.strides.bytes, rank))

    @property
    def offset_first_element_in_bytes(self):
        """Bytes from the start of the buffer to the first element."""
        return described(self).offset

    def offset_element_in_bytes(self, coordinates):
        """Bytes from the start of the buffer to an element, which may be in the padding."""
        at = Coordinates(coordinates)
        strides = self.strides_in_bytes
        if any(at[len(strides):]):
            raise IndexError(f"{at!r} has more dimensions than {self.tensor_shape!r}")
        return self.offset_first_element_in_bytes + sum([a * b for a, b in zip(at, strides)])

    @property
    def total_size(self):
        """The bytes in the buffer, padding included."""
        return self.root().size

    @property
    def padding(self):
        """The PaddingSize around each XY plane."""
        return self.root().border

    @property
    def usable_padding(self):
        """The padding that lies next to this tensor. For a view, that on the edges it touches."""
        return self.padding

    @property
    def has_padding(self):
        """Whether any side is padded."""
        return not self.padding.empty

    @property
    def valid_region(self):
        """The ValidRegion: at first, the whole tensor."""
        return self.region or ValidRegion((), self.tensor_shape)

    @property
    def quantization_info(self):
        """The QuantizationInfo."""
        return self.root().quantization

    @property
    def data_layout(self):
        """The DataLayout."""
        return self.root().layout

    @property
    def is_resizable(self):
        """Whether the layout may change. False while the tensor has memory."""
        return self.root().resizable

    @property
    def lock_paddings(self):
        """Whether `extend_padding` is forbidden."""
        return self.root().paddings_locked

    @property
    def are_values_constant(self):
        """Whether operators may keep what they read from the tensor between runs."""
        return self.root().constant

    def set_tensor_shape(self, shape):
        """Keep the padding, recompute the strides, and make the whole tensor valid."""
        cdef TensorShape checked = TensorShape(shape)
        self.reshape(&checked.value)
        self.region = None
        return self

    def set_data_type(self, data_type):
        """Set a DataType or a NumPy type. With memory, it must be one of the same size."""
        self.root().retype(data_type, self.num_channels)
        return self

    def set_num_channels(self, num_channels):
        """Set the number of values in an element, and recompute the strides."""
        self.root().retype(type_argument(self.root()), num_channels)
        return self

    def set_type_like(self, ITensorInfo other not None):
        """Take another info's type and channels."""
        self.root().retype(type_argument(other.root()), other.num_channels)
        return self

    def set_quantization_info(self, QuantizationInfo quantization_info not None):
        """Say what the stored integers mean."""
        cdef TensorInfo root = self.root()
        root.value.quantization = quantization_info.value
        root.quantization = quantization_info
        return self

    def set_data_layout(self, data_layout):
        """Say what the dimensions mean. Nothing moves."""
        self.root().layout = DataLayout(data_layout)
        return self

    def set_valid_region(self, ValidRegion valid_region not None):
        """Say which elements hold meaningful values. They must lie inside the tensor."""
        shape = self.tensor_shape
        for d in range(c.MAX_DIMS):
            if valid_region.start(d) < 0 or valid_region.end(d) > shape[d]:
                raise ValueError(f"set_valid_region: {valid_region!r} reaches outside {shape!r}")
        self.region = None if valid_region.shape == shape else valid_region
        return self

    def set_is_resizable(self, bint is_resizable):
        """Forbid or allow changes to the layout."""
        if is_resizable and self.root().allocated:
            raise ValueError("set_is_resizable: the tensor has memory; free() it first")
        self.root().resizable = is_resizable
        return self

    def set_lock_paddings(self, bint flag):
        """Forbid or allow `extend_padding`."""
        self.root().paddings_locked = flag
        return self

    def set_are_values_constant(self, bint are_values_constant):
        """Promise that the values will not change once an operator has run on them."""
        self.root().constant = are_values_constant
        return self

    def extend_padding(self, padding):
        """Grow each side to at least that of `padding`. Returns whether any grew."""
        cdef TensorInfo root = self.root()
        cdef BorderSize grown = BorderSize(*map(max, root.border, BorderSize(padding)))
        if grown == root.border:
            return False
        if root.paddings_locked:
            raise ValueError("extend_padding: the paddings are locked")
        root.lay_out(&root.value.shape, root.value.element_size, grown)
        return True

    def auto_padding(self):
        """Pad enough for any of ACL's classic kernels. Returns whether any side grew."""
        cdef int rank = self.num_dimensions
        cdef int rows = 4 if rank > 1 else 0
        return rank > 0 and self.extend_padding((rows, 36, rows, 4))

    def reset_padding(self):
        """Remove the padding."""
        cdef TensorInfo root = self.root()
        if self.has_padding:
            root.lay_out(&root.value.shape, root.value.element_size, NO_PADDING)
        return self

    def clone(self):
        """An independent TensorInfo. A view's has its parent's type and its own shape."""
        cdef TensorInfo root = self.root(), clone = root.copy()
        cdef c.TensorInfo info = described(self)
        if root is not self:
            clone.resizable = True
            clone.lay_out(&info.shape, info.element_size, self.usable_padding)
            clone.resizable = root.resizable
            clone.region = self.region
        return clone


cdef class TensorInfo(ITensorInfo):
    """A tensor's shape, type, quantization and layout in memory.

    Parameters
    ----------
    tensor_shape : TensorShape or sequence of int, optional
        Fastest dimension first. Leave an output's out for `configure` to fill in.
    num_channels : int
        Values in one element.
    data_type : DataType or dtype-like
    quantization_info : QuantizationInfo, optional
    data_layout : DataLayout
    padding : PaddingSize, or its arguments
    strides_in_bytes, offset_first_element_in_bytes, total_size : optional
        An explicit layout, in place of padding. Every element must lie inside `total_size` bytes,
        which by default is just enough.
    valid_region, are_values_constant, lock_paddings, is_resizable : optional
        As their setters.

    Examples
    --------
    >>> from acl_cy.core import DataType, TensorInfo
    >>> info = TensorInfo((10, 4), 1, DataType.U8)
    >>> info.extend_padding((0, 6, 0, 0))
    True
    >>> info.strides_in_bytes, info.total_size
    (Strides(1, 16), 64)
    """

    def __cinit__(self):
        clear_info(&self.value, c.UNKNOWN, 0)
        self.border = NO_PADDING
        self.quantization = NO_QUANTIZATION
        self.layout = NCHW
        self.resizable = True

    def __init__(self, tensor_shape=None, num_channels=1, data_type=DataType.UNKNOWN,
                 quantization_info=None, data_layout=DataLayout.NCHW, *, padding=0,
                 strides_in_bytes=None, offset_first_element_in_bytes=0, total_size=None,
                 valid_region=None, are_values_constant=False, lock_paddings=False,
                 is_resizable=True):
        self.retype(data_type, num_channels)
        if tensor_shape is not None:
            self.set_tensor_shape(tensor_shape)
        self.extend_padding(padding)
        if strides_in_bytes is not None:
            self.set_strides(strides_in_bytes, offset_first_element_in_bytes, total_size)
        elif offset_first_element_in_bytes or total_size is not None:
            raise ValueError("TensorInfo: an offset or a total_size needs strides_in_bytes too")
        if quantization_info is not None:
            self.set_quantization_info(quantization_info)
        if valid_region is not None:
            self.set_valid_region(valid_region)
        self.set_data_layout(data_layout).set_are_values_constant(are_values_constant)
        self.set_lock_paddings(lock_paddings).set_is_resizable(is_resizable)

    cdef TensorInfo root(self):
        return self

    cdef QuantizationInfo describe(self, c.TensorInfo* info):
        info[0] = self.value
        return self.quantization

    cdef int reshape(self, const c.TensorShape* shape) except -1:
        if shape.rank != self.value.shape.rank or not same_sizes(shape, &self.value.shape):
            self.lay_out(shape, self.value.element_size, self.border)
        return 0

    cdef int require_resizable(self, str change) except -1:
        if not self.resizable:
            raise ValueError(f"cannot change the {change} of a tensor that is not resizable; "
                             "configure before allocating, or free() it first")
        return 0

    cdef int lay_out(self, const c.TensorShape* shape, int64_t element_size,
                     BorderSize padding) except -1:
        """Compute the strides, offset and size. Nothing changes if this raises."""
        cdef c.TensorShape padded = shape[0]
        if shape.rank != c.NOT_CONFIGURED:
            padded.rank = max(shape.rank, 2)
            padded.sizes[0] += padding.left + padding.right
            padded.sizes[1] += padding.top + padding.bottom
        require_addressable(&padded, element_size)
        self.require_resizable("shape, element size or padding")
        self.value.shape = shape[0]
        self.value.element_size = element_size
        set_dense_strides(&self.value.strides, &padded, element_size)
        self.value.offset = self.size = 0
        if is_configured(&self.value) and element_count(shape):
            self.value.offset = (padding.left * self.value.strides.bytes[0]
                                 + padding.top * self.value.strides.bytes[1])
            self.size = element_count(&padded) * element_size
        self.border = padding
        self.origin = COMPUTED
        return 0

    cdef int set_strides(self, object strides, object offset, object total_size) except -1:
        cdef Strides steps = Strides(strides)
        cdef int64_t first = in_range(offset, 0, LIMIT, "TensorInfo: the offset"), start, end, size
        cdef c.TensorInfo new = self.value
        cdef int d
        shape = self.tensor_shape
        if not shape.is_configured or self.value.data_type == c.UNKNOWN or self.has_padding:
            raise ValueError("TensorInfo: strides_in_bytes needs a shape, a type and no padding")
        if len(steps) < len(shape):
            raise ValueError(f"TensorInfo: {steps!r} must have a stride for each dimension of "
                             f"{shape!r}")
        for d in range(c.MAX_DIMS):
            new.strides.bytes[d] = steps.value.sizes[d] if d < new.shape.rank else 0
        reach(&new, &start, &end)
        size = in_range(first + end if total_size is None else total_size, 0, LIMIT,
                        "TensorInfo: total_size")
        if first + start < 0 or first + end > size:
            raise ValueError(f"TensorInfo: {shape!r} with {steps!r} lies in bytes {first + start} "
                             f"to {first + end}, outside a buffer of {size}")
        self.require_resizable("strides")
        self.value.strides = new.strides
        self.value.offset = first
        self.size = size
        self.origin = GIVEN
        return 0

    cdef int retype(self, object data_type, object num_channels) except -1:
        if isinstance(num_channels, (DataType, np.dtype, str, type)):
            raise TypeError(f"TensorInfo: num_channels is {num_channels!r}; the arguments are "
                            "(tensor_shape, num_channels, data_type)")
        cdef int64_t channels = in_range(num_channels, 1, INT32_MAX // 8, "num_channels")
        cdef c.TensorInfo new
        dtype = describe_type(&new, data_type)
        if channels > 1 and new.data_type in (c.UNKNOWN, c.OPAQUE):
            raise ValueError(f"num_channels is {channels}; it must be 1 for {data_type!r}")
        if new.element_size * channels != self.value.element_size:
            self.lay_out(&self.value.shape, new.element_size * channels, self.border)
        self.value.data_type = new.data_type
        self.value.byte_swapped = new.byte_swapped
        self.opaque_dtype = dtype if new.data_type == c.OPAQUE else None
        return 0

    cdef int adopt(self, const c.TensorInfo* info, object dtype) except -1:
        """Take the shape, type and strides of memory that exists, and keep the quantization.

        The buffer is taken to start at the lowest element: `value.offset` bytes before the first.
        """
        cdef int64_t start, end
        require_addressable(&info.shape, info.element_size)
        reach(info, &start, &end)
        self.require_resizable("memory")
        self.value = info[0]
        self.value.offset = -start
        self.value.quantization = self.quantization.value
        self.size = end - start
        self.origin = ADOPTED
        self.border = NO_PADDING
        self.opaque_dtype = dtype if info.data_type == c.OPAQUE else None
        return 0

    cdef int release(self) except -1:
        """Become resizable, and forget any strides that came with the memory."""
        self.allocated = False
        self.resizable = True
        if self.origin == ADOPTED:
            self.lay_out(&self.value.shape, self.value.element_size, NO_PADDING)
        return 0

    cdef TensorInfo copy(self):
        cdef TensorInfo copy = TensorInfo.__new__(TensorInfo)
        copy.value, copy.size, copy.origin = self.value, self.size, self.origin
        copy.border, copy.region, copy.layout = self.border, self.region, self.layout
        copy.quantization, copy.opaque_dtype = self.quantization, self.opaque_dtype
        copy.resizable, copy.paddings_locked = self.resizable, self.paddings_locked
        copy.constant = self.constant
        return copy

    cdef dict arguments(self):
        """The constructor's arguments that differ from its defaults."""
        cdef bint explicit = self.origin != COMPUTED
        return {name: value for name, value, wanted in [
            ("tensor_shape", self.tensor_shape, is_configured(&self.value)),
            ("num_channels", self.num_channels, self.num_channels > 1),
            ("data_type", type_argument(self), self.value.data_type != c.UNKNOWN),
            ("quantization_info", self.quantization, not self.quantization.empty),
            ("data_layout", self.layout, self.layout is not NCHW),
            ("padding", self.border, self.has_padding),
            ("strides_in_bytes", self.strides_in_bytes, explicit),
            ("offset_first_element_in_bytes", self.value.offset, explicit and self.value.offset),
            ("total_size", self.size, explicit),
            ("valid_region", self.region, self.region is not None),
            ("are_values_constant", True, self.constant),
            ("lock_paddings", True, self.paddings_locked),
            ("is_resizable", False, not self.resizable),
        ] if wanted}

    def __repr__(self):
        arguments = [f"{name}={value!r}" for name, value in self.arguments().items()]
        return f"TensorInfo({', '.join(arguments)})"

    def __reduce__(self):
        return partial(TensorInfo, **self.arguments()), ()

    def __copy__(self):
        return self.copy()

    def __deepcopy__(self, memo):
        return self.copy()

    def __eq__(self, other):
        return meaning(self) == meaning(other) if isinstance(other, TensorInfo) else NotImplemented


cdef tuple meaning(ITensorInfo info):
    """What equal infos share. The stride of a lone element, and what may change, do not count."""
    shape, strides = info.tensor_shape, info.strides_in_bytes
    return (shape, [strides[d] for d in range(len(shape)) if shape[d] > 1],
            info.offset_first_element_in_bytes, info.total_size, info.padding, info.valid_region,
            info.data_type, type_argument(info.root()), info.num_channels, info.quantization_info,
            info.data_layout, info.are_values_constant)


cdef int reach(const c.TensorInfo* info, int64_t* start, int64_t* end) except -1:
    """The bytes that the elements span, counted from the first element's."""
    cdef int64_t steps, stride
    cdef int d
    start[0] = end[0] = 0
    if element_count(&info.shape) == 0:
        return 0
    end[0] = info.element_size
    for d in range(info.shape.rank):
        steps, stride = info.shape.sizes[d] - 1, info.strides.bytes[d]
        if steps * fabs(stride) > LIMIT - (end[0] - start[0]):
            raise ValueError(f"strides {as_entries(info.strides.bytes, info.shape.rank)} span too "
                             "much to address; the limit is 2**60 bytes")
        start[0] += min(steps * stride, 0)
        end[0] += max(steps * stride, 0)
    return 0


cdef object describe_type(c.TensorInfo* info, object data_type):
    """Describe one value of a DataType, or of a dtype-like, whose dtype is then returned."""
    if isinstance(data_type, int):
        if DataType(data_type) is DataType.OPAQUE:
            raise TypeError("data_type is OPAQUE, which has no size; give the NumPy dtype instead")
        clear_info(info, data_type, size_of(data_type))
        return None
    if data_type is None:
        raise TypeError("data_type is None; it must be a DataType or a NumPy dtype")
    cdef cnp.dtype dtype = as_dtype(data_type)
    describe_dtype(info, dtype)
    if info.data_type == c.UNKNOWN or dtype.shape or not dtype.itemsize:
        raise TypeError(f"data_type is {dtype}; it must be one value of a fixed size, and hold no "
                        "Python objects")
    return dtype


cdef object type_argument(TensorInfo info):
    """The DataType, or the dtype where that says more."""
    if info.value.data_type == c.OPAQUE or info.value.byte_swapped:
        return info.dtype.base
    return info.data_type


include "sub_tensor_info.pxi"
