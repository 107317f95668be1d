"""Operators whose result is the input, or part of it, in another order."""

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.errors cimport fail, shape_text
from acl_cy._native.core.layout cimport (
    clear_shape,
    element_count,
    is_configured,
    set_dense_strides,
)
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport product_overflows, require_described, resolve_axis
from acl_cy._native.operators.views cimport *
from acl_cy._native.plan.plan cimport WORKSPACE, Plan

cdef extern from "Python.h" nogil:
    # It only does arithmetic.
    Py_ssize_t PySlice_AdjustIndices(Py_ssize_t size, Py_ssize_t* start, Py_ssize_t* stop,
                                     Py_ssize_t step)


cdef tuple LEADING = tuple(range(MAX_DIMS))


cdef StatusCode resolve_axes(int* dims, const Integers* axes, const TensorShape* shape, int limit,
                             const Plan* plan, Status* status) noexcept nogil:
    cdef int seen = 0, i
    for i in range(axes.count):
        dims[i] = resolve_axis(plan.name, axes.values[i], shape, limit, status)
        if dims[i] < 0:
            return status.code
        if seen >> dims[i] & 1:
            return fail(status, BAD_VALUE, "%s: axis %lld is given twice", plan.name,
                        <long long>axes.values[i])
        seen |= 1 << dims[i]
    return OK


cdef class Copy(Lowering):
    def __cinit__(self):
        self.declare("copy", ("x",))

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        return (require_described(plan.name, "the input", infos, status)
                or copy_view(plan, ACL_DST, &infos[1], infos, status))


cdef class Permute(Lowering):
    """Entry i of `axes` is the input's axis that becomes axis i."""

    cdef Integers axes

    def __cinit__(self, axes):
        self.declare("permute", ("x",))
        self.axes = read_integers(axes, self.name, "axes")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef TensorInfo view = infos[0]
        cdef int dims[MAX_DIMS]
        cdef int count = self.axes.count, i, d
        if status.numpy_order and count != view.shape.rank:
            return fail(status, BAD_VALUE, "%s: axes has %d entries, but x has shape %s", plan.name,
                        count, shape_text(status, &view.shape).chars)
        if resolve_axes(dims, &self.axes, &view.shape, count, plan, status):
            return status.code
        view.shape.rank = max(view.shape.rank, count)
        for i in range(count):
            d = dim_at(i, count, status)
            view.shape.sizes[d] = infos.shape.sizes[dims[i]]
            view.strides.bytes[d] = infos.strides.bytes[dims[i]]
        return copy_view(plan, ACL_DST, &infos[1], &view, status)


cdef class Flip(Lowering):
    """None flips every axis."""

    cdef Integers axes
    cdef bint flips_all

    def __cinit__(self, axes):
        self.declare("flip", ("x",))
        self.flips_all = axes is None
        self.axes = read_integers(() if axes is None else axes, self.name, "axis")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo view = infos[0]
        cdef int dims[MAX_DIMS]
        cdef int i, d
        if (require_described(plan.name, "the input", infos, status)
                or resolve_axes(dims, &self.axes, &view.shape, view.shape.rank, plan, status)):
            return status.code
        for i in range(view.shape.rank if self.flips_all else self.axes.count):
            d = i if self.flips_all else dims[i]
            if require_no_scales(plan.name, infos, d, status):
                return status.code
            view = sliced(&view, d, view.shape.sizes[d] - 1, view.shape.sizes[d], -1)
        return copy_view(plan, ACL_DST, &infos[1], &view, status)


cdef class Slice(Lowering):
    """Python's slices of the given axes. A set bit i of `shrink` takes entry i as an index."""

    cdef Integers starts, ends, steps, axes
    cdef int64_t shrink

    def __cinit__(self, starts, ends, axes=None, steps=None, shrink=0):
        self.declare("slice", ("x",))
        self.starts = read_integers(starts, self.name, "starts")
        self.ends = read_integers(ends, self.name, "ends")
        cdef int count = self.starts.count
        self.axes = read_integers(LEADING[:count] if axes is None else axes, self.name, "axes")
        self.steps = read_integers((1,) * count if steps is None else steps, self.name, "steps")
        self.shrink = as_integer(shrink, "slice", "shrink_axis_mask")
        if not count == self.ends.count == self.axes.count == self.steps.count:
            raise ValueError(f"slice: there are {count} starts, {self.ends.count} ends, "
                             f"{self.axes.count} axes and {self.steps.count} steps; there must be "
                             "as many of each")
        for i in range(count):
            if self.steps.values[i] == 0:
                raise ValueError("slice: a step is 0; it must be positive or negative")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo view = infos[0]
        cdef int dims[MAX_DIMS]
        cdef Py_ssize_t start, end, step, size, length
        cdef int limit = view.shape.rank if status.numpy_order else MAX_DIMS, dropped = 0, i, d
        if (require_described(plan.name, "the input", infos, status)
                or resolve_axes(dims, &self.axes, &view.shape, limit, plan, status)):
            return status.code
        for i in range(self.axes.count):
            d, size = dims[i], view.shape.sizes[dims[i]]
            start, end = self.starts.values[i], self.ends.values[i]
            step = max(self.steps.values[i], -max(size, 1))
            if self.shrink >> i & 1:
                if not -size <= start < size:
                    return fail(status, BAD_INDEX, "%s: index %lld is out of range for an axis of "
                                "size %lld", plan.name, <long long>start, <long long>size)
                start += size if start < 0 else 0
                length = 1
                dropped |= 1 << d
            else:
                length = PySlice_AdjustIndices(size, &start, &end, step)
            if (length != size or step < 0) and require_no_scales(plan.name, infos, d, status):
                return status.code
            view = sliced(&view, d, start, length, step)
        for d in reversed(range(MAX_DIMS)):
            if dropped >> d & 1:
                remove_dimension(&view, d)
        return copy_view(plan, ACL_DST, &infos[1], &view, status)


cdef class Tile(Lowering):
    cdef Integers repeats

    def __cinit__(self, repeats):
        self.declare("tile", ("x",))
        self.repeats = read_integers(repeats, self.name, "reps")
        for i in range(self.repeats.count):
            if self.repeats.values[i] < 0:
                raise ValueError(f"tile: reps is {repeats}; none may be negative")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef TensorShape shape = infos.shape
        cdef int64_t size
        cdef int i, d
        shape.rank = max(shape.rank, self.repeats.count)
        for i in range(self.repeats.count):
            d = dim_at(i, self.repeats.count, status)
            if self.repeats.values[i] != 1 and require_no_scales(plan.name, infos, d, status):
                return status.code
            if product_overflows(shape.sizes[d], self.repeats.values[i], &shape.sizes[d]):
                return fail(status, NO_MEMORY, "%s: the result is too large to address", plan.name)
        if settle_like(plan, &infos[1], infos, &shape, status) or element_count(&shape) == 0:
            return status.code

        # A repeat is one more dimension, along which the source stands still. Those that find no
        # room are copied from the output afterwards.
        cdef TensorInfo src = infos[0], dst = infos[1], box = infos[1]
        src.shape.rank = shape.rank
        dst.shape = src.shape
        for d in reversed(range(shape.rank)):
            size = infos.shape.sizes[d]
            if shape.sizes[d] > size and src.shape.rank < MAX_DIMS:
                insert_dimension(&src, d + 1, shape.sizes[d] // size, 0)
                insert_dimension(&dst, d + 1, shape.sizes[d] // size, size * dst.strides.bytes[d])
            else:
                box.shape.sizes[d] = size
        if add_copy(plan, ACL_DST, &dst, ACL_SRC, &src, status):
            return status.code
        for d in range(shape.rank):
            size, box.shape.sizes[d] = box.shape.sizes[d], shape.sizes[d]
            if add_repeats(plan, &box, d, 0, size, size, status):
                return status.code
        return OK


cdef bint view_as(TensorInfo* view, const TensorShape* shape) noexcept nogil:
    """Give a view another shape with its elements in the same order, if strides can say that."""
    cdef TensorInfo given = view[0]
    cdef int64_t left = 1, stride = given.element_size  # What remains of the current run.
    cdef int next = 0, d
    for d in range(MAX_DIMS):
        while left % shape.sizes[d]:
            if left == 1:
                stride = given.strides.bytes[next]
            elif given.shape.sizes[next] > 1 and given.strides.bytes[next] != stride * left:
                return False
            left *= given.shape.sizes[next]
            next += 1
        view.strides.bytes[d] = stride
        stride *= shape.sizes[d]
        left //= shape.sizes[d]
    view.shape = shape[0]
    return True


cdef StatusCode plan_reshape(TensorInfo* infos, const TensorShape* shape, Plan* plan,
                             Status* status) noexcept nogil:
    if settle_like(plan, &infos[1], infos, shape, status) or element_count(shape) == 0:
        return status.code
    cdef TensorInfo src = infos[0], dst = infos[1]
    if view_as(&dst, &infos.shape):
        return add_copy(plan, ACL_DST, &dst, ACL_SRC, infos, status)
    if view_as(&src, shape):
        return add_copy(plan, ACL_DST, &infos[1], ACL_SRC, &src, status)
    # Both have gaps, and in different places.
    cdef TensorInfo between = infos[1]
    between.offset = 0
    between.shape = infos.shape
    set_dense_strides(&between.strides, &between.shape, between.element_size)
    plan.workspace_bytes = element_count(shape) * between.element_size
    if add_copy(plan, WORKSPACE, &between, ACL_SRC, infos, status):
        return status.code
    view_as(&between, shape)
    return add_copy(plan, ACL_DST, &infos[1], WORKSPACE, &between, status)


cdef class Reshape(Lowering):
    """One size may be -1. Unless they are `given`, the output's own shape is the new one."""

    cdef Integers sizes
    cdef bint given

    def __cinit__(self, sizes=(), bint given=False):
        self.declare("reshape", ("x",))
        self.given = given
        self.sizes = read_integers(sizes, self.name, "shape")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef TensorShape shape = infos[1].shape
        cdef int64_t count = element_count(&infos.shape), known = 1
        cdef int open = -1, i, d
        cdef bint fits = True
        if self.given:
            clear_shape(&shape, self.sizes.count)
            for i in range(shape.rank):
                shape.sizes[dim_at(i, shape.rank, status)] = self.sizes.values[i]
        elif not is_configured(&infos[1]):
            return fail(status, BAD_VALUE, "%s: the output has no shape; describe it first",
                        plan.name)
        for d in range(shape.rank):
            if shape.sizes[d] == -1 and open < 0:
                open = d
            elif shape.sizes[d] < 0 or product_overflows(known, shape.sizes[d], &known):
                fits = False
        if not fits or (known != count if open < 0 else known == 0 or count % known != 0):
            return fail(status, BAD_VALUE, "%s: shape %s cannot hold the elements of shape %s",
                        plan.name, shape_text(status, &shape).chars,
                        shape_text(status, &infos.shape).chars)
        if open >= 0:
            shape.sizes[open] = count // known
        return plan_reshape(infos, &shape, plan, status)


cdef class Flatten(Lowering):
    """Merge the axes from `first` to `last`."""

    cdef int64_t first, last

    def __cinit__(self, first, last):
        self.declare("flatten", ("x",))
        self.first = as_integer(first, "flatten", "start_dim")
        self.last = as_integer(last, "flatten", "end_dim")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if require_described(plan.name, "the input", infos, status):
            return status.code
        cdef TensorInfo view = infos[0]
        cdef int limit = max(view.shape.rank, 1) if status.numpy_order else MAX_DIMS
        cdef int first = resolve_axis(plan.name, self.first, &view.shape, limit, status)
        cdef int last = resolve_axis(plan.name, self.last, &view.shape, limit, status)
        if status.code:
            return status.code
        if status.numpy_order and last > first:
            return fail(status, BAD_VALUE, "%s: start_dim %lld comes after end_dim %lld", plan.name,
                        <long long>self.first, <long long>self.last)
        cdef int low = min(first, last)
        view.shape.rank = max(view.shape.rank, first + 1, last + 1)
        for _ in range(low, max(first, last)):
            view.shape.sizes[low] *= view.shape.sizes[low + 1]
            remove_dimension(&view, low + 1)
        return plan_reshape(infos, &view.shape, plan, status)
