"""A Program as an OpenCL C function, made of the opcodes in the .cl files."""

from collections.abc import Sequence
from typing import NamedTuple

from acl_cy.core import ConvertPolicy, DataType, RoundingPolicy

UNSIGNED = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}

# In the order of Opcode, in program.pxd.
SATURATING = ("add", "subtract", "multiply", "negate", "absolute")
APPROXIMATE = (
    *("exp", "expm1", "log", "log1p", "sin", "cos"),
    *("tanh", "erf", "sigmoid", "softplus", "gelu"),
)
OPCODES = (
    *("swap_bytes", "convert", "dequantize", "quantize", "load", "constant", "select"),
    *("equal", "not_equal", "less", "less_equal"),
    *SATURATING,
    *("minimum", "maximum", "floor_divide", "remainder", "power"),
    *("and", "or", "xor", "shift_left", "shift_right"),
    *("divide", "square_root", "floor", "ceil", "truncate", "round"),
    *APPROXIMATE,
)


class Type(NamedTuple):
    """How the device holds a value. Booleans and 16-bit floats are held as their bits."""

    name: str
    size: int
    is_float: bool = False

    @property
    def limits(self) -> tuple[int, int]:
        """An integer type's least and greatest values."""
        count = 1 << 8 * self.size
        return (0, count - 1) if self.name.startswith("u") else (-count // 2, count // 2 - 1)

    def literal(self, value: int) -> str:
        return f"({self.name}){value % (1 << 64):#x}UL"


TYPES = {
    DataType.BOOL: Type("uchar", 1),
    DataType.U8: Type("uchar", 1),
    DataType.S8: Type("char", 1),
    DataType.U16: Type("ushort", 2),
    DataType.S16: Type("short", 2),
    DataType.U32: Type("uint", 4),
    DataType.S32: Type("int", 4),
    DataType.U64: Type("ulong", 8),
    DataType.SIZET: Type("ulong", 8),
    DataType.S64: Type("long", 8),
    DataType.F16: Type("ushort", 2, is_float=True),
    DataType.BFLOAT16: Type("ushort", 2, is_float=True),
    DataType.F32: Type("float", 4, is_float=True),
    DataType.F64: Type("double", 8, is_float=True),
}
SHORT_FLOATS = {DataType.F16: "half", DataType.BFLOAT16: "bfloat"}


class Instruction(NamedTuple):
    """The structure of one instruction. Its constants are kernel arguments."""

    opcode: str
    operand: DataType
    result: DataType
    policy: ConvertPolicy
    rounding: RoundingPolicy
    sources: tuple[int, ...] = ()  # Earlier instructions, or a load's operand. A chain has none.

    @classmethod
    def decode(cls, fields: Sequence[int]) -> "Instruction":
        opcode, operand, result, policy, rounding, *sources = fields
        types = DataType(operand), DataType(result)
        rules = ConvertPolicy(policy), RoundingPolicy(rounding)
        return cls(OPCODES[opcode], *types, *rules, tuple(i for i in sources if i >= 0))

    @property
    def constant_count(self) -> int:
        if self.opcode == "constant":
            return 2 if TYPES[self.result].size == 8 else 1
        return 2 if self.opcode in ("dequantize", "quantize") else 0

    @property
    def uses_double(self) -> bool:
        only_moves = self.opcode in ("swap_bytes", "load", "constant", "select")
        return not only_moves and DataType.F64 in (self.operand, self.result)

    @property
    def is_approximate(self) -> bool:
        """Whether it is defined in functions.cl."""
        return TYPES[self.operand].is_float and self.opcode in (*APPROXIMATE, "power")

    def __str__(self) -> str:
        return f"{self.opcode}-{self.operand.name}-{self.result.name}"


def element_function(program: Sequence[Instruction]) -> str:
    """For a chain, given the bits of its source."""
    return function("element(ulong v0, const offset_t *constants)", program)


def evaluate_function(program: Sequence[Instruction]) -> str:
    """For a COMPUTE step's program, given the bits of its operands."""
    return function("evaluate(const ulong *operands, const offset_t *constants)", program)


def function(declaration: str, program: Sequence[Instruction]) -> str:
    """Instruction i makes v(i + 1). Values are passed on as bits, so none is rounded again."""
    lines, constant = [], 0
    for number, instruction in enumerate(program):
        values = [f"v{i + 1}" for i in instruction.sources or (number - 1,)]
        words = f"(uint)constants[{constant}]", f"(uint)constants[{constant + 1}]"
        constant += instruction.constant_count
        lines += statements(f"v{number + 1}", instruction, values, words)
    body = "".join(f"    {line}\n" for line in [*lines, f"return v{len(program)};"])
    return f"INLINE ulong {declaration}\n{{\n{body}}}\n"


def statements(
    target: str, instruction: Instruction, values: Sequence[str], words: tuple[str, str]
) -> list[str]:
    """Define `target`, from the bits of the instruction's operands and its words of constants."""
    operand, result = TYPES[instruction.operand], TYPES[instruction.result]
    declaration = f"{UNSIGNED[result.size]} {target}"
    match instruction.opcode:
        case "load":
            return [f"{declaration} = operands[{instruction.sources[0]}];"]
        case "constant":
            low, high = words
            return [f"{declaration} = {f'upsample({high}, {low})' if result.size == 8 else low};"]
        case "select":
            return [f"{declaration} = {values[2]} ? {values[0]} : {values[1]};"]
        case "swap_bytes":
            return [f"{declaration} = swap_bytes({values[0]}, {operand.size});"]
    typed = (f"as_{operand.name}(({UNSIGNED[operand.size]}){value})" for value in values)
    arguments = dict(zip("xy", typed, strict=False))
    value = expression(instruction, ", ".join(arguments), words)
    return [
        f"{declaration};",
        "{",
        f"    const ulong bits = {values[0]};",
        *(f"    const {operand.name} {name} = {source};" for name, source in arguments.items()),
        f"    {target} = as_{UNSIGNED[result.size]}(({result.name})({value}));",
        "}",
    ]


def expression(instruction: Instruction, arguments: str, words: tuple[str, str]) -> str:
    opcode, operand = instruction.opcode, TYPES[instruction.operand]
    affine = f"as_float({words[0]}), (int){words[1]}"
    match opcode:
        case "convert":
            return conversion(instruction)
        case "dequantize":
            return f"dequantize(x, {affine})"
        case "quantize":
            return f"quantize(x, {affine}, {', '.join(map(str, TYPES[instruction.result].limits))})"
    if instruction.policy == ConvertPolicy.SATURATE and opcode in SATURATING:
        opcode = opcode if operand.is_float else f"saturating_{opcode}"
    return f"{opcode}_{operand.name}({arguments})"


def conversion(instruction: Instruction) -> str:
    """An expression for `x` in the result's type, or one that C then converts as we would."""
    source, target = instruction.operand, instruction.result
    if target == DataType.BOOL:
        is_float, size = TYPES[source].is_float, TYPES[source].size
        return f"is_nonzero_float(bits, {size})" if is_float else "x != 0"
    value = "x"
    if source == DataType.BOOL:
        value, source = "(uchar)(x != 0)", DataType.U8
    elif source in SHORT_FLOATS:
        value, source = f"{SHORT_FLOATS[source]}_to_float(x)", DataType.F32
    if TYPES[target].is_float:
        return to_float(value, source, target)
    return to_integer(value, TYPES[source], TYPES[target], instruction)


def to_float(value: str, source: DataType, target: DataType) -> str:
    if target in SHORT_FLOATS:
        # Integers that float32 cannot hold overflow float16 anyway.
        if source == DataType.F64:
            value = f"double_to_odd_float({value})"
        elif source != DataType.F32 and TYPES[source].size >= 4 and target == DataType.BFLOAT16:
            value = f"{'signed' if TYPES[source].limits[0] else 'unsigned'}_to_odd_float({value})"
        return f"float_to_{SHORT_FLOATS[target]}({value})"
    if TYPES[source].is_float and source != target:
        return f"{TYPES[source].name}_to_{TYPES[target].name}({value})"
    return value


def to_integer(value: str, source: Type, target: Type, instruction: Instruction) -> str:
    lowest, highest = target.limits
    if source.is_float:
        if instruction.rounding == RoundingPolicy.TO_NEAREST_EVEN:
            value = f"rint({value})"
        suffix = "f" if source.size == 4 else ""
        ends = f"{lowest}.0{suffix}, {highest + 1}.0{suffix}"
        return f"FLOAT_TO_INTEGER({target.name}, {value}, {ends}, {target.literal(highest)})"
    if instruction.policy == ConvertPolicy.WRAP:
        return value
    least, greatest = source.limits
    bounds = (source.literal(end) for end in (max(lowest, least), min(highest, greatest)))
    return f"clamp({value}, {', '.join(bounds)})"
