# x**y for a group of floats, as exp(y log|x|). The exponential magnifies the logarithm's error up
# to a thousand times, so that is found with more bits than the result has.

from libc.float cimport FLT_MAX
from libc.math cimport isnan, pow

cdef extern from *:
    enum:
        MAX_VECTORS "(SIMD_BYTES < 32 ? 16 : 8)"  # In a group: LENGTH float64 values.


cdef inline vf32 settle_power(vf32 size, vf32 x, vf32 y) noexcept nogil:
    """From exp(y log|x|) to C's pow."""
    cdef vf32 zero = like(x, 0), one = like(x, 1), infinity = like(x, INFINITY)
    cdef vf32 half = y * like(x, 0.5)
    cdef vmask32 whole = simd_equal_f32(simd_round_f32(y), y)
    cdef vmask32 odd = whole & ~simd_equal_f32(simd_round_f32(half), half)
    cdef vmask32 imaginary = ~whole & simd_less_f32(x, zero) & simd_less_f32(-infinity, x)
    cdef vmask32 is_one = simd_equal_f32(y, zero) | simd_equal_f32(x, one) | (
        simd_equal_f32(x, -one) & simd_equal_f32(magnitude(y), infinity))
    size = simd_select_f32(imaginary, like(x, NAN), flip_sign(size, simd_select_f32(odd, x, zero)))
    return simd_select_f32(is_one, one, size)


cdef inline void power_f32(vf32* results, const vf32* bases, const vf32* exponents) noexcept nogil:
    cdef vf64 wide[MAX_VECTORS]
    cdef vf32 x, y, infinity = simd_splat_f32(INFINITY)
    cdef int i
    for i in range(MAX_VECTORS // 2):
        # 0 and infinity are out of the logarithm's reach. An infinite exponent does their work.
        x = magnitude(bases[i])
        y = exponents[i] * if_less(like(x, 0), x, if_less(x, infinity, like(x, 1), x), infinity)
        x = clamped(x, 2.0 ** -149, FLT_MAX)
        wide[2 * i] = vector_log(simd_widen_low(x), False) * simd_widen_low(y)
        wide[2 * i + 1] = vector_log(simd_widen_high(x), False) * simd_widen_high(y)
    for i in range(MAX_VECTORS):
        wide[i] = vector_exp(clamped(wide[i], -200, 200), False)
    for i in range(MAX_VECTORS // 2):
        results[i] = settle_power(simd_narrow_f64(wide[2 * i], wide[2 * i + 1]), bases[i],
                                  exponents[i])


cdef inline vf64 add_exactly(vf64 larger_term, vf64 term, vf64* lost) noexcept nogil:
    """Adds to `lost` what rounding takes from the sum."""
    cdef vf64 total = larger_term + term
    lost[0] += larger_term - total + term
    return total


cdef inline vf64 fine_log(vf64 x, vf64* low) noexcept nogil:
    """With `low`, about 63 bits of n log(2) + 2 s + 2 s**3 / 3 + ..., for s = f / (2 + f)."""
    cdef vf64 scale, one = like(x, 1), two_thirds = like(x, 2.0 / 3), d_low = like(x, 0)
    cdef vf64 n = nearest_exponent(x, &scale)
    cdef vf64 f = multiply_add(x, scale, -one)
    cdef vf64 d = add_exactly(like(x, 2), f, &d_low)
    cdef vf64 inverse = one / d
    cdef vf64 s = f * inverse
    cdef vf64 s_low = (multiply_add(-s, d, f) - s * d_low) * inverse
    cdef vf64 z = s * s
    cdef vf64 cube = z * s
    cdef vf64 cube_low = multiply_add(square_error(s), s, multiply_add(z, s, -cube))
    cdef vf64 third = cube * two_thirds
    cdef vf64 rest = multiply_add(cube_low, two_thirds, multiply_add(cube, two_thirds, -third))
    rest = multiply_add(s_low + s_low, multiply_add(z, z, z + one), rest)
    cdef vf64 high = add_exactly(add_exactly(n * like(x, LOG_2_HIGH), s + s, &rest), third, &rest)
    rest = multiply_add(n, like(x, LOG_2_LOW), rest)
    # The constant is what `two_thirds` lacks.
    rest = multiply_add(cube, multiply_add(fine_log_series(z), z, like(x, 2.0 ** -53 / 3)), rest)
    low[0] = like(x, 0)
    return add_exactly(high, rest, low)


cdef inline vf64 fine_exp(vf64 x, vf64 low) noexcept nogil:
    """Within `exp_reach`. Only the last sum rounds by much, so a whole power comes out exact."""
    cdef vf64 n = multiply_add(x, like(x, M_LOG2E), exponent_rounder(x)), rest = like(x, 0)
    cdef vf64 whole = exponent_rounder(x) - n
    cdef vf64 r = add_exactly(multiply_add(whole, like(x, LOG_2_HIGH), x),
                              multiply_add(whole, like(x, LOG_2_LOW), low), &rest)
    cdef vf64 high = add_exactly(like(x, 1), r, &rest)
    return scaled(high + multiply_add(exp_series(r), r * r, rest), n, False)


cdef inline void power_f64(vf64* results, const vf64* bases, const vf64* exponents) noexcept nogil:
    """Lanes out of reach are marked as NaN, and left to the C library. Without FMA, all are."""
    cdef vf64 highs[MAX_VECTORS]
    cdef vf64 lows[MAX_VECTORS]
    cdef vf64 x, y, power, rounded, zero = simd_splat_f64(0), mark = simd_splat_f64(NAN)
    cdef vmask64 is_whole, in_reach
    cdef bint is_done = SIMD_HAS_FMA
    cdef int i
    for i in range(MAX_VECTORS if SIMD_HAS_FMA else 0):
        highs[i] = fine_log(magnitude(bases[i]), &lows[i])
    for i in range(MAX_VECTORS if SIMD_HAS_FMA else 0):
        x = bases[i]
        y = exponents[i]
        rounded = y + rounder(y)
        is_whole = simd_equal_f64(rounded - rounder(y), y) & simd_less_f64(magnitude(y),
                                                                           like(y, 2.0 ** 50))
        in_reach = (simd_less_f64(like(x, 1 / log_reach(x)),
                                  simd_select_f64(is_whole, magnitude(x), x))
                    & simd_less_f64(magnitude(x), like(x, log_reach(x)))
                    & simd_less_f64(magnitude(y * highs[i]), like(x, exp_reach(x))))
        power = fine_exp(y * highs[i],
                         multiply_add(y, lows[i], multiply_add(y, highs[i], -(y * highs[i]))))
        power = flip_sign(power, if_less(x, zero, low_bit_as_sign(rounded, 0), zero))
        results[i] = simd_select_f64(in_reach, power, mark)
        is_done &= simd_all64(in_reach)
    for i in range(0 if is_done else LENGTH):
        if not SIMD_HAS_FMA or isnan((<double*>results)[i]):
            (<double*>results)[i] = pow((<const double*>bases)[i], (<const double*>exponents)[i])
