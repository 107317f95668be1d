"""What a kernel touches at each iteration, and the padding that this calls for."""

from bisect import bisect_left
from copy import deepcopy
from dataclasses import dataclass
from math import inf
from operator import index

from acl_cy._native.core.dimensions import ValidRegion
from acl_cy._native.core.tensor_info import ITensorInfo, SubTensorInfo
from acl_cy._native.core.values import BorderSize
from acl_cy._native.core.window import Dimension, Window


@dataclass(frozen=True)
class _Reach:
    """The elements that one iteration touches along one dimension."""

    offset: int
    length: int
    scale: float

    def __post_init__(self) -> None:
        index(self.offset)
        if index(self.length) < 0 or not 0 < self.scale < inf:
            raise ValueError(
                f"an access window has length {self.length} and scale {self.scale}; the length "
                "must not be negative, and the scale must be finite and positive"
            )

    def start(self, position: int) -> int:
        return int(position * self.scale) + self.offset

    def end(self, position: int) -> int:
        return self.start(position) + self.length


def _positions(dimension: Dimension) -> range:
    start, end, step = dimension
    return range(start, end, step) if step else range(start, start + 1)


def _ends(border: BorderSize) -> list[tuple[int, int]]:
    """A border as the elements before and after dimensions 0 and 1."""
    return [(border.left, border.right), (border.top, border.bottom)]


class AccessWindowRectangle:
    """Each iteration touches `width` by `height` elements at ``position * scale + (x, y)``.

    With an `info` of None, nothing is touched.

    Examples
    --------
    >>> from acl_cy.core import AccessWindowRectangle, DataType, TensorInfo, Window
    >>> info = TensorInfo((27, 13), 1, DataType.U8)
    >>> AccessWindowRectangle(info, -1, -1, 16, 3).get_needed_padding(Window((0, 32, 8), (0, 13)))
    BorderSize(1, 12, 1, 1)
    """

    def __init__(
        self,
        info: ITensorInfo | None,
        x: int,
        y: int,
        width: int,
        height: int,
        scale_x: float = 1,
        scale_y: float = 1,
    ) -> None:
        self.info = info
        self._reaches = _Reach(x, width, scale_x), _Reach(y, height, scale_y)

    def get_needed_padding(self, window: Window) -> BorderSize:
        """How far the accesses of a window reach outside the tensor."""
        if self.info is None or window.num_iterations_total == 0:
            return BorderSize()
        (left, right), (top, bottom) = (
            (
                max(-reach.start(_positions(window[d])[0]), 0),
                max(reach.end(_positions(window[d])[-1]) - self.info.dimension(d), 0),
            )
            for d, reach in enumerate(self._reaches)
        )
        return BorderSize(top, right, bottom, left)

    def get_missing_padding(self, window: Window) -> BorderSize:
        """The part of the needed padding that the tensor lacks and cannot be given."""
        needed = self.get_needed_padding(window)
        room = self._room(needed)
        return BorderSize(*(max(want - have, 0) for want, have in zip(needed, room, strict=True)))

    def update_window_if_needed(self, window: Window) -> bool:
        """Drop the iterations that no padding can serve. Returns whether there were any."""
        if self.info is None or self.get_missing_padding(window).empty:
            return False
        for d, (before, after) in enumerate(_ends(self._room(self.get_needed_padding(window)))):
            reach, positions = self._reaches[d], _positions(window[d])
            first = bisect_left(positions, -before, key=reach.start)
            last = bisect_left(positions, self.info.dimension(d) + after + 1, key=reach.end)
            if (kept := positions[first : max(first, last)]) != positions:
                window[d] = kept.start, kept.stop, kept.step
        return True

    def update_padding_if_needed(self, window: Window) -> bool:
        """Pad a tensor that can still be padded. Returns whether it grew."""
        if self.info is None or not _can_be_padded(self.info):
            return False
        return self.info.extend_padding(self.get_needed_padding(window))

    def compute_valid_region(
        self,
        window: Window,
        input_valid_region: ValidRegion,
        border_undefined: bool = False,
        border_size: BorderSize | int = 0,
    ) -> ValidRegion:
        """The part of this output that a window fills from valid input."""
        if self.info is None:
            return input_valid_region
        insets = _ends(BorderSize(border_size if border_undefined else 0))
        anchor, shape = [], []
        for d, size in enumerate(self.info.tensor_shape):
            reach = self._reaches[d] if d < 2 else _Reach(0, 1, 1)
            before, after = insets[d] if d < 2 else (0, 0)
            positions = _positions(window[d])
            start = max(
                reach.start(positions.start), input_valid_region.start(d) + before + reach.offset
            )
            end = input_valid_region.end(d) - after
            end = min(end, size, reach.end(positions[-1])) if positions else 0
            anchor.append(min(max(start, 0), size))
            shape.append(max(end - anchor[-1], 0))
        return ValidRegion(anchor, shape)

    def set_valid_region(
        self,
        window: Window,
        input_valid_region: ValidRegion,
        border_undefined: bool = False,
        border_size: BorderSize | int = 0,
    ) -> None:
        """Give this output the region that `compute_valid_region` finds."""
        if self.info is not None:
            self.info.set_valid_region(
                self.compute_valid_region(window, input_valid_region, border_undefined, border_size)
            )

    def _room(self, needed: BorderSize) -> BorderSize:
        """The padding that would lie next to the tensor once it had been asked for `needed`."""
        if self.info is None:
            return needed
        trial = deepcopy(self.info)
        if _can_be_padded(trial):
            (trial.parent if isinstance(trial, SubTensorInfo) else trial).extend_padding(needed)
        return trial.usable_padding


class AccessWindowHorizontal(AccessWindowRectangle):
    """Each iteration touches `width` elements of one row."""

    def __init__(self, info: ITensorInfo | None, x: int, width: int, scale_x: float = 1) -> None:
        super().__init__(info, x, 0, width, 1, scale_x=scale_x)


class AccessWindowVertical(AccessWindowRectangle):
    """Each iteration touches `height` elements of one column."""

    def __init__(self, info: ITensorInfo | None, y: int, height: int, scale_y: float = 1) -> None:
        super().__init__(info, 0, y, 1, height, scale_y=scale_y)


def _can_be_padded(info: ITensorInfo) -> bool:
    return info.is_resizable and not info.lock_paddings


def update_window_and_padding(window: Window, *accesses: AccessWindowRectangle) -> bool:
    """Shrink a window to what the tensors with memory allow, then pad the others for it.

    Returns whether the window changed, which a kernel reports as "Insufficient Padding!".

    Examples
    --------
    >>> from acl_cy.core import DataType, TensorInfo, calculate_max_window
    >>> info = TensorInfo((10, 4), 1, DataType.U8)
    >>> window = calculate_max_window(info, 16)
    >>> update_window_and_padding(window, AccessWindowHorizontal(info, 0, 16)), info.padding
    (False, BorderSize(0, 6, 0, 0))
    """
    shrunk = [access.update_window_if_needed(window) for access in accesses]
    for access in accesses:
        access.update_padding_if_needed(window)
    return any(shrunk)
