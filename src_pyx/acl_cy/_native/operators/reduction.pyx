"""Folds and running sums of ACL_SRC over any set of axes, to ACL_DST."""

cimport cython
from libc.float cimport FLT_MAX, FLT_MIN
from libc.stdint cimport INT32_MAX, uint8_t

from acl_cy._native.core.data_type cimport *
from acl_cy._native.core.dtypes cimport as_dtype, data_type_of
from acl_cy._native.core.errors cimport fail, shape_text
from acl_cy._native.core.layout cimport clear_info, clear_shape, element_count
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport same_quantization, settle_shape
from acl_cy._native.operators.sets cimport *
from acl_cy._native.plan.plan cimport CONSTANTS, Plan, Step
from acl_cy._native.plan.reduce cimport *

cdef dict KINDS = {
    "sum": SUM,
    "mean": MEAN,
    "sum_squares": SUM_SQUARES,
    "prod": PRODUCT,
    "min": SMALLEST,
    "max": LARGEST,
    "argmin": FIRST_SMALLEST,
    "argmax": FIRST_LARGEST,
    "cumsum": RUNNING_SUM,
}

cdef uint8_t[2] IDENTITIES = [0, 1]


cdef DataType numpy_type(Kind kind, DataType type) noexcept nogil:
    if is_search(kind):
        return S64
    if is_extreme(kind) or is_float(type) or is_quantized(type):
        return type
    return F64 if kind == MEAN else S64 if is_signed_integer(type) or type == BOOL else U64


cdef DataType acl_type(Kind kind, DataType type, DataType given) noexcept nogil:
    if is_search(kind):
        return given if given in (U32, U64, S64) else S32
    return type


cdef DataType working_type(Kind kind, const TensorInfo* src, const TensorInfo* dst) noexcept nogil:
    cdef DataType type = U8 if src.data_type == BOOL else storage_type(src.data_type)
    if is_search(kind) or is_extreme(kind) and same_quantization(src, dst):
        return type
    if is_quantized(src.data_type):
        return F64 if dst.data_type == F64 else F32
    if kind == MEAN and not is_float(type) and dst.data_type not in (F16, BFLOAT16, F32):
        return type if size_of(type) < 8 else F64  # Their sums are exact.
    if is_float(dst.data_type):
        return F64 if dst.data_type == F64 or type == F64 else F32
    if kind == SUM or kind == SUM_SQUARES and size_of(type) == 1:
        return type
    return S64 if is_signed_integer(type) else U64


cdef void count_in_steps(Step* step, Kind kind) noexcept nogil:
    """Leave a quantized input's scale to the last instruction, so that sums are of whole numbers.

    They are then exact, and so the same on every backend.
    """
    cdef Instruction* first = step.pieces.program.instructions + step.pieces.program.length - 1
    cdef Instruction* last = step.program.instructions
    cdef double ratio = <double>last.scale / first.scale
    if kind == SUM_SQUARES:
        ratio /= first.scale
    first.scale, last.scale = 1, <float>min(max(ratio, 2 * FLT_MIN), FLT_MAX)


@cython.final
cdef class ReduceLowering(Lowering):
    """One of KINDS, by its name."""

    cdef bytes title
    cdef Kind kind
    cdef AxisList axes
    cdef bint keeps_dims
    cdef DataType type  # Asked for; or UNKNOWN.

    def __cinit__(self, str name, axis, keepdims=False, dtype=None):
        self.kind, self.title, self.keeps_dims = KINDS[name], name.encode(), keepdims
        self.declare(self.title, ("x",))
        if self.kind == RUNNING_SUM and axis is not None:
            axis = as_integer(axis, name, "axis")
        read_axes(&self.axes, axis, name)
        self.type = UNKNOWN
        if dtype is not None:
            self.type = data_type_of(as_dtype(dtype, f"{name}: dtype"))
            if not (is_float(self.type) or is_integer(self.type)):
                raise TypeError(f"{name}: dtype is {dtype!r}; it must be an integer or a real "
                                "float of up to 64 bits")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo* src = &infos[0]
        cdef TensorInfo* dst = &infos[1]
        if require_input(self.name, "the input", src, status):
            return status.code
        cdef int axes = resolve_axes(self.name, &self.axes, &src.shape, status)
        if axes < 0 or self.settle_type(src, dst, status):
            return status.code
        if self.kind == RUNNING_SUM:
            return self.lower_scan(src, dst, axes, plan, status)
        return self.lower_fold(src, dst, axes, plan, status)

    cdef StatusCode settle_type(self, const TensorInfo* src, TensorInfo* dst,
                                Status* status) noexcept nogil:
        cdef DataType type = self.type
        if is_integer(type) and (is_float(src.data_type) or is_quantized(src.data_type)):
            return fail(status, BAD_TYPE, "%s: the input holds real numbers, so dtype must be a "
                        "float; cast the input to sum it as integers", self.name)
        if type == UNKNOWN:
            type = (numpy_type(self.kind, src.data_type) if status.numpy_order
                    else acl_type(self.kind, src.data_type, dst.data_type))
        return settle_type(self.name, dst, type, &src.quantization, status)

    cdef Step* add_step(self, const TensorInfo* src, const TensorInfo* dst, int axes,
                        Plan* plan) noexcept nogil:
        cdef Step* step = add_reduction(plan, self.kind, working_type(self.kind, src, dst), axes,
                                        src, dst)
        if (is_quantized(src.data_type) and is_quantized(dst.data_type)
                and self.kind in (SUM, MEAN, SUM_SQUARES, RUNNING_SUM)):
            count_in_steps(step, self.kind)
        return step

    cdef StatusCode lower_scan(self, const TensorInfo* src, TensorInfo* dst, int axes, Plan* plan,
                               Status* status) noexcept nogil:
        cdef TensorShape shape = src.shape
        cdef bint flattens = self.axes.count == EVERY_AXIS or shape.rank == 0
        cdef int d
        if flattens:
            clear_shape(&shape, 1)
            shape.sizes[0] = element_count(&src.shape)
        if settle_shape(self.name, dst, &shape, status):
            return status.code
        cdef int64_t* strides = self.add_step(src, dst, axes, plan).dst.strides.bytes
        for d in range(1, src.shape.rank if flattens else 0):
            strides[d] = strides[d - 1] * src.shape.sizes[d - 1]
        return OK

    cdef StatusCode lower_fold(self, const TensorInfo* src, TensorInfo* dst, int axes, Plan* plan,
                               Status* status) noexcept nogil:
        cdef TensorShape shape
        cdef int64_t count = 1
        cdef int places[MAX_DIMS]  # Each dimension's in the output.
        cdef int d
        clear_shape(&shape, 0)
        for d in range(src.shape.rank):
            places[d] = shape.rank
            if axes >> d & 1:
                count *= src.shape.sizes[d]
                shape.rank += self.keeps_dims
            else:
                shape.sizes[shape.rank] = src.shape.sizes[d]
                shape.rank += 1
        if count == 0 and is_extreme(self.kind):
            return fail(status, BAD_VALUE, "%s: the input has shape %s; the reduced axes must not "
                        "be empty", self.name, shape_text(status, &src.shape).chars)
        if is_search(self.kind) and dst.element_size < 8 and count > INT32_MAX:
            return fail(status, BAD_TYPE, "%s: positions reach %lld, so the output must have 64 "
                        "bits", self.name, <long long>count - 1)
        if settle_shape(self.name, dst, &shape, status):
            return status.code

        cdef Step* step
        if count:
            step = self.add_step(src, dst, axes, plan)
        else:
            step = self.add_identity(src, dst, axes, plan)
        if self.kind == MEAN:
            reduction_of(step).divisor = count
        for d in range(src.shape.rank):
            step.dst.strides.bytes[d] = 0 if axes >> d & 1 else dst.strides.bytes[places[d]]
        return OK

    cdef Step* add_identity(self, const TensorInfo* src, const TensorInfo* dst, int axes,
                            Plan* plan) noexcept nogil:
        """Fold one 0, or one 1, in place of each empty set."""
        cdef TensorInfo identity
        cdef int d
        clear_info(&identity, U8, 1)
        identity.shape, identity.offset = src.shape, self.kind == PRODUCT
        for d in range(src.shape.rank):
            if axes >> d & 1:
                identity.shape.sizes[d] = 1
        plan.constants, plan.constant_bytes = IDENTITIES, sizeof(IDENTITIES)
        cdef Step* step = add_reduction(plan, self.kind, F32, axes, &identity, dst)
        step.pieces.src.slot = CONSTANTS
        return step
