"""Narrow rows, several to a byte shuffle.

Picking channels, interleaving planes, joining columns, reversing and subsampling all make each
segment of the output from a few nearby segments of input, in a pattern that repeats.
"""

from libc.string cimport memset

from acl_cy._native.kernels.move cimport copy_items
from acl_cy.simd cimport *

cdef enum:
    NO_PICK = 255
    MAX_TERMS = 8
    # Loads take in the gaps between rows. A gap under a page lies in pages that the rows are in.
    MAX_PITCH = 2048


cdef bint plan_terms(Weave* weave) noexcept nogil:
    """Cover the bytes of a segment with loads, each starting at the lowest byte still wanted."""
    cdef int64_t offsets[SEGMENT]
    cdef int sources[SEGMENT]
    cdef int wanted = 0, row, i, byte, lowest
    cdef const Strand* strand
    cdef Term* term
    for row in range(SEGMENT // weave.row_size):
        for i in range(weave.strand_count):
            strand = &weave.strands[i]
            for byte in range(strand.size):
                sources[wanted] = strand.source
                offsets[wanted] = row * weave.pitches[strand.source] + strand.offset + byte
                wanted += 1

    cdef int copies = SEGMENT // weave.row_size * weave.strand_count
    while True:
        lowest = -1
        for i in range(wanted):
            if sources[i] >= 0 and (lowest < 0 or sources[i] == sources[lowest]
                                    and offsets[i] < offsets[lowest]):
                lowest = i
        if lowest < 0:
            return True
        if weave.term_count == min(MAX_TERMS, copies - 1):
            return False
        term = &weave.terms[weave.term_count]
        weave.term_count += 1
        term.source = sources[lowest]
        term.offset = offsets[lowest]
        memset(term.picks, NO_PICK, SEGMENT)
        for i in range(wanted):
            if sources[i] == term.source and offsets[i] - term.offset < SEGMENT:
                term.picks[i] = offsets[i] - term.offset
                sources[i] = -1


cdef void plan_weave(Weave* weave) noexcept nogil:
    cdef int64_t pitch
    cdef int i
    weave.term_count = 0
    weave.lead = 0
    weave.trail = 1  # A store that ends inside a row spills into it.
    for i in range(weave.strand_count):
        pitch = weave.pitches[weave.strands[i].source]
        if 0 < pitch <= MAX_PITCH:
            weave.trail = max(weave.trail, (SEGMENT - 2 + pitch) // pitch)
        elif 0 < -pitch <= MAX_PITCH:
            weave.lead = max(weave.lead, (SEGMENT - 2 - pitch) // -pitch)
        else:
            return
    if not plan_terms(weave):
        weave.term_count = 0


cdef inline void shuffle_segments(const Weave* weave, char* dst, const char** sources,
                                  int64_t segments, int terms) noexcept nogil:
    cdef const char* loads[MAX_TERMS]
    cdef int64_t advances[MAX_TERMS]
    cdef v16bytes picks[MAX_TERMS]
    cdef v16bytes segment
    cdef int64_t rows = SEGMENT // weave.row_size, filled = rows * weave.row_size, pitch
    cdef int t
    for t in range(terms):
        pitch = weave.pitches[weave.terms[t].source]
        loads[t] = sources[weave.terms[t].source] + weave.terms[t].offset + weave.lead * pitch
        advances[t] = rows * pitch
        picks[t] = simd_load16(weave.terms[t].picks)
    dst += weave.lead * weave.row_size
    for _ in range(segments):
        segment = simd_shuffle16(simd_load16(loads[0]), picks[0])
        simd_prefetch(loads[0] + 64 * advances[0])
        loads[0] += advances[0]
        for t in range(1, terms):
            segment |= simd_shuffle16(simd_load16(loads[t]), picks[t])
            loads[t] += advances[t]
        simd_store16(dst, segment)
        dst += filled


cdef void copy_strands(const Weave* weave, char* dst, const char** sources, int64_t start,
                       int64_t end) noexcept nogil:
    cdef const Strand* strand
    cdef int64_t pitch
    cdef int i
    dst += start * weave.row_size
    for i in range(weave.strand_count if start < end else 0):
        strand = &weave.strands[i]
        pitch = weave.pitches[strand.source]
        copy_items(dst, weave.row_size, sources[strand.source] + strand.offset + start * pitch,
                   pitch, end - start, strand.size, False)
        dst += strand.size


cdef void weave_rows(const Weave* weave, char* dst, const char** sources,
                     int64_t rows) noexcept nogil:
    cdef int64_t per_segment = SEGMENT // weave.row_size
    cdef int64_t segments = (rows - weave.lead - weave.trail) // per_segment
    if weave.term_count == 0 or segments <= 0:
        copy_strands(weave, dst, sources, 0, rows)
        return
    # With a constant count, the terms stay in registers.
    if weave.term_count == 1:
        shuffle_segments(weave, dst, sources, segments, 1)
    elif weave.term_count == 2:
        shuffle_segments(weave, dst, sources, segments, 2)
    elif weave.term_count == 3:
        shuffle_segments(weave, dst, sources, segments, 3)
    elif weave.term_count == 4:
        shuffle_segments(weave, dst, sources, segments, 4)
    else:
        shuffle_segments(weave, dst, sources, segments, weave.term_count)
    copy_strands(weave, dst, sources, 0, weave.lead)
    copy_strands(weave, dst, sources, weave.lead + segments * per_segment, rows)
