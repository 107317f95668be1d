from libc.stdint cimport int64_t, uint8_t

cdef enum:
    SEGMENT = 16  # The bytes that one shuffle makes, and so the widest row.


cdef struct Strand:
    # The next `size` bytes of each row, from this far into the same row of a source.
    int source
    int size
    int64_t offset


cdef struct Term:
    # One load from a source, shuffled into place and ORed with the other terms.
    int source
    int64_t offset
    uint8_t picks[SEGMENT]


cdef struct Weave:
    # How packed, narrow rows are made from rows of other arrays. The caller fills these:
    int row_size
    int strand_count
    Strand strands[SEGMENT]
    int64_t pitches[SEGMENT]  # One for each source.
    # and `plan_weave` these:
    int term_count  # 0 if plain copies are faster.
    int rows        # In a segment.
    int lead        # Rows at the start and at the end that a segment would reach out of.
    int trail
    Term terms[SEGMENT]


cdef void plan_weave(Weave* weave) noexcept nogil
cdef void weave_rows(const Weave* weave, char* dst, const char** sources,
                     int64_t rows) noexcept nogil


cdef inline void clear_weave(Weave* weave) noexcept nogil:
    weave.row_size = 0
    weave.strand_count = 0


cdef inline void add_strand(Weave* weave, int source, int64_t pitch, int64_t offset,
                            int size) noexcept nogil:
    weave.strands[weave.strand_count] = Strand(source, size, offset)
    weave.pitches[source] = pitch
    weave.strand_count += 1
    weave.row_size += size
