"""The display list: all that a page shows, in the order of painting. Layout, SVG and watermarks end in it.

The checks for lost text and the writer of the file read nothing else. Lengths are CSS pixels from the
page's top left corner, unless a group's transform says otherwise.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field

from .geometry import IDENTITY, Color, Matrix, Path, Point, Rect
from .images import Raster
from .text.font import Font
from .text.shaper import Shaped


class Tag(Struct, eq=False):
    """An element of the document's structure, which a screen reader follows (ISO 32000-1, 14.8.4)."""

    role: str
    kids: "list[Tag | Content]" = field(default_factory=list)
    # Entries of its dictionary, such as "Alt" and "Lang", and of its attributes, such as "ColSpan".
    texts: dict[str, str] | None = None
    attributes: dict[str, str | int] | None = None

    def add(self, role: str) -> "Tag":
        self.kids.append(child := Tag(role))
        return child

    def content(self) -> "Content":
        self.kids.append(slot := Content(self.role))
        return slot


class Content(Struct, eq=False):
    """A place in the reading order. What an item shows without one is an artifact."""

    role: str


class Stop(NamedTuple):
    offset: float
    color: Color


class Gradient(Struct, frozen=True):
    """Along the line from `start` to `end`; or, with `radii`, between two circles about them.

    Offsets rise from 0 to 1. Beyond them the end colours go on.
    """

    start: Point
    end: Point
    stops: tuple[Stop, ...]
    radii: tuple[float, float] | None = None
    matrix: Matrix = IDENTITY


class Tiling(Struct, frozen=True, eq=False):
    """What `items` draw within `cell`, repeated at each `step`."""

    items: "list[Item]"
    cell: Rect
    step: Point
    matrix: Matrix = IDENTITY


Paint = Color | Gradient | Tiling


class Stroke(Struct, frozen=True):
    color: Paint
    width: float
    cap: str = "butt"
    join: str = "miter"
    miter_limit: float = 4.0
    dashes: tuple[float, ...] = ()
    dash_offset: float = 0.0


class Fill(Struct, eq=False):
    """A rectangle of one colour, which is most of what a business document draws."""

    x: float
    y: float
    width: float
    height: float
    color: Color


class Shape(Struct, eq=False):
    path: Path
    fill: Paint | None = None
    stroke: Stroke | None = None
    even_odd: bool = False
    # The path is moved by this, so that one path serves for every bullet.
    x: float = 0.0
    y: float = 0.0


class Text(Struct, eq=False):
    """A run of glyphs, from the left end of its baseline."""

    x: float
    y: float
    font: Font
    shaped: Shaped
    color: Paint
    # Added to each space.
    space: float = 0.0
    content: Content | None = None
    stroke: Stroke | None = None

    @property
    def width(self) -> float:
        return self.shaped.width * self.font.size + (self.space and self.space * self.shaped.text.count(" "))


class Column(Struct, frozen=True):
    """How a `TextRow` sets one of its texts."""

    # How far left of its x a text begins, for each em of its width. 0 aligns it left.
    pull: float
    baseline: float
    font: Font
    color: Color


class TextRow(Struct, eq=False):
    """A table row of one-line texts. Rows that look alike share their columns."""

    x: float
    y: float
    # The row reaches this far from x and y.
    width: float
    height: float
    xs: list[float]
    columns: tuple[Column, ...]
    texts: Sequence[Shaped]
    contents: list[Content] | None = None

    def apart(self) -> list[Text]:
        """The same, as one item for each text that is not empty."""
        return [
            Text(
                self.x + self.xs[at] - column.pull * shaped.width,
                (self.y + column.baseline + 0.5) // 1,
                column.font,
                shaped,
                column.color,
                content=self.contents[at] if self.contents else None,
            )
            for at, (column, shaped) in enumerate(zip(self.columns, self.texts, strict=True))
            if shaped.text
        ]


class TextLines(Struct, eq=False):
    """Lines of running text, one below the other."""

    x: float
    # The first baseline, before it is put on a whole pixel, and how far down each next one is.
    y: float
    step: float
    font: Font
    lines: Sequence[Shaped]
    color: Color
    # No line is wider. If they are justified, each that has a space is this wide.
    width: float
    is_justified: bool

    def space_in(self, line: Shaped) -> float:
        free = self.width - line.width * self.font.size
        return free / count if self.is_justified and free > 0 and (count := line.text.count(" ")) else 0.0

    def apart(self) -> list[Text]:
        """The same, as one item for each line."""
        return [
            Text(
                self.x, (self.y + at * self.step + 0.5) // 1, self.font, line, self.color, self.space_in(line)
            )
            for at, line in enumerate(self.lines)
        ]


class Image(Struct, eq=False):
    raster: Raster
    rect: Rect


class Mask(NamedTuple):
    items: "list[Item]"
    by_luminance: bool = True


class Group(Struct, eq=False):
    """The transform acts first, so the clip and the mask are in the items' own space."""

    items: "list[Item]"
    transform: Matrix | None = None
    clip: Rect | Path | None = None
    clip_even_odd: bool = False
    opacity: float = 1.0
    mask: Mask | None = None
    # With it, the group as a whole is a figure.
    content: Content | None = None
    meaning: "Meaning | None" = None
    # Many documents may draw it, and it holds only shapes in opaque colours. The writer then compresses it
    # once, and leaves that here.
    is_kept: bool = False
    written: bytes = b""


MeaningKind = Literal[
    # Put over other things on purpose.
    "overlay",
    # Repeated on each page.
    "fixed",
    # A box in the page's margin.
    "margin",
    # The content of a box that is too small for it.
    "spill",
    # Cut by a box that would scroll on a screen.
    "scroller",
    # A part of an image that is taller than the page.
    "slice",
    # A barcode.
    "code",
]


class Meaning(Struct, eq=False):
    """What a group is, so that the checks can tell an accident from the author's wish."""

    kind: MeaningKind
    rect: Rect
    # What a message calls it.
    name: str = ""


class Link(Struct, eq=False):
    rect: Rect
    # An address, or `#` and an anchor's name.
    target: str
    tag: Tag | None = None
    description: str = ""


class Anchor(Struct, eq=False):
    at: Point
    name: str = ""
    # For a bookmark.
    level: int = 0
    label: str = ""
    order: int = 0


Item = Fill | Shape | Text | TextRow | TextLines | Image | Group | Link | Anchor


class Page(Struct):
    size: Point
    items: list[Item]
