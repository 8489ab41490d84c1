"""A table's rows and cells on their grid, with the parts that were left out (CSS Tables 3, 2.2 and 3.3)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, compress, groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field

from ..css.compute import anonymous
from ..css.hints import integer
from ..css.style import Style
from ..display import Content
from ..faults import Refused
from ..text.shaper import Shaped
from .model import FORCED_BREAKS, TABLE, Box, Kind, Paragraph, TextItem
from .summary import sum_up

GROUPS = ("table-row-group", "table-header-group", "table-footer-group")
PARTS = frozenset((*GROUPS, "table-row", "table-cell", "table-caption", "table-column", "table-column-group"))
_BESIDE_ROWS = ("table-caption", "table-column")
# HTML's limits.
_MAX_COLUMN_SPAN, _MAX_ROW_SPAN = 1000, 65534
_MAX_COLUMNS = 10_000
_display = attrgetter("style.display")


class Pattern(Struct, eq=False):
    """The cells of a plain row, which hold only text. Rows that are styled alike share one."""

    styles: tuple[Style, ...]
    # Which cells are <th>.
    headers: tuple[bool, ...]
    # Left to layout, for a table whose borders do not collapse.
    look: object = None


class Row(Box, eq=False):
    # These are for a plain row, which has no children until its cells are asked for.
    pattern: Pattern | None = None
    texts: Sequence[Shaped] = ()
    # Of those that are not empty.
    text_count: int = 0
    contents: list[Content] | None = None

    @property
    def cells(self) -> list[Box]:
        if self.pattern and not self.children:
            self.children = [self._plain_cell(self.pattern, column) for column in range(len(self.texts))]
        return self.children

    def _plain_cell(self, pattern: Pattern, column: int) -> Box:
        style, text = pattern.styles[column], self.texts[column].text
        cell = Box(style, [], None, "th" if pattern.headers[column] else "td")
        cell.column = column
        if text:
            item = TextItem(style, text)
            item.content = self.contents[column] if self.contents else None
            cell.paragraph = Paragraph(style, [item], style.has_plain_lines)
        return cell


class Column(NamedTuple):
    style: Style | None = None
    group: Box | None = None


_NO_COLUMN = Column()


class Table(Box, eq=False):
    """`assemble` fills it in."""

    kind: Kind = TABLE
    # The head first and the foot last, wherever they were written.
    groups: list[Box] = field(default_factory=list)
    head: Box | None = None
    foot: Box | None = None
    rows: list[Row] = field(default_factory=list)
    # The group of each row.
    row_groups: list[Box] = field(default_factory=list)
    captions: list[Box] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    has_column_boxes: bool = False
    # Left to layout: what its columns ask for, and the width at which each has its share.
    measures: object = None
    preferred_width: float = 0.0


def around_parts(parts: list[Box], parent: Style) -> Box:
    """The anonymous table for parts that are in none."""
    display = "inline-table" if parent.display == "inline" else "table"
    return assemble(Table(anonymous(parent, display), parts))


def assemble(table: Table) -> Table:
    """Puts a table's children in order, and gives each cell its place."""
    _sort_parts(table)
    count = 0
    for group in table.groups:
        rows = [
            row
            for row in _wrapped(group, group.children, ("table-row",), Row)
            if isinstance(row, Row) and row.style.visibility != "collapse"
        ]
        count = max(count, _place_cells(rows))
        group.children = list(rows)
        table.rows += rows
        table.row_groups += [group] * len(rows)
        sum_up(group)
    # A column beyond the cells counts only if it has a width.
    while len(table.columns) > count and not (table.columns[-1].style and table.columns[-1].style.width):
        table.columns.pop()
    if count > _MAX_COLUMNS:
        raise Refused(f"a table has more than the limit of {_MAX_COLUMNS:,} columns")
    table.columns += [_NO_COLUMN] * (count - len(table.columns))
    if table.has_column_boxes:
        _drop_collapsed_columns(table)
    table.children = table.captions + table.groups
    sum_up(table)
    return table


def _sort_parts(table: Table) -> None:
    parts = table.children
    if not _are_all(parts, GROUPS):
        table.captions = [part for part in parts if part.style.display == "table-caption"]
        table.columns = list(_columns(parts))
        table.has_column_boxes = bool(table.columns)
        others = [part for part in parts if not part.style.display.startswith(_BESIDE_ROWS)]
        parts = _wrapped(table, others, GROUPS, Box)
    # CSS 2, 17.2: a second head or foot is a body.
    for group in parts:
        if group.style.display == "table-header-group" and not table.head:
            table.head = group
            table.groups.insert(0, group)
        elif group.style.display == "table-footer-group" and not table.foot:
            table.foot = group
        else:
            table.groups.append(group)
    if table.foot:
        table.groups.append(table.foot)


def _drop_collapsed_columns(table: Table) -> None:
    """CSS 2, 17.5.5."""
    styles = [one.style or (one.group and one.group.style) for one in table.columns]
    shown = [not style or style.visibility != "collapse" for style in styles]
    if all(shown):
        return
    starts = list(accumulate(shown, initial=0))
    for row in table.rows:
        for cell in row.cells:
            first, end = starts[cell.column], starts[cell.column + cell.column_span]
            cell.column, cell.column_span = first, end - first
        row.children = [cell for cell in row.cells if cell.column_span]
        row.pattern = None
    table.columns = list(compress(table.columns, shown))


def _are_all(boxes: list[Box], displays: tuple[str, ...]) -> bool:
    return set(map(_display, boxes)).issubset(displays)


def _wrapped(
    parent: Box, children: list[Box], proper: tuple[str, ...], make: Callable[[Style, list[Box]], Box]
) -> list[Box]:
    """The children, with each run of those that do not belong there in one that does."""
    if _are_all(children, proper):
        return children
    found: list[Box] = []
    for belongs, run in groupby(children, lambda child: child.style.display in proper):
        boxes = list(run)
        found += boxes if belongs else [make(anonymous(parent.style, proper[0]), boxes)]
    return found


def _columns(parts: list[Box]) -> Iterator[Column]:
    for part in parts:
        if part.style.display == "table-column":
            yield from [Column(part.style)] * _span(part, "span", _MAX_COLUMN_SPAN)
        elif part.style.display == "table-column-group":
            columns = [child for child in part.children if child.style.display == "table-column"]
            for column in columns:
                yield from [Column(column.style, part)] * _span(column, "span", _MAX_COLUMN_SPAN)
            if not columns:
                yield from [Column(None, part)] * _span(part, "span", _MAX_COLUMN_SPAN)


def _span(box: Box, name: str, most: int) -> int:
    if box.node is None or box.name not in ("td", "th", "col", "colgroup"):
        return 1
    span = integer(box.node.attributes.get(name), 1)
    return most if span == 0 and name == "rowspan" else min(max(span, 1), most)


def _place_cells(rows: list[Row]) -> int:
    """Gives each cell its column, and returns how many there are."""
    # For each column that a cell from above reaches into, the last row that it does.
    taken: dict[int, int] = {}
    count = 0
    for at, row in enumerate(rows):
        if taken:
            taken = {column: last for column, last in taken.items() if last >= at}
        if row.pattern and not taken:
            if len(row.texts) > count:
                count = len(row.texts)
            continue
        row.children = _wrapped(row, row.cells, ("table-cell",), _anonymous_cell)
        row.pattern = None
        column = 0
        for cell in row.children:
            while column in taken:
                column += 1
            cell.column = column
            if cell.node is not None and (attributes := cell.node.attributes):
                if "colspan" in attributes:
                    cell.column_span = _span(cell, "colspan", _MAX_COLUMN_SPAN)
                if "rowspan" in attributes:
                    cell.row_span = min(_span(cell, "rowspan", _MAX_ROW_SPAN), len(rows) - at)
                    taken |= dict.fromkeys(range(column, column + cell.column_span), at + cell.row_span - 1)
            column += cell.column_span
        count = max(count, column)
        _sum_up_row(row)
    return count


def _sum_up_row(row: Row) -> None:
    style = row.style
    row.break_before, row.break_after = style.break_before, style.break_after
    row.first_page = row.last_page = style.page_name
    for cell in row.children:
        if cell.has_forced_break:
            row.has_forced_break = True
        if cell.break_before in FORCED_BREAKS:
            row.break_before = cell.break_before
        if cell.break_after in FORCED_BREAKS:
            row.break_after = cell.break_after


def _anonymous_cell(style: Style, children: list[Box]) -> Box:
    boxes: list[Box] = []
    for is_part, run in groupby(children, lambda child: child.style.display in PARTS):
        alike = list(run)
        boxes += [around_parts(alike, style)] if is_part else alike
    return sum_up(Box(style, boxes))
