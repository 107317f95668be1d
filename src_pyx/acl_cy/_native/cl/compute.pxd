from acl_cy._native.cl.job cimport Job
from acl_cy._native.cl.launch cimport Launcher
from acl_cy._native.plan.plan cimport Step
from acl_cy._native.plan.program cimport Program


cdef int run_compute(Launcher launcher, const Job* job, Step* step) except -1
cdef bytes structure_of(const Program* program)
