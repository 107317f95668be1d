from acl_cy._native.core.types cimport *
from acl_cy._native.engines.tile cimport Grid
from acl_cy._native.engines.worker cimport Worker
from acl_cy._native.plan.plan cimport Step, View


cdef void widen_indices(int64_t* dst, const View* view, const Grid* src, int64_t width,
                        int64_t rows, ConvertPolicy policy, Worker* worker) noexcept nogil
cdef StatusCode report_index(const char* name, const View* indices, int64_t index, int64_t limit,
                             Status* status) noexcept nogil
cdef StatusCode check_indices(const char* name, const Step* step, int max_threads,
                              Status* status) noexcept nogil
cdef StatusCode run_index(const char* name, const Step* step, bint fresh_output, int max_threads,
                          Status* status) noexcept nogil
