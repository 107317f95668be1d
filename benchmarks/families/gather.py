"""Gathers."""

from benchmarks.problem import Array, Case, Problem, Spelling


def gather(
    x: Array, indices: tuple[int, ...] | Array, axis: int = 0, index_type: str = "int64"
) -> Problem:
    """A gather by the given indices, or by random ones of the given shape."""
    rank, length = x.outline.ndim, x.outline.shape[axis]
    if isinstance(indices, tuple):
        indices = Array(indices, index_type, values=(0, length - 1), repeats=False)
    written = x.outline.nbytes // length * indices.outline.size
    leading = ":, " * axis
    return Problem(
        inputs={"x": x, "indices": indices},
        traffic=min(x.outline.nbytes, written) + indices.outline.nbytes + written,
        call=f"acl.gather(x, indices, {axis})",
        configure=f"'Gather', x, indices, out, {rank - 1 - axis}",
        peers={
            "numpy": [f"x.take(indices, {axis})", f"x[{leading}indices]"],
            "cupy": [f"x.take(indices, {axis})", f"x[{leading}indices]"],
            "torch": torch_gathers(x, indices, axis),
            "onnxruntime": [onnx_gather(indices, axis)],
        },
    )


def torch_gathers(x: Array, indices: Array, axis: int) -> list[str | Spelling]:
    wide = "indices" if indices.outline.itemsize >= 4 else "indices.int()"
    before, after = x.outline.shape[:axis], x.outline.shape[axis + 1 :]
    shape = (*before, *indices.outline.shape, *after)
    spellings: list[str | Spelling] = [f"x[{':, ' * axis}{wide}]"]
    if indices.outline.ndim > 1:
        spellings.append(f"x.index_select({axis}, {wide}.view(-1)).view{shape}")
    else:
        column = (-1, *(1 for _ in after))
        spread = f"spread = {wide}.view{column}.expand{shape}"
        spellings.append(f"x.index_select({axis}, {wide})")
        spellings.append(Spelling(f"x.gather({axis}, spread)", spread))
    return spellings


def onnx_gather(indices: Array, axis: int) -> str:
    if indices.outline.itemsize >= 4:
        return f"y = Gather<axis={axis}>(x, indices)"
    return f"wide = Cast<to=6>(indices) y = Gather<axis={axis}>(x, wide)"


def resample(x: Array, axis: int = 0, index_type: str = "int64") -> Problem:
    """Draw as many random slices as there are."""
    return gather(x, (x.outline.shape[axis],), axis, index_type)


def look_up(table: str, image: tuple[int, ...]) -> Problem:
    """Map an 8-bit image through a table."""
    return gather(Array((256,), table), Array(image, "uint8")).also(opencv="cv2.LUT(indices, x)")


def reverse_channels(image: Array) -> Problem:
    order = Array((3,), "int64", listed=(2, 1, 0))
    return gather(image, order, axis=2).also(
        opencv="cv2.cvtColor(x, cv2.COLOR_RGB2BGR)", torch="x.flip(2)"
    )


# fmt: off
CASES = [
    Case("f32 rows of 768", lambda s: resample(Array(s.rows(768), "float32")), streaming=True),
    Case("u8 images of a batch",
         lambda s: resample(Array((15, *s.part(15).image(3)), "uint8")), streaming=True),
    Case("bf16 embeddings, 2-d indices",
         lambda s: gather(Array(s.rows(128), "bfloat16"), s.part(128).rows(16))),
    Case("f32 scalars", lambda s: resample(Array(s.flat, "float32"))),
    Case("f64 small table, i32 indices",
         lambda s: gather(Array((1000,), "float64"), s.flat, index_type="int32")),
    Case("u8 look-up table", lambda s: look_up("uint8", s.matrix)),
    Case("f32 rows of 3", lambda s: resample(Array(s.rows(3), "float32"))),
    Case("i16 rows of 5, i32 indices",
         lambda s: resample(Array(s.rows(5), "int16"), index_type="int32")),
    Case("f32 columns", lambda s: resample(Array(s.matrix, "float32"), axis=1)),
    Case("u8 channels, RGB to BGR", lambda s: reverse_channels(Array(s.image(3), "uint8"))),
    Case("f16 middle axis", lambda s: resample(Array(s.image(16), "float16"), axis=1)),
    Case("i64 rows, cropped", lambda s: resample(Array(s.rows(24), "int64", "a[:, 2:-3]"))),
]
