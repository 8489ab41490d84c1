"""The boxes. Layout reads them and changes nothing but what it caches on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, count, repeat
from operator import add
from typing import TYPE_CHECKING, Any

from ..style.computed import AUTO, Style, Widths
from ..text import breaks

if TYPE_CHECKING:
    from .grid import RowPlan
    from .images import Image

(BLOCK, IMAGE, FLEX, WRAPPER, TABLE, GROUP, ROW, CELL, COLUMN, TEXT, INLINE, BREAK, RUNNING) = range(13)

Segments = tuple[Sequence[int], list[float], list[float]]


@dataclass(frozen=True, slots=True)
class Marks:
    """What an element adds to the PDF besides ink."""

    link: str = ""
    anchor: str = ""
    bookmark: tuple[int, str] | None = None
    strings: tuple[tuple[str, str], ...] = ()


class Box:
    """Attributes that most boxes lack stay on the class, which keeps a box cheap to make."""

    # Whether the children are laid out in lines, and whether this box itself sits on one.
    has_lines = False
    inline_level = False
    marks: Marks | None = None
    marker: "Text | None" = None
    # The strongest wish for a page break of this box and of those at its top or bottom edge.
    before = after = AUTO
    is_root = is_flex_item = False
    # An inline box that held only a space, which collapsed into the one before it.
    lost_space = False
    holds_blocks = False
    # Whether a float stands among its lines.
    has_floats = False
    # Half of the collapsed borders, for tables and cells.
    borders: Widths | None = None
    column = 0
    colspan = rowspan = 1
    image: "Image"
    content_widths: tuple[float | None, float | None] = (None, None)

    def __init__(self, kind: int, style: Style, children: "Sequence[Box]" = ()) -> None:
        self.kind = kind
        self.style = style
        self.children = children


class Text(Box):
    inline_level = True
    kind = TEXT
    children = ()
    # Whether some of it comes from a fallback face.
    mixed = False
    _segments: Segments | None = None

    def __init__(self, style: Style, text: str) -> None:
        if style.text_fault:
            raise type(style.text_fault)(*style.text_fault.args)
        self.style = style
        self.text = text
        width = style.font.primary_width(text) if len(text) < 200 or not text.isascii() else self._by_words()
        if width is None:
            self.mixed = True
            width = style.font.width(text)
        self.width = width

    def _by_words(self) -> float | None:
        font = self.style.font
        return self.segments()[1][-1] if font.has_ascii else font.primary_width(self.text)

    def segments(self) -> Segments:
        """Where a line may end; the width up to each such place; and that width less a last space."""
        if self._segments is None:
            simple = not self.mixed and breaks.breaks_only_at_spaces(self.text)
            self._segments = self._words() if simple else self._any_segments()
        return self._segments

    def _words(self) -> Segments:
        font, words = self.style.font, self.text.split(" ")
        ends_in_space = not words[-1]
        if ends_in_space:
            words.pop()
        space = font.words[" "]
        stops = list(map(add, accumulate(map(len, words)), count(1)))
        inked = list(map(add, accumulate(map(font.words.__getitem__, words)), count(0.0, space)))
        widths = list(map(add, inked, repeat(space)))
        if not ends_in_space:
            stops[-1], widths[-1] = len(self.text), inked[-1]
        return stops, widths, inked

    def _any_segments(self) -> Segments:
        text, font = self.text, self.style.font
        advances = font.each_advance(text) if self.mixed else map(font.words.__getitem__, text)
        stops, up_to = breaks.stops(text), [0.0, *accumulate(advances)]
        return (
            stops,
            [up_to[stop] for stop in stops],
            [up_to[stop - (text[stop - 1] == " ")] for stop in stops],
        )


class Row(Box):
    """A row whose cells hold only plain text keeps the texts, and gets cell boxes only if it needs them."""

    kind = ROW
    children: Sequence[Box] = ()
    texts: list[str] | None = None
    cell_styles: tuple[Style, ...]
    text_widths: list[float]
    plan: "RowPlan"

    def __init__(self, style: Style) -> None:
        self.style = style


class Table(Box):
    header: Box | None = None
    footer: Box | None = None
    columns: Sequence[tuple[Style, Style | None]] = ()
    column_count = 0
    # Left to layout: what its columns need, and then its sizes, its width and those of its columns.
    measures: Any = None
    used: tuple[Any, float, list[float]]


class Running(Box):
    """An element that goes to the page margins, where it is built again with each page's counters."""

    node: Any
    state: Any
    counters: dict[str, list[int]]
