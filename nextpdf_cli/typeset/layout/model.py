"""What layout takes and what it gives."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple, Protocol

from msgspec import Struct

from ..boxes.model import Box, PageText, Paragraph, Widths
from ..css.style import Style
from ..display import Content
from ..geometry import FAR, Point, Rect
from ..text.font import Font
from ..text.shaper import Shaped
from .floats import Floats


class Appeal(IntEnum):
    """How good a place a break is at (CSS Break 3, 4.4). Of those in reach, the last of the best is taken."""

    # Something does not fit, and there was nowhere to break before it.
    LAST_RESORT = 0
    AVOIDED = 1
    # It leaves too few lines on one side.
    ORPHANED = 2
    PERFECT = 3


LAST_RESORT, AVOIDED, ORPHANED, PERFECT = Appeal


class Fragmentainer(Struct):
    """A page's area, or a column."""

    height: float
    is_column: bool = False
    # False for a column in something that is not itself on pages.
    is_paged: bool = True
    # The least by which it would have had to be taller to take more.
    shortage: float = FAR
    # The values of the `break-` properties that ask for no break here.
    avoids: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.avoids = ("avoid", "avoid-column" if self.is_column else "avoid-page")

    def lacks(self, height: float) -> None:
        if 0 < height < self.shortage:
            self.shortage = height

    def is_forced(self, value: str) -> bool:
        return self.is_column if value == "column" else self.is_paged and value in ("page", "left", "right")


class Reason(NamedTuple):
    """Why a break is where it is, and so what must come next."""

    # The value of `break-before` or `break-after` that forced it, or "".
    forced: str = ""
    page_name: str = ""


class Place(Struct, frozen=True, order=True):
    """In a paragraph: before this character of this item."""

    item: int = 0
    offset: int = 0


START = Place()


class Parallel(Struct, frozen=True):
    """A box that goes on beside what follows it (CSS Break 3, 2.1).

    It is a float, content that overflows a box which has ended, or an inline-block taller than the page.
    """

    box: Box
    # None for a float that has not begun.
    resume: "Break | None"
    x: float = 0.0
    width: float = 0.0


class FlowBreak(Struct, frozen=True):
    """Among a block's children, or its lines."""

    reason: Reason
    # The child to go on with, and where in it. None if only parallel flows go on.
    child: int | None = None
    resume: "Break | None" = None
    line: Place | None = None
    # The floats among the paragraph's items up to this one have been placed.
    floated: int = -1
    parallel: tuple[Parallel, ...] = ()


class OpenMember(Struct, frozen=True):
    """An item or a cell that a break went through."""

    band: int
    member: int
    resume: "Break | None"
    # How far down it begins, if it has not yet.
    lead: float = 0.0


# Not a `Struct`, which cannot leave a field out of comparisons.
@dataclass(frozen=True, slots=True)
class BandsBreak:
    """Among the rows of a table, a grid or a flex container."""

    reason: Reason
    band: int
    # How much of that band is done, if it has begun.
    consumed: float | None = None
    members: tuple[OpenMember, ...] = ()
    # For a grid or a flex container, the `Arranged` whose bands these numbers count.
    arranged: object = field(default=None, compare=False)


class ColumnsBreak(Struct, frozen=True):
    """Among a multi-column box's runs and spanners."""

    reason: Reason
    child: int
    resume: "Break | None"


Inside = FlowBreak | BandsBreak | ColumnsBreak


class Break(Struct, frozen=True):
    """Where a box goes on."""

    reason: Reason
    # Its height in earlier fragments.
    consumed: float = 0.0
    # Of that, what breaks left empty. A box of fixed height may grow by as much.
    wasted: float = 0.0
    # None if its content is done.
    inside: Inside | None = None
    # The box has ended, and only what overflows it goes on.
    has_ended: bool = False


class Sizing(IntEnum):
    """Where a box's height comes from."""

    OWN = auto()
    # Its content alone, whatever its style says.
    CONTENT = auto()
    GIVEN = auto()
    # Given, but no base for percentages (CSS Flexbox 1, 9.8).
    GIVEN_INDEFINITE = auto()


OWN, CONTENT, GIVEN, GIVEN_INDEFINITE = Sizing


class Constraints(Struct):
    # Of the border box. The parent has settled it.
    width: float
    # The containing block, for percentages.
    base_width: float
    base_height: float | None = None
    sizing: Sizing = OWN
    height: float = 0.0

    fragmentainer: Fragmentainer | None = None
    # From the box's top to the fragmentainer's end.
    room: float = FAR
    # Nothing is above it in the fragmentainer, so moving it to the next would gain nothing.
    at_top: bool = False
    resume: Break | None = None

    # Set if it takes part in its parent's formatting context, where its border box is at x and y.
    floats: Floats | None = None
    x: float = 0.0
    y: float = 0.0
    # The margins that collapse with its top margin have been counted, or were dropped at a break.
    margins_done: bool = False

    def on_page(
        self, fragmentainer: Fragmentainer | None, room: float, *, at_top: bool, resume: Break | None = None
    ) -> "Constraints":
        """The same sizes, for a box that may be split."""
        return Constraints(
            self.width, self.base_width, self.base_height, self.sizing, self.height,
            fragmentainer, room, at_top, resume,
        )  # fmt: skip


class Strut(Struct, frozen=True):
    """Adjoining margins (CSS 2, 8.3.1): the greatest, the most negative, and the room that they take."""

    most: float
    least: float
    size: float

    def plus(self, margin: float) -> "Strut":
        if margin > self.most:
            return Strut(margin, self.least, margin + self.least)
        return Strut(self.most, margin, self.most + margin) if margin < self.least else self


NO_STRUT = Strut(0.0, 0.0, 0.0)


class Fragment(Struct, eq=False):
    """The part of a box that is in one fragmentainer."""

    box: Box
    width: float
    height: float
    children: "list[Child]"
    # What percentages in its padding are of.
    base_width: float
    # From its top.
    baseline: float | None = None
    last_baseline: float | None = None
    # Its parent sets these, from its own border box.
    x: float = 0.0
    y: float = 0.0
    # From `position: relative`.
    shift: Point | None = None
    resume: Break | None = None
    appeal: Appeal = PERFECT
    is_first: bool = True
    is_last: bool = True
    # The box's height in earlier fragments.
    consumed: float = 0.0
    # Only its content is left: it has no background or border here.
    has_ended: bool = False
    # The margins of its last children that collapse with its bottom margin.
    trailing: Strut = NO_STRUT
    # Its content reaches past it, across or down.
    spills: bool = False
    # It is a table's head or foot, shown again.
    is_repeat: bool = False
    # What painting needs of its kind of box: a `TablePart`, a grid's `Lines`, `ColumnGaps`, an image's
    # `Slice`, or a fieldset's legend.
    detail: object = None

    def at(self, x: float, y: float) -> "Fragment":
        """A copy, since one that is remembered may be placed many times."""
        return Fragment(
            self.box, self.width, self.height, self.children, self.base_width, self.baseline,
            self.last_baseline, x, y, self.shift, self.resume, self.appeal, self.is_first, self.is_last,
            self.consumed, self.has_ended, self.trailing, self.spills, self.is_repeat, self.detail,
        )  # fmt: skip

    def rect_at(self, x: float, y: float) -> Rect:
        """Its border box, with the corner there."""
        return Rect(x, y, x + self.width, y + self.height)


class Run(Struct, eq=False):
    """Text, from the left end of its baseline."""

    x: float
    y: float
    style: Style
    font: Font
    shaped: Shaped
    width: float
    # Added to each space.
    space: float = 0.0
    content: Content | None = None


class Passage(Struct, eq=False):
    """Stands for the runs of whole lines of one text, which begin at the left and have no decoration."""

    # The first baseline, and how far down each next one is.
    y: float
    step: float
    style: Style
    font: Font
    lines: list[Shaped]
    # No line is wider. If they are justified, each that has a space is this wide.
    width: float
    is_justified: bool

    @property
    def reach(self) -> float:
        """The widest line's width."""
        if self.is_justified and any(" " in line.text for line in self.lines):
            return self.width
        return max(line.width for line in self.lines) * self.font.size


class BulletShape(Struct, eq=False):
    """From the left end of the baseline that it stands on."""

    x: float
    y: float
    style: Style
    shape: str


class InlineBox(Struct, eq=False):
    """The part of an inline box on one line. It and its children are placed from the line's corner."""

    box: Box
    rect: Rect
    children: "list[Child]"
    has_left: bool
    has_right: bool
    shift: Point | None = None


class Placeholder(Struct, eq=False):
    """Where an absolute, fixed or running box would have been: somewhere in a rectangle."""

    box: Box
    x: float
    y: float
    width: float = 0.0
    height: float = 0.0
    # Fractions of the rectangle.
    across: float = 0.0
    down: float = 0.0


class Line(Struct, eq=False):
    """In a block that is not split, it may stand for several: see `wrapping.py`."""

    x: float
    y: float
    height: float
    baseline: float
    children: "list[Child]"
    # How far its content reaches past its end.
    overflow: float
    # What it shows. The last line has no `end`.
    paragraph: Paragraph
    start: Place
    end: Place | None
    # For a line with page numbers in it: the same line with their text.
    again: "Callable[[Callable[[PageText], str]], Line] | None" = None

    def lowered(self, by: float) -> "Line":
        return Line(
            self.x, self.y + by, self.height, self.baseline, self.children, self.overflow,
            self.paragraph, self.start, self.end, self.again,
        )  # fmt: skip


class PlainRows(Struct, eq=False):
    """Rows that took the short way, and have no fragments: these of their group's `TablePart.rows`."""

    start: int
    end: int


Child = Fragment | Line | Run | Passage | BulletShape | InlineBox | Placeholder | PlainRows


class Context(Protocol):
    # Quirks Mode, 3.5 and 3.3. The second holds in limited-quirks mode too.
    quirks: bool
    has_line_quirk: bool
    # Set when content is left out because the author hides it, as by `line-clamp`.
    has_cut: bool
    # What an algorithm has worked out for a box, by that box and all else that it depends on.
    memo: dict[Hashable, object]

    def lay_out(self, box: Box, constraints: Constraints) -> Fragment: ...

    def whole(self, box: Box, constraints: Constraints) -> Fragment:
        """For a box that starts a formatting context, and is not to be split.

        The result is remembered, so that measuring nested boxes takes no exponential time. Place a copy.
        """

    def content_widths(self, box: Box) -> Widths:
        """Of its content box, whatever its own style says."""
