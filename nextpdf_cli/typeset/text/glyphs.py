"""Shapes one word with HarfBuzz, each of its characters in the first face that has it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import uharfbuzz as hb

from ..faults import Refused
from .faces import Face, Setting
from .joining import JOINER
from .library import FONTS_FOLDER
from .typeface import Cluster, Glyph, Typeface

_SMALL_CAPS_SCALE = 0.7
# Common, inherited and unknown characters go with any script. Japanese mixes three.
_SCRIPT_AS = {"Zyyy": "", "Zinh": "", "Zzzz": "", "Hira": "Hani", "Kana": "Hani"}
# Unicode's default ignorable characters. The first kind means nothing to one who copies the text.
_LAYOUT_ONLY = "\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff"
_JOINERS = "\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e0fff"
_without_controls = re.compile(f"[{_LAYOUT_ONLY}]").sub
_is_ignorable = re.compile(f"[{_LAYOUT_ONLY}{_JOINERS}]").match
_wants_colour = re.compile(".\ufe0f|[\U0001f000-\U0001faff](?!\ufe0e)").match
_is_cursive = re.compile("[\u0600-\u08ff\ufb50-\ufdff\ufe70-\ufefc]").search


class Manner(NamedTuple):
    """How to shape, apart from the faces."""

    features: tuple[Setting, ...] = ()
    language: str = "en"
    tracking_em: float = 0.0
    # "small-caps" or "all-small-caps".
    caps: str = ""
    rtl: bool = False


@dataclass(slots=True)
class Glyphs:
    """A shaped word, from left to right, in em."""

    clusters: tuple[Cluster, ...]
    xs: tuple[float, ...]
    width: float
    # For each character, in the text's order. All of a cluster's advance is its first character's.
    advances: tuple[float, ...]


class _Piece(NamedTuple):
    typeface: Typeface
    start: int
    text: str
    as_capitals: bool


@dataclass(frozen=True, slots=True)
class _Letter:
    """A character's own glyph."""

    number: int
    stretch: float
    cluster: Cluster


class WordShaper:
    def __init__(
        self, faces: Sequence[Face], typeface_of: Callable[[Face, float], Typeface], manner: Manner
    ) -> None:
        self._faces, self._typeface_of, self.manner = faces, typeface_of, manner
        self._for_grapheme: dict[str, Typeface | None] = {}
        self._letters: dict[str, _Letter] = {}
        self._buffer = hb.Buffer()
        self._buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        self._features: dict[Typeface, dict[str, int]] = {}
        # CSS Fonts 4, 5.2: the first available font gives a line its metrics.
        self.primary = typeface_of(next(face for face in faces if face.admits(ord(" "))), 1.0)

    def shape(self, text: str) -> Glyphs:
        return self._letter_by_letter(text) or self._piece_by_piece(text)

    def _letter_by_letter(self, text: str) -> Glyphs | None:
        """The short way for a word in which shaping does no more than kern."""
        if not text or self.manner.rtl or self.manner.caps:
            return None
        letters = [letter for one in text if (letter := self._letters.get(one) or self._letter(one))]
        if len(letters) < len(text):
            return None
        typeface, tracking = letters[0].cluster.typeface, self.manner.tracking_em
        buffer = self._shaped(typeface, text)
        infos, positions = buffer.glyph_infos, buffer.glyph_positions
        if len(infos) != len(text):
            return None
        clusters, advances = [], []
        for letter, info, position in zip(letters, infos, positions, strict=True):
            is_own = letter.number == info.codepoint and letter.cluster.typeface is typeface
            if not is_own or position.x_offset or position.y_offset:
                return None
            clusters.append(letter.cluster)
            advances.append(position.x_advance * letter.stretch + tracking)
        *xs, width = accumulate(advances, initial=0.0)
        return Glyphs(tuple(clusters), tuple(xs), width, tuple(advances))

    def _letter(self, character: str) -> _Letter | None:
        typeface = (
            None if _is_ignorable(character) or _is_cursive(character) else self.typeface_for(character)
        )
        if typeface is None or unicodedata.category(character)[0] == "M":
            return None
        number = typeface.font.get_nominal_glyph(ord(character)) or 0
        if not number:
            return None
        stretch = typeface.stretch(number)
        advance = max(typeface.font.get_glyph_h_advance(number) * stretch + self.manner.tracking_em, 0.0)
        cluster = typeface.cluster((Glyph(number),), character, advance)
        letter = self._letters[character] = _Letter(number, stretch, cluster)
        return letter

    def _piece_by_piece(self, text: str) -> Glyphs:
        clusters: list[Cluster] = []
        xs: list[float] = []
        advances = [0.0] * len(text)
        x = 0.0
        pieces = list(self._pieces(text))
        for piece in reversed(pieces) if self.manner.rtl else pieces:
            x = self._shape_piece(piece, x, clusters, xs, advances)
        return Glyphs(tuple(clusters), tuple(xs), x, tuple(advances))

    def typeface_for(self, grapheme: str) -> Typeface | None:
        if grapheme not in self._for_grapheme:
            if len(self._for_grapheme) > 8192:
                self._for_grapheme.clear()
            self._for_grapheme[grapheme] = self._search(grapheme)
        return self._for_grapheme[grapheme]

    def _search(self, grapheme: str) -> Typeface | None:
        needed = [one for one in grapheme if not _is_ignorable(one)]
        if not needed:
            return self.primary
        if unicodedata.category(needed[0]) == "Cc":
            return None
        faces = self._faces
        if _wants_colour(grapheme):
            faces = sorted(
                faces, key=lambda face: not (face.admits(ord(needed[0])) and face.program.has_colour)
            )
        for face in faces:
            if not face.admits(ord(needed[0])):
                continue
            typeface = self._typeface_of(face, 1.0)
            if all(map(typeface.covers, needed)):
                if not face.program.may_be_embedded:
                    raise Refused(
                        f"the licence of the font {face.program.name!r} forbids embedding it in a document; "
                        "get a copy that allows it, or use another font"
                    )
                return typeface
        return None

    def _pieces(self, text: str) -> Iterator[_Piece]:
        """Stretches of one typeface and one script."""
        start = 0
        for (typeface, _, small), group in groupby(self._classified(text), lambda pair: pair[1]):
            piece = "".join(grapheme for grapheme, _ in group)
            if small:
                typeface = self._typeface_of(typeface.face, _SMALL_CAPS_SCALE)
            yield _Piece(typeface, start, piece, small)
            start += len(piece)

    def _classified(self, text: str) -> Iterator[tuple[str, tuple[Typeface, str, bool]]]:
        caps, script = self.manner.caps, ""
        mixes_scripts = max(text, default="") >= "\u0370"
        if mixes_scripts:
            script = next(filter(None, map(_script, text)), "")
        typeface = None
        for whole in text if text.isascii() else _graphemes(text):
            # If no face has a letter with its marks, each is looked for by itself.
            for grapheme in (whole,) if self.typeface_for(whole) else whole:
                if typeface is None or not _is_ignorable(grapheme):
                    typeface = self.typeface_for(grapheme)
                if typeface is None:
                    raise missing_glyph(grapheme)
                if mixes_scripts:
                    script = _script(grapheme[0]) or script
                small = bool(caps) and "smcp" not in typeface.face.program.features
                small = small and (caps == "all-small-caps" or grapheme != grapheme.upper())
                yield grapheme, (typeface, script, small)

    def _shape_piece(
        self, piece: _Piece, x: float, clusters: list[Cluster], xs: list[float], advances: list[float]
    ) -> float:
        typeface, text = piece.typeface, piece.text
        shown = [one.upper() for one in text] if piece.as_capitals else text
        origins = [at for at, letters in enumerate(shown) for _ in letters]
        buffer = self._shaped(typeface, "".join(shown))
        glyphs = list(zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True))
        groups = [(at, list(group)) for at, group in groupby(glyphs, lambda pair: origins[pair[0].cluster])]
        ends = dict(pairwise([*sorted(at for at, _ in groups), len(text)]))
        tracking = 0.0 if self.manner.tracking_em and _is_cursive(text) else self.manner.tracking_em
        for at, group in groups:
            placed, pen = [], 0.0
            for info, position in group:
                across = typeface.stretch(info.codepoint)
                placed.append(
                    Glyph(
                        info.codepoint, pen + position.x_offset * across, position.y_offset * typeface.scale
                    )
                )
                pen += position.x_advance * across
            shift, advance = 0.0, pen
            if len(placed) == 1:
                # Kerning moves the glyph, so that one embedded glyph serves beside any neighbour.
                number, shift, rise = placed[0]
                placed = [Glyph(number, 0.0, rise)]
                advance = typeface.font.get_glyph_h_advance(number) * typeface.stretch(number)
            source = _without_controls("", text[at : ends[at]])
            if JOINER in source and _is_cursive(text):
                # It only chooses a letter's form, and would hide the word from a search.
                source = source.replace(JOINER, "")
            if self.manner.rtl and len(source) > 1:
                # Readers turn right-to-left text round by the character, also within one glyph's text.
                share = max(advance + tracking, 0.0) / len(source)
                for index, character in enumerate(reversed(source)):
                    clusters.append(typeface.cluster(() if index else tuple(placed), character, share))
                    xs.append(x + shift + index * share)
            else:
                clusters.append(typeface.cluster(tuple(placed), source, max(advance + tracking, 0.0)))
                xs.append(x + shift)
            advances[piece.start + at] += pen + tracking
            x += pen + tracking
        return x

    def _shaped(self, typeface: Typeface, text: str) -> Any:
        """The result is good until the next call."""
        buffer = self._buffer
        buffer.clear_contents()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.direction = "rtl" if self.manner.rtl else "ltr"
        # Left unset, the language would be the host's.
        buffer.language = self.manner.language or "und"
        buffer.guess_segment_properties()
        if typeface not in self._features:
            self._features[typeface] = self._features_for(typeface.face)
        hb.shape(typeface.font, buffer, self._features[typeface])
        return buffer

    def _features_for(self, face: Face) -> dict[str, int]:
        features = {tag: int(value) for tag, value in (*face.features, *self.manner.features)}
        # A font's own pairs are not those of the font whose widths it has.
        return {"kern": 0, "liga": 0, "calt": 0, **features} if face.widths_of else features


def _graphemes(text: str) -> list[str]:
    """Each character with the marks, joiners and modifiers that must share its font."""
    graphemes: list[str] = []
    for character in text:
        extends = character >= "\u0300" and (
            unicodedata.category(character)[0] == "M"
            or character in "\u200c\u200d"
            or "\U0001f3fb" <= character <= "\U0001f3ff"
            or "\U000e0000" <= character <= "\U000e0fff"
        )
        if graphemes and (extends or graphemes[-1][-1] == "\u200d"):
            graphemes[-1] += character
        else:
            graphemes.append(character)
    return graphemes


def _script(character: str) -> str:
    """Empty for what all scripts share."""
    from fontTools.unicodedata import script

    code = str(script(character))
    return _SCRIPT_AS.get(code, code)


def missing_glyph(character: str) -> Refused:
    name = unicodedata.name(character, "")
    described = f"{character!r} (U+{ord(character):04X}{name and ' ' + name})"
    if unicodedata.category(character) == "Cc":
        return Refused(f"the text holds the control character {described}")
    return Refused(
        f"no font has the character {described}; put one that has it in {FONTS_FOLDER}/ "
        "under the templates folder"
    )
