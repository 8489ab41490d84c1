"""How wide a text is up to any offset, and where it may break."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from ..css.style import Style
from ..text.breaks import SOFT_HYPHEN, Breaking, breaks_in, grapheme_starts, hyphens_in
from ..text.font import Font
from ..text.shaper import Shaped, gap_code

# A text up to this long is looked up whole.
SHORT_CHARS = 48


def rounded_up(width: float) -> float:
    """To a 64th of a pixel, as Chromium measures."""
    return -((1e-6 - width * 64) // 1) / 64


class Measure:
    """A long text is divided at its spaces, and a word is looked into only when a line ends in it."""

    __slots__ = (
        "_breaks", "_starts", "_stops", "_words", "_xs", "font", "hanging", "size", "style", "text", "whole",
        "width",
    )  # fmt: skip

    def __init__(self, text: str, style: Style, font: Font) -> None:
        self.text = text
        self.style = style
        self.font = font
        self.size = font.size
        # The width of one last space, which may hang past the end of a line.
        self.hanging = font.space_width if text[-1:] == " " else 0.0
        self._words: Sequence[Shaped] = ()
        self.whole: Shaped | None = None
        if len(text) <= SHORT_CHARS:
            self.whole = font.shaper.texts[text]
            self.width = self.whole.width * self.size
            if style.word_spacing:
                self.width += style.word_spacing * text.count(" ")
        else:
            last = self._divide()[-1]
            self.width = (self._xs[-2] + last.lead + last.width) * self.size

    def _divide(self) -> list[Shaped]:
        words = self._words = list(map(self.font.shaper.words.__getitem__, self.text.split(" ")))
        # Where each word begins: its offset, and its x in em.
        offset, x = 0, -words[0].lead
        starts, xs = [offset], [x]
        for word in words:
            offset += word.stride
            x += word.advance
            starts.append(offset)
            xs.append(x)
        self._starts, self._xs = starts, xs
        if self.style.word_spacing and self.size:
            self._xs = [x + at * self.style.word_spacing / self.size for at, x in enumerate(self._xs)]
        # By index, for the words that have been looked into.
        self._stops: dict[int, list[float]] = {}
        self._breaks: dict[int, tuple[int, ...]] = {}
        return words

    def longest(self) -> float:
        """The widest part that no line break divides."""
        if self.style.breaks_as_usual and self.style.wraps:
            found = self.whole.longest if self.whole else max([word.longest for word in self._words])
            if found < math.inf:
                return found * self.size
        return longest(self.slice(0, len(self.text)), self.font, self.style) * self.size

    def _word_at(self, offset: int) -> int:
        if not self._words:
            self._divide()
        return bisect_right(self._starts, offset) - 1

    def x(self, offset: int) -> float:
        """The width of the text before this offset."""
        if not offset:
            return 0.0
        index = self._word_at(offset)
        word, within = self._words[index], offset - self._starts[index]
        if 0 < within < len(word.text):
            return (self._xs[index] + word.lead + self._stops_of(index)[within]) * self.size
        return (self._xs[index] + word.lead + (word.width if within else 0.0)) * self.size

    def _stops_of(self, index: int) -> list[float]:
        if index not in self._stops:
            self._stops[index] = self.font.shaper.stops(self._words[index].text)
        return self._stops[index]

    def offset_at(self, x: float) -> int:
        """The most characters that fit, not counting a space after them."""
        if not self._words:
            self._divide()
        em = x / self.size if self.size else math.inf
        index = min(max(bisect_right(self._xs, em) - 1, 0), len(self._words) - 1)
        word, start = self._words[index], self._starts[index]
        within = em - self._xs[index] - word.lead
        if within >= word.width:
            return start + len(word.text)
        return start + max(bisect_right(self._stops_of(index), within) - 1, 0)

    def slice(self, start: int, end: int) -> Shaped:
        if self.whole and not start and end == len(self.text):
            return self.whole
        shaper, text = self.font.shaper, self.text[start:end]
        if len(text) > SHORT_CHARS and not self.style.word_spacing:
            starts = self._starts
            first, after = bisect_right(starts, start) - 1, bisect_right(starts, end)
            if starts[first] == start and starts[after] == end + 1:
                return self._joined(text, first, after - 1)
        return shaper.texts[text]

    def _joined(self, text: str, first: int, last: int) -> Shaped:
        """The words from `first` to `last`, which are that text."""
        words, xs = self._words, self._xs
        lead, word = words[first].lead, words[last]
        code = self.font.shaper.space_code.join([one.between for one in words[first : last + 1]])
        width = xs[last] + word.lead + word.width - (xs[first] + lead)
        return Shaped(text, width, code[len(gap_code(lead)) :] if lead else code)

    def line_end(self, start: int, end: int) -> Shaped:
        """A slice that a line ends with: without its last space, or with its hyphen."""
        if self.text[end - 1] == " ":
            return self.slice(start, end - 1)
        shaped = self.slice(start, end)
        if self.is_hyphenated(end):
            return self.font.shaper.texts[shaped.text + self.style.hyphenate_character]
        return shaped

    def _breaks_of(self, index: int) -> tuple[int, ...]:
        if index not in self._breaks:
            self._breaks[index] = _cuts_in(self._words[index].text, self.style.breaking)
        return self._breaks[index]

    def is_hyphenated(self, offset: int) -> bool:
        """Whether a line that ends here shows a hyphen."""
        if not offset or self.text[offset - 1] == " ":
            return False
        if self.text[offset - 1] == SOFT_HYPHEN:
            return self.style.hyphens != "none"
        if self.style.hyphens != "auto":
            return False
        index = self._word_at(offset)
        return offset - self._starts[index] in hyphens_in(self._words[index].text, self.style.breaking)

    @property
    def hyphen_width(self) -> float:
        return self.font.shaper.texts[self.style.hyphenate_character].width * self.size

    def last_break(self, start: int, limit: float) -> int | None:
        """The last offset after `start`, and within the text, before which all fits in `limit`."""
        if not self.style.wraps:
            return None
        if not self._words:
            self._divide()
        em = limit / self.size if self.size else math.inf
        index = min(bisect_right(self._xs, em) - 1, len(self._words) - 1)
        while index >= 0 and self._starts[index + 1] > start:
            word, after = self._words[index], self._starts[index + 1]
            if self._xs[index] + word.lead + word.width <= em and after < len(self.text):
                after = self._past_spaces(after)
                if after < len(self.text):
                    return after
            is_one_piece = word.longest == word.width and self.style.breaks_as_usual
            if not is_one_piece and (found := self._last_break_in_word(index, start, limit)):
                return found
            index -= 1
        return None

    def _last_break_in_word(self, index: int, start: int, limit: float) -> int | None:
        inner, first = self._breaks_of(index), self._starts[index]
        if not inner:
            return None
        for at in reversed(inner[: bisect_right(inner, self.offset_at(limit) - first)]):
            hyphen = self.hyphen_width if self.is_hyphenated(first + at) else 0.0
            if first + at > start and self.x(first + at) + hyphen <= limit:
                return first + at
        return None

    def first_break(self, start: int) -> int | None:
        if not self.style.wraps:
            return None
        index = self._word_at(start)
        inner, first = self._breaks_of(index), self._starts[index]
        later = inner[bisect_right(inner, start - first) :]
        after = first + later[0] if later else self._past_spaces(self._starts[index + 1])
        return after if after < len(self.text) else None

    def _past_spaces(self, offset: int) -> int:
        """Spaces that are kept hang at the end of the line, unless lines may break among them."""
        while self.text.startswith(" ", offset) and self.style.white_space_collapse != "break-spaces":
            offset += 1
        return offset

    def last_grapheme(self, start: int, limit: float, at_least_one: bool) -> int:
        """For a word that must be broken anywhere."""
        fitting = self.offset_at(limit)
        # A few more characters show where the last grapheme ends.
        starts = [start + at for at in grapheme_starts(self.text[start : max(fitting, start) + 16])]
        before = starts[: bisect_right(starts, fitting)]
        if before:
            return before[-1]
        if not at_least_one:
            return start
        return starts[0] if starts else len(self.text)


def _cuts_in(word: str, rules: Breaking) -> tuple[int, ...]:
    """Where a line may begin within a word, with a hyphen or without."""
    found = breaks_in(word, rules)
    return tuple(sorted({*found, *hyphens_in(word, rules)})) if rules.hyphens == "auto" else found


def segments(word: Shaped, font: Font, style: Style) -> list[float]:
    """The widths, in em, of the parts of a word between its breaks."""
    if word.longest == word.width and style.breaks_as_usual:
        return [word.width]
    text = word.text
    rules = style.breaking._replace(words="anywhere") if style.breaks_anywhere else style.breaking
    cuts = _cuts_in(text, rules)
    if not cuts:
        return [word.width]
    stops, hyphens = font.shaper.stops(text), hyphens_in(text, rules)
    hyphen = font.shaper.texts[style.hyphenate_character].width
    return [
        stops[end] - stops[start] + hyphen * (end in hyphens or text[end - 1] == SOFT_HYPHEN)
        for start, end in pairwise((0, *cuts, len(text)))
    ]


def longest(shaped: Shaped, font: Font, style: Style) -> float:
    """The widest part that no line break divides, in em."""
    if not style.wraps:
        return shaped.width
    if style.breaks_as_usual and shaped.longest < math.inf:
        return shaped.longest
    if style.breaks_anywhere and style.hyphens != "auto" and shaped.text.isascii():
        return max(map(font.shaper.widest_letters.__getitem__, shaped.text.split(" ")))
    # What ICU makes of a word may depend on the language.
    may_keep = style.breaks_as_usual and max(shaped.text, default="") < "\u2e80"
    if " " in shaped.text:
        words = font.shaper.words
        found = max([longest(words[word], font, style) for word in set(shaped.text.split(" "))])
    else:
        parts = segments(shaped, font, style)
        found = max(parts)
        # A word whose longest part is all of it counts as having no break, but one may follow a part of no
        # width.
        may_keep = may_keep and (len(parts) == 1 or found != shaped.width)
    if may_keep:
        shaped.longest = found
    return found
