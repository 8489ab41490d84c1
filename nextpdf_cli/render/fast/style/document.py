"""Finds a document's stylesheets, and the cascade that was built for the same ones before."""

import posixpath
from collections import OrderedDict
from functools import cache
from importlib.resources import files
from typing import Any

from selectolax.lexbor import LexborNode

from nextpdf_cli.errors import HandOver, JobError
from nextpdf_cli.render.faces import declared_face
from nextpdf_cli.render.fonts import family_key
from nextpdf_cli.render.source import HtmlSource, default_css

from .cascade import MAX_STATES, Cascade, Fonts
from .sheet import Sheet, parse_sheet

MAX_CASCADES = 16
MAX_SHEETS = 64
_cascades: OrderedDict[tuple[Any, ...], Cascade] = OrderedDict()


def cascade_for(source: HtmlSource, elements: list[LexborNode]) -> Cascade:
    """`elements` are the document's <style> and <link> elements."""
    found: list[tuple[Sheet, str]] = []
    for element in elements:
        _add_element(source, element, found)
    sheets = tuple(sheet for sheet, _ in found)
    key = (sheets, _fonts(source, found))
    cascade = _cascades.pop(key, None)
    if cascade is None or cascade.size > MAX_STATES:
        *defaults, hint = _built_in()
        cascade = Cascade(defaults, hint, sheets, key[1])
    _cascades[key] = cascade
    while len(_cascades) > MAX_CASCADES or sum(one.size for one in _cascades.values()) > 2 * MAX_STATES:
        _cascades.popitem(last=False)
    return cascade


@cache
def _built_in() -> tuple[Sheet, ...]:
    browser, hint = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("browser.css", "hints.css")
    )
    # Past the cache, so that an author's sheet with the same text is another sheet.
    return tuple(map(parse_sheet.__wrapped__, (browser, default_css(), hint)))


def _add_element(source: HtmlSource, element: LexborNode, found: list[tuple[Sheet, str]]) -> None:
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
        _add_sheet(source, parse_sheet(element.text()), source.base, found)
    elif "stylesheet" in relations and "alternate" not in relations and attributes.get("href", "").strip():
        _add_file(source, attributes["href"], source.base, found)


def _add_file(
    source: HtmlSource, url: str, base: str, found: list[tuple[Sheet, str]], depth: int = 0
) -> None:
    asset = source.load(url, base)
    if not asset.path.lower().endswith(".css"):
        raise HandOver("a stylesheet that is not a .css file")
    _add_sheet(source, parse_sheet(asset.data), posixpath.dirname(asset.path), found, depth)


def _add_sheet(
    source: HtmlSource, sheet: Sheet, base: str, found: list[tuple[Sheet, str]], depth: int = 0
) -> None:
    if len(found) + depth > MAX_SHEETS:
        raise HandOver("very many stylesheets")
    for url in sheet.imports:
        _add_file(source, url, base, found, depth + 1)
    found.append((sheet, base))


def _fonts(source: HtmlSource, found: list[tuple[Sheet, str]]) -> Fonts:
    declared, faults = [], []
    for rule, base in ((rule, base) for sheet, base in found for rule in sheet.font_faces):
        try:
            if rule.refined:
                raise HandOver("@font-face with unicode-range, font-stretch or font features")
            declared.append(declared_face(source, rule.family, rule.urls, base, rule.weight, rule.style))
        except (HandOver, JobError) as fault:
            faults.append((family_key(rule.family), type(fault), fault.args))
    return Fonts(source.fonts, tuple(declared), tuple(faults))
