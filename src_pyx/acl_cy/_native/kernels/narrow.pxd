from libc.stdint cimport int64_t


cdef void part_fields(char* planes, const char* records, int64_t count, int fields,
                      int size) noexcept nogil
cdef void join_fields(char* records, const char* planes, int64_t count, int fields) noexcept nogil


cdef inline bint is_narrow(int64_t fields, int64_t size) noexcept nogil:
    return 2 <= fields <= 4 and size <= 4
