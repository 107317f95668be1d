"""Numbers as the operands of elementwise functions."""

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_AsUnsignedLongLongMask
from libc.math cimport INFINITY

from acl_cy._native.core.data_type cimport is_float
from acl_cy._native.core.dtypes cimport data_type_of
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.formulas cimport BOUNDING, Function
from acl_cy._native.operators.promotion cimport *


cdef inline int read_integer(Term* term, object number, const Function* function) except -1:
    cdef int overflow = 0
    term.integer = PyLong_AsLongLongAndOverflow(number, &overflow)
    term.real, term.range = term.integer, INT64
    if overflow:
        if number.bit_length() > 1023:
            raise ValueError(f"{function.name.decode()}: an integer of {number.bit_length()} bits "
                             "is out of range for every type")
        term.real, term.integer = number, <int64_t>PyLong_AsUnsignedLongLongMask(number)
        term.range = BELOW_INT64 if overflow < 0 else ABOVE_UINT64 if number >> 64 else ONLY_UINT64
    return 0


cdef inline bint read_scalar(Term* term, object operand, const Function* function,
                             int position) except -1:
    """Fill in a term, unless the operand is not a number."""
    term.is_scalar = term.is_weak = True
    term.range, term.integer = INT64, 0
    if type(operand) is float:
        term.value.type, term.real = F64, operand
        return True
    if type(operand) is int:
        term.value.type = S64
        read_integer(term, operand, function)
        return True
    term.is_weak = False
    if operand is None and function.promotion == BOUNDING and position:
        term.value.type = BOOL  # So that it has no say in promotion.
        term.real = -INFINITY if position == 1 else INFINITY
        term.range = BELOW_INT64 if position == 1 else ABOVE_UINT64
        return True
    if type(operand) is bool:
        term.value.type = BOOL
    elif isinstance(operand, cnp.generic):
        term.value.type = data_type_of(operand.dtype)
    else:
        return False
    if is_float(term.value.type):
        term.real = float(operand)
    elif term.value.type == OPAQUE or term.value.type == UNKNOWN:
        return False
    else:
        read_integer(term, int(operand), function)
    return True
