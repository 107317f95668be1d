"""The functions that acl.h declares. Each passes its arguments to its namesake in calls.pyx.

The dynamic linker may load this file without Python importing it, so it uses no Python object of
its own and none of Cython's run-time support.
"""

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint64_t
from libc.stdio cimport snprintf

from acl_cy._native.c_api.header cimport *

cdef extern from "<stdarg.h>" nogil:
    ctypedef struct va_list:
        pass
    void va_start(va_list arguments, const void* last_named)
    void va_end(va_list arguments)

cdef extern from "Python.h" nogil:
    ctypedef int PyGILState_STATE
    bint Py_IsInitialized()
    PyGILState_STATE PyGILState_Ensure()
    void PyGILState_Release(PyGILState_STATE state)
    void PyErr_Fetch(PyObject** type, PyObject** value, PyObject** traceback)
    void PyErr_Restore(PyObject* type, PyObject* value, PyObject* traceback)
    void PyErr_WriteUnraisable(PyObject* context)
    PyObject* PyImport_ImportModule(const char* name)
    PyObject* PyObject_GetAttrString(PyObject* owner, const char* name)
    PyObject* PyObject_CallFunction(PyObject* function, const char* format, ...)
    PyObject* Py_VaBuildValue(const char* format, va_list arguments)
    bint PyArg_ParseTuple(PyObject* values, const char* format, ...)
    void Py_XDECREF(PyObject* reference)
    PyObject* Py_None

cdef extern from * nogil:
    """
    static const AclVersion VERSION = {0, 1, 0, "acl_cy"};
    static __thread char last_error[1024];
    """
    const AclVersion VERSION
    char last_error[1024]

cdef PyObject* dispatch = NULL


cdef AclStatus fail(const char* name, int status, const char* message) noexcept nogil:
    snprintf(last_error, sizeof(last_error), "%s: %s", name, message)
    return <AclStatus>status


cdef AclStatus call_python(const char* name, const char* format, va_list arguments) noexcept nogil:
    global dispatch
    cdef PyObject* calls
    cdef PyObject* outcome = NULL
    cdef const char* message
    cdef int status = AclSuccess
    if dispatch == NULL:
        calls = PyImport_ImportModule("acl_cy._native.c_api.calls")
        dispatch = PyObject_GetAttrString(calls, "dispatch") if calls else NULL
        Py_XDECREF(calls)
    if dispatch:
        outcome = PyObject_CallFunction(dispatch, "sN", name, Py_VaBuildValue(format, arguments))
    if outcome == NULL or outcome != Py_None and not PyArg_ParseTuple(outcome, "iy", &status,
                                                                      &message):
        PyErr_WriteUnraisable(NULL)
        status, message = AclRuntimeError, "cannot call acl_cy; Python has printed why"
    if status:
        fail(name, status, message)
    Py_XDECREF(outcome)
    return <AclStatus>status


cdef AclStatus call(const char* name, const char* format, ...) noexcept nogil:
    """`format` is Py_BuildValue's, with K for a pointer or a size."""
    cdef PyObject* pending[3]  # A caller may be cleaning up after an exception.
    cdef va_list arguments
    if not Py_IsInitialized():
        return fail(name, AclInvalidObjectState, "Python is not running in this process")
    cdef PyGILState_STATE state = PyGILState_Ensure()
    PyErr_Fetch(&pending[0], &pending[1], &pending[2])
    va_start(arguments, format)
    cdef AclStatus status = call_python(name, format, arguments)
    va_end(arguments)
    PyErr_Restore(pending[0], pending[1], pending[2])
    PyGILState_Release(state)
    return status


cdef public const char* AclGetLastError() noexcept nogil:
    return last_error


cdef public const AclVersion* AclVersionInfo() noexcept nogil:
    return &VERSION


cdef public AclStatus AclCreateContext(AclContext* ctx, AclTarget target,
                                       const AclContextOptions* options) noexcept nogil:
    return call("AclCreateContext", "(KiK)", ctx, target, options)


cdef public AclStatus AclDestroyContext(AclContext ctx) noexcept nogil:
    return call("AclDestroyContext", "(K)", ctx)


cdef public AclStatus AclCreateQueue(AclQueue* queue, AclContext ctx,
                                     const AclQueueOptions* options) noexcept nogil:
    return call("AclCreateQueue", "(KKK)", queue, ctx, options)


cdef public AclStatus AclQueueFinish(AclQueue queue) noexcept nogil:
    return call("AclQueueFinish", "(K)", queue)


cdef public AclStatus AclDestroyQueue(AclQueue queue) noexcept nogil:
    return call("AclDestroyQueue", "(K)", queue)


cdef public AclStatus AclCreateTensor(AclTensor* tensor, AclContext ctx,
                                      const AclTensorDescriptor* desc,
                                      c_bool allocate) noexcept nogil:
    return call("AclCreateTensor", "(KKKi)", tensor, ctx, desc, allocate)


cdef public AclStatus AclMapTensor(AclTensor tensor, void** handle) noexcept nogil:
    return call("AclMapTensor", "(KK)", tensor, handle)


cdef public AclStatus AclUnmapTensor(AclTensor tensor, void* handle) noexcept nogil:
    return call("AclUnmapTensor", "(K)", tensor)


cdef public AclStatus AclTensorImport(AclTensor tensor, void* handle,
                                      AclImportMemoryType type) noexcept nogil:
    return call("AclTensorImport", "(KKi)", tensor, handle, type)


cdef public AclStatus AclGetTensorSize(AclTensor tensor, uint64_t* size) noexcept nogil:
    return call("AclGetTensorSize", "(KK)", tensor, size)


cdef public AclStatus AclGetTensorDescriptor(AclTensor tensor,
                                             AclTensorDescriptor* desc) noexcept nogil:
    return call("AclGetTensorDescriptor", "(KK)", tensor, desc)


cdef public AclStatus AclDestroyTensor(AclTensor tensor) noexcept nogil:
    return call("AclDestroyTensor", "(K)", tensor)


cdef public AclStatus AclCreateTensorPack(AclTensorPack* pack, AclContext ctx) noexcept nogil:
    return call("AclCreateTensorPack", "(KK)", pack, ctx)


cdef public AclStatus AclPackTensor(AclTensorPack pack, AclTensor tensor,
                                    int32_t slot_id) noexcept nogil:
    return call("AclPackTensor", "(KKi)", pack, tensor, slot_id)


cdef public AclStatus AclPackTensors(AclTensorPack pack, AclTensor* tensors, int32_t* slot_ids,
                                     size_t num_tensors) noexcept nogil:
    return call("AclPackTensors", "(KKKK)", pack, tensors, slot_ids, num_tensors)


cdef public AclStatus AclDestroyTensorPack(AclTensorPack pack) noexcept nogil:
    return call("AclDestroyTensorPack", "(K)", pack)


cdef public AclStatus AclActivation(AclOperator* op, AclContext ctx, const AclTensorDescriptor* src,
                                    const AclTensorDescriptor* dst,
                                    AclActivationDescriptor info) noexcept nogil:
    return call("AclActivation", "(KKKKiff)", op, ctx, src, dst, info.type, info.a, info.b)


cdef public AclStatus AclCast(AclOperator* op, AclContext ctx, const AclTensorDescriptor* src,
                              const AclTensorDescriptor* dst,
                              AclCastDescriptor info) noexcept nogil:
    return call("AclCast", "(KKKKii)", op, ctx, src, dst, info.policy, info.rounding)


cdef public AclStatus AclGather(AclOperator* op, AclContext ctx, const AclTensorDescriptor* src,
                                const AclTensorDescriptor* indices, const AclTensorDescriptor* dst,
                                AclGatherDescriptor info) noexcept nogil:
    return call("AclGather", "(KKKKKi)", op, ctx, src, indices, dst, info.axis)


cdef public AclStatus AclConcatenate(AclOperator* op, AclContext ctx,
                                     const AclTensorDescriptor* srcs, size_t num_srcs,
                                     const AclTensorDescriptor* dst,
                                     AclConcatenateDescriptor info) noexcept nogil:
    return call("AclConcatenate", "(KKKKKi)", op, ctx, srcs, num_srcs, dst, info.axis)


cdef public AclStatus AclRunOperator(AclOperator op, AclQueue queue,
                                     AclTensorPack pack) noexcept nogil:
    return call("AclRunOperator", "(KKK)", op, queue, pack)


cdef public AclStatus AclDestroyOperator(AclOperator op) noexcept nogil:
    return call("AclDestroyOperator", "(K)", op)


cdef public AclStatus AclGetClContext(AclContext ctx, _cl_context** opencl_context) noexcept nogil:
    return call("AclGetClContext", "(KK)", ctx, opencl_context)


cdef public AclStatus AclSetClContext(AclContext ctx, _cl_context* opencl_context) noexcept nogil:
    return call("AclSetClContext", "(KK)", ctx, opencl_context)


cdef public AclStatus AclGetClDevice(AclContext ctx, _cl_device_id** opencl_device) noexcept nogil:
    return call("AclGetClDevice", "(KK)", ctx, opencl_device)


cdef public AclStatus AclGetClQueue(AclQueue queue,
                                    _cl_command_queue** opencl_queue) noexcept nogil:
    return call("AclGetClQueue", "(KK)", queue, opencl_queue)


cdef public AclStatus AclSetClQueue(AclQueue queue, _cl_command_queue* opencl_queue) noexcept nogil:
    return call("AclSetClQueue", "(KK)", queue, opencl_queue)


cdef public AclStatus AclGetClMem(AclTensor tensor, _cl_mem** opencl_mem) noexcept nogil:
    return call("AclGetClMem", "(KK)", tensor, opencl_mem)
