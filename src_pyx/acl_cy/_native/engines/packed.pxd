"""Small, packed tensors go straight to a kernel, since planning would be half the call.

The output must overlap no input.
"""

from libc.string cimport memcpy

from acl_cy._native.core.data_type cimport size_of
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.stages cimport Stages, lower_program
from acl_cy._native.engines.tile cimport Grid, transfer_tile
from acl_cy._native.engines.worker cimport Worker, start_worker
from acl_cy._native.kernels.convert cimport GROUP, Rows, convert_rows
from acl_cy._native.kernels.gather cimport Indices, gather_items
from acl_cy._native.kernels.move cimport Items
from acl_cy._native.plan.program cimport Instruction, Program, emit_conversion, init_program

cdef enum:
    SMALL = 4096  # Elements.


cdef inline void convert_packed(char* dst, DataType target, char* src, DataType source,
                                int64_t count, ConvertPolicy policy,
                                RoundingPolicy rounding) noexcept nogil:
    cdef Grid to = Grid(dst, size_of(target), 0, size_of(target))
    cdef Grid values = Grid(src, size_of(source), 0, size_of(source))
    cdef Instruction conversion
    cdef Program program
    cdef Stages stages
    cdef Worker worker
    cdef Rows run = Rows(max(count, GROUP), 1, 0, 0, False)
    init_program(&program, &conversion)
    emit_conversion(&program, source, target, policy, rounding)
    start_worker(&worker, False)
    lower_program(&stages, &program)
    if stages.count != 1:
        transfer_tile(&to, &values, count, 1, &program, &worker)
    elif count >= GROUP:
        convert_rows(dst, src, &run, stages.stages)
    else:
        memcpy(worker.scratch[0], src, count * values.size)
        convert_rows(worker.scratch[1], worker.scratch[0], &run, stages.stages)
        memcpy(dst, worker.scratch[1], count * to.size)


cdef inline bint suits_gather(int64_t rows, int64_t count, int64_t width) noexcept nogil:
    """For `count` items of `width` elements from each of `rows`. Many short rows suit a weave."""
    return 0 < <double>rows * count * width <= SMALL and count >= min(rows // 8, 8)


cdef inline bint gather_packed(char* dst, const char* table, const Indices* indices, int64_t rows,
                               int64_t size) noexcept nogil:
    """Items are `size` bytes. False, with the work part done, for an index outside [0, limit)."""
    cdef Items items = Items(dst, size, table, size, indices.count, size, False, rows,
                             indices.count * size, indices.limit * size)
    return gather_items(&items, indices)
