"""Loops of small calls through the Cython API, and of the plain C that would do the same."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

cimport acl_cy.api as acl

cdef extern from * nogil:
    """
    #define forget_memory() __asm__ volatile("" ::: "memory")
    """
    void forget_memory()

cpdef enum Call:
    CAST, GATHER, CONCATENATE, VIEW_INDEX, RUN_KERNEL


cdef acl.StatusCode idle(const acl.Window* window, const acl.TensorPack* tensors,
                         const acl.TensorInfo* infos, const void* parameters, int thread,
                         acl.Status* status) noexcept nogil:
    return acl.OK


cdef inline void through_acl(Call call, acl.TensorView* views, const acl.Window* window,
                             acl.Status* status) noexcept nogil:
    if call == CAST:
        acl.cast(views, views + 2, acl.SATURATE, acl.TO_ZERO, acl.THIS_THREAD, status)
    elif call == GATHER:
        acl.gather(views, views + 1, views + 2, 0, acl.THIS_THREAD, status)
    elif call == CONCATENATE:
        acl.concatenate(views, 2, views + 2, 0, acl.THIS_THREAD, status)
    elif call == VIEW_INDEX:
        acl.view_index(views + 2, views, 0, 1, status)
    else:
        acl.run_kernel(idle, window, 0, views, 2, NULL, acl.THIS_THREAD, status)


cdef inline void by_hand(Call call, const acl.TensorView* views) noexcept nogil:
    cdef const char* src = <char*>views[0].buffer
    cdef float* dst = <float*>views[2].buffer
    cdef int64_t count = views[2].info.shape.sizes[0], step = views[0].info.strides.bytes[0], i
    if call == CAST:
        for i in range(count):
            dst[i] = <uint8_t>src[i * step]
    elif call == GATHER:
        for i in range(count):
            dst[i] = (<const float*>(src + (<int64_t*>views[1].buffer)[i] * step))[0]
    elif call == CONCATENATE:
        for i in range(count // 2):
            memcpy(dst + i, src + i * step, sizeof(float))
        memcpy(dst + count // 2, views[1].buffer, count // 2 * sizeof(float))
    forget_memory()


def repeat(Call call, tuple arrays, bint with_acl, int times):
    """`arrays` are two inputs and the output."""
    cdef acl.TensorView views[3]
    cdef acl.Status status
    for i in range(3):
        acl.view_array(&views[i], arrays[i])
    cdef acl.Window window = acl.max_window(&views[0].info.shape)
    status.code = acl.OK
    with nogil:
        for _ in range(times):
            if with_acl:
                through_acl(call, views, &window, &status)
            else:
                by_hand(call, views)
    acl.check(&status)
