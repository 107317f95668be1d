"""The frame of a call through the Cython API: check the user's views, plan, run.

Once a view has been added, `run` or `end` must follow, whatever has failed.
"""

from acl_cy._native.core.errors cimport clear_status, fail
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport INLINE_PIECES, Plan, init_plan
from acl_cy._native.runtime.scheduler cimport ANY_THREADS

include "acl_cy/api.pxi"


cdef struct Frame:
    Plan plan
    Status* status
    int threads
    TensorPack pack    # The views in the order added,
    TensorInfo* infos  # and their descriptions.
    PackEntry inline_entries[INLINE_PIECES + 1]
    TensorInfo inline_infos[INLINE_PIECES + 1]
    Status spare


cdef StatusCode require_view(const char* name, const char* argument, const TensorView* view,
                             Status* status) noexcept nogil
cdef StatusCode add_view(Frame* frame, const TensorView* view, int slot,
                         const char* argument) noexcept nogil
cdef StatusCode add_list(Frame* frame, const TensorView* views, int64_t count, int first_slot,
                         const char* argument) noexcept nogil
cdef StatusCode run(Frame* frame) noexcept nogil
cdef StatusCode end(Frame* frame) noexcept nogil


cdef inline Status* cleared(Status* status, Status* spare) noexcept nogil:
    """The user's status, or else the spare, saying OK."""
    status = status if status else spare
    clear_status(status, False)
    return status


cdef inline StatusCode begin(Frame* frame, const char* name, int threads,
                             Status* status) noexcept nogil:
    init_plan(&frame.plan, name)
    frame.status = cleared(status, &frame.spare)
    frame.threads = ANY_THREADS if threads == ALL_THREADS else threads
    frame.pack.entries = frame.inline_entries
    frame.pack.count = 0
    frame.infos = frame.inline_infos
    if threads < 1 and threads != ALL_THREADS:
        return fail(frame.status, BAD_VALUE, "%s: threads is %d; it must be positive, or "
                    "ALL_THREADS", name, threads)
    return OK


cdef inline StatusCode require_dimension(const char* name, int dimension, int limit,
                                         Status* status) noexcept nogil:
    if 0 <= dimension < limit <= MAX_DIMS:
        return OK
    return fail(status, BAD_AXIS, "%s: dimension %d is out of range for a rank of %d", name,
                dimension, limit)
