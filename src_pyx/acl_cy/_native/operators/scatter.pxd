from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Plan
from acl_cy._native.plan.scatter cimport Scatter, Transfer


cdef struct Addressing:
    # Which element of a table each place of `shape` names.
    TensorShape shape
    Strides table, indices
    Scatter scatter


cdef StatusCode add_scatter(Plan* plan, const Addressing* at, Transfer transfer,
                            const TensorInfo* dst, const TensorInfo* indices, int indices_slot,
                            const TensorInfo* other, int other_slot, Status* status) noexcept nogil
