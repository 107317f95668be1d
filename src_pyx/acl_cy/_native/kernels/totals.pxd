"""What the reduce engine's kernels work on: a tile of values, and a total for each set in it."""

from libc.stdint cimport int64_t

cdef enum:
    MAX_SETS = 512       # In a tile.
    MAX_ROWS_DOWN = 128  # In a tile whose sets are columns.
    MAX_WIDTH = 16384


cdef struct Tile:
    # Rows of adjacent, aligned values. Each row belongs to one set, or else each column does.
    char* start
    int64_t pitch
    int64_t width
    int64_t rows
    bint by_rows
    bint halves  # The values are float16, for float32 work. Only where each row is a set's.
    int64_t ahead  # Where to prefetch, from each value.


cdef union Column:
    double reals[MAX_SETS]
    int64_t integers[MAX_SETS]


cdef struct Totals:
    # Each kernel says what it keeps here. It may also write to the entries just past its sets, as
    # far as the end of a vector.
    Column main
    Column extra


cdef struct Scaling:
    # y = (x - center - residue) * scale, with one of each for each set, in the working type.
    char* centers
    char* residues
    char* scales
    double gain
