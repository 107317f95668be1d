"""Running a traced function as one COMPUTE step.

Views cost nothing: each value is asked for at the result's coordinates, through a Mapping that
views rewrite on the way down, until it becomes the offset and the strides of a load.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.buffer cimport PyObject_CheckBuffer
from libc.string cimport memset

from acl_cy._native.bindings.call cimport *
from acl_cy._native.bindings.tracer cimport *
from acl_cy._native.core.data_type cimport storage_type
from acl_cy._native.core.dtypes cimport dtype_of
from acl_cy._native.core.layout cimport clear_strides, same_sizes
from acl_cy._native.operators.elementwise cimport follow_operands
from acl_cy._native.operators.promotion cimport evaluate
from acl_cy._native.operators.rules cimport settle_shape
from acl_cy._native.plan.compute cimport *
from acl_cy._native.plan.plan cimport CONSTANTS, View, set_view
from acl_cy._native.runtime.backend cimport ITensor
from acl_cy._native.runtime.interop cimport as_array

cnp.import_array()


cdef inline void narrow(Mapping* mapping, const Mapping* wider, const TensorShape* shape) noexcept:
    """The mapping to an operand of this shape, from that to the value that it is broadcast to."""
    cdef int d
    memset(mapping, 0, sizeof(Mapping))
    for d in range(shape.rank):
        if shape.sizes[d] > 1:
            set_mapping(mapping, d, wider.start[d], wider.step[d], wider.dim[d])


cdef inline void compose(Mapping* mapping, const Mapping* to_view, const Mapping* view) noexcept:
    cdef int64_t through
    cdef int d
    for d in range(MAX_DIMS):
        through = view.dim[d]
        set_mapping(mapping, d, view.start[d] + view.step[d] * to_view.start[through],
                    view.step[d] * to_view.step[through], to_view.dim[through])


@cython.final
@cython.internal
cdef class Compiler:
    cdef Call* call
    cdef Builder builder
    cdef bint on_device
    cdef list arrays     # The tracers of the call's inputs,
    cdef list operands   # and what keeps their memory alive.
    cdef dict values     # Of the tracers that have several uses, by mapping.
    cdef dict uploaded   # Host arrays in a device's call: their copies and offsets in `constants`.
    cdef bytearray constants

    cdef Value value_of(self, Tracer tracer, const Mapping* mapping) except *:
        cdef Value value
        if self.builder.failure:
            return Value(0, tracer.type)
        if tracer.origin == ARRAY:
            return self.load(tracer, mapping)
        if tracer.uses < 2:
            return self.compute(tracer, mapping)
        if self.values is None:
            self.values = {}
        key = id(tracer), (<const char*>mapping)[:sizeof(Mapping)]
        if key not in self.values:
            value = self.compute(tracer, mapping)
            self.values[key] = value.number
        return Value(self.values[key], tracer.type)

    cdef Value compute(self, Tracer tracer, const Mapping* mapping) except *:
        cdef Tracer operand = <Tracer>tracer.operands[0]
        cdef Term terms[MAX_ARITY]
        cdef Mapping inner
        cdef int taken = 0, i
        if tracer.origin == CAST:
            return convert(&self.builder, self.value_of(operand, mapping), tracer.type,
                           tracer.policy, tracer.rounding)
        if tracer.origin == VIEW:
            compose(&inner, mapping, &tracer.mapping)
            return self.value_of(operand, &inner)
        for i in range(tracer.function.arity):
            terms[i] = tracer.terms[i]
            if not terms[i].is_scalar:
                operand = <Tracer>tracer.operands[taken]
                taken += 1
                narrow(&inner, mapping, &operand.sizes)
                terms[i].value = self.value_of(operand, &inner)
        return evaluate(&self.builder, tracer.function, terms, tracer.types)

    cdef Value load(self, Tracer tracer, const Mapping* mapping) except *:
        cdef TensorInfo info
        cdef View view
        cdef int d
        if self.on_device and not tracer.on_device:
            self.upload(tracer, &info)
            set_view(&view, CONSTANTS, &info)
        else:
            d = self.input_number(tracer)
            info = self.call.infos[d]
            set_view(&view, ACL_SRC_VEC + d, &info)
        if not same_sizes(&info.shape, &tracer.sizes) or (
                storage_type(info.data_type) != tracer.type):
            raise ValueError("fuse: the function changed the shape or the type of an array that it "
                             "had used")
        clear_strides(&view.strides)
        for d in range(info.shape.rank):
            view.offset += mapping.start[d] * info.strides.bytes[d]
            view.strides.bytes[mapping.dim[d]] += mapping.step[d] * info.strides.bytes[d]
        return load_view(&self.builder, &view)

    cdef int input_number(self, Tracer tracer) except -1:
        cdef int number
        for number in range(len(self.arrays)):
            if self.arrays[number] is tracer:
                return number
        number = len(self.arrays)
        self.operands.append(add_input(self.call, tracer.array, ACL_SRC_VEC + number, "an array"))
        self.arrays.append(tracer)
        return number

    cdef int upload(self, Tracer tracer, TensorInfo* info) except -1:
        if self.uploaded is None:
            self.uploaded, self.constants = {}, bytearray()
        if id(tracer) not in self.uploaded:
            array = np.asarray(as_array(tracer.array, "fuse: an array", True), order="C")
            self.constants += bytes(-len(self.constants) & 15)
            self.uploaded[id(tracer)] = array, len(self.constants)
            self.constants += array.tobytes()
        array, offset = self.uploaded[id(tracer)]
        describe_array(info, array)
        info.offset = offset
        return 0


cdef object run_traced(Tracer result, object out):
    cdef Compiler compiler = Compiler.__new__(Compiler)
    cdef Builder* builder = &compiler.builder
    cdef cnp.dtype dtype = dtype_of(result.type)
    cdef TensorInfo unplaced
    cdef Mapping mapping
    cdef Value value
    cdef Call call
    cdef int d
    for d in range(MAX_DIMS):
        set_mapping(&mapping, d, 0, result.sizes.sizes[d] > 1, d)
    compiler.call, compiler.on_device = &call, result.on_device
    compiler.arrays, compiler.operands = [], []
    describe_dtype(&unplaced, dtype)
    begin(&call, "fuse", MAX_OPERANDS + 1)  # The builder refuses the last.
    try:
        start_compute(builder, &call.plan, &result.sizes, ACL_DST, &unplaced, MAX_OPERANDS)
        builder.shares = True
        value = compiler.value_of(result, &mapping)
        if builder.failure:
            finish_compute(builder, value, &call.status)
            raise_status(&call.status)
        if compiler.constants:
            call.plan.constants = <char*>compiler.constants
            call.plan.constant_bytes = len(compiler.constants)
        _output = add_output(&call, out, dtype, UNKNOWN)
        if settle_shape("fuse", output_info(&call), &result.sizes, &call.status) == OK:
            set_view(&builder.step.dst, ACL_DST, output_info(&call))
            if out is None and not result.permuted:
                follow_operands(output_info(&call), builder.step)
            finish_compute(builder, value, &call.status)
        return run(&call, out, dtype, compiler.operands[0])
    finally:
        end(&call)


cdef inline object traced(Trace trace, object argument):
    """A tracer for an array of any kind. Other arguments reach the function as they are."""
    if isinstance(argument, (cnp.ndarray, ITensor, list)) or (
            not isinstance(argument, (float, int, str, bytes, tuple, type, cnp.generic, Tracer))
            and (hasattr(argument, "__dlpack__") or hasattr(argument, "__array__")
                 or PyObject_CheckBuffer(argument))):
        return trace.tracer_of(argument, "fuse", "an argument")
    return argument


def call_fused(function, tuple arguments not None, dict keywords not None, out):
    """Trace a call, and run it. Inside another trace, it only extends that one."""
    cdef Trace trace = None
    for argument in (*arguments, *keywords.values()) if keywords else arguments:
        if type(argument) is Tracer:
            require_live(argument)
            refuse_out("fuse", out)
            trace = (<Tracer>argument).trace
    cdef bint is_nested = trace is not None
    trace = trace if is_nested else Trace.__new__(Trace)
    try:
        result = function(*[traced(trace, argument) for argument in arguments],
                          **{name: traced(trace, value) for name, value in keywords.items()})
        if is_nested:
            return result
        if type(result) is not Tracer:
            raise TypeError(f"fuse: the function returned a {type(result).__name__}; it must "
                            "return one array, computed from an array among its arguments")
        require_live(result)
    finally:
        if not is_nested:
            trace.arrays = None
    return run_traced(result, out)
