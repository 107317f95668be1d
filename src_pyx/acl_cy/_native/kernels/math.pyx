"""The opcodes from EXP on, and a float's POWER."""

from libc.math cimport cos, cosf, fabs, sin, sinf

from acl_cy._native.plan.program cimport *

include "groups.pxi"
include "transcendental.pxi"
include "power.pxi"

cdef extern from *:
    """
    /* Each vector's chain of steps is long, and the processor does not look far enough ahead to
     * overlap a batch of them. This has GCC interleave them. */
    #if __GNUC__ >= 12
    #pragma GCC optimize("schedule-insns", "sched-pressure")
    #endif
    """

cdef enum:
    BATCH = 4  # Vectors that are tested together, and then computed with no branch between them.


cdef inline Vector evaluate(Opcode opcode, Vector x, bint careful) noexcept nogil:
    if opcode == EXP:
        return vector_exp(x, careful)
    if opcode == EXPM1:
        return vector_expm1(x, careful)
    if opcode == LOG:
        return vector_log(x, careful)
    if opcode == LOG1P:
        return vector_log1p(x, careful)
    if opcode == TANH:
        return vector_tanh(x)
    if opcode == ERF:
        return vector_erf(x)
    if opcode == SIGMOID:
        return vector_sigmoid(x, careful)
    if opcode == SOFTPLUS:
        return vector_softplus(x, careful)
    if opcode == GELU:
        return vector_gelu(x, careful)
    return vector_sine(x, opcode == COS)


cdef inline bint needs_care(Opcode opcode, const Vector* batch) noexcept nogil:
    cdef Vector x = batch[0]
    cdef Vector low = like(x, 1), high = like(x, 0)
    cdef int i
    if opcode in (TANH, ERF):
        return False
    if opcode in (LOG, LOG1P):
        for i in range(BATCH):
            low = smaller(batch[i], low)
            high = larger(batch[i], high)
        return (any_less(low, like(x, 1 / log_reach(x) if opcode == LOG else log1p_floor(x)))
                | any_less(like(x, log_reach(x)), high))
    for i in range(BATCH):
        high = larger(magnitude(batch[i]), high)
    if opcode in (SIN, COS):
        return any_less(like(x, sine_reach(x)), high)
    return any_less(like(x, gelu_reach(x) if opcode == GELU else exp_reach(x)), high)


cdef void mend_far_angles(bint is_cosine, Vector* results, const Vector* angles) noexcept nogil:
    """The C library holds the thousand bits of pi that it takes to reduce them."""
    cdef double angle
    cdef int i
    for i in range(BATCH * SIMD_LANES if Vector is vf32 else BATCH * SIMD_LANES // 2):
        angle = (<const float*>angles)[i] if Vector is vf32 else (<const double*>angles)[i]
        if fabs(angle) <= sine_reach(angles[0]):
            continue
        if Vector is vf32:
            (<float*>results)[i] = cosf(<float>angle) if is_cosine else sinf(<float>angle)
        else:
            (<double*>results)[i] = cos(angle) if is_cosine else sin(angle)


cdef inline void evaluate_batch(Opcode opcode, Vector* results, const Vector* batch) noexcept nogil:
    cdef Vector values[BATCH]
    cdef Vector mended[BATCH]
    cdef int i
    if not needs_care(opcode, batch):
        for i in range(BATCH):
            results[i] = evaluate(opcode, batch[i], False)
        return
    # Copies take the rare path, so that the originals can stay in registers.
    for i in range(BATCH):
        values[i] = batch[i]
    evaluate_carefully(opcode, &mended[0], &values[0])
    for i in range(BATCH):
        results[i] = mended[i]


cdef void evaluate_carefully(Opcode opcode, Vector* results, const Vector* batch) noexcept nogil:
    cdef int i
    for i in range(BATCH):
        results[i] = evaluate(opcode, batch[i], True)
    if opcode in (SIN, COS):
        mend_far_angles(opcode == COS, results, batch)


cdef inline void sweep(Opcode opcode, char* dst, const char* src, int64_t count, bint streams,
                       Vector kind) noexcept nogil:
    cdef Vector values[MAX_VECTORS]
    cdef Vector results[MAX_VECTORS]
    cdef int size = <int>by_type(kind, 4, 8), i
    cdef Sweep at = start_sweep(dst, size, count, streams)
    while True:
        load_group(values, src + at.at * size, LENGTH * size, PREFETCH_BYTES)
        for i in range(LENGTH * size // SIMD_BYTES // BATCH):
            evaluate_batch(opcode, &results[i * BATCH], &values[i * BATCH])
        store_group(&at, dst + at.at * size, results, LENGTH * size)
        if not next_group(&at):
            break


cdef void dispatch(Opcode opcode, char* dst, const char* src, int64_t count, bint streams,
                   Vector kind) noexcept nogil:
    """Each branch is the loop compiled for one opcode."""
    if opcode == EXP:
        sweep(EXP, dst, src, count, streams, kind)
    elif opcode == EXPM1:
        sweep(EXPM1, dst, src, count, streams, kind)
    elif opcode == LOG:
        sweep(LOG, dst, src, count, streams, kind)
    elif opcode == LOG1P:
        sweep(LOG1P, dst, src, count, streams, kind)
    elif opcode == SIN:
        sweep(SIN, dst, src, count, streams, kind)
    elif opcode == COS:
        sweep(COS, dst, src, count, streams, kind)
    elif opcode == TANH:
        sweep(TANH, dst, src, count, streams, kind)
    elif opcode == ERF:
        sweep(ERF, dst, src, count, streams, kind)
    elif opcode == SIGMOID:
        sweep(SIGMOID, dst, src, count, streams, kind)
    elif opcode == SOFTPLUS:
        sweep(SOFTPLUS, dst, src, count, streams, kind)
    else:
        sweep(GELU, dst, src, count, streams, kind)


cdef void apply_function(Opcode opcode, DataType type, char* dst, const char* src, int64_t count,
                         bint streams) noexcept nogil:
    if type == F32:
        dispatch(opcode, dst, src, count, streams, simd_splat_f32(0))
    else:
        dispatch(opcode, dst, src, count, streams, simd_splat_f64(0))


cdef inline void sweep_powers(char* dst, Input base, Input exponent, int64_t count, bint streams,
                              Vector kind) noexcept nogil:
    cdef Vector bases[MAX_VECTORS]
    cdef Vector exponents[MAX_VECTORS]
    cdef Vector results[MAX_VECTORS]
    cdef int size = <int>by_type(kind, 4, 8)
    cdef Sweep at = start_sweep(dst, size, count, streams)
    if base.is_scalar:
        base.start = spread(bases, base.start, size)
    if exponent.is_scalar:
        exponent.start = spread(exponents, exponent.start, size)
    while True:
        load_group(bases, base.start + (at.at & base.is_scalar - 1) * size, LENGTH * size,
                   PREFETCH_BYTES)
        load_group(exponents, exponent.start + (at.at & exponent.is_scalar - 1) * size,
                   LENGTH * size, PREFETCH_BYTES)
        if Vector is vf32:
            power_f32(results, bases, exponents)
        else:
            power_f64(results, bases, exponents)
        store_group(&at, dst + at.at * size, results, LENGTH * size)
        if not next_group(&at):
            break


cdef void apply_power(DataType type, char* dst, Input base, Input exponent, int64_t count,
                      bint streams) noexcept nogil:
    if type == F32:
        sweep_powers(dst, base, exponent, count, streams, simd_splat_f32(0))
    else:
        sweep_powers(dst, base, exponent, count, streams, simd_splat_f64(0))
