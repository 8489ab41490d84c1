"""Measures and encodes text through caches of words, so that HarfBuzz sees each word once.

Most text needs only a fixed set of clusters, the typeface's *stock*, which a file embeds ready-made.
A word within it carries its PDF operand from document to document.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise, product
from operator import add
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from ..faults import Refused
from .breaks import Breaking, breaks_in, is_one_piece
from .glyphs import Glyphs, WordShaper
from .stock import stock_texts
from .typeface import Cluster, Typeface

# Stands for the operand of text that needs more than the stock.
NOT_IN_STOCK = "\uffff"
_MAX_WORDS = 16_384
_MAX_FORMS = 2048
_MAX_CACHED_CHARS = 48
# Wider tracking is for headings, whose few letters are not worth a stock of their own.
_MAX_STOCK_TRACKING_EM = 0.04
# Amounts, dates and references are seldom the same twice, but their pairs of characters are.
_UNIT = r"(?:(?<=[\xa0\u202f])(?:[$£€%]|[^\W\d]{1,3}))?"
_is_figure = re.compile(rf"[-A-Z#(+$£€/\xa0]*+[0-9][-0-9A-Z.,:/)%$£€\xa0\u202f’]*{_UNIT}").fullmatch
# Narrower, for a font that picks other hyphens and colons between digits and capitals.
_is_amount = re.compile(rf"[$£€]?[0-9][0-9.,\xa0\u202f]*{_UNIT}").fullmatch
# Shorter figures recur, and are kept like words.
_MIN_FIGURE_CHARS = 4
# Forms cost a hundred shapings to set up, which a few figures would not repay.
_FIGURES_BEFORE_FORMS = 100
# Most fonts give all digits one width, and kern none of them but the 1.
_LIKE_ZERO = "023456789"
_AS_FORM = bytes.maketrans(_LIKE_ZERO.encode(), b"0" * len(_LIKE_ZERO))
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")
# Stands for what follows a figure's last character.
_END = "\0"
# Line ends, brackets and the backslash would have to be escaped in a string (ISO 32000-1, 7.3.4.2).
ESCAPED_BYTES = frozenset(b"\n\r()\\")
# A stock has codes of one byte. The space comes first, since word spacing acts on the code 32 (9.3.3).
STOCK_CODES = [number for number in range(32, 256) if number not in ESCAPED_BYTES]
# Less than this has no `gap_code`.
_NO_GAP_EM = 0.0004
Value = TypeVar("Value")


def gap_code(gap_em: float) -> str:
    """What moves the next glyph within the operand of TJ: it ends the string, and begins another."""
    thousandths = round(-gap_em * 1000)
    return f"){thousandths}(" if thousandths else ""


class Shaped(Struct, eq=False):
    """A word, or words with their spaces. Lengths are in em."""

    text: str
    width: float
    # The operand of TJ, in the stock's font; or else it holds `NOT_IN_STOCK`.
    code: str
    # The widest part that the usual rules do not divide; infinite until it is known.
    longest: float = math.inf
    # These five are set for a word alone. Its kerning after a space, and before one:
    lead: float = 0.0
    trail: float = 0.0
    # Between two spaces: its code; and its width and its length, both with the second space.
    between: str = ""
    advance: float = 0.0
    stride: int = 0


class Placed(NamedTuple):
    x: float
    # None for a space.
    word: Shaped | None
    glyphs: Glyphs


class _Pair(Struct, frozen=True):
    """The first of two characters, as it stands before the second."""

    width: float
    glyph: str
    gap: str = ""


class _Form(Struct, frozen=True):
    """What figures have in common that differ only in digits other than 1."""

    width: float
    longest: float
    # The code, with `%c` for each digit's.
    template: str


class _Memo(dict[str, Value], Generic[Value]):
    """Makes what it lacks. A plain lookup in it is the quickest call that Python has."""

    __slots__ = ("_make",)

    def __init__(self, make: Callable[[str], Value]) -> None:
        self._make = make

    def __missing__(self, text: str) -> Value:
        value = self._make(text)
        if len(text) <= _MAX_CACHED_CHARS:
            if len(self) >= _MAX_WORDS:
                self.clear()
            self[text] = value
        return value


class _Figures:
    """The short way for amounts, dates and references, which are seldom the same twice.

    Shaping does no more to one than to kern it, so its pairs of characters say all. Most figures also share
    a form with an earlier one. Both ways give exactly the same, so it does not matter which one is taken.
    """

    def __init__(
        self, glyphs: _Memo[Glyphs], encode: Callable[[Glyphs], str], matches: Callable[[str], object]
    ) -> None:
        self._glyphs = glyphs
        self._encode = encode
        self._matches = matches
        self._pairs = _Memo(self._new_pair)
        self._is_alike = _Memo(self._is_alike_for_all_digits)
        # By a figure's UTF-8, with 0 for each digit like it. None leaves it to its pairs.
        self._forms: dict[bytes, _Form | None] = {}
        # For `bytes.translate`: from a digit to its code.
        self._digit_glyphs = bytearray(256)
        self._count = 0

    def shape(self, text: str) -> Shaped | None:
        """None if it is no figure, or needs more than the stock."""
        raw = text.encode("utf-8", "replace")
        key = raw.translate(_AS_FORM)
        if form := self._forms.get(key):
            code = form.template % tuple(raw.translate(self._digit_glyphs, _NOT_DIGITS))
            return Shaped(text, form.width, code, form.longest)
        pairs = self.pairs_of(text)
        if pairs is None:
            return None
        code, width = "", 0.0
        for pair in pairs:
            code += pair.glyph + pair.gap
            width += pair.width
        shaped = Shaped(text, width, code, math.inf if "-" in text[1:] or "(" in text else width)
        self._count += 1
        if self._count > _FIGURES_BEFORE_FORMS and key not in self._forms:
            if len(self._forms) >= _MAX_FORMS:
                self._forms.clear()
            self._forms[key] = self._new_form(key.decode(), pairs, shaped)
        return shaped

    def pairs_of(self, text: str) -> list[_Pair] | None:
        """One for each character. None if it is no figure, or needs more than the stock."""
        if not self._matches(text):
            return None
        pairs = [self._pairs[both] for both in _pairs_in(text)]
        return None if NOT_IN_STOCK in [pair.glyph for pair in pairs] else pairs

    def _new_pair(self, both: str) -> _Pair:
        first = self._glyphs[both[0]]
        if both[1] == _END:
            return _Pair(first.width, self._encode(first))
        together, second = self._glyphs[both], self._glyphs[both[1]]
        if together.clusters != first.clusters + second.clusters:
            return _Pair(0.0, NOT_IN_STOCK)
        width = together.width - second.width
        return _Pair(width, self._encode(first), gap_code(width - first.width))

    def _new_form(self, form: str, pairs: list[_Pair], example: Shaped) -> _Form | None:
        if not all(self._is_alike[both] for both in _pairs_in(form)):
            return None
        codes = (
            ("%c" if character in "01" else pair.glyph.replace("%", "%%")) + pair.gap
            for character, pair in zip(form, pairs, strict=True)
        )
        stops = list(accumulate([pair.width for pair in pairs], initial=0.0))
        cuts = [0, *breaks_in(form, Breaking()), len(form)] if example.longest == math.inf else [0, len(form)]
        longest = max(stops[end] - stops[start] for start, end in pairwise(cuts))
        return _Form(example.width, longest, "".join(codes))

    def _is_alike_for_all_digits(self, both: str) -> bool:
        """Whether this pair of a form is spaced the same, whichever digit each 0 stands for."""
        model = self._pairs[both]
        for first, second in product(*(_LIKE_ZERO if one == "0" else one for one in both)):
            try:
                pair = self._pairs[first + second]
            except Refused:
                # The font lacks a digit, which matters only to a figure that has it.
                return False
            if (
                (pair.width, pair.gap) != (model.width, model.gap)
                or len(pair.glyph) != 1
                or pair.glyph == NOT_IN_STOCK
            ):
                return False
            if both[0] in "01":
                self._digit_glyphs[ord(first)] = ord(pair.glyph)
        return True


def _pairs_in(text: str) -> Iterator[str]:
    return map(add, text, text[1:] + _END)


class _Texts(dict[str, Shaped]):
    """Like `_Memo`, but figures are not kept."""

    __slots__ = ("_figures", "_finish_figure", "_make")

    def __init__(
        self,
        make: Callable[[str], Shaped],
        figures: _Figures,
        finish_figure: Callable[[Shaped], Shaped] | None = None,
    ) -> None:
        self._make = make
        self._figures = figures
        self._finish_figure = finish_figure

    def __missing__(self, text: str) -> Shaped:
        if len(text) > _MAX_CACHED_CHARS:
            return self._make(text)
        if len(text) >= _MIN_FIGURE_CHARS and " " not in text and (figure := self._figures.shape(text)):
            return self._finish_figure(figure) if self._finish_figure else figure
        if len(self) >= _MAX_WORDS:
            self.clear()
        shaped = self[text] = self._make(text)
        return shaped


class Shaper:
    """For one list of faces and one manner, at any size."""

    def __init__(self, words: WordShaper) -> None:
        self.primary = words.primary
        self.manner = words.manner
        self.glyphs = _Memo(words.shape)
        self.space = self.glyphs[" "]
        self.stock = self._stock(words)
        self._codes = {one: chr(code) for one, code in zip(self.stock, STOCK_CODES, strict=False)}
        self.space_code = self._encoded(self.space)
        self._kerns = _Memo(self._kern)
        self._figures = _Figures(self.glyphs, self._encoded, self._figure_test())
        # `words` takes text without a space, and `texts` any.
        self.words = _Texts(self._new_word, self._figures, self._set_between_spaces)
        self.texts = _Texts(self._new_phrase, self._figures)
        self.widest_letters = _Memo(lambda word: max(self._advances(word), default=0.0))
        # Left to the writer of the file.
        self.written: object = None

    def _figure_test(self) -> Callable[[str], object]:
        """Which texts may go by their pairs. Some features look further than the next character."""
        features = {tag for tag, value in self.manner.features if value}
        if not self.stock or features & {"frac", "afrc", "ordn", "dlig"}:
            return lambda _: False
        return _is_amount if "calt" in self.primary.face.program.features else _is_figure

    @property
    def size(self) -> int:
        """About how many words' worth it holds."""
        return 200 + len(self.words) + len(self.texts) + len(self.widest_letters) + 4 * len(self.glyphs)

    def _new_word(self, text: str) -> Shaped:
        glyphs = self.glyphs[text]
        longest = glyphs.width if is_one_piece(text) else math.inf
        return self._set_between_spaces(Shaped(text, glyphs.width, self._encoded(glyphs), longest))

    def stops(self, word: str) -> list[float]:
        """The width of the word before each offset."""
        return list(accumulate(self._advances(word), initial=0.0))

    def _advances(self, word: str) -> Sequence[float]:
        if len(word) >= _MIN_FIGURE_CHARS and (pairs := self._figures.pairs_of(word)):
            return [pair.width for pair in pairs]
        return self.glyphs[word].advances

    def _set_between_spaces(self, word: Shaped) -> Shaped:
        text = word.text
        word.stride = len(text) + 1
        lead = word.lead = self._kerns[" " + text[0]] if text else 0.0
        trail = word.trail = self._kerns[text[-1] + " "] if text else 0.0
        word.advance = lead + word.width + trail + self.space.width
        word.between = gap_code(lead) + word.code + gap_code(trail) if lead or trail else word.code
        return word

    def _new_phrase(self, text: str) -> Shaped:
        if " " not in text:
            return self.words[text]
        # No kerning is left before the first word, or after the last.
        words = list(map(self.words.__getitem__, text.split(" ")))
        width = longest = 0.0
        codes = []
        for word in words:
            width += word.advance
            codes.append(word.between)
            if word.longest > longest:
                longest = word.longest
        lead, code = words[0].lead, self.space_code.join(codes)
        if lead:
            code = code[len(gap_code(lead)) :]
        return Shaped(text, width - lead - words[-1].trail - self.space.width, code, longest)

    def placed(self, text: str, space_em: float = 0.0) -> list[Placed]:
        """Each word and space of a text with its x, from the left. `space_em` widens the spaces."""
        words = text.split(" ")
        parts, x = [], 0.0
        for at, word in enumerate(reversed(words) if self.manner.rtl else words):
            shaped = self.words[word]
            if at:
                parts.append(Placed(x, None, self.space))
                x += self.space.width + space_em + shaped.lead
            if word:
                parts.append(Placed(x, shaped, self.glyphs[word]))
                x += shaped.width + shaped.trail
        return parts

    def typefaces(self, text: str) -> set[Typeface]:
        words = filter(None, text.split(" "))
        return {cluster.typeface for word in words for cluster in self.glyphs[word].clusters}

    def _stock(self, words: WordShaper) -> tuple[Cluster, ...]:
        """Empty for a font or a manner that is not for running text, such as icons or wide tracking."""
        typeface, manner = self.primary, self.manner
        program = typeface.face.program
        if manner.rtl or abs(manner.tracking_em) > _MAX_STOCK_TRACKING_EM:
            return ()
        if program.has_colour or not program.may_be_subset or not all(map(typeface.covers, " ae")):
            return ()
        if [cluster.typeface for cluster in self.space.clusters] != [typeface]:
            return ()
        covered = [text for text in stock_texts(manner.language) if all(map(typeface.covers, text))]
        clusters = (cluster for text in covered for cluster in words.shape(text).clusters)
        return tuple(dict.fromkeys(cluster for cluster in clusters if cluster.typeface is typeface))

    def _encoded(self, glyphs: Glyphs) -> str:
        code, end = "", 0.0
        for x, cluster in zip(glyphs.xs, glyphs.clusters, strict=True):
            own = self._codes.get(cluster)
            if own is None:
                return NOT_IN_STOCK
            code += own if -_NO_GAP_EM < x - end < _NO_GAP_EM else gap_code(x - end) + own
            end = x + cluster.advance
        return code + gap_code(glyphs.width - end)

    def _kern(self, pair: str) -> float:
        """Between a space and a character. Only Latin, Greek, Cyrillic and punctuation are kerned so."""
        if self.manner.rtl or (max(pair) >= "\u0590" and not "\u2010" <= max(pair) <= "\u20cf"):
            return 0.0
        try:
            both, first, second = self.glyphs[pair], self.glyphs[pair[0]], self.glyphs[pair[1]]
        except Refused:
            return 0.0
        kern = both.width - first.width - second.width
        return kern if len(both.clusters) == 2 and abs(kern) > 1e-6 else 0.0
