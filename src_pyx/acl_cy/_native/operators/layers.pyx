"""ACL's elementwise layers: tensors from ACL_SRC on, to ACL_DST.

Quantized tensors are dequantized, computed on in float32, and quantized again.
"""

from libc.math cimport INFINITY, frexp, ilogb

from acl_cy._native.core.data_type cimport is_float, is_integer
from acl_cy._native.operators.elementwise cimport *
from acl_cy._native.operators.formulas cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.promotion cimport promote, set_array_term
from acl_cy._native.operators.quantization cimport real_type, stored_in
from acl_cy._native.operators.rules cimport inherit_type
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.program cimport *

cdef const Function* FLOORED = function_named("floor_divide")
cdef const Function* ADD_MUL_ADD = function_named("add_mul_add")
cdef const Function* UNCHANGED = function_named("positive")
cdef Activation NO_ACTIVATION = Activation(DISABLED, 0, 0)


cdef StatusCode settle_types(const Function* function, const Activation* activation,
                             const TensorInfo* inputs, TensorInfo* dst, Term* terms, Types* types,
                             const char* name, Status* status) noexcept nogil:
    """An output without a type takes the result's. One that is wider widens the arithmetic."""
    cdef const TensorInfo* first = &inputs[function.promotion == CHOICE]
    cdef bint gives_truth = function.promotion == COMPARISON or function.promotion == TRUTH
    cdef int i
    for i in range(function.arity):
        if (require_described(name, "an input", &inputs[i], status)
                or require_numbers(name, "an input", &inputs[i], status)):
            return status.code
        set_array_term(&terms[i], real_type(inputs[i].data_type))
    if is_quantized(first.data_type) and not gives_truth and (
            dst.data_type == UNKNOWN or dst.data_type == first.data_type):
        inherit_type(dst, first)
    if dst.data_type != UNKNOWN and require_numbers(name, "the output", dst, status):
        return status.code
    if promote(function, terms, BOOL if gives_truth or dst.data_type == UNKNOWN
               else real_type(dst.data_type), types, status):
        return status.code
    if dst.data_type == UNKNOWN:
        dst.data_type = U8 if gives_truth else types.result
        dst.element_size = size_of(dst.data_type)
    if real_type(dst.data_type) != types.result and not (gives_truth and dst.data_type == U8):
        return fail(status, BAD_TYPE, "%s: the output is %s, which cannot hold the result for an "
                    "input of %s", name, type_text(status, dst).chars,
                    type_text(status, first).chars)
    if not activation_takes(activation, types.result):
        return fail(status, BAD_TYPE, "%s: the result is %s; only floats and quantized values can "
                    "take this activation", name, type_text(status, dst).chars)
    return OK


cdef StatusCode plan_layer(const Function* function, const Activation* activation,
                           const TensorInfo* inputs, int dst_slot, TensorInfo* dst, Plan* plan,
                           Status* status) noexcept nogil:
    cdef Term terms[MAX_ARITY]
    cdef Builder builder
    cdef Types types
    if (settle_types(function, activation, inputs, dst, terms, &types, plan.name, status)
            or start_elementwise(&builder, inputs, function.arity, dst_slot, dst, plan, status)):
        return status.code
    cdef Value result = evaluate_inputs(&builder, function, terms, types, inputs)
    if result.type == BOOL and dst.data_type == U8:
        result.type = U8
        if function.promotion == COMPARISON:  # ACL's true is 255.
            result = unary(&builder, NEGATE, result, WRAP)
    return finish_layer(&builder, result, activation, dst, status)


cdef inline StatusCode finish_layer(Builder* builder, Value result, const Activation* activation,
                                    const TensorInfo* dst, Status* status) noexcept nogil:
    return finish_compute(builder, stored_in(builder, activate(builder, result, activation), dst),
                          status)


cdef const Function* function_under(str name, object policy) except NULL:
    if policy not in (WRAP, SATURATE):
        raise ValueError(f"{name}: policy is {policy!r}; it must be a ConvertPolicy")
    return function_named((name, "saturate") if policy == SATURATE else name)


cdef class ActivationLowering(Lowering):
    cdef Activation activation

    def __cinit__(self, activation):
        self.declare("activation", ("x",))
        self.activation = read_activation(activation, "activation: act_info")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        return plan_layer(UNCHANGED, &self.activation, infos, ACL_DST, &infos[1], plan, status)


cdef class LayerLowering(Lowering):
    """One of the table's functions, then an activation."""

    cdef const Function* function
    cdef Activation activation

    def __cinit__(self, str name not None, policy=WRAP, activation=None):
        self.function = function_under(name, policy)
        self.activation = read_activation(activation, f"{name}: act_info")
        self.declare(self.function.name, ("an input",) * self.function.arity)

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef const Function* function = self.function
        cdef TensorInfo* dst = &infos[function.arity]
        cdef TensorInfo aligned[3]
        cdef int last
        if function.opcode == DIVIDE and is_integer(dst.data_type or infos.data_type):
            function = FLOORED
        if function.promotion == CHOICE and infos.shape.rank == 1 < infos[1].shape.rank:
            # ACL's Select lines a vector of conditions up with the last dimension.
            aligned[0], aligned[1], aligned[2] = infos[0], infos[1], infos[2]
            last = infos[1].shape.rank - 1
            clear_shape(&aligned[0].shape, last + 1)
            aligned[0].shape.sizes[last] = infos.shape.sizes[0]
            aligned[0].strides.bytes[last] = infos.strides.bytes[0]
            infos = aligned
        return plan_layer(function, &self.activation, infos, ACL_DST, dst, plan, status)


cdef class AddMulAddLowering(Lowering):
    """(a + b) * scale + shift, then an activation. With `keeps_sum`, a + b is the first output."""

    cdef const Function* sum
    cdef Activation activation
    cdef bint keeps_sum

    def __cinit__(self, bint keeps_sum, policy, activation):
        self.declare("add_mul_add", ("a", "b", "scale", "shift"), 1 + keeps_sum)
        self.sum, self.keeps_sum = function_under("add", policy), keeps_sum
        self.activation = read_activation(activation, "add_mul_add: act_info")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if is_integer(infos.data_type):
            return fail(status, BAD_TYPE, "%s: the input is %s; it must be a float or quantized",
                        self.name, type_text(status, infos).chars)
        if self.keeps_sum and plan_layer(self.sum, &NO_ACTIVATION, infos, ACL_DST, &infos[4], plan,
                                         status):
            return status.code
        return plan_layer(ADD_MUL_ADD, &self.activation, infos, ACL_DST + self.keeps_sum,
                          &infos[4 + self.keeps_sum], plan, status)


cdef class ScaledProductLowering(Lowering):
    """a * b * scale, then an activation. Integers take a scale of 1/255, or of 1/2 to 1/2^15."""

    cdef const Function* product
    cdef Activation activation
    cdef float scale
    cdef bint to_nearest

    def __cinit__(self, float scale, policy, rounding, activation):
        if not 0 <= scale < INFINITY:
            raise ValueError(f"multiply: scale is {scale}; it must be finite, and not negative")
        if rounding not in (TO_ZERO, TO_NEAREST_EVEN):
            raise ValueError(f"multiply: rounding is {rounding!r}; it must be a RoundingPolicy")
        self.declare("multiply", ("a", "b"))
        self.product = function_under("multiply", policy)
        self.activation = read_activation(activation, "multiply: act_info")
        self.scale, self.to_nearest = scale, rounding == TO_NEAREST_EVEN

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo* dst = &infos[2]
        cdef Term terms[2]
        cdef Builder builder
        cdef Types types
        if self.scale == 1:
            return plan_layer(self.product, &self.activation, infos, ACL_DST, dst, plan, status)
        if settle_types(self.product, &self.activation, infos, dst, terms, &types, self.name,
                        status):
            return status.code
        cdef DataType type = types.result, wide = working_type(type)
        cdef int64_t divisor = 0 if is_float(type) else self.divisor()
        if not is_float(type):
            if not divisor or type not in (U8, S8, U16, S16, S32):
                return fail(status, BAD_VALUE, "%s: scale is %g for %s; integers up to S32 take "
                            "1/255 with TO_NEAREST_EVEN, or 1/2 to 1/2^15 with TO_ZERO", self.name,
                            self.scale, type_text(status, dst).chars)
            wide = S64 if type == U16 or type == S32 else S32
        if start_elementwise(&builder, infos, 2, ACL_DST, dst, plan, status):
            return status.code
        cdef Value result = evaluate_inputs(&builder, self.product, terms, Types(wide, wide), infos)
        if divisor:
            result = divided(&builder, result, divisor)
        else:
            result = binary(&builder, MULTIPLY, result, real_constant(&builder, self.scale, wide),
                            WRAP)
        result = convert(&builder, result, type, self.product.policy, TO_ZERO)
        return finish_layer(&builder, result, &self.activation, dst, status)

    cdef int64_t divisor(self) noexcept nogil:
        """0 unless ACL allows this scale and rounding for integers."""
        cdef int exponent = 0
        if self.to_nearest:
            return 255 if abs(self.scale * 255 - 1) < 1e-5 else 0
        return 2 << -exponent if frexp(self.scale, &exponent) == 0.5 and -14 <= exponent <= 0 else 0


cdef Value divided(Builder* builder, Value product, int64_t divisor) noexcept nogil:
    """By 255 to the nearest, which is never a tie; or by a power of two, toward zero."""
    cdef DataType type = product.type
    cdef Value bias = integer_constant(builder, 127 if divisor == 255 else divisor - 1, type)
    cdef Value zero
    if divisor == 255:
        return binary(builder, FLOOR_DIVIDE, binary(builder, ADD, product, bias, WRAP),
                      integer_constant(builder, divisor, type), WRAP)
    zero = integer_constant(builder, 0, type)
    bias = select(builder, binary(builder, LESS, product, zero, WRAP), bias, zero)
    return binary(builder, SHIFT_RIGHT, binary(builder, ADD, product, bias, WRAP),
                  integer_constant(builder, ilogb(divisor), type), WRAP)
