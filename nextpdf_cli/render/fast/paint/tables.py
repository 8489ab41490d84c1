"""The backgrounds and borders of a table. Rows that are alike share their operators."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from nextpdf_cli.errors import HandOver

from ..boxes.grid import NO_BORDER, Edge, RowPlan, half_width, strength
from ..boxes.model import Table
from ..layout.fragments import Fragment, RowCopy, TableFragment
from ..style.computed import Border, Style
from .decorations import background, border_box, borders
from .shapes import filled, line, rectangle

Strength = tuple[bool, float, int]


def table_decorations(table: TableFragment, dx: float, dy: float) -> str:
    collapsed = table.style.collapsed
    fills, frames = [background(table, dx, dy)], ["" if collapsed else borders(table, dx, dy)]
    dx, dy = dx + table.dx, dy + table.dy
    known: dict[Fragment, tuple[str, str]] = {}
    for group in table.children:
        x, y = dx + group.dx, dy + group.dy
        if group.style.has_background:
            fills.append(_group_background(group, x, y))
        for row in group.children:
            original = row.original if isinstance(row, RowCopy) else row
            if original not in known:
                known[original] = _row_decorations(original, x, collapsed)
            fill, frame = known[original]
            if fill:
                fills.append(f"q 1 0 0 1 0 {-y - row.y:.3f} cm {fill}Q\n")
            if frame:
                frames.append(f"q 1 0 0 1 0 {-y - row.y:.3f} cm {frame}Q\n")
    return "".join(fills + frames) + (_collapsed_borders(table, dx, dy) if collapsed else "")


def _behind_cells(style: Style, cells: Sequence[Fragment], dx: float, dy: float) -> str:
    if style.box_shadow:
        raise HandOver("a box-shadow on a table row or row group")
    if not style.visible or not cells:
        return ""
    first, width = cells[0], cells[-1].x + cells[-1].width - cells[0].x
    area = rectangle(first.x + dx, first.y + dy, width, max(cell.height for cell in cells))
    is_flush = abs(sum(cell.width for cell in cells) - width) < 0.01 and style.background.alpha == 1
    if is_flush and not any(cell.style.radii or cell.box.rowspan > 1 for cell in cells):
        return filled(style.background, area)
    clip = "".join(border_box(cell, dx, dy).path() for cell in cells)
    return f"q {clip}W n {filled(style.background, area)}Q\n"


def _group_background(group: Fragment, dx: float, dy: float) -> str:
    if len(group.children) > 1:
        raise HandOver("a background on a row group of several rows")
    rows = [
        (row.original, row.y - row.original.y) if isinstance(row, RowCopy) else (row, 0.0)
        for row in group.children
    ]
    return "".join(_behind_cells(group.style, row.children, dx, dy + shift) for row, shift in rows)


def _row_decorations(row: Fragment, dx: float, collapsed: bool) -> tuple[str, str]:
    """With the row's top at y = 0."""
    fill = _behind_cells(row.style, row.children, dx, -row.y) if row.style.has_background else ""
    cells = [cell for cell in row.children if cell.style.decorated and not cell.style.layered]
    fill += "".join([background(cell, dx, -row.y) for cell in cells if cell.style.has_background])
    return fill, "" if collapsed else "".join([borders(cell, dx, -row.y) for cell in cells])


def _collapsed_borders(fragment: TableFragment, dx: float, dy: float) -> str:
    table: Table = fragment.box  # type: ignore[assignment]
    rows = [(row, group) for group in fragment.children for row in group.children]
    plans: list[RowPlan] = [row.box.plan for row, _ in rows]  # type: ignore[attr-defined]
    if not any(plan.has_borders for plan in plans):
        return ""
    tops = [row.y + group.dy + dy for row, group in rows]
    tops.append(tops[-1] + rows[-1][0].height)
    # The edge above each row is the bottom of the row before it, but the foot brings its own.
    edges = [plans[0].top, *(plan.bottom for plan in plans)]
    feet = (
        sum(group.box is table.footer for _, group in rows[-len(table.footer.children) :])
        if table.footer
        else 0
    )
    if feet and rows[-feet - 1 :][0][1].box is not table.header:
        edges[-feet - 1] = plans[-feet].top
    for at, is_open in ((0, fragment.open_top), (-1, fragment.open_bottom)):
        edges[at] = () if is_open else edges[at]
    columns = [edge + dx for edge in fragment.column_edges]
    layers: dict[Strength, list[str]] = defaultdict(list)
    known: dict[tuple[object, ...], list[tuple[Strength, str]]] = {}
    for at, (edge, above, below) in enumerate(zip(edges, [None, *plans], [*plans, None], strict=True)):
        height = round(tops[at] - tops[at - 1], 4) if above and above.has_uprights else 0.0
        plain = not (height or (below and below.has_uprights))
        key = (edge,) if plain else (id(edge), id(edges[at - 1]), above, below, height)
        if key not in known:
            known[key] = _by_strength(_band(columns, edge, above, below, height, edges[at - 1]))
        for rank, operators in known[key]:
            layers[rank].append(f"q 1 0 0 1 0 {-tops[at]:.3f} cm {operators}Q\n")
    return "".join(["".join(layers[rank]) for rank in sorted(layers)])


def _by_strength(segments: Iterator[tuple[Border, str]]) -> list[tuple[Strength, str]]:
    layers: dict[Strength, str] = defaultdict(str)
    for border, operators in segments:
        layers[strength(border)] += operators
    return list(layers.items())


def _band(
    columns: list[float],
    edge: Edge,
    above: RowPlan | None,
    below: RowPlan | None,
    height: float,
    top_edge: Edge,
) -> Iterator[tuple[Border, str]]:
    """An edge at y = 0, and the upright borders that come down to it."""
    for at, border in enumerate(above.uprights if above and height else ()):
        if border.width and border.color.alpha:
            over, under = (half_width(one[max(0, at - 1) : at + 1]) for one in (top_edge, edge))
            yield border, line(border, columns[at], -height - over, over + height + under, upright=True)

    def overhang(at: int) -> float:
        return half_width(plan.uprights[at] for plan in (above, below) if plan)

    def joined(at: int) -> tuple[Border, int]:
        return edge[at], 0 if edge[at].style == "solid" and edge[at].color.alpha == 1 else at

    for (border, _), stretch in groupby(range(len(edge)), key=joined):
        covered = list(stretch)
        if border is not NO_BORDER and border.color.alpha:
            start, end = (
                columns[covered[0]] - overhang(covered[0]),
                columns[covered[-1] + 1] + overhang(covered[-1] + 1),
            )
            yield border, line(border, start, 0.0, end - start)
