"""Concatenations."""

from benchmarks.problem import Array, Case, Problem, Shapes, Spelling


def concatenate(arrays: list[Array], axis: int = 0) -> Problem:
    rank = arrays[0].outline.ndim
    return Problem(
        inputs={"arrays": arrays},
        traffic=2 * sum(array.outline.nbytes for array in arrays),
        call=f"acl.concatenate(arrays, {axis})",
        configure=f"'ConcatenateLayer', arrays, out, {rank - 1 - axis}",
        peers={
            "numpy": [f"np.concatenate(arrays, {axis})"],
            "cupy": [f"cupy.concatenate(arrays, {axis})"],
            "torch": [f"torch.cat(arrays, {axis})"],
            "onnxruntime": [f"y = Concat<axis={axis}>({{arrays}})"],
            "opencv": [opencv_concatenate(arrays[0], axis)],
        },
    )


def opencv_concatenate(first: Array, axis: int) -> Spelling:
    """OpenCV takes neither batches nor bfloat16, so these are viewed as what it does take."""
    join = ["cv2.vconcat", "cv2.hconcat", "cv2.merge"][axis]
    if first.outline.ndim == 4:
        return Spelling(
            f"{join}(rows).reshape{(-1, *first.outline.shape[1:])}",
            "rows = [a.reshape(len(a), -1) for a in arrays]",
        )
    if first.dtype == "bfloat16":
        return Spelling(
            f"{join}(bits).view(arrays[0].dtype)", "bits = [a.view('uint16') for a in arrays]"
        )
    return Spelling(f"{join}(arrays)")


def columns(shapes: Shapes, dtype: str, *widths: int) -> Problem:
    """Join narrow tables side by side."""
    height, _ = shapes.rows(sum(widths))
    problem = concatenate([Array((height, width), dtype) for width in widths], axis=1)
    as_channels = ", ".join(f"arrays[{i}][None]" for i in range(len(widths)))
    return problem.also(opencv=f"cv2.merge([{as_channels}])[0]")


def channels(shapes: Shapes, dtype: str, *depths: int) -> Problem:
    """Join the channels of images."""
    height, width, _ = shapes.image(sum(depths))
    return concatenate([Array((height, width, depth), dtype) for depth in depths], axis=2)


def many(shapes: Shapes, dtype: str) -> Problem:
    """Join up to 500 tables of unequal lengths."""
    count = min(shapes.elements // 10, 500)
    height, width = shapes.part(count).rows(4)
    return concatenate([Array((height + i % 5 - 2, width), dtype) for i in range(count)])


# fmt: off
CASES = [
    Case("f32, 2 end to end",
         lambda s: concatenate([Array(s.part(2).matrix, "float32")] * 2), streaming=True),
    Case("u8, 8 images to a batch",
         lambda s: concatenate([Array((1, *s.part(8).image(3)), "uint8")] * 8), streaming=True),
    Case("bf16, 3 side by side",
         lambda s: concatenate([Array(s.part(3).matrix, "bfloat16")] * 3, 1), streaming=True),
    Case("i64, many inputs", lambda s: many(s, "int64")),
    Case("f32 columns 1+1+1", lambda s: columns(s, "float32", 1, 1, 1)),
    Case("f64 columns 2+5", lambda s: columns(s, "float64", 2, 5)),
    Case("i16 columns 1+1", lambda s: columns(s, "int16", 1, 1)),
    Case("u8 channels 3+1", lambda s: channels(s, "uint8", 3, 1)),
    Case("f16 channels 24+40", lambda s: channels(s, "float16", 24, 40)),
    Case("u8, 4 cropped",
         lambda s: concatenate([Array(s.part(4).image(3), "uint8", "a[1:, 1:-1]")] * 4)),
    Case("f32, 2 transposed",
         lambda s: concatenate([Array(s.part(2).matrix, "float32", "a.T")] * 2)),
    Case("i32, 2 reversed",
         lambda s: concatenate([Array(s.part(2).matrix, "int32", "a[:, ::-1]")] * 2)),
]
