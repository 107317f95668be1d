"""What an engine is given besides its step, and how it launches a kernel made from a Recipe."""

from cpython.object cimport PyObject

from acl_cy._native.cl.driver cimport Kernel
from acl_cy._native.cl.launch cimport Launch, Launcher, add_buffer
from acl_cy._native.cl.storage cimport Allocator, Storage
from acl_cy._native.cl.words cimport address_bits
from acl_cy._native.core.types cimport *
from acl_cy._native.plan.plan cimport View


cdef struct Job:
    PyObject** storages  # Each view's slot is an index into these, or COORDINATES.
    PyObject* allocator
    PyObject* constants  # A ConstantCache.
    bint rehearsal       # Only build the kernels: the storages are empty.

    # The rest is for one step.
    int64_t base_bits    # Its storages' bases, ORed.
    bint wide            # Offsets need 64 bits.
    bint in_place
    int narrowest_word
    PyObject* check      # Where to report a bad index.


cdef inline Storage storage_of(const Job* job, const View* view):
    return <Storage>job.storages[view.slot]


cdef inline Storage scratch(const Job* job, int64_t size):
    """Uninitialised memory, which may be dropped once the launches that use it are queued."""
    return (<Allocator>job.allocator).allocate_alone(0 if job.rehearsal else size)


cdef inline bint is_unaligned(const View* view, int rank, int64_t base_bits) noexcept:
    """Whether some element is not aligned to its size."""
    return (address_bits(view, rank) | base_bits) & (view.element_size - 1) != 0


cdef inline void start_launch(Launch* launch, const Job* job) noexcept:
    launch.wide = job.wide
    launch.repeatable = False
    launch.words = launch.buffer_count = 0


cdef inline void add_storage(Launch* launch, const Job* job, const View* view) noexcept:
    add_buffer(launch, (<Storage>job.storages[view.slot]).handle)


cdef inline int enqueue(Launcher launcher, const Job* job, Kernel kernel, Launch* launch,
                        int64_t items, int64_t group) except -1:
    """Launch `items`, rounded up to work-groups of exactly `group`."""
    return 0 if job.rehearsal else launcher.submit(kernel, launch, items, group, False)
