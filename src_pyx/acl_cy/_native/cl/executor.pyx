"""The OpenCL executor: gives a Plan's steps their buffers, and hands them to the engines."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject

cimport acl_cy._native.core.tensor_info as python
from acl_cy._native.cl.driver cimport refuse_after_fork
from acl_cy._native.cl.engines cimport Job, check_indices, prepare_step, run_step, storage_of
from acl_cy._native.cl.faults cimport Check, FaultLog, collect_checks
from acl_cy._native.cl.launch cimport Launcher
from acl_cy._native.cl.storage cimport Allocator, Storage
from acl_cy._native.cl.tensor cimport DeviceTensor
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport element_count, set_dense_strides
from acl_cy._native.core.types cimport *
from acl_cy._native.core.values cimport copy_quantization
from acl_cy._native.plan.plan cimport (
    INDEX,
    INLINE_PIECES,
    MAP,
    Piece,
    Plan,
    Span,
    Step,
    View,
    find_entry,
    source_span,
    span_of,
)
from acl_cy._native.plan.program cimport CONVERT, DEQUANTIZE, QUANTIZE, Instruction
from acl_cy._native.plan.simplify cimport simplify, view_at, view_count
from acl_cy._native.runtime.backend cimport Backend, ITensor

cdef extern from "<float.h>":
    const float FLT_MIN


cdef class Executor(Backend):
    """The native part of the OpenCL backend. `features` says what the device can do."""

    cdef public Allocator allocator
    cdef public Launcher launcher
    cdef readonly FaultLog faults
    cdef type tensor_type
    cdef bint has_double, has_subnormals, divides_exactly
    cdef int64_t narrow_limit

    def __init__(self, str name, tensor_type, FaultLog faults not None):
        self.name, self.tensor_type, self.faults = name, tensor_type, faults

    def set_features(self, traits):
        self.has_double, self.has_subnormals = traits.has_double, traits.has_subnormals
        self.divides_exactly, self.narrow_limit = traits.divides_exactly, traits.narrow_limit

    cdef ITensor empty(self, const TensorInfo* info, object dtype, ITensor like):
        cdef DeviceTensor tensor = <DeviceTensor>self.tensor_type.__new__(self.tensor_type)
        cdef python.TensorInfo own = <python.TensorInfo>tensor.info
        tensor.backend = self
        if info.quantization.scale_count:
            own.set_quantization_info(copy_quantization(&info.quantization))
        own.adopt(info, dtype)
        tensor.hold(self.allocator.allocate(own.size), 0, False)
        return tensor

    cdef const char* lacks(self, const Instruction* instruction) noexcept:
        """The feature that an instruction needs and the device does not have, or NULL."""
        cdef DataType a = instruction.operand_type, b = instruction.result_type
        if instruction.opcode == CONVERT and F64 in (a, b):
            if not self.has_double:
                return "float64 arithmetic (cl_khr_fp64)"
            if not self.has_subnormals and (F32 in (a, b) or BFLOAT16 in (a, b)):
                return "float32 subnormals (CL_FP_DENORM)"
        elif instruction.opcode in (DEQUANTIZE, QUANTIZE):
            if not self.divides_exactly:
                return "correctly rounded division (CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)"
            if not self.has_subnormals and instruction.scale < 2 * FLT_MIN:
                return "float32 subnormals (CL_FP_DENORM)"
        return NULL

    cdef StatusCode check(self, const Plan* plan, Status* status) except? OK:
        cdef const Piece* piece
        cdef const char* feature
        cdef int64_t s, p, i
        for s in range(plan.step_count):
            for p in range(plan.steps[s].piece_count):
                piece = &plan.steps[s].pieces[p]
                for i in range(piece.program.length):
                    feature = self.lacks(&piece.program.instructions[i])
                    if feature:
                        return fail(status, UNSUPPORTED, "%s: these types need %s, which the "
                                    "OpenCL device lacks", plan.name, feature)
        return OK

    cdef int prepare(self, const Plan* plan) except -1:
        cdef int s
        refuse_after_fork()
        for s in range(plan.step_count):
            prepare_step(self.launcher, &plan.steps[s])
        return 0

    cdef int execute(self, Plan* plan, const TensorPack* pack, bint fresh_output) except -1:
        cdef PyObject* few[INLINE_PIECES + 2]
        cdef int64_t count
        cdef Job job
        cdef int s
        refuse_after_fork()
        for s in range(plan.step_count):
            count = view_count(&plan.steps[s]) + 1  # One more for a temporary.
            job.storages = few
            if count > INLINE_PIECES + 2:
                job.storages = <PyObject**>PyMem_Malloc(count * sizeof(PyObject*))
                if job.storages == NULL:
                    raise MemoryError(f"{plan.name.decode()}: no memory for {count} operands")
            try:
                self.execute_step(plan.name, &job, &plan.steps[s], pack, fresh_output)
            finally:
                if job.storages != few:
                    PyMem_Free(job.storages)
        return 0

    cdef int execute_step(self, const char* name, Job* job, Step* step, const TensorPack* pack,
                          bint fresh_output) except -1:
        cdef int64_t size = element_count(&step.shape) * step.dst.element_size
        cdef bint marked = bind_storages(name, job, step, pack, size, self.narrow_limit)
        cdef Storage output = storage_of(job, &step.dst)
        cdef Span written = span_of(&step.dst, &step.shape) if size else Span(0, 0)
        cdef set checks = inherited_checks(job, step, size) if marked else None
        cdef Check check = None
        if step.engine == INDEX and step.lookup.index_count:
            check = self.faults.reserve(name, &step.lookup)
            job.check = <PyObject*>check

        if size:
            simplify(step)
            if fresh_output or not overlaps_input(job, step, written):
                run_step(self.launcher, job, step)
            else:
                self.run_overlapping(job, step, size)
        elif check is not None:
            check_indices(self.launcher, job, step)

        if check is not None:
            self.faults.submit(check)
            checks = checks or set()
            checks.add(check)
        # An empty view of a larger buffer has no bytes to mark.
        if checks is not None and (size or output.size == 0):
            self.faults.mark(output, written, size, checks)
        return 0

    cdef int run_overlapping(self, Job* job, Step* step, int64_t size) except -1:
        """Give the result that reading all the inputs first would."""
        if is_in_place(job, step):
            job.in_place = True
            return run_step(self.launcher, job, step) if step.pieces.program.length else 0
        cdef Storage temporary = self.allocator.allocate(size)
        cdef Step copy = step[0]
        cdef Piece piece
        step.dst.slot, step.dst.offset = view_count(step), 0
        job.storages[step.dst.slot] = <PyObject*>temporary
        set_dense_strides(&step.dst.strides, &step.shape, step.dst.element_size)
        piece.src, piece.program.length = step.dst, 0
        copy.engine, copy.pieces, copy.piece_count = MAP, &piece, 1
        run_step(self.launcher, job, step)
        simplify(&copy)
        return run_step(self.launcher, job, &copy)


cdef bint bind_storages(const char* name, Job* job, Step* step, const TensorPack* pack,
                        int64_t size, int64_t narrow_limit) except -1:
    """Fill in the job, and make each view's slot an index into it. Returns whether any is marked."""
    cdef const PackEntry* entry
    cdef View* view
    cdef bint marked = False
    cdef int64_t largest = size, i
    job.base_bits, job.in_place = 0, False
    for i in range(view_count(step)):
        view = view_at(step, i)
        entry = find_entry(pack, view.slot)
        if entry == NULL:
            raise ValueError(f"{name.decode()}: the pack has no tensor in slot {view.slot}")
        view.slot = i
        job.storages[i] = <PyObject*>entry.buffer
        job.base_bits |= (<Storage>entry.buffer).base
        largest = max(largest, (<Storage>entry.buffer).size)
        marked |= (<Storage>entry.buffer).marks is not None
    if step.engine == INDEX:
        largest = max(largest, step.lookup.limit, step.lookup.index_count)
    job.wide = largest >= narrow_limit
    return marked


cdef set inherited_checks(const Job* job, const Step* step, int64_t size):
    cdef set checks = set()
    cdef Span everything = Span(0, 1LL << 62)
    cdef const Piece* piece
    cdef int64_t i
    for i in range(step.piece_count):
        piece = &step.pieces[i]
        collect_checks(storage_of(job, &piece.src),
                       source_span(step, piece) if size else everything, checks)
    if step.engine == INDEX:
        collect_checks(storage_of(job, &step.lookup.indices),
                       span_of(&step.lookup.indices, &step.shape) if size else everything, checks)
    return checks


cdef bint overlaps_input(const Job* job, const Step* step, Span written) noexcept:
    cdef Storage output = storage_of(job, &step.dst), source
    cdef int64_t i
    for i in range(step.piece_count):
        source = storage_of(job, &step.pieces[i].src)
        if source.root == output.root and meet(output, written, source,
                                               source_span(step, &step.pieces[i])):
            return True
    if step.engine != INDEX:
        return False
    source = storage_of(job, &step.lookup.indices)
    return source.root == output.root and meet(output, written, source,
                                               span_of(&step.lookup.indices, &step.shape))


cdef inline bint meet(Storage a, Span in_a, Storage b, Span in_b) noexcept:
    """For storages with one root."""
    return a.base + in_a.start < b.base + in_b.end and b.base + in_b.start < a.base + in_a.end


cdef bint is_in_place(const Job* job, const Step* step) noexcept:
    """Whether each element is written just where it was read."""
    cdef const View* src = &step.pieces.src
    cdef int d
    for d in range(step.shape.rank):
        if src.strides.bytes[d] != step.dst.strides.bytes[d]:
            return False
    return (step.engine == MAP and step.piece_count == 1 and src.offset == step.dst.offset
            and src.element_size == step.dst.element_size
            and storage_of(job, src).handle == storage_of(job, &step.dst).handle)
