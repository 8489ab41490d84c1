"""A list of faces at one size, which measures text as Pango does: in whole 1/1024 of a pixel."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from math import floor
from operator import itemgetter

from nextpdf_cli.errors import HandOver
from nextpdf_cli.render.faces import Face
from nextpdf_cli.render.fonts import missing_glyph

from .typeface import Typeface, typeface_of

MAX_CACHED_WORDS = 4000
_COMMON_LETTERS = "eeettaaooiinnssrrlcdu    "
# Latin, Greek, Cyrillic, Armenian, Georgian, punctuation, symbols, and Chinese, Japanese and Korean.
_UNSHAPED = re.compile(
    "[ -~\xa0-\u02e4\u0370-\u058f\u10a0-\u10ff\u1d00-\u1fff\u2000-\u2043\u2045-\u2bff\u2c60-\u2c7f"
    "\u2e00-\u2e7f\u3000-\u30ff\u3400-\u9fff\ua720-\ua7ff\uac00-\ud7a3\ue000-\uf8ff\ufb00-\ufb06\uff01-\uffe6]"
)
# Pango takes these from another font than the text around them.
_EMOJI = re.compile(
    "[\u231a\u231b\u23e9-\u23f3\u25fd\u25fe\u2614\u2615\u2648-\u2653\u267f\u2693\u26a1\u26aa-\u26fd\u2705"
    "\u270a\u270b\u2728\u274c\u274e\u2753-\u2757\u2795-\u2797\u27b0\u27bf\u2b1b\u2b1c\u2b50\u2b55]"
)


class _WordWidths(dict[str, float]):
    def __init__(self, font: "Font") -> None:
        self._font = font

    def __missing__(self, word: str) -> float:
        width = self._font.width(word)
        if len(word) < 40:
            if len(self) >= MAX_CACHED_WORDS:
                self.clear()
            self[word] = width
        return width


class Font:
    def __init__(self, faces: Sequence[Face], size: float, letter_spacing: float) -> None:
        self._faces = faces
        self._scale = int(size * 1024)
        self.size = self._scale / 1024
        self.letter_spacing = int(letter_spacing * 1024) / 1024
        self.primary = typeface_of(next(face for face in faces if _has(face, " ")))
        # Only characters that the primary face draws, so a KeyError marks all other text.
        self.advances: dict[str, float] = {}
        self.has_ascii = all(chr(code) in self.primary.glyphs for code in range(32, 127))
        self.words = _WordWidths(self)
        self.ascent, self.descent = self.extent_of(self.primary)

    @cached_property
    def painted_spacing(self) -> float:
        """WeasyPrint paints letter spacing with a rounding error, which adds up to points on a long line."""
        if not self.letter_spacing or not self.size or not self.has_ascii:
            return self.letter_spacing
        half = self.letter_spacing / 2
        shift, errors = (
            (floor(half + 0.5) if self.letter_spacing.is_integer() else half) * 1024 / self.size,
            [],
        )
        for letter in _COMMON_LETTERS:
            width = self.primary.glyphs[letter][1] * 1000 / self.primary.units
            correction = int(round(width) + shift - self.words[letter] * 1000 / self.size)
            errors.append(round(width) - width - correction)
        return (shift + sum(errors) / len(errors)) * self.size / 1000

    def extent_of(self, typeface: Typeface) -> tuple[float, float]:
        return round(typeface.ascent * self._scale) / 1024, round(typeface.descent * self._scale) / 1024

    def primary_width(self, text: str) -> float | None:
        """The width, unless some character comes from a fallback face."""
        try:
            return sum(map(self.advances.__getitem__, text))
        except KeyError:
            pass
        for character in dict.fromkeys(text):
            if character not in self.advances:
                if self._typeface_for(character) is not self.primary:
                    return None
                self.advances[character] = self._advance(self.primary, character)
        return sum(map(self.advances.__getitem__, text))

    def width(self, text: str) -> float:
        width = self.primary_width(text)
        return sum(self.each_advance(text)) if width is None else width

    def each_advance(self, text: str) -> list[float]:
        return [self._advance(face, character) for face, run in self.runs(text) for character in run]

    def runs(self, text: str) -> list[tuple[Typeface, str]]:
        """The text cut where its face changes.

        As in Pango, a space takes whichever of its neighbours' faces comes first in the list, unless
        another script begins after it.
        """
        runs: list[tuple[Typeface, str]] = []
        spaces = script = ""
        for character in text:
            face = self._typeface_for(character)
            if character.isspace():
                spaces += character
                continue
            own_script = unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else script
            if runs and (self._rank(runs[-1][0]) <= self._rank(face) or (script and script != own_script)):
                runs.append((runs[-1][0], spaces))
                spaces = ""
            runs.append((face, spaces + character))
            spaces, script = "", own_script
        runs.append((runs[-1][0] if runs else self.primary, spaces))
        joined = [
            (face, "".join(run for _, run in group)) for face, group in groupby(runs, key=itemgetter(0))
        ]
        if any(not set(run) <= face.glyphs.keys() for face, run in joined):
            raise HandOver("a special space that the font lacks")
        return joined

    def _rank(self, typeface: Typeface) -> int:
        return next(at for at, face in enumerate(self._faces) if face.key == typeface.key)

    def _advance(self, typeface: Typeface, character: str) -> float:
        units = typeface.glyphs[character][1]
        return int(units * self._scale / typeface.units + 0.5) / 1024 + self.letter_spacing

    def _typeface_for(self, character: str) -> Typeface:
        category = unicodedata.category(character)
        if category[0] == "M":
            raise HandOver("text with combining marks")
        if category in ("Cc", "Cf", "Zl", "Zp"):
            raise HandOver("text with tabs, soft hyphens or other control characters")
        if character.isspace() and character not in self.primary.glyphs:
            raise HandOver("a special space that the font lacks")
        face = next((face for face in self._faces if _has(face, character)), None)
        if face is None and not unicodedata.decomposition(character):
            raise missing_glyph(character)
        if face is None or not _UNSHAPED.match(character) or _EMOJI.match(character):
            raise HandOver("text that needs shaping or runs right to left")
        return typeface_of(face)


def _has(face: Face, character: str) -> bool:
    return character in typeface_of(face).glyphs if face.plain_truetype else ord(character) in face.codepoints
