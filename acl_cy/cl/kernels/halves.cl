/* For kernels whose NaNs need keep no payload: a float16 conversion is then one instruction. */

INLINE float widen_half(ushort bits)
{
    return vload_half(0, (const half *)&bits);
}

INLINE ushort narrow_to_half(float value)
{
    ushort rounded;
    vstore_half_rte(value, 0, (half *)&rounded);
    return rounded;
}

#define half_to_float widen_half
#define float_to_half narrow_to_half
