"""An extension built on acl_cy's Cython API."""

from image_tools.batches import load_batch
from image_tools.filters import filter3x3

__all__ = ["filter3x3", "load_batch"]
