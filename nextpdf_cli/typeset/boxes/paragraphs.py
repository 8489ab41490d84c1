"""Readies a paragraph's items for layout: their directions, where a line may begin, and if it is plain."""

from copy import copy
from itertools import groupby

from ..text.bidi import has_right_to_left, levels_of, starts_right_to_left
from ..text.breaks import may_break_between
from ..text.joining import JOINER, is_marks, joins
from .model import Atomic, Bullet, Close, Floated, Item, LineBreak, Open, Paragraph, Tab, TextItem

_OBJECT = "\ufffc"
# CSS Writing Modes 3, 2.4.2: what each value of `unicode-bidi` puts before and after an inline box.
_OPENERS = {
    "embed": ("\u202a", "\u202b"), "isolate": ("\u2066", "\u2067"), "bidi-override": ("\u202d", "\u202e"),
    "isolate-override": ("\u2068\u202d", "\u2068\u202e"), "plaintext": ("\u2068", "\u2068"),
}  # fmt: skip
_CLOSERS = {"embed": "\u202c", "bidi-override": "\u202c", "isolate-override": "\u202c\u2069"}
_STAND_INS: dict[type[Item], str] = {LineBreak: "\n", Tab: "\t"}
_CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def prepare(paragraph: Paragraph, may_be_bidi: bool) -> None:
    if may_be_bidi or paragraph.rtl:
        _join_words(paragraph.items)
        _resolve_directions(paragraph)
    items = paragraph.items
    if len(items) > 1:
        _mark_breaks(paragraph)
    is_plain = paragraph.style.has_plain_lines
    for at, item in enumerate(items):
        kind = type(item)
        if kind is TextItem or kind is LineBreak:
            is_plain = is_plain and item.style.has_plain_lines
        elif kind is Tab or kind is Bullet:
            is_plain = False
        else:
            paragraph.has_boxes = True
            paragraph.has_floats |= kind is Floated
            # An end is judged with its start.
            is_plain = is_plain and (kind is Close or _is_plain_link(items[at : at + 3]))
    paragraph.is_plain = is_plain and not (
        paragraph.is_bidi or paragraph.is_phantom or paragraph.has_page_text
    )


def _is_plain_link(items: list[Item]) -> bool:
    """An inline box that takes no room of its own, around one text with no space at its ends."""
    if tuple(map(type, items)) != (Open, TextItem, Close):
        return False
    start, text, _ = items
    assert isinstance(text, TextItem)
    return start.style.is_bare and text.style is start.style and text.text.strip(" ") == text.text


def _as_text(item: Item) -> str:
    """What stands for it in the bidi algorithm."""
    if isinstance(item, TextItem):
        return item.text
    if not isinstance(item, (Open, Close)):
        return _STAND_INS.get(type(item), _OBJECT)
    kind = item.style.unicode_bidi
    if kind == "normal":
        return ""
    if type(item) is Open:
        return _OPENERS[kind][item.style.direction == "rtl"]
    return _CLOSERS.get(kind, "\u2069")


def _resolve_directions(paragraph: Paragraph) -> None:
    """Gives each item its level, and divides a text where its level changes."""
    texts = list(map(_as_text, paragraph.items))
    whole, kind = "".join(texts), paragraph.style.unicode_bidi
    if kind == "plaintext":
        paragraph.rtl = starts_right_to_left(whole)
    if not (paragraph.rtl or has_right_to_left(whole)):
        return
    before = _OPENERS["bidi-override"][paragraph.rtl] if kind.endswith("override") else ""
    levels = levels_of(before + whole, paragraph.rtl)[len(before) :]
    items: list[Item] = []
    at = 0
    for item, text in zip(paragraph.items, texts, strict=True):
        if isinstance(item, TextItem) and text:
            start = 0
            for level, run in groupby(levels[at : at + len(text)]):
                end = start + len(list(run))
                part = copy(item)
                part.text = text[start:end]
                part.level = level
                part.font = item.font.reversed if level % 2 else item.font
                if part.text.strip(_CONTROLS):
                    items.append(part)
                start = end
        else:
            item.level = levels[at] if text else paragraph.rtl
            items.append(item)
        at += len(text)
    paragraph.items = items
    paragraph.is_bidi = True


def _join_words(items: list[Item]) -> None:
    """CSS Text 3, 7.3: letters join across the edge of a box, unless that parts them."""
    last: TextItem | None = None
    for item in items:
        if type(item) is TextItem:
            if last and joins(last.text, item.text):
                last.text += JOINER
                item.text = JOINER + item.text
            last = last if is_marks(item.text) else item
        elif last and not (isinstance(item, (Open, Close)) and _is_seamless(item)):
            last = None


def _is_seamless(edge: Open | Close) -> bool:
    style = edge.style
    # Any base shows whether a percentage takes room.
    sides = (edge.box.insets_of(1000), style.margins_of(1000))
    is_left = (type(edge) is Open) == (style.direction == "ltr")
    takes_room = any(one.left if is_left else one.right for one in sides)
    return not takes_room and (style.vertical_align, style.unicode_bidi) == ("baseline", "normal")


def _mark_breaks(paragraph: Paragraph) -> None:
    """CSS Text 3, 5.1. A break between two texts goes after the ends of boxes and before their starts."""
    # The last two characters so far, and the first of the starts that have come since.
    before = ""
    first_open: Item | None = None
    styles = [paragraph.style]
    # Whether the box around both sides of the boundary wraps; or, after a space, the box of that space.
    wraps = False
    for item in paragraph.items:
        kind = type(item)
        if kind is Open:
            first_open = first_open or item
            styles.append(item.style)
        elif kind is Close:
            first_open = None
            styles.pop()
            wraps = styles[-1].wraps or (wraps and before[-1:] == " ")
        elif kind is LineBreak:
            before, first_open = "", None
        elif kind is TextItem or kind is Atomic or kind is Tab or kind is Bullet:
            text = " " if kind is Tab else _OBJECT
            if isinstance(item, TextItem):
                text = item.text.strip(_CONTROLS)
            if not text:
                continue
            if before and wraps and text[0] != " ":
                is_object = _OBJECT in (before[-1], text[0])
                if is_object or may_break_between(before, text[0], item.style.breaking):
                    (first_open or item).may_begin_line = True
            before = text[-2:]
            first_open = None
            wraps = styles[-1].wraps
