"""Fills pages with a document's flow (CSS Paged Media 3, 3 and 8)."""

from collections.abc import Callable

from msgspec import Struct, field

from ..boxes.model import Box
from ..css.pages import PageKind, PageStyle
from ..limits import check_pages
from .model import Constraints, Context, Fragment, Fragmentainer


class Sheet(Struct, eq=False):
    """One page's content. Places are from the corner of its area, before a document shrinks to fit."""

    style: PageStyle
    name: str
    width: float
    height: float
    flow: Fragment | None = None
    # Absolute and fixed boxes whose place in the flow is on this page, and those whose place is on another.
    placed: dict[Box, Fragment] = field(default_factory=dict)
    from_earlier: list[Fragment] = field(default_factory=list)
    from_later: list[Fragment] = field(default_factory=list)
    # What the page's content sets for its margins, in order.
    named: dict[str, list[str | Box]] = field(default_factory=dict)
    # The names that are first set at the very top of the page.
    leading: set[str] = field(default_factory=set)
    # The number that its content gives it.
    restart: int | None = None


class Sheets(list[Sheet]):
    def __init__(self, style_of: Callable[[PageKind], PageStyle], rtl: bool, enlargement: float) -> None:
        self._style_of = style_of
        self._rtl = rtl
        self.enlargement = enlargement

    @property
    def next_is_left(self) -> bool:
        return (len(self) % 2 == 1) != self._rtl

    def add(self, name: str, is_blank: bool = False) -> Sheet:
        check_pages(len(self) + 1)
        style = self._style_of(PageKind(name, len(self) + 1, self.next_is_left, is_blank))
        width, height = style.area.width, style.area.height
        if self.enlargement > 1:
            width, height = (-(-side * self.enlargement // 1) for side in style.viewport)
        self.append(sheet := Sheet(style, name, width, height))
        return sheet


def fill(context: Context, root: Box, sheets: Sheets) -> None:
    """`root` holds the root element's box."""
    name, resume = root.first_page, None
    while True:
        sheet = sheets.add(name)
        base_height = sheets[0].style.viewport.y * sheets.enlargement // 1
        sizes = Constraints(sheet.width, sheet.width, base_height)
        constraints = sizes.on_page(Fragmentainer(sheet.height), sheet.height, at_top=True, resume=resume)
        sheet.flow = context.lay_out(root, constraints)
        resume = sheet.flow.resume
        if resume is None:
            return
        forced, name = resume.reason
        if forced in ("left", "right") and (forced == "left") != sheets.next_is_left:
            sheets.add(name, is_blank=True)
