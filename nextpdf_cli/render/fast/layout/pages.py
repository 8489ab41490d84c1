"""Fills one page after another, and then adds what repeats on them."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import inf

from nextpdf_cli.errors import HandOver
from nextpdf_cli.render import limits

from ..boxes.build import Builder
from ..boxes.model import BLOCK, Box, Running
from ..style.document import Stylesheets
from ..style.generated import Part
from ..style.page import PageStyle, page_style
from . import block, floats, margins, positioned
from .fragments import LINE, PLACEHOLDER, Area, Flow, Fragment, Gap, Run, Token
from .positioned import Rectangle
from .sizes import optional, pixels

MAX_PAPER_PX = 19_200


@dataclass
class Page:
    style: PageStyle
    # Inside the margins, and inside the padding too.
    body: Rectangle
    content: Rectangle
    root: Fragment
    margin_boxes: list[Fragment] = field(default_factory=list)


def page_frames(style: PageStyle) -> tuple[Rectangle, Rectangle]:
    page = style.page
    width, height = page.size
    left, right = (optional(margin, width) or 0.0 for margin in (page.margin_left, page.margin_right))
    top, bottom = (optional(margin, height) or 0.0 for margin in (page.margin_top, page.margin_bottom))
    body = (left, top, width - left - right, height - top - bottom)
    left, right = left + pixels(page.padding_left, width), right + pixels(page.padding_right, width)
    top, bottom = top + pixels(page.padding_top, height), bottom + pixels(page.padding_bottom, height)
    if (
        left + right >= width
        or top + bottom >= height
        or not 4 <= min(page.size) <= max(page.size) <= MAX_PAPER_PX
    ):
        raise HandOver("a page with no room inside its margins, or of an extreme size")
    return body, (left, top, width - left - right, height - top - bottom)


def lay_out(root: Box, sheets: Stylesheets, builder: Builder, html_size: int) -> list[Page]:
    flow = Flow(builder.has_positioned, html_size)
    pages: list[Page] = []
    fixed: list[tuple[int, Fragment]] = []
    resume = None
    split_floats: list[Fragment] = []
    while not pages or resume is not None:
        limits.check_pages(len(pages) + 1)
        style = page_style(sheets, root.style, len(pages) + 1)
        body, content = page_frames(style)
        fragment = _fill_page(flow, root, content, resume, split_floats)
        if flow.has_positioned:
            settled = positioned.settle(flow, fragment, content, content[1] + content[3], fixed=True)
            fixed += [(len(pages), one) for one in settled if one.style.position == "fixed"]
        pages.append(Page(style, body, content, fragment))
        resume, split_floats = fragment.resume, _split_floats(flow, fragment)
        flow.drops_top_margins = not fragment.forces_break if resume else flow.drops_top_margins
    if split_floats:
        raise HandOver("a float that splits across pages, with nothing after it")
    if builder.assumes_one_page and len(pages) > 1:
        raise HandOver("page counters outside the page margins, in a document of several pages")
    _repeat_fixed(flow, pages, fixed)
    _Margins(flow, builder, pages).fill()
    return pages


def _fill_page(
    flow: Flow, root: Box, content: Rectangle, resume: Token | None, split_floats: list[Fragment]
) -> Fragment:
    x, y, width, height = content
    flow.floats = []
    for part in split_floats:
        area = Area(part.area.x, part.area.width, part.area.height, y + height)
        if floats.place_float(flow, part.box, area, y, part.resume).resume == part.resume:
            raise HandOver("content that fits on no page")
    carried = list(flow.floats)
    fragment = block.place(flow, root, Area(x, width, height, y + height), y, Gap(), resume, not carried)
    if fragment is None and carried and not _has_decorated_ancestor(root, resume):
        flow.floats = carried
        fragment = Fragment(root.kind, root, x, y, width, height)
        fragment.resume = resume
    if fragment is None or (resume is not None and fragment.resume == resume and not carried):
        raise HandOver("content that fits on no page")
    if carried:
        fragment.children = [*carried, *fragment.children]
    return fragment


def _has_decorated_ancestor(root: Box, token: Token | None) -> bool:
    """Whether a box around the place where the flow goes on would show on a page of floats alone."""
    box, depth = root, 0
    while token is not None:
        # The backgrounds of the root and the body cover the page anyway.
        if any(box.style.border_widths) or (depth > 1 and box.style.decorated) or box.kind != BLOCK:
            return True
        if box.has_lines:
            break
        box, token, depth = box.children[token[0]], token[1], depth + 1
    return False


def _split_floats(flow: Flow, page: Fragment) -> list[Fragment]:
    split = [one for one in flow.floats if one.resume is not None]
    kept = {one for one, _, _ in page.descendants()} if split else set()
    return [one for one in split if one in kept]


def _repeat_fixed(flow: Flow, pages: list[Page], fixed: list[tuple[int, Fragment]]) -> None:
    for number, page in enumerate(pages if fixed else ()):
        earlier, later = list[Fragment](), list[Fragment]()
        for home, holder in fixed:
            if home != number:
                static = (holder.x - holder.dx, holder.y - holder.dy)
                copy = positioned.place_absolute(flow, holder.box, static, page.content, inf)
                (earlier if home < number else later).append(copy)
        page.root.children = [*earlier, *page.root.children, *later]


class _Margins:
    def __init__(self, flow: Flow, builder: Builder, pages: list[Page]) -> None:
        self._flow, self._builder, self._pages = flow, builder, pages
        # The strings and running elements that this page sets, and the last of those before it.
        self._here: dict[tuple[str, str], list[str | Running]] = {}
        self._before: dict[tuple[str, str], str | Running] = {}

    def fill(self) -> None:
        for number, page in enumerate(self._pages, 1):
            if self._builder.has_running:
                self._before |= {name: values[-1] for name, values in self._here.items()}
                self._here = _assignments(page.root)
            edges: dict[str, dict[str, tuple[str | Running, ...]]] = defaultdict(dict)
            for name, style in page.style.margin_boxes.items():
                content = self._builder.margin_content(style, number, len(self._pages), self._look_up)
                edges[margins.edge_of(name)][name] = content
            for edge, contents in edges.items():
                page.margin_boxes += self._edge(page, number, edge, contents)

    def _look_up(self, part: Part) -> str | Running | None:
        values = self._here.get((part.kind, part.value))
        if not values:
            return self._before.get((part.kind, part.value))
        return None if part.option == "first-except" else values[-1 if part.option == "last" else 0]

    def _edge(
        self, page: Page, number: int, edge: str, contents: dict[str, tuple[str | Running, ...]]
    ) -> list[Fragment]:
        style = page.style
        key = tuple(contents.items())
        fragments: list[Fragment] | None = style.page.memo.get(key)
        if fragments is None:
            boxes = {
                name: self._builder.margin_box(style.margin_boxes[name], content, number, len(self._pages))
                for name, content in contents.items()
            }
            fragments = margins.place_edge(self._flow, edge, boxes, style.page.size, page.body)
            pieces = [piece for content in contents.values() for piece in content]
            if all(isinstance(piece, str) and len(piece) < 500 for piece in pieces):
                style.page.remember(key, fragments)
        return fragments


def _assignments(root: Fragment) -> dict[tuple[str, str], list[str | Running]]:
    found: dict[tuple[str, str], list[str | Running]] = defaultdict(list)
    for fragment, _, _ in root.descendants():
        box = fragment.box
        if isinstance(box, Running):
            found["element", box.style.running].append(box)
        elif box.marks and fragment.kind not in (LINE, PLACEHOLDER) and not isinstance(fragment, Run):
            for name, text in box.marks.strings:
                found["string", name].append(text)
    return found
