from acl_cy._native.plan.plan cimport Step


cdef void run_nearest(const Step* step, int max_threads) noexcept nogil
