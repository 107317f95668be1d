"""NumPy's dtypes and arrays in the core types' terms."""

import numpy as np

from acl_cy._native.core.data_type cimport storage_type

cnp.import_array()

cdef dict DTYPES = {
    type: np.dtype(name)
    for type, name in [
        (BOOL, "bool"), (U8, "uint8"), (S8, "int8"), (U16, "uint16"), (S16, "int16"),
        (U32, "uint32"), (S32, "int32"), (U64, "uint64"), (S64, "int64"),
        (F16, "float16"), (F32, "float32"), (F64, "float64"),
    ]
}

cdef list STORAGE = [DTYPES.get(type) for type in range(DATA_TYPE_COUNT)]

# Asking NumPy costs as much as the rest of a small call.
cdef dict COMMON_SPELLINGS = {
    **{dtype.name: dtype for dtype in DTYPES.values()},
    **{dtype.type: dtype for dtype in DTYPES.values()},
    **{builtin: np.dtype(builtin) for builtin in (bool, int, float)},
}

cdef cnp.dtype bfloat16 = None


cdef cnp.dtype load_bfloat16():
    global bfloat16
    if bfloat16 is None:
        try:
            import ml_dtypes
        except ImportError as error:
            raise TypeError("bfloat16 needs ml_dtypes: pip install ml_dtypes") from error
        bfloat16 = np.dtype(ml_dtypes.bfloat16)
        COMMON_SPELLINGS.update({"bfloat16": bfloat16, ml_dtypes.bfloat16: bfloat16})
    return bfloat16


cdef cnp.dtype parse_dtype(object spelling, str role):
    if type(spelling) is str or type(spelling) is type:
        dtype = COMMON_SPELLINGS.get(spelling)
        if dtype is not None:
            return <cnp.dtype>dtype
        if spelling == "bfloat16":
            return load_bfloat16()
    try:
        return np.dtype(spelling)
    except TypeError as error:
        raise TypeError(f"{role} is {spelling!r}, which names no type") from error


cdef cnp.dtype dtype_of(DataType type):
    """The dtype that stores any type but UNKNOWN and OPAQUE."""
    if type == BFLOAT16:
        return load_bfloat16()
    return <cnp.dtype>STORAGE[<int>storage_type(type)]


cdef DataType uncommon_data_type(cnp.dtype dtype) except? UNKNOWN:
    if bfloat16 is not None and dtype.type_num == bfloat16.type_num:
        return BFLOAT16
    if cnp.PyDataType_ISUSERDEF(dtype) and dtype.name == "bfloat16":
        return BFLOAT16 if dtype.type_num == load_bfloat16().type_num else OPAQUE
    return UNKNOWN if dtype.hasobject else OPAQUE
