from acl_cy._native.cl.job cimport Job
from acl_cy._native.cl.launch cimport Launcher
from acl_cy._native.plan.plan cimport Step


cdef int run_stencil(Launcher launcher, Job* job, Step* step) except -1
