"""A box's shadows, background and borders (CSS Backgrounds 3)."""

from math import ceil, log

from nextpdf_cli.errors import HandOver

from ..boxes.grid import BOTTOM, LEFT, RIGHT, TOP
from ..layout.fragments import Fragment
from ..layout.sizes import pixels
from ..style.computed import Border, Style, Widths
from ..style.properties import Shadow
from ..style.values import Color
from .shapes import Shape, filled, point, shade, stroked

MAX_BLUR_STEPS = 96
_CORNER_SIDES = ((TOP, LEFT), (TOP, RIGHT), (BOTTOM, RIGHT), (BOTTOM, LEFT))


def border_box(fragment: Fragment, dx: float, dy: float) -> Shape:
    width, height = fragment.width, fragment.height
    radii = [
        (pixels(rx, width), pixels(ry, height))
        if rx and ry and not set(sides) & set(fragment.cut)
        else (0.0, 0.0)
        for (rx, ry), sides in zip(fragment.style.radii, _CORNER_SIDES, strict=False)
    ]
    return Shape(fragment.x + dx, fragment.y + dy, width, height, radii)


def background(fragment: Fragment, dx: float, dy: float) -> str:
    style = fragment.style
    if not style.has_background or not style.visible:
        return ""
    shape = border_box(fragment, dx, dy)
    if style.background_clip != "border-box":
        shape = shape.inset(fragment.borders if style.background_clip == "padding-box" else fragment.insets)
    color = filled(style.background, shape.path()) if style.background.alpha else ""
    if not style.box_shadow:
        return color
    return _shadows(style, shape.fitted(), inset=False) + color + _shadows(style, shape.fitted(), inset=True)


def _shadows(style: Style, shape: Shape, *, inset: bool) -> str:
    operators = ""
    for shadow in reversed(style.box_shadow):
        color = shadow.color or style.color
        if shadow.inset != inset or not color.alpha:
            continue
        if inset:
            hole = _spread(shape, shadow, -shadow.spread)
            operators += f"q {shape.path()}W n {filled(color, shape.path() + hole.path(), 'f*')}Q\n"
        else:
            outer = _spread(shape, shadow, shadow.spread + shadow.blur)
            operators += f"q {outer.path()}{shape.path()}W* n {_blurred(shape, shadow, color)}Q\n"
    return operators


def _spread(shape: Shape, shadow: Shadow, by: float) -> Shape:
    radii = [(rx + by, ry + by) if min(rx, ry) > max(0.0, -by) else (0.0, 0.0) for rx, ry in shape.radii]
    size = max(0.0, shape.width + 2 * by), max(0.0, shape.height + 2 * by)
    return Shape(shape.x + shadow.x - by, shape.y + shadow.y - by, *size, radii)


def _blurred(shape: Shape, shadow: Shadow, color: Color) -> str:
    """Nested veils, each too faint to see, add up to the fade from the blur's inner edge to its outer."""
    core = _spread(shape, shadow, shadow.spread - shadow.blur)
    if not shadow.blur:
        return filled(color, core.path())
    steps = max(8, min(ceil(color.alpha * 128), ceil(shadow.blur * 8)))
    if steps > MAX_BLUR_STEPS or not (core.width and core.height):
        raise HandOver("a box-shadow that is very dark and wide, or wider than its box")
    # The fade reaches half strength five eighths of the way out.
    power = log(0.5) / log(0.625)
    operators, covered = "", 0.0
    for step in range(steps, 0, -1):
        alpha = color.alpha * (1 - ((step - 0.5) / steps) ** power)
        by = 2 * shadow.blur * step / steps
        radii = [(rx + by, ry + by) for rx, ry in core.radii or [(0.0, 0.0)] * 4]
        veil = Shape(core.x - by, core.y - by, core.width + 2 * by, core.height + 2 * by, radii)
        # Readers keep alpha in 255ths, so each veil is a whole number of them.
        own = round(255 * (1 - (1 - alpha) / (1 - covered))) / 255
        if own > 0:
            operators += filled(color._replace(alpha=own + 0.001), veil.path())
            covered += own * (1 - covered)
    return operators


def borders(fragment: Fragment, dx: float, dy: float) -> str:
    widths, style = fragment.borders, fragment.style
    if not any(widths) or not style.visible:
        return ""
    shape = border_box(fragment, dx, dy)
    first = style.borders[0]
    if all(widths) and all(border[1:] == first[1:] for border in style.borders):
        if first.style in ("solid", "double"):
            return _ring(shape, widths, first, TOP) if first.color.alpha else ""
        if first.style in ("dashed", "dotted") and len(set(widths)) == 1 and not shape.radii:
            return "".join(_dashes(shape, first, side) for side in (TOP, RIGHT, BOTTOM, LEFT))
    return "".join(
        _side(shape, widths, style.borders[side], side)
        for side in (BOTTOM, LEFT, RIGHT, TOP)
        if widths[side] and style.borders[side].color.alpha
    )


def _ring(shape: Shape, widths: Widths, border: Border, side: int) -> str:
    def between(color: Color, *shares: float) -> str:
        return filled(color, "".join(shape.inset(widths, share).path() for share in shares), "f*")

    if border.style == "double":
        return between(border.color, 0, 1 / 3, 2 / 3, 1)
    lit = (side in (TOP, LEFT)) == (border.style in ("outset", "ridge"))
    if border.style in ("groove", "ridge"):
        return between(shade(border.color, not lit), 0.5, 1) + between(shade(border.color, lit), 0, 0.5)
    return between(shade(border.color, lit) if border.style in ("inset", "outset") else border.color, 0, 1)


def _side(shape: Shape, widths: Widths, border: Border, side: int) -> str:
    """One side, cut off from its neighbours along the diagonals of the corners."""
    x, y, width, height, radii = shape.fitted()
    corners = ((x, y, 1, 1), (x + width, y, -1, 1), (x + width, y + height, -1, -1), (x, y + height, 1, -1))
    outer, inner, rounded = [], [], False
    for at in (side, (side + 1) % 4):
        corner_x, corner_y, to_x, to_y = corners[at]
        reach = widths[_CORNER_SIDES[at][1]], widths[_CORNER_SIDES[at][0]]
        if radii and radii[at][0] > reach[0] and radii[at][1] > reach[1]:
            reach, rounded = radii[at], True
        outer.append(point(corner_x, corner_y))
        inner.append(point(corner_x + to_x * reach[0], corner_y + to_y * reach[1]))
    wedge = f"{outer[0]} m {outer[1]} l {inner[1]} l {inner[0]} l h "
    if border.style in ("dashed", "dotted"):
        if rounded:
            raise HandOver("a dashed or dotted border with round corners")
        return f"q {wedge}W n {_dashes(shape, border, side)}Q\n"
    return f"q {wedge}W n {_ring(shape, widths, border, side)}Q\n"


def _dashes(shape: Shape, border: Border, side: int) -> str:
    """Dashes or dots, spaced so that the side begins and ends with one."""
    width, style, color = border
    length = shape.width if side in (TOP, BOTTOM) else shape.height
    if length <= width:
        return ""
    if style == "dotted":
        inset, pattern = (
            width / 2,
            f"1 J [0 {(length - width) / max(1, length // (2 * width)) - 0.00001:.5f}]",
        )
    else:
        inset, pattern = 0.0, f"[{length / (2 * (length // (6 * width)) + 1):.5f}]"
    return stroked(color, width, f"{pattern} 0 d", *_middle(shape, side, width, inset))


def _middle(shape: Shape, side: int, width: float, inset: float) -> tuple[float, float, float, float]:
    """The ends of the line along the middle of a border."""
    if side in (TOP, BOTTOM):
        y = shape.y + (width / 2 if side == TOP else shape.height - width / 2)
        return shape.x + inset, y, shape.x + shape.width - inset, y
    x = shape.x + (width / 2 if side == LEFT else shape.width - width / 2)
    return x, shape.y + inset, x, shape.y + shape.height - inset
