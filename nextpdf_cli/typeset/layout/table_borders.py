"""Collapsed borders: which one wins on each edge of a table's grid (CSS 2, 17.6.2.1)."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import Struct, field

from ..boxes.tables import Row, Table
from ..css.style import Border, Style
from ..geometry import TRANSPARENT, Sides

TOP, RIGHT, BOTTOM, LEFT = range(4)
NO_BORDER = Border(0.0, "none", TRANSPARENT)
# From the weakest.
_STYLES = ("none", "inset", "groove", "outset", "ridge", "dotted", "dashed", "solid", "double")
STYLE_RANKS = {name: at for at, name in enumerate(_STYLES)}
# For each style of table: how many sets of columns are remembered, and how many rows' worth for each.
_MAX_COLLAPSERS = 8
_MAX_REMEMBERED = 1000


class _Slot(NamedTuple):
    """A place of the grid, and the style of the cell that covers it."""

    style: Style | None = None
    # The cell began in an earlier column, or an earlier row.
    from_before: bool = False
    from_above: bool = False


class _Shape(Struct, frozen=True, eq=False):
    """All of a row that its borders depend on. Rows that look alike share one."""

    row: Style
    group: Style
    slots: tuple[_Slot, ...]


class RowEdges(Struct, frozen=True, eq=False):
    """Columns run in the table's direction."""

    above: tuple[Border, ...]
    below: tuple[Border, ...]
    # One more than there are columns.
    upright: tuple[Border, ...]
    # Half of the widest border on each side of the row, where its start is the left.
    outer: Sides
    is_visible: bool
    # What is worked out from these edges: cells' borders, a plain row's look, and what is painted.
    memo: dict[Any, Any] = field(default_factory=dict)


def _winner(candidates: Iterable[tuple[Style | None, int]]) -> Border:
    """Of equals, the first wins."""
    best = NO_BORDER
    for style, side in candidates:
        if style is not None:
            border = style.borders[side]
            if border.style == "hidden":
                return NO_BORDER
            if border.width and _strength(border) > _strength(best):
                best = border
    return best


def _strength(border: Border) -> tuple[float, int]:
    return border.width, STYLE_RANKS[border.style]


def _widest(borders: tuple[Border, ...]) -> float:
    return max(border.width for border in borders)


# A row between the one above and the one below; and whether it is the first of its group, and the last.
_InContext = tuple[_Shape | None, _Shape | None, _Shape | None, bool, bool]


class _Collapser:
    """It is kept with the table's style, so each pair of rows is compared once for all documents."""

    def __init__(self, table: Table) -> None:
        self._table = table.style
        self._columns = [column.style for column in table.columns]
        self._groups = [column.group.style if column.group else None for column in table.columns]
        self._group_starts = [
            not at or one.group is not table.columns[at - 1].group for at, one in enumerate(table.columns)
        ]
        self._start, self._end = (RIGHT, LEFT) if table.style.direction == "rtl" else (LEFT, RIGHT)
        self.shapes: dict[object, _Shape] = {}
        self.edges: dict[_InContext, RowEdges] = {}

    def new_edges(self, key: _InContext) -> RowEdges:
        above, shape, below, is_first, is_last = key
        assert shape
        top, bottom = self._across(above, shape, is_first), self._across(shape, below, is_last)
        upright = self._upright(shape)
        outer = Sides(_widest(top), upright[-1].width, _widest(bottom), upright[0].width).scaled(0.5)
        is_visible = any(border.width and border.color.alpha for border in (*top, *bottom, *upright))
        found = self.edges[key] = RowEdges(top, bottom, upright, outer, is_visible)
        return found

    def _across(self, above: _Shape | None, below: _Shape | None, divides_groups: bool) -> tuple[Border, ...]:
        """The line between two rows. Candidates run from the cell out to the table."""
        sides = [(shape, side) for shape, side in ((above, BOTTOM), (below, TOP)) if shape]
        shared = [(shape.row, side) for shape, side in sides]
        if divides_groups:
            shared += [(shape.group, side) for shape, side in sides]
        edges = []
        for at in range(len(self._columns)):
            candidates = [*((shape.slots[at].style, side) for shape, side in sides), *shared]
            if len(sides) == 1:
                outer_side = BOTTOM if above else TOP
                candidates += [
                    (one, outer_side) for one in (self._columns[at], self._groups[at], self._table)
                ]
            edges.append(NO_BORDER if below and below.slots[at].from_above else _winner(candidates))
        return tuple(edges)

    def _upright(self, shape: _Shape) -> tuple[Border, ...]:
        count, edges = len(self._columns), []
        for line in range(count + 1):
            neighbours = ((line - 1, self._end), (line, self._start))
            sides = [(at, side) for at, side in neighbours if 0 <= at < count]
            outer_side = self._end if line else self._start
            candidates = [(shape.slots[at].style, side) for at, side in sides]
            if len(sides) == 1:
                candidates += [(shape.row, outer_side), (shape.group, outer_side)]
            candidates += [(self._columns[at], side) for at, side in sides]
            if line == count or self._group_starts[line]:
                candidates += [(self._groups[at], side) for at, side in sides]
            if len(sides) == 1:
                candidates.append((self._table, outer_side))
            edges.append(NO_BORDER if line < count and shape.slots[line].from_before else _winner(candidates))
        return tuple(edges)


def _shapes(table: Table, known: dict[object, _Shape]) -> list[_Shape]:
    count, shapes = len(table.columns), []
    # For each column that a cell from above reaches into: that cell's slot, and the last row that it does.
    hanging: dict[int, tuple[_Slot, int]] = {}
    for at, row in enumerate(table.rows):
        group = table.row_groups[at].style
        key: object
        slots = None
        if row.pattern:
            key = (row.pattern, group)
        elif not hanging and all(cell.column_span == cell.row_span == 1 for cell in row.children):
            # Its cells' styles then say all, and need not be put in slots to be looked up.
            key = (row.style, group, *[cell.style for cell in row.children])
        else:
            slots = _slots(row, at, count, hanging)
            key = (row.style, group, *slots)
        shape = known.get(key)
        if shape is None:
            shape = known[key] = _Shape(row.style, group, slots or _slots(row, at, count, hanging))
        shapes.append(shape)
    return shapes


def _slots(row: Row, at: int, count: int, hanging: dict[int, tuple[_Slot, int]]) -> tuple[_Slot, ...]:
    """Also adds to `hanging` the cells that reach below this row."""
    slots = [_Slot()] * count
    for column, (slot, last) in hanging.items():
        if last >= at:
            slots[column] = slot
    if row.pattern:
        slots[: len(row.pattern.styles)] = map(_Slot, row.pattern.styles)
        return tuple(slots)
    for cell in row.children:
        for column in range(cell.column, cell.column + cell.column_span):
            slots[column] = _Slot(cell.style, from_before=column > cell.column)
            if cell.row_span > 1:
                hanging[column] = (slots[column]._replace(from_above=True), at + cell.row_span - 1)
    return tuple(slots)


def _collapser_of(table: Table) -> _Collapser:
    key: object = len(table.columns)
    if table.has_column_boxes:
        # Whether a group begins at a column matters too, since two groups may have one style.
        groups = [None, *(column.group for column in table.columns)]
        key = tuple(
            (column.style, column.group and column.group.style, column.group is before)
            for column, before in zip(table.columns, groups, strict=False)
        )
    known: dict[object, _Collapser] = table.style.memo.setdefault(_Collapser, {})
    collapser = known.get(key)
    if collapser is None or len(collapser.edges) + len(collapser.shapes) > _MAX_REMEMBERED:
        if len(known) >= _MAX_COLLAPSERS:
            known.clear()
        collapser = known[key] = _Collapser(table)
    return collapser


def collapse(table: Table) -> list[RowEdges]:
    """Each row's edges. Also gives the table and its cells the halves of those that lie within them."""
    rows = table.rows
    if not (rows and table.columns):
        table.border = table.insets = table.style.border.scaled(0.5)
        return []
    collapser = _collapser_of(table)
    # Each has None before the first row and after the last.
    shapes = [None, *_shapes(table, collapser.shapes), None]
    groups = [None, *table.row_groups, None]
    edges = []
    for at in range(1, len(rows) + 1):
        group = groups[at]
        key = (
            shapes[at - 1],
            shapes[at],
            shapes[at + 1],
            groups[at - 1] is not group,
            groups[at + 1] is not group,
        )
        edges.append(collapser.edges.get(key) or collapser.new_edges(key))
    rtl = table.style.direction == "rtl"
    for at, row in enumerate(rows):
        if not row.pattern:
            give_borders(row, edges, at, rtl)
    # CSS Tables 3, 3.7.1.1: the table's own border is half of the widest on each side.
    start = end = 0.0
    for one in set(edges):
        if one.outer.left > start or one.outer.right > end:
            start, end = max(start, one.outer.left), max(end, one.outer.right)
    top, bottom = edges[0].outer.top, edges[-1].outer.bottom
    table.border = table.insets = Sides(top, start, bottom, end) if rtl else Sides(top, end, bottom, start)
    return edges


def cell_border(edges: list[RowEdges], first: int, last: int, rtl: bool) -> Sides:
    """For a cell over these rows' edges, from one column up to another."""
    top = _widest(edges[0].above[first:last]) / 2
    bottom = _widest(edges[-1].below[first:last]) / 2
    start, end = (max(one.upright[line].width for one in edges) / 2 for line in (first, last))
    return Sides(top, start, bottom, end) if rtl else Sides(top, end, bottom, start)


def give_borders(row: Row, edges: list[RowEdges], at: int, rtl: bool) -> None:
    """`at` is the row's index."""
    memo = edges[at].memo
    for cell in row.cells:
        key = (cell.style, cell.column, cell.column_span)
        known = memo.get(key) if cell.row_span == 1 else None
        if known is None:
            border = cell_border(
                edges[at : at + cell.row_span], cell.column, cell.column + cell.column_span, rtl
            )
            known = (border, cell.style.insets and border + cell.style.padding(0.0))
            if cell.row_span == 1:
                memo[key] = known
        cell.border, cell.insets = known
