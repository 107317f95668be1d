"""Rearranging and padding. Every contender must make a C-contiguous copy."""

from benchmarks.problem import Array, Case, Problem, Shapes, Spelling


def layout(
    x: Array, call: str, numpy: str, torch: str, configure: str, onnx: str = "", grows: float = 1
) -> Problem:
    """`numpy` serves CuPy too. `grows` is the output's size over the input's."""
    return Problem(
        inputs={"x": x},
        traffic=int(x.outline.nbytes * (min(grows, 1) + grows)),
        call=f"acl.{call}",
        configure=configure,
        peers={
            "numpy": [numpy],
            "cupy": [numpy.replace("np.", "cupy.")],
            "torch": [torch],
            "onnxruntime": [onnx] if onnx else [],
        },
    )


def integers(name: str, values: tuple[int, ...]) -> str:
    return f"{name} = Constant<value_ints={list(values)}>()"


def permute(x: Array, *axes: int) -> Problem:
    perm = tuple(len(axes) - 1 - axis for axis in reversed(axes))
    return layout(
        x,
        f"permute(x, {axes})",
        f"x.transpose{axes}.copy()",
        f"x.permute{axes}.contiguous()",
        f"'Permute', x, out, {perm}",
        f"y = Transpose<perm={list(axes)}>(x)",
    )


def transpose(x: Array) -> Problem:
    return permute(x, 1, 0).also(opencv="cv2.transpose(x)")


def pad(x: Array, width: int, mode: str) -> Problem:
    """Of the height and width of an HWC image."""
    pairs = ((width, width), (width, width), (0, 0))
    torch = f"torch.nn.functional.pad(x, (0, 0, {width}, {width}, {width}, {width}))"
    if mode != "constant":
        name = "replicate" if mode == "edge" else mode
        torch = torch.replace("(x,", "(x[None],").removesuffix(")") + f", {name!r})[0]"
    border = {"constant": "CONSTANT", "reflect": "REFLECT_101", "edge": "REPLICATE"}[mode]
    return layout(
        x,
        f"pad(x, {pairs}, {mode!r})",
        f"np.pad(x, {pairs}, {mode!r})",
        torch,
        f"'PadLayer', x, out, {pairs[::-1]}, 0, core.PaddingMode.{mode.upper()}",
        f'{integers("p", (width, width, 0) * 2)} y = Pad<mode="{mode}">(x, p)',
    ).also(opencv=f"cv2.copyMakeBorder(x, *{(width,) * 4}, cv2.BORDER_{border})")


def flip(x: Array) -> Problem:
    """Left to right."""
    dimension = x.outline.ndim - 2
    return layout(
        x, "flip(x, 1)", "x[:, ::-1].copy()", "x.flip(1)", f"'Reverse', x, out, ({dimension},)"
    ).also(opencv="cv2.flip(x, 1)")


def subsample(x: Array) -> Problem:
    far = (1 << 30,) * 2
    inputs = zip("sean", [(0, 0), far, (0, 1), (2, 2)], strict=True)
    return layout(
        x,
        f"slice(x, (0, 0), {far}, (0, 1), (2, 2))",
        "x[::2, ::2].copy()",
        "x[::2, ::2].contiguous()",
        f"'StridedSlice', x, out, (0, 0), {far}, (2, 2)",
        " ".join(integers(*each) for each in inputs) + " y = Slice(x, s, e, a, n)",
        grows=0.25,
    )


def crop(x: Array) -> Problem:
    height, width = x.outline.shape[0] - 2, x.outline.shape[1] - 2
    return layout(
        x,
        f"crop(x, 1, 1, {height}, {width})",
        "x[1:-1, 1:-1].copy()",
        "x[1:-1, 1:-1].contiguous()",
        f"'Slice', x, out, (0, 1, 1), (-1, {width + 1}, {height + 1})",
    )


def flatten(x: Array) -> Problem:
    return layout(x, "flatten(x)", "x.flatten()", "x.flatten()", "'ReshapeLayer', x, out")


def tile(x: Array, *reps: int) -> Problem:
    return layout(
        x,
        f"tile(x, {reps})",
        f"np.tile(x, {reps})",
        f"x.repeat{reps}",
        f"'Tile', x, out, {reps[::-1]}",
        f"{integers('r', reps)} y = Tile(x, r)",
        grows=reps[0] * reps[1],
    )


def stack(shapes: Shapes, dtype: str, count: int, axis: int) -> Problem:
    arrays = [Array(shapes.part(count).matrix, dtype)] * count
    return Problem(
        inputs={"arrays": arrays},
        traffic=2 * count * arrays[0].outline.nbytes,
        call=f"acl.stack(arrays, {axis})",
        configure=f"'StackLayer', arrays, {2 - axis}, out",
        peers={
            "numpy": [f"np.stack(arrays, {axis})"],
            "cupy": [f"cupy.stack(arrays, {axis})"],
            "torch": [f"torch.stack(arrays, {axis})"],
            "opencv": ["cv2.merge(arrays)"] if axis == 2 else [],
        },
    )


def split(x: Array, call: str, numpy: str, torch: str) -> Problem:
    """All the parts are made, and the last is checked."""
    return layout(
        x,
        f"{call}[-1]",
        f"[part.copy() for part in {numpy}][-1]",
        f"[part.contiguous() for part in {torch}][-1]",
        "",
    )


def fill(x: Array) -> Problem:
    """In place, for everyone."""
    in_place = [Spelling("x.fill(1.5)", result="x")]
    peers = {"numpy": in_place, "cupy": in_place, "torch": ["x.fill_(1.5)"]}
    return Problem({"x": x}, x.outline.nbytes, "acl.fill(x, 1.5)", peers)


def arange(x: Array) -> Problem:
    """`x` only says which device to make the result on."""
    count, dtype = x.outline.size, x.dtype
    peers = {
        "numpy": [f"np.arange({count}, dtype={dtype!r})"],
        "cupy": [f"cupy.arange({count}, dtype={dtype!r})"],
        "torch": [f"torch.arange({count}, dtype=torch.{dtype}, device=x.device)"],
    }
    call = f"acl.arange({count}, dtype={dtype!r}, like=x)"
    return Problem({"x": x}, x.outline.nbytes, call, peers)


def blocks(
    x: Array, call: str, sizes: tuple[int, ...], axes: tuple[int, ...], shape: tuple[int, ...]
) -> Problem:
    """A shuffle, which for most peers is a transpose between two reshapes."""
    numpy = f"x.reshape{sizes}.transpose{axes}.reshape{shape}"
    return layout(x, call, numpy, numpy.replace("transpose", "permute"), "")


def pixel_shuffle(shapes: Shapes, dtype: str) -> Problem:
    height, width, _ = shapes.image(12)
    x, shape = Array((1, 12, height, width), dtype), (1, 3, 2 * height, 2 * width)
    return blocks(x, "pixel_shuffle(x, 2)", (3, 2, 2, height, width), (0, 3, 1, 4, 2), shape).also(
        torch="torch.pixel_shuffle(x, 2)",
        onnxruntime='y = DepthToSpace<blocksize=2, mode="CRD">(x)',
    )


def to_blocks(shapes: Shapes, dtype: str, channels: int, batch: bool) -> Problem:
    height, width, _ = shapes.image(4 * channels)
    x, sizes = Array((1, 2 * height, 2 * width, channels), dtype), (height, 2, width, 2, channels)
    if batch:
        shape = (4, height, width, channels)
        return blocks(x, "space_to_batch(x, (2, 2))", sizes, (1, 3, 0, 2, 4), shape)
    shape = (1, height, width, 4 * channels)
    return blocks(x, "space_to_depth(x, 2)", sizes, (0, 2, 1, 3, 4), shape)


def channel_shuffle(shapes: Shapes, dtype: str) -> Problem:
    x = Array((1, *shapes.image(48)), dtype)
    call = "channel_shuffle(x, 2, layout='NHWC')"
    return blocks(x, call, (-1, 2, 24), (0, 2, 1), x.outline.shape)


# fmt: off
CASES = [
    Case("transpose f32", lambda s: transpose(Array(s.matrix, "float32"))),
    Case("transpose u8", lambda s: transpose(Array(s.matrix, "uint8"))),
    Case("permute u8, HWC to CHW", lambda s: permute(Array(s.image(3), "uint8"), 2, 0, 1)),
    Case("permute f16, CHW to HWC",
         lambda s: permute(Array(s.image(32)[::-1], "float16"), 1, 2, 0)),
    Case("permute f32, heads", lambda s: permute(Array(s.image(16), "float32"), 1, 0, 2)),
    Case("pad u8, constant", lambda s: pad(Array(s.image(3), "uint8"), 2, "constant")),
    Case("pad f32, reflect", lambda s: pad(Array(s.image(3), "float32"), 2, "reflect")),
    Case("flip u8 image", lambda s: flip(Array(s.image(3), "uint8"))),
    Case("slice f16, every second", lambda s: subsample(Array(s.matrix, "float16"))),
    Case("crop u8", lambda s: crop(Array(s.image(3), "uint8"))),
    Case("flatten f32, cropped", lambda s: flatten(Array(s.rows(5), "float32", "a[:, 1:]"))),
    Case("tile f32", lambda s: tile(Array(s.part(6).rows(5), "float32"), 2, 3)),
    Case("stack u8 planes", lambda s: stack(s, "uint8", 3, 2)),
    Case("stack f16 batch", lambda s: stack(s, "float16", 4, 0)),
    Case("split f16 in 3", lambda s: split(Array(s.rows(96), "float16"), "split(x, 3, 1)",
                                           "np.split(x, 3, 1)", "x.chunk(3, 1)")),
    Case("unstack u8 channels", lambda s: split(Array(s.rows(3), "uint8"), "unstack(x, 1)",
                                                "x.T", "x.unbind(1)")),
    Case("pixel shuffle f32", lambda s: pixel_shuffle(s, "float32")),
    Case("space to depth u8", lambda s: to_blocks(s, "uint8", 3, batch=False)),
    Case("space to batch f16", lambda s: to_blocks(s, "float16", 8, batch=True)),
    Case("channel shuffle f32", lambda s: channel_shuffle(s, "float32")),
    Case("fill f32", lambda s: fill(Array(s.flat, "float32"))),
    Case("arange i32", lambda s: arange(Array(s.flat, "int32"))),
]
