"""The one parallel loop, and the decision of how many threads it gets.

One loop at a time has the team; other callers work alone meanwhile. So any number of Python threads
share one budget, and no lock exists that a fork could leave held.
"""

import numbers

from acl_cy._threads import default_threads, is_forked_child, is_setting_malformed

from cython.parallel cimport prange
from libc.string cimport memset
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

cdef extern from *:
    """
    #ifdef _OPENMP
    #include <omp.h>
    #define HAS_OPENMP 1
    #else
    #define HAS_OPENMP 0
    #define omp_get_max_threads() 1
    #define omp_in_parallel() 0
    #endif
    #ifdef KMP_VERSION_MAJOR
    #define IS_LLVM_OPENMP 1
    #else
    #define IS_LLVM_OPENMP 0
    #endif
    #define atomic_add(target, value) __atomic_fetch_add(target, value, __ATOMIC_ACQ_REL)
    #define atomic_swap(target, value) __atomic_exchange_n(target, value, __ATOMIC_ACQ_REL)
    #define atomic_read(target) __atomic_load_n(target, __ATOMIC_RELAXED)
    """
    bint HAS_OPENMP, IS_LLVM_OPENMP
    void prefetch "__builtin_prefetch"(const void* address) nogil
    int omp_get_max_threads() nogil
    bint omp_in_parallel() nogil
    int64_t atomic_add(int64_t* target, int64_t value) nogil
    int64_t atomic_swap(int64_t* target, int64_t value) nogil
    int64_t atomic_read(int64_t* target) nogil

cdef extern from "<fenv.h>" nogil:
    ctypedef struct fenv_t:
        pass
    int fegetenv(fenv_t* environment)
    int fesetenv(const fenv_t* environment)

cdef extern from "<pthread.h>":
    int pthread_atfork(void (*prepare)() noexcept nogil, void (*parent)() noexcept nogil,
                       void (*child)() noexcept nogil)

cdef enum:
    MAX_THREADS = 256
    # Times are in nanoseconds.
    TEAM_COST = 3_000           # Starting and joining workers that are spinning,
    MEMBER_COST = 250           # plus this for each of them.
    WAKE_COST = 250_000         # Work that repays waking them, once they sleep.
    SPIN_TIME = 1_000_000       # Workers spin for longer than this after a loop.
    STALL = 1_000_000           # A wait this long means that a worker has lost its core.
    STALL_PENALTY = 20          # Working alone for this many stalls' time hides their cost.
    SMALL_DEBT = 250_000_000
    MAX_DEBT = 1_000_000_000


cdef struct Share:
    # One thread's tasks, alone on a pair of cache lines.
    int64_t next
    int64_t end
    int64_t busy  # How long the thread spent in tasks, if they are long ones.
    char padding[104]


cdef struct Team:
    int64_t taken
    int64_t lone_callers  # Threads that are doing parallel-sized work alone.
    int64_t last_wanted   # When work last came that a spinning team would have repaid.
    int64_t last_stall
    int64_t stalls_in_a_row
    int64_t in_debt_until
    int64_t alone_until
    Share shares[MAX_THREADS]


cdef Team team
cdef bint forked = is_forked_child()
# LLVM's runtime ends the process when it is first called with a setting that it cannot read.
cdef bint unusable = IS_LLVM_OPENMP and is_setting_malformed()
cdef int automatic
cdef int chosen = 0
cdef int openmp_limit_when_chosen = 0
automatic, automatic_reason = default_threads(MAX_THREADS)


cdef void after_fork() noexcept nogil:
    # The child has none of the workers, and OpenMP would wait for them for ever.
    global forked
    forked = True
    memset(&team, 0, sizeof(Team))


pthread_atfork(NULL, NULL, after_fork)


cdef inline int64_t now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec * 1_000_000_000 + time.tv_nsec


cdef int thread_budget() noexcept nogil:
    if forked or unusable or not HAS_OPENMP:
        return 1
    cdef int limit = omp_get_max_threads()  # What threadpoolctl sets.
    if not chosen:
        return min(automatic, limit)
    return chosen if limit >= openmp_limit_when_chosen else min(chosen, limit)


cdef bint claim_team(int size, int64_t nanoseconds) noexcept nogil:
    if size < 2 or nanoseconds < 2 * (TEAM_COST + size * MEMBER_COST) or omp_in_parallel():
        return False
    cdef int64_t time = now()
    cdef bint in_a_series = time - atomic_swap(&team.last_wanted, time) < SPIN_TIME
    if not in_a_series and nanoseconds < WAKE_COST:
        return False
    # Work that is long beside a stall gains from the team even so.
    if time < atomic_read(&team.alone_until) and nanoseconds < 2 * atomic_read(&team.last_stall):
        return False
    return atomic_read(&team.lone_callers) < size - 1 and not atomic_swap(&team.taken, True)


cdef inline void work(Task task, void* context, int thread, int workers) noexcept nogil:
    """Do this thread's share, which it had in its cache last time, and then help the others."""
    cdef Share* share
    cdef int64_t index
    cdef int turn
    for turn in range(workers):
        share = &team.shares[(thread + turn) % workers]
        # An owner is about to take its last task anyway, and has that one's data.
        while atomic_read(&share.next) < share.end - (turn > 0):
            index = atomic_add(&share.next, 1)
            if index < share.end:
                task(context, index, thread)


cdef inline void work_as_caller(Task task, void* context, int thread, int workers,
                                const fenv_t* callers) noexcept nogil:
    """If the caller flushes subnormals, so must the workers, or results would vary by chance."""
    cdef fenv_t own
    if thread:
        prefetch(context)  # The caller has just written it.
        fegetenv(&own)
        fesetenv(callers)
    work(task, context, thread, workers)
    if thread:
        fesetenv(&own)


cdef void note_stall(int64_t time, int64_t wait) noexcept nogil:
    """Each stall runs up a debt of time to work alone, which passing time pays off.

    A small debt is let stand: a page fault causes one, and so does waking on the caller's core.
    """
    team.stalls_in_a_row += 1
    atomic_swap(&team.last_stall, wait)
    team.in_debt_until = min(max(team.in_debt_until, time) + wait * STALL_PENALTY, time + MAX_DEBT)
    if team.in_debt_until - time > SMALL_DEBT or team.stalls_in_a_row >= 3:
        atomic_swap(&team.alone_until, max(team.in_debt_until, time + SMALL_DEBT))


cdef void run_team(Task task, void* context, int64_t count, bint long_tasks, int size,
                   int workers) noexcept nogil:
    cdef int64_t started = now(), caller_done = started
    cdef int64_t* finish = &caller_done
    cdef fenv_t environment
    cdef int thread
    fegetenv(&environment)
    for thread in range(workers):
        team.shares[thread].next = count * thread // workers
        team.shares[thread].end = count * (thread + 1) // workers

    # The team keeps its size when fewer work: OpenMP would end the spare threads, to start them
    # again for the next loop.
    for thread in prange(workers, num_threads=size, schedule="static", chunksize=1):
        if long_tasks:
            team.shares[thread].busy = -now()
        work_as_caller(task, context, thread, workers, &environment)
        if long_tasks:
            team.shares[thread].busy += now()
        if thread == 0:
            finish[0] = now()

    cdef int64_t joined = now(), wait = joined - caller_done
    # Waiting for a long task is no sign of a lost core. Only the time outside tasks is.
    for thread in range(workers if long_tasks else 0):
        wait = min(wait, joined - started - team.shares[thread].busy)
    if wait > STALL and 4 * wait > caller_done - started:
        note_stall(joined, wait)
    else:
        team.stalls_in_a_row = 0
    atomic_swap(&team.last_wanted, joined)


cdef void parallel_for(Task task, void* context, int64_t count, int64_t nanoseconds,
                       int max_threads) noexcept nogil:
    """Run tasks 0 to `count` - 1, which would take one thread about `nanoseconds` in all."""
    cdef int size = thread_budget()
    cdef int64_t workers = min(count, max_threads or size), index
    if workers > 1 and claim_team(size, nanoseconds):
        workers = min(workers, max(size - atomic_read(&team.lone_callers), 1))
        run_team(task, context, count, nanoseconds // count >= STALL, size, workers)
        atomic_swap(&team.taken, False)
        return
    cdef bint counts = nanoseconds >= WAKE_COST
    if counts:
        atomic_add(&team.lone_callers, 1)
    for index in range(count):
        task(context, index, 0)
    if counts:
        atomic_add(&team.lone_callers, -1)


def get_num_threads():
    """The most threads that an operator called from this thread may use.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.get_num_threads() >= 1
    True
    """
    return thread_budget()


def set_num_threads(n):
    """Set the thread budget of the whole process.

    A forked child keeps to one thread whatever is set, and threadpoolctl can lower the budget.

    Parameters
    ----------
    n : int or None
        From 1 to 256. None restores the default: what the affinity mask, the cgroup quota and
        ``OMP_NUM_THREADS`` allow.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.set_num_threads(1)
    >>> acl.get_num_threads()
    1
    >>> acl.set_num_threads(None)
    """
    global chosen, openmp_limit_when_chosen
    if n is not None and not isinstance(n, numbers.Integral):
        raise TypeError(f"set_num_threads: n is {n!r}; it must be an integer or None")
    if n is not None and not 1 <= n <= MAX_THREADS:
        raise ValueError(f"set_num_threads: n is {n}; it must be from 1 to {MAX_THREADS}, or None")
    openmp_limit_when_chosen = 1 if unusable else omp_get_max_threads()
    chosen = n or 0


def thread_budget_reason():
    """Why `get_num_threads` returns what it does."""
    if not HAS_OPENMP:
        return "built without OpenMP"
    if unusable:
        return "OMP_NUM_THREADS is malformed"
    if forked:
        return "this process was forked"
    if thread_budget() < (chosen or automatic):
        return "OpenMP's limit, set by threadpoolctl or another library"
    return "set_num_threads" if chosen else automatic_reason
