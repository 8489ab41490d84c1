"""Makes a box from its children, adding the anonymous boxes that CSS calls for."""

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter

from nextpdf_cli.errors import HandOver

from ..style.computed import Style
from . import grid
from .model import (
    BLOCK,
    BREAK,
    CELL,
    COLUMN,
    FLEX,
    GROUP,
    IMAGE,
    INLINE,
    ROW,
    TABLE,
    TEXT,
    WRAPPER,
    Box,
    Marks,
    Row,
    Table,
)

_TABLE_PARTS = (GROUP, ROW, CELL, COLUMN)
_ROW_GROUPS = ("table-row-group", "table-header-group", "table-footer-group")
_PART_DISPLAYS = frozenset(
    (*_ROW_GROUPS, "table-row", "table-cell", "table-column", "table-column-group", "table-caption")
)
_display = attrgetter("style.display")
HOLDERS_OF_CELLS = ("table", "table-row", *_ROW_GROUPS)


def assemble(style: Style, children: list[Box]) -> Box:
    return _BY_DISPLAY.get(style.display, block)(style, children)


def block(style: Style, children: list[Box], kind: int = BLOCK) -> Box:
    box = Box(kind, style, children)
    box.inline_level = style.display == "inline-block"
    if len(children) == 1 and children[0].kind == TEXT:
        box.has_lines = True
    elif children:
        _separate_lines(box, _with_tables(style, children))
    return note_breaks(box)


def note_breaks(box: Box) -> Box:
    box.before, box.after = box.style.before, box.style.after
    if box.children and not box.has_lines:
        first, last = box.children[0], box.children[-1]
        if first.before > box.before and (first.style.in_flow or first.style.floated):
            box.before = first.before
        if last.after > box.after and (last.style.in_flow or last.style.floated):
            box.after = last.after
    return box


def _separate_lines(box: Box, children: list[Box]) -> None:
    """A box holds either blocks or lines, so each stretch of inline content gets a block of its own."""
    blocks: list[Box] = []
    line: list[Box] = []
    for child in _without_inner_blocks(children):
        if (
            child.kind == TEXT
            or (child.inline_level and child.style.in_flow)
            or (line and not child.style.in_flow)
        ):
            line.append(child)
            continue
        if line:
            blocks.append(_lines(box.style, line))
            line = []
        blocks.append(child)
    if line and blocks:
        blocks.append(_lines(box.style, line))
    box.children = blocks or line
    if not blocks:
        _note_lines(box)


def _lines(parent: Style, line: list[Box]) -> Box:
    return _note_lines(Box(BLOCK, parent.anonymous(), line))


def _note_lines(box: Box) -> Box:
    box.has_lines = True
    box.has_floats = any(child.style.floated for child in box.children if child.kind != TEXT)
    return box


def _inline(style: Style, children: list[Box]) -> Box:
    box = Box(INLINE, style, children)
    box.inline_level = True
    for child in children:
        if child.kind != TEXT:
            box.holds_blocks |= child.holds_blocks or (not child.inline_level and child.style.in_flow)
            if child.style.floated or _is_part(child):
                raise HandOver("a float or a table part inside an inline element")
    if style.clips or style.transform:
        raise HandOver("overflow or a transform on an inline element")
    return box


def _around_blocks(box: Box) -> list[Box]:
    """An inline box with blocks in it, as inline boxes before, between and after them."""
    style = box.style
    if (
        style.decorated
        or style.layered
        or any((style.margin_left, style.margin_right, style.padding_left, style.padding_right))
    ):
        raise HandOver("a block inside an inline element that has edges, a background or a position")
    parts: list[Box] = []
    inside: list[Box] = []
    for child in (*_without_inner_blocks(box.children), None):
        if child and (child.inline_level or not child.style.in_flow):
            inside.append(child)
            continue
        parts.append(_inline(style, inside))
        parts[-1].marks, inside = box.marks, []
        if child:
            child.marks = child.marks or (box.marks and Marks(link=box.marks.link))
            parts.append(child)
    return parts


def _without_inner_blocks(children: Sequence[Box]) -> Sequence[Box]:
    if not any(map(attrgetter("holds_blocks"), children)):
        return children
    return [
        part for child in children for part in (_around_blocks(child) if child.holds_blocks else (child,))
    ]


def _flex(style: Style, children: list[Box]) -> Box:
    items = []
    for child in _with_tables(style, children):
        if child.kind == TEXT:
            if not child.text.strip(" "):  # type: ignore[attr-defined]
                continue
            child = _lines(style, [child])
        elif child.kind == BREAK or child.style.floated:
            raise HandOver("a float or a line break as a flex item")
        elif child.kind == INLINE:
            marks, child = child.marks, block(child.style, list(child.children))
            child.marks = marks
        child.inline_level, child.is_flex_item = False, child.style.in_flow
        items.append(child)
    return note_breaks(Box(FLEX, style, sorted(items, key=lambda item: item.style.order)))


def _is_part(box: Box) -> bool:
    return box.kind in _TABLE_PARTS or (box.kind == BLOCK and box.style.display == "table-caption")


def _is_space(box: Box) -> bool:
    return box.kind == TEXT and box.text.isspace()  # type: ignore[attr-defined]


def _wrap(
    children: Sequence[Box], belongs: Callable[[Box], bool], wrap: Callable[[list[Box]], Box]
) -> list[Box]:
    """Each stretch of children that do not belong here goes into one anonymous box."""
    result: list[Box] = []
    for fits, stretch in groupby(children, key=belongs):
        boxes = list(stretch)
        if fits:
            result += boxes
        elif not all(map(_is_space, boxes)):
            result.append(wrap(boxes))
    return result


def _with_tables(style: Style, children: list[Box]) -> list[Box]:
    if _PART_DISPLAYS.isdisjoint(map(_display, children)) or not any(map(_is_part, children)):
        return children
    parts = [box for box in children if not _is_space(box)]
    if any(box.inline_level for box in parts):
        raise HandOver("table parts beside text, outside a table")
    return _wrap(parts, lambda box: not _is_part(box), lambda boxes: _table(style.anonymous("table"), boxes))


def _cell(style: Style, children: list[Box]) -> Box:
    return block(style, children, CELL)


def _row(style: Style, children: list[Box]) -> Box:
    row = Row(style)
    row.children = _wrap(
        children, lambda box: box.kind == CELL, lambda boxes: _cell(style.anonymous("table-cell"), boxes)
    )
    row.before, row.after = style.before, style.after
    return row


def _rows(style: Style, children: list[Box], belongs: Callable[[Box], bool]) -> list[Box]:
    return _wrap(children, belongs, lambda boxes: _row(style.anonymous("table-row"), boxes))


def _group(style: Style, children: list[Box]) -> Box:
    if any(child.kind != ROW for child in children):
        children = _rows(style, children, lambda box: box.kind == ROW)
    return note_breaks(Box(GROUP, style, children))


def _column(style: Style, children: list[Box]) -> Box:
    if style.decorated or "hidden" in (border.style for border in style.borders):
        raise HandOver("a border or background on a table column")
    is_group = style.display == "table-column-group"
    return Box(COLUMN, style, [child for child in children if is_group and child.kind == COLUMN])


def _table(style: Style, children: list[Box]) -> Box:
    outer, inner = style.wrapper_and_table()
    table = Table(TABLE, inner)
    children = _rows(style, children, lambda box: _is_part(box) and box.kind != CELL)
    groups = _wrap(
        [child for child in children if child.kind in (GROUP, ROW)],
        lambda box: box.kind == GROUP,
        lambda rows: _group(style.anonymous("table-row-group"), rows),
    )
    for group in groups:
        if group.style.display == "table-header-group":
            table.header = table.header or group
        elif group.style.display == "table-footer-group":
            table.footer = table.footer or group
        if group.style.layered:
            raise HandOver("opacity, overflow or positioning on a table row group")
    bodies = [group for group in groups if group is not table.header and group is not table.footer]
    table.children = [group for group in (table.header, *bodies, table.footer) if group]
    table.columns = _columns([child for child in children if child.kind == COLUMN])
    grid.arrange(table)
    if not table.column_count:
        table.children, table.header, table.footer = (), None, None
    captions = [child for child in children if child.kind in (BLOCK, IMAGE)]
    above = [caption for caption in captions if caption.style.caption_side == "top"]
    below = [caption for caption in captions if caption.style.caption_side == "bottom"]
    return note_breaks(Box(WRAPPER, outer, [*above, note_breaks(table), *below]))


def _columns(boxes: list[Box]) -> list[tuple[Style, Style | None]]:
    """The style of each column, and that of its group."""
    columns: list[tuple[Style, Style | None]] = []
    for box in boxes:
        if box.style.display == "table-column":
            columns += [(box.style, None)] * box.colspan
        elif box.children:
            columns += [(child.style, box.style) for child in box.children for _ in range(child.colspan)]
        else:
            columns += [(box.style.anonymous("table-column"), box.style)] * box.colspan
        if len(columns) > grid.MAX_COLUMNS:
            raise HandOver("a table with over a thousand columns")
    return columns


_BY_DISPLAY: dict[str, Callable[[Style, list[Box]], Box]] = {
    "inline": _inline,
    "flex": _flex,
    "table": _table,
    "table-row": _row,
    "table-cell": _cell,
    **dict.fromkeys(_ROW_GROUPS, _group),
    **dict.fromkeys(("table-column", "table-column-group"), _column),
}
