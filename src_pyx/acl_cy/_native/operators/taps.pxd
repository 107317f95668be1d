"""Which source pixels a resize blends into each output pixel, and by how much."""

from libc.math cimport fabs, nextafter

from acl_cy._native.core.layout cimport ceil_div
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.stencil cimport Axis, Taps


cdef enum Filter:
    POINT, LINEAR, CUBIC, BOX

cdef enum Mapping:  # ONNX's coordinate transformations.
    HALF_PIXEL, PYTORCH_HALF_PIXEL, ALIGN_CORNERS, ASYMMETRIC

cdef enum Snap:  # And its ways to choose the nearest pixel.
    ROUND_PREFER_FLOOR, ROUND_PREFER_CEIL, ROUND_DOWN, ROUND_UP

cdef enum Edge:  # What becomes of the weight of a tap outside the source.
    REPLICATE, EXCLUDE, BORDER


cdef struct Sampling:
    Filter filter
    Mapping mapping
    Snap snap
    Edge edge
    bint antialias
    double cubic   # Keys's coefficient.
    double border  # The value of a BORDER.


cdef struct Position:
    int64_t whole  # From -1.
    double part    # In [0, 1).


cdef inline Position position_of(Mapping mapping, int64_t i, int64_t length,
                                 int64_t outputs) noexcept nogil:
    """A ratio of integers, so that it is as exact at the end of a row as at its start."""
    cdef int64_t dividend = (2 * i + 1) * length - outputs, divisor = 2 * outputs
    if mapping == ASYMMETRIC or mapping != HALF_PIXEL and outputs == 1:
        dividend, divisor = i * length, outputs
    elif mapping == ALIGN_CORNERS:
        dividend, divisor = i * (length - 1), outputs - 1
    dividend += divisor
    return Position(dividend // divisor - 1, <double>(dividend % divisor) / divisor)


cdef inline void tabulate_nearest(int32_t* table, const Sampling* sampling, int64_t length,
                                  int64_t outputs) noexcept nogil:
    cdef double[4] thresholds = [0.5, nextafter(0.5, 0), 1, 0]  # For each Snap.
    cdef double threshold = thresholds[<int>sampling.snap]
    cdef Position at
    cdef int64_t i
    for i in range(outputs):
        at = position_of(sampling.mapping, i, length, outputs)
        table[i] = min(max(at.whole + (at.part > threshold), 0), length - 1)


cdef inline double stretch_of(const Sampling* sampling, int64_t length,
                              int64_t outputs) noexcept nogil:
    return max(<double>length / outputs, 1) if sampling.antialias else 1


cdef inline int64_t most_taps(const Sampling* sampling, int64_t length,
                              int64_t outputs) noexcept nogil:
    if length == outputs:
        return 1
    if sampling.filter == BOX:
        return min(ceil_div(length, outputs) + (length % outputs != 0), length)
    cdef int64_t support = 4 if sampling.filter == CUBIC else 2
    if sampling.antialias and length > outputs:
        support = support * length // outputs + 1
    return min(support, length)


cdef inline double response(const Sampling* sampling, double distance) noexcept nogil:
    cdef double a = sampling.cubic
    if sampling.filter == LINEAR:
        return max(1 - distance, 0)
    if distance < 1:
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1
    return a * (distance - 1) * (distance - 2) * (distance - 2) if distance < 2 else 0


cdef inline int64_t rounded_up(double positive) noexcept nogil:
    return <int64_t>positive + (<int64_t>positive < positive)


cdef inline void tabulate_blend(char* table, const Axis* axis, const Sampling* sampling,
                                int64_t outputs, DataType type, double gain,
                                double* weights) noexcept nogil:
    """Each entry's weights sum to `gain`. `weights` is room for one entry's."""
    cdef int64_t length = axis.length, i, j, low, high, first, last
    cdef double stretch = stretch_of(sampling, length, outputs), squeeze = 1 / stretch
    cdef double radius = stretch * (2 if sampling.filter == CUBIC else 1)
    cdef double weight, total, outside
    cdef Position at
    cdef Taps* taps
    for i in range(outputs):
        if sampling.filter == BOX or length == outputs:
            low, high = i * length // outputs, ((i + 1) * length - 1) // outputs
            at = Position(low, 0)
        else:
            at = position_of(sampling.mapping, i, length, outputs)
            low = at.whole + 1 - rounded_up(radius - at.part)
            high = at.whole - 1 + rounded_up(radius + at.part)
        first = max(low, 0)
        last = min(high, length - 1, first + axis.most - 1)
        for j in range(last + 1 - first):
            weights[j] = 0
        total = outside = 0
        for j in range(low, high + 1):
            if sampling.filter == BOX:
                weight = min((j + 1) * outputs, (i + 1) * length) - max(j * outputs, i * length)
            else:
                weight = response(sampling, fabs(j - at.whole - at.part) * squeeze)
            if 0 <= j < length or sampling.edge == REPLICATE:
                weights[min(max(j, first), last) - first] += weight
                total += weight
            elif sampling.edge == BORDER:
                outside += weight
        # A tap of no weight would still turn an infinity into a NaN.
        low = 0
        while weights[last - first] == 0:
            last -= 1
        while weights[low] == 0:
            low += 1
        total = gain / (total + outside)
        taps = <Taps*>(table + i * axis.pitch)
        taps[0] = Taps(first + low, last + 1 - first - low,
                       outside * total * sampling.border if outside else -0.0, 1)
        for j in range(taps.count):
            if type == F32:
                (<float*>(taps + 1))[j] = <float>(weights[low + j] * total)
            else:
                (<double*>(taps + 1))[j] = weights[low + j] * total
