"""The table behind the C API's handles. The GIL guards it: no change to it runs Python code.

A handle is a tag, a generation and an index. No address has the tag, and each reuse of an index
takes the next generation, so a handle is never given out twice.
"""

cdef uint64_t TAG = 0xAC00_0000_0000_0000ULL
cdef uint64_t INDEX_MASK = 0x0000_0000_0FFF_FFFFULL
cdef uint64_t GENERATION_MASK = 0x00FF_FFFF_F000_0000ULL

cdef list handles = []  # By index: the handle in use, or else the next one to give out,
cdef list targets = []  # and its object, or else None.
cdef list vacancies = []


cdef uint64_t add(object target) except 0:
    cdef uint64_t index = len(handles)
    if vacancies:
        index = vacancies.pop()
    elif index > INDEX_MASK:
        raise MemoryError(f"{index} handles are in use, which is the limit")
    else:
        targets.append(None)
        handles.append(TAG | index)
    targets[index] = target
    return handles[index]


cdef object find(uint64_t handle, type kind, str argument):
    cdef Py_ssize_t index = handle & INDEX_MASK
    target = targets[index] if index < len(handles) and handle == <uint64_t>handles[index] else None
    if isinstance(target, kind):
        return target
    if target is not None:
        found = f"an {target.KIND}"
    else:
        found = "destroyed, or was never a handle" if handle else "null"
    raise ValueError(f"{argument} is {found}; it must be a live {kind.KIND}")


cdef object remove(uint64_t handle, type kind, str argument):
    """Returns the object."""
    target = find(handle, kind, argument)
    cdef Py_ssize_t index = handle & INDEX_MASK
    targets[index] = None
    if handle & GENERATION_MASK != GENERATION_MASK:  # Else the index retires.
        handles[index] = handle + INDEX_MASK + 1
        vacancies.append(index)
    return target
