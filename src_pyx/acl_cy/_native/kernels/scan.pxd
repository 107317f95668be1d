from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.totals cimport Tile, Totals


cdef void scan_tile(const Tile* dst, DataType type, const Tile* src, Totals* totals) noexcept nogil
