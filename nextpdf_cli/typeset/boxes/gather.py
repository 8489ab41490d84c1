"""Collects what a box's children make, and wraps it in the anonymous boxes that it needs (CSS 2, 9.2)."""

import re

from ..css.compute import anonymous
from ..css.style import Style
from ..text.case import transformed
from .model import (
    BLOCK,
    Atomic,
    Box,
    Close,
    Floated,
    Item,
    LineBreak,
    Marks,
    Open,
    Outside,
    PageText,
    Paragraph,
    Tab,
    TextItem,
)
from .paragraphs import prepare
from .summary import sum_up
from .tables import around_parts

WHITE_SPACE = " \t\n\r\f"
collapse = re.compile("[ \t\n\r\f]+").sub
_around_breaks = re.compile("[ \t\r\f]*\n[ \t\r\f]*").split
# No character before Hebrew's runs from the right, or changes the direction.
_may_be_bidi = re.compile("[^\0-\u058f]").search
_at_controls = re.compile("([\n\t])").split


def lone_text(text: str, style: Style) -> Paragraph | None:
    """The short way for a block that holds one text and nothing else. None leaves it to a `Gatherer`."""
    if not style.takes_lone_text or (not text.isascii() and _may_be_bidi(text)):
        return None
    text = text.strip(WHITE_SPACE)
    if not text:
        return None
    if "\n" in text or "  " in text or "\t" in text or "\r" in text or "\f" in text:
        text = collapse(" ", text)
    if style.text_transform != "none":
        text = transformed(text, style.text_transform, style.locale)
    return Paragraph(style, [TextItem(style, text)], is_plain=True)


class Gatherer:
    """CSS Text 3, 4.1.1 is applied on the way: white space collapses across the boxes of a line."""

    __slots__ = (
        "_after_space", "_box", "_has_content", "_has_page_text", "_items", "_last_character", "_last_text",
        "_may_be_bidi", "_open", "_parts", "_spaces_after_parts", "drops_spaces", "takes_parts",
    )  # fmt: skip

    def __init__(self, box: Box, takes_parts: bool = False) -> None:
        self._box = box
        # A table, or a part of one: it takes table parts as they are, and has no use for white space.
        self.takes_parts = takes_parts
        # If set, white space that collapses would leave nothing, as is true of most of a document's texts.
        self.drops_spaces = True
        # The paragraph so far, and the inline boxes that are open in it.
        self._items: list[Item] = []
        self._open: list[Box] = []
        self._has_content = self._may_be_bidi = self._has_page_text = False
        # The line has nothing yet, or ends in a space that collapses.
        self._after_space = True
        self._last_text: TextItem | None = None
        self._last_character = " "
        # Table parts that wait for the table which is made around them.
        self._parts: list[Box] = []
        self._spaces_after_parts = ""

    def text(self, text: str, style: Style, page_text: PageText | None = None) -> bool:
        """Whether any of it is kept."""
        if (self._parts or self.takes_parts or not style.collapses) and not text.strip(WHITE_SPACE):
            # CSS Flexbox 1, 4; CSS Tables 3, 2.2.1: white space between items or parts makes no box.
            if self.holds_items or (self.takes_parts and not self._has_content):
                return False
            if self._parts:
                self._spaces_after_parts = text
                return False
        if self._parts:
            self._end_parts()
        if style.white_space_collapse == "collapse":
            return self._collapsing(text, style, page_text)
        if style.collapses:
            for at, line in enumerate(_around_breaks(text)):
                if at:
                    self.line_break(style)
                self._collapsing(line, style, page_text)
            return True
        for piece in _at_controls(text.replace("\r", "").replace("\f", "")):
            if piece == "\n":
                self.line_break(style)
            elif piece == "\t":
                self.inline(Tab(style))
            elif piece:
                self._add_text(piece, style, page_text)
                self._after_space, self._last_text = False, None
        return True

    def _collapsing(self, text: str, style: Style, page_text: PageText | None) -> bool:
        if self._after_space:
            text = text.lstrip(WHITE_SPACE)
            if not text:
                last = self._last_text
                if last and style.wraps and not last.style.wraps:
                    # The space is gone, but a line may still break where it was.
                    self._add_text("\u200b", style, None)
                return False
        if "\n" in text or "  " in text or "\t" in text or "\r" in text or "\f" in text:
            text = collapse(" ", text)
        if text:
            self._last_text = self._add_text(text, style, page_text)
            self._after_space = text[-1] == " "
        return True

    def _add_text(self, text: str, style: Style, page_text: PageText | None) -> TextItem:
        if style.text_transform != "none":
            text = transformed(text, style.text_transform, style.locale, self._last_character)
        if not text.isascii() and _may_be_bidi(text):
            self._may_be_bidi = True
        self._has_content = True
        self.drops_spaces = False
        self._last_character = text[-1]
        last = self._items[-1] if self._items else None
        if type(last) is TextItem and last.style is style and not (page_text or last.page_text):
            last.text += text
            return last
        self._items.append(item := TextItem(style, text))
        if page_text:
            item.page_text = page_text
            self._has_page_text = True
        return item

    @property
    def holds_items(self) -> bool:
        """Its children are flex or grid items, and no text is waiting to become one."""
        return self._box.style.holds_items and not self._has_content

    def skip_spaces(self) -> None:
        self._after_space = self.drops_spaces = True
        self._last_text = None

    def inline(self, item: Item) -> None:
        """Something that takes room on the line, and is not text."""
        if self._parts:
            self._end_parts()
        self._items.append(item)
        self._has_content = True
        self._after_space = self.drops_spaces = False
        self._last_text = None
        self._last_character = " "

    def line_break(self, style: Style) -> None:
        self._trim_end()
        self.inline(LineBreak(style))
        if self._box.style.unicode_bidi == "plaintext":
            # CSS Writing Modes 3, 2.2: what follows has a direction of its own.
            self._end_paragraph(interrupted=True)
        self._after_space = self.drops_spaces = True

    def element_break(self, style: Style) -> None:
        """A <br>. Between flex or grid items it does nothing."""
        if not self.holds_items:
            self.line_break(style)

    def open(self, box: Box) -> None:
        if self._parts:
            self._end_parts()
        style = box.style
        self._items.append(Open(box))
        self._open.append(box)
        if style.direction == "rtl":
            self._may_be_bidi = True
        if style.is_bare:
            return
        # CSS 2, 9.4.2: an edge that takes room makes a line. Any base shows whether a percentage does.
        insets, margins = box.insets_of(1000), style.margins or style.margins_of(1000)
        if insets.left or insets.right or margins.left or margins.right:
            self._has_content = True

    def close(self) -> None:
        if self._parts:
            self._end_parts()
        self._items.append(Close(self._open.pop()))

    def out_of_flow(self, box: Box) -> None:
        if self._parts:
            self._end_parts()
        if self._box.style.holds_items:
            self.block(box)
        else:
            self._items.append(Floated(box) if box.style.floats else Outside(box))

    def part(self, box: Box) -> None:
        """A row, a cell or their kin."""
        if self.takes_parts and not (self._open or self._items or self._parts):
            self._box.children.append(box)
        elif self.takes_parts and not self._open:
            self.block(box)
        else:
            self._parts.append(box)
            self._spaces_after_parts = ""
            self.drops_spaces = False

    def block(self, box: Box) -> None:
        if self._parts:
            self._end_parts()
        if self._items:
            self._end_paragraph(interrupted=True)
        for inline in reversed(self._open):
            box = _within(inline, box)
        self._box.children.append(box)

    def finish(self) -> None:
        if self._parts:
            self._end_parts()
        if self._items:
            self._end_paragraph(interrupted=False)

    def _end_parts(self) -> None:
        parts, self._parts = self._parts, []
        parent = self._open[-1].style if self._open else self._box.style
        table = around_parts(parts, parent)
        if self._open:
            self.inline(Atomic(table))
            self.text(self._spaces_after_parts, parent)
        else:
            self.block(table)

    def _trim_end(self) -> None:
        """CSS Text 3, 4.1.2: a line does not end in a space that collapses."""
        last = self._last_text
        if last is not None and self._after_space:
            last.text = last.text[:-1]
            if not last.text:
                del self._items[len(self._items) - 1 - self._items[::-1].index(last)]

    def _end_paragraph(self, interrupted: bool) -> None:
        """If a block has `interrupted` it, the inline boxes that are open go on after that."""
        self._trim_end()
        box, items = self._box, self._items
        self._items = []
        if self._open:
            items += [Close(inline, has_edge=False) for inline in reversed(self._open)]
            self._items += [Open(inline, has_edge=False) for inline in self._open]
        if not self._has_content and not any(map(self._needs_line, items)):
            box.children += [item.box for item in items if isinstance(item, (Floated, Outside))]
        elif interrupted or box.children or box.kind is not BLOCK or self.takes_parts:
            block = Box(anonymous(box.style, "block", unicode_bidi=box.style.unicode_bidi), [])
            block.paragraph = self._paragraph(items)
            is_first = all(one.style.out_of_flow for one in box.children)
            block.paragraph.is_indented = is_first or box.style.holds_items
            box.children.append(sum_up(block))
        else:
            box.paragraph = self._paragraph(items)
        if interrupted:
            self._has_content = self._has_page_text = False
            self._last_character = " "
            self.skip_spaces()

    def _needs_line(self, item: Item) -> bool:
        """Whether it matters where on a line of nothing it stands."""
        if type(item) is Outside:
            block = self._box.style
            return item.style.was_inline and bool(block.text_indent or block.text_align != "start")
        return isinstance(item, Open) and (item.box.marks is not None or item.style.is_layer)

    def _paragraph(self, items: list[Item]) -> Paragraph:
        style = self._box.style
        paragraph = Paragraph(style, items)
        paragraph.rtl = style.direction == "rtl"
        paragraph.is_phantom = not self._has_content
        paragraph.has_page_text = self._has_page_text
        prepare(paragraph, self._may_be_bidi)
        return paragraph


def _within(inline: Box, block: Box) -> Box:
    """CSS 2, 9.2.1.1: a block in an inline box moves, fades and links with it."""
    style = inline.style
    if not (style.is_layer or (inline.marks and inline.marks.link)):
        return block
    carried = {
        name: getattr(style, name)
        for name in ("position", "top", "right", "bottom", "left", "opacity", "z_index")
    }
    wrapper = Box(anonymous(style, "block", **carried), [block])
    if inline.marks and inline.marks.link:
        wrapper.name, wrapper.marks = "a", Marks(link=inline.marks.link, label=inline.marks.label)
    return sum_up(wrapper)
