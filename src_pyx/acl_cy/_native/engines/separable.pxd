from acl_cy._native.plan.plan cimport Step


cdef bint run_separable(const Step* step, int max_threads) noexcept nogil
