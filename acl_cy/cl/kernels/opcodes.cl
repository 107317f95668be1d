/* The instructions of a Program. The generated element() strings them together.
 *
 * 16-bit floats are held as their bits and need no device support. NaNs are converted by hand,
 * since devices differ in what they keep of one: the sign and the top of the payload, made
 * quiet. */

#define SIGN 0x80000000u
#define QUIET_NAN 0x7fc00000u

/* SWAP_BYTES */

INLINE ulong swap_bytes(ulong bits, int size)
{
    return as_ulong(as_uchar8(bits).s76543210) >> (64 - 8 * size);
}

/* CONVERT */

/* By its bits: a device that flushes subnormals would compare them equal to zero. */
INLINE bool is_nonzero_float(ulong bits, int size)
{
    return bits << (65 - 8 * size) != 0;
}

/* `x` is whole already, or is to be truncated. `beyond` is `highest` + 1, which is exact as a
 * float. Drivers' convert_*_sat disagree about NaN and about the ends of the 32- and 64-bit
 * ranges. */
#define FLOAT_TO_INTEGER(type, x, lowest, beyond, highest) \
    ((x) >= (beyond) ? (highest) : (type)(isnan(x) ? 0 : (x) > (lowest) ? (x) : (lowest)))

INLINE float half_to_float(ushort bits)
{
    const float value = vload_half(0, (const half *)&bits);
    const uint nan = ((uint)bits << 16 & SIGN) | QUIET_NAN | (uint)bits << 13;
    return isnan(value) ? as_float(nan) : value;
}

INLINE ushort float_to_half(float value)
{
    const uint bits = as_uint(value);
    ushort rounded;
    vstore_half_rte(value, 0, (half *)&rounded);
    return isnan(value) ? (bits >> 16 & 0x8000) | 0x7e00 | (bits >> 13 & 0x3ff) : rounded;
}

INLINE float bfloat_to_float(ushort bits)
{
    return as_float((uint)bits << 16);
}

INLINE ushort float_to_bfloat(float value)
{
    const uint bits = as_uint(value);
    return (isnan(value) ? bits | QUIET_NAN : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Rounding to odd: an inexact result gets its last bit set, so that rounding it again to a 16-bit
 * float gives what one rounding would have. */
INLINE float unsigned_to_odd_float(ulong value)
{
    const ulong dropped = (1UL << max(40 - (int)clz(value), 0)) - 1;
    return (float)((value | ((value & dropped) + dropped)) & ~dropped);
}

INLINE float signed_to_odd_float(long value)
{
    return value < 0 ? -unsigned_to_odd_float(-(ulong)value) : unsigned_to_odd_float(value);
}

#if USES_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

INLINE double float_to_double(float value)
{
    const ulong bits = as_uint(value);
    const ulong nan = (bits & SIGN) << 32 | 0x7ff8UL << 48 | bits << 29;
    return isnan(value) ? as_double(nan) : (double)value;
}

INLINE float double_to_float(double value)
{
    const ulong bits = as_ulong(value);
    const uint nan = (bits >> 32 & SIGN) | QUIET_NAN | (bits >> 29 & 0x7fffff);
    return isnan(value) ? as_float(nan) : (float)value;
}

INLINE float double_to_odd_float(double value)
{
    const float nearest = double_to_float(value);
    const bool inexact = !isnan(value) && nearest != value;
    return as_float((as_uint(nearest) - (fabs((double)nearest) > fabs(value))) | inexact);
}
#endif

/* DEQUANTIZE */

INLINE float dequantize(long stored, float scale, int zero_point)
{
    return (float)(stored - zero_point) * scale;
}

/* QUANTIZE: the program is built with correctly rounded division. */

INLINE long quantize(float value, float scale, int zero_point, long lowest, long highest)
{
    const float steps = rint(value / scale);
    const long bounded = isnan(steps) ? 0 : (long)clamp(steps, -0x1p33f, 0x1p33f);
    return clamp(bounded + zero_point, lowest, highest);
}
