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


cdef struct Cursor:
    char* start
    int64_t step   # Bytes from an element to the next in its row,
    int64_t pitch  # and to the one below,
    int64_t lead   # and to what will soon be wanted.


cdef struct Picks:
    # A tile of single elements, each named by one index. The indices are int64, in packed rows.
    Cursor table, values, indices
    int64_t width, rows
    int64_t limit, stride


# These are False, with the work part done, on meeting an index that is out of range.
cdef bint move_picks(const Picks* picks, int size, bint fetches) noexcept nogil
cdef bint combine_picks(const Picks* picks, Opcode opcode, DataType type) noexcept nogil

cdef bint add_coordinate(int64_t* sums, const int64_t* offsets, const Coordinate* coordinate,
                         int64_t count) noexcept nogil
cdef void replace_items(const Updates* updates) noexcept nogil
cdef void combine_items(const Updates* updates, Opcode opcode, DataType type) noexcept nogil
