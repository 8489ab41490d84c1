"""Each page's display list: the paper, the content, and the boxes in the margin (CSS Paged Media 3, 3.1)."""

from collections.abc import Callable, Iterable
from copy import copy

from msgspec import Struct

from ..boxes.build import Builder
from ..boxes.inventory import inventory_of
from ..boxes.model import BLOCK, Box, PageText
from ..boxes.summary import sum_up
from ..css.compute import altered
from ..css.style import Style
from ..css.values.content import Change, Counter, Named, Part, TargetPage
from ..display import Group, Item, Meaning, Page
from ..faults import Refused
from ..geometry import NO_SIDES, Point, Rect, scaling, translation
from ..layout.model import Context, Fragment, Line
from ..layout.page_margins import lay_out_margins
from ..layout.pages import Sheet, Sheets
from ..layout.survey import Survey
from ..layout.table import measure_tables
from ..resources import Resources
from ..text.font import Font
from .backgrounds import Area
from .decoration import BORDER, Decorator, whole_rect
from .painter import Canvas, Painter
from .tally import Tally

_MAX_REMEMBERED_MARGINS = 256
# More than the gutter by which the rows of a CSS framework overhang.
_BLEED_PX = 16


class _Margins(Struct, frozen=True):
    items: list[Item]
    # Those that its text is set in.
    fonts: dict[Font, None]


class Numbers:
    """The pages' numbers (4.1), and the text that shows them."""

    def __init__(self, sheets: Sheets, anchors: dict[str, int], resources: Resources) -> None:
        """`anchors` has the index of each one's page."""
        self._anchors = anchors
        self._resources = resources
        self.numbers: list[int] = []
        number = 0
        for sheet in sheets:
            style = sheet.style.style
            number += _of_page(style.counter_increment, 1)
            number = _of_page(style.counter_set + style.counter_reset, number)
            number = number if sheet.restart is None else sheet.restart
            self.numbers.append(number)

    def text(self, wanted: PageText, page: int) -> str:
        """On the page with this index."""
        if wanted.what.startswith("#"):
            if wanted.what[1:] not in self._anchors:
                problem = f"generated content refers to the anchor {wanted.what[:80]!r}, which does not exist"
                self._resources.findings.refuse(Refused(problem))
            page = self._anchors.get(wanted.what[1:], page)
        value = len(self.numbers) if wanted.what == "pages" else self.numbers[page]
        return self._resources.styling.counter_style(wanted.counter_style).text(value)

    def longest(self, wanted: PageText) -> str:
        pages = range(len(self.numbers) if wanted.what == "page" else 1)
        return max((self.text(wanted, page) for page in pages), key=len)


def _of_page(changes: tuple[Change, ...], default: int) -> int:
    """The first value that they give for the counter `page`."""
    for name, value in changes:
        if name == "page":
            return value
    return default


class PagePainter:
    def __init__(
        self,
        resources: Resources,
        context: Context,
        builder: Builder,
        survey: Survey,
        numbers: Numbers,
        root: Box,
        rtl: bool,
    ) -> None:
        self._resources = resources
        self._context = context
        self._builder = builder
        self._survey = survey
        self._numbers = numbers
        self._rtl = rtl
        # CSS Backgrounds 3, 2.11: the page takes the root's background, or else the body's.
        html = next(iter(root.children), root)
        body = next((child for child in html.children if child.name == "body"), html)
        self._background_box = html if html.style.has_background else body
        # What earlier pages have left for `string()` and `element()`.
        self._named: dict[str, str | Box] = {}
        # How many times as wide as its page the widest content is.
        self.overreach = 1.0
        # Some content reaches into the other margin too, and so is meant to.
        self.bleeds = False
        self.tally = Tally()

    def page(self, sheet: Sheet, index: int, enlargement: float) -> Page:
        """Call for each page in turn."""

        def page_text(wanted: PageText) -> str:
            return self._numbers.text(wanted, index)

        for gap in sheet.style.style.gaps:
            self._resources.findings.meet(gap)
        items = self._paper(sheet, enlargement) + self._content(sheet, enlargement, page_text)
        if sheet.style.boxes:
            items += self._margins(sheet, index, page_text)
        for name, values in sheet.named.items():
            self._named[name] = values[-1]
        return Page(sheet.style.size, items)

    def _paper(self, sheet: Sheet, enlargement: float) -> list[Item]:
        """The page's own background, that of the document, and the page's border."""
        page, style, document = sheet.style, sheet.style.style, self._background_box.style
        items: list[Item] = []
        if not (style.is_decorated or document.has_background):
            return items
        decorator, paper = Decorator(self._resources, page.area), Rect(0, 0, *page.size)
        inside = paper.inset(page.margins)
        if style.has_background:
            insets = style.border + style.padding(page.size.x)
            # CSS Paged Media 3, 3.1: the page's own fixed background is placed in the whole paper.
            area = Area(inside, None, style.border, insets, paper)
            Decorator(self._resources, paper).background(items, style, area)
        if document.has_background:
            canvas = page.area if style.insets is NO_SIDES else inside
            decorator.background(items, document, _root_area(sheet, canvas, enlargement))
        if style.has_border:
            decorator.draw(items, Box(style, []), inside.snapped(), page.size.x, BORDER)
        return items

    def _content(self, sheet: Sheet, enlargement: float, page_text: Callable[[PageText], str]) -> list[Item]:
        area = sheet.style.area
        origin = Point(area.left, area.top) if enlargement == 1 else Point(0.0, 0.0)
        within = Rect(0, 0, sheet.width, sheet.height).moved(*origin)
        canvas = Canvas(origin, within, sheet.placed, page_text, self._background_box)
        painter = Painter(self._resources, canvas, self.tally)
        items = painter.paint([*sheet.from_earlier, *([sheet.flow] if sheet.flow else []), *sheet.from_later])
        reach = within.right - painter.left if self._rtl else painter.right - within.left
        self.bleeds |= min(within.left - painter.left, painter.right - within.right) > _BLEED_PX
        self.overreach = max(self.overreach, (reach + 0.5) // 1 / sheet.width)
        if enlargement == 1:
            return items
        # Where the document runs from the right, its right edge is the one that stays.
        slack = area.width - sheet.width / enlargement if self._rtl else 0.0
        shrinking = translation(area.left + slack, area.top) @ scaling(1 / enlargement, 1 / enlargement)
        return [Group(items, shrinking)]

    def _value(self, named: Named, sheet: Sheet) -> str | Box:
        """CSS GCPM 3, 1.1.2."""
        entry, own = self._named.get(named.name, ""), sheet.named.get(named.name)
        if not own or (named.which == "start" and named.name not in sheet.leading):
            return entry
        if named.which == "first-except":
            return ""
        return own[-1] if named.which == "last" else own[0]

    def _filled(
        self, parts: Iterable[Part], sheet: Sheet, page_text: Callable[[PageText], str]
    ) -> tuple[Part | Box, ...]:
        """With what depends on the page put in."""
        filled: list[Part | Box] = []
        for part in parts:
            if isinstance(part, Counter) and part.name in ("page", "pages"):
                filled.append(page_text(PageText(part.name, part.style)))
            elif isinstance(part, Named):
                filled.append(self._value(part, sheet))
            else:
                filled.append("" if isinstance(part, TargetPage) else part)
        return tuple(filled)

    def _margins(self, sheet: Sheet, index: int, page_text: Callable[[PageText], str]) -> list[Item]:
        page = sheet.style
        contents = tuple([self._filled(style.content, sheet, page_text) for style in page.boxes.values()])
        # Margins that show only text are the same in every document that has that text.
        known: _Margins | None = page.memo.get(contents)
        if known is not None:
            self._resources.fonts |= known.fonts
            return known.items
        is_plain = all(type(part) is str for parts in contents for part in parts) and not any(
            style.gaps or any(style.background_image) for style in page.boxes.values()
        )
        filled = dict(zip(page.boxes, contents, strict=True))
        boxes = {name: self._margin_box(page.boxes[name], parts) for name, parts in filled.items()}
        items: list[Item] = []
        for fragment in lay_out_margins(self._context, page, boxes):
            sheet.placed = {}
            if not is_plain:
                self._survey.settle_within(fragment, index)
            canvas = Canvas(Point(0.0, 0.0), Rect(0, 0, *page.size), sheet.placed, page_text)
            drawn = Painter(self._resources, canvas, self.tally).paint([fragment], is_artifact=True)
            if not (is_plain and _holds_its_content(fragment)):
                # The checks must see whether it runs into the page's content.
                drawn = [Group(drawn, meaning=Meaning("margin", fragment.rect_at(fragment.x, fragment.y)))]
            items += drawn
        if is_plain:
            if len(page.memo) > _MAX_REMEMBERED_MARGINS:
                page.memo.clear()
            fonts = dict.fromkeys(page.boxes[name].font for name, parts in filled.items() if any(parts))
            page.memo[contents] = _Margins(items, fonts)
        return items

    def _margin_box(self, style: Style, parts: tuple[Part | Box, ...]) -> Box:
        elements = [part for part in parts if isinstance(part, Box)]
        if not elements:
            return self._builder.generated(style, [part for part in parts if not isinstance(part, Box)])
        box = sum_up(Box(style, [_in_flow(element) for element in elements]))
        measure_tables(self._context, inventory_of(box).tables)
        return box


def _root_area(sheet: Sheet, canvas: Rect, enlargement: float) -> Area:
    """CSS Backgrounds 3, 2.11.1: the document's background covers `canvas`, but is placed in the root."""
    area = sheet.style.area
    roots = [one for one in sheet.flow.children if isinstance(one, Fragment)] if sheet.flow else []
    if not roots or enlargement > 1 or roots[0].has_ended:
        return Area(area, canvas=canvas)
    root = roots[0]
    rect = whole_rect(root, root.rect_at(root.x, root.y).moved(area.left, area.top))
    return Area(rect.snapped(), None, root.box.border, root.box.insets_of(area.width), canvas)


def _holds_its_content(fragment: Fragment) -> bool:
    """Up and down."""
    parts = [one for one in fragment.children if isinstance(one, Line | Fragment)]
    return all(0 <= one.y <= fragment.height - one.height for one in parts)


def _in_flow(running: Box) -> Box:
    box = copy(running)
    box.style = altered(running.style, position="static")
    box.shares_context = box.kind is BLOCK and not (box.style.is_independent or box.is_control)
    return box
