"""Rectangles, matrices and paths. Lengths are CSS pixels, and y runs down the page."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

# Where a cubic curve's control points lie, if it is to be a quarter of a circle.
KAPPA = 0.5522847498


class Point(NamedTuple):
    x: float
    y: float


@dataclass(slots=True, unsafe_hash=True)
class Sides:
    """Never changed once made. It is not frozen only because that would triple the cost of making one."""

    top: float = 0.0
    right: float = 0.0
    bottom: float = 0.0
    left: float = 0.0

    def __add__(self, other: "Sides") -> "Sides":
        return Sides(
            self.top + other.top, self.right + other.right, self.bottom + other.bottom, self.left + other.left
        )

    def scaled(self, factor: float) -> "Sides":
        return Sides(self.top * factor, self.right * factor, self.bottom * factor, self.left * factor)


NO_SIDES = Sides()


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def is_empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    def inset(self, sides: Sides) -> "Rect":
        return Rect(
            self.left + sides.left, self.top + sides.top, self.right - sides.right, self.bottom - sides.bottom
        )

    def grown(self, by: float) -> "Rect":
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, x: float, y: float) -> "Rect":
        return Rect(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def within(self, other: "Rect") -> "Rect":
        left, top, right, bottom = self
        other_left, other_top, other_right, other_bottom = other
        return Rect(
            other_left if other_left > left else left,
            other_top if other_top > top else top,
            other_right if other_right < right else right,
            other_bottom if other_bottom < bottom else bottom,
        )

    def holds(self, other: "Rect") -> bool:
        return (
            self.left <= other.left
            and self.top <= other.top
            and self.right >= other.right
            and self.bottom >= other.bottom
        )

    def snapped(self) -> "Rect":
        """On whole pixels, where browsers paint a box, so that neighbours meet without a seam."""
        left, top, right, bottom = self
        return Rect((left + 0.5) // 1, (top + 0.5) // 1, (right + 0.5) // 1, (bottom + 0.5) // 1)


def snapped_box(x: float, y: float, width: float, height: float) -> Rect:
    """The same as `Rect.snapped`, from a corner and a size."""
    return Rect((x + 0.5) // 1, (y + 0.5) // 1, (x + width + 0.5) // 1, (y + height + 0.5) // 1)


# Further than anything on a page, and still exact when a length is added to it.
FAR = 1e9
EVERYWHERE = Rect(-FAR, -FAR, FAR, FAR)


def around(rects: list[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


class Matrix(NamedTuple):
    """As in CSS's `matrix()` and PDF's `cm`."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    def __matmul__(self, inner: "Matrix") -> "Matrix":
        """`inner` acts first."""
        a, b, c, d, e, f = self
        return Matrix(
            a * inner.a + c * inner.b,
            b * inner.a + d * inner.b,
            a * inner.c + c * inner.d,
            b * inner.c + d * inner.d,
            a * inner.e + c * inner.f + e,
            b * inner.e + d * inner.f + f,
        )

    @property
    def determinant(self) -> float:
        return self.a * self.d - self.b * self.c

    @property
    def is_upright(self) -> bool:
        """It neither turns nor skews."""
        return not (self.b or self.c)

    def inverse(self) -> "Matrix":
        a, b, c, d = (number / self.determinant for number in self[:4])
        return Matrix(d, -b, -c, a, c * self.f - d * self.e, b * self.e - a * self.f)

    def point(self, x: float, y: float) -> Point:
        return Point(self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f)

    def bounds(self, rect: Rect) -> Rect:
        """The upright rectangle around what this makes of `rect`."""
        if self is IDENTITY:
            return rect
        a, b, c, d, e, f = self
        left, top, right, bottom = rect
        if not (b or c) and a > 0 < d and left <= right and top <= bottom:
            return Rect(a * left + e, d * top + f, a * right + e, d * bottom + f)
        xs = (a * left + c * top, a * left + c * bottom, a * right + c * top, a * right + c * bottom)
        ys = (b * left + d * top, b * left + d * bottom, b * right + d * top, b * right + d * bottom)
        return Rect(min(xs) + e, min(ys) + f, max(xs) + e, max(ys) + f)


IDENTITY = Matrix()


def translation(x: float, y: float) -> Matrix:
    return Matrix(1.0, 0.0, 0.0, 1.0, x, y)


def scaling(x: float, y: float) -> Matrix:
    return Matrix(x, 0.0, 0.0, y, 0.0, 0.0)


def rotation(radians: float) -> Matrix:
    cos, sin = math.cos(radians), math.sin(radians)
    return Matrix(cos, sin, -sin, cos, 0.0, 0.0)


class Radii(NamedTuple):
    """The two radii of each corner of a box."""

    top_left: Point
    top_right: Point
    bottom_right: Point
    bottom_left: Point

    def inset(self, sides: Sides) -> "Radii":
        """CSS Backgrounds 3, 4.2. A square corner stays square, also where the box grows."""

        def less(radius: Point, x: float, y: float) -> Point:
            return Point(max(radius.x - x, 0), max(radius.y - y, 0)) if min(radius) > 0 else radius

        return Radii(
            less(self.top_left, sides.left, sides.top),
            less(self.top_right, sides.right, sides.top),
            less(self.bottom_right, sides.right, sides.bottom),
            less(self.bottom_left, sides.left, sides.bottom),
        )


class Path:
    """`verbs` has a letter for each step: m, l, c, h or r, as in PDF. `numbers` has their operands."""

    __slots__ = ("is_whole", "numbers", "verbs", "written")

    def __init__(self, verbs: str = "", numbers: list[float] | None = None, is_whole: bool = False) -> None:
        """With `is_whole` all its numbers are integers, which are written in a third of the time."""
        self.verbs = verbs
        self.numbers = numbers or []
        self.is_whole = is_whole
        # Left to the writer of the file, for a path that many documents draw.
        self.written = ""

    def move(self, x: float, y: float) -> "Path":
        return self._add("m", x, y)

    def line(self, x: float, y: float) -> "Path":
        return self._add("l", x, y)

    def curve(self, x1: float, y1: float, x2: float, y2: float, x: float, y: float) -> "Path":
        return self._add("c", x1, y1, x2, y2, x, y)

    def close(self) -> "Path":
        return self._add("h")

    def polygon(self, points: list[Point]) -> "Path":
        return self._add(f"m{'l' * (len(points) - 1)}h", *chain.from_iterable(points))

    def ellipse(self, rect: Rect) -> "Path":
        left, top, right, bottom = rect
        x, y = (left + right) / 2, (top + bottom) / 2
        across, down = (x - left) * KAPPA, (y - top) * KAPPA
        # Clockwise from the top.
        self.verbs += "mcccch"
        self.numbers += (
            x, top,
            x + across, top, right, y - down, right, y,
            right, y + down, x + across, bottom, x, bottom,
            x - across, bottom, left, y + down, left, y,
            left, y - down, x - across, top, x, top,
        )  # fmt: skip
        return self

    def box(self, rect: Rect, radii: Radii | None = None) -> "Path":
        left, top, right, bottom = rect
        if radii is None:
            return self._add("r", left, top, right - left, bottom - top)
        (x1, y1), (x2, y2), (x3, y3), (x4, y4) = radii
        near = 1 - KAPPA
        # Clockwise from the top left: each side, and then the corner after it.
        self.verbs += "mlclclclch"
        self.numbers += (
            left + x1, top,
            right - x2, top,
            right - x2 * near, top, right, top + y2 * near, right, top + y2,
            right, bottom - y3,
            right, bottom - y3 * near, right - x3 * near, bottom, right - x3, bottom,
            left + x4, bottom,
            left + x4 * near, bottom, left, bottom - y4 * near, left, bottom - y4,
            left, top + y1,
            left, top + y1 * near, left + x1 * near, top, left + x1, top,
        )  # fmt: skip
        return self

    def bounds(self) -> Rect:
        """Of the control points, so it may be larger than the shape."""
        numbers = self.numbers
        if "r" in self.verbs:
            # A rectangle's operands are a corner and a size, so its far corner is worked out.
            numbers, at = list(numbers), 0
            for verb in self.verbs:
                if verb == "r":
                    numbers[at + 2] += numbers[at]
                    numbers[at + 3] += numbers[at + 1]
                at += OPERANDS[verb]
        xs, ys = numbers[::2] or [0.0], numbers[1::2] or [0.0]
        return Rect(min(xs), min(ys), max(xs), max(ys))

    def _add(self, verbs: str, *numbers: float) -> "Path":
        self.verbs += verbs
        self.numbers += numbers
        return self


OPERANDS = {"m": 2, "l": 2, "c": 6, "h": 0, "r": 4}


class Color(NamedTuple):
    """In sRGB, from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0


BLACK, WHITE, TRANSPARENT = Color(0, 0, 0), Color(1, 1, 1), Color(0, 0, 0, 0)
