from acl_cy._native.core.types cimport *
from acl_cy._native.plan.stencil cimport Fold


cdef struct Folding:
    # Output row i folds the source rows that entry i of a table names, column by column.
    Fold fold
    DataType source   # If values are folded in F32, either the source or the target may have
    DataType working  # another type.
    DataType target
    const char* table
    int64_t table_pitch
    int64_t count
    int64_t width     # A vector of the working type at least.
    int64_t dst_pitch
    int64_t src_pitch
    int64_t tap_pitch
    int64_t layers    # The same taps again, each time this much further on. A BLEND has one.
    int64_t layer_pitch
    int64_t ahead     # How far along its row each load prefetches.
    # Unless NULL, column j is divided by the entry's divisor times divisors[j % BAND]. There are
    # 2 * BAND, of the working type.
    const char* divisors
    bint roots


cdef struct Contest:
    # Each of `count` pixels holds, for each channel, the largest value so far and where that was.
    char* largest
    int32_t* places
    DataType working
    const char* table
    int64_t count
    int64_t channels
    int64_t dilation


cdef struct Shuffle:
    # 16 bytes of an output row, from 16 of an input row.
    unsigned char picks[16]
    int32_t dst
    int32_t src


cdef struct Pairs:
    # The four taps of each byte of an output row. In two rows, a left one and then a right one.
    const char* upper
    const char* lower
    float top, bottom  # The weights, none of them negative.
    const float* left
    const float* right
    int64_t width  # A vector of bytes at least.


cdef int BAND  # The columns that are folded together.

cdef bint can_convert(DataType type) noexcept nogil
cdef void fold_rows(char* dst, const char* src, const Folding* folding) noexcept nogil
cdef void challenge(const Contest* contest, const char* row, int32_t place,
                    bint is_first) noexcept nogil
cdef void shuffle_row(char* dst, const char* src, const Shuffle* shuffles,
                      int64_t count, int64_t ahead) noexcept nogil
cdef void blend_pairs(char* dst, const Pairs* pairs) noexcept nogil
