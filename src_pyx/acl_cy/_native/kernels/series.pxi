# Minimax fits, each weighted for the relative error of the function that it serves. Coefficients
# were rounded one at a time, lowest first, and the rest fitted again.


cdef inline Vector exp_series(Vector r) noexcept nogil:
    """(exp(r) - 1 - r) / r**2, for |r| <= log(2) / 2."""
    if Vector is vf32:
        return polynomial[vf32](r, 5, [
            0.49999997, 0.16666542, 0.0416675, 0.008366713, 0.0013865115,
        ])
    else:
        return polynomial[vf64](r, 11, [
            0.5, 0.16666666666666677, 0.04166666666666661, 0.008333333333321412,
            0.0013888888888923799, 0.00019841269886707692, 2.4801587237741814e-05,
            2.7557243591277297e-06, 2.7557352442935105e-07, 2.5109264211180664e-08,
            2.0889738355906213e-09,
        ])


cdef inline Vector log_series(Vector z) noexcept nogil:
    """(2 atanh(s) / s - 2) / z, for z = s**2 and |s| <= 0.172."""
    if Vector is vf32:
        return polynomial[vf32](z, 3, [0.66666776, 0.3997757, 0.2987135])
    else:
        return polynomial[vf64](z, 7, [
            0.6666666666666735, 0.39999999999409863, 0.2857142874349309, 0.2222219845531793,
            0.1818357070084496, 0.15313880889374795, 0.14797713567888693,
        ])


cdef inline vf64 fine_log_series(vf64 z) noexcept nogil:
    """(log_series(z) - 2 / 3) / z, for a logarithm of 66 bits."""
    return polynomial[vf64](z, 8, [
        0.3999999999999998, 0.28571428571443813, 0.222222222177981, 0.18181818843018568,
        0.15384558484617517, 0.13336262840818625, 0.11675803726275684, 0.1198164891505024,
    ])


cdef inline Vector sin_series(Vector z) noexcept nogil:
    """(sin(r) / r - 1) / z, for z = r**2 and |r| <= 0.801."""
    if Vector is vf32:
        return polynomial[vf32](z, 3, [-0.16666654, 0.008332096, -0.00019505629])
    else:
        return polynomial[vf64](z, 6, [
            -0.16666666666666624, 0.008333333333320274, -0.000198412698280019,
            2.755731304124192e-06, -2.505065328500783e-08, 1.5890582668091112e-10,
        ])


cdef inline Vector cos_series(Vector z) noexcept nogil:
    """(cos(r) - 1) / z, likewise."""
    if Vector is vf32:
        return polynomial[vf32](z, 4, [-0.5, 0.04166664, -0.001388714, 2.4413832e-05])
    else:
        return polynomial[vf64](z, 7, [
            -0.5, 0.04166666666666657, -0.001388888888886876, 2.4801587286233745e-05,
            -2.7557313436572893e-07, 2.087560130581716e-09, -1.1353442770733114e-11,
        ])


cdef inline vf32 erf_exponent_series(vf32 a) noexcept nogil:
    """-log(erfc(a)) / a - 1, for a from 0 to 4."""
    return polynomial[vf32](a, 8, [
        0.12837921, 0.6366164, 0.10281499, -0.019323312, 0.00020786244, 0.0012502851, -0.0003805199,
        4.064777e-05,
    ])


cdef inline vf64 erf_series(vf64 z) noexcept nogil:
    """erf(a) / a - 1, for z = a**2 <= 1."""
    return polynomial[vf64](z, 12, [
        0.12837916709551256, -0.3761263890318346, 0.11283791670942667, -0.026866170642932865,
        0.0052239776049464864, -0.0008548325882207472, 0.00012055292358642256,
        -1.4924691620170212e-05, 1.6446902390754496e-06, -1.6204717625289746e-07,
        1.3704638980529394e-08, -7.76850695627045e-10,
    ])


cdef inline Vector tail_numerator(Vector a) noexcept nogil:
    """Over the next: exp(a**2 / 2) erfc(a / sqrt(2)) / 2, for a from 0 until the tail is 0."""
    if Vector is vf32:
        return polynomial[vf32](a, 5, [0.5, 0.43859962, 0.18343896, 0.04069557, 0.0041236626])
    else:
        return polynomial[vf64](a, 10, [
            0.5, 0.7746326359661094, 0.593689398605879, 0.2890729414321224, 0.09758055762703496,
            0.02358538659086646, 0.00408126670805505, 0.0004892230389995202, 3.714224993685607e-05,
            1.38050915153478e-06,
        ])


cdef inline Vector tail_denominator(Vector a) noexcept nogil:
    if Vector is vf32:
        return polynomial[vf32](a, 6, [
            1, 1.6750841, 1.2033974, 0.47000298, 0.10201492, 0.010336375,
        ])
    else:
        return polynomial[vf64](a, 11, [
            1, 2.3471498327350777, 2.5601334106423583, 1.7132234087080171, 0.7813004547806776,
            0.2546421878922292, 0.06033917678141482, 0.010323320329308118, 0.0012297607256308996,
            9.310181387297919e-05, 3.4604232726343464e-06,
        ])
