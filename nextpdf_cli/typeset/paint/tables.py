"""The backgrounds of a table's rows and columns (CSS 2, 17.5.1), and its plain rows."""

from collections.abc import Container
from itertools import groupby

from msgspec import Struct

from ..boxes.model import Box
from ..css.style import Style
from ..display import Fill, Group, Item, TextRow
from ..geometry import Color, Path, Point, Rect, around, snapped_box
from ..layout.bands import Placed
from ..layout.plain_rows import Look
from ..layout.table import TablePart
from ..layout.table_rows import Grid, RowBand
from .backgrounds import Area
from .decoration import ALL, BACKGROUND, SHADOWS, Decorator
from .shapes import radii_of


class _Cell(Struct):
    # On whole pixels.
    rect: Rect
    style: Style


def _cells(grid: Grid, rows: list[Placed[RowBand]], columns: Container[int], corner: Point) -> list[_Cell]:
    """Those that begin in these rows and columns. `corner` is the table's."""
    x, y = corner
    cells = []
    for row in rows:
        if row.band.look:
            for at, column in enumerate(grid.columns[: len(row.band.row.texts)]):
                if at in columns:
                    rect = Rect(column.left + x, row.y + y, column.right + x, row.y + row.height + y)
                    cells.append(_Cell(rect.snapped(), row.band.look.styles[at]))
        for cell in row.fragments:
            is_shown = cell.children or cell.box.style.empty_cells == "show" or row.band.edges
            if is_shown and cell.box.column in columns:
                rect = snapped_box(cell.x + x, row.y + cell.y + y, cell.width, cell.height)
                cells.append(_Cell(rect, cell.box.style))
    return cells


def _behind_cells(
    items: list[Item], style: Style, whole: Rect, cells: list[_Cell], decorator: Decorator
) -> None:
    """The background is placed in `whole`, and shows only behind the cells, within their round corners."""
    if not (cells and style.has_background and style.visibility == "visible"):
        return
    whole, rects = whole.snapped(), [cell.rect for cell in cells if not cell.style.has_radius]
    covered = sum([(right - left) * (bottom - top) for left, top, right, bottom in rects])
    if len(rects) == len(cells) and covered == whole.width * whole.height and whole.holds(around(rects)):
        decorator.background(items, style, Area(whole))
        return
    drawn, clip = list[Item](), Path()
    for cell in cells:
        clip.box(cell.rect, radii_of(cell.style, cell.rect))
    decorator.background(drawn, style, Area(whole, canvas=clip.bounds()))
    items.append(Group(drawn, clip=clip))


def draw_rows(items: list[Item], box: Box, part: TablePart, corner: Point, decorator: Decorator) -> None:
    """The background and the shadows of a row or a group of rows, whose corner is there."""
    grid, rect = part.grid, part.rect.moved(*corner)
    if box.style.has_background:
        cells = _cells(grid, part.rows, range(len(grid.columns)), Point(corner.x, corner.y - part.rows[0].y))
        _behind_cells(items, box.style, rect, cells, decorator)
    if box.style.box_shadow:
        decorator.draw(items, box, rect.snapped(), 0.0, SHADOWS)


def draw_columns(items: list[Item], part: TablePart, corner: Point, decorator: Decorator) -> None:
    """The groups of columns first, and then the columns."""
    grid, rows = part.grid, part.rows
    columns = list(enumerate(grid.table.columns))
    runs = [
        (group.style, [at for at, _ in run])
        for group, run in groupby(columns, lambda pair: pair[1].group)
        if group
    ]
    runs += [(column.style, [at]) for at, column in columns if column.style]
    for style, indexes in runs:
        if style.has_background and rows:
            extent = grid.extent(indexes[0], len(indexes))
            whole = Rect(extent.left, rows[0].y, extent.right, rows[-1].y + rows[-1].height).moved(*corner)
            _behind_cells(items, style, whole, _cells(grid, rows, indexes, corner), decorator)


class _Stripe(Struct):
    """A background that fills a plain row from top to bottom, from one column to another."""

    first: int
    last: int
    color: Color


class _Painted(Struct, frozen=True):
    """What plain rows of one look draw behind their texts."""

    stripes: list[_Stripe]
    # It has more than backgrounds of one colour.
    is_elaborate: bool


def _new_painted(look: Look, band: RowBand, grid: Grid) -> _Painted:
    row, cells, table = band.row.style, look.styles, grid.table.style
    has_own_borders = not band.edges and any(cell.has_border for cell in cells)
    is_elaborate = has_own_borders or any(
        any(one.background_image) or one.box_shadow or one.has_radius for one in (row, *cells)
    )
    may_join = table.direction == "ltr" and (band.edges or not table.border_spacing.x)
    stripes: list[_Stripe] = []
    for owners in ([row] * len(cells), cells):
        for at, style in enumerate(owners):
            color = style.background_color or style.color
            if may_join and stripes and (stripes[-1].last, stripes[-1].color) == (at - 1, color):
                stripes[-1].last = at
            elif color.alpha:
                stripes.append(_Stripe(at, at, color))
    return _Painted(stripes, is_elaborate)


def draw_plain_backgrounds(
    items: list[Item], rows: list[Placed[RowBand]], grid: Grid, corner: Point, decorator: Decorator
) -> None:
    """`corner` is the table's."""
    x, y = corner
    for row in rows:
        look = row.band.look
        assert look
        if not isinstance(look.painted, _Painted):
            look.painted = _new_painted(look, row.band, grid)
        if look.painted.is_elaborate:
            _draw_elaborate(items, row, grid, Point(x, y + row.y), decorator)
            continue
        for stripe in look.painted.stripes:
            left = (x + grid.columns[stripe.first].left + 0.5) // 1
            right = (x + grid.columns[stripe.last].right + 0.5) // 1
            top, bottom = (y + row.y + 0.5) // 1, (y + row.y + row.height + 0.5) // 1
            items.append(Fill(left, top, right - left, bottom - top, stripe.color))


def _draw_elaborate(
    items: list[Item], row: Placed[RowBand], grid: Grid, corner: Point, decorator: Decorator
) -> None:
    """`corner` is the row's."""
    band, (x, y) = row.band, corner
    assert band.look
    top, bottom = (y + 0.5) // 1, (y + row.height + 0.5) // 1
    columns = grid.columns[: len(band.look.styles)]
    cells = [Rect((x + one.left + 0.5) // 1, top, (x + one.right + 0.5) // 1, bottom) for one in columns]
    whole = cells[0]._replace(right=x + grid.columns[-1].right)
    if band.row.style.has_background:
        _behind_cells(items, band.row.style, whole, list(map(_Cell, cells, band.look.styles)), decorator)
    if band.row.style.box_shadow:
        decorator.draw(items, Box(band.row.style, []), whole.snapped(), 0.0, SHADOWS)
    for style, rect in zip(band.look.styles, cells, strict=True):
        if style.is_decorated:
            decorator.draw(items, Box(style, []), rect, 0.0, BACKGROUND if band.edges else ALL)


def plain_texts(rows: list[Placed[RowBand]], grid: Grid, corner: Point, *, is_repeat: bool) -> list[TextRow]:
    """`corner` is the table's."""
    x, y = corner
    width = max(grid.columns[0].right, grid.columns[-1].right)
    texts = []
    for placed in rows:
        row, look, slots = placed.band.row, placed.band.look, placed.band.slots
        assert look and slots
        contents = None if is_repeat else row.contents
        texts.append(
            TextRow(x, y + placed.y, width, look.height, slots.xs, look.columns, row.texts, contents)
        )
    return texts
