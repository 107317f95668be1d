from libc.stdint cimport int64_t, uint32_t

cdef extern from *:
    ctypedef long long int128_t "__int128"

cdef enum:
    MAX_KEYS = 2048  # In one offer.
    SLACK = 48       # Entries that a Selection needs beyond its capacity.


cdef struct Order:
    # How elements become keys: signed integers, of which the least comes first.
    int size
    int fraction_bits  # 0 for an integer.
    bint has_sign
    bint byte_swapped
    bint descending
    bint wide  # Keys and indices have 64 bits, rather than 32.


cdef struct Selection:
    # The candidates for the first k places. An entry is a key above an index, so none are equal.
    char* entries
    int64_t count
    int64_t capacity  # More than k, unless it is enough for all that will be offered.
    int64_t k
    int64_t limit     # No greater key can still win a place,
    bint closed       # or none can.
    bint wide


cdef void make_keys(void* keys, const char* src, int64_t count, const Order* order) noexcept nogil
# Indices count from `first`, and must grow from one offer to the next.
cdef void offer_keys(Selection* selection, const void* keys, int64_t count,
                     int64_t first) noexcept nogil
# Put the first k entries in order.
cdef void sort_selection(Selection* selection) noexcept nogil


cdef inline int key_size(bint wide) noexcept nogil:
    return 8 if wide else 4


cdef inline void open_selection(Selection* selection) noexcept nogil:
    selection.count = 0
    selection.limit = ~0ULL >> (1 if selection.wide else 33)
    selection.closed = False


cdef inline int64_t index_at(const Selection* selection, int64_t place) noexcept nogil:
    if selection.wide:
        return <int64_t>(<const int128_t*>selection.entries)[place]
    return <uint32_t>(<const int64_t*>selection.entries)[place]
