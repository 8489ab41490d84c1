"""Flex layout. The numbers are the sections of CSS Flexbox 1."""

from msgspec import Struct

from ..boxes.model import Box, Widths
from ..css.style import Style
from ..css.values.boxes import Alignment
from ..geometry import FAR
from .alignment import align_self, auto_margin_share, gap_of, share_of, spread
from .bands import Band, Member, link
from .flex_items import Item, MainAxis
from .frame import Frame
from .items import Arranged, baseline_of, in_order, lay_out_items
from .model import GIVEN, GIVEN_INDEFINITE, OWN, Constraints, Context, Fragment, Placeholder
from .sizes import (
    height_limits,
    margin_widths,
    margins_of,
    own_height,
    ratio_of,
    stretched_width,
    width_by_ratio,
    width_limits,
)


class _Line(Struct):
    items: list[Item]
    # Its size across the main axis, and how far down in it its items' baseline is.
    cross: float = 0.0
    ascent: float = 0.0


def lay_out(context: Context, box: Box, constraints: Constraints) -> Fragment:
    frame = Frame(context, box, constraints)
    fragment = lay_out_items(context, frame, lambda: _Flex(context, frame).arrange())
    for child in box.children if fragment.is_first else ():
        if child.style.out_of_flow:
            fragment.children.append(_placeholder(child, frame, fragment.height))
    return fragment


def _placeholder(child: Box, frame: Frame, height: float) -> Placeholder:
    """4.1: where it would be if it were the only item."""
    style = frame.box.style
    rtl, is_row = style.direction == "rtl", style.flex_direction.startswith("row")
    is_reversed = style.flex_direction.endswith("reverse")
    main = share_of(style.justify_content, 0.0, is_reversed=is_reversed, rtl=rtl and is_row)
    cross = share_of(align_self(child.style, style), 0.0, is_reversed=style.flex_wrap == "wrap-reverse")
    across, down = (main, cross) if is_row else (cross, main)
    height = height - frame.top - frame.insets.bottom
    return Placeholder(
        child, frame.left, frame.top, frame.inner_width, height, 1 - across if rtl else across, down
    )


class _Flex:
    def __init__(self, context: Context, frame: Frame) -> None:
        self._context = context
        self._frame = frame
        self._style = frame.box.style
        self._axis = MainAxis(context, frame)
        self._is_row = self._axis.is_row
        self._width = self._axis.width
        self._base_height = self._axis.base_height
        self._rtl = self._style.direction == "rtl"
        self._wraps_backwards = self._style.flex_wrap == "wrap-reverse"

    def arrange(self) -> Arranged:
        frame, axis, style = self._frame, self._axis, self._style
        items = [axis.item(box) for box in in_order(frame.box)]
        main = self._width if self._is_row else frame.inner_height
        filled = axis.lines(items, frame.inner_limits(FAR) if main is None else main)
        if main is None:
            main = frame.inner_limits(max(map(axis.used, filled), default=0.0))
        for one in filled:
            axis.flex(one, main)
        lines = [self._measured(one) for one in filled]
        # 9.4, steps 8 and 9, and 9.6.
        gap = (
            gap_of(style.row_gap, self._base_height)
            if self._is_row
            else gap_of(style.column_gap, self._width)
        )
        natural = sum([line.cross for line in lines]) + gap * max(len(lines) - 1, 0)
        cross = self._width
        if self._is_row:
            cross = frame.inner_limits(natural) if frame.inner_height is None else frame.inner_height
        free = cross - natural
        if lines and (not axis.wraps or (free > 0 and style.align_content.keyword in ("normal", "stretch"))):
            for line in lines:
                line.cross += free / len(lines)
            free = 0.0
        at, between = spread(style.align_content, free, len(lines), is_reversed=self._wraps_backwards)
        bands = []
        for line in reversed(lines) if self._wraps_backwards else lines:
            bands.append(Band(at, line.cross, self._members(line, main, at), is_line=True))
            at += line.cross + gap + between
        return self._arranged(bands, cross if self._is_row else main)

    def _constraints(self, item: Item, line_cross: float | None) -> Constraints:
        """Without `line_cross`, it does not stretch."""
        if not self._is_row:
            sizing = GIVEN if item.has_definite_size else GIVEN_INDEFINITE
            width = self._width_in_column(item, line_cross)
            return Constraints(width, self._width, self._base_height, sizing, item.size)
        if not item.stretches or line_cross is None:
            return Constraints(item.size, self._width, self._base_height, OWN)
        limits = height_limits(item.box.style, item.insets, self._base_height)
        height = limits.clamp(line_cross - item.margins.top - item.margins.bottom)
        return Constraints(item.size, self._width, self._base_height, GIVEN, height)

    def _width_in_column(self, item: Item, line_cross: float | None) -> float:
        box, margins = item.box, item.margins
        if item.stretches:
            if line_cross is None:
                return item.width
            return stretched_width(self._context, box, line_cross - margins.left - margins.right, self._width)
        if box.style.width is None and (ratio := ratio_of(box)):
            limits = width_limits(self._context, box, item.insets.left + item.insets.right, self._width, None)
            return limits.clamp(width_by_ratio(box, item.insets, item.size, ratio))
        return item.width

    def _is_on_baseline(self, item: Item) -> bool:
        style = item.box.style
        return (
            item.align.keyword == "baseline"
            and self._is_row
            and None not in (style.margin_top, style.margin_bottom)
        )

    def _measured(self, items: list[Item]) -> _Line:
        """9.4, steps 7 and 8."""
        line, descent = _Line(items), 0.0
        for item in items:
            constraints, margins = self._constraints(item, None), item.margins
            if not self._is_row:
                line.cross = max(line.cross, constraints.width + margins.left + margins.right)
                continue
            fragment = self._context.whole(item.box, constraints)
            outer = fragment.height + margins.top + margins.bottom
            if self._is_on_baseline(item):
                ascent = margins.top + baseline_of(fragment)
                line.ascent, descent = max(line.ascent, ascent), max(descent, outer - ascent)
            line.cross = max(line.cross, outer, line.ascent + descent)
        return line

    def _members(self, line: _Line, main: float, line_start: float) -> list[Member]:
        """9.5 and 9.6. In a row, y is from the line's top; in a column, from the container's."""
        is_row, rtl = self._is_row, self._rtl
        is_reversed = self._style.flex_direction.endswith("reverse")
        items = line.items[::-1] if is_reversed else line.items
        autos = [self._auto_margins(item.box.style, is_across=is_row) for item in items]
        free, auto = main - self._axis.used(line.items), 0.0
        if free > 0 and (count := sum(map(sum, autos))):
            free, auto = 0.0, free / count
        justify = self._style.justify_content
        if not is_row and justify.keyword in ("left", "right"):
            justify = Alignment("start")
        at, between = spread(justify, free, len(items), is_reversed=is_reversed, rtl=rtl and is_row)
        members = []
        for item, (is_auto_before, is_auto_after) in zip(items, autos, strict=True):
            margins, constraints = item.margins, self._constraints(item, line.cross)
            fragment = self._context.whole(item.box, constraints)
            at += auto * is_auto_before
            # x is from the edge at which lines begin.
            start_margin = margins.right if rtl else margins.left
            offset = self._cross_offset(item, line, fragment)
            if is_row:
                x, y = at + start_margin, margins.top + offset
            else:
                x, y = line_start + start_margin + offset, at + margins.top
            placed = fragment.at(self._width - x - fragment.width if rtl else x, y)
            members.append(Member(placed, constraints, 0, margins.bottom, item.stretches and is_row))
            at += item.size + item.main_margins + auto * is_auto_after + self._axis.gap + between
        return members[::-1] if is_reversed and is_row else members

    def _auto_margins(self, style: Style, *, is_across: bool) -> tuple[bool, bool]:
        """Whether the margin at the start is `auto`, and that at the end."""
        if not is_across:
            return style.margin_top is None, style.margin_bottom is None
        if self._rtl:
            return style.margin_right is None, style.margin_left is None
        return style.margin_left is None, style.margin_right is None

    def _cross_offset(self, item: Item, line: _Line, fragment: Fragment) -> float:
        """9.6, steps 13 and 14: of its margin box, within its line."""
        margins = item.margins
        if self._is_row:
            free = line.cross - fragment.height - margins.top - margins.bottom
        else:
            free = line.cross - fragment.width - margins.left - margins.right
        autos = self._auto_margins(item.box.style, is_across=not self._is_row)
        if any(autos):
            return max(free, 0.0) * auto_margin_share(*autos)
        if self._is_on_baseline(item):
            return line.ascent - margins.top - baseline_of(fragment)
        return free * share_of(item.align, free, is_reversed=self._wraps_backwards) if free else 0.0

    def _arranged(self, lines: list[Band], height: float) -> Arranged:
        """With the container's baseline (8.5), and with bands that run down the page."""
        members = [member for line in lines for member in line.members]
        if not members:
            return Arranged([], height, None, is_too_wide=False)
        is_too_wide = self._is_too_wide([member.fragment for member in members])
        if self._is_row:
            first = lines[-1 if self._wraps_backwards else 0]
            fragments = [member.fragment for member in first.members]
            aligned = [
                one for one in fragments if align_self(one.box.style, self._style).keyword == "baseline"
            ]
            lead = (aligned or fragments)[0]
            return Arranged(link(lines), height, first.top + lead.y + baseline_of(lead), is_too_wide)
        lead = members[0].fragment
        baseline = lead.y + baseline_of(lead)
        if len(lines) > 1:
            # Columns side by side are split as one.
            return Arranged(link([Band(0.0, height, members)]), height, baseline, is_too_wide)
        bands = [Band(member.fragment.y, member.fragment.height, [member]) for member in members]
        for member in members:
            member.fragment.y = member.below = 0.0
        return Arranged(link(bands), height, baseline, is_too_wide)

    def _is_too_wide(self, fragments: list[Fragment]) -> bool:
        """Not if a negative margin shows that the author wants the items to overhang."""
        if all(one.x >= -1 and one.x + one.width <= self._width + 1 for one in fragments):
            return False
        return all(margins_of(one.box.style, 1).left >= 0 for one in fragments)


def content_widths(context: Context, box: Box) -> Widths:
    """9.9.1, as browsers have it."""
    style, height = box.style, own_height(box)
    widths = [_contribution(context, box, child, height) for child in in_order(box)] or [Widths(0.0, 0.0)]
    leasts, mosts = [one.least for one in widths], [one.most for one in widths]
    if style.flex_direction.startswith("column"):
        most = max(mosts)
        if style.flex_wrap != "nowrap" and not style.has_auto_height:
            most = _width_of_columns(context, box, most)
        return Widths(max(leasts), most)
    gaps = gap_of(style.column_gap, None) * (len(widths) - 1)
    least = max(leasts) if style.flex_wrap != "nowrap" else sum(leasts) + gaps
    return Widths(max(least, 0.0), max(sum(mosts) + gaps, least, 0.0))


def _contribution(context: Context, container: Box, item: Box, height: float | None) -> Widths:
    """9.8: a picture that is stretched to a row's stated height is as wide as its ratio makes it."""
    outer, style = container.style, item.style
    is_stretched = align_self(style, outer).keyword in ("normal", "stretch") and style.height is None
    if item.picture and is_stretched and style.has_auto_width and isinstance(outer.height, float):
        ratio, insets, margins = ratio_of(item), item.insets_of(0.0), margins_of(style, 0.0)
        if ratio and outer.flex_direction.startswith("row") and outer.flex_wrap == "nowrap":
            around = container.insets_of(0.0)
            row = outer.height - (around.top + around.bottom) * (outer.box_sizing == "border-box")
            own = height_limits(style, insets, row).clamp(row - margins.top - margins.bottom)
            width = width_by_ratio(item, insets, own, ratio) + margins.left + margins.right
            return Widths(width, width)
    return margin_widths(context, item, height)


def _width_of_columns(context: Context, box: Box, widest: float) -> float:
    """9.9.2: how far the lines of a column that wraps reach, side by side."""
    insets = box.insets_of(0.0)
    fragment = context.whole(box, Constraints(widest + insets.left + insets.right, 0.0))
    items = [one for one in fragment.children if isinstance(one, Fragment)]
    left = min((one.x - margins_of(one.box.style, 0.0).left for one in items), default=0.0)
    right = max((one.x + one.width + margins_of(one.box.style, 0.0).right for one in items), default=0.0)
    return max(right - left, widest)
