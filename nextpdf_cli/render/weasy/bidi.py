"""Mends the order of a line that mixes directions (Unicode's UAX #9).

WeasyPrint orders each piece of text by itself, and then sets the pieces side by side in their parent's
direction, so `12<b>.50</b>` in a Hebrew paragraph would read 50.12. Each stretch that runs the other way
across pieces therefore gets a box of its own, with its own direction.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from weasyprint.formatting_structure import boxes, build
from weasyprint.text.ffi import ffi, gobject, pango

# By embedding level, odd or even. Pango numbers its directions in the same way.
_DIRECTIONS = ("ltr", "rtl")
_STRONG = {"L": "ltr", "R": "rtl", "AL": "rtl"}
# Stands for an image, an inline block or an isolate, none of which has a direction for its neighbours.
_OBJECT = "\ufffc"

ffi.cdef("""
unsigned char *pango_log2vis_get_embedding_levels (const char *text, int length, int *direction);
void g_free (void *memory);
""")

_create_anonymous_boxes = build.create_anonymous_boxes


def mend_mixed_directions() -> None:
    # The step that makes lines: of the document, and later of each page's running heads.
    build.create_anonymous_boxes = lambda box: _ordered(_create_anonymous_boxes(box))


def direction_of(text: str) -> str:
    """What `dir="auto"` means: the direction of the first letter."""
    return next((_STRONG[kind] for kind in map(unicodedata.bidirectional, text) if kind in _STRONG), "ltr")


def _ordered(root: Any) -> Any:
    paragraphs, isolates = [], set[Any]()
    pending = [root]
    while pending:
        box = pending.pop()
        children = getattr(box, "children", ())
        if isinstance(box, boxes.LineBox) or box in isolates:
            paragraphs.append(box)
        isolates.update(child for child in children if _is_isolate(child, box))
        pending += children
    orderer = _Orderer(isolates)
    for box in paragraphs:
        orderer.order(box)
    return root


def _is_isolate(box: Any, parent: Any) -> bool:
    return isinstance(box, boxes.InlineBox) and (
        box.style["direction"] != parent.style["direction"]
        or box.style["unicode_bidi"] != "normal"
        or (box.element is not parent.element and "dir" in getattr(box.element, "attrib", ()))
    )


class _Orderer:
    def __init__(self, isolates: set[Any]) -> None:
        self._isolates = isolates

    def order(self, box: Any) -> None:
        text, level = "".join(map(self._text, box.children)), _DIRECTIONS.index(box.style["direction"])
        if level or not text.isascii():
            self._nest(box, bytes([level]).join(_levels(line, level) for line in text.split("\n")), level)

    def _nest(self, box: Any, levels: bytes, level: int) -> None:
        ends = list(accumulate(len(piece) for child in box.children for piece in self._pieces(child)))
        for start, end in _stretches_above(levels, level):
            # Within one piece, Pango sees to the order.
            if end > ends[bisect_right(ends, start)]:
                wrapper = self._wrap(box, start, end)
                self._turn(wrapper, _DIRECTIONS[(level + 1) % 2])
                self._nest(wrapper, levels[start:end], level + 1)

    def _wrap(self, box: Any, start: int, end: int) -> Any:
        """A new box around these characters, in the innermost box that holds them all."""
        for child, offset, limit in self._spans(box):
            if offset <= start and end <= limit:
                return self._wrap(child, start - offset, end - offset)
        rest, after = self._split(box, end)
        before, inside = self._split(box.copy_with_children(rest), start)
        wrapper = boxes.InlineBox.anonymous_from(box, inside)
        box.children = [*before, wrapper, *after]
        return wrapper

    def _split(self, box: Any, at: int) -> tuple[list[Any], list[Any]]:
        """The box's children before a character, and from it on. One that lies across is cut in two."""
        before, after = [], []
        for child, offset, limit in self._spans(box):
            if limit <= at:
                before.append(child)
            elif offset >= at:
                after.append(child)
            elif isinstance(child, boxes.TextBox):
                before.append(child.copy_with_text(child.text[: at - offset]))
                after.append(child.copy_with_text(child.text[at - offset :]))
            else:
                head, tail = self._split(child, at - offset)
                before.append(child.copy_with_children(head))
                after.append(child.copy_with_children(tail))
        return before, after

    def _turn(self, box: Any, direction: str) -> None:
        box.style = box.style.copy()
        box.style["direction"] = direction
        for child in getattr(box, "children", ()):
            if isinstance(child, boxes.TextBox) or self._is_open(child):
                self._turn(child, direction)

    def _spans(self, box: Any) -> Iterator[tuple[Any, int, int]]:
        limits = list(accumulate(len(self._text(child)) for child in box.children))
        return zip(box.children, [0, *limits], limits, strict=False)

    def _text(self, box: Any) -> str:
        return "".join(self._pieces(box))

    def _pieces(self, box: Any) -> Iterator[str]:
        if isinstance(box, boxes.TextBox):
            yield box.text
        elif self._is_open(box):
            for child in box.children:
                yield from self._pieces(child)
        elif box.is_in_normal_flow():
            yield _OBJECT

    def _is_open(self, box: Any) -> bool:
        """Whether the box's text takes part in the order of the text around it."""
        return isinstance(box, boxes.InlineBox) and box not in self._isolates and box.is_in_normal_flow()


def _levels(line: str, base_level: int) -> bytes:
    if not line:
        return b""
    encoded = line.encode()
    levels = pango.pango_log2vis_get_embedding_levels(encoded, len(encoded), ffi.new("int *", base_level))
    return bytes(ffi.buffer(ffi.gc(levels, gobject.g_free), len(line)))


def _stretches_above(levels: bytes, level: int) -> Iterator[tuple[int, int]]:
    start = 0
    for is_above, stretch in groupby(levels, lambda each: each > level):
        end = start + len(list(stretch))
        if is_above:
            yield start, end
        start = end
