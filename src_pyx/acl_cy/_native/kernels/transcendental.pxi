# Transcendental functions of vectors. docs/accuracy.md has their errors.
#
# Nothing here branches. A function with a `careful` argument, which must be a constant, is right
# without it only within the bounds that its docstring names. There it gives the same bits either
# way, so a caller may choose by looking at any number of lanes. NaN never needs care.

from libc.math cimport INFINITY, M_LN2, M_LOG2E, NAN

include "vectors.pxi"
include "series.pxi"

cdef extern from *:
    const double SQRT_2 "1.4142135623730951"
    const double LOG_2_HIGH "0.6931471803691238"  # 32 bits of it.
    const double LOG_2_LOW "1.9082149292705877e-10"


# The exponential family.

cdef inline double exp_reach(Vector kind) noexcept nogil:
    """Up to this magnitude, exp gives a normal number."""
    return by_type(kind, 87, 708)


cdef inline Vector exponent_rounder(Vector kind) noexcept nogil:
    """Leaves in the low bits the exponent field of 2**n."""
    return rounder(kind) + like(kind, by_type(kind, 127, 1023))


cdef inline Vector split_by_log_2(Vector x, Vector* n) noexcept nogil:
    """x = n log(2) + r, for a whole n. Returns r. The first product is exact."""
    n[0] = multiply_add(x, like(x, M_LOG2E), exponent_rounder(x))
    cdef Vector whole = n[0] - exponent_rounder(x)
    x = multiply_add(whole, like(x, by_type(x, -0.693115234375, -LOG_2_HIGH)), x)
    return multiply_add(whole, like(x, by_type(x, -3.1946185e-05, -LOG_2_LOW)), x)


cdef inline Vector exp_near_0(Vector r) noexcept nogil:
    return multiply_add(multiply_add(exp_series(r), r, like(r, 1)), r, like(r, 1))


cdef inline Vector scaled(Vector x, Vector n, bint careful) noexcept nogil:
    """x * 2**n, for an n that holds `exponent_rounder`. Care takes two steps, to go further."""
    if not careful:
        return x * low_bits_as_exponent(n)
    cdef Vector half = multiply_add(n - exponent_rounder(x), like(x, 0.5), exponent_rounder(x))
    return x * low_bits_as_exponent(half) * low_bits_as_exponent(n - half + exponent_rounder(x))


cdef inline Vector vector_exp(Vector x, bint careful) noexcept nogil:
    """`exp_reach`."""
    cdef Vector n, vanishing = like(x, by_type(x, -104, -746))
    cdef Vector bounded = x
    if careful:  # Intel's processors take a hundred cycles to underflow, so those lanes sit out.
        bounded = if_less(x, vanishing, like(x, 0), smaller(-vanishing, x))
    cdef Vector y = exp_near_0(split_by_log_2(bounded, &n))
    y = scaled(y, n, careful)
    return if_less(x, vanishing, like(x, 0), y) if careful else y


cdef inline Vector expm1_in_reach(Vector x, bint is_damped) noexcept nogil:
    """`is_damped` says that the error matters less as |x| grows, so one term of log(2) will do."""
    cdef Vector n
    cdef Vector r = split_by_log_2(x, &n)
    if is_damped and SIMD_HAS_FMA and Vector is vf32:
        r = multiply_add(n - exponent_rounder(x), like(x, -M_LN2), x)
    cdef Vector scale = low_bits_as_exponent(n)
    return multiply_add(multiply_add(exp_series(r), r * r, r), scale, scale - like(x, 1))


cdef inline Vector vector_expm1(Vector x, bint careful) noexcept nogil:
    """`exp_reach`."""
    if not careful:
        return add_sign(expm1_in_reach(x, False), x)
    cdef Vector y = add_sign(expm1_in_reach(clamped(x, -exp_reach(x), exp_reach(x)), False), x)
    return if_less(like(x, exp_reach(x)), x, vector_exp(x, True), y)


cdef inline Vector vector_tanh(Vector x) noexcept nogil:
    cdef Vector twice = smaller(like(x, by_type(x, 20, 40)), magnitude(x + x))
    cdef Vector grown = expm1_in_reach(twice, True)
    return add_sign(grown / (grown + like(x, 2)), x)


cdef inline Vector vector_sigmoid(Vector x, bint careful) noexcept nogil:
    """`exp_reach`."""
    cdef Vector one = like(x, 1), far = like(x, -exp_reach(x))
    if not careful:
        return one / (one + vector_exp(-x, False))
    cdef Vector e = vector_exp(if_less(x, far, x, -x), True)
    return if_less(x, far, e, one / (one + e))


# The logarithms.

cdef inline double log_reach(Vector kind) noexcept nogil:
    """From its reciprocal up to this, x and 1 / x are normal numbers with room to spare."""
    return by_type(kind, 2.0 ** 125, 2.0 ** 1021)


cdef inline Vector nearest_exponent(Vector x, Vector* scale) noexcept nogil:
    """The n for which x * scale is between sqrt(1/2) and sqrt(2), where scale is 2**-n."""
    cdef vi32 n
    cdef vu64 biased
    if Vector is vf32:
        n = simd_bits_f32(x) - simd_bits_f32(like(x, SQRT_2 / 2)) >> 23
        scale[0] = simd_from_bits_f32(127 - n << 23)
        return simd_i32_to_f32(n)
    else:  # Not every set can convert a 64-bit integer, or shift one with its sign.
        biased = simd_bits_f64(like(x, 1)) - simd_bits_f64(like(x, SQRT_2 / 2))
        biased = simd_bits_f64(x) + biased >> 52
        scale[0] = simd_from_bits_f64(2046 - biased << 52)
        return simd_from_bits_f64(simd_bits_f64(rounder(x)) | biased) - exponent_rounder(x)


cdef inline Vector log_of_parts(Vector f, Vector n) noexcept nogil:
    """log((1 + f) * 2**n). The exact f leads, so the division's error is a small term's."""
    cdef Vector s = f / (f + like(f, 2))
    cdef Vector z = s * s
    return multiply_add(n, like(f, M_LN2), multiply_add(multiply_add(log_series(z), z, -f), s, f))


cdef inline Vector vector_log(Vector x, bint careful) noexcept nogil:
    """`log_reach`."""
    cdef Vector scale, zero = like(x, 0), one = like(x, 1), normal = x, shift = zero
    if careful:
        shift = if_less(like(x, log_reach(x)), x, like(x, -60), zero)
        shift = if_less(x, like(x, 1 / log_reach(x)), like(x, 60), shift)
        normal = scaled(x, shift + exponent_rounder(x), False)
    cdef Vector n = nearest_exponent(normal, &scale)
    cdef Vector y = log_of_parts(multiply_add(normal, scale, -one), n - shift)
    if careful:
        y = if_less(zero, x, y, if_less(x, zero, like(x, NAN), like(x, -INFINITY)))
        y = if_less(x, like(x, INFINITY), y, x)
    return y


cdef inline Vector log1p_in_reach(Vector x) noexcept nogil:
    cdef Vector scale, one = like(x, 1)
    cdef Vector n = nearest_exponent(x + one, &scale)
    return log_of_parts(multiply_add(x, scale, scale - one), n)


cdef inline double log1p_floor(Vector kind) noexcept nogil:
    """The number after -1."""
    return by_type(kind, 2.0 ** -24, 2.0 ** -53) - 1


cdef inline Vector vector_log1p(Vector x, bint careful) noexcept nogil:
    """From `log1p_floor` to `log_reach`."""
    cdef Vector y = add_sign(log1p_in_reach(x), x)
    if not careful:
        return y
    cdef Vector far = vector_log(x + like(x, 1), True)
    return if_less(x, like(x, log1p_floor(x)), far, if_less(like(x, log_reach(x)), x, far, y))


cdef inline Vector vector_softplus(Vector x, bint careful) noexcept nogil:
    """`exp_reach`."""
    return larger(like(x, 0), x) + log1p_in_reach(vector_exp(-magnitude(x), careful))


# The error function and its kin.

cdef inline Vector normal_tail(Vector a, Vector factor, bint careful) noexcept nogil:
    """factor * erfc(a / sqrt(2)) / 2. The exponential would magnify the rounding of a**2."""
    cdef Vector n, minus_half = like(a, -0.5)
    cdef Vector r = split_by_log_2(a * a * minus_half, &n)
    cdef Vector bell = exp_near_0(multiply_add(square_error(a), minus_half, r))
    return scaled(bell * (tail_numerator(a) / tail_denominator(a) * factor), n, careful)


cdef inline double gelu_reach(Vector kind) noexcept nogil:
    return by_type(kind, 13, 37)


cdef inline Vector vector_gelu(Vector x, bint careful) noexcept nogil:
    """`gelu_reach`."""
    cdef Vector a = magnitude(x), zero = like(x, 0)
    if careful:  # Far out the tail is 0, which a = 0 gives without an underflow.
        a = if_less(like(x, by_type(x, 15, 39)), a, zero, a)
    return add_sign(larger(zero, x) - normal_tail(a, a, careful), x)


cdef inline Vector vector_erf(Vector x) noexcept nogil:
    cdef Vector a = smaller(like(x, by_type(x, 4, 6)), magnitude(x)), one = like(x, 1)
    if Vector is vf32:
        a = magnitude(expm1_in_reach(-multiply_add(erf_exponent_series(a), a, a), True))
    else:
        a = if_less(a, one, multiply_add(erf_series(a * a), a, a),
                    one - normal_tail(a * like(x, SQRT_2), like(x, 2), False))
    return add_sign(a, x)


# Sine and cosine.

cdef inline double sine_reach(Vector kind) noexcept nogil:
    """Three terms of pi / 2 reduce an angle up to this, if their products are not rounded."""
    return by_type(kind, 2.0 ** 17, 2.0 ** 30) if SIMD_HAS_FMA else 0.75


cdef inline Vector vector_sine(Vector x, bint is_cosine) noexcept nogil:
    """Only within `sine_reach`."""
    cdef Vector r = magnitude(x), one = like(x, 1)
    cdef Vector quadrant = multiply_add(r, like(x, 0.6366197723675814), rounder(x))
    cdef Vector n = rounder(x) - quadrant
    r = multiply_add(n, like(x, 1.5707963267948966), r)
    r = multiply_add(n, like(x, by_type(x, -4.371138828673793e-08, 6.123233995736766e-17)), r)
    r = multiply_add(n, like(x, by_type(x, -1.7151245100058819e-15, -1.4973849048591698e-33)), r)
    if is_cosine:
        quadrant = quadrant + one
    cdef Vector z = r * r
    cdef Vector y = if_less(flip_sign(one, low_bit_as_sign(quadrant, 0)), like(x, 0),
                            multiply_add(cos_series(z), z, one),
                            multiply_add(sin_series(z), z * r, r))
    y = flip_sign(y, low_bit_as_sign(quadrant, 1))
    return y if is_cosine else flip_sign(y, x)
