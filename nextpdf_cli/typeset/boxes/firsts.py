"""`::first-letter` and `::first-line` (CSS Pseudo-Elements 4, 2), applied to a finished block."""

import re
from copy import copy

from ..css.cascade import Cascade, Ranked
from ..css.properties import field_of
from ..css.style import Style
from ..text.case import transformed
from .model import (
    BLOCK,
    COLUMNS,
    Atomic,
    Box,
    Close,
    Floated,
    Item,
    LineBreak,
    Open,
    Paragraph,
    TextItem,
)
from .summary import sum_up

_PUNCTUATION = r"""[!"#%&'()*,./:;?@\[\\\]{}¡§«¶·»¿‘-‟]*"""
_OF_TEXT = ("font", "text_color", "decorations", "text_transform", "line_pixels", "word_spacing")
_FIRST_LETTER = re.compile(rf"\s*{_PUNCTUATION}\S[\u0300-\u036f\u200d]*{_PUNCTUATION}")


def apply_firsts(box: Box, firsts: dict[str, tuple[Ranked, ...]], cascade: Cascade) -> None:
    paragraph = _first_paragraph(box)
    if paragraph is None:
        return
    # Print stylesheets often name these two only to take away shadows that they never had.
    if "first-letter" in firsts and _shows(firsts["first-letter"], paragraph.style, cascade):
        # A block within this one may have made the first line already, whose items must stay in step.
        for one in filter(None, (paragraph, paragraph.first_line)):
            _style_first_letter(one, firsts["first-letter"], cascade)
    if (
        "first-line" in firsts
        and not paragraph.first_line
        and _shows(firsts["first-line"], paragraph.style, cascade)
    ):
        _style_first_line(paragraph, firsts["first-line"], cascade)


def _shows(blocks: tuple[Ranked, ...], parent: Style, cascade: Cascade) -> bool:
    style = cascade.style_under(parent, blocks)
    return not style.is_bare or any(getattr(style, name) != getattr(parent, name) for name in _OF_TEXT)


def _first_paragraph(box: Box) -> Paragraph | None:
    if box.paragraph or box.kind not in (BLOCK, COLUMNS):
        return box.paragraph
    first = next((child for child in box.children if not (child.style.out_of_flow or child.is_empty)), None)
    return _first_paragraph(first) if first else None


def _restyled(item: TextItem, style: Style, text: str) -> TextItem:
    other = copy(item)
    other.style = style
    other.font = style.font.reversed if item.level % 2 else style.font
    other.text = text
    if style.text_transform != "none":
        other.text = transformed(text, style.text_transform, style.locale)
    return other


def _style_first_letter(paragraph: Paragraph, blocks: tuple[Ranked, ...], cascade: Cascade) -> None:
    items = paragraph.items
    at = next((at for at, item in enumerate(items) if isinstance(item, TextItem | Atomic | LineBreak)), 0)
    item = items[at]
    if not isinstance(item, TextItem) or not (found := _FIRST_LETTER.match(item.text)):
        return
    style = cascade.style_under(item.style, blocks)
    letter, box = _restyled(item, style, found[0]), Box(style, [])
    made: list[Item] = [Open(box), letter, Close(box)]
    if style.floats:
        box.paragraph = Paragraph(style, [letter], rtl=style.direction == "rtl")
        paragraph.has_floats = True
        made = [Floated(sum_up(box))]
    paragraph.has_boxes = True
    paragraph.is_plain = False
    rest = copy(item)
    rest.text = item.text[found.end() :]
    rest.may_begin_line = False
    items[at : at + 1] = [*made, rest] if rest.text else made


def _style_first_line(paragraph: Paragraph, blocks: tuple[Ranked, ...], cascade: Cascade) -> None:
    block = paragraph.style
    declared = [field_of(one.name) for ranked in blocks for one in ranked.block.declarations]

    def on_first_line(item: Item) -> Item:
        if not isinstance(item, TextItem):
            return item
        # Text whose own element sets one of the properties keeps its style.
        if any(getattr(item.style, one, 0) != getattr(block, one, 0) for one in declared):
            return item
        other = _restyled(item, cascade.style_under(item.style, blocks), item.text)
        # Offsets must mean the same in both.
        other.text = other.text if len(other.text) == len(item.text) else item.text
        return other

    paragraph.is_plain = False
    first = paragraph.first_line = copy(paragraph)
    first.style = cascade.style_under(block, blocks)
    first.items = list(map(on_first_line, paragraph.items))
