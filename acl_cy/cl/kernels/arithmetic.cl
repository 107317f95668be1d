/* The opcodes that have one right answer, as <opcode>_<type>. program.pxd says what each means. */

#define UNARY(T, opcode, value) INLINE T opcode##_##T(T a) { return value; }
#define BINARY(T, opcode, value) INLINE T opcode##_##T(T a, T b) { return value; }

#define COMPARISONS(T)                                        \
    INLINE bool equal_##T(T a, T b) { return a == b; }        \
    INLINE bool not_equal_##T(T a, T b) { return a != b; }    \
    INLINE bool less_##T(T a, T b) { return a < b; }          \
    INLINE bool less_equal_##T(T a, T b) { return a <= b; }

/* U is unsigned and no narrower than an int, so that its arithmetic wraps. */
#define INTEGER_OPCODES(T, U, LOWEST, HIGHEST)                                                     \
    COMPARISONS(T)                                                                                 \
    BINARY(T, add, (U)a + (U)b)                                                                    \
    BINARY(T, subtract, (U)a - (U)b)                                                               \
    BINARY(T, multiply, (U)a * (U)b)                                                               \
    UNARY(T, negate, -(U)a)                                                                        \
    UNARY(T, absolute, a < 0 ? negate_##T(a) : a)                                                  \
    BINARY(T, saturating_add, add_sat(a, b))                                                       \
    BINARY(T, saturating_subtract, sub_sat(a, b))                                                  \
    UNARY(T, saturating_negate, sub_sat((T)0, a))                                                  \
    UNARY(T, saturating_absolute, a < 0 ? saturating_negate_##T(a) : a)                            \
    BINARY(T, minimum, min(a, b))                                                                  \
    BINARY(T, maximum, max(a, b))                                                                  \
    BINARY(T, and, a & b)                                                                          \
    BINARY(T, or, a | b)                                                                           \
    BINARY(T, xor, a ^ b)                                                                          \
    BINARY(T, shift_left, (U)b < 8 * sizeof(T) ? (U)a << b : 0)                                    \
    BINARY(T, shift_right, (U)b < 8 * sizeof(T) ? a >> b : -(a < 0))                               \
                                                                                                   \
    INLINE T saturating_multiply_##T(T a, T b)                                                     \
    {                                                                                              \
        const T low = multiply_##T(a, b), high = mul_hi(a, b);                                     \
        return high == (T)-(low < 0) ? low : high < 0 ? LOWEST : HIGHEST;                          \
    }                                                                                              \
                                                                                                   \
    /* Dividing by 0 or -1 could trap. */                                                          \
    INLINE T safe_divisor_##T(T b) { return b == 0 || (b < 0 && b == (T)-1) ? 1 : b; }             \
                                                                                                   \
    INLINE T floor_divide_##T(T a, T b)                                                            \
    {                                                                                              \
        const T divisor = safe_divisor_##T(b), quotient = a / divisor;                             \
        if (divisor != b)                                                                          \
            return multiply_##T(a, b);                                                             \
        return quotient - (multiply_##T(quotient, b) != a && (a < 0) != (b < 0));                  \
    }                                                                                              \
                                                                                                   \
    INLINE T remainder_##T(T a, T b)                                                               \
    {                                                                                              \
        const T rest = a % safe_divisor_##T(b);                                                    \
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;                               \
    }                                                                                              \
                                                                                                   \
    INLINE T power_##T(T a, T b)                                                                   \
    {                                                                                              \
        if (b < 0)                                                                                 \
            return a == 1 || a == (T)-1 ? (b & 1 ? a : 1) : 0;                                     \
        U result = 1, square = a;                                                                  \
        for (U rest = b; rest; rest >>= 1, square *= square)                                       \
            result *= rest & 1 ? square : 1;                                                       \
        return result;                                                                             \
    }

/* Signs are changed in the bits, which keeps a NaN's payload on every device. */
#define FLOAT_OPCODES(T, U)                                                                        \
    COMPARISONS(T)                                                                                 \
    BINARY(T, add, a + b)                                                                          \
    BINARY(T, subtract, a - b)                                                                     \
    BINARY(T, multiply, a * b)                                                                     \
    BINARY(T, divide, a / b)                                                                       \
    UNARY(T, negate, as_##T(as_##U(a) ^ ~((U)-1 >> 1)))                                            \
    UNARY(T, absolute, as_##T(as_##U(a) & (U)-1 >> 1))                                             \
    BINARY(T, minimum, a < b || isnan(a) ? a : b)                                                  \
    BINARY(T, maximum, a > b || isnan(a) ? a : b)                                                  \
    UNARY(T, square_root, sqrt(a))                                                                 \
    UNARY(T, floor, floor(a))                                                                      \
    UNARY(T, ceil, ceil(a))                                                                        \
    UNARY(T, truncate, trunc(a))                                                                   \
    UNARY(T, round, rint(a))                                                                       \
                                                                                                   \
    INLINE T remainder_##T(T a, T b)                                                               \
    {                                                                                              \
        const T rest = fmod(a, b);                                                                 \
        return rest == 0 ? copysign((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;            \
    }                                                                                              \
                                                                                                   \
    /* The multiple of b that the remainder leaves, so that the two agree. */                      \
    INLINE T floor_divide_##T(T a, T b)                                                            \
    {                                                                                              \
        const T rest = fmod(a, b);                                                                 \
        const T nearly = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));                    \
        if (b == 0 || nearly == 0)                                                                 \
            return b == 0 ? a / b : copysign((T)0, a / b);                                         \
        return floor(nearly) + (nearly - floor(nearly) > 0.5f);                                    \
    }

INTEGER_OPCODES(char, uint, CHAR_MIN, CHAR_MAX)
INTEGER_OPCODES(uchar, uint, 0, UCHAR_MAX)
INTEGER_OPCODES(short, uint, SHRT_MIN, SHRT_MAX)
INTEGER_OPCODES(ushort, uint, 0, USHRT_MAX)
INTEGER_OPCODES(int, uint, INT_MIN, INT_MAX)
INTEGER_OPCODES(uint, uint, 0, UINT_MAX)
INTEGER_OPCODES(long, ulong, LONG_MIN, LONG_MAX)
INTEGER_OPCODES(ulong, ulong, 0, ULONG_MAX)
FLOAT_OPCODES(float, uint)
#if USES_DOUBLE
FLOAT_OPCODES(double, ulong)
#endif
