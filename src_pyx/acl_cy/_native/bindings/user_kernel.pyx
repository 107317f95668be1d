"""Runs the parts of a user's kernel on the scheduler's threads."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid

from acl_cy._native.bindings.call cimport Call, begin, end
from acl_cy._native.bindings.host cimport HostBackend
from acl_cy._native.core.errors cimport exception_for
from acl_cy._native.core.types cimport *
from acl_cy._native.core.window cimport Window as WindowObject
from acl_cy._native.runtime.scheduler cimport ANY_THREADS, Task, parallel_for
from acl_cy._native.runtime.tensor cimport BaseTensor
from acl_cy._native.runtime.tensor cimport TensorPack as PackObject

include "acl_cy/kernel.pxi"

cdef enum:
    # The cost of a user's kernel is unknown, so each part is taken to be a long task.
    PART_NANOSECONDS = 1_000_000


@cython.internal
cdef class PythonJob:
    cdef object run_part
    cdef object error


cdef void python_task(void* context, int64_t index, int thread) noexcept with gil:
    cdef PythonJob job = <PythonJob>context
    if job.error is None:
        try:
            job.run_part(index, thread)
        except BaseException as error:
            if job.error is None:
                job.error = error


def run_python(run_part, int64_t parts, int threads):
    """Call ``run_part(part, thread)`` for each part. The first exception stops the rest."""
    cdef PythonJob job = PythonJob()
    job.run_part = run_part
    with nogil:
        parallel_for(<Task>python_task, <void*>job, parts, parts * PART_NANOSECONDS, threads)
    if job.error is not None:
        try:
            raise job.error
        finally:
            job.error = None


cdef struct Part:
    Window window
    Status status


cdef struct NativeJob:
    KernelFunction function
    const Call* call
    const void* parameters
    Part* parts


cdef void native_task(void* context, int64_t index, int thread) noexcept nogil:
    cdef NativeJob* job = <NativeJob*>context
    cdef Part* part = &job.parts[index]
    part.status.code = job.function(&part.window, &job.call.pack, job.call.infos, job.parameters,
                                    thread, &part.status)


def run_native(str name, capsule, bytes parameters not None, PackObject pack not None,
               tuple windows not None):
    """Call a KernelFunction on each window, and raise the first one's failure."""
    if not PyCapsule_IsValid(capsule, kernel_capsule_name()):
        raise TypeError(f"{name}: function is {capsule!r}; it must come from kernel_capsule() in "
                        "acl_cy.api")
    cdef list entries = list(pack)
    cdef int64_t count = len(windows), i
    cdef Call call
    cdef NativeJob job
    job.function = <KernelFunction>PyCapsule_GetPointer(capsule, kernel_capsule_name())
    job.call = &call
    job.parameters = <const char*>parameters
    begin(&call, "kernel", len(entries))
    job.parts = <Part*>PyMem_Calloc(count, sizeof(Part))
    try:
        if job.parts == NULL:
            raise MemoryError(f"{name}: no memory to describe {count} windows")
        for i in range(count):
            job.parts[i].window = (<WindowObject?>windows[i]).value
        _owners = [add_tensor(&call, name, slot, tensor, slot in pack.const_slots)
                   for slot, tensor in entries]
        with nogil:
            parallel_for(native_task, &job, count, count * PART_NANOSECONDS, ANY_THREADS)
        for i in range(count):
            if job.parts[i].status.code:
                raise failure(name, &job.parts[i].status)
    finally:
        PyMem_Free(job.parts)
        end(&call)


cdef object add_tensor(Call* call, str name, int slot, BaseTensor tensor, bint is_const):
    """The result must live until the kernel has run."""
    cdef TensorInfo* info = &call.infos[call.pack.count]
    cdef PackEntry* entry = &call.pack.entries[call.pack.count]
    role = f"{name}: the tensor at slot {slot}"
    if not isinstance(tensor.backend, HostBackend):
        raise TypeError(f"{role} is a {type(tensor).__name__}; it must be a Tensor")
    owner = tensor.bind(info, entry)
    if entry.is_const and not is_const:
        raise ValueError(f"{role} is read-only; it must be writable, or packed as const")
    if info.byte_swapped:
        raise TypeError(f"{role} has dtype {tensor.dtype}; it must be in the host's byte order")
    entry.slot = slot
    entry.is_const = is_const
    call.pack.count += 1
    return owner


cdef object failure(str name, Status* status):
    status.message[MESSAGE_BYTES - 1] = 0
    text = (<bytes>status.message).decode(errors="replace")
    return exception_for(status.code, f"{name}: {text or 'the kernel failed'}")
