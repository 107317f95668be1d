"""The compute engine: an interpreter for Programs, whose values are blocks of elements.

Each instruction is one kernel call over a block that stays in the first-level cache, so a long
program makes one pass over memory, and needs no compiler. Packed operands are read where they are,
and the last instruction writes straight to the destination. A run of float32 arithmetic is one
call, made at its last instruction.
"""

from libc.stdint cimport int16_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from acl_cy._native.core.data_type cimport is_float, size_of
from acl_cy._native.core.errors cimport fail
from acl_cy._native.core.layout cimport element_count
from acl_cy._native.engines.chains cimport SAME_FOR_ALL, Chains, add_chain
from acl_cy._native.engines.planes cimport *
from acl_cy._native.engines.tile cimport Grid, convert_tile, grid_at, is_packed, move_tile, packed
from acl_cy._native.engines.tiling cimport *
from acl_cy._native.engines.worker cimport Worker, commit_stream, open_stream, start_worker
from acl_cy._native.kernels.arithmetic cimport Input, apply_arithmetic, apply_select, count_up
from acl_cy._native.kernels.chain cimport MAX_LINKS, Link, apply_chain
from acl_cy._native.kernels.convert cimport GROUP
from acl_cy._native.kernels.math cimport apply_function, apply_power
from acl_cy._native.kernels.move cimport LINE
from acl_cy._native.kernels.weave cimport SEGMENT
from acl_cy._native.plan.compute cimport MAX_OPERANDS, MAX_PROGRAM
from acl_cy._native.plan.plan cimport COORDINATES, View
from acl_cy._native.plan.program cimport *

cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t bits)

cdef enum:
    REGISTER_FILE = 24 << 10
    REGISTER_BYTES = 4096  # At most: a longer block would push the others out of the cache.
    MAX_REGISTERS = 48     # Each then holds 64 of the widest elements.
    # Homes of values that have no register:
    UNUSED = -1
    INVARIANT = -2


cdef struct Home:
    uint64_t scalar  # An invariant's value.
    int16_t reg
    int16_t last_use
    int16_t first_link
    int16_t links    # Of the chain that ends here, if any.


cdef struct Job:
    Planes planes
    const Step* step
    bint in_place
    int operations  # Instructions that run a kernel for each block.
    int registers
    int register_bytes
    int64_t capacity  # Elements in a block.
    int64_t cost      # Roughly, in passes over a block.
    Chains chains
    Home homes[MAX_PROGRAM]


cdef struct Machine:
    char* file
    Input values[MAX_REGISTERS]
    const char* loaded_from[MAX_REGISTERS]  # For operands that each row repeats.
    Grid operands[MAX_OPERANDS]
    char memory[REGISTER_FILE + LINE]


cdef inline Input value_of(const Job* job, const Machine* machine, int number) noexcept nogil:
    cdef const Home* home = &job.homes[number]
    if home.reg == INVARIANT:
        return Input(<const char*>&home.scalar, True)
    return machine.values[home.reg]


cdef inline bint operate(const Instruction* instruction, const Job* job, const Machine* machine,
                         char* dst, int64_t count, Worker* worker) noexcept nogil:
    """True if the operands are scalars, and so only the first result counts."""
    cdef Input a = value_of(job, machine, instruction.a), b = a, c = a
    if instruction.b != NO_VALUE:
        b = value_of(job, machine, instruction.b)
    if instruction.c != NO_VALUE:
        c = value_of(job, machine, instruction.c)
    cdef bint is_scalar = a.is_scalar and b.is_scalar and c.is_scalar
    cdef Opcode opcode = instruction.opcode
    cdef Program alone
    cdef Grid to, origin
    count = GROUP if is_scalar else max(count, GROUP)  # Only registers are shorter, and have room.
    if opcode < LOAD:
        alone = Program(1, <Instruction*>instruction)
        to = packed(dst, count, size_of(instruction.result_type))
        origin = packed(<char*>a.start, count, size_of(instruction.operand_type))
        convert_tile(&to, &origin, 1 if is_scalar else count, 1, &alone, worker)
    elif opcode == SELECT:
        apply_select(size_of(instruction.operand_type), dst, a, b, c, count, worker.streams)
    elif opcode >= EXP:
        apply_function(opcode, instruction.operand_type, dst, a.start, count, worker.streams)
    elif opcode == POWER and is_float(instruction.operand_type):
        apply_power(instruction.operand_type, dst, a, b, count, worker.streams)
    else:
        apply_arithmetic(instruction, dst, a, b, count, worker.streams)
    return is_scalar


cdef inline void run_chain(const Job* job, const Machine* machine, int number, char* dst,
                           int64_t count, bint streams) noexcept nogil:
    cdef const Home* home = &job.homes[number]
    cdef Link links[MAX_LINKS]
    cdef int i
    for i in range(home.links):
        links[i] = job.chains.links[home.first_link + i]
        links[i].operand = value_of(job, machine, job.chains.operands[home.first_link + i])
    apply_chain(dst, job.step.program.instructions[number].result_type, links, home.links,
                max(count, GROUP), streams)


cdef inline bint is_uniform(const Grid* grid, int64_t width, int64_t rows) noexcept nogil:
    return (grid.step == 0 or width == 1) and (grid.pitch == 0 or rows == 1)


cdef inline Input load(const Job* job, Machine* machine, int operand, int reg, int64_t x,
                       int64_t y, int64_t width, int64_t rows, Worker* worker) noexcept nogil:
    cdef Grid src = grid_at(&machine.operands[operand], x, y)
    cdef Grid block = packed(machine.file + reg * job.register_bytes, width, src.size)
    cdef int64_t row
    if job.step.operands[operand].slot == COORDINATES:
        for row in range(rows):
            count_up(block.start + row * block.pitch, <int64_t>src.start + row * src.pitch,
                     src.step, width)
    elif is_uniform(&src, width, rows):
        return Input(src.start, True)
    elif is_packed(&src, width, rows) and width * rows >= GROUP:
        return Input(src.start, False)
    elif src.pitch or job.step.shape.rank == 1 or machine.loaded_from[reg] != src.start:
        move_tile(&block, &src, width, rows, worker)
        machine.loaded_from[reg] = src.start
    return Input(block.start, False)


cdef inline void evaluate_block(const Job* job, Machine* machine, const Grid* dst, int64_t x,
                                int64_t y, int64_t width, int64_t rows,
                                Worker* worker) noexcept nogil:
    cdef const Program* program = &job.step.program
    cdef const Instruction* instruction
    cdef int64_t count = width * rows
    cdef bint streams = worker.streams
    cdef bint writes_dst = count >= GROUP and is_packed(dst, width, rows) and not job.in_place
    cdef char* target = NULL
    cdef int i, reg
    worker.streams = False
    for i in range(program.length):
        reg = job.homes[i].reg
        instruction = &program.instructions[i]
        if reg < 0:
            continue
        if instruction.opcode == LOAD:
            machine.values[reg] = load(job, machine, instruction.bits, reg, x, y, width, rows,
                                       worker)
            continue
        target = machine.file + reg * job.register_bytes
        if i == program.length - 1 and writes_dst and (job.homes[i].links
                                                       or varies(job, machine, instruction)):
            target = dst.start
            worker.streams = streams
        if job.homes[i].links:
            run_chain(job, machine, i, target, count, worker.streams)
            machine.values[reg] = Input(target, False)
        else:
            machine.values[reg] = Input(target, operate(instruction, job, machine, target, count,
                                                        worker))
    worker.streams = streams

    cdef Input result = value_of(job, machine, program.length - 1)
    cdef Grid values = packed(<char*>result.start, width, dst.size)
    if result.is_scalar:
        values.step = values.pitch = 0
    if result.start != dst.start or result.is_scalar:
        move_tile(dst, &values, width, rows, worker)


cdef inline bint varies(const Job* job, const Machine* machine,
                        const Instruction* instruction) noexcept nogil:
    return not (value_of(job, machine, instruction.a).is_scalar
                and (instruction.b == NO_VALUE or value_of(job, machine, instruction.b).is_scalar)
                and (instruction.c == NO_VALUE or value_of(job, machine, instruction.c).is_scalar))


cdef inline bint needs_registers(const Job* job, const Machine* machine, const Grid* dst,
                                 int64_t width, int64_t rows) noexcept nogil:
    """False if at most one kernel runs, from memory to memory."""
    cdef const Grid* src
    cdef int i
    if job.homes[job.step.program.length - 1].reg == INVARIANT:
        return False
    if job.operations > 1 or job.in_place or not is_packed(dst, width, rows):
        return True
    for i in range(job.step.operand_count):
        src = &machine.operands[i]
        if job.step.operands[i].slot == COORDINATES or not (
                is_packed(src, width, rows) or is_uniform(src, width, rows)):
            return True
    return False


cdef inline void forget_loads(const Job* job, Machine* machine) noexcept nogil:
    cdef int i
    for i in range(job.registers):
        machine.loaded_from[i] = NULL


cdef void stream_rows(const Job* job, Machine* machine, const Grid* dst, int64_t width,
                      int64_t rows, Worker* worker) noexcept nogil:
    """Blocks end on the destination's cache lines, since a line that two share is not streamed."""
    cdef int64_t x, y, wide
    cdef Grid block
    for y in range(rows):
        x = 0
        while x < width:
            block = grid_at(dst, x, y)
            wide = min(job.capacity - (<int64_t>block.start & LINE - 1) // dst.size, width - x)
            forget_loads(job, machine)
            evaluate_block(job, machine, &block, x, y, wide, 1, worker)
            x += wide


cdef void evaluate_tile(const Job* job, Machine* machine, const Grid* dst, int64_t width,
                        int64_t rows, Worker* worker) noexcept nogil:
    cdef int64_t wide = width, tall = rows, x = 0, y
    cdef const Grid* src
    cdef Grid block
    cdef int i
    machine.file = machine.memory
    machine.file += -<uintptr_t>machine.file % LINE
    if width * rows > job.capacity and needs_registers(job, machine, dst, width, rows):
        tall = 1
        for i in range(job.step.operand_count):  # A transposed operand needs a segment's rows.
            src = &machine.operands[i]
            if src.pitch == src.size and src.step and rows * src.size >= SEGMENT:
                tall = max(tall, SEGMENT // src.size)
        wide = min(width, job.capacity // tall)
        tall = job.capacity // wide
    if worker.streams and tall == 1 and wide < width:
        stream_rows(job, machine, dst, width, rows, worker)
        return
    while x < width:
        forget_loads(job, machine)
        y = 0
        while y < rows:
            block = grid_at(dst, x, y)
            evaluate_block(job, machine, &block, x, y, min(wide, width - x), min(tall, rows - y),
                           worker)
            y += tall
        x += wide


cdef void compute_tile(void* context, const Coordinates* at, Worker* worker) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef const Tiling* tiling = &job.planes.tiling
    cdef int64_t width = tile_extent(tiling, at, 0), rows = tile_extent(tiling, at, job.planes.down)
    cdef Grid dst = grid_of(&job.step.dst, at, &job.planes)
    cdef Machine machine
    cdef int i
    for i in range(job.step.operand_count):
        machine.operands[i] = grid_of(&job.step.operands[i], at, &job.planes)
    if tiling.writing == BUFFERED:
        dst.start = open_stream(&worker.stream, dst.start)
    evaluate_tile(job, &machine, &dst, width, rows, worker)
    if tiling.writing == BUFFERED:
        commit_stream(&worker.stream, width * rows * dst.size)


cdef inline void fold_invariants(Job* job, int16_t* uses, Worker* worker) noexcept nogil:
    """Also counts each value's users."""
    cdef const Instruction* instruction
    cdef Home* home
    cdef int i
    for i in range(job.step.program.length):
        instruction, home = &job.step.program.instructions[i], &job.homes[i]
        home.last_use, home.links = NO_VALUE, 0
        home.reg = INVARIANT if fold(job, instruction, &home.scalar, worker) else UNUSED
        uses[i] = SAME_FOR_ALL if home.reg == INVARIANT else 0
        count_use(job, uses, instruction.a)
        count_use(job, uses, instruction.b)
        count_use(job, uses, instruction.c)


cdef inline void count_use(const Job* job, int16_t* uses, int number) noexcept nogil:
    if not is_invariant(job, number):
        uses[number] += 1


cdef inline void find_last_uses(Job* job, const int16_t* uses) noexcept nogil:
    """Also forms the chains. The values inside one are left with no use."""
    cdef const Program* program = &job.step.program
    cdef const Instruction* instruction
    cdef Home* home
    cdef int i, link
    job.chains.count = 0
    job.homes[program.length - 1].last_use = program.length
    for i in reversed(range(program.length)):
        instruction, home = &program.instructions[i], &job.homes[i]
        if home.last_use == NO_VALUE or home.reg == INVARIANT:
            continue
        home.first_link = job.chains.count
        home.links = add_chain(&job.chains, program, uses, i)
        for link in range(home.first_link, job.chains.count):
            note_use(job, job.chains.operands[link], i)
        if not home.links:
            note_use(job, instruction.a, i)
            note_use(job, instruction.b, i)
            note_use(job, instruction.c, i)


cdef inline void note_use(Job* job, int number, int user) noexcept nogil:
    if number != NO_VALUE and job.homes[number].last_use == NO_VALUE:
        job.homes[number].last_use = user


cdef inline bint is_invariant(const Job* job, int number) noexcept nogil:
    return number == NO_VALUE or job.homes[number].reg == INVARIANT


cdef inline int moving_dimensions(const Step* step, const View* view) noexcept nogil:
    cdef int count = 0, d
    for d in range(step.shape.rank):
        count += view.strides.bytes[d] != 0
    return count


cdef inline bint fold(Job* job, const Instruction* instruction, uint64_t* scalar,
                      Worker* worker) noexcept nogil:
    """Compute a value now, if it is the same for every element."""
    cdef const View* view
    cdef uint64_t group[64]
    if instruction.opcode == CONSTANT:
        scalar[0] = instruction.bits
    elif instruction.opcode == LOAD:
        view = &job.step.operands[instruction.bits]
        if view.slot == COORDINATES or moving_dimensions(job.step, view):
            return False
        memcpy(scalar, <char*>view.offset, view.element_size)
    elif (is_invariant(job, instruction.a) and is_invariant(job, instruction.b)
          and is_invariant(job, instruction.c)):
        operate(instruction, job, NULL, <char*>group, 1, worker)
        scalar[0] = group[0]
    else:
        return False
    return True


cdef inline uint64_t freed_by(const Job* job, int number, int user) noexcept nogil:
    if is_invariant(job, number) or job.homes[number].last_use != user:
        return 0
    return 1ULL << job.homes[number].reg


cdef inline int relative_cost(const Instruction* instruction) noexcept nogil:
    if instruction.opcode in (FLOOR_DIVIDE, REMAINDER, POWER):
        return 40
    return 12 if instruction.opcode >= EXP else 3 if instruction.opcode >= DIVIDE else 1


cdef bint assign_homes(Job* job, Worker* worker) noexcept nogil:
    """Give each value a register that none of its operands has. False if there are too few."""
    cdef const Program* program = &job.step.program
    cdef const Instruction* instruction
    cdef const View* view
    cdef Home* home
    cdef uint64_t free = 0
    cdef int16_t uses[MAX_PROGRAM]
    cdef int registers = 0, widest = 1, i, link
    cdef bint repeats
    job.operations = job.cost = job.in_place = 0
    fold_invariants(job, uses, worker)
    find_last_uses(job, uses)
    for i in range(program.length):
        instruction = &program.instructions[i]
        home = &job.homes[i]
        if home.last_use == NO_VALUE or home.reg == INVARIANT:
            continue
        repeats = False
        if instruction.opcode == LOAD:
            view = &job.step.operands[instruction.bits]
            job.in_place |= view.offset == job.step.dst.offset
            repeats = moving_dimensions(job.step, view) < job.step.shape.rank
        else:
            job.operations += 1
            job.cost += relative_cost(instruction) + home.links // 2
        if repeats:  # It keeps a register to itself, to be loaded once for many blocks.
            home.last_use = program.length
        if free and not repeats:
            home.reg = lowest_bit(free)
            free &= free - 1
        elif registers == MAX_REGISTERS:
            return False
        else:
            home.reg = registers
            registers += 1
        free |= (freed_by(job, instruction.a, i) | freed_by(job, instruction.b, i)
                 | freed_by(job, instruction.c, i))
        for link in range(home.first_link, home.first_link + home.links):
            free |= freed_by(job, job.chains.operands[link], i)
        widest = max(widest, size_of(instruction.result_type))
    job.registers = registers
    job.register_bytes = REGISTER_BYTES
    if registers * REGISTER_BYTES > REGISTER_FILE:
        job.register_bytes = REGISTER_FILE // registers & -512
    job.capacity = job.register_bytes >> lowest_bit(widest)
    return True


cdef void run_in_tiles(Job* job, int max_threads) noexcept nogil:
    cdef const Step* step = job.step
    cdef const View* view
    cdef Tiling* tiling = &job.planes.tiling
    cdef int64_t count = element_count(&step.shape), size = step.dst.element_size
    cdef int i
    for i in range(step.operand_count):
        view = &step.operands[i]
        if view.slot != COORDINATES and moving_dimensions(step, view) == step.shape.rank:
            size += view.element_size
    # Lines that were just read gain nothing from being streamed.
    tiling.traffic = min(count * size, CACHE_BYTES) if job.in_place else count * size
    tiling.nanoseconds = streaming_time(count * (size + job.cost * REGISTER_BYTES // job.capacity))
    choose_planes(&job.planes, step, job.operations > 0)
    run_tiles(compute_tile, job, tiling, max_threads)


cdef StatusCode run_compute(const char* name, const Step* step, int max_threads,
                            Status* status) noexcept nogil:
    """Run a simplified step whose views hold addresses."""
    cdef Job job
    cdef Machine machine
    cdef Worker worker
    cdef Grid dst = whole_grid(&step.dst)
    cdef int i
    job.step = step
    start_worker(&worker, False)
    if not assign_homes(&job, &worker):
        return fail(status, BAD_VALUE, "%s: the limit of one pass is %d values in use at once",
                    name, MAX_REGISTERS)
    if not is_one_tile(step):
        run_in_tiles(&job, max_threads)
        return OK
    for i in range(step.operand_count):
        machine.operands[i] = whole_grid(&step.operands[i])
    evaluate_tile(&job, &machine, &dst, step.shape.sizes[0], step.shape.sizes[1], &worker)
    return OK
