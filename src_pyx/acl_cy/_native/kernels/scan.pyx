"""Running sums. float32 runs in float64, so each result is rounded once."""

from libc.stdint cimport uint64_t

from acl_cy._native.kernels.totals cimport MAX_SETS
from acl_cy.simd cimport simd_prefetch

ctypedef fused Item:
    float
    double
    uint64_t

ctypedef fused Total:
    double
    uint64_t

cdef enum:
    STRIDE = 4  # Values for each addition that has to wait for the one before.


cdef inline Total scan_row(Item* dst, Item* src, int64_t width, Total base, Total running,
                           int64_t ahead, bint stores) noexcept nogil:
    cdef int64_t block, x
    cdef Total local
    for block in range(width // STRIDE):
        simd_prefetch(<char*>(src + block * STRIDE) + ahead)
        local = 0
        for x in range(STRIDE):
            local = local + <Total>src[block * STRIDE + x] if x else <Total>src[block * STRIDE]
            if stores:
                dst[block * STRIDE + x] = <Item>(base + (running + local))
        running += local
    for x in range(width - width % STRIDE, width):
        running += <Total>src[x]
        if stores:
            dst[x] = <Item>(base + running)
    return running


cdef inline void scan_as(Item* src, Total* running, Total* bases, const Tile* dst,
                         Tile tile) noexcept nogil:
    cdef Total sums[MAX_SETS]
    cdef Item* out = NULL
    cdef int64_t y, x
    for x in range(0 if tile.by_rows else tile.width):
        sums[x] = running[x]
    for y in range(tile.rows):
        if dst:
            out = <Item*>(dst.start + y * dst.pitch)
        if tile.by_rows and dst:
            running[y] = scan_row(out, src, tile.width, bases[y], running[y], tile.ahead, True)
        elif tile.by_rows:
            running[y] = scan_row(out, src, tile.width, bases[y], running[y], tile.ahead, False)
        else:
            for x in range(tile.width * <int64_t>sizeof(Item) + 63 >> 6):
                simd_prefetch(<char*>src + tile.ahead + 64 * x)
            for x in range(tile.width):
                sums[x] += <Total>src[x]
            for x in range(tile.width if dst else 0):
                out[x] = <Item>(bases[x] + sums[x])
        src = <Item*>(<char*>src + tile.pitch)
    for x in range(0 if tile.by_rows else tile.width):
        running[x] = sums[x]


cdef void scan_tile(const Tile* dst, DataType type, const Tile* src, Totals* totals) noexcept nogil:
    """Carry the main totals through a tile, and write each sum plus its set's extra total.

    The destination may be the source, or NULL. Since the totals are the same either way, the sums
    of values that are not negative never step back where one thread's share meets another's.
    """
    if type == F32:
        scan_as(<float*>src.start, <double*>&totals.main, <double*>&totals.extra, dst, src[0])
    elif type == F64:
        scan_as(<double*>src.start, <double*>&totals.main, <double*>&totals.extra, dst, src[0])
    else:
        scan_as(<uint64_t*>src.start, <uint64_t*>&totals.main, <uint64_t*>&totals.extra, dst,
                src[0])
