"""The floats of one block formatting context, on one page (CSS 2, 9.5)."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from ..geometry import FAR, Point, Rect

# Sums of lengths are exact, but the widths of text are not.
SLACK = 1 / 64


class _Float(Struct):
    # Its margin box.
    rect: Rect
    is_left: bool
    # How far down this one and those before it reach, on each side.
    left_reach: float
    right_reach: float


class FloatGap(NamedTuple):
    """The room between the floats."""

    left: float
    right: float


class Floats(list[_Float]):
    """To take back what was added, cut the list."""

    def add(self, rect: Rect, is_left: bool) -> None:
        left, right = (self[-1].left_reach, self[-1].right_reach) if self else (-FAR, -FAR)
        if is_left:
            left = max(left, rect.bottom)
        else:
            right = max(right, rect.bottom)
        self.append(_Float(rect, is_left, left, right))

    def reach(self, side: str = "both") -> float:
        """Where a box that clears this side may begin."""
        if not self or side == "none":
            return -FAR
        last = self[-1]
        if side == "both":
            return max(last.left_reach, last.right_reach)
        return last.left_reach if side == "left" else last.right_reach

    def gap(self, top: float, height: float, left: float, right: float) -> FloatGap:
        """What the floats leave between `left` and `right`, along this stretch."""
        for one in self._beside(top, height):
            if one.is_left:
                left = max(left, one.rect.right)
            else:
                right = min(right, one.rect.left)
        return FloatGap(left, right)

    def next_top(self, top: float, height: float) -> float | None:
        """Where the first of the floats beside this stretch ends."""
        return min((one.rect.bottom for one in self._beside(top, height)), default=None)

    def place(self, size: Point, is_left: bool, top: float, left: float, right: float) -> Point:
        """9.5.1: as high as it can go, but no higher than a float before it."""
        top = max(top, self[-1].rect.top) if self else top
        while True:
            gap = self.gap(top, size.y, left, right)
            fits = size.x <= gap.right - gap.left + SLACK or gap == (left, right)
            lower = None if fits else self.next_top(top, size.y)
            if lower is None:
                return Point(gap.left if is_left else gap.right - size.x, top)
            top = lower

    def _beside(self, top: float, height: float) -> Iterator[_Float]:
        bottom = top + max(height, SLACK)
        for one in reversed(self):
            if one.left_reach <= top and one.right_reach <= top:
                return
            if one.rect.top < bottom and one.rect.bottom > max(top, one.rect.top):
                yield one
