"""The boxes in a page's margin (CSS Paged Media 3, 5.3)."""

from collections.abc import Mapping

from msgspec import Struct

from ..boxes.model import Box
from ..css.pages import PageStyle
from ..geometry import Rect
from .lowering import lower
from .model import CONTENT, Constraints, Context, Fragment
from .sizes import height_limits, margin_widths, margins_of, width_limits

_DOWN = {"middle": 0.5, "bottom": 1.0}
_PLACES = {"top": ("left", "center", "right"), "left": ("top", "middle", "bottom")}


def lay_out_margins(context: Context, page: PageStyle, boxes: Mapping[str, Box]) -> list[Fragment]:
    """Placed from the paper's corner."""
    width, height = page.size
    inner = Rect(0, 0, width, height).inset(page.margins)
    rows = {"top": (0.0, inner.top), "bottom": (inner.bottom, height)}
    columns = {"left": (0.0, inner.left), "right": (inner.right, width)}
    rects: dict[str, Rect] = {}
    for row, (top, bottom) in rows.items():
        rects |= {
            f"{row}-{column}-corner": Rect(left, top, right, bottom)
            for column, (left, right) in columns.items()
        }
        names = [f"{row}-{place}" for place in _PLACES["top"]]
        needs = [_width_need(context, boxes[name], inner.width) if name in boxes else None for name in names]
        for name, start, size in zip(names, *_share(needs, inner.width), strict=True):
            rects[name] = Rect(inner.left + start, top, inner.left + start + size, bottom)
    for column, (left, right) in columns.items():
        names = [f"{column}-{place}" for place in _PLACES["left"]]
        needs = [
            _height_need(context, boxes[name], right - left, inner.height) if name in boxes else None
            for name in names
        ]
        for name, start, size in zip(names, *_share(needs, inner.height), strict=True):
            rects[name] = Rect(left, inner.top + start, right, inner.top + start + size)
    return [_fill(context, box, rects[name]) for name, box in boxes.items()]


class _Need(Struct, frozen=True):
    """Along the margin, with the box's own margins."""

    least: float = 0.0
    most: float = 0.0
    is_stated: bool = False


def _width_need(context: Context, box: Box, base: float) -> _Need:
    insets, margins = box.insets_of(base), margins_of(box.style, base)
    limits = width_limits(context, box, insets.left + insets.right, base, base)
    if limits.wanted is None:
        widths = margin_widths(context, box)
        return _Need(widths.least, widths.most)
    width = limits.clamp(limits.wanted) + margins.left + margins.right
    return _Need(width, width, is_stated=True)


def _height_need(context: Context, box: Box, width: float, base: float) -> _Need:
    margins, wanted = margins_of(box.style, base), height_limits(box.style, box.insets_of(base), base).wanted
    height = context.whole(box, Constraints(width, width, None, CONTENT)).height if wanted is None else wanted
    height += margins.top + margins.bottom
    return _Need(height, height, is_stated=wanted is not None)


def _divide(one: _Need, other: _Need, room: float) -> float:
    """5.3.2.2: the first's part of the room that two share."""
    if one.is_stated or other.is_stated:
        return one.most if one.is_stated else room - other.most
    if one.most + other.most <= room:
        bases, weights = (one.most, other.most), (one.most, other.most)
    elif one.least + other.least <= room:
        bases, weights = (one.least, other.least), (one.most - one.least, other.most - other.least)
    else:
        bases, weights = (one.least, other.least), (one.least, other.least)
    return bases[0] + (room - sum(bases)) * (weights[0] / sum(weights) if sum(weights) else 0.5)


def _share(needs: list[_Need | None], room: float) -> tuple[list[float], list[float]]:
    """The starts and the sizes of three boxes along one margin."""
    first, centre, last = needs
    ends = (first or _Need(), last or _Need())
    if centre:
        # It stays centred, so it shares the room with twice the larger of its neighbours.
        sides = _Need(2 * max(one.least for one in ends), 2 * max(one.most for one in ends))
        middle = _divide(centre, sides, room)
        sizes = [one.most if one.is_stated else max(room - middle, 0.0) / 2 for one in ends]
    elif first and last:
        middle, start = 0.0, _divide(first, last, room)
        sizes = [start, last.most if last.is_stated else room - start]
    else:
        middle, sizes = 0.0, [one.most if one.is_stated else room for one in ends]
    return [0.0, (room - middle) / 2, room - sizes[1]], [sizes[0], middle, sizes[1]]


def _fill(context: Context, box: Box, area: Rect) -> Fragment:
    rect = area.inset(margins_of(box.style, area.width))
    insets = box.insets_of(area.width)
    wanted = height_limits(box.style, insets, area.height).wanted
    width = max(rect.width, insets.left + insets.right)
    content = context.whole(box, Constraints(width, area.width, None, CONTENT))
    fragment = content.at(rect.left, rect.top)
    fragment.height = rect.height if wanted is None else wanted
    lower(fragment, (fragment.height - content.height) * _DOWN.get(str(box.style.vertical_align), 0.0))
    return fragment
