"""Concatenate for Python."""

from contextlib import suppress

import numpy as np

cimport numpy as cnp

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.bindings.call cimport (
    Call,
    Operand,
    add_input,
    add_output,
    begin,
    dtype_of_operand,
    end,
    moved_dtype,
    run,
)
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.core.dtypes cimport data_type_of
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.concatenate cimport plan_batch_concatenate, plan_concatenate
from acl_cy._native.plan.plan cimport Plan

cnp.import_array()


def concatenate(arrays, axis=0, *, out=None):
    """Join arrays along an axis, as ``np.concatenate`` does.

    Parameters
    ----------
    arrays : iterable of array_like
        Their shapes may differ only along the axis. Their types are promoted as in NumPy.
        Quantized tensors are requantized to match `out`, or else the first of them.
    axis : int or None
        The axis to join along. None flattens the arrays first.
    out : array, optional
        Receives the result, and must have its shape and type.

    Returns
    -------
    array
        `out`, or a new C-contiguous array.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.concatenate([[[1], [2]], [[3, 4], [5, 6]]], axis=1)
    array([[1, 3, 4],
           [2, 5, 6]])
    """
    if axis is None:
        from acl_cy.ops.layout import flattened
        arrays, axis = [flattened(array) for array in as_tuple(arrays)], 0
    cdef int64_t along = as_integer(axis, "concatenate", "axis"), i
    # The tuple keeps the inputs alive, whatever another thread does to a list.
    cdef tuple inputs = as_tuple(arrays)
    cdef list operands = None
    cdef cnp.dtype dtype
    cdef bint one_type = True
    cdef Call call
    if not inputs:
        raise ValueError("concatenate: arrays is empty; it needs at least one array")
    begin(&call, "concatenate", len(inputs))
    try:
        for i in range(len(inputs)):
            operand = add_input(&call, inputs[i], ACL_SRC_VEC + i, "an input")
            if operand is not inputs[i]:
                operands = operands or list(inputs)
                operands[i] = operand
            one_type &= call.infos[i].data_type == call.infos[0].data_type != OPAQUE
        first = inputs[0] if operands is None else operands[0]
        if one_type:
            dtype = moved_dtype(first, &call.infos[0])
        else:
            dtype = promote(operands or inputs)
            if needs_numpy(operands or inputs, dtype):
                return concatenate(converted(operands or inputs, dtype), axis, out=out)
        _output = add_output(&call, out, dtype, call.infos[0].data_type if one_type else UNKNOWN)
        plan_concatenate(call.infos, len(inputs), &call.infos[len(inputs)], along, True,
                         &call.plan, &call.status)
        return run(&call, out, dtype, first)
    finally:
        end(&call)


cdef inline tuple as_tuple(object arrays):
    if type(arrays) is not list and type(arrays) is not tuple and not np.iterable(arrays):
        raise TypeError(f"concatenate: arrays is a {type(arrays).__name__}; it must be an iterable "
                        "of arrays")
    return tuple(arrays)


cdef cnp.dtype promote(object operands):
    dtypes = {dtype_of_operand(operand): None for operand in operands}
    with suppress(TypeError):
        common = np.result_type(*dtypes)
        # Dates and durations promote, for arithmetic's sake, but neither converts to the other.
        if not (common.kind == "M" and any([dtype.kind == "m" for dtype in dtypes])):
            return common
    raise TypeError(f"concatenate: the inputs have no common type: {', '.join(map(str, dtypes))}")


cdef bint needs_numpy(object operands, cnp.dtype dtype) except -1:
    """Whether an input must be promoted to or from a type that we only move, such as a string."""
    cdef cnp.dtype given
    for operand in operands:
        given = dtype_of_operand(operand)
        if (data_type_of(dtype) == OPAQUE or data_type_of(given) == OPAQUE) and given != dtype:
            return True
    return False


cdef list converted(object operands, cnp.dtype dtype):
    for operand in operands:
        if type(operand) is Operand:
            raise TypeError(f"concatenate: tensors cannot be promoted to {dtype}; convert them "
                            "as NumPy arrays first")
    return [operand.astype(dtype, copy=False) for operand in operands]


cdef class ConcatenateLowering(Lowering):
    cdef int64_t count
    cdef int64_t axis

    def __cinit__(self, int64_t count, axis):
        self.declare_lists("concatenate", count, -1)
        self.count = count
        self.axis = as_integer(axis, "concatenate", "axis")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        return plan_concatenate(infos, self.count, &infos[self.count], self.axis, False, plan,
                                status)


cdef class BatchConcatenateLowering(Lowering):
    cdef int64_t batch_offset

    def __cinit__(self, batch_offset):
        self.declare("batch concatenate", ("x",))
        self.batch_offset = as_integer(batch_offset, "batch concatenate", "batch_offset")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        return plan_batch_concatenate(&infos[0], self.batch_offset, &infos[1], plan, status)
