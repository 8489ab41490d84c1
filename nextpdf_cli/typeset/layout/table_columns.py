"""What a table's columns ask for (CSS Tables 3, 3.8, in the form that Chromium gives it)."""

import math
from collections.abc import Hashable, Sequence
from itertools import compress

from msgspec import Struct

from ..boxes.measures import longest, rounded_up
from ..boxes.model import Box, Widths
from ..boxes.tables import Column, Table
from ..css.style import Style
from ..css.values.lengths import Relative, on_grid
from ..text.shaper import Shaped
from .model import Context
from .plain_rows import Look, looks_of
from .sizes import VERY_WIDE, margin_widths
from .table_borders import RowEdges, collapse
from .table_shares import Want, distribute, distribute_fixed, spread, spread_fixed


class Measures(Struct):
    columns: list[Want]
    # Whether each has spacing after it. One in which no cell begins has none.
    is_spaced: list[bool]
    # For each row, if the borders collapse.
    edges: list[RowEdges]
    # For each row, if it is plain.
    looks: list[Look | None]
    # By `Look.across`, the widest text of each column, in em. Empty for a fixed table.
    widest: dict[Hashable, list[float]]
    is_fixed: bool
    spacing: float
    # With the spacing.
    widths: Widths


def measures_of(context: Context, table: Table) -> Measures:
    """The first call also collapses the table's borders, and sets its `preferred_width`."""
    if not isinstance(table.measures, Measures):
        table.measures = _Measuring(context, table).measure()
    return table.measures


def spacing_of(style: Style, stated: float) -> float:
    """`stated` is one of the two lengths of `border-spacing`."""
    return 0.0 if style.border_collapse == "collapse" else stated


class _Measuring:
    def __init__(self, context: Context, table: Table) -> None:
        style = table.style
        self._context = context
        self._table = table
        # CSS 2, 17.5.2.1: only the first row counts, and none of its content.
        self._is_fixed = style.table_layout == "fixed" and style.width not in (None, "max-content")
        # For each column, what the cells that lie in it alone ask for.
        self._wants: list[Want | None] = [None] * len(table.columns)
        self._spanning: list[Box] = []
        self._widest: dict[Hashable, list[float]] = {}

    def measure(self) -> Measures:
        table, style, is_fixed = self._table, self._table.style, self._is_fixed
        edges = collapse(table) if style.border_collapse == "collapse" else []
        spacing = spacing_of(style, style.border_spacing.x)
        looks = looks_of(table, edges, self._context.quirks)
        self._add_rows(looks)
        columns = [want or Want() for want in self._wants]
        if table.has_column_boxes:
            columns = list(map(self._with_column_box, table.columns, self._wants))
        is_spaced = [True] * len(columns)
        if not (is_fixed or all(self._wants)):
            starts = {cell.column for cell in self._spanning}
            for at, column in enumerate(columns):
                is_spaced[at] = bool(self._wants[at] or at in starts or column.is_fixed or column.share)
        for cell in sorted(self._spanning, key=lambda cell: cell.column_span):
            spanned = [
                columns[at] for at in range(cell.column, cell.column + cell.column_span) if is_spaced[at]
            ]
            spread_over = spread_fixed if is_fixed else spread
            spread_over(self._cell_want(cell), spanned, spacing * (len(spanned) - 1))
        widths = self._sum_up(columns, spacing * (sum(is_spaced) + 1) if columns else 0.0)
        return Measures(columns, is_spaced, edges, looks, self._widest, is_fixed, spacing, widths)

    def _add_rows(self, looks: list[Look | None]) -> None:
        plain: dict[Look, list[Sequence[Shaped]]] = {}
        for at, row in enumerate(self._table.rows[:1] if self._is_fixed else self._table.rows):
            look = looks[at]
            if look is None:
                for cell in row.children:
                    if cell.column_span == 1:
                        self._add(cell.column, self._cell_want(cell))
                    else:
                        self._spanning.append(cell)
            elif look in plain:
                plain[look].append(row.texts)
            else:
                plain[look] = [row.texts]
        alike: dict[Hashable, Look] = {}
        for look, rows in plain.items():
            if (first := alike.setdefault(look.across, look)) is not look:
                plain[first] += rows
        for look in alike.values():
            self._add_plain_rows(look, plain[look])

    def _add_plain_rows(self, look: Look, rows: list[Sequence[Shaped]]) -> None:
        """Of each column's texts, only the widest and the longest word count."""
        widest = []
        for at, texts in enumerate(zip(*rows, strict=True)):
            style, insets = look.styles[at], look.insets[at]
            least = most = 0.0
            for shaped in texts:
                if shaped.width > most:
                    most = shaped.width
                if shaped.longest > least:
                    least = shaped.longest
            if not style.wraps:
                least = most
            elif least == math.inf or not style.breaks_as_usual:
                least = _longest_of(texts, style)
            content = Widths(rounded_up(least * style.font.size), rounded_up(most * style.font.size))
            self._add(at, self._want(style, insets.left + insets.right, content))
            widest.append(most)
        if not self._is_fixed:
            self._widest[look.across] = widest

    def _add(self, column: int, want: Want) -> None:
        if known := self._wants[column]:
            known.absorb(want)
        else:
            self._wants[column] = want

    def _cell_want(self, cell: Box) -> Want:
        insets = cell.insets or cell.insets_of(0.0)
        content = Widths(0.0, 0.0) if self._is_fixed else self._context.content_widths(cell)
        return self._want(cell.style, insets.left + insets.right, content)

    def _want(self, style: Style, across: float, content: Widths) -> Want:
        """3.8.2. `across` is the cell's border and padding."""
        least = 0.0 if self._is_fixed else content.least + across
        if style.has_auto_width:
            return Want(least, content.most + across)
        if self._context.quirks and not (style.wraps or self._is_fixed):
            # Quirks Mode, 3.9: a cell that does not wrap is at least as wide as it states.
            least = max(least, _outer(style.width, style, across) or 0.0)
        want = _stated_want(style, across, least, content.most + across)
        if self._is_fixed and style.box_sizing == "content-box":
            want.beyond_share = across
        return want

    def _with_column_box(self, column: Column, cells: Want | None) -> Want:
        styles = (column.style, column.group.style if column.group else None)
        stated = next((one for one in styles if one and (one.width or one.min_width)), None)
        if stated is None:
            return cells or Want()
        want = _stated_want(stated, 0.0, 0.0, 0.0)
        if cells and not self._is_fixed:
            want.absorb(cells)
        return want

    def _sum_up(self, columns: list[Want], gaps: float) -> Widths:
        """3.9.1. `gaps` is all the spacing."""
        table, is_fixed = self._table, self._is_fixed
        least = most = unshared = 0.0
        # The width at which each column's share is enough for it.
        by_shares = 0.0
        share_left = 1.0
        for column in columns:
            if column.share is not None and not is_fixed:
                column.share = min(column.share, share_left)
                share_left -= column.share
            least += column.most if is_fixed and column.is_fixed and not column.share else column.least
            most += column.most
            if column.share:
                by_shares = max(by_shares, column.most / column.share)
            else:
                unshared += column.most
        if unshared:
            by_shares = max(by_shares, unshared / share_left if share_left > 1e-6 else VERY_WIDE)
        table.preferred_width = min(max(least, most, by_shares), VERY_WIDE) + gaps
        least += gaps
        for caption in table.captions:
            insets = table.insets_of(0.0)
            least = max(least, margin_widths(self._context, caption).least - insets.left - insets.right)
        return Widths(least, max(most + gaps, least))


def _longest_of(texts: Sequence[Shaped], style: Style) -> float:
    """The widest part of any that no line break divides, in em."""
    found = 0.0
    for shaped in texts:
        if shaped.width > found:
            found = max(found, longest(shaped, style.font, style))
    return found


def _outer(size: object, style: Style, across: float) -> float | None:
    """Of the border box, for a size in pixels."""
    if not isinstance(size, float):
        return None
    return max(size, across) if style.box_sizing == "border-box" else size + across


def _stated_want(style: Style, across: float, least: float, most: float) -> Want:
    """`least` and `most` are what it would ask for if its style stated nothing."""
    width = _outer(style.width, style, across)
    if width is not None:
        most = width
    if style.max_width is not None and (ceiling := _outer(style.max_width, style, across)) is not None:
        least, most = min(least, ceiling), min(most, ceiling)
    if style.min_width is not None:
        least = max(least, _outer(style.min_width, style, across) or 0.0)
    share = None
    if isinstance(style.width, Relative) and style.width.is_plain:
        share = style.width.fraction or None
    return Want(least, most if most > least else least, share, width is not None)


def column_widths(measures: Measures, width: float) -> list[float]:
    """For a table whose content box is this wide."""
    spaced = list(compress(measures.columns, measures.is_spaced))
    target = max(width - measures.spacing * (len(spaced) + 1), 0.0)
    shared = distribute_fixed(target, spaced) if measures.is_fixed else distribute(target, spaced)
    found = list(map(on_grid, shared))
    if found and 0 < target - sum(found) < 1:
        # What rounding has left over.
        found[-1] += target - sum(found)
    if len(found) == len(measures.columns):
        return found
    widths = iter(found)
    return [next(widths) if is_spaced else 0.0 for is_spaced in measures.is_spaced]
