from acl_cy._native.plan.plan cimport Step


cdef bint run_pairs(const Step* step, int max_threads) noexcept nogil
