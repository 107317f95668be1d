"""A Program as an OpenCL C function, made of the instructions in opcodes.cl."""

from collections.abc import Sequence
from typing import NamedTuple

from acl_cy._native.cl.programs import OPCODES
from acl_cy.core import ConvertPolicy, DataType, RoundingPolicy

UNSIGNED = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}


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

    @classmethod
    def decode(cls, fields: Sequence[int]) -> "Instruction":
        opcode, operand, result, policy, rounding = fields
        types = DataType(operand), DataType(result)
        return cls(OPCODES[opcode], *types, ConvertPolicy(policy), RoundingPolicy(rounding))

    @property
    def constant_count(self) -> int:
        return 2 if self.opcode in ("dequantize", "quantize") else 0

    @property
    def uses_double(self) -> bool:
        return self.opcode == "convert" and DataType.F64 in (self.operand, self.result)

    def __str__(self) -> str:
        return f"{self.opcode}-{self.operand.name}-{self.result.name}"


def element_function(program: Sequence[Instruction]) -> str:
    """`element(bits, constants)`. Values pass between instructions as their bits."""
    lines, constant = [], 0
    for instruction in program:
        if instruction.opcode == "swap_bytes":
            lines.append(f"bits = swap_bytes(bits, {TYPES[instruction.operand].size});")
            continue
        operand, result = TYPES[instruction.operand], TYPES[instruction.result]
        affine = f"as_float((uint)constants[{constant}]), (int)constants[{constant + 1}]"
        constant += instruction.constant_count
        match instruction.opcode:
            case "dequantize":
                value = f"dequantize(x, {affine})"
            case "quantize":
                value = f"quantize(x, {affine}, {', '.join(map(str, result.limits))})"
            case _:
                value = conversion(instruction)
        lines += [
            "{",
            f"    const {operand.name} x = as_{operand.name}(({UNSIGNED[operand.size]})bits);",
            f"    bits = as_{UNSIGNED[result.size]}(({result.name})({value}));",
            "}",
        ]
    body = "".join(f"    {line}\n" for line in [*lines, "return bits;"])
    return f"INLINE ulong element(ulong bits, const offset_t *constants)\n{{\n{body}}}\n"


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
