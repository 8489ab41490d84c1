"""Counters, quotes and the text of `content` (CSS Lists 3, 4; CSS Content 3, 2)."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec import Struct
from selectolax.lexbor import LexborNode

from ..css.style import Style
from ..css.stylist import Styling
from ..css.values import content
from ..css.values.pictures import Gradient, Url
from .gather import collapse
from .model import PageText

_QUOTES = {
    "de": "„“‚‘", "cs": "„“‚‘", "fr": "«»«»", "es": "«»“”", "it": "«»“”", "ru": "«»„“", "pl": "„”«»",
    "sv": "””’’", "fi": "””’’", "nl": "‘’‘’", "ja": "「」『』",
}  # fmt: skip


class _Counter(Struct):
    value: int
    # It lasts until the walk is back above this depth.
    depth: int
    step: int = 1


class Generator:
    def __init__(self, styling: Styling) -> None:
        self._styling = styling
        self._counters: dict[str, list[_Counter]] = {}
        # No counter was made deeper than this.
        self.deepest = 0
        self._quote_depth = 0
        # The author counts `page` for themselves, as on a sheet that each element fills.
        self._counts_pages = False

    def count(self, style: Style, depth: int, repeats: bool) -> None:
        """`repeats` says that the element is shown on many pages, where `page` can only mean the real one."""
        for name, value in style.counter_reset:
            self.reset(name, value, depth)
        for name, value in style.counter_increment:
            self._current(name, depth).value += value
            self._counts_pages |= name == "page" and not repeats
        # CSS Lists 3, 4.6: a list item counts itself, unless its style says by how much.
        if style.display == "list-item" and not (
            style.counter_increment and "list-item" in dict(style.counter_increment)
        ):
            counter = self._current("list-item", depth)
            counter.value += counter.step
        for name, value in style.counter_set:
            self.set(name, value, depth)

    def reset(self, name: str, value: int, depth: int, step: int = 1) -> None:
        nested = self._counters.setdefault(name, [])
        if nested and nested[-1].depth == depth:
            nested.pop()
        nested.append(_Counter(value, depth, step))
        self.deepest = max(self.deepest, depth)

    def set(self, name: str, value: int, depth: int) -> None:
        self._current(name, depth).value = value

    def value(self, name: str) -> int:
        nested = self._counters.get(name)
        return nested[-1].value if nested else 0

    def leave(self, depth: int) -> None:
        """The element at this depth has ended."""
        for nested in self._counters.values():
            while nested and nested[-1].depth > depth:
                nested.pop()
        self.deepest = depth

    def _current(self, name: str, depth: int) -> _Counter:
        if not self._counters.get(name):
            self.reset(name, 0, depth)
        return self._counters[name][-1]

    def pieces(
        self, parts: Iterable[content.Part], style: Style, node: LexborNode | None, repeats: bool
    ) -> Iterator[str | PageText | Url | Gradient]:
        for part in parts:
            match part:
                case content.Attribute():
                    yield _attribute(part, node)
                case content.Counter(name="page") if repeats or not self._counts_pages:
                    yield PageText("page", part.style)
                case content.Counter(name="pages") if not self._counters.get("pages"):
                    yield PageText("pages", part.style)
                case content.Counter():
                    yield self._counter_text(part)
                case content.Quote():
                    yield self._quote(part.keyword, style)
                case content.OwnText():
                    yield text_of(node)
                case content.TargetPage():
                    target = part.target if isinstance(part.target, str) else _attribute(part.target, node)
                    yield PageText(f"#{unquote(target.removeprefix('#'))}", part.style)
                case content.Named():
                    continue
                case _:
                    yield part

    def text(self, parts: Iterable[content.Part], style: Style, node: LexborNode | None) -> str:
        return "".join(piece for piece in self.pieces(parts, style, node, False) if isinstance(piece, str))

    def _counter_text(self, part: content.Counter) -> str:
        values = [counter.value for counter in self._counters.get(part.name, ())] or [0]
        write = self._styling.counter_style(part.style).text
        return write(values[-1]) if part.separator is None else part.separator.join(map(write, values))

    def _quote(self, keyword: str, style: Style) -> str:
        marks = _QUOTES.get(style.locale[:2].lower(), "“”‘’") if style.quotes is None else style.quotes
        closes = "close" in keyword
        if closes and not self._quote_depth:
            return ""
        level = self._quote_depth - closes
        self._quote_depth += -1 if closes else 1
        if not marks or keyword.startswith("no-"):
            return ""
        # The last pair serves all deeper levels.
        return marks[min(2 * level, len(marks) - 2) + closes]


def text_of(node: LexborNode | None) -> str:
    """All the text in an element, on one line."""
    if node is None:
        return ""
    if (only := node.first_child) is not None and only.next is None and only.tag == "-text":
        return collapse(" ", only.text_content or "").strip()
    pieces = (" " if one.tag == "br" else one.text_content or "" for one in node.traverse(include_text=True))
    return collapse(" ", "".join(pieces)).strip()


def _attribute(part: content.Attribute, node: LexborNode | None) -> str:
    attributes = node.attributes if node else {}
    return (attributes[part.name] or "") if part.name in attributes else part.fallback
