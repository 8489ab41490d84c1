"""Flex containers (CSS Flexbox 1, section 9). One that would split across pages is handed over."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from nextpdf_cli.errors import HandOver

from ..boxes.model import FLEX, IMAGE, WRAPPER, Box
from ..style.values import Percent
from . import block, intrinsic
from .fragments import EPSILON, PLACEHOLDER, Area, Flow, Fragment
from .sizes import Sizes, pixels, sizes_of

# The share of the free space before the first item, and between items, for a number of items.
_JUSTIFY: dict[str, Callable[[int], tuple[float, float]]] = {
    "end": lambda count: (1.0, 0.0),
    "right": lambda count: (1.0, 0.0),
    "center": lambda count: (0.5, 0.0),
    "space-between": lambda count: (0.0, 1 / max(1, count - 1)),
    "space-around": lambda count: (0.5 / count, 1 / count),
    "space-evenly": lambda count: (1 / (count + 1), 1 / (count + 1)),
}


@dataclass
class Item:
    """Its sizes along the main axis; `extra` is its margins, borders and padding there."""

    box: Box
    sizes: Sizes
    align: str
    base: float = 0.0
    least: float = 0.0
    most: float = inf
    extra: float = 0.0
    size: float = 0.0


def fill_flex(flow: Flow, fragment: Fragment, sizes: Sizes, inner: Area, page_is_empty: bool) -> None:
    style, top = fragment.style, fragment.y + fragment.insets[0]
    outer_floats, flow.floats = flow.floats, []
    container = _Container(flow, fragment.box, sizes, inner, top)
    children, height = container.column() if style.flex_direction == "column" else container.rows()
    if flow.floats:
        raise HandOver("a float inside a flex item")
    flow.floats = outer_floats
    waiting = [child for child in fragment.box.children if not child.is_flex_item]
    fragment.children = [Fragment(PLACEHOLDER, child, inner.x, top, 0.0, 0.0) for child in waiting] + children
    fragment.height = height + sizes.ends
    content_end = max((child.y + child.height for child in children), default=top)
    overflows = max(content_end, top + height) > inner.bottom + EPSILON
    if overflows and (page_is_empty or top + height <= inner.bottom + EPSILON):
        raise HandOver("a flex container that splits across pages")


class _Container:
    def __init__(self, flow: Flow, box: Box, sizes: Sizes, inner: Area, top: float) -> None:
        self._flow, self._style, self._sizes, self._inner, self._top = flow, box.style, sizes, inner, top
        self._area = Area(0.0, inner.width, inner.height, inf)
        self._items = []
        for child in (child for child in box.children if child.is_flex_item):
            align = box.style.align_items if child.style.align_self == "auto" else child.style.align_self
            own = sizes_of(child.style, inner.width, inner.height)
            self._items.append(Item(child, own, "stretch" if align == "normal" else align))
            shares = (
                child.style.width,
                child.style.flex_basis,
                child.style.padding_left,
                child.style.margin_left,
            )
            if inner.width in (sizes.min_width, sizes.max_width) and any(
                isinstance(one, Percent) for one in shares
            ):
                raise HandOver("percentages in a flex container that is held by min-width or max-width")
        if isinstance(box.style.row_gap, Percent) or isinstance(box.style.column_gap, Percent):
            raise HandOver("a gap in percent")
        self._row_gap, self._column_gap = pixels(box.style.row_gap, 0.0), pixels(box.style.column_gap, 0.0)

    def _lay_out(self, item: Item, width: float, height: float | None) -> Fragment:
        fragment = block.place_sized(self._flow, item.box, item.sizes, self._area, 0.0, width, height)
        if fragment.resume is not None:
            raise HandOver("a page break inside a flex container")
        if item.box.kind in (IMAGE, WRAPPER) and abs(fragment.width - item.sizes.sides - width) > 0.01:
            raise HandOver("an image or table that flexes")
        return fragment

    def _with_height(self, item: Item, fragment: Fragment, height: float) -> Fragment:
        """Content that depends on the item's height is laid out again."""
        box, height = item.box, item.sizes.clamp_height(height)
        if box.kind != WRAPPER and box.kind != IMAGE:
            shares = (
                length for child in box.children for length in (child.style.height, child.style.min_height)
            )
            if (
                box.kind == FLEX
                or box.style.relative
                or any(isinstance(length, Percent) for length in shares)
            ):
                return self._lay_out(item, fragment.width - item.sizes.sides, height)
        fragment.height = height + item.sizes.ends
        return fragment

    def _own_width(self, item: Item) -> float | None:
        if item.box.kind == WRAPPER:
            return block.content_size(item.box, item.sizes, self._area, 0.0)[0]
        return item.sizes.width

    def rows(self) -> tuple[list[Fragment], float]:
        for item in self._items:
            self._measure_across(item)
        lines = self._lines()
        laid_out = []
        for line in lines:
            _resolve(line, self._inner.width, self._column_gap)
            laid_out.append([self._in_row(item) for item in line])
        heights = [max(fragment.outer_height for fragment in fragments) for fragments in laid_out]
        gaps = self._row_gap * (len(lines) - 1)
        if len(lines) == 1:
            heights = [
                self._sizes.clamp_height(heights[0] if self._inner.height is None else self._inner.height)
            ]
        if self._inner.height is not None and lines and self._style.align_content != "start":
            heights = [height + (self._inner.height - gaps - sum(heights)) / len(lines) for height in heights]
        children, y = [], self._top
        for line, fragments, height in zip(lines, laid_out, heights, strict=True):
            children += self._place_line(line, fragments, y, height)
            y += height + self._row_gap
        return children, sum(heights) + max(gaps, 0.0) if self._inner.height is None else self._inner.height

    def _in_row(self, item: Item) -> Fragment:
        sizes, style = item.sizes, item.box.style
        fragment = self._lay_out(item, sizes.clamp_width(item.size), sizes.height)
        if style.min_height is None and sizes.height is None and _has_fluid_image(item.box):
            fragment.height = max(fragment.height, self._least_height(item) + sizes.ends)
        return fragment

    def _least_height(self, item: Item) -> float:
        """WeasyPrint takes it from a layout in which nothing wraps."""
        sizes, width = item.sizes, self._own_width(item)
        if width is None:
            width = intrinsic.outer_width(item.box, False) - (
                sizes.sides if item.box.style.box_sizing == "border-box" else 0
            )
        return self._lay_out(item, sizes.clamp_width(width), None).height - sizes.ends

    def _measure_across(self, item: Item) -> None:
        box, sizes, style = item.box, item.sizes, item.box.style
        stated = self._own_width(item)
        item.least, item.most, item.extra = sizes.min_width, sizes.max_width, sizes.sides + sizes.margins
        own_content = box.kind in (IMAGE, WRAPPER)
        if style.min_width is None:
            least = intrinsic.content_width(box, True) if own_content else intrinsic.natural_width(box, True)
            item.least = least if stated is None else min(stated, least)
        basis = stated if style.flex_basis is None else style.flex_basis
        if basis is None or isinstance(basis, str):
            if own_content or (stated is not None and box.kind != FLEX):
                item.base = intrinsic.content_width(box, False)
            else:
                item.base = intrinsic.natural_width(box, False)
            item.extra = intrinsic.outer_width(box, False) - item.base
        else:
            item.base = pixels(basis, self._inner.width)
        item.size = max(item.least, min(item.base, item.most))

    def _lines(self) -> list[list[Item]]:
        lines: list[list[Item]] = []
        used = 0.0
        for item in self._items:
            used += item.size + item.extra + (self._column_gap if lines else 0.0)
            if not lines or (self._style.flex_wrap == "wrap" and used > self._inner.width + 1e-9):
                lines.append([])
                used = item.size + item.extra
            lines[-1].append(item)
        return lines

    def _place_line(
        self, line: list[Item], fragments: list[Fragment], y: float, height: float
    ) -> list[Fragment]:
        outers = [item.size + item.sizes.sides + item.sizes.margins for item in line]
        autos = [(item.sizes.margin_left is None, item.sizes.margin_right is None) for item in line]
        starts = _distribute(outers, autos, self._inner.width, self._column_gap, self._style.justify_content)
        baselines = [
            _baseline(one) if item.align == "baseline" else 0.0
            for item, one in zip(line, fragments, strict=True)
        ]
        placed = []
        for item, fragment, x, baseline in zip(line, fragments, starts, baselines, strict=True):
            style, spare = item.box.style, height - fragment.outer_height
            auto = (style.margin_top is None, style.margin_bottom is None)
            if any(auto) and y != self._top:
                raise HandOver("automatic margins on a later line of a flex container")
            if item.align == "stretch" and style.height is None and not any(auto):
                if spare < -EPSILON:
                    raise HandOver("a flex item that is taller than its container")
                fragment = self._with_height(item, fragment, fragment.height - item.sizes.ends + spare)
            down = max(baselines) - baseline if item.align == "baseline" else _across(item.align, auto, spare)
            fragment.move(self._inner.x + x, y + down)
            placed.append(fragment)
        return placed

    def column(self) -> tuple[list[Fragment], float]:
        if self._style.flex_wrap == "wrap":
            raise HandOver("a flex column that wraps")
        items = self._items
        fragments = [self._measure_down(item) for item in items]
        height = self._inner.height
        if height is None:
            height = sum(item.size + item.extra for item in items) + self._row_gap * max(0, len(items) - 1)
        height = self._sizes.clamp_height(height)
        _resolve(items, height, self._row_gap)
        outers = [item.size + item.extra for item in items]
        starts = _distribute(
            outers, [(False, False)] * len(items), height, self._row_gap, self._style.justify_content
        )
        children = []
        for item, fragment, y in zip(items, fragments, starts, strict=True):
            if item.size < fragment.height - item.sizes.ends - EPSILON and item.sizes.height is None:
                raise HandOver("a flex item that is taller than its container")
            fragment = self._with_height(item, fragment, item.size)
            auto = (item.sizes.margin_left is None, item.sizes.margin_right is None)
            x = _across(item.align, auto, self._inner.width - fragment.outer_width)
            fragment.move(self._inner.x + x, self._top + y)
            children.append(fragment)
        return children, height

    def _measure_down(self, item: Item) -> Fragment:
        box, sizes, style = item.box, item.sizes, item.box.style
        width = self._own_width(item)
        if width is None:
            width = self._inner.width - sizes.sides - sizes.margins
            if item.align != "stretch" or sizes.margin_left is None or sizes.margin_right is None:
                width = intrinsic.shrink_to_fit(box, width)
        if sizes.min_width or (sizes.max_width < inf and not isinstance(style.max_width, Percent)):
            raise HandOver("min-width or max-width on an item of a flex column")
        fragment = self._lay_out(item, sizes.clamp_width(width), sizes.height)
        natural = fragment.height - sizes.ends
        stated = style.flex_basis
        if isinstance(stated, Percent) and self._inner.height is None:
            raise HandOver("flex-basis in percent in a flex column")
        item.base = (
            natural
            if stated is None or isinstance(stated, str)
            else pixels(stated, self._inner.height or 0.0)
        )
        item.least, item.most = sizes.min_height, sizes.max_height
        if style.min_height is None and box.kind == IMAGE:
            item.least = natural
        elif style.min_height is None and (
            stated is not None or self._inner.height is not None or _has_fluid_image(box)
        ):
            least = self._least_height(item)
            item.least = least if sizes.height is None else min(least, sizes.height)
        item.extra = fragment.outer_height - natural
        item.size = max(item.least, min(item.base, item.most))
        return fragment


def _has_fluid_image(box: Box) -> bool:
    """Whether its content gets taller as it gets wider."""
    for child in box.children:
        if child.kind == IMAGE and Percent in (type(child.style.width), type(child.style.max_width)):
            return True
        if child.children and _has_fluid_image(child):
            return True
    return False


def _baseline(fragment: Fragment) -> float:
    baseline = fragment.find_baseline()
    if baseline is None or fragment.style.align_self == "baseline":
        raise HandOver("align-self: baseline, or a flex item without a baseline")
    return baseline


def _across(align: str, auto: tuple[bool, bool], spare: float) -> float:
    if any(auto):
        return max(0.0, spare) / sum(auto) if auto[0] else 0.0
    return spare * {"end": 1.0, "center": 0.5}.get(align, 0.0)


def _distribute(
    outers: list[float], autos: list[tuple[bool, bool]], room: float, gap: float, justify: str
) -> list[float]:
    """Where each item's margin box begins, after its automatic margin."""
    if not outers:
        return []
    free = room - sum(outers) - gap * (len(outers) - 1)
    auto_count = sum(map(sum, autos))
    margin, free = (free / auto_count, 0.0) if auto_count else (0.0, free)
    before, between = _JUSTIFY[justify](len(outers)) if justify in _JUSTIFY else (0.0, 0.0)
    starts, at = [], free * before
    for outer, auto in zip(outers, autos, strict=True):
        starts.append(at + margin * auto[0])
        at += outer + margin * sum(auto) + gap + free * between
    return starts


def _resolve(line: list[Item], room: float, gap: float) -> None:
    """Grows or shrinks the items to fill the line (section 9.7)."""
    grows = sum(item.size + item.extra for item in line) < room
    room -= gap * (len(line) - 1) + sum(item.extra for item in line)

    def factor(item: Item) -> float:
        return item.box.style.flex_grow if grows else item.box.style.flex_shrink

    flexible = [
        item
        for item in line
        if factor(item) and (item.base <= item.size if grows else item.base >= item.size)
    ]
    while flexible:
        if sum(map(factor, flexible)) < 1:
            raise HandOver("flex factors that add up to less than one")
        free = room - sum(item.size for item in line) + sum(item.size - item.base for item in flexible)
        weights = [factor(item) * (1.0 if grows else item.base) for item in flexible]
        total, held = sum(weights), []
        for item, weight in zip(flexible, weights, strict=True):
            item.size = item.base + (free * weight / total if total else 0.0)
            if item.size > item.most + EPSILON:
                raise HandOver("a flex item that grows to its largest size")
            if item.size < item.least:
                item.size = item.least
                held.append(id(item))
        flexible = [item for item in flexible if id(item) not in held] if held else []
