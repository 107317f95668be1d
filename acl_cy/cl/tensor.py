"""Tensors in an OpenCL device's memory."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from acl_cy._native.bindings.concatenate import concatenate
from acl_cy._native.bindings.host_tensor import Tensor
from acl_cy._native.cl.storage import Storage
from acl_cy._native.cl.tensor import DeviceTensor, bytes_at, host_array
from acl_cy.cl.scheduler import CLScheduler, backend_of, load_pyopencl
from acl_cy.core import DataType, ITensorInfo, QuantizationInfo

if TYPE_CHECKING:
    import pyopencl
    import pyopencl.array

    from acl_cy.cl.backend import CLBackend

Sizes = tuple[int, ...]


class View(NamedTuple):
    """Where a tensor's elements are at one moment, in NumPy's order and in bytes."""

    backend: CLBackend
    storage: Storage
    dtype: np.dtype[Any]
    shape: Sizes
    strides: Sizes
    offset: int
    read_only: bool

    @property
    def span(self) -> tuple[int, int]:
        """The bytes of the storage that the elements lie within."""
        start, end = reach(self.shape, self.strides, self.dtype.itemsize)
        return (self.offset + start, self.offset + end) if end else (0, 0)

    def require_sound(self) -> None:
        self.backend.faults.require_sound(self.storage, *self.span)

    def on_host(self, memory: NDArray[np.uint8], start: int) -> NDArray[Any]:
        """The elements, in a copy of the storage's bytes from `start` on."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        return np.ndarray(self.shape, self.dtype, memory, self.offset - start, self.strides)


def reach(shape: Sizes, strides: Sizes, item_size: int) -> tuple[int, int]:
    """The bytes that an array spans, counted from its first element."""
    if 0 in shape:
        return 0, 0
    steps = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    return sum(min(step, 0) for step in steps), sum(max(step, 0) for step in steps) + item_size


def dense_strides(shape: Sizes, item_size: int) -> Sizes:
    return tuple(item_size * prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_dense(shape: Sizes, strides: Sizes, item_size: int) -> bool:
    """Whether the elements are C-contiguous."""
    wanted = dense_strides(shape, item_size)
    return 0 in shape or all(
        n == 1 or a == b for n, a, b in zip(shape, strides, wanted, strict=True)
    )


def memory_order(strides: Sizes) -> list[int]:
    """The axes, slowest first."""
    return sorted(range(len(strides)), key=lambda axis: -abs(strides[axis]))


class CLTensor(DeviceTensor):
    """A tensor on the OpenCL device: describe it, configure functions with it, then allocate it.

    Indexing with integers and slices gives a view, as do `transpose`, `reshape` and `as_strided`.

    Parameters
    ----------
    info : TensorInfo, optional
        Copied into `self.info`.

    Examples
    --------
    >>> from acl_cy.cl import CLTensor
    >>> from acl_cy.core import DataType, TensorInfo
    >>> tensor = CLTensor(TensorInfo((3, 2), 1, DataType.U8)).allocate()
    >>> with tensor.mapped() as values:
    ...     values[1] = 1, 2, 3
    >>> tensor[:, ::-1].numpy()
    array([[0, 0, 0],
           [3, 2, 1]], dtype=uint8)
    """

    __slots__ = ()

    def __init__(self, info: ITensorInfo | None = None) -> None:
        self._start(CLScheduler.get().backend, info)

    def allocate(self) -> Self:
        """Give the tensor memory, filled with zeros, and fix its layout."""
        size = self._bytes_needed("allocate")
        if self.is_allocated:
            raise ValueError("allocate: the tensor has memory already; free() it first")
        self._hold(self._backend.zeros(size), False)
        return self

    def import_memory(self, buffer: pyopencl.MemoryObjectHolder) -> Self:
        """Use a pyopencl buffer of at least `info.total_size` bytes, read as `info` describes."""
        self._bytes_needed("import_memory")
        storage = self._backend.wrap(buffer, None)
        if storage.size < (needed := CLTensor(self.info).info.total_size):
            raise ValueError(f"import_memory: the buffer has {storage.size} bytes, not {needed}")
        self.free()
        self._hold(storage, is_read_only(buffer))
        return self

    def numpy(self) -> NDArray[Any]:
        """Wait for the elements, and return a copy of them.

        Raises
        ------
        IndexError
            If they were computed from an index out of range.
        """
        view = self._view(unmapped=True)
        view.require_sound()
        order = memory_order(view.strides)
        shape, strides = (
            tuple(sizes[axis] for axis in order) for sizes in (view.shape, view.strides)
        )
        if not is_dense(shape, strides, view.dtype.itemsize):
            as_bytes = view._replace(dtype=np.dtype(f"V{view.dtype.itemsize}"))
            view = concatenate([tensor_of(as_bytes)])._view()._replace(dtype=view.dtype)
        start, end = view.span
        return view.on_host(view.backend.download(view.storage, start, end), start)

    def map(self) -> NDArray[Any]:
        """Wait for the elements, and return an array through which to read and write them.

        Until `unmap`, nothing can run on this tensor or on any view of its memory. After it, the
        array is safe to touch, but need not follow the tensor.
        """
        view = self._view()
        view.require_sound()
        memory = view.backend.map(view.storage, not view.read_only)
        owner = (
            memory,
            view.storage,
        )  # The pool must not hand out memory that the array still shows.
        return view.on_host(bytes_at(memory.ctypes.data, memory.size, owner, view.read_only), 0)

    def unmap(self) -> None:
        """Hand the memory back to the device, with what was written to it."""
        self._backend.unmap(self._view().storage)

    @contextmanager
    def mapped(self) -> Iterator[NDArray[Any]]:
        """`map` and `unmap` as a context manager."""
        same = tensor_of(self._view())  # In case the body frees this tensor.
        values = same.map()
        try:
            yield values
        finally:
            same.unmap()

    @staticmethod
    def from_pyopencl(array: pyopencl.array.Array) -> CLTensor:
        """Share a pyopencl array's memory, whatever its strides. Its queued work comes first.

        Examples
        --------
        >>> import numpy as np
        >>> import pyopencl.array
        >>> from acl_cy.cl import CLScheduler, CLTensor
        >>> array = pyopencl.array.to_device(CLScheduler.get().queue, np.arange(4))
        >>> CLTensor.from_pyopencl(array[1:]).to_pyopencl().get()
        array([1, 2, 3])
        """
        load_pyopencl()
        import pyopencl.array

        if not isinstance(array, pyopencl.array.Array):
            raise TypeError(
                f"from_pyopencl: array is a {type(array).__name__}; it must be a pyopencl Array"
            )
        backend = backend_of(array.context, array.queue.device if array.queue else None)
        memory = array.base_data
        storage = backend.wrap(memory, array.queue)
        backend.follow(array.queue, array.events)
        layout = array.dtype, array.shape, tuple(array.strides), array.offset
        return tensor_of(View(backend, storage, *layout, is_read_only(memory)))

    def to_pyopencl(self) -> pyopencl.array.Array:
        """A pyopencl array that shares the memory, on the scheduler's queue."""
        import pyopencl.array

        view = self._view(unmapped=True)
        view.require_sound()
        return pyopencl.array.Array(
            view.backend.queue,
            view.shape,
            view.dtype,
            data=view.backend.export(view.storage),
            offset=view.offset,
            strides=view.strides,
        )

    @property
    def strides(self) -> Sizes:
        """The bytes between neighbours along each axis, in NumPy's order."""
        return self._view().strides

    def as_strided(
        self,
        shape: Sequence[int],
        strides: Sequence[int],
        offset: int = 0,
        dtype: DTypeLike | None = None,
    ) -> CLTensor:
        """Any view that lies within the buffer. `offset` counts bytes from the first element."""
        view = self._view()
        moved = view._replace(
            dtype=view.dtype if dtype is None else np.dtype(dtype),
            shape=tuple(map(operator.index, shape)),
            strides=tuple(map(operator.index, strides)),
            offset=view.offset + operator.index(offset),
        )
        return tensor_of(moved, self.info if dtype is None else None)

    def __getitem__(self, key: Any) -> CLTensor:
        parts = key if isinstance(key, tuple) else (key,)
        for part in parts:
            is_integer = isinstance(part, int | np.integer) and not isinstance(part, bool)
            if not (is_integer or isinstance(part, slice) or part is None or part is ...):
                raise TypeError(
                    f"a CLTensor's index is a {type(part).__name__}; it must be an integer, a "
                    "slice, None or '...'. Use acl_cy.gather for arrays of indices"
                )
        outline = self._outline()
        part = outline[parts if any(part is ... for part in parts) else (*parts, ...)]
        return self.as_strided(part.shape, part.strides, part.ctypes.data - outline.ctypes.data)

    def transpose(self, *axes: Any) -> CLTensor:
        """A view with its axes permuted, as by NumPy's method."""
        outline = self._outline().transpose(*axes)
        return self.as_strided(outline.shape, outline.strides)

    @property
    def T(self) -> CLTensor:
        """A view with its axes reversed."""
        return self.transpose()

    def reshape(self, *shape: Any) -> CLTensor:
        """A view of a C-contiguous tensor in another shape."""
        view = self._view()
        if not is_dense(view.shape, view.strides, view.dtype.itemsize):
            raise ValueError(
                f"reshape: strides {view.strides} are not C-contiguous; copy the tensor first, "
                "with acl_cy.concatenate([tensor])"
            )
        sizes = np.broadcast_to(False, view.shape).reshape(*shape).shape
        return self.as_strided(sizes, dense_strides(sizes, view.dtype.itemsize))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(f"{self!r} has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    if not TYPE_CHECKING:  # With this method, a type checker would take it for an ArrayLike.

        def __array__(self, dtype=None, copy=None):
            raise TypeError("a CLTensor is on the OpenCL device; copy it to the host with .numpy()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a CLTensor cannot be pickled or copied; use its .numpy()")

    def _view(self, unmapped: bool = False) -> View:
        storage, shape, strides, offset, read_only = self._locate()
        if unmapped and storage.map_count:
            raise ValueError("the tensor is mapped; unmap() it first")
        return View(self._backend, storage, self.dtype, shape, strides, offset, read_only)

    def _outline(self) -> NDArray[np.uint8]:
        """An array with this layout and no memory, for NumPy to take views of. Never read it."""
        view = self._view()
        return as_strided(np.empty(1, np.uint8), view.shape, view.strides, writeable=False)


class CLSubTensor(CLTensor):
    """A view of a box of another CLTensor, which may get its memory later.

    The parameters are those of SubTensorInfo, with a CLTensor as the parent.

    Examples
    --------
    >>> from acl_cy import cl
    >>> cl.CLSubTensor(cl.to_device([[0, 1, 2], [3, 4, 5]]), (2, 1), (1, 1)).numpy()
    array([[4, 5]])
    """

    __slots__ = ()

    def __init__(
        self, parent: CLTensor, tensor_shape: Any, coords: Any = (), extend_parent: bool = False
    ) -> None:
        self._start_within(parent, tensor_shape, coords, extend_parent)


def is_read_only(buffer: Any) -> bool:
    import pyopencl

    return buffer is not None and bool(buffer.flags & pyopencl.mem_flags.READ_ONLY)


def tensor_of(view: View, like: ITensorInfo | None = None) -> CLTensor:
    """A tensor for a view, with the data type, quantization and data layout of `like`."""
    tensor = CLTensor.__new__(CLTensor)
    tensor._start(view.backend, None)
    tensor._adopt(*view[1:], like)
    return tensor


def to_device(
    x: Any,
    *,
    copy: bool = True,
    data_type: DataType | None = None,
    quantization_info: QuantizationInfo | None = None,
) -> CLTensor:
    """Put an array on the OpenCL device.

    Parameters
    ----------
    x : array_like or Tensor
        Elements of any fixed-size type. A Tensor keeps its quantization.
    copy : bool
        If false, the device works in the memory of `x` itself, and one that cannot raises
        ValueError. Call `synchronize` before touching `x` again.
    data_type : DataType, optional
        A quantized type that the array's dtype stores.
    quantization_info : QuantizationInfo, optional

    Returns
    -------
    CLTensor
        A snapshot of `x`, dense and in the same memory order, unless `copy` is false.

    Examples
    --------
    >>> import acl_cy as acl
    >>> from acl_cy import cl
    >>> acl.cast(cl.to_device([-1.0, 2.5, 300.0]), "uint8").numpy()
    array([  0,   2, 255], dtype=uint8)
    """
    backend = CLScheduler.get().backend
    if isinstance(x, CLTensor):
        raise TypeError("to_device: x is a CLTensor, so it is on the device already")
    like = x.info if isinstance(x, Tensor) else None
    array = x.numpy() if isinstance(x, Tensor) else host_array(x, "to_device: x", copy)
    if data_type is not None or quantization_info is not None:
        like = Tensor.from_numpy(
            array, data_type=data_type, quantization_info=quantization_info
        ).info
    if copy:
        backend.allocator.require_room(array.nbytes)
        array = densified(array)
    start, end = reach(array.shape, array.strides, array.itemsize)
    read_only = not array.flags.writeable
    memory = bytes_at(array.ctypes.data + start, end - start, array, read_only)
    storage = backend.upload(memory) if copy else backend.share(memory)
    rank = x.ndim if isinstance(x, Tensor) else array.ndim  # Channels are part of an element.
    dtype = x.dtype if isinstance(x, Tensor) else array.dtype
    layout = array.shape[:rank], array.strides[:rank], -start
    return tensor_of(View(backend, storage, dtype, *layout, read_only and not copy), like)


def densified(array: NDArray[Any]) -> NDArray[Any]:
    """The array, or a copy in the same memory order, that fills the bytes it spans."""
    if array.flags.c_contiguous:
        return array
    order = memory_order(array.strides) if all(array.strides) else list(range(array.ndim))
    ordered = array.transpose(order)
    if not ordered.flags.c_contiguous:
        ordered = concatenate([ordered.view(f"V{array.itemsize}")]).view(array.dtype)
    return ordered.transpose(np.argsort(order))
