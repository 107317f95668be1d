"""Gathers and scatters along an axis and by coordinates."""

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport is_quantized, size_of, storage_type
from acl_cy._native.core.errors cimport fail, shape_text, type_text
from acl_cy._native.core.layout cimport (
    clear_shape,
    clear_strides,
    element_count,
    is_configured,
    set_dense_strides,
)
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport *
from acl_cy._native.operators.views cimport add_copy, constant_view, settle_like
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.program cimport ADD, MAXIMUM, MINIMUM, SUBTRACT, Opcode
from acl_cy._native.plan.scatter cimport *
from acl_cy._native.plan.simplify cimport continues, merge_dimensions, swap_dimensions

cdef dict OPCODES = {"add": ADD, "subtract": SUBTRACT, "min": MINIMUM, "max": MAXIMUM}
cdef const char* ZEROS = b"\0\0\0\0\0\0\0\0"


cdef inline int64_t stride_or_0(const TensorInfo* info, int d) noexcept nogil:
    """What broadcasts a dimension of 1."""
    return 0 if info.shape.sizes[d] == 1 else info.strides.bytes[d]


cdef StatusCode add_scatter(Plan* plan, const Addressing* at, Transfer transfer,
                            const TensorInfo* dst, const TensorInfo* indices, int indices_slot,
                            const TensorInfo* other, int other_slot, Status* status) noexcept nogil:
    """`dst` and `other` are the table and the values, either way about, with the step's strides."""
    cdef Scatter* scatter = <Scatter*>take(&plan.arena, sizeof(Scatter))
    cdef Step* step = new_step(plan, SCATTER, &at.shape, ACL_DST, dst, 0, 2) if scatter else NULL
    cdef int rank = 0, d
    if step == NULL:
        return fail(status, NO_MEMORY, "%s: no memory to plan", plan.name)
    scatter[0], step.parameters = at.scatter, scatter
    scatter.transfer = transfer
    add_operand(step, indices_slot, indices).strides = at.indices
    add_operand(step, other_slot, other)
    step.dst.data_type = step.operands[1].data_type = (
        OPAQUE if transfer != COMBINE else U8 if dst.data_type == BOOL
        else storage_type(dst.data_type))
    step.lookup.indices = step.operands[0]
    step.lookup.index_count, step.lookup.limit = element_count(&at.shape), 0
    for d in range(scatter.depth):
        step.lookup.limit = max(step.lookup.limit, scatter.limits[d])

    # Unlike `simplify`, this keeps the order of the updates.
    step.axis = -1
    for d in range(step.shape.rank):
        if step.shape.sizes[d] == 1:
            continue
        if rank and continues(step, rank - 1, d):
            merge_dimensions(step, rank - 1, d)
        else:
            swap_dimensions(step, rank, d)
            rank += 1
    step.shape.rank = max(rank, 1)
    return OK


cdef StatusCode settle_byte_order(Plan* plan, const TensorInfo* dst, bint swapped,
                                  Status* status) noexcept nogil:
    """Give its own byte order to an output whose elements were written as `swapped` says."""
    cdef TensorInfo written = dst[0]
    written.byte_swapped = swapped
    return OK if swapped == dst.byte_swapped else add_copy(plan, ACL_DST, dst, ACL_DST, &written,
                                                           status)


cdef class Indexer(Lowering):
    """Reads indices either as coordinates or as positions along an axis."""

    cdef bint along_axis
    cdef int64_t number  # The axis, or else the count of batch dimensions.
    cdef int indices_slot

    cdef StatusCode address(self, Addressing* at, const TensorInfo* table,
                            const TensorInfo* indices, Status* status) noexcept nogil:
        if require_indices(self.name, indices, status):
            return status.code
        clear_strides(&at.table)
        clear_strides(&at.indices)
        if self.along_axis:
            return self.address_axis(at, table, indices, status)
        return self.address_coordinates(at, table, indices, status)

    cdef StatusCode mismatch(self, const TensorInfo* table, const TensorInfo* indices,
                             const char* rule, Status* status) noexcept nogil:
        return fail(status, BAD_VALUE, "%s: the input has shape %s and indices have shape %s; %s",
                    self.name, shape_text(status, &table.shape).chars,
                    shape_text(status, &indices.shape).chars, rule)

    cdef StatusCode address_axis(self, Addressing* at, const TensorInfo* table,
                                 const TensorInfo* indices, Status* status) noexcept nogil:
        if status.numpy_order and not 0 < indices.shape.rank == table.shape.rank:
            return self.mismatch(table, indices, "they must have one rank, of 1 or more", status)
        cdef int rank = max(table.shape.rank, indices.shape.rank, 1), d
        cdef int axis = resolve_axis(self.name, self.number, &table.shape, rank, status)
        if axis < 0:
            return status.code
        clear_shape(&at.shape, rank)
        for d in range(rank):
            at.shape.sizes[d] = indices.shape.sizes[d]
            at.indices.bytes[d] = stride_or_0(indices, d)
            if d == axis or table.shape.sizes[d] == 1:
                continue
            if indices.shape.sizes[d] != 1 and indices.shape.sizes[d] != table.shape.sizes[d]:
                return self.mismatch(table, indices, "their other axes must broadcast", status)
            at.shape.sizes[d], at.table.bytes[d] = table.shape.sizes[d], table.strides.bytes[d]
        at.scatter.depth, at.scatter.pitch = 1, 0
        at.scatter.limits[0] = table.shape.sizes[axis]
        at.scatter.strides[0] = stride_or_0(table, axis)
        return OK

    cdef StatusCode address_coordinates(self, Addressing* at, const TensorInfo* table,
                                        const TensorInfo* indices, Status* status) noexcept nogil:
        """The shape is a slice's, then that of the list of coordinates, which ends in the batch."""
        cdef int listed = max(indices.shape.rank, 1) - 1, d
        if not 0 <= self.number <= min(listed, max(table.shape.rank - 1, 0)):
            return self.mismatch(table, indices, "batch_dims must be from 0 to one less than the "
                                 "lower rank", status)
        cdef int unbatched = table.shape.rank - <int>self.number
        if status.numpy_order and indices.shape.rank == 0 or not (
                1 <= indices.shape.sizes[0] <= unbatched):
            return self.mismatch(table, indices, "their innermost axis must hold one coordinate or "
                                 "more, and no more than the input has axes to index", status)
        cdef int sliced = unbatched - <int>indices.shape.sizes[0]
        if sliced + listed > MAX_DIMS:
            return fail(status, BAD_VALUE, "%s: the slices would have %d dimensions in all; the "
                        "limit is %d", self.name, sliced + listed, MAX_DIMS)
        clear_shape(&at.shape, sliced + listed)
        for d in range(sliced):
            at.shape.sizes[d], at.table.bytes[d] = table.shape.sizes[d], stride_or_0(table, d)
        for d in range(listed):
            at.shape.sizes[sliced + d] = indices.shape.sizes[d + 1]
            at.indices.bytes[sliced + d] = stride_or_0(indices, d + 1)
        for d in range(1, self.number + 1):
            if table.shape.sizes[table.shape.rank - d] != at.shape.sizes[at.shape.rank - d]:
                return self.mismatch(table, indices, "their batch axes must be equal", status)
            at.table.bytes[at.shape.rank - d] = stride_or_0(table, table.shape.rank - d)
        at.scatter.depth, at.scatter.pitch = unbatched - sliced, stride_or_0(indices, 0)
        for d in range(at.scatter.depth):
            at.scatter.limits[d] = table.shape.sizes[unbatched - 1 - d]
            at.scatter.strides[d] = stride_or_0(table, unbatched - 1 - d)
        return OK

    cdef StatusCode add_check(self, Plan* plan, const Addressing* at, const TensorInfo* indices,
                              const TensorInfo* dst, bint guards, Status* status) noexcept nogil:
        """Check the indices alone, if no later step will, or if `guards` and one would too late."""
        cdef bint is_empty = element_count(&at.shape) == 0
        if element_count(&indices.shape) == 0 or not (guards or is_empty):
            return OK
        cdef Addressing distinct = at[0]
        cdef TensorInfo nowhere = dst[0]
        cdef int d
        clear_strides(&nowhere.strides)
        for d in range(at.shape.rank):
            if at.indices.bytes[d] == 0:
                distinct.shape.sizes[d] = 1
        return add_scatter(plan, &distinct, CHECK if is_empty else GUARD, &nowhere, indices,
                           self.indices_slot, &nowhere, ACL_DST, status)


cdef class Gather(Indexer):
    """`number` is the axis, or else the count of batch dimensions."""

    def __cinit__(self, bint along_axis, number):
        self.declare(<const char*>"take_along_axis" if along_axis else <const char*>"gather_nd",
                     ("x", "indices"))
        self.along_axis, self.indices_slot = along_axis, ACL_SRC_1
        self.number = as_integer(number, self.name.decode(), "axis" if along_axis else "batch_dims")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo table = infos[0]
        cdef TensorInfo* dst = &infos[2]
        cdef bint is_given = is_configured(dst)
        cdef Addressing at
        if (require_described(plan.name, "the input", &table, status)
                or self.address(&at, &table, &infos[1], status)
                or settle_like(plan, dst, &table, &at.shape, status)
                or require_same_quantization(plan.name, &table, dst, status)
                or self.add_check(plan, &at, &infos[1], dst, is_given, status)):
            return status.code
        if element_count(&at.shape) == 0:
            return OK
        table.strides = at.table
        return (add_scatter(plan, &at, FETCH, dst, &infos[1], ACL_SRC_1, &table, ACL_SRC, status)
                or settle_byte_order(plan, dst, table.byte_swapped, status))


cdef class Scatterer(Indexer):
    """A copy of `x`, or else zeros, with updates applied. Those are an input, or else `value`."""

    cdef Transfer transfer
    cdef Opcode opcode
    cdef bint has_source, from_zeros, has_updates
    cdef bytes value
    cdef const char* value_bytes
    cdef int64_t value_size

    def __cinit__(self, axis, reduce, bytes value=None, bint has_source=True,
                  bint from_zeros=False):
        self.along_axis = axis is not None
        self.has_source, self.from_zeros, self.has_updates = has_source, from_zeros, value is None
        inputs = ("x",) * has_source + ("updates",) * self.has_updates + ("indices",)
        if self.along_axis:
            self.declare("scatter_along_axis", inputs)
        else:
            self.declare("scatter", inputs)
        self.indices_slot = ACL_SRC + self.input_count - 1
        self.number = as_integer(axis, self.name.decode(), "axis") if self.along_axis else 0
        if not isinstance(reduce, str) or reduce != "update" and reduce not in OPCODES:
            raise ValueError(f"{self.name.decode()}: reduce is {reduce!r}; it must be 'update', "
                             "'add', 'subtract', 'min' or 'max'")
        if from_zeros and reduce != "add" or not (has_source or from_zeros):
            raise ValueError(f"{self.name.decode()}: zero_initialization goes only with Add, and "
                             "without it there must be a src")
        self.transfer = REPLACE if reduce == "update" else COMBINE
        self.opcode = OPCODES.get(reduce, ADD)
        self.value = value or b""
        self.value_bytes, self.value_size = self.value, len(self.value)

    cdef StatusCode require_arithmetic(self, const TensorInfo* dst, Status* status) noexcept nogil:
        cdef DataType type = dst.data_type
        if self.transfer == REPLACE or dst.element_size == size_of(type) and not (
                is_quantized(type) and self.opcode in (ADD, SUBTRACT)
                or type == BOOL and self.opcode == SUBTRACT):
            return OK
        return fail(status, BAD_TYPE, "%s: this reduction is not defined for %s", self.name,
                    type_text(status, dst).chars)

    cdef StatusCode broadcast_updates(self, TensorInfo* updates, const TensorShape* shape,
                                      Status* status) noexcept nogil:
        cdef int d
        for d in range(MAX_DIMS):
            if updates.shape.sizes[d] != 1 and updates.shape.sizes[d] != shape.sizes[d]:
                return fail(status, BAD_VALUE, "%s: updates have shape %s, which must broadcast to "
                            "the %s that the indices name", self.name,
                            shape_text(status, &updates.shape).chars,
                            shape_text(status, shape).chars)
            updates.strides.bytes[d] = stride_or_0(updates, d)
        return OK

    cdef StatusCode settle(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        """Check the types, and complete the output."""
        cdef TensorInfo* dst = &infos[self.input_count]
        cdef const TensorInfo* updates = &infos[self.has_source]
        if require_described(plan.name, <const char*>"the input" if self.has_source
                             else <const char*>"updates", infos, status):
            return status.code
        if not (self.has_source or is_configured(dst)):
            return fail(status, BAD_VALUE, "%s: with no input, the output needs a shape", plan.name)
        if (settle_like(plan, dst, infos, &infos.shape if self.has_source else &dst.shape, status)
                or require_same_quantization(plan.name, infos, dst, status)
                or self.require_arithmetic(dst, status)):
            return status.code
        if self.has_updates and (require_described(plan.name, "updates", updates, status)
                                 or require_same_type(plan.name, "updates", updates, dst, status)
                                 or require_same_quantization(plan.name, updates, dst, status)):
            return status.code
        return OK

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef const TensorInfo* indices = &infos[self.input_count - 1]
        cdef TensorInfo* dst = &infos[self.input_count]
        cdef bint is_given = is_configured(dst)
        cdef int updates_slot = ACL_SRC + self.has_source if self.has_updates else CONSTANTS
        cdef TensorInfo updates = infos[self.has_source], table, zeros
        cdef Addressing at
        if self.settle(infos, plan, status) or self.address(&at, dst, indices, status):
            return status.code
        if (self.broadcast_updates(&updates, &at.shape, status) if self.has_updates else
                constant_view(plan, &updates, dst, self.value_bytes, self.value_size, status)):
            return status.code
        at.scatter.opcode = MAXIMUM if dst.data_type == BOOL and self.opcode == ADD else self.opcode

        table = dst[0]
        table.byte_swapped = False
        plan.in_place_input = 0 if self.has_source else -1
        if (self.add_check(plan, &at, indices, dst, is_given, status)
                or self.from_zeros and constant_view(plan, &zeros, &table, ZEROS, dst.element_size,
                                                     status)
                or add_copy(plan, ACL_DST, &table, CONSTANTS if self.from_zeros else ACL_SRC,
                            &zeros if self.from_zeros else infos, status)):
            return status.code
        if element_count(&at.shape):
            table.strides = at.table
            if (updates.byte_swapped and swap_updates(plan, &updates, &updates_slot, status)
                    or add_scatter(plan, &at, self.transfer, &table, indices, self.indices_slot,
                                   &updates, updates_slot, status)):
                return status.code
        return settle_byte_order(plan, dst, False, status)


cdef StatusCode swap_updates(Plan* plan, TensorInfo* updates, int* slot,
                             Status* status) noexcept nogil:
    """Make them a copy in the workspace, in the host's byte order."""
    cdef TensorInfo given = updates[0]
    cdef int given_slot = slot[0], d
    slot[0], updates.offset, updates.byte_swapped = WORKSPACE, 0, False
    for d in range(given.shape.rank):
        if given.strides.bytes[d] == 0:
            given.shape.sizes[d] = updates.shape.sizes[d] = 1
    set_dense_strides(&updates.strides, &updates.shape, updates.element_size)
    for d in range(MAX_DIMS):
        updates.strides.bytes[d] = stride_or_0(updates, d)
    plan.workspace_bytes = element_count(&updates.shape) * updates.element_size
    return add_copy(plan, WORKSPACE, updates, given_slot, &given, status)
