"""Memory that lives as long as one Plan."""

from libc.stdint cimport int64_t
from libc.stdlib cimport free, malloc

cdef enum:
    INLINE_WORDS = 768  # Taking this much never fails.
    CHUNK_BYTES = 64 << 10


cdef struct Arena:
    char* next
    char* end
    void** chunks  # Each starts with the address of the one before.
    int64_t inline_memory[INLINE_WORDS]


cdef inline void init_arena(Arena* arena) noexcept nogil:
    arena.next = <char*>arena.inline_memory
    arena.end = arena.next + sizeof(arena.inline_memory)
    arena.chunks = NULL


cdef inline void* take(Arena* arena, int64_t size) noexcept nogil:
    """Uninitialised, and aligned to 8 bytes. NULL if there is no memory."""
    cdef void** chunk
    cdef int64_t room
    size = size + 7 & -8
    if size > arena.end - arena.next:
        room = max(size, CHUNK_BYTES)
        chunk = <void**>malloc(sizeof(void*) + room)
        if chunk == NULL:
            return NULL
        chunk[0] = arena.chunks
        arena.chunks = chunk
        arena.next = <char*>(chunk + 1)
        arena.end = arena.next + room
    arena.next += size
    return arena.next - size


cdef inline void release_arena(Arena* arena) noexcept nogil:
    cdef void** chunk
    while arena.chunks:
        chunk = arena.chunks
        arena.chunks = <void**>chunk[0]
        free(chunk)
