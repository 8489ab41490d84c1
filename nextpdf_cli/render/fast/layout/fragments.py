"""What layout produces, and the state that it carries down a page."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

from nextpdf_cli.errors import HandOver

from ..boxes.model import ROW, TEXT, Box, Text
from ..style.computed import Style, Widths

# Besides the kinds of box: a line, a row that repeats another, and the place of a box that left the flow.
LINE, ROW_COPY, PLACEHOLDER = range(20, 23)
EPSILON = 1e-6
NO_WIDTHS: Widths = (0.0, 0.0, 0.0, 0.0)
# A child's index, and where to go on inside it. None is the beginning.
Token = tuple[int, Any]


class Gap:
    """Vertical margins that touch, and so collapse into one."""

    __slots__ = ("least", "most", "used")

    def __init__(self) -> None:
        self.most = self.least = 0.0
        self.used = False

    def add(self, margin: float) -> None:
        self.used = True
        if margin > self.most:
            self.most = margin
        elif margin < self.least:
            self.least = margin

    def size(self, margin: float = 0.0) -> float:
        if margin >= 0:
            return (margin if margin > self.most else self.most) + self.least
        return self.most + min(self.least, margin)


class Fragment:
    """The part of a box that is on one page or line. `x`, `y`, `width` and `height` are its border box."""

    children: "Sequence[Fragment]" = ()
    # Added to the places of all descendants, which makes moving a fragment cheap.
    dx = dy = 0.0
    margin_top = margin_right = margin_bottom = margin_left = 0.0
    borders = NO_WIDTHS
    # Border and padding together.
    insets = NO_WIDTHS
    # The sides at which the box goes on elsewhere.
    cut: tuple[int, ...] = ()
    # Its box's place among the parent's children, and where that box goes on.
    index = 0
    resume: Token | None = None
    forces_break = False
    # The margins that are still open below it, and whether those above it reach through.
    gap: Gap | None = None
    collapses_through = cleared = False
    # What its limits, its floats or a page break added to its height. Absolute boxes inside ignore it.
    growth = 0.0
    # A float's containing block, in which the rest of it goes on.
    area: "Area"
    # From its top; and, on a line, how far it reaches from its own baseline.
    baseline: float | None = None
    above = below = 0.0

    def __init__(self, kind: int, box: Box, x: float, y: float, width: float, height: float) -> None:
        self.kind = kind
        self.box = box
        self.style: Style = box.style
        self.x = x
        self.y = y
        self.width = width
        self.height = height

    def move(self, dx: float, dy: float) -> None:
        self.x += dx
        self.y += dy
        self.dx += dx
        self.dy += dy

    def with_children(self, children: "Sequence[Fragment]") -> Self:
        twin = copy(self)
        twin.children = children
        return twin

    @property
    def outer_width(self) -> float:
        return self.margin_left + self.width + self.margin_right

    @property
    def outer_height(self) -> float:
        return self.margin_top + self.height + self.margin_bottom

    def descendants(self, dx: float = 0.0, dy: float = 0.0) -> "Iterator[tuple[Fragment, float, float]]":
        """Each one, with what must be added to its place."""
        dx, dy = dx + self.dx, dy + self.dy
        for child in self.children:
            yield child, dx, dy
            if child.children:
                yield from child.descendants(dx, dy)

    def find_baseline(self, *, last: bool = False, in_rows: bool = False) -> float | None:
        """Where the baseline of the first or last line in its flow lies."""
        if self.kind == LINE or (in_rows and self.kind in (ROW, ROW_COPY)):
            if self.baseline is None:
                raise HandOver("a nested table in a cell that is aligned by its baseline")
            return self.y + self.baseline
        if isinstance(self, RowCopy):
            found = self.original.find_baseline(last=last)
            return None if found is None else found + self.y - self.original.y
        for child in reversed(self.children) if last else self.children:
            if child.style.in_flow and child.style.display != "table-caption":
                found = child.find_baseline(last=last, in_rows=in_rows)
                if found is not None:
                    return found + self.dy
        return None


class Run(Fragment):
    """Text on a line. Its `y` is its baseline."""

    kind = TEXT
    box: Text
    y = height = 0.0
    word_spacing = 0.0

    def __init__(self, box: Text, text: str, x: float, width: float) -> None:
        self.box = box
        self.style = style = box.style
        self.text = text
        self.x = x
        self.width = width
        self.above = style.above
        self.below = style.below


class RowCopy(Fragment):
    """A row of plain text with the geometry of an earlier row."""

    kind = ROW_COPY

    def __init__(self, box: Box, original: Fragment, y: float) -> None:
        self.box = box
        self.style = box.style
        self.original = original
        self.y = y
        self.height = original.height
        self.baseline = original.baseline


class TableFragment(Fragment):
    # The left edge of each column, and the right edge of the last.
    column_edges: Sequence[float] = ()
    # Whether its first or last row is split, and so has no border there.
    open_top = open_bottom = False


class Area:
    """A containing block, and how far down the page its content may reach."""

    __slots__ = ("bottom", "height", "is_root", "width", "x")

    def __init__(
        self, x: float, width: float, height: float | None, bottom: float, is_root: bool = False
    ) -> None:
        self.x, self.width, self.height, self.bottom, self.is_root = x, width, height, bottom, is_root


class Flow:
    def __init__(self, has_positioned: bool, html_size: int) -> None:
        self.has_positioned = has_positioned
        # Those of the current block formatting context.
        self.floats: list[Fragment] = []
        # After a break that nothing asked for, margins at the top of the page are dropped.
        self.drops_top_margins = False
        # Boxes inside boxes that are each laid out twice would take exponential time.
        self._steps_left = 50_000 + 20 * html_size

    def step(self, count: int = 1) -> None:
        self._steps_left -= count
        if self._steps_left < 0:
            raise HandOver("a layout that needs very many attempts")
