"""Takes from inline content as much as fits on one line (CSS Text 3, section 5)."""

from bisect import bisect_right
from collections.abc import Sequence
from math import inf

from nextpdf_cli.errors import HandOver

from ..boxes.grid import LEFT, RIGHT
from ..boxes.model import BREAK, IMAGE, INLINE, Box, Text
from ..style.computed import Style
from ..text.breaks import may_break, stops
from . import block, floats, intrinsic
from .fragments import PLACEHOLDER, Area, Flow, Fragment, Run, Token
from .sizes import sizes_of

LONG_WORD_CHARS = 500
# Lines break around an image or inline block as they do around an ideograph.
_ATOM = "\u2e80"
# What was placed, where the rest goes on, and the first and last character of it.
Placed = tuple[Fragment | None, object, str, str]


def split_text(
    box: Text, start: int, x: float, room: float, at_line_start: bool
) -> tuple[Run | None, int | None]:
    """The run that begins at `start`, and the offset of what is left."""
    text, style = box.text, box.style
    if not start and (box.width <= room or not style.wraps):
        return _run(box, text, x, box.width), None
    if start >= len(text):
        return None, None
    ends, widths, inked = box.segments()
    first = bisect_right(ends, start)
    before, skipped = (ends[first - 1], widths[first - 1]) if first else (0, 0.0)
    if before < start:
        if style.splits_words and style.wraps and ends[first] - start > LONG_WORD_CHARS:
            # Measuring all of such a word again for each of its lines would take quadratic time.
            run, rest = _split_word(box, start, x, room)
            if rest and rest < ends[first]:
                return run, rest
        skipped += style.font.width(text[before:start])
    last = len(ends) - 1
    if style.wraps:
        last = max(first, bisect_right(inked, skipped + room) - 1)
        breaks_word = style.word_break == "break-all" or (style.splits_words and at_line_start)
        if breaks_word and inked[last] - skipped > room:
            return _split_word(box, start, x, room)
    end, width = ends[last], widths[last]
    if end == len(text):
        return _run(box, text[start:], x, width - skipped), None
    if style.collapses_spaces and text[end - 1] == " ":
        kept = text[start : end - 1]
        return (_run(box, kept, x, inked[last] - skipped) if kept else None), end
    return _run(box, text[start:end], x, width - skipped), end


def _split_word(box: Text, start: int, x: float, room: float) -> tuple[Run | None, int | None]:
    text, widths = box.text, box.style.font.words
    end, width = start + 1, widths[text[start]]
    while end < len(text) and width + widths[text[end]] <= room:
        end, width = end + 1, width + widths[text[end]]
    return _run(box, text[start:end], x, width), end if end < len(text) else None


def _run(box: Text, text: str, x: float, width: float) -> Run:
    run = Run(box, text, x, width)
    if box.mixed:
        font = box.style.font
        run.width = font.width(text)
        ascent, descent = map(max, zip(*(font.extent_of(face) for face, _ in font.runs(text)), strict=True))
        run.above = ascent + (box.style.leading - ascent - descent) / 2
        run.below = box.style.leading - run.above
    return run


def trailing_space(piece: Fragment) -> float:
    while piece.kind == INLINE and piece.children:
        piece = piece.children[-1]
    if isinstance(piece, Run) and piece.text.endswith(" ") and piece.style.collapses_spaces:
        return (
            piece.style.font.words[" "]
            if not piece.box.mixed
            else piece.width - piece.style.font.width(piece.text[:-1])
        )
    return 0.0


def _breaks_inside(piece: Fragment) -> bool:
    if not piece.style.wraps:
        return False
    if isinstance(piece, Run):
        return len(stops(piece.text)) > 1
    return piece.kind == INLINE and any(map(_breaks_inside, piece.children))


class LineFiller:
    """Places pieces along a line, from x = 0 and with every baseline at y = 0."""

    ended_by_break = started = False

    def __init__(self, flow: Flow, items: Sequence[Box], area: Area, y: float) -> None:
        self._flow, self._items, self._area, self._y = flow, items, area, y
        self.floats: list[Fragment] = []
        # Those that did not fit beside the text, and so go below the line.
        self.waiting_floats: list[Box] = []
        self.last_float = -1

    def fit(
        self,
        items: Sequence[Box],
        parent: Style,
        token: Token | None,
        x: float,
        limit: float,
        closing: float = 0.0,
    ) -> tuple[list[Fragment], Token | None, str, str]:
        start, inner = token or (0, None)
        pieces: list[Fragment] = []
        # The pieces before this one end at a place where the line may break.
        safe = 0
        first = last = ""
        for index in range(start, len(items)):
            item = items[index]
            if not isinstance(item, Text) and not item.style.in_flow:
                limit -= self._out_of_flow(item, index, pieces, x, limit)
                continue
            piece, rest, opening, ending = self._place(item, inner, x, limit)
            if closing and rest is None and index == len(items) - 1:
                piece, rest, opening, ending = self._place(item, inner, x, limit - closing)
            if last and opening and parent.wraps and may_break(last, opening):
                safe = len(pieces)
            first, last, inner = first or opening, " " if item.lost_space else ending, None
            if piece:
                piece.index = index
                x = piece.x + piece.width + piece.margin_right
                too_long = x > limit and item.kind != BREAK and x - trailing_space(piece) > limit
                if too_long and (shorter := self._back_up(items, token, pieces, safe)):
                    return *shorter, first, last
                pieces.append(piece)
                self.started = self.started or items is self._items
            if item.kind == BREAK:
                return pieces, (index + 1, None), first, last
            if rest is not None:
                return pieces, (index, rest), first, last
        return pieces, None, first, last

    def _back_up(
        self, items: Sequence[Box], token: Token | None, pieces: list[Fragment], safe: int
    ) -> tuple[list[Fragment], Token] | None:
        """The newest piece makes the line too long: finds the last place before it where it can break."""
        self.ended_by_break = False
        for at in reversed(range(safe, len(pieces))):
            old = pieces[at]
            if not _breaks_inside(old):
                continue
            inner = token[1] if token and token[0] == old.index else None
            x = old.x - old.margin_left
            for shortfall in range(1, int(old.outer_width) + 1):
                self._flow.step()
                piece, rest, _, _ = self._place(items[old.index], inner, x, x + old.outer_width - shortfall)
                if rest is not None:
                    return pieces[:at] + ([piece] if piece else []), (old.index, rest)
        return (pieces[:safe], (pieces[safe - 1].index + 1, None)) if safe else None

    def _place(self, item: Box, inner: object, x: float, limit: float) -> Placed:
        if isinstance(item, Text):
            start = inner if isinstance(inner, int) else 0
            if not item.style.font.size:
                return None, None, item.text[0], item.text[-1]
            run, rest = split_text(item, start, x, limit - x, not self.started)
            return run, rest, item.text[0], item.text[(rest or 0) - 1]
        if item.kind == INLINE:
            return self._inline(item, inner if isinstance(inner, tuple) else None, x, limit)
        if item.kind == BREAK:
            self.ended_by_break = True
            piece = Fragment(BREAK, item, x, 0.0, 0.0, 0.0)
            piece.above, piece.below = item.style.above, item.style.below
            return piece, None, "", ""
        return self._atom(item, x), None, _ATOM, _ATOM

    def _inline(self, box: Box, token: Token | None, x: float, limit: float) -> Placed:
        style, sizes = box.style, sizes_of(box.style, self._area.width, None)
        closing = sizes.right + (sizes.margin_right or 0.0)
        children, rest, first, last = self.fit(box.children, style, token, x, limit, closing)
        top = (style.leading - style.font_size) / 2 - style.above - sizes.top
        piece = Fragment(INLINE, box, x, top, 0.0, style.font_size + sizes.ends)
        piece.children, piece.above, piece.below = children, style.above, style.below
        piece.borders, piece.insets = sizes.borders, sizes.insets
        piece.margin_left, piece.margin_right = sizes.margin_left or 0.0, sizes.margin_right or 0.0
        if token is not None:
            block.cut_off(piece, LEFT)
        if rest is not None:
            block.cut_off(piece, RIGHT)
        piece.x += piece.margin_left
        piece.dx = piece.margin_left + piece.insets[LEFT]
        piece.width = content_end(children, x) - x + piece.insets[LEFT] + piece.insets[RIGHT]
        if style.relative and any(one.kind == PLACEHOLDER for one, _, _ in piece.descendants()):
            raise HandOver("an absolute box inside a positioned inline element")
        return piece, rest, first, last

    def _atom(self, box: Box, x: float) -> Fragment:
        area = self._area
        sizes = sizes_of(box.style, area.width, area.height)
        room = area.width - sizes.sides - sizes.margins
        piece = block.place_alone(self._flow, box, Area(x, area.width, area.height, inf), 0.0, room)
        if piece.resume is not None:
            raise HandOver("a page break inside an inline block")
        baseline = None if box.kind == IMAGE or box.style.clips else piece.find_baseline(last=True)
        piece.above = baseline or piece.outer_height
        piece.below = piece.outer_height - piece.above
        piece.move(0.0, -piece.above)
        return piece

    def _out_of_flow(self, box: Box, index: int, pieces: list[Fragment], x: float, limit: float) -> float:
        """Returns how much of the line's width it takes."""
        if not box.style.floated:
            pieces.append(Fragment(PLACEHOLDER, box, x, 0.0, 0.0, 0.0))
            pieces[-1].index = index
            return 0.0
        self.last_float = index
        needed = intrinsic.shrink_to_fit(box, self._area.width) - (
            trailing_space(pieces[-1]) if pieces else 0.0
        )
        if self.waiting_floats or needed > limit - x:
            self.waiting_floats.append(box)
            return 0.0
        if box.style.float_side == "left":
            raise HandOver("a left float after text on its line")
        self.floats.append(floats.place_float(self._flow, box, self._area, self._y))
        return self.floats[-1].outer_width


def content_end(pieces: Sequence[Fragment], start: float) -> float:
    for piece in reversed(pieces):
        if piece.kind != PLACEHOLDER:
            return piece.x + piece.width + piece.margin_right
    return start
