# What each arithmetic opcode does to one or two values.

from libc.math cimport ceil, ceilf, copysign, fabs, fabsf, floor, floorf, fmod, fmodf, sqrt, sqrtf
from libc.math cimport trunc, truncf

cdef extern from * nogil:
    bint product_overflows "__builtin_mul_overflow"(...)


cdef inline Integer limit_toward(Integer sign) noexcept nogil:
    """The lowest value for a negative `sign`, and the highest for any other."""
    return <Integer>(<Integer>(sign >> (8 * sizeof(Integer) - 1)) ^ <Integer>highest(sign))


cdef inline Integer saturating_add(Integer a, Integer b) noexcept nogil:
    cdef Integer total = <Integer>(<uint64_t>a + <uint64_t>b)
    if lowest(a) == 0:
        return a + min(b, <Integer>~a)
    return limit_toward(a) if <Integer>((a ^ total) & (b ^ total)) < 0 else total


cdef inline Integer saturating_subtract(Integer a, Integer b) noexcept nogil:
    cdef Integer difference = <Integer>(<uint64_t>a - <uint64_t>b)
    if lowest(a) == 0:
        return max(a, b) - b
    return limit_toward(a) if <Integer>((a ^ b) & (a ^ difference)) < 0 else difference


cdef inline Integer saturating_multiply(Integer a, Integer b) noexcept nogil:
    cdef Integer product = 0
    if sizeof(Integer) == 8:
        if product_overflows(a, b, &product):
            return limit_toward(<Integer>(a ^ b)) if lowest(a) < 0 else <Integer>highest(a)
        return product
    if sizeof(Integer) == 4 and lowest(a) < 0:
        return <Integer>clamp_integer(<int64_t>a * <int64_t>b, lowest(a), highest(a))
    if sizeof(Integer) == 4:
        return <Integer>min(<uint64_t>a * <uint64_t>b, highest(a))
    if lowest(a) < 0:
        return <Integer>clamp_integer(<int32_t>(<int32_t>a * <int32_t>b), lowest(a), highest(a))
    return <Integer>min(<uint32_t>a * <uint32_t>b, <uint32_t>highest(a))


cdef inline Integer floored_quotient(Integer a, Integer b) noexcept nogil:
    """Narrow integers divide as floats, which vectors can do, and which is exact after `floor`."""
    cdef Integer divisor = b | (b == 0), keep = -(b != 0), quotient
    if sizeof(Integer) <= 2:
        return <Integer><int32_t>floorf(<float>a / <float>divisor) & keep
    if sizeof(Integer) == 4:
        # The low bits of the sum are the quotient's, which wraps as it should.
        return <Integer>bits_of_double(floor(<double>a / <double>divisor) + 1.5 * 2.0 ** 52) & keep
    if lowest(a) < 0 and b == <Integer>-1:
        return <Integer>(0 - <uint64_t>a)
    quotient = a // divisor  # C's division: it truncates.
    if lowest(a) < 0:
        quotient -= (quotient * divisor != a) & (<int64_t>(a ^ divisor) < 0)
    return quotient & keep


cdef inline Integer integer_power(Integer base, Integer exponent) noexcept nogil:
    cdef uint64_t result = 1, square = base, left = exponent
    if lowest(base) < 0 and <int64_t>exponent < 0:
        return (base if exponent & 1 else 1) if base == 1 or base == <Integer>-1 else 0
    while left:
        result *= square if left & 1 else 1
        square *= square
        left >>= 1
    return <Integer>result


cdef inline Integer operate_on_integers(Opcode opcode, bint saturates, Integer a,
                                        Integer b) noexcept nogil:
    cdef int top = 8 * sizeof(Integer) - 1
    cdef bint shifts_out = b & ~<Integer>top != 0
    if opcode == ADD:
        return saturating_add(a, b) if saturates else a + b
    if opcode == SUBTRACT:
        return saturating_subtract(a, b) if saturates else a - b
    if opcode == MULTIPLY:
        return saturating_multiply(a, b) if saturates else <Integer>(<uint64_t>a * <uint64_t>b)
    if opcode == NEGATE:
        return saturating_subtract(<Integer>0, a) if saturates else -a
    if opcode == ABSOLUTE:
        if lowest(a) == 0:
            return a
        return max(a, saturating_subtract(<Integer>0, a) if saturates else <Integer>-a)
    if opcode == MINIMUM:
        return min(a, b)
    if opcode == MAXIMUM:
        return max(a, b)
    if opcode == FLOOR_DIVIDE:
        return floored_quotient(a, b)
    if opcode == REMAINDER:
        return <Integer>(a - <uint64_t>floored_quotient(a, b) * b) & <Integer>-(b != 0)
    if opcode == POWER:
        return integer_power(a, b)
    if opcode == SHIFT_LEFT:
        return <Integer>(a << (b & top)) & <Integer>(shifts_out - 1)
    if opcode == SHIFT_RIGHT:
        if lowest(a) < 0:
            return a >> (top if shifts_out else b)
        return <Integer>(a >> (b & top)) & <Integer>(shifts_out - 1)
    return a & b if opcode == AND else a | b if opcode == OR else a ^ b


cdef inline Real exact_modulus(Real a, Real b) noexcept nogil:
    return fmodf(<float>a, <float>b) if Real is float else <Real>fmod(a, b)


cdef inline Real round_down(Real a) noexcept nogil:
    return floorf(<float>a) if Real is float else <Real>floor(a)


cdef Real real_remainder(Real a, Real b) noexcept nogil:
    """It takes the sign of `b`."""
    cdef Real rest = exact_modulus(a, b)
    if rest == 0:
        return <Real>copysign(0, b)
    return rest + b if b != 0 and (b < 0) != (rest < 0) else rest


cdef Real real_floored_quotient(Real a, Real b) noexcept nogil:
    """The whole number that goes with `real_remainder`, which floor(a / b) may miss by one."""
    if b == 0:
        return a / b
    cdef Real rest = exact_modulus(a, b), quotient = (a - rest) / b
    if rest != 0 and (b < 0) != (rest < 0):
        quotient -= 1
    if quotient == 0:
        return <Real>copysign(0, a / b)
    cdef Real whole = round_down(quotient)
    return whole + 1 if quotient - whole > 0.5 else whole


cdef inline Real operate_on_reals(Opcode opcode, Real a, Real b) noexcept nogil:
    if opcode == ADD:
        return a + b
    if opcode == SUBTRACT:
        return a - b
    if opcode == MULTIPLY:
        return a * b
    if opcode == DIVIDE:
        return a / b
    if opcode == MINIMUM:
        return a if (a < b) | (a != a) else b
    if opcode == MAXIMUM:
        return a if (a > b) | (a != a) else b
    if opcode == FLOOR_DIVIDE:
        return real_floored_quotient(a, b)
    if opcode == REMAINDER:
        return real_remainder(a, b)
    if opcode == NEGATE:
        return -a
    if opcode == ABSOLUTE:
        return fabsf(<float>a) if Real is float else <Real>fabs(a)
    if opcode == SQUARE_ROOT:
        return sqrtf(<float>a) if Real is float else <Real>sqrt(a)
    if opcode == CEIL:
        return ceilf(<float>a) if Real is float else <Real>ceil(a)
    if opcode == TRUNCATE:
        return truncf(<float>a) if Real is float else <Real>trunc(a)
    return round_down(a) if opcode == FLOOR else round_to_even(a)
