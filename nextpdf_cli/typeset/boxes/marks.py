"""What an element does besides making boxes: it counts, links, names a place, or uses something we lack."""

from collections.abc import Collection

from selectolax.lexbor import LexborNode

from ..css.cascade import Attributes, State
from ..css.hints import integer
from ..css.style import Style
from ..faults import Findings
from ..files import link_target
from ..text.bidi import without_isolates
from ..text.joining import JOINER
from .generated import Generator, text_of
from .model import Atomic, Box, Floated, LineBreak, Marks, TextItem

LISTS = ("ol", "ul", "menu")
# The depth of <body>.
_BODY_DEPTH = 2


class Marking:
    def __init__(self, generator: Generator, findings: Findings, anchors: Collection[str]) -> None:
        """`anchors` are the ids that something points to."""
        self._generator = generator
        self._findings = findings
        self._anchors = anchors
        self._count = 0
        # How many of the open elements are shown on many pages.
        self.repeating = 0
        # Some mark bears on the pages' margins or numbers.
        self.bears_on_pages = False

    def of_element(
        self, node: LexborNode, tag: str, attributes: Attributes, state: State, depth: int
    ) -> Marks | None:
        style, generator = state.style, self._generator
        if tag in LISTS:
            # HTML, 4.4.5: a reversed list counts down from the number of its items.
            step = -1 if "reversed" in attributes else 1
            first = sum(child.tag == "li" for child in node.iter()) if step < 0 else 1
            generator.reset("list-item", integer(attributes.get("start"), first) - step, depth + 1, step)
        for gap in state.gaps:
            self._findings.meet(gap)
        marks = self.of_style(style, node, depth) if style.is_eventful else None
        if not attributes:
            return marks
        if tag == "li" and "value" in attributes:
            generator.set("list-item", integer(attributes["value"], generator.value("list-item")), depth)
        name = attributes.get("id") or (attributes.get("name") if tag == "a" else None)
        if name and name in self._anchors:
            marks = marks or Marks()
            marks.anchor = name
        if tag == "a" and (target := link_target(attributes.get("href"))):
            marks = marks or Marks()
            marks.link = target
            marks.label = marks.label or without_isolates(attributes.get("title") or "")
        return marks

    def of_style(self, style: Style, node: LexborNode, depth: int) -> Marks | None:
        generator = self._generator
        for gap in style.gaps:
            self._findings.meet(gap)
        generator.count(style, depth, self.repeats(style))
        restart = self._page_restart(style, depth) if style.counter_set or style.counter_reset else None
        if not (style.string_set or style.bookmark_level or restart is not None):
            return None
        self._count += 1
        marks = Marks(order=self._count, page_number=restart)
        for name, parts in style.string_set:
            marks.strings[name] = without_isolates(generator.text(parts, style, node))
        self.bears_on_pages |= bool(marks.strings) or restart is not None
        if style.bookmark_level and not self.repeating:
            label = style.bookmark_label
            text = text_of(node) if isinstance(label, str) else generator.text(label, style, node)
            marks.label = without_isolates(text)
            marks.bookmark_level = style.bookmark_level if marks.label else 0
        return marks

    def repeats(self, style: Style) -> bool:
        """Whether the element that is being made, which has this style, is shown on many pages."""
        return self.repeating > 0 or style.position == "fixed"

    def _page_restart(self, style: Style, depth: int) -> int | None:
        """The number that it gives its page. On the body, `counter-reset: page` only declares it."""
        values = [value for name, value in (*style.counter_set, *style.counter_reset) if name == "page"]
        if not values or self.repeating or (depth <= _BODY_DEPTH and not values[0]):
            return None
        return max(values[0], 1)


def shown_text(box: Box) -> str:
    """Of a box that holds only text and inline boxes."""
    items = box.paragraph.items if box.paragraph else []
    texts = []
    for item in items:
        if type(item) is TextItem:
            texts.append(item.text)
        elif type(item) is LineBreak:
            texts.append(" ")
        elif isinstance(item, (Atomic, Floated)):
            return ""
    return " ".join(without_isolates("".join(texts)).replace(2 * JOINER, "").split())
