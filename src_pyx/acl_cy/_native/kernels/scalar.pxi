# What each conversion does to one value. Nothing here branches, once types are fixed, so the
# compiler turns a loop over these into vector code.

from libc.math cimport fabs, floor, rint, rintf, trunc
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.string cimport memcpy

from acl_cy.simd cimport SIMD_HAS_INT64_FLOAT

cdef extern from * nogil:
    uint16_t swap16 "__builtin_bswap16"(uint16_t bits)
    uint32_t swap32 "__builtin_bswap32"(uint32_t bits)
    uint64_t swap64 "__builtin_bswap64"(uint64_t bits)

ctypedef fused Integer:
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t

ctypedef fused Bits:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused Real:
    float
    double


cdef struct Range:
    # An integer type's, in floats. Given constants, GCC would split each clamp into three cases
    # and vectorize all three; given variables, it emits a min and a max.
    double low, high, zero


cdef inline uint32_t bits_of_float(float value) noexcept nogil:
    cdef uint32_t bits = 0
    memcpy(&bits, &value, 4)
    return bits


cdef inline float float_of_bits(uint32_t bits) noexcept nogil:
    cdef float value = 0
    memcpy(&value, &bits, 4)
    return value


cdef inline uint64_t bits_of_double(double value) noexcept nogil:
    cdef uint64_t bits = 0
    memcpy(&bits, &value, 8)
    return bits


cdef inline double double_of_bits(uint64_t bits) noexcept nogil:
    cdef double value = 0
    memcpy(&value, &bits, 8)
    return value


cdef inline int64_t lowest(Integer _kind) noexcept nogil:
    return 0 if <Integer>-1 > 0 else <int64_t>(~0ULL << (8 * sizeof(Integer) - 1))


cdef inline uint64_t highest(Integer kind) noexcept nogil:
    return ~0ULL >> (64 - 8 * sizeof(Integer) + (lowest(kind) < 0))


cdef inline Integer clamp_integer(Integer value, int64_t low, uint64_t high) noexcept nogil:
    if high < highest(value):
        value = min(value, <Integer>high)
    if low > lowest(value):
        value = max(value, <Integer>low)
    return value


cdef inline Real round_to_even(Real value) noexcept nogil:
    return rintf(<float>value) if Real is float else <Real>rint(value)


cdef inline uint64_t truncate_to_64_bits(double value) noexcept nogil:
    """For sets without the instruction. Adding 1.5 * 2**52 leaves an integer in the low bits."""
    cdef double whole = trunc(value), upper = floor(whole * 2.0 ** -32)
    return (bits_of_double(upper + 1.5 * 2.0 ** 52) << 32
            | <uint32_t>bits_of_double(whole - upper * 2.0 ** 32 + 1.5 * 2.0 ** 52))


cdef inline uint64_t unreachable(Real _real, Integer kind) noexcept nogil:
    """How far the largest integer is above the nearest float below it."""
    return highest(kind) >> (24 if Real is float else 53)


cdef inline int64_t real_to_integer(Real value, Integer kind, Range bounds) noexcept nogil:
    """Truncate and clamp. NaN gives 0."""
    cdef Real low = <Real>bounds.low, high = <Real>bounds.high
    cdef Integer result
    if lowest(kind) < 0:
        value = value if value == value else <Real>bounds.zero
    cdef Real clamped = value if value > low else low
    clamped = clamped if clamped < high else high
    if sizeof(Integer) < 4:
        return <int32_t>clamped
    if sizeof(Integer) == 8 and not SIMD_HAS_INT64_FLOAT:
        result = <Integer>truncate_to_64_bits(clamped)
    else:
        result = <Integer>clamped
    return <Integer>(result | -<Integer>(value > high) & <Integer>unreachable(value, kind))


cdef inline double integer_to_double(Integer value) noexcept nogil:
    if sizeof(Integer) < 8 or SIMD_HAS_INT64_FLOAT:
        return <double>value
    # Each half goes exactly into the low bits of a large double, and their sum rounds once.
    cdef uint64_t bits = <uint64_t>value - <uint64_t>lowest(value)
    cdef double upper = double_of_bits(bits_of_double(2.0 ** 84) | bits >> 32)
    cdef double lower = double_of_bits(bits_of_double(2.0 ** 52) | bits & 0xffffffffULL)
    return upper - (2.0 ** 84 + 2.0 ** 52 - <double>lowest(value)) + lower


cdef inline double integer_to_odd_double(Integer value) noexcept nogil:
    """Exact if it fits. If not, the last bit kept also says whether any were dropped."""
    cdef uint64_t bits = <uint64_t>value
    cdef uint64_t folded = (bits | (bits & 0x7ff) + 0x7ff) & ~0x7ffULL
    cdef bint fits = (bits + (1ULL << 52 if lowest(value) < 0 else 0)) >> 53 == 0
    return integer_to_double(<Integer>(bits if fits else folded))


cdef inline float integer_to_float(Integer value) noexcept nogil:
    if sizeof(Integer) < 8 or SIMD_HAS_INT64_FLOAT:
        return <float>value
    return <float>integer_to_odd_double(value)


cdef inline float double_to_odd_float(double value) noexcept nogil:
    """Round toward zero, and set the last bit if that lost anything."""
    cdef float nearest = <float>value
    cdef double excess = fabs(<double>nearest) - fabs(value)
    cdef uint32_t rounded_up = excess > 0, inexact = fabs(excess) > 0
    return float_of_bits(bits_of_float(nearest) - rounded_up | inexact)


cdef inline float f16_to_float(uint16_t half) noexcept nogil:
    cdef int32_t size = half & 0x7fff
    cdef uint32_t bits = (size << 13) + (112 << 23)
    bits = bits_of_float(<float>size * <float>2.0 ** -24) if size < 0x400 else bits
    bits |= 0x7f800000 if size >= 0x7c00 else 0
    bits |= 0x400000 if size > 0x7c00 else 0
    return float_of_bits(bits | <uint32_t>(half & 0x8000) << 16)


cdef inline int32_t float_to_f16(float value) noexcept nogil:
    cdef uint32_t bits = bits_of_float(value)
    cdef int32_t size = bits & 0x7fffffff
    cdef int32_t half = min((size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13, 0x7c00)
    # A float of 0.5 counts in the units of a subnormal float16.
    cdef int32_t subnormal = bits_of_float(float_of_bits(size) + <float>0.5) - bits_of_float(0.5)
    half = subnormal if size < 113 << 23 else half
    half = 0x7e00 | size >> 13 & 0x3ff if size > 0x7f800000 else half
    return half | bits >> 16 & 0x8000


cdef inline float bf16_to_float(uint16_t half) noexcept nogil:
    return float_of_bits(<uint32_t>half << 16)


cdef inline int32_t float_to_bf16(float value) noexcept nogil:
    cdef uint32_t bits = bits_of_float(value)
    return (bits + 0x7fff + (bits >> 16 & 1) if value == value else bits | 0x400000) >> 16


cdef inline Integer swap_bytes(Integer bits) noexcept nogil:
    if sizeof(Integer) == 2:
        return <Integer>swap16(<uint16_t>bits)
    return <Integer>swap32(<uint32_t>bits) if sizeof(Integer) == 4 else <Integer>swap64(bits)
