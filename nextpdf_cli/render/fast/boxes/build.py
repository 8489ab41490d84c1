"""Walks the elements, and makes their boxes."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import quote, unquote

from selectolax.lexbor import LexborNode

from nextpdf_cli.errors import Code, HandOver, JobError
from nextpdf_cli.render import limits
from nextpdf_cli.render.source import HtmlSource

from ..style.cascade import Cascade, State
from ..style.computed import Style
from ..style.generated import Part
from ..style.hints import integer
from .assemble import HOLDERS_OF_CELLS, assemble
from .content import Counters, counter_text, marker_text, transform
from .images import image_of
from .model import BLOCK, BREAK, CELL, COLUMN, IMAGE, INLINE, RUNNING, Box, Marks, Running, Text
from .plain_rows import plain_row
from .walk import Attributes, Siblings

ELEMENTS_HANDED_OVER = frozenset(
    ("svg", "math", "input", "button", "select", "textarea", "keygen", "fieldset", "object", "embed",
     "iframe", "applet", "video", "frameset", "q", "wbr"),
)  # fmt: skip
_collapse = re.compile(r"[ \t\n\r]+").sub
_collapse_in_line = re.compile(r"[ \t]+").sub
_NEWLINE = re.compile(r"\r\n?|\n")
_ABSOLUTE_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:")

# What `string()` or `element()` gives on the page whose margins are being built.
Lookup = Callable[[Part], "str | Running | None"]


class Builder:
    def __init__(self, source: HtmlSource, cascade: Cascade) -> None:
        self._source, self._cascade = source, cascade
        self.languages = {_language(source.language)}
        self.body_style: Style | None = None
        self.counters = Counters()
        # Whether a space here would collapse into an earlier one, or stand at the start of a block.
        self._after_space = True
        self._in_margin = False
        # The displayed text so far, while inside an element whose text becomes a bookmark or a string.
        self._label: list[str] | None = None
        self.has_positioned = self.has_running = self.assumes_one_page = False

    def element(
        self, node: LexborNode, tag: str, attributes: Attributes, state: State, depth: int
    ) -> Box | None:
        style = state.style
        if style.display == "none":
            return None
        self._check(style, tag, depth)
        if "lang" in attributes:
            self.languages.add(_language(attributes["lang"] or ""))
        if tag == "body":
            self.body_style = style
        if style.running:
            return self._running(node, state)
        may_be_plain = (
            tag == "tr" and "id" not in attributes and depth < limits.MAX_HTML_DEPTH and self._label is None
        )
        if may_be_plain and (row := plain_row(self._cascade, node, state)):
            return row
        return self._box(node, tag, attributes, state, style, depth)

    def _check(self, style: Style, tag: str, depth: int) -> None:
        if style.refusal:
            raise HandOver(style.refusal)
        if tag in ELEMENTS_HANDED_OVER:
            raise HandOver(f"the <{tag}> element")
        if depth > limits.MAX_HTML_DEPTH:
            limits.check_depth(depth)
        if style.position != "static":
            self.has_positioned = True

    def _box(
        self, node: LexborNode, tag: str, attributes: Attributes, state: State, style: Style, depth: int
    ) -> Box:
        if style.counts or style.display == "list-item":
            self.counters.apply(style, depth)
        was_after_space, outer_label = self._open(style), self._label
        if style.bookmark_level or style.string_set:
            self._label = []
        if tag == "img":
            box = self._image(style, attributes)
        elif tag == "br":
            box = self._line_break(style, state)
        else:
            children: list[Box] = []
            marker = self._marker(state, children) if style.display == "list-item" else None
            if state.pseudo:
                self._generated(state.pseudo.get("before"), attributes, children, depth + 1)
            lost_space = self._children(node, state, style, children, depth + 1)
            if state.pseudo:
                self._generated(state.pseudo.get("after"), attributes, children, depth + 1)
            if marker and not children:
                children.append(self._line_break(style.anonymous("inline")))
            if lost_space and not children and style.display in HOLDERS_OF_CELLS:
                # The other engine makes a cell of white space that has no cell beside it.
                children.append(assemble(style.anonymous("table-cell"), []))
            box = assemble(style, children)
            if marker or lost_space:
                box.marker, box.lost_space = marker, lost_space
            if self.counters.begun:
                self.counters.leave(depth)
        self._close(box, was_after_space)
        if attributes or style.bookmark_level or style.string_set:
            self._annotate(box, tag, attributes, style)
        if self._label is not outer_label:
            if outer_label is not None:
                outer_label += self._label or ()
            self._label = outer_label
        return box

    def _open(self, style: Style) -> bool:
        was_after_space = self._after_space
        if style.display != "inline":
            self._after_space = True
        return was_after_space

    def _close(self, box: Box, was_after_space: bool) -> None:
        if box.kind == INLINE:
            return
        if not box.style.in_flow:
            self._after_space = was_after_space
        else:
            self._after_space = not box.inline_level

    def _children(self, node: LexborNode, state: State, style: Style, boxes: list[Box], depth: int) -> bool:
        """Adds the boxes of an element's content. Returns whether it ended in a space that collapsed."""
        siblings, is_flex = None, style.display == "flex"
        text = ""
        for child in node.iter(include_text=True):
            tag = child.tag or ""
            if tag == "-text":
                text += child.text_content or ""
                if self._label is not None:
                    self._label.append(child.text_content or "")
            elif tag[0] != "-":
                siblings = siblings or Siblings(self._cascade, state, node)
                attributes = child.attributes
                inner = siblings.enter(child, tag, attributes)
                if inner.style.display == "none":
                    continue
                if text:
                    self.text(text, style, boxes)
                    text = ""
                self._after_space |= is_flex
                if box := self.element(child, tag, attributes, inner, depth):
                    boxes.append(box)
                self._after_space |= is_flex
        return bool(text) and not self.text(text, style, boxes)

    def text(self, text: str, style: Style, boxes: list[Box]) -> bool:
        """Adds text with its white space processed (CSS Text 3, section 4). Returns whether any is left."""
        if style.collapses_lines:
            if self._after_space and not text.strip(" \n"):
                return False
            if "\n" in text or "  " in text or "\t" in text or "\r" in text:
                text = _collapse(" ", text)
            if self._after_space and text[0] == " ":
                text = text[1:]
            if text:
                self._after_space = text[-1] == " "
                boxes.append(self._transformed(text, style))
            return bool(text)
        lines = _NEWLINE.split(text)
        for number, line in enumerate(lines):
            if number:
                boxes.append(self._line_break(style.anonymous("inline")))
            if style.collapses_spaces:
                line = _collapse_in_line(" ", line)
                line = line.lstrip(" ") if number or self._after_space else line
                line = line.rstrip(" ") if number < len(lines) - 1 else line
            if line:
                boxes.append(self._transformed(line, style))
        self._after_space = (
            style.collapses_spaces and text[-1] in " \t" and bool(lines[-1].strip(" \t") or not number)
        )
        return True

    def _transformed(self, text: str, style: Style) -> Text:
        if style.text_transform != "none":
            text = transform(text, style.text_transform, self.languages)
        try:
            return Text(style, text)
        except JobError:
            if style.visible and style.font_size:
                raise
            raise HandOver("hidden text that no font can show") from None

    def _line_break(self, style: Style, state: State | None = None) -> Box:
        if (
            style.display != "inline"
            or style.decorated
            or style.transform
            or not style.in_flow
            or (state and state.pseudo)
        ):
            raise HandOver("a styled <br>")
        box = Box(BREAK, style)
        box.inline_level = True
        return box

    def _image(self, style: Style, attributes: Attributes) -> Box:
        url = (attributes.get("src") or "").strip()
        if not url:
            raise JobError(Code.RENDER_EXCEPTION, "an <img> has no src")
        if style.display not in ("inline", "inline-block", "block"):
            raise HandOver("an image displayed as a table, flex box or list item")
        box = Box(IMAGE, style)
        box.image = image_of(self._source.load(url))
        box.inline_level = style.display != "block"
        box.before, box.after = style.before, style.after
        return box

    def _marker(self, state: State, children: list[Box]) -> Text | None:
        style = state.pseudo["marker"]
        self._check(style, "", 0)
        kind = style.list_style_type
        if style.content is not None:
            text = self._string(style.content, {})
        elif kind.kind == "text":
            text = kind.value
        else:
            text = marker_text((self.counters.values.get("list-item") or [0])[-1], kind.option)
        if not text or style.display == "none":
            return None
        style = style.anonymous("inline").but(white_space="pre-wrap")
        if state.style.list_style_position == "outside":
            return Text(style, text)
        children.append(assemble(style, [Text(style, text)]))
        self._after_space = False
        return None

    def _generated(self, style: Style | None, attributes: Attributes, boxes: list[Box], depth: int) -> None:
        if style is None:
            return
        self._check(style, "", 0)
        if style.running or style.display == "list-item" or style.string_set or style.bookmark_level:
            raise HandOver("::before or ::after as a running element, list item or bookmark")
        self.counters.apply(style, depth)
        was_after_space = self._open(style)
        children: list[Box] = []
        if text := self._string(style.content or (), attributes):
            self.text(text, style, children)
        boxes.append(assemble(style, children))
        self._close(boxes[-1], was_after_space)

    def _string(self, parts: Sequence[Part], attributes: Attributes, label: str | None = None) -> str:
        text = ""
        for part in parts:
            if part.kind == "text":
                text += part.value
            elif part.kind == "attr":
                text += attributes.get(part.value) or ""
            elif part.kind == "content" and label is not None:
                text += label
            elif part.kind in ("counter", "counters"):
                values = self.counters.values.get(part.value)
                if not values and part.value in ("page", "pages"):
                    values, self.assumes_one_page = [1], True
                shown = (values or [0])[-1 if part.kind == "counter" else 0 :]
                text += part.separator.join(counter_text(value, part.option) for value in shown)
            else:
                raise HandOver(f"CSS {part.kind}() in this place")
        return text

    def _annotate(self, box: Box, tag: str, attributes: Attributes, style: Style) -> None:
        if box.kind == CELL:
            box.colspan = max(1, integer(attributes.get("colspan")) or 1)
            rowspan = integer(attributes.get("rowspan"))
            box.rowspan = 1 if rowspan is None else max(0, rowspan)
        elif box.kind == COLUMN:
            box.colspan = min(max(1, integer(attributes.get("span")) or 1), 1001)
        link = _link(attributes, self._source.base) if tag == "a" else ""
        anchor = (attributes.get("name") if tag == "a" else "") or attributes.get("id") or ""
        if link or anchor or style.bookmark_level or style.string_set:
            label = _collapse(" ", "".join(self._label or ())).strip()
            bookmark = (
                (style.bookmark_level, label)
                if style.bookmark_level and label and not self._in_margin
                else None
            )
            strings = tuple(
                (name, self._string(parts, attributes, label)) for name, parts in style.string_set
            )
            box.marks = Marks(link, anchor, bookmark, strings)
            self.has_running |= bool(strings)

    def _running(self, node: LexborNode, state: State) -> Running:
        if self._in_margin or state.style.display.startswith("table-"):
            raise HandOver("a running element that is a table part or inside another")
        box = Running(RUNNING, state.style)
        box.node, box.state, box.counters = node, state, self.counters.snapshot()
        self.has_running = True
        # Built once here too, since a missing file is a fault even if no margin shows the element.
        self._in_margins(box, {"page": [1], "pages": [1]})
        return box

    def _in_margins(self, running: Running, page_counters: dict[str, list[int]]) -> Box:
        saved = self.counters, self._after_space, self._in_margin
        self.counters = Counters(
            {name: list(values) for name, values in running.counters.items()} | page_counters
        )
        self._after_space = self._in_margin = True
        node = running.node
        box = self._box(
            node, node.tag, node.attributes, running.state, running.style.but(position="relative"), 1
        )
        if any(self.counters.values.get(name) != values for name, values in running.counters.items()):
            raise HandOver("a running element that changes counters")
        self.counters, self._after_space, self._in_margin = saved
        return box

    def margin_content(
        self, style: Style, page: int, pages: int, lookup: Lookup
    ) -> tuple[str | Running, ...]:
        """What a margin box shows on one page."""
        self.counters = Counters({"page": [page], "pages": [pages]})
        content: list[str | Running] = []
        for part in style.content or ():
            piece = lookup(part) if part.kind in ("string", "element") else self._string([part], {})
            if isinstance(piece, str) and content and isinstance(content[-1], str):
                content[-1] += piece
            elif piece:
                content.append(piece)
        return tuple(content)

    def margin_box(self, style: Style, content: Sequence[str | Running], page: int, pages: int) -> Box:
        children: list[Box] = []
        self._after_space = True
        for piece in content:
            if isinstance(piece, str):
                self.text(piece, style, children)
            else:
                children.append(self._in_margins(piece, {"page": [page], "pages": [pages]}))
                self._after_space = not children[-1].inline_level
        return assemble(style, children)

    def root(self, node: LexborNode, state: State) -> Box:
        box = self.element(node, "html", node.attributes, state, 1)
        if box is None or box.kind != BLOCK or state.style.layered:
            raise HandOver("a root element that is not a plain block")
        box.is_root = True
        return box


def _language(tag: str) -> str:
    return tag.partition("-")[0].lower()


def _link(attributes: Attributes, base: str) -> str:
    """A URL, or `#` and the name of an anchor."""
    if "attachment" in (attributes.get("rel") or "").lower().split():
        raise HandOver("<a rel=attachment>")
    url = re.sub("[\t\n\r]", "", (attributes.get("href") or "").strip(" \t\n\r\f"))
    if url.startswith("#"):
        return "#" + unquote(url[1:]) if url[1:] else ""
    if url and base and not _ABSOLUTE_URL.match(url) and not url.startswith("/"):
        url = f"{base}/{url}"
    return quote(url, safe="/:?#[]@!$&'()*+,;=~%")
