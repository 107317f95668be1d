from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.totals cimport Scaling, Tile


cdef struct Affine:
    # A tile of weights or biases. A pitch of 0 repeats its row.
    const char* start
    int64_t pitch
    bint varies  # Along a row.


cdef void rescale(const Tile* dst, DataType type, const Tile* src, const Scaling* scaling,
                  bint shifts, const Affine* affine) noexcept nogil
