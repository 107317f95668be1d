"""What one thread has to itself while it works: a fixed scratch area, on its stack."""

from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memcpy

from acl_cy._native.kernels.move cimport LINE, finish_streaming, stream_lines
from acl_cy._native.kernels.weave cimport Weave

cdef enum:
    SCRATCH_BYTES = 4096  # Two blocks of this size carry values from stage to stage.
    STREAM_BYTES = 4096   # The largest tile that can be streamed.
    INDEX_CHUNK = 1024


cdef struct Stream:
    # Collects consecutive tiles of an output, however they are aligned, into whole cache lines.
    char* buffer
    char* line     # Where the buffer's first byte belongs.
    int64_t start  # The buffer's bytes from `start` to `end` are waiting.
    int64_t end


cdef struct WeaveKey:
    int64_t step, pitch, width, size


cdef struct Worker:
    char* scratch[2]
    bint streams  # Whether kernels write long runs past the caches.
    Stream stream
    Weave weave
    WeaveKey woven  # The layout that `weave` was last planned for.
    const char* resolved_from  # The indices that `indices` holds.
    int64_t resolved_count
    int64_t indices[INDEX_CHUNK]
    char memory[2 * SCRATCH_BYTES + STREAM_BYTES + 3 * LINE]


cdef inline void start_worker(Worker* worker, bint streams) noexcept nogil:
    cdef char* memory = worker.memory
    memory += -<uintptr_t>memory % LINE
    worker.scratch[0] = memory
    worker.scratch[1] = memory + SCRATCH_BYTES
    worker.stream = Stream(memory + 2 * SCRATCH_BYTES, NULL, 0, 0)
    worker.streams = streams
    worker.woven.size = 0
    worker.resolved_from = NULL


cdef inline void finish_worker(Worker* worker) noexcept nogil:
    write_leftover(&worker.stream)
    if worker.streams or worker.stream.line:
        finish_streaming()


cdef inline void write_leftover(Stream* stream) noexcept nogil:
    if stream.end > stream.start:
        memcpy(stream.line + stream.start, stream.buffer + stream.start, stream.end - stream.start)


cdef inline char* open_stream(Stream* stream, char* dst) noexcept nogil:
    """Where to write the tile that belongs at `dst`."""
    if <uintptr_t>dst != <uintptr_t>stream.line + stream.end:
        write_leftover(stream)
        stream.start = stream.end = <uintptr_t>dst % LINE
        stream.line = dst - stream.start
    return stream.buffer + stream.end


cdef inline void commit_stream(Stream* stream, int64_t size) noexcept nogil:
    stream.end += size
    cdef int64_t whole = stream.end & -LINE, first = 0
    if whole == 0:
        return
    if stream.start:  # The rest of that line is someone else's.
        first = LINE
        memcpy(stream.line + stream.start, stream.buffer + stream.start, LINE - stream.start)
    stream_lines(stream.line + first, stream.buffer + first, (whole - first) // LINE)
    memcpy(stream.buffer, stream.buffer + whole, LINE)
    stream.line += whole
    stream.start = 0
    stream.end -= whole
