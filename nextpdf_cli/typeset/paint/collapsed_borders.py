"""Draws the borders of a table whose borders collapse (CSS 2, 17.6.2)."""

from collections import defaultdict
from itertools import groupby

from msgspec import Struct

from ..css.style import Border
from ..display import Fill, Item
from ..geometry import Rect
from ..layout.bands import Placed
from ..layout.table import TablePart
from ..layout.table_borders import STYLE_RANKS, RowEdges
from ..layout.table_rows import Grid, RowBand
from .borders import AS_COLLAPSED, draw_line

# A border's width, the rank of its style, and whether it runs across.
_Strength = tuple[float, int, bool]


class _Segment(Struct, frozen=True):
    """A stretch of one border along a line between rows."""

    # Its leftmost column and its rightmost, and how far it reaches beyond them into the joints.
    left_column: int
    right_column: int
    to_left: float
    to_right: float
    border: Border
    strength: _Strength


def _segments(borders: tuple[Border, ...], joined: tuple[RowEdges, ...], rtl: bool) -> list[_Segment]:
    """`joined` are the rows that the line lies between."""
    found, start = [], 0
    for border, run in groupby(borders):
        end = start + len(list(run))
        if border.width and border.color.alpha:
            before, after = (max(edges.upright[line].width for edges in joined) / 2 for line in (start, end))
            strength = (border.width, STYLE_RANKS[border.style], True)
            if rtl:
                found.append(_Segment(end - 1, start, after, before, border, strength))
            else:
                found.append(_Segment(start, end - 1, before, after, border, strength))
        start = end
    return found


def _line(
    left: float, top: float, right: float, bottom: float, border: Border, *, is_across: bool
) -> list[Item]:
    line = Border(border.width, AS_COLLAPSED.get(border.style, border.style), border.color)
    return draw_line(Rect(left, top, right, bottom), line, is_across)


class _Lines(defaultdict[_Strength, list[Item]]):
    """By strength. The stronger of two borders is drawn later, and so has the joint."""

    def add_across(self, segments: list[_Segment], grid: Grid, x: float, y: float) -> None:
        for segment in segments:
            width, style, color = segment.border
            left = (x + grid.columns[segment.left_column].left - segment.to_left + 0.5) // 1
            right = (x + grid.columns[segment.right_column].right + segment.to_right + 0.5) // 1
            top = (y - width / 2 + 0.5) // 1
            if style == "solid":
                self[segment.strength].append(Fill(left, top, right - left, width, color))
            else:
                self[segment.strength] += _line(left, top, right, top + width, segment.border, is_across=True)

    def add_upright(
        self, at: int, rows: list[Placed[RowBand]], edges: list[RowEdges], x: float, y: float
    ) -> None:
        """For the line before a column. `edges` are those of the rows."""
        near, start = slice(max(at - 1, 0), at + 1), 0
        for border, run in groupby([one.upright[at] for one in edges]):
            end = start + len(list(run))
            if border.width and border.color.alpha:
                first, last = rows[start], rows[end - 1]
                # It reaches into the joints at its ends, unless a page has cut it there.
                above = max(one.width for one in edges[start].above[near]) * first.is_first
                below = max(one.width for one in edges[end - 1].below[near]) * last.is_last
                left = (x - border.width / 2 + 0.5) // 1
                top = (y + first.y - above / 2 + 0.5) // 1
                bottom = (y + last.y + last.height + below / 2 + 0.5) // 1
                strength = (border.width, STYLE_RANKS[border.style], False)
                self[strength] += _line(left, top, left + border.width, bottom, border, is_across=False)
            start = end


def draw_collapsed_borders(items: list[Item], part: TablePart, x: float, y: float) -> None:
    grid, rows = part.grid, part.rows
    all_edges = [row.band.edges for row in rows if row.band.edges]
    visible = [edges for edges in set(all_edges) if edges.is_visible]
    if not visible:
        return
    lines, rtl, first = _Lines(list), grid.table.style.direction == "rtl", all_edges[0]
    if rows[0].is_first and first.outer.top:
        lines.add_across(_segments(first.above, (first,), rtl), grid, x, y + rows[0].y)
    for row, edges, following in zip(rows, all_edges, [*all_edges[1:], all_edges[-1]], strict=True):
        if edges.outer.bottom and (row.is_last or row is not rows[-1]):
            if (segments := edges.memo.get(following)) is None:
                segments = edges.memo[following] = _segments(edges.below, (edges, following), rtl)
            lines.add_across(segments, grid, x, y + row.y + row.height)
    for at in sorted({at for edges in visible for at, border in enumerate(edges.upright) if border.width}):
        column = grid.columns[max(at - 1, 0)]
        lines.add_upright(at, rows, all_edges, x + (column.right if bool(at) != rtl else column.left), y)
    for strength in sorted(lines):
        items += lines[strength]
