"""One instruction on small, packed NumPy arrays of one type goes straight to its kernel."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from acl_cy._native.bindings.scalars cimport read_scalar
from acl_cy._native.bindings.shortcuts cimport copy_sizes, packed_type
from acl_cy._native.core.data_type cimport is_float, is_integer
from acl_cy._native.core.dtypes cimport dtype_of
from acl_cy._native.core.errors cimport clear_status
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.packed cimport SMALL
from acl_cy._native.kernels.arithmetic cimport Input, apply_arithmetic
from acl_cy._native.kernels.convert cimport GROUP
from acl_cy._native.kernels.math cimport apply_function
from acl_cy._native.operators.formulas cimport COMPARISON, Function
from acl_cy._native.operators.promotion cimport Term, Types, promote, set_array_term
from acl_cy._native.plan.program cimport EXP, POWER, Instruction, takes
from acl_cy._native.runtime.pool cimport empty_packed


cdef inline uint64_t bits_of(const Term* scalar, DataType type) noexcept:
    cdef uint64_t bits = scalar.integer
    cdef float single = <float>scalar.real
    if type == F32:
        memcpy(&bits, &single, 4)
    elif type == F64:
        memcpy(&bits, &scalar.real, 8)
    return bits


cdef inline cnp.ndarray small_primitive(const Function* function, PyObject** operands):
    """None for any other input, bad ones included."""
    if function.formula or function.opcode == POWER:
        return None
    cdef int leader = function.arity == 2 and not cnp.PyArray_Check(<object>operands[0])
    cdef DataType type = packed_type(<object>operands[leader])
    if not (type == F32 or type == F64 or is_integer(type)) or not takes(function.opcode, type):
        return None
    cdef cnp.ndarray x = <cnp.ndarray>operands[leader]
    cdef cnp.npy_intp sizes[MAX_DIMS]
    cdef int64_t count = copy_sizes(sizes, x, 0, cnp.PyArray_NDIM(x))
    if not GROUP <= count <= SMALL:
        return None

    cdef Term terms[2]
    cdef Input inputs[2]
    cdef uint64_t scalar
    cdef int other = 1 - leader
    set_array_term(&terms[leader], type)
    inputs[0] = inputs[1] = Input(cnp.PyArray_BYTES(x), False)
    if function.arity == 2:
        operand = <object>operands[other]
        if packed_type(operand) == type and cnp.PyArray_SAMESHAPE(x, <cnp.ndarray>operand):
            set_array_term(&terms[other], type)
            inputs[other].start = cnp.PyArray_BYTES(<cnp.ndarray>operand)
        elif (is_float(type) or function.promotion != COMPARISON) and read_scalar(
                &terms[other], operand, function, other):
            scalar = bits_of(&terms[other], type)
            inputs[other] = Input(<const char*>&scalar, True)
        else:
            return None

    cdef Types types
    cdef Status status
    clear_status(&status, True)
    if promote(function, terms, BOOL, &types, &status) or types.operands != type:
        return None
    cdef cnp.dtype dtype = dtype_of(types.result)
    cdef cnp.ndarray result = empty_packed(dtype, cnp.PyArray_NDIM(x), sizes,
                                           count * dtype.itemsize)
    cdef Instruction instruction
    instruction.opcode, instruction.policy = function.opcode, function.policy
    instruction.operand_type, instruction.result_type = type, types.result
    if function.opcode >= EXP:
        apply_function(function.opcode, type, cnp.PyArray_BYTES(result), inputs.start, count, False)
    else:
        apply_arithmetic(&instruction, cnp.PyArray_BYTES(result), inputs[function.swaps],
                         inputs[1 - function.swaps], count, False)
    return result
