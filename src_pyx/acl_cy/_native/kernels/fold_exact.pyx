"""The folds whose order does not matter: sums and products of integers, and extremes of any type.

They are plain loops, which the compiler makes vector code of. An extreme is always the largest of
some signed integer keys, so one loop for each size serves every type, the 16-bit floats included.
"""

from libc.math cimport INFINITY
from libc.stdint cimport (
    INT64_MAX, int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.string cimport memcpy

from acl_cy._native.core.data_type cimport is_float, is_signed_integer, size_of
from acl_cy._native.kernels.totals cimport MAX_SETS
from acl_cy._native.plan.reduce cimport *
from acl_cy.simd cimport *

ctypedef fused Item:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t

ctypedef fused Partial:  # Holds any tile's total.
    int16_t
    int32_t
    uint64_t

ctypedef fused Key:
    int8_t
    int16_t
    int32_t
    int64_t

cdef enum:
    CHUNK_BYTES = 1024  # A row is prefetched, and searched, by chunks.


cdef inline void prefetch(const void* start, int64_t size, int64_t ahead) noexcept nogil:
    cdef int64_t line
    for line in range(size + 63 >> 6):
        simd_prefetch(<const char*>start + ahead + 64 * line)


# Integers

cdef inline Partial gather(Kind kind, Partial total, Partial x) noexcept nogil:
    return total * x if kind == PRODUCT else total + (x * x if kind == SUM_SQUARES else x)


cdef inline void add_total(Kind kind, int64_t* total, uint64_t more) noexcept nogil:
    total[0] = total[0] * more if kind == PRODUCT else total[0] + more


cdef inline void add_rows(Kind kind, Item* row, Partial total, Tile tile,
                          int64_t* totals) noexcept nogil:
    # Compilers sum bytes fastest as distances from a value that they cannot see.
    cdef volatile uint8_t hidden = 0
    cdef uint8_t zero = hidden, bias = 128 if Item is int8_t else 0
    cdef bint as_distances = sizeof(Item) == 1 and kind == SUM
    cdef int64_t y, x, start, end
    for y in range(tile.rows):
        total = -bias * tile.width if as_distances else kind == PRODUCT
        start = 0
        while start < tile.width:
            end = min(start + CHUNK_BYTES // <int64_t>sizeof(Item), tile.width)
            prefetch(row + start, (end - start) * sizeof(Item), tile.ahead)
            for x in range(start, end):
                if as_distances:
                    total += abs(<int><uint8_t>(row[x] ^ bias) - <int>zero)
                else:
                    total = gather(kind, total, <Partial>row[x])
            start = end
        add_total(kind, &totals[y], total)
        row = <Item*>(<char*>row + tile.pitch)


cdef inline void add_columns(Kind kind, Item* row, Partial _total, Tile tile,
                             int64_t* totals) noexcept nogil:
    cdef Partial partials[MAX_SETS]
    cdef int64_t x
    for x in range(tile.width):
        partials[x] = kind == PRODUCT
    for _ in range(tile.rows):
        prefetch(row, tile.width * sizeof(Item), tile.ahead)
        for x in range(tile.width):
            partials[x] = gather(kind, partials[x], <Partial>row[x])
        row = <Item*>(<char*>row + tile.pitch)
    for x in range(tile.width):
        add_total(kind, &totals[x], partials[x])


cdef inline void add_tile(Kind kind, Item* start, const Tile* tile, int64_t* totals) noexcept nogil:
    if sizeof(Item) > 2 and tile.by_rows:
        add_rows(kind, start, <uint64_t>0, tile[0], totals)
    elif sizeof(Item) > 2:
        add_columns(kind, start, <uint64_t>0, tile[0], totals)
    elif tile.by_rows:
        add_rows(kind, start, <int32_t>0, tile[0], totals)
    elif sizeof(Item) == 1 and kind == SUM:
        add_columns(kind, start, <int16_t>0, tile[0], totals)
    else:
        add_columns(kind, start, <int32_t>0, tile[0], totals)


cdef void fold_integers(Kind kind, DataType type, const Tile* tile, int64_t* totals) noexcept nogil:
    if kind == PRODUCT:
        add_tile(PRODUCT, <uint64_t*>tile.start, tile, totals)
    elif kind == SUM_SQUARES and type == U8:
        add_tile(SUM_SQUARES, <uint8_t*>tile.start, tile, totals)
    elif kind == SUM_SQUARES and type == S8:
        add_tile(SUM_SQUARES, <int8_t*>tile.start, tile, totals)
    elif kind == SUM_SQUARES:
        add_tile(SUM_SQUARES, <uint64_t*>tile.start, tile, totals)
    elif type == U8:
        add_tile(SUM, <uint8_t*>tile.start, tile, totals)
    elif type == S8:
        add_tile(SUM, <int8_t*>tile.start, tile, totals)
    elif type == U16:
        add_tile(SUM, <uint16_t*>tile.start, tile, totals)
    elif type == S16:
        add_tile(SUM, <int16_t*>tile.start, tile, totals)
    elif type == U32:
        add_tile(SUM, <uint32_t*>tile.start, tile, totals)
    elif type == S32:
        add_tile(SUM, <int32_t*>tile.start, tile, totals)
    else:
        add_tile(SUM, <uint64_t*>tile.start, tile, totals)


# Extremes. The main totals are keys, at their own size, and the extra ones their positions.

cdef struct Order:
    int64_t flip      # The bits to invert, so that the wanted end is the top.
    int64_t infinity  # A float's bits; 0 for an integer.


cdef inline Order order_of(Kind kind, DataType type) noexcept nogil:
    cdef int64_t sign = <int64_t>(~0ULL << 8 * size_of(type) - 1)
    cdef bint smallest = kind == SMALLEST or kind == FIRST_SMALLEST
    if is_float(type):
        return Order(sign if smallest else 0,
                     0x7c00 if type == F16 else 0x7f80 if type == BFLOAT16
                     else 0x7f800000 if type == F32 else 0x7ffLL << 52)
    return Order((0 if is_signed_integer(type) else sign) ^ -<int64_t>smallest, 0)


cdef inline Key top(Key _kind) noexcept nogil:
    return <Key>(INT64_MAX >> 64 - 8 * sizeof(Key))


cdef inline Key untwist(Key bits) noexcept nogil:
    """A negative float's bits count downward. This is its own inverse."""
    return bits ^ <Key>(bits >> 8 * sizeof(Key) - 1) & top(bits)


cdef inline Key key_of(Key bits, Order order, bint real, bint searching) noexcept nogil:
    cdef Key size = bits & top(bits), nan
    bits ^= <Key>order.flip
    if not real:
        return bits
    if searching:  # Zeros must tie, and so must NaNs.
        bits = untwist(bits) - <Key>(bits >> 8 * sizeof(Key) - 1)
        nan = <Key>(<Key>order.infinity - size) >> 8 * sizeof(Key) - 1
        return bits & ~nan | top(bits) & nan
    # The negative NaNs wrap around, to join the others at the top.
    return <Key>(<uint64_t>untwist(bits) - <uint64_t>(top(bits) - order.infinity))


cdef inline Key bits_of(Key key, Order order) noexcept nogil:
    if order.infinity:
        key = untwist(<Key>(<uint64_t>key + <uint64_t>(top(key) - order.infinity)))
    return key ^ <Key>order.flip


cdef inline bint beats(Key key, int64_t position, Key best, int64_t best_position) noexcept nogil:
    return (key > best) | (key == best) & (position < best_position)


cdef inline Key largest_key(const Key* run, int64_t count, Order order, bint real,
                            bint searching) noexcept nogil:
    cdef Key best = ~top(<Key>0), key
    cdef int64_t x
    for x in range(count):
        key = key_of[Key](run[x], order, real, searching)
        best = max(best, key)
    return best


cdef inline int16_t first_match(const Key* run, int16_t count, Key key, Order order,
                                bint real) noexcept nogil:
    cdef int16_t first = count, found, x
    for x in range(count):
        found = x | <int16_t>(CHUNK_BYTES & -(key_of[Key](run[x], order, real, True) != key))
        first = min(first, found)
    return first


cdef struct Search:
    Order order
    int64_t position  # Of each set's first value in the tile,
    int64_t step      # and from one to the next.
    int64_t* positions


cdef inline vf32 load_flipped(const float* row, int64_t x, int32_t flip) noexcept nogil:
    return simd_from_bits_f32(simd_load_i32(row + x) ^ flip)


cdef inline int64_t peak_of_floats(const float* row, int64_t width, int64_t ahead, int32_t flip,
                                   bint searching, int32_t* bits) noexcept nogil:
    """Find the bits of a row's extreme, and if `searching` its place. -1 if it might be NaN.

    This is twice as fast as keys are. Vectors that would pass the row's end stop at it.
    """
    cdef int64_t last = width - SIMD_LANES, x = 0, i
    cdef vf32 best = simd_splat_f32(-INFINITY), where = simd_splat_f32(0), at = where, peak
    cdef vf32 nowhere = simd_splat_f32(width)
    cdef vmask32 doubt = simd_is_nan_f32(where)
    cdef vf32 v[4]
    while x < width:
        prefetch(row + x, 4 * SIMD_BYTES, ahead)
        if x + 4 * SIMD_LANES <= width:
            for i in range(4):
                v[i] = load_flipped(row, x + i * SIMD_LANES, flip)
        else:
            for i in range(4):
                v[i] = load_flipped(row, min(x + i * SIMD_LANES, last), flip)
        doubt |= simd_is_nan_f32((v[0] + v[1]) + (v[2] + v[3]))
        peak = simd_max_f32(simd_max_f32(v[0], v[1]), simd_max_f32(v[2], v[3]))
        where = simd_max_f32(where,
                             simd_select_f32(simd_less_f32(best, peak), at, simd_splat_f32(0)))
        best = simd_max_f32(best, peak)
        at += simd_splat_f32(4 * SIMD_LANES)
        x += 4 * SIMD_LANES
    if simd_any32(doubt):
        return -1
    peak = simd_splat_f32(simd_max_lanes_f32(best))
    memcpy(bits, &peak, 4)
    bits[0] ^= flip
    if not searching:
        return 0
    x = <int64_t>simd_min_lanes_f32(simd_select_f32(simd_equal_f32(best, peak), where, nowhere))
    where = nowhere
    for i in range(4):
        at = simd_i32_to_f32(simd_lane_numbers() + <int32_t>min(x + i * SIMD_LANES, last))
        v[0] = load_flipped(row, min(x + i * SIMD_LANES, last), flip)
        where = simd_min_f32(where, simd_select_f32(simd_equal_f32(v[0], peak), at, nowhere))
    return <int64_t>simd_min_lanes_f32(where)


cdef inline int64_t search_row(const Key* row, Key* found, int64_t width, int64_t ahead,
                               Order order, bint real, bint searching, Key rival) noexcept nogil:
    """Find a row's largest key; and its place, if `searching` and it is no less than `rival`."""
    cdef int64_t chunk = CHUNK_BYTES // sizeof(Key), start = 0, count, where
    cdef Key best = ~top(<Key>0), key
    if Key is int32_t:
        if real and width >= SIMD_LANES:
            where = peak_of_floats(<const float*>row, width, ahead, order.flip, searching, found)
            if where >= 0:
                found[0] = key_of(found[0], order, True, searching)
                return where
    where = 0
    while start < width:
        count = min(chunk, width - start)
        prefetch(row + start, count * sizeof(Key), ahead)
        key = largest_key[Key](row + start, count, order, real, searching)
        where = start if key > best else where
        best = max(best, key)
        start += count
    found[0] = best
    if searching and best >= rival:
        where += first_match[Key](row + where, min(chunk, width - where), best, order, real)
    return where


cdef inline void search_rows(Key* keys, Tile tile, Search search, bint real,
                             bint searching) noexcept nogil:
    cdef int64_t y, where
    cdef Key best = 0
    for y in range(tile.rows):
        where = search_row[Key](<const Key*>(tile.start + y * tile.pitch), &best, tile.width,
                                tile.ahead, search.order, real, searching, keys[y])
        where = search.position + where * search.step
        if searching and beats(best, where, keys[y], search.positions[y]):
            search.positions[y] = where
        keys[y] = max(keys[y], best)


cdef inline void search_columns(Key* keys, Tile tile, Search search, bint real,
                                bint searching) noexcept nogil:
    cdef Key best[MAX_SETS]
    cdef Key rows[MAX_SETS]
    cdef const Key* row
    cdef Key key
    cdef int64_t y, x, where
    for x in range(tile.width):
        best[x] = ~top(<Key>0)
        rows[x] = 0
    for y in range(tile.rows):
        row = <const Key*>(tile.start + y * tile.pitch)
        prefetch(row, tile.width * sizeof(Key), tile.ahead)
        for x in range(tile.width):
            key = key_of[Key](row[x], search.order, real, searching)
            if searching:  # Rows only grow, and a max needs no masked store.
                rows[x] = max(rows[x], <Key>(<Key>y & -<Key>(key > best[x])))
            best[x] = max(best[x], key)
    for x in range(tile.width if searching else 0):
        where = search.position + <int64_t>rows[x] * search.step
        search.positions[x] ^= ((search.positions[x] ^ where)
                                & -<int64_t>beats(best[x], where, keys[x], search.positions[x]))
    for x in range(tile.width):
        keys[x] = max(keys[x], best[x])


cdef inline void search_as(Key* keys, const Tile* tile, Search search, bint real,
                           bint searching) noexcept nogil:
    if tile.by_rows:
        search_rows(keys, tile[0], search, real, searching)
    else:
        search_columns(keys, tile[0], search, real, searching)


cdef void search_tile(Key* keys, const Tile* tile, Search search, bint searching) noexcept nogil:
    if sizeof(Key) > 1 and search.order.infinity and searching:
        search_as(keys, tile, search, True, True)
    elif sizeof(Key) > 1 and search.order.infinity:
        search_as(keys, tile, search, True, False)
    elif searching:
        search_as(keys, tile, search, False, True)
    else:
        search_as(keys, tile, search, False, False)


cdef enum Chore:
    CLEAR
    MERGE
    DECODE


cdef void tend_keys(Chore chore, Key* keys, Kind kind, Order order, int64_t* positions,
                    const Totals* more, int64_t sets) noexcept nogil:
    cdef const Key* others
    cdef int64_t i
    if chore == CLEAR:
        for i in range(sets):
            keys[i] = ~top(<Key>0)
        for i in range(sets if is_search(kind) else 0):
            positions[i] = INT64_MAX
    elif chore == MERGE:
        others = <const Key*>&more.main
        for i in range(sets if is_search(kind) else 0):
            if beats[Key](others[i], more.extra.integers[i], keys[i], positions[i]):
                positions[i] = more.extra.integers[i]
        for i in range(sets):
            keys[i] = max(keys[i], others[i])
    else:
        for i in range(sets):
            keys[i] = bits_of[Key](keys[i], order)


cdef inline void tend(Chore chore, Kind kind, DataType type, Totals* totals, const Totals* more,
                      int64_t sets) noexcept nogil:
    cdef Order order = order_of(kind, type)
    cdef int64_t* positions = totals.extra.integers
    if size_of(type) == 1:
        tend_keys(chore, <int8_t*>&totals.main, kind, order, positions, more, sets)
    elif size_of(type) == 2:
        tend_keys(chore, <int16_t*>&totals.main, kind, order, positions, more, sets)
    elif size_of(type) == 4:
        tend_keys(chore, <int32_t*>&totals.main, kind, order, positions, more, sets)
    else:
        tend_keys(chore, <int64_t*>&totals.main, kind, order, positions, more, sets)


cdef void clear_exact(Kind kind, DataType type, Totals* totals, int64_t sets) noexcept nogil:
    cdef int64_t i
    if is_extreme(kind):
        tend(CLEAR, kind, type, totals, NULL, sets)
    else:
        for i in range(sets):
            totals.main.integers[i] = kind == PRODUCT


cdef void fold_exact(Kind kind, DataType type, const Tile* tile, int64_t position,
                     int64_t position_step, Totals* totals) noexcept nogil:
    if not is_extreme(kind):
        fold_integers(kind, type, tile, totals.main.integers)
        return
    cdef Search search
    search.order, search.positions = order_of(kind, type), totals.extra.integers
    search.position, search.step = position, position_step
    if size_of(type) == 1:
        search_tile(<int8_t*>&totals.main, tile, search, is_search(kind))
    elif size_of(type) == 2:
        search_tile(<int16_t*>&totals.main, tile, search, is_search(kind))
    elif size_of(type) == 4:
        search_tile(<int32_t*>&totals.main, tile, search, is_search(kind))
    else:
        search_tile(<int64_t*>&totals.main, tile, search, is_search(kind))


cdef void merge_exact(Kind kind, DataType type, Totals* totals, const Totals* more,
                      int64_t sets) noexcept nogil:
    cdef int64_t i
    if is_extreme(kind):
        tend(MERGE, kind, type, totals, more, sets)
    else:
        for i in range(sets):
            add_total(kind, &totals.main.integers[i], more.main.integers[i])


cdef void* read_exact(Kind kind, DataType type, Totals* totals, int64_t sets,
                      double divisor) noexcept nogil:
    """Turn the totals into results, and say where in them those are."""
    cdef int64_t i
    if is_search(kind):
        return &totals.extra
    if is_extreme(kind):
        tend(DECODE, kind, type, totals, NULL, sets)
    elif kind == MEAN:
        for i in range(sets):
            totals.main.reals[i] = <double>totals.main.integers[i] / divisor
    return &totals.main
