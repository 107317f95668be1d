# A kernel of your own, for acl_cy.runtime.ICPPKernel. Needs the declarations of types.pxi.

cdef extern from "Python.h":
    object _new_capsule "PyCapsule_New"(void* pointer, const char* name, void* destructor)

cdef extern from "acl_cy/api.h":
    # Does the iterations of `window`. `infos[i]` describes `tensors.entries[i]`, in the order in
    # which they were packed. Returns OK, or the code to raise, with any text in `status.message`.
    ctypedef StatusCode (*KernelFunction "acl_cy_KernelFunction")(
        const Window* window, const TensorPack* tensors, const TensorInfo* infos,
        const void* parameters, int thread, Status* status) noexcept nogil


cdef inline const char* kernel_capsule_name() noexcept nogil:
    return "acl_cy.KernelFunction.v1"


cdef inline object kernel_capsule(KernelFunction function):
    """The function as a Python object, for `ICPPKernel.function`."""
    return _new_capsule(<void*>function, kernel_capsule_name(), NULL)
