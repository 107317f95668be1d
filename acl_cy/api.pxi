# Cython's view of include/acl_cy/api.h. Needs the declarations of types.pxi.

cdef extern from "acl_cy/api.h" nogil:
    enum:
        THIS_THREAD "ACL_CY_THIS_THREAD"
        ALL_THREADS "ACL_CY_ALL_THREADS"

    ctypedef struct TensorView "acl_cy_TensorView":
        TensorInfo info
        void* buffer
        bint is_const

    ctypedef void (*Task "acl_cy_Task")(void* context, int64_t index, int thread) noexcept nogil
