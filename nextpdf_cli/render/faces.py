"""One font file's face: those that come with nextpdf, and those that a templates folder brings."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from nextpdf_cli.assets import Asset
from nextpdf_cli.errors import Code, JobError

if TYPE_CHECKING:
    from nextpdf_cli.render.source import HtmlSource

SANS, SERIF, MONO = "Noto Sans", "IBM Plex Serif", "Cascadia Mono"

# Fontconfig's scales. It takes the nearest face on them, and so must we.
SLANTS = {"normal": 0, "italic": 100, "oblique": 110}
_WEIGHTS = (
    (0, 0), (100, 0), (200, 40), (300, 50), (350, 55), (380, 75), (400, 80),
    (500, 100), (600, 180), (700, 200), (800, 205), (900, 210), (1000, 215),
)  # fmt: skip
_WIDTHS = (50, 63, 75, 87, 100, 113, 125, 150, 200)
_STYLES = ((400, "normal"), (700, "normal"), (400, "italic"), (700, "italic"))


@dataclass(frozen=True, kw_only=True, eq=False)
class Face:
    # Names the content, in any process: fit for a cache key and for a name in a PDF.
    key: str
    # Every family name that it answers to; the first is the main one.
    families: tuple[str, ...]
    weight: int = 400
    style: str = "normal"
    width_percent: int = 100
    # Its place in a collection (.ttc).
    index: int = 0
    variable: bool = False
    has_colour: bool = False
    # One static font with TrueType outlines and no colour: the only kind that ReportLab embeds.
    plain_truetype: bool = True
    read: Callable[[], bytes] = field(repr=False)

    @cached_property
    def data(self) -> bytes:
        """The font as an uncompressed file, also if it came as WOFF."""
        return self.read()

    @cached_property
    def codepoints(self) -> frozenset[int]:
        return frozenset(_open(self.data, self.index).getBestCmap() or ())

    def distance(self, weight: int, style: str) -> tuple[float, ...]:
        gap = 0 if self.variable else abs(fontconfig_weight(self.weight) - fontconfig_weight(weight))
        return abs(SLANTS[self.style] - SLANTS[style]), gap, abs(self.width_percent - 100)


def fontconfig_weight(weight: int) -> float:
    for (low, low_value), (high, high_value) in pairwise(_WEIGHTS):
        if weight <= high:
            return low_value + (high_value - low_value) * (weight - low) / (high - low)
    return _WEIGHTS[-1][1]


@cache
def bundled_faces() -> tuple[Face, ...]:
    """In fallback order. No file is read until a face's data is asked for."""
    packed = {
        SANS: ("notos", "notosbo", "notosit", "notosbi"),
        "FiraGO": ("figo", "figbo", "figit", "figbi"),
        MONO: ("cascadia", "cascadiab", "cascadiai", "cascadiabi"),
        "Noto Sans Symbols2": ("symbol2",),
        "Noto Sans Symbols": ("symbol1",),
        "Noto Sans Math": ("math",),
    }
    faces = [
        # The three symbol fonts have PostScript outlines.
        Face(
            key=name,
            families=(family,),
            weight=weight,
            style=style,
            plain_truetype=len(names) > 1,
            read=partial(_read_packed, name),
        )
        for family, names in packed.items()
        for name, (weight, style) in zip(names, _STYLES, strict=False)
    ]
    for name, (weight, style) in zip(("Regular", "Bold", "Italic", "BoldItalic"), _STYLES, strict=True):
        read = partial(_read_serif, name)
        faces.append(Face(key=f"serif{name}", families=(SERIF,), weight=weight, style=style, read=read))
    return tuple(faces)


def faces_in(asset: Asset) -> tuple[Face, ...]:
    """The faces in a TrueType, OpenType or WOFF file, or in a collection."""
    count = int.from_bytes(asset.data[8:12]) if asset.data.startswith(b"ttcf") else 1
    try:
        if not 0 < count < 256:
            raise ValueError
        return tuple(_describe(asset, index) for index in range(count))
    except MemoryError:
        raise
    except Exception:  # fontTools raises many kinds on a damaged file.
        raise JobError(Code.RENDER_EXCEPTION, f"the file {asset.path!r} is not a readable font") from None


_declared: dict[tuple[object, ...], Face] = {}


def declared_face(
    source: "HtmlSource",
    family: str,
    urls: Iterable[str],
    base: str | None = None,
    weight: int | None = None,
    style: str | None = None,
) -> Face:
    """The face of an `@font-face` rule: the first of its URLs that holds a font.

    Where the rule gives no weight or style, the file's own counts.
    """
    faults = []
    for url in urls:
        try:
            asset = source.load(url, base)
            key = (asset.sha256, family, weight, style)
            if key not in _declared:
                face = faces_in(asset)[0]
                if len(_declared) >= 64:
                    del _declared[next(iter(_declared))]
                _declared[key] = replace(
                    face,
                    families=(family,),
                    weight=weight or face.weight,
                    style=style or face.style,
                )
            return _declared[key]
        except JobError as fault:
            faults.append(fault.detail)
    causes = "; ".join(faults[:3]) or "it names no file, and fonts installed on the host are never used"
    raise JobError(Code.RENDER_EXCEPTION, f"the @font-face {family!r} cannot be loaded: {causes}")


def _describe(asset: Asset, index: int) -> Face:
    font = _open(asset.data, index)
    if not font.getBestCmap() and not font["cmap"].tables:
        raise ValueError
    if any(entry.offset + entry.length > len(asset.data) for entry in _plain_tables(font)):
        raise ValueError
    names = [font["name"].getDebugName(name_id) for name_id in (16, 1)]
    names += [record.toUnicode("replace") for record in font["name"].names if record.nameID in (16, 1)]
    metrics = font.get("OS/2")
    has_colour = any(table in font for table in ("COLR", "SVG ", "CBDT", "sbix"))
    mac_style = font["head"].macStyle
    italic = metrics.fsSelection & 1 if metrics else mac_style & 2
    return Face(
        key=f"{asset.sha256[:24]}{index or ''}",
        families=tuple(dict.fromkeys(filter(None, names))) or (asset.sha256[:24],),
        weight=metrics.usWeightClass if metrics else 700 if mac_style & 1 else 400,
        style="italic" if italic else "normal",
        width_percent=_WIDTHS[min(max(metrics.usWidthClass, 1), 9) - 1] if metrics else 100,
        index=index,
        variable="fvar" in font,
        has_colour=has_colour,
        plain_truetype="glyf" in font
        and not asset.data.startswith(b"ttcf")
        and not ("fvar" in font or has_colour),
        read=partial(_uncompressed, asset.data),
    )


def _plain_tables(font: Any) -> Iterable[Any]:
    return () if font.flavor else font.reader.tables.values()


def _open(data: bytes, index: int = 0) -> Any:
    from fontTools.ttLib import TTFont

    return TTFont(io.BytesIO(data), fontNumber=index, recalcTimestamp=False, recalcBBoxes=False)


def _uncompressed(data: bytes) -> bytes:
    if not data.startswith(b"wOF"):
        return data
    font, buffer = _open(data), io.BytesIO()
    font.flavor = font.flavorData = None
    font.save(buffer)
    return buffer.getvalue()


def _read_packed(name: str) -> bytes:
    import pymupdf_fonts

    data = bytes(pymupdf_fonts.myfont(name))
    # FiraGO's rules for the Thai and Marathi languages lack those of their scripts that fit a vowel to its
    # consonant. With a language's tag spoiled, HarfBuzz takes the script's rules.
    return data.replace(b"THA ", b"THA_").replace(b"MAR ", b"MAR_") if name.startswith("fig") else data


def _read_serif(name: str) -> bytes:
    import fontpkg_ibm_plex_serif

    return bytes((fontpkg_ibm_plex_serif.ROOT / "files" / f"IBMPlexSerif-{name}.ttf").read_bytes())
