"""The short way for a table row whose cells hold only text, which is most of a long document.

The row's HTML is cut into its markup and its texts. Rows with the same markup have the same cells, so those
are styled once, and no element of the row is visited.
"""

import re
from operator import getitem

from msgspec import Struct
from selectolax.lexbor import LexborNode

from ..css.cascade import Siblings, State
from ..css.style import Style
from ..resources import Resources
from ..text.bidi import has_right_to_left
from ..text.font import Font
from ..text.shaper import NOT_IN_STOCK, Shaped
from .gather import WHITE_SPACE, collapse
from .tables import Pattern, Row

_MAX_MARKUPS = 64
_MAX_ROW_CHARS = 8000
_split = re.compile(r">([^<]*+)</t[dh]>").split
_is_one_cell = re.compile(r"\s*(?:<tr(?: [^<>]*)?>\s*)?<t[dh](?: [^<>]*)?").fullmatch


class _Known(Struct, frozen=True):
    """What rows with the same markup share."""

    pattern: Pattern
    # For each cell, what shapes its text.
    lookups: tuple[dict[str, Shaped], ...]
    fonts: dict[Font, None]


def plain_row(node: LexborNode, state: State, resources: Resources) -> Row | None:
    """None if the row must take the general way."""
    html = node.html or ""
    if len(html) > _MAX_ROW_CHARS:
        return None
    pieces = _split(html)
    markup = tuple(pieces[::2])
    cells: _Known | bool | None = state.memo.get(markup)
    if cells is None:
        if len(state.memo) > _MAX_MARKUPS:
            state.memo.clear()
        cells = state.memo[markup] = _cells(node, state, markup, resources) or False
    if not isinstance(cells, _Known):
        return None
    texts = pieces[1::2]
    joined = " ".join(texts)
    if ">" in joined:
        # It would be escaped in a text, so the cut was within an attribute.
        return None
    if "&" in joined:
        # These four are all that the serializer escapes.
        escaped = "\0".join(texts).replace("&nbsp;", "\xa0").replace("&lt;", "<").replace("&gt;", ">")
        texts = escaped.replace("&amp;", "&").split("\0")
    if "  " in f" {joined} " or "\n" in joined or "\t" in joined or "\r" in joined or "\f" in joined:
        texts = [text.strip(WHITE_SPACE) for text in texts]
        texts = [text if text.isprintable() and "  " not in text else collapse(" ", text) for text in texts]
    row = Row(state.style, [])
    row.pattern = cells.pattern
    row.texts = list(map(getitem, cells.lookups, texts))
    row.text_count = len(texts) - texts.count("")
    for shaped in row.texts:
        if NOT_IN_STOCK in shaped.code:
            if not _has_usual_lines(row, joined):
                return None
            break
    resources.fonts |= cells.fonts
    return row


def _has_usual_lines(row: Row, text: str) -> bool:
    """Text beyond the stock may run from the right, or be in a fallback font that makes its line taller."""
    assert row.pattern
    return not has_right_to_left(text) and all(
        style.line_pixels is not None or style.font.normal_line_of(shaped) == style.line
        for style, shaped in zip(row.pattern.styles, row.texts, strict=True)
    )


def _is_plain(state: State) -> bool:
    style = state.style
    return not (
        state.pseudo
        or state.firsts
        or state.gaps
        or style.is_eventful
        or style.is_layer
        or style.has_breaks
        or style.clips
        or style.outline_style != "none"
        or style.visibility != "visible"
        or style.direction != "ltr"
        or style.writing_mode != "horizontal-tb"
    )


def _has_plain_text(style: Style) -> bool:
    return (
        style.display == "table-cell"
        and style.white_space_collapse == "collapse"
        and style.text_transform == "none"
        and style.text_align_last == "auto"
        and style.insets is not None
        and not (style.decorations or style.word_spacing or style.text_indent or style.font.fault)
        and style.empty_cells == "show"
        and not (style.has_background and set(style.background_clip) != {"border-box"})
        and style.content_visibility == "visible"
    )


def _cells(node: LexborNode, state: State, markup: tuple[str, ...], resources: Resources) -> _Known | None:
    if not _is_plain(state):
        return None
    if len(markup) < 2 or markup[-1].strip() != "</tr>" or not all(map(_is_one_cell, markup[:-1])):
        return None
    siblings, styles = Siblings(resources.styling.cascade, resources.tree, state, node), []
    for child in node.iter():
        attributes = child.attributes
        cell = siblings.enter(child, child.tag or "", attributes)
        if siblings.looked_around or not (_is_plain(cell) and _has_plain_text(cell.style)):
            return None
        if not attributes.keys().isdisjoint(("colspan", "rowspan", "id", "lang", "scope")):
            return None
        styles.append(cell.style)
    fonts = [style.font for style in styles]
    headers = tuple(child.tag == "th" for child in node.iter())
    lookups = tuple(font.shaper.texts for font in fonts)
    # Rows that differ only in markup which styles nothing share what layout and paint work out.
    patterns: dict[object, Pattern] = state.style.memo.setdefault(Pattern, {})
    if len(patterns) > _MAX_MARKUPS:
        patterns.clear()
    pattern = patterns.setdefault((*styles, headers), Pattern(tuple(styles), headers))
    return _Known(pattern, lookups, dict.fromkeys(fonts))
