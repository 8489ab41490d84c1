"""One table row: its cells side by side, aligned down, and split if the page ends in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from nextpdf_cli.errors import HandOver

from ..boxes.grid import BOTTOM, TOP, cells_of
from ..boxes.model import CELL, ROW, Box, Row
from ..style.computed import AVOID, Style
from ..style.values import MAX_LENGTH_PX, Percent
from . import block
from .fragments import EPSILON, Area, Flow, Fragment, Gap, Token
from .sizes import sizes_of

MAX_SAMPLES = 64


@dataclass
class Grid:
    """A table's columns on this page."""

    starts: Sequence[float]
    ends: Sequence[float]
    width: float
    height: float | None
    # How far the rest of a split cell keeps clear of the border below the table's head.
    head_border: float = 0.0
    originals: "dict[object, Original]" = field(default_factory=dict)


class RowPlacer:
    """Places the rows of one group, and keeps the cells that span rows until they end."""

    def __init__(self, flow: Flow, grid: Grid, bottom: float) -> None:
        self._flow, self._grid, self._bottom = flow, grid, bottom
        self._ending: dict[int, list[tuple[Fragment, float]]] = {}

    def place(self, row: Row, index: int, y: float, resume: Token | None, page_is_empty: bool) -> Fragment:
        """A split row's token holds, in place of a child, the token of each cell that goes on."""
        grid = self._grid
        if row.style.layered:
            raise HandOver("opacity, overflow or positioning on a table row")
        fragment = Fragment(ROW, row, grid.starts[0], y, grid.ends[-1] - grid.starts[0], 0.0)
        cells, rests = [], {}
        for at, box in enumerate(cells_of(row)):
            token = resume and resume[1].get(at, (len(box.children), None))
            cell, slack = self._cell(box, y + (grid.head_border if token else 0.0), token, page_is_empty)
            if cell.resume is not None:
                rests[at] = cell.resume
            cells.append(cell)
            self._ending.setdefault(index + box.rowspan - 1, []).append((cell, slack))
        if rests:
            fragment.resume = (0, rests)
            if not page_is_empty and AVOID in (row.style.inside, *(cell.style.inside for cell in cells)):
                return fragment  # With no cells, which sends the whole row to the next page.
            for cell in cells:
                cell.height -= cell.insets[BOTTOM]
                block.cut_off(cell, BOTTOM)
        fragment.children = cells
        self._align_baselines(fragment)
        self._set_height(fragment, self._ending.pop(index, []))
        return fragment

    def _cell(self, box: Box, y: float, token: Token | None, page_is_empty: bool) -> tuple[Fragment, float]:
        """The cell, and how much of its height its `height` adds."""
        grid = self._grid
        sizes = sizes_of(box.style, grid.width, grid.height, box.borders)
        if box.style.layered and box.borders and any(box.borders):
            raise HandOver("opacity, overflow or positioning on a cell with collapsed borders")
        x, end = grid.starts[box.column], grid.ends[box.column + box.colspan - 1]
        inner = Area(x + sizes.left, end - x - sizes.sides, None, self._bottom)
        cell = block.fill(self._flow, box, sizes, inner, y, 0.0, Gap(), token, page_is_empty)
        if cell is None:
            cell = Fragment(CELL, box, x, y, end - x, sizes.ends)
            cell.borders, cell.insets, cell.resume = sizes.borders, sizes.insets, token or (0, None)
        slack = 0.0
        if sizes.height is not None:
            slack = max(0.0, sizes.height - cell.height + cell.insets[TOP] + cell.insets[BOTTOM])
            cell.height += slack
        return cell, slack

    @staticmethod
    def _align_baselines(row: Fragment) -> None:
        cells = [
            cell for cell in row.children if cell.style.vertical_align not in ("top", "middle", "bottom")
        ]
        if len(cells) < 2:
            found = cells[0].find_baseline() if cells else None
            row.baseline = None if found is None else found - row.y
            return
        depths = []
        for cell in cells:
            found = cell.find_baseline(in_rows=True)
            depths.append(cell.height - cell.insets[BOTTOM] if found is None else found - cell.y)
        row.baseline = max(depths)
        for cell, depth in zip(cells, depths, strict=True):
            cell.dy += row.baseline - depth
            cell.height += row.baseline - depth

    def _set_height(self, row: Fragment, ending: list[tuple[Fragment, float]]) -> None:
        if not ending:
            return
        stated = sizes_of(row.style, self._grid.width, self._grid.height).height
        if stated is None:
            row.height = max(0.0, max([cell.y + cell.height for cell, _ in ending]) - row.y)
        else:
            row.height = max(stated, *(cell.height for cell, _ in ending))
        for cell, slack in ending:
            extra = row.y + row.height - cell.y - cell.height
            cell.height += extra
            if cell.style.vertical_align in ("middle", "bottom"):
                cell.dy += (extra + slack) / (2 if cell.style.vertical_align == "middle" else 1)


class Original(NamedTuple):
    """What the rows of one kind are copies of, if each of their texts fits its room on one line."""

    row: Fragment
    rooms: list[float]


def original_of(flow: Flow, grid: Grid, row: Row, filled: tuple[bool, ...]) -> Original:
    """`filled` says which cells have text. All but the columns' places is kept between documents."""
    samples = row.plan.samples
    sample: Fragment | None = samples.get(filled) or samples.get((filled, grid.width, grid.height))
    if sample is None:
        if len(samples) > MAX_SAMPLES:
            samples.clear()
        is_fluid = any(map(_has_percent, (row.style, *row.cell_styles)))
        sample = samples[(filled, grid.width, grid.height) if is_fluid else filled] = _sample(
            flow, grid, row, filled
        )
    cells = []
    for model, start, end in zip(sample.children, grid.starts, grid.ends, strict=False):
        cell = Fragment(CELL, model.box, start, 0.0, end - start, model.height)
        cell.borders, cell.insets, cell.dy, cell.children = (
            model.borders,
            model.insets,
            model.dy,
            model.children,
        )
        cells.append(cell)
    placed = Fragment(ROW, sample.box, grid.starts[0], 0.0, grid.ends[-1] - grid.starts[0], sample.height)
    placed.children, placed.baseline = cells, sample.baseline
    return Original(placed, [cell.width - cell.insets[1] - cell.insets[3] + EPSILON for cell in cells])


def _has_percent(style: Style) -> bool:
    paddings = (style.padding_top, style.padding_right, style.padding_bottom, style.padding_left)
    return Percent in map(type, (*paddings, style.height, style.min_height, style.max_height))


def _sample(flow: Flow, grid: Grid, like: Row, filled: tuple[bool, ...]) -> Fragment:
    """A row of the same kind with one character for each text, laid out in the general way."""
    row = Row(like.style)
    row.plan, row.cell_styles, row.texts = (
        like.plan,
        like.cell_styles,
        [text[:1] for text in like.texts or ()],
    )
    wide = Grid([0.0] * len(filled), [MAX_LENGTH_PX] * len(filled), grid.width, grid.height)
    return RowPlacer(flow, wide, inf).place(row, 0, 0.0, None, False)
