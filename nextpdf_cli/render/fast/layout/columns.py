"""The widths of a table's columns (CSS Tables 3, section 3.9)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from nextpdf_cli.errors import HandOver

from ..boxes.grid import RowPlan, cells_of
from ..boxes.model import Box, Row, Table
from ..style.computed import Style
from ..style.values import Percent
from . import intrinsic
from .fragments import EPSILON
from .sizes import Sizes, optional, sizes_of


@dataclass
class Measures:
    """Unless `exact`, the narrowest widths are only bounds from above, which are quicker to find."""

    exact: bool
    mins: list[float]
    maxes: list[float]
    shares: list[float]
    constrained: list[bool]
    occupied: list[bool]
    spacing: float = 0.0
    table_min: float = 0.0
    table_max: float = 0.0

    def add(self, column: int, style: Style, narrowest: float, widest: float) -> None:
        self.mins[column] = max(self.mins[column], narrowest)
        self.maxes[column] = max(self.maxes[column], widest)
        if style.width is not None or style.min_width is not None:
            self.shares[column] = max(self.shares[column], _share(style))
            self.constrained[column] |= intrinsic.fixed(style.width) is not None


def spacing_of(style: Style) -> tuple[float, float]:
    return (0.0, 0.0) if style.collapsed else style.border_spacing


def _share(style: Style) -> float:
    least, wanted, most = (
        length.share if isinstance(length, Percent) and not length.plus else default
        for length, default in ((style.min_width, 0.0), (style.width, 0.0), (style.max_width, inf))
    )
    return max(least, min(wanted, most))


def _rows(table: Table) -> Iterable[Row]:
    return [row for group in table.children for row in group.children]  # type: ignore[misc]


def measure(table: Table, *, exact: bool = True) -> Measures:
    known: Measures | None = table.measures
    if known and (known.exact or not exact):
        return known
    count = table.column_count
    plain: dict[RowPlan, list[Row]] = defaultdict(list)
    cells: list[Box] = []
    for row in _rows(table):
        if row.texts is None:
            cells += row.children
        else:
            plain[row.plan].append(row)
    spanning = [cell for cell in cells if cell.colspan > 1]
    exact = exact or bool(spanning)
    measures = Measures(exact, [0.0] * count, [0.0] * count, [0.0] * count, [False] * count, [False] * count)
    for column, styles in enumerate(table.columns[:count]):
        for style in filter(None, styles):
            width = intrinsic.clamp(style, intrinsic.fixed(style.width) or 0.0)
            measures.add(column, style, width, width)
    for cell in cells:
        measures.occupied[cell.column] = True
        if cell.colspan == 1:
            widest = intrinsic.outer_width(cell, False)
            narrowest = intrinsic.outer_width(cell, True) if exact or not cell.style.wraps else widest
            measures.add(cell.column, cell.style, narrowest, max(narrowest, widest))
    for plan, rows in plain.items():
        _measure_plain(measures, plan, rows)
    _spread_spanning(measures, spanning, spacing_of(table.style)[0])
    _total(measures, table)
    table.measures = measures
    return measures


def _measure_plain(measures: Measures, plan: RowPlan, rows: list[Row]) -> None:
    by_column = zip(*[row.text_widths for row in rows], strict=True)
    edges = plan.samples.get("edges") or plan.samples.setdefault(
        "edges", _plain_edges(plan, rows[0].cell_styles)
    )
    mins, maxes = measures.mins, measures.maxes
    for column, (style, widths) in enumerate(zip(rows[0].cell_styles, by_column, strict=True)):
        measures.occupied[column] = True
        if edges[column] is not None and not measures.exact:
            outer = max(widths) + edges[column]
            if outer > mins[column]:
                mins[column], maxes[column] = outer, max(outer, maxes[column])
            continue
        borders = plan.cell_borders(column, 1)
        stated = None if style.width is None else intrinsic.stated_width(style, borders)
        narrowest = widest = max(widths)
        if style.wraps and (measures.exact or stated is not None):
            narrowest = 0.0
            for row, width in zip(rows, widths, strict=True):
                if width > narrowest and row.texts:
                    narrowest = max(narrowest, intrinsic.narrowest_text(style, row.texts[column]))
        widest = widest if stated is None else max(stated, narrowest)
        outer = intrinsic.with_edges(style, intrinsic.clamp(style, widest), borders)
        least = (
            outer
            if narrowest == widest
            else intrinsic.with_edges(style, intrinsic.clamp(style, narrowest), borders)
        )
        measures.add(column, style, least, outer)


def _plain_edges(plan: RowPlan, styles: Sequence[Style]) -> list[float | None]:
    """For each cell that is as wide as its text and its edges, the width of those."""
    edges: list[float | None] = []
    for column, style in enumerate(styles):
        is_free = (style.width, style.min_width, style.max_width) == (None, None, inf)
        is_free = is_free and Percent not in (type(style.padding_left), type(style.padding_right))
        edges.append(intrinsic.with_edges(style, 0.0, plan.cell_borders(column, 1)) if is_free else None)
    return edges


def _spread_spanning(measures: Measures, cells: list[Box], spacing: float) -> None:
    for span in sorted({cell.colspan for cell in cells}):
        shares = list(measures.shares)
        for cell in (cell for cell in cells if cell.colspan == span):
            covered = range(cell.column, cell.column + span)
            missing = _share(cell.style) - sum(measures.shares[column] for column in covered)
            free = [column for column in covered if not measures.shares[column]]
            total = sum(measures.maxes[column] for column in free)
            for column in free:
                weight = measures.maxes[column] / total if total else 1 / len(free)
                shares[column] = max(shares[column], missing * weight)
        measures.shares = shares
    if any(measures.shares):
        measures.shares = [
            min(share, 100 - sum(measures.shares[:at])) for at, share in enumerate(measures.shares)
        ]
    for cell in cells:
        covered = range(cell.column, cell.column + cell.colspan)
        narrowest = intrinsic.outer_width(cell, True)
        wanted = (narrowest, max(narrowest, intrinsic.outer_width(cell, False)))
        for widths, width in zip((measures.mins, measures.maxes), wanted, strict=True):
            excess = width - sum(widths[column] for column in covered) - spacing * (cell.colspan - 1)
            if excess > 0:
                _distribute(measures, widths, excess, covered)


def _total(measures: Measures, table: Table) -> None:
    style = table.style
    if table.column_count:
        measures.spacing = spacing_of(style)[0] * (1 + sum(measures.occupied))
    narrowest = measures.spacing + sum(measures.mins)
    widest = measures.spacing + (_widest_by_shares(measures) if any(measures.shares) else sum(measures.maxes))
    stated = intrinsic.fixed(style.width)
    measures.table_min = max(narrowest, intrinsic.clamp(style, narrowest if stated is None else stated))
    measures.table_max = max(widest, intrinsic.clamp(style, widest if stated is None else stated))


def _widest_by_shares(measures: Measures) -> float:
    """The width at which each column's share of it is enough for its content."""
    pairs = list(zip(measures.maxes, measures.shares, strict=True))
    demands = [sum(measures.maxes), *(width * 100 / share for width, share in pairs if share)]
    rest, rest_share = sum(width for width, share in pairs if not share), 100 - sum(measures.shares)
    if rest:
        demands.append(rest * 100 / rest_share if rest_share else inf)
    return max(demands)


def _distribute(measures: Measures, widths: list[float], excess: float, among: Sequence[int]) -> None:
    """The first of these groups of columns that has any member takes all the excess, by weight."""
    maxes, shares = measures.maxes, measures.shares
    unshared = [column for column in among if not shares[column]]
    free = [column for column in unshared if not measures.constrained[column]]
    weights = (
        {column: maxes[column] for column in free if maxes[column] > 0}
        or dict.fromkeys(free, 1.0)
        or {column: maxes[column] for column in unshared if maxes[column] > 0}
        or {column: shares[column] for column in among if shares[column] > 0 and maxes[column] > 0}
        or dict.fromkeys(among, 1.0)
    )
    total = sum(weights.values())
    for column, weight in weights.items():
        widths[column] += excess * weight / total


def column_widths(table: Table, sizes: Sizes, available: float) -> tuple[float, list[float]]:
    """The width of the table's content, and of each column. `available` is without the margins."""
    if table.style.table_layout == "fixed" and sizes.width is not None:
        return _fixed(table, sizes.width)
    for exact in (False, True):
        measures = measure(table, exact=exact)
        width = min(available - sizes.sides, measures.table_max) if sizes.width is None else sizes.width
        room = max(width, measures.table_min) - measures.spacing
        wanted = sum(measures.maxes)
        if (
            0 < wanted <= room
            and width >= measures.table_min
            and not any((*measures.shares, *measures.constrained))
        ):
            return room + measures.spacing, [widest * room / wanted for widest in measures.maxes]
        roomy = all(
            share * room / 100 >= least
            for share, least in zip(measures.shares, measures.mins, strict=True)
            if share
        )
        guesses = _guesses(measures, room)
        if measures.exact or (roomy and width >= measures.table_min and sum(guesses[-1]) <= room + EPSILON):
            break
    return room + measures.spacing, _automatic(measures, guesses, room)


def _guesses(measures: Measures, room: float) -> list[list[float]]:
    """Four ever wider sets of widths: the least; then shares met; then stated widths too; then all wishes."""
    mins, maxes, shares = measures.mins, measures.maxes, measures.shares
    shared = [max(share * room / 100, least) for share, least in zip(shares, mins, strict=True)]
    columns = list(zip(shared, maxes, shares, measures.constrained, strict=True))
    stated = [most if constrained and not share else least for least, most, share, constrained in columns]
    return [mins, shared, stated, [least if share else most for least, most, share, _ in columns]]


def _automatic(measures: Measures, guesses: list[list[float]], room: float) -> list[float]:
    if sum(guesses[-1]) <= room + EPSILON:
        widths = guesses[-1]
        _distribute(measures, widths, room - sum(widths), range(len(widths)))
        return widths
    upper = next(at for at, guess in enumerate(guesses) if sum(guess) > room + EPSILON)
    low, high = guesses[upper - 1], guesses[upper]
    part = (room - sum(low)) / (sum(high) - sum(low))
    return [narrow + (wide - narrow) * part for narrow, wide in zip(low, high, strict=True)]


def _fixed(table: Table, width: float) -> tuple[float, list[float]]:
    rows = table.children[0].children if table.children else ()
    first = cells_of(rows[0]) if rows and isinstance(rows[0], Row) else ()
    stated = [optional(style.width, width) for style, _ in table.columns]
    stated += [None] * (sum(cell.colspan for cell in first) - len(stated))
    if len(stated) < table.column_count:
        raise HandOver("a fixed table with more cells in a row than it has columns")
    spacing = spacing_of(table.style)[0]
    for cell in first:
        sizes = sizes_of(cell.style, width, None, cell.borders)
        covered = range(cell.column, cell.column + cell.colspan)
        free = [column for column in covered if stated[column] is None]
        if sizes.width is not None:
            rest = sizes.width + sizes.sides - spacing * (cell.colspan - 1)
            rest -= sum(stated[column] or 0.0 for column in covered)
            for column in free:
                stated[column] = rest / len(free)
    spare = width - spacing * (len(stated) + 1) - sum(filter(None, stated))
    if spare <= 0 or not stated:
        return width - min(spare, 0.0), [column or 0.0 for column in stated]
    if None in stated:
        return width, [spare / stated.count(None) if column is None else column for column in stated]
    return width, [(column or 0.0) + spare / len(stated) for column in stated]
