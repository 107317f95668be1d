from acl_cy._native.cl.job cimport Job
from acl_cy._native.cl.launch cimport Launcher
from acl_cy._native.plan.plan cimport Step


cdef int prepare_step(Launcher launcher, const Step* step) except -1
cdef int run_step(Launcher launcher, Job* job, Step* step) except -1
cdef int check_indices(Launcher launcher, Job* job, Step* step) except -1
