"""A chain of float32 arithmetic whose running value never leaves the vector registers.

A kernel for each instruction would spend most of its time storing that value and loading it again.
Here one predictable jump for each link is shared among two groups of elements.
"""

from acl_cy._native.core.data_type cimport size_of

include "groups.pxi"

cdef extern from *:
    enum:
        VECTORS "((SIMD_BYTES < 32 ? 32 : SIMD_BYTES) / SIMD_LANES)"  # In a group.

CHAINS_F16 = SIMD_HAS_F16


cdef enum Action:
    PLUS
    MINUS
    TIMES
    OVER
    LEAST
    GREATEST
    # With the operand first:
    TAKEN_FROM
    UNDER
    LEAST_REVERSED
    GREATEST_REVERSED


cdef struct Move:
    const char* start
    DataType type  # UNKNOWN for a scalar.
    Action action
    float scalar


cdef inline Action action_of(const Link* link) noexcept nogil:
    if link.opcode == ADD or link.opcode == MULTIPLY:
        return PLUS if link.opcode == ADD else TIMES
    if link.opcode == SUBTRACT:
        return TAKEN_FROM if link.reverses else MINUS
    if link.opcode == DIVIDE:
        return UNDER if link.reverses else OVER
    if link.opcode == MINIMUM:
        return LEAST_REVERSED if link.reverses else LEAST
    return GREATEST_REVERSED if link.reverses else GREATEST


cdef inline vf32 act(Action action, vf32 a, vf32 b) noexcept nogil:
    if action >= TAKEN_FROM:
        a, b = b, a
    if action == PLUS or action == TIMES:
        return a + b if action == PLUS else a * b
    if action == MINUS or action == TAKEN_FROM:
        return a - b
    if action == OVER or action == UNDER:
        return a / b
    if action == LEAST or action == LEAST_REVERSED:
        return simd_select_f32(simd_is_nan_f32(a), a, simd_min_f32(a, b))
    return simd_select_f32(simd_is_nan_f32(a), a, simd_max_f32(a, b))


cdef inline vf32 widen(const char* source, DataType type) noexcept nogil:
    if SIMD_HAS_F16 and type == F16:
        return simd_load_f16(source)
    if type == U8 or type == S8:
        return simd_i32_to_f32(simd_load_u8(source) if type == U8 else simd_load_i8(source))
    if type == U16 or type == S16:
        return simd_i32_to_f32(simd_load_u16(source) if type == U16 else simd_load_i16(source))
    return simd_load_f32(source)


cdef inline void advance(vf32* running, bint starts, Action action, const Move* move, DataType type,
                         const int64_t* at) noexcept nogil:
    """One link, on the two groups at `at`. All but `move` and `at` are constants."""
    cdef vf32 operand = simd_splat_f32(move.scalar)
    cdef int size = 4 if type == F32 else 1 if type == U8 or type == S8 else 2, i
    cdef const char* groups[2]
    groups[0], groups[1] = move.start + at[0] * size, move.start + at[1] * size
    if type != UNKNOWN:
        prefetch_group(groups[0] + PREFETCH_BYTES, 2 * LENGTH * size)
    for i in range(2 * VECTORS):
        if type != UNKNOWN:
            operand = widen(groups[i // VECTORS] + i % VECTORS * SIMD_LANES * size, type)
        running[i] = operand if starts else act(action, running[i], operand)


cdef inline void start(vf32* running, const Move* move, const int64_t* at) noexcept nogil:
    if move.type == F32:
        advance(running, True, PLUS, move, F32, at)
    elif SIMD_HAS_F16 and move.type == F16:
        advance(running, True, PLUS, move, F16, at)
    elif move.type == U8:
        advance(running, True, PLUS, move, U8, at)
    elif move.type == S8:
        advance(running, True, PLUS, move, S8, at)
    elif move.type == U16:
        advance(running, True, PLUS, move, U16, at)
    elif move.type == S16:
        advance(running, True, PLUS, move, S16, at)
    else:
        advance(running, True, PLUS, move, UNKNOWN, at)


cdef inline void combine(vf32* running, const Move* move, DataType type,
                         const int64_t* at) noexcept nogil:
    cdef Action action = move.action
    if action == PLUS:
        advance(running, False, PLUS, move, type, at)
    elif action == MINUS:
        advance(running, False, MINUS, move, type, at)
    elif action == TIMES:
        advance(running, False, TIMES, move, type, at)
    elif action == OVER:
        advance(running, False, OVER, move, type, at)
    elif action == LEAST:
        advance(running, False, LEAST, move, type, at)
    elif action == GREATEST:
        advance(running, False, GREATEST, move, type, at)
    elif action == TAKEN_FROM:
        advance(running, False, TAKEN_FROM, move, type, at)
    elif action == UNDER:
        advance(running, False, UNDER, move, type, at)
    elif action == LEAST_REVERSED:
        advance(running, False, LEAST_REVERSED, move, type, at)
    else:
        advance(running, False, GREATEST_REVERSED, move, type, at)


cdef inline void store(const Sweep* sweep, char* dst, bint narrows, const vf32* running,
                       int64_t at) noexcept nogil:
    cdef vbytes halves[VECTORS]
    cdef int i
    if SIMD_HAS_F16 and narrows:
        for i in range(VECTORS // 2):
            halves[i] = simd_narrow_f16(running[2 * i], running[2 * i + 1])
        store_group(sweep, dst + 2 * at, halves, 2 * LENGTH)
    else:
        store_group(sweep, dst + 4 * at, running, 4 * LENGTH)


cdef inline Move prepare(const Link* link) noexcept nogil:
    cdef Move move = Move(link.operand.start, link.type, action_of(link), 0)
    cdef float group[LENGTH]
    if link.operand.is_scalar and link.type != F32:
        simd_store_f32(group, widen(spread(group, move.start, size_of(link.type)), link.type))
        move.scalar, move.type = group[0], UNKNOWN
    elif link.operand.is_scalar:
        memcpy(&move.scalar, move.start, 4)
        move.type = UNKNOWN
    return move


cdef void apply_chain(char* dst, DataType type, const Link* links, int length, int64_t count,
                      bint streams) noexcept nogil:
    cdef Move moves[MAX_LINKS]
    cdef vf32 running[2 * VECTORS]
    cdef int64_t at[2]
    cdef Sweep sweep = start_sweep(dst, 2 if type == F16 else 4, count, streams)
    cdef bint has_second
    cdef int i
    for i in range(length):
        moves[i] = prepare(&links[i])
    while True:
        at[0] = sweep.at
        has_second = next_group(&sweep)
        at[1] = sweep.at
        start(running, moves, at)
        for i in range(1, length):
            if moves[i].type == UNKNOWN:
                combine(running, &moves[i], UNKNOWN, at)
            elif SIMD_HAS_F16 and moves[i].type == F16:
                combine(running, &moves[i], F16, at)
            else:
                combine(running, &moves[i], F32, at)
        store(&sweep, dst, type == F16, running, at[0])
        if has_second:
            store(&sweep, dst, type == F16, running + <int>VECTORS, at[1])
        if not next_group(&sweep):
            break
