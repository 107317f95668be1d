"""All of the Cython API, thinly wrapped for test_cython_api.py."""

from libc.stdint cimport uintptr_t
from libc.stdio cimport snprintf
from libc.stdlib cimport calloc, free

from acl_cy.api cimport *

include "manual.pxi"

cdef extern from "<pthread.h>" nogil:
    uintptr_t pthread_self()


cdef class View:
    """A view of an array, with some of its fields then overwritten."""

    cdef TensorView value
    cdef object owner
    cdef float scale

    def __init__(self, array, **fields):
        self.owner = array
        view_array(&self.value, array)
        cdef TensorInfo* info = &self.value.info
        info.shape.rank = fields.get("rank", info.shape.rank)
        info.data_type = <DataType><int>fields.get("data_type", <int>info.data_type)
        info.element_size = fields.get("element_size", info.element_size)
        info.quantization.scale_count = fields.get("scale_count", 0)
        self.value.buffer = <void*><uintptr_t>fields.get("buffer", <uintptr_t>self.value.buffer)
        for d, size in enumerate(fields.get("sizes", ())):
            info.shape.sizes[d] = size
        for d, stride in enumerate(fields.get("strides", ())):
            info.strides.bytes[d] = stride
        if "scale" in fields:
            self.scale = fields["scale"]
            info.quantization.scales, info.quantization.scale_count = &self.scale, 1

    def of_memory(self, int data_type, int rank, sizes, strides=None):
        cdef int64_t[2] c_sizes = sizes, c_strides = list(strides or sizes)
        cdef Status status
        view_memory(&self.value, self.value.buffer, <DataType>data_type, rank, c_sizes,
                    &c_strides[0] if strides else NULL, &status)
        check(&status)
        return self

    def index(self, int dimension, int64_t index):
        cdef Status status
        view_index(&self.value, &self.value, dimension, index, &status)
        check(&status)
        return self

    def slice(self, int dimension, int64_t start, int64_t end):
        cdef Status status
        view_slice(&self.value, &self.value, dimension, start, end, &status)
        check(&status)
        return self


cdef TensorView* at(View view) noexcept:
    return NULL if view is None else &view.value


def call_cast(View src, View dst, int policy=SATURATE, int rounding=TO_ZERO, int threads=1):
    cdef TensorView* source = at(src)
    cdef TensorView* target = at(dst)
    cdef Status status
    with nogil:
        cast(source, target, <ConvertPolicy>policy, <RoundingPolicy>rounding, threads, &status)
        check(&status)


def cast_without_status(View src, View dst):
    return <int>cast(at(src), at(dst), SATURATE, TO_ZERO, THIS_THREAD, NULL)


def call_gather(View src, View indices, View dst, int axis, int threads=1):
    cdef Status status
    gather(at(src), at(indices), at(dst), axis, threads, &status)
    check(&status)


def call_add(View a, View b, View dst, int policy):
    cdef Status status
    add(at(a), at(b), at(dst), <ConvertPolicy>policy, 1, &status)
    check(&status)


def call_concatenate(list inputs, View dst, int axis, int threads=1, count=None):
    cdef TensorView* views = <TensorView*>calloc(len(inputs) + 1, sizeof(TensorView))
    cdef Status status
    for i in range(len(inputs)):
        views[i] = at(inputs[i])[0]
    concatenate(views, len(inputs) if count is None else count, at(dst), axis, threads, &status)
    free(views)
    check(&status)


cdef Window window_of(View view, dims):
    cdef Window window = max_window(&view.value.info.shape)
    for d, (start, end, step) in enumerate(dims):
        window.dims[d] = Dimension(start, end, step)
    return window


def walk(View view, dims=(), split=None):
    """The number of iterations, and the byte offset of each."""
    cdef Window window = window_of(view, dims)
    cdef Coordinates position
    cdef Status status
    if split:
        split_window(&window, &window, split[0], split[1], split[2], &status)
        check(&status)
    offsets = []
    more = first_position(&position, &window)
    while more:
        offsets.append(element_offset(&view.value.info, &position))
        more = next_position(&position, &window)
    return num_iterations(&window), offsets


cdef void sign(void* context, int64_t index, int thread) noexcept nogil:
    (<uintptr_t*>context)[index] += pthread_self() if thread < thread_budget() else 0


def sign_all(View view, int threads):
    """Add the id of its task's thread to each element."""
    cdef Status status
    with nogil:
        parallel_for(sign, view.value.buffer, view.value.info.shape.sizes[0], 10**9, threads,
                     &status)
    check(&status)


cdef StatusCode count_visits(const Window* window, const TensorPack* tensors,
                             const TensorInfo* infos, const void* parameters, int thread,
                             Status* status) noexcept nogil:
    cdef Coordinates position
    cdef int64_t* visits
    cdef bint more = first_position(&position, window)
    while more:
        visits = <int64_t*>(<char*>tensors.entries[0].buffer + element_offset(infos, &position))
        if visits[0] < 0:
            snprintf(status.message, MESSAGE_BYTES, "found %d", <int>visits[0])
            return BAD_INDEX
        visits[0] += (<const int*>parameters)[0]
        more = next_position(&position, window)
    return OK


def visit(View view, int amount, int dimension, int threads, dims=()):
    cdef Window window = window_of(view, dims)
    cdef Status status
    with nogil:
        run_kernel(count_visits, &window, dimension, &view.value, 1, &amount, threads, &status)
    check(&status)
