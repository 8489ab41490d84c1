"""The way of one document: parse, style, build boxes, lay out, paint, check, write."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborCSSSelector, LexborHTMLParser

from . import containers, limits
from .boxes.build import Builder
from .boxes.inventory import Inventory, inventory_of
from .boxes.model import Box, PageText
from .boxes.tags import Tagger, needs
from .cache import Recent
from .checks import check
from .css.matching import Tree
from .css.stylist import DocumentFacts, Stylist
from .css.values.pictures import Url
from .display import Page, Tag
from .faults import Findings, Gap, Refused
from .files import Folder, base_of, is_data, load
from .head import Head
from .images import raster_in
from .layout import pages
from .layout.dispatch import Dispatcher
from .layout.plain_lines import measure_texts
from .layout.survey import Survey
from .layout.table import measure_tables
from .paint.pages import Numbers, PagePainter
from .pdf.claims import ACCESSIBLE
from .pdf.fonts import Embeddings
from .pdf.writer import Output, write
from .picture import Picture, RasterPicture
from .resources import Resources
from .steps import Steps
from .svg.pictures import Svgs, is_svg
from .text.font import Fonts
from .text.library import Library
from .watermark import Watermark

# As in Chromium, a document shrinks to two thirds at most.
_MAX_ENLARGEMENT = 1.5
# One that states its page's size has measures that matter, as a label has, and shrinks only by a little.
_MAX_ENLARGEMENT_IF_SIZED = 1.15
# Attempts that may follow the first, to shrink or to make room for page numbers.
_MAX_RETRIES = 3
_MAX_CONTAINER_DEPTH = 8
_MAX_CACHED_WORDS = 150_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    html: str = field(repr=False)
    folder: Folder
    # The document's own subfolder.
    base: str = ""
    # That of text with no `lang` attribute over it.
    language: str = "en"


@dataclass(slots=True)
class Typeset:
    """A document, ready to be written."""

    pages: list[Page]
    info: dict[str, str]
    language: str
    tags: Tag | None
    timings_s: dict[str, float]


class _Attempt(NamedTuple):
    """What an attempt takes for granted. If it turns out wrong, the document is laid out again."""

    enlargement: float = 1.0
    page_texts: tuple[tuple[PageText, str], ...] = ()


class _Painted(NamedTuple):
    pages: list[Page]
    tags: Tag | None


class _Flow(NamedTuple):
    """A document on its pages, before it is painted."""

    resources: Resources
    builder: Builder
    root: Box
    inventory: Inventory
    tags: Tag | None
    context: Dispatcher
    sheets: pages.Sheets
    survey: Survey


class Typesetter:
    """Owns every cache, and is for one thread at a time. What it keeps saves time and changes no byte."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._rasters: Recent[str, Picture] = Recent(256, 32 << 20, lambda picture: picture.size_bytes)
        self.fonts = Fonts(library)
        self.stylist = Stylist(self.fonts)
        self.selector = LexborCSSSelector()  # type: ignore[no-untyped-call]
        self.svgs = Svgs(self.stylist)
        self._embeddings: Embeddings = Recent(256, 8 << 20, lambda font: len(font.program))
        self._watermarks: Recent[str, Watermark] = Recent(4)
        self._count = 0

    @property
    def is_full(self) -> bool:
        """Whether later documents should get a new one. It takes long to tell, so it is seldom asked."""
        return self._count % 16 == 0 and self.fonts.size > _MAX_CACHED_WORDS

    def typeset(self, source: Source, findings: Findings, is_tagged: bool = False) -> Steps[Typeset]:
        """Raises `Refused`, unless `findings` is exhaustive and the rest can still be done."""
        self._count += 1
        self.stylist.trim()
        limits.check_html(source.html)
        return _Document(self, source, findings, is_tagged).typeset()

    def write(self, document: Typeset, output: Output) -> Steps[bytes]:
        assert (ACCESSIBLE in output.conformance) == (document.tags is not None)
        return write(
            document.pages, document.info, document.language, document.tags, output, self._embeddings
        )

    def watermark(self, text: str) -> Watermark:
        return self._watermarks.get(text) or self._watermarks.put(text, Watermark(text, self.fonts))

    def picture(self, url: Url, folder: Folder, findings: Findings) -> Picture:
        file = load(folder, url.address, url.base)
        if is_svg(file):
            if url.address.partition("#")[2] and not is_data(file.path):
                feature, way_out = "a part of an SVG file, named after #", "save that part as its own file"
                findings.meet(Gap(feature, url.address[:120], way_out=way_out, may_hand_over=False))
            return self.svgs.in_file(file, folder, findings)
        return self._rasters.get(file.sha256) or self._rasters.put(
            file.sha256, RasterPicture(raster_in(file))
        )


class _Document:
    def __init__(self, typesetter: Typesetter, source: Source, findings: Findings, is_tagged: bool) -> None:
        self._typesetter, self._source = typesetter, source
        self._findings, self._is_tagged = findings, is_tagged
        self._timings_s: dict[str, float] = {}
        self._is_rtl = False
        self._clock = perf_counter()
        root = LexborHTMLParser(source.html).root
        assert root is not None  # The parser always makes one.
        self._root = root
        self._head = Head(source.html, root, typesetter.selector)
        # The ids that a link or a page reference points to.
        self._anchors = self._linked_ids()

    def _count_time(self, stage: str) -> None:
        started, self._clock = self._clock, perf_counter()
        self._timings_s[stage] = self._timings_s.get(stage, 0.0) + self._clock - started

    def _lap(self, stage: str) -> Steps[None]:
        self._count_time(stage)
        yield
        self._clock = perf_counter()

    def typeset(self) -> Steps[Typeset]:
        yield from self._lap("parse")
        findings, info = self._findings, self._head.info()
        if self._is_tagged and not info["Title"]:
            findings.refuse(needs("a <title>"))
        if self._head.has_script:
            findings.meet(Gap("<script>, which does not run", "<script", only_decoration=True))
        if self._head.has_attachment:
            findings.meet(Gap('rel="attachment"', way_out="list the file in the manifest's attachments"))
        attempt = _Attempt()
        for retries in range(_MAX_RETRIES + 1):
            result = yield from self._try(attempt, is_final=retries == _MAX_RETRIES)
            # With no pause, since the checks are little code, and read all that has just been painted.
            self._count_time("paint")
            if not isinstance(result, _Attempt):
                break
            attempt = result
        assert not isinstance(result, _Attempt)
        check(result.pages, findings, self._is_rtl)
        yield from self._lap("checks")
        return Typeset(result.pages, info, self._source.language, result.tags, self._timings_s)

    def _flow(self, enlargement: float, guesses: dict[PageText, str]) -> Steps[_Flow]:
        """`guesses` stand for the page numbers, and get a first guess for each that they lack."""
        resources = self._resources(enlargement)
        styling = resources.styling
        yield from self._lap("styles")

        def guess(wanted: PageText) -> str:
            return guesses.setdefault(wanted, styling.counter_style(wanted.counter_style).text(1))

        builder = Builder(resources, self._anchors, guess)
        root = builder.root(self._root)
        if unlinked := {wanted.what[1:] for wanted in guesses if wanted.what[0] == "#"} - self._anchors:
            # `target-counter()` names an id that no link does, so its element was not marked.
            self._anchors |= unlinked
            return (yield from self._flow(enlargement, guesses))
        resources.note_fonts()
        tags = Tagger(self._findings, self._source.language).document(root) if self._is_tagged else None
        yield from self._lap("boxes")
        context = Dispatcher(self._head.quirks, self._head.has_line_quirk)
        inventory = inventory_of(root)
        measure_texts(inventory.paragraphs)
        yield from self._lap("layout")
        measure_tables(context, inventory.tables)
        yield from self._lap("layout")
        style = _principal(root).style
        self._is_rtl = style.direction == "rtl"
        page_root = root.children[0].style if root.children else root.style
        sheets = pages.Sheets(lambda kind: styling.page_style(kind, page_root), self._is_rtl, enlargement)
        pages.fill(context, root, sheets)
        yield from self._lap("layout")
        survey = Survey(context, sheets, style)
        if builder.needs_survey:
            survey.run()
        return _Flow(resources, builder, root, inventory, tags, context, sheets, survey)

    def _settled_flow(self, enlargement: float, guesses: dict[PageText, str]) -> Steps[_Flow]:
        for _ in range(_MAX_CONTAINER_DEPTH + 1):
            flow = yield from self._flow(enlargement, guesses)
            if not (flow.resources.styling.cascade.has_containers and containers.note_sizes(flow.sheets)):
                return flow
        raise Refused(
            f"query containers depend on one another deeper than the limit of {_MAX_CONTAINER_DEPTH}"
        )

    def _try(self, attempt: _Attempt, is_final: bool) -> Steps[_Painted | _Attempt]:
        guesses = dict(attempt.page_texts)
        resources, builder, root, inventory, tags, context, sheets, survey = yield from self._settled_flow(
            attempt.enlargement, guesses
        )
        numbers = Numbers(sheets, survey.anchors, resources)
        yield from self._lap("layout")
        longest = {wanted: numbers.longest(wanted) for wanted in guesses}
        if not is_final and any(len(longest[wanted]) > len(text) for wanted, text in guesses.items()):
            return attempt._replace(page_texts=tuple(longest.items()))
        painter = PagePainter(resources, context, builder, survey, numbers, root, self._is_rtl)
        painted = [painter.page(sheet, at, attempt.enlargement) for at, sheet in enumerate(sheets)]
        resources.note_fonts()
        context.forget()
        if not is_final and attempt.enlargement == 1 < painter.overreach:
            is_sized = any(sheet.style.style.size.stated for sheet in sheets)
            if not is_sized or (painter.overreach <= _MAX_ENLARGEMENT_IF_SIZED and not painter.bleeds):
                return _Attempt(min(painter.overreach, _MAX_ENLARGEMENT), tuple(guesses.items()))
        painter.tally.check(inventory, context.has_cut)
        return _Painted(painted, tags)

    def _resources(self, enlargement: float) -> Resources:
        typesetter, source, findings = self._typesetter, self._source, self._findings
        head = self._head
        base = base_of(head.base, source.base) if head.base else source.base
        facts = DocumentFacts(base, source.language, head.quirks, enlargement)
        return Resources(
            styling=typesetter.stylist.styling(head.sheets, facts, source.folder, findings),
            tree=Tree(source.language, head.quirks),
            findings=findings,
            base=base,
            load_picture=lambda url: typesetter.picture(url, source.folder, findings),
            load_inline_svg=typesetter.svgs.inline,
        )

    def _linked_ids(self) -> set[str]:
        if "#" not in self._source.html:
            return set()
        # The selector also finds SVG's `xlink:href`.
        found = (one.attributes for one in self._typesetter.selector.find("[href*='#']", self._root))
        addresses = ((one.get("href") or one.get("xlink:href") or "").strip() for one in found)
        return {unquote(address[1:]) for address in addresses if address.startswith("#")} - {""}


def _principal(root: Box) -> Box:
    """CSS Writing Modes 3, 8: the body's direction is the document's."""
    html = next(iter(root.children), root)
    return next((child for child in html.children if child.name == "body"), html)
