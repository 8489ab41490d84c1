"""Encodes text for a PDF, and embeds the subsets of the faces that it uses.

Every face has one fixed subset, of ASCII and what else business documents are full of, which is
compressed once. A document adds small subsets for the other characters that it shows.
"""

import hashlib
import re
import zlib
from functools import lru_cache
from typing import NamedTuple

from ..text.font import Font
from ..text.typeface import Typeface

_COMMON = "\xa0\u202f£€·•–’"
_SPACE_CODE = 32
_CODES = [code for code in range(1, 256) if code != _SPACE_CODE]
_ESCAPES = {ord("("): r"\(", ord(")"): r"\)", ord("\\"): "\\\\", 13: r"\r", 10: r"\n"}
_FIXED = [*map(chr, range(_SPACE_CODE, 127)), *_COMMON]
_FIXED_CODES = {ord(one): _ESCAPES.get(code) or chr(code) for code, one in enumerate(_FIXED, _SPACE_CODE)}
needs_encoding = re.compile(r"[^ -'*-\[\]-~]").search


class Subset(NamedTuple):
    """The objects of one embedded font, each lacking only its references to the others."""

    font: str
    descriptor: str
    program: tuple[str, bytes]
    to_unicode: bytes


class Embedded:
    """One face in one document."""

    def __init__(self, typeface: Typeface, number: int) -> None:
        self.typeface = typeface
        self.name = f"/F{number}"
        self.extra: dict[str, int] = {}

    def encode(self, character: str) -> tuple[str, str]:
        """For a character outside the fixed subset: the name of its subset, and its code there."""
        subset, at = divmod(self.extra.setdefault(character, len(self.extra)), len(_CODES))
        return f"{self.name}.{subset}", _ESCAPES.get(_CODES[at]) or chr(_CODES[at])

    def subsets(self) -> dict[str, Subset]:
        subsets = {self.name: _fixed_subset(self.typeface)}
        extra = "".join(self.extra)
        for number, start in enumerate(range(0, len(extra), len(_CODES))):
            subsets[f"{self.name}.{number}"] = _extra_subset(
                self.typeface, extra[start : start + len(_CODES)]
            )
        return subsets


class Encoder(dict[int, str]):
    """Text in one face and size to the inside of a PDF string; a table for `str.translate`."""

    def __init__(self, embedded: Embedded, size: float) -> None:
        super().__init__(_FIXED_CODES)
        self._embedded = embedded
        self._size = f"{size:.4f} Tf"
        self.select = f"{embedded.name} {self._size} "
        self._there_and_back = f")Tj {self.select}()Tj "

    def __missing__(self, codepoint: int) -> str:
        name, code = self._embedded.encode(chr(codepoint))
        self[codepoint] = f")Tj {name} {self._size}({code})Tj {self.select}("
        return self[codepoint]

    def encode(self, text: str) -> str:
        return text.translate(self).replace(self._there_and_back, ")Tj ")


class DocumentFonts:
    def __init__(self) -> None:
        self.embedded: dict[str, Embedded] = {}
        self._encoders: dict[tuple[str, float], Encoder] = {}

    def encoder(self, font: Font, typeface: Typeface) -> Encoder:
        key = (typeface.key, font.size)
        if key not in self._encoders:
            if typeface.key not in self.embedded:
                self.embedded[typeface.key] = Embedded(typeface, len(self.embedded))
            self._encoders[key] = Encoder(self.embedded[typeface.key], font.size)
        return self._encoders[key]


@lru_cache(maxsize=48)
def _fixed_subset(typeface: Typeface) -> Subset:
    characters = [""] * _SPACE_CODE + _FIXED
    return _subset(typeface, [one if one in typeface.glyphs else "" for one in characters], 9)


@lru_cache(maxsize=256)
def _extra_subset(typeface: Typeface, extra: str) -> Subset:
    characters = ["", *extra]
    if len(characters) > _SPACE_CODE:
        # Word spacing applies to this code, whatever it shows.
        characters.insert(_SPACE_CODE, "")
    return _subset(typeface, characters, 6)


def _subset(typeface: Typeface, characters: list[str], level: int) -> Subset:
    file, program = typeface.file, typeface.subset(characters)
    tag = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(program).digest()[:6])
    name = f"/{tag}+{re.sub('[^A-Za-z0-9-]', '', file.name.decode('latin-1'))[:60]}"
    first = next(code for code, one in enumerate(characters) if one)
    # Whole numbers, since some readers cut off a fraction and so narrow each line.
    widths = (typeface.glyphs[one][1] * 1000 / typeface.units if one else 0 for one in characters[first:])
    font = (
        f"/Type/Font/Subtype/TrueType/BaseFont{name}/FirstChar {first}/LastChar {len(characters) - 1}"
        f"/Widths[{' '.join(f'{width:.0f}' for width in widths)}]"
    )
    descriptor = (
        f"/Type/FontDescriptor/FontName{name}/Flags {file.flags & ~32 | 4}/ItalicAngle {file.italicAngle:.1f}"
        f"/FontBBox[{' '.join(f'{edge:.0f}' for edge in file.bbox)}]/Ascent {typeface.ascent * 1000:.0f}"
        f"/Descent {-typeface.descent * 1000:.0f}/CapHeight {file.capHeight:.0f}/StemV {file.stemV}"
    )
    compressed = (f"/Length1 {len(program)}/Filter/FlateDecode", zlib.compress(program, level))
    return Subset(font, descriptor, compressed, zlib.compress(_to_unicode(characters).encode(), level))


def _to_unicode(characters: list[str]) -> str:
    pairs = [f"<{code:02X}><{ord(one):04X}>" for code, one in enumerate(characters) if one and ord(one) > 126]
    blocks = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]
    has_ascii = any(one.isascii() for one in characters if one)
    return "\n".join(
        (
            "/CIDInit/ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def",
            "/CMapName/Adobe-Identity-UCS def/CMapType 2 def",
            "1 begincodespacerange\n<00><FF>\nendcodespacerange",
            "1 beginbfrange\n<20><7E><0020>\nendbfrange" if has_ascii else "",
            *("\n".join((f"{len(block)} beginbfchar", *block, "endbfchar")) for block in blocks),
            "endcmap CMapName currentdict/CMap defineresource pop end end",
        )
    )
