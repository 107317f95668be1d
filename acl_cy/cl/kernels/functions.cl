/* The opcodes from EXP on, and a float's POWER. docs/accuracy.md has their errors.
 *
 * OpenCL bounds exp and log by 3 ULP, which is our bound too. It allows tanh 5 and erf 16, so in
 * float32 those are built here, from exp where its error is damped and a polynomial elsewhere. */

#define DEFINE_FUNCTIONS(real)                                                                 \
    INLINE real expm1_##real(real a) { return expm1(a); }                                      \
    INLINE real log_##real(real a) { return log(a); }                                          \
    INLINE real log1p_##real(real a) { return log1p(a); }                                      \
    INLINE real sin_##real(real a) { return sin(a); }                                          \
    INLINE real cos_##real(real a) { return cos(a); }                                          \
    INLINE real power_##real(real a, real b) { return pow(a, b); }                             \
    INLINE real softplus_##real(real a) { return (a > 0 ? a : 0) + log1p(exp(-fabs(a))); }     \
    INLINE real sigmoid_##real(real a)                                                         \
    {                                                                                          \
        const real small = exp(-fabs(a));                                                      \
        return (a < 0 ? small : 1) / (1 + small);                                              \
    }

DEFINE_FUNCTIONS(float)

INLINE float exp_float(float x) { return exp(x); }

/* The constant term comes first. The fits are minimax, as in the CPU's series.pxi. */
INLINE float polynomial(float x, float8 c, int count)
{
    const float terms[] = {c.s0, c.s1, c.s2, c.s3, c.s4, c.s5, c.s6, c.s7};
    float total = terms[count - 1];
#pragma unroll
    for (int i = 6; i >= 0; i--)
        if (i < count - 1) total = fma(total, x, terms[i]);
    return total;
}

INLINE float tanh_float(float x)
{
    const float8 series = (float8)(-0.33333296f, 0.13332346f, -0.053879857f, 0.021486748f,
                                   -0.007946176f, 0.002301384f, -0.00035845104f, 0);
    const float a = fabs(x), z = a * a;
    const float near = fma(polynomial(z, series, 7) * z, a, a);
    const float far = 1 - 2 / (exp(2 * fmin(a, 10.0f)) + 1);
    return copysign(a > 1 ? far : near, x);
}

INLINE float erf_float(float x)
{
    const float8 series = (float8)(0.12837917f, -0.37612626f, 0.11283583f, -0.026853692f,
                                   0.005188074f, -0.0008007878f, 7.846108e-05f, 0);
    const float8 exponent = (float8)(0.12837921f, 0.6366164f, 0.10281499f, -0.019323312f,
                                     0.00020786244f, 0.0012502851f, -0.0003805199f, 4.064777e-05f);
    const float a = fmin(fabs(x), 4.0f);
    const float near = fma(polynomial(x * x, series, 7), x, x);
    const float far = copysign(1 - exp(-fma(polynomial(a, exponent, 8), a, a)), x);
    return fabs(x) > 1 ? far : near;
}

/* The normal distribution's tail is exp(-a * a / 2) times a ratio of polynomials. The exponential
 * would magnify the rounding of a * a, so that is made good. */
INLINE float gelu_float(float x)
{
    const float8 above = (float8)(0.5f, 0.43859962f, 0.18343896f, 0.04069557f, 0.0041236626f,
                                  0, 0, 0);
    const float8 below = (float8)(1, 1.6750841f, 1.2033974f, 0.47000298f, 0.10201492f,
                                  0.010336375f, 0, 0);
    const float a = fmin(fabs(x), 15.0f), square = a * a;
    const float ratio = polynomial(a, above, 5) / polynomial(a, below, 6) * a;
    const float tail = fma(-0.5f * fma(a, a, -square), ratio, ratio) * exp(-0.5f * square);
    return copysign((x < 0 ? 0 : x) - tail, x);
}

#if USES_DOUBLE
DEFINE_FUNCTIONS(double)

/* PoCL's exp overflows a little early. */
INLINE double exp_double(double x) { return exp(x > 709.78 ? x - 1 : x) * (x > 709.78 ? M_E : 1); }
INLINE double tanh_double(double x) { return tanh(x); }
INLINE double erf_double(double x) { return erf(x); }

/* a * erfc(a / sqrt(2)) / 2. Where it matters, erfc(z + lost) is erfc(z) * (1 - 2 * z * lost). */
INLINE double near_tail(double a)
{
    const double z = a * M_SQRT1_2;
    const double lost = fma(a, -4.833646656726457e-17, fma(a, M_SQRT1_2, -z));
    return 0.5 * a * fma(-2 * z, lost, 1) * erfc(z);
}

/* The same by its asymptotic series, for where erfc is subnormal and so has too few digits. */
INLINE double far_tail(double a)
{
    const double square = a * a;
    double series = 1;
    for (int odd = 13; odd > 0; odd -= 2)
        series = 1 - odd / square * series;
    series *= 0.3989422804014327 * fma(-0.5, fma(a, a, -square), 1);
    return series * exp(-0.5 * square);
}

INLINE double gelu_double(double x)
{
    const double a = fmin(fabs(x), 39.0);
    return copysign((x < 0 ? 0 : x) - (a < 37 ? near_tail(a) : far_tail(a)), x);
}
#endif
