"""Gather for Python."""

import numpy as np

cimport numpy as cnp

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.bindings.call cimport Call, add_input, add_output, begin, end, moved_dtype, run
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.bindings.shortcuts cimport small_gather
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.gather cimport plan_gather
from acl_cy._native.plan.plan cimport Plan
from acl_cy._native.runtime.interop cimport as_array

cnp.import_array()


def gather(x, indices, axis=0, *, out=None):
    """Take slices along an axis, as ``np.take`` does.

    Parameters
    ----------
    x : array_like
        Elements of any fixed-size type.
    indices : array_like
        Integers, in any shape. Negative ones count from the end.
    axis : int or None
        The axis of `x` that the indices count along. None flattens `x` first.
    out : array, optional
        Receives the result, and must have its shape and type.

    Returns
    -------
    array
        `out`, or a new C-contiguous array with the shape of `indices` in place of the axis.

    Raises
    ------
    IndexError
        If an index is out of range.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.gather([[1, 2, 3], [4, 5, 6]], [-1, 0], axis=1)
    array([[3, 1],
           [6, 4]])
    """
    if axis is None:
        from acl_cy.ops.layout import flattened
        x, axis = flattened(x), 0
    cdef int64_t along = as_integer(axis, "gather", "axis")
    cdef cnp.dtype dtype
    cdef Call call
    if isinstance(indices, (list, tuple, range)):
        indices = index_array(indices)
    if out is None and (result := small_gather(x, indices, along)) is not None:
        return result
    begin(&call, "gather", 2)
    try:
        source = add_input(&call, x, ACL_SRC, "x")
        _indices = add_input(&call, indices, ACL_SRC_1, "indices")
        dtype = moved_dtype(source, &call.infos[0])
        _output = add_output(&call, out, dtype, call.infos[0].data_type)
        plan_gather(&call.infos[0], &call.infos[1], &call.infos[2], along, &call.plan, &call.status)
        return run(&call, out, dtype, source)
    finally:
        end(&call)


cdef cnp.ndarray index_array(object sequence):
    cdef cnp.ndarray indices = as_array(sequence, "gather: indices", may_copy=True)
    # NumPy takes an empty list for floats.
    return indices if cnp.PyArray_SIZE(indices) else indices.astype(np.intp)


cdef class GatherLowering(Lowering):
    cdef int64_t axis

    def __cinit__(self, axis):
        self.declare("gather", ("x", "indices"))
        self.axis = as_integer(axis, "gather", "axis")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        return plan_gather(&infos[0], &infos[1], &infos[2], self.axis, plan, status)
