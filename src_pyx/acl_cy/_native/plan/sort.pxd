"""A SORT step: the first places of each row, were the row sorted stably.

Rows lie along dimension 0. The step has the outputs' shape, of rank 2 at least, and `dst` gets the
values. Zeros of either sign are equal, and so are all NaNs, which lie above infinity.
"""

from acl_cy._native.core.data_type cimport is_signed_integer, storage_type
from acl_cy._native.core.types cimport *


cdef enum:
    # The operands.
    SORT_SOURCE
    SORT_INDICES  # An output, of S64.


cdef struct Sort:
    int64_t length  # Of the source's rows.
    bint descending


cdef inline int fraction_bits(DataType type) noexcept nogil:
    """0 for all but floats."""
    return 52 if type == F64 else 23 if type == F32 else 10 if type == F16 else (
        7 if type == BFLOAT16 else 0)


cdef inline bint has_sign(DataType type) noexcept nogil:
    return is_signed_integer(storage_type(type)) or fraction_bits(type) != 0
