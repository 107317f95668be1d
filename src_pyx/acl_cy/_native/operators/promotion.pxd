"""NumPy 2's promotion: from a function's operands, of any types, to its Value."""

from acl_cy._native.core.types cimport *
from acl_cy._native.operators.formulas cimport Function
from acl_cy._native.plan.compute cimport Builder, Value


cdef enum Range:
    # Where an integer scalar lies.
    BELOW_INT64
    INT64
    ONLY_UINT64
    ABOVE_UINT64


cdef struct Term:
    # An operand.
    Value value      # The number is needed only by `evaluate`, and not of a scalar.
    bint is_scalar
    bint is_weak     # Python's own int or float, which takes the type of the others.
    double real
    int64_t integer  # The low bits.
    Range range


cdef struct Types:
    DataType operands
    DataType result


cdef StatusCode promote(const Function* function, const Term* terms, DataType least, Types* types,
                        Status* status) noexcept nogil
cdef Value evaluate(Builder* builder, const Function* function, const Term* terms,
                    Types types) noexcept nogil


cdef inline void set_array_term(Term* term, DataType type) noexcept nogil:
    term.value.type = type
    term.is_scalar = term.is_weak = False
