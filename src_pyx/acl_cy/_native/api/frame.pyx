"""The frame of a call through the Cython API. Users fill views by hand, so no field is trusted."""

from libc.stdint cimport INT32_MAX, INT64_MIN
from libc.stdlib cimport free, malloc

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.errors cimport shape_text
from acl_cy._native.core.layout cimport clear_info, magnitude
from acl_cy._native.engines.executor cimport execute
from acl_cy._native.operators.rules cimport product_overflows
from acl_cy._native.plan.plan cimport release_plan

cdef extern from * nogil:
    bint sum_overflows "__builtin_add_overflow"(int64_t a, int64_t b, int64_t* total)


cdef inline bint has_whole_values(const TensorInfo* info) noexcept nogil:
    """An element is one value, or several in the host's byte order."""
    cdef int size = size_of(info.data_type)
    if size == 0 or info.element_size == size:
        return info.element_size >= 0
    return info.element_size > size and info.element_size % size == 0 and not info.byte_swapped


cdef inline bint is_list(const void* items, int32_t count) noexcept nogil:
    return count == 0 or count > 0 and items != NULL


cdef StatusCode require_view(const char* name, const char* argument, const TensorView* view,
                             Status* status) noexcept nogil:
    if view == NULL:
        return fail(status, BAD_VALUE, "%s: %s is NULL; it must be a view", name, argument)
    cdef const TensorInfo* info = &view.info
    if not 0 <= info.shape.rank <= MAX_DIMS:
        return fail(status, BAD_VALUE, "%s: %s has rank %d; it must be from 0 to %d", name,
                    argument, info.shape.rank, MAX_DIMS)
    if not UNKNOWN < info.data_type < DATA_TYPE_COUNT:
        return fail(status, BAD_TYPE, "%s: %s has data type %d; it must be a known DataType", name,
                    argument, <int>info.data_type)
    if not has_whole_values(info):
        return fail(status, BAD_TYPE, "%s: %s has an element_size of %lld; a value of its type "
                    "takes %d bytes", name, argument, <long long>info.element_size,
                    size_of(info.data_type))
    if not (is_list(info.quantization.scales, info.quantization.scale_count)
            and is_list(info.quantization.offsets, info.quantization.offset_count)):
        return fail(status, BAD_VALUE, "%s: the quantization of %s has a negative count or a NULL "
                    "list; zero it if there is none", name, argument)

    cdef int64_t total = max(info.element_size, 1), reach = total, size, stride, length
    cdef bint empty = False
    cdef int d
    for d in range(info.shape.rank):
        size, stride = info.shape.sizes[d], info.strides.bytes[d]
        if size < 0:
            return fail(status, BAD_VALUE, "%s: %s has shape %s; sizes cannot be negative", name,
                        argument, shape_text(status, &info.shape).chars)
        empty |= size == 0
        if size > 1 and (product_overflows(total, size, &total) or stride == INT64_MIN
                         or product_overflows(magnitude(stride), size, &length)
                         or sum_overflows(reach, length, &reach)):
            return fail(status, BAD_VALUE, "%s: %s, of shape %s, spans more bytes than can be "
                        "addressed", name, argument, shape_text(status, &info.shape).chars)
    if view.buffer == NULL and not empty:
        return fail(status, BAD_VALUE, "%s: %s has elements, but its buffer is NULL", name,
                    argument)
    return OK


cdef StatusCode add_view(Frame* frame, const TensorView* view, int slot,
                         const char* argument) noexcept nogil:
    if require_view(frame.plan.name, argument, view, frame.status):
        return frame.status.code
    cdef TensorInfo* info = &frame.infos[frame.pack.count]
    cdef int d
    clear_info(info, view.info.data_type, view.info.element_size)
    info.shape.rank = view.info.shape.rank
    for d in range(info.shape.rank):
        info.shape.sizes[d] = view.info.shape.sizes[d]
        info.strides.bytes[d] = view.info.strides.bytes[d]
    info.offset = view.info.offset
    info.byte_swapped = view.info.byte_swapped != 0
    info.quantization = view.info.quantization
    frame.pack.entries[frame.pack.count] = PackEntry(view.buffer, slot, view.is_const)
    frame.pack.count += 1
    return OK


cdef StatusCode add_list(Frame* frame, const TensorView* views, int64_t count, int first_slot,
                         const char* argument) noexcept nogil:
    """A list comes first in its frame, and leaves room for one more view."""
    cdef void* room
    cdef int64_t i
    if not 0 <= count <= INT32_MAX - first_slot:
        return fail(frame.status, BAD_VALUE, "%s: count is %lld; it must be from 0 to %d",
                    frame.plan.name, <long long>count, INT32_MAX - first_slot)
    if count > INLINE_PIECES:
        room = malloc((count + 1) * (sizeof(TensorInfo) + sizeof(PackEntry)))
        if room == NULL:
            return fail(frame.status, NO_MEMORY, "%s: no memory to describe %lld views",
                        frame.plan.name, <long long>count)
        frame.infos = <TensorInfo*>room
        frame.pack.entries = <PackEntry*>(frame.infos + count + 1)
    for i in range(count):
        if add_view(frame, &views[i], first_slot + i, argument):
            break
    return frame.status.code


cdef StatusCode run(Frame* frame) noexcept nogil:
    """Run the plan, unless something has failed, and end the frame. The last view is the output."""
    if frame.status.code == OK:
        frame.plan.infos, frame.plan.input_count = frame.infos, frame.pack.count - 1
        execute(&frame.plan, &frame.pack, False, frame.threads, frame.status)
    return end(frame)


cdef StatusCode end(Frame* frame) noexcept nogil:
    release_plan(&frame.plan)
    if frame.infos != frame.inline_infos:
        free(frame.infos)
    return frame.status.code
