"""Casts."""

from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np

from benchmarks.problem import Array, Case, Problem, Spelling, Spellings, is_float, value_range

MODEST = 1 << 15  # Every float type holds values up to this.
TORCH_METHODS = {
    "bfloat16": "bfloat16",
    "bool": "bool",
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "int8": "char",
    "int16": "short",
    "int32": "int",
    "int64": "long",
    "uint8": "byte",
}


def cast(x: Array, to: str, *, policy: str = "", rounding: str = "trunc") -> Problem:
    """A cast of values that all fit, or with a `policy`, of values that need it."""
    source, target = np.dtype(x.dtype), np.dtype(to)
    low, high = common_range(source, target)
    values = max(low, -MODEST), min(high, MODEST)
    constants: dict[str, Any] = {"dtype": target, "zero": target.type(0)}
    peers = plain_spellings(source, target, rounding)
    if policy == "wrap" and not is_float(source):
        values = value_range(source)
        peers = {peer: spellings for peer, spellings in peers.items() if peer != "opencv"}
    elif policy and (low, high) != value_range(source):
        values = overflowing_range(source, target)
        constants |= {
            name: source.type(float(bound) if is_float(source) else bound)
            for name, bound in [("low", low), ("high", high)]
        }
        peers = saturating_spellings(source, target, rounding)

    options = ", policy='wrap'" if policy == "wrap" else ""
    configure = f"'Cast', x, out, core.ConvertPolicy.{(policy or 'saturate').upper()}"
    if rounding == "nearest":
        options += ", rounding='nearest'"
        configure += ", core.RoundingPolicy.TO_NEAREST_EVEN"
    return Problem(
        inputs={"x": replace(x, values=values)},
        constants=constants,
        traffic=x.outline.size * (source.itemsize + target.itemsize),
        call=f"acl.cast(x, dtype{options})",
        configure=configure,
        peers=peers,
        order="K",
    )


def common_range(source: np.dtype[Any], target: np.dtype[Any]) -> tuple[int, int]:
    """The bounds, exact in the source type, of the values that fit the target."""
    (least, greatest), (low, high) = value_range(source), value_range(target)
    if is_float(source):
        high -= high >> (ml_dtypes.finfo(source).nmant + 1)
    return max(least, low), min(greatest, high)


def overflowing_range(source: np.dtype[Any], target: np.dtype[Any]) -> tuple[int, int]:
    """Values of which up to a third must be clamped."""
    low, high = common_range(source, target)
    least, greatest = value_range(source)
    margin = (high - low) // 4
    # No peer can clamp to a bound that the source type lacks, so such values stay below it.
    top = high + margin if high == value_range(target)[1] else high * 99 // 100
    return max(low - margin, least), min(top, greatest)


def plain_spellings(source: np.dtype[Any], target: np.dtype[Any], rounding: str) -> Spellings:
    nearest = rounding == "nearest"
    graphs = [onnx_cast("x", nearest)]
    if source.name in ("int8", "uint8", "int16") and target == np.float32:
        graphs.append("one = Constant<value_float=1.0>() y = DequantizeLinear(x, one)")
    return {
        "numpy": ["np.rint(x).astype(dtype)" if nearest else "x.astype(dtype)"],
        "torch": torch_casts("x.round()" if nearest else "x", target),
        "cupy": ["cupy.rint(x).astype(dtype)" if nearest else "x.astype(dtype)"],
        "onnxruntime": graphs,
        "opencv": opencv_casts(source, target, nearest),
    }


def saturating_spellings(source: np.dtype[Any], target: np.dtype[Any], rounding: str) -> Spellings:
    nearest = rounding == "nearest"
    rounded = "np.rint(x)" if nearest else "x"
    (low, high), (least, greatest) = common_range(source, target), value_range(source)
    bounded = f"np.maximum({rounded}, low)" if least < low else rounded
    bounded = f"np.minimum({bounded}, high)" if high < greatest else bounded
    graphs = [f"bounded = Clip(x, low, high) {onnx_cast('bounded', nearest)}"]
    if nearest and source == np.float32 and target.itemsize <= 2:
        graphs.append("one = Constant<value_float=1.0>() y = QuantizeLinear(x, one, zero)")
    if source.itemsize < 4:
        graphs.append(
            "wide = Cast<to=1>(x) least = Cast<to=1>(low) most = Cast<to=1>(high) "
            f"bounded = Clip(wide, least, most) {onnx_cast('bounded', nearest)}"
        )
    on_cupy = f"cupy.clip({'cupy.rint(x)' if nearest else 'x'}, low, high).astype(dtype)"
    return {
        "numpy": [
            f"{rounded}.clip(low, high).astype(dtype)",
            f"{rounded}.clip(low, high, out=np.empty_like(x, dtype), casting='unsafe')",
            f"{bounded}.astype(dtype)",
        ],
        "torch": torch_casts("x.clamp(low, high)" + (".round_()" if nearest else ""), target),
        "cupy": [
            on_cupy,
            Spelling("fused(x)", f"fused = cupy.fuse(kernel_name='cast')(lambda x: {on_cupy})"),
        ],
        "onnxruntime": graphs,
        "opencv": opencv_casts(source, target, nearest),
    }


def torch_casts(operand: str, target: np.dtype[Any]) -> list[str]:
    """A type's own method is the same kernel as `to`, with less to parse."""
    method = TORCH_METHODS.get(target.name)
    return [f"{operand}.{method}()" if method else f"{operand}.to(dtype)"]


def onnx_cast(operand: str, nearest: bool) -> str:
    if nearest:
        return f"whole = Round({operand}) {onnx_cast('whole', False)}"
    return f"y = Cast<to={{dtype}}>({operand})"


def opencv_casts(source: np.dtype[Any], target: np.dtype[Any], nearest: bool) -> list[str]:
    """Python has no `convertTo`. Arithmetic converts, always saturating and to nearest."""
    if is_float(source) and not is_float(target) and not nearest:
        return []
    return ["cv2.add(x, 0, dtype=dtype)", "cv2.addWeighted(x, 1, x, 0, 0, dtype=dtype)"]


# fmt: off
CASES = [
    Case("u8 to f32", lambda s: cast(Array(s.image(3), "uint8"), "float32"), streaming=True),
    Case("f32 to f16", lambda s: cast(Array(s.flat, "float32"), "float16"), streaming=True),
    Case("f32 to bf16", lambda s: cast(Array(s.matrix, "float32"), "bfloat16"), streaming=True),
    Case("f16 to f32", lambda s: cast(Array(s.matrix, "float16"), "float32"), streaming=True),
    Case("f64 to f32", lambda s: cast(Array(s.flat, "float64"), "float32"), streaming=True),
    Case("i64 to i32", lambda s: cast(Array(s.flat, "int64"), "int32"), streaming=True),
    Case("f32 to i32", lambda s: cast(Array(s.flat, "float32"), "int32"), streaming=True),
    Case("i32 to i8, wrapping",
         lambda s: cast(Array(s.flat, "int32"), "int8", policy="wrap"), streaming=True),
    Case("i16 to u8, saturating",
         lambda s: cast(Array(s.matrix, "int16"), "uint8", policy="saturate"), streaming=True),
    Case("f32 to u8, saturating, nearest",
         lambda s: cast(Array(s.image(3), "float32"), "uint8", policy="saturate",
                        rounding="nearest"), streaming=True),
    Case("u8 to f32, cropped",
         lambda s: cast(Array(s.image(3), "uint8", "a[1:-1, 1:-2]"), "float32")),
    Case("u8 to f32, channels reversed",
         lambda s: cast(Array(s.image(3), "uint8", "a[..., ::-1]"), "float32")),
    Case("i16 to f32, every second",
         lambda s: cast(Array(s.rows(2), "int16", "a[:, 0]"), "float32")),
    Case("f32 to f64, transposed", lambda s: cast(Array(s.matrix, "float32", "a.T"), "float64")),
]
