"""Reading the scalar arguments that operators share."""

from cpython.long cimport PyLong_AsLongAndOverflow
from cpython.number cimport PyIndex_Check
from libc.stdint cimport int64_t

cdef extern from "Python.h":
    Py_ssize_t clamped_index "PyNumber_AsSsize_t"(object number, void* no_error) except? -1


cdef inline int64_t as_integer(object value, str operator, str argument) except? -1:
    """Values past 64 bits are clamped, and so fail the operator's own range check."""
    cdef int overflow = 0
    cdef int64_t small
    if type(value) is int:
        small = PyLong_AsLongAndOverflow(value, &overflow)
        if not overflow:
            return small
    if PyIndex_Check(value):
        return clamped_index(value, NULL)
    raise TypeError(f"{operator}: {argument} is {value!r}; it must be an integer")
