"""A table on one page: its repeated head and foot, and as many rows between them as fit."""

from itertools import accumulate
from math import inf
from operator import le
from typing import NamedTuple

from nextpdf_cli.errors import HandOver

from ..boxes.grid import BOTTOM, TOP, half_width
from ..boxes.model import GROUP, TABLE, Box, Row, Table
from ..style.computed import AVOID, FORCE
from . import block
from .breaking import between, earlier_break
from .columns import spacing_of
from .fragments import EPSILON, PLACEHOLDER, Area, Flow, Fragment, RowCopy, TableFragment, Token
from .rows import Grid, RowPlacer, original_of


class Placed(NamedTuple):
    fragments: list[Fragment]
    resume: Token | None = None
    forces_break: bool = False


def place_table(
    flow: Flow, table: Table, area: Area, y: float, resume: Token | None, page_is_empty: bool
) -> Fragment | None:
    sizes, width, widths = table.used
    across, down = spacing_of(table.style)
    fragment = TableFragment(TABLE, table, area.x, y, width + sizes.sides, 0.0)
    fragment.borders, fragment.insets = sizes.borders, sizes.insets
    starts = list(accumulate((one + across for one in widths), initial=area.x + sizes.left + across))
    grid = Grid(
        starts, [start + one for start, one in zip(starts, widths, strict=False)], width, sizes.height
    )
    fragment.column_edges = starts
    top = y + (sizes.top + down if resume is None else _continue(fragment, table, grid, resume))
    placer = _Groups(flow, table, grid, down)
    placed = placer.with_head_and_foot(top, area.bottom, resume, page_is_empty)
    if placed is None or (placed.resume and table.style.inside == AVOID and not page_is_empty):
        return None
    fragment.children, fragment.resume, fragment.forces_break = placed
    if placed.resume and not table.footer:
        block.cut_off(fragment, BOTTOM)
        fragment.open_bottom = bool(placed.resume[1] and placed.resume[1][1])
    inside = max(sizes.height or 0.0, placer.end - y - fragment.insets[TOP])
    fragment.height = inside + fragment.insets[TOP] + fragment.insets[BOTTOM]
    return fragment


def _continue(fragment: TableFragment, table: Table, grid: Grid, resume: Token) -> float:
    """Adjusts a table that began on an earlier page, and returns how far below its top the rows begin."""
    index, split = resume[1] or (0, None)
    if table.header:
        if table.style.collapsed and table.header.children:
            last: Row = table.header.children[-1]  # type: ignore[assignment]
            grid.head_border = half_width(last.plan.bottom)
        return fragment.insets[TOP]
    block.cut_off(fragment, TOP)
    fragment.open_top = bool(split)
    rows = table.children[resume[0]].children
    row = rows[index] if rows else None
    return half_width(row.plan.top) if isinstance(row, Row) and not split else 0.0


class _Groups:
    def __init__(self, flow: Flow, table: Table, grid: Grid, spacing: float) -> None:
        self._flow, self._table, self._grid, self._spacing = flow, table, grid, spacing
        self.end = 0.0

    def with_head_and_foot(
        self, y: float, bottom: float, resume: Token | None, page_is_empty: bool
    ) -> Placed | None:
        table = self._table
        if not table.header and not table.footer:
            return self._bodies(y, bottom, resume, page_is_empty)
        head, foot = (
            self._repeated(box, y, bottom if page_is_empty else inf) for box in (table.header, table.footer)
        )
        head_room, foot_room = (one.height + self._spacing if one else 0.0 for one in (head, foot))
        rest = table.children[resume[0] if resume else 0 :]
        body = next((box for box in rest if box is not table.header and box is not table.footer), None)
        placed = self._bodies(
            y + head_room, bottom - foot_room, resume, bool(body and body.style.inside == AVOID)
        )
        if page_is_empty and body and not (placed and placed.fragments):
            raise HandOver("a table row that does not fit on a page with the table's head and foot")
        if foot:
            foot.move(0.0, self.end - foot.y)
            self.end += foot_room
        return placed and placed._replace(fragments=[one for one in (head, *placed.fragments, foot) if one])

    def _repeated(self, box: Box | None, y: float, bottom: float) -> Fragment | None:
        fragment = self._group(box, y, bottom, None, False) if box else None
        if box and (fragment is None or fragment.resume is not None):
            raise HandOver("a table's head or foot that does not fit on a page")
        return fragment

    def _bodies(self, y: float, bottom: float, resume: Token | None, page_is_empty: bool) -> Placed | None:
        table, groups = self._table, list[Fragment]()
        start, inner = resume or (0, None)
        self.end = y
        for index in range(start, len(table.children)):
            box = table.children[index]
            if box is table.header or box is table.footer:
                continue
            if groups and between(groups[-1].box, box) == FORCE:
                return Placed(groups, (index, None), True)
            group = self._group(box, self.end, bottom, inner, page_is_empty)
            if group is None:
                return _break_before(groups, box, index, page_is_empty)
            group.index, inner, page_is_empty = index, None, False
            groups.append(group)
            self.end += group.height + self._spacing
            if group.resume is not None:
                return Placed(groups, (index, group.resume), group.forces_break)
        return Placed(groups)

    def _group(
        self, box: Box, y: float, bottom: float, resume: Token | None, page_is_empty: bool
    ) -> Fragment | None:
        placed, end = self._rows(box, y, bottom, resume, page_is_empty)
        if placed is None:
            return None
        if placed.resume and not page_is_empty and (box.style.inside == AVOID or not placed.fragments):
            return None
        grid = self._grid
        height = end - y - (self._spacing if placed.fragments else 0.0)
        fragment = Fragment(GROUP, box, grid.starts[0], y, grid.ends[-1] - grid.starts[0], height)
        fragment.children, fragment.resume, fragment.forces_break = placed
        return fragment

    def _rows(
        self, group: Box, y: float, bottom: float, resume: Token | None, page_is_empty: bool
    ) -> tuple[Placed | None, float]:
        boxes: list[Row] = group.children  # type: ignore[assignment]
        start, split = resume or (0, None)
        placer, spacing = RowPlacer(self._flow, self._grid, bottom), self._spacing
        rows: list[Fragment] = []
        limit = bottom + EPSILON
        for index in range(start, len(boxes)):
            box = boxes[index]
            if rows and (box.before == FORCE or rows[-1].box.after == FORCE):
                return Placed(rows, (index, None), True), y
            row = None if box.texts is None or split else self._copy(box, y, limit - spacing)
            if row is None:
                alone = page_is_empty and not rows
                row = placer.place(box, index, y, split, alone)
                if not _stays(row, alone, y + row.height + (0.0 if row.resume else spacing) <= limit):
                    return _break_before(rows, box, index, page_is_empty), y
            row.index, split = index, None
            rows.append(row)
            if row.resume:
                return Placed(rows, (index, row.resume)), y + row.height
            y += row.height + spacing
        return Placed(rows), y

    def _copy(self, box: Row, y: float, limit: float) -> Fragment | None:
        texts, originals = box.texts or (), self._grid.originals
        key = (box.plan, *map(bool, texts)) if "" in texts else box.plan
        if key not in originals:
            originals[key] = original_of(self._flow, self._grid, box, tuple(map(bool, texts)))
        original, rooms = originals[key]
        fits = y + original.height <= limit and all(map(le, box.text_widths, rooms))
        return RowCopy(box, original, y) if fits else None


def _stays(row: Fragment, alone: bool, fits: bool) -> bool:
    if row.resume and not any(child.kind != PLACEHOLDER for cell in row.children for child in cell.children):
        return False
    return fits or alone


def _break_before(placed: list[Fragment], box: Box, index: int, page_is_empty: bool) -> Placed | None:
    if placed and between(placed[-1].box, box) != AVOID:
        return Placed(placed, (index, None))
    if earlier := earlier_break(placed):
        return Placed(*earlier)
    return Placed(placed, (index, None)) if page_is_empty else None
