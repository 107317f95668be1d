"""The one-call form of any operator."""

import numpy as np

cimport numpy as cnp
from cpython.object cimport PyObject

from acl_cy._native.bindings.call cimport *
from acl_cy._native.bindings.host cimport HostBackend, execute_on_host
from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.dtypes cimport dtype_of
from acl_cy._native.core.errors cimport raise_status
from acl_cy._native.core.layout cimport clear_info
from acl_cy._native.core.types cimport *
from acl_cy._native.runtime.backend cimport Backend, ITensor
from acl_cy._native.runtime.interop cimport as_array
from acl_cy._native.runtime.pool cimport empty_array

cnp.import_array()


def apply(Lowering lowering not None, out, *inputs):
    """Run an operator with NumPy's conventions. Several outputs, and their `out`, are a tuple."""
    return apply_lowering(lowering, out, inputs)


def apply_beside(like, Lowering lowering not None, out):
    """Run an operator that has no inputs, on the device that `like` is on."""
    return run_lowering(lowering, out, (), <ITensor>like if isinstance(like, ITensor) else None)


def as_operand(x, str role not None):
    """An ndarray or a tensor, for a function that needs its shape or type beforehand."""
    if PyArray_CheckExact(x) or isinstance(x, ITensor):
        return x
    return as_array(x, role, may_copy=True)


def as_operands(arrays, str role not None):
    """A list of `as_operand`s, and the dtype to promote them to, or None if they have one."""
    if type(arrays) is not list and not np.iterable(arrays):
        raise TypeError(f"{role} is missing: {arrays!r} is not an iterable of arrays")
    cdef list operands = [x if PyArray_CheckExact(x) else as_operand(x, role) for x in arrays]
    cdef list dtypes = [x.dtype for x in operands]
    if not dtypes or dtypes.count(dtypes[0]) == len(dtypes):
        return operands, None
    try:
        if any([isinstance(x, ITensor) and x.info.quantization_info.scale for x in operands]):
            raise TypeError("quantized tensors are not promoted")
        return operands, np.result_type(*dtypes)
    except TypeError as error:
        raise TypeError(f"{role} has no type in common with the others: {error}") from error


cdef object apply_lowering(Lowering lowering, object out, tuple inputs):
    return run_lowering(lowering, out, inputs, None)


cdef object run_lowering(Lowering lowering, object out, tuple inputs, ITensor like):
    cdef Py_ssize_t count = len(lowering.slots), first_output = lowering.input_count, i
    cdef bint single = count == first_output + 1 and lowering.slots[first_output] == ACL_DST
    cdef list operands = None  # Those that are not the caller's own objects.
    cdef Call call
    if len(inputs) != first_output:
        raise TypeError(f"{lowering.name.decode()} takes {first_output} arrays, not {len(inputs)}")
    begin(&call, lowering.name, count - 1)
    try:
        first = None
        if like is not None and not isinstance(like.backend, HostBackend):
            call.device = <PyObject*>like.backend
        for i in range(first_output):
            operand = add_input(&call, inputs[i], lowering.slots[i], <str>lowering.arguments[i])
            first = operand if i == 0 else first
            if operand is not inputs[i]:
                operands = operands or []
                operands.append(operand)
        if out is not None:
            out = out if single else as_outputs(&call, out, count - first_output)
            _outputs = add_outputs(&call, lowering, (out,) if single else out, first)
        for i in range(call.pack.count, count):
            clear_info(&call.infos[i], UNKNOWN, 0)
            call.pack.entries[i] = PackEntry(NULL, lowering.slots[i], False)
        call.pack.count = count
        lower(&call, lowering)
        if call.device and (<Backend>call.device).check(&call.plan, &call.status):
            raise_status(&call.status)

        fresh = out is None
        if fresh and single:
            out = new_output(&call, first_output, first)
        elif fresh:
            out = tuple([new_output(&call, i, first) for i in range(first_output, count)])
        if call.device:
            (<Backend>call.device).execute(&call.plan, &call.pack, fresh)
        else:
            execute_on_host(&call.plan, &call.pack, fresh, &call.status)
        return out
    finally:
        end(&call)


cdef tuple as_outputs(const Call* call, object out, Py_ssize_t count):
    if not isinstance(out, (tuple, list)) or len(out) != count:
        raise TypeError(f"{call.plan.name.decode()}: out must be a tuple of {count} arrays")
    return tuple(out)


cdef list add_outputs(Call* call, Lowering lowering, tuple outputs, object first):
    """The operator checks their types, except for those that it only moves."""
    cdef list operands = []
    for out in outputs:
        operand = add_writable(call, out, lowering.slots[call.pack.count])
        operands.append(operand)
        if output_info(call).data_type == OPAQUE and first is not None and (
                dtype_of_operand(operand) != dtype_of_operand(first)):
            raise TypeError(f"{call.plan.name.decode()}: out has dtype {dtype_of_operand(operand)}"
                            f", but the result has dtype {dtype_of_operand(first)}")
    return operands


cdef inline object new_output(Call* call, Py_ssize_t i, object first):
    cdef TensorInfo* info = &call.infos[i]
    cdef cnp.dtype dtype
    cdef ITensor tensor
    if info.element_size == size_of(info.data_type) != 0:
        dtype = dtype_of(info.data_type)
    else:
        dtype = moved_dtype(first, &call.infos[0])
    if call.device:
        tensor = (<Backend>call.device).empty(info, dtype, None)
        tensor.bind(info, &call.pack.entries[i])  # Nobody else can free it yet.
        return tensor
    cdef cnp.ndarray array = empty_array(info, dtype)
    call.pack.entries[i].buffer = cnp.PyArray_DATA(array)
    return array
