"""The normalizations that need no reduction: by given statistics, and by a few neighbours."""

cimport cython

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.data_type cimport is_quantized, size_of
from acl_cy._native.core.layout cimport *
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.channels cimport *
from acl_cy._native.operators.formulas cimport Activation, activate, read_activation
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.quantization cimport load_real, stored_in
from acl_cy._native.operators.rules cimport settle_shape
from acl_cy._native.operators.sets cimport require_input, settle_type
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.plan cimport WORKSPACE, Plan
from acl_cy._native.plan.program cimport *

cdef const char** STATISTICS = ["mean", "var", "weight", "bias"]


cdef StatusCode settle_result(const char* name, const TensorInfo* src, TensorInfo* dst,
                              Status* status) noexcept nogil:
    """The result keeps the input's memory order, as an elementwise one does."""
    cdef bint inferred = not is_configured(dst)
    if (require_input(name, "the input", src, status)
            or settle_type(name, dst, normalized_type(src.data_type), &src.quantization, status)
            or settle_shape(name, dst, &src.shape, status)):
        return status.code
    if inferred and not is_in_order(src):
        set_strides_like(dst, src)
    return OK


cdef inline Value load_as(Builder* builder, int slot, const TensorInfo* info,
                          DataType type) noexcept nogil:
    return convert(builder, load_real(builder, slot, info), type, SATURATE, TO_ZERO)


cdef inline StatusCode store(Builder* builder, Value real, const TensorInfo* dst,
                             Status* status) noexcept nogil:
    if not is_quantized(dst.data_type):
        real = convert(builder, real, dst.data_type, SATURATE, TO_ZERO)
    return finish_compute(builder, stored_in(builder, real, dst), status)


cdef inline Value load_channels(Builder* builder, int slot, TensorInfo info, int d,
                                DataType type) noexcept nogil:
    cdef int64_t size = info.shape.sizes[0], stride = info.strides.bytes[0]
    clear_shape(&info.shape, d + 1)
    clear_strides(&info.strides)
    info.shape.sizes[d], info.strides.bytes[d] = size, stride
    return load_as(builder, slot, &info, type)


@cython.final
cdef class BatchNormLowering(Lowering):
    """The inputs are x, its mean and variance, and then the weight and the bias that are given."""

    cdef int64_t axis
    cdef double epsilon
    cdef bint has_weight, has_bias
    cdef Activation activation

    def __cinit__(self, axis, eps, bint has_weight, bint has_bias, activation=None):
        self.declare("batch_norm",
                     ("x", "mean", "var") + ("weight",) * has_weight + ("bias",) * has_bias)
        self.axis = as_integer(axis, "batch_norm", "axis")
        self.epsilon = as_magnitude(eps, "batch_norm", "eps")
        self.has_weight, self.has_bias = has_weight, has_bias
        self.activation = read_activation(activation, "batch_norm: act_info")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo* dst = &infos[self.input_count]
        cdef const char* argument
        cdef int last = self.input_count - 1, d, i
        if settle_result(self.name, &infos[0], dst, status):
            return status.code
        d = resolve_channels(self.name, self.axis, &infos[0].shape, status)
        if d < 0:
            return status.code
        for i in range(1, self.input_count):
            argument = STATISTICS[3 if self.has_bias and i == last else i - 1]
            if (require_input(self.name, argument, &infos[i], status) or require_per_channel(
                    self.name, argument, &infos[i], infos[0].shape.sizes[d], status)):
                return status.code

        cdef DataType type = F64 if dst.data_type == F64 else F32
        cdef TensorInfo scales
        plan.in_place_input = 0
        if self.add_scales(&scales, type, infos, plan, status):
            return status.code
        cdef Builder b
        start_compute(&b, plan, &infos[0].shape, ACL_DST, dst, 4)
        cdef Value y = load_as(&b, ACL_SRC, &infos[0], type)
        y = binary(&b, SUBTRACT, y, load_channels(&b, ACL_SRC + 1, infos[1], d, type), WRAP)
        y = binary(&b, MULTIPLY, y, load_channels(&b, WORKSPACE, scales, d, type), WRAP)
        if self.has_bias:
            y = binary(&b, ADD, y, load_channels(&b, ACL_SRC + last, infos[last], d, type), WRAP)
        return store(&b, activate(&b, y, &self.activation), dst, status)

    cdef StatusCode add_scales(self, TensorInfo* scales, DataType type, const TensorInfo* infos,
                               Plan* plan, Status* status) noexcept nogil:
        """weight / sqrt(var + eps), in the workspace."""
        cdef Builder b
        clear_info(scales, type, size_of(type))
        clear_shape(&scales.shape, 1)
        scales.shape.sizes[0], scales.strides.bytes[0] = infos[2].shape.sizes[0], size_of(type)
        plan.workspace_bytes = max(scales.shape.sizes[0], 1) * size_of(type)
        start_compute(&b, plan, &scales.shape, WORKSPACE, scales, 2)
        cdef Value variance = load_channels(&b, ACL_SRC + 2, infos[2], 0, type)
        variance = binary(&b, ADD, variance, real_constant(&b, self.epsilon, type), WRAP)
        cdef Value weight = (load_channels(&b, ACL_SRC + 3, infos[3], 0, type) if self.has_weight
                             else real_constant(&b, 1, type))
        return finish_compute(
            &b, binary(&b, DIVIDE, weight, unary(&b, SQUARE_ROOT, variance, WRAP), WRAP), status)


cdef struct Stretch:
    # Coordinates of a dimension whose windows the ends cut alike: to offsets [first, last].
    int dim
    int64_t start, end, first, last


cdef Stretch stretch_at(int dim, int64_t start, int64_t length, int64_t size) noexcept nogil:
    cdef int64_t before = size // 2, after = (size - 1) // 2
    cdef bint is_whole = before <= start < length - after
    return Stretch(dim, start, length - after if is_whole else start + 1, -min(before, start),
                   min(after, length - 1 - start))


cdef Value negative_power(Builder* b, Value x, double beta) noexcept nogil:
    """The usual exponents need only square roots."""
    if beta != 0.5 and beta != 0.75:
        return binary(b, POWER, x, real_constant(b, -beta, x.type), WRAP)
    x = unary(b, SQUARE_ROOT, x, WRAP)
    if beta == 0.75:
        x = binary(b, MULTIPLY, x, unary(b, SQUARE_ROOT, x, WRAP), WRAP)
    return binary(b, DIVIDE, real_constant(b, 1, x.type), x, WRAP)


@cython.final
cdef class LocalResponseLowering(Lowering):
    """x / (k + alpha * sum of the squares in a window) ** beta, on one axis or on two.

    Unless it is told not to, it divides alpha by the number of elements in a whole window.
    """

    cdef int64_t axes[2]
    cdef int axis_count
    cdef int64_t size
    cdef double alpha, beta, k

    def __cinit__(self, tuple axes, size, alpha, beta, k, bint is_scaled=True):
        cdef str name = "local_response_norm"
        self.declare("local_response_norm", ("x",))
        self.axis_count = min(len(axes), 2)
        self.axes[0] = as_integer(axes[0], name, "axis")
        self.axes[1] = as_integer(axes[-1], name, "axis")
        self.size = as_integer(size, name, "size")
        cdef double window = <double>self.size * (self.size if self.axis_count == 2 else 1)
        if self.size < 1 or window > MAX_OPERANDS:
            raise ValueError(f"{name}: size is {size}; a window must have from 1 to "
                             f"{<int>MAX_OPERANDS} elements")
        self.alpha = as_real(alpha, name, "alpha") / (window if is_scaled else 1)
        self.beta, self.k = as_real(beta, name, "beta"), as_real(k, name, "k")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef const TensorShape* shape = &infos[0].shape
        if settle_result(self.name, &infos[0], &infos[1], status):
            return status.code
        cdef int x = resolve_channels(self.name, self.axes[0], shape, status)
        cdef int y = resolve_channels(self.name, self.axes[1], shape, status)
        if status.code:
            return status.code
        cdef Stretch across, down = Stretch(y, 0, 0, 0, 0)
        while down.end < (shape.sizes[y] if x != y else 1):
            down = (stretch_at(y, down.end, shape.sizes[y], self.size) if x != y
                    else Stretch(y, 0, 1, 0, 0))
            across.end = 0
            while across.end < shape.sizes[x]:
                across = stretch_at(x, across.end, shape.sizes[x], self.size)
                if self.add_region(infos[0], infos[1], across, down, plan, status):
                    return status.code
        return OK

    cdef StatusCode add_region(self, TensorInfo src, TensorInfo dst, Stretch across, Stretch down,
                               Plan* plan, Status* status) noexcept nogil:
        cdef DataType type = F64 if dst.data_type == F64 else F32
        cdef int64_t step = src.strides.bytes[across.dim], pitch = src.strides.bytes[down.dim], i, j
        cdef Builder b
        cdef Value x, neighbour, total
        src.offset += across.start * step + down.start * pitch
        dst.offset += (across.start * dst.strides.bytes[across.dim]
                       + down.start * dst.strides.bytes[down.dim])
        src.shape.sizes[down.dim] = down.end - down.start
        src.shape.sizes[across.dim] = across.end - across.start
        cdef int64_t center = src.offset
        start_compute(&b, plan, &src.shape, ACL_DST, &dst,
                      (across.last - across.first + 1) * (down.last - down.first + 1))
        x = load_as(&b, ACL_SRC, &src, type)
        total = binary(&b, MULTIPLY, x, x, WRAP)
        for j in range(down.first, down.last + 1):
            for i in range(across.first, across.last + 1):
                if i or j:
                    src.offset = center + i * step + j * pitch
                    neighbour = load_as(&b, ACL_SRC, &src, type)
                    total = binary(&b, ADD, total, binary(&b, MULTIPLY, neighbour, neighbour, WRAP),
                                   WRAP)
        total = binary(&b, MULTIPLY, total, real_constant(&b, self.alpha, type), WRAP)
        total = binary(&b, ADD, total, real_constant(&b, self.k, type), WRAP)
        return store(&b, binary(&b, MULTIPLY, x, negative_power(&b, total, self.beta), WRAP), &dst,
                     status)
