from acl_cy._native.core.errors cimport raise_status
from acl_cy._native.core.types cimport *
from acl_cy._native.engines.executor cimport execute
from acl_cy._native.plan.plan cimport Plan
from acl_cy._native.runtime.backend cimport Backend
from acl_cy._native.runtime.scheduler cimport ANY_THREADS

cdef enum:
    # Less work than this is over before another thread could have used the GIL.
    RELEASE_GIL_BYTES = 32 << 10


cdef inline int execute_on_host(Plan* plan, const TensorPack* pack, bint fresh_output,
                                Status* status, int max_threads=ANY_THREADS) except -1:
    if plan.work < RELEASE_GIL_BYTES:
        execute(plan, pack, fresh_output, max_threads, status)
    else:
        with nogil:
            execute(plan, pack, fresh_output, max_threads, status)
    return raise_status(status) if status.code else 0


cdef class HostBackend(Backend):
    pass
