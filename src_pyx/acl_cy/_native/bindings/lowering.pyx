"""An operator and its parameters as an object, for interfaces that configure first."""

from acl_cy._native.core.errors cimport fail
from acl_cy._native.plan.plan cimport init_plan


cdef class Lowering:
    """Immutable. `slots` lists the operator's inputs, then its output."""

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        """Plan for one info per slot, completing the output's. Release the plan even on failure."""
        init_plan(plan, "operator")
        return fail(status, UNSUPPORTED, "Lowering is abstract")
