"""What each elementwise function computes, once its operands have one type."""

from acl_cy._native.core.types cimport *
from acl_cy._native.plan.compute cimport Builder, Value, binary, unary
from acl_cy._native.plan.program cimport Opcode

cdef enum:
    MAX_ARITY = 4

ctypedef Value (*Formula)(Builder* builder, const Value* x) noexcept nogil


cdef enum Promotion:
    # The type that a function computes in. It starts from the operands' common type.
    COMMON
    NOT_BOOL
    BOOL_AS_INT8
    BITWISE      # Bool or an integer.
    SHIFTING     # An integer; bool becomes int8.
    REAL         # The narrowest float that holds the arrays' integers.
    QUOTIENT     # Integers become float64.
    BOUNDING     # Scalar bounds may lie outside the type.
    # The rest only compare or choose, so 16-bit floats have no need of float32.
    COMPARISON   # Exact for any two integers.
    TRUTH        # Bool.
    CHOICE       # The first operand is a condition.


cdef struct Function:
    const char* name
    int arity
    Promotion promotion
    Formula formula  # NULL when it is just this instruction:
    Opcode opcode
    ConvertPolicy policy
    bint swaps       # It takes the operands in the other order.


cdef enum ActivationFunction:
    # ACL's numbers.
    DISABLED = -1
    LOGISTIC
    SCALED_TANH
    RELU
    BOUNDED_RELU
    LU_BOUNDED_RELU
    LEAKY_RELU
    SOFT_RELU
    ELU
    ABS
    SQUARE
    SQRT
    LINEAR
    IDENTITY
    HARD_SWISH
    SWISH
    EXACT_GELU
    ACTIVATION_COUNT


cdef struct Activation:
    ActivationFunction function
    float a
    float b


cdef const Function* function_named(object name) except NULL
cdef const Function* cheaper_function(const Function* function, DataType type,
                                      double last_operand) noexcept nogil
cdef Activation read_activation(object info, str role) except *
cdef bint activation_takes(const Activation* activation, DataType type) noexcept nogil
cdef Value activate(Builder* builder, Value x, const Activation* activation) noexcept nogil


cdef inline DataType working_type(DataType type) noexcept nogil:
    """A formula of several steps rounds to a 16-bit float only at its end."""
    return F32 if type == F16 or type == BFLOAT16 else type


cdef inline Value compute(Builder* builder, const Function* function,
                          const Value* x) noexcept nogil:
    if function.formula:
        return function.formula(builder, x)
    if function.arity == 1:
        return unary(builder, function.opcode, x[0], function.policy)
    return binary(builder, function.opcode, x[function.swaps], x[1 - function.swaps],
                  function.policy)
