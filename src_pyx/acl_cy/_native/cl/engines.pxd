from cpython.object cimport PyObject

from acl_cy._native.cl.faults cimport Check
from acl_cy._native.cl.launch cimport Launcher
from acl_cy._native.cl.storage cimport Storage
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Step, View


cdef struct Job:
    # What the launches of one step share.
    PyObject** storages  # Each view's slot is an index into these.
    int64_t base_bits    # The storages' bases, ORed.
    bint wide
    bint in_place
    int narrowest_word
    PyObject* check


cdef inline Storage storage_of(const Job* job, const View* view):
    return <Storage>job.storages[view.slot]


cdef int prepare_step(Launcher launcher, const Step* step) except -1
cdef int run_step(Launcher launcher, Job* job, Step* step) except -1
cdef int check_indices(Launcher launcher, Job* job, Step* step) except -1
