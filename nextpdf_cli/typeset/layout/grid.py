"""Grid layout (CSS Grid 2, 11 and 12.1)."""

from itertools import accumulate

from msgspec import Struct

from ..boxes.model import Box, Widths
from ..css.values.boxes import Alignment
from ..css.values.grids import Line, Track
from ..css.values.lengths import Relative, on_grid
from ..geometry import Rect
from .alignment import align_self, auto_margin_share, gap_of, justify_self, share_of, spread
from .bands import Band, Member, link
from .frame import Frame
from .grid_placement import Area, Axis, Span, axis_of, place
from .grid_tracks import Need, track_sizes
from .items import Arranged, baseline_of, in_order, lay_out_items
from .model import GIVEN, Constraints, Context, Fragment, Placeholder
from .sizes import (
    height_limits,
    margin_widths,
    margins_of,
    ratio_of,
    stretched_width,
    used_width,
    width_limits,
)

_STRETCHING = ("normal", "stretch")


class Tracks(Struct):
    """One axis, sized. Places are from the content box's start."""

    axis: Axis
    starts: list[float]
    ends: list[float]

    def size(self, span: Span) -> float:
        return self.ends[span.end - 1] - self.starts[span.start]

    def edges(self, start: Line, end: Line) -> tuple[float | None, float | None]:
        """9.1: for an absolute box. None is the container's own edge."""
        first, last = self.axis.line(start, "start"), self.axis.line(end, "end")
        span = self.axis.span(start, end)
        if isinstance(span, Span):
            first = span.start if first is not None or start.span else None
            last = span.end if last is not None or end.span else None
        # A line is as thick as the gap, so an area begins after it and ends before it.
        after_lines, before_lines = [*self.starts, *self.ends[-1:]], [*self.starts[:1], *self.ends]
        return self._place(first, after_lines), self._place(last, before_lines)

    def _place(self, line: int | None, places: list[float]) -> float | None:
        if line is None or not 0 <= line + self.axis.before < len(places):
            return None
        return places[line + self.axis.before]


class Lines(Struct, frozen=True):
    """What a grid's fragment keeps, for the absolute boxes that it contains."""

    columns: Tracks
    rows: Tracks

    def area_of(self, box: Box, padding: Rect, content: Rect, rtl: bool) -> Rect:
        style = box.style
        start, end = self.columns.edges(style.grid_column_start, style.grid_column_end)
        top, bottom = self.rows.edges(style.grid_row_start, style.grid_row_end)
        left, right = start, end
        if rtl:
            left, right = (None if x is None else content.width - x for x in (end, start))
        return Rect(
            padding.left if left is None else content.left + left,
            padding.top if top is None else content.top + top,
            padding.right if right is None else content.left + right,
            padding.bottom if bottom is None else content.top + bottom,
        )


def lay_out(context: Context, box: Box, constraints: Constraints) -> Fragment:
    frame = Frame(context, box, constraints)
    fragment = lay_out_items(context, frame, lambda: _arrange(context, frame))
    for child in box.children if fragment.is_first else ():
        if child.style.out_of_flow:
            fragment.children.append(_placeholder(child, frame, fragment))
    return fragment


def _placeholder(child: Box, frame: Frame, fragment: Fragment) -> Placeholder:
    """10.2: where it would be if it were the only item, in its area if the grid is its containing block."""
    style, rtl = frame.box.style, frame.box.style.direction == "rtl"
    across = share_of(justify_self(child.style, style), 0.0, rtl=rtl)
    down = share_of(align_self(child.style, style), 0.0)
    whole = fragment.rect_at(0.0, 0.0)
    area = whole.inset(frame.insets)
    if style.is_positioned and isinstance(fragment.detail, Lines):
        area = fragment.detail.area_of(child, whole.inset(frame.box.border), area, rtl)
    return Placeholder(
        child, area.left, area.top, area.width, area.height, 1 - across if rtl else across, down
    )


class _Grid:
    def __init__(self, context: Context, box: Box, width: float | None, height: float | None) -> None:
        self._context = context
        self.style = box.style
        self.column_gap = gap_of(box.style.column_gap, width)
        self.row_gap = gap_of(box.style.row_gap, height)
        self.columns = axis_of(box.style, width, self.column_gap, is_columns=True)
        self.rows = axis_of(box.style, height, self.row_gap, is_columns=False)
        self.areas = place(in_order(box), box.style, self.rows, self.columns)

    def tracks(self, *, is_columns: bool) -> tuple[list[Track], list[float]]:
        """With the gap after each."""
        style, axis = self.style, (self.columns if is_columns else self.rows)
        spans = [area.columns if is_columns else area.rows for area in self.areas]
        total = max([axis.before + axis.size, *(span.end for span in spans)])
        tracks = axis.all_tracks(style.grid_auto_columns if is_columns else style.grid_auto_rows, total)
        # 7.2.3.2: the tracks of `auto-fit` that hold no item collapse, and so do their gaps.
        empty = {at + axis.before for at in axis.collapsible}
        if empty:
            empty.difference_update(*(range(*span) for span in spans))
        last = max((at for at in range(total) if at not in empty), default=0)
        gap = self.column_gap if is_columns else self.row_gap
        gaps = [0.0 if at in empty or at >= last else gap for at in range(total)]
        return [Track(0.0, 0.0) if at in empty else track for at, track in enumerate(tracks)], gaps

    def column_needs(self, tracks: list[Track]) -> list[Need]:
        needs = []
        for box, _, span in self.areas:
            spanned = tracks[span.start : span.end]
            if all(isinstance(track.least, float) and isinstance(track.most, float) for track in spanned):
                continue
            style, insets, margins = box.style, box.insets_of(0.0), margins_of(box.style, 0.0)
            widths = margin_widths(self._context, box)
            outside = margins.left + margins.right
            limits = width_limits(self._context, box, insets.left + insets.right, None, None)
            is_automatic = style.min_width is None and style.overflow_x in ("visible", "clip")
            minimum = None if is_automatic else limits.least + outside
            if limits.wanted is not None:
                minimum = widths.least
            needs.append(Need(span, widths.least, widths.most, minimum, outside + insets.left + insets.right))
        return needs


def _placed(
    axis: Axis, sizes: list[float], gaps: list[float], room: float, alignment: Alignment, rtl: bool = False
) -> Tracks:
    """10.5."""
    count = sum(bool(size or gap) for size, gap in zip(sizes, gaps, strict=True))
    before, between = spread(alignment, room - sum(sizes) - sum(gaps), count, rtl=rtl)
    steps = [size + gap + (between if size or gap else 0.0) for size, gap in zip(sizes, gaps, strict=True)]
    starts = [on_grid(start) for start in accumulate(steps[:-1], initial=before)][: len(sizes)]
    return Tracks(axis, starts, [start + on_grid(size) for start, size in zip(starts, sizes, strict=True)])


def _item_width(
    context: Context, box: Box, align: Alignment, area_width: float, area_height: float | None
) -> float:
    style, margins = box.style, margins_of(box.style, area_width)
    available = area_width - margins.left - margins.right
    stretches = align.keyword == "stretch" or (align.keyword == "normal" and not box.picture)
    has_own_width = style.width is not None or (ratio_of(box) and style.height)
    if stretches and not has_own_width and None not in (style.margin_left, style.margin_right):
        return stretched_width(context, box, available, area_width)
    return used_width(context, box, available, area_width, area_height, shrinks=True)


def _arrange(context: Context, frame: Frame) -> Arranged:
    style, width = frame.box.style, frame.inner_width
    rtl = style.direction == "rtl"
    grid = _Grid(context, frame.box, width, frame.inner_height)
    stated, gaps = grid.tracks(is_columns=True)
    stretches = style.justify_content.keyword in _STRETCHING
    sizes = track_sizes(stated, grid.column_needs(stated), width, gaps, stretches=stretches)
    columns = _placed(grid.columns, sizes, gaps, width, style.justify_content, rtl)
    needs, ascents = _row_needs(context, grid, columns)
    stated, gaps = grid.tracks(is_columns=False)
    stretches = style.align_content.keyword in _STRETCHING
    height = frame.inner_height
    sizes = track_sizes(stated, needs, height, gaps, stretches=stretches, at_least=frame.inner_limits(0.0))
    if height is None:
        height = frame.inner_limits(sum(sizes) + sum(gaps))
        if any(Relative in (type(track.least), type(track.most)) for track in stated):
            # 7.2.1: percentages count as `auto` for the height, and are then taken of it.
            sizes = track_sizes(stated, needs, height, gaps, stretches=stretches)
    if (row_gap := gap_of(style.row_gap, height)) != grid.row_gap:
        # CSS Box Alignment 3, 8.3: a percentage counted as nothing while the height was not known.
        grid.row_gap = row_gap
        stated, gaps = grid.tracks(is_columns=False)
        sizes = track_sizes(stated, needs, height, gaps, stretches=stretches)
    rows = _placed(grid.rows, sizes, gaps, height, style.align_content)
    bands = [Band(start, end - start, []) for start, end in zip(rows.starts, rows.ends, strict=True)]
    is_too_wide = False
    for area in grid.areas:
        member = _member(context, grid, area, columns, rows, ascents)
        fragment = member.fragment
        is_too_wide |= fragment.x + fragment.width > width + 1
        is_too_wide |= fragment.width > columns.size(area.columns) + 1
        is_too_wide |= fragment.height > rows.size(area.rows) + 1
        fragment.x = width - fragment.x - fragment.width if rtl else fragment.x
        bands[area.rows.start].members.append(member)
    # 11.6: its baseline is that of the first item in its first row.
    first = next((band for band in bands if band.members), None)
    lead = first and min(first.members, key=lambda one: -one.fragment.x if rtl else one.fragment.x).fragment
    baseline = first.top + lead.y + baseline_of(lead) if first and lead else None
    return Arranged(link(bands), height, baseline, is_too_wide, Lines(columns, rows))


def _row_needs(context: Context, grid: _Grid, columns: Tracks) -> tuple[list[Need], dict[int, float]]:
    """Also, for each row, how far down the baseline that its items share is."""
    measured, ascents = [], dict[int, float]()
    for box, rows, span in grid.areas:
        base = columns.size(span)
        width = _item_width(context, box, justify_self(box.style, grid.style), base, None)
        fragment, margins = context.whole(box, Constraints(width, base)), margins_of(box.style, base)
        ascent = None
        if align_self(box.style, grid.style).keyword == "baseline":
            ascent = margins.top + baseline_of(fragment)
            ascents[rows.start] = max(ascents.get(rows.start, 0.0), ascent)
        measured.append((fragment, margins, ascent))
    needs = []
    for (box, rows, _), (fragment, margins, ascent) in zip(grid.areas, measured, strict=True):
        style, insets = box.style, box.insets_of(fragment.base_width)
        outside = margins.top + margins.bottom + (0.0 if ascent is None else ascents[rows.start] - ascent)
        limits, size = height_limits(style, insets, None), fragment.height + outside
        is_automatic = style.min_height is None and style.overflow_y in ("visible", "clip")
        minimum = None if is_automatic else limits.least + outside
        if limits.wanted is not None:
            minimum = size
        needs.append(Need(rows, size, size, minimum, outside + insets.top + insets.bottom))
    return needs, ascents


def _member(
    context: Context, grid: _Grid, area: Area, columns: Tracks, rows: Tracks, ascents: dict[int, float]
) -> Member:
    """10.2 to 10.4. Its x is from the start edge."""
    box, style, rtl = area.box, area.box.style, grid.style.direction == "rtl"
    base_width, base_height = columns.size(area.columns), rows.size(area.rows)
    margins = margins_of(style, base_width)
    justify, align = justify_self(style, grid.style), align_self(style, grid.style)
    width = _item_width(context, box, justify, base_width, base_height)
    constraints = Constraints(width, base_width, base_height)
    stretches = align.keyword == "stretch" or (
        align.keyword == "normal" and not (box.picture or ratio_of(box))
    )
    stretches = stretches and style.height is None and None not in (style.margin_top, style.margin_bottom)
    if stretches:
        limits = height_limits(style, box.insets_of(base_width), base_height)
        constraints.sizing = GIVEN
        constraints.height = limits.clamp(base_height - margins.top - margins.bottom)
    fragment = context.whole(box, constraints)
    free = base_width - fragment.width - margins.left - margins.right
    start, end = (style.margin_right, style.margin_left) if rtl else (style.margin_left, style.margin_right)
    if None in (start, end):
        x = max(free, 0.0) * auto_margin_share(start is None, end is None)
    else:
        x = free * share_of(justify, free, rtl=rtl)
    free = base_height - fragment.height - margins.top - margins.bottom
    if None in (style.margin_top, style.margin_bottom):
        y = max(free, 0.0) * auto_margin_share(style.margin_top is None, style.margin_bottom is None)
    elif align.keyword == "baseline":
        y = ascents[area.rows.start] - margins.top - baseline_of(fragment)
    else:
        y = free * share_of(align, free)
    start_margin = margins.right if rtl else margins.left
    placed = fragment.at(columns.starts[area.columns.start] + x + start_margin, y + margins.top)
    return Member(placed, constraints, area.rows.end - area.rows.start - 1, margins.bottom, stretches)


def content_widths(context: Context, box: Box) -> Widths:
    # 7.2.3.2: `auto-fill` repeats as often as a stated width or limit allows.
    stated = box.style.width if isinstance(box.style.width, float) else box.style.max_width
    grid = _Grid(context, box, stated if isinstance(stated, float) else None, None)
    tracks, gaps = grid.tracks(is_columns=True)
    needs = grid.column_needs(tracks)
    least = sum(track_sizes(tracks, needs, None, gaps, is_least=True)) + sum(gaps)
    return Widths(least, max(sum(track_sizes(tracks, needs, None, gaps)) + sum(gaps), least))
