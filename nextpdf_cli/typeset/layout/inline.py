"""A paragraph's lines, beside floats and across pages (CSS 2, 9.4.2; CSS Break 3, 3.3)."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from ..boxes.model import REPLACED, Floated, LineBreak, Open, Paragraph
from ..css.values.lengths import resolved
from .breaking import Breaker, End, edge_width, is_phantom_from
from .floats import SLACK, FloatGap
from .flow import Checkpoint, Flow
from .frame import Filling
from .lines import LineSetter, Slot
from .model import (
    LAST_RESORT,
    ORPHANED,
    PERFECT,
    START,
    Child,
    Constraints,
    FlowBreak,
    Fragment,
    InlineBox,
    Line,
    Parallel,
    Place,
    Reason,
)
from .plain_lines import plain_line
from .sizes import margins_of

# Chromium's.
_MAX_BALANCED_LINES = 6


class _Placed(Struct):
    """A line, and all as it was before it."""

    start: Place
    floated: int
    before: Checkpoint


def fill_with_lines(flow: Flow, paragraph: Paragraph, resume: FlowBreak | None) -> Filling:
    return _Lines(flow, paragraph).fill(resume)


class _Lines:
    def __init__(self, flow: Flow, paragraph: Paragraph) -> None:
        self._flow = flow
        self._paragraph = paragraph
        self._breaker = Breaker(flow.context, flow.width, flow.frame.base_height)
        self._end = Place(len(paragraph.items))
        # The index of the last float that has been met.
        self._floated = -1
        # Floats that did not fit on the line that they stand in.
        self._waiting: list[Floated] = []
        # By how much `text-wrap: balance` shortens the lines.
        self._narrowing = 0.0

    def fill(self, resume: FlowBreak | None) -> Filling:
        flow, style = self._flow, self._flow.frame.box.style
        start = START
        if resume:
            flow.resume_parallel(resume.parallel)
            start = resume.line or self._end
            self._floated = resume.floated
            if any(map(_is_unfinished_atomic, flow.parallel)):
                return flow.filling(self._token(start))
        elif style.text_wrap_style == "balance" and not (flow.floats or self._paragraph.has_floats):
            self._balance()
        placed: list[_Placed] = []
        while start.item < self._end.item:
            placed.append(_Placed(start, self._floated, flow.checkpoint()))
            is_clamped = len(placed) == style.line_clamp and style.clips
            line, end = self._next_line(start, is_clamped=is_clamped)
            if flow.fragmentainer and line.height and line.y + line.height > flow.room + SLACK:
                flow.fragmentainer.lacks(line.y + line.height - flow.room)
                is_at_top = flow.at_top and line.y <= flow.y
                fits_no_page = line.height > flow.fragmentainer.height and line.y < flow.room
                if len(placed) == 1 and (is_at_top or fits_no_page):
                    return self._split_line(start, end, line)
                if len(placed) == 1 and line.y > flow.y and len(flow.children) > placed[0].before.children:
                    # Its own floats have pushed it off the page, as they would on any page. So they stay.
                    self._add_waiting_floats()
                    return flow.filling(self._token(start))
                return self._break_before_last(placed, end)
            self._add(line, end)
            start = self._end if is_clamped else end.place
        return flow.filling()

    def _add(self, line: Line, end: End) -> None:
        flow = self._flow
        flow.children.append(line)
        flow.y = line.y + line.height
        if line.overflow > 1:
            flow.is_too_wide = True
        if line.height or not is_phantom_from(self._paragraph, line.start, flow.width):
            flow.last_baseline = line.y + line.baseline
            if flow.baseline is None:
                flow.baseline = flow.last_baseline
        self._add_waiting_floats()
        if flow.floats and end.is_forced:
            last = self._paragraph.items[end.place.item - 1]
            if type(last) is LineBreak:
                # As in <br clear=all>.
                flow.y = max(flow.y, min(flow.clearance(last.style.clear), flow.room))

    def _add_waiting_floats(self) -> None:
        while self._waiting:
            self._flow.add_float(self._waiting.pop(0).box, self._flow.y)

    def _gap(self, y: float, height: float) -> FloatGap:
        """From the content box's left edge."""
        flow = self._flow
        if not flow.floats:
            return FloatGap(0.0, flow.width)
        left = flow.origin_x + flow.left
        gap = flow.floats.gap(flow.origin_y + y, height, left, left + flow.width)
        return FloatGap(gap.left - left, gap.right - left)

    def _indent(self, start: Place) -> float:
        indent = self._paragraph.style.text_indent
        return (
            resolved(indent, self._flow.width)
            if indent and start == START and self._paragraph.is_indented
            else 0.0
        )

    def _next_line(
        self, start: Place, *, is_clamped: bool = False, aligns_tops: bool = False
    ) -> tuple[Line, End]:
        flow, paragraph = self._flow, self._paragraph
        is_plain = paragraph.is_plain and not flow.floats
        if is_plain and (line := plain_line(paragraph, start, flow.width, flow.context.has_line_quirk)):
            line.x, line.y = flow.left, flow.y
            return line, End(line.end or self._end)
        items = paragraph.first_line.items if paragraph.first_line and start == START else paragraph.items
        # Floats count along the line's height, which is known only once it has been set.
        y, height = flow.y, 0.0
        indent = self._indent(start)
        # CSS Break 3, 5.4. As in Chromium, the edges that are cloned at the line's end may overflow.
        boxes = self._setter.cloned_at(start) if paragraph.has_boxes else ()
        cloned = sum([edge_width(Open(box), flow.width) for box in boxes])

        def meet_float(index: int, x: float) -> float:
            item = items[index]
            if index > self._floated and isinstance(item, Floated):
                self._floated = index
                self._place_or_keep(item, x, y, self._gap(y, height), begins_line=x <= indent)
            gap = self._gap(y, height)
            return gap.right - gap.left

        while True:
            gap = self._gap(y, height)
            room = gap.right - gap.left - self._narrowing - cloned
            end = self._breaker.end_of_line(
                items, start, indent, room, meet_float if paragraph.has_floats else None
            )
            if paragraph.has_floats:
                gap = self._gap(y, height)
            slot = Slot(gap.left, gap.right - gap.left, indent, aligns_tops)
            line = self._set(start, end, slot, is_clamped=is_clamped)
            if flow.floats and not is_phantom_from(paragraph, start, flow.width):
                if line.height > height and self._gap(y, line.height) != gap:
                    height = line.height
                    continue
                lower = self._below_float(y, height) if end.overflows and gap != (0.0, flow.width) else None
                if lower is not None:
                    y = lower
                    if y <= flow.room:
                        continue
            line.x, line.y = flow.left, y
            return line, end

    def _place_or_keep(self, item: Floated, x: float, y: float, gap: FloatGap, *, begins_line: bool) -> None:
        """CSS 2, 9.5.1: a float goes beside the line that it stands in if it fits, and else below it."""
        flow = self._flow
        margins = margins_of(item.style, flow.width)
        fits = x + flow.float_width(item.box) + margins.left + margins.right <= gap.right - gap.left + SLACK
        if (fits or begins_line) and not self._waiting:
            flow.add_float(item.box, y)
        else:
            self._waiting.append(item)

    def _below_float(self, y: float, height: float) -> float | None:
        """CSS 2, 9.5: where a line moves to that is too short for anything. None if it stays."""
        flow, style = self._flow, self._paragraph.style
        if not style.wraps and style.white_space_collapse == "collapse":
            return None
        lower = flow.floats.next_top(flow.origin_y + y, height)
        return None if lower is None else lower - flow.origin_y

    def _set(self, start: Place, end: End, slot: Slot, *, is_clamped: bool) -> Line:
        context, style = self._flow.context, self._flow.frame.box.style
        if is_clamped or style.text_overflow:
            context.has_cut = True
            slot.is_clamped = is_clamped and end.place < self._end
            if style.clips:
                slot.ellipsis = "…" if slot.is_clamped else style.text_overflow
        return self._setter.line(start, end, slot)

    @cached_property
    def _setter(self) -> LineSetter:
        return LineSetter(self._flow.context, self._breaker, self._paragraph)

    def _count_lines(self, start: Place, most: int, narrowing: float = 0.0) -> int:
        """Up to `most`. A line that overflows once it is narrowed counts as too many."""
        count = 0
        while start < self._end and count < most:
            room = self._flow.width - narrowing
            end = self._breaker.end_of_line(self._paragraph.items, start, self._indent(start), room, None)
            start = end.place
            count = most if end.overflows and narrowing else count + 1
        return count

    def _balance(self) -> None:
        """CSS Text 4, 5.4: the narrowest lines that are no more in number."""
        count = self._count_lines(START, _MAX_BALANCED_LINES + 1)
        too_much = self._flow.width
        while 1 < count <= _MAX_BALANCED_LINES and too_much - self._narrowing > 1:
            middle = (self._narrowing + too_much) / 2
            if self._count_lines(START, count + 1, middle) > count:
                too_much = middle
            else:
                self._narrowing = middle

    def _token(self, start: Place) -> FlowBreak:
        return FlowBreak(Reason("", self._paragraph.style.page_name), 0, line=start, floated=self._floated)

    def _break_before_last(self, placed: list[_Placed], end: End) -> Filling:
        """CSS Break 3, 3.3: it keeps fewer lines to make up the widows, but no fewer than the orphans."""
        flow, style = self._flow, self._paragraph.style
        fitting = len(placed) - 1
        missing = style.widows - 1 - self._count_lines(end.place, style.widows - 1)
        kept = max(fitting - missing, min(fitting, style.orphans))
        if kept:
            appeal = ORPHANED if kept < style.orphans else PERFECT
        else:
            # What goes on from the page before is something to break after.
            appeal = PERFECT if flow.frame.constraints.resume and flow.children else LAST_RESORT
        first_left = placed[kept]
        self._floated = first_left.floated
        flow.go_back(first_left.before)
        return flow.filling(self._token(first_left.start), appeal)

    def _split_line(self, start: Place, end: End, line: Line) -> Filling:
        """No page can hold this line, so the boxes on it are split themselves."""
        flow = self._flow
        if any(_atomics(line.children)) and line.overflow <= flow.width:
            line, end = self._next_line(start, aligns_tops=True)
        appeal, bottom = LAST_RESORT, line.y + line.height
        for siblings, at, whole in _atomics(line.children):
            room = flow.room - line.y - whole.y
            if whole.height > room:
                sizes = Constraints(whole.width, flow.width, flow.frame.base_height)
                constraints = sizes.on_page(flow.fragmentainer, room, at_top=flow.at_top)
                piece = siblings[at] = flow.context.lay_out(whole.box, constraints).at(whole.x, whole.y)
                if piece.resume:
                    flow.parallel.append(Parallel(piece.box, piece.resume, line.x + piece.x, piece.width))
                    bottom = flow.room
                    if piece.box.kind is not REPLACED:
                        appeal = piece.appeal
        self._add(line, end)
        flow.y = bottom
        goes_on = flow.parallel or end.place < self._end
        return flow.filling(self._token(end.place) if goes_on else None, appeal)


def _is_unfinished_atomic(one: Parallel) -> bool:
    """The next line must wait for such a box."""
    return one.resume is not None and not one.resume.has_ended and not one.box.style.floats


def _atomics(children: list[Child]) -> Iterator[tuple[list[Child], int, Fragment]]:
    """Each with the list that it is in, and its index there."""
    for at, child in enumerate(children):
        if isinstance(child, Fragment):
            yield children, at, child
        elif isinstance(child, InlineBox):
            yield from _atomics(child.children)
