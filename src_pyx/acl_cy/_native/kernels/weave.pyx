"""Narrow rows, several to a byte shuffle.

Picking channels, interleaving planes, joining columns, reversing and subsampling all make each
segment of the output from a few nearby segments of input, in a pattern that repeats.
"""

from libc.stdint cimport INT64_MIN
from libc.string cimport memset

from acl_cy._native.kernels.move cimport copy_items
from acl_cy.simd cimport *

cdef extern from *:
    enum:
        SEGMENTS "(SIMD_BYTES / 16)"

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
    for row in range(weave.rows):
        for i in range(weave.strand_count):
            strand = &weave.strands[i]
            for byte in range(strand.size):
                sources[wanted] = strand.source
                offsets[wanted] = row * weave.pitches[strand.source] + strand.offset + byte
                wanted += 1

    cdef int copies = weave.rows * weave.strand_count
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


cdef void plan_margins(Weave* weave) noexcept nogil:
    """Count the rows that must come before and after a segment for it to stay among them."""
    cdef int64_t pitch, row_end, overrun
    cdef const Term* term
    cdef int t, i
    weave.lead = 0
    weave.trail = weave.rows * weave.row_size < SEGMENT  # A store spills into the next row.
    for t in range(weave.term_count):
        term = &weave.terms[t]
        pitch, row_end = weave.pitches[term.source], INT64_MIN
        for i in range(weave.strand_count):
            if weave.strands[i].source == term.source:
                row_end = max(row_end, weave.strands[i].offset + weave.strands[i].size)
        overrun = term.offset + SEGMENT - row_end - max(pitch, 0) * (weave.rows - 1)
        if overrun > 0 and pitch > 0:
            weave.trail = max(weave.trail, (overrun + pitch - 1) // pitch)
        elif overrun > 0:
            weave.lead = max(weave.lead, (overrun - pitch - 1) // -pitch)


cdef void plan_weave(Weave* weave) noexcept nogil:
    cdef int64_t pitch
    cdef int i
    weave.term_count = 0
    weave.rows = SEGMENT // weave.row_size
    for i in range(weave.strand_count):
        pitch = weave.pitches[weave.strands[i].source]
        if pitch == 0 or not -MAX_PITCH <= pitch <= MAX_PITCH:
            return
    if plan_terms(weave):
        plan_margins(weave)
    else:
        weave.term_count = 0


cdef inline void shuffle_vectors(const Weave* weave, char* dst, const char** sources, int64_t start,
                                 int64_t vectors, int terms) noexcept nogil:
    cdef const char* loads[MAX_TERMS]
    cdef int64_t gaps[MAX_TERMS]  # From one segment's load to the next one's.
    cdef vbytes picks[MAX_TERMS]
    cdef char segments[SIMD_BYTES]
    cdef vbytes v
    cdef int64_t filled = weave.rows * weave.row_size, pitch
    cdef int t, i
    for t in range(terms):
        pitch = weave.pitches[weave.terms[t].source]
        loads[t] = sources[weave.terms[t].source] + weave.terms[t].offset + start * pitch
        gaps[t] = weave.rows * pitch
        picks[t] = simd_load_segments(<const char*>&weave.terms[t].picks, 0)
    dst += start * weave.row_size
    for _ in range(vectors):
        simd_prefetch(loads[0] + 64 * gaps[0])
        v = simd_splat_u64(0)
        for t in range(terms):
            v |= simd_lookup(simd_load_segments(loads[t], gaps[t]), picks[t])
            loads[t] += SEGMENTS * gaps[t]
        if filled == SEGMENT:
            simd_store(dst, v)
        else:
            simd_store(segments, v)
            for i in range(SEGMENTS):
                simd_store16(dst + i * filled, simd_load16(segments + i * SEGMENT))
        dst += SEGMENTS * filled


cdef void shuffle_rows(const Weave* weave, char* dst, const char** sources, int64_t start,
                       int64_t vectors) noexcept nogil:
    """With a constant count, the terms stay in registers."""
    if weave.term_count == 1:
        shuffle_vectors(weave, dst, sources, start, vectors, 1)
    elif weave.term_count == 2:
        shuffle_vectors(weave, dst, sources, start, vectors, 2)
    elif weave.term_count == 3:
        shuffle_vectors(weave, dst, sources, start, vectors, 3)
    elif weave.term_count == 4:
        shuffle_vectors(weave, dst, sources, start, vectors, 4)
    else:
        shuffle_vectors(weave, dst, sources, start, vectors, weave.term_count)


cdef void copy_strands(const Weave* weave, char* dst, const char** sources, int64_t start,
                       int64_t end) noexcept nogil:
    cdef const Strand* strand
    cdef int64_t pitch
    cdef int i
    dst += start * weave.row_size
    for i in range(weave.strand_count):
        strand = &weave.strands[i]
        pitch = weave.pitches[strand.source]
        copy_items(dst, weave.row_size, sources[strand.source] + strand.offset + start * pitch,
                   pitch, end - start, strand.size, False)
        dst += strand.size


cdef void weave_rows(const Weave* weave, char* dst, const char** sources,
                     int64_t rows) noexcept nogil:
    cdef int64_t start = weave.lead, end = rows - weave.trail, per_vector = weave.rows * SEGMENTS
    if weave.term_count == 0 or end - start < per_vector:
        copy_strands(weave, dst, sources, 0, rows)
        return
    shuffle_rows(weave, dst, sources, start, (end - start) // per_vector)
    if (end - start) % per_vector:
        shuffle_rows(weave, dst, sources, end - per_vector, 1)
    if start:
        copy_strands(weave, dst, sources, 0, start)
    if end < rows:
        copy_strands(weave, dst, sources, end, rows)
