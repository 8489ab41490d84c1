"""Finds a document's stylesheets, and the cascade that was built for the same ones before."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import NamedTuple

import tinycss2
from selectolax.lexbor import LexborNode
from tinycss2.bytes import decode_stylesheet_bytes

from ..cache import Recent
from ..faults import Findings, Refused
from ..files import File, Folder, is_data, load
from ..geometry import Point
from ..text.font import Declared, Fonts
from .cascade import Cascade, Styles, Top
from .compute import Surroundings, initial_style
from .conditions import media_matches
from .counter_styles import CounterStyle, counter_style
from .declarations import Block, Origin
from .font_faces import FontFaces
from .matcher import Matcher, Placed
from .pages import PageKind, PageRule, PageRules, PageStyle
from .sheet import Sheet, parse_sheet
from .style import Style
from .values.tokens import DEFAULT_PAGE_AREA
from .variables import Registration, registration

_MAX_SHEETS = 1000
_MAX_IMPORT_DEPTH = 16
_MAX_CACHED_CHARS = 8 << 20
_LONG_CHARS = 16 << 10
# A document adds at most as much as it is large, so this bounds what stays between documents.
_MAX_STYLES_SIZE = 40_000
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


class DocumentFacts(NamedTuple):
    """What a document's styles depend on, besides its sheets."""

    base: str
    language: str
    quirks: bool = False
    # Above 1 for a document that shrinks to fit its page.
    enlargement: float = 1.0


@dataclass(eq=False)
class Styling:
    """All of a document's CSS."""

    cascade: Cascade
    page_rules: PageRules
    counter_rules: dict[str, Block]
    _counter_styles: dict[str, CounterStyle] = field(default_factory=dict)

    def page_style(self, kind: PageKind, root: Style) -> PageStyle:
        return self.page_rules.style(kind, root, self.cascade.style_under)

    def counter_style(self, name: str) -> CounterStyle:
        if name not in self._counter_styles:
            self._counter_styles[name] = counter_style(name, self.counter_rules)
        return self._counter_styles[name]


class _Found(NamedTuple):
    sheet: Sheet
    layer: tuple[str, ...] = ()


class Stylist:
    """Owns every cache of CSS."""

    def __init__(self, fonts: Fonts) -> None:
        self._fonts = fonts
        self._font_faces = FontFaces(fonts.library)
        self._browser, self._quirks = (
            _Found(
                parse_sheet(files(__package__).joinpath(name).read_text("utf-8"), Origin(is_browsers=True))
            )
            for name in ("browser.css", "quirks.css")
        )
        self._sheets: Recent[tuple[str, Origin], Sheet] = Recent(
            256, _MAX_CACHED_CHARS, lambda one: len(one.text)
        )
        # Sheets that others may be variations of.
        self._models: Recent[Sheet, Sheet] = Recent(8)
        # Those of long sheets, by their model and the blocks that differ from it.
        self._variations: Recent[tuple[object, ...], Sheet] = Recent(
            32, _MAX_CACHED_CHARS, lambda one: len(one.text)
        )
        self._varied: Recent[tuple[str, Origin, int], Block] = Recent(
            256, _MAX_CACHED_CHARS, lambda one: len(one.text)
        )
        self._styles: Recent[tuple[object, ...], Styles] = Recent(32)
        self._stylings: Recent[tuple[object, ...], Styling] = Recent(32)

    def styling(
        self, elements: Iterable[LexborNode], facts: DocumentFacts, folder: Folder, findings: Findings
    ) -> Styling:
        """`elements` are the document's <style> and <link> elements."""
        found = [self._browser, self._quirks] if facts.quirks else [self._browser]
        for element in elements:
            try:
                self._add_element(element, facts, folder, found)
            except Refused as refusal:
                findings.refuse(refusal)
        declared = self._font_faces.declared([block for _, block in _at_rules(found, "font-face")], folder)
        key = (*found, facts, declared)
        return self._stylings.get(key) or self._stylings.put(key, self._new_styling(found, facts, declared))

    def trim(self) -> None:
        """Call as a document begins. Those that have begun keep what they have."""
        if sum(styles.size for styles in self._styles) > _MAX_STYLES_SIZE:
            self._styles.clear()
            self._stylings.clear()

    def _new_styling(self, found: list[_Found], facts: DocumentFacts, declared: Declared) -> Styling:
        placed = tuple(Placed(one.sheet.outline, one.layer, one.sheet.origin.is_browsers) for one in found)
        styles = self._styles.get(placed)
        if styles is None:
            # A styling would keep evicted styles alive, where `trim` no longer counts them.
            if self._styles.is_full:
                self._styles.clear()
                self._stylings.clear()
            styles = self._styles.put(placed, Styles(Matcher(placed, facts.quirks), facts.quirks))
        sheets = [one.sheet for one in found]
        properties = tuple(_at_rules(found, "property"))

        def cascade_for(viewport: Point) -> Cascade:
            key = (facts.language, declared, viewport, properties)
            if key not in styles.tops:
                surroundings = Surroundings(self._fonts, declared, viewport, _registered(properties))
                styles.tops[key] = Top(initial_style(facts.language, surroundings), surroundings)
            return Cascade(styles, sheets, styles.tops[key], facts.base)

        page_rules = PageRules(
            [
                PageRule(rule.prelude, "", sheet.blocks[rule.block])
                if rule.name == "page"
                else PageRule(rule.page, rule.name, sheet.blocks[rule.block])
                for sheet in sheets
                for rule in sheet.outline.at_rules
                if rule.name not in ("font-face", "property", "counter-style")
            ]
        )
        draft = cascade_for(DEFAULT_PAGE_AREA)
        viewport = page_rules.style(PageKind(), draft.top.style, draft.style_under).viewport
        cascade = cascade_for(Point(*(side * facts.enlargement // 1 for side in viewport)))
        return Styling(cascade, page_rules, dict(_at_rules(found, "counter-style")))

    def _add_element(
        self, element: LexborNode, facts: DocumentFacts, folder: Folder, found: list[_Found]
    ) -> None:
        attributes = element.attributes
        if (attributes.get("type") or "text/css").partition(";")[0].strip().lower() != "text/css":
            return
        media = attributes.get("media")
        if media and not media_matches(tinycss2.parse_component_value_list(media)):
            return
        origin = Origin("", facts.base, facts.quirks)
        if element.tag == "style":
            self._add_sheet(self._sheet_of(_text_in(element), origin), (), folder, found, ())
            return
        relations = (attributes.get("rel") or "").lower().split()
        address = (attributes.get("href") or "").strip()
        if (
            "stylesheet" in relations
            and "alternate" not in relations
            and address
            and "disabled" not in attributes
        ):
            self._add_file(address, origin, (), folder, found, ())

    def _add_file(
        self,
        address: str,
        referrer: Origin,
        layer: tuple[str, ...],
        folder: Folder,
        found: list[_Found],
        importers: tuple[Sheet, ...],
    ) -> None:
        file = load(folder, address, referrer.base)
        base = referrer.base if is_data(file.path) else posixpath.dirname(file.path)
        origin = Origin(file.path, base, referrer.quirks)
        key = (file.sha256, origin)
        sheet = self._sheets.get(key) or self._sheets.put(key, parse_sheet(_decoded(file), origin))
        if sheet not in importers:
            self._add_sheet(sheet, layer, folder, found, importers)

    def _add_sheet(
        self,
        sheet: Sheet,
        layer: tuple[str, ...],
        folder: Folder,
        found: list[_Found],
        importers: tuple[Sheet, ...],
    ) -> None:
        if len(found) > _MAX_SHEETS or len(importers) > _MAX_IMPORT_DEPTH:
            raise Refused(
                f"the document has more than the limit of {_MAX_SHEETS:,} stylesheets, "
                f"or {_MAX_IMPORT_DEPTH} nested"
            )
        if sheet.outline.imports and sheet.outline.layers:
            # Its layers are in order before what it imports is read.
            found.append(_Found(sheet.layers_alone, layer))
        for one in sheet.outline.imports:
            self._add_file(one.url, sheet.origin, layer + one.layer, folder, found, (*importers, sheet))
        found.append(_Found(sheet, layer))

    def _sheet_of(self, text: str, origin: Origin) -> Sheet:
        # Hashing a long text takes longer than comparing it.
        if len(text) < _LONG_CHARS and (sheet := self._sheets.get((text, origin))):
            return sheet
        for model in self._models:
            if model.origin == origin and (sheet := model.variation(text, self._varied_block)):
                self._models.get(model)  # Marks it as recently used.
                if len(text) < _LONG_CHARS:
                    return self._sheets.put((text, origin), sheet)
                key = (model, *[(at, sheet.blocks[at]) for at in sheet.varied])
                return self._variations.get(key) or self._variations.put(key, sheet)
        sheet = self._sheets.get((text, origin)) or self._sheets.put(
            (text, origin), parse_sheet(text, origin)
        )
        return self._models.put(sheet, sheet)

    def _varied_block(self, text: str, origin: Origin, line: int) -> Block:
        """Styles go by their blocks, so a tenant's font is kept beside a colour that is new in each job."""
        key = (text, origin, line)
        return self._varied.get(key) or self._varied.put(key, Block(*key))


def _text_in(element: LexborNode) -> str:
    """`element.text()` takes more than twice as long over a large sheet."""
    only = element.first_child
    return (only.text_content or "") if only and only.tag == "-text" and not only.next else element.text()


def _at_rules(found: list[_Found], name: str) -> list[tuple[str, Block]]:
    sheets = (one.sheet for one in found if name in one.sheet.outline.at_rule_names)
    return [
        (one.prelude, sheet.blocks[one.block])
        for sheet in sheets
        for one in sheet.outline.at_rules
        if one.name == name
    ]


def _registered(rules: Iterable[tuple[str, Block]]) -> dict[str, Registration]:
    return {name: found for name, block in rules if (found := registration(block.descriptors))}


def _decoded(file: File) -> str:
    text: str = decode_stylesheet_bytes(file.data)[0]
    if "\ufffd" in text and "\ufffd".encode() not in file.data and "\ufffd" in _COMMENT.sub("", text):
        raise Refused(f"the file {file.path!r} is not UTF-8; save it as UTF-8")
    return text
