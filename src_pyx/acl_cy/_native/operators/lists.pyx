"""Operators between one tensor and a list of them."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.errors cimport fail, shape_text
from acl_cy._native.core.layout cimport is_configured, same_sizes
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport require_described, require_same_type, resolve_axis
from acl_cy._native.operators.views cimport *
from acl_cy._native.plan.plan cimport Plan, Step


cdef enum:
    MOST_SECTIONS = 1 << 24


cdef class Stack(Lowering):
    cdef int64_t axis

    def __cinit__(self, Py_ssize_t count, axis):
        if count < 1:
            raise ValueError("stack: there are no inputs; it needs at least one")
        self.declare_lists("stack", count, -1)
        self.axis = as_integer(axis, "stack", "axis")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef int64_t count = self.input_count, i
        cdef TensorInfo view = infos[0]
        if require_described(plan.name, "input 0", infos, status):
            return status.code
        if view.shape.rank == MAX_DIMS:
            return fail(status, BAD_VALUE, "%s: the result would have more than %d dimensions",
                        plan.name, MAX_DIMS)
        insert_dimension(&view, view.shape.rank, max(count, 2), 0)  # For its rank alone.
        cdef int limit = view.shape.rank if status.numpy_order else MAX_DIMS
        cdef int dim = resolve_axis(plan.name, self.axis, &view.shape, limit, status)
        if dim < 0:
            return status.code
        view = infos[0]
        insert_dimension(&view, dim, count, 0)
        if settle_like(plan, &infos[count], infos, &view.shape, status):
            return status.code
        cdef TensorInfo dst = infos[count]
        dst.shape = view.shape
        cdef Step* step = add_map(plan, ACL_DST, &dst, count, status)
        if step == NULL:
            return status.code
        step.axis = dim
        for i in range(count):
            view = infos[i]
            if (require_described(plan.name, "an input", &view, status)
                    or require_same_type(plan.name, "an input", &view, &dst, status)):
                return status.code
            if not same_sizes(&view.shape, &infos.shape) or (
                    status.numpy_order and view.shape.rank != infos.shape.rank):
                return fail(status, BAD_VALUE, "%s: input %lld has shape %s and input 0 has shape "
                            "%s; they must be equal", plan.name, <long long>i,
                            shape_text(status, &view.shape).chars,
                            shape_text(status, &infos.shape).chars)
            view.shape.rank = infos.shape.rank
            insert_dimension(&view, dim, 1, 0)
            if add_transfer(plan, step, ACL_SRC_VEC + i, &view, &dst, 1, status):
                return status.code
        return OK


cdef class Split(Lowering):
    """Cut at `bounds`, as slices would; else as the outputs' shapes say; else into equal parts."""

    cdef int64_t axis, count
    cdef int64_t* bounds

    def __cinit__(self, sections, axis, tuple bounds=None, Py_ssize_t size=0):
        # Given the axis's `size`, an absurd count is refused before it takes any memory.
        cdef Py_ssize_t count = as_integer(sections, "split", "the number of sections")
        if count < 1 or size % count or count > MOST_SECTIONS:
            raise ValueError(f"split: there are {sections} sections; there must be from 1 to "
                             f"{MOST_SECTIONS}, and they must divide the axis equally")
        self.declare_lists("split", -1, count)
        self.axis, self.count = as_integer(axis, "split", "axis"), count
        if bounds is not None:
            self.bounds = <int64_t*>PyMem_Malloc(count * sizeof(int64_t))
            if self.bounds == NULL:
                raise MemoryError(f"split: no memory for {count} sections")
            for i, bound in zip(range(count - 1), bounds, strict=True):
                self.bounds[i] = as_integer(bound, "split", "an index")

    def __dealloc__(self):
        PyMem_Free(self.bounds)

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef int dim = resolve_axis(plan.name, self.axis, &infos.shape, infos.shape.rank, status)
        if dim < 0 or require_no_scales(plan.name, infos, dim, status):
            return status.code
        cdef int64_t size = infos.shape.sizes[dim], start = 0, end, i
        cdef bint by_outputs = not status.numpy_order
        cdef TensorInfo part
        for i in range(self.count):
            by_outputs &= is_configured(&infos[1 + i])
        if not (self.bounds or by_outputs) and size % self.count:
            return fail(status, BAD_VALUE, "%s: an axis of size %lld does not divide into %lld "
                        "equal parts", plan.name, <long long>size, <long long>self.count)
        for i in range(self.count):
            if self.bounds:
                end = self.bounds[i] if i < self.count - 1 else size
                end = max(end + size, 0) if end < 0 else min(end, size)
            else:
                end = start + (infos[1 + i].shape.sizes[dim] if by_outputs else size // self.count)
            if end > size or i == self.count - 1 and end < size:
                return fail(status, BAD_VALUE, "%s: the outputs' sizes along the axis must add up "
                            "to the input's, %lld", plan.name, <long long>size)
            part = sliced(infos, dim, start, max(end - start, 0), 1)
            if copy_view(plan, ACL_DST_VEC + i, &infos[1 + i], &part, status):
                return status.code
            start = end
        return OK


cdef class Unstack(Lowering):
    """The first `count` slices along an axis."""

    cdef int64_t axis, count

    def __cinit__(self, Py_ssize_t count, axis):
        if count > MOST_SECTIONS:
            raise ValueError(f"unstack: there are {count} slices; the limit is {MOST_SECTIONS}")
        self.declare_lists("unstack", -1, max(count, 0))
        self.axis, self.count = as_integer(axis, "unstack", "axis"), max(count, 0)

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef int dim = resolve_axis(plan.name, self.axis, &infos.shape, infos.shape.rank, status)
        cdef TensorInfo part
        cdef int64_t i
        if dim < 0 or require_no_scales(plan.name, infos, dim, status):
            return status.code
        if self.count > infos.shape.sizes[dim]:
            return fail(status, BAD_VALUE, "%s: there are %lld outputs for an axis of size %lld",
                        plan.name, <long long>self.count, <long long>infos.shape.sizes[dim])
        for i in range(self.count):
            part = sliced(infos, dim, i, 1, 1)
            remove_dimension(&part, dim)
            if copy_view(plan, ACL_DST_VEC + i, &infos[1 + i], &part, status):
                return status.code
        return OK
