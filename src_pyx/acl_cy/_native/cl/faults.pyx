"""Indices out of range, which a kernel finds long after its call has returned.

Each launch that follows indices has a Check: a slot on the device that it writes if one is bad.
The bytes it wrote are marked with that Check, and so is whatever is computed from them. Nothing
waits for the device until marked bytes are read.
"""

import threading

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from acl_cy._native.cl.driver cimport handle_of
from acl_cy._native.core.data_type cimport is_signed_integer


cdef struct Fault:  # As in lookup.cl.
    uint32_t raised
    uint64_t index, limit


cdef enum:
    PAGE_SLOTS = 4096
    MAX_MARKS = 64
    MAX_FAILURES = 64


class ThreadState(threading.local):
    def __init__(self):
        self.failures = []


cdef object this_thread = ThreadState()


@cython.final
cdef class Check:
    """Whether one launch's indices were all in range."""


@cython.final
@cython.no_gc
cdef class Mark:
    """`size` bytes within `span` are right only if `check` passes."""

    cdef Check check
    cdef Span span
    cdef int64_t size


cdef Mark new_mark(Check check, Span span, int64_t size):
    cdef Mark mark = Mark.__new__(Mark)
    mark.check, mark.span, mark.size = check, span, size
    return mark


cdef inline bint passed(Check check) noexcept:
    return check.settled and check.failure is None


cdef inline bint is_overwritten(Mark mark, Span span, int64_t size) noexcept:
    if size == span.end - span.start:
        return span.start <= mark.span.start and mark.span.end <= span.end
    return span.start == mark.span.start and span.end == mark.span.end and size == mark.size


cdef int collect_checks(Storage storage, Span span, set checks) except -1:
    """Add the Checks that some bytes depend on. An empty result's mark covers its storage."""
    cdef Mark mark
    for mark in storage.marks or ():
        if not passed(mark.check) and (
                mark.size == 0 or mark.span.start < span.end and span.start < mark.span.end):
            checks.add(mark.check)
    return 0


cdef int conclude(Check check, const Fault* fault) except -1:
    check.settled, check.page = True, None
    if fault.raised:
        index = <int64_t>fault.index if check.is_signed else <object>fault.index
        check.failure = (f"{check.operator.decode()}: index {index} is out of range for an axis of "
                         f"size {fault.limit}")
        check.thread_failures[:] = [other for other in check.thread_failures
                                    if not (<Check>other).reported][:MAX_FAILURES] + [check]
    check.thread_failures = None
    return 0


cdef int report(Check check) except -1:
    check.reported = True
    raise IndexError(check.failure)


def raise_for_thread():
    """Raise the first settled failure of the calling thread's work that nobody has been told of."""
    cdef Check check
    failures = this_thread.failures[:]
    del this_thread.failures[:len(failures)]
    for check in failures:
        if not check.reported:
            report(check)


@cython.final
cdef class FaultLog:
    """A backend's Checks. Slots are never reused, so none has to be cleared before a launch.

    `new_page(size)` gives a buffer of zeros, and `read_page(page, start, end)` its bytes.
    """

    def __cinit__(self, new_page, read_page):
        self.new_page, self.read_page = new_page, read_page
        self.used = PAGE_SLOTS
        self.pending = []

    cdef Check reserve(self, const char* operator, const Lookup* lookup):
        cdef Check check = Check.__new__(Check)
        if self.used == PAGE_SLOTS:
            self.settle()
            page = self.new_page(PAGE_SLOTS * sizeof(Fault))
            self.page, self.page_handle, self.used = page, handle_of(page), 0
        check.page, check.page_handle, check.slot = self.page, self.page_handle, self.used
        self.used += 1
        check.operator = operator
        check.is_signed = is_signed_integer(lookup.indices.data_type)
        check.thread_failures = this_thread.failures
        return check

    cdef int submit(self, Check check) except -1:
        """Say that the launch is in the queue."""
        self.pending.append(check)
        return 0

    cpdef int settle(self) except -1:
        """Wait for the Checks so far. Other threads may add or settle some meanwhile."""
        cdef Check check
        cdef bytes faults
        cdef dict by_page = {}
        for check in self.pending[:]:
            if not check.settled:
                by_page.setdefault(check.page, []).append(check)
        for page, checks in by_page.items():
            slots = [check.slot for check in checks]
            first = min(slots)
            faults = self.read_page(page, first * sizeof(Fault), (max(slots) + 1) * sizeof(Fault))
            for check in checks:
                if not check.settled:
                    conclude(check, <const Fault*><const char*>faults + (check.slot - <int>first))
        self.pending[:] = [check for check in self.pending if not check.settled]
        return 0

    cdef int mark(self, Storage storage, Span span, int64_t size, set checks) except -1:
        """Record that `size` bytes within `span` were written, and depend on `checks` alone."""
        cdef Mark mark
        cdef list marks = [new_mark(check, span, size) for check in checks]
        for mark in storage.marks or ():
            if not (passed(mark.check) or is_overwritten(mark, span, size)):
                marks.append(mark)
        storage.marks = tuple(marks) or None
        if len(marks) > MAX_MARKS:
            self.settle()
            marks = [mark for mark in storage.marks or () if not passed(mark.check)]
            failed = [mark.check for mark in marks if mark.check.settled]
            if len(failed) > MAX_MARKS // 2:
                marks = [new_mark(failed[0], Span(0, storage.size), storage.size)]
            storage.marks = tuple(marks) or None
        return 0

    def require_sound(self, Storage storage not None, int64_t start, int64_t end):
        """Raise if these bytes came of a bad index."""
        cdef set checks = set()
        cdef Check check
        collect_checks(storage, Span(start, end), checks)
        if checks:
            self.settle()
        failed = [check for check in checks if check.failure is not None]
        for check in failed:
            check.reported = True
        if failed:
            report(failed[0])

    def pass_on(self, list sources, Storage storage not None, int64_t start, int64_t end):
        """Mark the output of a user's kernel with what its inputs, (storage, start, end), bear."""
        cdef set checks = set()
        for source, low, high in sources:
            collect_checks(source, Span(low, high), checks)
        if checks:
            # The kernel may have written any part, so earlier marks stay.
            collect_checks(storage, Span(start, end), checks)
            self.mark(storage, Span(start, end), end - start, checks)
