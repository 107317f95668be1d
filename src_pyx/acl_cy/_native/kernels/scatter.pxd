from acl_cy._native.core.types cimport *
from acl_cy._native.plan.program cimport Opcode


cdef struct Coordinate:
    const char* start  # int32 or int64, by `size`.
    int size
    int64_t pitch
    int64_t limit
    int64_t stride


cdef struct Updates:
    # In order, `size` bytes from values + sources[i] go to table + targets[i].
    char* table
    const int64_t* targets
    const char* values
    const int64_t* sources
    int64_t count
    int64_t size
    bint is_far  # The table is not in the cache.


cdef bint add_coordinate(int64_t* sums, const int64_t* offsets, const Coordinate* coordinate,
                         int64_t count) noexcept nogil
cdef void replace_items(const Updates* updates) noexcept nogil
cdef void combine_items(const Updates* updates, Opcode opcode, DataType type) noexcept nogil
