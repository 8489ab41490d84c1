"""`@page`: the style of each page and of the boxes in its margins (CSS Paged Media 3)."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from ..faults import Refused
from ..geometry import Point, Rect, Sides
from .cascade import Ranked
from .declarations import Block, Origin
from .style import Style
from .values.boxes import A4
from .values.lengths import resolved

# Each margin box with its default alignments, across and down (6.2).
_ALONG_TOP = {
    "left-corner": "right", "left": "left", "center": "center", "right": "right", "right-corner": "left",
}  # fmt: skip
MARGIN_BOXES = {
    **{f"{edge}-{at}": (across, "middle") for edge in ("top", "bottom") for at, across in _ALONG_TOP.items()},
    **{f"{edge}-{at}": ("center", at) for edge in ("left", "right") for at in ("top", "middle", "bottom")},
}
_DEFAULTS = {
    name: Block(f"display:block;text-align:{across};vertical-align:{down}", Origin())
    for name, (across, down) in MARGIN_BOXES.items()
}
_SELECTOR = re.compile(r"\s*([\w-]*)((?::(?:first|left|right|blank|nth\(\s*\d+\s*\)))*)\s*", re.IGNORECASE)
# Programs that drive Chromium ask for A4 in hundredths of an inch, which it rounds up to points. Laying out
# for that size breaks lines where they do, and takes under half a millimetre from two margins.
_A4_SLACK = Point(596 * 4 / 3 - A4.x, 843 * 4 / 3 - A4.y)
_MAX_SIDE_PX = 192_000


class PageKind(NamedTuple):
    """What `@page` selectors can tell apart."""

    name: str = ""
    # From 1.
    number: int = 1
    is_left: bool = False
    is_blank: bool = False


class PageRule(NamedTuple):
    selector: str
    # A margin box's name, or "" for the page itself.
    box: str
    block: Block


@dataclass(eq=False)
class PageStyle:
    style: Style
    boxes: dict[str, Style]
    size: Point
    margins: Sides
    # Where content goes: on whole pixels, as in Chromium.
    area: Rect
    # What percentages and `vw` are relative to.
    viewport: Point
    # Left to the layout of the margins.
    memo: dict[Any, Any] = field(default_factory=dict)


class PageRules:
    def __init__(self, rules: Sequence[PageRule]) -> None:
        self._rules = rules
        numbers = (int(number) for rule in rules for number in re.findall(r"\d+(?=\s*\))", rule.selector))
        self._numbers = {1, *numbers}
        self._styles: dict[tuple[PageKind, Style], PageStyle] = {}

    def style(
        self, kind: PageKind, root: Style, compute: Callable[[Style, tuple[Ranked, ...]], Style]
    ) -> PageStyle:
        kind = kind if kind.number in self._numbers else kind._replace(number=0)
        if (kind, root) not in self._styles:
            weighed = [
                (weight, rule) for rule in self._rules if (weight := _weight(rule.selector, kind)) is not None
            ]
            blocks: dict[str, list[Ranked]] = {"": []}
            for _, rule in sorted(weighed, key=lambda pair: pair[0]):
                if rule.box in MARGIN_BOXES and rule.box not in blocks:
                    blocks[rule.box] = [Ranked(0, _DEFAULTS[rule.box])]
                blocks.get(rule.box, []).append(Ranked(0, rule.block))
            style = compute(root, tuple(blocks.pop("")))
            boxes = {name: compute(style, tuple(own)) for name, own in blocks.items()}
            shown = {name: box for name, box in boxes.items() if box.gaps or not isinstance(box.content, str)}
            self._styles[kind, root] = _page_style(style, shown)
        return self._styles[kind, root]


@lru_cache(maxsize=256)
def _weight(selectors: str, kind: PageKind) -> int | None:
    """The specificity (4.4) of the strongest selector that matches."""
    holds = {
        "first": kind.number == 1,
        "left": kind.is_left,
        "right": not kind.is_left,
        "blank": kind.is_blank,
    }
    holds[f"nth({kind.number})"] = True
    weights = []
    for found in filter(None, map(_SELECTOR.fullmatch, selectors.split(","))):
        classes = found[2].lower().replace(" ", "").split(":")[1:]
        if found[1] in ("", kind.name) and all(map(holds.get, classes)):
            weights.append(
                100 * bool(found[1]) + sum(1 if one in ("left", "right") else 10 for one in classes)
            )
    return max(weights, default=None)


def _page_style(style: Style, boxes: dict[str, Style]) -> PageStyle:
    width, height = size = style.size.size
    if not (min(size) >= 1 and max(size) <= _MAX_SIDE_PX):
        raise Refused("the page's size is under a pixel or over 50 m")
    margins = Sides(
        resolved(style.margin_top or 0.0, height),
        resolved(style.margin_right or 0.0, width),
        resolved(style.margin_bottom or 0.0, height),
        resolved(style.margin_left or 0.0, width),
    )
    inside = Rect(0, 0, width, height).inset(margins + style.border + style.padding(width))
    across, down = inside.width, inside.height
    if not style.size.stated and min(margins.right, margins.bottom) >= 2:
        across += _A4_SLACK.x if width < height else _A4_SLACK.y
        down += _A4_SLACK.y if width < height else _A4_SLACK.x
    if min(across, down) < 1:
        raise Refused("the page's margins leave no room for content; make them smaller, or the page larger")
    left, top = (inside.left + 0.5) // 1, (inside.top + 0.5) // 1
    area = Rect(left, top, left + math.ceil(across - 1e-6), top + math.ceil(down - 1e-6))
    return PageStyle(style, boxes, size, margins, area, Point((across + 1e-6) // 1, (down + 1e-6) // 1))
