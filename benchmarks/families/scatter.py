"""Gathers and scatters along an axis and by coordinates."""

from benchmarks.problem import Array, Case, Problem, Spelling

ONNX_REDUCTIONS = {"update": "none", "add": "add", "max": "max"}
TORCH_ALONG_AXIS = {
    "update": "x.scatter({})",
    "add": "x.scatter_add({})",
    "max": "x.scatter_reduce({}, 'amax')",
}


def positions(shape: tuple[int, ...], length: int, dtype: str = "int64") -> Array:
    return Array(shape, dtype, values=(0, length - 1), repeats=False)


def take_along_axis(x: Array, axis: int, count: int | None = None) -> Problem:
    """Take `count` random elements along the axis, or as many as there are."""
    shape = list(x.outline.shape)
    shape[axis] = count or shape[axis]
    indices = positions(tuple(shape), x.outline.shape[axis])
    written = indices.outline.size * x.outline.itemsize
    return Problem(
        inputs={"x": x, "indices": indices},
        traffic=x.outline.nbytes + indices.outline.nbytes + written,
        call=f"acl.take_along_axis(x, indices, {axis})",
        configure=f"'GatherElements', x, indices, out, {x.outline.ndim - 1 - axis}",
        peers={
            "numpy": [f"np.take_along_axis(x, indices, {axis})"],
            "cupy": [f"cupy.take_along_axis(x, indices, {axis})"],
            "torch": [f"x.gather({axis}, indices)"],
            "onnxruntime": [f"y = GatherElements<axis={axis}>(x, indices)"],
        },
    )


def gather_pixels(x: Array) -> Problem:
    """Draw as many random pixels as there are."""
    height, width = x.outline.shape[:2]
    indices = positions((height * width, 2), min(height, width))
    spelling = Spelling("x[rows, columns]", "rows, columns = indices[:, 0], indices[:, 1]")
    return Problem(
        inputs={"x": x, "indices": indices},
        traffic=2 * x.outline.nbytes + indices.outline.nbytes,
        call="acl.gather_nd(x, indices)",
        configure="'GatherND', x, indices, out",
        peers={
            **{peer: [spelling] for peer in ("numpy", "cupy", "torch")},
            "onnxruntime": ["y = GatherND(x, indices)"],
        },
    )


def scatter(
    shape: tuple[int, ...], dtype: str, reduce: str, count: int = 0, axis: int | None = None
) -> Problem:
    """Update `count` random rows, or elements along an axis; by default as many as there are.

    All the updates are 1, so that peers which apply them in any order get the same result.
    """
    x, along = Array(shape, dtype, values=(0, 0)), axis or 0
    updated = (*shape[:along], count or shape[along], *shape[along + 1 :])
    updates = Array(updated, dtype, values=(1, 1))
    info = f"core.ScatterInfo(core.ScatterFunction.{reduce.title()})"
    onnx = f'reduction="{ONNX_REDUCTIONS[reduce]}"'
    if axis is None:
        indices, key = positions((updated[0], 1), shape[0]), "indices[:, 0]"
        call, configure = "acl.scatter(x, indices, updates", "'Scatter', {}"
        torch = {
            "update": ["x.index_copy(0, key, updates)", "x.index_put((key,), updates)"],
            "add": ["x.index_add(0, key, updates)", "x.index_put((key,), updates, True)"],
        }[reduce]
        onnx = f"y = ScatterND<{onnx}>(x, indices, updates)"
    else:
        indices = positions(updated, shape[axis])
        key = f"indices, {{0}}.arange({shape[1]})"
        key = f"{{0}}.arange({shape[0]})[:, None], indices" if axis else key
        call = f"acl.scatter_along_axis(x, indices, updates, {axis}"
        configure = f"'ScatterElements', {{}}, {1 - axis}"
        torch = [TORCH_ALONG_AXIS[reduce].format(f"{axis}, indices, updates")]
        onnx = f"y = ScatterElements<axis={axis}, {onnx}>(x, indices, updates)"

    def like_numpy(module: str) -> Spelling:
        ufunc = f"{module}.{'maximum' if reduce == 'max' else reduce}"
        change = "y[key] = updates" if reduce == "update" else f"{ufunc}.at(y, key, updates)"
        return Spelling(f"y = x.copy(); {change}", f"key = {key.format(module)}", result="y")

    return Problem(
        inputs={"x": x, "updates": updates, "indices": indices},
        traffic=2 * x.outline.nbytes + updates.outline.nbytes + indices.outline.nbytes,
        call=f"{call}, reduce={reduce!r})",
        configure=configure.format(f"x, updates, indices, out, {info}"),
        peers={
            "numpy": [like_numpy("np")],
            "cupy": [like_numpy("cupy")],
            "torch": [Spelling(each, "key = indices[:, 0]") for each in torch],
            "onnxruntime": [onnx],
        },
    )


# fmt: off
CASES = [
    Case("take f32 along rows", lambda s: take_along_axis(Array(s.matrix, "float32"), 1)),
    Case("take f16 down columns", lambda s: take_along_axis(Array(s.matrix, "float16"), 0)),
    Case("take u8 along rows of 4", lambda s: take_along_axis(Array(s.rows(4), "uint8"), 1)),
    Case("take f32, one of 10", lambda s: take_along_axis(Array(s.rows(10), "float32"), 1, 1)),
    Case("u8 pixels by coordinates", lambda s: gather_pixels(Array(s.image(3), "uint8"))),
    Case("f32 pixels of 32 by coordinates", lambda s: gather_pixels(Array(s.image(32), "float32"))),
    Case("update f32 scalars", lambda s: scatter(s.flat, "float32", "update")),
    Case("update f16 rows of 256", lambda s: scatter(s.rows(256), "float16", "update")),
    Case("add f32 rows of 128", lambda s: scatter(s.rows(128), "float32", "add")),
    Case("add i32 into 1000 bins", lambda s: scatter((1000,), "int32", "add", s.flat[0])),
    Case("update u8 along rows", lambda s: scatter(s.matrix, "uint8", "update", axis=1)),
    Case("add f32 down columns", lambda s: scatter(s.matrix, "float32", "add", axis=0)),
    Case("max f32 along rows of 8", lambda s: scatter(s.rows(8), "float32", "max", axis=1)),
]
