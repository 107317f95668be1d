"""Kernels that users write, in Python or as nogil Cython functions."""

from copy import copy, deepcopy
from operator import index
from typing import NamedTuple

from acl_cy._native.bindings.host_tensor import Tensor
from acl_cy._native.bindings.user_kernel import run_native
from acl_cy._native.runtime.tensor import info_of, require_info
from acl_cy.core import (
    ACL_DST,
    ACL_SRC,
    AccessWindowHorizontal,
    BorderSize,
    DataType,
    ITensorInfo,
    Status,
    TensorInfo,
    TensorPack,
    Window,
    calculate_max_window,
    update_window_and_padding,
)


class ThreadInfo(NamedTuple):
    """Which thread a part of a kernel is on. Parts with one `thread_id` never run at once."""

    thread_id: int = 0
    num_threads: int = 1


_CALLING_THREAD = ThreadInfo()


class ICPPKernel:
    """Work that can be done on any part of a Window, for the Scheduler to share among threads.

    A subclass calls `set_window` from its own `configure`. It then either overrides `run`, or has
    a `function`.

    Attributes
    ----------
    function : capsule or None
        A nogil function, from ``kernel_capsule`` in ``acl_cy.api``.
    parameters : bytes
        What the function's `parameters` points to.
    is_parallelisable : bool
        If false, the whole window runs on the calling thread.
    min_workload_size : int
        The fewest iterations of the split dimension that are worth a part of their own.
    window : Window or None
        All of the kernel's iterations, once it is configured.
    """

    function: object = None
    parameters = b""
    is_parallelisable = True
    min_workload_size = 1
    window: Window | None = None

    _tensors = TensorPack()
    _expected: tuple[TensorInfo, ...] = ()

    def __init__(self, function: object = None, parameters: bytes = b"") -> None:
        if function is not None:
            self.function, self.parameters = function, parameters

    def set_window(self, window: Window, tensors: TensorPack | None = None) -> None:
        """Finish configuring: set the iterations, and the tensors that they touch.

        Call it once the padding is settled. Each run rechecks the tensors against their infos as
        they are now, and hands them to `function` in the order in which they were packed.
        """
        window.validate()
        self._tensors = TensorPack() if tensors is None else copy(tensors)
        self._expected = tuple(tensor.info.clone() for _, tensor in self._tensors)
        self.window = copy(window)

    def run(self, window: Window, info: ThreadInfo = _CALLING_THREAD) -> None:
        """Do the iterations of `window`, a part of `self.window`, on the calling thread."""
        name, whole = type(self).__name__, self.ready_window()
        if self.function is None:
            raise NotImplementedError(f"{name} must override run(), or be given a function")
        if not window.is_subwindow_of(whole):
            raise ValueError(f"{name}: {window!r} must lie inside {whole!r}, and on its steps")
        if window.num_iterations_total:
            self._run_function((window,))

    def ready_window(self) -> Window:
        """`self.window`, after checking that the kernel and its tensors are ready to run."""
        name = type(self).__name__
        if self.window is None:
            raise ValueError(f"{name} is not configured; call configure() first")
        for (slot, tensor), expected in zip(self._tensors, self._expected, strict=True):
            role, info = f"{name}: the tensor at slot {slot}", tensor.info
            if not tensor.is_allocated:
                raise ValueError(f"{role} has no memory; call allocate() or import_memory() first")
            if (
                (info.tensor_shape, info.data_type) != (expected.tensor_shape, expected.data_type)
                or info.element_size != expected.element_size
                or info.usable_padding.limit(expected.padding) != expected.padding
            ):
                raise ValueError(f"{role} has {info!r}, but was configured with {expected!r}")
            # A step of several elements is a vector, which native code loads in one piece.
            is_dense = info.dimension(0) < 2 or info.strides_in_bytes.x == info.element_size
            if self.function is not None and self.window.x.step > 1 and not is_dense:
                raise ValueError(
                    f"{role} has {info.strides_in_bytes!r}; its rows must be contiguous for a "
                    f"function that takes {self.window.x.step} elements at a time"
                )
        return self.window

    def _run_function(self, windows: tuple[Window, ...]) -> None:
        run_native(type(self).__name__, self.function, self.parameters, self._tensors, windows)


class ICPPSimpleKernel(ICPPKernel):
    """A kernel that turns each run of elements in one input into the same run of one output.

    Attributes
    ----------
    input, output : Tensor
        As configured. A `function` gets them as entries 0 and 1.

    Examples
    --------
    >>> import numpy as np
    >>> from acl_cy.runtime import Scheduler
    >>> class Double(ICPPSimpleKernel):
    ...     def run(self, window, info):
    ...         part = window.numpy_index(self.input.ndim)
    ...         self.output.numpy()[part] = 2 * self.input.numpy()[part]
    >>> x = np.arange(4)
    >>> kernel = Double()
    >>> kernel.configure(Tensor.from_numpy(x), Tensor.from_numpy(x), 2)
    >>> Scheduler.get().schedule(kernel)
    >>> x
    array([0, 2, 4, 6])
    """

    input: Tensor
    output: Tensor

    def configure(
        self,
        input: Tensor,
        output: Tensor,
        num_elems_processed_per_iteration: int,
        border_undefined: bool = False,
        border_size: BorderSize | int = 0,
    ) -> None:
        """Set the window, pad the tensors for its last step, and set the output's valid region.

        Raises what `validate` would report, and then changes nothing.

        Parameters
        ----------
        input, output : Tensor
            Both need a shape and a type. One that has its memory cannot be padded any more.
        num_elems_processed_per_iteration : int
            The window's step along dimension 0.
        border_undefined : bool
            Leave out `border_size` on each side of the XY planes.
        border_size : BorderSize
        """
        name = type(self).__name__
        infos = info_of(input, f"{name}: input"), info_of(output, f"{name}: output")
        rest = num_elems_processed_per_iteration, border_undefined, border_size
        _fit_window(name, deepcopy(infos), *rest)
        window = _fit_window(name, infos, *rest)
        tensors = TensorPack()
        tensors.add_const_tensor(ACL_SRC, input)
        tensors.add_tensor(ACL_DST, output)
        self.input, self.output = input, output
        self.set_window(window, tensors)

    @classmethod
    def validate(
        cls,
        input: ITensorInfo,
        output: ITensorInfo,
        num_elems_processed_per_iteration: int,
        border_undefined: bool = False,
        border_size: BorderSize | int = 0,
    ) -> Status:
        """Whether `configure` would accept tensors with these infos. Changes nothing."""
        rest = num_elems_processed_per_iteration, border_undefined, border_size
        try:
            for argument, info in (("input", input), ("output", output)):
                require_info(info, f"{cls.__name__}: {argument}")
            _fit_window(cls.__name__, deepcopy((input, output)), *rest)
        except (TypeError, ValueError) as error:
            return Status.from_exception(error)
        return Status()


def _fit_window(
    name: str,
    pair: tuple[ITensorInfo, ITensorInfo],
    step: int,
    border_undefined: bool,
    border_size: BorderSize | int,
) -> Window:
    input, output = pair
    infos = {"input": input, "output": output}
    for argument, info in infos.items():
        if not info.tensor_shape.is_configured or info.data_type is DataType.UNKNOWN:
            raise ValueError(f"{name}: {argument} needs a shape and a data type; describe it first")
    rank = max(input.num_dimensions, output.num_dimensions)
    if any(output.dimension(d) < input.dimension(d) for d in range(rank)):
        raise ValueError(
            f"{name}: the output has {output.tensor_shape!r}; it must be no smaller than the "
            f"input's {input.tensor_shape!r}"
        )
    if index(step) < 1:
        raise ValueError(
            f"{name}: num_elems_processed_per_iteration is {step}; it must be positive"
        )

    window = calculate_max_window(input, step, border_undefined, border_size)
    accesses = {argument: AccessWindowHorizontal(info, 0, step) for argument, info in infos.items()}
    shortfalls = [
        f"the {argument} lacks {missing.right} elements on the right"
        for argument, access in accesses.items()
        if not (missing := access.get_missing_padding(window)).empty
    ]
    if update_window_and_padding(window, *accesses.values()):
        raise ValueError(
            f"{name}: Insufficient Padding! For steps of {step}, {' and '.join(shortfalls)}; "
            "configure before allocating or importing memory"
        )
    accesses["output"].set_valid_region(window, input.valid_region, border_undefined, border_size)
    return window
