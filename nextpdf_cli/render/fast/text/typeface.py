"""A TrueType face as ReportLab reads it: its metrics, and subsets of it without hinting."""

import io
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from struct import pack, unpack_from

from reportlab.pdfbase.ttfonts import TTFontFile, TTFontMaker

from nextpdf_cli.errors import HandOver
from nextpdf_cli.render.faces import Face

_USE_TYPO_METRICS = 0x80
_WORD_ARGUMENTS, _MORE_COMPONENTS, _HAS_INSTRUCTIONS = 0x01, 0x20, 0x100
_TRANSFORM_BYTES = {0x08: 2, 0x40: 4, 0x80: 8}
NARROW_SPACE = "\u202f"
# Languages for which fonts draw some letters differently: OpenType's tag, and the letters.
_LOCAL_FORMS = {
    "bg": (b"BGR ", "ДЛФвгджзийклптцшщьъю"),
    "mk": (b"MKD ", "бгдптш"),
    "sr": (b"SRB ", "бгдптш"),
    "pl": (b"PLK ", "ĆŃÓŚŹćńóśź"),
    "ro": (b"ROM ", "ŞşŢţ"),
}


class Typeface:
    """Measures are in ems. `glyphs` gives a character's glyph and its advance in font units."""

    def __init__(self, face: Face) -> None:
        self.key = face.key
        self.file = file = TTFontFile(io.BytesIO(face.data))
        self.units = units = int(file.unitsPerEm)
        self._outlines: bytes = file.get_table("glyf")
        # ReportLab scales the advance that the last glyphs share, unlike all the others.
        stated = unpack_from(">H", file.get_table("hhea"), 34)[0]
        file.hmetrics[stated:] = [(file.hmetrics[stated - 1][0], left) for _, left in file.hmetrics[stated:]]
        self.glyphs: dict[str, tuple[int, int]] = {
            chr(code): (glyph, file.hmetrics[glyph][0]) for code, glyph in file.charToGlyph.items() if glyph
        }
        # ReportLab always shows a plain space for a no-break one, which a few fonts make wider.
        no_break = next((glyph for glyph, codes in file.glyphToChar.items() if glyph and 0xA0 in codes), None)
        if no_break and file.hmetrics[no_break][0] != self.glyphs[" "][1]:
            del self.glyphs["\xa0"]
        # Shapers make do with half a space, and French amounts are full of this character.
        space, advance = self.glyphs[" "]
        self.glyphs.setdefault(NARROW_SPACE, (space, advance // 2))
        metrics = file.get_table("OS/2")
        typographic = unpack_from(">H", metrics, 62)[0] & _USE_TYPO_METRICS
        extent = unpack_from(">2h", *((metrics, 68) if typographic else (file.get_table("hhea"), 4)))
        self.ascent: float = extent[0] / units
        self.descent: float = abs(extent[1]) / units
        underline, strike = unpack_from(">2h", file.get_table("post"), 8), unpack_from(">2h", metrics, 26)
        self.underline_depth: float = -underline[0] / units
        self.underline_thickness: float = underline[1] / units
        self.strike_thickness: float = strike[0] / units
        self.strike_height: float = strike[1] / units
        x = self._outline(self.glyphs["x"][0]) if "x" in self.glyphs else b""
        self.x_height: float = unpack_from(">h", x, 8)[0] / units if x else 0.5
        substitutions = file.get_table("GSUB") if "GSUB" in file.table else b""
        self.local_forms = {
            name: letters for name, (tag, letters) in _LOCAL_FORMS.items() if tag in substitutions
        }
        self.even_digits = len({self.glyphs[digit][1] for digit in "0123456789" if digit in self.glyphs}) < 2

    def subset(self, characters: Sequence[str]) -> bytes:
        """A font whose code n shows `characters[n]`. An empty string leaves a code unused.

        ReportLab's own subsets keep the hinting, which triples their size and which print ignores.
        """
        entries = [(0, self.file.hmetrics[0][0]), *(self.glyphs[one] for one in characters if one)]
        codes = accumulate(map(bool, characters))
        mapped = [code if one else 0 for code, one in zip(codes, characters, strict=True)]
        outlines = []
        for glyph, _ in entries:  # Grows while it is read, by the parts of composite glyphs.
            outline = self._without_hints(glyph, entries)
            outlines.append(outline + bytes(-len(outline) % 4))
        count, table = len(entries), self.file.get_table
        metrics = [pack(">2H", advance, self.file.hmetrics[glyph][1] & 0xFFFF) for glyph, advance in entries]
        header = (6, 10 + 2 * len(mapped), 0, 0, len(mapped))
        tables = {
            "cmap": pack(f">4HI5H{len(mapped)}H", 0, 1, 1, 0, 12, *header, *mapped),
            "glyf": b"".join(outlines),
            "head": table("head")[:8] + bytes(4) + table("head")[12:50] + pack(">2H", 1, 0),
            "hhea": table("hhea")[:34] + pack(">H", count),
            "hmtx": b"".join(metrics),
            "loca": pack(f">{count + 1}I", 0, *accumulate(map(len, outlines))),
            "maxp": table("maxp")[:4] + pack(">H", count) + table("maxp")[6:],
            "post": b"\0\3\0\0" + table("post")[4:16] + bytes(16),
        }  # fmt: skip
        font = TTFontMaker()
        for tag, data in tables.items():
            font.add(tag, data)
        return bytes(font.makeStream())

    def _outline(self, glyph: int) -> bytes:
        return self._outlines[self.file.glyphPos[glyph] : self.file.glyphPos[glyph + 1]]

    def _without_hints(self, glyph: int, entries: list[tuple[int, int]]) -> bytes:
        outline = self._outline(glyph)
        if not outline:
            return outline
        contours = unpack_from(">h", outline)[0]
        if contours >= 0:
            at = 10 + 2 * contours
            return outline[:at] + bytes(2) + outline[at + 2 + int.from_bytes(outline[at : at + 2]) :]
        result, at, flags = outline[:10], 10, _MORE_COMPONENTS
        while flags & _MORE_COMPONENTS:
            flags, part = unpack_from(">2H", outline, at)
            entry = (part, self.file.hmetrics[part][0])
            if entry not in entries:
                entries.append(entry)
            size = 8 if flags & _WORD_ARGUMENTS else 6
            size += sum(extra for flag, extra in _TRANSFORM_BYTES.items() if flags & flag)
            result += (
                pack(">2H", flags & ~_HAS_INSTRUCTIONS, entries.index(entry)) + outline[at + 4 : at + size]
            )
            at += size
        return result


def check_letter_forms(typeface: Typeface, shown: Collection[str], languages: Iterable[str]) -> None:
    for language in languages:
        if any(letter in shown for letter in typeface.local_forms.get(language, "")):
            raise HandOver("letters that the font draws differently in this language")


@lru_cache(maxsize=48)
def typeface_of(face: Face) -> Typeface:
    if not face.plain_truetype:
        raise HandOver("a font that is not plain TrueType")
    try:
        return Typeface(face)
    except MemoryError:
        raise
    except Exception:  # ReportLab raises many kinds on a font that it cannot read or may not embed.
        raise HandOver("a font that ReportLab cannot read") from None
