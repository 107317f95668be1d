"""Between packed records of a few aligned fields, and a packed plane for each field.

Given the number of fields, the compiler finds the shuffles for whole vectors.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from acl_cy.simd cimport simd_prefetch

ctypedef fused Field:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    CHUNK_BYTES = 256  # Of each plane, between prefetches.
    PREFETCH_BYTES = 4096


cdef inline void exchange(Field* records, Field* planes, int64_t count, int fields,
                          bint parts) noexcept nogil:
    cdef int64_t start = 0, end, i
    cdef int field
    while start < count:
        end = min(start + CHUNK_BYTES // <int64_t>sizeof(Field), count)
        for i in range(fields * CHUNK_BYTES // 64):
            simd_prefetch(<char*>(records + start * fields) + PREFETCH_BYTES + 64 * i)
        for i in range(start, end):
            for field in range(fields):
                if parts:
                    planes[field * count + i] = records[i * fields + field]
                else:
                    records[i * fields + field] = planes[field * count + i]
        start = end


cdef inline void exchange_sized(Field* records, Field* planes, int64_t count, int fields,
                                bint parts) noexcept nogil:
    if fields == 2:
        exchange(records, planes, count, 2, parts)
    elif fields == 3:
        exchange(records, planes, count, 3, parts)
    else:
        exchange(records, planes, count, 4, parts)


cdef void part_fields(char* planes, const char* records, int64_t count, int fields,
                      int size) noexcept nogil:
    if size == 1:
        exchange_sized(<uint8_t*>records, <uint8_t*>planes, count, fields, True)
    elif size == 2:
        exchange_sized(<uint16_t*>records, <uint16_t*>planes, count, fields, True)
    else:
        exchange_sized(<uint32_t*>records, <uint32_t*>planes, count, fields, True)


cdef void join_fields(char* records, const char* planes, int64_t count, int fields) noexcept nogil:
    """For fields of 4 bytes."""
    exchange_sized(<uint32_t*>records, <uint32_t*>planes, count, fields, False)
