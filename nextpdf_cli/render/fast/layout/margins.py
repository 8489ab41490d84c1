"""The boxes in a page's margins (CSS Paged Media 3, section 5.3)."""

from collections.abc import Mapping, Sequence
from math import inf

from nextpdf_cli.errors import HandOver

from ..boxes.model import Box
from . import block, intrinsic, positioned
from .fragments import PLACEHOLDER, Area, Flow, Fragment
from .positioned import Rectangle
from .sizes import Sizes, sizes_of

_ALONG = {True: ("left", "center", "right"), False: ("top", "middle", "bottom")}
EDGES = ("top", "bottom", "left", "right")


def edge_of(name: str) -> str:
    """Boxes on one edge share its length. Each corner is on its own."""
    return name if name.endswith("corner") else name.partition("-")[0]


def place_edge(
    flow: Flow, edge: str, boxes: Mapping[str, Box], paper: tuple[float, float], body: Rectangle
) -> list[Fragment]:
    x, y, width, height = body
    across = {"left": (0.0, x), "right": (x + width, paper[0] - x - width)}
    down = {"top": (0.0, y), "bottom": (y + height, paper[1] - y - height)}
    words = edge.split("-")
    left, room_x = next((across[word] for word in words if word in across), (x, width))
    top, room_y = next((down[word] for word in words if word in down), (y, height))
    area = Area(0.0, room_x, room_y, inf)
    fragments = []
    members = [boxes.get(f"{edge}-{at}") for at in _ALONG[edge in down]] if edge in EDGES else [boxes[edge]]
    shares = _share(members, area, edge in down) if edge in EDGES else [0.0]
    for at, (box, share) in enumerate(zip(members, shares, strict=True)):
        if box is None:
            continue
        style, sizes = box.style, sizes_of(box.style, room_x, room_y)
        if edge in down:
            offset_x, own_width = (room_x - share - sizes.sides - sizes.margins) * at / 2, share
        else:
            auto = (style.margin_left is None, style.margin_right is None)
            offset_x, own_width = _fill(
                sizes.width, room_x - sizes.sides - sizes.margins, auto, "left" in words
            )
        spare_y = room_y - sizes.ends - sizes.margin_top - sizes.margin_bottom
        if edge in across:
            offset_y, own_height = (spare_y - share) * at / 2, share
        else:
            auto = (style.margin_top is None, style.margin_bottom is None)
            offset_y, own_height = _fill(sizes.height, spare_y, auto, "top" in words)
        area.x = left + offset_x
        fragments.append(_place(flow, box, sizes, area, top + offset_y, (own_width, own_height)))
    return fragments


def _place(flow: Flow, box: Box, sizes: Sizes, area: Area, y: float, size: tuple[float, float]) -> Fragment:
    fragment = block.place_sized(flow, box, sizes, area, y, *size)
    if fragment.resume is not None:
        raise HandOver("a page break inside a page margin")
    if flow.has_positioned:
        positioned.settle(flow, fragment, positioned.padding_box(fragment), inf, fixed=True)
    children = [child for child in fragment.children if child.kind != PLACEHOLDER]
    if children and box.style.vertical_align in ("middle", "bottom"):
        first, last = children[0], children[-1]
        used = last.y + last.height + last.margin_bottom - first.y + first.margin_top
        fragment.dy += (fragment.height - sizes.ends - used) / (
            2 if box.style.vertical_align == "middle" else 1
        )
    return fragment


def _fill(stated: float | None, room: float, auto: tuple[bool, bool], at_start: bool) -> tuple[float, float]:
    """The offset and size across the margin. A box that is smaller keeps to the side of the page's body."""
    size = max(0.0, room) if stated is None else stated
    spare = room - size
    if any(auto) and spare >= 0:
        return spare * auto[0] / sum(auto), size
    return (spare if at_start else 0.0), size


class _Need:
    """What one box asks of the length of its edge."""

    def __init__(self, box: Box | None, area: Area, horizontal: bool) -> None:
        self.size: float | None = 0.0
        self.extra = self.least = self.most = 0.0
        if box is None:
            return
        sizes = sizes_of(box.style, area.width, area.height)
        if horizontal:
            self.size, self.extra = sizes.width, sizes.sides + sizes.margins
            self.least, self.most = intrinsic.content_width(box, True), intrinsic.content_width(box, False)
        else:
            self.size, self.extra, self.most = (
                sizes.height,
                sizes.ends + sizes.margin_top + sizes.margin_bottom,
                1e6,
            )
        if self.size is not None:
            self.least = self.most = self.size

    def take(self, outer: float) -> float:
        if self.size is None:
            self.size = min(max(self.least, outer - self.extra), self.most)
        return self.size + self.extra


def _share(boxes: Sequence[Box | None], area: Area, horizontal: bool) -> list[float]:
    first, middle, last = needs = [_Need(box, area, horizontal) for box in boxes]
    room = area.width if horizontal else area.height or 0.0
    if boxes[1] is not None:
        sides = tuple(
            2 * max(getattr(one, bound) + one.extra for one in (first, last)) for bound in ("least", "most")
        )
        rest = room - middle.take(_flexed(middle, (sides[0], sides[1], 0.0), room))
        first.take(rest / 2)
        last.take(rest / 2)
    elif first.size is None and last.size is None:
        first.take(_flexed(first, (last.least, last.most, last.extra), room))
        last.take(_flexed(last, (first.least, first.most, first.extra), room))
    else:
        stated, other = (last, first) if first.size is None else (first, last)
        other.take(room - stated.take(0.0))
    return [need.size or 0.0 for need in needs]


def _flexed(own: _Need, other: tuple[float, float, float], room: float) -> float:
    """One box's part of the room that it shares with another."""
    least, most, extra = other
    room -= own.extra + extra
    if room > own.most + most:
        base, free, weights = own.most, room - own.most - most, (own.most + own.extra, most + extra)
    elif room > own.least + least:
        base, free, weights = own.least, room - own.least - least, (own.most - own.least, most - least)
    else:
        base, free, weights = own.least, room - own.least - least, (own.least, least)
    return base + free * weights[0] / (sum(weights) or 1)
