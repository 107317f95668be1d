"""The frame of a one-call function: read the operands, plan, provide the output, run.

NumPy arrays take the inline paths here. Everything else goes through call.pyx.
"""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdlib cimport free

from acl_cy._native.bindings.host cimport execute_on_host
from acl_cy._native.core.dtypes cimport describe_array, describe_dtype
from acl_cy._native.core.errors cimport clear_status, raise_status
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.plan.plan cimport INLINE_PIECES, Plan, init_plan, release_plan
from acl_cy._native.runtime.pool cimport empty_array

cdef extern from "numpy/arrayobject.h":
    bint PyArray_CheckExact(object candidate)


cdef struct Call:
    Plan plan
    Status status
    TensorPack pack     # The inputs in order, then the output,
    TensorInfo* infos   # and their descriptions.
    PyObject* device    # The Backend of the operands so far, or NULL for the CPU.
    PackEntry inline_entries[INLINE_PIECES + 1]
    TensorInfo inline_infos[INLINE_PIECES + 1]


cdef class Operand:
    cdef object tensor
    cdef object dtype
    cdef object owner


cdef int make_room(Call* call, int64_t operands) except -1
cdef object add_any_input(Call* call, object source, int slot, str argument)
cdef object add_writable(Call* call, object out, int slot)
cdef object add_given_output(Call* call, object out, cnp.dtype dtype)
cdef object run_on_device(Call* call, object out, cnp.dtype dtype, object first)


cdef inline int begin(Call* call, const char* name, int64_t inputs) except -1:
    """Start a call. If this returns, `end` must follow."""
    init_plan(&call.plan, name)
    clear_status(&call.status, True)
    call.pack.entries = call.inline_entries
    call.pack.count = 0
    call.infos = call.inline_infos
    call.device = NULL
    return make_room(call, inputs + 1) if inputs > INLINE_PIECES else 0


cdef inline void end(Call* call) noexcept:
    release_plan(&call.plan)
    if call.infos != call.inline_infos:
        free(call.infos)


cdef inline int lower(Call* call, Lowering lowering) except -1:
    call.plan.name = lowering.name
    if lowering.lower(call.infos, &call.plan, &call.status):
        raise_status(&call.status)
    call.plan.infos = call.infos
    call.plan.input_count = lowering.input_count
    return 0


cdef inline int add_array(Call* call, cnp.ndarray array, int slot) except -1:
    describe_array(&call.infos[call.pack.count], array)
    call.pack.entries[call.pack.count] = PackEntry(cnp.PyArray_DATA(array), slot, False)
    call.pack.count += 1
    return 0


cdef inline object add_input(Call* call, object source, int slot, str argument):
    """Returns the operand, an ndarray or an Operand, which must live until the call has run."""
    if (PyArray_CheckExact(source) and call.device == NULL
            and cnp.PyArray_NDIM(<cnp.ndarray>source) <= MAX_DIMS
            and cnp.PyArray_ISNUMBER(<cnp.ndarray>source)):
        add_array(call, <cnp.ndarray>source, slot)
        return source
    return add_any_input(call, source, slot, argument)


cdef inline cnp.dtype dtype_of_operand(object operand):
    if type(operand) is Operand:
        return <cnp.dtype>(<Operand>operand).dtype
    return <cnp.dtype>cnp.PyArray_DESCR(<cnp.ndarray>operand)


cdef inline cnp.dtype moved_dtype(object operand, const TensorInfo* info):
    """The type of a result that holds an operand's elements: its own, in the host's byte order."""
    cdef cnp.dtype dtype = dtype_of_operand(operand)
    return dtype.newbyteorder("=") if info.byte_swapped else dtype


cdef inline TensorInfo* output_info(Call* call) noexcept:
    return &call.infos[call.pack.count - 1]


cdef inline object add_output(Call* call, object out, cnp.dtype dtype, DataType data_type):
    """Describe the output: `out` as it is, or a new one whose shape the operator will fill in.

    `data_type` matters when it is a quantized type, which a dtype cannot express. Returns an object
    that must live until the call has run.
    """
    cdef object operand = None
    if out is None:
        describe_dtype(&call.infos[call.pack.count], dtype)
        call.pack.entries[call.pack.count] = PackEntry(NULL, ACL_DST, False)
        call.pack.count += 1
    else:
        operand = add_given_output(call, out, dtype)
    if data_type != UNKNOWN and type(operand) is not Operand:
        output_info(call).data_type = data_type
    return operand


cdef inline object run(Call* call, object out, cnp.dtype dtype, object first):
    """Run what the operator planned, or raise what it refused. `first` is the first input."""
    cdef cnp.ndarray result
    if call.status.code:
        raise_status(&call.status)
    if call.device:
        return run_on_device(call, out, dtype, first)
    if out is not None:
        execute_on_host(&call.plan, &call.pack, False, &call.status)
        return out
    result = empty_array(output_info(call), dtype)
    call.pack.entries[call.pack.count - 1].buffer = cnp.PyArray_DATA(result)
    execute_on_host(&call.plan, &call.pack, True, &call.status)
    return result
