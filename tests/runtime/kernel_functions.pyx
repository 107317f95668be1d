"""Kernels for test_user_kernels.py, which builds this file as a user would."""

from libc.string cimport strcpy

include "acl_cy/types.pxi"
include "acl_cy/kernel.pxi"


cdef inline float* row(const TensorPack* tensors, const TensorInfo* infos, int i,
                       int64_t y) noexcept nogil:
    return <float*>(<char*>tensors.entries[i].buffer + infos[i].offset
                    + y * infos[i].strides.bytes[1])


cdef StatusCode scale_rows(const Window* window, const TensorPack* tensors, const TensorInfo* infos,
                           const void* parameters, int thread, Status* status) noexcept nogil:
    cdef int64_t x, y
    for y in range(window.dims[1].start, window.dims[1].end):
        for x in range(window.dims[0].start, window.dims[0].end):
            if row(tensors, infos, 0, y)[x] < 0:
                strcpy(status.message, "a value is negative")
                return BAD_VALUE
            row(tensors, infos, 1, y)[x] += row(tensors, infos, 0, y)[x] * (<float*>parameters)[0]
    return OK


add_scaled = kernel_capsule(scale_rows)
