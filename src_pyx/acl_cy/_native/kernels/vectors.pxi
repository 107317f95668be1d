# The SIMD vocabulary for vectors of either float type, so that a formula is written once.
# A literal that float32 holds exactly may stand beside an operator. Any other goes through `like`.

from libc.stdint cimport INT32_MIN

from acl_cy.simd cimport *

ctypedef fused Vector:
    vf32
    vf64


cdef inline double by_type(Vector _kind, double for_f32, double for_f64) noexcept nogil:
    return for_f32 if Vector is vf32 else for_f64


cdef inline Vector like(Vector _kind, double value) noexcept nogil:
    if Vector is vf32:
        return simd_splat_f32(<float>value)
    else:
        return simd_splat_f64(value)


cdef inline Vector multiply_add(Vector a, Vector b, Vector c) noexcept nogil:
    if Vector is vf32:
        return simd_fma_f32(a, b, c)
    else:
        return simd_fma_f64(a, b, c)


cdef inline Vector smaller(Vector a, Vector b) noexcept nogil:
    """b, if either is NaN."""
    if Vector is vf32:
        return simd_min_f32(a, b)
    else:
        return simd_min_f64(a, b)


cdef inline Vector larger(Vector a, Vector b) noexcept nogil:
    """b, if either is NaN."""
    if Vector is vf32:
        return simd_max_f32(a, b)
    else:
        return simd_max_f64(a, b)


cdef inline Vector clamped(Vector x, double low, double high) noexcept nogil:
    return smaller(like(x, high), larger(like(x, low), x))


cdef inline Vector magnitude(Vector x) noexcept nogil:
    if Vector is vf32:
        return simd_abs_f32(x)
    else:
        return simd_abs_f64(x)


cdef inline Vector flip_sign(Vector x, Vector by) noexcept nogil:
    if Vector is vf32:
        return simd_from_bits_f32(simd_bits_f32(x) ^ simd_bits_f32(by) & INT32_MIN)
    else:
        return simd_from_bits_f64(simd_bits_f64(x) ^ simd_bits_f64(by) & 1ULL << 63)


cdef inline Vector add_sign(Vector x, Vector of) noexcept nogil:
    """Negative if either is."""
    if Vector is vf32:
        return simd_from_bits_f32(simd_bits_f32(x) | simd_bits_f32(of) & INT32_MIN)
    else:
        return simd_from_bits_f64(simd_bits_f64(x) | simd_bits_f64(of) & 1ULL << 63)


cdef inline Vector if_less(Vector a, Vector b, Vector then, Vector otherwise) noexcept nogil:
    if Vector is vf32:
        return simd_select_f32(simd_less_f32(a, b), then, otherwise)
    else:
        return simd_select_f64(simd_less_f64(a, b), then, otherwise)


cdef inline bint any_less(Vector a, Vector b) noexcept nogil:
    if Vector is vf32:
        return simd_any32(simd_less_f32(a, b))
    else:
        return simd_any64(simd_less_f64(a, b))


cdef inline Vector rounder(Vector kind) noexcept nogil:
    """Adding it rounds to an integer, and leaves that integer in the low bits of the sum."""
    return like(kind, by_type(kind, 1.5 * 2.0 ** 23, 1.5 * 2.0 ** 52))


cdef inline Vector low_bit_as_sign(Vector x, int bit) noexcept nogil:
    if Vector is vf32:
        return simd_from_bits_f32(simd_bits_f32(x) << 31 - bit)
    else:
        return simd_from_bits_f64(simd_bits_f64(x) << 63 - bit)


cdef inline Vector low_bits_as_exponent(Vector x) noexcept nogil:
    if Vector is vf32:
        return simd_from_bits_f32(simd_bits_f32(x) << 23)
    else:
        return simd_from_bits_f64(simd_bits_f64(x) << 52)


cdef inline Vector square_error(Vector x) noexcept nogil:
    """What rounding takes from x * x. Without FMA, by Dekker's product."""
    if SIMD_HAS_FMA:
        return multiply_add(x, x, -(x * x))
    cdef Vector spread = x * like(x, by_type(x, 2.0 ** 12 + 1, 2.0 ** 27 + 1))
    cdef Vector upper = spread - (spread - x)
    cdef Vector lower = x - upper
    return upper * upper - x * x + (upper + upper) * lower + lower * lower


cdef inline Vector polynomial(Vector x, int count, const double* coefficients) noexcept nogil:
    """The constant term comes first."""
    cdef Vector total = like(x, coefficients[count - 1])
    cdef int i
    for i in reversed(range(count - 1)):
        total = multiply_add(total, x, like(x, coefficients[i]))
    return total
