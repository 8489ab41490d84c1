"""A table on its pages: captions, and rows under a head and above a foot that repeat (CSS Tables 3, 6)."""

from itertools import groupby
from operator import attrgetter
from typing import cast

from msgspec import Struct

from ..boxes.model import Box, Widths
from ..boxes.tables import Table
from ..geometry import Rect, Sides
from .bands import Band, Member, Placed, Start, Taken, take
from .floats import SLACK
from .model import (
    AVOIDED,
    CONTENT,
    LAST_RESORT,
    OWN,
    BandsBreak,
    Break,
    Child,
    Constraints,
    Context,
    Fragment,
    Fragmentainer,
    PlainRows,
)
from .sizes import height_limits, margins_of, relative_shift, used_width
from .table_columns import measures_of
from .table_rows import Grid, RowBand, grid_of

# Chromium's limit: a taller head or foot is shown once.
_MAX_REPEATED_SHARE = 0.25
_is_plain, _group_of = attrgetter("band.is_solid"), attrgetter("band.group")


class TablePart(Struct):
    """What the painter needs of the fragment of a table, a group of rows or a row."""

    grid: Grid
    # The border box, which leaves out the captions.
    rect: Rect
    rows: list[Placed[RowBand]]


class _Plan(Struct):
    """The captions' bands with the rows' between them, placed from the top of the first."""

    grid: Grid
    bands: list[Band]
    # Of the border box.
    top: float
    bottom: float
    height: float
    # The height of the foot that its rows keep room for.
    reserved: float | None = None


def border_box(fragment: Fragment, x: float, y: float) -> Rect:
    """Of any fragment whose corner is there. A table's leaves out its captions, and a row's the spacing."""
    detail = fragment.detail
    return detail.rect.moved(x, y) if isinstance(detail, TablePart) else fragment.rect_at(x, y)


def measure_tables(context: Context, tables: list[Table]) -> None:
    """Call before any layout: it collapses their borders, which changes their insets."""
    for table in reversed(tables):
        context.content_widths(table)


def content_widths(context: Context, box: Box) -> Widths:
    assert isinstance(box, Table)
    return measures_of(context, box).widths


def lay_out(context: Context, box: Box, constraints: Constraints) -> Fragment:
    assert isinstance(box, Table)
    insets, fragmentainer = box.insets_of(constraints.base_width), constraints.fragmentainer
    plan = _plan(context, box, constraints, insets)
    resume = constraints.resume.inside if constraints.resume else None
    assert resume is None or isinstance(resume, BandsBreak)
    bands = plan.bands
    if resume is None and plan.height <= constraints.room and not box.has_forced_break:
        fragmentainer = None
    if fragmentainer:
        taken = _take_page(context, plan, constraints, fragmentainer, resume)
    else:
        start = Start(bands[0].top if bands and not resume else 0.0, False, resume)
        taken = take(context, bands, None, constraints.room, start)
    bottom, token = taken.bottom, taken.token
    if not token:
        bottom += plan.height - (bands[-1].top + bands[-1].height if bands else 0.0)
    part = _part(plan, constraints, taken.placed, insets)
    fragment = Fragment(box, constraints.width, bottom, _children(part, taken.placed), constraints.base_width)
    fragment.detail, fragment.appeal = part, taken.appeal
    fragment.is_first, fragment.is_last = resume is None, token is None
    if part.rows:
        fragment.baseline, fragment.last_baseline = _baseline(part.rows[0]), _baseline(part.rows[-1])
    if token:
        consumed = (constraints.resume.consumed if constraints.resume else 0.0) + bottom
        fragment.resume = Break(token.reason, consumed, 0.0, token)
        # Like any box that is split, it reaches to the end of the page.
        fragment.height = max(bottom, constraints.room)
        if part.rows:
            part.rect = part.rect._replace(bottom=fragment.height)
        if fragmentainer and box.style.break_inside in fragmentainer.avoids and not token.reason.forced:
            fragment.appeal = min(fragment.appeal, AVOIDED)
    elif fragmentainer and not bands and bottom > constraints.room + SLACK:
        fragment.appeal = LAST_RESORT
    return fragment


def _take_page(
    context: Context,
    plan: _Plan,
    constraints: Constraints,
    fragmentainer: Fragmentainer,
    resume: BandsBreak | None,
) -> Taken:
    """The bands that fit, with the head again above them and the foot below."""
    table, bands, spacing = plan.grid.table, plan.bands, plan.grid.spacing
    insets = table.insets_of(constraints.base_width)
    head, foot = _repeated(plan, table.head, fragmentainer), _repeated(plan, table.foot, fragmentainer)
    foot_height = _height(foot) + spacing if foot else 0.0
    _keep_room(plan, head, foot, foot_height, insets)
    y = bands[0].top if bands and not resume else 0.0
    head_again: list[Placed[Band]] = []
    if resume and head and isinstance(bands[resume.band], RowBand) and bands[resume.band].top > head[-1].top:
        y = insets.top if table.style.border_collapse == "collapse" else 0.0
        head_again = _again(head, y)
        y += _height(head) + spacing
    at_top = constraints.at_top and (resume is not None or y <= insets.top + spacing)
    taken = take(context, bands, fragmentainer, constraints.room, Start(y, at_top, resume))
    taken.placed[:0] = head_again
    ends_in_row = taken.placed and isinstance(taken.placed[-1].band, RowBand)
    if taken.token and foot and ends_in_row and bands[taken.token.band].top <= foot[0].top:
        taken.placed += _again(foot, taken.bottom + spacing)
        taken.bottom += foot_height
    return taken


def _plan(context: Context, table: Table, constraints: Constraints, insets: Sides) -> _Plan:
    """It is made once for all the table's fragments."""
    down = insets.top + insets.bottom
    # CSS 2, 17.5.3: a table's height is only the least that it has.
    least = None
    if constraints.sizing is OWN and not table.style.has_auto_height:
        limits = height_limits(table.style, insets, constraints.base_height)
        least = limits.clamp(limits.wanted or 0.0)
    elif constraints.sizing not in (OWN, CONTENT):
        least = constraints.height
    key = (table, constraints.width, constraints.base_width, least)
    if isinstance(known := context.memo.get(key), _Plan):
        return known
    above: list[Band] = []
    below: list[Band] = []
    for caption in table.captions:
        side = above if caption.style.caption_side == "top" else below
        side.append(_caption(context, caption, constraints.width))
    if least and constraints.sizing is not OWN:
        least -= sum(band.height for band in (*above, *below))
    grid = grid_of(context, table, constraints.width, insets, least and least - down)
    top = _stack(above, 0.0)
    for band in grid.bands:
        band.top += top + insets.top + grid.spacing
    last = grid.bands[-1].top + grid.bands[-1].height + grid.spacing if grid.bands else top + insets.top
    bottom = max(last + insets.bottom, top + (least or 0.0))
    if above and grid.bands:
        grid.bands[0].before = "avoid"
    plan = context.memo[key] = _Plan(grid, [*above, *grid.bands, *below], top, bottom, _stack(below, bottom))
    return plan


def _caption(context: Context, box: Box, width: float) -> Band:
    margins = margins_of(box.style, width)
    available = width - margins.left - margins.right
    constraints = Constraints(used_width(context, box, available, width, None, shrinks=False), width)
    fragment = context.whole(box, constraints)
    x = margins.left + (max(available - fragment.width, 0.0) / 2 if box.style.margin_left is None else 0.0)
    member = Member(fragment.at(x, margins.top), constraints, below=margins.bottom)
    return Band(0.0, margins.top + fragment.height + margins.bottom, [member], page_name=box.first_page)


def _stack(bands: list[Band], y: float) -> float:
    """Puts them one below the other, and gives their end."""
    for band in bands:
        band.top = y
        y += band.height
    return y


def _height(bands: list[RowBand]) -> float:
    return bands[-1].top + bands[-1].height - bands[0].top


def _repeated(plan: _Plan, group: Box | None, fragmentainer: Fragmentainer) -> list[RowBand]:
    """The rows of a head or a foot, if they are to be shown on every page."""
    if not (group and group.children and group.style.break_inside in fragmentainer.avoids):
        return []
    rows, count = plan.grid.bands, len(group.children)
    bands = rows[:count] if group is plan.grid.table.head else rows[-count:]
    fits = _height(bands) <= fragmentainer.height * _MAX_REPEATED_SHARE
    return bands if fits and count < len(rows) and not group.has_forced_break else []


def _keep_room(
    plan: _Plan, head: list[RowBand], foot: list[RowBand], foot_height: float, insets: Sides
) -> None:
    """Below each row for the foot, and below the last for the table's border."""
    rows = plan.grid.bands
    if not rows or plan.reserved == foot_height:
        return
    plan.reserved = foot_height
    for band in rows:
        band.reserve = foot_height
    for band in foot or rows[-1:]:
        band.reserve = plan.grid.spacing + insets.bottom
    # Neither is left alone on a page.
    after_head = rows[len(head) : len(head) + 1] if head else []
    for band in (*after_head, *foot[:1]):
        band.before = "avoid" if band.before == "auto" else band.before


def _again(bands: list[RowBand], y: float) -> list[Placed[Band]]:
    again: list[Placed[Band]] = []
    for band in bands:
        fragments = [member.fragment for member in band.members]
        again.append(Placed(band, y + band.top - bands[0].top, band.height, fragments, is_repeat=True))
    return again


def _part(plan: _Plan, constraints: Constraints, placed: list[Placed[Band]], insets: Sides) -> TablePart:
    grid = plan.grid
    if grid.table.captions:
        placed = [one for one in placed if isinstance(one.band, RowBand)]
    rows = cast("list[Placed[RowBand]]", placed)
    top = plan.top if constraints.resume is None else 0.0
    if rows:
        end = rows[-1].y + rows[-1].height + grid.spacing + insets.bottom
        if (last := rows[-1].band) is grid.bands[-1]:
            # What a stated height has left over.
            end += plan.bottom - (last.top + last.height + grid.spacing + insets.bottom)
    else:
        end = top if grid.bands else plan.bottom
    return TablePart(grid, Rect(0.0, top, constraints.width, end), rows)


def _children(part: TablePart, placed: list[Placed[Band]]) -> list[Child]:
    """The groups of rows, between the captions above and those below."""
    width = part.rect.right
    groups = [_group(part.grid, group, list(rows), width) for group, rows in groupby(part.rows, _group_of)]
    children: list[Child] = []
    for one in placed if part.grid.table.captions else ():
        if isinstance(one.band, RowBand):
            children += groups
            groups = []
        else:
            children += [caption.at(caption.x, caption.y + one.y) for caption in one.fragments]
    return [*children, *groups]


def _baseline(row: Placed[RowBand]) -> float:
    """CSS 2, 17.5.3: if no cell is aligned to one, the bottom of the cells' content boxes."""
    if row.band.baseline:
        return row.y + row.band.baseline
    ends = [cell.height - cell.box.insets_of(cell.base_width).bottom for cell in row.fragments]
    return row.y + max(ends, default=row.height)


def _group(grid: Grid, group: Box, rows: list[Placed[RowBand]], width: float) -> Fragment:
    """Its x is the table's, like that of its rows, so that cells keep their columns' places."""
    top = rows[0].y
    children: list[Child] = []
    at = 0
    for is_plain, run in groupby(rows, _is_plain):
        alike = list(run)
        if is_plain:
            children.append(PlainRows(at, at + len(alike)))
        else:
            children += [_row(grid, row, top, width) for row in alike]
        at += len(alike)
    height = rows[-1].y + rows[-1].height - top
    fragment = Fragment(group, width, height, children, width)
    fragment.y = top
    fragment.is_repeat = rows[0].is_repeat
    fragment.detail = TablePart(grid, _span(grid, height), rows)
    if group.style.position == "relative":
        fragment.shift = relative_shift(group.style, width, None)
    return fragment


def _row(grid: Grid, placed: Placed[RowBand], group_top: float, width: float) -> Fragment:
    row = placed.band.row
    fragment = Fragment(row, width, placed.height, list(placed.fragments), width)
    fragment.y = placed.y - group_top
    fragment.is_first, fragment.is_last = placed.is_first, placed.is_last
    fragment.detail = TablePart(grid, _span(grid, placed.height), [placed])
    if row.style.position == "relative":
        fragment.shift = relative_shift(row.style, width, None)
    return fragment


def _span(grid: Grid, height: float) -> Rect:
    """From the first column to the last."""
    if not grid.columns:
        return Rect(0.0, 0.0, 0.0, height)
    extent = grid.extent(0, len(grid.columns))
    return Rect(extent.left, 0.0, extent.right, height)
