"""The stateless operator of any backend, and the bases of the classes that hold one."""

from copy import deepcopy

from acl_cy._native.runtime.tensor import require_info

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

cimport acl_cy._native.core.types as c
from acl_cy._native.bindings.call cimport Call, begin, end, lower
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.dimensions cimport wrap_shape
from acl_cy._native.core.iteration cimport cover_shape, num_iterations
from acl_cy._native.core.layout cimport is_configured, same_sizes
from acl_cy._native.core.tensor_info cimport ITensorInfo, TensorInfo
from acl_cy._native.core.values cimport Status, copy_quantization, wrap_status
from acl_cy._native.core.window cimport Window, wrap_window
from acl_cy._native.operators.rules cimport same_quantization, same_type
from acl_cy._native.plan.plan cimport MAP, Plan, Step
from acl_cy._native.runtime.backend cimport Backend
from acl_cy._native.runtime.tensor cimport BaseTensor, TensorPack, as_tensor


cdef struct Operand:
    c.int32_t slot
    c.TensorInfo expected


@cython.final
cdef class Operator:
    """A Lowering, a Backend, and the shapes and types that they were configured for.

    It never changes, and plans afresh at each run for the strides that its tensors really have, so
    any number of threads may run it at once. Making one changes none of `infos`, and raises if the
    Lowering refuses them.

    Parameters
    ----------
    name : str
        Starts the error messages.
    lowering : Lowering
    backend : Backend
    infos : dict of str to ITensorInfo
        The operands by name, in the order of `lowering.slots`.
    """

    cdef readonly str name
    cdef readonly Status support  # Whether the backend can run it.
    cdef Lowering lowering
    cdef readonly Backend backend
    cdef tuple names
    cdef tuple infos  # Private copies, with the outputs completed. They own the operands' lists.
    cdef Operand* operands
    cdef Py_ssize_t count, first_output

    def __cinit__(self, str name not None, Lowering lowering not None, Backend backend not None,
                  dict infos not None):
        self.name, self.lowering, self.backend = name, lowering, backend
        self.names = tuple(infos)
        self.infos = tuple([<ITensorInfo?>deepcopy(require_info(info, f"{name}: {argument}"))
                            for argument, info in infos.items()])
        self.count = len(self.infos)
        if self.count != len(lowering.slots):
            raise ValueError(f"{name}: there are {self.count} operands; it takes "
                             f"{len(lowering.slots)}")
        self.first_output = lowering.input_count
        self.operands = <Operand*>PyMem_Malloc(self.count * sizeof(Operand))
        if self.operands == NULL:
            raise MemoryError(f"{name}: no memory to describe {self.count} operands")
        self.infer()

    def __dealloc__(self):
        PyMem_Free(self.operands)

    cdef int start(self, Call* call) except -1:
        begin(call, "operator", self.count - 1)
        call.status.numpy_order = False
        return 0

    cdef int lower_configured(self, Call* call) except -1:
        for i in range(self.count):
            (<ITensorInfo>self.infos[i]).describe(&call.infos[i])
        return lower(call, self.lowering)

    cdef int infer(self) except -1:
        """Complete the private outputs, and record what every run must match."""
        cdef Call call
        self.start(&call)
        try:
            self.lower_configured(&call)
            for i in range(self.first_output, self.count):
                complete(self.infos[i], &call.infos[i], self.infos[0])
            self.backend.check(&call.plan, &call.status)
            self.support = wrap_status(&call.status)
        finally:
            end(&call)
        opaque = [(<ITensorInfo>info).root().opaque_dtype for info in self.infos]
        if len(set(opaque) - {None}) > 1:
            raise TypeError(f"{self.name}: the operands' types differ: {opaque}")
        for i in range(self.count):
            self.operands[i].slot = self.lowering.slots[i]
            (<ITensorInfo>self.infos[i]).describe(&self.operands[i].expected)
        return 0

    def commit(self, infos):
        """Finish a `configure`: ready the backend, and complete the caller's own output infos."""
        cdef Call call
        self.support.throw_if_error()
        self.start(&call)
        try:
            self.lower_configured(&call)
            self.backend.prepare(&call.plan)
        finally:
            end(&call)
        for i in range(self.first_output, self.count):
            complete(require_info(infos[self.names[i]], self.name), &self.operands[i].expected,
                     self.infos[0])

    def check_tensors(self, tensors):
        """Raise unless the tensors, in the order of the slots, are on this operator's backend."""
        for i in range(self.count):
            self.require_backend(i, as_tensor(tensors[i], self.role(i)))

    cdef str role(self, Py_ssize_t i):
        return f"{self.name}: {self.names[i]}"

    cdef inline int require_backend(self, Py_ssize_t i, BaseTensor tensor) except -1:
        if tensor.backend is not self.backend:
            raise TypeError(f"{self.role(i)} is a {type(tensor).__name__} of another device or "
                            f"context; it must be on the {self.backend.name} that was configured")
        return 0

    cdef inline object bind(self, Call* call, Py_ssize_t i, BaseTensor tensor):
        """Recheck a tensor and add it to the call. The result must live until that has run."""
        cdef const c.TensorInfo* expected = &self.operands[i].expected
        cdef c.TensorInfo* info = &call.infos[i]
        cdef c.PackEntry* entry = &call.pack.entries[i]
        self.require_backend(i, tensor)
        try:
            owner = tensor.bind(info, entry)
        except ValueError as error:
            raise ValueError(f"{self.role(i)}: {error}") from None
        if not same_type(info, expected) or (info.data_type == c.OPAQUE
                                             and tensor.dtype != self.infos[i].dtype):
            raise TypeError(self.changed(i, "type", type_name(tensor.info),
                                         type_name(self.infos[i])))
        if not same_sizes(&info.shape, &expected.shape):
            raise ValueError(self.changed(i, "shape", wrap_shape(&info.shape),
                                          wrap_shape(&expected.shape)))
        if not same_quantization(info, expected):
            raise ValueError(self.changed(i, "quantization", tensor.info.quantization_info,
                                          self.infos[i].quantization_info))
        if i >= self.first_output and entry.is_const:
            raise ValueError(f"{self.role(i)} is read-only; it must be writable")
        info.shape.rank = expected.shape.rank  # Trailing 1s must not change what an axis means.
        entry.slot = self.operands[i].slot
        return owner

    cdef str changed(self, Py_ssize_t i, str what, object found, object expected):
        return f"{self.role(i)} has {what} {found}, but was configured with {expected}"

    cdef BaseTensor unpack(self, TensorPack pack, Py_ssize_t i):
        slot = self.lowering.slots[i]
        tensor = pack.tensors.get(slot)
        if tensor is None:
            raise ValueError(f"{self.role(i)} is missing from the pack; add it at slot {slot}")
        if i >= self.first_output and slot in pack.const_slots:
            raise ValueError(f"{self.role(i)} was packed as const; it must be writable")
        return <BaseTensor>tensor

    cdef int launch(self, TensorPack pack, tuple tensors, Window window) except -1:
        """Run on a pack, or else on one BaseTensor for each slot; on a window, or else on all."""
        cdef object _owner_0 = None, _owner_1 = None, _owner_2 = None
        cdef list other_owners = None
        cdef Py_ssize_t i
        cdef Call call
        self.start(&call)
        try:
            for i in range(self.count):
                owner = self.bind(&call, i, <BaseTensor>tensors[i] if pack is None
                                  else self.unpack(pack, i))
                # Most operators have few operands, and a list would cost a tenth of a small run.
                if i < 3:
                    _owner_0, _owner_1, _owner_2 = owner, _owner_0, _owner_1
                elif i == 3:
                    other_owners = [owner]
                else:
                    other_owners.append(owner)
            call.pack.count = self.count
            lower(&call, self.lowering)
            if window is not None:
                crop(&call.plan, window, self.name)
            return self.backend.execute(&call.plan, &call.pack, False)
        finally:
            end(&call)

    def max_window(self):
        """The Window of all the elements that a kernel writes."""
        cdef Call call
        self.start(&call)
        try:
            self.lower_configured(&call)
            return window_of(&call.plan, self.name)
        finally:
            end(&call)

    def run_window(self, tuple tensors not None, Window window):
        """Run a kernel on part of its `max_window`, or on all of it if `window` is None."""
        self.check_tensors(tensors)
        self.launch(None, tensors, window)


cdef str type_name(ITensorInfo info):
    if info.root().value.data_type == c.OPAQUE or info.num_channels > 1:
        return str(info.dtype)
    return str(info.data_type)


cdef int complete(ITensorInfo output, const c.TensorInfo* inferred, ITensorInfo first) except -1:
    """Give an output what it lacks. It keeps its own padding, and so its own strides."""
    cdef TensorInfo root = output.root()
    cdef c.TensorInfo given
    output.describe(&given)
    if given.data_type == c.UNKNOWN and inferred.data_type == c.OPAQUE:
        output.set_type_like(first)
    elif given.data_type == c.UNKNOWN:
        root.retype(inferred.data_type, inferred.element_size // size_of(inferred.data_type))
    if not is_configured(&given):
        output.set_tensor_shape(wrap_shape(&inferred.shape)).set_data_layout(first.data_layout)
    if given.quantization.scale_count == 0 and inferred.quantization.scale_count:
        output.set_quantization_info(copy_quantization(&inferred.quantization))
    return 0


cdef Window window_of(const Plan* plan, str name):
    cdef c.Window window
    if plan.step_count != 1 or plan.steps[0].engine != MAP or plan.steps[0].piece_count != 1:
        raise ValueError(f"{name} is not one elementwise kernel, so it has no window")
    cover_shape(&window, &plan.steps[0].shape)
    return wrap_window(&window)


cdef int crop(Plan* plan, Window window, str name) except -1:
    """Narrow a kernel's one step to a window."""
    cdef Window full = window_of(plan, name)
    cdef Step* step = &plan.steps[0]
    cdef int d
    if not window.is_subwindow_of(full):
        raise ValueError(f"{name}: {window!r} must lie inside {full!r}, and have its steps")
    for d in range(c.MAX_DIMS):
        step.shape.sizes[d] = num_iterations(&window.value.dims[d])
        if step.shape.sizes[d] == 0:
            step.shape.rank = max(step.shape.rank, d + 1)
        step.dst.offset += window.value.dims[d].start * step.dst.strides.bytes[d]
        step.pieces.src.offset += window.value.dims[d].start * step.pieces.src.strides.bytes[d]
    step.pieces.end = step.shape.sizes[step.axis]
    return 0


cdef int refuse_unconfigured(object holder) except -1:
    raise ValueError(f"{type(holder).__name__} is not configured; call configure() first")


cdef class OperatorHolder:
    """The native part of IOperator, so that `run` enters no Python frame."""

    cdef Operator configured

    def _hold(self, Operator held not None):
        self.configured = held

    def run(self, pack):
        """Run on a TensorPack whose shapes, types and quantization are those configured."""
        cdef Operator held = self.configured  # Another thread may configure meanwhile.
        if held is None:
            refuse_unconfigured(self)
        if not isinstance(pack, TensorPack):
            raise TypeError(f"{held.name}: pack is a {type(pack).__name__}; it must be a "
                            "TensorPack")
        held.launch(<TensorPack>pack, None, None)


cdef class FunctionHolder:
    """The native part of IFunction, so that `run` enters no Python frame."""

    cdef Operator configured
    cdef tuple tensors

    def _hold(self, Operator held not None, tuple tensors not None):
        held.check_tensors(tensors)
        self.configured, self.tensors = held, tensors

    def run(self):
        """Run on the configured tensors, which must have their memory by now."""
        cdef Operator held = self.configured  # Another thread may configure meanwhile.
        cdef tuple tensors = self.tensors
        if held is None:
            refuse_unconfigured(self)
        held.launch(None, tensors, None)
