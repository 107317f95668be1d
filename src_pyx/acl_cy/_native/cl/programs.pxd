cimport cython
from libc.stdint cimport int64_t, uint8_t

from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.plan.program cimport MAX_INSTRUCTIONS, Program


cdef enum KernelName:  # In the order of source.py's lists.
    WALK
    COLUMNS
    DENSE
    TRANSPOSE
    CHECK


cdef struct Variant:
    # All that an engine's program is specialised on. Its bytes are the cache's key.
    uint8_t pieces          # How many the kernels' table is sized for.
    uint8_t word            # The element size, if the program is empty.
    uint8_t unaligned       # Some element is not aligned to its size.
    uint8_t wide            # Offsets need 64 bits.
    uint8_t index_type      # UNKNOWN for the map engine.
    uint8_t index_swapped
    uint8_t length
    uint8_t instructions[MAX_INSTRUCTIONS][5]


@cython.final
cdef class Kernels:
    cdef list kernels
    cdef bint wide
    cdef int lanes, few_lanes, team, unroll, dense_unroll, bands, group, tile, max_tile_height
    cdef int constants, sources, table_words


@cython.final
cdef class ProgramCache:
    cdef object build, cook
    cdef dict built
    cdef readonly int64_t builds
    cdef Kernels find(self, Variant* variant, int narrowest_word)
    cdef Kernel kernel(self, tuple key)


cdef void set_program(Variant* variant, const Program* program, int64_t element_size) noexcept


cdef inline int room_for(int64_t pieces) noexcept:
    """Arguments cost time at each launch, used or not, so kernels come in a few sizes."""
    return pieces if pieces <= 2 else 4 if pieces <= 4 else 8 if pieces <= 8 else (
        32 if pieces <= 32 else 128)


cdef inline Kernel kernel_of(Kernels kernels, KernelName name):
    return <Kernel>kernels.kernels[<int>name]
