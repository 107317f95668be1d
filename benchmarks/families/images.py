"""Resizing and pooling. PyTorch sees an NHWC array as a channels-last tensor."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.problem import Array, Case, Problem, Shapes, Spelling, Spellings

Image = NDArray[Any]
Images = tuple[Array, str]  # An input and its layout.
BY_NUMPY = "from benchmarks.families.images import numpy_crops, numpy_pool, numpy_resize"
OPENCV_MODES = {"nearest": "NEAREST", "bilinear": "LINEAR", "bicubic": "CUBIC", "area": "AREA"}
ONNX_MODES = {"nearest": "nearest", "bilinear": "linear", "bicubic": "cubic"}
ONNX_POOLS = {"max": "MaxPool", "avg": "AveragePool", "l2": "LpPool"}


def numpy_resize(x: Image, size: tuple[int, int], axis: int, mode: str, antialias: bool) -> Image:
    """Along `axis + 1` and then `axis`, a tap at a time."""
    y = x
    for d in (axis + 1, axis):
        length, outputs = x.shape[d], size[d - axis]
        centres = (np.arange(outputs)[:, None] + 0.5) * length / outputs - 0.5
        if mode == "nearest":
            y = y.take(np.ceil(centres[:, 0] - 0.5).astype(int), d)
            continue
        stretch = max(length / outputs, 1) if antialias else 1
        radius = {"bilinear": 1, "bicubic": 2, "area": length / outputs / 2}[mode] * stretch
        taps = np.floor(centres - radius).astype(int) + 1 + np.arange(math.ceil(2 * radius))
        t, a = np.abs(taps - centres) / stretch, -0.5 if antialias else -0.75
        weights = {
            "bilinear": np.maximum(1 - t, 0),
            "bicubic": np.where(
                t < 1, ((a + 2) * t - a - 3) * t * t + 1, a * (t - 1) * (t - 2) ** 2
            )
            * (t < 2),
            "area": np.ones_like(t),  # For whole factors.
        }[mode] * ((taps >= 0) & (taps < length) | (not antialias))
        weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
        columns = weights.T.reshape(-1, outputs, *[1] * (x.ndim - d - 1))
        y = sum(y.take(i, d, mode="clip") * w for i, w in zip(taps.T, columns, strict=True))
        y = y.clip(0, 255) if antialias and x.dtype == np.uint8 else y
    is_rounded = x.dtype == np.uint8 and mode != "nearest"
    return (np.rint(y).clip(0, 255) if is_rounded else y).astype(x.dtype, copy=False)


def numpy_crops(x: Image, size: tuple[int, int]) -> Image:
    y = x.astype(np.float32)
    for d in (1, 2):
        whole, part = np.divmod(np.linspace(0, x.shape[d] - 1, size[d - 1]), 1)
        low, high = (y.take(whole.astype(int) + i, d, mode="clip") for i in range(2))
        y = low + (high - low) * part.astype(np.float32).reshape(-1, *[1] * (3 - d))
    return y


def numpy_pool(x: Image, kind: str, axes: tuple[int, ...], k: int, stride: int, pad: int) -> Image:
    values = x if kind == "max" else x.astype(np.float32, copy=False) ** (1 + (kind == "l2"))
    padding = [(pad * (d in axes),) * 2 for d in range(x.ndim)]
    values = np.pad(values, padding, "edge" if kind == "max" else "constant") if pad else values
    windows = np.lib.stride_tricks.sliding_window_view(values, (k,) * len(axes), axes)  # type: ignore[call-overload]
    windows = windows[tuple(slice(None, None, stride if d in axes else 1) for d in range(x.ndim))]
    first, *rest = (windows[(..., *tap)] for tap in itertools.product(range(k), repeat=len(axes)))
    y = first.copy()
    for tap in rest:
        (np.maximum if kind == "max" else np.add)(y, tap, out=y)
    y = y if kind == "max" else np.sqrt(y) if kind == "l2" else y / k ** len(axes)
    return np.asarray(y, x.dtype)


def image(s: Shapes, layout: str, channels: int, dtype: str, multiple: int = 1) -> Images:
    """Images whose sides are multiples of a number. Those of a batch are at most about 2000."""
    batch = s.elements // (channels << 22) + 1 if "N" in layout else 1
    pixels = s.part(batch * channels)
    sides = {"D": 5} if "D" in layout else {}
    for letter, side in zip("HW", pixels.part(math.prod(sides.values())).matrix, strict=True):
        sides[letter] = max(side // multiple * multiple, multiple, 2)
    shape = tuple(({"N": batch, "C": channels} | sides)[letter] for letter in layout)
    return Array(shape, dtype, values=(0, 255)), layout


def features(s: Shapes, layout: str, side: int, channels: int, dtype: str) -> Images:
    """A batch of feature maps of about this side; smaller ones where one is too many."""
    side = min(int(side * s.aspect**0.25) | 1, max(math.isqrt(s.elements // 4), 3))
    channels = min(channels, max(s.elements // side**2 // 8, 4))
    sizes = {"N": max(round(s.elements / channels / side**2), 1), "C": channels}
    return Array(
        tuple(sizes.get(letter, side) for letter in layout), dtype, values=(0, 255)
    ), layout


def on_torch(layout: str, call: str) -> Spelling:
    """`call` works on `t`, which is `x` with its axes in PyTorch's order."""
    wanted = "NCDHW" if "D" in layout else "NCHW"
    letters = "".join(letter for letter in wanted if letter not in layout) + layout
    there, back = tuple(map(letters.index, wanted)), tuple(map(wanted.index, letters))
    added = len(letters) - len(layout)
    setup = f"F = torch.nn.functional; t = x[{'None, ' * added}...].permute{there}"
    return Spelling(f"y = {call}", setup, f"y.permute{back}[{'0, ' * added}...]")


def tolerance(x: Array, exact: bool) -> float:
    """A level for bytes, and a unit of float16 near 255. Peers place float32 taps in float32."""
    return 0 if exact else {"uint8": 1, "float16": 0.25, "float32": 0.25}[x.dtype]


def resize(images: Images, factor: float, mode: str, antialias: bool = False) -> Problem:
    x, layout = images
    axis, shape = layout.index("H"), list(x.shape)
    size = max(round(shape[axis] * factor), 1), max(round(shape[axis + 1] * factor), 1)
    shape[axis : axis + 2] = size
    written = math.prod(shape) * x.outline.itemsize
    read = x.outline.nbytes
    if mode == "bilinear" and not antialias:
        read = int(read * min(2 * factor, 1))  # Rows that no tap falls on are not read.
    options = f"'{mode}', layout='{layout}'" + ", antialias=True" * antialias
    interpolate = f"F.interpolate(t, {size}, mode='{mode}'{', antialias=True' * antialias})"
    peers: dict[str, list[str | Spelling]] = {
        "numpy": [Spelling(f"numpy_resize(x, {size}, {axis}, '{mode}', {antialias})", BY_NUMPY)],
        "torch": [on_torch(layout, interpolate)],
    }
    if x.dtype == "uint8":  # On a GPU, PyTorch blends only floats.
        rounded = f"{interpolate.replace('(t,', '(t.float(),')}.round_().clamp_(0, 255).byte()"
        peers["torch"].append(on_torch(layout, rounded))
    if layout in ("HW", "HWC") and not antialias:
        flag = f"cv2.INTER_{OPENCV_MODES[mode]}"
        peers["opencv"] = [f"cv2.resize(x, {size[::-1]}, interpolation={flag})"]
    if mode in ONNX_MODES:
        pillow = ", antialias=1, exclude_outside=1, cubic_coeff_a=-0.5" * antialias
        peers["onnxruntime"] = [
            f"sizes = Constant<value_ints={shape}>() "
            f'y = Resize<mode="{ONNX_MODES[mode]}"{pillow}>(x, , , sizes)'
        ]
    configure = ""
    if layout in ("NCHW", "HWC", "NHWC") and mode != "bicubic" and not antialias:
        policy = mode.upper().replace("NEAREST", "NEAREST_NEIGHBOR")
        configure = (
            f"'Scale', x, out, core.ScaleKernelInfo(core.InterpolationPolicy.{policy}, "
            f"data_layout=core.DataLayout.{'NCHW' if layout == 'NCHW' else 'NHWC'})"
        )
    call = f"acl.resize(x, {size}, {options})"
    atol = tolerance(x, mode == "nearest")
    return Problem({"x": x}, read + written, call, peers, configure, atol=atol)


def pool(images: Images, kind: str, k: int, stride: int, pad: int = 0) -> Problem:
    x, layout = images
    axes = tuple(d for d, letter in enumerate(layout) if letter in "DHW")
    rank = len(axes)
    torch_call = f"F.{kind}_pool{rank}d(t, {k}, {stride}, {pad})"
    if kind == "l2":
        torch_call = f"F.lp_pool2d(t, 2, {k}, {stride})"
    settings = f"kernel_shape={[k] * rank}, strides={[stride] * rank}, pads={[pad] * 2 * rank}"
    node = f"{ONNX_POOLS[kind]}<{settings}{', count_include_pad=1' * (kind == 'avg')}>"
    peers: dict[str, list[str | Spelling]] = {
        "numpy": [Spelling(f"numpy_pool(x, '{kind}', {axes}, {k}, {stride}, {pad})", BY_NUMPY)],
        "torch": [on_torch(layout, torch_call)],
        "onnxruntime": [on_onnx(layout, node)],
    }
    if x.dtype == "uint8":
        peers["torch"].append(on_torch(layout, torch_call.replace("(t,", "(t.half(),") + ".byte()"))
    configure = ""
    if rank == 2 and kind != "l2":
        configure = (
            f"'PoolingLayer', x, out, core.PoolingLayerInfo(core.PoolingType.{kind.upper()}, {k}, "
            f"core.DataLayout.{layout}, core.PadStrideInfo({stride}, {stride}, {pad}, {pad}))"
        )
    traffic = x.outline.nbytes + x.outline.nbytes // stride**rank
    call = f"acl.{kind}_pool{rank}d(x, {k}, {stride}, {pad}, layout='{layout}')"
    return Problem({"x": x}, traffic, call, peers, configure, atol=tolerance(x, kind == "max"))


def on_onnx(layout: str, node: str) -> str:
    """ONNX pools only with the channels first."""
    if layout[1] == "C":
        return f"y = {node}(x)"
    last = len(layout) - 1
    return (
        f"t = Transpose<perm={[0, last, *range(1, last)]}>(x) p = {node}(t) "
        f"y = Transpose<perm={[0, *range(2, last + 1), 1]}>(p)"
    )


def global_average(images: Images) -> Problem:
    x, layout = images
    axes = layout.index("H"), layout.index("W")
    mean = f"x.mean({axes}, np.float32, keepdims=True).astype(x.dtype, copy=False)"
    peers = {
        "numpy": [mean],
        "cupy": [mean.replace("np.", "cupy.")],
        "torch": [f"x.mean({axes}, keepdim=True)"],
        "onnxruntime": [
            on_onnx(layout, "GlobalAveragePool"),
            f"axes = Constant<value_ints={list(axes)}>() y = ReduceMean(x, axes)",
        ],
    }
    call = f"acl.global_avg_pool(x, layout='{layout}')"
    return Problem({"x": x}, x.outline.nbytes, call, peers, atol=tolerance(x, False))


def max_indices(images: Images) -> Problem:
    """The places of the maxima of 2x2 windows, in NHWC."""
    x, layout = images
    n, height, width, c = x.shape
    h, w = height // 2, width // 2
    windows = f"x[:, :{2 * h}, :{2 * w}].reshape{n, h, 2, w, 2, c}.transpose(0, 1, 3, 5, 2, 4)"
    corners = f"np.add.outer({2 * width} * np.arange({h}), 2 * np.arange({w}))[..., None]"
    by_numpy = f"np.take({[0, 1, width, width + 1]}, {windows}.reshape{n, h, w, c, 4}.argmax(-1))"
    peers: Spellings = {
        "numpy": [Spelling(f"{by_numpy} + corners", f"corners = {corners}")],
        "torch": [on_torch(layout, "F.max_pool2d(t, 2, return_indices=True)[1]")],
    }
    traffic = x.outline.nbytes + n * h * w * c * (x.outline.itemsize + 8)
    return Problem({"x": x}, traffic, "acl.max_pool2d(x, 2, return_indices=True)[1]", peers)


def unpool(images: Images) -> Problem:
    """NCHW maxima of 2x2 windows, at the windows' corners."""
    x, layout = images
    n, c, h, w = x.shape
    corners = tuple(4 * w * row + 2 * column for row in range(h) for column in range(w))
    zeros = f"y = np.zeros({n, c, 4 * h * w}, x.dtype)"
    put = f"np.put_along_axis(y, indices.reshape{n, c, -1}, x.reshape{n, c, -1}, 2)"
    peers: Spellings = {
        "numpy": [Spelling(f"{zeros}; {put}", result=f"y.reshape{n, c, 2 * h, 2 * w}")],
        "torch": ["torch.nn.functional.max_unpool2d(x, indices, 2)"],
    }
    inputs = {"x": x, "indices": Array(x.shape, "int64", listed=corners)}
    call = f"acl.max_unpool2d(x, indices, 2, layout='{layout}')"
    return Problem(inputs, 5 * x.outline.nbytes + 8 * x.outline.size, call, peers)


def crops(images: Images) -> Problem:
    """Each whole NHWC image at 0.6 of its size, so that peers can spell it as a resize."""
    x, layout = images
    n, height, width, c = x.shape
    size = max(height * 3 // 5, 2), max(width * 3 // 5, 2)
    interpolate = f"F.interpolate(t.float(), {size}, mode='bilinear', align_corners=True)"
    peers: Spellings = {
        "numpy": [Spelling(f"numpy_crops(x, {size})", BY_NUMPY)],
        "torch": [on_torch(layout, interpolate)],
    }
    inputs = {
        "x": x,
        "boxes": Array((n, 4), "float32", listed=(0, 0, 1, 1)),
        "indices": Array((n,), "int32", listed=tuple(range(n))),
    }
    call = f"acl.crop_and_resize(x, boxes, indices, {size})"
    return Problem(inputs, x.outline.nbytes + 4 * n * math.prod(size) * c, call, peers, atol=0.25)


# fmt: off
CASES = [
    Case("u8 RGB bilinear by 0.67",
         lambda s: resize(image(s, "HWC", 3, "uint8"), 2 / 3, "bilinear")),
    Case("u8 RGB bilinear by 0.21",
         lambda s: resize(image(s, "HWC", 3, "uint8"), 0.21, "bilinear")),
    Case("u8 grey bilinear by 2", lambda s: resize(image(s, "HW", 1, "uint8"), 2, "bilinear")),
    Case("u8 RGB nearest by 2", lambda s: resize(image(s, "HWC", 3, "uint8"), 2, "nearest")),
    Case("u8 RGB bicubic by 1.5", lambda s: resize(image(s, "HWC", 3, "uint8"), 1.5, "bicubic")),
    Case("u8 RGB area by 0.33", lambda s: resize(image(s, "HWC", 3, "uint8", 3), 1 / 3, "area")),
    Case("u8 RGB antialiased bilinear",
         lambda s: resize(image(s, "NHWC", 3, "uint8"), 0.3, "bilinear", True)),
    Case("u8 RGB antialiased bicubic",
         lambda s: resize(image(s, "NHWC", 3, "uint8"), 0.3, "bicubic", True)),
    Case("f32 RGB bilinear by 0.67",
         lambda s: resize(image(s, "HWC", 3, "float32"), 2 / 3, "bilinear")),
    Case("f32 NCHW bilinear by 2",
         lambda s: resize(features(s, "NCHW", 40, 64, "float32"), 2, "bilinear")),
    Case("f32 NCHW nearest by 2",
         lambda s: resize(features(s, "NCHW", 40, 64, "float32"), 2, "nearest")),
    Case("f16 NHWC bilinear by 2",
         lambda s: resize(features(s, "NHWC", 32, 64, "float16"), 2, "bilinear")),
    Case("f32 NHWC max 3 step 2",
         lambda s: pool(features(s, "NHWC", 56, 64, "float32"), "max", 3, 2, 1)),
    Case("f32 NCHW max 3 step 2",
         lambda s: pool(features(s, "NCHW", 112, 64, "float32"), "max", 3, 2, 1)),
    Case("f32 NCHW max 2 step 2, small maps",
         lambda s: pool(features(s, "NCHW", 28, 128, "float32"), "max", 2, 2)),
    Case("u8 NHWC max 3 step 2",
         lambda s: pool(features(s, "NHWC", 56, 64, "uint8"), "max", 3, 2, 1)),
    Case("f16 NHWC average 2 step 2",
         lambda s: pool(features(s, "NHWC", 28, 128, "float16"), "avg", 2, 2)),
    Case("f32 NCHW average 3 step 1",
         lambda s: pool(features(s, "NCHW", 35, 192, "float32"), "avg", 3, 1, 1)),
    Case("f32 NHWC L2 2 step 2, RGB", lambda s: pool(image(s, "NHWC", 3, "float32"), "l2", 2, 2)),
    Case("f32 NDHWC max 2 step 2", lambda s: pool(image(s, "NDHWC", 16, "float32"), "max", 2, 2)),
    Case("f32 NCHW global average",
         lambda s: global_average(features(s, "NCHW", 7, 512, "float32"))),
    Case("f16 NHWC global average",
         lambda s: global_average(features(s, "NHWC", 7, 512, "float16"))),
    Case("f32 NHWC max with indices",
         lambda s: max_indices(features(s, "NHWC", 56, 64, "float32"))),
    Case("f32 NCHW unpool", lambda s: unpool(features(s, "NCHW", 28, 64, "float32"))),
    Case("u8 RGB crop and resize", lambda s: crops(features(s, "NHWC", 200, 3, "uint8"))),
]
