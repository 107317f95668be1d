"""The engines' built programs, by structure. No shape and no constant is part of a key."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memset

from acl_cy._native.cl.driver cimport MAX_ARGUMENT_BYTES, MAX_SOURCES
from acl_cy._native.cl.words cimport WIDEST_WORD
from acl_cy._native.plan.program cimport Instruction

cdef enum:
    MAX_PROGRAMS = 512

SOURCE_LIMIT = <int>MAX_SOURCES
ARGUMENT_LIMIT = <int>MAX_ARGUMENT_BYTES


cdef void set_program(Variant* variant, const Program* program, int64_t element_size) noexcept:
    cdef const Instruction* instruction
    cdef int i
    memset(variant.instructions, 0, sizeof(variant.instructions))
    variant.word = 0 if program.length else element_size
    variant.length = program.length
    for i in range(program.length):
        instruction = &program.instructions[i]
        variant.instructions[i][0] = instruction.opcode
        variant.instructions[i][1] = instruction.operand_type
        variant.instructions[i][2] = instruction.result_type
        variant.instructions[i][3] = instruction.policy
        variant.instructions[i][4] = instruction.rounding


cdef inline bytes key_of(const Variant* variant):
    return PyBytes_FromStringAndSize(<const char*>variant, sizeof(Variant))


@cython.final
cdef class Kernels:
    """One built program, and the constants that it was built with."""

    def __cinit__(self, list kernels, bint wide, dict macros):
        self.kernels = kernels
        self.wide = wide
        self.lanes, self.few_lanes = macros["LANES"], macros["FEW_LANES"]
        self.team, self.unroll, self.bands = macros["TEAM"], macros["UNROLL"], macros["BANDS"]
        self.dense_unroll = macros["DENSE_UNROLL"]
        self.group, self.tile = macros["GROUP"], macros["TILE"]
        self.max_tile_height = macros["MAX_TILE_HEIGHT"]
        self.sources = macros["SOURCES"]
        self.constants, self.table_words = macros["CONSTANTS"], macros["TABLE_WORDS"]


@cython.final
cdef class ProgramCache:
    """`build` turns a Variant's fields into Kernels, and `cook` a key of `kernel` into a Kernel."""

    def __cinit__(self, build, cook):
        self.build, self.cook = build, cook
        self.built = {}

    cdef Kernel kernel(self, tuple key):
        """The key is a function that returns a Recipe, then its arguments after the Traits."""
        found = self.built.get(key)
        if found is None:
            found = <Kernel?>self.cook(*key)
            remember(self, key, found)
        return <Kernel>found

    cdef Kernels find(self, Variant* variant, int narrowest_word):
        """A copy moves the widest words that its shape allows, so all from `narrowest_word` up are
        built at once: then a new shape compiles nothing.
        """
        found = self.built.get(key_of(variant))
        if found is not None:
            return <Kernels>found
        cdef Variant sibling = variant[0]
        if variant.word:
            sibling.word = narrowest_word
            while sibling.word <= WIDEST_WORD:
                if sibling.word != variant.word and key_of(&sibling) not in self.built:
                    add(self, &sibling)
                sibling.word *= 2
        return add(self, variant)


cdef Kernels add(ProgramCache cache, const Variant* variant):
    cdef int i
    instructions = [tuple(variant.instructions[i][:5]) for i in range(variant.length)]
    cdef Kernels kernels = <Kernels?>cache.build(
        variant.pieces, variant.word, variant.unaligned, variant.wide, variant.index_type,
        variant.index_swapped, instructions)
    remember(cache, key_of(variant), kernels)
    return kernels


cdef int remember(ProgramCache cache, object key, object program) except -1:
    cache.built[key] = program
    cache.builds += 1
    if len(cache.built) > MAX_PROGRAMS:
        del cache.built[next(iter(cache.built))]
    return 0
