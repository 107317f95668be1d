"""A parallel loop of our own. acl_cy's operators stay on the thread that calls them."""

import numpy as np

from cython.parallel cimport prange
from libc.stdint cimport int64_t

cimport acl_cy.api as acl

cdef enum:
    CHANNEL, COLUMN, ROW, IMAGE  # NHWC, fastest first.


cdef struct Job:
    acl.TensorView images, channels, reordered, batch


cdef int load_image(const Job* job, int64_t pick, int64_t place) except -1 nogil:
    """A function of its own, so that each thread has its own views and status."""
    cdef acl.TensorView image, reordered, result
    cdef acl.Status status
    if (acl.view_index(&image, &job.images, IMAGE, pick, &status)
            or acl.view_index(&reordered, &job.reordered, IMAGE, place, &status)
            or acl.view_index(&result, &job.batch, IMAGE, place, &status)
            or acl.gather(&image, &job.channels, &reordered, CHANNEL, acl.THIS_THREAD, &status)
            or acl.cast(&reordered, &result, acl.SATURATE, acl.TO_ZERO, acl.THIS_THREAD, &status)):
        return acl.check(&status)
    return 0


def load_batch(images, picks, channels=(2, 1, 0)):
    """``images[picks][..., channels]`` as float32, for an NHWC array. By default, BGR to RGB."""
    images, channels = np.asarray(images), np.asarray(channels)
    if images.ndim != 4:
        raise ValueError(f"load_batch: images have shape {images.shape}; they must be NHWC")
    cdef const int64_t[:] chosen = np.asarray(picks).astype(np.int64, casting="same_kind")
    shape = (len(chosen), *images.shape[1:3], len(channels))
    reordered, batch = np.empty(shape, images.dtype), np.empty(shape, np.float32)

    cdef Job job
    acl.view_array(&job.images, images)
    acl.view_array(&job.channels, channels)
    acl.view_array(&job.reordered, reordered)
    acl.view_array(&job.batch, batch)
    cdef Py_ssize_t place
    for place in prange(chosen.shape[0], nogil=True, num_threads=acl.thread_budget()):
        load_image(&job, chosen[place], place)
    return batch
