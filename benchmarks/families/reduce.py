"""Reductions, softmax and the normalizations."""

import math

import numpy as np

from benchmarks.problem import Array, Case, Problem, Shapes

TOLERANCES = {"float32": 1e-3, "float16": 2e-2, "bfloat16": 1e-1}  # Loose enough for every peer.
OPENCV_NAMES = {"sum": "SUM", "mean": "AVG", "min": "MIN", "max": "MAX"}
F = "torch.nn.functional"


def values(shape: tuple[int, ...], dtype: str) -> Array:
    return Array(shape, dtype, values=(-3, 3) if dtype in TOLERANCES else None)


def onnx_axes(axes: tuple[int, ...]) -> str:
    return f"axes = Constant<value_ints={list(axes)}>()"


def fold(name: str, shape: tuple[int, ...], dtype: str, *axes: int) -> Problem:
    """Integers are summed to int32, which every peer has and is quickest at."""
    x, count = values(shape, dtype), math.prod(shape[axis] for axis in axes)
    widens, rounds = name == "sum" and dtype not in TOLERANCES, name not in ("min", "max")
    result = "int32" if widens else dtype
    options = ", dtype='int32'" * widens
    plain = f"x.{name}({axes}{options})"
    torch = f"x.{name if rounds else 'a' + name}({axes}{', dtype=torch.int32' * widens})"
    onnx = f"y = Reduce{name.title()}<keepdims=0>({'wide' if widens else 'x'}, axes)"
    peers = {
        "numpy": [f"x.{name}({axes}, 'float64').astype(x.dtype)"] * (rounds and not widens)
        + [plain],
        "cupy": [plain],
        "torch": [torch],
        "onnxruntime": [f"{'wide = Cast<to=6>(x) ' * widens}{onnx_axes(axes)} {onnx}"],
    }
    if len(shape) == 2 and len(axes) == 1:
        depth = "cv2.CV_32S" if widens else -1
        spelling = f"cv2.reduce(x, {axes[0]}, cv2.REDUCE_{OPENCV_NAMES[name]}, None, {depth})"
        peers["opencv"] = [f"{spelling}.ravel()"]
    tolerance = TOLERANCES.get(dtype, 0) * rounds
    return Problem(
        inputs={"x": x},
        traffic=x.outline.nbytes + x.outline.size // count * np.dtype(result).itemsize,
        call=f"acl.{name}(x, {axes}{options})",
        peers=peers,
        atol=tolerance * count ** (-0.5 if name == "mean" else 0.5),
        rtol=tolerance,
    )


def product(shape: tuple[int, int]) -> Problem:
    x = values(shape, "float32")
    return Problem(
        inputs={"x": x},
        traffic=x.outline.nbytes + 4 * shape[0],
        call="acl.prod(x, 1)",
        configure="'ReductionOperation', x, out, 0, core.ReductionOperation.PROD, False",
        peers={
            **dict.fromkeys(["numpy", "cupy", "torch"], ("x.prod(1)",)),
            "onnxruntime": [f"{onnx_axes((1,))} y = ReduceProd<keepdims=0>(x, axes)"],
        },
        rtol=TOLERANCES["float32"],
    )


def sum_squares(shape: tuple[int, int]) -> Problem:
    x, einsum = values(shape, "float32"), "einsum('ij,ij->i', x, x)"
    return Problem(
        inputs={"x": x},
        traffic=x.outline.nbytes + 4 * shape[0],
        call="acl.sum_squares(x, 1)",
        peers={
            "numpy": [f"np.{einsum}", "np.vecdot(x, x)"],
            "cupy": ["(x * x).sum(1)"],
            "torch": [f"torch.{einsum}", "torch.linalg.vector_norm(x, dim=1).square_()"],
            "onnxruntime": [f"{onnx_axes((1,))} y = ReduceSumSquare<keepdims=0>(x, axes)"],
        },
        rtol=TOLERANCES["float32"],
    )


def search(name: str, shape: tuple[int, ...], dtype: str, axis: int) -> Problem:
    x, extreme = values(shape, dtype), name.removeprefix("arg")
    return Problem(
        inputs={"x": x},
        traffic=x.outline.nbytes + x.outline.size // shape[axis] * 8,
        call=f"acl.{name}(x, {axis})",
        configure=f"'ArgMinMaxLayer', x, {len(shape) - 1 - axis}, out, "
        f"core.ReductionOperation.ARG_IDX_{extreme.upper()}",
        peers={
            **dict.fromkeys(["numpy", "cupy"], (f"x.{name}({axis})",)),
            "torch": [f"x.{name}({axis})", f"x.{extreme}({axis}).indices"],
            "onnxruntime": [f"y = Arg{extreme.title()}<axis={axis}, keepdims=0>(x)"],
        },
    )


def cumsum(shape: tuple[int, ...], axis: int) -> Problem:
    x = values(shape, "float32")
    return Problem(
        inputs={"x": x},
        traffic=2 * x.outline.nbytes,
        call=f"acl.cumsum(x, {axis})",
        configure=f"'CumSum', x, out, {len(shape) - 1 - axis}",
        peers={
            "numpy": [f"x.cumsum({axis}, 'float64').astype(x.dtype)", f"x.cumsum({axis})"],
            **dict.fromkeys(["cupy", "torch"], (f"x.cumsum({axis})",)),
            "onnxruntime": [f"axis = Constant<value_int={axis}>() y = CumSum(x, axis)"],
        },
        atol=1e-4 * shape[axis] ** 0.5,
        rtol=TOLERANCES["float32"],
    )


def normalization(x: Array, call: str, numpy: str, torch: str, onnx: str, **more: Array) -> Problem:
    """NumPy's spelling sees the input as float32 `v`."""
    widened = f"(lambda v: {numpy})(x.astype('float32', copy=False)).astype(x.dtype, copy=False)"
    return Problem(
        inputs={"x": x, **more},
        traffic=2 * x.outline.nbytes,
        call=call,
        peers={"numpy": [widened], "torch": [torch], "onnxruntime": [onnx]},
        atol=TOLERANCES[x.dtype] * (1e-4 if call.startswith("acl.softmax") else 1),
        rtol=TOLERANCES[x.dtype],
    )


def softmax(name: str, shape: tuple[int, ...], dtype: str, axis: int) -> Problem:
    shifted = f"v - v.max({axis}, keepdims=True)"
    numpy = f"(e := np.exp({shifted})) / e.sum({axis}, keepdims=True)"
    if name == "log_softmax":
        numpy = f"(s := {shifted}) - np.log(np.exp(s).sum({axis}, keepdims=True))"
    onnx = f"y = {name.title().replace('_', '')}<axis={axis}>(x)"
    call = f"acl.{name}(x, {axis})"
    return normalization(values(shape, dtype), call, numpy, f"x.{name}({axis})", onnx)


def standardized(v: str, axes: str) -> str:
    return f"({v} - {v}.mean({axes}, keepdims=True)) / ({v}.var({axes}, keepdims=True) + 1e-5)**0.5"


def layer_norm(shape: tuple[int, int], dtype: str) -> Problem:
    vector = values(shape[1:], dtype)
    return normalization(
        values(shape, dtype),
        "acl.layer_norm(x, w, b)",
        f"{standardized('v', '1')} * w + b",
        f"{F}.layer_norm(x, {shape[1:]}, w, b)",
        "y = LayerNormalization(x, w, b)",
        w=vector,
        b=vector,
    )


def rms_norm(shape: tuple[int, int], dtype: str) -> Problem:
    return normalization(
        values(shape, dtype),
        "acl.rms_norm(x, w)",
        "v / ((v * v).mean(1, keepdims=True) + 1e-5)**0.5 * w",
        f"{F}.rms_norm(x, {shape[1:]}, w, 1e-5)",
        "y = SimplifiedLayerNormalization<axis=-1, epsilon=0.00001>(x, w)",
        w=values(shape[1:], dtype),
    )


def l2_normalize(shape: tuple[int, int]) -> Problem:
    return normalization(
        values(shape, "float32"),
        "acl.l2_normalize(x)",
        "v / np.linalg.norm(v, axis=1, keepdims=True)",
        f"{F}.normalize(x)",
        "y = LpNormalization<axis=1>(x)",
    )


def planes(shapes: Shapes, dtype: str) -> tuple[Array, Array]:
    """A batch of two NCHW images of 12 channels, and a positive value for each channel."""
    return values((2, 12, *shapes.part(24).matrix), dtype), Array((12,), dtype, values=(1, 2))


def group_norm(shapes: Shapes, groups: int) -> Problem:
    x, vector = planes(shapes, "float32")
    numpy = f"({standardized(f'v.reshape(2, {groups}, -1)', '2')}).reshape(v.shape)"
    return normalization(
        x,
        "acl.instance_norm(x, w, b)" if groups == 12 else f"acl.group_norm(x, {groups}, w, b)",
        f"{numpy} * w[:, None, None] + b[:, None, None]",
        f"{F}.group_norm(x, {groups}, w, b)",
        "y = InstanceNormalization(x, w, b)"
        if groups == 12
        else f"y = GroupNormalization<num_groups={groups}>(x, w, b)",
        w=vector,
        b=vector,
    )


def batch_norm(shapes: Shapes, dtype: str) -> Problem:
    x, vector = planes(shapes, dtype)
    return normalization(
        x,
        "acl.batch_norm(x, m, s, w, b)",
        "(v - m[:, None, None]) * (w / (s + 1e-5)**0.5)[:, None, None] + b[:, None, None]",
        f"{F}.batch_norm(x, m, s, w, b)",
        "y = BatchNormalization(x, w, b, m, s)",
        **dict.fromkeys("mswb", vector),
    )


def local_response(shapes: Shapes) -> Problem:
    padded = "np.pad(v * v, [(0, 0), (2, 2), (0, 0), (0, 0)])"
    return normalization(
        planes(shapes, "float32")[0],
        "acl.local_response_norm(x, 5, 0.5)",
        f"v / (1 + 0.1 * np.lib.stride_tricks.sliding_window_view({padded}, 5, 1).sum(-1))**0.75",
        f"{F}.local_response_norm(x, 5, 0.5)",
        "y = LRN<size=5, alpha=0.5>(x)",
    )


# fmt: off
CASES = [
    Case("sum f32, all", lambda s: fold("sum", s.flat, "float32", 0), streaming=True),
    Case("sum f32 columns", lambda s: fold("sum", s.matrix, "float32", 0)),
    Case("sum f32 rows of 3", lambda s: fold("sum", s.rows(3), "float32", 1)),
    Case("sum u8 columns", lambda s: fold("sum", s.matrix, "uint8", 0)),
    Case("mean f32 of 3 channels", lambda s: fold("mean", s.image(3), "float32", 0, 1)),
    Case("mean f16 rows of 768", lambda s: fold("mean", s.rows(768), "float16", 1)),
    Case("prod f32 rows of 8", lambda s: product(s.rows(8))),
    Case("sum_squares f32 rows of 128", lambda s: sum_squares(s.rows(128))),
    Case("max f32 rows", lambda s: fold("max", s.matrix, "float32", 1), streaming=True),
    Case("max u8 rows of 3", lambda s: fold("max", s.rows(3), "uint8", 1)),
    Case("min f16 columns", lambda s: fold("min", s.matrix, "float16", 0)),
    Case("argmax f32 rows of 1000", lambda s: search("argmax", s.rows(1000), "float32", 1)),
    Case("argmin i8 of 21 planes", lambda s: search("argmin", s.rows(21)[::-1], "int8", 0)),
    Case("cumsum f32", lambda s: cumsum(s.flat, 0)),
    Case("cumsum f32 columns", lambda s: cumsum(s.matrix, 0)),
    Case("softmax f32 rows of 1000", lambda s: softmax("softmax", s.rows(1000), "float32", 1)),
    Case("softmax f32 rows of 10", lambda s: softmax("softmax", s.rows(10), "float32", 1)),
    Case("log_softmax f16 rows", lambda s: softmax("log_softmax", s.rows(512), "float16", 1)),
    Case("layer_norm f32 rows of 768", lambda s: layer_norm(s.rows(768), "float32")),
    Case("rms_norm f16 rows of 4096", lambda s: rms_norm(s.rows(4096), "float16")),
    Case("l2_normalize f32 rows of 3", lambda s: l2_normalize(s.rows(3))),
    Case("group_norm f32", lambda s: group_norm(s, 4)),
    Case("instance_norm f32", lambda s: group_norm(s, 12)),
    Case("batch_norm f16", lambda s: batch_norm(s, "float16")),
    Case("local_response_norm f32", local_response),
]
