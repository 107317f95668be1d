"""The stable Cython interface. docs/native.md has examples, and the ABI policy.

Dimension 0 varies fastest: it is a NumPy array's last axis. All is reentrant. A function that
returns a StatusCode also leaves it in `status`, with a message, unless that is NULL. `threads` is
THIS_THREAD, ALL_THREADS or the most threads to use, within `acl_cy.get_num_threads()`.
"""

include "types.pxi"
include "kernel.pxi"
include "api.pxi"

# Cython looks this up when your module is imported, so a release with another ABI is refused.
cdef int ABI_VERSION_1

# Raise a failed status as the exception that Python's functions would. Only that takes the GIL.
cdef int check(const Status* status) except -1 nogil

# Views. They borrow their memory, so keep its owner alive.

# Of a NumPy array, with any strides and byte order. This alone needs the GIL.
cdef int view_array(TensorView* view, object array) except -1
# `data` is the first element. `strides` count bytes; NULL means packed.
cdef StatusCode view_memory(TensorView* view, void* data, DataType data_type, int rank,
                            const int64_t* sizes, const int64_t* strides,
                            Status* status) noexcept nogil
# One index of a dimension, which is dropped: an image of a batch, say. `part` may be `whole`.
cdef StatusCode view_index(TensorView* part, const TensorView* whole, int dimension, int64_t index,
                           Status* status) noexcept nogil
# The indices [start, end) of a dimension.
cdef StatusCode view_slice(TensorView* part, const TensorView* whole, int dimension, int64_t start,
                           int64_t end, Status* status) noexcept nogil
# Bytes from the start of the buffer to an element. Nothing is checked.
cdef int64_t element_offset(const TensorInfo* info, const Coordinates* at) noexcept nogil

# Windows.

# Each element once.
cdef Window max_window(const TensorShape* shape) noexcept nogil
cdef int64_t num_iterations(const Window* window) noexcept nogil
# Share `index` of `count` nearly equal ones.
cdef StatusCode split_window(Window* part, const Window* whole, int dimension, int64_t index,
                             int64_t count, Status* status) noexcept nogil
# Each returns whether there is such an iteration. Dimension 0 moves fastest.
cdef bint first_position(Coordinates* at, const Window* window) noexcept nogil
cdef bint next_position(Coordinates* at, const Window* window) noexcept nogil

# The scheduler. The `thread` that it passes on is below `thread_budget()`.

cdef int thread_budget() noexcept nogil
# Tasks 0 to `count` - 1, which would take one thread about `nanoseconds` in all.
cdef StatusCode parallel_for(Task task, void* context, int64_t count, int64_t nanoseconds,
                             int threads, Status* status) noexcept nogil
# A kernel, on parts of a window that is cut along `dimension`. View i is in slot i of its pack.
cdef StatusCode run_kernel(KernelFunction kernel, const Window* window, int dimension,
                           const TensorView* views, int64_t count, const void* parameters,
                           int threads, Status* status) noexcept nogil

# Operators. `dst` has the result's shape, may overlap an input, and is untouched after a failure.

cdef StatusCode cast(const TensorView* src, const TensorView* dst, ConvertPolicy policy,
                     RoundingPolicy rounding, int threads, Status* status) noexcept nogil
cdef StatusCode gather(const TensorView* src, const TensorView* indices, const TensorView* dst,
                       int axis, int threads, Status* status) noexcept nogil
cdef StatusCode concatenate(const TensorView* inputs, int64_t count, const TensorView* dst,
                            int axis, int threads, Status* status) noexcept nogil
# The inputs broadcast. A `dst` of a wider type widens the sum.
cdef StatusCode add(const TensorView* a, const TensorView* b, const TensorView* dst,
                    ConvertPolicy policy, int threads, Status* status) noexcept nogil
