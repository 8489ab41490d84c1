"""Shares a width among a table's columns (CSS Tables 3, 3.9.3, in the form that Chromium gives it)."""

from operator import add, sub

from msgspec import Struct


class Want(Struct):
    """What a cell or a column asks for."""

    least: float = 0.0
    most: float = 0.0
    # Of the table's width.
    share: float | None = None
    # It has a width of its own.
    is_fixed: bool = False
    # In a fixed table, a share is of the content box.
    beyond_share: float = 0.0

    def absorb(self, other: "Want") -> None:
        """3.8.2: a stated width counts before any that comes from content."""
        if other.least > self.least:
            self.least = other.least
        if other.is_fixed > self.is_fixed or (other.is_fixed == self.is_fixed and other.most > self.most):
            self.most, self.is_fixed = other.most, other.is_fixed
        if self.least > self.most:
            self.most = self.least
        if other.share is not None and other.share > (self.share or 0.0):
            self.share, self.beyond_share = other.share, other.beyond_share


def spread(cell: Want, columns: list[Want], spacing: float) -> None:
    """3.8.3: adds what a cell asks for to the columns that it spans. `spacing` lies between them."""
    unshared = [column for column in columns if column.share is None]
    surplus = (cell.share or 0.0) - sum([column.share or 0.0 for column in columns])
    if surplus > 0:
        shares = _in_proportion(surplus, [column.most for column in unshared])
        for column, share in zip(unshared, shares, strict=True):
            column.share = share
    leasts = distribute(max(cell.least - spacing, 0.0), columns)
    for column, width in zip(columns, leasts, strict=True):
        column.least = max(column.least, width)
    mosts = distribute(max(cell.most - spacing, 0.0), columns, may_widen_fixed=cell.is_fixed)
    for column, width in zip(columns, mosts, strict=True):
        column.most = max(column.most, column.least, width)


def spread_fixed(cell: Want, columns: list[Want], spacing: float) -> None:
    """The same for `table-layout: fixed`, where each column that states nothing gets an equal part."""
    for column in columns:
        if not (column.is_fixed or column.share):
            column.most = max(cell.most - spacing, 0.0) / len(columns)
            column.is_fixed = cell.is_fixed
            column.share = cell.share and cell.share / len(columns)


def _in_proportion(amount: float, weights: list[float]) -> list[float]:
    total = sum(weights)
    return [amount * weight / total if total else amount / len(weights) for weight in weights]


def distribute(target: float, columns: list[Want], *, may_widen_fixed: bool = True) -> list[float]:
    """Between the two of four guesses that lie around the target, or beyond the last."""
    # Each guess gives more than the one before: to percentages, then to stated widths, and then to all.
    narrowest, by_shares, by_widths, widest = [], [], [], []
    for column in columns:
        least = (
            max(column.share * target + column.beyond_share, column.least) if column.share else column.least
        )
        most = least if column.share is not None or least > column.most else column.most
        narrowest.append(column.least)
        by_shares.append(least)
        by_widths.append(most if column.is_fixed else least)
        widest.append(most)
    if sum(widest) < target:
        return _with_excess(target - sum(widest), widest, columns, may_widen_fixed)
    under = narrowest
    for over in (by_shares, by_widths, widest):
        if sum(over) >= target:
            break
        under = over
    more = _in_proportion(max(target - sum(under), 0.0), list(map(sub, over, under)))
    return list(map(add, under, more))


def _with_excess(
    excess: float, widths: list[float], columns: list[Want], may_widen_fixed: bool
) -> list[float]:
    """3.9.3.2: it goes to the columns that state no width; or else to those in pixels, or in percent."""
    takers = [at for at, one in enumerate(columns) if one.share is None and not one.is_fixed]
    if not takers and may_widen_fixed:
        takers = [at for at, one in enumerate(columns) if one.share is None]
    takers = takers or [at for at, one in enumerate(columns) if one.share is not None]
    more = _in_proportion(excess, [columns[at].share or columns[at].most for at in takers])
    for taker, at in enumerate(takers):
        widths[at] += more[taker]
    return widths


def distribute_fixed(target: float, columns: list[Want]) -> list[float]:
    """For `table-layout: fixed`. Stated widths grow only if no column is left to take the rest."""
    fixed = [at for at, one in enumerate(columns) if one.is_fixed and not one.share and one.most]
    shared = [at for at, one in enumerate(columns) if one.share]
    automatic = [at for at, one in enumerate(columns) if not (one.is_fixed or one.share)]
    widths = [0.0] * len(columns)
    for at, column in enumerate(columns):
        if column.share:
            widths[at] = column.share * target + column.beyond_share
        elif column.is_fixed:
            widths[at] = column.most

    def total(indexes: list[int]) -> float:
        return sum([widths[at] for at in indexes])

    def scale(indexes: list[int], to: float) -> None:
        scaled = _in_proportion(max(to, 0.0), [widths[at] for at in indexes])
        for at, width in zip(indexes, scaled, strict=True):
            widths[at] = width

    if not automatic and total(fixed) < target - total(shared):
        scale(fixed, target - total(shared))
    if not automatic or total(shared) > target - total(fixed):
        scale(shared, target - total(fixed))
    if automatic or not (fixed or shared):
        scale(automatic or list(range(len(columns))), target - sum(widths))
    return widths
