"""Arm Compute Library rebuilt for Python: fast tensor operators on the CPU and OpenCL."""

from acl_cy._native.bindings.cast import cast
from acl_cy._native.bindings.concatenate import concatenate
from acl_cy._native.bindings.gather import gather
from acl_cy._native.runtime.pool import release_memory
from acl_cy._native.runtime.scheduler import get_num_threads, set_num_threads
from acl_cy._paths import get_include, get_library
from acl_cy.ops.layout import (
    copy,
    flatten,
    flip,
    permute,
    reshape,
    slice,
    split,
    stack,
    strided_slice,
    tile,
    transpose,
    unstack,
)
from acl_cy.ops.padding import arange, crop, fill, fill_border, full, pad
from acl_cy.ops.shuffle import (
    batch_to_space,
    channel_shuffle,
    depth_to_space,
    pixel_shuffle,
    pixel_unshuffle,
    reorg,
    space_to_batch,
    space_to_depth,
)

__version__ = "0.1.0"
__all__ = [
    "arange",
    "batch_to_space",
    "cast",
    "channel_shuffle",
    "concatenate",
    "copy",
    "crop",
    "depth_to_space",
    "fill",
    "fill_border",
    "flatten",
    "flip",
    "full",
    "gather",
    "get_include",
    "get_library",
    "get_num_threads",
    "pad",
    "permute",
    "pixel_shuffle",
    "pixel_unshuffle",
    "release_memory",
    "reorg",
    "reshape",
    "set_num_threads",
    "slice",
    "space_to_batch",
    "space_to_depth",
    "split",
    "stack",
    "strided_slice",
    "tile",
    "transpose",
    "unstack",
]
