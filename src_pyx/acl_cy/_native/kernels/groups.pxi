# The loop that elementwise kernels share. A row is covered by groups of LENGTH elements, which
# overlap at its ends, so there is no head or tail to treat apart:
#
#     sweep = start_sweep(dst, sizeof(Result), count, streams)
#     while True:
#         load_group(values, src + sweep.at, sizeof(values), PREFETCH_BYTES)
#         ...
#         store_group(&sweep, dst + sweep.at, results, sizeof(results))
#         if not next_group(&sweep):
#             break
#
# `values` and `results` are local arrays. The compiler knows them to be aligned and apart, so it
# vectorizes a loop between them, and keeps them in registers.

from libc.stdint cimport int32_t, int64_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from acl_cy.simd cimport *

cdef extern from *:
    # Whole vectors of any type, and more than GCC unrolls before it looks for vector code.
    enum:
        LENGTH "(SIMD_BYTES < 32 ? 32 : SIMD_BYTES)"

cdef enum:
    PREFETCH_BYTES = 2048


cdef struct Sweep:
    int64_t at
    int64_t step
    int64_t last
    uintptr_t stream_start  # Groups that start in this range of addresses are streamed.
    uintptr_t stream_span


cdef inline Sweep start_sweep(const void* dst, int size, int64_t count,
                              bint streams) noexcept nogil:
    """The second group is aligned. `count` is at least LENGTH."""
    cdef uintptr_t start = <uintptr_t>dst, end = start + count * size, group = LENGTH * size
    cdef uintptr_t line = 64
    cdef Sweep sweep = Sweep(0, LENGTH - start % min(group, line) // size, count - LENGTH, 0, 0)
    if streams and start % size == 0:
        # A line that overlapping groups share is not streamed: that would cost a trip to memory.
        if start % 64 or (end - start) % max(group, line):
            end = end - group & -64
        if start % 64:
            start = start + group + 63 & -64
        if end >= start + group:
            sweep.stream_start = start
            sweep.stream_span = end - group - start + 1
    return sweep


cdef inline bint next_group(Sweep* sweep) noexcept nogil:
    if sweep.at == sweep.last:
        return False
    sweep.at = min(sweep.at + sweep.step, sweep.last)
    sweep.step = LENGTH
    return True


cdef inline void prefetch_group(const void* src, int size) noexcept nogil:
    cdef int line
    for line in range((size + 63) // 64):
        simd_prefetch(<const char*>src + line * 64)


cdef inline void load_group(void* values, const void* src, int size, int64_t ahead) noexcept nogil:
    cdef int i
    prefetch_group(<const char*>src + ahead, size)
    for i in range(size // SIMD_BYTES):
        simd_store(<char*>values + i * SIMD_BYTES, simd_load(<const char*>src + i * SIMD_BYTES))


cdef inline void store_group(const Sweep* sweep, void* dst, const void* results,
                             int size) noexcept nogil:
    cdef bint streams = <uintptr_t>dst - sweep.stream_start < sweep.stream_span
    cdef vbytes v
    cdef int i
    for i in range(size // SIMD_BYTES):
        v = simd_load(<const char*>results + i * SIMD_BYTES)
        if streams:
            simd_stream(<char*>dst + i * SIMD_BYTES, v)
        else:
            simd_store(<char*>dst + i * SIMD_BYTES, v)


cdef inline const char* spread(void* group, const char* scalar, int size) noexcept nogil:
    """Fill a group with one value, so that a loop can read a scalar as it does an array."""
    cdef uint64_t bits = 0
    cdef int i
    memcpy(&bits, scalar, size)
    cdef vbytes pattern = simd_splat_u64(bits * (~0ULL // (~0ULL >> (64 - 8 * size))))
    for i in range(LENGTH * size // SIMD_BYTES):
        simd_store(<char*>group + i * SIMD_BYTES, pattern)
    return <const char*>group


cdef inline void narrow(void* results, const int32_t* lanes, int size) noexcept nogil:
    """To unsigned values of 1 or 2 bytes. GCC's own narrowing takes three times as long."""
    cdef vbytes v[4]
    cdef int i, j
    for i in range(LENGTH * size // SIMD_BYTES):
        for j in range(4 // size):
            v[j] = simd_load(lanes + (i * 4 // size + j) * SIMD_LANES)
        simd_store(<char*>results + i * SIMD_BYTES,
                   simd_narrow4(v[0], v[1], v[2], v[3]) if size == 1 else simd_narrow2(v[0], v[1]))
