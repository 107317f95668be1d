"""Selecting the k least of a stream of keys.

A key is a candidate unless it is above a limit, which vectors test many at a time. When the
candidates fill their room, quickselect keeps the best k, and the limit falls to the last of those.
Each such round drops at least k, so the time is linear in whatever order the keys come, where a
heap would take n log k over rising values.
"""

from libc.stdlib cimport qsort

from acl_cy.simd cimport *

include "scalar.pxi"

ctypedef fused Signed:
    int8_t
    int16_t
    int32_t
    int64_t

ctypedef fused Key:
    int32_t
    int64_t

ctypedef fused Entry:
    int64_t
    int128_t

cdef enum:
    BUNCH = 16  # Keys that are tested together.
    MAX_BUNCHES = MAX_KEYS >> 4
    MAX_COLUMNS = 256
    PATIENCE = 96  # Partitions on one path, after which the pivots are taken to be rigged.


cdef inline void encode(Key* keys, const char* src, int64_t count, Order order, Signed kind,
                        bint is_float, bint byte_swapped) noexcept nogil:
    cdef Key top = <Key>highest(kind), flip = -<Key>order.descending
    cdef Key infinity = top >> order.fraction_bits << order.fraction_bits, key, size
    cdef Signed bits = 0, bias = 0 if order.has_sign else <Signed>lowest(kind)
    cdef int64_t i
    for i in range(count):
        memcpy(&bits, src + i * sizeof(Signed), sizeof(Signed))
        if byte_swapped:
            bits = swap_bytes(bits)
        if is_float:
            size = <Key>bits & top
            key = top if size > infinity else -size if <Key>bits < 0 else size
        else:
            key = <Signed>(bits ^ bias)
        keys[i] = key ^ flip


cdef inline void encode_size(Key* keys, const char* src, int64_t count, Order order,
                             Signed kind) noexcept nogil:
    if sizeof(Signed) > 1 and order.byte_swapped:
        encode(keys, src, count, order, kind, order.fraction_bits != 0, True)
    elif sizeof(Signed) > 1 and order.fraction_bits:
        encode(keys, src, count, order, kind, True, False)
    else:
        encode(keys, src, count, order, kind, False, False)


cdef inline void encode_any(Key* keys, const char* src, int64_t count, Order order) noexcept nogil:
    if order.size == 1:
        encode_size(keys, src, count, order, <int8_t>0)
    elif order.size == 2:
        encode_size(keys, src, count, order, <int16_t>0)
    elif order.size == 4 or Key is int32_t:
        encode_size(keys, src, count, order, <int32_t>0)
    else:
        encode_size(keys, src, count, order, <int64_t>0)


cdef void make_keys(void* keys, const char* src, int64_t count, const Order* order) noexcept nogil:
    if order.wide:
        encode_any(<int64_t*>keys, src, count, order[0])
    else:
        encode_any(<int32_t*>keys, src, count, order[0])


cdef inline void sort_by_counting(Entry* entries, int count, int width) noexcept nogil:
    """Each entry goes after all that are less. Nothing branches on data. Reads `width` entries."""
    cdef Entry copies[32]
    cdef int64_t places[32]
    cdef int i, j
    for i in range(width):
        copies[i] = entries[i]
        places[i] = 0
    for j in range(count):
        for i in range(width):
            places[i] += entries[j] < copies[i]
    for i in range(count):
        entries[places[i]] = copies[i]


cdef inline void bring_forward(Entry* entries, int64_t count, int64_t places) noexcept nogil:
    """Fill the first places, with a pass for each."""
    cdef Entry least, entry, excess
    cdef int64_t place, i
    for place in range(places):
        least = entries[place]
        for i in range(place + 1, count):
            entry = entries[i]
            excess = entry ^ least
            least = min(least, entry)
            entries[i] = excess ^ least  # Given a max too, GCC would branch.
        entries[place] = least


cdef inline int64_t partition(Entry* entries, int64_t count, uint64_t* seed) noexcept nogil:
    """About the median of three random entries. Returns where that ends up."""
    cdef int64_t third = count // 3, below = 0, i
    seed[0] = seed[0] * 6364136223846793005ULL + 1442695040888963407ULL
    cdef int64_t a = <int64_t>(<int128_t>seed[0] * third >> 64)
    cdef int64_t b = a + third, c = b + third
    cdef Entry low = min(entries[a], entries[b]), high = max(entries[a], entries[b]), entry
    cdef Entry pivot = max(low, min(high, entries[c]))
    entries[a if entries[a] == pivot else b if entries[b] == pivot else c] = entries[count - 1]
    for i in range(count - 1):
        entry = entries[i]
        entries[i] = entries[below]
        entries[below] = entry
        below += entry < pivot
    entries[count - 1] = entries[below]
    entries[below] = pivot
    return below


cdef int compare(const Entry* a, const Entry* b) noexcept nogil:
    return -1 if a[0] < b[0] else a[0] > b[0]


cdef void arrange(Entry* entries, int64_t count, int64_t first, int64_t end,
                  int patience) noexcept nogil:
    """A quicksort that settles only the places from `first` to `end`."""
    cdef int (*comparison)(const Entry*, const Entry*) noexcept nogil
    cdef uint64_t seed = count
    cdef int64_t middle
    while count > (32 if sizeof(Entry) == 8 else 8):
        patience -= 1
        if patience < 0:
            comparison = compare
            qsort(entries, count, sizeof(Entry),
                  <int (*)(const void*, const void*) noexcept nogil>comparison)
            return
        middle = partition(entries, count, &seed)
        if first < middle:
            arrange(entries, middle, first, end, patience)
        middle += 1
        if end <= middle:
            return
        entries, count, first, end = entries + middle, count - middle, first - middle, end - middle
    if min(end, count) * count <= 40:
        bring_forward(entries, count, min(end, count))
    elif count <= 8:
        sort_by_counting(entries, <int>count, 8)
    elif count <= 16:
        sort_by_counting(entries, <int>count, 16)
    else:
        sort_by_counting(entries, <int>count, 32)


cdef void sort_selection(Selection* selection) noexcept nogil:
    if selection.wide:
        arrange(<int128_t*>selection.entries, selection.count, 0, selection.k, PATIENCE)
    else:
        arrange(<int64_t*>selection.entries, selection.count, 0, selection.k, PATIENCE)


cdef inline void put_entry(Entry* entry, Key key, int64_t index) noexcept nogil:
    entry[0] = <Entry>key * (<Entry>1 << 4 * sizeof(Entry)) | index


cdef inline Key kth_key(Entry* entries, int64_t count, int64_t k, Key _kind) noexcept nogil:
    """Leaves the k least entries first."""
    arrange(entries, count, k - 1, k, PATIENCE)
    return <Key>(entries[k - 1] >> 4 * sizeof(Entry))


cdef inline bint any_within(const Key* keys, Key limit) noexcept nogil:
    cdef vmask32 above
    cdef Key least = keys[0]
    cdef int i
    if Key is int32_t:
        above = simd_less_i32(simd_splat_i32(limit), simd_load_i32(keys))
        for i in range(1, BUNCH // SIMD_LANES):
            above &= simd_less_i32(simd_splat_i32(limit), simd_load_i32(keys + i * SIMD_LANES))
        return not simd_all32(above)
    else:
        for i in range(1, BUNCH):
            least = min(least, keys[i])
        return least <= limit


cdef inline int find_bunches(int* starts, const Key* keys, int count, Key limit) noexcept nogil:
    """List the whole bunches that hold a candidate."""
    cdef int found = 0, bunch
    for bunch in range(count // BUNCH):
        starts[found] = bunch * BUNCH
        found += any_within(keys + bunch * BUNCH, limit)
    return found


cdef inline void lower_bunch(Key* least, const Key* keys) noexcept nogil:
    cdef vi32 a, b
    cdef int i
    if Key is int32_t:  # GCC would take the lanes one by one.
        for i in range(BUNCH // SIMD_LANES):
            a = simd_load_i32(least + i * SIMD_LANES)
            b = simd_load_i32(keys + i * SIMD_LANES)
            simd_store_i32(least + i * SIMD_LANES, simd_select_i32(simd_less_i32(a, b), a, b))
    else:
        for i in range(BUNCH):
            least[i] = min(least[i], keys[i])


cdef inline Key bound_by_columns(const Key* keys, int count, int columns, int64_t k,
                                 Entry _kind) noexcept nogil:
    """A limit that k of the keys meet, and not many more: the kth least of columns' minima."""
    cdef Entry minima[MAX_COLUMNS + SLACK]
    cdef Key least[BUNCH]
    cdef const Key* bunch
    cdef int64_t first, row, i
    for first in range(columns // BUNCH):
        bunch = keys + first * BUNCH
        memcpy(least, bunch, sizeof(least))
        for row in range(1, count // columns):
            lower_bunch(&least[0], bunch + row * columns)
        for i in range(BUNCH):
            put_entry(&minima[first * BUNCH + i], least[i], first * BUNCH + i)
    return kth_key(&minima[0], columns, k, least[0])


cdef inline void admit(Selection* selection, Entry* entries, const Key* keys, int count,
                       int64_t first) noexcept nogil:
    cdef Key limit = <Key>selection.limit
    cdef int64_t taken = selection.count
    cdef int i
    for i in range(count):
        put_entry(&entries[taken], keys[i], first + i)
        taken += keys[i] <= limit
    selection.count = taken
    if taken > selection.capacity:
        limit = kth_key(entries, taken, selection.k, limit)
        selection.count = selection.k
        selection.closed = limit == lowest(limit)
        selection.limit = min(selection.limit, limit - (not selection.closed))  # Later ties lose.


cdef inline void offer(Selection* selection, Entry* entries, const Key* keys, int count,
                       int64_t first) noexcept nogil:
    cdef int starts[MAX_BUNCHES]
    cdef int found = find_bunches(starts, keys, count, <Key>selection.limit), i
    cdef int64_t columns = 2 * selection.k + BUNCH - 1 & -BUNCH
    if columns <= MAX_COLUMNS and found * BUNCH >= 3 * columns:
        selection.limit = min(selection.limit,
                              bound_by_columns(keys, count, <int>columns, selection.k, <Entry>0))
        found = find_bunches(starts, keys, count, <Key>selection.limit)
    for i in range(found):
        admit(selection, entries, keys + starts[i], BUNCH, first + starts[i])
    admit(selection, entries, keys + (count & -BUNCH), count % BUNCH, first + (count & -BUNCH))


cdef void offer_keys(Selection* selection, const void* keys, int64_t count,
                     int64_t first) noexcept nogil:
    if selection.wide:
        offer(selection, <int128_t*>selection.entries, <const int64_t*>keys, <int>count, first)
    else:
        offer(selection, <int64_t*>selection.entries, <const int32_t*>keys, <int>count, first)
