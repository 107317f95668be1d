from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.totals cimport Tile, Totals
from acl_cy._native.plan.reduce cimport Kind


cdef void clear_exact(Kind kind, DataType type, Totals* totals, int64_t sets) noexcept nogil
cdef void fold_exact(Kind kind, DataType type, const Tile* tile, int64_t position,
                     int64_t position_step, Totals* totals) noexcept nogil
cdef void merge_exact(Kind kind, DataType type, Totals* totals, const Totals* more,
                      int64_t sets) noexcept nogil
cdef void* read_exact(Kind kind, DataType type, Totals* totals, int64_t sets,
                      double divisor) noexcept nogil
