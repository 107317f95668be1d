"""The frame of a one-call function, for operands other than plain NumPy arrays."""

from libc.stdlib cimport malloc

from acl_cy._native.bindings.host cimport HostBackend
from acl_cy._native.runtime.backend cimport Backend, ITensor
from acl_cy._native.runtime.interop cimport as_array

cnp.import_array()


cdef class Operand:
    """A Tensor or a CLTensor, with what keeps its memory alive."""


cdef int make_room(Call* call, int64_t operands) except -1:
    cdef void* room = malloc(operands * (sizeof(TensorInfo) + sizeof(PackEntry)))
    if room == NULL:
        raise MemoryError(f"{call.plan.name.decode()}: no memory to describe {operands} operands")
    call.infos = <TensorInfo*>room
    call.pack.entries = <PackEntry*>(call.infos + operands)
    return 0


cdef str role(const Call* call, str argument):
    return f"{call.plan.name.decode()}: {argument}"


cdef int settle_device(Call* call, Backend backend, str argument) except -1:
    """The first operand decides where the call runs. None stands for the CPU."""
    cdef PyObject* device = NULL
    if backend is not None and not isinstance(backend, HostBackend):
        device = <PyObject*>backend
    if call.pack.count and device != call.device:
        here = (<Backend>device).name if device else "CPU"
        there = (<Backend>call.device).name if call.device else "CPU"
        raise TypeError(f"{role(call, argument)} is on the {here} but the first operand is on the "
                        f"{there}; move one with acl_cy.cl.to_device() or .numpy()")
    call.device = device
    return 0


cdef Operand add_tensor(Call* call, ITensor tensor, int slot, str argument):
    cdef Operand operand = Operand.__new__(Operand)
    cdef TensorInfo* info = &call.infos[call.pack.count]
    cdef PackEntry* entry = &call.pack.entries[call.pack.count]
    settle_device(call, tensor.backend, argument)
    operand.tensor = tensor
    try:
        operand.dtype = tensor.describe(info)
        operand.owner = tensor.bind(info, entry)
    except ValueError as error:
        raise ValueError(f"{role(call, argument)}: {error}") from None
    entry.slot = slot
    call.pack.count += 1
    return operand


cdef cnp.ndarray add_array_like(Call* call, object source, int slot, str argument, bint may_copy):
    settle_device(call, None, argument)
    cdef cnp.ndarray array
    if PyArray_CheckExact(source):
        array = source
    else:
        array = as_array(source, role(call, argument), may_copy)
    if cnp.PyArray_NDIM(array) > MAX_DIMS:
        raise ValueError(f"{role(call, argument)} has {cnp.PyArray_NDIM(array)} dimensions; the "
                         f"limit is {MAX_DIMS}")
    add_array(call, array, slot)
    if call.infos[call.pack.count - 1].data_type == UNKNOWN:
        raise TypeError(f"{role(call, argument)} has dtype {array.dtype}, which holds Python "
                        "objects; only fixed-size types are supported")
    return array


cdef object add_any_input(Call* call, object source, int slot, str argument):
    if isinstance(source, ITensor):
        return add_tensor(call, source, slot, argument)
    return add_array_like(call, source, slot, argument, may_copy=True)


cdef object add_writable(Call* call, object out, int slot):
    cdef object operand
    if isinstance(out, ITensor):
        operand = add_tensor(call, out, slot, "out")
        read_only = call.pack.entries[call.pack.count - 1].is_const
    else:
        operand = add_array_like(call, out, slot, "out", may_copy=False)
        read_only = not cnp.PyArray_ISWRITEABLE(operand)
    if read_only:
        raise ValueError(f"{role(call, 'out')} is read-only; it must be writable")
    return operand


cdef object add_given_output(Call* call, object out, cnp.dtype dtype):
    cdef object operand = add_writable(call, out, ACL_DST)
    cdef cnp.dtype given = dtype_of_operand(operand)
    if given is not dtype and given != dtype and (
            output_info(call).data_type == OPAQUE or given.newbyteorder() != dtype):
        raise TypeError(f"{role(call, 'out')} has dtype {given}, but the result has dtype {dtype}")
    return operand


cdef object run_on_device(Call* call, object out, cnp.dtype dtype, object first):
    cdef Backend backend = <Backend>call.device
    cdef ITensor result
    if backend.check(&call.plan, &call.status):
        raise_status(&call.status)
    if out is not None:
        backend.execute(&call.plan, &call.pack, False)
        return out
    result = backend.empty(output_info(call), dtype, (<Operand>first).tensor)
    _owner = result.bind(output_info(call), &call.pack.entries[call.pack.count - 1])
    backend.execute(&call.plan, &call.pack, True)
    return result
