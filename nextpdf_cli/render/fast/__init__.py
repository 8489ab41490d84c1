"""The fast path: our own layout of the HTML and CSS that business documents use.

The stages are `style`, `boxes`, `layout` and `paint`; `text` measures for all of them. Whatever
applies to a document and is not implemented raises `HandOver`. docs/fast-path.md lists the subset.
"""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from nextpdf_cli.errors import HandOver
from nextpdf_cli.render.source import HtmlSource, Pdf

from .boxes.build import Builder
from .boxes.model import Box
from .boxes.walk import Siblings
from .layout.pages import lay_out, page_frames
from .paint.document import write
from .paint.painter import Painter
from .style.document import stylesheets_of
from .style.page import page_style
from .text.typeface import check_letter_forms

_METADATA = {"author": "Author", "description": "Subject", "keywords": "Keywords", "generator": "Creator"}


def render_html(source: HtmlSource) -> Pdf:
    try:
        return _render(source)
    except RecursionError:
        raise HandOver("very deep nesting") from None


def _render(source: HtmlSource) -> Pdf:
    tree = LexborHTMLParser(source.html)
    html = tree.root
    assert html is not None  # The parser always makes one.
    found: dict[str | None, list[LexborNode]] = {"style": [], "title": [], "meta": [], "base": []}
    for element in html.css("style,link,title,meta,base"):
        found.get(element.tag, found["style"]).append(element)
    if any("href" in base.attributes for base in found["base"]):
        raise HandOver("the <base> element")
    sheets = stylesheets_of(source, found["style"])
    cascade = sheets.cascade
    state = Siblings(cascade, cascade.top, html.parent or html).enter(html, "html", html.attributes)
    if state.style.viewport is None:
        state.style.viewport = page_frames(page_style(sheets, state.style, 1))[1][2:]
    builder = Builder(source, cascade)
    root = builder.root(html, state)
    pages = lay_out(root, sheets, builder, len(source.html))
    painter, body = Painter(), _body(root, builder)
    painted = [painter.page(page, number, body) for number, page in enumerate(pages, 1)]
    for embedded in painter.text.fonts.embedded.values():
        check_letter_forms(embedded.typeface, embedded.extra, builder.languages)
    return Pdf(write(painted, painter, source.language, _metadata(found["title"], found["meta"])), len(pages))


def _body(root: Box, builder: Builder) -> Box | None:
    body = next((box for box in root.children if box.style is builder.body_style), None)
    if builder.body_style and (
        builder.body_style.clips or (body is None and builder.body_style.has_background)
    ):
        raise HandOver("overflow on the body, or a background on a body that is not a block")
    if any(box and (box.style.box_shadow or box.style.transform) for box in (root, body)):
        raise HandOver("a box-shadow or a transform on the root or the body")
    return body


def _metadata(titles: list[LexborNode], metas: list[LexborNode]) -> dict[str, str]:
    values: dict[str, list[str]] = {"Title": [title.text() for title in titles]}
    for meta in metas:
        attributes = meta.attributes
        if key := _METADATA.get((attributes.get("name") or "").lower()):
            values.setdefault(key, []).append(attributes.get("content") or "")
    return {
        key: ", ".join(texts if key in ("Author", "Keywords") else texts[:1]) for key, texts in values.items()
    }
