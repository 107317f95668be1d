"""Bytes that kernels only read, kept on the device so that a repeated call uploads nothing."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize

cdef enum:
    MAX_ENTRIES = 256
    MAX_BYTES = 16 << 20


@cython.final
cdef class ConstantCache:
    """`start_upload(content)` gives a Storage and whatever its upload needs kept alive."""

    def __cinit__(self, start_upload):
        self.start_upload = start_upload
        self.uploads = {}  # By content, least recently used first.

    def __len__(self):
        return len(self.uploads)

    cdef Storage find(self, const void* constants, int64_t size):
        content = PyBytes_FromStringAndSize(<const char*>constants, size)
        upload = self.uploads.pop(content, None)
        if upload is None:
            upload = self.start_upload(content)
            self.upload_count += 1
            make_room(self.uploads, size)
        self.uploads[content] = upload
        return <Storage>(<tuple>upload)[0]


cdef int make_room(dict uploads, int64_t size) except -1:
    cdef list contents = list(uploads)
    size += sum(map(len, contents))
    for content in contents:
        if len(uploads) < MAX_ENTRIES and size <= MAX_BYTES:
            break
        size -= len(content)
        uploads.pop(content, None)
    return 0
