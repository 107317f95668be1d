"""NumPy arrays over memory that another object owns."""

cimport numpy as cnp
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF

from acl_cy._native.core.types cimport *

cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type
    cnp.ndarray PyArray_NewFromDescr(PyTypeObject* type, cnp.dtype stolen_dtype, int rank,
                                     cnp.npy_intp* sizes, cnp.npy_intp* strides, void* data,
                                     int flags, void* parent)


cdef inline cnp.ndarray view_of(const TensorInfo* info, void* buffer, cnp.dtype dtype,
                                bint read_only, object owner):
    """The array that `info` describes in `buffer`. It keeps `owner` alive."""
    cdef cnp.npy_intp sizes[MAX_DIMS]
    cdef cnp.npy_intp strides[MAX_DIMS]
    cdef int rank = info.shape.rank, d
    for d in range(rank):
        sizes[rank - 1 - d] = info.shape.sizes[d]
        strides[rank - 1 - d] = info.strides.bytes[d]
    Py_INCREF(dtype)
    cdef cnp.ndarray array = PyArray_NewFromDescr(
        &PyArray_Type, dtype, rank, sizes, strides, <char*>buffer + info.offset,
        0 if read_only else cnp.NPY_ARRAY_WRITEABLE, NULL)
    cnp.set_array_base(array, owner)
    return array
