"""Puts a table's cells in their columns, and collapses their borders (CSS 2, section 17.6.2).

Rows that look alike and have like neighbours share one plan, so a long table costs a lookup a row.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from nextpdf_cli.errors import HandOver

from ..style.computed import Border, Style, Widths
from ..style.values import TRANSPARENT
from .model import CELL, Box, Row, Table, Text

MAX_COLUMNS = 1000
TOP, RIGHT, BOTTOM, LEFT = range(4)
NO_BORDER = Border(0.0, "none", TRANSPARENT)
_STYLE_RANKS = ("none", "inset", "groove", "outset", "ridge", "dotted", "dashed", "solid", "double", "hidden")
Edge = tuple[Border, ...]


class Slot(NamedTuple):
    """The part of a cell that lies in one row and column, and which of its sides are the cell's own."""

    style: Style
    sides: tuple[bool, bool, bool, bool] = (True, True, True, True)


class RowShape(NamedTuple):
    """All of a row that decides its borders. A plain cell's slot is just its style."""

    row: Style
    group: Style
    slots: tuple[Slot | Style | None, ...]
    closes_group: bool


class RowPlan:
    """The borders above, between and below the columns of a row."""

    def __init__(self, shape: RowShape, top: Edge = (), uprights: Edge = (), bottom: Edge = ()) -> None:
        self.shape, self.top, self.uprights, self.bottom = shape, top, uprights, bottom
        self.has_uprights = any(border.width for border in uprights)
        self._cell_borders: dict[tuple[int, int], Widths] = {}
        self.has_borders = self.has_uprights or any(border.width for border in (*top, *bottom))
        # Left to layout: rows of this plan that it has laid out.
        self.samples: dict[object, Any] = {}

    def cell_borders(self, column: int, span: int) -> Widths | None:
        if not self.uprights:
            return None
        if (column, span) not in self._cell_borders:
            top, bottom = (half_width(edge[column : column + span]) for edge in (self.top, self.bottom))
            left, right = self.uprights[column].width / 2, self.uprights[column + span].width / 2
            self._cell_borders[column, span] = (top, right, bottom, left)
        return self._cell_borders[column, span]


def half_width(borders: Iterable[Border]) -> float:
    return max((border.width for border in borders), default=0.0) / 2


def strength(border: Border) -> tuple[bool, float, int]:
    return border.style == "hidden", border.width, _STYLE_RANKS.index(border.style)


def cells_of(row: Row) -> Sequence[Box]:
    """The row's cells, which a row of plain text gets only now."""
    if row.texts is not None and not row.children:
        _make_cells(row)
        for column, cell in enumerate(row.children):
            cell.column, cell.borders = column, row.plan.cell_borders(column, 1)
    return row.children


def _make_cells(row: Row) -> None:
    cells = []
    for style, text in zip(row.cell_styles, row.texts or (), strict=True):
        cell = Box(CELL, style, [Text(style, text)] if text else ())
        cell.has_lines = bool(text)
        cells.append(cell)
    row.children = cells


def arrange(table: Table) -> None:
    rows: list[Row] = []
    shapes: list[RowShape] = []
    for group in table.children:
        members: list[Row] = group.children  # type: ignore[assignment]
        rows += members
        shapes += _shapes(group.style, members)
    count = table.column_count = max((len(shape.slots) for shape in shapes), default=0)
    style = table.style
    if not style.collapsed or not count:
        for row, shape in zip(rows, shapes, strict=True):
            row.plan = style.memo.get(shape[:3]) or style.remember(shape[:3], RowPlan(shape))
        return
    if len(table.columns) > count:
        raise HandOver("more <col> elements than columns")
    neighbours = zip([None, *shapes], shapes, [*shapes[1:], None], [count] * len(rows), strict=False)
    for row, key in zip(rows, neighbours, strict=True):
        row.plan = style.memo.get(key) or style.remember(key, _plan(style, *key))
    for at, row in enumerate(rows):
        for cell in row.children:
            cell.borders = _spanning_borders(cell, rows[at : at + cell.rowspan])
    first = rows[0].plan
    sides = first.uprights[-1].width / 2, first.uprights[0].width / 2
    table.borders = (half_width(first.top), sides[0], half_width(rows[-1].plan.bottom), sides[1])


def _spanning_borders(cell: Box, rows: list[Row]) -> Widths | None:
    each = [row.plan.cell_borders(cell.column, cell.colspan) or (0, 0, 0, 0) for row in rows]
    if len(each) == 1:
        return each[0]
    return each[0][TOP], max(one[RIGHT] for one in each), each[-1][BOTTOM], max(one[LEFT] for one in each)


def _shapes(group: Style, rows: list[Row]) -> list[RowShape]:
    shapes = []
    last = len(rows) - 1
    # For each column that a cell from above reaches into: the cell, and its last row.
    held: dict[int, tuple[Box, int]] = {}
    new_shape = tuple.__new__
    for at, row in enumerate(rows):
        if row.texts is not None and not held:
            slots: tuple[Slot | Style | None, ...] = row.cell_styles
        else:
            if row.texts is not None:
                _make_cells(row)
                row.texts = None
            slots = _place_cells(row, at, last, held)
        shapes.append(new_shape(RowShape, (row.style, group, slots, at == last)))
    return shapes


def _place_cells(row: Row, at: int, last: int, held: dict[int, tuple[Box, int]]) -> tuple[Slot | None, ...]:
    column = 0
    for cell in row.children:
        while column in held:
            column += 1
        cell.column = column
        cell.rowspan = min(cell.rowspan or last + 1, last + 1 - at)
        if column + cell.colspan > MAX_COLUMNS:
            raise HandOver("a table with over a thousand columns")
        for covered in range(column, column + cell.colspan):
            if covered in held:
                raise HandOver("table cells that overlap")
            held[covered] = (cell, at + cell.rowspan - 1)
    slots: list[Slot | None] = [None] * (max(held, default=-1) + 1)
    for column, (cell, end) in list(held.items()):
        sides = (
            end - cell.rowspan + 1 == at,
            column == cell.column + cell.colspan - 1,
            end == at,
            column == cell.column,
        )
        slots[column] = Slot(cell.style, sides)
        if end == at:
            del held[column]
    return tuple(slots)


def _plan(
    table: Style, above: RowShape | None, shape: RowShape, below: RowShape | None, count: int
) -> RowPlan:
    slots = _slots(shape, count)
    uprights = []
    for column, pair in enumerate(zip([None, *slots], [*slots, None], strict=True)):
        outer = (shape.row, shape.group, table) if column in (0, count) else ()
        uprights.append(
            _winner(pair, (RIGHT, LEFT), [box.borders[RIGHT if column else LEFT] for box in outer])
        )
    edges = _edge(table, above, shape, count), tuple(uprights), _edge(table, shape, below, count)
    key = (shape[:3], edges)
    plan: RowPlan = table.memo.get(key) or table.remember(key, RowPlan(shape, *edges))
    return plan


def _slots(shape: RowShape | None, count: int) -> list[Slot | None]:
    slots = [Slot(slot) if isinstance(slot, Style) else slot for slot in (shape.slots if shape else ())]
    return slots + [None] * (count - len(slots))


def _edge(table: Style, above: RowShape | None, below: RowShape | None, count: int) -> Edge:
    present = [(shape, side) for shape, side in ((above, BOTTOM), (below, TOP)) if shape]
    outer = [shape.row.borders[side] for shape, side in present]
    if not above or above.closes_group:
        outer += [shape.group.borders[side] for shape, side in present]
    if len(present) == 1:
        outer.append(table.borders[present[0][1]])
    pairs = zip(_slots(above, count), _slots(below, count), strict=True)
    return tuple(_winner(pair, (BOTTOM, TOP), outer) for pair in pairs)


def _winner(slots: tuple[Slot | None, Slot | None], sides: tuple[int, int], outer: list[Border]) -> Border:
    facing = [(slot, side) for slot, side in zip(slots, sides, strict=True) if slot]
    if not all(slot.sides[side] for slot, side in facing):
        return NO_BORDER
    winner = max([NO_BORDER, *(slot.style.borders[side] for slot, side in facing), *outer], key=strength)
    return winner if winner.width else NO_BORDER
