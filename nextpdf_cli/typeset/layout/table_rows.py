"""A table's rows and cells, as if there were no pages (CSS Tables 3, 3.10)."""

from collections.abc import Hashable
from operator import attrgetter, le

from msgspec import Struct

from ..boxes.model import Box
from ..boxes.tables import Row, Table
from ..css.style import Style
from ..css.values.lengths import Relative
from ..geometry import Sides
from .bands import Band, Member, strongest
from .lowering import lower
from .model import CONTENT, GIVEN, GIVEN_INDEFINITE, Constraints, Context, Fragment
from .plain_rows import DOWN, ColumnEdges, Look, TextSlots, slots_of, stated_height
from .table_borders import RowEdges, give_borders
from .table_columns import Measures, column_widths, measures_of, spacing_of

_width = attrgetter("width")


class RowBand(Band, kw_only=True):
    row: Row
    group: Box
    # Set if the table's borders collapse.
    edges: RowEdges | None
    # From its top; 0 if no cell is aligned to one.
    baseline: float = 0.0
    # These two are set if it takes the short way, and then it is solid.
    look: Look | None = None
    slots: TextSlots | None = None

    def styles(self) -> list[Style]:
        """The row's, and those of its cells that end in it."""
        row = self.row
        if row.pattern:
            return [row.style, *row.pattern.styles]
        return [row.style, *(cell.style for cell in row.children if cell.row_span == 1)]


class Grid(Struct):
    """Places are from the table's border box."""

    table: Table
    columns: list[ColumnEdges]
    bands: list[RowBand]
    spacing: float

    def extent(self, first: int, count: int) -> ColumnEdges:
        """Of some columns together, in whichever direction they run."""
        if count == 1:
            return self.columns[first]
        ends = (self.columns[first], self.columns[first + count - 1])
        return ColumnEdges(min(ends[0].left, ends[1].left), max(ends[0].right, ends[1].right))


class _Rows:
    def __init__(
        self, context: Context, table: Table, measures: Measures, width: float, insets: Sides
    ) -> None:
        style = table.style
        self._context = context
        self._table = table
        self._measures = measures
        self._rtl = style.direction == "rtl"
        self._width = width - insets.left - insets.right
        columns = []
        # From the edge at which the columns begin.
        x = (insets.right if self._rtl else insets.left) + measures.spacing
        for at, size in enumerate(column_widths(measures, self._width)):
            if not measures.is_spaced[at]:
                x -= measures.spacing
            columns.append(
                ColumnEdges(width - x - size, width - x) if self._rtl else ColumnEdges(x, x + size)
            )
            x += size + measures.spacing
        self.grid = Grid(table, columns, [], spacing_of(style, style.border_spacing.y))
        # Each with the index of its first row.
        self._spanning: list[tuple[int, Fragment]] = []

    def measure(self) -> None:
        """Gives each row the height that its cells need."""
        table, measures, bands = self._table, self._measures, self.grid.bands
        # By look, and by `Look.across`.
        known: dict[Hashable, TextSlots] = {}
        for at, row in enumerate(table.rows):
            band = RowBand(
                0.0, 0.0, [], inside=row.style.break_inside, page_name=row.style.page_name,
                row=row, group=table.row_groups[at], edges=measures.edges[at] if measures.edges else None,
            )  # fmt: skip
            bands.append(band)
            look = measures.looks[at]
            if look is not None and row.text_count:
                slots = known.get(look)
                if slots is None:
                    slots = known.get(look.across) or slots_of(
                        look, self.grid.columns, measures.widest.get(look.across)
                    )
                    known[look] = known[look.across] = slots
                if slots.all_fit or all(map(le, map(_width, row.texts), slots.rooms)):
                    band.height, band.baseline = look.height, look.baseline
                    band.look, band.slots = look, slots
                    band.is_solid = True
                    continue
            self._measure_row(at)
        for at, content in sorted(self._spanning, key=lambda pair: pair[1].box.row_span):
            spanned = bands[at : at + content.box.row_span]
            needed = self._needed(content, bands[at].baseline) - self.grid.spacing * (len(spanned) - 1)
            self._grow(at, len(spanned), needed - sum(band.height for band in spanned), is_for_cell=True)

    def _measure_row(self, at: int) -> None:
        """Lays out each cell's content. The members hold it as it is, until `place` stretches them."""
        band, context = self.grid.bands[at], self._context
        row = band.row
        if row.pattern and band.edges:
            give_borders(row, self._measures.edges, at, self._rtl)
        baseline = 0.0
        for cell in row.cells:
            style, extent = cell.style, self.grid.extent(cell.column, cell.column_span)
            base_height = style.height if cell.uses_height and isinstance(style.height, float) else None
            constraints = Constraints(extent.right - extent.left, self._width, base_height, CONTENT)
            if cell.children or (cell.paragraph and cell.paragraph.has_boxes):
                content = context.whole(cell, constraints).at(extent.left, 0.0)
            else:
                # Nothing is nested in it, so there is nothing to gain by remembering it.
                content = context.lay_out(cell, constraints)
                content.x = extent.left
            band.members.append(Member(content, constraints, cell.row_span - 1, 0.0, True))
            if style.vertical_align not in DOWN and content.children:
                baseline = max(baseline, _baseline(content))
        height = row.style.height if isinstance(row.style.height, float) else 0.0
        for member in band.members:
            if member.reach:
                self._spanning.append((at, member.fragment))
            elif (needed := self._needed(member.fragment, baseline)) > height:
                height = needed
        band.height, band.baseline = height, baseline
        band.has_forced_break = row.has_forced_break
        band.is_solid = False
        band.look = None

    def _needed(self, content: Fragment, baseline: float) -> float:
        """The height that a cell needs, once its content is on the row's baseline."""
        style, height = content.box.style, content.height
        if baseline and style.vertical_align not in DOWN and content.children:
            height += baseline - _baseline(content)
        if style.height is None:
            return height
        return max(height, stated_height(style, content.box.insets_of(self._width), self._context.quirks))

    def _grow(self, first: int, count: int, by: float, *, is_for_cell: bool = False) -> None:
        """Shares more height among rows: first among those that state none, by their heights."""
        if by <= 0 or not count:
            return
        bands = self.grid.bands
        rows = range(first, first + count)
        free = [at for at in rows if all(style.height is None for style in bands[at].styles())]
        takers = [at for at in free if bands[at].height] or (free[-1:] if is_for_cell else free) or list(rows)
        total = sum(bands[at].height for at in takers)
        for at in takers:
            height = bands[at].height
            if bands[at].is_solid:
                self._measure_row(at)
            bands[at].height = height + (by * height / total if total else by / len(takers))

    def share_height(self, height: float | None) -> None:
        """Gives groups their stated heights, and then the table's to its bodies."""
        bands, spacing, at = self.grid.bands, self.grid.spacing, 0
        spans: dict[Box, range] = {}
        for group in self._table.groups:
            rows = spans[group] = range(at, at + len(group.children))
            at = rows.stop
            if isinstance(group.style.height, float):
                has = sum(bands[one].height + spacing for one in rows)
                self._grow(rows.start, len(rows), group.style.height - has + spacing)
        if height is None:
            return
        excess = height - sum(band.height + spacing for band in bands) - spacing
        for at, band in enumerate(bands):
            # Percentages are served first, as far as the excess goes.
            row = band.row
            styles = [row.style, *(row.pattern.styles if row.pattern else (cell.style for cell in row.cells))]
            shares = [one.height.of(height) for one in styles if isinstance(one.height, Relative)]
            more = min(max(shares, default=0.0) - band.height, excess)
            self._grow(at, 1, more)
            excess -= max(more, 0.0)
        bodies = [
            rows
            for group, rows in spans.items()
            if rows and group not in (self._table.head, self._table.foot)
        ]
        rows = range(bodies[0].start, bodies[-1].stop) if bodies else range(len(bands))
        self._grow(rows.start, len(rows), excess)

    def place(self) -> None:
        """Gives each row its top and its breaks, and each cell its height."""
        bands, spacing, y = self.grid.bands, self.grid.spacing, 0.0
        above: RowBand | None = None
        for band in bands:
            band.top = y
            y += band.height + spacing
            row, group = band.row, band.group
            if above and above.group is not group:
                values = [
                    row.break_before,
                    above.row.break_after,
                    group.break_before,
                    above.group.break_after,
                ]
                band.before = strongest(values)
            elif above and (row.break_before != "auto" or above.row.break_after != "auto"):
                band.before = strongest([row.break_before, above.row.break_after])
            elif above:
                band.before = group.style.break_inside
            if group.style.break_inside != "auto":
                band.inside = group.style.break_inside
            above = band
        for at, band in enumerate(bands):
            for member in band.members:
                last = bands[at + member.reach]
                self._stretch(member, band, last.top + last.height - band.top)

    def _stretch(self, member: Member, band: RowBand, height: float) -> None:
        """Makes a cell this tall, and aligns its content within it (CSS 2, 17.5.3)."""
        fragment, constraints = member.fragment, member.constraints
        cell, style, natural = fragment.box, fragment.box.style, fragment.height
        # CSS Tables 3, 3.10.2: percentages in it are of its height only if something states that.
        is_definite = (
            self._table.style.height is not None
            or isinstance(style.height, float)
            or isinstance(band.row.style.height, float)
        )
        constraints.base_height = None
        constraints.sizing = GIVEN if is_definite else GIVEN_INDEFINITE
        constraints.height = height
        if style.turns or (cell.uses_height and is_definite):
            fragment = member.fragment = self._context.whole(cell, constraints).at(fragment.x, 0.0)
            if style.turns:
                # Its lines run down the row, so `vertical-align` must not move them.
                return
            ends = [one.y + one.height for one in fragment.children if isinstance(one, Fragment)]
            natural = max([natural, *(end + cell.insets_of(self._width).bottom for end in ends)])
        share = DOWN.get(style.vertical_align)
        if share is None:
            if fragment.children:
                lower(fragment, band.baseline - _baseline(fragment))
        elif share and height > natural:
            lower(fragment, (height - natural) * share)
        fragment.height = height


def _baseline(content: Fragment) -> float:
    """CSS 2, 17.5.3: without a line, the bottom of its content."""
    if content.baseline is not None:
        return content.baseline
    return content.height - content.box.insets_of(content.base_width).bottom


def grid_of(context: Context, table: Table, width: float, insets: Sides, height: float | None) -> Grid:
    """`height` is the least for its content box."""
    rows = _Rows(context, table, measures_of(context, table), width, insets)
    rows.measure()
    if height is not None or any(group.style.height for group in table.groups):
        rows.share_height(height)
    rows.place()
    return rows.grid
