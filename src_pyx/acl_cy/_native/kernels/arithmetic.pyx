"""The opcodes whose results are exact or correctly rounded."""

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.plan.program cimport *

include "groups.pxi"
include "scalar.pxi"
include "operations.pxi"

ctypedef fused Number:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    float
    double


cdef struct Loop:
    char* dst
    const char* a
    const char* b
    int64_t a_moves  # All ones, or 0 for a scalar that has been spread.
    int64_t b_moves
    int64_t count
    bint streams


cdef inline bint compare(Opcode opcode, Number a, Number b) noexcept nogil:
    if opcode == EQUAL:
        return a == b
    if opcode == NOT_EQUAL:
        return a != b
    return a < b if opcode == LESS else a <= b


cdef inline int32_t shift_widened(Opcode opcode, Integer a, Integer b) noexcept nogil:
    """For 8 and 16 bits: few instruction sets give lanes that narrow a count each."""
    cdef uint32_t count = min(<uint32_t><int32_t>b, 16)
    cdef int32_t mask = 0xff if sizeof(Integer) == 1 else 0xffff
    return (<int32_t>(<uint32_t>a << count) if opcode == SHIFT_LEFT else <int32_t>a >> count) & mask


cdef inline void do_group(Opcode opcode, bint saturates, const Sweep* at, char* dst,
                          const Number* left, const Number* right) noexcept nogil:
    cdef Number a[LENGTH]
    cdef Number b[LENGTH]
    cdef Number results[LENGTH]
    cdef int32_t lanes[LENGTH]
    cdef uint8_t truths[LENGTH]
    cdef int i
    load_group(a, left, sizeof(a), PREFETCH_BYTES)
    load_group(b, right, sizeof(b), PREFETCH_BYTES)
    if is_comparison(opcode):
        if sizeof(Number) < 4:
            for i in range(LENGTH):
                truths[i] = compare(opcode, a[i], b[i])
        else:
            for i in range(LENGTH):
                lanes[i] = compare(opcode, a[i], b[i])
            narrow(truths, lanes, 1)
        store_group(at, dst, truths, sizeof(truths))
        return
    if Number in Real:
        for i in range(LENGTH):
            results[i] = operate_on_reals(opcode, a[i], b[i])
    elif sizeof(Number) < 4 and opcode >= SHIFT_LEFT:
        for i in range(LENGTH):
            lanes[i] = shift_widened(opcode, a[i], b[i])
        narrow(results, lanes, sizeof(Number))
    else:
        for i in range(LENGTH):
            results[i] = operate_on_integers(opcode, saturates, a[i], b[i])
    store_group(at, dst, results, sizeof(results))


cdef inline void sweep(Opcode opcode, bint saturates, Loop loop, Number _kind) noexcept nogil:
    cdef const Number* a = <const Number*>loop.a
    cdef const Number* b = <const Number*>loop.b
    cdef int size = 1 if is_comparison(opcode) else sizeof(Number)
    cdef bint is_light = sizeof(Number) <= 2 and (opcode < FLOOR_DIVIDE or AND <= opcode <= XOR)
    cdef Sweep at = start_sweep(loop.dst, size, loop.count, loop.streams)
    cdef Sweep cached = Sweep(0, 0, 0, 0, 0)
    while True:
        do_group(opcode, saturates, &at, loop.dst + at.at * size, a + (at.at & loop.a_moves),
                 b + (at.at & loop.b_moves))
        if not next_group(&at):
            break
        # A group of narrow integers is one or two vectors: less work than a Sweep's bookkeeping.
        while is_light and not loop.streams and at.at + LENGTH <= at.last:
            do_group(opcode, saturates, &cached, loop.dst + at.at * size,
                     a + (at.at & loop.a_moves), b + (at.at & loop.b_moves))
            at.at += LENGTH


cdef inline void sweep_any_sign(Opcode opcode, Loop loop, Number kind) noexcept nogil:
    """Signed integers use the loops of the unsigned ones for these."""
    if opcode == ADD:
        sweep(ADD, False, loop, kind)
    elif opcode == SUBTRACT:
        sweep(SUBTRACT, False, loop, kind)
    elif opcode == MULTIPLY:
        sweep(MULTIPLY, False, loop, kind)
    elif opcode == NEGATE:
        sweep(NEGATE, False, loop, kind)
    elif opcode == EQUAL:
        sweep(EQUAL, False, loop, kind)
    elif opcode == NOT_EQUAL:
        sweep(NOT_EQUAL, False, loop, kind)
    elif Number in Integer and opcode == AND:
        sweep(AND, False, loop, kind)
    elif Number in Integer and opcode == OR:
        sweep(OR, False, loop, kind)
    elif Number in Integer and opcode == XOR:
        sweep(XOR, False, loop, kind)
    elif Number in Integer:
        sweep(SHIFT_LEFT, False, loop, kind)


cdef inline void sweep_saturating(Opcode opcode, Loop loop, Integer kind) noexcept nogil:
    if opcode == ADD:
        sweep(ADD, True, loop, kind)
    elif opcode == SUBTRACT:
        sweep(SUBTRACT, True, loop, kind)
    elif opcode == MULTIPLY:
        sweep(MULTIPLY, True, loop, kind)
    elif opcode == NEGATE:
        sweep(NEGATE, True, loop, kind)
    else:
        sweep(ABSOLUTE, True, loop, kind)


cdef inline bint ignores_sign(Opcode opcode) noexcept nogil:
    return opcode in (ADD, SUBTRACT, MULTIPLY, NEGATE, EQUAL, NOT_EQUAL, AND, OR, XOR, SHIFT_LEFT)


cdef void kernel(Opcode opcode, bint saturates, char* dst, Input a, Input b, int64_t count,
                 bint streams, Number kind) noexcept nogil:
    cdef Number a_group[LENGTH]
    cdef Number b_group[LENGTH]
    cdef Loop loop = Loop(dst, a.start, b.start, a.is_scalar - 1, b.is_scalar - 1, count, streams)
    if a.is_scalar:
        loop.a = spread(a_group, a.start, sizeof(Number))
    if b.is_scalar:
        loop.b = spread(b_group, b.start, sizeof(Number))

    if Number in Integer and saturates:
        sweep_saturating(opcode, loop, kind)
    elif ignores_sign(opcode):
        if Number in Real or <Number>-1 > 0:
            sweep_any_sign(opcode, loop, kind)
    elif opcode == LESS:
        sweep(LESS, False, loop, kind)
    elif opcode == LESS_EQUAL:
        sweep(LESS_EQUAL, False, loop, kind)
    elif opcode == MINIMUM:
        sweep(MINIMUM, False, loop, kind)
    elif opcode == MAXIMUM:
        sweep(MAXIMUM, False, loop, kind)
    elif opcode == ABSOLUTE:
        sweep(ABSOLUTE, False, loop, kind)
    elif opcode == FLOOR_DIVIDE:
        sweep(FLOOR_DIVIDE, False, loop, kind)
    elif opcode == REMAINDER:
        sweep(REMAINDER, False, loop, kind)
    elif Number in Integer:
        if opcode == POWER:
            sweep(POWER, False, loop, kind)
        else:
            sweep(SHIFT_RIGHT, False, loop, kind)
    elif opcode == DIVIDE:
        sweep(DIVIDE, False, loop, kind)
    elif opcode == SQUARE_ROOT:
        sweep(SQUARE_ROOT, False, loop, kind)
    elif opcode == FLOOR:
        sweep(FLOOR, False, loop, kind)
    elif opcode == CEIL:
        sweep(CEIL, False, loop, kind)
    elif opcode == TRUNCATE:
        sweep(TRUNCATE, False, loop, kind)
    else:
        sweep(ROUND, False, loop, kind)


cdef void apply_arithmetic(const Instruction* instruction, char* dst, Input a, Input b,
                           int64_t count, bint streams) noexcept nogil:
    """An opcode from EQUAL to ROUND, but for a float's POWER. A unary one takes `a` twice."""
    cdef Opcode opcode = instruction.opcode
    cdef DataType type = instruction.operand_type
    cdef bint saturates = instruction.policy == SATURATE and ADD <= opcode <= ABSOLUTE
    cdef bint is_signed = type in (S8, S16, S32, S64) and (saturates or not ignores_sign(opcode))
    cdef int size = size_of(type)
    if type == F32:
        kernel(opcode, False, dst, a, b, count, streams, <float>0)
    elif type == F64:
        kernel(opcode, False, dst, a, b, count, streams, <double>0)
    elif size == 1 and is_signed:
        kernel[int8_t](opcode, saturates, dst, a, b, count, streams, 0)
    elif size == 1:
        kernel[uint8_t](opcode, saturates, dst, a, b, count, streams, 0)
    elif size == 2 and is_signed:
        kernel[int16_t](opcode, saturates, dst, a, b, count, streams, 0)
    elif size == 2:
        kernel[uint16_t](opcode, saturates, dst, a, b, count, streams, 0)
    elif size == 4 and is_signed:
        kernel[int32_t](opcode, saturates, dst, a, b, count, streams, 0)
    elif size == 4:
        kernel[uint32_t](opcode, saturates, dst, a, b, count, streams, 0)
    elif is_signed:
        kernel[int64_t](opcode, saturates, dst, a, b, count, streams, 0)
    else:
        kernel[uint64_t](opcode, saturates, dst, a, b, count, streams, 0)


cdef inline void select_groups(Bits* dst, Input a, Input b, Input condition, int64_t count,
                               bint streams) noexcept nogil:
    cdef Bits a_group[LENGTH]
    cdef Bits b_group[LENGTH]
    cdef uint8_t condition_group[LENGTH]
    cdef Bits chosen[LENGTH]
    cdef Bits other[LENGTH]
    cdef uint8_t truths[LENGTH]
    cdef int i
    if a.is_scalar:
        a.start = spread(a_group, a.start, sizeof(Bits))
    if b.is_scalar:
        b.start = spread(b_group, b.start, sizeof(Bits))
    if condition.is_scalar:
        condition.start = spread(condition_group, condition.start, 1)
    cdef Sweep at = start_sweep(dst, sizeof(Bits), count, streams)
    while True:
        load_group(chosen, <const Bits*>a.start + (at.at & a.is_scalar - 1), sizeof(chosen),
                   PREFETCH_BYTES)
        load_group(other, <const Bits*>b.start + (at.at & b.is_scalar - 1), sizeof(other),
                   PREFETCH_BYTES)
        load_group(truths, condition.start + (at.at & condition.is_scalar - 1), LENGTH,
                   PREFETCH_BYTES)
        for i in range(LENGTH):
            other[i] ^= (chosen[i] ^ other[i]) & -<Bits>truths[i]
        store_group(&at, dst + at.at, other, sizeof(other))
        if not next_group(&at):
            break


cdef void apply_select(int size, char* dst, Input a, Input b, Input condition, int64_t count,
                       bint streams) noexcept nogil:
    if size == 1:
        select_groups(<uint8_t*>dst, a, b, condition, count, streams)
    elif size == 2:
        select_groups(<uint16_t*>dst, a, b, condition, count, streams)
    elif size == 4:
        select_groups(<uint32_t*>dst, a, b, condition, count, streams)
    else:
        select_groups(<uint64_t*>dst, a, b, condition, count, streams)


cdef void count_up(char* dst, int64_t start, int64_t step, int64_t count) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        memcpy(dst + 8 * i, &start, 8)
        start += step
