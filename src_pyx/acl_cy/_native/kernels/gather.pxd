from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.move cimport Items


cdef struct Indices:
    const char* start  # Packed: uint8, int32 or int64, by `size`.
    int size
    int64_t count
    int64_t readable  # At least `count`. Those past it are only read to prefetch.
    int64_t limit


cdef bint gather_items(const Items* items, const Indices* indices) noexcept nogil
cdef bint are_in_range(const Indices* indices) noexcept nogil
cdef bint wrap_indices(int64_t* indices, int64_t count, int64_t limit) noexcept nogil


cdef inline bint is_index_type(DataType type) noexcept nogil:
    """U32 and U64 are read as signed. A value that then seems negative is refused like one."""
    return type in (U8, U32, S32, U64, S64)
