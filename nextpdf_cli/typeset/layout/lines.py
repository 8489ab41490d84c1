"""Sets one line: what is on it, in which order, and where along it (CSS Text 3, 4.1.2 and 6)."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct

from ..boxes.measures import Measure
from ..boxes.model import (
    Box,
    Close,
    Item,
    Open,
    PageText,
    Paragraph,
    TextItem,
)
from ..text.bidi import visual_order
from ..text.shaper import Shaped
from .breaking import Breaker, End, edge_width, is_phantom_from
from .line_boxes import Leaf, Nesting
from .model import START, Context, Line, Place

_SHARES = {"left": 0.0, "center": 0.5, "right": 1.0}


class Slot(Struct):
    """Where a line goes, from the block's content box."""

    left: float
    room: float
    indent: float = 0.0
    # For a line that is split across pages.
    aligns_tops: bool = False
    # What ends the line if its text is cut, and whether it is cut even if it fits.
    ellipsis: str = ""
    is_clamped: bool = False


class LineSetter:
    def __init__(self, context: Context, breaker: Breaker, paragraph: Paragraph) -> None:
        self._breaker = breaker
        self._paragraph = paragraph
        self._has_quirk = context.has_line_quirk
        # The inline boxes that are open before each item.
        self._open: list[tuple[Box, ...]] = []
        boxes: tuple[Box, ...] = ()
        for item in paragraph.items:
            self._open.append(boxes)
            if type(item) is Open:
                boxes += (item.box,)
            elif type(item) is Close:
                boxes = boxes[:-1]

    def cloned_at(self, place: Place) -> list[Box]:
        """The boxes that a break here goes through, and that have their edges on both sides of it."""
        boxes = self._open[place.item] if place.item < len(self._open) else ()
        return [box for box in boxes if box.style.box_decoration_break == "clone"]

    def line(
        self, start: Place, end: End, slot: Slot, page_text: Callable[[PageText], str] | None = None
    ) -> Line:
        """Without `page_text`, a page's number is the guess that its item holds."""
        paragraph = self._paragraph
        if paragraph.first_line and start == START:
            paragraph = paragraph.first_line
        items = paragraph.items[start.item : end.place.item + bool(end.place.offset)]
        leaves = self._leaves(items, start, end, slot.indent, page_text)
        if paragraph.has_boxes:
            items = [*map(Open, self.cloned_at(start)), *items, *map(Close, self.cloned_at(end.place))]
        edges = 0.0
        for item in items:
            if isinstance(item, (Open, Close)):
                edges += edge_width(item, self._breaker.width)
        room = slot.room - slot.indent - edges
        hanging = _trim_end(leaves, room, is_forced=end.is_forced)
        if slot.ellipsis and (slot.is_clamped or _width_of(leaves) - hanging > room + 0.02):
            leaves, hanging = _cut(leaves, room, paragraph, slot.ellipsis), 0.0
        free = room - _width_of(leaves) + hanging
        align, space = paragraph.style.alignment(paragraph.rtl, end.is_forced), 0.0
        if align == "justify" and free > 0 and (count := _count_spaces(leaves, hanging)):
            space, free = free / count, 0.0
        if free < 0 or align == "justify":
            # 6.1: a line that is too long keeps to its start.
            align = "right" if paragraph.rtl else "left"
        x = slot.left + free * _SHARES[align] + (-hanging if paragraph.rtl else slot.indent)
        if paragraph.is_bidi:
            leaves = [leaves[at] for at in visual_order([leaf.item.level for leaf in leaves])]
        following = end.place if end.place.item < len(paragraph.items) else None
        line = Line(0.0, 0.0, 0.0, 0.0, [], -free, self._paragraph, start, following)
        nesting = Nesting(
            self._breaker, paragraph, items, has_quirk=self._has_quirk, aligns_tops=slot.aligns_tops
        )
        nesting.fill(
            line, leaves, x, space, is_phantom=is_phantom_from(paragraph, start, self._breaker.width)
        )
        if paragraph.has_page_text and page_text is None and any(map(_is_page_text, items)):
            line.again = partial(self.line, start, end, slot)
        return line

    def _leaves(
        self, items: list[Item], start: Place, end: End, x: float, page_text: Callable[[PageText], str] | None
    ) -> list[Leaf]:
        leaves: list[Leaf] = []
        # Their width so far.
        width = 0.0
        for index, item in enumerate(items, start.item):
            boxes = self._open[index]
            if type(item) is TextItem:
                measure = item.measured()
                first = start.offset if index == start.item else 0
                last = end.place.offset if index == end.place.item else len(item.text)
                if item.text[first] == " " and item.style.collapses and not any(one.width for one in leaves):
                    first += 1
                shaped = measure.slice(first, last)
                if page_text and item.page_text:
                    shaped = item.font.shaper.texts[page_text(item.page_text)]
                elif item is items[-1] and not end.is_forced and measure.is_hyphenated(last):
                    shaped = item.font.shaper.texts[shaped.text + item.style.hyphenate_character]
                leaves.append(_text_leaf(item, boxes, shaped))
                width += leaves[-1].width
            elif type(item) is Close:
                # An inline box with nothing in it on this line still has its edges and its height.
                if not leaves or boxes[-1] not in leaves[-1].boxes:
                    leaves.append(Leaf(item, boxes))
            elif type(item) is not Open:
                leaves.append(Leaf(item, boxes, self._breaker.item_width(item, x + width)))
                width += leaves[-1].width
        return leaves


def _is_page_text(item: Item) -> bool:
    return isinstance(item, TextItem) and item.page_text is not None


def _width_of(leaves: list[Leaf]) -> float:
    return sum([leaf.width for leaf in leaves])


def _text_leaf(item: TextItem, boxes: tuple[Box, ...], shaped: Shaped) -> Leaf:
    width = shaped.width * item.font.size
    if item.style.word_spacing:
        width += item.style.word_spacing * shaped.text.count(" ")
    return Leaf(item, boxes, width, shaped)


def _trim_end(leaves: list[Leaf], room: float, *, is_forced: bool) -> float:
    """CSS Text 3, 4.1.2: drops the spaces that collapse, and gives the width of those that hang."""
    for at in range(len(leaves) - 1, -1, -1):
        leaf = leaves[at]
        if leaf.shaped is None or not isinstance(leaf.item, TextItem):
            if leaf.width:
                break
            continue
        style, text = leaf.item.style, leaf.shaped.text.rstrip(" ")
        if len(text) < len(leaf.shaped.text):
            trimmed = _text_leaf(leaf.item, leaf.boxes, leaf.item.font.shaper.texts[text])
            if not style.collapses:
                if not (style.wraps and style.white_space_collapse == "preserve"):
                    return 0.0
                # Before a forced break, only those hang that do not fit.
                spaces = leaf.width - trimmed.width
                return min(spaces, max(_width_of(leaves) - room, 0.0)) if is_forced else spaces
            leaves[at] = trimmed
        if text:
            break
    return 0.0


def _count_spaces(leaves: list[Leaf], hanging: float) -> int:
    text = "".join(leaf.shaped.text if leaf.shaped else "" for leaf in leaves)
    return (text.rstrip(" ") if hanging else text).count(" ")


def _cut(leaves: list[Leaf], room: float, paragraph: Paragraph, ending: str) -> list[Leaf]:
    """CSS Overflow 3, 5.1: what fits with the ending, and at least one character or box."""
    ellipsis = TextItem(paragraph.style, ending)
    ellipsis.level = int(paragraph.rtl)
    mark = _text_leaf(ellipsis, (), ellipsis.font.shaper.texts[ellipsis.text])
    room -= mark.width
    kept: list[Leaf] = []
    for leaf in leaves:
        if leaf.width > room:
            if isinstance(leaf.item, TextItem) and leaf.shaped and leaf.shaped.text:
                part = Measure(leaf.shaped.text, leaf.item.style, leaf.item.font)
                text = part.text[: part.last_grapheme(0, room, at_least_one=not kept)]
                kept.append(_text_leaf(leaf.item, leaf.boxes, part.font.shaper.texts[text]))
            elif not kept:
                return leaves
            break
        kept.append(leaf)
        room -= leaf.width
    return [*kept, mark]
