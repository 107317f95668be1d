from acl_cy._native.core.types cimport *


cdef enum Operation:
    PLAIN         # Integers wrap, floats truncate and clamp to integers, and floats round to even.
    CLAMP         # Integer to integer.
    NEAREST       # Float to integer, half to even.
    TO_ODD        # float64 to float32, or a 64-bit integer to float64, fit to be rounded again.
    NONZERO       # An unsigned integer to 0 or 1: a uint8, or from a uint8 any type.
    NONZERO_REAL  # The same, for the bits of a float.
    SWAP          # The bytes of an unsigned integer.
    FROM_F16      # These four are between float32 and the bits of a 16-bit float.
    TO_F16
    FROM_BF16
    TO_BF16
    FROM_STEPS    # Dequantize an 8- or 16-bit integer to float32,
    TO_STEPS      # and quantize.


cdef struct Stage:
    Operation operation
    DataType source  # Both are types that C has.
    DataType target
    float scale
    int32_t zero_point


cdef struct Rows:
    # Contiguous runs of `width` elements. Source and target must not overlap.
    int64_t width  # At least GROUP.
    int64_t count
    int64_t dst_pitch
    int64_t src_pitch
    bint streams  # Write past the caches.


cdef int GROUP

cdef void convert_rows(char* dst, const char* src, const Rows* rows,
                       const Stage* stage) noexcept nogil
