"""The short way for table rows whose cells each hold one line of text.

All that does not depend on the texts or on the columns' widths is worked out once, for all documents.
"""

from collections.abc import Hashable
from operator import le

from msgspec import Struct

from ..boxes.tables import Pattern, Table
from ..css.style import Style
from ..display import Column
from ..geometry import Sides
from .floats import SLACK
from .table_borders import RowEdges, cell_border

# How far down in its cell content lies, for the values of `vertical-align` that use no baseline.
DOWN: dict[object, float] = {"top": 0.0, "middle": 0.5, "bottom": 1.0}
_PULL = {"left": 0.0, "justify": 0.0, "center": 0.5, "right": 1.0}


class ColumnEdges(Struct):
    """Of a column, or of several."""

    left: float
    right: float


class Look(Struct, eq=False):
    """Plain rows with the same styles and borders."""

    styles: tuple[Style, ...]
    insets: list[Sides]
    height: float
    baseline: float
    columns: tuple[Column, ...]
    # Looks that differ only up and down, or in colour, have the same, and are measured together.
    across: Hashable
    # Left to the painter.
    painted: object = None


class TextSlots(Struct, eq=False):
    """Where rows of one look have their texts in one table."""

    xs: list[float]
    # The widest text that each cell holds on one line, in em.
    rooms: list[float]
    # Every such row is known to fit, so none need be tried.
    all_fit: bool = False


def stated_height(style: Style, insets: Sides, quirks: bool) -> float:
    """Of a cell's border box."""
    if not isinstance(style.height, float):
        return 0.0
    # Quirks Mode, 3.13.
    return style.height + (0.0 if quirks or style.box_sizing == "border-box" else insets.top + insets.bottom)


def looks_of(table: Table, edges: list[RowEdges], quirks: bool) -> list[Look | None]:
    """One for each row, and None unless that is plain. `edges` is empty unless the borders collapse."""
    rtl = table.style.direction == "rtl"
    looks: list[Look | None] = []
    for at, row in enumerate(table.rows):
        pattern = row.pattern
        if pattern is None:
            looks.append(None)
        elif edges:
            memo = edges[at].memo
            if pattern not in memo:
                memo[pattern] = _new_look(pattern, row.style, edges[at], rtl, quirks)
            looks.append(memo[pattern])
        else:
            if not isinstance(pattern.look, Look):
                pattern.look = _new_look(pattern, row.style, None, rtl, quirks)
            looks.append(pattern.look)
    return looks


def _new_look(pattern: Pattern, row: Style, edges: RowEdges | None, rtl: bool, quirks: bool) -> Look:
    """The same heights and baselines as `table_rows.py` gives to cells of one line."""
    styles = pattern.styles
    all_insets = [
        (cell_border([edges], at, at + 1, rtl) if edges else style.border) + style.padding(0.0)
        for at, style in enumerate(styles)
    ]
    cells = list(zip(styles, all_insets, strict=True))
    on_baseline = [insets.top + one.line.above for one, insets in cells if one.vertical_align not in DOWN]
    baseline = max(on_baseline, default=0.0)
    height = row.height if isinstance(row.height, float) else 0.0
    for style, insets in cells:
        above = insets.top + style.line.above if style.vertical_align in DOWN else baseline
        height = max(height, above + style.line.below + insets.bottom, stated_height(style, insets, quirks))
    columns = []
    for style, insets in cells:
        free = height - insets.top - insets.bottom - sum(style.line)
        share = DOWN.get(style.vertical_align)
        own = baseline if share is None else insets.top + free * share + style.line.above
        pull = _PULL[style.last_line_align] * style.font.size
        columns.append(Column(pull, own, style.font, style.text_color))
    across = tuple(_across(style, insets) for style, insets in cells)
    baseline = baseline or height - min(insets.bottom for insets in all_insets)
    return Look(styles, all_insets, height, baseline, tuple(columns), across)


def _across(style: Style, insets: Sides) -> Hashable:
    if not (style.has_auto_width and style.breaks_as_usual):
        return style, insets.left, insets.right
    return style.font, style.wraps, style.last_line_align, insets.left, insets.right


def slots_of(look: Look, columns: list[ColumnEdges], widest: list[float] | None) -> TextSlots:
    """`widest` has the widest text of each column in such rows, if that is known."""
    xs, rooms = [], []
    for at, style in enumerate(look.styles):
        insets, column, size = look.insets[at], columns[at], style.font.size
        room = column.right - column.left - insets.left - insets.right
        xs.append(column.left + insets.left + room * _PULL[style.last_line_align])
        rooms.append((room + SLACK) / size if size else 0.0)
    return TextSlots(xs, rooms, widest is not None and all(map(le, widest, rooms)))
