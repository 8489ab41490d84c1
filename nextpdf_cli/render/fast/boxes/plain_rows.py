"""The short way for a table row whose cells hold only text, which is most of a long document.

The row's HTML is cut into its markup and its texts. Rows with the same markup have the same cells,
so those are styled once, and no element of the row is visited.
"""

import re
from html import unescape
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ..style.cascade import Cascade, State
from ..style.computed import Style
from ..text.font import Font
from .model import Row
from .walk import Siblings

MAX_MARKUPS = 64
MAX_ROW_CHARS = 8000
_split = re.compile(r">([^<>]*)</t[dh]>").split
_ONE_CELL = re.compile(r"\s*(?:<tr(?: [^<>]*)?>\s*)?<t[dh](?: [^<>]*)?").fullmatch
_collapse = re.compile(r"[ \t\n\r]+").sub


class Cells(NamedTuple):
    styles: tuple[Style, ...]
    fonts: tuple[Font, ...]


def plain_row(cascade: Cascade, node: LexborNode, state: State) -> Row | None:
    if not state.style.plain or state.style.display != "table-row" or state.pseudo:
        return None
    html = node.html or ""
    if len(html) > MAX_ROW_CHARS:
        return None
    pieces = _split(html)
    markup = tuple(pieces[::2])
    cells = state.rows.get(markup, False)
    if cells is False:
        if len(state.rows) >= MAX_MARKUPS:
            state.rows.clear()
        cells = state.rows[markup] = _cells(cascade, node, state, markup)
    if cells is None:
        return None
    texts = pieces[1::2]
    joined = f" {' '.join(texts)} "
    if "&" in joined:
        texts = [unescape(text) for text in texts]
    if "  " in joined or "\n" in joined or "\t" in joined or "\r" in joined:
        texts = [_collapse(" ", text).strip(" ") for text in texts]
    widths = list(map(Font.primary_width, cells.fonts, texts))
    if None in widths:
        return None
    row = Row(state.style)
    row.texts, row.cell_styles, row.text_widths = texts, cells.styles, widths  # type: ignore[assignment]
    row.before, row.after = state.style.before, state.style.after
    return row


def _cells(cascade: Cascade, node: LexborNode, state: State, markup: tuple[str, ...]) -> Cells | None:
    if len(markup) < 2 or markup[-1].strip() != "</tr>" or not all(map(_ONE_CELL, markup[:-1])):
        return None
    siblings, styles = Siblings(cascade, state, node), []
    for child in node.iter():
        attributes = child.attributes
        cell = siblings.enter(child, child.tag or "", attributes)
        style = cell.style
        if style.display != "table-cell" or not style.plain_text or style.refusal or cell.pseudo:
            return None
        if siblings.looked_inside or not attributes.keys().isdisjoint(("colspan", "rowspan", "id", "lang")):
            return None
        styles.append(style)
    return Cells(tuple(styles), tuple(style.font for style in styles))
