"""What each elementwise function computes, once its operands have one type.

To add a function, write its formula, give it a row in the table, and declare it in acl_cy/ops.
"""

from libc.math cimport M_PI, sqrt

from acl_cy._native.core.data_type cimport is_float, is_integer
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.program cimport *


cdef inline Value of(Builder* b, Opcode opcode, Value x) noexcept nogil:
    return unary(b, opcode, x, WRAP)


cdef inline Value both(Builder* b, Opcode opcode, Value x, Value y) noexcept nogil:
    return binary(b, opcode, x, y, WRAP)


cdef inline Value like(Builder* b, Value x, double number) noexcept nogil:
    """A constant of another value's type."""
    if is_float(x.type):
        return real_constant(b, number, x.type)
    return integer_constant(b, <int64_t>number, x.type)


cdef inline Value against(Builder* b, Opcode opcode, Value x, double number) noexcept nogil:
    return both(b, opcode, x, like(b, x, number))


cdef Value identity(Builder* b, const Value* x) noexcept nogil:
    return x[0]


cdef Value square(Builder* b, const Value* x) noexcept nogil:
    return both(b, MULTIPLY, x[0], x[0])


cdef Value cube(Builder* b, const Value* x) noexcept nogil:
    return both(b, MULTIPLY, square(b, x), x[0])


cdef Value reciprocal(Builder* b, const Value* x) noexcept nogil:
    if is_float(x.type):
        return both(b, DIVIDE, like(b, x[0], 1), x[0])
    return select(b, against(b, EQUAL, of(b, ABSOLUTE, x[0]), 1), x[0], like(b, x[0], 0))


cdef Value reciprocal_root(Builder* b, const Value* x) noexcept nogil:
    cdef Value root = of(b, SQUARE_ROOT, x[0])
    return reciprocal(b, &root)


cdef Value sign(Builder* b, const Value* x) noexcept nogil:
    cdef Value clamped = select(b, both(b, LESS, like(b, x[0], 0), x[0]), like(b, x[0], 1),
                                of(b, ABSOLUTE, x[0]))
    return select(b, against(b, LESS, x[0], 0), like(b, x[0], -1), clamped)


cdef Value squared_difference(Builder* b, const Value* x) noexcept nogil:
    cdef Value difference = both(b, SUBTRACT, x[0], x[1])
    return square(b, &difference)


cdef Value multiply_add(Builder* b, const Value* x) noexcept nogil:
    return both(b, ADD, both(b, MULTIPLY, x[0], x[1]), x[2])


cdef Value add_mul_add(Builder* b, const Value* x) noexcept nogil:
    return both(b, ADD, both(b, MULTIPLY, both(b, ADD, x[0], x[1]), x[2]), x[3])


cdef Value invert(Builder* b, const Value* x) noexcept nogil:
    return against(b, XOR, x[0], -1)


cdef Value where(Builder* b, const Value* x) noexcept nogil:
    return select(b, x[0], x[1], x[2])


cdef Value clip(Builder* b, const Value* x) noexcept nogil:
    return both(b, MINIMUM, both(b, MAXIMUM, x[0], x[1]), x[2])


cdef Value relu(Builder* b, const Value* x) noexcept nogil:
    return against(b, MAXIMUM, x[0], 0)


cdef Value bounded_relu(Builder* b, const Value* x) noexcept nogil:
    return both(b, MINIMUM, relu(b, x), x[1])


cdef Value relu6(Builder* b, const Value* x) noexcept nogil:
    return against(b, MINIMUM, relu(b, x), 6)


cdef Value leaky_relu(Builder* b, const Value* x) noexcept nogil:
    return select(b, against(b, LESS, x[0], 0), both(b, MULTIPLY, x[0], x[1]), x[0])


cdef Value elu(Builder* b, const Value* x) noexcept nogil:
    cdef Value tail = both(b, MULTIPLY, of(b, EXPM1, x[0]), x[1])
    return select(b, against(b, LESS, x[0], 0), tail, x[0])


cdef Value scaled_tanh(Builder* b, const Value* x) noexcept nogil:
    return both(b, MULTIPLY, of(b, TANH, both(b, MULTIPLY, x[0], x[2])), x[1])


cdef Value hardsigmoid(Builder* b, const Value* x) noexcept nogil:
    cdef Value shifted = against(b, ADD, x[0], 3)
    return against(b, MULTIPLY, relu6(b, &shifted), 1.0 / 6)  # 6 times this rounds to 1.


cdef Value hardswish(Builder* b, const Value* x) noexcept nogil:
    return both(b, MULTIPLY, x[0], hardsigmoid(b, x))


cdef inline Value gated(Builder* b, Value x, Value gate) noexcept nogil:
    return both(b, MULTIPLY, x, of(b, SIGMOID, gate))


cdef Value silu(Builder* b, const Value* x) noexcept nogil:
    return gated(b, x[0], x[0])


cdef Value swish(Builder* b, const Value* x) noexcept nogil:
    return gated(b, x[0], both(b, MULTIPLY, x[0], x[1]))


cdef Value tanh_gelu(Builder* b, const Value* x) noexcept nogil:
    """(1 + tanh(t)) / 2 is sigmoid(2t), which does not cancel."""
    cdef double gain = 2 * sqrt(2 / M_PI)
    cdef Value factor = against(b, ADD, against(b, MULTIPLY, square(b, x), 0.044715 * gain), gain)
    return gated(b, x[0], both(b, MULTIPLY, x[0], factor))


cdef enum:
    MAX_FUNCTIONS = 96

cdef Function TABLE[MAX_FUNCTIONS]
cdef dict ROWS = {}


cdef Function* composite(const char* name, int arity, Promotion promotion,
                         Formula formula) except NULL:
    cdef int row = len(ROWS)
    assert row < MAX_FUNCTIONS
    ROWS[name.decode()] = row
    TABLE[row] = Function(name, arity, promotion, formula, OPCODE_COUNT, WRAP, False)
    return &TABLE[row]


cdef Function* primitive(const char* name, int arity, Promotion promotion,
                         Opcode opcode) except NULL:
    cdef Function* function = composite(name, arity, promotion, NULL)
    function.opcode = opcode
    return function


cdef Function* variant(str word, Function* function) except NULL:
    """Add a copy of a row, which an option chooses by this word."""
    cdef int row = len(ROWS)
    assert row < MAX_FUNCTIONS
    ROWS[function.name.decode(), word] = row
    TABLE[row] = function[0]
    return &TABLE[row]


variant("saturate", primitive("add", 2, COMMON, ADD)).policy = SATURATE
variant("saturate", primitive("subtract", 2, NOT_BOOL, SUBTRACT)).policy = SATURATE
variant("saturate", primitive("multiply", 2, COMMON, MULTIPLY)).policy = SATURATE
variant("saturate", primitive("negative", 1, NOT_BOOL, NEGATE)).policy = SATURATE
variant("saturate", primitive("abs", 1, COMMON, ABSOLUTE)).policy = SATURATE
primitive("divide", 2, QUOTIENT, DIVIDE)
primitive("floor_divide", 2, BOOL_AS_INT8, FLOOR_DIVIDE)
primitive("remainder", 2, BOOL_AS_INT8, REMAINDER)
primitive("power", 2, BOOL_AS_INT8, POWER)
primitive("minimum", 2, COMMON, MINIMUM)
primitive("maximum", 2, COMMON, MAXIMUM)
composite("squared_difference", 2, NOT_BOOL, squared_difference)
composite("multiply_add", 3, NOT_BOOL, multiply_add)
composite("add_mul_add", 4, NOT_BOOL, add_mul_add)
composite("clip", 3, BOUNDING, clip)
composite("where", 3, CHOICE, where)

primitive("equal", 2, COMPARISON, EQUAL)
primitive("not_equal", 2, COMPARISON, NOT_EQUAL)
primitive("less", 2, COMPARISON, LESS)
primitive("less_equal", 2, COMPARISON, LESS_EQUAL)
primitive("greater", 2, COMPARISON, LESS).swaps = True
primitive("greater_equal", 2, COMPARISON, LESS_EQUAL).swaps = True
primitive("logical_and", 2, TRUTH, AND)
primitive("logical_or", 2, TRUTH, OR)
primitive("logical_xor", 2, TRUTH, XOR)
composite("logical_not", 1, TRUTH, invert)
primitive("bitwise_and", 2, BITWISE, AND)
primitive("bitwise_or", 2, BITWISE, OR)
primitive("bitwise_xor", 2, BITWISE, XOR)
composite("bitwise_not", 1, BITWISE, invert)
primitive("left_shift", 2, SHIFTING, SHIFT_LEFT)
primitive("right_shift", 2, SHIFTING, SHIFT_RIGHT)

cdef const Function* POSITIVE = composite("positive", 1, NOT_BOOL, identity)
cdef const Function* SQUARED = composite("square", 1, BOOL_AS_INT8, square)
cdef const Function* CUBED = composite("cube", 1, BOOL_AS_INT8, cube)
cdef const Function* ROOT = primitive("sqrt", 1, REAL, SQUARE_ROOT)
cdef const Function* INVERSE = composite("reciprocal", 1, BOOL_AS_INT8, reciprocal)
composite("rsqrt", 1, REAL, reciprocal_root)
composite("sign", 1, NOT_BOOL, sign)
primitive("floor", 1, COMMON, FLOOR)
primitive("ceil", 1, COMMON, CEIL)
primitive("trunc", 1, COMMON, TRUNCATE)
primitive("round", 1, COMMON, ROUND)
primitive("exp", 1, REAL, EXP)
primitive("expm1", 1, REAL, EXPM1)
primitive("log", 1, REAL, LOG)
primitive("log1p", 1, REAL, LOG1P)
primitive("sin", 1, REAL, SIN)
primitive("cos", 1, REAL, COS)
primitive("tanh", 1, REAL, TANH)
primitive("erf", 1, REAL, ERF)

composite("relu", 1, NOT_BOOL, relu)
composite("relu6", 1, NOT_BOOL, relu6)
composite("bounded_relu", 2, NOT_BOOL, bounded_relu)
composite("hardtanh", 3, BOUNDING, clip)
composite("leaky_relu", 2, REAL, leaky_relu)
composite("prelu", 2, REAL, leaky_relu)
composite("elu", 2, REAL, elu)
primitive("sigmoid", 1, REAL, SIGMOID)
primitive("softplus", 1, REAL, SOFTPLUS)
composite("scaled_tanh", 3, REAL, scaled_tanh)
composite("hardsigmoid", 1, REAL, hardsigmoid)
composite("hardswish", 1, REAL, hardswish)
composite("silu", 1, REAL, silu)
composite("swish", 2, REAL, swish)
variant("tanh", primitive("gelu", 1, REAL, GELU)).formula = tanh_gelu


cdef const Function* function_named(object name) except NULL:
    """A variant goes by its function's name and its word, as a pair."""
    return &TABLE[<int>ROWS[name]]


cdef const Function* cheaper_function(const Function* function, DataType type,
                                      double last_operand) noexcept nogil:
    """One that does the same for this type. `last_operand` is NaN unless it is a scalar."""
    if FLOOR <= function.opcode <= ROUND and not is_float(type):
        return POSITIVE
    if function.opcode != POWER:
        return function
    if last_operand == 1 or last_operand == 2 or last_operand == 3:
        return POSITIVE if last_operand == 1 else SQUARED if last_operand == 2 else CUBED
    return ROOT if last_operand == 0.5 else INVERSE if last_operand == -1 else function


cdef const Function* ACTIVATIONS[<int>ACTIVATION_COUNT]
for number, name in enumerate([
        "sigmoid", "scaled_tanh", "relu", "bounded_relu", "clip", "leaky_relu", "softplus", "elu",
        "abs", "square", "sqrt", "multiply_add", "positive", "hardswish", "swish", "gelu"]):
    ACTIVATIONS[<int>number] = function_named(name)


cdef Activation read_activation(object info, str role) except *:
    """From an ActivationLayerInfo, or None. `role` starts the error message."""
    from acl_cy.core import ActivationLayerInfo
    if info is not None and not isinstance(info, ActivationLayerInfo):
        raise TypeError(f"{role} is {info!r}; it must be an ActivationLayerInfo")
    if info is None or not info.enabled:
        return Activation(DISABLED, 0, 0)
    return Activation(info.activation, info.a, info.b)


cdef bint activation_takes(const Activation* activation, DataType type) noexcept nogil:
    """Integers can only be clamped."""
    return is_float(type) or activation.function in (DISABLED, IDENTITY) or (
        is_integer(type) and RELU <= activation.function <= LU_BOUNDED_RELU)


cdef Value activate(Builder* builder, Value x, const Activation* activation) noexcept nogil:
    """An activation of a value, in its type. A disabled one changes nothing."""
    if activation.function == DISABLED or activation.function == IDENTITY:
        return x
    cdef const Function* function = ACTIVATIONS[<int>activation.function]
    cdef bint upper_first = activation.function == LU_BOUNDED_RELU
    cdef Value operands[3]
    cdef int i
    operands[0] = convert(builder, x, working_type(x.type), SATURATE, TO_ZERO)
    for i in range(1, function.arity):
        operands[i] = real_constant(builder, activation.a if (i == 1) != upper_first
                                    else activation.b, operands[0].type)
    return convert(builder, compute(builder, function, operands), x.type, SATURATE, TO_ZERO)
