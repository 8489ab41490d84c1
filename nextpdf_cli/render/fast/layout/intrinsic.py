"""How narrow a box can be, and how wide it would like to be (CSS Sizing 3)."""

from collections.abc import Sequence
from math import inf
from operator import sub

from nextpdf_cli.errors import HandOver

from ..boxes.model import BREAK, CELL, FLEX, IMAGE, INLINE, RUNNING, TABLE, WRAPPER, Box, Table, Text
from ..style.computed import Style, Widths
from ..style.values import Length, Percent
from ..text.breaks import may_break
from . import columns
from .fragments import Token


def shrink_to_fit(box: Box, available: float) -> float:
    widest = content_width(box, False)
    return widest if widest <= available else min(max(content_width(box, True), available), widest)


def outer_width(box: Box, narrowest: bool) -> float:
    width = content_width(box, narrowest)
    if box.kind == WRAPPER:
        table = table_in(box)
        return with_edges(table.style, with_edges(box.style, width), table.borders)
    return with_edges(box.style, width, box.borders)


def content_width(box: Box, narrowest: bool) -> float:
    """With the box's own `width` and its limits applied."""
    style = box.style
    if box.kind == WRAPPER:
        measures = columns.measure(table_in(box))
        return measures.table_min if narrowest else measures.table_max
    if box.kind == IMAGE:
        return _image_width(box, narrowest)
    stated = stated_width(style, box.borders)
    if box.kind == CELL:
        least = clamp(style, natural_width(box, True)) if narrowest or stated is not None else 0.0
        return (
            least
            if narrowest
            else max(least, clamp(style, natural_width(box, False) if stated is None else stated))
        )
    return clamp(style, natural_width(box, narrowest) if stated is None or box.kind == FLEX else stated)


def natural_width(box: Box, narrowest: bool) -> float:
    """That of the content alone."""
    width = box.content_widths[narrowest]
    if width is None:
        width = _measure(box, narrowest)
        box.content_widths = (box.content_widths[0], width) if narrowest else (width, box.content_widths[1])
    return width


def _measure(box: Box, narrowest: bool) -> float:
    if box.has_lines:
        ruler = Ruler(narrowest, fixed(box.style.text_indent) or 0.0)
        ruler.add(box.children, box.style, None)
        return max(ruler.widest, ruler.current - (0.0 if narrowest else ruler.trailing))
    widths = [outer_width(child, narrowest) for child in box.children if _takes_room(child)]
    in_one_row = box.style.flex_direction == "row" and not (narrowest and box.style.flex_wrap == "wrap")
    return sum(widths) if box.kind == FLEX and in_one_row else max(widths, default=0.0)


def first_word_width(box: Box, token: Token | None) -> float:
    """The least room that the line beginning at `token` needs."""
    ruler = Ruler(True, fixed(box.style.text_indent) or 0.0, only_first=True)
    ruler.add(box.children, box.style, token)
    return ruler.current if ruler.first is None else ruler.first


def _takes_room(box: Box) -> bool:
    return not box.style.absolute and box.kind != RUNNING


def table_in(wrapper: Box) -> Table:
    return next(child for child in wrapper.children if child.kind == TABLE and isinstance(child, Table))


def fixed(length: Length | None) -> float | None:
    return None if isinstance(length, Percent) else length


def stated_width(style: Style, borders: Widths | None) -> float | None:
    width = fixed(style.width)
    if width is None or style.box_sizing == "content-box":
        return width
    pixels, share = _sum_of((style.padding_left, style.padding_right))
    borders = borders or style.border_widths
    return max(0.0, width - pixels - borders[1] - borders[3]) * (100 - min(100.0, share)) / 100


def clamp(style: Style, width: float) -> float:
    limit = fixed(style.max_width)
    return max(fixed(style.min_width) or 0.0, width if limit is None or width < limit else limit)


def with_edges(style: Style, width: float, borders: Widths | None = None) -> float:
    edges = style.memo.get("edges")
    if edges is None:
        lengths = (style.margin_left, style.margin_right, style.padding_left, style.padding_right)
        edges = style.remember("edges", _sum_of(lengths))
    borders = borders or style.border_widths
    width += edges[0] + borders[1] + borders[3]
    return float(width / (1 - edges[1] / 100)) if edges[1] < 100 else 0.0


def _sum_of(lengths: Sequence[Length | None]) -> tuple[float, float]:
    shares = [length.share for length in lengths if isinstance(length, Percent) and not length.plus]
    return sum(fixed(length) or 0.0 for length in lengths), sum(shares)


def _image_width(box: Box, narrowest: bool) -> float:
    style, ratio = box.style, box.image.width / box.image.height
    if style.width is not None:
        width = fixed(style.width) or 0.0
    elif narrowest and isinstance(style.max_width, Percent):
        width = 0.0
    else:
        height = fixed(style.height)
        width = box.image.width if height is None else height * ratio
    tallest = fixed(style.max_height)
    width = clamp(style, min(width, inf if tallest is None else tallest * ratio))
    return max(width, (fixed(style.min_height) or 0.0) * ratio)


class Ruler:
    """Measures inline content, breaking it wherever it may break or only where it must."""

    def __init__(self, narrowest: bool, indent: float, only_first: bool = False) -> None:
        self._narrowest, self._only_first = narrowest, only_first
        self._at_start = True
        self.current = indent
        self.widest = self.trailing = 0.0
        self.first: float | None = None

    def add(self, items: Sequence[Box], parent: Style, token: Token | None) -> None:
        start, inner = token or (0, None)
        for index in range(start, len(items)):
            item = items[index]
            if self._only_first and self.first is not None:
                return
            if isinstance(item, Text):
                self._text(item, inner or 0)
            elif item.kind == BREAK:
                self._break()
            elif item.kind == INLINE:
                self._inline(item, inner)
            elif _takes_room(item):
                self._atom(outer_width(item, self._narrowest), self._narrowest and parent.wraps)
            inner = None

    def _break(self) -> None:
        if self.first is None:
            self.first = self.current
        self.widest = max(self.widest, self.current)
        self.current, self.trailing, self._at_start = 0.0, 0.0, True

    def _atom(self, width: float, alone: bool) -> None:
        if alone:
            self._break()
        self.current += width
        self.trailing, self._at_start = 0.0, False
        if alone:
            self._break()

    def _inline(self, box: Box, token: Token | None) -> None:
        style = box.style
        edges = (style.margin_left, style.padding_left, style.margin_right, style.padding_right)
        if fixed(style.min_width) or (fixed(style.max_width) or inf) < inf or Percent in map(type, edges):
            raise HandOver("an inline element with a width limit or with edges in percent")
        self.current += _sum_of((style.margin_left, style.padding_left))[0] + style.border_widths[3]
        self.add(box.children, style, token)
        self.current += _sum_of((style.margin_right, style.padding_right))[0] + style.border_widths[1]
        self._at_start = self._at_start and bool(box.children)

    def _text(self, box: Text, offset: int) -> None:
        style, text = box.style, box.text
        if self._at_start and style.collapses_spaces and text.startswith(" ", offset):
            offset += 1
        skipped = style.font.width(text[:offset]) if offset else 0.0
        if offset >= len(text):
            return
        self._at_start = False
        if not (self._narrowest and style.wraps):
            self.current += box.width - skipped
            space = style.font.words[" "] if style.collapses_spaces and text[-1] == " " else 0.0
            self.trailing = space + (self.trailing if text == " " else 0.0)
            return
        widths = [box.width] if text == " " else _unbreakable_widths(box, offset, skipped)
        self.current += widths[0]
        if len(widths) > 1:
            self._break()
            self.widest = max(self.widest, *widths)
            self.current, self._at_start = widths[-1], False
        if may_break(text[-1], "a"):
            self._break()


def _unbreakable_widths(box: Text, offset: int, skipped: float) -> list[float]:
    style = box.style
    if style.word_break == "break-all" or style.overflow_wrap == "anywhere":
        return [style.font.words[character] for character in box.text[offset:]]
    stops, widths, inked = box.segments()
    first = next(at for at, stop in enumerate(stops) if stop > offset)
    return list(map(sub, (inked if style.collapses_spaces else widths)[first:], (skipped, *widths[first:])))


def narrowest_text(style: Style, text: str) -> float:
    return max(_unbreakable_widths(Text(style, text), 0, 0.0))
