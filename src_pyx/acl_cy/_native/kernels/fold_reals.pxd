from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.totals cimport Scaling, Tile, Totals
from acl_cy._native.plan.reduce cimport Kind


cdef enum Term:
    # What is gathered of each x. Main totals are float64; a float64 sum's error is the extra one.
    PLAIN_SUM
    SQUARES
    FACTORS
    PEAK          # May lose a NaN.
    DEVIATIONS    # (x - center)², and in the extra totals x - center.
    EXPONENTIALS  # exp(gain * (x - center))


cdef bint TAKES_HALVES

cdef void clear_reals(Term term, Totals* totals, int64_t sets) noexcept nogil
cdef void fold_reals(Term term, DataType type, const Tile* tile, const Scaling* scaling,
                     const Tile* kept, Totals* totals) noexcept nogil
cdef void merge_reals(Term term, Totals* totals, const Totals* more, int64_t sets) noexcept nogil
cdef void read_reals(void* results, DataType type, const Totals* totals, int64_t sets,
                     double divisor) noexcept nogil
cdef void settle_scaling(Scaling* scaling, Kind kind, DataType type, const Totals* totals,
                         int64_t sets, int64_t count, double epsilon,
                         const char* factors) noexcept nogil
cdef bint choose_factors(char* factors, DataType type, const Totals* totals,
                         int64_t sets) noexcept nogil
cdef void shrink_tile(const Tile* dst, DataType type, const Tile* src,
                      const char* factors) noexcept nogil
