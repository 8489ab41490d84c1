"""Operators for paths, colours and straight lines."""

from collections.abc import Sequence
from colorsys import hsv_to_rgb, rgb_to_hsv
from functools import lru_cache
from typing import NamedTuple

from ..style.computed import Border, Widths
from ..style.values import Color

Radii = Sequence[tuple[float, float]]
# How far along its sides the control points of a quarter ellipse lie, from the corner.
_BEND = 0.45


class Shape(NamedTuple):
    """A rectangle, with the radii of its corners clockwise from the top left if any is round."""

    x: float
    y: float
    width: float
    height: float
    radii: Radii = ()

    def inset(self, widths: Widths, share: float = 1.0) -> "Shape":
        top, right, bottom, left = (width * share for width in widths)
        by_corner = zip(
            self.radii, ((left, top), (right, top), (right, bottom), (left, bottom)), strict=False
        )
        radii = [(max(0.0, rx - dx), max(0.0, ry - dy)) for (rx, ry), (dx, dy) in by_corner]
        return Shape(
            self.x + left, self.y + top, self.width - left - right, self.height - top - bottom, radii
        )

    def fitted(self) -> "Shape":
        """With radii that are too large scaled down, all alike."""
        if not self.radii:
            return self
        a, b, c, d = self.radii
        sums = (
            (self.width, a[0] + b[0]),
            (self.width, c[0] + d[0]),
            (self.height, a[1] + d[1]),
            (self.height, b[1] + c[1]),
        )
        scale = min(1.0, *(side / total if total > 0 else 1.0 for side, total in sums))
        return self._replace(radii=[(rx * scale, ry * scale) for rx, ry in self.radii])

    def path(self) -> str:
        x, y, width, height, radii = self.fitted()
        if not any(map(all, radii)):
            return rectangle(x, y, width, height)
        a, b, c, d = radii
        right, bottom = x + width, y + height
        corners = (
            ((right - b[0], y), (right, y), (right, y + b[1])),
            ((right, bottom - c[1]), (right, bottom), (right - c[0], bottom)),
            ((x + d[0], bottom), (x, bottom), (x, bottom - d[1])),
            ((x, y + a[1]), (x, y), (x + a[0], y)),
        )
        path = f"{point(x + a[0], y)} m "
        for start, (corner_x, corner_y), end in corners:
            controls = (
                point(corner_x + (px - corner_x) * _BEND, corner_y + (py - corner_y) * _BEND)
                for px, py in (start, end)
            )
            path += f"{point(*start)} l {' '.join(controls)} {point(*end)} c "
        return path + "h "


def point(x: float, y: float) -> str:
    return f"{x:.3f} {-y:.3f}"


def rectangle(x: float, y: float, width: float, height: float) -> str:
    return f"{x:.3f} {-y:.3f} {width:.3f} {-height:.3f} re "


@lru_cache(maxsize=1024)
def ink(color: Color) -> str:
    """Sets the colour for filling. One with an alpha must stand between `q` and `Q`."""
    return f"{color.red:.4f} {color.green:.4f} {color.blue:.4f} rg " + opacity(color.alpha)


def opacity(alpha: float) -> str:
    """The name holds the value, so that the document can find the states that its pages use."""
    return f"/Alpha{round(alpha * 10000)} gs " if alpha < 1 else ""


def filled(color: Color, path: str, operator: str = "f") -> str:
    return f"{ink(color)}{path}{operator}\n" if color.alpha == 1 else f"q {ink(color)}{path}{operator} Q\n"


def stroked(color: Color, width: float, dashes: str, *ends: float) -> str:
    pen = (
        f"{color.red:.4f} {color.green:.4f} {color.blue:.4f} RG {opacity(color.alpha)}{width:.3f} w {dashes}"
    )
    return f"q {pen} {point(*ends[:2])} m {point(*ends[2:])} l S Q\n"


def shade(color: Color, lighter: bool) -> Color:
    """The two tones of an inset, outset, groove or ridge border."""
    hue, saturation, value = rgb_to_hsv(*color[:3])
    if lighter:
        saturation, value = saturation and 1 - (1 - saturation) / 1.25, 1 - (1 - value) / 1.5
    else:
        saturation, value = saturation / 1.25, value / 1.5
    # WeasyPrint reads these fractions as percentages, so both tones come out close to black.
    red, green, blue = hsv_to_rgb(hue, saturation, value)
    return Color(red / 100, green / 100, blue / 100, color.alpha)


def line(border: Border, x: float, y: float, length: float, upright: bool = False) -> str:
    """A collapsed table border or a text decoration, along its middle.

    It is stroked, since viewers widen a thin filled rectangle to whole pixels.
    """
    width, style, color = border
    dashes = {"dashed": f"[{5 * width:.3f}] 0 d", "dotted": f"1 J [0 {2 * width:.3f}] 0 d"}.get(style, "")
    stripes = [(0.0, width, color)]
    if style == "double":
        stripes = [(-width / 3, width / 3, color), (width / 3, width / 3, color)]
    elif style != "solid" and not dashes:
        lit = style in ("ridge", "inset")
        stripes = [(-width / 4, width / 2, shade(color, lit)), (width / 4, width / 2, shade(color, not lit))]
    operators = ""
    for at, size, tone in stripes:
        ends = (x + at, y, x + at, y + length) if upright else (x, y + at, x + length, y + at)
        operators += stroked(tone, size, dashes, *ends)
    return operators
