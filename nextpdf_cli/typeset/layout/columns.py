"""Multi-column layout (CSS Multi-column 1, 3 and 7)."""

import math
from typing import NamedTuple

from msgspec import Struct, field

from ..boxes.model import Box, Widths
from ..css.style import Style
from ..css.values.lengths import on_grid
from ..geometry import FAR, Rect
from .alignment import auto_margin_share, gap_of
from .floats import SLACK
from .frame import Filling, Frame
from .markers import add_marker
from .model import (
    LAST_RESORT,
    PERFECT,
    Appeal,
    Break,
    BulletShape,
    ColumnsBreak,
    Constraints,
    Context,
    Fragment,
    Fragmentainer,
    Line,
    Placeholder,
    Reason,
)
from .sizes import margin_widths, margins_of, used_width

_MAX_COLUMNS = 1000
_MAX_BALANCING_TRIES = 24


class ColumnGaps(Struct, frozen=True):
    """What a multi-column box's fragment keeps: where its rules are drawn."""

    rects: list[Rect]


class _Columns(NamedTuple):
    number: int
    width: float
    gap: float


class _Row(Struct):
    """Columns side by side."""

    fragments: list[Fragment] = field(default_factory=list)
    resume: Break | None = None
    appeal: Appeal = PERFECT
    shortage: float = FAR

    @property
    def used_height(self) -> float:
        return max((fragment.height for fragment in self.fragments), default=0.0)


def _gap(style: Style, width: float | None) -> float:
    return style.font_size if style.column_gap is None else gap_of(style.column_gap, width)


def _columns(style: Style, width: float) -> _Columns:
    gap, count = _gap(style, width), min(style.column_count or _MAX_COLUMNS, _MAX_COLUMNS)
    if style.column_width is not None:
        count = min(count, max(int((width + gap) / (max(style.column_width, 1.0) + gap)), 1))
    return _Columns(count, on_grid(max((width + gap) / count - gap, 0.0)), gap)


def lay_out(context: Context, box: Box, constraints: Constraints) -> Fragment:
    frame = Frame(context, box, constraints)
    resume = constraints.resume.inside if constraints.resume else None
    assert resume is None or isinstance(resume, ColumnsBreak)
    filling, rules = Filling([], frame.top), list[Rect]()
    first = resume.child if resume else 0
    if constraints.resume and not resume:
        # Only its own height is left.
        first = len(box.children)
    margin = 0.0
    for at in range(first, len(box.children)):
        child = box.children[at]
        inner = resume.resume if resume and at == first else None
        at_top = constraints.at_top and at == first and (not frame.top or resume is not None)
        margins = margins_of(child.style, frame.inner_width)
        y = filling.bottom + (0.0 if resume and at == first else max(margin, margins.top))
        if child.node is None:
            row = _Filler(context, frame, child, y, inner, is_last=at == len(box.children) - 1).row()
        else:
            row = _spanner(context, frame, child, y, inner, at_top)
        if row.appeal is LAST_RESORT and constraints.fragmentainer and not at_top and inner is None:
            filling.inside = ColumnsBreak(Reason("", child.first_page), at, inner)
            filling.appeal = PERFECT if at > first else LAST_RESORT
            break
        rules += _place(frame, filling, row, y, is_spanner=child.node is not None)
        margin = margins.bottom
        if row.resume:
            filling.inside = ColumnsBreak(row.resume.reason, at, row.resume)
            filling.appeal = row.appeal
            break
    else:
        filling.bottom += margin
    if box.marker and not constraints.resume:
        add_marker(context, frame, box.marker, filling)
    fragment = frame.close(filling)
    if frame.wanted is not None and box.children and box.children[-1].node is None:
        # In a box of stated height, the last rules reach to its end.
        end = fragment.height - frame.insets.bottom * fragment.is_last
        rules = [
            rule._replace(bottom=max(rule.bottom, end)) if rule.top == rules[-1].top else rule
            for rule in rules
        ]
    fragment.detail = ColumnGaps(rules)
    return fragment


def _place(frame: Frame, filling: Filling, row: _Row, y: float, is_spanner: bool) -> list[Rect]:
    """Gives the gaps in which rules are drawn."""
    _, width, gap = _columns(frame.box.style, frame.inner_width)
    rtl, height, gaps = frame.box.style.direction == "rtl", row.used_height, []
    for at, fragment in enumerate(row.fragments):
        x = frame.inner_width - width - at * (width + gap) if rtl else at * (width + gap)
        filling.children.append(fragment.at(frame.left + (fragment.x if is_spanner else x), y))
        if at:
            left = frame.left + (x + width if rtl else x - gap)
            gaps.append(Rect(left, y, left + gap, y + height))
        if filling.baseline is None and fragment.baseline is not None:
            filling.baseline = filling.last_baseline = y + fragment.baseline
    filling.bottom = y + height
    return gaps


def _spanner(context: Context, frame: Frame, box: Box, y: float, resume: Break | None, at_top: bool) -> _Row:
    outer, margins = frame.constraints, margins_of(box.style, frame.inner_width)
    available = frame.inner_width - margins.left - margins.right
    width = used_width(context, box, available, frame.inner_width, frame.base_height, shrinks=False)
    constraints = Constraints(width, frame.inner_width, frame.base_height)
    if outer.fragmentainer:
        constraints = constraints.on_page(outer.fragmentainer, outer.room - y, at_top=at_top, resume=resume)
    fragment = context.lay_out(box, constraints)
    share = auto_margin_share(box.style.margin_left is None, box.style.margin_right is None)
    fragment.x = margins.left + max(available - width, 0.0) * share
    return _Row([fragment], fragment.resume, fragment.appeal)


class _Filler:
    """One run of content, in the columns of one page."""

    def __init__(
        self, context: Context, frame: Frame, box: Box, y: float, resume: Break | None, is_last: bool
    ) -> None:
        self._context = context
        self._frame = frame
        self._box = box
        self._resume = resume
        outer, style = frame.constraints, frame.box.style
        self._columns = _columns(style, frame.inner_width)
        consumed = outer.resume.consumed if outer.resume else 0.0
        own = (frame.most if frame.wanted is None else frame.wanted) - consumed - y - frame.insets.bottom
        on_page = outer.room - y if outer.fragmentainer else FAR
        self._most = max(min(own, on_page), 1.0)
        # In a box of limited height, what does not fit goes in further columns beside it.
        self._goes_on = on_page < own and on_page < FAR / 2
        self._is_balanced = style.column_fill == "balance" or not is_last or self._most > FAR / 2

    def row(self) -> _Row:
        count = self._columns.number
        if not self._is_balanced or self._goes_on:
            row = self._fill(self._most, is_final=True)
            if not self._is_balanced or row.resume:
                return row
        # 7.1: from an even share, taller by the least that lets a column take more.
        height = self._even_share()
        for _ in range(_MAX_BALANCING_TRIES):
            if height >= self._most:
                break
            row = self._fill(height, is_final=False)
            if row.resume is None and row.appeal is PERFECT:
                return row
            if row.shortage == FAR:
                # No height would help, as when forced breaks ask for more columns than there are.
                overflows = len(row.fragments) == count and not self._goes_on
                return self._fill(height if overflows else self._most, is_final=True)
            height += max(row.shortage, SLACK)
        return self._fill(self._most, is_final=True)

    def _constraints(self, fragmentainer: Fragmentainer, resume: Break | None) -> Constraints:
        sizes = Constraints(self._columns.width, self._columns.width, self._frame.base_height)
        return sizes.on_page(fragmentainer, fragmentainer.height, at_top=True, resume=resume)

    def _fragmentainer(self, height: float) -> Fragmentainer:
        outer = self._frame.constraints.fragmentainer
        return Fragmentainer(height, is_column=True, is_paged=outer is not None and outer.is_paged)

    def _even_share(self) -> float:
        """Forced breaks divide the content into runs, and the tallest are given the columns that are left."""
        heights, resume = list[float](), self._resume
        while len(heights) < _MAX_COLUMNS:
            endless = self._fragmentainer(FAR / 4)
            fragment = self._context.lay_out(self._box, self._constraints(endless, resume))
            heights.append(_content_end(fragment))
            if (resume := fragment.resume) is None:
                break
        shares = [1] * len(heights)
        for _ in range(self._columns.number - len(heights)):
            shares[max(range(len(heights)), key=lambda at: heights[at] / shares[at])] += 1
        tallest = max(height / share for height, share in zip(heights, shares, strict=True))
        return max(math.ceil(tallest * 64) / 64, 1.0)

    def _fill(self, height: float, is_final: bool) -> _Row:
        row, fragmentainer = _Row(resume=self._resume), self._fragmentainer(min(height, FAR / 4))
        most = _MAX_COLUMNS if is_final and not self._goes_on else self._columns.number
        while len(row.fragments) < most:
            fragment = self._context.lay_out(self._box, self._constraints(fragmentainer, row.resume))
            if fragment.resume and height > FAR / 4:
                fragment.height = _content_end(fragment)
            row.fragments.append(fragment)
            row.resume = fragment.resume
            row.appeal = min(row.appeal, fragment.appeal)
            if row.resume is None or row.resume.reason.forced not in ("", "column"):
                break
        row.shortage = fragmentainer.shortage
        return row


def _content_end(fragment: Fragment) -> float:
    """A fragment that a break ends reaches to the end of its column, but its content need not."""
    if fragment.resume is None or fragment.resume.has_ended:
        return fragment.height
    ends = []
    for child in fragment.children:
        if isinstance(child, Fragment):
            ends.append(child.y + _content_end(child))
        elif isinstance(child, Line | Placeholder):
            ends.append(child.y + child.height)
        elif isinstance(child, BulletShape):
            ends.append(child.y)
    return max(ends, default=0.0)


def content_widths(context: Context, box: Box) -> Widths:
    style = box.style
    count, gap = style.column_count or 1, _gap(style, None)
    least = most = 0.0
    for child in box.children:
        widths = margin_widths(context, child)
        narrowest, widest = widths.least, widths.most
        if child.node is None:
            widest = max(widest, style.column_width or 0.0) * count + gap * (count - 1)
            if style.column_width:
                narrowest = min(narrowest, style.column_width)
            else:
                narrowest = narrowest * count + gap * (count - 1)
        least, most = max(least, narrowest), max(most, widest)
    return Widths(least, max(most, least))
