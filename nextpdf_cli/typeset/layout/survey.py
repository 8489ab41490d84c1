"""What can be settled only once the flow is on its pages: absolute and fixed boxes, and the margins' text."""

from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from ..boxes.model import Box, Marks
from ..css.style import Style
from ..css.values.boxes import Running
from ..geometry import Point, Rect, Sides
from .absolute import Settled, settle
from .floats import SLACK
from .grid import Lines
from .model import Child, Context, Fragment, Fragmentainer, InlineBox, Line, Placeholder
from .pages import Sheets
from .table import border_box

# A name that is set no further down than this is set at the start of its page.
_LEADING_PX = 32


class _Piece(NamedTuple):
    """One fragment of a containing block."""

    page: int
    # The padding box.
    rect: Rect


class _Block(Struct, eq=False):
    """A containing block, over all its fragments."""

    pieces: list[_Piece] = field(default_factory=list)
    fragment: Fragment | None = None
    style: Style | None = None
    # It or a box around it hides what overflows, which then makes no page.
    is_clipped: bool = False


# What a repeated head or foot positions outside itself is placed from the original alone.
_OUTSIDE = _Block()


class _Within(NamedTuple):
    """The containing blocks for what is found at some place."""

    absolute: _Block
    # None is the page.
    fixed: _Block | None = None
    is_clipped: bool = False
    # In something that is shown on every page, and is never split.
    is_fixed: bool = False


class _Waiting(NamedTuple):
    """A box that has been found, and is yet to be placed."""

    page: int
    # In the page's space.
    static: Placeholder
    block: _Block | None
    within: _Within


class Survey:
    def __init__(self, context: Context, sheets: Sheets, root_style: Style) -> None:
        self._context = context
        self._sheets = sheets
        self._rtl = root_style.direction == "rtl"
        first = Rect(0, 0, sheets[0].width, sheets[0].style.viewport.y * sheets.enlargement // 1)
        self._initial = _Block([_Piece(0, first)], style=root_style)
        self._blocks: dict[Box, _Block] = {}
        self._waiting: list[_Waiting] = []
        # The index of the page on which each begins.
        self.anchors: dict[str, int] = {}

    def run(self) -> None:
        for page, sheet in enumerate(self._sheets):
            if sheet.flow:
                self._walk([sheet.flow], 0.0, 0.0, page, _Within(self._initial))
        fixed = []
        # Placing a box may find more within it.
        for waiting in self._waiting:
            if waiting.block is None:
                fixed.append(waiting)
            else:
                self._place_absolute(waiting, waiting.block)
        # A fixed box in a repeated head is found on each page, and counts once.
        for waiting in {one.static.box: one for one in reversed(fixed)}.values():
            self._place_fixed(waiting)

    def settle_within(self, fragment: Fragment, page: int) -> None:
        """For a box in the page's margin."""
        self._waiting = []
        block = _Block([_Piece(page, fragment.rect_at(fragment.x, fragment.y))])
        self._walk([fragment], 0.0, 0.0, page, _Within(block, block, is_fixed=True))
        for waiting in self._waiting:
            self._place_absolute(waiting, waiting.block or block)

    def _walk(self, children: list[Child], x: float, y: float, page: int, within: _Within) -> None:
        """Notes the marks and the containing blocks, and finds the boxes that wait."""
        for child in children:
            if type(child) is Fragment:
                box, left, top = child.box, x + child.x, y + child.y
                if child.shift:
                    left, top = left + child.shift.x, top + child.shift.y
                if box.marks and child.is_first:
                    self._note(box.marks, page, top)
                if box.paragraph is not None and not box.paragraph.has_boxes:
                    continue
                inner = within
                if child.is_repeat and not within.is_fixed:
                    inner = within._replace(absolute=_OUTSIDE, fixed=_OUTSIDE)
                if box.style.is_layer or box.style.clips or box.style.contain:
                    inner = self._enter(child, left, top, page, inner)
                self._walk(child.children, left, top, page, inner)
            elif type(child) is Line:
                self._walk(child.children, x + child.x, y + child.y, page, within)
            elif type(child) is InlineBox:
                left, top = (x + child.shift.x, y + child.shift.y) if child.shift else (x, y)
                if child.box.marks and child.has_left:
                    self._note(child.box.marks, page, top + child.rect.top)
                self._walk(
                    child.children, left, top, page, self._enter_inline(child, left, top, page, within)
                )
            elif type(child) is Placeholder:
                self._meet(replace(child, x=x + child.x, y=y + child.y), page, within)

    def _meet(self, static: Placeholder, page: int, within: _Within) -> None:
        position = static.box.style.position
        if isinstance(position, Running):
            self._set(position.name, static.box, page, static.y)
            return
        block = within.fixed if position == "fixed" else within.absolute
        if block is not _OUTSIDE:
            self._waiting.append(_Waiting(page, static, block, within))

    def _enter(self, fragment: Fragment, x: float, y: float, page: int, within: _Within) -> _Within:
        """CSS Position 3, 2.1: what is positioned contains absolute boxes, and what is transformed all."""
        box, style = fragment.box, fragment.box.style
        if style.clips and style.overflow_y != "visible":
            within = within._replace(is_clipped=True)
        holds_fixed = bool(style.transforms) or not style.contain.isdisjoint(("paint", "strict", "content"))
        if not (style.is_positioned or holds_fixed):
            return within
        if fragment.is_first or box not in self._blocks:
            self._blocks[box] = _Block([], fragment, style, within.is_clipped)
        block, border = self._blocks[box], box.border
        if not fragment.has_ended:
            top, bottom = border.top * fragment.is_first, border.bottom * fragment.is_last
            rect = border_box(fragment, x, y).inset(Sides(top, border.right, bottom, border.left))
            block.pieces.append(_Piece(page, rect))
        return _Within(block, block if holds_fixed else within.fixed, within.is_clipped, within.is_fixed)

    def _enter_inline(self, inline: InlineBox, x: float, y: float, page: int, within: _Within) -> _Within:
        """CSS 2, 10.1: from the start of its first part to the end of its last."""
        box = inline.box
        if not box.style.is_positioned:
            return within
        rect, block = inline.rect.moved(x, y).inset(box.border), self._blocks.get(box)
        if block is None or block.pieces[0].page != page:
            block = self._blocks[box] = _Block([_Piece(page, rect)], None, box.style, within.is_clipped)
        first = block.pieces[0].rect
        top, bottom = min(first.top, rect.top), max(first.bottom, rect.bottom)
        block.pieces[0] = _Piece(page, Rect(first.left, top, max(rect.right, first.left), bottom))
        return within._replace(absolute=block)

    def _note(self, marks: Marks, page: int, y: float) -> None:
        if marks.anchor:
            self.anchors.setdefault(marks.anchor, page)
        if marks.page_number is not None and self._sheets[page].restart is None:
            self._sheets[page].restart = marks.page_number
        for name, text in marks.strings.items():
            self._set(name, text, page, y)

    def _set(self, name: str, value: str | Box, page: int, y: float) -> None:
        sheet = self._sheets[page]
        if name not in sheet.named and y <= _LEADING_PX:
            sheet.leading.add(name)
        sheet.named.setdefault(name, []).append(value)

    def _place_fixed(self, waiting: _Waiting) -> None:
        """CSS Position 3, 2.1: on every page."""
        box, enlargement = waiting.static.box, self._sheets.enlargement
        for page, sheet in enumerate(self._sheets):
            viewport = sheet.style.viewport
            area = Rect(0, 0, viewport.x * enlargement // 1, viewport.y * enlargement // 1)
            fragment = settle(self._context, box, area, waiting.static, self._rtl).fragment
            fragment.is_repeat = page != waiting.page
            self._show(fragment, page, waiting.page)
            self._waiting = []
            within = _Within(self._initial, _Block([_Piece(page, area)]), is_fixed=True)
            self._walk([fragment], 0.0, 0.0, page, within)
            for inner in self._waiting:
                self._place_absolute(inner, inner.block or self._initial)

    def _show(self, fragment: Fragment, page: int, home: int) -> None:
        """`home` is the page that has its place in the flow."""
        sheet = self._sheets[page]
        if page == home and fragment.is_first:
            sheet.placed[fragment.box] = fragment
        else:
            (sheet.from_earlier if page >= home else sheet.from_later).append(fragment)

    def _place_absolute(self, waiting: _Waiting, block: _Block) -> None:
        """It is placed in its containing block's pieces laid end to end, and then split like any box."""
        sheets, static, pieces = self._sheets, waiting.static, block.pieces
        first = pieces[0].rect
        whole = first._replace(bottom=first.top + sum(piece.rect.height for piece in pieces))
        if block is self._initial:
            static = replace(static, y=static.y + sum(sheet.height for sheet in sheets[: waiting.page]))
        else:
            at = min(range(len(pieces)), key=lambda at: _distance(pieces[at], waiting))
            before = first.top + sum(piece.rect.height for piece in pieces[:at]) - pieces[at].rect.top
            static = replace(static, x=static.x + first.left - pieces[at].rect.left, y=static.y + before)
        style = block.style or static.box.style
        if block.fragment and isinstance(block.fragment.detail, Lines):
            content = whole.inset(style.padding(block.fragment.base_width))
            whole = block.fragment.detail.area_of(static.box, whole, content, style.direction == "rtl")
        settled = settle(self._context, static.box, whole, static, style.direction == "rtl")
        x, y, page = settled.fragment.x, settled.fragment.y - first.top, pieces[0].page
        for piece in pieces:
            page = piece.page
            if y < piece.rect.height or piece is pieces[-1]:
                x, y = x + piece.rect.left - first.left, y + piece.rect.top
                break
            y -= piece.rect.height
        last_page = pieces[-1].page if block.is_clipped else None
        self._split(waiting, settled, page, Point(x, y), page if waiting.within.is_fixed else last_page)

    def _split(
        self, waiting: _Waiting, settled: Settled, page: int, corner: Point, last_page: int | None
    ) -> None:
        """Shows it from that corner on, and adds the pages that it needs, but none after `last_page`."""
        x, y = corner
        sheets, fragment, resume = self._sheets, settled.fragment, None
        # One that has nothing to show makes no page.
        if not fragment.height and (fragment.box.style.transforms or not fragment.children):
            last_page = len(sheets) - 1
        while True:
            room = sheets[page].height - y
            is_last = page == last_page
            if room > 0 or is_last or (room == 0 and not fragment.height):
                overflows = fragment.height > room + SLACK or fragment.spills or fragment.box.has_forced_break
                if resume or (overflows and not is_last and not fragment.box.style.transforms):
                    fragmentainer = Fragmentainer(sheets[page].height)
                    constraints = settled.constraints.on_page(
                        fragmentainer, room, at_top=y <= 0, resume=resume
                    )
                    fragment = self._context.lay_out(fragment.box, constraints)
                placed = fragment.at(x, y)
                self._show(placed, page, waiting.page)
                within = waiting.within._replace(is_clipped=last_page is not None)
                self._walk([placed], 0.0, 0.0, page, within)
                if (resume := fragment.resume) is None or is_last:
                    self._context.has_cut |= resume is not None
                    return
            y, page = max(-room, 0.0), page + 1
            if page == len(sheets):
                sheets.add(sheets[-1].name)


def _distance(piece: _Piece, waiting: _Waiting) -> tuple[int, bool]:
    """How unlikely it is that the placeholder is in this piece."""
    return abs(piece.page - waiting.page), not piece.rect.left - 1 <= waiting.static.x <= piece.rect.right + 1
