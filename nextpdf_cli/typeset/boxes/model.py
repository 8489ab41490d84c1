"""Boxes, and the items of a paragraph."""

from enum import IntEnum, auto
from typing import NamedTuple

from msgspec import Struct, field
from selectolax.lexbor import LexborNode

from ..css.style import Style
from ..display import Content, Tag
from ..geometry import NO_SIDES, Point, Sides
from ..picture import Picture
from ..text.font import Font
from .measures import Measure

FORCED_BREAKS = frozenset(("page", "column", "left", "right"))


class Kind(IntEnum):
    """Which algorithm lays out a box's content."""

    BLOCK = auto()
    FLEX = auto()
    GRID = auto()
    TABLE = auto()
    COLUMNS = auto()
    REPLACED = auto()
    # Lines that run down the page.
    TURNED = auto()


# Looking a member up in its enum takes as long as four calls.
BLOCK, FLEX, GRID, TABLE, COLUMNS, REPLACED, TURNED = Kind


class PageText(NamedTuple):
    """Text that is known only once there are pages."""

    # "page", "pages", or `#` and the anchor whose page it is.
    what: str
    counter_style: str


class Marks(Struct, eq=False):
    """What an element means, beyond what it shows."""

    anchor: str = ""
    link: str = ""
    bookmark_level: int = 0
    label: str = ""
    # Its place among the document's marks.
    order: int = 0
    strings: dict[str, str] = field(default_factory=dict)
    # The number of the page on which it begins.
    page_number: int | None = None
    link_tag: Tag | None = None


class Widths(Struct):
    """Min-content and max-content (CSS Sizing 3, 2.1)."""

    least: float
    most: float


class Box(Struct, eq=False):
    style: Style
    # A block holds a paragraph or children, and never both.
    children: "list[Box]"
    # The element and its tag, unless the box is anonymous.
    node: LexborNode | None = None
    name: str = ""
    marks: Marks | None = None
    kind: Kind = BLOCK
    paragraph: "Paragraph | None" = None
    picture: Picture | None = None
    # For a picture, its place in the reading order.
    content: Content | None = None
    marker: "Marker | None" = None
    # A form control: it keeps to its own width, and this is the size of its content.
    is_control: bool = False
    control_size: Point | None = None
    legend: "Box | None" = None
    # For a table cell.
    column: int = 0
    column_span: int = 1
    row_span: int = 1
    # Its style's, unless it is in a table whose borders collapse.
    border: Sides = NO_SIDES
    insets: Sides | None = None

    # These are worked out by `summary.sum_up`, once its content is there.

    # It takes part in its parent's block formatting context.
    shares_context: bool = False
    # CSS 2, 8.3.1: its top and bottom margins are adjoining.
    is_empty: bool = False
    # The sides of the floats in such a box.
    float_sides: tuple[str, ...] = ()
    # Its own, or those of its first and last children (CSS Break 3, 3.1.1).
    break_before: str = "auto"
    break_after: str = "auto"
    first_page: str = ""
    last_page: str = ""
    has_forced_break: bool = False
    # Its content is laid out differently if its height is known.
    uses_height: bool = False

    # Left to layout: the widths of its content, and its height over all its fragments, if it has several.
    widths: Widths | None = None
    whole_height: float = 0.0

    def __post_init__(self) -> None:
        self.border = self.style.border
        self.insets = self.style.insets

    def describe(self) -> str:
        """For a message."""
        attributes = self.node.attributes if self.node else {}
        name = next((f' {one}="{attributes[one]}"' for one in ("id", "class") if attributes.get(one)), "")
        return f"<{self.name}{name[:60]}>" if self.name else "its box"

    def insets_of(self, base: float) -> Sides:
        """Border and padding."""
        return self.insets or self.border + self.style.padding(base)


class Marker(Struct, eq=False):
    """A list item's, where it hangs outside."""

    style: Style
    # Its text or image; or else the shape of its bullet.
    text: Box | None = None
    bullet: str = ""


class Item:
    """A part of a paragraph. The boxes within a paragraph are flattened into their starts and ends."""

    __slots__ = ("level", "may_begin_line", "style")

    def __init__(self, style: Style) -> None:
        self.style = style
        # Its bidi embedding level.
        self.level = 0
        self.may_begin_line = False


class TextItem(Item):
    __slots__ = ("content", "font", "measure", "page_text", "text")

    def __init__(self, style: Style, text: str) -> None:
        # Most items are texts, so they are spared the call to `Item.__init__`.
        self.style = style
        self.level = 0
        self.may_begin_line = False
        self.text = text
        self.font: Font = style.font
        self.content: Content | None = None
        self.page_text: PageText | None = None
        self.measure: Measure | None = None

    def measured(self) -> Measure:
        """For layout, since the text may change until its paragraph is finished."""
        if self.measure is None:
            self.measure = Measure(self.text, self.style, self.font)
        return self.measure


class BoxItem(Item):
    __slots__ = ("box", "has_edge")

    def __init__(self, box: Box, has_edge: bool = True) -> None:
        """A start or an end has no edge where it only marks that a block interrupts the box."""
        super().__init__(box.style)
        self.box = box
        self.has_edge = has_edge


class Open(BoxItem):
    __slots__ = ()


class Close(BoxItem):
    __slots__ = ()


class Atomic(BoxItem):
    """An inline-block or an image."""

    __slots__ = ()


class Floated(BoxItem):
    __slots__ = ()


class Outside(BoxItem):
    """An absolute, fixed or running box, where it would have been."""

    __slots__ = ()


class LineBreak(Item):
    __slots__ = ()


class Tab(Item):
    __slots__ = ()


class Bullet(Item):
    """A list item's disc, circle or square, where it stands inside."""

    __slots__ = ("shape",)

    def __init__(self, style: Style, shape: str) -> None:
        super().__init__(style)
        self.shape = shape


class Paragraph(Struct, eq=False):
    style: Style
    items: list[Item]
    # It runs from the left, and has only texts with plain lines, <br>, and perhaps plain links.
    is_plain: bool = False
    rtl: bool = False
    # Some of its items are boxes, or their starts and ends.
    has_boxes: bool = False
    has_floats: bool = False
    has_page_text: bool = False
    is_bidi: bool = False
    # CSS 2, 9.4.2: it has nothing that makes a line, so its lines take no room.
    is_phantom: bool = False
    # Not so where a block came before it in the same element.
    is_indented: bool = True
    # The same items, styled by `::first-line`.
    first_line: "Paragraph | None" = None
