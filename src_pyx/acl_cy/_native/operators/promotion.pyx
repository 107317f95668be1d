"""NumPy 2's promotion: from a function's operands, of any types, to its Value."""

from libc.math cimport NAN
from libc.stdint cimport uint64_t

from acl_cy._native.core.data_type cimport is_float, is_integer, is_signed_integer, size_of
from acl_cy._native.core.errors cimport Text, fail, type_text
from acl_cy._native.core.layout cimport clear_info
from acl_cy._native.operators.formulas cimport *
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.program cimport LESS, POWER


cdef inline DataType float_holding(DataType type) noexcept nogil:
    if is_float(type):
        return type
    return F16 if size_of(type) == 1 else F32 if size_of(type) == 2 else F64


cdef DataType common_type(DataType a, DataType b) noexcept nogil:
    if size_of(a) < size_of(b) or a == BOOL:
        a, b = b, a
    if a == b or b == BOOL:
        return a
    if is_float(a) and is_float(b):
        return F32 if size_of(a) == size_of(b) else a
    if is_float(a):
        return a if size_of(a) > size_of(b) else float_holding(b)
    if is_float(b):
        return float_holding(a)
    if is_signed_integer(a) == is_signed_integer(b) or (is_signed_integer(a)
                                                        and size_of(a) > size_of(b)):
        return a
    return S16 if size_of(a) == 1 else S32 if size_of(a) == 2 else S64 if size_of(a) == 4 else F64


cdef inline int64_t highest(DataType type) noexcept nogil:
    """The low bits of an integer type's greatest value. Its least is the complement, or 0."""
    return <int64_t>(~<uint64_t>0 >> 64 - 8 * size_of(type) + is_signed_integer(type))


cdef inline int excess(const Term* term, DataType type) noexcept nogil:
    """-1 for a scalar below the range of an integer type, and 1 for one above it."""
    if not term.is_scalar or not is_integer(type):
        return 0
    if term.range != INT64:
        return -1 if term.range == BELOW_INT64 else term.range == ABOVE_UINT64 or type != U64
    if term.integer < (~highest(type) if is_signed_integer(type) else 0):
        return -1
    return type != U64 and term.integer > highest(type)


cdef Text name_of(const Status* status, DataType type) noexcept nogil:
    cdef TensorInfo info
    clear_info(&info, type, size_of(type))
    return type_text(status, &info)


cdef inline DataType operand_type(Promotion promotion, const Term* terms, int count,
                                  DataType least) noexcept nogil:
    cdef DataType strong = least, weak = BOOL, type
    cdef bint has_float = False, has_strong = False
    cdef int i
    for i in range(promotion == CHOICE, count):
        type = terms[i].value.type
        has_float |= is_float(type)
        if terms[i].is_weak:
            weak = F64 if weak == F64 else type
        else:
            has_strong = True
            if promotion == REAL and size_of(type) > 1:
                type = float_holding(type)
            strong = type if strong == BOOL or strong == type else common_type(strong, type)
    if promotion == REAL:
        return float_holding(strong) if has_strong else F64
    type = weak if strong == BOOL or weak == F64 and not is_float(strong) else strong
    if promotion == COMPARISON and type == F64 and not has_float:
        return U64  # And a signed type, which `evaluate` allows for.
    if promotion == QUOTIENT and not is_float(type):
        return F64
    if type == BOOL and (promotion == BOOL_AS_INT8 or promotion == SHIFTING):
        return S8
    return BOOL if promotion == TRUTH else type


cdef inline bint may_exceed(const Function* function, const Term* terms, int i,
                            int direction) noexcept nogil:
    if function.promotion == COMPARISON:
        return not terms[1 - i].is_weak
    if function.promotion == BOUNDING:
        return i == (1 if direction < 0 else 2)
    return function.promotion == CHOICE and i == 0


cdef StatusCode promote(const Function* function, const Term* terms, DataType least, Types* types,
                        Status* status) noexcept nogil:
    """Settle the types, as if there were one more array of type `least`. BOOL changes nothing."""
    cdef Promotion promotion = function.promotion
    cdef DataType type = operand_type(promotion, terms, function.arity, least)
    cdef int i, direction
    types.operands = type
    types.result = BOOL if promotion == COMPARISON else type
    if type == BOOL and promotion == NOT_BOOL:
        return fail(status, BAD_TYPE, "%s: the operands are %s, for which it is not defined; cast "
                    "them, or use the logical functions", function.name,
                    name_of(status, type).chars)
    if is_float(type) and (promotion == BITWISE or promotion == SHIFTING):
        return fail(status, BAD_TYPE, "%s: the operands' common type is %s; it must be an integer "
                    "type or bool", function.name, name_of(status, type).chars)
    for i in range(function.arity):
        direction = excess(&terms[i], type)
        if direction and not may_exceed(function, terms, i, direction):
            return fail(status, BAD_VALUE, "%s: the integer %.17g is out of range for %s, the type "
                        "of the other operands; cast them to a wider one", function.name,
                        terms[i].real, name_of(status, type).chars)
    if function.opcode == POWER and is_integer(type) and terms[1].is_scalar and terms[1].real < 0:
        return fail(status, BAD_VALUE, "%s: the exponent is %.17g; an integer's power must not be "
                    "negative", function.name, terms[1].real)
    return OK


cdef inline Value value_as(Builder* builder, const Term* term, DataType type) noexcept nogil:
    if not term.is_scalar:
        if term.value.type == type:
            return term.value
        return convert(builder, term.value, type, WRAP, TO_ZERO)
    if is_float(type):
        return real_constant(builder, term.real, type)
    if type == BOOL:
        return integer_constant(builder, term.real > 0 if term.value.type == BOOL
                                else term.real != 0, type)
    cdef int direction = excess(term, type)
    if direction < 0:
        return integer_constant(builder, ~highest(type) if is_signed_integer(type) else 0, type)
    return integer_constant(builder, highest(type) if direction else term.integer, type)


cdef inline void keep_order(Builder* builder, const Term* terms, Value* x) noexcept nogil:
    """Where one of two integers did not fit their common type, compare stand-ins, 0 and 1."""
    cdef DataType type = x[0].type
    cdef Value negative
    cdef int i, direction
    for i in range(2):
        direction = excess(&terms[i], type)
        if direction:
            x[i] = integer_constant(builder, direction > 0, type)
            x[1 - i] = integer_constant(builder, direction < 0, type)
            return
    for i in range(2):
        if type == U64 and not terms[i].is_scalar and is_signed_integer(terms[i].value.type):
            negative = binary(builder, LESS, Value(x[i].number, S64),
                              integer_constant(builder, 0, S64), WRAP)
            x[i] = select(builder, negative, integer_constant(builder, 0, U64), x[i])
            x[1 - i] = select(builder, negative, integer_constant(builder, 1, U64), x[1 - i])


cdef Value evaluate(Builder* builder, const Function* function, const Term* terms,
                    Types types) noexcept nogil:
    """The result, of the type that `promote` gave."""
    cdef const Term* last = &terms[function.arity - 1]
    cdef DataType type = types.operands
    cdef Value x[MAX_ARITY]
    cdef int i
    function = cheaper_function(function, type, last.real if last.is_scalar else NAN)
    if function.formula and function.promotion < COMPARISON:
        type = working_type(type)
    for i in range(function.arity):
        x[i] = value_as(builder, &terms[i], type if i or function.promotion != CHOICE else BOOL)
    if function.promotion == COMPARISON and is_integer(type):
        keep_order(builder, terms, x)
    cdef Value result = compute(builder, function, x)
    return result if type == types.operands else convert(builder, result, types.result, WRAP,
                                                         TO_ZERO)
