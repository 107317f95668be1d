"""Arithmetic, activations, quantization and fused functions."""

from dataclasses import replace

import numpy as np

from benchmarks.problem import Array, Case, Problem, Shapes, Spelling

F32, F16, U8 = "float32", "float16", "uint8"
FUNCTIONAL = "torch.nn.functional"
SATURATE, WRAP = "core.ConvertPolicy.SATURATE", "core.ConvertPolicy.WRAP"


def job(
    call: str, numpy: str, torch: str, onnx: str, result: str, layer: str = "", **inputs: Array
) -> Problem:
    """`numpy` serves CuPy too, and `result` is a type."""
    outlines = [array.outline for array in inputs.values()]
    return Problem(
        inputs=inputs,
        traffic=sum(each.nbytes for each in outlines)
        + np.broadcast(*outlines).size * np.dtype(result).itemsize,
        call=f"acl.{call}",
        configure=layer,
        order="K",
        peers={
            "numpy": [numpy],
            "cupy": [numpy.replace("np.", "cupy.")],
            "torch": [torch],
            "onnxruntime": [onnx] if onnx else [],
        },
    )


def arithmetic(
    name: str, shape: tuple[int, ...], dtype: str, other: tuple[int, ...] = ()
) -> Problem:
    symbol, onnx, layer = {
        "add": ("+", "Add", f"'ArithmeticAddition', a, b, out, {WRAP}"),
        "multiply": ("*", "Mul", ""),
        "divide": ("/", "Div", "'ElementwiseDivision', a, b, out"),
    }[name]
    a, b = Array(shape, dtype, values=(1, 200)), Array(other or shape, dtype, values=(1, 200))
    spelled = f"a {symbol} b"
    problem = job(f"{name}(a, b)", spelled, spelled, f"y = {onnx}(a, b)", dtype, layer, a=a, b=b)
    return problem if other or dtype != F32 else problem.also(opencv=f"cv2.{name}(a, b)")


def saturating_add(x: Array) -> Problem:
    return job(
        "add(a, b, policy='saturate')",
        "a + np.minimum(b, ~a)",
        "a + torch.minimum(b, ~a)",
        "",
        U8,
        f"'ArithmeticAddition', a, b, out, {SATURATE}",
        a=x,
        b=x,
    ).also(opencv="cv2.add(a, b)")


def threshold(x: Array) -> Problem:
    onnx = "t = Constant<value_float=0.5>() y = Greater(x, t)"
    return job("greater(x, 0.5)", "x > 0.5", "x > 0.5", onnx, "bool", x=x)


def where(x: Array) -> Problem:
    spelled = "where(c, a, b)"
    inputs = {"c": Array(x.shape, "bool"), "a": x, "b": x}
    return job(
        spelled, f"np.{spelled}", f"torch.{spelled}", "y = Where(c, a, b)", x.dtype, **inputs
    )


def clip(x: Array) -> Problem:
    onnx = "a = Constant<value=uint8{{16}}>() b = Constant<value=uint8{{235}}>() y = Clip(x, a, b)"
    numpy = "x.clip(np.uint8(16), np.uint8(235))"
    return job("clip(x, 16, 235)", numpy, "x.clamp(16, 235)", onnx, U8, x=x)


def prelu(x: Array) -> Problem:
    inputs = {"x": x, "w": Array(x.shape[-1:], x.dtype, values=(0, 1))}
    numpy, torch = "np.where(x < 0, x * w, x)", f"{FUNCTIONAL}.prelu(x, w)"
    return job("prelu(x, w)", numpy, torch, "y = PRelu(x, w)", x.dtype, **inputs)


UNARY = {
    "relu": ("np.maximum(x, 0)", "x.relu()", "Relu"),
    "sqrt": ("np.sqrt(x)", "x.sqrt()", "Sqrt"),
    "exp": ("np.exp(x)", "x.exp()", "Exp"),
    "log": ("np.log(x)", "x.log()", "Log"),
    "sin": ("np.sin(x)", "x.sin()", "Sin"),
    "tanh": ("np.tanh(x)", "x.tanh()", "Tanh"),
    "sigmoid": ("1 / (1 + np.exp(-x))", "x.sigmoid()", "Sigmoid"),
    "hardswish": ("x * (x + 3).clip(0, 6) / 6", f"{FUNCTIONAL}.hardswish(x)", "HardSwish"),
    # NumPy has no erf. The approximation is within 5e-4.
    "gelu": (
        "x / (1 + np.exp(-x * (1.5957691 + 0.0713548 * x * x)))",
        f"{FUNCTIONAL}.gelu(x)",
        "Gelu",
    ),
}


def unary(name: str, shapes: Shapes, dtype: str, values: tuple[int, int] = (-4, 4)) -> Problem:
    numpy, torch, onnx = UNARY[name]
    x = Array(shapes.flat, dtype, values=values)
    problem = job(f"{name}(x)", numpy, torch, f"y = {onnx}(x)", dtype, x=x)
    rounding = 16 * float(np.finfo(dtype).eps)
    return replace(problem, rtol=rounding, atol=5e-4 if name == "gelu" else rounding)


def quantize(x: Array) -> Problem:
    problem = job(
        "quantize(x, 7.5, 128, 'uint8')",
        "(np.rint(x / 7.5) + 128).clip(0, 255).astype('uint8')",
        "((x / 7.5).round() + 128).clamp(0, 255).byte()",
        "s = Constant<value_float=7.5>() z = Constant<value=uint8{{128}}>() "
        "y = QuantizeLinear(x, s, z)",
        U8,
        x=x,
    )
    # A peer that multiplies by the reciprocal may be off by one.
    return replace(problem, atol=1).also(
        torch="torch.quantize_per_tensor(x, 7.5, 128, torch.quint8).int_repr()"
    )


def dequantize_rows(q: Array) -> Problem:
    """We take scales from the host, and the peers from where `q` is."""
    scales = Array(q.shape[:1], F32, values=(1, 2), on_host=True)
    problem = job(
        "dequantize(q, s, axis=0)",
        "q * s[:, None]",
        "q * s[:, None]",
        "y = DequantizeLinear<axis=0>(q, s)",
        F32,
        q=q,
    )
    peers = {
        **problem.peers,
        "torch": [Spelling("q * d[:, None]", "d = torch.as_tensor(s, device=q.device)")],
        "cupy": [Spelling("q * d[:, None]", "d = cupy.asarray(s)")],
    }
    return replace(problem, inputs={"q": q, "s": scales}, peers=peers)


def fused(problem: Problem) -> Problem:
    """`problem.call` is the body of the function."""
    names, (torch,) = ", ".join(problem.inputs), problem.peers["torch"]
    compiled = Spelling(f"f({names})", f"f = torch.compile(lambda {names}: {torch})")
    return replace(
        problem,
        call=f"f({names})",
        setup=f"f = acl.fuse(lambda {names}: {problem.call})",
        order="C",
        peers={**problem.peers, "torch.compile": [compiled]},
    )


def normalize(x: Array) -> Problem:
    """From NHWC pixels to NCHW floats. Peers may transpose first, which suits them better."""
    problem = job(
        "permute((acl.cast(x, 'float32') - mean) / std, (0, 3, 1, 2))",
        "(x.transpose(0, 3, 1, 2).astype('float32', order='C') - mean[:, None, None])"
        " / std[:, None, None]",
        "((x.float() - mean) / std).permute(0, 3, 1, 2).contiguous()",
        "f = Cast<to=1>(x) d = Sub(f, mean) q = Div(d, std) y = Transpose<perm=[0, 3, 1, 2]>(q)",
        F32,
        x=x,
        mean=Array((3,), F32, listed=(124, 116, 104)),
        std=Array((3,), F32, listed=(58, 57, 59)),
    )
    return fused(problem).also(
        torch="x.permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)"
        ".sub_(mean[:, None, None]).div_(std[:, None, None])",
        onnxruntime="t = Transpose<perm=[0, 3, 1, 2]>(x) f = Cast<to=1>(t) "
        "a = Constant<value_ints=[1, 2]>() m = Unsqueeze(mean, a) s = Unsqueeze(std, a) "
        "d = Sub(f, m) y = Div(d, s)",
    )


def gate(x: Array) -> Problem:
    numpy, torch = "np.maximum(a * b + c, 0)", "(a * b + c).relu()"
    onnx = "p = Mul(a, b) s = Add(p, c) y = Relu(s)"
    problem = job("relu(a * b + c)", numpy, torch, onnx, x.dtype, a=x, b=x, c=x)
    return fused(replace(problem, atol=1e-5))  # Some peers fuse the multiply and the add.


# fmt: off
CASES = [
    Case("add f32", lambda s: arithmetic("add", s.matrix, F32), streaming=True),
    Case("add f16", lambda s: arithmetic("add", s.flat, F16), streaming=True),
    Case("add u8, saturating", lambda s: saturating_add(Array(s.matrix, U8)), streaming=True),
    Case("add f32, a bias to rows of 768",
         lambda s: arithmetic("add", s.rows(768), F32, s.rows(768)[1:])),
    Case("multiply f32, a gain for each of 3 channels",
         lambda s: arithmetic("multiply", s.image(3), F32, (3,))),
    Case("multiply u8, an image by a mask",
         lambda s: arithmetic("multiply", s.image(3), U8, (*s.image(3)[:2], 1))),
    Case("divide f32, rows of 16 by a column",
         lambda s: arithmetic("divide", s.rows(16), F32, (s.rows(16)[0], 1))),
    Case("greater f32, than a scalar", lambda s: threshold(Array(s.flat, F32))),
    Case("where f32", lambda s: where(Array(s.flat, F32)), streaming=True),
    Case("clip u8", lambda s: clip(Array(s.flat, U8)), streaming=True),
    Case("sqrt f32", lambda s: unary("sqrt", s, F32, (1, 1000))),
    Case("exp f32", lambda s: unary("exp", s, F32)),
    Case("log f32", lambda s: unary("log", s, F32, (1, 1000))),
    Case("sin f32", lambda s: unary("sin", s, F32)),
    Case("tanh f16", lambda s: unary("tanh", s, F16)),
    Case("relu f32", lambda s: unary("relu", s, F32), streaming=True),
    Case("sigmoid f32", lambda s: unary("sigmoid", s, F32)),
    Case("gelu f32", lambda s: unary("gelu", s, F32)),
    Case("hardswish f16", lambda s: unary("hardswish", s, F16)),
    Case("prelu f32, rows of 64", lambda s: prelu(Array(s.rows(64), F32))),
    Case("quantize f32 to u8", lambda s: quantize(Array(s.flat, F32)), streaming=True),
    Case("dequantize i8, a scale for each row",
         lambda s: dequantize_rows(Array(s.rows(256), "int8"))),
]
FUSED_CASES = [
    Case("normalize u8 NHWC to f32 NCHW",
         lambda s: normalize(Array((3, *s.part(3).image(3)), U8))),
    Case("relu(a * b + c) f32", lambda s: gate(Array(s.flat, F32, values=(-4, 4))), streaming=True),
]
