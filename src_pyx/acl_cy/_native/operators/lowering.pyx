"""An operator and its parameters as an object, for the interfaces that Python calls."""

from acl_cy._native.core.errors cimport fail

cdef list SLOTS = [[(*range(ACL_SRC, ACL_SRC + inputs), *range(ACL_DST, ACL_DST + outputs))
                    for outputs in range(4)] for inputs in range(8)]


cdef tuple list_slots(int single, Py_ssize_t first, Py_ssize_t count):
    cdef Py_ssize_t i
    return (single,) if count < 0 else tuple([first + i for i in range(count)])


cdef class Lowering:
    """Immutable. `slots` lists the operator's inputs, then its outputs."""

    cdef int declare(self, const char* name, tuple arguments, Py_ssize_t outputs=1) except -1:
        """Name the operator and its inputs. Their slots count from ACL_SRC and ACL_DST."""
        self.name, self.arguments, self.input_count = name, arguments, len(arguments)
        self.slots = <tuple>(<list>SLOTS[self.input_count])[outputs]
        return 0

    cdef int declare_lists(self, const char* name, Py_ssize_t inputs,
                           Py_ssize_t outputs) except -1:
        """For lists, at ACL_SRC_VEC and ACL_DST_VEC. A count of -1 means one tensor instead."""
        self.name, self.input_count = name, abs(inputs)
        self.arguments = ("x",) if inputs < 0 else ("an input",) * inputs
        self.slots = (list_slots(ACL_SRC, ACL_SRC_VEC, inputs)
                      + list_slots(ACL_DST, ACL_DST_VEC, outputs))
        return 0

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        """Add steps to a new plan, given an info for each slot, and complete the outputs'."""
        return fail(status, UNSUPPORTED, "Lowering is abstract")
