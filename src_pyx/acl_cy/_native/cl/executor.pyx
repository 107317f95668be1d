"""The OpenCL executor: gives a Plan's steps their buffers, and hands them to the engines."""

from cpython.object cimport PyObject

cimport acl_cy._native.core.tensor_info as python
from acl_cy._native.cl.compute cimport run_compute
from acl_cy._native.cl.constants cimport ConstantCache
from acl_cy._native.cl.driver cimport refuse_after_fork
from acl_cy._native.cl.engines cimport check_indices, prepare_step, run_step
from acl_cy._native.cl.faults cimport Check, FaultLog, collect_checks
from acl_cy._native.cl.features cimport DOUBLE, EXACT_DIVISION, SUBNORMALS, feature_name, step_needs
from acl_cy._native.cl.job cimport Job, storage_of
from acl_cy._native.cl.launch cimport Launcher
from acl_cy._native.cl.reduce cimport run_reduce
from acl_cy._native.cl.scatter cimport run_scatter
from acl_cy._native.cl.sort cimport run_sort
from acl_cy._native.cl.stencil cimport run_stencil
from acl_cy._native.cl.storage cimport Allocator, Storage
from acl_cy._native.cl.tensor cimport DeviceTensor
from acl_cy._native.cl.words cimport WIDEST_WORD
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport clear_shape, element_count, set_dense_strides
from acl_cy._native.core.types cimport *
from acl_cy._native.core.values cimport copy_quantization
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.overlap cimport is_idle_copy, is_in_place, needs_copy, read_span
from acl_cy._native.plan.plan cimport *
from acl_cy._native.plan.scatter cimport GUARD, scatter_of
from acl_cy._native.plan.simplify cimport simplify, view_at, view_count
from acl_cy._native.runtime.backend cimport Backend, ITensor

cdef enum:
    # A job's storages are these, then the pack's.
    TEMPORARY_STORAGE
    WORKSPACE_STORAGE
    CONSTANTS_STORAGE
    PACKED

cdef Storage NOTHING = Storage.__new__(Storage)


cdef int run_engine(Launcher launcher, Job* job, Step* step) except -1:
    """Run a step that is not empty, and overlaps no input unless `job.in_place`."""
    if step.engine in (MAP, INDEX):
        return prepare_step(launcher, step) if job.rehearsal else run_step(launcher, job, step)
    if step.engine == COMPUTE:
        return run_compute(launcher, job, step)
    if step.engine == REDUCE:
        return run_reduce(launcher, job, step)
    if step.engine == SCATTER:
        return run_scatter(launcher, job, step)
    if step.engine == SORT:
        return run_sort(launcher, job, step)
    if step.engine in (POOL, RESIZE):
        return run_stencil(launcher, job, step)
    raise NotImplementedError(f"OpenCL has no engine number {<int>step.engine}")


cdef inline bint follows_indices(const Step* step) noexcept:
    """Whether a step needs a Check, which its `lookup` then describes."""
    if step.engine == SCATTER:
        return scatter_of(step).transfer != GUARD
    return step.engine == INDEX and step.lookup.index_count


cdef class Executor(Backend):
    """The native part of the OpenCL backend."""

    cdef public Allocator allocator
    cdef public Launcher launcher
    cdef readonly FaultLog faults
    cdef readonly ConstantCache constants
    cdef type tensor_type
    cdef int features
    cdef int64_t narrow_limit

    def __init__(self, str name, tensor_type, FaultLog faults not None):
        self.name, self.tensor_type, self.faults = name, tensor_type, faults
        self.constants = ConstantCache(self.start_upload)

    def set_features(self, traits):
        self.features = (DOUBLE * traits.has_double | SUBNORMALS * traits.has_subnormals
                         | EXACT_DIVISION * traits.divides_exactly)
        self.narrow_limit = traits.narrow_limit

    cdef ITensor empty(self, const TensorInfo* info, object dtype, ITensor like):
        cdef DeviceTensor tensor = <DeviceTensor>self.tensor_type.__new__(self.tensor_type)
        cdef python.TensorInfo own = <python.TensorInfo>tensor.info
        tensor.backend = self
        if info.quantization.scale_count:
            own.set_quantization_info(copy_quantization(&info.quantization))
        own.adopt(info, dtype)
        tensor.hold(self.allocator.allocate(own.size), 0, False)
        return tensor

    cdef StatusCode check(self, const Plan* plan, Status* status) except? OK:
        cdef int missing = 0, s
        if self.features != DOUBLE | SUBNORMALS | EXACT_DIVISION:
            for s in range(plan.step_count):
                missing |= step_needs(&plan.steps[s]) & ~self.features
        if missing:
            return fail(status, UNSUPPORTED, "%s: these types need %s, which the OpenCL device "
                        "lacks", plan.name, feature_name(missing))
        return OK

    cdef int prepare(self, const Plan* plan) except -1:
        """Build what the steps will need, if their buffers are aligned and not huge."""
        cdef PyObject* storage = <PyObject*>NOTHING
        cdef Job job = Job(&storage, <PyObject*>self.allocator, <PyObject*>self.constants, True, 0,
                           False, False, 0, NULL)
        cdef Step* step
        cdef int64_t s, i
        refuse_after_fork()
        for s in range(plan.step_count):
            step = &plan.steps[s]
            for i in range(view_count(step)):
                if view_at(step, i).slot != COORDINATES:
                    view_at(step, i).slot = 0
            if bytes_written(step):
                if step.engine == COMPUTE:
                    simplify(step)
                run_engine(self.launcher, &job, step)
        return 0

    cdef int execute(self, Plan* plan, const TensorPack* pack, bint fresh_output) except -1:
        cdef Storage workspace = NOTHING, constants = NOTHING
        cdef bint marked = False
        cdef Job job
        cdef int64_t i
        refuse_after_fork()
        job.allocator, job.constants = <PyObject*>self.allocator, <PyObject*>self.constants
        job.rehearsal = False
        job.storages = <PyObject**>take(&plan.arena, (PACKED + pack.count) * sizeof(PyObject*))
        if job.storages == NULL:
            raise MemoryError(f"{plan.name.decode()}: no memory for {pack.count} operands")
        for i in range(pack.count):
            job.storages[PACKED + i] = <PyObject*>pack.entries[i].buffer
            marked |= (<Storage>pack.entries[i].buffer).marks is not None
        if plan.workspace_bytes:
            workspace = self.allocator.allocate_alone(plan.workspace_bytes)
        if plan.constant_bytes:
            constants = self.constants.find(plan.constants, plan.constant_bytes)
        job.storages[<int>WORKSPACE_STORAGE] = <PyObject*>workspace
        job.storages[<int>CONSTANTS_STORAGE] = <PyObject*>constants
        for i in range(plan.step_count):
            bind_slots(plan.name, &plan.steps[i], pack)
        if is_one_pass(plan):
            return self.run_one_pass(plan, &job, fresh_output, marked)
        return self.run_steps(plan, &job, pack.count, fresh_output, marked)

    cdef int run_one_pass(self, Plan* plan, Job* job, bint fresh_output, bint marked) except -1:
        """Overlap and marks go by the step's own views, which may cover only part of a tensor."""
        cdef Step* step = plan.steps
        cdef int64_t size = bytes_written(step), i
        cdef Storage output = storage_of(job, &step.dst)
        cdef Span written = span_of(&step.dst, &step.shape) if size else Span(0, 0)
        cdef set checks = set() if marked or follows_indices(step) else None
        if marked:
            for i in range(view_count(step)):
                if view_at(step, i) != &step.dst and view_at(step, i).slot != COORDINATES:
                    collect_checks(storage_of(job, view_at(step, i)),
                                   read_span(step, i) if size else Span(0, 1LL << 62), checks)
        self.run(plan.name, job, step, not fresh_output, checks)
        return 0 if checks is None else self.mark(output, written, size, checks)

    cdef int run_steps(self, Plan* plan, Job* job, int64_t tensors, bint fresh_output,
                       bint marked) except -1:
        """Every output depends on every input, or if there are none, on what it held."""
        cdef const TensorInfo* info
        cdef set checks = set()
        cdef int64_t i
        if marked:
            for i in range(plan.input_count or tensors):
                info = &plan.infos[i]
                collect_checks(<Storage>job.storages[PACKED + i], tensor_span(info), checks)
        _copies = None if fresh_output else [
            self.copy_input(plan, job, i)
            for i in range(plan.input_count) if is_overlapped(plan, job, tensors, i)]
        for i in range(plan.step_count):
            self.run(plan.name, job, &plan.steps[i], False, checks)
        if marked or checks:
            for i in range(plan.input_count, tensors):
                info = &plan.infos[i]
                self.mark(<Storage>job.storages[PACKED + i], tensor_span(info),
                          element_count(&info.shape) * info.element_size, checks)
        return 0

    cdef inline int mark(self, Storage output, Span written, int64_t size, set checks) except -1:
        # An empty view of a larger buffer has no bytes to mark.
        return self.faults.mark(output, written, size, checks) if size or output.size == 0 else 0

    cdef int run(self, const char* name, Job* job, Step* step, bint may_overlap,
                 set checks) except -1:
        """Run one step, and add any Check of its own to `checks`."""
        cdef Check check = None
        survey(job, step, self.narrow_limit)
        if follows_indices(step):
            check = self.faults.reserve(name, &step.lookup)
            job.check = <PyObject*>check
        if bytes_written(step):
            if step.engine <= COMPUTE:
                simplify(step)
                job.in_place = works_in_place(job, step)
            if may_overlap and needs_temporary(job, step):
                self.run_through_temporary(job, step)
            elif not (job.in_place and is_idle_copy(step)):
                count_from_buffers(job, step)
                run_engine(self.launcher, job, step)
        elif check is not None and step.engine == INDEX:
            count_from_buffers(job, step)
            check_indices(self.launcher, job, step)
        if check is not None:
            self.faults.submit(check)
            checks.add(check)
        return 0

    cdef int run_through_temporary(self, Job* job, Step* step) except -1:
        cdef Storage temporary = self.allocator.allocate(bytes_written(step))
        cdef TensorShape shape = step.shape
        cdef View dst = step.dst
        job.storages[<int>TEMPORARY_STORAGE] = <PyObject*>temporary
        job.in_place = False
        step.dst.slot, step.dst.offset = TEMPORARY_STORAGE, 0
        set_dense_strides(&step.dst.strides, &shape, dst.element_size)
        cdef View result = step.dst
        count_from_buffers(job, step)
        run_engine(self.launcher, job, step)
        return self.copy_view(job, &dst, &result, &shape)

    cdef Storage copy_input(self, Plan* plan, Job* job, int64_t entry):
        """Point all the views of an input at a copy, which the result keeps alive."""
        cdef Span read = tensor_span(&plan.infos[entry])
        cdef int64_t start = read.start & -WIDEST_WORD, s, i  # That keeps its alignment.
        cdef Storage copy = self.allocator.allocate(read.end - start)
        cdef TensorShape shape
        cdef View src, dst
        clear_shape(&shape, 1)
        shape.sizes[0] = copy.size
        src.slot, src.offset = PACKED + entry, start
        src.data_type, src.byte_swapped, src.element_size = U8, False, 1
        set_dense_strides(&src.strides, &shape, 1)
        dst = src
        dst.slot, dst.offset = TEMPORARY_STORAGE, 0
        job.storages[dst.slot] = <PyObject*>copy
        self.copy_view(job, &dst, &src, &shape)
        job.storages[src.slot] = <PyObject*>copy
        for s in range(plan.step_count):
            for i in range(view_count(&plan.steps[s])):
                if view_at(&plan.steps[s], i).slot == src.slot:
                    view_at(&plan.steps[s], i).offset -= start
        return copy

    cdef int copy_view(self, Job* job, const View* dst, const View* src,
                       const TensorShape* shape) except -1:
        cdef Piece piece
        cdef Step step
        piece.src, piece.program.length = src[0], 0
        step.engine, step.shape, step.dst = MAP, shape[0], dst[0]
        step.pieces, step.piece_count, step.operand_count = &piece, 1, 0
        return self.run(NULL, job, &step, False, None)


cdef inline int64_t bytes_written(const Step* step) noexcept:
    return element_count(&step.shape) * step.dst.element_size


cdef int bind_slots(const char* name, Step* step, const TensorPack* pack) except -1:
    """Make each view's slot an index into the job's storages."""
    cdef const PackEntry* entry
    cdef View* view
    cdef int64_t i
    for i in range(view_count(step)):
        view = view_at(step, i)
        if view.slot in (WORKSPACE, CONSTANTS):
            view.slot = WORKSPACE_STORAGE if view.slot == WORKSPACE else CONSTANTS_STORAGE
        elif view.slot != COORDINATES:
            entry = find_entry(pack, view.slot)
            if entry == NULL:
                raise ValueError(f"{name.decode()}: the pack has no tensor in slot {view.slot}")
            view.slot = PACKED + (entry - pack.entries)
    return 0


cdef inline void count_from_buffers(const Job* job, Step* step) noexcept:
    """Offsets so far count from a storage's start, but a kernel is given its whole buffer."""
    cdef int64_t i
    for i in range(view_count(step)):
        if view_at(step, i).slot != COORDINATES:
            view_at(step, i).offset += storage_of(job, view_at(step, i)).start


cdef void survey(Job* job, Step* step, int64_t narrow_limit) noexcept:
    """Fill in the part of a job that is for one step."""
    cdef int64_t largest = bytes_written(step), i
    cdef const View* view
    cdef Span coordinates
    job.base_bits, job.in_place = 0, False
    for i in range(view_count(step)):
        view = view_at(step, i)
        if view.slot == COORDINATES:
            coordinates = span_of(view, &step.shape)
            largest = max(largest, coordinates.end, -coordinates.start)
        else:
            job.base_bits |= (<Storage>job.storages[view.slot]).base
            largest = max(largest, (<Storage>job.storages[view.slot]).size)
    if follows_indices(step):
        largest = max(largest, step.lookup.limit, step.lookup.index_count)
    job.wide = largest >= narrow_limit


cdef inline Span in_root(Storage storage, Span span) noexcept:
    return Span(storage.base + span.start, storage.base + span.end)


cdef inline bint stays_put(const Job* job, const Step* step, const View* view) noexcept:
    """Whether a view that a one-pass step reads is exactly its destination."""
    if view == &step.dst or view.slot == COORDINATES or not is_in_place(step, view):
        return False
    cdef Storage source = storage_of(job, view), output = storage_of(job, &step.dst)
    return source.handle == output.handle and source.start == output.start


cdef inline bint works_in_place(const Job* job, Step* step) noexcept:
    cdef int64_t i
    for i in range(view_count(step)):
        if stays_put(job, step, view_at(step, i)):
            return True
    return False


cdef bint needs_temporary(const Job* job, Step* step) noexcept:
    """Whether a one-pass step might overwrite what it has yet to read."""
    cdef Storage output = storage_of(job, &step.dst), source
    cdef Span written = in_root(output, span_of(&step.dst, &step.shape))
    cdef const View* view
    cdef int64_t i
    for i in range(view_count(step)):
        view = view_at(step, i)
        if view.slot != COORDINATES:
            source = storage_of(job, view)
            if (source.root == output.root and meet(written, in_root(source, read_span(step, i)))
                    and not stays_put(job, step, view)):
                return True
    return False


cdef bint is_overlapped(const Plan* plan, const Job* job, int64_t tensors, int64_t entry) noexcept:
    """Whether an input must be copied, for any output's sake."""
    cdef Storage source = <Storage>job.storages[PACKED + entry], output
    cdef Span read = in_root(source, tensor_span(&plan.infos[entry]))
    cdef int64_t i
    for i in range(plan.input_count, tensors):
        output = <Storage>job.storages[PACKED + i]
        if source.root == output.root and needs_copy(plan, entry, read, i,
                                                     in_root(output, tensor_span(&plan.infos[i]))):
            return True
    return False
