"""Building a COMPUTE step, one value at a time."""

from libc.string cimport memcmp, memcpy

from acl_cy._native.core.data_type cimport is_float, size_of, storage_type
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport clear_strides
from acl_cy._native.plan.arena cimport take
from acl_cy._native.plan.plan cimport COMPUTE, COORDINATES, new_step, set_view
from acl_cy._native.plan.program cimport *


cdef void start_compute(Builder* builder, Plan* plan, const TensorShape* shape, int dst_slot,
                        const TensorInfo* dst, int max_operands) noexcept nogil:
    """No other step may be added to the plan until this one is finished."""
    builder.plan = plan
    builder.capacity = 0
    builder.shares = False
    builder.operand_capacity = min(max_operands, MAX_OPERANDS)
    builder.step = new_step(plan, COMPUTE, shape, dst_slot, dst, 0, builder.operand_capacity)
    builder.failure = OK if builder.step else NO_MEMORY


cdef bint grow(Builder* builder) noexcept nogil:
    cdef Program* program = &builder.step.program
    builder.capacity = max(2 * builder.capacity, 16)
    cdef void* room = take(&builder.plan.arena, builder.capacity * sizeof(Instruction))
    if room == NULL or builder.capacity > MAX_PROGRAM:
        builder.failure = BAD_VALUE if room else NO_MEMORY
        return False
    if program.length:
        memcpy(room, program.instructions, program.length * sizeof(Instruction))
    program.instructions = <Instruction*>room
    return True


cdef int find_twin(const Program* program, const Instruction* new) noexcept nogil:
    cdef const Instruction* old
    cdef int i
    for i in range(max(new.a, new.b, new.c) + 1, program.length):
        old = &program.instructions[i]
        if (old.opcode == new.opcode and old.a == new.a and old.b == new.b and old.c == new.c
                and old.bits == new.bits and old.policy == new.policy
                and old.rounding == new.rounding and old.operand_type == new.operand_type
                and old.result_type == new.result_type):
            return i
    return NO_VALUE


cdef inline Value append(Builder* builder, Opcode opcode, DataType operand_type,
                         DataType result_type, int a, int b, int c, ConvertPolicy policy,
                         RoundingPolicy rounding, uint64_t bits) noexcept nogil:
    if builder.failure:
        return Value(0, result_type)
    cdef Program* program = &builder.step.program
    cdef Instruction instruction = Instruction(opcode, operand_type, result_type, policy, rounding,
                                               a, b, c, 1, 0, bits)
    cdef int twin = find_twin(program, &instruction) if builder.shares else NO_VALUE
    if twin != NO_VALUE:
        return Value(twin, result_type)
    if program.length == builder.capacity and not grow(builder):
        return Value(0, result_type)
    program.instructions[program.length] = instruction
    program.length += 1
    return Value(program.length - 1, result_type)


cdef inline Value swap_if(Builder* builder, bint swapped, Value a) noexcept nogil:
    if not swapped or size_of(a.type) == 1:
        return a
    return append(builder, SWAP_BYTES, a.type, a.type, a.number, NO_VALUE, NO_VALUE, WRAP, TO_ZERO,
                  0)


cdef inline int operand_number(Builder* builder, const View* view) noexcept nogil:
    cdef Step* step = builder.step
    cdef int i
    for i in range(step.operand_count if builder.shares else 0):
        if (step.operands[i].slot == view.slot and step.operands[i].offset == view.offset
                and not memcmp(&step.operands[i].strides, &view.strides, sizeof(Strides))):
            return i
    if step.operand_count == builder.operand_capacity:
        builder.failure = BAD_VALUE
        return 0
    step.operands[step.operand_count] = view[0]
    step.operand_count += 1
    return step.operand_count - 1


cdef Value load_view(Builder* builder, const View* view) noexcept nogil:
    """The stored values of a view of the step's shape. A bool is then 0 or 1."""
    cdef DataType type = storage_type(view.data_type)
    if builder.failure:
        return Value(0, type)
    cdef Value value = append(builder, LOAD, type, type, NO_VALUE, NO_VALUE, NO_VALUE, WRAP,
                              TO_ZERO, operand_number(builder, view))
    if type == BOOL:  # Any byte but 0 is true.
        return convert(builder, Value(value.number, U8), BOOL, WRAP, TO_ZERO)
    return swap_if(builder, view.byte_swapped, value)


cdef Value load(Builder* builder, int slot, const TensorInfo* info) noexcept nogil:
    """A tensor, broadcast to the step's shape."""
    cdef View view
    cdef int d
    set_view(&view, slot, info)
    for d in range(MAX_DIMS):
        if info.shape.sizes[d] == 1:
            view.strides.bytes[d] = 0
    return load_view(builder, &view)


cdef Value coordinate(Builder* builder, int dim) noexcept nogil:
    """Each element's position along a dimension, as an S64."""
    cdef View view
    view.slot, view.data_type, view.byte_swapped = COORDINATES, S64, False
    view.element_size, view.offset = 8, 0
    clear_strides(&view.strides)
    view.strides.bytes[dim] = 1
    return load_view(builder, &view)


cdef inline Value constant(Builder* builder, uint64_t bits, DataType type) noexcept nogil:
    return append(builder, CONSTANT, type, type, NO_VALUE, NO_VALUE, NO_VALUE, WRAP, TO_ZERO, bits)


cdef Value real_constant(Builder* builder, double value, DataType type) noexcept nogil:
    """`value` as `cast` would make it of that type."""
    cdef uint64_t bits = 0
    cdef float single = <float>value
    if type == F32 or type != F64 and single == value:  # Spare devices that have no float64.
        memcpy(&bits, &single, 4)
        return convert(builder, constant(builder, bits, F32), type, SATURATE, TO_ZERO)
    if type == F16 or type == BFLOAT16:
        # Round to odd, so that rounding again gives what rounding once would.
        memcpy(&bits, &single, 4)
        if value == value:
            bits = bits - (abs(<double>single) > abs(value)) | 1
        return convert(builder, constant(builder, bits, F32), type, SATURATE, TO_ZERO)
    memcpy(&bits, &value, 8)
    return convert(builder, constant(builder, bits, F64), type, SATURATE, TO_ZERO)


cdef Value integer_constant(Builder* builder, int64_t value, DataType type) noexcept nogil:
    """An integer type takes the low bits of `value`."""
    if is_float(type):
        return real_constant(builder, <double>value, type)
    return constant(builder, value != 0 if type == BOOL else value, storage_type(type))


cdef Value convert(Builder* builder, Value a, DataType type, ConvertPolicy policy,
                   RoundingPolicy rounding) noexcept nogil:
    type = storage_type(type)
    if keeps_bits(a.type, type, policy) or a.type == BOOL and type in (U8, S8):
        return Value(a.number, type)
    return append(builder, CONVERT, a.type, type, a.number, NO_VALUE, NO_VALUE, policy, rounding, 0)


cdef inline Value widened(Builder* builder, Value a) noexcept nogil:
    if a.type == F16 or a.type == BFLOAT16:
        return convert(builder, a, F32, SATURATE, TO_ZERO)
    return Value(a.number, U8) if a.type == BOOL else a


cdef inline Value operate(Builder* builder, Opcode opcode, Value a, int b, DataType type,
                          ConvertPolicy policy) noexcept nogil:
    if not builder.failure and not takes(opcode, a.type):
        builder.failure = BAD_TYPE
    cdef bint compares = is_comparison(opcode)
    cdef Value result = append(builder, opcode, a.type, BOOL if compares else a.type, a.number, b,
                               NO_VALUE, policy, TO_ZERO, 0)
    if compares:
        return result
    if type == BOOL and opcode in (AND, OR, XOR, MINIMUM, MAXIMUM, MULTIPLY):
        return Value(result.number, BOOL)  # These keep to 0 and 1.
    return convert(builder, result, type, SATURATE, TO_ZERO)


cdef Value unary(Builder* builder, Opcode opcode, Value a, ConvertPolicy policy) noexcept nogil:
    return operate(builder, opcode, widened(builder, a), NO_VALUE, a.type, policy)


cdef Value binary(Builder* builder, Opcode opcode, Value a, Value b,
                  ConvertPolicy policy) noexcept nogil:
    if not builder.failure and a.type != b.type:
        builder.failure = BAD_TYPE
    cdef Value left = widened(builder, a)
    cdef Value right = left if b.number == a.number else widened(builder, b)
    return operate(builder, opcode, left, right.number, a.type, policy)


cdef Value select(Builder* builder, Value condition, Value a, Value b) noexcept nogil:
    """`a` where a BOOL is true, and `b` elsewhere."""
    if not builder.failure and (a.type != b.type or condition.type != BOOL):
        builder.failure = BAD_TYPE
    return append(builder, SELECT, a.type, a.type, a.number, b.number, condition.number, WRAP,
                  TO_ZERO, 0)


cdef StatusCode finish_compute(Builder* builder, Value result, Status* status) noexcept nogil:
    """Store a value, which must have the destination's storage type."""
    cdef const char* name = builder.plan.name
    if not builder.failure and result.type != storage_type(builder.step.dst.data_type):
        builder.failure = BAD_TYPE
    if not builder.failure:
        result = swap_if(builder, builder.step.dst.byte_swapped, result)
    if builder.failure == NO_MEMORY:
        return fail(status, NO_MEMORY, "%s: no memory to plan", name)
    if builder.failure == BAD_TYPE:
        return fail(status, BAD_TYPE, "%s: it is not defined for these types", name)
    if builder.failure:
        return fail(status, BAD_VALUE, "%s: the limits of one pass are %d arrays and %d steps",
                    name, MAX_OPERANDS, MAX_PROGRAM)
    builder.step.program.length = result.number + 1  # Nothing after the result can affect it.
    return OK
