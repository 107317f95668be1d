"""The parameters of RESIZE and POOL steps: each output pixel folds a window of input pixels.

The step's shape and its views have the five dimensions named below. A window is a run of taps along
each of X, Y and Z, which a table for that axis lists. It is folded along Z and Y first, then along
X, tap by tap and with no fused multiply-add, so that every backend gets the same bits.
"""

from acl_cy._native.core.layout cimport magnitude
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport Step
from acl_cy._native.plan.program cimport MAX_INSTRUCTIONS, Instruction, Program

cdef enum:
    CHANNEL, X, Y, Z, BATCH, IMAGE_RANK

cdef enum:
    # The operands. A CROP has no tables. It has, for each image of the output,
    SOURCE = 0
    TABLES = 1
    BOXES = 1   # four floats: top, left, bottom and right, as fractions of the source;
    IMAGES = 2  # and an int32: which image of the source. Both are packed in the WORKSPACE.


cdef enum Fold:
    BLEND    # bias + the sum of weight * value
    SUM      # The sum, over the product of the axes' divisors.
    SQUARES  # The square root of the same, for the values' squares.
    LARGEST  # NaN if there is one.
    WHERE    # The int32 (z * height + y) * width + x of the first largest value, or the first NaN.
    NEAREST  # The bytes of the one tap. Its tables hold only each `first`.
    CROP     # A BLEND, with the taps that `box_position` gives.


cdef struct Taps:
    # One output's entry in a table. In a BLEND, `count` weights of the working type follow it.
    int32_t first
    int32_t count
    float bias
    float divisor


cdef struct Axis:
    int64_t length  # The source's.
    int64_t table   # Bytes from TABLES to the first entry,
    int64_t pitch   # and from one entry to the next.
    int64_t most    # Taps in any entry.
    int64_t dilation
    bint is_kept    # Each output's only tap is the input at the same place.


cdef struct Stencil:
    Fold fold
    Axis axes[IMAGE_RANK]  # Those of X, Y and Z.
    DataType working       # F32 or F64; or U8 or S8, for LARGEST.
    Program load           # From the source's type to the working type,
    Program store          # and from what the fold gives to the destination's.
    Instruction room[2][MAX_INSTRUCTIONS]
    float fill             # For a CROP: the value outside the source,
    bint snaps             # and whether positions round to a pixel, halves upward.


cdef inline const Taps* taps_at(const char* table, int64_t pitch, int64_t i) noexcept nogil:
    return <const Taps*>(table + i * pitch)


cdef inline bint is_interleaved(const Step* step) noexcept nogil:
    """Whether a source pixel's channels lie closer together than its neighbours do."""
    cdef const int64_t* strides = &step.operands[<int>SOURCE].strides.bytes[0]
    return step.shape.sizes[<int>CHANNEL] > 1 and (magnitude(strides[<int>CHANNEL])
                                                   <= magnitude(strides[<int>X]))


cdef inline float box_position(float start, float end, int64_t length, int64_t i,
                               int64_t count) noexcept nogil:
    """Where in the source sample `i` of a box's `count` is. Rounding never takes it past an end."""
    start *= <float>(length - 1)
    end *= <float>(length - 1)
    if count == 1:
        return (start + end) * <float>0.5
    cdef float position = start + (end - start) * <float>i / <float>(count - 1)
    cdef bint is_past = position > end if start < end else position < end
    return end if is_past or i == count - 1 else position
