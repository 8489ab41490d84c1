"""Text as operands, and the fonts that they need (ISO 32000-1, 9.6, 9.7 and 9.10).

A stock is a simple font, whose codes of one byte halve a page's text. Every other cluster goes into a CID
font.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from ..cache import Recent
from ..text.shaper import ESCAPED_BYTES, NOT_IN_STOCK, STOCK_CODES, Shaper, gap_code
from ..text.typeface import Cluster, Glyph, Typeface
from . import truetype
from .file import PdfFile

_MAX_CODE = 0xFF00
# A stock is compressed once for many documents, and a subset often for one.
_STOCK_COMPRESSION = 9
_SUBSET_COMPRESSION = 1
# 9.10.3: the most entries in one block of a CMap.
_MAX_CMAP_BLOCK = 100
_CMAP = """/CIDInit/ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def
/CMapName/Adobe-Identity-UCS def/CMapType 2 def
1 begincodespacerange
<{lowest}><{highest}>
endcodespacerange
{body}endcmap CMapName currentdict/CMap defineresource pop end end"""


class Embedding(NamedTuple):
    """The objects of one font, each lacking only its references to the others."""

    name: str
    is_stock: bool
    widths: str
    descriptor: str
    program_size: int
    program: bytes
    to_unicode: bytes


# By whether it is a stock, and the cluster of each code.
Embeddings = Recent[tuple[bool, tuple[Cluster | None, ...]], Embedding]


class _Subset(Struct, eq=False):
    name: str
    typeface: Typeface
    # By code. One that cannot stand in a string is left empty.
    clusters: list[Cluster | None] = field(default_factory=lambda: [None])


class _Code(Struct):
    font: str
    operand: str


class Fonts(dict[Shaper, str]):
    """One document's. As a mapping it gives the name of a shaper's stock."""

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._stocks: dict[Embedding, str] = {}
        self._subsets: list[_Subset] = []
        self._open: dict[Typeface, _Subset] = {}
        self._codes: dict[Cluster, _Code] = {}
        # Some text so far is in a colour font.
        self.has_colour = False

    def __missing__(self, shaper: Shaper) -> str:
        name = self[shaper] = self._stocks.setdefault(self._stock_embedding(shaper), f"/F{len(self._stocks)}")
        return name

    def operators(self, shaper: Shaper, text: str, size: float, space_em: float) -> str:
        """For text that needs more than the stock. They leave some font selected."""
        parts: list[str] = []
        font, pen = "", 0.0
        for code, x, advance in self._pieces(shaper, text, space_em):
            if code.font != font:
                parts.append(f"{')]TJ' if font else ''}{code.font} {size:g} Tf[(")
                font = code.font
            parts.append(gap_code(x - pen) + code.operand if abs(x - pen) > 0.0005 else code.operand)
            pen = x + advance
        return "".join(parts) + ")]TJ\n" if parts else ""

    def _pieces(self, shaper: Shaper, text: str, space_em: float) -> Iterator[tuple[_Code, float, float]]:
        """Each with its x and its advance. A word that is in stock is one piece, and others have many."""
        has_stock = NOT_IN_STOCK not in shaper.space_code
        for start, word, glyphs in shaper.placed(text, space_em):
            operand = word.code if word else shaper.space_code
            if has_stock and NOT_IN_STOCK not in operand:
                yield _Code(self[shaper], operand), start, glyphs.width
                continue
            for x, cluster in zip(glyphs.xs, glyphs.clusters, strict=True):
                yield self._codes.get(cluster) or self._new_code(cluster), start + x, cluster.advance

    def _new_code(self, cluster: Cluster) -> _Code:
        subset = self._open.get(cluster.typeface)
        if subset is None or len(subset.clusters) >= _MAX_CODE:
            subset = self._open[cluster.typeface] = _Subset(f"/E{len(self._subsets)}", cluster.typeface)
            self._subsets.append(subset)
            self.has_colour |= cluster.typeface.face.program.has_colour
        while not ESCAPED_BYTES.isdisjoint(operand := len(subset.clusters).to_bytes(2)):
            subset.clusters.append(None)
        code = self._codes[cluster] = _Code(subset.name, operand.decode("latin-1"))
        subset.clusters.append(cluster)
        return code

    def write(self, file: PdfFile) -> str:
        """Gives the entries of the dictionary of fonts."""
        embeddings = {name: embedding for embedding, name in self._stocks.items()}
        for subset in self._subsets:
            embeddings[subset.name] = self._embedding(subset.typeface, subset.clusters, is_stock=False)
        return "".join([f"{name} {_add(file, embedding)}" for name, embedding in embeddings.items()])

    def _stock_embedding(self, shaper: Shaper) -> Embedding:
        if not isinstance(shaper.written, Embedding):
            by_code = dict(zip(STOCK_CODES, shaper.stock, strict=False))
            clusters = [by_code.get(code) for code in range(max(by_code) + 1)]
            shaper.written = self._embedding(shaper.primary, clusters, is_stock=True)
        return shaper.written

    def _embedding(self, typeface: Typeface, clusters: list[Cluster | None], is_stock: bool) -> Embedding:
        key = (is_stock, tuple(clusters))
        return self._embeddings.get(key) or self._embeddings.put(key, _embed(typeface, clusters, is_stock))


def _add(file: PdfFile, font: Embedding) -> str:
    program = file.add_stream(f"/Length1 {font.program_size}/Filter/FlateDecode", font.program)
    descriptor = file.add(f"/Type/FontDescriptor/FontName{font.name}{font.descriptor}/FontFile2 {program}")
    to_unicode = file.add_stream("/Filter/FlateDecode", font.to_unicode)
    if font.is_stock:
        return file.add(
            f"/Type/Font/Subtype/TrueType/BaseFont{font.name}/FontDescriptor {descriptor}"
            f"{font.widths}/ToUnicode {to_unicode}"
        )
    descendant = file.add(
        f"/Type/Font/Subtype/CIDFontType2/BaseFont{font.name}"
        f"/FontDescriptor {descriptor}/CIDToGIDMap/Identity"
        f"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>{font.widths}"
    )
    return file.add(
        f"/Type/Font/Subtype/Type0/BaseFont{font.name}/Encoding/Identity-H"
        f"/DescendantFonts[{descendant}]/ToUnicode {to_unicode}"
    )


def _drawn(cluster: Cluster | None) -> truetype.Drawn:
    if cluster is None:
        return truetype.Drawn()
    drawn: truetype.Drawn = cluster.written or truetype.draw(cluster)
    cluster.written = drawn
    return drawn


def _embed(typeface: Typeface, clusters: Sequence[Cluster | None], is_stock: bool) -> Embedding:
    glyphs, source = list(map(_drawn, clusters)), typeface.face.program
    if not source.may_be_subset:
        # Its licence allows embedding only all of it.
        count = min(source.tables.glyph_count, 0xFFFF - len(glyphs))
        glyphs += [_drawn(typeface.cluster((Glyph(number),), "", 0.0)) for number in range(count)]
    program = truetype.program(typeface, glyphs, is_simple=is_stock)
    # 9.6.4: six capitals tell a subset from others of the same font.
    tag = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(program).digest()[:6])
    scale = 1000 / truetype.units_of(typeface)
    descriptor = (
        f"/Flags 4/ItalicAngle {-12 if typeface.face.italic or typeface.instance.made_italic else 0}"
        f"/FontBBox[{' '.join(f'{edge * scale:.0f}' for edge in truetype.bounds_of(glyphs))}]"
        f"/Ascent {typeface.ascent * 1000:.0f}/Descent {-typeface.descent * 1000:.0f}"
        f"/CapHeight {typeface.cap_height * 1000:.0f}/StemV {140 if typeface.is_bold else 80}"
    )
    # Whole numbers, since some readers cut off a fraction and so narrow each line.
    first = STOCK_CODES[0] if is_stock else 0
    widths = " ".join(f"{glyph.advance * scale:.0f}" for glyph in glyphs[first : len(clusters)])
    level = _STOCK_COMPRESSION if is_stock else _SUBSET_COMPRESSION
    name = f"/{tag}+{re.sub('[^A-Za-z0-9-]', '', typeface.name)[:60]}"
    return Embedding(
        name,
        is_stock,
        f"/FirstChar {first}/LastChar {len(clusters) - 1}/Widths[{widths}]"
        if is_stock
        else f"/W[0[{widths}]]",
        descriptor,
        len(program),
        zlib.compress(program, level),
        zlib.compress(_to_unicode(clusters, digits=2 if is_stock else 4), level),
    )


def _to_unicode(clusters: Sequence[Cluster | None], digits: int) -> bytes:
    texts = {code: cluster.text[:128] or "\u200b" for code, cluster in enumerate(clusters) if cluster}
    pairs = [
        f"<{code:0{digits}X}><{text.encode('utf-16-be', 'replace').hex()}>\n" for code, text in texts.items()
    ]
    blocks = [pairs[at : at + _MAX_CMAP_BLOCK] for at in range(0, len(pairs), _MAX_CMAP_BLOCK)]
    body = "".join(f"{len(block)} beginbfchar\n{''.join(block)}endbfchar\n" for block in blocks)
    return cmap_of(body, digits)


def cmap_of(body: str, digits: int) -> bytes:
    """A whole ToUnicode stream, for codes of so many hexadecimal digits."""
    return _CMAP.format(lowest="0" * digits, highest="F" * digits, body=body).encode()
