"""Finding the runs of a Program's instructions that kernels/chain can do in one call."""

from libc.stdint cimport int16_t

from acl_cy._native.core.types cimport *
from acl_cy._native.kernels.chain cimport CHAINS_F16, MAX_LINKS, Link, is_link
from acl_cy._native.plan.program cimport CONVERT, Instruction, Program

cdef enum:
    ALL_LINKS = 64  # In a program. Instructions that they do not stretch to run alone.
    SAME_FOR_ALL = -1


cdef struct Chains:
    int count
    Link links[ALL_LINKS]        # Without their operands,
    int16_t operands[ALL_LINKS]  # which are these values.


cdef inline bint is_private_link(const Program* program, const int16_t* uses,
                                 int number) noexcept nogil:
    return uses[number] == 1 and is_link(&program.instructions[number])


cdef inline bint take_operand(Chains* chains, int place, const Program* program,
                              const int16_t* uses, int number, bint is_first) noexcept nogil:
    """True if the link can read it from before its conversion to float32."""
    cdef const Instruction* source = &program.instructions[number]
    cdef DataType type = source.operand_type
    cdef bint widens = (uses[number] != SAME_FOR_ALL and source.opcode == CONVERT
                        and source.result_type == F32
                        and (CHAINS_F16 and type == F16 or is_first and type in (U8, S8, U16, S16)))
    chains.links[place].type = type if widens else F32
    chains.operands[place] = source.a if widens else number
    return widens


cdef inline int add_chain(Chains* chains, const Program* program, const int16_t* uses,
                          int last) noexcept nogil:
    """Append the links that end in an instruction, and count them: none if it is best run alone.

    `uses` counts each value's users, or is SAME_FOR_ALL.
    """
    cdef const Instruction* path[MAX_LINKS]
    cdef bint reverses[MAX_LINKS]
    cdef const Instruction* instruction = &program.instructions[last]
    cdef int room = min(<int>MAX_LINKS, ALL_LINKS - chains.count), length = 0, first = last, i
    cdef int saved = (CHAINS_F16 and instruction.opcode == CONVERT
                      and instruction.result_type == F16 and instruction.operand_type == F32
                      and is_private_link(program, uses, instruction.a))
    if room < 2 or not (saved or is_link(instruction)):
        return 0
    if saved:
        first = instruction.a
    while length == 0 or length < room - 1 and is_private_link(program, uses, first):
        instruction = path[length] = &program.instructions[first]
        reverses[length] = not is_private_link(program, uses, instruction.a) and (
            is_private_link(program, uses, instruction.b) or uses[instruction.a] == SAME_FOR_ALL)
        first = instruction.b if reverses[length] else instruction.a
        length += 1

    cdef int place = chains.count
    saved += length - 1 + take_operand(chains, place, program, uses, first, True)
    chains.links[place].opcode, chains.links[place].reverses = CONVERT, False
    for i in reversed(range(length)):
        place += 1
        chains.links[place].opcode, chains.links[place].reverses = path[i].opcode, reverses[i]
        saved += take_operand(chains, place, program, uses, path[i].a if reverses[i] else path[i].b,
                              False)
    if saved:
        chains.count += length + 1
    return length + 1 if saved else 0
