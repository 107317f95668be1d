"""The Window that covers a tensor."""

from collections.abc import Iterable

from acl_cy._native.core.dimensions import Steps, ValidRegion
from acl_cy._native.core.tensor_info import ITensorInfo
from acl_cy._native.core.values import BorderSize
from acl_cy._native.core.window import Window

Extent = ITensorInfo | ValidRegion | Iterable[int]


def calculate_max_window(
    extent: Extent,
    steps: Iterable[int] | int = (),
    skip_border: bool = False,
    border_size: BorderSize | int = 0,
) -> Window:
    """The window that covers a tensor in whole steps, and so may run on into its padding.

    Parameters
    ----------
    extent : TensorInfo, ValidRegion or shape
        An info stands for its valid region.
    steps : Steps
        Elements that one iteration covers along each dimension.
    skip_border : bool
        Leave out `border_size` on each side of the XY planes.
    border_size : BorderSize

    Examples
    --------
    >>> from acl_cy.core import calculate_max_window
    >>> calculate_max_window((27, 13), 8, skip_border=True, border_size=1)
    Window((1, 33, 8), (1, 12, 1))
    """
    top, right, bottom, left = BorderSize(border_size if skip_border else 0)
    return _cover(extent, Steps(steps), [(left, right), (top, bottom)])


def calculate_max_enlarged_window(
    extent: Extent, steps: Iterable[int] | int = (), border_size: BorderSize | int = 0
) -> Window:
    """As `calculate_max_window`, but taking in a border around the tensor."""
    top, right, bottom, left = BorderSize(border_size)
    return _cover(extent, Steps(steps), [(-left, -right), (-top, -bottom)])


def calculate_max_window_horizontal(
    extent: Extent,
    steps: Iterable[int] | int = (),
    skip_border: bool = False,
    border_size: BorderSize | int = 0,
) -> Window:
    """The window of a separable filter's first pass, whose rows a vertical pass will read.

    It either skips the border on the left and right, or takes in the rows above and below.
    """
    top, right, bottom, left = BorderSize(border_size)
    insets = [(left, right), (0, 0)] if skip_border else [(0, 0), (-top, -bottom)]
    return _cover(extent, Steps(Steps(steps).x), insets)


def _cover(extent: Extent, steps: Steps, insets: list[tuple[int, int]]) -> Window:
    """`insets` are the elements to leave out at each end of dimensions 0 and 1."""
    if isinstance(extent, ITensorInfo):
        extent = extent.valid_region
    elif not isinstance(extent, ValidRegion):
        extent = ValidRegion((), extent)
    if not extent.shape.is_configured:
        raise ValueError("calculate_max_window: the tensor has no shape; describe it first")
    window = Window()
    for d in range(max(len(extent.shape), 1)):
        before, after = insets[d] if d < len(insets) else (0, 0)
        start = extent.start(d) + before
        length = max(extent.shape[d] - before - after, 0)
        window[d] = start, start + length + -length % steps[d], steps[d]
    return window
