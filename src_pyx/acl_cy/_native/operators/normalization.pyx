"""Softmax, and the normalizations that measure their own input: ACL_SRC to ACL_DST.

A weight and a bias, where given, are the next inputs.
"""

cimport cython

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.errors cimport fail, shape_text
from acl_cy._native.core.layout cimport clear_info, clear_strides
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.channels cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport settle_shape
from acl_cy._native.operators.sets cimport *
from acl_cy._native.plan.plan cimport CONSTANTS, Plan, Step, View
from acl_cy._native.plan.reduce cimport *

cdef dict KINDS = {
    "softmax": SOFTMAX,
    "log_softmax": LOG_SOFTMAX,
    "layer_norm": STANDARDIZE,
    "group_norm": STANDARDIZE,
    "instance_norm": STANDARDIZE,
    "rms_norm": UNIT_RMS,
    "l2_normalize": UNIT_LENGTH,
}

cdef double LEAST_FLOAT32 = 2.0 ** -149

# The quantization that covers a softmax's range, and then that of its logarithm, for 8 bits.
cdef float[2] SOFTMAX_SCALES = [1 / 256.0, 16 / 256.0]
cdef int32_t[4] SOFTMAX_OFFSETS = [0, -128, 255, 127]


cdef class Normalization(Lowering):
    """One of KINDS, by its name."""

    cdef bytes title
    cdef Kind kind
    cdef double gain, epsilon
    cdef int weight, bias    # Their places among the inputs; 0 for one that is not given.
    cdef float defaults[2]   # For a weight and a bias that are not.
    cdef bint is_affine

    cdef int start(self, str name, object eps, bint has_weight, bint has_bias) except -1:
        self.kind, self.title = KINDS[name], name.encode()
        self.gain, self.epsilon = 1, as_magnitude(eps, name, "eps")
        self.weight, self.bias = has_weight, has_bias * (1 + has_weight)
        self.defaults[0], self.defaults[1] = 1, -0.0
        self.is_affine = has_weight or has_bias
        return self.declare(self.title, ("x",) + ("weight",) * has_weight + ("bias",) * has_bias)

    cdef StatusCode settle(self, TensorInfo* infos, Status* status) noexcept nogil:
        cdef TensorInfo* src = &infos[0]
        cdef TensorInfo* dst = &infos[self.input_count]
        if (require_input(self.name, "the input", src, status)
                or self.weight and require_input(self.name, "weight", &infos[1], status)
                or self.bias and require_input(self.name, "bias", &infos[self.bias], status)):
            return status.code
        cdef QuantizationInfo quantization = src.quantization
        cdef bint logs = self.kind == LOG_SOFTMAX
        if self.kind <= LOG_SOFTMAX and src.data_type in (QASYMM8, QASYMM8_SIGNED):
            quantization = QuantizationInfo(
                &SOFTMAX_SCALES[logs],
                &SOFTMAX_OFFSETS[2 * logs + (src.data_type == QASYMM8_SIGNED)], 1, 1)
        return (settle_type(self.name, dst, normalized_type(src.data_type), &quantization, status)
                or settle_shape(self.name, dst, &src.shape, status))

    cdef Step* add_step(self, const TensorInfo* infos, int axes, Plan* plan) noexcept nogil:
        """The caller sets the strides of a given weight and bias."""
        cdef const TensorInfo* dst = &infos[self.input_count]
        cdef Step* step = add_reduction(plan, self.kind, F64 if dst.data_type == F64 else F32, axes,
                                        &infos[0], dst)
        cdef TensorInfo default
        cdef int i, place
        reduction_of(step).gain, reduction_of(step).epsilon = self.gain, self.epsilon
        if dst.data_type != F64 and self.epsilon > 0:  # Rounded to 0, it would let zeros give NaN.
            reduction_of(step).epsilon = max(self.epsilon, LEAST_FLOAT32)
        for i in range(2 * self.is_affine):
            place = self.bias if i else self.weight
            if place:
                clear_strides(&add_source(step, ACL_SRC + place, &infos[place]).src.strides)
            else:
                clear_info(&default, F32, sizeof(float))
                default.offset = i * sizeof(float)
                plan.constants, plan.constant_bytes = self.defaults, sizeof(self.defaults)
                add_source(step, CONSTANTS, &default)
        return step


@cython.final
cdef class AxesLowering(Normalization):
    """Normalize over some axes; by default the last, or all those that a weight or bias has."""

    cdef AxisList axes

    def __cinit__(self, str name, axis, eps=0, bint has_weight=False, bint has_bias=False, beta=1,
                  bint squares_eps=False):
        self.start(name, eps, has_weight, has_bias)
        if squares_eps:
            self.epsilon *= self.epsilon
        read_axes(&self.axes, axis, name)
        self.gain = as_magnitude(beta, name, "beta")
        if not 1e-30 <= self.gain <= 1e30:
            raise ValueError(f"{name}: beta is {beta}; it must be from 1e-30 to 1e30")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if self.settle(infos, status):
            return status.code
        cdef int axes = resolve_axes(self.name, &self.axes, &infos[0].shape, status), i
        if axes < 0:
            return status.code
        if self.axes.count == EVERY_AXIS and self.kind in (STANDARDIZE, UNIT_RMS):
            axes = 1
            for i in range(1, self.input_count):
                axes |= (1 << infos[i].shape.rank) - 1
        cdef Step* step = self.add_step(infos, axes, plan)
        if self.weight and self.spread(&step.pieces[WEIGHT].src, "weight", infos, 1, status):
            return status.code
        return self.spread(&step.pieces[BIAS].src, "bias", infos, self.bias, status) if (
            self.bias) else OK

    cdef StatusCode spread(self, View* view, const char* argument, const TensorInfo* infos,
                           int place, Status* status) noexcept nogil:
        cdef const TensorShape* shape = &infos[place].shape
        cdef int d
        for d in range(shape.rank):
            if shape.sizes[d] != 1:
                view.strides.bytes[d] = infos[place].strides.bytes[d]
            if d >= infos[0].shape.rank or shape.sizes[d] not in (1, infos[0].shape.sizes[d]):
                return fail(status, BAD_VALUE, "%s: %s has shape %s, which does not broadcast to "
                            "the input's, %s", self.name, argument, shape_text(status, shape).chars,
                            shape_text(status, &infos[0].shape).chars)
        return OK


cdef void split_dimension(int64_t* values, int rank, int d, int64_t low,
                          int64_t high) noexcept nogil:
    cdef int i
    for i in range(rank, d + 1, -1):
        values[i] = values[i - 1]
    values[d], values[d + 1] = low, high


@cython.final
cdef class GroupsLowering(Normalization):
    """Standardize each group of channels, in each member of a batch. No count means one a channel.

    With ACL's conventions `batch` is the dimension where the batch starts, and `gamma` and `beta`
    are the weight and the bias of every channel.
    """

    cdef int64_t groups, axis
    cdef int batch

    def __cinit__(self, str name, groups, axis, eps, bint has_weight, bint has_bias, int batch=0,
                  gamma=1, beta=0):
        self.start(name, eps, has_weight, has_bias)
        self.axis, self.batch = as_integer(axis, name, "axis"), batch
        if name == "group_norm":
            self.groups = as_integer(groups, name, "num_groups")
            if self.groups < 1:
                raise ValueError(f"{name}: num_groups is {groups}; it must be 1 or more")
        if gamma != 1 or beta != 0:
            self.defaults[0] = as_real(gamma, name, "gamma")
            self.defaults[1] = as_real(beta, name, "beta")
            self.is_affine = True

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if self.settle(infos, status):
            return status.code
        cdef const TensorShape* shape = &infos[0].shape
        cdef int batch = shape.rank - 1 if status.numpy_order else self.batch
        cdef int d = resolve_channels(self.name, self.axis, shape, status)
        if d < 0:
            return status.code
        if d >= batch:
            return fail(status, BAD_VALUE, "%s: axis is %lld and the input has shape %s; the batch "
                        "comes first, so the channels cannot", self.name, <long long>self.axis,
                        shape_text(status, shape).chars)
        cdef int64_t channels = shape.sizes[d]
        if self.groups and channels % self.groups:
            return fail(status, BAD_VALUE, "%s: num_groups is %lld; it must divide the %lld "
                        "channels", self.name, <long long>self.groups, <long long>channels)
        if self.groups and shape.rank == MAX_DIMS:
            return fail(status, BAD_VALUE, "%s: the input has %d dimensions; the limit is %d",
                        self.name, MAX_DIMS, MAX_DIMS - 1)
        if (self.weight and require_per_channel(self.name, "weight", &infos[1], channels, status)
                or self.bias and require_per_channel(self.name, "bias", &infos[self.bias], channels,
                                                     status)):
            return status.code

        cdef Step* step = self.add_step(infos, (1 << batch) - 1 & ~(1 << d), plan)
        if self.weight:
            step.pieces[WEIGHT].src.strides.bytes[d] = infos[1].strides.bytes[0]
        if self.bias:
            step.pieces[BIAS].src.strides.bytes[d] = infos[self.bias].strides.bytes[0]
        if self.groups:
            split_channels(step, d, self.groups)
            reduction_of(step).axes = (2 << batch) - 1 & ~(2 << d)
        return OK


cdef void split_channels(Step* step, int d, int64_t groups) noexcept nogil:
    """Make a dimension two: the channels of a group, and then the groups."""
    cdef int64_t members = step.shape.sizes[d] // groups, i
    cdef int64_t* strides
    split_dimension(step.shape.sizes, step.shape.rank, d, members, groups)
    for i in range(step.piece_count + 1):
        strides = (&step.pieces[i].src if i < step.piece_count else &step.dst).strides.bytes
        split_dimension(strides, step.shape.rank, d, strides[d], strides[d] * members)
    for i in range(step.piece_count):
        step.pieces[i].end = step.shape.sizes[0]
    step.shape.rank += 1
