"""Finds a document's stylesheets, and the cascade that was built for the same ones before."""

import posixpath
from collections import OrderedDict
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from nextpdf_cli.errors import HandOver, JobError
from nextpdf_cli.render.faces import declared_face
from nextpdf_cli.render.fonts import family_key
from nextpdf_cli.render.source import HtmlSource, default_css

from .cascade import MAX_STATES, Cascade, Fonts
from .sheet import Sheet, parse_sheet, sheet_of, split_page_rules, without_strings

MAX_CASCADES = 64
MAX_CACHED_RULES = 60_000
MAX_SHEETS = 64
_cascades: OrderedDict[tuple[Any, ...], Cascade] = OrderedDict()


class Stylesheets(NamedTuple):
    cascade: Cascade
    # The author's sheets that have @page rules.
    paged: tuple[Sheet, ...]


class _Found(NamedTuple):
    sheet: Sheet
    base: str
    # For @page rules that were split off: their text without its strings, which no element depends on.
    outline: str = ""


def stylesheets_of(source: HtmlSource, elements: list[LexborNode]) -> Stylesheets:
    """`elements` are the document's <style> and <link> elements."""
    found: list[_Found] = []
    for element in elements:
        _add_element(source, element, found)
    paged = tuple(one.sheet for one in found if one.sheet.page_rules)
    return Stylesheets(_cascade(found, _fonts(source, found)), paged)


def _cascade(found: list[_Found], fonts: Fonts) -> Cascade:
    key = (*(one.outline or one.sheet for one in found), fonts)
    cascade = _cascades.pop(key, None)
    is_new = cascade is None or cascade.size > MAX_STATES
    if cascade is None or is_new:
        *defaults, hint = _built_in()
        cascade = Cascade(defaults, hint, [one.sheet for one in found if not one.outline], fonts)
    _cascades[key] = cascade
    while len(_cascades) > 1 and _holds_too_much(is_new):
        _cascades.popitem(last=False)
    return cascade


def _holds_too_much(has_new_sheets: bool) -> bool:
    if len(_cascades) > MAX_CASCADES or sum(one.size for one in _cascades.values()) > 2 * MAX_STATES:
        return True
    sheets = {sheet for one in _cascades.values() for sheet in one.sheets} if has_new_sheets else ()
    return sum(sheet.rule_count for sheet in sheets) > MAX_CACHED_RULES


@cache
def _built_in() -> tuple[Sheet, ...]:
    browser, hint = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("browser.css", "hints.css")
    )
    # Past the cache, so that an author's sheet with the same text is another sheet.
    return tuple(map(parse_sheet, (browser, default_css(), hint)))


def _add_element(source: HtmlSource, element: LexborNode, found: list[_Found]) -> None:
    attributes = {name: value or "" for name, value in element.attributes.items()}
    relations = attributes.get("rel", "").lower().split()
    if "attachment" in relations:
        raise HandOver("<link rel=attachment>")
    media = {name.strip() for name in (attributes.get("media", "").strip() or "all").split(",")}
    if attributes.get("type", "text/css").partition(";")[0].strip() != "text/css" or not media & {
        "all",
        "print",
    }:
        return
    if element.tag == "style":
        css, page_rules = split_page_rules(element.text())
        _add_sheet(source, sheet_of(css), source.base, found)
        if page_rules:
            found.append(_Found(sheet_of(page_rules), source.base, without_strings(page_rules)))
    elif "stylesheet" in relations and "alternate" not in relations and attributes.get("href", "").strip():
        _add_file(source, attributes["href"], source.base, found)


def _add_file(source: HtmlSource, url: str, base: str, found: list[_Found], depth: int = 0) -> None:
    asset = source.load(url, base)
    if not asset.path.lower().endswith(".css"):
        raise HandOver("a stylesheet that is not a .css file")
    _add_sheet(source, sheet_of(asset.data), posixpath.dirname(asset.path), found, depth)


def _add_sheet(source: HtmlSource, sheet: Sheet, base: str, found: list[_Found], depth: int = 0) -> None:
    if len(found) + depth > MAX_SHEETS:
        raise HandOver("very many stylesheets")
    for url in sheet.imports:
        _add_file(source, url, base, found, depth + 1)
    found.append(_Found(sheet, base))


def _fonts(source: HtmlSource, found: list[_Found]) -> Fonts:
    declared, faults = [], []
    for rule, base in ((rule, base) for sheet, base, _ in found for rule in sheet.font_faces):
        try:
            if rule.refined:
                raise HandOver("@font-face with unicode-range, font-stretch or font features")
            declared.append(declared_face(source, rule.family, rule.urls, base, rule.weight, rule.style))
        except (HandOver, JobError) as fault:
            faults.append((family_key(rule.family), type(fault), fault.args))
    return Fonts(source.fonts, tuple(declared), tuple(faults))
