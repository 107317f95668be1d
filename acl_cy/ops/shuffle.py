"""Shuffles of an image or a batch of them. `layout` is "NHWC" or "NCHW"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, SupportsIndex

from acl_cy._native.bindings.apply import apply, as_operand
from acl_cy._native.operators.shuffle import BatchShuffle, ChannelShuffle, DepthShuffle
from acl_cy.ops.operands import Operand

_NO_MARGINS = ((0, 0), (0, 0))


def depth_to_space(
    x: Operand, block: SupportsIndex, *, mode: str = "DCR", layout: str = "NHWC", out: Any = None
) -> Any:
    """Spread each pixel's channels over a square block of pixels.

    `mode` is ONNX's: "DCR" is the order of ACL and TensorFlow, and "CRD" that of PyTorch.

    Examples
    --------
    >>> depth_to_space([[[1, 2, 3, 4]]], 2).tolist()
    [[[1], [2]], [[3], [4]]]
    """
    return apply(DepthShuffle(True, block, mode, layout), out, x)


def space_to_depth(
    x: Operand, block: SupportsIndex, *, mode: str = "DCR", layout: str = "NHWC", out: Any = None
) -> Any:
    """Undo `depth_to_space`.

    Examples
    --------
    >>> space_to_depth([[[1], [2]], [[3], [4]]], 2).tolist()
    [[[1, 2, 3, 4]]]
    """
    return apply(DepthShuffle(False, block, mode, layout), out, x)


def pixel_shuffle(x: Operand, upscale_factor: SupportsIndex, *, out: Any = None) -> Any:
    """PyTorch's `depth_to_space`: NCHW and "CRD".

    Examples
    --------
    >>> pixel_shuffle([[[1]], [[2]], [[3]], [[4]]], 2).tolist()
    [[[1, 2], [3, 4]]]
    """
    return apply(DepthShuffle(True, upscale_factor, "CRD", "NCHW"), out, x)


def pixel_unshuffle(x: Operand, downscale_factor: SupportsIndex, *, out: Any = None) -> Any:
    """PyTorch's `space_to_depth`: NCHW and "CRD".

    Examples
    --------
    >>> pixel_unshuffle([[[1, 2], [3, 4]]], 2).tolist()
    [[[1]], [[2]], [[3]], [[4]]]
    """
    return apply(DepthShuffle(False, downscale_factor, "CRD", "NCHW"), out, x)


def reorg(x: Operand, stride: SupportsIndex, *, layout: str = "NHWC", out: Any = None) -> Any:
    """ACL's other name for `space_to_depth`.

    Examples
    --------
    >>> reorg([[[1], [2]], [[3], [4]]], 2).tolist()
    [[[1, 2, 3, 4]]]
    """
    return space_to_depth(x, stride, layout=layout, out=out)


def batch_to_space(
    x: Operand,
    block_shape: Sequence[int],
    crops: Sequence[Sequence[int]] = _NO_MARGINS,
    *,
    layout: str = "NHWC",
    out: Any = None,
) -> Any:
    """Interleave images into blocks of ``(height, width)``, as TensorFlow does.

    `crops` are ``((top, bottom), (left, right))``.

    Examples
    --------
    >>> batch_to_space([[[[1]]], [[[2]]]], (1, 2)).tolist()
    [[[[1], [2]]]]
    """
    return _shuffle_batch("batch_to_space", x, block_shape, crops, layout, out)


def space_to_batch(
    x: Operand,
    block_shape: Sequence[int],
    paddings: Sequence[Sequence[int]] = _NO_MARGINS,
    *,
    layout: str = "NHWC",
    out: Any = None,
) -> Any:
    """Undo `batch_to_space`, after padding with zeros by ``((top, bottom), (left, right))``.

    Examples
    --------
    >>> space_to_batch([[[[1]]]], (1, 2), ((0, 0), (0, 1))).tolist()
    [[[[1]]], [[[0]]]]
    """
    return _shuffle_batch("space_to_batch", x, block_shape, paddings, layout, out)


def _shuffle_batch(name: str, x: Any, block: Any, margins: Any, layout: str, out: Any) -> Any:
    x = as_operand(x, f"{name}: x")
    try:
        (tall, wide), ((top, bottom), (left, right)) = block, margins
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name}: the block is {block!r} and the margins are {margins!r}; they must be "
            "(height, width) and ((top, bottom), (left, right))"
        ) from error
    zero = bytes(x.dtype.itemsize)
    sides = left, right, top, bottom
    return apply(BatchShuffle(name == "batch_to_space", wide, tall, sides, layout, zero), out, x)


def channel_shuffle(
    x: Operand, groups: SupportsIndex, *, layout: str = "NCHW", out: Any = None
) -> Any:
    """Interleave groups of channels. The default layout is PyTorch's.

    Examples
    --------
    >>> channel_shuffle([[[0, 1, 2, 3]]], 2, layout="NHWC").tolist()
    [[[0, 2, 1, 3]]]
    """
    return apply(ChannelShuffle(groups, layout), out, x)
