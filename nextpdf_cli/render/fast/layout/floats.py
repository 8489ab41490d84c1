"""Floats, and the room that they leave (CSS 2, section 9.5)."""

from nextpdf_cli.errors import HandOver

from ..boxes.model import Box
from . import block
from .fragments import Area, Flow, Fragment, Token

# What clears a float that goes on to the next page is put this far down, where it cannot fit.
NEXT_PAGE = 1e9


def _span(float_: Fragment) -> tuple[float, float]:
    return float_.y - float_.margin_top, float_.y + float_.height + float_.margin_bottom


def clear_line(flow: Flow, clear: str, y: float) -> float | None:
    """The bottom of the floats that a box at `y` must go below, if there are any."""
    flow.step(len(flow.floats) // 8)
    cleared = [one for one in flow.floats if clear in (one.style.float_side, "both")]
    bottoms = [_span(one)[1] if one.resume is None else 2 * NEXT_PAGE for one in cleared]
    return max(bottoms) if bottoms and max(bottoms) > y else None


def lowest(floats: list[Fragment]) -> float:
    return max(_span(one)[1] for one in floats)


def find_room(
    flow: Flow, left: float, right: float, y: float, width: float, height: float
) -> tuple[float, float, float]:
    """The first place from `y` down where something of this size fits: its left and right bound, and top."""
    while True:
        flow.step(1 + len(flow.floats) // 8)
        low, high, bottoms = left, right, []
        for one in flow.floats:
            top, bottom = _span(one)
            if top < y < bottom or top < y + height < bottom or (y <= top and bottom <= y + height):
                bottoms.append(bottom)
                if one.style.float_side == "left":
                    low = max(low, one.x + one.width + one.margin_right)
                else:
                    high = min(high, one.x - one.margin_left)
        if not bottoms or width <= high - low or min(bottoms) <= y:
            return low, high, y
        y = min(bottoms)


def place_float(flow: Flow, box: Box, area: Area, y: float, resume: Token | None = None) -> Fragment:
    """Lays out as much of a float as fits the page, and adds it to the flow's floats."""
    style = box.style
    if style.clear != "none":
        y = clear_line(flow, style.clear, y) or y
    fragment = block.place_alone(flow, box, area, y, area.width, resume)
    fragment.area = area
    if not fragment.height:
        if fragment.children and any(child.height for child in fragment.children):
            raise HandOver("a float with content and no height")
        left, right, top = 0.0, area.width, max(y, _span(flow.floats[-1])[0]) if flow.floats else y
    else:
        top = max(y, _span(flow.floats[-1])[0]) if flow.floats else y
        bounds = area.x, area.x + area.width
        left, right, top = find_room(flow, *bounds, top, fragment.outer_width, fragment.outer_height)
    x = left if style.float_side == "left" else right - fragment.outer_width
    fragment.move(x + fragment.margin_left - fragment.x, top - y)
    flow.floats.append(fragment)
    return fragment


def step_aside(flow: Flow, fragment: Fragment, area: Area) -> None:
    """Moves a table, image or other self-contained block out of the floats' way."""
    bounds = area.x + fragment.margin_left, area.x + area.width - fragment.margin_right
    left, _, top = find_room(flow, *bounds, fragment.y, fragment.width, fragment.height)
    if fragment.resume is not None and top != fragment.y:
        raise HandOver("a block that floats push down and that splits across pages")
    fragment.move(left - fragment.x, top - fragment.y)
