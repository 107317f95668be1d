"""Top-k. Everyone finds the indices too, but only values are compared: peers break ties freely."""

from benchmarks.problem import Array, Case, Problem


def top_k(x: Array, k: int, axis: int = -1) -> Problem:
    length = x.outline.shape[axis]
    k = min(k, length)
    last = f"[..., :-{k + 1}:-1]" if axis == -1 else f"[:-{k + 1}:-1]"
    best = f"np.take_along_axis(x, x.argpartition(-{k}, {axis}){last}, {axis})"
    by_sorting = f"take_along_axis(x, x.argsort({axis}){last}, {axis})"
    return Problem(
        inputs={"x": x},
        traffic=x.outline.nbytes + x.outline.size // length * k * (x.outline.itemsize + 8),
        call=f"acl.top_k(x, {k}, {axis})[0]",
        peers={
            "numpy": [f"np.sort({best}, {axis}){last}", f"np.{by_sorting}"],
            "cupy": [f"cupy.{by_sorting}"],
            "torch": [f"x.topk({k}, {axis})[0]"],
            "onnxruntime": [
                f"k = Constant<value_ints=[{k}]>() y, indices = TopK<axis={axis}>(x, k)"
            ],
        },
    )


# fmt: off
CASES = [
    Case("f32 5 of 1000", lambda s: top_k(Array(s.rows(1000), "float32"), 5)),
    Case("f32 2 of 8", lambda s: top_k(Array(s.rows(8), "float32"), 2)),
    Case("f32 100 of one row", lambda s: top_k(Array(s.flat, "float32"), 100)),
    Case("f32 all of 500", lambda s: top_k(Array(s.rows(500), "float32"), 500)),
    Case("f32 3 of each column", lambda s: top_k(Array(s.matrix, "float32"), 3, axis=0)),
    Case("f16 50 of 32000", lambda s: top_k(Array(s.rows(32000), "float16"), 50)),
    Case("u8 8 of 64", lambda s: top_k(Array(s.rows(64), "uint8"), 8)),
]
