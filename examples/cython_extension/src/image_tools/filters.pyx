"""A custom kernel: it does any part of a Window, and acl_cy shares the parts among threads."""

import numpy as np

from libc.stdint cimport int64_t

cimport acl_cy.api as acl
from acl_cy.simd cimport SIMD_LANES, simd_load_f32, simd_splat_f32, simd_store_f32, vf32

cdef enum:
    SRC, DST
    THREADED_PIXELS = 1 << 16


cdef void filter_row(float* dst, const float* src, int64_t pitch, int64_t width,
                     const float* weights) noexcept nogil:
    """`src` is the top left of the first pixel's neighbours, and `pitch` counts floats."""
    cdef int64_t x = 0
    cdef int tap
    cdef vf32 sums
    cdef float total
    while x + SIMD_LANES <= width:
        sums = simd_splat_f32(0)
        for tap in range(9):
            sums += simd_load_f32(src + tap // 3 * pitch + tap % 3 + x) * weights[tap]
        simd_store_f32(dst + x, sums)
        x += SIMD_LANES
    for x in range(x, width):
        total = 0
        for tap in range(9):
            total += src[tap // 3 * pitch + tap % 3 + x] * weights[tap]
        dst[x] = total


cdef inline float* pixel(const acl.TensorPack* tensors, const acl.TensorInfo* infos, int slot,
                         const acl.Coordinates* at) noexcept nogil:
    return <float*>(<char*>tensors.entries[slot].buffer + acl.element_offset(&infos[slot], at))


cdef acl.StatusCode filter_rows(const acl.Window* window, const acl.TensorPack* tensors,
                                const acl.TensorInfo* infos, const void* weights, int thread,
                                acl.Status* status) noexcept nogil:
    cdef acl.Coordinates at
    cdef bint more = acl.first_position(&at, window)
    while more:
        filter_row(pixel(tensors, infos, DST, &at), pixel(tensors, infos, SRC, &at),
                   infos[SRC].shape.sizes[0], window.dims[0].step, <const float*>weights)
        more = acl.next_position(&at, window)
    return acl.OK


def filter3x3(images, weights):
    """Correlate the last two axes with 3x3 weights, in float32. The border is left out."""
    source = np.require(images, np.float32, ["C_CONTIGUOUS", "ALIGNED"])
    if source.ndim < 2 or min(source.shape[-2:]) < 3 or np.shape(weights) != (3, 3):
        raise ValueError(f"filter3x3: images have shape {source.shape} and weights "
                         f"{np.shape(weights)}; they must be at least, and exactly, 3x3")
    cdef float[9] taps = np.ravel(weights).tolist()
    result = np.empty_like(source[..., 2:, 2:], order="C")

    cdef acl.TensorView views[2]
    acl.view_array(&views[SRC], source)
    acl.view_array(&views[DST], result)
    cdef acl.Window window = acl.max_window(&views[DST].info.shape)
    window.dims[0].step = window.dims[0].end  # An iteration is a whole row.

    cdef int threads = acl.ALL_THREADS if result.size >= THREADED_PIXELS else acl.THIS_THREAD
    cdef acl.Status status
    with nogil:
        acl.run_kernel(filter_rows, &window, 1, views, 2, taps, threads, &status)
    acl.check(&status)
    return result
